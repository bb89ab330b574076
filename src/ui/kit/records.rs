//! A read-only grid of any length that sorts, filters and has one selected row.

use std::cmp::Ordering;
use std::hash::{BuildHasher, Hash};

use eframe::egui::text::LayoutJob;
use eframe::egui::{
    self, Align, Color32, Key, Label, Layout, Modifiers, Rangef, Rect, Response, RichText, Sense,
    Ui, UiBuilder, WidgetText, vec2,
};

use super::{named, text_box};
use crate::ui::theme::{self, Palette, icons, line, size, space, text_size};

/// No column takes more of a narrow grid than this, so that the one without a width has room.
const WIDEST_SHARE: f32 = 0.24;

/// A formula that needs more lines than this is cut short.
const MOST_LINES: usize = 5;
/// So many rows get the height that their formula needs. Any others have one line.
const MOST_MEASURED: usize = 400;

/// One column of [`Records`].
#[derive(Clone, Copy)]
pub struct Column {
    /// A column without one cannot be sorted by.
    pub title: &'static str,
    /// `None` for the one column that takes what is left.
    pub width: Option<f32>,
}

impl Column {
    pub const fn fixed(title: &'static str, width: f32) -> Column {
        Column { title, width: Some(width) }
    }

    pub const fn rest(title: &'static str) -> Column {
        Column { title, width: None }
    }
}

/// How a grid is sorted and filtered. Its rows are known by the caller's numbers for them.
#[derive(Default)]
pub struct Records {
    filter: String,
    sort: Option<Sort>,
    order: Vec<usize>,
    /// A hash of all that `order` follows from.
    ordered_for: Option<u64>,
    chosen: Option<usize>,
    /// What the first rows say in the column without a width.
    formulas: Vec<String>,
    /// Where each of those rows ends, and the width of that column when they were measured.
    bottoms: Vec<f32>,
    measured_at: Option<f32>,
}

#[derive(Clone, Copy, Hash)]
struct Sort {
    column: usize,
    is_reversed: bool,
}

impl Records {
    pub fn filter_box(&mut self, ui: &mut Ui) {
        text_box(ui, &mut self.filter, "Filter", size::SHORT_FIELD);
    }

    /// The row that was clicked if it is still listed, and otherwise the first.
    pub fn selected(&self) -> Option<usize> {
        self.chosen.filter(|row| self.order.contains(row)).or(self.order.first().copied())
    }

    /// Settles which rows are listed. `rows` gives them in their own order and `text` what a cell
    /// says; neither is called again until `key`, the filter or the sorting changes.
    pub fn arrange(
        &mut self,
        key: impl Hash,
        columns: &[Column],
        rows: impl FnOnce() -> Vec<usize>,
        text: impl Fn(usize, usize) -> String,
    ) {
        let key = Some(rustc_hash::FxBuildHasher.hash_one((key, &self.filter, self.sort)));
        if std::mem::replace(&mut self.ordered_for, key) == key {
            return;
        }
        self.order = rows();
        let wanted = self.filter.trim().to_lowercase();
        if !wanted.is_empty() {
            let has_it = |row, column| text(row, column).to_lowercase().contains(&wanted);
            self.order.retain(|row| (0..columns.len()).any(|column| has_it(*row, column)));
        }
        if let Some(Sort { column, is_reversed }) = self.sort {
            let mut keyed: Vec<_> =
                self.order.iter().map(|row| (text(*row, column).to_lowercase(), *row)).collect();
            keyed.sort_by(|(a, _), (b, _)| if is_reversed { natural(b, a) } else { natural(a, b) });
            self.order = keyed.into_iter().map(|(_, row)| row).collect();
        }
        let wide = columns.iter().position(|it| it.width.is_none()).unwrap_or_default();
        self.formulas = self.order.iter().take(MOST_MEASURED).map(|row| text(*row, wide)).collect();
        self.measured_at = None;
    }

    fn measure(&mut self, ui: &Ui, width: f32) {
        if self.measured_at.replace(width) == Some(width) {
            return;
        }
        let mut bottom = 0.0;
        self.bottoms.clear();
        for formula in &self.formulas {
            let mut job =
                LayoutJob::simple(formula.clone(), theme::code_font(), Color32::PLACEHOLDER, width);
            job.wrap.max_rows = MOST_LINES;
            bottom += size::CELL.max(ui.painter().layout_job(job).size().y + space::M);
            self.bottoms.push(bottom);
        }
    }

    /// Of the row at a position, from the top of the first.
    fn top(&self, position: usize) -> f32 {
        let measured = position.min(self.bottoms.len());
        self.bottoms[..measured].last().unwrap_or(&0.0) + (position - measured) as f32 * size::CELL
    }

    fn rect_of(&self, position: usize, all: Rect) -> Rect {
        let [top, bottom] = [position, position + 1].map(|it| all.top() + self.top(it));
        Rect::from_x_y_ranges(all.x_range(), top..=bottom)
    }

    fn position_at(&self, y: f32) -> usize {
        let measured = self.bottoms.partition_point(|bottom| *bottom <= y);
        let beyond = (y - self.top(self.bottoms.len())) / size::CELL;
        measured + beyond as usize
    }

    /// Gives the row that has been opened, by a double click or by Enter.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        columns: &[Column],
        has_keys: bool,
        mut cell: impl FnMut(&mut Ui, usize, usize),
    ) -> Option<usize> {
        let palette = Palette::of(ui);
        let spans = spans(columns, ui.available_rect_before_wrap().x_range());
        ui.spacing_mut().item_spacing.y = 0.0;
        self.header(ui, columns, &spans);
        if self.order.is_empty() {
            ui.add_space(space::S);
            ui.weak("Nothing to list.");
            return None;
        }
        let has_keys = has_keys && ui.memory(|memory| memory.focused().is_none());
        let moved_to = if has_keys { self.move_by_key(ui) } else { None };
        let selected = self.selected();
        let is_entered = has_keys && ui.input_mut(|it| it.consume_key(Modifiers::NONE, Key::Enter));
        let mut opened = if is_entered { selected } else { None };
        let area = egui::ScrollArea::vertical().id_salt(columns[0].title).auto_shrink(false);
        let wide = columns.iter().position(|it| it.width.is_none()).unwrap_or_default();
        self.measure(ui, spans[wide].span() - space::S);
        area.show_viewport(ui, |ui, seen| {
            let (_, all) =
                ui.allocate_space(vec2(ui.available_width(), self.top(self.order.len())));
            if let Some(position) = moved_to {
                ui.scroll_to_rect(self.rect_of(position, all), None);
            }
            let end = self.order.len().min(self.position_at(seen.bottom()) + 1);
            for position in self.position_at(seen.top())..end {
                let row = self.order[position];
                let rect = self.rect_of(position, all);
                let id = ui.id().with(("record", row));
                let response = ui.interact(rect, id, Sense::CLICK);
                if selected == Some(row) {
                    ui.painter().rect_filled(rect, 0, palette.selection());
                } else if response.contains_pointer() {
                    ui.painter().rect_filled(rect, 0, palette.shade);
                }
                ui.painter().hline(rect.x_range(), rect.bottom(), (line::HAIR, palette.rule));
                for (column, span) in spans.iter().enumerate() {
                    cell(&mut cell_ui(ui, id.with(column), *span, rect), row, column);
                }
                if response.clicked() {
                    self.chosen = Some(row);
                    ui.ctx().request_repaint();
                }
                if response.double_clicked() {
                    opened = Some(row);
                }
            }
        });
        opened
    }

    /// A click sorts by a column, another reverses that, and a third ends it.
    fn header(&mut self, ui: &mut Ui, columns: &[Column], spans: &[Rangef]) {
        let (id, rect) = ui.allocate_space(vec2(ui.available_width(), size::ROW));
        ui.painter().hline(rect.x_range(), rect.bottom(), (line::HAIR, Palette::of(ui).rule));
        for (column, Column { title, .. }) in columns.iter().enumerate() {
            if title.is_empty() {
                continue;
            }
            let (arrow, next) = match self.sort {
                Some(sort) if sort.column == column && sort.is_reversed => {
                    (icons::CARET_DOWN, None)
                }
                Some(sort) if sort.column == column => (icons::CARET_UP, Some(true)),
                _ => ("", Some(false)),
            };
            let text = RichText::new(format!("{title} {arrow}"))
                .font(theme::medium_font(text_size::BODY))
                .weak();
            let heading = super::chip(&mut cell_ui(ui, id.with(column), spans[column], rect), text);
            if named(heading, &format!("Sort by {title}")).clicked() {
                self.sort = next.map(|is_reversed| Sort { column, is_reversed });
                ui.ctx().request_repaint();
            }
        }
    }

    /// Gives the position that the selection has moved to.
    fn move_by_key(&mut self, ui: &Ui) -> Option<usize> {
        let page = (ui.available_height() / size::CELL) as isize;
        let moves = [
            (Key::ArrowUp, -1),
            (Key::ArrowDown, 1),
            (Key::PageUp, -page),
            (Key::PageDown, page),
            (Key::Home, isize::MIN),
            (Key::End, isize::MAX),
        ];
        let is_pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let (_, distance) = moves.into_iter().find(|(key, _)| is_pressed(*key))?;
        let selected = self.selected()?;
        let here = self.order.iter().position(|row| *row == selected)?;
        let there = here.saturating_add_signed(distance).min(self.order.len() - 1);
        self.chosen = Some(self.order[there]);
        ui.ctx().request_repaint();
        Some(there)
    }
}

/// Text on one line, cut short if need be, with the whole of it in a tooltip.
pub fn one_line(ui: &mut Ui, text: impl Into<WidgetText>) -> Response {
    ui.add(Label::new(text).truncate())
}

/// A formula on as many lines as its row has room for.
pub fn wrapped(ui: &mut Ui, mut formula: LayoutJob) -> Response {
    let line = ui.fonts_mut(|fonts| fonts.row_height(&theme::code_font()));
    formula.wrap.max_width = ui.available_width();
    formula.wrap.max_rows = (((ui.available_height() - space::XS) / line) as usize).max(1);
    ui.label(ui.painter().layout_job(formula))
}

/// A part of a row, to put widgets in.
pub fn cell_ui(ui: &mut Ui, id: egui::Id, span: Rangef, row: Rect) -> Ui {
    let rect = Rect::from_x_y_ranges(span.max.min(span.min + space::S)..=span.max, row.y_range());
    let layout = Layout::left_to_right(Align::Center);
    let mut cell = ui.new_child(UiBuilder::new().id(id).max_rect(rect).layout(layout));
    cell.shrink_clip_rect(rect);
    cell
}

fn spans(columns: &[Column], whole: Rangef) -> Vec<Rangef> {
    let fixed = |column: &Column| Some(column.width?.min(whole.span() * WIDEST_SHARE));
    let rest = (whole.span() - columns.iter().filter_map(fixed).sum::<f32>()).max(space::S);
    let mut left = whole.min;
    let mut spans = Vec::new();
    for column in columns {
        let right = left + fixed(column).unwrap_or(rest);
        spans.push(Rangef::new(left, right));
        left = right;
    }
    spans
}

/// Runs of digits compare as numbers, so that `row 9` comes before `row 10`.
pub fn natural(a: &str, b: &str) -> Ordering {
    fn pieces(text: &str) -> impl Iterator<Item = (usize, &[u8])> {
        let pieces = text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        pieces
            .map(|piece| (if piece[0].is_ascii_digit() { piece.len() } else { usize::MAX }, piece))
    }
    pieces(a).cmp(pieces(b))
}
