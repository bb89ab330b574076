//! Which small faults the assertions, or the scenarios, would miss.

use eframe::egui::{self, Ui};

use crate::analysis::mutation::{Request, Status};
use crate::ui::code;
use crate::ui::command::{AnalyseCommand, Command, FileCommand, Purpose, SimulateCommand};
use crate::ui::kit::{bold, button, chip, flowing_rows};
use crate::ui::pages::Page;
use crate::ui::state::View;
use crate::ui::theme::{Palette, icons};
use crate::ui::widgets::{outcome, run_or_stop};

/// The options for mutation analysis.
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
                run_or_stop(ui, view, task.job.as_ref(), Page::Mutation, "Score the assertions");
            view.send_if(is_started, AnalyseCommand::Mutate(request.clone()));
            view.send_if(
                ui.button("Score scenarios…").clicked(),
                FileCommand::AskPath(Purpose::ScoreScenarios(request)),
            );
            ui.checkbox(&mut self.pairs, "Two faults at a time");
            ui.add(
                egui::DragValue::new(&mut self.sample)
                    .prefix("Mutants: ")
                    .custom_formatter(all_if_zero),
            )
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
                for (table, (killed, of)) in report.scores() {
                    ui.label(format!("{table}: {killed} of {of} killed"));
                }
                for (judge, kills) in report.kills() {
                    ui.label(format!("{judge} kills {kills}"));
                }
            });
        });
        ui.checkbox(&mut self.shows_all, "List those that were caught too");
        let mutants: Vec<_> = report
            .mutants
            .iter()
            .filter(|it| self.shows_all || matches!(it.status, Status::Survived | Status::Unknown))
            .collect();
        flowing_rows(ui, mutants.len(), |ui, row| {
            let mutant = mutants[row];
            let palette = Palette::of(ui);
            ui.separator();
            ui.horizontal_wrapped(|ui| {
                ui.label(bold(mutant.status.name()));
                if let Some(scenario) = &mutant.scenario
                    && button(ui, icons::PLAY, "Show").clicked()
                {
                    let caption = format!(
                        "This is the original, on the scenario that exposes mutant {}{}.",
                        mutant.number,
                        mutant.reason.as_ref().map_or_else(String::new, |it| format!(": {it}"))
                    );
                    view.send(SimulateCommand::Demonstrate {
                        text: scenario.clone(),
                        caption: Some(caption),
                    });
                }
                ui.weak(
                    mutant
                        .reason
                        .clone()
                        .unwrap_or_else(|| mutant.killers.join(", "))
                        .replace('`', ""),
                );
            });
            let change = code::sentence(&mutant.describe(&report.machine), palette.text);
            view.send_if(chip(ui, change).clicked(), Command::Reveal(mutant.mutations[0].place));
        });
    }
}

fn all_if_zero(count: f64, _: std::ops::RangeInclusive<usize>) -> String {
    if count == 0.0 { "all".into() } else { format!("{count:.0}") }
}
