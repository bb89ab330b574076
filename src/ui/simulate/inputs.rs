//! A control for each type of input.

use eframe::egui::{self, Ui, vec2};

use crate::model::{Type, Variable, VariableId};
use crate::sim::{Input, Trace};
use crate::ui::command::{Command, SimulateCommand};
use crate::ui::kit::{self, named, text_box};
use crate::ui::state::View;
use crate::ui::theme::{size, space};
use crate::ui::time_unit::TimeUnit;

/// A longer list of values is typed into, like a number.
const MOST_LISTED: usize = 100;

/// What a control sets: an input at the cursor, or the value that a variable starts with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub id: VariableId,
    pub is_start: bool,
}

/// The value that is being typed, or slid to, and is not yet set.
#[derive(Default)]
pub struct Controls {
    typed: Option<(Target, String)>,
    held: Option<(Target, i64)>,
}

impl Target {
    fn set(self, value: i64) -> SimulateCommand {
        if self.is_start {
            SimulateCommand::Start(self.id, value)
        } else {
            SimulateCommand::Input(Input::Set(self.id, value))
        }
    }

    /// For a screen reader.
    fn name(self, variable: &Variable) -> String {
        format!("{} {}", if self.is_start { "Start" } else { "Set" }, variable.name)
    }
}

impl Controls {
    /// From right to left, leaving room for the name.
    pub fn show(&mut self, ui: &mut Ui, view: &mut View, trace: &Trace, target: Target) {
        let variable = &trace.machine()[target.id];
        let value =
            trace.value(target.id, if target.is_start { 0 } else { view.state.simulation.cursor });
        let name = target.name(variable);
        let for_name = variable.name.chars().count() as f32 * size::CHARACTER + space::S;
        match &variable.value_type {
            Type::Event => {
                let send = named(ui.button("Send"), &format!("Send {}", variable.name));
                view.send_if(send.clicked(), target.set(1));
            }
            Type::Boolean => {
                let (_, rect) = ui.allocate_space(size::SWITCH.into());
                view.send_if(
                    kit::switch(ui, rect, value != 0, &name).clicked(),
                    target.set(1 - value),
                );
            }
            Type::Enumeration(values) if values.len() <= MOST_LISTED => {
                let choices: Vec<_> = (0..).zip(values.iter().map(|it| &**it)).collect();
                let chosen = choose(ui, value, &choices, ui.available_width() - for_name, &name);
                if let Some(other) = chosen.filter(|other| *other != value) {
                    view.send(target.set(other));
                }
            }
            value_type => {
                let held = self.held.take_if(|(other, _)| *other == target);
                if !variable.unit.is_empty() {
                    ui.weak(&variable.unit);
                }
                self.field(ui, view, trace, target, held.map_or(value, |(_, value)| value));
                let room = (ui.available_width() - for_name).min(size::WORD_COLUMN);
                if value_type.is_number() && room >= size::VALUE_FIELD - space::L {
                    self.slider(ui, view, variable, target, value, room);
                }
            }
        }
    }

    fn slider(
        &mut self,
        ui: &mut Ui,
        view: &mut View,
        variable: &Variable,
        target: Target,
        value: i64,
        width: f32,
    ) {
        let (_, rect) = ui.allocate_space(vec2(width, size::CONTROL));
        let bounds = variable.bounds();
        let name = format!(
            "Slide {}{}",
            variable.name,
            if target.is_start { " at the start" } else { "" }
        );
        match kit::slider(ui, rect, value, [bounds.low, bounds.high], &name) {
            Some(slide) if !slide.is_final => self.held = Some((target, slide.value)),
            Some(slide) if slide.value == value => {}
            Some(slide) if target.is_start => view.send(target.set(slide.value)),
            Some(slide) => view.send(SimulateCommand::Slide(target.id, slide.value)),
            None => {}
        }
    }

    /// Enter sets the value, and so does going elsewhere. Esc drops it.
    fn field(&mut self, ui: &mut Ui, view: &mut View, trace: &Trace, target: Target, value: i64) {
        let variable = &trace.machine()[target.id];
        let Variable { name, unit, value_type, .. } = variable;
        let earlier = self.typed.take_if(|(other, _)| *other == target).map(|(_, text)| text);
        let was_being_typed = earlier.is_some();
        let mut text = earlier.unwrap_or_else(|| variable.spell(value));
        let digits =
            [variable.bounds().low, variable.bounds().high].map(|it| variable.spell(it).len());
        let width =
            digits[0].max(digits[1]).max(3) as f32 * (size::CHARACTER + 1.0) + 2.0 * space::S;
        let field = text_box(ui, &mut text, &target.name(variable), width.min(size::WORD_COLUMN))
            .on_hover_text(format!("{value_type} {unit}. Enter sets it."));
        if field.has_focus() {
            if field.changed() || was_being_typed {
                self.typed = Some((target, text));
            }
            return;
        }
        if !was_being_typed || ui.input(|input| input.key_pressed(egui::Key::Escape)) {
            return;
        }
        let is_whole = matches!(value_type, Type::Number { places: 0, .. });
        let as_time = TimeUnit::of(&trace.machine().spec).read(&text).filter(|_| is_whole);
        let command = match value_type.read(text.trim()).or(as_time) {
            Some(new) if new == value => return,
            Some(new) => target.set(new).into(),
            None => {
                Command::Notify(format!("{text} is not a value of {name}, which is {value_type}."))
            }
        };
        // It was typed before the click that ended it, wherever that widget is drawn.
        view.commands.push_front(command);
    }
}

/// Side by side if they fit in `room`, and otherwise in a list that drops down.
fn choose(ui: &mut Ui, value: i64, choices: &[(i64, &str)], room: f32, name: &str) -> Option<i64> {
    let widths =
        choices.iter().map(|(_, it)| it.chars().count() as f32 * size::CHARACTER + space::L);
    if widths.sum::<f32>() <= room {
        return kit::segmented(ui, value, choices);
    }
    let mut chosen = None;
    let list = egui::ComboBox::from_id_salt("choice").selected_text(choices[value as usize].1);
    let list = list.show_ui(ui, |ui| {
        for (other, title) in choices {
            if ui.selectable_label(*other == value, *title).clicked() {
                chosen = Some(*other);
            }
        }
    });
    named(list.response, name);
    chosen
}
