//! Draws a grid of rows and columns. Only the visible rows are laid out.

use eframe::egui::scroll_area::ScrollSource;
use eframe::egui::style::ScrollAnimation;
use eframe::egui::{self, Align2, Id, Rect, ScrollArea, Sense, StrokeKind, Ui, Vec2, pos2, vec2};

use super::cell::{self, Activity, Badge, Content};
use super::widths::BADGE_WIDTH;
use super::{Dress, Grid, Position, Sheet};
use crate::spec::{Field, Part};
use crate::ui::command::DraftCommand;
use crate::ui::state::View;
use crate::ui::theme::{self, Palette, icons, line, radius, size, space};
use crate::ui::{code, kit, widgets};

pub const PADDING: Vec2 = vec2(space::S + space::HAIR, space::S - line::HAIR);

/// Of a longer description, a dictionary shows the rest when it is edited, or in the inspector.
const DESCRIPTION_LINES: usize = 2;

/// Where things are, in the frame being drawn.
pub(super) struct Geometry {
    pub id: Id,
    /// The left edge of the gutter.
    pub left: f32,
    /// The left edge of each column, and the right edge of the last.
    pub edges: Vec<f32>,
    pub is_active: bool,
    activity: Activity,
}

impl Geometry {
    pub fn right(&self) -> f32 {
        self.edges[self.edges.len() - 1]
    }
}

impl Grid {
    /// A dictionary fills `ui` and scrolls by itself. A table is as tall as its rows, in a page
    /// that scrolls.
    pub fn show(&mut self, ui: &mut Ui, view: &mut View, sheet: &Sheet) {
        let fills_page = sheet.section().is_some();
        let width = ui.available_width() - line::HAIR;
        let area = ScrollArea::new([true, fills_page])
            .id_salt(sheet.id)
            .auto_shrink([false, !fills_page])
            .scroll_source(ScrollSource::SCROLL_BAR | ScrollSource::MOUSE_WHEEL);
        let wanted = area.show(ui, |ui| {
            let wanted = self.paint(ui, view, sheet, width)?;
            ui.scroll_to_rect_animation(wanted, None, ScrollAnimation::none());
            Some(wanted)
        });
        if let Some(wanted) = wanted.inner
            && !fills_page
        {
            ui.scroll_to_rect_animation(wanted, None, ScrollAnimation::none());
        }
        self.is_selecting &= ui.input(|input| input.pointer.primary_down());
    }

    /// Gives the area that should be scrolled into view.
    fn paint(&mut self, ui: &mut Ui, view: &mut View, sheet: &Sheet, width: f32) -> Option<Rect> {
        let rows = sheet.size().row;
        let gutter = if sheet.is_transposed {
            size::FORM_CAPTION + space::S
        } else {
            (2.0 * PADDING.x + size::CHARACTER * rows.to_string().len() as f32).round()
        };
        let is_active = view.is_active(sheet.id);
        let is_typing = is_active && view.state.document.draft.is_some();
        let origin = ui.max_rect().min.round();
        let mut edge = origin.x + gutter;
        let mut edges = vec![edge];
        for width in self.widths(sheet, is_typing, width - gutter) {
            edge += width;
            edges.push(edge.floor());
        }
        let activity = Activity::of(view.state, sheet).unwrap_or_default();
        let geometry = Geometry { id: ui.id(), left: origin.x, edges, is_active, activity };
        self.heights.resize(rows, size::CELL);

        let cursor = self.cursor;
        let visible = ui.clip_rect().y_range();
        let mut tops = Vec::with_capacity(rows + 1);
        let mut top = origin.y + size::CELL;
        for row in 0..rows {
            tops.push(top);
            if top + self.heights[row] > visible.min && top < visible.max
                || is_active && row == cursor.row
            {
                self.row(ui, view, sheet, &geometry, row, top);
            }
            top += self.heights[row];
        }
        tops.push(top);
        let whole = Rect::from_min_max(origin, pos2(geometry.right(), top));
        let rule = (line::HAIR, Palette::of(ui).rule);
        ui.painter().rect_stroke(whole.with_max_y(top + line::HAIR), 0, rule, StrokeKind::Inside);
        let cell = Rect::from_x_y_ranges(
            geometry.edges[cursor.column]..=geometry.edges[cursor.column + 1],
            tops[cursor.row]..=tops[cursor.row + 1],
        );
        // A cell that a click has just left still shows its text in this frame.
        if is_active && (cursor == self.cursor || is_typing) {
            let outline = Rect::from_min_max(cell.min, cell.max + Vec2::splat(line::HAIR));
            ui.painter().rect_stroke(
                outline,
                0,
                (line::STRONG, Palette::of(ui).accent),
                StrokeKind::Inside,
            );
            self.cursor_tools(ui, view, sheet, cursor, cell, &Dress::CELL);
        }
        // The headings stay in view for as long as any row does.
        self.header(
            ui,
            view,
            sheet,
            &geometry,
            visible.min.clamp(origin.y, tops[rows - 1] - size::CELL),
        );
        self.follow_drag(ui, view, sheet, &geometry, &tops);
        ui.advance_cursor_after_rect(whole.with_max_y(top + line::HAIR));

        if cursor != self.cursor || !std::mem::take(&mut self.must_scroll) {
            return None;
        }
        Some(Rect::from_min_max(cell.min - vec2(gutter, size::CELL), cell.max))
    }

    fn row(
        &mut self,
        ui: &mut Ui,
        view: &mut View,
        sheet: &Sheet,
        geometry: &Geometry,
        row: usize,
        top: f32,
    ) {
        let state = view.state;
        let palette = Palette::of(ui);
        let draft = state.document.draft.as_ref().filter(|_| geometry.is_active);
        let is_typed = |position| draft.is_some_and(|it| sheet.place(position) == Some(it.place));
        let mut cells = Vec::new();
        for (column, edges) in geometry.edges.windows(2).enumerate() {
            let position = Position { row, column };
            let Content { mut job, fill, badge } =
                Content::new(ui, state, sheet, position, &geometry.activity);
            let part = sheet.place(position).map(|place| place.part());
            if part == Some(Part::Field(Field::Description)) && !is_typed(position) {
                job.wrap.max_rows = DESCRIPTION_LINES;
            }
            // Room is kept for a badge, so that one which comes or goes moves no text.
            let margin = 2.0 * PADDING.x + if is_typed(position) { 0.0 } else { BADGE_WIDTH };
            cells.push((cell::galley(ui, job, edges[1] - edges[0] - margin), fill, badge));
        }
        let heights = cells.iter().map(|(galley, ..)| galley.size().y + 2.0 * PADDING.y);
        let height = heights.fold(size::CELL, f32::max).round();
        if std::mem::replace(&mut self.heights[row], height) != height {
            ui.ctx().request_repaint();
        }
        let gutter = Rect::from_x_y_ranges(geometry.left..=geometry.edges[0], top..=top + height);
        self.row_heading(ui, view, sheet, geometry, row, gutter);

        for (column, (galley, fill, badge)) in cells.into_iter().enumerate() {
            let position = Position { row, column };
            let rect = Rect::from_x_y_ranges(
                geometry.edges[column]..=geometry.edges[column + 1],
                gutter.y_range(),
            );
            let is_selected = geometry.is_active && self.selection().contains(position);
            let shading = if is_selected && self.cursor != self.anchor { 0.14 } else { 0.0 };
            ui.painter().rect_filled(
                rect,
                0,
                fill.unwrap_or(palette.paper).lerp_to_gamma(palette.accent, shading),
            );
            rules(ui, sheet, position, rect);
            if is_typed(position) {
                continue;
            }
            let response =
                ui.interact(rect, geometry.id.with(position), Sense::CLICK | Sense::DRAG);
            let is_implied = sheet.repeats_mode(position) && !is_selected && !response.hovered();
            let is_blank_rule = matches!(galley.text().trim(), "" | "-")
                && matches!(sheet.place(position).map(|it| it.part()), Some(Part::Cell { .. }));
            if is_blank_rule {
                ui.painter().text(
                    rect.min + PADDING,
                    Align2::LEFT_TOP,
                    "—",
                    theme::body_font(),
                    palette.quiet,
                );
            } else if !is_implied {
                ui.painter().galley(rect.min + PADDING, galley.clone(), palette.text);
            }
            if let Some(Badge { icon, colour, .. }) = badge {
                let corner = rect.right_top() + vec2(-space::S, PADDING.y);
                ui.painter().text(corner, Align2::RIGHT_TOP, icon, theme::body_font(), colour);
            }
            response.widget_info(|| {
                let place =
                    sheet.place(position).map(|it| widgets::place_title(&sheet.spec, it) + ": ");
                let badge = badge.map(|badge| format!(" [{}]", badge.meaning));
                let label = place.unwrap_or_default() + galley.text() + &badge.unwrap_or_default();
                egui::WidgetInfo::labeled(egui::WidgetType::Label, true, label)
            });
            if response.contains_pointer() || response.context_menu_opened() || response.clicked() {
                self.mouse_on_cell(ui, view, sheet, position, &response, &galley);
            }
        }
    }

    /// The editor in the cursor's cell, or else the button of its picker.
    pub(super) fn cursor_tools(
        &mut self,
        ui: &mut Ui,
        view: &mut View,
        sheet: &Sheet,
        cursor: Position,
        rect: Rect,
        dress: &Dress,
    ) {
        let place = sheet.place(cursor);
        match &view.state.document.draft {
            Some(draft) if Some(draft.place) == place => {
                self.show_editor(ui, view, rect, draft, dress)
            }
            Some(_) => view.send(DraftCommand::Commit),
            None => {
                self.await_composition(ui, rect, dress);
                if !sheet.is_form()
                    && place.is_some_and(|it| !cell::picks(view.state, it).is_empty())
                    && picker(ui, rect, ui.id().with("picker"), "Pick a value")
                {
                    self.begin(view, sheet, None, true);
                }
            }
        }
    }

    /// Lets an input method start on a cell that is only selected, and shows what it has so far.
    fn await_composition(&self, ui: &Ui, rect: Rect, dress: &Dress) {
        if ui.memory(|memory| memory.focused().is_some()) {
            return;
        }
        let output = egui::output::IMEOutput {
            purpose: egui::IMEPurpose::Normal,
            rect,
            cursor_rect: rect,
            should_interrupt_composition: false,
        };
        ui.output_mut(|it| it.ime = Some(output));
        if !self.composition.is_empty() {
            let palette = Palette::of(ui);
            let galley =
                cell::galley(ui, code::prose(&self.composition, palette.text), f32::INFINITY);
            let text = Rect::from_min_size(rect.min + dress.padding, galley.size());
            ui.painter().rect_filled(rect.shrink(line::STRONG), 0, palette.paper);
            ui.painter().hline(text.x_range(), text.bottom(), (line::HAIR, palette.text));
            ui.painter().galley(text.min, galley, palette.text);
        }
    }
}

/// The arrow at the right of a cell or a field. Says whether it was clicked.
pub(super) fn picker(ui: &Ui, cell: Rect, id: Id, name: &str) -> bool {
    let palette = Palette::of(ui);
    let side = cell.height().min(size::CELL);
    let button = Rect::from_min_size(cell.right_top() - vec2(side, 0.0), Vec2::splat(side))
        .shrink(space::XS);
    let response = kit::named(ui.interact(button, id, Sense::CLICK), name);
    let fill = if response.hovered() { palette.hover() } else { palette.paper };
    ui.painter().rect_filled(button, radius::CONTROL, fill);
    ui.painter().text(
        button.center(),
        Align2::CENTER_CENTER,
        icons::CARET_DOWN,
        theme::small_font(),
        palette.quiet,
    );
    response.clicked()
}

/// The lines above a cell and to its left. The values stand under a heavier one.
fn rules(ui: &Ui, sheet: &Sheet, position: Position, rect: Rect) {
    let palette = Palette::of(ui);
    let above = |width| rect.with_max_y(rect.top() + width);
    let left = |width| rect.with_max_x(rect.left() + width);
    if !sheet.repeats_mode(position) {
        ui.painter().rect_filled(above(line::HAIR), 0, palette.rule);
    }
    ui.painter().rect_filled(left(line::HAIR), 0, palette.rule);
    if sheet.is_on_values(position) {
        let heavy = if sheet.is_transposed { left(line::STRONG) } else { above(line::STRONG) };
        ui.painter().rect_filled(heavy, 0, palette.quiet);
    }
}
