//! Text in the sizes of the type scale, and fields to type it in.

use eframe::egui::{self, Color32, Label, Response, RichText, Ui};

use super::margin;
use crate::ui::theme::{self, Palette, space, text_size};

pub fn bold(text: impl Into<String>) -> RichText {
    RichText::new(text).font(theme::bold_font(text_size::BODY))
}

pub fn heading(text: impl Into<String>) -> RichText {
    RichText::new(text).font(theme::bold_font(text_size::HEADING))
}

/// The name of a page.
pub fn title(text: impl Into<String>) -> RichText {
    RichText::new(text).font(theme::bold_font(text_size::TITLE))
}

/// Small capitals, for the name of a group in a side panel.
pub fn capitals(ui: &Ui, text: &str) -> RichText {
    RichText::new(text.to_uppercase())
        .font(theme::bold_font(text_size::SMALL))
        .extra_letter_spacing(0.4)
        .color(Palette::of(ui).quiet)
}

/// Starts a group in a side panel.
pub fn caption(ui: &mut Ui, text: &str) -> Response {
    ui.add_space(space::M);
    ui.label(capitals(ui, text))
}

/// Messages mark names with backticks, which are for a terminal.
pub fn status(icon: &str, text: &str, colour: Color32) -> RichText {
    RichText::new(format!("{icon} {}", text.replace('`', ""))).color(colour)
}

/// What an empty panel says: what it is for, and what to do next.
pub fn advice(ui: &mut Ui, text: &str) {
    ui.add(Label::new(RichText::new(text).weak()).wrap());
}

pub fn text_box(ui: &mut Ui, text: &mut String, hint: &str, width: f32) -> Response {
    hinted(ui, egui::TextEdit::singleline(text).desired_width(width), hint)
}

/// The hint is also what a screen reader calls the field.
pub fn hinted(ui: &mut Ui, field: egui::TextEdit, hint: &str) -> Response {
    let response = ui.add(field.margin(margin(space::S, space::XS)).hint_text(hint.to_string()));
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(hint));
    response
}

pub fn was_entered(response: &Response) -> bool {
    response.lost_focus()
        && response
            .ctx
            .input_mut(|input| input.consume_key(egui::Modifiers::NONE, egui::Key::Enter))
}
