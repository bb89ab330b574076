//! The headings of a grid's rows and columns.

use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{CursorIcon, Id, Rect, Response, Sense, TextFormat, Ui, vec2};

use super::paint::{Geometry, PADDING};
use super::sheet::Track;
use super::{Grid, Sheet};
use crate::spec::{Field, TableKind};
use crate::ui::state::View;
use crate::ui::theme::{self, Palette, icons, line, size, space, text_size};
use crate::ui::{code, kit, widgets};

impl Grid {
    pub(super) fn row_heading(
        &mut self,
        ui: &mut Ui,
        view: &mut View,
        sheet: &Sheet,
        geometry: &Geometry,
        row: usize,
        rect: Rect,
    ) {
        let palette = Palette::of(ui);
        let title = sheet.row_title(row);
        let is_selected = geometry.is_active && self.selection().rows.contains(&row);
        let is_shaded = sheet.is_transposed || sheet.has_values && row == sheet.records;
        let plain = if is_shaded { palette.shade } else { palette.paper };
        ui.painter().rect_filled(
            rect,
            0,
            if is_selected { palette.tint(palette.accent) } else { plain },
        );
        ui.painter().rect_filled(rect.with_max_y(rect.top() + line::HAIR), 0, palette.rule);
        let response = heading(
            ui,
            rect,
            geometry.id.with(("row", row)),
            code::prose(&title, palette.quiet),
            &title,
        );
        self.mouse_on_row_heading(ui, view, sheet, row, &response);
        self.start_drag(sheet, true, row, &response);
    }

    pub(super) fn header(
        &mut self,
        ui: &mut Ui,
        view: &mut View,
        sheet: &Sheet,
        geometry: &Geometry,
        top: f32,
    ) {
        let palette = Palette::of(ui);
        let band = Rect::from_x_y_ranges(geometry.left..=geometry.right(), top..=top + size::CELL);
        let outlined = band.with_max_y(band.bottom() + line::HAIR);
        ui.painter().rect(
            outlined,
            0,
            palette.shade,
            (line::HAIR, palette.rule),
            eframe::egui::StrokeKind::Inside,
        );
        // So that the cells that have scrolled under the corner take no clicks.
        ui.interact(band, geometry.id.with("band"), Sense::CLICK | Sense::DRAG);
        for (column, edges) in geometry.edges.windows(2).enumerate() {
            let rect = Rect::from_x_y_ranges(edges[0]..=edges[1], band.y_range());
            let selection = self.selection();
            let is_whole = selection.rows.count() > 1 && selection.columns.contains(&column);
            if geometry.is_active && is_whole {
                ui.painter().rect_filled(rect.shrink(line::HAIR), 0, palette.tint(palette.accent));
            }
            let label = self.column_label(ui, view, sheet, column);
            if !label.text.is_empty() || column == 0 {
                ui.painter().rect_filled(
                    rect.with_max_x(rect.left() + line::HAIR),
                    0,
                    palette.rule,
                );
            }
            let response = heading(
                ui,
                rect,
                geometry.id.with(("column", column)),
                label,
                &sheet.column_title(column),
            );
            self.mouse_on_column_heading(view, sheet, column, &response);
            self.start_drag(sheet, false, column, &response);
        }
        for column in 0..geometry.edges.len() - 1 {
            self.grip(ui, geometry, column, band);
        }
    }

    /// As in the papers, a table's modes stand under their class, and its cells under one word.
    fn column_label(&self, ui: &Ui, view: &View, sheet: &Sheet, column: usize) -> LayoutJob {
        let mut title = sheet.column_title(column);
        if let Some(table) = sheet.table()
            && !sheet.is_transposed
            && sheet.has_values
        {
            let class = sheet.spec.text(table.field(Field::ModeClass));
            match sheet.tracks[column] {
                Track::Field(Field::Modes) if !class.is_empty() => {
                    return widgets::formula(ui, &class, view.state.document.machine());
                }
                Track::Cells(0) if sheet.kind() == Some(TableKind::Event) => {
                    title = "Events".into()
                }
                Track::Cells(0) => title = "Conditions".into(),
                Track::Cells(_) => title.clear(),
                _ => {}
            }
        }
        if let Some(sort) = self.sort.filter(|sort| sort.column == column) {
            title += if sort.is_backwards { icons::CARET_DOWN } else { icons::CARET_UP };
        }
        let font = theme::medium_font(text_size::CODE);
        LayoutJob::single_section(title, TextFormat::simple(font, Palette::of(ui).quiet))
    }

    /// Dragging it sets a column's width, and a double click lets all find their own again.
    fn grip(&mut self, ui: &Ui, geometry: &Geometry, column: usize, band: Rect) {
        let edges = &geometry.edges;
        let edge = edges[column + 1];
        let rect = Rect::from_x_y_ranges(edge - space::XS..=edge + space::XS, band.y_range());
        let grip = ui
            .interact(rect, geometry.id.with(("grip", column)), Sense::CLICK | Sense::DRAG)
            .on_hover_cursor(CursorIcon::ResizeColumn);
        if grip.double_clicked() {
            self.dragged_widths.clear();
        } else if grip.dragged()
            && let Some(pointer) = grip.interact_pointer_pos()
        {
            let earlier = edges.windows(2).take(column).map(|it| it[1] - it[0]);
            self.dragged_widths.extend(earlier.enumerate());
            self.dragged_widths.insert(column, (pointer.x - edges[column]).max(size::CELL));
        }
    }
}

fn heading(ui: &Ui, rect: Rect, id: Id, mut label: LayoutJob, name: &str) -> Response {
    label.wrap = TextWrapping::truncate_at_width(rect.width() - PADDING.x);
    let galley = ui.painter().layout_job(label);
    let is_cut = galley.elided;
    let corner = rect.min + vec2(PADDING.x, (size::CELL - galley.size().y) / 2.0);
    ui.painter().with_clip_rect(rect).galley(corner, galley, Palette::of(ui).quiet);
    let response =
        kit::named(ui.interact(rect, id, Sense::CLICK | Sense::DRAG), &format!("Heading {name}"));
    if is_cut { response.on_hover_text(name) } else { response }
}
