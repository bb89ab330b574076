//! The pages of the document.

mod graph;
mod modes;
mod reference;
mod sheet;
mod start;

use eframe::egui::{ScrollArea, Ui};
use rustc_hash::FxHashMap;

use super::grid::Grid;
use super::pages::{Page, SheetId};
use super::state::View;
use crate::spec::EntryId;

/// How each page of the document is being looked at.
#[derive(Default)]
pub struct Pages {
    grids: FxHashMap<SheetId, Grid>,
    diagrams: FxHashMap<EntryId, modes::Diagram>,
    graph: graph::Graph,
}

impl Pages {
    pub fn grid(&mut self, id: SheetId) -> &mut Grid {
        self.grids.entry(id).or_default()
    }

    pub fn grids(&mut self) -> impl Iterator<Item = (SheetId, &mut Grid)> {
        self.grids.iter_mut().map(|(id, grid)| (*id, grid))
    }

    /// Fills `ui` with a page whose home is Write.
    pub fn show(&mut self, ui: &mut Ui, view: &mut View, page: Page) {
        let scrolling = ScrollArea::vertical().id_salt(page).auto_shrink(false);
        match page {
            Page::Start => _ = scrolling.show(ui, |ui| start::show(ui, view)),
            Page::Reference => _ = scrolling.show(ui, |ui| reference::show(ui, view)),
            Page::Modes(id) => self.diagrams.entry(id).or_default().show(ui, view, id),
            Page::Graph => self.graph.show(ui, view),
            _ => {
                if let Some(id) = SheetId::of(page) {
                    sheet::show(ui, view, &mut self.grids, id);
                }
            }
        }
    }
}
