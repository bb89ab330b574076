//! A laid-out picture that can be dragged and zoomed, with labels and nodes that take clicks.

mod figure;
mod shapes;

use eframe::egui::emath::TSTransform;
use eframe::egui::{Align2, FontId, Painter, Pos2, Rect, Response, Sense, Stroke, Ui, Vec2, vec2};

use super::kit::named;
use super::theme::{Palette, role_icon};
use crate::exchange::pictures::{
    CHARACTER_ASPECT, FONT_SIZE, Line, LineStyle, NODE_HEIGHT, Scene, SceneNode,
};
use figure::Figure;

/// Below this zoom, text cannot be read and is left out, with the other details.
const SMALLEST_LEGIBLE: f32 = 0.38;
/// A picture that would fit only at a smaller zoom than this first shows its top left corner.
const SMALLEST_AT_FIRST: f32 = 0.55;
/// A node lower than this on screen is a plain spot, and takes no clicks.
const SMALLEST_BOX: f32 = 6.0;
const LEAST_ZOOM: f32 = 0.001;
const MOST_ZOOM: f32 = 3.0;
/// Fitting enlarges a small picture no more than this.
const MOST_FITTED_ZOOM: f32 = 1.2;

/// A picture, and the camera on it.
#[derive(Default)]
pub struct Canvas {
    figure: Figure,
    camera: Camera,
}

/// Which part of the picture is in view.
#[derive(Clone, Copy, Default)]
enum Camera {
    #[default]
    Legible,
    Whole,
    At {
        centre: Vec2,
        zoom: f32,
    },
}

/// How a node is highlighted.
#[derive(Default)]
pub struct Look {
    pub is_selected: bool,
    pub is_lit: bool,
    pub caption: Option<String>,
}

impl Canvas {
    /// To be called whenever the scene's nodes or lines have changed.
    pub fn load(&mut self, scene: &Scene) {
        self.figure = Figure::new(scene);
    }

    pub fn fit(&mut self) {
        self.camera = Camera::Whole;
    }

    pub fn start_over(&mut self) {
        self.camera = Camera::Legible;
    }

    pub fn centre_on(&mut self, node: &SceneNode) {
        self.camera = Camera::At { centre: node.centre.into(), zoom: 1.0 };
    }

    /// Calls `respond` for each node that is in view and large enough to click.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        scene: &Scene,
        look: impl Fn(&SceneNode) -> Look,
        is_lit: impl Fn(&Line) -> bool,
        mut respond: impl FnMut(&SceneNode, Response),
    ) {
        let area = ui.available_rect_before_wrap();
        let palette = Palette::of(ui);
        let camera = self.transform(scene, area);
        let zoom = camera.scaling;
        let mut visible = Vec::new();
        for (index, node) in scene.nodes.iter().enumerate() {
            let rect = camera * outline(node);
            if !area.intersects(rect) {
                continue;
            }
            let is_clickable = rect.height() >= SMALLEST_BOX;
            let look = if is_clickable { look(node) } else { Look::default() };
            let colour = palette.role(node.role);
            let fill = palette.paper.lerp_to_gamma(colour, if look.is_lit { 0.35 } else { 0.08 });
            let stroke = match node.remark {
                _ if look.is_selected => Stroke::new(2.5, palette.accent),
                Some(_) => Stroke::new(1.5, palette.caution),
                None => Stroke::new(if look.is_lit { 2.0 } else { 1.0 }, colour),
            };
            self.figure.colour_node(index, fill, stroke);
            if is_clickable {
                visible.push((node, rect, look));
            }
        }
        self.figure.colour_lines(scene.lines.iter().map(|line| match line.style {
            LineStyle::Cycle => Stroke::new(3.0, palette.bad),
            _ if is_lit(line) => Stroke::new(2.2, palette.accent),
            _ => Stroke::new(zoom.clamp(0.3, 1.2), palette.quiet),
        }));
        self.figure.show(ui, area, camera);

        let (background, painter) = ui.allocate_painter(area.size(), Sense::click_and_drag());
        if zoom >= SMALLEST_LEGIBLE {
            label_lines(&painter, scene, camera, &palette);
        }
        for (node, rect, look) in visible {
            if zoom >= SMALLEST_LEGIBLE {
                label_node(&painter, node, rect, look.caption, &palette);
            }
            let id = ui.id().with((node.variable, node.mode));
            let response = ui.interact(rect.intersect(area), id, Sense::CLICK);
            respond(node, named(response, &format!("Node {}", node.name)));
        }
        self.steer(ui, &background, camera);
    }

    fn transform(&self, scene: &Scene, area: Rect) -> TSTransform {
        let size = Vec2::from(scene.size).max(Vec2::splat(1.0));
        let fitting = (area.size() / size).min_elem().clamp(LEAST_ZOOM, MOST_FITTED_ZOOM);
        let (centre, zoom) = match self.camera {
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

    /// Dragging moves the picture, and the wheel zooms about the pointer.
    fn steer(&mut self, ui: &Ui, background: &Response, camera: TSTransform) {
        let (factor, pointer) = ui.input(|input| {
            let wheel = (input.smooth_scroll_delta.y / 300.0).exp();
            (input.zoom_delta() * wheel, input.pointer.hover_pos())
        });
        let is_steered = background.contains_pointer() && factor != 1.0 || background.dragged();
        if !is_steered {
            return;
        }
        let Some(pointer) = pointer else { return };
        let zoom = (camera.scaling * factor).clamp(LEAST_ZOOM, MOST_ZOOM);
        let offset = pointer - background.rect.center() + background.drag_delta();
        self.camera =
            Camera::At { centre: (camera.inverse() * pointer).to_vec2() - offset / zoom, zoom };
        ui.ctx().request_repaint();
    }
}

fn outline(node: &SceneNode) -> Rect {
    Rect::from_center_size(node.centre.into(), vec2(node.width, NODE_HEIGHT))
}

/// In whole sizes, so that zooming does not fill the font atlas.
fn font(scale: f32) -> FontId {
    FontId::monospace((FONT_SIZE * scale).round().max(4.0))
}

fn label_lines(painter: &Painter, scene: &Scene, camera: TSTransform, palette: &Palette) {
    for line in scene.lines.iter().filter(|line| !line.rows.is_empty()) {
        let label = painter.layout_no_wrap(line.label(), font(0.9 * camera.scaling), palette.text);
        let rect = Rect::from_center_size(camera * Pos2::from(line.label_position()), label.size());
        painter.rect_filled(rect.expand(1.0), 2.0, palette.paper);
        painter.galley(rect.min, label, palette.text);
    }
}

fn label_node(
    painter: &Painter,
    node: &SceneNode,
    rect: Rect,
    caption: Option<String>,
    palette: &Palette,
) {
    let zoom = rect.height() / NODE_HEIGHT;
    // Far out, the name takes up the box's margins, to stay legible for longer.
    let filling =
        (rect.width() - 4.0) / (node.name.chars().count() as f32 * CHARACTER_ASPECT * FONT_SIZE);
    let scale = zoom.max((filling - 0.5 / FONT_SIZE).min(1.4 * zoom).min(0.92));
    let has_icon = node.mode.is_none() && zoom > 0.75;
    let (centre, scale) = if has_icon {
        (rect.center() + vec2(8.0 * zoom, 0.0), zoom)
    } else {
        (rect.center(), scale)
    };
    painter.text(centre, Align2::CENTER_CENTER, &node.name, font(scale), palette.text);
    if has_icon {
        let at = rect.left_center() + vec2(13.0 * zoom, 0.0);
        let colour = palette.role(node.role);
        painter.text(at, Align2::CENTER_CENTER, role_icon(node.role), font(zoom), colour);
    }
    let remark = node.remark.map(|remark| (remark.to_string(), palette.caution));
    if let Some((text, colour)) = remark.or(caption.map(|caption| (caption, palette.quiet))) {
        painter.text(rect.center_bottom(), Align2::CENTER_TOP, text, font(zoom.min(0.85)), colour);
    }
}
