//! The Simulate workspace: the values or the front panel above, and the run below.

mod axis;
mod groups;
mod inputs;
mod lanes;
mod log;
mod scenarios;
mod script;
mod timeline;
mod toolbar;
mod values;
mod why;

use eframe::egui::{self, Align, Layout, Ui};

use super::actions::Action;
use super::command::SimulateCommand;
use super::kit::{self, advice, icon_button, segmented, status};
use super::pages::{Drawer, Page};
use super::state::View;
use super::theme::{Palette, icons, size, space};
use super::widgets::place_link;
use super::{panel, write};
use crate::analysis::search::Destination;
use crate::sim::Trace;
pub use scenarios::outline as scenario_outline;

const VIEWS: [(Page, &str); 3] =
    [(Page::Waveform, "Timeline"), (Page::Log, "Log"), (Page::Scenarios, "Script")];
const MOST_OVERLAPS: usize = 3;
/// The shares of the window that the run, and each column of values, take at first.
const RUN_SHARE: f32 = 0.3;
const VALUES_SHARE: f32 = 0.225;

/// How the run is being looked at.
#[derive(Default)]
pub struct Panels {
    toolbar: toolbar::Toolbar,
    values: values::Values,
    why: why::Why,
    panel: panel::FrontPanel,
    timeline: timeline::Timeline,
    log: log::Log,
    script: script::Script,
}

impl Panels {
    /// Fills all that lies between the bars. `document` draws the tables beside the run.
    pub fn show(&mut self, ui: &mut Ui, view: &mut View, document: &mut write::Pages) {
        let state = view.state;
        let trace = state.simulation.trace.as_deref().filter(|_| state.document.checked.can_run);
        let bar = kit::page_frame(ui).inner_margin(kit::margin(space::L, space::S));
        egui::Panel::top("transport").frame(bar).show(ui, |ui| self.toolbar.show(ui, view, trace));
        kit::drawer(ui, "run")
            .default_size(ui.available_height() * RUN_SHARE)
            .max_size(ui.available_height() - size::DRAWER)
            .show(ui, |ui| self.run(ui, view));
        if state.layout.shows_panel {
            return self.panel.show(ui, view, trace, document, message);
        }
        if let Some(trace) = trace {
            self.values.show(
                ui,
                view,
                trace,
                (ui.available_width() * VALUES_SHARE).min(size::DETAILS),
            );
        }
        kit::page(ui, |ui| {
            match trace {
                Some(trace) => {
                    if state.simulation.message.is_some() {
                        ui.horizontal_wrapped(|ui| message(ui, view));
                    }
                    overlaps(ui, view, trace);
                    self.why.show(ui, view, trace);
                    member(ui, view, trace);
                }
                None => not_running(ui, view),
            }
            ui.scope_builder(egui::UiBuilder::new().id(egui::Id::new("beside the run")), |ui| {
                document.show(ui, view, state.layout.page());
            });
        });
    }

    fn run(&mut self, ui: &mut Ui, view: &mut View) {
        let shown = view.state.layout.run_view;
        ui.horizontal(|ui| {
            if let Some(page) = segmented(ui, shown, &VIEWS) {
                view.send(page);
            }
            let save = icon_button(ui, icons::FLOPPY_DISK, "Save scenario");
            view.send_if(save.clicked(), Action::SaveScenario);
            scenarios::branches(ui, view);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| match shown {
                Page::Log => self.log.tools(ui, view),
                Page::Waveform => self.timeline.tools(ui, view),
                _ => scenarios::tools(ui, view),
            });
        });
        ui.push_id(shown, |ui| match shown {
            Page::Log => self.log.show(ui, view),
            Page::Waveform => self.timeline.show(ui, view),
            _ => ui.columns_const(|[left, right]| {
                self.script.show(left, view);
                scenarios::results(right, view);
            }),
        });
        ui.take_available_space();
    }
}

fn not_running(ui: &mut Ui, view: &mut View) {
    if view.state.document.checked.can_run {
        return advice(ui, "Starting the simulator…");
    }
    ui.horizontal_wrapped(|ui| {
        let text =
            "The specification has errors. Once they are mended, the simulator starts by itself.";
        ui.label(status(icons::X, text, Palette::of(ui).bad));
        view.send_if(kit::link(ui, "List them").clicked(), Action::ShowDrawer(Drawer::Problems));
    });
}

/// What the simulator has to say about the last thing done.
fn message(ui: &mut Ui, view: &mut View) {
    let palette = Palette::of(ui);
    let Some(message) = &view.state.simulation.message else { return };
    ui.label(if message.is_problem {
        status(icons::WARNING, &message.text, palette.bad)
    } else {
        status(icons::INFO, &message.text, palette.quiet)
    });
    if let Some(goal) = &message.out_of_reach
        && kit::link(ui, "Get there in several steps").clicked()
    {
        view.send(SimulateCommand::TakeMeThere(Destination::Formula(goal.clone())));
    }
}

/// Says which member a family's table is lit for, and offers the others.
fn member(ui: &mut Ui, view: &mut View, trace: &Trace) {
    let model = trace.machine();
    let Some(id) = view.state.layout.page().entry() else { return };
    let Some((lit, _)) = view.state.simulation.table_at(model, id) else { return };
    if !model[lit].name.ends_with(']') {
        return;
    }
    let title = format!("Lit for {} {}", model[lit].name, icons::CARET_DOWN);
    egui::Popup::menu(&kit::link(ui, &title)).show(|ui| {
        let members: Vec<_> = model.tables_at(id).map(|(id, _)| id).collect();
        egui::ScrollArea::vertical().show_rows(ui, size::CONTROL, members.len(), |ui, visible| {
            for id in &members[visible] {
                let name = &model[*id].name;
                let choice = ui.selectable_label(*id == lit, name);
                view.send_if(choice.clicked(), SimulateCommand::LookAt(name.clone()));
            }
        });
    });
}

fn overlaps(ui: &mut Ui, view: &mut View, trace: &Trace) {
    let model = trace.machine();
    let cursor = view.state.simulation.cursor;
    if cursor == 0 {
        return;
    }
    for fault in trace.steps()[cursor].overlaps().take(MOST_OVERLAPS) {
        let variable = &model[fault.variable];
        ui.horizontal_wrapped(|ui| {
            let text = format!("The table of {} overlaps here.", variable.name);
            ui.label(status(icons::GIT_FORK, &text, Palette::of(ui).caution));
            for (offer, cell) in fault.offers.iter().zip(fault.cells(model)) {
                let is_taken = offer.result == fault.taken;
                let title = format!("Take {}", variable.spell(offer.result));
                if ui.selectable_label(is_taken, title).clicked() && !is_taken {
                    view.send(SimulateCommand::Choose(fault.variable, offer.result));
                }
                place_link(ui, view, cell);
            }
        });
    }
}
