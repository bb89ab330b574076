//! The run, a line to a step. Runs of like steps fold into one line.

use std::ops::Range;

use eframe::egui::{self, RichText, Ui};
use rustc_hash::FxHashSet;

use crate::model::{Model, Role};
use crate::sim::{Step, Trace};
use crate::spec::{Field, counted};
use crate::ui::actions::Action;
use crate::ui::command::{Command, SimulateCommand};
use crate::ui::simulation::Question;
use crate::ui::state::View;
use crate::ui::theme::{Palette, icons};
use crate::ui::widgets::{ROW_HEIGHT, advice, chip, named, status};

/// Fewer like steps than this are not worth folding.
const SHORTEST_FOLD: usize = 4;
/// A line shows this many changes. The simulator's list has the rest.
const MOST_CHANGES: usize = 200;

#[derive(Default)]
pub struct Log {
    /// The steps of each line.
    lines: Vec<Range<usize>>,
    lines_for: Option<u64>,
    /// The first steps of the folds that have been opened.
    opened: FxHashSet<usize>,
    followed: Option<(u64, usize)>,
    visible: Range<usize>,
}

impl Log {
    pub fn tools(&mut self, ui: &mut Ui, view: &mut View) {
        view.send_if(ui.button("Export as CSV…").clicked(), Action::ExportTrace);
        if !self.opened.is_empty() && ui.button("Fold like steps").clicked() {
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
        let (position, current) = (
            Some((simulation.revision, simulation.cursor)),
            self.lines.partition_point(|line| line.end <= simulation.cursor),
        );
        if std::mem::replace(&mut self.followed, position) != position
            && !(self.visible.start + 1..self.visible.end.saturating_sub(2)).contains(&current)
        {
            area = area.vertical_scroll_offset(
                ((current as f32 + 2.0) * ROW_HEIGHT - ui.available_height()).max(0.0),
            );
        }
        area.show_rows(ui, ROW_HEIGHT, self.lines.len(), |ui, rows| {
            self.visible = rows.clone();
            for index in rows {
                let (steps, area) = (
                    self.lines[index].clone(),
                    egui::Rect::from_min_size(
                        ui.cursor().min,
                        [ui.clip_rect().right() - ui.cursor().left(), ROW_HEIGHT].into(),
                    ),
                );
                if index == current {
                    ui.painter().rect_filled(
                        area,
                        2.0,
                        Palette::of(ui).tint(Palette::of(ui).accent),
                    );
                }
                view.send_if(
                    ui.interact(area, ui.id().with(index), egui::Sense::CLICK).clicked(),
                    SimulateCommand::GoTo(steps.end - 1),
                );
                ui.horizontal(|ui| {
                    ui.set_height(ROW_HEIGHT);
                    ui.spacing_mut().item_spacing.x = 14.0;
                    if steps.len() > 1
                        && chip(
                            ui,
                            format!(
                                "{} {} like this",
                                icons::CARET_RIGHT,
                                counted(steps.len(), "step")
                            ),
                        )
                        .clicked()
                    {
                        self.opened.insert(steps.start);
                        self.lines_for = None;
                    }
                    line(ui, view, trace, steps.end - 1);
                });
            }
        });
    }

    fn fold(&mut self, trace: &Trace) {
        let (steps, model) = (trace.steps(), trace.machine());
        let marked: FxHashSet<_> = trace
            .expectations
            .iter()
            .map(|it| it.step)
            .chain(trace.loop_start.map(|step| step + 1))
            .collect();
        let mut start = 0;
        self.lines.clear();
        for end in 1..=steps.len() {
            if end < steps.len()
                && are_alike(model, &steps[end - 1], &steps[end])
                && !marked.contains(&end)
                && !marked.contains(&(end - 1))
            {
                continue;
            }
            if end - start < SHORTEST_FOLD || self.opened.contains(&start) {
                self.lines.extend((start..end).map(|step| step..step + 1));
            } else {
                self.lines.push(start..end);
            }
            start = end;
        }
    }
}

/// Whether the same numbers, and nothing else, change in both.
fn are_alike(model: &Model, a: &Step, b: &Step) -> bool {
    let is_plain =
        |step: &Step| step.input.is_some() && step.faults.is_empty() && step.violations.is_empty();
    let is_same = |(a, b): (&crate::sim::Change, &crate::sim::Change)| {
        a.variable == b.variable && model[a.variable].value_type.is_number()
    };
    is_plain(a)
        && is_plain(b)
        && a.changes.len() == b.changes.len()
        && a.changes.iter().zip(&b.changes).all(is_same)
}

fn line(ui: &mut Ui, view: &mut View, trace: &Trace, index: usize) {
    let (model, step, palette) = (trace.machine(), &trace.steps()[index], Palette::of(ui));
    let mut item = |ui: &mut Ui, text: RichText, name: &str, commands: &[Option<Command>]| {
        if named(chip(ui, text), &format!("Step {index}: {name}")).clicked() {
            view.send(SimulateCommand::GoTo(index));
            view.commands.extend(commands.iter().flatten().cloned());
        }
    };
    let input = step.input.map_or("initial state".into(), |input| input.spell(model));
    item(
        ui,
        RichText::new(format!("{index:>4}  {input:<22}"))
            .monospace()
            .color(palette.role(Role::Monitored)),
        &input,
        &[],
    );
    if trace.loop_start.is_some_and(|start| index == start + 1) {
        item(
            ui,
            status(icons::REPEAT, "the loop starts here", palette.caution),
            "the loop starts here",
            &[],
        );
    }
    for assertion in step.violations.iter().copied().take(MOST_CHANGES) {
        let (statement, question) =
            (&model.assertions[assertion], Question::Violation { assertion, step: index });
        let text = format!("{} violated", statement.name);
        let commands = [
            Some(Command::Reveal(statement.entry.field(Field::Formula))),
            Some(SimulateCommand::Ask(Some(question)).into()),
        ];
        item(ui, status(icons::X_CIRCLE, &text, palette.bad), &text, &commands);
    }
    for fault in step.faults.iter().take(MOST_CHANGES) {
        let (text, place) = (
            format!("{} in {}", fault.kind.name(), model[fault.variable].name),
            fault.cells(model).first().copied(),
        );
        item(
            ui,
            status(icons::WARNING, &text, palette.bad),
            &text,
            &[place.or(model[fault.variable].home()).map(Command::Reveal)],
        );
    }
    let first = trace.expectations.partition_point(|it| it.step < index);
    for expectation in
        trace.expectations[first..].iter().take_while(|it| it.step == index).take(MOST_CHANGES)
    {
        let (icon, colour) = if expectation.holds {
            (icons::CHECK, palette.good)
        } else {
            (icons::X_CIRCLE, palette.bad)
        };
        let text = format!("expect {}", expectation.text);
        item(ui, status(icon, &text, colour), &text, &[]);
    }
    let initial = model
        .declared()
        .take(if index == 0 { MOST_CHANGES } else { 0 })
        .map(|id| (id, trace.value(id, 0), None));
    let changed = step
        .changes
        .iter()
        .filter(|it| !matches!(model[it.variable].role, Role::Monitored | Role::Clock));
    for (id, value, rule) in
        initial.chain(changed.take(MOST_CHANGES).map(|it| (it.variable, it.new, it.rule)))
    {
        let (variable, text) = (&model[id], model[id].equation(value));
        let cell = variable.table.as_ref().zip(rule).map(|(table, rule)| table.cell(rule as usize));
        item(
            ui,
            RichText::new(&text).monospace().color(palette.role(variable.role)),
            &text,
            &[cell.or(variable.home()).map(Command::Reveal)],
        );
    }
}
