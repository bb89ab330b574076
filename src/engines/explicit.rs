//! Breadth-first search over packed states, 64 of them at a time.
//!
//! Every move is tried from every state found, so the first trace to a goal is a shortest one, and
//! once no new state turns up those found are an invariant that excludes the other goals.

use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::starts::{Starts, Stopped};
use super::task::{GaveUp, Search, Task};
use crate::circuit::{Bit, Circuit, LANES, Simulator};
use crate::model::Term;
use crate::system::{Frame, Path, Transitions};
use crate::work::{Control, parallel_map};

/// The bytes that the states may take.
const MEMORY: usize = 300 << 20;
/// What a state takes in the set and in its arrival, besides its latches and picks.
const BYTES_PER_STATE: usize = 200;
/// How many batches are expanded between looks at what they found.
const BATCHES_AT_ONCE: usize = 16;
/// More states than this are not kept as evidence.
const MOST_STATES_AS_TERM: usize = 2000;

/// The engine `explicit`.
pub(super) struct Explicit;

type State = SmallVec<[u64; 2]>;

/// How a state was first reached.
#[derive(Clone)]
struct Arrival {
    from: usize,
    frame: Frame,
}

/// The states found so far, with the starts first.
struct Space {
    circuit: Circuit,
    /// For each choice, whether it can matter in the step.
    overlaps: Vec<Bit>,
    simulator: Simulator,
    states: IndexSet<State, FxBuildHasher>,
    /// For each state; `None` for a start.
    arrivals: Vec<Option<Arrival>>,
    most_states: usize,
}

impl Search for Explicit {
    fn search(&self, task: &mut Task) -> Result<(), GaveUp> {
        let mut space = Space::new(task)?;
        let mut layer = 0..space.states.len();
        while !layer.is_empty() {
            // A batch never spans two depths, so that the first trace found is a shortest one.
            for first in layer.clone().step_by(BATCHES_AT_ONCE * LANES) {
                let is_whole =
                    space.expand(task, first..layer.end.min(first + BATCHES_AT_ONCE * LANES));
                if task.is_done() {
                    return Ok(());
                } else if !is_whole || space.states.len() > space.most_states {
                    return Err(space.out_of_memory());
                }
            }
            layer = layer.end..space.states.len();
        }
        let reachable = space.as_term(&mut task.transitions);
        task.prove(&task.open_goals(), reachable.map(|term| vec![term]), 1);
        Ok(())
    }
}

impl Space {
    fn new(task: &Task) -> Result<Space, GaveUp> {
        let transitions = &task.transitions;
        let mut circuit = Circuit::new(transitions);
        let overlaps = transitions.choices.iter().map(|it| circuit.bit(transitions, it.overlaps));
        let overlaps: Vec<_> = overlaps.collect();
        let bytes = BYTES_PER_STATE + circuit.latches.len() / 8 + size_of::<i64>() * overlaps.len();
        let mut space = Space {
            simulator: Simulator::new(&circuit),
            circuit,
            overlaps,
            states: IndexSet::default(),
            arrivals: Vec::new(),
            most_states: MEMORY / bytes,
        };
        let mut starts = Starts::new(&space.circuit, &task.control);
        while let Some(start) =
            starts.next(&space.circuit).map_err(|Stopped| space.out_of_memory())?
        {
            space.states.insert(space.circuit.packed(&start).collect());
            space.arrivals.push(None);
            if space.states.len() > space.most_states || task.control.is_over() {
                return Err(space.out_of_memory());
            }
        }
        Ok(space)
    }

    /// Says whether it tried every move from these states.
    fn expand(&mut self, task: &mut Task, states: Range<usize>) -> bool {
        let batches =
            states.clone().step_by(LANES).map(|first| first..states.end.min(first + LANES));
        let shared = &*task;
        let open = task.open_goals();
        let transitions = &shared.transitions;
        let control = &shared.control;
        let results = parallel_map(shared.threads, &batches.collect::<Vec<_>>(), |batch| {
            let mut expansion = Expansion {
                transitions,
                control,
                circuit: &self.circuit,
                overlaps: &self.overlaps,
                states: &self.states,
                simulator: self.simulator.clone(),
                first: batch.start,
                open: open.clone(),
                found: IndexMap::default(),
                hits: Vec::new(),
            };
            let is_whole = expansion.run(batch.len(), self.most_states / BATCHES_AT_ONCE);
            (expansion.found, expansion.hits, is_whole)
        });
        let mut are_all_whole = true;
        for (found, hits, is_whole) in results {
            are_all_whole &= is_whole;
            for (goal, last) in hits {
                if task.is_open(goal) {
                    task.reach(goal, &self.path(last));
                }
            }
            for (state, arrival) in found {
                if self.states.insert(state) {
                    self.arrivals.push(Some(arrival));
                }
            }
        }
        are_all_whole
    }

    fn path(&mut self, last: Arrival) -> Path {
        let Arrival { mut from, frame } = last;
        let mut frames = vec![frame];
        while let Some(arrival) = &self.arrivals[from] {
            frames.push(arrival.frame.clone());
            from = arrival.from;
        }
        frames.reverse();
        Path { start: self.values(from), frames }
    }

    /// The value of each register in a state.
    fn values(&mut self, state: usize) -> Vec<i64> {
        self.simulator.load(&self.circuit, 1, &self.states[state]);
        self.circuit.state(|bit| self.simulator.is_set(bit, 0))
    }

    fn as_term(&mut self, transitions: &mut Transitions) -> Option<Term> {
        if self.states.len() > MOST_STATES_AS_TERM {
            return None;
        }
        let Transitions { terms, registers, .. } = transitions;
        let mut states = Vec::new();
        for state in 0..self.states.len() {
            let values = registers.values().zip(self.values(state));
            let equations: Vec<_> =
                values.map(|(register, value)| terms.is(register.now, value)).collect();
            states.push(terms.and(equations));
        }
        Some(terms.or(states))
    }

    fn out_of_memory(&self) -> GaveUp {
        GaveUp(format!("ran out of memory after {} states", self.states.len()))
    }
}

/// Tries every move from one batch of states.
struct Expansion<'a> {
    transitions: &'a Transitions,
    control: &'a Control,
    circuit: &'a Circuit,
    overlaps: &'a [Bit],
    states: &'a IndexSet<State, FxBuildHasher>,
    simulator: Simulator,
    /// The number of the state in lane 0.
    first: usize,
    open: Vec<usize>,
    found: IndexMap<State, Arrival, FxBuildHasher>,
    hits: Vec<(usize, Arrival)>,
}

impl Expansion<'_> {
    /// Says whether it tried them all.
    fn run(&mut self, count: usize, most_found: usize) -> bool {
        for lane in 0..count {
            self.simulator.load(self.circuit, 1 << lane, &self.states[self.first + lane]);
        }
        self.simulator.evaluate_state();
        let transitions = self.transitions;
        let ranges: Vec<_> = transitions
            .cases
            .iter()
            .map(|case| case.value.map(|it| transitions.terms.bounds(it)))
            .collect();
        for (word, range) in self.circuit.values.iter().zip(&ranges) {
            self.simulator.set_number(word, u64::MAX, range.map_or(0, |range| range.low));
        }
        for (case, range) in ranges.iter().enumerate() {
            self.simulator.set_number(&self.circuit.selector, u64::MAX, case as i64);
            for value in range.map_or(0..=0, |range| range.values()) {
                self.simulator.set_number(&self.circuit.values[case], u64::MAX, value);
                if self.found.len() > most_found
                    || !self.take_each_choice(u64::MAX >> (LANES - count), 0)
                {
                    return false;
                }
            }
        }
        true
    }

    /// Takes the step with the picks as they are, and then with each other pick for each overlap
    /// from `first_choice` on. Earlier picks can cause later overlaps, but not the other way.
    fn take_each_choice(&mut self, lanes: u64, first_choice: usize) -> bool {
        self.simulator.evaluate_step();
        self.record(lanes & self.simulator.get(self.circuit.legal));
        let overlapping = (first_choice..self.overlaps.len())
            .map(|it| (it, lanes & self.simulator.get(self.overlaps[it])));
        for (choice, lanes) in overlapping.filter(|(_, lanes)| *lanes != 0).collect::<Vec<_>>() {
            let transitions = self.transitions;
            for pick in 1..=transitions.terms.bounds(transitions.choices[choice].pick).high {
                self.simulator.set_number(&self.circuit.picks[choice], u64::MAX, pick);
                if !self.take_each_choice(lanes, choice + 1) {
                    return false;
                }
            }
            self.simulator.set_number(&self.circuit.picks[choice], u64::MAX, 0);
        }
        !self.control.is_over()
    }

    fn record(&mut self, mut lanes: u64) {
        let simulator = &self.simulator;
        let circuit = self.circuit;
        let arrival = |lane: usize| Arrival {
            from: self.first + lane,
            frame: circuit.frame(|bit| simulator.is_set(bit, lane)),
        };
        let hit_by = |goal: usize| lanes & simulator.get(circuit.goals[goal]);
        for goal in self.open.extract_if(.., |goal| hit_by(*goal) != 0) {
            self.hits.push((goal, arrival(hit_by(goal).trailing_zeros() as usize)));
        }
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize;
            lanes &= lanes - 1;
            let state: State = simulator.packed(circuit, lane, true).collect();
            if !self.states.contains(&state) {
                self.found.entry(state).or_insert_with(|| arrival(lane));
            }
        }
    }
}
