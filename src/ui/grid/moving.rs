//! Dragging rows and columns to another place, by their headings.

use std::ops::Range;

use eframe::egui::{CursorIcon, Key, Rect, Response, Ui, Vec2};

use super::paint::Geometry;
use super::sheet::Track;
use super::{Grid, Position, Sheet};
use crate::spec::Spec;
use crate::ui::command::Command;
use crate::ui::state::View;
use crate::ui::theme::{Palette, line, size};

/// The lines that are on their way, as the grid is shown.
pub(super) struct Dragged {
    on_rows: bool,
    lines: Range<usize>,
}

/// The rows or the columns that can change places.
fn movable(sheet: &Sheet, on_rows: bool) -> Range<usize> {
    if on_rows != sheet.is_transposed {
        return 0..if sheet.is_in_order() { sheet.records } else { 0 };
    }
    // The first track of a table is for its modes.
    let cells = sheet.tracks.iter().filter(|track| matches!(track, Track::Cells(_))).count();
    1..if sheet.has_values { cells + 1 } else { 1 }
}

impl Grid {
    /// A line that is part of the selection takes the others with it.
    pub(super) fn start_drag(
        &mut self,
        sheet: &Sheet,
        on_rows: bool,
        line: usize,
        heading: &Response,
    ) {
        let movable = movable(sheet, on_rows);
        if !heading.drag_started_by(eframe::egui::PointerButton::Primary)
            || !movable.contains(&line)
        {
            return;
        }
        let selection = self.selection();
        let selected = if on_rows { selection.rows } else { selection.columns };
        let lines = if selected.contains(&line) && selected.clone().all(|it| movable.contains(&it))
        {
            *selected.start()..selected.end() + 1
        } else {
            line..line + 1
        };
        self.dragged = Some(Dragged { on_rows, lines });
    }

    /// Marks where the lines would go, and puts them there when they are let go.
    pub(super) fn follow_drag(
        &mut self,
        ui: &Ui,
        view: &mut View,
        sheet: &Sheet,
        geometry: &Geometry,
        tops: &[f32],
    ) {
        let Some(dragged) = self.dragged.take() else { return };
        let Some(pointer) = ui.ctx().pointer_latest_pos() else { return };
        if ui.input(|input| input.key_pressed(Key::Escape)) {
            return;
        }
        let (edges, at) =
            if dragged.on_rows { (tops, pointer.y) } else { (&geometry.edges[..], pointer.x) };
        let movable = movable(sheet, dragged.on_rows);
        let distance = |gap: &usize| (edges[*gap] - at).abs();
        let Some(gap) =
            (movable.start..=movable.end).min_by(|a, b| distance(a).total_cmp(&distance(b)))
        else {
            return;
        };
        if !ui.input(|input| input.pointer.primary_down()) {
            return self.drop_lines(view, sheet, dragged, gap);
        }
        ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
        let stroke = (line::STRONG, Palette::of(ui).accent);
        if dragged.on_rows {
            ui.painter().hline(geometry.left..=geometry.right(), edges[gap], stroke);
        } else {
            ui.painter().vline(edges[gap], tops[0] - size::CELL..=tops[tops.len() - 1], stroke);
        }
        ui.scroll_to_rect(Rect::from_center_size(pointer, Vec2::splat(size::CELL)), None);
        self.dragged = Some(dragged);
    }

    fn drop_lines(
        &mut self,
        view: &mut View,
        sheet: &Sheet,
        Dragged { on_rows, lines }: Dragged,
        gap: usize,
    ) {
        let start = shift(&mut vec![(); gap.max(lines.end)], lines.clone(), gap);
        let last = start + lines.len() - 1;
        let size = sheet.size();
        (self.cursor, self.anchor) = if on_rows {
            (Position { row: start, column: 0 }, Position { row: last, column: size.column - 1 })
        } else {
            (Position { row: 0, column: start }, Position { row: size.row - 1, column: last })
        };
        let sheet = sheet.clone();
        view.send(Command::Focus(Some(sheet.id)));
        view.send(Command::edit(move |spec| {
            rearrange(spec, &sheet, on_rows != sheet.is_transposed, lines.clone(), gap);
            None
        }));
    }
}

fn rearrange(spec: &mut Spec, sheet: &Sheet, on_records: bool, lines: Range<usize>, gap: usize) {
    match sheet.table().and_then(|id| spec.table_mut(id)) {
        Some(table) if on_records => _ = shift(&mut table.rows, lines, gap),
        Some(table) => table
            .rearrange_columns(|cells| _ = shift(cells, lines.start - 1..lines.end - 1, gap - 1)),
        None => {
            let entries = lines.clone().filter_map(|record| sheet.entry(record));
            for (offset, id) in entries.enumerate() {
                if gap < lines.start {
                    spec.move_entry(id, gap + offset);
                } else if gap > lines.end {
                    spec.move_entry(id, gap - 1);
                }
            }
        }
    }
}

/// Moves `items` to the gap before index `gap`, and gives the index at which they then start.
fn shift<T>(list: &mut [T], items: Range<usize>, gap: usize) -> usize {
    if gap < items.start && items.end <= list.len() {
        list[gap..items.end].rotate_right(items.len());
        gap
    } else if gap > items.end && gap <= list.len() {
        list[items.start..gap].rotate_left(items.len());
        gap - items.len()
    } else {
        items.start
    }
}
