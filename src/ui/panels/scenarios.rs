//! The scenario as text, and the scenarios beside the specification.

use eframe::egui::{self, Ui};

use crate::spec::counted;
use crate::ui::actions::Action;
use crate::ui::command::{AnalyseCommand, SimulateCommand};
use crate::ui::state::View;
use crate::ui::tabs::Tab;
use crate::ui::theme::{Palette, icons};
use crate::ui::widgets::{advice, chip, list, outcome, run_or_stop, status};

/// A longer scenario is better edited in its file.
const LONGEST_EDITED: usize = 100_000;

#[derive(Default)]
pub struct Scenarios {
    text: String,
    /// The simulation's revision that the text came from.
    revision: u64,
    is_edited: bool,
}

impl Scenarios {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let (task, palette) = (&view.state.results.scenarios, Palette::of(ui));
        ui.collapsing("The current scenario, as text", |ui| self.editor(ui, view));
        ui.horizontal_wrapped(|ui| {
            let is_started =
                run_or_stop(ui, view, task.job.as_ref(), Tab::Scenarios, "Run all scenarios");
            view.send_if(is_started, AnalyseCommand::Scenarios);
            super::tests::paint_switch(ui, view, Tab::Scenarios);
        });
        let Some(painted) = outcome(
            ui,
            view,
            task,
            "Runs every .scenario file beside the specification, and shows which cells they cover.",
        ) else {
            return;
        };
        let (results, covered) = (&painted.value, painted.cells.values().filter(|it| **it).count());
        let passed = results.iter().filter(|result| result.problem.is_none()).count();
        ui.label(format!(
            "{passed} of {} passed, covering {covered} of {}",
            counted(results.len(), "scenario"),
            counted(painted.cells.len(), "cell")
        ));
        list(ui, &[("Scenario", 160.0), ("Result", 0.0)], results.len(), |ui, row, column| match (
            column,
            &results[row].problem,
        ) {
            (0, _) => view.send_if(
                chip(ui, &results[row].name).clicked(),
                SimulateCommand::Replay { text: results[row].text.clone(), to_failure: true },
            ),
            (_, Some(problem)) => _ = ui.label(status(icons::X_CIRCLE, problem, palette.bad)),
            (_, None) => {
                _ = ui.label(status(
                    icons::CHECK_CIRCLE,
                    &counted(results[row].steps, "step"),
                    palette.good,
                ))
            }
        });
    }

    fn editor(&mut self, ui: &mut Ui, view: &mut View) {
        let simulation = &view.state.simulation;
        if !self.is_edited && self.revision != simulation.revision {
            (self.text, self.revision) = (simulation.text(), simulation.revision);
        }
        if self.text.len() > LONGEST_EDITED {
            return advice(
                ui,
                "This scenario is too long to edit here. Save it, and edit the file.",
            );
        }
        egui::ScrollArea::vertical().max_height(180.0).show(ui, |ui| {
            self.is_edited |= ui
                .add(
                    egui::TextEdit::multiline(&mut self.text)
                        .code_editor()
                        .desired_width(f32::INFINITY),
                )
                .changed();
        });
        ui.horizontal(|ui| {
            if ui.button("Run this text").clicked() {
                self.is_edited = false;
                view.send(SimulateCommand::Replay { text: self.text.clone(), to_failure: true });
            }
            if self.is_edited && ui.button("Back to the current run").clicked() {
                (self.text, self.is_edited) = (view.state.simulation.text(), false);
            }
            view.send_if(ui.button("Open…").clicked(), Action::OpenScenario);
            if ui.button("Save…").clicked() {
                view.send(crate::ui::command::Command::save_as("scenario", self.text.clone()));
            }
        });
    }
}
