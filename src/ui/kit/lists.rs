//! Lists of any length, and the lines of a side panel.

use eframe::egui::{
    self, Response, RichText, Sense, TextStyle, TextWrapMode, Ui, WidgetText, pos2, vec2,
};

use super::named;
use crate::ui::theme::{self, Palette, radius, size, space, text_size};

/// A line of a side panel that leads somewhere: a label, and a remark at the right.
pub struct NavigationRow {
    /// What a screen reader calls it.
    pub name: String,
    pub label: WidgetText,
    pub remark: WidgetText,
    pub depth: usize,
    pub is_selected: bool,
}

impl NavigationRow {
    pub fn new(name: &str) -> NavigationRow {
        NavigationRow {
            name: format!("Open {name}"),
            label: name.into(),
            remark: WidgetText::default(),
            depth: 0,
            is_selected: false,
        }
    }

    pub fn show(self, ui: &mut Ui) -> Response {
        let palette = Palette::of(ui);
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), size::ROW), Sense::click());
        if self.is_selected {
            ui.painter().rect_filled(rect, radius::CONTROL, palette.selection());
        } else if response.hovered() || response.has_focus() {
            ui.painter().rect_filled(rect, radius::CONTROL, palette.hover());
        }
        let left = rect.left() + space::S + self.depth as f32 * space::L;
        let lay_out = |text: WidgetText, width| {
            text.into_galley(ui, Some(TextWrapMode::Truncate), width, TextStyle::Body)
        };
        let remark = lay_out(self.remark, rect.width() / 2.0);
        let remark_left = rect.right() - space::S - remark.size().x;
        let label = lay_out(self.label, remark_left - space::XS - left);
        for (x, galley, colour) in
            [(left, label, palette.text), (remark_left, remark, palette.quiet)]
        {
            ui.painter().galley(pos2(x, rect.center().y - galley.size().y / 2.0), galley, colour);
        }
        named(response, &self.name)
    }
}

/// A list of any length in columns, of which only the visible rows are drawn. The last column takes
/// the width that is left.
pub fn list(
    ui: &mut Ui,
    columns: &[(&str, f32)],
    rows: usize,
    mut cell: impl FnMut(&mut Ui, usize, usize),
) {
    let layout = egui::Layout::left_to_right(egui::Align::Center);
    let mut table = egui_extras::TableBuilder::new(ui)
        .id_salt(columns[0].0)
        .auto_shrink(false)
        .min_scrolled_height(0.0)
        .cell_layout(layout);
    for (index, (_, width)) in columns.iter().enumerate() {
        let column = if index + 1 == columns.len() {
            egui_extras::Column::remainder()
        } else {
            egui_extras::Column::initial(*width).resizable(true)
        };
        table = table.column(column.clip(true));
    }
    let table = table.header(size::ROW, |mut header| {
        for (title, _) in columns {
            header.col(|ui| {
                ui.label(RichText::new(*title).font(theme::medium_font(text_size::BODY)).weak());
            });
        }
    });
    table.body(|body| {
        body.rows(size::ROW, rows, |mut row| {
            let index = row.index();
            for column in 0..columns.len() {
                row.col(|ui| cell(ui, index, column));
            }
        });
    });
}

/// Rows whose heights differ and are learnt as they are seen. Only the visible ones are drawn.
pub fn flowing_rows(ui: &mut Ui, count: usize, mut row: impl FnMut(&mut Ui, usize)) {
    let id = ui.id().with("row heights");
    let mut heights: Vec<f32> = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_default();
    heights.resize(count, 2.0 * size::ROW);
    egui::ScrollArea::vertical().auto_shrink(false).show_viewport(ui, |ui, viewport| {
        let mut index = 0;
        let mut top = 0.0;
        while index < count && top + heights[index] < viewport.top() {
            top += heights[index];
            index += 1;
        }
        ui.add_space(top);
        while index < count && top < viewport.bottom() {
            let before = ui.cursor().top();
            ui.push_id(index, |ui| row(ui, index));
            heights[index] = ui.cursor().top() - before;
            top += heights[index];
            index += 1;
        }
        ui.add_space(heights[index..].iter().sum());
    });
    ui.data_mut(|data| data.insert_temp(id, heights));
}
