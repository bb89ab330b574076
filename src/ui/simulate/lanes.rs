//! One variable's values along the timeline.

use eframe::egui::text::TextWrapping;
use eframe::egui::{Align2, Color32, Painter, Rangef, Rect, pos2, vec2};

use super::axis::Axis;
use crate::model::{Type, Variable, VariableId};
use crate::ui::code;
use crate::ui::theme::{self, line, radius, size, space};

/// Changes that are closer than this many points are drawn as one.
const GRAIN: f32 = 2.0;

/// A stretch of a lane with one value.
struct Piece {
    across: Rangef,
    value: i64,
    /// Whether it begins with a change, and whether with several, too close to be told apart.
    is_change: bool,
    is_crowded: bool,
}

/// `colour` is for lines and bands, and `text` for the names on those.
pub fn paint(
    painter: &Painter,
    axis: &Axis,
    id: VariableId,
    rect: Rect,
    [colour, text]: [Color32; 2],
) {
    let variable = &axis.trace.machine()[id];
    let pieces = pieces(axis, id);
    match variable.value_type {
        Type::Event => {
            painter.hline(rect.x_range(), rect.bottom(), (line::CURVE, colour));
            for piece in pieces.iter().filter(|piece| piece.is_change) {
                painter.vline(piece.across.min, rect.y_range(), (line::CURVE, colour));
            }
        }
        Type::Enumeration(_) => {
            for piece in &pieces {
                band(painter, variable, piece, rect, [colour, text]);
            }
        }
        _ => curve(painter, variable, &pieces, rect, colour),
    }
}

/// At most one for each grain of the width, so a long run costs no more than a short one.
fn pieces(axis: &Axis, id: VariableId) -> Vec<Piece> {
    let changes = axis.trace.changes(id);
    let x = |(step, _): &(u32, i64)| axis.x_of(*step as usize);
    let end = axis.across.max;
    let mut next = changes.partition_point(|change| x(change) < axis.across.min);
    let value = if next == 0 { axis.trace.value(id, 0) } else { changes[next - 1].1 };
    let mut piece = Piece {
        across: Rangef::new(axis.across.min, end),
        value,
        is_change: false,
        is_crowded: false,
    };
    let mut pieces = Vec::new();
    while let Some(start) = changes.get(next).map(x).filter(|start| *start <= end) {
        piece.across.max = start;
        pieces.push(piece);
        let count = changes[next..].partition_point(|change| x(change) < start + GRAIN);
        next += count;
        let value = changes[next - 1].1;
        piece = Piece {
            across: Rangef::new(start, end),
            value,
            is_change: true,
            is_crowded: count > 1,
        };
    }
    pieces.push(piece);
    pieces
}

fn band(
    painter: &Painter,
    variable: &Variable,
    piece: &Piece,
    lane: Rect,
    [colour, text]: [Color32; 2],
) {
    let area = Rect::from_x_y_ranges(piece.across, lane.y_range()).expand2(vec2(0.0, space::HAIR));
    let is_wide = area.width() > space::XL;
    // Neighbours differ in shade as well as in name.
    let fill = colour.gamma_multiply(0.14 + 0.07 * (piece.value % 3) as f32);
    let corner = if is_wide { radius::CONTROL / 2 } else { 0 };
    painter.rect_filled(area.with_max_x(area.right() - line::HAIR), corner, fill);
    if piece.is_crowded {
        painter.vline(area.left(), area.y_range(), (line::HAIR, colour));
    }
    if is_wide {
        let mut name = code::prose(&variable.spell(piece.value), text);
        name.wrap = TextWrapping::truncate_at_width(area.width() - space::S);
        let name = painter.layout_job(name);
        painter.galley(area.left_center() + vec2(space::XS, -name.size().y / 2.0), name, text);
    }
}

fn curve(painter: &Painter, variable: &Variable, pieces: &[Piece], lane: Rect, colour: Color32) {
    // A number is drawn between the least and the most in view, so that small moves show.
    let values = || pieces.iter().map(|piece| piece.value);
    let (low, high) = match (values().min(), values().max()) {
        (Some(low), Some(high)) if variable.value_type.is_number() => (low as f64, high as f64),
        _ => (0.0, 1.0),
    };
    let y = |value: i64| {
        lane.bottom() - lane.height() * ((value as f64 - low) / (high - low).max(1.0)) as f32
    };
    let stroke = (line::CURVE, colour);
    let mut before = None;
    for piece in pieces {
        let level = y(piece.value);
        match before.replace(level) {
            Some(_) if piece.is_crowded && !variable.value_type.is_number() => {
                painter.vline(piece.across.min, lane.y_range(), stroke);
            }
            Some(before) => {
                _ = painter.vline(
                    piece.across.min,
                    Rangef::new(before, level).as_positive(),
                    stroke,
                )
            }
            None => {}
        }
        painter.hline(piece.across, level, stroke);
        if variable.value_type.is_number() && piece.across.span() > space::L {
            let label = variable.spell(piece.value);
            let side = if level > lane.center().y { Align2::LEFT_BOTTOM } else { Align2::LEFT_TOP };
            if piece.across.span() > size::CHARACTER * (label.len() + 1) as f32 {
                painter.text(
                    pos2(piece.across.min + space::XS, level),
                    side,
                    label,
                    theme::small_font(),
                    colour,
                );
            }
        }
    }
}
