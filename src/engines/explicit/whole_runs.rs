//! Goals on whole runs, on the graph of single states. It suits a system that has few states but
//! an intricate set of them, such as one with a queue.

use petgraph::Direction;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::NodeIndex;
use petgraph::visit::{EdgeFiltered, EdgeRef};

use super::Explicit;
use super::graph::{Edge, Graph, Marks};
use crate::engines::Options;
use crate::engines::task::GaveUp;
use crate::engines::whole_runs::{FairCycle, Found, Kind, Trap, WholeRuns};
use crate::work::Control;

impl WholeRuns for Explicit {
    fn takes_free_variables(&self) -> bool {
        false
    }

    /// There is one exactly if some strongly connected part of the pending states has, for each
    /// condition, a step inside it that meets it.
    fn fair_cycle(
        &self,
        problem: &mut FairCycle,
        options: &Options,
        control: &Control,
    ) -> Result<Found, GaveUp> {
        let mut watched: Vec<_> = problem.transitions.targets.iter().map(|it| it.step).collect();
        watched[0] = problem.is_pending();
        let graph = Graph::new(&mut problem.transitions, &watched, options, control)?;
        let every_mark = Marks::MAX >> (Marks::BITS as usize - watched.len());
        let pending = EdgeFiltered::from_fn(&graph.steps, |edge| edge.weight() & 1 == 1);
        let mut parts = vec![0; graph.steps.node_count()];
        for (part, states) in kosaraju_scc(&pending).into_iter().enumerate() {
            for state in states {
                parts[state.index()] = part;
            }
        }
        let is_inside = |edge: Edge| {
            edge.weight() & 1 == 1 && parts[edge.source().index()] == parts[edge.target().index()]
        };
        let mut met = vec![0; parts.len()];
        for edge in graph.steps.edge_references().filter(|edge| is_inside(*edge)) {
            met[parts[edge.source().index()]] |= edge.weight();
        }
        if !met.contains(&every_mark) {
            return Ok(Found::Nothing);
        } else if problem.is_rough {
            return Ok(Found::Something);
        }
        let (mut path, anchor) = graph.path_to(|state| met[parts[state.index()]] == every_mark);
        let loop_start = path.frames.len();
        let (mut state, mut missing) = (anchor, every_mark);
        while missing != 0 || state != anchor {
            let is_wanted = |edge: Edge| {
                edge.weight() & missing != 0 || missing == 0 && edge.target() == anchor
            };
            for edge in graph.route([state].into_iter(), is_inside, is_wanted) {
                path.frames.push(graph.frame(edge));
                missing &= !edge.weight();
                state = edge.target();
            }
        }
        if !graph.stores_every_register() {
            // An input that flips is back where it was only after the second time round.
            path.frames.extend_from_within(loop_start..);
        }
        Ok(Found::Path { path, loop_start: Some(loop_start) })
    }

    fn trap(
        &self,
        problem: &mut Trap,
        options: &Options,
        control: &Control,
    ) -> Result<Found, GaveUp> {
        let graph = Graph::new(&mut problem.transitions, &problem.kinds, options, control)?;
        let is_free = if problem.is_time_lock {
            unlocked(&graph)
        } else {
            safe(&graph, problem.has_ranges())
        };
        Ok(if !is_free.contains(&false) {
            Found::Nothing
        } else if problem.is_rough {
            Found::Something
        } else {
            Found::Path { path: graph.path_to(|state| !is_free[state.index()]).0, loop_start: None }
        })
    }
}

/// For each state, whether time surely passes there, or the assumptions do not let it.
fn unlocked(graph: &Graph) -> Vec<bool> {
    let is_unlocked = |state: NodeIndex| {
        !has(graph.steps[state], Kind::AssumedHoming) || graph.steps.edges(state).any(surely_homes)
    };
    graph.steps.node_indices().map(is_unlocked).collect()
}

/// For each state, whether there is a sure way from it to the predicate.
fn safe(graph: &Graph, has_ranges: bool) -> Vec<bool> {
    let steps = &graph.steps;
    // For each state in which waiting is a way: how many of its telling ticks may yet lead astray.
    let mut doubts = Vec::new();
    let mut pending = Vec::new();
    for state in steps.node_indices() {
        let may_wait = has_ranges && !has(steps[state], Kind::ForbiddenTick);
        let ticks =
            steps.edges(state).filter(|edge| has(*edge.weight(), Kind::TellingTick)).count();
        doubts.push(if may_wait { ticks } else { usize::MAX });
        if may_wait && ticks == 0
            || has(steps[state], Kind::Home)
            || steps.edges(state).any(surely_homes)
        {
            pending.push(state);
        }
    }
    let mut is_safe = vec![false; steps.node_count()];
    while let Some(state) = pending.pop() {
        if std::mem::replace(&mut is_safe[state.index()], true) {
            continue;
        }
        for edge in steps.edges_directed(state, Direction::Incoming) {
            let doubts = &mut doubts[edge.source().index()];
            *doubts -= usize::from(has(*edge.weight(), Kind::TellingTick));
            if *doubts == 0 || has(*edge.weight(), Kind::Sure) {
                pending.push(edge.source());
            }
        }
    }
    is_safe
}

fn surely_homes(edge: Edge) -> bool {
    has(*edge.weight(), Kind::Homing) && has(*edge.weight(), Kind::Sure)
}

fn has(marks: Marks, kind: Kind) -> bool {
    marks >> kind as usize & 1 == 1
}
