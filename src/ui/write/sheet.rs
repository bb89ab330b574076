//! A dictionary or a table: its tools, its grid, and what the checks say of it.

use eframe::egui::{self, RichText, Ui};
use rustc_hash::FxHashMap;

use crate::spec::{EntryId, Field, Section, TableKind};
use crate::ui::actions::Action;
use crate::ui::command::Command;
use crate::ui::grid::{Grid, Operation};
use crate::ui::kit::{bold, button, icon_button, named, text_box};
use crate::ui::pages::{Page, SheetId};
use crate::ui::state::View;
use crate::ui::theme::icons;
use crate::ui::widgets::finding;

/// More findings than this are left to the list of problems.
const MOST_FINDINGS: usize = 3;
const FILTER_WIDTH: f32 = 140.0;

pub fn show(ui: &mut Ui, view: &mut View, grids: &mut FxHashMap<SheetId, Grid>, id: SheetId) {
    let fields = match id {
        SheetId::Table(entry) => Some(SheetId::TableFields(entry)),
        _ => None,
    };
    let are_fields_sought =
        fields.is_some_and(|it| grids.entry(it).or_default().is_sought(view.state, it));
    let grid = grids.entry(id).or_default();
    grid.shows_notes |= are_fields_sought;
    ui.horizontal_wrapped(|ui| tools(ui, view, grid, id));
    findings(ui, view, grid, id);
    if let Some(fields) = fields
        && grid.shows_notes
    {
        grids.entry(fields).or_default().show(ui, view, fields);
    }
    grids.entry(id).or_default().show(ui, view, id);
}

/// Those of the table, or of the entry at the cursor. The cursor's own come first.
fn findings(ui: &mut Ui, view: &mut View, grid: &mut Grid, id: SheetId) {
    let caret = grid.caret(view.state, id);
    let cursor = caret.map(|(place, _)| place).filter(|place| SheetId::holding(*place) == id);
    let entry = id.page().entry().or_else(|| cursor?.entry());
    let document = &view.state.document;
    let mut findings = entry.map(|entry| document.findings_in(entry)).unwrap_or_default();
    findings.sort_by_key(|it| (it.places().all(|place| Some(place) != cursor), it.severity));
    egui::Panel::bottom(ui.id().with("findings"))
        .show_separator_line(!findings.is_empty())
        .frame(egui::Frame::NONE)
        .show(ui, |ui| {
            ui.add_space(4.0);
            for it in findings.iter().take(MOST_FINDINGS) {
                finding(ui, view, it, false);
            }
            if findings.len() > MOST_FINDINGS {
                ui.weak(format!("and {} more, under Problems", findings.len() - MOST_FINDINGS));
            }
        });
}

fn tools(ui: &mut Ui, view: &mut View, grid: &mut Grid, id: SheetId) {
    let spec = view.state.document.spec();
    let table = id.page().entry().and_then(|entry| Some((entry, spec.table(entry)?.kind)));
    ui.label(bold(table.map_or(id.page().name(), |(_, kind)| kind.title())));
    let sheet = grid.sheet(spec, id);
    for (operation, label) in [(Operation::ADD_ROW, "Row"), (Operation::ADD_COLUMN, "Column")] {
        let keys = ui.ctx().format_shortcut(&operation.shortcut());
        if operation.applies_to(&sheet)
            && button(ui, icons::PLUS, label).on_hover_text(keys).clicked()
        {
            grid.operate(view, &sheet, operation);
        }
    }
    if let SheetId::Dictionary(section) = id {
        if section == Section::Assertions
            && button(ui, icons::MAGIC_WAND, "From a pattern…").clicked()
        {
            view.send(Action::NewAssertion);
        }
        text_box(ui, &mut grid.filter, "Filter rows", FILTER_WIDTH);
    }
    if let Some((entry, kind)) = table {
        table_tools(ui, view, grid, entry, kind);
    }
}

fn table_tools(ui: &mut Ui, view: &mut View, grid: &mut Grid, entry: EntryId, kind: TableKind) {
    if kind == TableKind::Mode {
        view.send_if(button(ui, icons::FLOW_ARROW, "Diagram").clicked(), Page::Modes(entry));
    } else if icon_button(ui, icons::ARROWS_LEFT_RIGHT, "Transpose").clicked() {
        grid.is_transposed = !grid.is_transposed;
    }
    let notes = ui
        .toggle_value(&mut grid.shows_notes, "Notes")
        .on_hover_text("What it defines, its mode class, descriptions and requirement ids");
    view.send_if(notes.changed(), Command::Focus(Some(SheetId::Table(entry))));
    if !grid.shows_notes {
        let place = entry.field(Field::Description);
        let description = view.state.document.spec().text(place);
        let text = if description.is_empty() { "Add a description" } else { &description };
        let label =
            egui::Label::new(RichText::new(text).weak()).truncate().sense(egui::Sense::click());
        let response = ui.add(label).on_hover_cursor(egui::CursorIcon::PointingHand);
        view.send_if(named(response, text).clicked(), Command::Reveal(place));
    }
}
