//! The pages of the document, and the inspector beside them.

mod block;
mod dictionary;
mod graph;
mod inspector;
mod modes;
mod overview;
mod reference;
mod section;
mod start;
mod thumbnail;

use eframe::egui::{ScrollArea, Ui};
use rustc_hash::FxHashMap;

use super::grid::Grid;
use super::pages::{Page, SheetId};
use super::state::View;
use super::theme::space;
use crate::spec::EntryId;
pub use block::menu as block_menu;

/// How each grid is being looked at.
#[derive(Default)]
struct Grids(FxHashMap<SheetId, Grid>);

impl Grids {
    fn get(&mut self, id: SheetId) -> &mut Grid {
        self.0.entry(id).or_default()
    }
}

/// How each page of the document is being looked at.
#[derive(Default)]
pub struct Pages {
    grids: Grids,
    section: section::SectionPage,
    inspector: inspector::Inspector,
    diagrams: FxHashMap<EntryId, modes::Diagram>,
    graph: graph::Graph,
    start: start::Start,
}

impl Pages {
    pub fn grid(&mut self, id: SheetId) -> &mut Grid {
        self.grids.get(id)
    }

    pub fn grids(&mut self) -> impl Iterator<Item = (SheetId, &mut Grid)> {
        self.grids.0.iter_mut().map(|(id, grid)| (*id, grid))
    }

    /// Fills `ui` with a dictionary, or with a page whose home is Write.
    pub fn show(&mut self, ui: &mut Ui, view: &mut View, page: Page) {
        match page {
            Page::Start => scrolling(ui, page.name(), |ui| self.start.show(ui, view)),
            Page::Reference => scrolling(ui, page.name(), |ui| reference::show(ui, view)),
            Page::Overview => scrolling(ui, page.name(), |ui| {
                overview::show(ui, view, self.grids.get(SheetId::Header))
            }),
            Page::Dictionary(section) => {
                dictionary::show(ui, view, self.grids.get(SheetId::Dictionary(section)), section)
            }
            Page::Table(id) => self.section.show(ui, view, &mut self.grids, id),
            Page::Modes(id) => {
                self.diagrams.entry(id).or_default().show(ui, view, &mut self.grids, id)
            }
            Page::Graph => self.graph.show(ui, view),
            _ => {}
        }
    }

    pub fn show_inspector(&mut self, ui: &mut Ui, view: &mut View) {
        self.inspector.show(ui, view, &mut self.grids);
    }
}

/// The outlines of fields, and the scroll bar, lie in the page's margins.
fn scrolling(ui: &mut Ui, name: &str, contents: impl FnOnce(&mut Ui)) {
    let margin = super::kit::margin(space::L, 0.0);
    let wider = eframe::egui::UiBuilder::new().max_rect(ui.available_rect_before_wrap() + margin);
    let area = ScrollArea::vertical().id_salt(name).auto_shrink(false).content_margin(margin);
    area.show(&mut ui.new_child(wider), contents);
}
