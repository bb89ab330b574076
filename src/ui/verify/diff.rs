//! What differs from another version, in the text and in behaviour.

use eframe::egui::Ui;

use crate::analysis::compare::Behaviour;
use crate::spec::counted;
use crate::ui::code;
use crate::ui::command::{AnalyseCommand, Command, FileCommand, Purpose};
use crate::ui::kit::{bold, button, chip, flowing_rows, status};
use crate::ui::pages::Page;
use crate::ui::state::View;
use crate::ui::theme::{Palette, icons};
use crate::ui::widgets::{outcome, run_or_stop};

pub fn show(ui: &mut Ui, view: &mut View) {
    let task = &view.state.results.diff;
    let palette = Palette::of(ui);
    ui.horizontal_wrapped(|ui| {
        let is_started =
            run_or_stop(ui, view, task.job.as_ref(), Page::Diff, "Compare with the saved file");
        view.send_if(
            is_started,
            AnalyseCommand::Compare("the saved version".into(), view.state.document.saved.clone()),
        );
        view.send_if(
            ui.button("With another file…").clicked(),
            FileCommand::AskPath(Purpose::CompareWith),
        );
    });
    let Some(comparison) = outcome(
        ui,
        view,
        task,
        "Lists what has changed, and either proves that the outputs behave the same or finds a scenario on which they differ.",
    ) else {
        return;
    };
    ui.weak(format!("Compared with {}", comparison.other));
    if let Some(behaviour) = &comparison.behaviour {
        let (icon, colour) = if matches!(behaviour, Behaviour::Same) {
            (icons::CHECK_CIRCLE, palette.good)
        } else {
            (icons::WARNING, palette.caution)
        };
        ui.label(status(icon, &behaviour.describe(), colour));
        if let Behaviour::Different { scenario, .. } = behaviour {
            view.send_if(
                button(ui, icons::PLAY, "Show the difference").clicked(),
                Command::replay(&scenario.to_string()),
            );
        }
    }
    ui.label(bold(counted(comparison.changes.len(), "change")));
    flowing_rows(ui, comparison.changes.len(), |ui, row| {
        let change = &comparison.changes[row];
        let is_clicked = chip(ui, code::sentence(&change.text, palette.text)).clicked();
        if let Some(place) = change.place {
            view.send_if(is_clicked, Command::Reveal(place));
        }
    });
}
