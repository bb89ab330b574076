//! Pieces that many panels use, and that know the document.

use eframe::egui::{self, RichText, Ui};

use super::code;
use super::command::{AnalyseCommand, Command};
use super::edits::quick_fixes;
use super::jobs::{Job, Task};
use super::kit::{advice, button, chip, link, primary_button, status};
use super::pages::Page;
use super::state::View;
use super::theme::{self, Palette, icons};
use crate::model::{Finding, Model, Variable};
use crate::spec::{Field, Part, Place, Spec};

pub fn variable_name(ui: &Ui, variable: &Variable) -> RichText {
    status(theme::role_icon(variable.role), &variable.name, Palette::of(ui).role(variable.role))
        .monospace()
}

pub fn formula(ui: &Ui, text: &str, model: &Model) -> egui::text::LayoutJob {
    code::coloured(text, model, &Palette::of(ui), &[])
}

pub fn place_title(spec: &Spec, place: Place) -> String {
    let Some(id) = place.entry() else { return format!("Specification, {}", place.part()) };
    let name = Some(spec.text(id.name()))
        .filter(|name| !name.trim().is_empty())
        .unwrap_or_else(|| format!("unnamed {}", id.section.noun()));
    if place.part() == Part::Field(Field::Name) {
        name
    } else {
        format!("{name}, {}", place.part())
    }
}

pub fn place_link(ui: &mut Ui, view: &mut View, place: Place) {
    let title = place_title(view.state.document.spec(), place);
    view.send_if(link(ui, &title).clicked(), Command::Reveal(place));
}

/// A finding in full: what is wrong, an example, and what can be done about it.
pub fn finding(ui: &mut Ui, view: &mut View, finding: &Finding, shows_place: bool) {
    let palette = Palette::of(ui);
    let problem = &finding.problem;
    ui.horizontal_wrapped(|ui| {
        let kind = status(
            theme::severity_icon(finding.severity),
            problem.kind.name(),
            palette.severity(finding.severity),
        );
        view.send_if(chip(ui, kind).clicked(), Command::Reveal(finding.place));
        if shows_place {
            place_link(ui, view, finding.place);
        }
        ui.label(code::sentence(&problem.message, palette.text));
        if let Some(example) = &finding.example {
            ui.weak("For example:");
            ui.label(formula(ui, &format!("{example}."), view.state.document.machine()));
        }
        if finding.reachable == Some(false) {
            ui.weak("Only in states that cannot be reached.");
        } else if problem.kind.is_fault() && !view.state.document.checked.can_run {
            ui.weak("Whether it can be reached is checked once the errors are mended.");
        }
        let mut fixes = quick_fixes(finding, view.state.settings.check_seconds);
        if fixes.is_empty()
            && let Some(hint) = &problem.hint
        {
            ui.label(code::sentence(hint, palette.quiet));
        }
        if let Some(scenario) = &finding.scenario
            && button(ui, icons::PLAY, "Show me").clicked()
        {
            view.send(Command::replay(scenario));
        }
        let has_more = fixes.len() > 2;
        fixes.truncate(if has_more { 1 } else { 2 });
        for fix in fixes {
            view.send_if(button(ui, icons::WRENCH, &fix.label).clicked(), fix.command);
        }
        if has_more && ui.button("Other fixes…").clicked() {
            view.send(Command::QuickFix(finding.clone().into()));
        }
    });
}

/// A button to start, or one to stop with the progress beside it. Says whether to start.
pub fn run_or_stop<T>(
    ui: &mut Ui,
    view: &mut View,
    job: Option<&Job<T>>,
    tab: Page,
    label: &str,
) -> bool {
    let Some(job) = job else { return primary_button(ui, icons::PLAY, label).clicked() };
    view.send_if(
        button(ui, icons::STOP, if job.is_stopping() { "Stopping" } else { "Stop" }).clicked(),
        AnalyseCommand::Stop(tab),
    );
    match job.progress() {
        (_, 0) => ui.weak("Working…"),
        (done, total) => ui.add(
            egui::ProgressBar::new(done as f32 / total as f32)
                .text(format!("{done} of {total}"))
                .desired_width(theme::size::SHORT_FIELD),
        ),
    };
    false
}

/// A task's result if it has one. Otherwise it shows the error, or `empty` if it has not been run.
pub fn outcome<'a, T>(ui: &mut Ui, view: &View, task: &'a Task<T>, empty: &str) -> Option<&'a T> {
    let palette = Palette::of(ui);
    match &task.result {
        None => advice(ui, empty),
        Some(Err(error)) => {
            ui.label(status(icons::X_CIRCLE, error, palette.bad));
        }
        Some(Ok(_)) if task.revision != view.state.document.history.revision() => {
            ui.label(status(
                icons::CLOCK_COUNTER_CLOCKWISE,
                "Stale: the specification has changed since.",
                palette.caution,
            ));
        }
        Some(Ok(_)) => {}
    }
    task.value()
}

pub fn paint_switch(ui: &mut Ui, view: &mut View, page: Page) {
    let mut is_painted = view.state.results.painted == Some(page);
    view.send_if(
        ui.checkbox(&mut is_painted, "Coverage on the tables").changed(),
        AnalyseCommand::Paint(is_painted.then_some(page)),
    );
}
