//! Every reachable state and step of a system, with the watched terms that each step meets.

use std::collections::VecDeque;

use indexmap::IndexSet;
use petgraph::graph::{DiGraph, EdgeReference, NodeIndex};
use petgraph::visit::EdgeRef;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::steps::{State, Step, Stepper};
use crate::circuit::LANES;
use crate::engines::Options;
use crate::engines::task::GaveUp;
use crate::model::Term;
use crate::system::{Frame, Path, Transitions};
use crate::work::Control;

/// What a state or a step takes, with its share of the tables.
const BYTES_PER_ITEM: usize = 64;

/// A bit for each watched term.
pub type Marks = u64;

/// A step of a [`Graph`].
pub type Edge<'a> = EdgeReference<'a, Marks>;

/// A step has the marks of the terms that it meets. A state has those that some move from it would
/// meet, whether or not that step exists.
pub struct Graph {
    pub steps: DiGraph<Marks, Marks>,
    stepper: Stepper,
    /// The starts come first.
    states: IndexSet<State, FxBuildHasher>,
    start_count: usize,
}

impl Graph {
    pub fn new(
        transitions: &mut Transitions,
        watched: &[Term],
        options: &Options,
        control: &Control,
    ) -> Result<Graph, GaveUp> {
        if watched.len() > Marks::BITS as usize {
            return Err(GaveUp("there are too many conditions on a fair run".into()));
        }
        let most = options.memory_per_engine() / BYTES_PER_ITEM;
        let stepper = Stepper::new(transitions, watched, control);
        let mut states =
            stepper.starts(most, control).ok_or_else(|| GaveUp::out_of_memory(options))?;
        let start_count = states.len();
        let mut steps = DiGraph::<Marks, Marks>::new();
        let mut first = 0;
        while first < states.len() {
            let batch: Vec<_> = states.as_slice()[first..].iter().take(LANES).cloned().collect();
            let mut offered = vec![0; batch.len()];
            let mut taken = FxHashSet::default();
            let is_whole = stepper.try_every_move(batch.iter(), |step| {
                for (position, &bit) in stepper.watched.iter().enumerate() {
                    for lane in step.tried(bit) {
                        offered[lane] |= 1 << position;
                    }
                }
                for (lane, state) in step.successors() {
                    let (target, _) = states.insert_full(state);
                    taken.insert((first + lane, target, marks(&stepper, &step, lane)));
                }
                states.len() + steps.edge_count() + taken.len() <= most && !control.is_over()
            });
            if !is_whole {
                return Err(GaveUp::out_of_memory(options));
            }
            while steps.node_count() < states.len() {
                steps.add_node(0);
            }
            for (source, target, marks) in taken {
                steps.add_edge(NodeIndex::new(source), NodeIndex::new(target), marks);
            }
            for marks in offered {
                steps[NodeIndex::new(first)] = marks;
                first += 1;
            }
        }
        Ok(Graph { steps, stepper, states, start_count })
    }

    pub fn stores_every_register(&self) -> bool {
        self.stepper.unread.is_empty()
    }

    /// A shortest path from a start to one of `targets`, which must hold a state, and its end.
    pub fn path_to(&self, is_target: impl Fn(NodeIndex) -> bool) -> (Path, NodeIndex) {
        let starts = (0..self.start_count).map(NodeIndex::new);
        let (start, edges) = match starts.clone().find(|start| is_target(*start)) {
            Some(start) => (start, Vec::new()),
            None => {
                let edges = self.route(starts, |_| true, |edge| is_target(edge.target()));
                (edges[0].source(), edges)
            }
        };
        let frames = edges.iter().map(|edge| self.frame(*edge)).collect();
        let end = edges.last().map_or(start, |edge| edge.target());
        (Path { start: self.stepper.values(&self.states[start.index()]), frames }, end)
    }

    /// The fewest allowed steps from one of `sources` that end with a wanted one. There must be such.
    pub fn route(
        &self,
        sources: impl Iterator<Item = NodeIndex>,
        is_allowed: impl Fn(Edge) -> bool,
        is_wanted: impl Fn(Edge) -> bool,
    ) -> Vec<Edge<'_>> {
        let mut pending: VecDeque<_> = sources.collect();
        let mut arrivals: FxHashMap<_, _> = pending.iter().map(|source| (*source, None)).collect();
        while let Some(state) = pending.pop_front() {
            for edge in self.steps.edges(state).filter(|edge| is_allowed(*edge)) {
                if is_wanted(edge) {
                    let before = |edge: &Edge| arrivals[&edge.source()];
                    let mut route: Vec<_> = std::iter::successors(Some(edge), before).collect();
                    route.reverse();
                    return route;
                }
                arrivals.entry(edge.target()).or_insert_with(|| {
                    pending.push_back(edge.target());
                    Some(edge)
                });
            }
        }
        unreachable!("a route is asked for only where there is one")
    }

    /// What the environment picks in a step. Few are ever needed, so it is found again.
    pub fn frame(&self, edge: Edge) -> Frame {
        let [source, target] = [edge.source(), edge.target()].map(|it| &self.states[it.index()]);
        let mut frame = Frame::default();
        self.stepper.try_every_move([source].into_iter(), |step| {
            frame = step.frame(0);
            !step.successors().any(|(_, state)| state == *target)
                || marks(&self.stepper, &step, 0) != *edge.weight()
        });
        frame
    }
}

fn marks(stepper: &Stepper, step: &Step, lane: usize) -> Marks {
    stepper.watched.iter().rfold(0, |marks, bit| marks << 1 | Marks::from(step.is_set(*bit, lane)))
}
