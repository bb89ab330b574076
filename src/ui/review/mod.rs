//! The Review workspace.

use eframe::egui::Ui;

use super::actions::Action;
use super::kit::{self, advice, button, caption, primary_button, segmented, title};
use super::pages::Page;
use super::state::View;
use super::theme::{icons, space};
use super::write;
use crate::exchange::Format;
use crate::spec::Section;

const PAGES: [(Page, &str); 3] = [
    (Page::Dictionary(Section::Requirements), "Requirements"),
    (Page::Dictionary(Section::Accepted), "Accepted findings"),
    (Page::Report, "Review document"),
];

/// `document` draws the two dictionaries.
pub fn show(ui: &mut Ui, view: &mut View, page: Page, document: &mut write::Pages) {
    kit::page(ui, |ui| {
        if let Some(other) = segmented(ui, page, &PAGES) {
            view.send(other);
        }
        ui.add_space(space::XS);
        if page == Page::Report { exports(ui, view) } else { document.show(ui, view, page) }
    });
}

fn exports(ui: &mut Ui, view: &mut View) {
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
}
