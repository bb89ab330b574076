//! Controls and displays for values: a switch, a lamp, a slider and a bar.

use eframe::egui::{
    self, Color32, Painter, Pos2, Rect, Response, Sense, StrokeKind, Ui, WidgetInfo, WidgetType,
    pos2,
};

use crate::ui::theme::{Palette, line, size, space};

/// A menu of options, which stays open while they are being set.
pub fn settings_menu(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    let stays_open = egui::containers::menu::MenuConfig::new()
        .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
    egui::containers::menu::MenuButton::new(title).config(stays_open).ui(ui, contents);
}

/// Answers in `rect`, which may have any size.
pub fn switch(ui: &mut Ui, rect: Rect, is_on: bool, name: &str) -> Response {
    let palette = Palette::of(ui);
    let response = ui.interact(rect, ui.id().with(name), Sense::click());
    response.widget_info(|| WidgetInfo::selected(WidgetType::Checkbox, true, is_on, name));
    let radius = rect.height() / 2.0;
    ui.painter().rect_filled(rect, radius, if is_on { palette.accent } else { palette.edge() });
    if response.has_focus() || response.hovered() {
        ui.painter().rect_stroke(rect, radius, (line::HAIR, palette.text), StrokeKind::Outside);
    }
    let x = if is_on { rect.right() - radius } else { rect.left() + radius };
    ui.painter().circle_filled(pos2(x, rect.center().y), radius - space::HAIR, palette.on_accent);
    response
}

/// A disc when it is lit and a ring when it is not, so that colour alone says nothing.
pub fn lamp(ui: &Ui, centre: Pos2, radius: f32, colour: Color32, is_lit: bool) {
    if is_lit {
        ui.painter().circle_filled(centre, radius * 1.3, colour.gamma_multiply(0.25));
        ui.painter().circle_filled(centre, radius, colour);
    } else {
        let stroke = (line::STRONG, Palette::of(ui).quiet);
        ui.painter().circle_stroke(centre, radius - line::HAIR, stroke);
    }
}

/// A track along the middle of `rect`, filled up to a fraction.
pub fn bar(painter: &Painter, rect: Rect, fraction: f32, colour: Color32, track: Color32) {
    let whole = Rect::from_center_size(rect.center(), egui::vec2(rect.width(), size::TRACK));
    let filled = whole.with_max_x(egui::lerp(whole.x_range(), fraction.clamp(0.0, 1.0)));
    painter.rect_filled(whole, size::TRACK / 2.0, track);
    painter.rect_filled(filled, size::TRACK / 2.0, colour);
}

/// Where a slider is being held.
#[derive(Clone, Copy)]
pub struct Slide {
    pub value: i64,
    /// Whether it has been let go there.
    pub is_final: bool,
}

/// Sets one of the whole numbers from `low` to `high`. The arrow keys move it by one.
pub fn slider(
    ui: &mut Ui,
    rect: Rect,
    value: i64,
    [low, high]: [i64; 2],
    name: &str,
) -> Option<Slide> {
    let palette = Palette::of(ui);
    let response = ui.interact(rect, ui.id().with(name), Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::slider(true, value as f64, name));
    let track = rect.shrink2(egui::vec2(size::KNOB, 0.0));
    let span = (high as f64 - low as f64).max(1.0);
    let mut slide = response.interact_pointer_pos().map(|pointer| {
        let fraction = f64::from((pointer.x - track.left()) / track.width());
        let value = ((low as f64 + fraction * span).round() as i64).clamp(low, high);
        Slide { value, is_final: response.drag_stopped() || response.clicked() }
    });
    if response.has_focus() {
        let keeps_arrows = egui::EventFilter { horizontal_arrows: true, ..Default::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, keeps_arrows));
        for (key, distance) in [(egui::Key::ArrowLeft, -1), (egui::Key::ArrowRight, 1)] {
            if ui.input(|input| input.key_pressed(key)) {
                let value = value.saturating_add(distance).clamp(low, high);
                slide = Some(Slide { value, is_final: true });
            }
        }
    }
    let fraction = ((slide.map_or(value, |it| it.value) as f64 - low as f64) / span) as f32;
    bar(ui.painter(), track, fraction, palette.accent, palette.edge());
    let knob = pos2(egui::lerp(track.x_range(), fraction), track.center().y);
    let is_lit = response.hovered() || response.has_focus() || response.dragged();
    let outline = (line::STRONG, if is_lit { palette.text } else { palette.accent });
    ui.painter().circle(knob, size::KNOB - line::HAIR, palette.paper, outline);
    slide
}
