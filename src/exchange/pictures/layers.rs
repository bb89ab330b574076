//! Lays the dependency graph out in columns, with inputs left and outputs right.
//!
//! An edge that skips columns runs along a *trunk*, which has a slot of its own in each column
//! that it crosses, so that it passes between the nodes. All of a node's long edges share one.

use petgraph::graph::DiGraph;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Line, LineStyle, NODE_HEIGHT, Point, Scene, SceneNode, curve, node_width};
use crate::model::{Kind, Model, Role, VariableId};

const MARGIN: f32 = 24.0;
const NODE_PITCH: f32 = NODE_HEIGHT + 20.0;
const TRUNK_PITCH: f32 = 7.0;
const NARROWEST_GAP: f32 = 50.0;
const WIDEST_GAP: f32 = 160.0;
const GAP_PER_SLOT: f32 = 2.0;
const SWEEPS: usize = 12;
/// How many times harder a node that was there before is to move than a new one.
const PINNED_WEIGHT: f32 = 1000.0;

/// Which part of the dependency graph to lay out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    pub only_new: bool,
    /// For each declared variable, whether to show it; all, if this is empty.
    pub shown: Vec<bool>,
}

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

/// A node, or a trunk's place in a column.
struct Slot {
    column: usize,
    y: f32,
    pitch: f32,
    /// The slots that it is joined to, on its left and on its right.
    sides: [Vec<usize>; 2],
    is_pinned: bool,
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
}

/// The edges of a column.
#[derive(Clone, Copy)]
struct Extent {
    left: f32,
    right: f32,
}

/// With `previous`, nodes stay where they were as far as they can.
pub fn dependencies(model: &Model, view: &View, previous: Option<&Scene>) -> Scene {
    let shown: Vec<_> =
        model.declared().filter(|id| view.shown.get(id.index()) != Some(&false)).collect();
    let index_of = |id: VariableId| shown.binary_search(&id).ok();
    let edges: Vec<_> = edges(model, view.only_new)
        .into_iter()
        .filter_map(|(from, to, style)| {
            Some(Edge { from: index_of(from)?, to: index_of(to)?, style })
        })
        .collect();
    let mut slots = node_slots(model, &shown, &edges, previous);
    let pieces = lay_trunks(&mut slots, &edges);
    let mut by_column =
        vec![Vec::new(); slots.iter().map(|slot| slot.column + 1).max().unwrap_or(0)];
    for (index, slot) in slots.iter().enumerate() {
        by_column[slot.column].push(index);
    }
    if previous.is_none() {
        start_order(&mut slots);
    }
    arrange(&mut slots, &mut by_column);

    let top = slots.iter().map(|slot| slot.y).fold(f32::INFINITY, f32::min) - MARGIN - NODE_HEIGHT;
    let top = if previous.is_some() { top.min(0.0) } else { top };
    let extents = extents(model, &shown, &by_column);
    let remarks = remarks(model);
    let nodes = shown.iter().zip(&slots).map(|(&variable, slot)| {
        let Extent { left, right } = extents[slot.column];
        let name = &model[variable].name;
        SceneNode {
            name: name.clone(),
            variable,
            mode: None,
            role: model[variable].role,
            centre: [(left + right) / 2.0, slot.y - top],
            width: right - left,
            remark: remarks.get(&**name).copied(),
        }
    });
    let lines = pieces.iter().map(|piece| {
        let [start, end] = [&slots[piece.start], &slots[piece.end]];
        let mut points =
            route(extents[start.column], start.y - top, extents[end.column], end.y - top);
        let ends_at_node = piece.end < shown.len();
        if !ends_at_node {
            points.push([extents[end.column].right, end.y - top]);
        }
        let to = ends_at_node.then_some(piece.end);
        Line { from: piece.source, to, points, style: piece.style, rows: Vec::new() }
    });
    let bottom = slots.iter().map(|slot| slot.y - top).fold(0.0, f32::max) + NODE_HEIGHT + MARGIN;
    Scene {
        nodes: nodes.collect(),
        lines: lines.collect(),
        size: [extents.last().map_or(0.0, |extent| extent.right) + 2.0 * MARGIN, bottom],
    }
}

fn node_slots(
    model: &Model,
    shown: &[VariableId],
    edges: &[Edge],
    previous: Option<&Scene>,
) -> Vec<Slot> {
    let earlier = previous.iter().flat_map(|scene| &scene.nodes);
    let heights: FxHashMap<_, _> = earlier.map(|node| (&*node.name, node.centre[1])).collect();
    let slots = shown.iter().zip(columns(model, shown, edges)).map(|(id, column)| {
        let y = heights.get(&*model[*id].name).copied();
        Slot {
            column,
            y: y.unwrap_or(id.0 as f32),
            pitch: NODE_PITCH,
            sides: Default::default(),
            is_pinned: y.is_some(),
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
                pieces.push(Piece { source: from, start, end: slots.len(), style });
                slots.push(Slot {
                    column,
                    y: slots[from].y,
                    pitch: TRUNK_PITCH,
                    sides: Default::default(),
                    is_pinned: false,
                });
                pieces.len() - 1
            });
            pieces[index].style = pieces[index].style.max(style);
            start = pieces[index].end;
        }
        pieces.push(Piece { source: from, start, end: to, style });
    }
    for &Piece { start, end, .. } in pieces.iter().filter(|piece| piece.start != piece.end) {
        let is_forward = slots[start].column < slots[end].column;
        slots[start].sides[usize::from(is_forward)].push(end);
        slots[end].sides[usize::from(!is_forward)].push(start);
    }
    pieces
}

/// A fuller column has more lines leaving it, and so a wider gap after it.
fn extents(model: &Model, shown: &[VariableId], columns: &[Vec<usize>]) -> Vec<Extent> {
    let mut extents = Vec::new();
    let mut left = MARGIN;
    for column in columns {
        let variables = column.iter().filter_map(|slot| shown.get(*slot));
        let width = variables.map(|id| node_width(&model[*id].name)).fold(0.0, f32::max);
        extents.push(Extent { left, right: left + width });
        left += width + (NARROWEST_GAP + GAP_PER_SLOT * column.len() as f32).min(WIDEST_GAP);
    }
    extents
}

fn remarks(model: &Model) -> FxHashMap<&str, &'static str> {
    let remarks = model.findings.iter().filter_map(|finding| match finding.problem.kind {
        Kind::LeftOrphan => Some((&*finding.subject, "left orphan")),
        Kind::RightOrphan => Some((&*finding.subject, "right orphan")),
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
fn columns(model: &Model, shown: &[VariableId], edges: &[Edge]) -> Vec<usize> {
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
        shown.iter().map(|id| usize::from(model[*id].role != Role::Monitored)).collect();
    for edge in forward {
        columns[edge.to] = columns[edge.to].max(columns[edge.from] + 1);
    }
    let is_read: FxHashSet<_> = edges.iter().map(|edge| edge.from).collect();
    let is_output =
        |node: &usize| model[shown[*node]].role == Role::Controlled && !is_read.contains(node);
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

/// Sweeps to and fro, drawing each slot towards its neighbours in the column just placed.
fn arrange(slots: &mut [Slot], columns: &mut [Vec<usize>]) {
    for sweep in 0..SWEEPS {
        let side = sweep % 2;
        let count = columns.len();
        for index in (0..count).map(|index| if side == 0 { index } else { count - 1 - index }) {
            for &slot in &columns[index] {
                // A node with many neighbours is everywhere, and so says little about where to be.
                let pulls = slots[slot].sides[side].iter().map(|other| {
                    (slots[*other].y, (slots[*other].sides[1 - side].len().max(1) as f32).powi(-2))
                });
                let (sum, weight) = pulls.fold((0.0, 0.0), |(sum, total), (y, weight)| {
                    (sum + y * weight, total + weight)
                });
                if weight > 0.0 && !slots[slot].is_pinned {
                    slots[slot].y = sum / weight;
                }
            }
            columns[index].sort_by(|a, b| slots[*a].y.total_cmp(&slots[*b].y));
            spread(slots, &columns[index]);
        }
    }
}

/// Slots that touch, and so move as one.
struct Block {
    slots: usize,
    weight: f32,
    /// The weighted sum of where each of them wants the column to start.
    pull: f32,
}

impl Block {
    fn base(&self) -> f32 {
        self.pull / self.weight
    }
}

/// Moves the slots of a column, in order, as little as it takes for them not to overlap. This is
/// isotonic regression, by pooling adjacent violators.
fn spread(slots: &mut [Slot], column: &[usize]) {
    let mut blocks = Vec::<Block>::new();
    let mut offsets = Vec::new();
    let mut offset = 0.0;
    for &slot in column {
        offset += slots[slot].pitch / 2.0;
        offsets.push(offset);
        let weight = if slots[slot].is_pinned { PINNED_WEIGHT } else { 1.0 };
        let mut block = Block { slots: 1, weight, pull: weight * (slots[slot].y - offset) };
        while let Some(earlier) = blocks.pop_if(|earlier| earlier.base() > block.base()) {
            block.slots += earlier.slots;
            block.weight += earlier.weight;
            block.pull += earlier.pull;
        }
        blocks.push(block);
        offset += slots[slot].pitch / 2.0;
    }
    let bases = blocks.iter().flat_map(|block| std::iter::repeat_n(block.base(), block.slots));
    for ((slot, offset), base) in column.iter().zip(offsets).zip(bases) {
        slots[*slot].y = base + offset;
    }
}
