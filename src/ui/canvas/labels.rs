//! The text in a picture.

use eframe::egui::{Align, Align2, FontId, Painter, Rect, Ui, vec2};

use super::Look;
use crate::exchange::pictures::{
    FONT_SIZE, Fold, LABEL_FONT_SIZE, LABEL_LINE_HEIGHT, Label, NODE_HEIGHT, SceneNode,
};
use crate::model::Model;
use crate::ui::theme::{Palette, icons, radius, role_icon, space, text_size};
use crate::ui::widgets::formula;

/// In half sizes, so that zooming does not fill the font atlas.
fn font(size: f32) -> FontId {
    FontId::monospace((2.0 * size).floor() / 2.0)
}

pub fn node(painter: &Painter, node: &SceneNode, rect: Rect, look: &Look, palette: &Palette) {
    let zoom = rect.height() / NODE_HEIGHT;
    let ink = if look.is_faded { palette.quiet.gamma_multiply(0.6) } else { palette.text };
    let is_mode = look.is_mode;
    if is_mode {
        painter.text(rect.center(), Align2::CENTER_CENTER, &node.name, font(FONT_SIZE * zoom), ink);
    } else {
        let icon = if matches!(node.fold, Some(Fold::Section(_))) {
            icons::FOLDER
        } else {
            role_icon(node.role)
        };
        let colour = if look.is_faded { ink } else { palette.role(node.role) };
        let at = |x: f32| rect.left_center() + vec2(x * zoom, 0.0);
        painter.text(at(space::S), Align2::LEFT_CENTER, icon, font(FONT_SIZE * zoom), colour);
        painter.text(at(space::XL), Align2::LEFT_CENTER, &node.name, font(FONT_SIZE * zoom), ink);
    }
    let (text, colour) = match (look.warning, &look.caption) {
        (Some(warning), _) => (warning, palette.caution),
        (None, Some(caption)) => (caption.as_str(), palette.quiet),
        (None, None) => return,
    };
    // Where no line leaves the node.
    let (at, side) = if is_mode {
        (rect.right_center() + vec2(space::XS, 0.0), Align2::LEFT_CENTER)
    } else {
        (rect.center_bottom(), Align2::CENTER_TOP)
    };
    painter.text(at, side, text, font(text_size::SMALL * zoom), colour);
}

pub fn event(ui: &Ui, painter: &Painter, label: &Label, rect: Rect, model: &Model, is_lit: bool) {
    let palette = Palette::of(ui);
    let zoom = rect.height() / label.size[1];
    let mut job = formula(ui, &label.lines.join("\n"), model);
    job.halign = Align::Center;
    for section in &mut job.sections {
        section.format.font_id = font(LABEL_FONT_SIZE * zoom);
        section.format.line_height = Some(LABEL_LINE_HEIGHT * zoom);
    }
    let fill = if is_lit { palette.selection() } else { palette.paper };
    painter.rect_filled(rect.expand2(vec2(space::XS, space::HAIR)), radius::CONTROL, fill);
    painter.galley(rect.center_top(), painter.layout_job(job), palette.text);
}
