//! The ground that the widgets stand on, and how it is fitted into the window.

use eframe::egui::{Color32, Pos2, Rect, StrokeKind, TextureHandle, Ui, Vec2, pos2, vec2};

use crate::spec::{Spec, Widget, WidgetKind};
use crate::ui::theme::{Palette, line, radius, size, space};

/// A panel is enlarged no further than this, however large the window.
const LARGEST_SCALE: f32 = 1.75;

/// The panel on the screen.
pub struct Board {
    pub rect: Rect,
    /// Points of the screen to one of the panel's own.
    pub scale: f32,
}

impl Board {
    /// In the middle of what is left of `ui`.
    pub fn show(
        ui: &mut Ui,
        spec: &Spec,
        picture: Option<&TextureHandle>,
        is_edited: bool,
    ) -> Board {
        let palette = Palette::of(ui);
        let given = match spec.header().panel.size {
            (0, _) | (_, 0) => picture.map_or(size::PANEL.into(), TextureHandle::size_vec2),
            (width, height) => vec2(width as f32, height as f32),
        };
        // No widget is ever out of reach, wherever a hand-written file has put it.
        let ground = Rect::from_min_size(Pos2::ZERO, given);
        let all = spec.widgets().fold(ground, |all, (_, widget)| all.union(outline(widget)));
        let room = ui.available_rect_before_wrap();
        let scale = (room.size() / all.size()).min_elem().clamp(f32::EPSILON, LARGEST_SCALE);
        let origin = room.center() - all.center().to_vec2() * scale;
        let board = Board { rect: Rect::from_min_size(origin.round(), given * scale), scale };
        let painter = ui.painter();
        painter.rect(
            board.rect,
            radius::CARD,
            palette.shade,
            (line::HAIR, palette.rule),
            StrokeKind::Outside,
        );
        if let Some(picture) = picture {
            let fitted = picture.size_vec2() * (board.rect.size() / picture.size_vec2()).min_elem();
            let area = Rect::from_center_size(board.rect.center(), fitted);
            painter.image(
                picture.id(),
                area,
                Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)),
                Color32::WHITE,
            );
        } else if is_edited {
            board.rule(ui);
        }
        board
    }

    pub fn place(&self, outline: Rect) -> Rect {
        (outline * self.scale).translate(self.rect.min.to_vec2())
    }

    /// In the panel's own points.
    pub fn size(&self) -> Vec2 {
        self.rect.size() / self.scale
    }

    fn rule(&self, ui: &Ui) {
        let interval = 5.0 * size::PANEL_GRID * self.scale;
        if interval < space::S {
            return;
        }
        let stroke = (line::HAIR, Palette::of(ui).hover());
        for index in 1..(self.rect.width() / interval).ceil() as u32 {
            ui.painter().vline(
                self.rect.left() + index as f32 * interval,
                self.rect.y_range(),
                stroke,
            );
        }
        for index in 1..(self.rect.height() / interval).ceil() as u32 {
            ui.painter().hline(
                self.rect.x_range(),
                self.rect.top() + index as f32 * interval,
                stroke,
            );
        }
    }
}

/// In the panel's own points.
pub fn outline(widget: &Widget) -> Rect {
    let size = match widget.size {
        (0, _) | (_, 0) => usual_size(widget.kind),
        (width, height) => vec2(width as f32, height as f32),
    };
    Rect::from_min_size(pos2(widget.at.0 as f32, widget.at.1 as f32), size)
}

fn usual_size(kind: WidgetKind) -> Vec2 {
    size::PANEL_GRID
        * match kind {
            WidgetKind::Switch => vec2(18.0, 7.0),
            WidgetKind::Lamp => vec2(12.0, 7.0),
            WidgetKind::Button => vec2(16.0, 5.0),
            WidgetKind::Slider => vec2(24.0, 6.0),
            WidgetKind::Gauge => vec2(18.0, 16.0),
            WidgetKind::Text => vec2(16.0, 7.0),
        }
}
