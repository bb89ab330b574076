//! The scenarios beside the specification with their results, and the runs that were set aside.

use eframe::egui::{self, Response, RichText, Ui, vec2};

use crate::spec::counted;
use crate::ui::actions::Action;
use crate::ui::command::{AnalyseCommand, SimulateCommand};
use crate::ui::kit::{self, NavigationRow, capitals, chip, list, named, status};
use crate::ui::pages::Page;
use crate::ui::results::{ScenarioResult, ScenarioSource};
use crate::ui::simulation::Branch;
use crate::ui::state::{State, View};
use crate::ui::theme::{Palette, icons, size, space};
use crate::ui::widgets::{outcome, paint_switch};

/// Older branches are listed only if they hold unsaved work.
const MOST_BRANCHES: usize = 20;
const PURPOSE: &str = "Every .scenario file beside the specification is run after each edit.";

/// The last group of the outline.
pub fn outline(ui: &mut Ui, view: &mut View) {
    if all(view.state).is_empty() {
        return;
    }
    ui.add_space(space::M);
    ui.horizontal(|ui| {
        ui.add_space(space::S);
        ui.label(capitals(ui, "Scenarios"));
    });
    rows(ui, view);
}

/// The name of the scenario that is shown, which leads to the others.
pub fn menu(ui: &mut Ui, view: &mut View) {
    let scenario = &view.state.simulation.scenario;
    let title = if scenario.is_document() { scenario.title() } else { "New run".into() };
    let mark = if scenario.has_unsaved_work() { "• " } else { "" };
    let title = format!("{mark}{}", title.trim_end_matches(".scenario"));
    let button = egui::Button::new(title).right_text(icons::CARET_DOWN).truncate();
    let button = ui.add_sized([size::WORD_COLUMN, size::CONTROL], button);
    egui::Popup::menu(&named(button, "Choose a scenario")).show(|ui| {
        ui.set_width(size::VALUES);
        egui::ScrollArea::vertical().max_height(size::DETAILS).show(ui, |ui| rows(ui, view));
        if !all(view.state).is_empty() {
            ui.separator();
        }
        for action in [Action::Restart, Action::OpenScenario, Action::SaveScenario] {
            view.send_if(ui.button(action.title()).clicked(), action);
        }
    });
}

pub fn branches(ui: &mut Ui, view: &mut View) {
    let branches = &view.state.simulation.branches;
    if branches.is_empty() {
        return;
    }
    ui.menu_button(format!("Other branches ({})", branches.len()), |ui| {
        for (age, Branch { summary, scenario }) in branches.iter().rev().enumerate() {
            let title = match (scenario.is_document(), scenario.has_unsaved_work()) {
                (true, true) => format!("{} •, {summary}", scenario.title()),
                (true, false) => format!("{}, {summary}", scenario.title()),
                (false, _) => summary.clone(),
            };
            if (age < MOST_BRANCHES || scenario.has_unsaved_work()) && ui.button(title).clicked() {
                view.send(SimulateCommand::SwitchBranch(scenario.id));
            }
        }
    });
}

/// From right to left.
pub fn tools(ui: &mut Ui, view: &mut View) {
    paint_switch(ui, view, Page::Scenarios);
    view.send_if(ui.button("Run all scenarios").clicked(), AnalyseCommand::Scenarios);
    view.send_if(ui.button("Close scenario").clicked(), SimulateCommand::Close);
    let run = if view.state.simulation.is_retyped { kit::primary_button } else { kit::button };
    view.send_if(run(ui, icons::PLAY, "Run this text").clicked(), SimulateCommand::RunText);
}

pub fn results(ui: &mut Ui, view: &mut View) {
    let Some(painted) = outcome(ui, view, &view.state.results.scenarios, PURPOSE) else { return };
    let results = &painted.value;
    if results.is_empty() {
        return kit::advice(ui, &format!("{PURPOSE} There is none yet: save this run as one."));
    }
    let covered = painted.cells.values().filter(|it| **it).count();
    let passed = results.len() - view.state.results.failed_scenarios();
    ui.weak(format!(
        "{passed} of {} passed, covering {covered} of {}",
        counted(results.len(), "scenario"),
        counted(painted.cells.len(), "cell")
    ));
    let columns = [("Scenario", size::NAME_COLUMN), ("Result", 0.0)];
    list(ui, &columns, results.len(), |ui, row, column| {
        let palette = Palette::of(ui);
        let result = &results[row];
        match &result.problem {
            _ if column == 0 => open_on_click(view, &chip(ui, &result.name), result),
            Some(problem) => _ = kit::one_line(ui, status(icons::X, problem, palette.bad)),
            None => {
                _ = ui.label(status(icons::CHECK, &counted(result.steps, "step"), palette.good))
            }
        }
    });
}

fn all(state: &State) -> &[ScenarioResult] {
    state.results.scenarios.value().map_or(&[], |it| &it.value)
}

fn rows(ui: &mut Ui, view: &mut View) {
    let state = view.state;
    let palette = Palette::of(ui);
    let task = &state.results.scenarios;
    let is_current = task.job.is_none() && task.revision == state.document.history.revision();
    let shown = state.simulation.scenario.path();
    for result in all(state) {
        let room = vec2(ui.available_width(), size::ROW);
        if !ui.is_rect_visible(egui::Rect::from_min_size(ui.cursor().min, room)) {
            ui.allocate_space(room);
            continue;
        }
        let (icon, colour, word) = match result.problem {
            _ if !is_current => (icons::CLOCK, palette.quiet, "stale"),
            Some(_) => (icons::X, palette.bad, "fails"),
            None => (icons::CHECK, palette.good, "passes"),
        };
        let is_edited = matches!(&result.source, ScenarioSource::File(path)
            if state.simulation.unsaved_scenarios().any(|it| it.path() == Some(path)));
        let row = NavigationRow {
            label: format!("{}{}", result.name, if is_edited { " •" } else { "" }).into(),
            name: format!("Scenario {} {word}", result.name),
            remark: RichText::new(icon).color(colour).into(),
            is_selected: matches!(&result.source, ScenarioSource::File(path) if shown == Some(path)),
            ..NavigationRow::new(&result.name)
        };
        let mut response = row.show(ui);
        if let Some(problem) = &result.problem {
            response = response.on_hover_text(problem.replace('`', ""));
        }
        open_on_click(view, &response, result);
    }
}

fn open_on_click(view: &mut View, response: &Response, result: &ScenarioResult) {
    if response.clicked() {
        view.send(match &result.source {
            ScenarioSource::File(path) => SimulateCommand::OpenFile(path.clone()),
            ScenarioSource::Sample { text, .. } => {
                SimulateCommand::Replay { text: text.to_string(), to_failure: true }
            }
        });
    }
}
