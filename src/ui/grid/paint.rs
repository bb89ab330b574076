//! Draws a grid. Only the visible rows are laid out.

use eframe::egui::scroll_area::ScrollSource;
use eframe::egui::{
    self, Align2, CursorIcon, FontId, Id, Pos2, Rect, Response, ScrollArea, Sense, StrokeKind, Ui,
    Vec2, pos2, vec2,
};

use super::cell::{self, Activity, Badge, Content};
use super::widths::{BADGE_WIDTH, CHARACTER_WIDTH};
use super::{Grid, Position, Sheet};
use crate::ui::command::DraftCommand;
use crate::ui::pages::SheetId;
use crate::ui::state::View;
use crate::ui::theme::{Palette, icons};
use crate::ui::{kit, widgets};

pub const PADDING: Vec2 = vec2(7.0, 5.0);
const ROW_HEIGHT: f32 = 26.0;
const HEADER_HEIGHT: f32 = 24.0;
/// The gutter of a transposed table holds words, not numbers.
const TRANSPOSED_GUTTER: f32 = 84.0;
/// A table's own fields stand above its grid, and scroll if they would take more than this.
const TALLEST_FIELDS: f32 = 130.0;
const NARROWEST_COLUMN: f32 = 40.0;

/// Where things are, in the frame being drawn.
struct Geometry {
    id: Id,
    /// The left edge of each column, and the right edge of the last. The gutter lies before them.
    edges: Vec<f32>,
    header_height: f32,
    activity: Activity,
    is_active: bool,
}

impl Grid {
    pub(super) fn paint(&mut self, ui: &mut Ui, view: &mut View, sheet: &Sheet) {
        let size = sheet.size();
        let gutter = if sheet.is_transposed {
            TRANSPOSED_GUTTER
        } else {
            16.0 + CHARACTER_WIDTH * size.row.to_string().len() as f32
        };
        let has_headings = sheet.id != SheetId::Header && !sheet.is_plain_definition;
        let gutter = if has_headings { gutter } else { 0.0 };
        let header_height = if has_headings { HEADER_HEIGHT } else { 0.0 };
        let widths = self.widths(
            sheet,
            view.state.document.draft.as_ref(),
            ui.available_width() - gutter - ui.spacing().scroll.allocated_width() - 3.0,
        );
        self.heights.resize(size.row, ROW_HEIGHT);
        let mut area = ScrollArea::both()
            .id_salt(sheet.id)
            .auto_shrink(false)
            .scroll_source(ScrollSource::SCROLL_BAR | ScrollSource::MOUSE_WHEEL);
        if matches!(sheet.id, SheetId::TableFields(_)) {
            area =
                area.auto_shrink([false, true]).max_height(TALLEST_FIELDS).min_scrolled_height(0.0);
        }
        area.show_viewport(ui, |ui, viewport| {
            let origin = ui.max_rect().min + vec2(1.0, 1.0);
            let mut edges = vec![(origin.x + gutter).round()];
            for width in &widths {
                edges.push(edges[edges.len() - 1] + width.floor());
            }
            let activity = Activity::of(view.state, sheet).unwrap_or_default();
            let is_active = view.has_focus && view.state.active_sheet == Some(sheet.id);
            let layout =
                Geometry { id: ui.id().with(sheet.id), edges, header_height, activity, is_active };
            let cursor = self.cursor;
            let mut top = origin.y + header_height;
            let mut cursor_rect = Rect::NOTHING;
            for row in 0..size.row {
                if top + self.heights[row] > origin.y + viewport.top()
                    && top < origin.y + viewport.bottom()
                    || row == cursor.row
                {
                    self.row(ui, view, sheet, &layout, row, pos2(origin.x, top));
                }
                if row == cursor.row {
                    cursor_rect = Rect::from_x_y_ranges(
                        layout.edges[cursor.column]..=layout.edges[cursor.column + 1],
                        top..=top + self.heights[row],
                    );
                }
                top += self.heights[row];
            }
            // A cell that a click has just left still shows its text in this frame.
            let is_typing = view.state.document.draft.is_some();
            if layout.is_active && (cursor == self.cursor || is_typing) {
                self.cursor_frame(ui, view, sheet, cursor, cursor_rect);
            }
            if has_headings {
                self.header(ui, view, sheet, &layout, pos2(origin.x, origin.y + viewport.top()));
            }
            ui.advance_cursor_after_rect(Rect::from_min_max(
                origin,
                pos2(layout.edges[size.column], top + 2.0),
            ));
            if cursor == self.cursor && std::mem::take(&mut self.must_scroll) {
                let with_headings = Rect::from_min_max(
                    cursor_rect.min - vec2(gutter, header_height),
                    cursor_rect.max,
                );
                ui.scroll_to_rect_animation(
                    with_headings,
                    None,
                    egui::style::ScrollAnimation::none(),
                );
            }
        });
        self.is_selecting &= ui.input(|input| input.pointer.primary_down());
    }

    fn row(
        &mut self,
        ui: &mut Ui,
        view: &mut View,
        sheet: &Sheet,
        layout: &Geometry,
        row: usize,
        corner: Pos2,
    ) {
        let palette = Palette::of(ui);
        let state = view.state;
        let selection = self.selection();
        let has_focus = view.has_focus;
        let is_typed = |position| {
            has_focus
                && state
                    .document
                    .draft
                    .as_ref()
                    .is_some_and(|draft| sheet.place(position) == Some(draft.place))
        };
        let cells = layout.edges.windows(2).enumerate().map(|(column, edges)| {
            let Content { job, fill, badge } =
                Content::new(ui, state, sheet, Position { row, column }, &layout.activity);
            let margin = 2.0 * PADDING.x
                + if badge.is_some() && !is_typed(Position { row, column }) {
                    BADGE_WIDTH
                } else {
                    0.0
                };
            (cell::galley(ui, job, edges[1] - edges[0] - margin), fill, badge)
        });
        let cells: Vec<_> = cells.collect();
        let height = cells
            .iter()
            .map(|(galley, ..)| galley.size().y + 2.0 * PADDING.y)
            .fold(ROW_HEIGHT, f32::max)
            .round();
        if std::mem::replace(&mut self.heights[row], height) != height {
            ui.ctx().request_repaint();
        }
        let gutter = Rect::from_min_max(corner, pos2(layout.edges[0], corner.y + height));
        if gutter.width() > 1.0 {
            let response = heading(
                ui,
                gutter,
                layout.id.with(("row", row)),
                &sheet.row_title(row),
                layout.is_active && selection.rows.contains(&row),
            );
            self.mouse_on_row_heading(ui, view, sheet, row, &response);
        }
        for (column, (galley, fill, badge)) in cells.into_iter().enumerate() {
            let position = Position { row, column };
            let rect = Rect::from_x_y_ranges(
                layout.edges[column]..=layout.edges[column + 1],
                gutter.y_range(),
            );
            let is_selected =
                layout.is_active && selection.contains(position) && self.cursor != self.anchor;
            let fill = fill
                .unwrap_or(palette.paper)
                .lerp_to_gamma(palette.accent, if is_selected { 0.16 } else { 0.0 });
            ui.painter().rect(rect.expand(0.5), 0, fill, (1.0, palette.rule), StrokeKind::Inside);
            if sheet.has_values && sheet.turned(position).row == sheet.records && sheet.records > 0
            {
                ui.painter().line_segment(
                    [
                        rect.left_top(),
                        if sheet.is_transposed { rect.left_bottom() } else { rect.right_top() },
                    ],
                    (2.0, palette.quiet),
                );
            }
            if is_typed(position) {
                continue;
            }
            ui.painter().galley(rect.min + PADDING, galley.clone(), palette.text);
            if let Some(Badge { icon, colour, .. }) = badge {
                ui.painter().text(
                    rect.right_top() + vec2(-3.0, 5.0),
                    Align2::RIGHT_TOP,
                    icon,
                    FontId::proportional(13.0),
                    colour,
                );
            }
            let response = ui.interact(rect, layout.id.with(position), Sense::CLICK | Sense::DRAG);
            response.widget_info(|| {
                let place = sheet.place(position).map_or_else(String::new, |it| {
                    format!("{}: ", widgets::place_title(&sheet.spec, it))
                });
                let badge = badge.map_or_else(String::new, |badge| format!(" [{}]", badge.meaning));
                egui::WidgetInfo::labeled(
                    egui::WidgetType::Label,
                    true,
                    format!("{place}{}{badge}", galley.text()),
                )
            });
            if response.contains_pointer() || response.context_menu_opened() || response.clicked() {
                self.mouse_on_cell(ui, view, sheet, position, &response, &galley);
            }
        }
    }

    /// The outline of the cursor's cell, with the editor or the button of its picker.
    fn cursor_frame(
        &mut self,
        ui: &mut Ui,
        view: &mut View,
        sheet: &Sheet,
        cursor: Position,
        rect: Rect,
    ) {
        let palette = Palette::of(ui);
        let state = view.state;
        let place = sheet.place(cursor);
        ui.painter().rect_stroke(rect.expand(0.5), 1, (2.0, palette.accent), StrokeKind::Inside);
        match &state.document.draft {
            Some(draft) if Some(draft.place) == place => self.show_editor(ui, view, rect, draft),
            Some(_) => view.send(DraftCommand::Commit),
            None if place.is_some_and(|place| {
                !state.document.machine().picks(&sheet.spec, place).is_empty()
            }) =>
            {
                let button =
                    Rect::from_min_size(rect.right_top() + vec2(-18.0, 3.0), vec2(15.0, 20.0));
                ui.painter().rect_filled(button, 3, palette.rule);
                ui.painter().text(
                    button.center(),
                    Align2::CENTER_CENTER,
                    icons::CARET_DOWN,
                    FontId::proportional(12.0),
                    palette.text,
                );
                if kit::named(
                    ui.interact(button, Id::new((sheet.id, "picker")), Sense::CLICK),
                    "Pick a value",
                )
                .clicked()
                {
                    self.begin(view, sheet, None, true);
                }
            }
            None => {}
        }
    }

    fn header(
        &mut self,
        ui: &mut Ui,
        view: &mut View,
        sheet: &Sheet,
        layout: &Geometry,
        corner: Pos2,
    ) {
        let rows = corner.y..=corner.y + layout.header_height;
        let selection = self.selection();
        heading(
            ui,
            Rect::from_x_y_ranges(corner.x..=layout.edges[0], rows.clone()),
            layout.id.with("corner"),
            "",
            false,
        );
        for (column, edges) in layout.edges.windows(2).enumerate() {
            let arrow = match self.sort {
                Some(sort) if sort.column == column && sort.is_backwards => icons::CARET_DOWN,
                Some(sort) if sort.column == column => icons::CARET_UP,
                _ => "",
            };
            let text = format!("{} {arrow}", sheet.column_title(column));
            let is_selected = layout.is_active && selection.columns.contains(&column);
            let response = heading(
                ui,
                Rect::from_x_y_ranges(edges[0]..=edges[1], rows.clone()),
                layout.id.with(("column", column)),
                text.trim_end(),
                is_selected,
            );
            self.mouse_on_column_heading(view, sheet, column, &response);
        }
        for (column, edges) in layout.edges.windows(2).enumerate() {
            let grip = Rect::from_x_y_ranges(edges[1] - 4.0..=edges[1] + 4.0, rows.clone());
            let grip = ui
                .interact(grip, layout.id.with(("grip", column)), Sense::CLICK | Sense::DRAG)
                .on_hover_cursor(CursorIcon::ResizeColumn);
            if grip.double_clicked() {
                self.dragged_widths.clear();
            } else if grip.dragged()
                && let Some(pointer) = grip.interact_pointer_pos()
            {
                self.dragged_widths.extend(
                    layout.edges.windows(2).take(column).map(|it| it[1] - it[0]).enumerate(),
                );
                self.dragged_widths.insert(column, (pointer.x - edges[0]).max(NARROWEST_COLUMN));
            }
        }
    }
}

fn heading(ui: &Ui, rect: Rect, id: Id, text: &str, is_selected: bool) -> Response {
    let palette = Palette::of(ui);
    ui.painter().rect(
        rect.expand(0.5),
        0,
        if is_selected { palette.tint(palette.accent) } else { palette.shade },
        (1.0, palette.rule),
        StrokeKind::Inside,
    );
    ui.painter().with_clip_rect(rect).text(
        rect.left_top() + vec2(PADDING.x, 12.5),
        Align2::LEFT_CENTER,
        text,
        FontId::proportional(12.0),
        palette.quiet,
    );
    kit::named(ui.interact(rect, id, Sense::CLICK), &format!("Heading {text}"))
}
