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
const SWEEPS: usize = 12;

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
            let (read, is_new) = (reads[0].variable, reads.iter().any(|read| read.new));
            let style = if on_cycle.contains(&(reader, read)) {
                LineStyle::Cycle
            } else if is_new {
                LineStyle::New
            } else {
                LineStyle::Old
            };
            edges.extend((is_new || !only_new && read != reader).then_some((read, reader, style)));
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

/// With `previous`, nodes stay where they were as far as they can.
pub fn dependencies(model: &Model, view: &View, previous: Option<&Scene>) -> Scene {
    let shown: Vec<_> =
        model.declared().filter(|id| view.shown.get(id.index()) != Some(&false)).collect();
    let index_of = |id: VariableId| shown.binary_search(&id).ok();
    let edges = edges(model, view.only_new)
        .into_iter()
        .filter_map(|(from, to, style)| Some((index_of(from)?, index_of(to)?, style)));
    let edges: Vec<_> = edges.collect();
    let earlier: FxHashMap<_, _> = previous
        .iter()
        .flat_map(|scene| &scene.nodes)
        .map(|node| (&*node.name, node.centre[1]))
        .collect();
    let slot = |(id, column): (&VariableId, usize)| {
        let y = earlier.get(&*model[*id].name).copied();
        Slot {
            column,
            y: y.unwrap_or(id.0 as f32),
            pitch: NODE_PITCH,
            sides: Default::default(),
            is_pinned: y.is_some(),
        }
    };
    let mut slots: Vec<_> = shown.iter().zip(columns(model, &shown, &edges)).map(slot).collect();

    // Each piece joins two slots of one edge or trunk: its node, the two slots, and its style.
    let (mut pieces, mut trunks) =
        (Vec::<(usize, usize, usize, LineStyle)>::new(), FxHashMap::<_, (usize, usize)>::default());
    for &(from, to, style) in &edges {
        let mut last = from;
        for column in slots[from].column + 1..slots[to].column {
            let (next, piece) = *trunks.entry((from, column)).or_insert_with(|| {
                slots.push(Slot {
                    column,
                    y: slots[from].y,
                    pitch: TRUNK_PITCH,
                    sides: Default::default(),
                    is_pinned: false,
                });
                pieces.push((from, last, slots.len() - 1, style));
                (slots.len() - 1, pieces.len() - 1)
            });
            (last, pieces[piece].3) = (next, pieces[piece].3.max(style));
        }
        pieces.push((from, last, to, style));
    }
    for &(_, left, right, _) in pieces.iter().filter(|piece| piece.1 != piece.2) {
        let is_forward = slots[left].column < slots[right].column;
        slots[left].sides[usize::from(is_forward)].push(right);
        slots[right].sides[usize::from(!is_forward)].push(left);
    }
    let mut by_column =
        vec![Vec::new(); slots.iter().map(|slot| slot.column + 1).max().unwrap_or(0)];
    slots.iter().enumerate().for_each(|(index, slot)| by_column[slot.column].push(index));
    if previous.is_none() {
        start_order(&mut slots);
    }
    arrange(&mut slots, &mut by_column);

    let top = slots.iter().map(|slot| slot.y).fold(f32::INFINITY, f32::min) - MARGIN - NODE_HEIGHT;
    let top = if previous.is_some() { top.min(0.0) } else { top };
    let width_of = |slot: &usize| shown.get(*slot).map_or(0.0, |id| node_width(&model[*id].name));
    let (mut spans, mut right) = (Vec::new(), MARGIN);
    for column in &by_column {
        let width = column.iter().map(width_of).fold(0.0, f32::max);
        spans.push((right, right + width));
        right += width + (50.0 + 2.0 * column.len() as f32).min(160.0);
    }
    let remarks = model.findings.iter().filter_map(|finding| match finding.problem.kind {
        Kind::LeftOrphan => Some((&*finding.subject, "left orphan")),
        Kind::RightOrphan => Some((&*finding.subject, "right orphan")),
        _ => None,
    });
    let remarks: FxHashMap<_, _> = remarks.collect();
    let nodes = shown.iter().zip(&slots).map(|(&variable, slot)| {
        let ((left, right), name) = (spans[slot.column], &model[variable].name);
        let (centre, remark) =
            ([(left + right) / 2.0, slot.y - top], remarks.get(&**name).copied());
        SceneNode {
            name: name.clone(),
            variable,
            mode: None,
            role: model[variable].role,
            centre,
            width: right - left,
            remark,
        }
    });
    let lines = pieces.iter().map(|&(from, a, b, style)| {
        let ends = [a, b].map(|slot| (spans[slots[slot].column], slots[slot].y - top));
        let mut points = route(ends);
        points.extend((b >= shown.len()).then_some([ends[1].0.1, ends[1].1]));
        Line { from, to: (b < shown.len()).then_some(b), points, style, rows: Vec::new() }
    });
    let bottom = slots.iter().map(|slot| slot.y - top).fold(0.0, f32::max) + NODE_HEIGHT + MARGIN;
    Scene {
        nodes: nodes.collect(),
        lines: lines.collect(),
        size: [spans.last().map_or(0.0, |span| span.1) + 2.0 * MARGIN, bottom],
    }
}

/// Each end is a column's left and right edges, and a height.
fn route(
    [((from_left, from_right), from_y), ((to_left, to_right), to_y)]: [((f32, f32), f32); 2],
) -> Vec<Point> {
    let corners = if from_right < to_left {
        let middle = (from_right + to_left) / 2.0;
        [[from_right, from_y], [middle, from_y], [middle, to_y], [to_left - 6.0, to_y]]
    } else if from_left == to_left {
        let out = from_right + 30.0 + (from_y - to_y).abs().min(200.0) / 10.0;
        [
            [from_right, from_y + 5.0],
            [out, from_y + 12.0],
            [out, to_y - 12.0],
            [to_right, to_y - 5.0],
        ]
    } else {
        [
            [from_left, from_y + 7.0],
            [from_left - 50.0, from_y + 40.0],
            [to_right + 50.0, to_y + 40.0],
            [to_right, to_y + 7.0],
        ]
    };
    let pieces = if from_right < to_left && (from_y - to_y).abs() < 0.5 { 1 } else { 12 };
    [corners[0]]
        .into_iter()
        .chain(curve(corners, pieces))
        .chain((from_right < to_left).then_some([to_left, to_y]))
        .collect()
}

/// Each variable stands right of all that it reads, as far as circles allow.
fn columns(model: &Model, shown: &[VariableId], edges: &[(usize, usize, LineStyle)]) -> Vec<usize> {
    let graph_of = |wanted: &dyn Fn(&(usize, usize, LineStyle)) -> bool| {
        let mut graph = DiGraph::<(), ()>::new();
        for _ in shown {
            graph.add_node(());
        }
        graph.extend_with_edges(
            edges
                .iter()
                .filter(|edge| wanted(edge))
                .map(|(from, to, _)| (*from as u32, *to as u32)),
        );
        graph
    };
    let places = |graph| {
        let mut place = vec![0; shown.len()];
        for (index, group) in petgraph::algo::kosaraju_scc(&graph).into_iter().rev().enumerate() {
            group
                .into_iter()
                .for_each(|node: petgraph::graph::NodeIndex| place[node.index()] = index);
        }
        place
    };
    // Within a circle only new values decide the order; within one of those, the declarations do.
    let circle = places(graph_of(&|_| true));
    let within = places(graph_of(&|edge| edge.2 != LineStyle::Old));
    let key = |node: usize| (circle[node], within[node], node);
    let counts = |&&(from, to, style): &&(usize, usize, LineStyle)| {
        key(from) < key(to) && (style != LineStyle::Old || circle[from] != circle[to])
    };
    let mut forward: Vec<_> = edges.iter().filter(counts).collect();
    forward.sort_by_key(|edge| key(edge.0));
    let mut columns: Vec<_> =
        shown.iter().map(|id| usize::from(model[*id].role != Role::Monitored)).collect();
    forward.iter().for_each(|&&(from, to, _)| columns[to] = columns[to].max(columns[from] + 1));
    let is_read: FxHashSet<_> = edges.iter().map(|(from, ..)| *from).collect();
    let is_output =
        |node: &usize| model[shown[*node]].role == Role::Controlled && !is_read.contains(node);
    let last = (0..shown.len())
        .map(|node| columns[node] + usize::from(!is_output(&node)))
        .max()
        .unwrap_or(0);
    (0..shown.len()).filter(is_output).for_each(|node| columns[node] = last);
    columns
}

/// Depth first from the outputs, so that what belongs together starts together.
fn start_order(slots: &mut [Slot]) {
    let (mut is_seen, mut height) = (vec![false; slots.len()], 0.0);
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
        let (side, count) = (sweep % 2, columns.len());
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

/// Moves the slots of a column, in order, as little as it takes for them not to overlap.
fn spread(slots: &mut [Slot], column: &[usize]) {
    // Runs of slots that touch: how many, their weight, and the weighted sum of where each wants the run.
    let (mut runs, mut offsets, mut offset) = (Vec::<(usize, f32, f32)>::new(), Vec::new(), 0.0);
    for &slot in column {
        offset += slots[slot].pitch / 2.0;
        offsets.push(offset);
        let weight = if slots[slot].is_pinned { 1000.0 } else { 1.0 };
        let mut run = (1, weight, weight * (slots[slot].y - offset));
        while let Some(earlier) = runs.pop_if(|earlier| earlier.2 / earlier.1 > run.2 / run.1) {
            run = (earlier.0 + run.0, earlier.1 + run.1, earlier.2 + run.2);
        }
        runs.push(run);
        offset += slots[slot].pitch / 2.0;
    }
    let bases =
        runs.iter().flat_map(|&(count, weight, sum)| std::iter::repeat_n(sum / weight, count));
    column
        .iter()
        .zip(offsets)
        .zip(bases)
        .for_each(|((slot, offset), base)| slots[*slot].y = base + offset);
}
