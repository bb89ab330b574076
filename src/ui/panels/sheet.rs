//! A dictionary or a table: its tools, its grid, and what the checks say of it.

use eframe::egui::{self, Ui};

use crate::spec::{Field, Part, Section, TableKind};
use crate::ui::actions::Action;
use crate::ui::grid::{Grid, Operation, SheetId};
use crate::ui::state::View;
use crate::ui::tabs::Tab;
use crate::ui::theme::icons;
use crate::ui::widgets::{bold, button, finding, icon_button, text_box};

/// More findings than this are left to the list of problems.
const MOST_FINDINGS: usize = 3;

pub fn show(ui: &mut Ui, view: &mut View, grid: &mut Grid, id: SheetId) {
    let document = &view.state.document;
    ui.horizontal_wrapped(|ui| tools(ui, view, grid, id));
    let cursor = grid
        .caret(view.state, id)
        .map(|(place, _)| place)
        .filter(|place| SheetId::holding(*place) == id);
    let entry = if let SheetId::Table(entry) = id {
        Some(entry)
    } else {
        cursor.and_then(|place| place.entry())
    };
    let mut findings = entry.map(|entry| document.findings_in(entry)).unwrap_or_default();
    findings.sort_by_key(|it| (it.places().all(|place| Some(place) != cursor), it.severity));
    egui::Panel::bottom(ui.id().with("findings"))
        .show_separator_line(!findings.is_empty())
        .frame(egui::Frame::NONE)
        .show(ui, |ui| {
            ui.add_space(4.0);
            findings.iter().take(MOST_FINDINGS).for_each(|it| finding(ui, view, it, false));
            if findings.len() > MOST_FINDINGS {
                ui.weak(format!("and {} more, under Problems", findings.len() - MOST_FINDINGS));
            }
        });
    grid.show(ui, view, id);
}

fn tools(ui: &mut Ui, view: &mut View, grid: &mut Grid, id: SheetId) {
    let spec = view.state.document.spec();
    let table = if let SheetId::Table(entry) = id {
        spec.table(entry).map(|table| (entry, table))
    } else {
        None
    };
    ui.label(bold(match id {
        SheetId::Header => "Specification",
        SheetId::Dictionary(section) => section.title(),
        SheetId::Table(_) => table.map_or("", |(_, table)| table.kind.title()),
    }));
    let sheet = grid.sheet(view.state, id);
    for (operation, label) in [(Operation::ADD_ROW, "Row"), (Operation::ADD_COLUMN, "Column")] {
        if operation.applies_to(&sheet)
            && button(ui, icons::PLUS, label)
                .on_hover_text(ui.ctx().format_shortcut(&operation.shortcut()))
                .clicked()
        {
            grid.operate(view, &sheet, operation);
        }
    }
    if let SheetId::Dictionary(section) = id {
        view.send_if(
            section == Section::Assertions
                && button(ui, icons::MAGIC_WAND, "From a pattern…").clicked(),
            Action::NewAssertion,
        );
        text_box(ui, &mut grid.filter, "Filter rows", 140.0);
    }
    let Some((entry, table)) = table else { return };
    if table.kind == TableKind::Mode {
        view.send_if(button(ui, icons::FLOW_ARROW, "Diagram").clicked(), Tab::Modes(entry));
    } else {
        grid.is_transposed ^= icon_button(ui, icons::ARROWS_LEFT_RIGHT, "Transpose").clicked();
    }
    ui.toggle_value(&mut grid.shows_notes, "Notes")
        .on_hover_text("Descriptions and requirement ids");
    if !grid.shows_notes {
        ui.add(
            egui::Label::new(
                egui::RichText::new(spec.text(entry.at(Part::Field(Field::Description)))).weak(),
            )
            .truncate(),
        );
    }
}
