//! The boxes and lines of a scene, shown by egui_graphs.
//!
//! egui_graphs asks for another frame whenever it draws, which would keep a core busy. So it draws
//! only when something has changed, and otherwise its shapes are painted again as they were.

use std::rc::Rc;

use eframe::egui::emath::TSTransform;
use eframe::egui::{Color32, Pos2, Rect, Shape, Stroke, Ui, UiBuilder};
use egui_graphs::{GraphView, MetadataFrame, SettingsInteraction, SettingsNavigation};
use petgraph::stable_graph::NodeIndex;

use super::outline;
use super::shapes::{AsPlaced, Graph, Plate, Wire};
use crate::exchange::pictures::Scene;

/// A scene as a graph, with the shapes last drawn for it.
#[derive(Default)]
pub struct Figure {
    graph: Graph,
    /// The area and the camera that `shapes` were drawn for.
    drawn_for: Option<(Rect, TSTransform)>,
    shapes: Vec<Shape>,
}

impl Figure {
    pub fn new(scene: &Scene) -> Figure {
        let mut graph = Graph::new();
        for node in &scene.nodes {
            let plate =
                Plate { outline: outline(node), fill: Color32::TRANSPARENT, stroke: Stroke::NONE };
            graph.add_node_custom(plate, |added| added.set_location(node.centre.into()));
        }
        for line in &scene.lines {
            let points: Vec<Pos2> = line.points.iter().copied().map(Pos2::from).collect();
            let wire = Wire {
                line: Rc::new(line.clone()),
                bounds: Rect::from_points(&points),
                stroke: Stroke::NONE,
            };
            let [from, to] = [line.from, line.to.unwrap_or(line.from)].map(NodeIndex::new);
            graph.add_edge_custom(from, to, wire, |_| {});
        }
        Figure { graph, ..Figure::default() }
    }

    pub fn colour_node(&mut self, index: usize, fill: Color32, stroke: Stroke) {
        let plate = self.graph.g_mut()[NodeIndex::new(index)].payload_mut();
        if (plate.fill, plate.stroke) != (fill, stroke) {
            plate.fill = fill;
            plate.stroke = stroke;
            self.drawn_for = None;
        }
    }

    /// In the order of the scene's lines.
    pub fn colour_lines(&mut self, strokes: impl Iterator<Item = Stroke>) {
        for (edge, stroke) in self.graph.g_mut().edge_weights_mut().zip(strokes) {
            if std::mem::replace(&mut edge.payload_mut().stroke, stroke) != stroke {
                self.drawn_for = None;
            }
        }
    }

    pub fn show(&mut self, ui: &mut Ui, area: Rect, camera: TSTransform) {
        let mut ui = ui.new_child(UiBuilder::new().max_rect(area));
        ui.shrink_clip_rect(area);
        if self.drawn_for == Some((area, camera)) {
            return ui.painter().extend(self.shapes.iter().cloned());
        }
        let id = Some(ui.id().value().to_string());
        let mut wanted = MetadataFrame::new(id.clone());
        wanted.zoom = camera.scaling;
        wanted.pan = camera.translation - area.min.to_vec2();
        wanted.clone().save(&mut ui);
        let layer = ui.layer_id();
        let first = ui.ctx().graphics_mut(|layers| layers.entry(layer).next_idx().0);
        GraphView::<AsPlaced, AsPlaced>::new()
            .with_id(id.clone())
            .with_interactions(
                &SettingsInteraction::new().with_dragging_enabled(false).with_hover_enabled(false),
            )
            .with_navigations(&SettingsNavigation::new().with_fit_to_screen_enabled(false))
            .show(&mut ui, &mut self.graph);
        self.shapes = ui.ctx().graphics_mut(|layers| {
            layers.entry(layer).all_entries().skip(first).map(|it| it.shape.clone()).collect()
        });
        // It moves the camera itself when it is first shown, and when its area moves.
        let used = MetadataFrame::new(id).load(&ui);
        self.drawn_for =
            ((used.zoom, used.pan) == (wanted.zoom, wanted.pan)).then_some((area, camera));
        if self.drawn_for.is_none() {
            ui.ctx().request_discard("the graph was drawn with another camera");
        }
    }
}
