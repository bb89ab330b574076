//! The pages of the Verify workspace.

mod conform;
mod diff;
mod invariants;
mod mutation;
mod tests;
mod verdicts;

use eframe::egui::Ui;

use super::kit::{self, segmented, title};
use super::pages::Page;
use super::state::View;

const PAGES: [(Page, &str); 6] = [
    (Page::Verify, "Verdicts"),
    (Page::Invariants, "Invariants"),
    (Page::Tests, "Tests"),
    (Page::Mutation, "Mutants"),
    (Page::Diff, "Versions"),
    (Page::Conform, "Conformance"),
];

/// The options chosen on each page.
#[derive(Default)]
pub struct Pages {
    verdicts: verdicts::Verify,
    tests: tests::Tests,
    mutation: mutation::Mutation,
    conform: conform::Conform,
}

impl Pages {
    /// Fills all that lies right of the outline, or one side of that, with a page whose home is here.
    pub fn show(&mut self, ui: &mut Ui, view: &mut View, page: Page) {
        kit::page(ui, |ui| {
            if let Some(other) = segmented(ui, page, &PAGES) {
                view.send(other);
            }
            ui.label(title(page.name()));
            match page {
                Page::Invariants => invariants::show(ui, view),
                Page::Tests => self.tests.show(ui, view),
                Page::Mutation => self.mutation.show(ui, view),
                Page::Diff => diff::show(ui, view),
                Page::Conform => self.conform.show(ui, view),
                _ => self.verdicts.show(ui, view),
            }
        });
    }
}
