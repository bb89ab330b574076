//! Generates tests, and lists what each covers.

use eframe::egui::Ui;

use crate::analysis::testing::{Coverage, Criterion, Suite};
use crate::sim::scenario;
use crate::ui::command::{AnalyseCommand, Command, FileCommand, Purpose};
use crate::ui::kit::{self, Column, Records, advice, one_line, status};
use crate::ui::pages::Page;
use crate::ui::state::View;
use crate::ui::theme::{Palette, icons, size};
use crate::ui::widgets::{formula, outcome, paint_switch, place_link, place_title, run_or_stop};

const COLUMNS: [Column; 5] = [
    Column::fixed("Result", size::RESULT_COLUMN),
    Column::fixed("Where", size::PLACE_COLUMN),
    Column::fixed("Aim", size::WORD_COLUMN),
    Column::rest("Situation"),
    Column::fixed("Test", size::NUMBER_COLUMN),
];
const PURPOSE: &str = "Finds scenarios that exercise every cell, with the outputs to expect.";

/// The criteria chosen for test generation, and how its results are being looked at.
#[derive(Default)]
pub struct Tests {
    left_out: Vec<Criterion>,
    records: Records,
}

impl Tests {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let results = &view.state.results;
        let task = &results.tests;
        if let Some(suite) = task.value().map(|it| &*it.value) {
            let uncovered_first = || {
                let mut rows: Vec<_> = (0..suite.obligations.len()).collect();
                rows.sort_by_key(|row| matches!(suite.obligations[*row].1, Coverage::Covered(_)));
                rows
            };
            let text = |row, column| text(suite, row, column);
            self.records.arrange(results.generation, &COLUMNS, uncovered_first, text);
            if let Some(row) = self.records.selected() {
                super::wide_details(ui, |ui| details(ui, view, suite, row));
            }
        }
        super::sheet(ui, view, Page::Tests, |ui, view| {
            ui.horizontal_wrapped(|ui| self.tools(ui, view));
            let Some(suite) = outcome(ui, view, task, PURPOSE).map(|it| &*it.value) else { return };
            ui.weak(suite.summary());
            let has_keys = super::has_keys(ui, view);
            let opened = self.records.show(ui, &COLUMNS, has_keys, |ui, row, column| {
                cell(ui, view, suite, row, column);
            });
            if let Some(row) = opened {
                view.send(Command::Reveal(suite.obligations[row].0.place));
            }
        });
    }

    fn tools(&mut self, ui: &mut Ui, view: &mut View) {
        let task = &view.state.results.tests;
        if run_or_stop(ui, view, task.job.as_ref(), Page::Tests, "Generate tests") {
            let chosen = Criterion::ALL.into_iter().filter(|it| !self.left_out.contains(it));
            view.send(AnalyseCommand::Tests(chosen.collect()));
        }
        kit::settings_menu(ui, "Aims", |ui| {
            for criterion in Criterion::ALL {
                let mut is_chosen = !self.left_out.contains(&criterion);
                let hint = format!("{} ({})", criterion.meaning(), criterion.name());
                ui.checkbox(&mut is_chosen, aim(criterion)).on_hover_text(hint);
                self.left_out.retain(|it| *it != criterion);
                if !is_chosen {
                    self.left_out.push(criterion);
                }
            }
        });
        if task.value().is_some() {
            self.records.filter_box(ui);
            let write = kit::button(ui, icons::FLOPPY_DISK, "Write to a folder…");
            view.send_if(write.clicked(), FileCommand::AskPath(Purpose::WriteTests));
            paint_switch(ui, view, Page::Tests);
        }
    }
}

/// A criterion in the author's words.
fn aim(criterion: Criterion) -> &'static str {
    match criterion {
        Criterion::Table => "every cell",
        Criterion::SplitMode => "in each mode",
        Criterion::Disequality => "on each side",
        Criterion::Boundary => "at the boundary",
        Criterion::Mcdc => "each part decides",
    }
}

fn text(suite: &Suite, row: usize, column: usize) -> String {
    let (obligation, coverage) = &suite.obligations[row];
    match (column, coverage) {
        (0, _) => coverage.name().into(),
        (1, _) => place_title(&suite.machine.spec, obligation.place),
        (2, _) => aim(obligation.criterion).into(),
        (3, _) => obligation.formula(&suite.machine),
        (_, Coverage::Covered(test)) => format!("test {}", test + 1),
        _ => String::new(),
    }
}

fn cell(ui: &mut Ui, view: &mut View, suite: &Suite, row: usize, column: usize) {
    let palette = Palette::of(ui);
    let text = text(suite, row, column);
    let coverage = suite.obligations[row].1;
    let (icon, colour) = match coverage {
        Coverage::Covered(_) => (icons::CHECK, palette.good),
        Coverage::Infeasible => (icons::MINUS, palette.quiet),
        Coverage::Unknown => (icons::QUESTION, palette.caution),
    };
    match (column, coverage) {
        (0, _) => _ = one_line(ui, status(icon, &text, colour)),
        (3, _) => _ = kit::wrapped(ui, formula(ui, &text, &suite.machine)),
        (4, Coverage::Covered(test)) => {
            if kit::link(ui, &text).clicked() {
                view.send(replay(suite, test));
            }
        }
        _ => _ = one_line(ui, text),
    }
}

fn details(ui: &mut Ui, view: &mut View, suite: &Suite, row: usize) {
    let (obligation, coverage) = &suite.obligations[row];
    ui.label(kit::heading(&suite.machine[obligation.subject].name));
    place_link(ui, view, obligation.place);
    advice(ui, &format!("{}.", obligation.criterion.meaning()));
    kit::caption(ui, "Situation");
    ui.label(formula(ui, &obligation.formula(&suite.machine), &suite.machine));
    kit::caption(ui, "Result");
    match *coverage {
        Coverage::Covered(test) => {
            ui.label(format!("Reached by {}.", suite.file_name(test)));
            if kit::button(ui, icons::PLAY, "Replay").clicked() {
                view.send(replay(suite, test));
            }
        }
        Coverage::Infeasible => advice(ui, "Proved: no run reaches this, so it needs no test."),
        Coverage::Unknown => advice(ui, "The search ended before it found a way here."),
    }
}

fn replay(suite: &Suite, test: usize) -> Command {
    Command::replay(&scenario::write(&suite.trace(test)))
}
