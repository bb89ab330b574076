//! Panels. Each keeps only how it is being looked at, reads the state, and sends commands.

mod conform;
mod diff;
mod graph;
mod invariants;
mod log;
mod modes;
mod mutation;
mod outline;
mod problems;
mod reference;
mod scenarios;
mod search;
mod sheet;
mod simulator;
mod start;
mod tests;
mod values;
mod verify;
mod waveform;
mod why;

use eframe::egui::{Id, Rect, Response, Ui, WidgetText};
use rustc_hash::FxHashMap;

use super::actions::Action;
use super::grid::Grid;
use super::state::View;
use super::tabs::{Bottom, SheetId, Tab};
use crate::spec::EntryId;

/// How each panel is being looked at.
#[derive(Default)]
pub struct Panels {
    pub outline: outline::Outline,
    pub search: search::Search,
    grids: FxHashMap<SheetId, Grid>,
    diagrams: FxHashMap<EntryId, modes::Diagram>,
    log: log::Log,
    waveform: waveform::Waveform,
    graph: graph::Graph,
    simulator: simulator::Simulator,

    verify: verify::Verify,
    tests: tests::Tests,
    mutation: mutation::Mutation,
    conform: conform::Conform,
}

impl Panels {
    pub fn grid(&mut self, id: SheetId) -> &mut Grid {
        self.grids.entry(id).or_default()
    }

    pub fn grids(&mut self) -> impl Iterator<Item = (SheetId, &mut Grid)> {
        self.grids.iter_mut().map(|(id, grid)| (*id, grid))
    }

    pub fn show_bottom(&mut self, ui: &mut Ui, view: &mut View) {
        let shown = view.state.settings.bottom;
        ui.horizontal(|ui| {
            for bottom in Bottom::ALL {
                view.send_if(
                    ui.selectable_label(bottom == shown, bottom.name()).clicked(),
                    Action::ShowBottom(bottom),
                );
            }
            ui.separator();
            match shown {
                Bottom::Problems => problems::tools(ui, view),
                Bottom::Log => self.log.tools(ui, view),
                Bottom::Waveform => self.waveform.tools(ui),
                Bottom::Search => self.search.tools(ui, view),
            }
        });
        ui.push_id(shown.name(), |ui| match shown {
            Bottom::Problems => problems::show(ui, view),
            Bottom::Log => self.log.show(ui, view),
            Bottom::Waveform => self.waveform.show(ui, view),
            Bottom::Search => self.search.show(ui, view),
        });
        ui.take_available_space();
    }
}

/// Draws the tabs for the dock.
pub struct Viewer<'a, 'b> {
    pub panels: &'a mut Panels,
    pub view: &'a mut View<'b>,
    /// Where each tab's button has been drawn.
    pub buttons: Vec<(Tab, Rect)>,
}

impl egui_dock::TabViewer for Viewer<'_, '_> {
    type Tab = Tab;

    fn id(&mut self, tab: &mut Tab) -> Id {
        Id::new(*tab)
    }

    fn title(&mut self, tab: &mut Tab) -> WidgetText {
        let name = tab
            .entry()
            .map_or(tab.name().into(), |id| self.view.state.document.spec().text(id.name()));
        let suffix = if matches!(tab, Tab::Modes(_)) { " diagram" } else { "" };
        format!("{} {name}{suffix}", tab.icon()).into()
    }

    fn on_tab_button(&mut self, tab: &mut Tab, response: &Response) {
        self.buttons.push((*tab, response.rect));
    }

    fn scroll_bars(&self, tab: &Tab) -> [bool; 2] {
        [false, matches!(tab, Tab::Start | Tab::Reference)]
    }

    fn ui(&mut self, ui: &mut Ui, tab: &mut Tab) {
        let panels = &mut *self.panels;
        let view = &mut *self.view;
        if let Some(id) = SheetId::of(*tab) {
            return sheet::show(ui, view, &mut panels.grids, id);
        }
        match *tab {
            Tab::Overview | Tab::Dictionary(_) | Tab::Table(_) => {}
            Tab::Start => start::show(ui, view),
            Tab::Modes(id) => panels.diagrams.entry(id).or_default().show(ui, view, id),
            Tab::Graph => panels.graph.show(ui, view),
            Tab::Reference => reference::show(ui, view),
            Tab::Simulator => panels.simulator.show(ui, view),
            Tab::Scenarios => scenarios::show(ui, view),
            Tab::Verify => panels.verify.show(ui, view),
            Tab::Invariants => invariants::show(ui, view),
            Tab::Tests => panels.tests.show(ui, view),
            Tab::Mutation => panels.mutation.show(ui, view),
            Tab::Diff => diff::show(ui, view),
            Tab::Conform => panels.conform.show(ui, view),
        }
    }
}
