//! Every finding, the worst first.

use eframe::egui::{self, Ui};

use crate::spec::counted;
use crate::ui::command::AnalyseCommand;
use crate::ui::state::View;
use crate::ui::theme::{Palette, icons};
use crate::ui::widgets::{advice, finding, flowing_rows, status};

pub fn tools(ui: &mut Ui, view: &mut View) {
    let (document, mut seconds) = (&view.state.document, view.state.settings.check_seconds);
    ui.weak("Time limit");
    view.send_if(
        ui.add(egui::DragValue::new(&mut seconds).range(1..=86_400).suffix(" s")).changed(),
        AnalyseCommand::Check(seconds),
    );
    let undecided = Some(document.checked.undecided)
        .filter(|count| *count > 0)
        .map(|count| format!("Time ran out with {} open.", counted(count, "question")));
    if let Some(trouble) =
        document.check_failure.clone().or(undecided).filter(|_| document.check.is_none())
    {
        ui.label(status(icons::HOURGLASS, &trouble, Palette::of(ui).caution));
        view.send_if(
            ui.button("Check again with more time").clicked(),
            AnalyseCommand::Check(seconds * 4),
        );
    }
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
