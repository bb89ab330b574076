//! A laid-out picture that can be moved and zoomed, whose nodes can be selected and dragged.
//!
//! A frame costs what is in view, however large the picture: from afar, nodes are only spots.

mod camera;
mod figure;
mod labels;
mod shapes;

use std::sync::Arc;

use eframe::egui::emath::TSTransform;
use eframe::egui::{
    CursorIcon, Mesh, Painter, Pos2, Rect, Response, Sense, Stroke, Ui, Vec2, vec2,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::kit::named;
use super::theme::{Palette, line};
use crate::exchange::pictures::{LineStyle, NODE_HEIGHT, Scene, SceneNode};
use crate::model::Model;
use camera::Camera;
use figure::{Figure, Picture};
use shapes::{Plate, Wire};

/// Below this zoom, text cannot be read and is left out, with the other details.
const SMALLEST_LEGIBLE: f32 = 0.5;
/// With more nodes than this in view they are spots, with no lines between them.
const MOST_NODES: usize = 500;
/// Of more lines than this, those that only pass through the view are left out first.
const MOST_LINES: usize = 900;

/// A picture, and the camera on it.
#[derive(Default)]
pub struct Canvas {
    scene: Arc<Scene>,
    /// Of each line.
    bounds: Vec<Rect>,
    /// How far nodes have been dragged from where the layout put them.
    shifts: FxHashMap<usize, Vec2>,
    figure: Figure,
    camera: Camera,
    /// The node that the context menu was opened on.
    menu_node: Option<usize>,
}

/// How a node is highlighted.
#[derive(Default)]
pub struct Look {
    pub is_mode: bool,
    pub is_selected: bool,
    pub is_lit: bool,
    pub is_faded: bool,
    pub warning: Option<&'static str>,
    pub caption: Option<String>,
}

/// How a line is highlighted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Emphasis {
    Lit,
    Plain,
    Faded,
}

/// What dragging a node does.
#[derive(Clone, Copy, PartialEq)]
pub enum Dragging {
    Moves,
    Joins,
}

/// What the user has done. Nodes and lines are given by their positions in the scene.
#[derive(Clone, Copy)]
pub enum Gesture {
    Selected(usize),
    Opened(usize),
    Joined { from: usize, to: usize },
    LabelClicked(usize),
    Cleared,
}

/// How a scene is to be shown.
pub struct Styling<'a> {
    pub model: &'a Model,
    pub dragging: Dragging,
    pub look: &'a dyn Fn(usize) -> Look,
    pub emphasis: &'a dyn Fn(usize) -> Emphasis,
}

impl Canvas {
    pub fn scene(&self) -> Arc<Scene> {
        self.scene.clone()
    }

    pub fn load(&mut self, scene: Scene) {
        let bounds = |points: &[_]| {
            points.iter().fold(Rect::NOTHING, |rect, it| rect.union(Rect::from_pos(Pos2::from(it))))
        };
        self.bounds = scene.lines.iter().map(|line| bounds(&line.points)).collect();
        self.scene = Arc::new(scene);
        self.shifts.clear();
        self.figure = Figure::default();
        self.menu_node = None;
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

    /// Fills what is left of `ui`. `menu` fills the context menu of a node.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        styling: &Styling,
        menu: impl FnOnce(&mut Ui, usize),
    ) -> Option<Gesture> {
        let area = ui.available_rect_before_wrap();
        let palette = Palette::of(ui);
        let painter = ui.painter_at(area);
        let camera = self.camera.transform(self.scene.size.into(), area);
        let in_view = camera.inverse() * area;
        let mut nodes: Vec<_> = (0..self.scene.nodes.len())
            .filter(|node| self.outline(*node).intersects(in_view))
            .collect();
        let mut picture = Picture { area, camera, plates: Vec::new(), wires: Vec::new() };
        if nodes.len() > MOST_NODES {
            self.spots(&painter, camera, &std::mem::take(&mut nodes), &palette);
        } else {
            picture.wires = self.wires(in_view, camera.scaling, styling, &palette);
        }
        let looks: Vec<_> = nodes.iter().map(|node| (styling.look)(*node)).collect();
        picture.plates = nodes
            .iter()
            .zip(&looks)
            .map(|(node, look)| self.plate(*node, look, &palette))
            .collect();
        let (background, mut gesture) = self.figure.show(ui, picture);

        if camera.scaling >= SMALLEST_LEGIBLE {
            for (node, look) in nodes.into_iter().zip(looks) {
                let rect = camera * self.outline(node);
                labels::node(&painter, &self.scene.nodes[node], rect, &look, &palette);
                let spot =
                    ui.interact(rect.intersect(area), ui.id().with(("node", node)), Sense::hover());
                let state = if look.is_faded { " [faded]" } else { "" };
                named(spot, &format!("Node {}{state}", self.scene.nodes[node].name));
            }
            if styling.dragging == Dragging::Joins {
                gesture = self.events(ui, &painter, camera, styling).or(gesture);
            }
        }
        self.follow_drag(ui, &painter, &background, camera, styling.dragging);
        if background.secondary_clicked() {
            self.menu_node = self.figure.hovered;
        }
        if let Some(node) = self.menu_node {
            background.context_menu(|ui| menu(ui, node));
        }
        gesture
    }

    fn shift(&self, node: usize) -> Vec2 {
        self.shifts.get(&node).copied().unwrap_or_default()
    }

    fn outline(&self, index: usize) -> Rect {
        let node = &self.scene.nodes[index];
        Rect::from_center_size(
            Pos2::from(node.centre) + self.shift(index),
            vec2(node.width, NODE_HEIGHT),
        )
    }

    fn plate(&self, node: usize, look: &Look, palette: &Palette) -> Plate {
        let colour =
            if look.is_faded { palette.rule } else { palette.role(self.scene.nodes[node].role) };
        let is_lit = look.is_lit || self.figure.hovered == Some(node);
        let stroke = match look.warning {
            _ if look.is_selected => Stroke::new(line::STRONG, palette.accent),
            Some(_) if !look.is_faded => Stroke::new(line::STRONG, palette.caution),
            _ => Stroke::new(line::HAIR, colour),
        };
        let fill = palette.paper.lerp_to_gamma(colour, if is_lit { 0.25 } else { 0.07 });
        Plate { node, outline: self.outline(node), fill, stroke }
    }

    fn wires(&self, in_view: Rect, zoom: f32, styling: &Styling, palette: &Palette) -> Vec<Wire> {
        let mut lines = Vec::new();
        for (index, bounds) in self.bounds.iter().enumerate() {
            if bounds.intersects(in_view)
                || !self.shifts.is_empty() && self.shifts_of(index) != [Vec2::ZERO; 2]
            {
                let points = &self.scene.lines[index].points;
                let ends = [points[0], points[points.len() - 1]];
                let ends_outside =
                    ends.into_iter().filter(|end| !in_view.contains(end.into())).count();
                lines.push((ends_outside, (styling.emphasis)(index), index));
            }
        }
        if lines.len() > MOST_LINES {
            lines.select_nth_unstable(MOST_LINES);
            lines.truncate(MOST_LINES);
        }
        // Those that are lit lie on top.
        lines.sort_unstable_by_key(|(_, emphasis, index)| (std::cmp::Reverse(*emphasis), *index));
        let width = zoom.clamp(0.4, line::HAIR);
        let wires = lines.into_iter().map(|(_, emphasis, index)| {
            let stroke = match (self.scene.lines[index].style, emphasis) {
                (LineStyle::Cycle, _) => Stroke::new(line::STRONG, palette.bad),
                (_, Emphasis::Lit) => Stroke::new(line::STRONG * width, palette.accent),
                (_, Emphasis::Plain) => Stroke::new(width, palette.quiet),
                (_, Emphasis::Faded) => Stroke::new(width, palette.rule),
            };
            Wire {
                scene: self.scene.clone(),
                index,
                bounds: self.bounds[index],
                stroke,
                shifts: self.shifts_of(index),
            }
        });
        wires.collect()
    }

    /// Only the stretches that touch a node follow it.
    fn shifts_of(&self, index: usize) -> [Vec2; 2] {
        let line = &self.scene.lines[index];
        let node = &self.scene.nodes[line.from];
        let starts_at_node = (line.points[0][0] - node.centre[0]).abs() <= node.width / 2.0 + 1.0;
        let start = if starts_at_node { self.shift(line.from) } else { Vec2::ZERO };
        [start, line.to.map_or(Vec2::ZERO, |node| self.shift(node))]
    }

    /// One for each place on the screen that has any nodes.
    fn spots(&self, painter: &Painter, camera: TSTransform, nodes: &[usize], palette: &Palette) {
        let mut mesh = Mesh::default();
        let mut taken = FxHashSet::default();
        for &node in nodes {
            let rect = camera * self.outline(node);
            if taken.insert((rect.left() as i32, (rect.top() / line::STRONG) as i32)) {
                let rect =
                    Rect::from_min_size(rect.min, rect.size().max(Vec2::splat(line::STRONG)));
                mesh.add_colored_rect(
                    rect,
                    palette.role(self.scene.nodes[node].role).gamma_multiply(0.6),
                );
            }
        }
        painter.add(mesh);
    }

    fn events(
        &self,
        ui: &Ui,
        painter: &Painter,
        camera: TSTransform,
        styling: &Styling,
    ) -> Option<Gesture> {
        let mut gesture = None;
        for (index, line) in self.scene.lines.iter().enumerate() {
            let Some(label) = &line.label else { continue };
            let rect = camera * Rect::from_center_size(label.centre.into(), label.size.into());
            if !painter.clip_rect().intersects(rect) {
                continue;
            }
            let response = ui.interact(
                rect.intersect(painter.clip_rect()),
                ui.id().with(("label", index)),
                Sense::CLICK,
            );
            let is_lit = response.hovered() || (styling.emphasis)(index) == Emphasis::Lit;
            labels::event(ui, painter, label, rect, styling.model, is_lit);
            let name =
                format!("From {}: {}", self.scene.nodes[line.from].name, label.lines.join(" "));
            if named(response, &name).on_hover_cursor(CursorIcon::PointingHand).clicked() {
                gesture = Some(Gesture::LabelClicked(index));
            }
        }
        gesture
    }

    fn follow_drag(
        &mut self,
        ui: &Ui,
        painter: &Painter,
        background: &Response,
        camera: TSTransform,
        dragging: Dragging,
    ) {
        let mut drag = background.drag_delta();
        if let Some(node) = self.figure.dragged
            && background.dragged()
        {
            let drag = std::mem::take(&mut drag);
            match (dragging, background.interact_pointer_pos()) {
                (Dragging::Moves, _) => {
                    *self.shifts.entry(node).or_default() += drag / camera.scaling
                }
                (Dragging::Joins, Some(pointer)) => {
                    let stroke = Stroke::new(line::STRONG, Palette::of(ui).accent);
                    painter.line_segment([camera * self.outline(node).center(), pointer], stroke);
                    painter.circle_filled(pointer, 2.0 * line::STRONG, stroke.color);
                }
                (Dragging::Joins, None) => {}
            }
        }
        self.camera.steer(ui, background, camera, drag);
    }
}
