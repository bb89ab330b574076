//! A plain breadth-first search over the interpreter: the yardstick that tests hold engines to.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Input, Interpreter, Machine, start_with};
use crate::model::{
    Bounds, Domain, Evaluator, Kind, Op, Predicate, Rewrite, Role, Term, Terms, VariableId,
};

/// A range with no more values than this is tried value by value.
const FEW_VALUES: u64 = 64;

/// The whole state graph. Its first states are the starts.
pub struct StateGraph {
    /// Clocks are held a little above the largest number that they are set beside.
    pub states: IndexSet<Vec<i64>, FxBuildHasher>,
    /// For each start, the goals that it meets.
    pub starts: Vec<Vec<usize>>,
    pub edges: Vec<Vec<Edge>>,
    /// For each goal, the fewest steps that reach it.
    pub shortest: Vec<Option<usize>>,
    pub faults: BTreeSet<(Kind, VariableId)>,
}

/// One step of the graph.
pub struct Edge {
    pub input: Input,
    pub target: usize,
    /// The goals that the step, or the state after it, meets.
    pub goals: Vec<usize>,
}

/// Gives up, with `None`, after attempting `most_steps` steps.
pub fn explore(
    machine: &Arc<Machine>,
    goals: &[Predicate],
    most_steps: usize,
) -> Option<StateGraph> {
    let open: Vec<_> = machine.open_variables().collect();
    let mut counts = open.iter().map(|id| machine[*id].bounds().count());
    counts.try_fold(1, u64::checked_mul).filter(|count| *count <= most_steps as u64)?;
    explore_from(machine, &starts(machine, &open), goals, most_steps)
}

/// Every start that the assumptions allow, where the `open` variables may have any value.
pub fn starts(machine: &Machine, open: &[VariableId]) -> Vec<Vec<i64>> {
    let mut settings = vec![Vec::new()];
    for &id in open {
        let with_each_value = |so_far: Vec<_>| {
            machine[id].bounds().values().map(move |it| [&so_far[..], &[(id, it)]].concat())
        };
        settings = settings.into_iter().flat_map(with_each_value).collect();
    }
    settings.iter().filter_map(|it| start_with(machine, machine.initial(), it).ok()).collect()
}

/// As [`explore`], from each of `starts`.
pub fn explore_from(
    machine: &Arc<Machine>,
    starts: &[Vec<i64>],
    goals: &[Predicate],
    most_steps: usize,
) -> Option<StateGraph> {
    // The margin keeps the yardstick from resting on the caps being tight.
    let (caps, margin) = (machine.caps(), 1);
    let longest_wait = if machine.is_timed() { caps.elapsed + margin } else { 0 };
    let events: Vec<_> = machine.declared().filter(|id| machine[*id].is_event()).collect();
    let mut interpreter = Interpreter::new(machine);
    let mut graph = StateGraph {
        shortest: vec![None; goals.len()],
        states: starts.iter().cloned().collect(),
        starts: Vec::new(),
        edges: Vec::new(),
        faults: BTreeSet::new(),
    };
    for start in &graph.states {
        interpreter.jump_to(start, 0);
        let is_met = |goal: &usize| !goals[*goal].two_state && interpreter.holds(goals[*goal]);
        let met: Vec<_> = (0..goals.len()).filter(is_met).collect();
        for &goal in &met {
            graph.shortest[goal] = Some(0);
        }
        graph.starts.push(met);
        graph.faults.extend(interpreter.last_step().faults.iter().map(|it| (it.kind, it.variable)));
    }
    let mut depths = vec![0; graph.starts.len()];
    let mut targets = FxHashMap::default();
    let mut attempts = 0;
    while let Some(state) = graph.states.get_index(graph.edges.len()).cloned() {
        let (depth, mut edges) = (depths[graph.edges.len()] + 1, Vec::new());
        interpreter.jump_to(&state, 0);
        let mut inputs: Vec<_> = (1..=longest_wait).take(most_steps).map(Input::Wait).collect();
        for id in machine.with_role(Role::Monitored) {
            let from = state[id.index()];
            let values = targets
                .entry((id, from))
                .or_insert_with(|| values_to_try(machine, id, from, most_steps));
            inputs.extend(values.iter().map(|value| Input::Set(id, *value)));
        }
        attempts += inputs.len();
        if attempts >= most_steps {
            return None;
        }
        for input in inputs {
            interpreter.each_outcome(input, |step| {
                let mut next = step.new_values().to_vec();
                for &event in &events {
                    next[event.index()] = 0;
                }
                for clock in machine.with_role(Role::Clock) {
                    next[clock.index()] = next[clock.index()].min(caps.of(clock) + margin);
                }
                let (target, is_new) = graph.states.insert_full(next);
                if is_new {
                    depths.push(depth);
                }
                let met: Vec<_> =
                    (0..goals.len()).filter(|goal| step.holds(goals[*goal])).collect();
                for &goal in &met {
                    graph.shortest[goal].get_or_insert(depth);
                }
                graph
                    .faults
                    .extend(step.last_step().faults.iter().map(|it| (it.kind, it.variable)));
                edges.push(Edge { input, target, goals: met });
            });
        }
        graph.edges.push(edges);
    }
    Some(graph)
}

/// The values of an input, less those ruled out by an assumption on that input alone.
fn values_to_try(machine: &Machine, id: VariableId, from: i64, most: usize) -> Vec<i64> {
    let limits =
        machine.constraints().map(|assumption| assumption.predicate).filter(|it| it.two_state);
    let is_about_input = |limit: &Predicate| {
        machine.terms.variables([limit.term]) == [id]
            && !machine.program.reads_time(&machine.terms, limit.term)
    };
    let (limits, mut evaluator) =
        (limits.filter(is_about_input).collect::<Vec<_>>(), Evaluator::default());
    let is_allowed = |to: &i64| {
        evaluator.forget();
        let read = |op| if let Op::New(_) = op { *to } else { from };
        limits.iter().all(|limit| evaluator.holds(&machine.terms, limit.term, &read))
    };
    let ranges = hopeful_ranges(machine, &limits, from, machine[id].bounds());
    ranges.flat_map(|range| range.values()).filter(is_allowed).take(most).collect()
}

/// The parts of `whole` that bounds alone do not rule out. Trying every value from every value
/// would take most of the time for a wide, slow input.
fn hopeful_ranges(
    machine: &Machine,
    limits: &[Predicate],
    from: i64,
    whole: Bounds,
) -> impl Iterator<Item = Bounds> {
    let is_ruled_out = move |range: Bounds| {
        let read = |terms: &mut Terms, op| match op {
            Op::New(_) => Some(terms.leaf(op, Domain::number(range))),
            Op::Old(_) => Some(terms.constant(from)),
            _ => None,
        };
        let (scratch, mut rewrite) = (&mut Terms::default(), Rewrite::default());
        limits
            .iter()
            .any(|it| rewrite.apply(Some(&machine.terms), scratch, it.term, read) == Term::FALSE)
    };
    let mut pending = vec![whole];
    std::iter::from_fn(move || {
        loop {
            let range = pending.pop()?;
            if range.count() <= FEW_VALUES {
                return Some(range);
            } else if !is_ruled_out(range) {
                let middle = range.low + (range.high - range.low) / 2;
                pending
                    .extend([Bounds::new(middle + 1, range.high), Bounds::new(range.low, middle)]);
            }
        }
    })
}
