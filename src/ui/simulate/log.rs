//! The run, step by step. Runs of like steps fold into one line, and so does a very long step.

use std::ops::Range;

use eframe::egui::{self, RichText, Ui};
use rustc_hash::FxHashSet;

use crate::model::{Model, Role, VariableId};
use crate::sim::{Change, Expectation, Fault, Step, Trace};
use crate::spec::counted;
use crate::ui::actions::Action;
use crate::ui::command::{Command, SimulateCommand};
use crate::ui::kit::{advice, chip, named, status};
use crate::ui::simulation::Explanation;
use crate::ui::state::View;
use crate::ui::theme::{Palette, icons, size, space};
use crate::ui::time_unit::TimeUnit;

/// Fewer like steps than this are not worth folding.
const SHORTEST_FOLD: usize = 4;
const ITEMS_PER_LINE: usize = 4;
/// A step that would take more lines than this takes one, until it is opened.
const MOST_LINES: usize = 4;

/// The lines of the log, and which folds are open.
#[derive(Default)]
pub struct Log {
    lines: Vec<Line>,
    lines_for: Option<u64>,
    /// The first steps of the folds that have been opened.
    opened: FxHashSet<usize>,
    followed: Option<(u64, usize)>,
    visible: Range<usize>,
}

/// One line of the log.
#[derive(Clone)]
struct Line {
    /// Of several, it shows the last.
    steps: Range<usize>,
    first_item: usize,
    hidden_items: usize,
}

/// One thing to say about a step.
enum Item<'a> {
    LoopStart,
    Violation(usize),
    Fault(&'a Fault),
    Expectation(&'a Expectation),
    Value { variable: VariableId, value: i64, rule: Option<usize> },
}

impl Log {
    pub fn tools(&mut self, ui: &mut Ui, view: &mut View) {
        view.send_if(ui.button("Export as CSV…").clicked(), Action::ExportTrace);
        if !self.opened.is_empty() && ui.button("Fold again").clicked() {
            (self.opened, self.lines_for) = Default::default();
        }
    }

    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let simulation = &view.state.simulation;
        let Some(trace) = &simulation.trace else {
            return advice(ui, "Steps taken in the simulator are listed here.");
        };
        if self.lines_for.replace(simulation.revision) != Some(simulation.revision) {
            self.fold(trace);
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut area = egui::ScrollArea::both().auto_shrink(false);
        let position = Some((simulation.revision, simulation.cursor));
        let current = self.lines.partition_point(|line| line.steps.end <= simulation.cursor);
        let is_in_view =
            (self.visible.start + 1..self.visible.end.saturating_sub(2)).contains(&current);
        if std::mem::replace(&mut self.followed, position) != position && !is_in_view {
            let offset = (current as f32 + 2.0) * size::ROW - ui.available_height();
            area = area.vertical_scroll_offset(offset.max(0.0));
        }
        area.show_rows(ui, size::ROW, self.lines.len(), |ui, rows| {
            self.visible = rows.clone();
            for index in rows {
                self.line(ui, view, trace, index);
            }
        });
    }

    fn line(&mut self, ui: &mut Ui, view: &mut View, trace: &Trace, index: usize) {
        let Line { steps, first_item, hidden_items } = self.lines[index].clone();
        let step = steps.end - 1;
        let palette = Palette::of(ui);
        let size = [ui.clip_rect().right() - ui.cursor().left(), size::ROW];
        let area = egui::Rect::from_min_size(ui.cursor().min, size.into());
        if steps.contains(&view.state.simulation.cursor) {
            ui.painter().rect_filled(area, 0.0, palette.tint(palette.accent));
        }
        let is_clicked = ui.interact(area, ui.id().with(index), egui::Sense::CLICK).clicked();
        view.send_if(is_clicked, SimulateCommand::GoTo(step));
        ui.horizontal(|ui| {
            ui.set_height(size::ROW);
            ui.spacing_mut().item_spacing.x = space::L;
            let input = trace.steps()[step]
                .input
                .map_or("initial state".into(), |it| it.spell(trace.machine()));
            let model = trace.machine();
            let time = TimeUnit::of(&model.spec).spell(trace.steps()[step].time);
            let time = if model.is_timed() { format!("{time:>9}  ") } else { String::new() };
            let heading = RichText::new(format!("{step:>4}  {time}{input:<22}")).monospace();
            if first_item == 0 {
                link(ui, view, step, heading.color(palette.role(Role::Monitored)), &input, []);
            } else {
                ui.add_visible(false, egui::Label::new(heading));
            }
            for item in items(trace, step).skip(first_item).take(ITEMS_PER_LINE) {
                item.show(ui, view, trace.machine(), step);
            }
            let folded = match (steps.len(), hidden_items) {
                (1, 0) => return,
                (1, hidden) => format!("{hidden} more"),
                (count, _) => format!("{} like this", counted(count, "step")),
            };
            if chip(ui, status(icons::CARET_RIGHT, &folded, palette.quiet)).clicked() {
                self.opened.insert(steps.start);
                self.lines_for = None;
            }
        });
    }

    fn fold(&mut self, trace: &Trace) {
        let steps = trace.steps();
        let model = trace.machine();
        let marked = trace.expectations.iter().map(|it| it.step);
        let marked: FxHashSet<_> = marked.chain(trace.loop_start.map(|step| step + 1)).collect();
        let mut start = 0;
        self.lines.clear();
        for end in 1..=steps.len() {
            let goes_on = end < steps.len()
                && are_alike(model, &steps[end - 1], &steps[end])
                && !marked.contains(&end)
                && !marked.contains(&(end - 1));
            if goes_on {
                continue;
            }
            if end - start < SHORTEST_FOLD || self.opened.contains(&start) {
                for step in start..end {
                    self.add_step(step, items(trace, step).count());
                }
            } else {
                self.lines.push(Line { steps: start..end, first_item: 0, hidden_items: 0 });
            }
            start = end;
        }
    }

    fn add_step(&mut self, step: usize, items: usize) {
        let line = Line { steps: step..step + 1, first_item: 0, hidden_items: 0 };
        if items > MOST_LINES * ITEMS_PER_LINE && !self.opened.contains(&step) {
            return self.lines.push(Line { hidden_items: items - ITEMS_PER_LINE, ..line });
        }
        let firsts = (0..items.max(1)).step_by(ITEMS_PER_LINE);
        self.lines.extend(firsts.map(|first_item| Line { first_item, ..line.clone() }));
    }
}

/// Whether the same numbers, and nothing else, change in both.
fn are_alike(model: &Model, a: &Step, b: &Step) -> bool {
    let is_plain =
        |step: &Step| step.input.is_some() && step.faults.is_empty() && step.violations.is_empty();
    let is_same = |(a, b): (&Change, &Change)| {
        a.variable == b.variable && model[a.variable].value_type.is_number()
    };
    is_plain(a)
        && is_plain(b)
        && a.changes.len() == b.changes.len()
        && a.changes.iter().zip(&b.changes).all(is_same)
}

/// What went wrong comes first, where it is always in view.
fn items(trace: &Trace, index: usize) -> impl Iterator<Item = Item<'_>> {
    let model = trace.machine();
    let step = &trace.steps()[index];
    let expectations =
        &trace.expectations[trace.expectations.partition_point(|it| it.step < index)..];
    let initial = model.declared().take(if index == 0 { usize::MAX } else { 0 });
    let initial = initial.filter(|id| !model[*id].is_event()).map(|variable| Item::Value {
        variable,
        value: trace.value(variable, 0),
        rule: None,
    });
    let changes = step.changes.iter().filter(|it| model[it.variable].role.is_defined());
    let changes = changes.map(|it| Item::Value {
        variable: it.variable,
        value: it.new,
        rule: it.rule.map(|rule| rule as usize),
    });
    (trace.loop_start.filter(|start| index == start + 1).map(|_| Item::LoopStart).into_iter())
        .chain(step.violations.iter().copied().map(Item::Violation))
        .chain(step.faults.iter().map(Item::Fault))
        .chain(expectations.iter().take_while(move |it| it.step == index).map(Item::Expectation))
        .chain(initial)
        .chain(changes)
}

impl Item<'_> {
    fn show(&self, ui: &mut Ui, view: &mut View, model: &Model, step: usize) {
        let palette = Palette::of(ui);
        let (icon, colour, text, commands) = match *self {
            Item::LoopStart => {
                (icons::REPEAT, palette.caution, "the loop starts here".into(), vec![])
            }
            Item::Violation(assertion) => {
                let statement = &model.assertions[assertion];
                let explanation = Explanation::Violation { assertion, step };
                let commands = vec![SimulateCommand::Explain(Some(explanation)).into()];
                (icons::X_CIRCLE, palette.bad, format!("{} violated", statement.name), commands)
            }
            Item::Fault(fault) => {
                let variable = &model[fault.variable];
                let place = fault.cells(model).first().copied().or(variable.home());
                let text = format!("{} in {}", fault.kind.name(), variable.name);
                (icons::WARNING, palette.bad, text, Vec::from_iter(place.map(Command::Reveal)))
            }
            Item::Expectation(Expectation { text, holds, .. }) => {
                let (icon, colour) = if *holds {
                    (icons::CHECK, palette.good)
                } else {
                    (icons::X_CIRCLE, palette.bad)
                };
                (icon, colour, format!("expect {text}"), vec![])
            }
            Item::Value { variable, value, rule } => {
                let variable = &model[variable];
                let text = variable.equation(value);
                let cell = variable.table.as_ref().zip(rule).map(|(table, rule)| table.cell(rule));
                let shown = RichText::new(&text).monospace().color(palette.role(variable.role));
                let look = SimulateCommand::LookAt(variable.name.clone()).into();
                let reveal = cell.or(variable.home()).map(Command::Reveal);
                return link(ui, view, step, shown, &text, [look].into_iter().chain(reveal));
            }
        };
        link(ui, view, step, status(icon, &text, colour), &text, commands);
    }
}

/// A click selects the step, and then sends the commands.
fn link(
    ui: &mut Ui,
    view: &mut View,
    step: usize,
    shown: RichText,
    name: &str,
    commands: impl IntoIterator<Item = Command>,
) {
    if named(chip(ui, shown), &format!("Step {step}: {name}")).clicked() {
        view.send(SimulateCommand::GoTo(step));
        view.commands.extend(commands);
    }
}
