//! Generates tests, and lists what each covers.

use eframe::egui::Ui;

use crate::analysis::testing::{Coverage, Criterion};
use crate::sim::scenario;
use crate::ui::command::{AnalyseCommand, Command, FileCommand, Purpose};
use crate::ui::kit::{button, flowing_rows};
use crate::ui::pages::Page;
use crate::ui::state::View;
use crate::ui::theme::icons;
use crate::ui::widgets::{formula, outcome, paint_switch, place_link, run_or_stop};

/// The criteria chosen for test generation.
#[derive(Default)]
pub struct Tests {
    is_left_out: [bool; Criterion::ALL.len()],
}

impl Tests {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let task = &view.state.results.tests;
        ui.horizontal_wrapped(|ui| {
            let chosen =
                Criterion::ALL.into_iter().filter(|it| !self.is_left_out[*it as usize]).collect();
            let is_started =
                run_or_stop(ui, view, task.job.as_ref(), Page::Tests, "Generate tests");
            view.send_if(is_started, AnalyseCommand::Tests(chosen));
            for criterion in Criterion::ALL {
                let is_left_out = &mut self.is_left_out[criterion as usize];
                *is_left_out ^= ui
                    .checkbox(&mut !*is_left_out, criterion.name())
                    .on_hover_text(criterion.meaning())
                    .clicked();
            }
        });
        let Some(suite) = outcome(
            ui,
            view,
            task,
            "Finds scenarios that exercise every cell, with the outputs to expect.",
        )
        .map(|it| &it.value) else {
            return;
        };
        ui.label(suite.summary());
        ui.horizontal(|ui| {
            view.send_if(
                button(ui, icons::FLOPPY_DISK, "Write to a folder…").clicked(),
                FileCommand::AskPath(Purpose::WriteTests),
            );
            paint_switch(ui, view, Page::Tests);
        });
        flowing_rows(ui, suite.obligations.len(), |ui, row| {
            let (obligation, coverage) = &suite.obligations[row];
            ui.separator();
            ui.horizontal_wrapped(|ui| {
                place_link(ui, view, obligation.place);
                ui.weak(obligation.criterion.name());
                let Coverage::Covered(test) = coverage else {
                    ui.label(coverage.name());
                    return;
                };
                if button(ui, icons::PLAY, &format!("test {}", test + 1)).clicked() {
                    view.send(Command::replay(&scenario::write(&suite.trace(*test))));
                }
            });
            ui.label(formula(ui, &obligation.formula(&suite.machine), &suite.machine));
        });
    }
}
