//! The front panel: the author's picture of the system's controls and displays, live or being edited.

mod binding;
mod board;
mod editor;
mod faces;
mod picture;

use eframe::egui::{self, Align, Layout, Ui};

use super::command::Command;
use super::kit::{self, advice};
use super::pages::Page;
use super::state::View;
use super::theme::{Palette, icons, size, space};
use super::write;
use crate::sim::Trace;
use crate::spec::Section;
use binding::Bindings;
use board::Board;
use faces::Face;

/// How the front panel is being used.
#[derive(Default)]
pub struct FrontPanel {
    editor: editor::Editor,
    bindings: Bindings,
    picture: picture::Picture,
    controls: faces::Controls,
}

impl FrontPanel {
    /// `message` draws what the simulator has to say, and `document` lends the fields of the editor.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        view: &mut View,
        trace: Option<&Trace>,
        document: &mut write::Pages,
        message: fn(&mut Ui, &mut View),
    ) {
        let state = view.state;
        let spec = state.document.spec();
        self.bindings.update(&state.document, trace);
        self.picture.update(ui.ctx(), &state.document);
        self.editor.follow(state);
        if self.editor.is_open {
            let side = egui::Panel::right("widget").frame(kit::side_frame(ui));
            side.default_size(size::INSPECTOR).min_size(size::INSPECTOR).show(ui, |ui| {
                let area = egui::ScrollArea::vertical().auto_shrink(false);
                area.show(ui, |ui| self.editor.fields(ui, view, document, &self.bindings));
            });
        }
        let frame = kit::page_frame(ui).inner_margin(kit::margin(space::L, space::S));
        egui::CentralPanel::no_frame().frame(frame).show(ui, |ui| {
            ui.horizontal(|ui| self.tools(ui, view, trace, message));
            if spec.count(Section::Panel) == 0 && !self.editor.is_open {
                advice(ui, "A front panel lets those who know the plant try the specification, with switches, lamps and gauges in place of tables.");
                self.editor.is_open = kit::primary_button(ui, icons::PLUS, "Make a front panel").clicked();
                return;
            }
            let board = Board::show(ui, spec, self.picture.texture(), self.editor.is_open);
            self.widgets(ui, view, trace, &board);
        });
    }

    fn tools(
        &mut self,
        ui: &mut Ui,
        view: &mut View,
        trace: Option<&Trace>,
        message: fn(&mut Ui, &mut View),
    ) {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let toggle = if self.editor.is_open {
                kit::primary_button(ui, icons::CHECK, "Done")
            } else {
                kit::button(ui, icons::PENCIL_SIMPLE, "Edit the panel")
            };
            if toggle.clicked() {
                self.editor.is_open ^= true;
                view.send(Command::Focus(None));
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
                if self.editor.is_open {
                    editor::tools(ui, view);
                } else if let Some(trace) = trace {
                    failure(ui, view, trace);
                    message(ui, view);
                } else {
                    ui.weak("The panel comes to life once the specification has no errors.");
                }
                self.picture.problem(ui);
            });
        });
    }

    fn widgets(&mut self, ui: &mut Ui, view: &mut View, trace: Option<&Trace>, board: &Board) {
        if self.editor.is_open {
            self.editor.background(ui, view, board);
        }
        for (id, widget) in view.state.document.spec().widgets() {
            let rect = board.place(self.editor.outline(id, widget));
            if !ui.is_rect_visible(rect) {
                continue;
            }
            let face = Face { widget, rect, scale: board.scale };
            let ui = &mut ui
                .new_child(egui::UiBuilder::new().id(egui::Id::new(("widget", id))).max_rect(rect));
            if self.editor.is_open {
                // The face only shows. What it would ask for is dropped.
                let mut ignored = Default::default();
                let mut inert = View::new(view.state, &mut ignored);
                face.show(ui, &mut inert, &self.bindings, id, trace, &mut Default::default());
                self.editor.handle(ui, view, board, id, widget);
            } else {
                face.show(ui, view, &self.bindings, id, trace, &mut self.controls);
            }
        }
    }
}

/// The tables are out of sight here, so what goes wrong in them is said above the panel.
fn failure(ui: &mut Ui, view: &mut View, trace: &Trace) {
    let step = &trace.steps()[view.state.simulation.cursor];
    if let Some(failure) = step.failures(trace.machine()).next() {
        let text = kit::status(icons::X, &failure, Palette::of(ui).bad);
        view.send_if(kit::chip(ui, text).clicked(), Page::Simulator);
    }
}
