//! The scenario as text, and the scenarios beside the specification.

use eframe::egui::{self, Ui};

use crate::spec::counted;
use crate::ui::actions::Action;
use crate::ui::command::{AnalyseCommand, SimulateCommand};
use crate::ui::kit::{advice, bold, chip, hinted, list, status};
use crate::ui::pages::Page;
use crate::ui::results::{ScenarioResult, ScenarioSource};
use crate::ui::state::View;
use crate::ui::theme::{Palette, icons};
use crate::ui::widgets::{outcome, paint_switch, run_or_stop};

/// A scenario of more bytes than this is better edited in its file.
const LONGEST_EDITED: usize = 100_000;

pub fn show(ui: &mut Ui, view: &mut View) {
    ui.columns_const(|[left, right]| {
        editor(left, view);
        results(right, view);
    });
}

fn results(ui: &mut Ui, view: &mut View) {
    let task = &view.state.results.scenarios;
    ui.horizontal_wrapped(|ui| {
        let is_started =
            run_or_stop(ui, view, task.job.as_ref(), Page::Scenarios, "Run all scenarios");
        view.send_if(is_started, AnalyseCommand::Scenarios);
        paint_switch(ui, view, Page::Scenarios);
    });

    let purpose = "Run all scenarios runs every .scenario file beside the specification, and shows which cells they cover.";
    let Some(painted) = outcome(ui, view, task, purpose) else { return };
    let results = &painted.value;
    let covered = painted.cells.values().filter(|it| **it).count();
    let passed = results.iter().filter(|result| result.problem.is_none()).count();
    ui.label(format!(
        "{passed} of {} passed, covering {covered} of {}",
        counted(results.len(), "scenario"),
        counted(painted.cells.len(), "cell")
    ));
    list(ui, &[("Scenario", 160.0), ("Result", 0.0)], results.len(), |ui, row, column| {
        if column == 0 { name(ui, view, &results[row]) } else { verdict(ui, &results[row]) }
    });
}

fn name(ui: &mut Ui, view: &mut View, result: &ScenarioResult) {
    if chip(ui, &result.name).clicked() {
        view.send(match &result.source {
            ScenarioSource::File(path) => SimulateCommand::OpenFile(path.clone()),
            ScenarioSource::Text(text) => {
                SimulateCommand::Replay { text: text.clone(), to_failure: true }
            }
        });
    }
}

fn verdict(ui: &mut Ui, result: &ScenarioResult) {
    let palette = Palette::of(ui);
    ui.label(match &result.problem {
        Some(problem) => status(icons::X_CIRCLE, problem, palette.bad),
        None => status(icons::CHECK_CIRCLE, &counted(result.steps, "step"), palette.good),
    });
}

fn editor(ui: &mut Ui, view: &mut View) {
    let scenario = &view.state.simulation.scenario;
    ui.horizontal_wrapped(|ui| {
        ui.label(bold(scenario.title()));
        if scenario.has_unsaved_work() {
            ui.weak("not saved");
        }
        view.send_if(ui.button("Run this text").clicked(), SimulateCommand::RunText);
        view.send_if(ui.button("Open…").clicked(), Action::OpenScenario);
        view.send_if(ui.button("Save…").clicked(), Action::SaveScenario);
        view.send_if(ui.button("Close scenario").clicked(), SimulateCommand::Close);
    });
    if scenario.text.len() > LONGEST_EDITED {
        advice(ui, "This scenario is too long to edit here. Save it, and edit the file.");
    } else {
        egui::ScrollArea::vertical().id_salt("text").show(ui, |ui| {
            let mut text = scenario.text.clone();
            // An id for each scenario, so that undo cannot bring one's text into another.
            let field = egui::TextEdit::multiline(&mut text)
                .id(egui::Id::new(scenario.id))
                .code_editor()
                .desired_width(f32::INFINITY);
            if hinted(ui, field, "One input to a line").changed() {
                view.send(SimulateCommand::Type(text));
            }
        });
    }
}
