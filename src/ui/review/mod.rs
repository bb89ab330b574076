//! The Review workspace.

use eframe::egui::Ui;

use super::actions::Action;
use super::kit::{self, advice, button, caption, primary_button, title};
use super::pages::Page;
use super::state::View;
use super::theme::icons;
use crate::exchange::Format;

pub fn show(ui: &mut Ui, view: &mut View) {
    kit::page(ui, |ui| {
        ui.label(title(Page::Report.name()));
        advice(
            ui,
            "One web page with every table, finding and verdict, for those who review without this program.",
        );
        let export = primary_button(ui, icons::EXPORT, "Export the review document…");
        view.send_if(export.clicked(), Action::Export(Format::Html));
        caption(ui, "Other formats");
        for format in Format::ALL.into_iter().filter(|format| *format != Format::Html) {
            view.send_if(
                button(ui, "", &format!("{}…", format.title())).clicked(),
                Action::Export(format),
            );
        }
    });
}
