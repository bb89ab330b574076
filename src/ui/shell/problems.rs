//! Every finding, the worst first.

use eframe::egui::{self, Ui};

use crate::spec::counted;
use crate::ui::command::{AnalyseCommand, FileCommand};
use crate::ui::edits::RETRY_FACTOR;
use crate::ui::findings::finding;
use crate::ui::kit::{advice, flowing_rows, status};
use crate::ui::state::{TIME_LIMITS, View};
use crate::ui::theme::{Palette, icons};

pub fn tools(ui: &mut Ui, view: &mut View) {
    let document = &view.state.document;
    let settings = &view.state.settings;
    if let Some(seconds) = time_limit(ui, "Time limit", settings.check_seconds) {
        view.send(AnalyseCommand::Check(seconds));
    }
    if let Some(seconds) = time_limit(ui, "for exports", settings.export_seconds) {
        view.send(FileCommand::LimitExports(seconds));
    }
    let trouble = match (&document.check_failure, document.checked.undecided) {
        _ if document.check.is_some() => return,
        (Some(failure), _) => failure.clone(),
        (None, 0) => return,
        (None, open) => format!("Time ran out with {} open.", counted(open, "question")),
    };
    ui.label(status(icons::HOURGLASS, &trouble, Palette::of(ui).caution));
    if ui.button("Check again with more time").clicked() {
        view.send(AnalyseCommand::Check(settings.check_seconds * RETRY_FACTOR));
    }
}

/// Gives the new limit if it has been changed.
fn time_limit(ui: &mut Ui, label: &str, mut seconds: u64) -> Option<u64> {
    ui.weak(label);
    let field = ui.add(egui::DragValue::new(&mut seconds).range(TIME_LIMITS).suffix(" s"));
    field.changed().then_some(seconds)
}

pub fn show(ui: &mut Ui, view: &mut View) {
    let findings = &view.state.document.checked.findings;
    if findings.is_empty() {
        advice(
            ui,
            "Nothing to report. Tables are checked for gaps, overlaps and values out of range as you type.",
        );
    }
    flowing_rows(ui, findings.len(), |ui, index| finding(ui, view, &findings[index], true));
}
