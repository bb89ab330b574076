//! The pages of the Verify workspace. Each is a grid, with its selected row told in full beside it.

mod bounds;
mod conform;
mod diff;
mod invariants;
mod mutation;
mod story;
mod tests;
mod verdict;
mod verdicts;

use eframe::egui::{self, Ui};

use super::kit::{self, segmented};
use super::pages::Page;
use super::state::View;
use super::theme::{size, space};

const PAGES: [(Page, &str); 7] = [
    (Page::Verify, "Verdicts"),
    (Page::Invariants, "Invariants"),
    (Page::Bounds, "Bounds"),
    (Page::Tests, "Tests"),
    (Page::Mutation, "Mutants"),
    (Page::Diff, "Versions"),
    (Page::Conform, "Conformance"),
];

/// The options chosen on each page.
#[derive(Default)]
pub struct Pages {
    verdicts: verdicts::Verdicts,
    invariants: invariants::Invariants,
    bounds: bounds::Bounds,
    tests: tests::Tests,
    mutation: mutation::Mutation,
    diff: diff::Diff,
    conform: conform::Conform,
}

impl Pages {
    /// Fills all that lies right of the outline, or one side of that, with a page whose home is here.
    pub fn show(&mut self, ui: &mut Ui, view: &mut View, page: Page) {
        match page {
            Page::Invariants => self.invariants.show(ui, view),
            Page::Bounds => self.bounds.show(ui, view),
            Page::Tests => self.tests.show(ui, view),
            Page::Mutation => self.mutation.show(ui, view),
            Page::Diff => self.diff.show(ui, view),
            Page::Conform => self.conform.show(ui, view),
            _ => self.verdicts.show(ui, view),
        }
    }
}

/// The page itself, under the way to the others. It is to be drawn after its [`details`].
fn sheet(ui: &mut Ui, view: &mut View, page: Page, contents: impl FnOnce(&mut Ui, &mut View)) {
    kit::page(ui, |ui| {
        if let Some(other) = segmented(ui, page, &PAGES) {
            view.send(other);
        }
        ui.add_space(space::XS);
        ui.label(kit::title(page.name()));
        ui.push_id(page, |ui| contents(ui, view));
    });
}

/// The panel that tells of the selected row: beside the grid, or under it where width is short.
fn details(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    details_beside(ui, size::PAGE_WITH_DETAILS, contents);
}

/// For a grid with so many columns that it needs the width sooner.
fn wide_details(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    details_beside(ui, size::PAGE_WITH_DETAILS + size::DETAILS, contents);
}

fn details_beside(ui: &mut Ui, least_width: f32, contents: impl FnOnce(&mut Ui)) {
    let room = ui.available_size();
    let panel = if room.x >= least_width {
        egui::Panel::right("details")
            .default_size(size::DETAILS)
            .size_range(size::OUTLINE..=room.x / 2.0)
    } else {
        egui::Panel::bottom("details below")
            .resizable(true)
            .default_size(room.y / 3.0)
            .size_range(size::LOWEST_DRAWER..=(room.y / 2.0).max(size::LOWEST_DRAWER))
    };
    panel.frame(kit::side_frame(ui)).show(ui, |ui| {
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Wrap);
            contents(ui);
        });
    });
}

/// Whether the arrow keys are for the grid of this page.
fn has_keys(ui: &Ui, view: &View) -> bool {
    view.has_focus
        && view.state.active_sheet.is_none()
        && ui.memory(|memory| memory.top_modal_layer().is_none())
}
