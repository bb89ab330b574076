//! The state at the selected step, with a control for each input.

use eframe::egui::{self, RichText, Ui};

use crate::analysis::search::Destination;
use crate::model::{Role, Type, Variable, VariableId};
use crate::sim::explain::Moment;
use crate::sim::{Input, Origin, Trace};
use crate::ui::command::{Command, SimulateCommand};
use crate::ui::kit::{chip, icon_button, list, named, text_box};
use crate::ui::simulation::Explanation;
use crate::ui::state::View;
use crate::ui::theme::{Palette, icons};
use crate::ui::widgets::variable_name;

/// A longer list of values is typed into, like a number.
const MOST_LISTED: i64 = 100;
/// With more variables than this there is a filter.
const MOST_UNFILTERED: usize = 12;
const MOST_DESTINATIONS: usize = 12;
const FIELD_WIDTH: f32 = 56.0;

/// The simulator's list of variables.
#[derive(Default)]
pub struct Values {
    filter: String,
    /// The input being typed into, and its text.
    typed: Option<(VariableId, String)>,
    rows: Vec<VariableId>,
    rows_for: Option<(String, Origin, usize)>,
}

impl Values {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View, trace: &Trace) {
        let model = trace.machine();
        let simulation = &view.state.simulation;
        let palette = Palette::of(ui);
        if model.variables.len() > MOST_UNFILTERED {
            text_box(ui, &mut self.filter, "Filter variables", f32::INFINITY);
        }
        let key = (self.filter.to_lowercase(), model.origin(), simulation.pins.len());
        if self.rows_for.as_ref() != Some(&key) {
            let is_pinned = |id: &VariableId| simulation.pins.contains(&model[*id].name);
            self.rows = model
                .ids()
                .filter(|id| {
                    key.0.is_empty()
                        || is_pinned(id)
                        || model[*id].name.to_lowercase().contains(&key.0)
                })
                .collect();
            self.rows.sort_by_cached_key(|id| (!is_pinned(id), model[*id].role as u8));
            self.rows_for = Some(key);
        }
        let Values { rows, typed, .. } = self;
        list(
            ui,
            &[("Variable", 140.0), ("Value", 110.0), ("", 0.0)],
            rows.len(),
            |ui, row, column| {
                let id = rows[row];
                let step = simulation.cursor;
                let variable = &model[id];
                let value = trace.value(id, step);
                let change = trace.steps()[step].change(id);
                if change.is_some() {
                    ui.painter().rect_filled(
                        ui.max_rect().expand2([4.0, 0.0].into()),
                        0.0,
                        palette.tint(palette.accent),
                    );
                }
                match column {
                    0 => {
                        let is_clicked = chip(ui, variable_name(ui, variable))
                            .on_hover_text(variable.role.noun())
                            .clicked();
                        if let Some(home) = variable.home() {
                            view.send_if(is_clicked, Command::Reveal(home));
                        }
                    }
                    1 if variable.role == Role::Monitored => {
                        ui.push_id(id, |ui| control(ui, view, trace, id, typed));
                    }
                    1 => {
                        let text =
                            RichText::new(format!("{} {}", variable.spell(value), variable.unit))
                                .monospace();
                        named(
                            chip(ui, text),
                            &format!("{} is {}", variable.name, variable.spell(value)),
                        )
                        .context_menu(|ui| value_menu(ui, view, trace, id));
                    }
                    _ => {
                        ui.spacing_mut().item_spacing.x = 0.0;
                        let why = SimulateCommand::Explain(Some(Explanation::Why(Moment {
                            variable: id,
                            step,
                        })));
                        view.send_if(
                            icon_button(ui, icons::QUESTION, &format!("Why {}?", variable.name))
                                .clicked(),
                            why,
                        );
                        egui::Popup::menu(&icon_button(
                            ui,
                            icons::DOTS_THREE,
                            &format!("More for {}", variable.name),
                        ))
                        .show(|ui| value_menu(ui, view, trace, id));
                        if simulation.pins.contains(&variable.name) {
                            ui.weak(icons::PUSH_PIN);
                        }
                        if let Some(change) = change {
                            ui.weak(format!("was {}", variable.spell(change.old)));
                        }
                    }
                }
            },
        );
    }
}

fn control(
    ui: &mut Ui,
    view: &mut View,
    trace: &Trace,
    id: VariableId,
    typed: &mut Option<(VariableId, String)>,
) {
    let variable = &trace.machine()[id];
    let value = trace.value(id, view.state.simulation.cursor);
    let set = |value| SimulateCommand::Input(Input::Set(id, value));
    let name = format!("Set {}", variable.name);
    let bounds = variable.bounds();
    match &variable.value_type {
        Type::Boolean => view.send_if(
            named(ui.checkbox(&mut (value != 0), variable.spell(value)), &name).clicked(),
            set(1 - value),
        ),
        Type::Enumeration(_) if bounds.high < MOST_LISTED => {
            let list = egui::ComboBox::from_id_salt("choice")
                .selected_text(variable.spell(value))
                .show_ui(ui, |ui| {
                    for other in bounds.low..=bounds.high {
                        view.send_if(
                            ui.selectable_label(other == value, variable.spell(other)).clicked()
                                && other != value,
                            set(other),
                        );
                    }
                });
            named(list.response, &name);
        }
        _ => text_control(ui, view, variable, id, value, typed),
    }
}

/// Enter sets the value, and so does going elsewhere. Esc drops it.
fn text_control(
    ui: &mut Ui,
    view: &mut View,
    variable: &Variable,
    id: VariableId,
    value: i64,
    typed: &mut Option<(VariableId, String)>,
) {
    let Variable { name, unit, value_type, .. } = variable;
    let earlier = typed.take_if(|(other, _)| *other == id).map(|(_, text)| text);
    let was_being_typed = earlier.is_some();
    let mut text = earlier.unwrap_or_else(|| variable.spell(value));
    let field = text_box(ui, &mut text, &format!("Set {name}"), FIELD_WIDTH)
        .on_hover_text(format!("{value_type} {unit}. Enter sets it."));
    ui.weak(if unit.is_empty() { value_type.to_string() } else { unit.clone() });
    if field.has_focus() {
        if field.changed() || was_being_typed {
            *typed = Some((id, text));
        }
        return;
    }
    if !was_being_typed || ui.input(|input| input.key_pressed(egui::Key::Escape)) {
        return;
    }
    let command = match value_type.read(text.trim()) {
        Some(new) if new == value => return,
        Some(new) => SimulateCommand::Input(Input::Set(id, new)).into(),
        None => Command::Notify(format!("{text} is not a value of {name}, which is {value_type}.")),
    };
    // It was typed before the click that ended it, wherever that widget is drawn.
    view.commands.push_front(command);
}

fn value_menu(ui: &mut Ui, view: &mut View, trace: &Trace, id: VariableId) {
    let variable = &trace.machine()[id];
    let step = view.state.simulation.cursor;
    if variable.definition().is_some() && step > 0 && trace.steps()[step].change(id).is_none() {
        view.send_if(
            ui.button("Why did it not change?").clicked(),
            SimulateCommand::Explain(Some(Explanation::WhyNot(Moment { variable: id, step }))),
        );
    }
    let is_pinned = view.state.simulation.pins.contains(&variable.name);
    view.send_if(
        ui.button(if is_pinned { "Unpin" } else { "Pin, and show in the waveform" }).clicked(),
        SimulateCommand::TogglePin(variable.name.clone()),
    );
    if variable.role == Role::Clock {
        return;
    }
    view.send_if(ui.button("Expect this").clicked(), SimulateCommand::Expect(id));
    for other in variable
        .value_type
        .choices()
        .into_iter()
        .take(MOST_DESTINATIONS)
        .filter(|other| *other != variable.spell(trace.value(id, step)))
    {
        let goal = Destination::Formula(format!("{} = {other}", variable.name));
        view.send_if(
            ui.button(format!("Take me to {other}")).clicked(),
            SimulateCommand::TakeMeThere(goal),
        );
    }
}
