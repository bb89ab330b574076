//! Breadth-first search over packed states, 64 of them at a time.
//!
//! Every move is tried from every state found, so the first trace to a goal is a shortest one, and
//! once no new state turns up those found are an invariant that excludes the other goals.

mod graph;
mod steps;
mod whole_runs;

use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::task::{GaveUp, Search, Task};
use crate::circuit::LANES;
use crate::model::Term;
use crate::system::{Frame, Path, Transitions};
use crate::work::parallel_map;
use steps::{State, Stepper};

/// What a state takes in the set and in its arrival, besides its latches and picks.
const BYTES_PER_STATE: usize = 200;
/// How many batches are expanded between looks at what they found.
const BATCHES_AT_ONCE: usize = 16;
/// More states than this are not kept as evidence.
const MOST_STATES_AS_TERM: usize = 2000;

/// The engine `explicit`.
pub(super) struct Explicit;

/// How a state was first reached.
#[derive(Clone)]
struct Arrival {
    from: usize,
    frame: Frame,
}

/// The states found so far, with the starts first.
struct Space {
    stepper: Stepper,
    states: IndexSet<State, FxBuildHasher>,
    /// For each state; `None` for a start.
    arrivals: Vec<Option<Arrival>>,
    most_states: usize,
}

/// What trying every move from one batch of states has found.
#[derive(Default)]
struct Expansion {
    states: IndexMap<State, Arrival, FxBuildHasher>,
    hits: Vec<(usize, Arrival)>,
    is_whole: bool,
}

impl Search for Explicit {
    fn search(&self, task: &mut Task) -> Result<(), GaveUp> {
        let mut space = Space::new(task)?;
        let mut layer = 0..space.states.len();
        let mut depth = 0;
        while !layer.is_empty() {
            // A batch never spans two depths, so that the first trace found is a shortest one.
            for first in layer.clone().step_by(BATCHES_AT_ONCE * LANES) {
                let is_whole =
                    space.expand(task, first..layer.end.min(first + BATCHES_AT_ONCE * LANES));
                if task.is_done() {
                    return Ok(());
                } else if !is_whole || space.states.len() > space.most_states {
                    return Err(GaveUp::out_of_memory(task.options()));
                }
            }
            depth += 1;
            task.note_depth(depth);
            layer = layer.end..space.states.len();
        }
        let reachable = space.as_term(&mut task.transitions);
        task.prove(&task.open_goals(), reachable.map(|term| vec![term]), 1);
        Ok(())
    }
}

impl Space {
    fn new(task: &mut Task) -> Result<Space, GaveUp> {
        let targets = task.transitions.targets.iter();
        let watched: Vec<_> =
            targets.flat_map(|it| it.state.into_iter().chain([it.step])).collect();
        let stepper = Stepper::new(&mut task.transitions, &watched, &task.control);
        let circuit = &stepper.circuit;
        let bytes =
            BYTES_PER_STATE + circuit.latches.len() / 8 + size_of::<i64>() * circuit.picks.len();
        let most_states = task.options().memory_per_engine() / bytes;
        let states = stepper.starts(most_states, &task.control);
        let states = states.ok_or_else(|| GaveUp::out_of_memory(task.options()))?;
        Ok(Space { arrivals: vec![None; states.len()], stepper, states, most_states })
    }

    /// Says whether it tried every move from these states.
    fn expand(&mut self, task: &mut Task, states: Range<usize>) -> bool {
        let batches =
            states.clone().step_by(LANES).map(|first| first..states.end.min(first + LANES));
        let batches: Vec<_> = batches.collect();
        let mut are_all_whole = true;
        for found in parallel_map(task.threads, &batches, |batch| self.expansion(task, batch)) {
            are_all_whole &= found.is_whole;
            for (goal, last) in found.hits {
                if task.is_open(goal) {
                    task.reach(goal, &self.path(last));
                }
            }
            for (state, arrival) in found.states {
                if self.states.insert(state) {
                    self.arrivals.push(Some(arrival));
                }
            }
        }
        are_all_whole
    }

    fn expansion(&self, task: &Task, batch: &Range<usize>) -> Expansion {
        let circuit = &self.stepper.circuit;
        let mut open = task.open_goals();
        let mut found = Expansion::default();
        let states = self.states.as_slice()[batch.clone()].iter();
        found.is_whole = self.stepper.try_every_move(states, |step| {
            let arrival =
                |lane: usize| Arrival { from: batch.start + lane, frame: step.frame(lane) };
            for goal in
                open.extract_if(.., |goal| step.taken(circuit.goals[*goal]).next().is_some())
            {
                found.hits.extend(
                    step.taken(circuit.goals[goal]).next().map(|lane| (goal, arrival(lane))),
                );
            }
            for (lane, state) in step.successors() {
                if !self.states.contains(&state) {
                    found.states.entry(state).or_insert_with(|| arrival(lane));
                }
            }
            found.states.len() <= self.most_states / BATCHES_AT_ONCE && !task.control.is_over()
        });
        found
    }

    fn path(&self, last: Arrival) -> Path {
        let Arrival { mut from, frame } = last;
        let mut frames = vec![frame];
        while let Some(arrival) = &self.arrivals[from] {
            frames.push(arrival.frame.clone());
            from = arrival.from;
        }
        frames.reverse();
        Path { start: self.stepper.values(&self.states[from]), frames }
    }

    fn as_term(&self, transitions: &mut Transitions) -> Option<Term> {
        if self.states.len() > MOST_STATES_AS_TERM {
            return None;
        }
        let Transitions { terms, registers, .. } = transitions;
        let mut states = Vec::new();
        for state in &self.states {
            let values = registers.iter().zip(self.stepper.values(state));
            let stored = values.filter(|((id, _), _)| !self.stepper.unread.contains(id));
            let equations: Vec<_> =
                stored.map(|((_, register), value)| terms.is(register.now, value)).collect();
            states.push(terms.and(equations));
        }
        Some(terms.or(states))
    }
}
