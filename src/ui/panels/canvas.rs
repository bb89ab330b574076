//! Draws a laid-out picture that can be dragged and zoomed. Only what is in view is drawn.

use eframe::egui::{self, Align2, FontId, Pos2, Rect, Sense, Shape, Stroke, Ui, Vec2, vec2};

use crate::exchange::pictures::{FONT_SIZE, Line, LineStyle, NODE_HEIGHT, Point, Scene, SceneNode};
use crate::ui::theme::Palette;
use crate::ui::widgets::named;

/// Below this zoom, text cannot be read and is left out, with the other details.
const SMALLEST_LEGIBLE: f32 = 0.38;

#[derive(Default)]
pub struct Canvas {
    /// The point in the middle, and the zoom. `None` fits the whole picture.
    camera: Option<(Vec2, f32)>,
}

#[derive(Default)]
pub struct Look {
    pub is_selected: bool,
    pub is_lit: bool,
    pub caption: Option<String>,
}

impl Canvas {
    pub fn fit(&mut self) {
        self.camera = None;
    }

    pub fn centre_on(&mut self, node: &SceneNode) {
        self.camera = Some((node.centre.into(), 1.0));
    }

    /// Calls `respond` for each node in view.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        scene: &Scene,
        look: impl Fn(&SceneNode) -> Look,
        is_lit: impl Fn(&Line) -> bool,
        mut respond: impl FnMut(&SceneNode, egui::Response),
    ) {
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::drag());
        let (area, palette, size) =
            (response.rect, Palette::of(ui), Vec2::from(scene.size).max(Vec2::splat(1.0)));
        let (mut centre, mut zoom) =
            self.camera.unwrap_or((size / 2.0, (area.size() / size).min_elem().clamp(0.001, 1.2)));
        let (factor, pointer) = ui.input(|input| {
            (
                input.zoom_delta() * (input.smooth_scroll_delta.y / 300.0).exp(),
                input.pointer.hover_pos(),
            )
        });
        if let Some(pointer) =
            pointer.filter(|_| response.contains_pointer() && factor != 1.0 || response.dragged())
        {
            let (offset, wanted) = (pointer - area.center(), (zoom * factor).clamp(0.001, 3.0));
            (centre, zoom) =
                (centre + offset / zoom - (offset + response.drag_delta()) / wanted, wanted);
            self.camera = Some((centre, zoom));
        }
        let (place, is_legible) = (
            |point: &Point| area.center() + (Vec2::from(*point) - centre) * zoom,
            zoom >= SMALLEST_LEGIBLE,
        );
        // Whole sizes, so that zooming does not fill the font atlas.
        let font = |scale: f32| FontId::monospace((FONT_SIZE * zoom * scale).floor().max(4.0));
        for line in &scene.lines {
            let points: Vec<Pos2> = line.points.iter().map(place).collect();
            if !area.intersects(Rect::from_points(&points).expand(2.0)) {
                continue;
            }
            let stroke = match line.style {
                LineStyle::Cycle => Stroke::new(3.0, palette.bad),
                _ if is_lit(line) => Stroke::new(2.2, palette.accent),
                _ => Stroke::new(zoom.clamp(0.3, 1.2), palette.quiet),
            };
            if line.style == LineStyle::Old && is_legible {
                let visible = points
                    .windows(2)
                    .filter(|ends| area.intersects(Rect::from_points(ends).expand(2.0)));
                let clamped = visible.map(|ends| {
                    if ends[0].x == ends[1].x {
                        [ends[0], ends[1]].map(|end| area.expand(9.0).clamp(end))
                    } else {
                        [ends[0], ends[1]]
                    }
                });
                painter
                    .extend(clamped.flat_map(|ends| Shape::dashed_line(&ends, stroke, 5.0, 3.0)));
            } else {
                painter.add(Shape::line(points, stroke));
            }
            if let Some(corners) = line.arrowhead(9.0).filter(|_| is_legible) {
                painter.add(Shape::convex_polygon(
                    corners.iter().map(place).collect(),
                    stroke.color,
                    Stroke::NONE,
                ));
            }
            if !line.rows.is_empty() && is_legible {
                let label = painter.layout_no_wrap(line.label(), font(0.85), palette.text);
                let label_area =
                    Rect::from_center_size(place(&line.label_position()), label.size());
                painter.rect_filled(label_area.expand(1.0), 2.0, palette.paper);
                painter.galley(label_area.min, label, palette.text);
            }
        }
        for node in &scene.nodes {
            let outline =
                Rect::from_center_size(place(&node.centre), vec2(node.width, NODE_HEIGHT) * zoom);
            if !area.intersects(outline) {
                continue;
            }
            let colour = palette.role(node.role);
            if outline.height() < 3.0 {
                painter.rect_filled(outline, 0.0, colour);
                continue;
            }
            let look = look(node);
            let fill = palette.paper.lerp_to_gamma(colour, if look.is_lit { 0.35 } else { 0.08 });
            let stroke = if look.is_selected {
                Stroke::new(2.5, palette.accent)
            } else {
                Stroke::new(1.0, if node.remark.is_some() { palette.caution } else { colour })
            };
            painter.rect(outline, 5.0 * zoom, fill, stroke, egui::StrokeKind::Inside);
            if is_legible {
                painter.text(
                    outline.center(),
                    Align2::CENTER_CENTER,
                    &node.name,
                    font(1.0),
                    palette.text,
                );
                let captions = [
                    node.remark.map(|it| (it.to_string(), palette.caution)),
                    look.caption.map(|it| (it, palette.quiet)),
                ];
                captions.into_iter().flatten().take(1).for_each(|(text, colour)| {
                    _ = painter.text(
                        outline.center_bottom(),
                        Align2::CENTER_TOP,
                        text,
                        font(0.8),
                        colour,
                    )
                });
            }
            respond(
                node,
                named(
                    ui.interact(
                        outline.intersect(area),
                        ui.id().with((node.variable, node.mode)),
                        Sense::CLICK,
                    ),
                    &format!("Node {}", node.name),
                ),
            );
        }
    }
}
