//! Things to click.

use eframe::egui::{
    self, Align2, Button, Label, Rect, Response, RichText, Sense, StrokeKind, Ui, WidgetInfo,
    WidgetText, WidgetType, vec2,
};

use crate::ui::theme::{self, Palette, line, radius, size, space, text_size};

/// Gives a widget the name by which a screen reader announces it.
pub fn named(response: Response, name: &str) -> Response {
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, response.enabled(), name));
    response
}

/// The icon may be empty.
fn with_icon(icon: &str, text: &str) -> String {
    format!("{icon} {text}").trim_start().into()
}

pub fn button(ui: &mut Ui, icon: &str, text: &str) -> Response {
    named(ui.button(with_icon(icon, text)), text)
}

/// The one button of a page that is in the accent colour.
pub fn primary_button(ui: &mut Ui, icon: &str, text: &str) -> Response {
    let palette = Palette::of(ui);
    let label = RichText::new(with_icon(icon, text))
        .font(theme::medium_font(text_size::BODY))
        .color(palette.on_accent);
    let button = Button::new(label).fill(palette.accent).stroke((line::HAIR, palette.accent));
    named(ui.add(button), text)
}

pub fn icon_button(ui: &mut Ui, icon: &str, name: &str) -> Response {
    let (rect, response) = ui.allocate_exact_size(egui::Vec2::splat(size::CONTROL), Sense::click());
    let palette = Palette::of(ui);
    let is_lit = response.hovered() || response.has_focus();
    if is_lit {
        ui.painter().rect_filled(rect, radius::CONTROL, palette.hover());
    }
    let colour = if is_lit { palette.text } else { palette.quiet };
    let font = egui::FontId::proportional(text_size::HEADING);
    ui.painter().text(rect.center(), Align2::CENTER_CENTER, icon, font, colour);
    named(response, name).on_hover_text(name)
}

/// Text that can be clicked, and looks like text until it is pointed at.
pub fn chip(ui: &mut Ui, text: impl Into<WidgetText>) -> Response {
    let response = ui
        .add(Label::new(text).sense(Sense::click()))
        .on_hover_cursor(egui::CursorIcon::PointingHand);
    if response.hovered() || response.has_focus() {
        let stroke = (line::HAIR, Palette::of(ui).accent);
        ui.painter().hline(response.rect.x_range(), response.rect.bottom(), stroke);
    }
    response
}

/// An action within a line of text.
pub fn link(ui: &mut Ui, text: &str) -> Response {
    chip(ui, RichText::new(text).color(Palette::of(ui).accent))
}

/// A few choices side by side, of which one is taken. Gives the one that has been clicked.
pub fn segmented<T: Copy + PartialEq>(ui: &mut Ui, chosen: T, choices: &[(T, &str)]) -> Option<T> {
    segments(ui, chosen, choices, vec2(space::S, size::CONTROL))
}

/// As [`segmented`], for the top bar.
pub fn large_segmented<T: Copy + PartialEq>(
    ui: &mut Ui,
    chosen: T,
    choices: &[(T, &str)],
) -> Option<T> {
    segments(ui, chosen, choices, vec2(space::M + space::HAIR, size::CONTROL + space::XS))
}

/// `shape` is the padding beside each label, and the height.
fn segments<T: Copy + PartialEq>(
    ui: &mut Ui,
    chosen: T,
    choices: &[(T, &str)],
    shape: egui::Vec2,
) -> Option<T> {
    let palette = Palette::of(ui);
    // Measured in the heavier font, so that choosing moves nothing.
    let font = theme::medium_font(text_size::BODY);
    let measure = |label: &str| {
        let galley = ui.painter().layout_no_wrap(label.into(), font.clone(), palette.text);
        galley.size().x.round() + 2.0 * shape.x
    };
    let widths: Vec<_> = choices.iter().map(|(_, label)| measure(label)).collect();
    let width = widths.iter().sum::<f32>() + 2.0 * space::HAIR;
    let (id, track) = ui.allocate_space(vec2(width, shape.y));
    ui.painter().rect_filled(track, radius::CONTROL + 1, palette.rule);
    let mut corner = track.min + vec2(space::HAIR, space::HAIR);
    let mut clicked = None;
    for ((value, label), width) in choices.iter().zip(widths) {
        let rect = Rect::from_min_size(corner, vec2(width, shape.y - 2.0 * space::HAIR));
        corner.x += width;
        let response = ui.interact(rect, id.with(label), Sense::click());
        let is_chosen = *value == chosen;
        response.widget_info(|| WidgetInfo::selected(WidgetType::Button, true, is_chosen, label));
        if is_chosen {
            ui.painter().rect_filled(rect, radius::CONTROL - 1, palette.paper);
        }
        if response.has_focus() {
            let stroke = (line::HAIR, palette.accent);
            ui.painter().rect_stroke(rect, radius::CONTROL - 1, stroke, StrokeKind::Inside);
        }
        let colour = if is_chosen || response.hovered() { palette.text } else { palette.quiet };
        let font = if is_chosen { font.clone() } else { theme::body_font() };
        ui.painter().text(rect.center(), Align2::CENTER_CENTER, label, font, colour);
        if response.clicked() {
            clicked = Some(*value);
        }
    }
    clicked
}

/// A dialog's buttons. Gives which was clicked. The last, which is added here, closes the dialog.
pub fn button_row<'a>(ui: &mut Ui, labels: impl IntoIterator<Item = &'a str>) -> Option<usize> {
    ui.add_space(space::S);
    let row = ui.horizontal(|ui| {
        let clicks: Vec<_> = labels.into_iter().map(|label| ui.button(label).clicked()).collect();
        if ui.button(if clicks.is_empty() { "Close" } else { "Cancel" }).clicked() {
            ui.close();
        }
        clicks.iter().position(|is_clicked| *is_clicked)
    });
    row.inner
}
