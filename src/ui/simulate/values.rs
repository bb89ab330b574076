//! The state at the cursor: inputs in one column, and outputs, modes and timers in the next.

use eframe::egui::{self, Align, Layout, Rect, RichText, Sense, Ui, UiBuilder, Vec2, vec2};
use rustc_hash::FxHashSet;

use super::groups::{Group, Kind, groups};
use super::inputs::{Controls, Target};
use super::why::value_menu;
use crate::model::{Type, VariableId};
use crate::sim::explain::Moment;
use crate::sim::{Origin, Timer, Trace};
use crate::ui::command::SimulateCommand;
use crate::ui::kit::{self, capitals, named, one_line, text_box};
use crate::ui::simulation::Explanation;
use crate::ui::state::View;
use crate::ui::theme::{Palette, icons, radius, size, space};
use crate::ui::time_unit::TimeUnit;
use crate::ui::widgets::{bounds_button, formula};

/// With more variables than this there is a filter, and the terms are folded at first.
const MOST_UNFILTERED: usize = 20;
const MOST_TIMERS: usize = 12;

/// The simulator's two columns.
#[derive(Default)]
pub struct Values {
    filter: String,
    shows_only_changes: bool,
    /// The titles of the groups that the user has folded or opened.
    toggled: FxHashSet<String>,
    groups: Vec<Group>,
    grouped_for: Option<(String, Origin, usize)>,
    timers: Vec<Timer>,
    timed_for: Option<(u64, usize)>,
    controls: Controls,
}

#[derive(Clone, Copy)]
enum Line {
    Heading { group: usize, is_open: bool },
    Input(Target),
    Output(VariableId),
    TimersHeading,
    Timer(Timer),
}

impl Values {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View, trace: &Trace, width: f32) {
        self.update(view, trace);
        let is_large = is_large(trace);
        for (id, is_set_by_hand) in [("inputs", true), ("outputs", false)] {
            let panel = egui::Panel::left(id)
                .frame(kit::side_frame(ui).inner_margin(kit::margin(space::S, space::XS)))
                .default_size(width)
                .size_range(size::NARROWEST_PANEL..=size::READING);
            panel.show(ui, |ui| {
                if is_large {
                    ui.add_space(space::XS);
                    ui.horizontal(|ui| self.tools(ui, is_set_by_hand));
                }
                let lines = self.lines(view, trace, is_set_by_hand);
                if lines.is_empty() {
                    kit::advice(ui, "Nothing to list.");
                }
                ui.spacing_mut().item_spacing.y = 0.0;
                let area = egui::ScrollArea::vertical().id_salt(id).auto_shrink(false);
                area.show_rows(ui, size::VALUE_ROW, lines.len(), |ui, visible| {
                    for line in &lines[visible] {
                        self.line(ui, view, trace, *line);
                    }
                });
            });
        }
    }

    fn tools(&mut self, ui: &mut Ui, is_set_by_hand: bool) {
        ui.add_space(space::S);
        if is_set_by_hand {
            text_box(ui, &mut self.filter, "Filter variables", ui.available_width() - space::S);
        } else {
            let choices = [(false, "All"), (true, "What changed")];
            let chosen = kit::segmented(ui, self.shows_only_changes, &choices);
            self.shows_only_changes = chosen.unwrap_or(self.shows_only_changes);
        }
    }

    fn update(&mut self, view: &View, trace: &Trace) {
        let simulation = &view.state.simulation;
        let model = trace.machine();
        let key = (self.filter.trim().to_lowercase(), model.origin(), simulation.pins.len());
        if self.grouped_for.as_ref() != Some(&key) {
            self.groups = groups(model, &key.0, &simulation.pins);
            self.grouped_for = Some(key);
        }
        let position = (simulation.revision, simulation.cursor);
        if self.timed_for.replace(position) != Some(position) {
            self.timers = trace.timers(simulation.cursor);
            self.timers.sort_by_key(|timer| timer.deadline - timer.reading);
            self.timers.truncate(MOST_TIMERS);
        }
    }

    fn lines(&self, view: &View, trace: &Trace, is_set_by_hand: bool) -> Vec<Line> {
        let step = view.state.simulation.cursor;
        let is_listed = |id: &&VariableId| {
            is_set_by_hand
                || !self.shows_only_changes
                || trace.last_change(**id, step).is_some_and(|(at, _)| at == step)
        };
        let folds_terms = is_large(trace) && self.filter.is_empty() && !self.shows_only_changes;
        let mut lines = Vec::new();
        let mut terms_start = None;
        for (index, group) in self.groups.iter().enumerate() {
            let mut listed = group.variables.iter().filter(is_listed).peekable();
            if group.kind.is_set_by_hand() != is_set_by_hand || listed.peek().is_none() {
                continue;
            }
            if group.kind == Kind::Terms {
                terms_start = Some(lines.len());
            }
            let is_open =
                (group.kind == Kind::Terms && folds_terms) == self.toggled.contains(&group.title);
            lines.push(Line::Heading { group: index, is_open });
            if is_open {
                lines.extend(listed.map(|&id| match group.kind {
                    Kind::Starts => Line::Input(Target { id, is_start: true }),
                    _ if is_set_by_hand => Line::Input(Target { id, is_start: false }),
                    _ => Line::Output(id),
                }));
            }
        }
        if !is_set_by_hand && !self.timers.is_empty() {
            let at = terms_start.unwrap_or(lines.len());
            let timers = self.timers.iter().copied().map(Line::Timer);
            lines.splice(at..at, [Line::TimersHeading].into_iter().chain(timers));
        }
        lines
    }

    fn line(&mut self, ui: &mut Ui, view: &mut View, trace: &Trace, line: Line) {
        let (place, rect) = ui.allocate_space(vec2(ui.available_width(), size::VALUE_ROW));
        let id = if let Line::Input(target) = line { egui::Id::new(target) } else { place };
        let inner = rect.shrink2(vec2(space::S, 0.0));
        let layout = Layout::right_to_left(Align::Center);
        let row =
            &mut ui.new_child(UiBuilder::new().id(id.with("row")).max_rect(inner).layout(layout));
        match line {
            Line::Heading { group, is_open } => self.heading(row, group, is_open),
            Line::Input(target) => {
                let step = &trace.steps()[view.state.simulation.cursor];
                if !target.is_start && step.change(target.id).is_some() {
                    ui.painter().rect_filled(rect, radius::CONTROL, Palette::of(ui).hover());
                }
                self.controls.show(row, view, trace, target);
                let name = name(row, trace, target.id, Sense::CLICK);
                name.context_menu(|ui| {
                    value_menu(ui, view, trace, target.id, view.state.simulation.cursor)
                });
            }
            Line::Output(variable) => output(row, view, trace, variable, rect),
            Line::TimersHeading => _ = rest(row, |ui| one_line(ui, capitals(ui, "Running timers"))),
            Line::Timer(timer) => countdown(row, view, trace, timer),
        }
    }

    fn heading(&mut self, ui: &mut Ui, group: usize, is_open: bool) {
        let Group { title, variables, .. } = &self.groups[group];
        let text = if is_open {
            title.clone()
        } else {
            format!("{} {title} ({})", icons::CARET_RIGHT, variables.len())
        };
        let label = egui::Label::new(capitals(ui, &text)).truncate().sense(Sense::click());
        let response = rest(ui, |ui| ui.add(label)).on_hover_cursor(egui::CursorIcon::PointingHand);
        if named(response, title).clicked() && !self.toggled.remove(title) {
            self.toggled.insert(title.clone());
        }
    }
}

fn is_large(trace: &Trace) -> bool {
    trace.machine().declared().nth(MOST_UNFILTERED).is_some()
}

/// Fills, from the left, what the widgets at the right of a row have left.
fn rest<T>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> T) -> T {
    ui.with_layout(Layout::left_to_right(Align::Center), contents).inner
}

fn name(ui: &mut Ui, trace: &Trace, id: VariableId, sense: Sense) -> egui::Response {
    let model = trace.machine();
    let label = egui::Label::new(formula(ui, &model[id].name, model)).truncate().sense(sense);
    let response = rest(ui, |ui| ui.add(label));
    match model[id].entry.and_then(|id| model.spec.entry(id)) {
        Some(entry) if !entry.notes.description.is_empty() => {
            response.on_hover_text(&entry.notes.description)
        }
        _ => response,
    }
}

/// A click asks why.
fn output(ui: &mut Ui, view: &mut View, trace: &Trace, id: VariableId, rect: Rect) {
    let palette = Palette::of(ui);
    let simulation = &view.state.simulation;
    let step = simulation.cursor;
    let variable = &trace.machine()[id];
    let value = simulation.value(trace, id);
    let change = trace.steps()[step].change(id);
    let response = ui.interact(rect, ui.id().with("why"), Sense::click());
    if change.is_some() {
        ui.painter().rect_filled(
            rect.shrink2(vec2(0.0, 1.0)),
            radius::CONTROL,
            palette.selection(),
        );
    } else if response.contains_pointer() || response.has_focus() {
        ui.painter().rect_filled(rect, radius::CONTROL, palette.hover());
    }
    if matches!(variable.value_type, Type::Boolean | Type::Event) {
        let (_, spot) = ui.allocate_space(Vec2::splat(2.0 * size::KNOB));
        kit::lamp(ui, spot.center(), size::KNOB, palette.role(variable.role), value != 0);
    } else {
        if !variable.unit.is_empty() {
            ui.weak(&variable.unit);
        }
        ui.monospace(variable.spell(value));
    }
    let said = match (variable.is_event(), value) {
        (true, 0) => "does not occur".into(),
        (true, _) => "occurs".into(),
        _ => format!("is {}", variable.spell(value)),
    };
    if let Some(change) = change {
        let remark = if variable.is_event() {
            "occurred".into()
        } else {
            format!("was {}", variable.spell(change.old))
        };
        let needed = (variable.name.len() + remark.len()) as f32 * size::CHARACTER;
        if needed < ui.available_width() {
            ui.weak(remark);
        }
    }
    name(ui, trace, id, Sense::hover());
    let response = named(response, &format!("{} {said}", variable.name));
    let why = Explanation::Why(Moment { variable: id, step });
    view.send_if(response.clicked(), SimulateCommand::Explain(Some(why)));
    response.context_menu(|ui| value_menu(ui, view, trace, id, step));
}

fn countdown(ui: &mut Ui, view: &mut View, trace: &Trace, timer: Timer) {
    let palette = Palette::of(ui);
    let model = trace.machine();
    let reading =
        timer.reading.saturating_add(view.state.simulation.time_ahead()).min(timer.deadline);
    let unit = TimeUnit::of(&model.spec);
    let left = timer.deadline - reading;
    let is_playing = view.state.simulation.playback.is_playing;
    let left =
        format!("{} left", if is_playing { unit.spell_in_full(left) } else { unit.spell(left) });
    let clock = &model[timer.clock].name;
    let condition =
        clock.strip_prefix("DURATION(").and_then(|it| it.strip_suffix(')')).unwrap_or(clock);
    named(ui.label(RichText::new(&left).weak()), &format!("{condition}: {left}"));
    rest(ui, |ui| one_line(ui, formula(ui, condition, model)));
    let row = ui.interact(ui.max_rect(), ui.id().with("timer"), Sense::CLICK);
    row.on_hover_text(condition)
        .context_menu(|ui| bounds_button(ui, view, &model[timer.clock], reading));
    let track = ui.max_rect().with_min_y(ui.max_rect().bottom() - space::HAIR);
    kit::bar(
        ui.painter(),
        track,
        reading as f32 / timer.deadline as f32,
        palette.accent,
        palette.rule,
    );
}
