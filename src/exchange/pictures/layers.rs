//! Lays the dependency graph out in columns, with inputs left and outputs right.
//!
//! An edge that skips columns runs along a *trunk*, which has a slot of its own in each column
//! that it crosses, so that it passes between the nodes. All of a node's long edges share one.

use petgraph::graph::DiGraph;
use rustc_hash::{FxHashMap, FxHashSet};

use super::folding::{self, Group, View};
use super::slots::{self, Slot};
use super::{Line, LineStyle, NODE_HEIGHT, Point, Scene, SceneNode, curve, node_width};
use crate::model::{Kind, Model, Role, VariableId};

const MARGIN: f32 = 24.0;
const NODE_PITCH: f32 = NODE_HEIGHT + 20.0;
const TRUNK_PITCH: f32 = 7.0;
const NARROWEST_GAP: f32 = 50.0;
const WIDEST_GAP: f32 = 160.0;
const GAP_PER_SLOT: f32 = 2.0;

/// From what is read to what reads it. A variable's reading of its own old value is left out.
pub(super) fn edges(model: &Model, only_new: bool) -> Vec<(VariableId, VariableId, LineStyle)> {
    let around = |cycle: &'_ Vec<VariableId>| {
        cycle.iter().copied().zip(cycle.iter().copied().cycle().skip(1)).collect::<Vec<_>>()
    };
    let on_cycle: FxHashSet<_> = model.cycles.iter().flat_map(around).collect();
    let mut edges = Vec::new();
    for reader in model.declared() {
        for reads in model[reader].reads.chunk_by(|a, b| a.variable == b.variable) {
            let read = reads[0].variable;
            let is_new = reads.iter().any(|read| read.new);
            let style = if on_cycle.contains(&(reader, read)) {
                LineStyle::Cycle
            } else if is_new {
                LineStyle::New
            } else {
                LineStyle::Old
            };
            if is_new || !only_new && read != reader {
                edges.push((read, reader, style));
            }
        }
    }
    edges
}

/// A dependency between two of the nodes that are shown, by their positions.
#[derive(Clone, Copy)]
struct Edge {
    from: usize,
    to: usize,
    style: LineStyle,
}

/// A stretch of an edge or of a trunk, between two slots.
struct Piece {
    /// The node that the edge starts at.
    source: usize,
    start: usize,
    end: usize,
    style: LineStyle,
    /// The nodes that its edges end at.
    targets: Vec<usize>,
}

/// The edges of a column.
#[derive(Clone, Copy)]
struct Extent {
    left: f32,
    right: f32,
}

/// With `previous`, nodes stay where they were as far as they can.
pub fn dependencies(model: &Model, view: &View, previous: Option<&Scene>) -> Scene {
    let (shown, group_of) = folding::groups(model, view);
    let mut joined = indexmap::IndexMap::<_, LineStyle, rustc_hash::FxBuildHasher>::default();
    for (from, to, style) in edges(model, view.only_new) {
        if let Some((from, to)) = group_of[from.index()].zip(group_of[to.index()])
            && (from != to || style == LineStyle::Cycle)
        {
            let strongest = joined.entry((from, to)).or_insert(style);
            *strongest = style.max(*strongest);
        }
    }
    let edges: Vec<_> =
        joined.into_iter().map(|((from, to), style)| Edge { from, to, style }).collect();
    let mut slots = node_slots(&shown, &edges, previous);
    let pieces = lay_trunks(&mut slots, &edges);
    let mut by_column = slots::by_column(&slots);
    if previous.is_none() {
        start_order(&mut slots);
    }
    slots::arrange(&mut slots, &mut by_column);

    let top = slots.iter().map(|slot| slot.y).fold(f32::INFINITY, f32::min) - MARGIN - NODE_HEIGHT;
    let top = if previous.is_some() { top.min(0.0) } else { top };
    let extents = extents(&shown, &by_column);
    let remarks = remarks(model);
    let nodes = shown.iter().zip(&slots).map(|(group, slot)| {
        let Extent { left, right } = extents[slot.column];
        SceneNode {
            name: group.name.clone(),
            variables: group.variables.clone(),
            fold: group.fold.clone(),
            mode: None,
            role: group.role,
            centre: [(left + right) / 2.0, slot.y - top],
            width: right - left,
            remark: remarks.get(&*group.name).copied(),
        }
    });
    let lines = pieces.into_iter().map(|piece| {
        let [start, end] = [&slots[piece.start], &slots[piece.end]];
        let mut points =
            route(extents[start.column], start.y - top, extents[end.column], end.y - top);
        let ends_at_node = piece.end < shown.len();
        if !ends_at_node {
            points.push([extents[end.column].right, end.y - top]);
        }
        let to = ends_at_node.then_some(piece.end);
        Line {
            from: piece.source,
            to,
            points,
            style: piece.style,
            targets: piece.targets,
            label: None,
        }
    });
    let bottom = slots.iter().map(|slot| slot.y - top).fold(0.0, f32::max) + NODE_HEIGHT + MARGIN;
    Scene {
        nodes: nodes.collect(),
        lines: lines.collect(),
        size: [extents.last().map_or(0.0, |extent| extent.right) + 2.0 * MARGIN, bottom],
    }
}

fn node_slots(shown: &[Group], edges: &[Edge], previous: Option<&Scene>) -> Vec<Slot> {
    let earlier = previous.iter().flat_map(|scene| &scene.nodes);
    let heights: FxHashMap<_, _> = earlier.map(|node| (&*node.name, node.centre[1])).collect();
    let slots = shown.iter().zip(columns(shown, edges)).map(|(group, column)| {
        let y = heights.get(&*group.name).copied();
        Slot {
            is_pinned: y.is_some(),
            ..Slot::new(column, y.unwrap_or(group.variables[0].0 as f32), NODE_PITCH)
        }
    });
    slots.collect()
}

/// Adds the slots of the trunks, and joins all slots up.
fn lay_trunks(slots: &mut Vec<Slot>, edges: &[Edge]) -> Vec<Piece> {
    let mut pieces = Vec::new();
    // For a node and a column, the piece of its trunk that ends there.
    let mut trunks = FxHashMap::default();
    for &Edge { from, to, style } in edges {
        let mut start = from;
        for column in slots[from].column + 1..slots[to].column {
            let index = *trunks.entry((from, column)).or_insert_with(|| {
                pieces.push(Piece {
                    source: from,
                    start,
                    end: slots.len(),
                    style,
                    targets: Vec::new(),
                });
                slots.push(Slot::new(column, slots[from].y, TRUNK_PITCH));
                pieces.len() - 1
            });
            pieces[index].style = pieces[index].style.max(style);
            pieces[index].targets.push(to);
            start = pieces[index].end;
        }
        pieces.push(Piece { source: from, start, end: to, style, targets: vec![to] });
    }
    for &Piece { start, end, .. } in pieces.iter().filter(|piece| piece.start != piece.end) {
        slots::join(slots, start, end);
    }
    pieces
}

/// A fuller column has more lines leaving it, and so a wider gap after it.
fn extents(shown: &[Group], columns: &[Vec<usize>]) -> Vec<Extent> {
    let mut extents = Vec::new();
    let mut left = MARGIN;
    for column in columns {
        let variables = column.iter().filter_map(|slot| shown.get(*slot));
        let width = variables.map(|group| node_width(&group.name)).fold(0.0, f32::max);
        extents.push(Extent { left, right: left + width });
        left += width + (NARROWEST_GAP + GAP_PER_SLOT * column.len() as f32).min(WIDEST_GAP);
    }
    extents
}

fn remarks(model: &Model) -> FxHashMap<&str, &'static str> {
    let remarks = model.findings.iter().filter_map(|finding| match finding.problem.kind {
        Kind::LeftOrphan => Some((&*finding.subject, "reads nothing")),
        Kind::RightOrphan => Some((&*finding.subject, "unused")),
        _ => None,
    });
    remarks.collect()
}

/// The points of a line from one height in one column to another in another.
fn route(from: Extent, from_y: f32, to: Extent, to_y: f32) -> Vec<Point> {
    let is_forward = from.right < to.left;
    let corners = if is_forward {
        let middle = (from.right + to.left) / 2.0;
        [[from.right, from_y], [middle, from_y], [middle, to_y], [to.left - 6.0, to_y]]
    } else if from.left == to.left {
        let out = from.right + 30.0 + (from_y - to_y).abs().min(200.0) / 10.0;
        [
            [from.right, from_y + 5.0],
            [out, from_y + 12.0],
            [out, to_y - 12.0],
            [to.right, to_y - 5.0],
        ]
    } else {
        [
            [from.left, from_y + 7.0],
            [from.left - 50.0, from_y + 40.0],
            [to.right + 50.0, to_y + 40.0],
            [to.right, to_y + 7.0],
        ]
    };
    let pieces = if is_forward && (from_y - to_y).abs() < 0.5 { 1 } else { 12 };
    [corners[0]]
        .into_iter()
        .chain(curve(corners, pieces))
        .chain((is_forward).then_some([to.left, to_y]))
        .collect()
}

/// Each variable stands right of all that it reads, as far as circles allow.
fn columns(shown: &[Group], edges: &[Edge]) -> Vec<usize> {
    // Within a circle only new values decide the order; within one of those, the declarations do.
    let circle = component_ranks(shown.len(), edges.iter());
    let within =
        component_ranks(shown.len(), edges.iter().filter(|edge| edge.style != LineStyle::Old));
    let key = |node: usize| (circle[node], within[node], node);
    let counts = |&&Edge { from, to, style }: &&Edge| {
        key(from) < key(to) && (style != LineStyle::Old || circle[from] != circle[to])
    };
    let mut forward: Vec<_> = edges.iter().filter(counts).collect();
    forward.sort_by_key(|edge| key(edge.from));
    let mut columns: Vec<_> =
        shown.iter().map(|group| usize::from(group.role != Role::Monitored)).collect();
    for edge in forward {
        columns[edge.to] = columns[edge.to].max(columns[edge.from] + 1);
    }
    let is_read: FxHashSet<_> = edges.iter().map(|edge| edge.from).collect();
    let is_output = |node: &usize| shown[*node].role == Role::Controlled && !is_read.contains(node);
    let last = (0..shown.len())
        .map(|node| columns[node] + usize::from(!is_output(&node)))
        .max()
        .unwrap_or(0);
    for node in (0..shown.len()).filter(is_output) {
        columns[node] = last;
    }
    columns
}

/// For each node, the place of its strongly connected component in a topological order.
fn component_ranks<'a>(nodes: usize, edges: impl Iterator<Item = &'a Edge>) -> Vec<usize> {
    let mut graph = DiGraph::<(), ()>::new();
    for _ in 0..nodes {
        graph.add_node(());
    }
    graph.extend_with_edges(edges.map(|edge| (edge.from as u32, edge.to as u32)));
    let mut ranks = vec![0; nodes];
    for (rank, component) in petgraph::algo::kosaraju_scc(&graph).into_iter().rev().enumerate() {
        for node in component {
            ranks[node.index()] = rank;
        }
    }
    ranks
}

/// Depth first from the outputs, so that what belongs together starts together.
fn start_order(slots: &mut [Slot]) {
    let mut is_seen = vec![false; slots.len()];
    let mut height = 0.0;
    let mut pending: Vec<_> = (0..slots.len()).rev().collect();
    pending.sort_by_key(|slot| slots[*slot].sides[1].is_empty());
    while let Some(slot) = pending.pop() {
        if !std::mem::replace(&mut is_seen[slot], true) {
            height += if slots[slot].column == 0 { NODE_PITCH } else { 0.01 };
            slots[slot].y = height;
            pending.extend(slots[slot].sides[0].iter().rev());
        }
    }
}
