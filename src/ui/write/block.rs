//! One table or definition within a section: its heading, its grid and its findings.

use eframe::egui::{self, Align, Layout, Sense, Ui};

use super::Grids;
use crate::model::references::{Name, Space, split_number};
use crate::spec::{Field, Part, Section, Spec, TableKind};
use crate::ui::command::Command;
use crate::ui::contents::Block;
use crate::ui::grid::{Dress, Grid, Operation, Sheet};
use crate::ui::kit::{icon_button, named, segmented};
use crate::ui::pages::{Page, SheetId};
use crate::ui::state::View;
use crate::ui::theme::{self, icons, size, space, text_size};
use crate::ui::{edits, findings, widgets};

/// About how tall it will turn out to be.
pub fn estimate(spec: &Spec, block: Block) -> f32 {
    let table = block.table.and_then(|id| spec.table(id)).filter(|it| !it.is_plain_definition());
    let rows = table.map_or(0, |table| table.rows.len() + 2);
    2.0 * size::CELL + size::FINDING + space::S + rows as f32 * size::CELL
}

pub fn show(ui: &mut Ui, view: &mut View, grids: &mut Grids, block: Block) {
    let document = &view.state.document;
    let id = SheetId::of(Page::Table(block.id()), &document.contents);
    let sheet = id.map(|id| grids.get(id).prepare(view, id));
    ui.spacing_mut().item_spacing.y = space::HAIR;
    let is_pointed_at = ui.rect_contains_pointer(ui.max_rect());
    ui.horizontal_top(|ui| {
        name(ui, view, block);
        ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
            let is_current = view
                .state
                .layout
                .page()
                .entry()
                .is_some_and(|id| block.entries().any(|it| it == id));
            let has_tools = is_current && view.has_focus || is_pointed_at;
            let mut grid = sheet.as_ref().map(|sheet| (grids.get(sheet.id), sheet));
            more(ui, view, block, grid.as_mut().map(|(grid, _)| &mut **grid));
            if block.table.is_none()
                && document.spec().text(block.id().field(Field::Value)).is_empty()
            {
                let name = document.spec().entry(block.id()).map(|it| it.bare_name().to_string());
                let add = ui.button(format!("{} Table", icons::PLUS));
                let name = name.unwrap_or_default();
                view.send_if(
                    named(add, &format!("Add a table for {name}")).clicked(),
                    Command::NewTable(name),
                );
            }
            match grid {
                Some((grid, sheet)) if sheet.is_form() => formula(ui, view, grid, sheet),
                Some((grid, sheet)) => tools(ui, view, grid, sheet, block, has_tools),
                None => {}
            }
        });
    });
    description(ui, view, grids, block);
    let mut cursor = None;
    let has_grid = sheet.as_ref().is_some_and(|sheet| !sheet.is_form());
    if let Some(sheet) = sheet.filter(|_| has_grid) {
        ui.add_space(space::XS);
        let grid = grids.get(sheet.id);
        grid.show(ui, view, &sheet);
        cursor = grid.caret(view.state, sheet.id).map(|(place, _)| place);
        ui.add_space(space::XS + space::HAIR);
    }
    let mut shown: Vec<_> = block.entries().flat_map(|id| document.findings_in(id)).collect();
    shown.dedup();
    shown.sort_by_key(|it| (it.severity, it.places().all(|place| Some(place) != cursor)));
    findings::first_of(ui, view, &shown, false);
    ui.add_space(if has_grid { space::M } else { space::HAIR });
}

/// A click selects the block, and a double click renames it.
pub fn name(ui: &mut Ui, view: &mut View, block: Block) {
    let document = &view.state.document;
    let label =
        widgets::block_name(ui, document.spec(), block, theme::bold_font(text_size::HEADING));
    let text = document.spec().entry(block.id()).map_or("", |it| it.bare_name());
    let response = ui.horizontal(|ui| ui.add(egui::Label::new(label).sense(Sense::CLICK))).inner;
    let response = named(response, &format!("Select {text}"));
    if response.double_clicked() {
        view.send(Command::Rename(Name { text: text.into(), space: Space::Values }));
    } else if response.clicked() && matches!(view.state.layout.page(), Page::Table(_)) {
        view.send(Command::Focus(SheetId::of(Page::Table(block.id()), &document.contents)));
    }
    response.context_menu(|ui| menu(ui, view, block));
}

fn formula(ui: &mut Ui, view: &mut View, grid: &mut Grid, sheet: &Sheet) {
    ui.with_layout(Layout::left_to_right(Align::Min), |ui| {
        ui.horizontal(|ui| ui.weak("="));
        grid.field(
            ui,
            view,
            sheet,
            sheet.fields()[0],
            Dress::INLINE,
            "Type a formula, or add a table",
        );
    });
}

/// The table's own, if it has one, and otherwise the declaration's.
fn description(ui: &mut Ui, view: &mut View, grids: &mut Grids, block: Block) {
    let spec = view.state.document.spec();
    let is_described =
        |id: &_| spec.entry(*id).is_some_and(|it| it.is_given(Part::Field(Field::Description)));
    let place = block.entries().find(is_described).unwrap_or(block.id()).field(Field::Description);
    let grid = grids.get(SheetId::Field(place));
    let sheet = grid.prepare(view, SheetId::Field(place));
    grid.field(ui, view, &sheet, place, Dress::REMARK, "Add a description");
}

/// From right to left.
fn tools(
    ui: &mut Ui,
    view: &mut View,
    grid: &mut Grid,
    sheet: &Sheet,
    block: Block,
    are_shown: bool,
) {
    let Some(table) = view.state.document.spec().table(block.id()) else { return };
    ui.spacing_mut().item_spacing.x = space::XS;
    if table.kind == TableKind::Mode {
        table_or_diagram(ui, view, block, Page::Table(block.id()));
    }
    if !are_shown {
        return;
    }
    if table.kind != TableKind::Mode
        && icon_button(ui, icons::ARROWS_LEFT_RIGHT, "Transpose").clicked()
    {
        grid.is_transposed = !grid.is_transposed;
    }
    for (operation, label) in [(Operation::ADD_COLUMN, "Column"), (Operation::ADD_ROW, "Row")] {
        if operation.applies_to(sheet) {
            let text = egui::RichText::new(format!("{} {label}", icons::PLUS)).weak();
            let button = ui.add(egui::Button::new(text).frame_when_inactive(false));
            let keys = ui.ctx().format_shortcut(&operation.shortcut());
            if named(button, label).on_hover_text(keys).clicked() {
                grid.operate(view, sheet, operation);
            }
        }
    }
}

pub fn table_or_diagram(ui: &mut Ui, view: &mut View, block: Block, shown: Page) {
    let views = [(Page::Table(block.id()), "Table"), (Page::Modes(block.id()), "Diagram")];
    if let Some(page) = segmented(ui, shown, &views) {
        view.send(page);
    }
}

fn more(ui: &mut Ui, view: &mut View, block: Block, grid: Option<&mut Grid>) {
    let name = view.state.document.spec().entry(block.id()).map_or("", |it| it.bare_name());
    egui::Popup::menu(&icon_button(ui, icons::DOTS_THREE, &format!("Menu of {name}"))).show(|ui| {
        if let Some(grid) = grid
            && block.table.is_some()
        {
            ui.checkbox(&mut grid.shows_notes, "Every row, with its notes");
            ui.separator();
        }
        menu(ui, view, block);
    });
}

/// What can be done with a block, here or in the outline.
pub fn menu(ui: &mut Ui, view: &mut View, block: Block) {
    let id = block.id();
    let text = view.state.document.spec().entry(id).map_or("", |it| it.bare_name());
    let name = Name { text: text.into(), space: Space::Values };
    view.send_if(ui.button("Open beside").clicked(), Command::OpenBeside(Page::Table(id)));
    view.send_if(ui.button("Find uses").clicked(), Command::FindUses(Some(name.clone())));
    view.send_if(ui.button("Rename…").clicked(), Command::Rename(name));
    if let Some(declaration) = block.declaration {
        view.send_if(
            ui.button("Move to a section…").clicked(),
            Command::Inspect(declaration.field(Field::Section)),
        );
    }
    view.send_if(ui.button("Duplicate").clicked(), edits::duplicate(id));
    if split_number(text).is_some() {
        view.send_if(ui.button("Turn into a family").clicked(), Command::MakeFamily(id));
    }
    ui.separator();
    if id.section == Section::Tables {
        view.send_if(ui.button("Delete table").clicked(), Command::Delete(vec![id]));
    }
    if block.declaration.is_some() {
        view.send_if(
            ui.button("Delete with its declaration").clicked(),
            Command::Delete(block.entries().collect()),
        );
    }
}
