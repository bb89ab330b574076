//! What the mouse does in a grid. Whatever it selects ends the typing in a cell.

use eframe::egui::{Galley, Response, Ui, Vec2, ViewportCommand};

use super::paint::PADDING;
use super::{Grid, Position, Sheet, Sort, cell, keys};
use crate::analysis::search::Destination;
use crate::model::references::Name;
use crate::spec::{Field, Part, Place};
use crate::ui::command::{Command, SimulateCommand};
use crate::ui::kit;
use crate::ui::state::{State, View};
use crate::ui::theme::{self, Palette, space};

impl Grid {
    pub(super) fn mouse_on_cell(
        &mut self,
        ui: &Ui,
        view: &mut View,
        sheet: &Sheet,
        position: Position,
        response: &Response,
        galley: &Galley,
    ) {
        let state = view.state;
        let place = sheet.place(position);
        let byte = byte_under_pointer(response, galley, PADDING);
        let name = place.zip(byte).and_then(|(place, byte)| cell::name_at(state, place, byte));
        self.select_by_mouse(ui, view, sheet, position, response);
        match place {
            Some(place) if response.clicked() && keys::is_switch(place) => {
                view.send(keys::toggle(sheet, place));
            }
            _ if response.clicked() && ui.input(|input| input.modifiers.command) => {
                let definition =
                    name.as_ref().and_then(|name| state.document.machine().definition_of(name));
                view.commands.extend(definition.map(Command::Reveal));
            }
            Some(_)
                if response.double_clicked()
                    && let Some(byte) = byte =>
            {
                self.begin_within(view, sheet, word_at(galley.text(), byte));
            }
            _ if response.double_clicked() => self.begin(view, sheet, None, false),
            _ => {}
        }
        if response.secondary_clicked() {
            self.menu_name.clone_from(&name);
        }
        response.context_menu(|ui| self.cell_menu(ui, view, sheet, place));
        if let Some(place) = place {
            tooltip(state, place, name, response);
        }
    }

    fn select_by_mouse(
        &mut self,
        ui: &Ui,
        view: &mut View,
        sheet: &Sheet,
        position: Position,
        response: &Response,
    ) {
        let is_pressed = response.is_pointer_button_down_on()
            && ui.input(|input| input.pointer.primary_pressed());
        let is_menu_elsewhere =
            response.secondary_clicked() && !self.selection().contains(position);
        // A screen reader clicks without pressing.
        let is_clicked_unpressed = response.clicked() && !self.is_selecting;
        if is_pressed || is_clicked_unpressed || is_menu_elsewhere {
            self.move_to(position, ui.input(|input| input.modifiers.shift));
            self.is_selecting = is_pressed;
            view.send(Command::Focus(Some(sheet.id)));
        } else if response.secondary_clicked() {
            view.send(Command::Focus(Some(sheet.id)));
        } else if self.is_selecting
&& response.contains_pointer()
// Columns may change width when a cell is left, which must not pass for a drag.
&& ui.input(|input| input.pointer.is_decidedly_dragging())
        {
            self.move_to(position, true);
        }
    }

    pub(super) fn mouse_on_row_heading(
        &mut self,
        ui: &Ui,
        view: &mut View,
        sheet: &Sheet,
        row: usize,
        response: &Response,
    ) {
        let is_menu_elsewhere =
            response.secondary_clicked() && !self.selection().rows.contains(&row);
        if response.clicked() || is_menu_elsewhere {
            let first = if ui.input(|input| input.modifiers.shift) { self.anchor.row } else { row };
            self.anchor = Position { row: first, column: sheet.size().column - 1 };
            self.cursor = Position { row, column: 0 };
        }
        if response.clicked() || response.secondary_clicked() {
            view.send(Command::Focus(Some(sheet.id)));
        }
        response.context_menu(|ui| self.operations_menu(ui, view, sheet));
    }

    /// A click sorts a dictionary forwards, then backwards, then not at all.
    pub(super) fn mouse_on_column_heading(
        &mut self,
        view: &mut View,
        sheet: &Sheet,
        column: usize,
        response: &Response,
    ) {
        if response.clicked() && sheet.section().is_some() {
            self.sort = match self.sort {
                Some(sort) if sort.column == column && sort.is_backwards => None,
                Some(sort) if sort.column == column => Some(Sort { column, is_backwards: true }),
                _ => Some(Sort { column, is_backwards: false }),
            };
            // Another entry is now under the cursor, and the next key is not meant for it.
            view.send(Command::Focus(None));
        } else if response.clicked() || response.secondary_clicked() {
            self.anchor = Position { row: sheet.size().row - 1, column };
            self.cursor = Position { row: 0, column };
            view.send(Command::Focus(Some(sheet.id)));
        }
        response.context_menu(|ui| self.operations_menu(ui, view, sheet));
    }

    fn cell_menu(&mut self, ui: &mut Ui, view: &mut View, sheet: &Sheet, place: Option<Place>) {
        if let Some(name) = &self.menu_name {
            name_menu(ui, view, name);
            ui.separator();
        }
        if ui.button("Cut").clicked() {
            ui.ctx().copy_text(self.copied(sheet));
            self.clear(view, sheet);
        }
        if ui.button("Copy").clicked() {
            ui.ctx().copy_text(self.copied(sheet));
        }
        if ui.button("Paste").clicked() {
            ui.ctx().send_viewport_cmd(ViewportCommand::RequestPaste);
        }
        if ui.button("Clear").clicked() {
            self.clear(view, sheet);
        }
        if let Some(cell @ Place::Entry(_, Part::Cell { .. })) = place
            && ui.button("Take me to where this cell holds").clicked()
        {
            view.send(SimulateCommand::TakeMeThere(Destination::Cell(cell)));
        }
        if let Some(Place::Entry(id, part)) = place
            && ui.button("Edit in the inspector").clicked()
        {
            let part = part.row().map_or(part, |row| Part::Row(row, Field::Requirements));
            view.send(Command::Inspect(id.at(part)));
        }
        self.operations_menu(ui, view, sheet);
    }
}

pub(super) fn name_menu(ui: &mut Ui, view: &mut View, name: &Name) {
    let text = &name.text;
    if let Some(definition) = view.state.document.machine().definition_of(name)
        && ui.button(format!("Go to {text}")).clicked()
    {
        view.send(Command::Reveal(definition));
    }
    if ui.button(format!("Find uses of {text}")).clicked() {
        view.send(Command::FindUses(Some(name.clone())));
    }
    if ui.button(format!("Rename {text}…")).clicked() {
        view.send(Command::Rename(name.clone()));
    }
}

/// `None` if the pointer is beside the text.
pub(super) fn byte_under_pointer(
    response: &Response,
    galley: &Galley,
    padding: Vec2,
) -> Option<usize> {
    let pointer = response.ctx.pointer_latest_pos()? - (response.rect.min + padding);
    if !galley.rect.expand(space::HAIR).contains(pointer.to_pos2()) {
        return None;
    }
    let text = galley.text();
    let character = galley.cursor_from_pos(pointer).index.0;
    Some(text.char_indices().nth(character).map_or(text.len(), |(byte, _)| byte))
}

fn word_at(text: &str, byte: usize) -> std::ops::Range<usize> {
    let start = text[..byte].trim_end_matches(unicode_ident::is_xid_continue).len();
    let rest = text[byte..].trim_start_matches(unicode_ident::is_xid_continue);
    start..text.len() - rest.len()
}

pub(super) fn tooltip(state: &State, place: Place, name: Option<Name>, response: &Response) {
    let findings = cell::findings_at(state, place);
    let name = name.filter(|name| state.document.machine().scope.symbol(&name.text).is_some());
    if name.is_none() && findings.is_empty() {
        return;
    }
    response.clone().on_hover_ui(|ui| {
        if let Some(name) = name {
            cell::describe_name(ui, state, &name.text);
        }
        for finding in findings {
            let icon = theme::severity_icon(finding.severity);
            let colour = Palette::of(ui).severity(finding.severity);
            ui.label(kit::status(icon, &finding.problem.to_string(), colour));
        }
    });
}
