//! How egui_graphs draws our boxes and lines.

use std::sync::Arc;

use eframe::egui::{Color32, Pos2, Rect, Shape, Stroke, StrokeKind, Ui, Vec2, epaint::RectShape};
use egui_graphs::{
    DisplayEdge, DisplayNode, DrawContext, EdgeProps, Layout, LayoutState, Node, NodeProps,
};
use petgraph::stable_graph::{DefaultIx, IndexType};
use petgraph::{Directed, EdgeType};
use serde::{Deserialize, Serialize};

use super::SMALLEST_LEGIBLE;
use crate::exchange::pictures::{Line, LineStyle, Point, Scene};
use crate::ui::theme::radius;

/// A graph that is drawn with our shapes.
pub type Graph = egui_graphs::Graph<Plate, Wire, Directed, DefaultIx, Plate, Wire>;
type End = Node<Plate, Wire, Directed, DefaultIx, Plate>;

/// The box of a node, in the picture's own coordinates.
#[derive(Clone, Copy, PartialEq)]
pub struct Plate {
    /// Its position in the scene.
    pub node: usize,
    pub outline: Rect,
    pub fill: Color32,
    pub stroke: Stroke,
}

/// A line, with its bounds in the picture's own coordinates.
#[derive(Clone)]
pub struct Wire {
    pub scene: Arc<Scene>,
    pub index: usize,
    pub bounds: Rect,
    pub stroke: Stroke,
    /// How far the nodes at its two ends have been dragged.
    pub shifts: [Vec2; 2],
}

impl Wire {
    pub fn line(&self) -> &Line {
        &self.scene.lines[self.index]
    }
}

impl PartialEq for Wire {
    fn eq(&self, other: &Wire) -> bool {
        Arc::ptr_eq(&self.scene, &other.scene)
            && (self.index, self.stroke, self.shifts) == (other.index, other.stroke, other.shifts)
    }
}

fn on_screen(context: &DrawContext, rect: Rect) -> Option<Rect> {
    let [min, max] = [rect.min, rect.max].map(|corner| context.meta.canvas_to_screen_pos(corner));
    Some(Rect { min, max }).filter(|rect| context.painter.clip_rect().intersects(rect.expand(4.0)))
}

impl From<NodeProps<Plate>> for Plate {
    fn from(props: NodeProps<Plate>) -> Plate {
        props.payload
    }
}

impl DisplayNode<Plate, Wire, Directed, DefaultIx> for Plate {
    fn closest_boundary_point(&self, direction: Vec2) -> Pos2 {
        self.outline.intersects_ray_from_center(direction)
    }

    fn shapes(&mut self, context: &DrawContext) -> Vec<Shape> {
        let shape = |rect: Rect| {
            let corner = f32::from(radius::CONTROL) * context.meta.zoom;
            RectShape::new(rect, corner, self.fill, self.stroke, StrokeKind::Inside)
        };
        on_screen(context, self.outline)
            .filter(Rect::is_positive)
            .map(shape)
            .map(Shape::from)
            .into_iter()
            .collect()
    }

    fn update(&mut self, props: &NodeProps<Plate>) {
        *self = props.payload;
    }

    fn is_inside(&self, point: Pos2) -> bool {
        self.outline.contains(point)
    }
}

impl From<EdgeProps<Wire>> for Wire {
    fn from(props: EdgeProps<Wire>) -> Wire {
        props.payload
    }
}

impl DisplayEdge<Plate, Wire, Directed, DefaultIx, Plate> for Wire {
    fn shapes(&mut self, _: &End, _: &End, context: &DrawContext) -> Vec<Shape> {
        let line = self.line();
        let [start, end] = self.shifts;
        let place = |point: &Point, along: f32| {
            context.meta.canvas_to_screen_pos(Pos2::from(*point) + start + (end - start) * along)
        };
        let last = (line.points.len() - 1) as f32;
        let mut points: Vec<_> = line
            .points
            .iter()
            .enumerate()
            .map(|(index, it)| place(it, index as f32 / last))
            .collect();
        if context.meta.zoom < SMALLEST_LEGIBLE {
            points.dedup_by(|next, kept| next.distance_sq(*kept) < 4.0);
            return vec![Shape::line(points, self.stroke)];
        }
        let mut shapes = match line.style {
            LineStyle::Old => dashes(&points, context.painter.clip_rect(), self.stroke),
            _ => vec![Shape::line(points, self.stroke)],
        };
        shapes.extend(line.arrowhead(8.0).map(|corners| {
            Shape::convex_polygon(
                corners.iter().map(|corner| place(corner, 1.0)).collect(),
                self.stroke.color,
                Stroke::NONE,
            )
        }));
        shapes
    }

    fn update(&mut self, props: &EdgeProps<Wire>) {
        self.stroke = props.payload.stroke;
    }

    /// Lines cannot be selected.
    fn is_inside(&self, _: &End, _: &End, _: Pos2) -> bool {
        false
    }
}

/// Only those in `area`: a line may run for thousands of dashes outside it.
fn dashes(points: &[Pos2], area: Rect, stroke: Stroke) -> Vec<Shape> {
    let is_near =
        |from: &Pos2, to: &Pos2| area.intersects(Rect::from_two_pos(*from, *to).expand(2.0));
    let reach = area.expand(area.size().max_elem());
    let clamped = |run: &[Pos2]| run.iter().map(|point| reach.clamp(*point)).collect::<Vec<_>>();
    points
        .chunk_by(is_near)
        .flat_map(|run| Shape::dashed_line(&clamped(run), stroke, 5.0, 3.0))
        .collect()
}

/// The layout that leaves every node where the scene has put it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct AsPlaced;

impl LayoutState for AsPlaced {}

impl Layout<AsPlaced> for AsPlaced {
    fn from_state(state: AsPlaced) -> impl Layout<AsPlaced> {
        state
    }

    fn next<N, E, Ty, Ix, Dn, De>(
        &mut self,
        _: &mut egui_graphs::Graph<N, E, Ty, Ix, Dn, De>,
        _: &Ui,
    ) where
        N: Clone,
        E: Clone,
        Ty: EdgeType,
        Ix: IndexType,
        Dn: DisplayNode<N, E, Ty, Ix>,
        De: DisplayEdge<N, E, Ty, Ix, Dn>,
    {
    }

    fn state(&self) -> AsPlaced {
        AsPlaced
    }
}
