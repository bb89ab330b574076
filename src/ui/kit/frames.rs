//! The grounds that panels stand on.

use eframe::egui::{self, Frame, Id, Margin, Ui, vec2};

use crate::ui::theme::{Palette, line, radius, size, space};

pub fn margin(across: f32, down: f32) -> Margin {
    vec2(across, down).into()
}

/// A page in the middle of the window.
pub fn page_frame(ui: &Ui) -> Frame {
    Frame::NONE.fill(Palette::of(ui).paper).inner_margin(margin(space::XL, space::L))
}

/// A panel at the side or the foot of a workspace.
pub fn side_frame(ui: &Ui) -> Frame {
    Frame::NONE.fill(Palette::of(ui).shade).inner_margin(margin(space::L, space::M))
}

/// A bar across the window.
pub fn bar_frame(ui: &Ui) -> Frame {
    Frame::NONE.fill(Palette::of(ui).shade).inner_margin(margin(space::M, 0.0))
}

/// A box with a hairline around it.
pub fn card(ui: &Ui) -> Frame {
    let palette = Palette::of(ui);
    Frame::NONE
        .fill(palette.paper)
        .stroke((line::HAIR, palette.rule))
        .corner_radius(radius::CARD)
        .inner_margin(margin(space::M, space::S))
}

/// A panel at the foot of a workspace, whose height the user sets.
pub fn drawer(ui: &Ui, id: &'static str) -> egui::Panel {
    egui::Panel::bottom(Id::new(id))
        .frame(side_frame(ui).fill(Palette::of(ui).paper).inner_margin(margin(space::L, space::S)))
        .resizable(true)
        .default_size(size::DRAWER)
        .min_size(size::LOWEST_DRAWER)
}

/// Fills what the panels have left with a page.
pub fn page<T>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> T) -> T {
    egui::CentralPanel::no_frame().frame(page_frame(ui)).show(ui, contents).inner
}
