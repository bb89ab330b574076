//! The Simulate workspace.

mod log;
mod scenarios;
mod simulator;
mod values;
mod waveform;
mod why;

use eframe::egui::{self, Ui};

use super::kit::{self, segmented};
use super::pages::Page;
use super::state::View;
use super::theme::size;
use super::write;

/// How the run is being looked at.
#[derive(Default)]
pub struct Panels {
    log: log::Log,
    waveform: waveform::Waveform,
    simulator: simulator::Simulator,
}

impl Panels {
    /// Fills all that lies between the bars. `document` draws the tables beside the run.
    pub fn show(&mut self, ui: &mut Ui, view: &mut View, document: &mut write::Pages) {
        kit::drawer(ui, "run")
            .default_size(ui.available_height() / 3.0)
            .show(ui, |ui| self.run(ui, view));
        egui::Panel::left("simulator")
            .frame(kit::side_frame(ui))
            .default_size(2.0 * size::OUTLINE)
            .min_size(size::OUTLINE)
            .show(ui, |ui| {
                self.simulator.show(ui, view);
                ui.take_available_space();
            });
        let page = view.state.layout.page();
        kit::page(ui, |ui| document.show(ui, view, page));
    }

    fn run(&mut self, ui: &mut Ui, view: &mut View) {
        let shown = view.state.layout.run_view;
        ui.horizontal(|ui| {
            let views = [Page::Waveform, Page::Log, Page::Scenarios].map(|it| (it, it.name()));
            if let Some(page) = segmented(ui, shown, &views) {
                view.send(page);
            }
            match shown {
                Page::Log => self.log.tools(ui, view),
                Page::Waveform => self.waveform.tools(ui),
                _ => {}
            }
        });
        ui.push_id(shown, |ui| match shown {
            Page::Log => self.log.show(ui, view),
            Page::Waveform => self.waveform.show(ui, view),
            _ => scenarios::show(ui, view),
        });
        ui.take_available_space();
    }
}
