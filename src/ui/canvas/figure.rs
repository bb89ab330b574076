//! The boxes and lines that are in view, handed to egui_graphs, which draws them and finds what
//! the pointer hovers over, clicks and drags.
//!
//! egui_graphs asks for another frame whenever it draws, which would keep a core busy. So it draws
//! only when something has changed, and otherwise its shapes are painted again as they were.

use eframe::egui::emath::TSTransform;
use eframe::egui::{Color32, Event, Rect, Response, Sense, Shape, Stroke, Ui, UiBuilder};
use egui_graphs::{GraphChange, GraphView, MetadataFrame, SettingsInteraction, SettingsNavigation};
use rustc_hash::FxHashMap;

use super::Gesture;
use super::shapes::{AsPlaced, Graph, Plate, Wire};

/// All that one frame shows.
#[derive(PartialEq)]
pub struct Picture {
    pub area: Rect,
    pub camera: TSTransform,
    pub plates: Vec<Plate>,
    pub wires: Vec<Wire>,
}

/// The last picture drawn, and what the pointer is doing in it. Nodes are the scene's.
#[derive(Default)]
pub struct Figure {
    pub hovered: Option<usize>,
    pub dragged: Option<usize>,
    drawn: Option<Picture>,
    shapes: Vec<Shape>,
}

impl Figure {
    pub fn show(&mut self, ui: &mut Ui, picture: Picture) -> (Response, Option<Gesture>) {
        let mut ui = ui.new_child(UiBuilder::new().max_rect(picture.area));
        ui.shrink_clip_rect(picture.area);
        let is_pointer = |event: &Event| {
            matches!(
                event,
                Event::PointerMoved(_) | Event::PointerButton { .. } | Event::PointerGone
            )
        };
        if self.drawn.as_ref() == Some(&picture) && !ui.input(|it| it.events.iter().any(is_pointer))
        {
            let (response, painter) =
                ui.allocate_painter(ui.available_size(), Sense::click_and_drag());
            painter.extend(self.shapes.iter().cloned());
            return (response, None);
        }
        let mut graph = self.graph(&picture);
        let id = Some(ui.id().value().to_string());
        let mut wanted = MetadataFrame::new(id.clone());
        wanted.zoom = picture.camera.scaling;
        wanted.pan = picture.camera.translation - picture.area.min.to_vec2();
        wanted.clone().save(&mut ui);
        let layer = ui.layer_id();
        let first = ui.ctx().graphics_mut(|layers| layers.entry(layer).next_idx().0);
        let shown = GraphView::<AsPlaced, AsPlaced>::new()
            .with_id(id.clone())
            .with_interactions(
                &SettingsInteraction::new()
                    .with_dragging_enabled(true)
                    .with_node_selection_enabled(true),
            )
            .with_navigations(&SettingsNavigation::new().with_fit_to_screen_enabled(false))
            .show(&mut ui, &mut graph);
        self.shapes = ui.ctx().graphics_mut(|layers| {
            layers.entry(layer).all_entries().skip(first).map(|it| it.shape.clone()).collect()
        });
        // It moves the camera itself when it is first shown, and when its area moves.
        let used = MetadataFrame::new(id).load(&ui);
        self.drawn = ((used.zoom, used.pan) == (wanted.zoom, wanted.pan)).then_some(picture);
        if self.drawn.is_none() {
            ui.ctx().request_discard("the graph was drawn with another camera");
        }
        let gesture = self.follow(&graph, &shown.response, &shown.changes);
        (shown.response, gesture)
    }

    fn graph(&self, picture: &Picture) -> Graph {
        let mut graph = Graph::new();
        let mut indices = FxHashMap::default();
        let mut add = |graph: &mut Graph, plate: Plate| {
            *indices.entry(plate.node).or_insert_with(|| {
                graph.add_node_custom(plate, |added| {
                    added.set_location(plate.outline.center());
                    added.set_dragged(self.dragged == Some(plate.node));
                })
            })
        };
        for plate in &picture.plates {
            add(&mut graph, *plate);
        }
        for wire in &picture.wires {
            let line = wire.line();
            let out_of_view = |node| Plate {
                node,
                outline: Rect::from_pos(wire.bounds.min).shrink(1.0),
                fill: Color32::TRANSPARENT,
                stroke: Stroke::NONE,
            };
            let [from, to] = [line.from, line.to.unwrap_or(line.from)]
                .map(|node| add(&mut graph, out_of_view(node)));
            // From the reader, since adding an edge walks all the others of its first node, and
            // an input may have thousands.
            graph.add_edge_custom(to, from, wire.clone(), |_| {});
        }
        graph
    }

    fn follow(
        &mut self,
        graph: &Graph,
        response: &Response,
        changes: &[GraphChange],
    ) -> Option<Gesture> {
        let node = |index: petgraph::graph::NodeIndex| graph.g()[index].payload().node;
        self.hovered = graph.hovered_node().map(node);
        let dragged = std::mem::replace(&mut self.dragged, graph.dragged_node().map(node));
        for change in changes {
            match change {
                GraphChange::NodeSelected { node: index } => {
                    return Some(Gesture::Selected(node(*index)));
                }
                GraphChange::NodeDoubleClicked { node: index } => {
                    return Some(Gesture::Opened(node(*index)));
                }
                _ => {}
            }
        }
        if response.drag_stopped()
            && let Some((from, to)) = dragged.zip(self.hovered)
            && from != to
        {
            return Some(Gesture::Joined { from, to });
        }
        response.clicked().then_some(Gesture::Cleared)
    }
}
