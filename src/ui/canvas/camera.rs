//! Which part of a picture is in view.

use eframe::egui::emath::TSTransform;
use eframe::egui::{Rect, Response, Ui, Vec2};

/// A picture that would fit only at a smaller zoom than this first shows its top left corner.
const SMALLEST_AT_FIRST: f32 = 0.6;
const LEAST_ZOOM: f32 = 0.001;
const MOST_ZOOM: f32 = 3.0;
/// Fitting enlarges a small picture no more than this.
const MOST_FITTED_ZOOM: f32 = 1.1;
/// Turning the wheel by this many points zooms by a factor of e.
const WHEEL_SCALE: f32 = 300.0;

/// Where the camera stands.
#[derive(Clone, Copy, Default)]
pub enum Camera {
    #[default]
    Legible,
    Whole,
    At {
        centre: Vec2,
        zoom: f32,
    },
}

impl Camera {
    pub fn transform(self, size: Vec2, area: Rect) -> TSTransform {
        let size = size.max(Vec2::splat(1.0));
        let fitting = (area.size() / size).min_elem().clamp(LEAST_ZOOM, MOST_FITTED_ZOOM);
        let (centre, zoom) = match self {
            Camera::At { centre, zoom } => (centre, zoom),
            Camera::Whole => (size / 2.0, fitting),
            Camera::Legible if fitting >= SMALLEST_AT_FIRST => (size / 2.0, fitting),
            Camera::Legible => {
                let zoom = (area.width() / size.x).clamp(SMALLEST_AT_FIRST, 1.0);
                (size.min(area.size() / zoom) / 2.0, zoom)
            }
        };
        TSTransform::new(area.center().to_vec2() - centre * zoom, zoom)
    }

    /// `drag` moves the picture, and the wheel zooms about the pointer.
    pub fn steer(&mut self, ui: &Ui, background: &Response, now: TSTransform, drag: Vec2) {
        let wheel = ui.input(|it| it.zoom_delta() * (it.smooth_scroll_delta.y / WHEEL_SCALE).exp());
        let factor = if background.contains_pointer() { wheel } else { 1.0 };
        let Some(pointer) = ui.ctx().pointer_hover_pos() else { return };
        if factor == 1.0 && drag == Vec2::ZERO {
            return;
        }
        let zoom = (now.scaling * factor).clamp(LEAST_ZOOM, MOST_ZOOM);
        let offset = pointer - background.rect.center() + drag;
        *self = Camera::At { centre: (now.inverse() * pointer).to_vec2() - offset / zoom, zoom };
        ui.ctx().request_repaint();
    }
}
