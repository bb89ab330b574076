//! The first thing seen: ways to begin, and any work that a crash has left.

use eframe::egui::{Grid, Ui};

use crate::samples::SAMPLES;
use crate::ui::actions::Action;
use crate::ui::command::{FileCommand, Next};
use crate::ui::kit::{advice, bold, button, chip, named, primary_button, status};
use crate::ui::state::View;
use crate::ui::theme::{Palette, icons};

pub fn show(ui: &mut Ui, view: &mut View) {
    let palette = Palette::of(ui);
    ui.label(crate::ui::kit::title("SCR Workbench"));
    advice(ui, "Write requirements as tables, step through them, and prove what they guarantee.");
    for (index, abandoned) in view.state.abandoned.iter().enumerate() {
        ui.horizontal_wrapped(|ui| {
            ui.label(status(
                icons::WARNING,
                &format!("Unsaved work on {} was left behind.", abandoned.copy.title),
                palette.caution,
            ));
            view.send_if(
                named(ui.button("Recover"), &format!("Recover {}", abandoned.copy.title)).clicked(),
                FileCommand::Leave(Next::Abandoned(index)),
            );
            view.send_if(ui.button("Discard").clicked(), FileCommand::Discard(index));
        });
    }
    ui.horizontal(|ui| {
        view.send_if(
            primary_button(ui, icons::FILE_PLUS, "New specification").clicked(),
            Action::New,
        );
        view.send_if(button(ui, icons::FOLDER_OPEN, "Open a file…").clicked(), Action::Open);
    });
    if !view.state.settings.recent.is_empty() {
        ui.add_space(8.0);
        ui.label(bold("Recent"));
    }
    for path in &view.state.settings.recent {
        view.send_if(
            chip(ui, status(icons::FILE_TEXT, &path.display().to_string(), palette.accent))
                .clicked(),
            FileCommand::Leave(Next::File(path.clone())),
        );
    }
    ui.add_space(8.0);
    ui.label(bold("Samples"));
    Grid::new("samples").num_columns(2).spacing([18.0, 3.0]).show(ui, |ui| {
        for (index, sample) in SAMPLES.iter().enumerate() {
            view.send_if(ui.link(sample.title).clicked(), FileCommand::Leave(Next::Sample(index)));
            advice(ui, sample.summary);
            ui.end_row();
        }
    });
}
