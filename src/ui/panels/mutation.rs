//! Which small faults the assertions, or the scenarios, would miss.

use eframe::egui::{self, Ui};

use crate::analysis::mutation::{Request, Status};
use crate::ui::command::{AnalyseCommand, Command, FileCommand, Purpose};
use crate::ui::state::View;
use crate::ui::tabs::Tab;
use crate::ui::widgets::{chip, list, outcome, run_or_stop};

#[derive(Default)]
pub struct Mutation {
    pairs: bool,
    /// Zero for all of them.
    sample: usize,
    shows_all: bool,
}

impl Mutation {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let task = &view.state.results.mutation;
        let request = Request {
            pairs: self.pairs,
            sample: Some(self.sample).filter(|count| *count > 0),
            shard: None,
            scenarios: None,
        };
        ui.horizontal_wrapped(|ui| {
            let is_started =
                run_or_stop(ui, view, task.job.as_ref(), Tab::Mutation, "Score the assertions");
            view.send_if(is_started, AnalyseCommand::Mutate(request.clone()));
            view.send_if(
                ui.button("Score scenarios…").clicked(),
                FileCommand::AskPath(Purpose::ScoreScenarios(request)),
            );
            ui.checkbox(&mut self.pairs, "Pairs");
            ui.add(egui::DragValue::new(&mut self.sample).prefix("Sample: "))
                .on_hover_text("How many mutants to try; 0 for all");
        });
        let Some(report) = outcome(
            ui,
            view,
            task,
            "Plants small faults in the tables, one at a time. Each that survives shows an assertion to add.",
        ) else {
            return;
        };
        ui.label(report.summary());
        ui.collapsing("Scores", |ui| {
            egui::ScrollArea::vertical().max_height(140.0).show(ui, |ui| {
                report.scores().into_iter().for_each(|(table, (killed, of))| {
                    _ = ui.label(format!("{table}: {killed} of {of} killed"))
                });
                report
                    .kills()
                    .for_each(|(judge, kills)| _ = ui.label(format!("{judge} kills {kills}")));
            });
        });
        ui.checkbox(&mut self.shows_all, "List those that were caught too");
        let mutants: Vec<_> = report
            .mutants
            .iter()
            .filter(|it| self.shows_all || matches!(it.status, Status::Survived | Status::Unknown))
            .collect();
        list(
            ui,
            &[("Status", 80.0), ("Trace", 50.0), ("Fault", 0.0)],
            mutants.len(),
            |ui, row, column| {
                let mutant = mutants[row];
                match (column, &mutant.scenario) {
                    (0, _) => {
                        _ = ui.label(mutant.status.name()).on_hover_text(
                            mutant.reason.clone().unwrap_or_else(|| mutant.killers.join(", ")),
                        )
                    }
                    (1, Some(scenario)) => {
                        view.send_if(ui.link("Show").clicked(), Command::replay(scenario))
                    }
                    (1, None) => {}
                    _ => view.send_if(
                        chip(ui, mutant.describe(&report.machine).replace('`', "")).clicked(),
                        Command::Reveal(mutant.mutations[0].place),
                    ),
                }
            },
        );
    }
}
