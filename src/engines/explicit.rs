//! Breadth-first search over packed states, 64 of them at a time.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::job::{GaveUp, Job, Search};
use super::parallel_map;
use crate::circuit::{Bit, Circuit, LANES, Simulator};
use crate::system::Frame;

const MEMORY: usize = 300 << 20;
/// How many batches are expanded between looks at what they found.
const BATCHES_AT_ONCE: usize = 16;

pub(super) struct Explicit;

type State = SmallVec<[u64; 2]>;

/// How a state was first reached: from which state, and by what.
type Arrival = (usize, Frame);

impl Search for Explicit {
    fn search(&self, job: &mut Job) -> Result<(), GaveUp> {
        let mut circuit = Circuit::new(&job.system);
        let overlaps: Vec<_> =
            job.system.choices.iter().map(|it| circuit.bit(&job.system, it.overlaps)).collect();
        let simulator = Simulator::new(&circuit);
        let mut states = IndexSet::<State, FxBuildHasher>::default();
        states.insert(simulator.packed(&circuit, 0, false).collect());
        let most_states = MEMORY / (200 + circuit.latches.len() / 8 + 8 * overlaps.len());
        let (mut arrivals, mut expanded): (Vec<Arrival>, _) = (vec![Default::default()], 0);
        let mut layer_end = 1;
        while expanded < states.len() {
            // A batch never spans two depths, so that the first trace found is a shortest one.
            layer_end = if expanded == layer_end { states.len() } else { layer_end };
            let end = layer_end.min(expanded + BATCHES_AT_ONCE * LANES);
            let batches: Vec<_> =
                (expanded..end).step_by(LANES).map(|start| start..end.min(start + LANES)).collect();
            let (shared, open) = (&*job, job.open_goals());
            let results = parallel_map(job.threads, &batches, |batch| {
                let mut expansion = Expansion {
                    job: shared,
                    circuit: &circuit,
                    overlaps: &overlaps,
                    states: &states,
                    simulator: simulator.clone(),
                    first: batch.start,
                    open: open.clone(),
                    found: IndexMap::default(),
                    hits: Vec::new(),
                };
                let is_whole = expansion.run(batch.len(), most_states / BATCHES_AT_ONCE);
                (expansion.found, expansion.hits, is_whole)
            });
            for (found, hits, is_whole) in results {
                for (goal, last) in hits {
                    let earlier = |(from, _): &&Arrival| (*from > 0).then(|| &arrivals[*from]);
                    let mut frames: Vec<_> = std::iter::successors(Some(&last), earlier)
                        .map(|it| it.1.clone())
                        .collect();
                    frames.reverse();
                    if job.is_open(goal) {
                        job.reach(goal, &frames);
                    }
                }
                arrivals.extend(
                    found
                        .into_iter()
                        .filter_map(|(state, arrival)| states.insert(state).then_some(arrival)),
                );
                if job.is_done() {
                    return Ok(());
                } else if !is_whole || states.len() > most_states {
                    return Err(GaveUp(format!("ran out of memory after {} states", states.len())));
                }
            }
            expanded = end;
        }
        job.open_goals().into_iter().for_each(|goal| job.prove(goal));
        Ok(())
    }

    fn likes_jumps(&self) -> bool {
        false
    }
}

/// Tries every move from one batch of states.
struct Expansion<'a> {
    job: &'a Job<'a>,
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
        (0..count).for_each(|lane| {
            self.simulator.load(self.circuit, 1 << lane, &self.states[self.first + lane])
        });
        self.simulator.evaluate_state();
        let system = &self.job.system;
        let ranges: Vec<_> =
            system.cases.iter().map(|case| case.value.map(|it| system.terms.bounds(it))).collect();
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
            let system = &self.job.system;
            for pick in 1..=system.terms.bounds(system.choices[choice].pick).high {
                self.simulator.set_number(&self.circuit.picks[choice], u64::MAX, pick);
                if !self.take_each_choice(lanes, choice + 1) {
                    return false;
                }
            }
            self.simulator.set_number(&self.circuit.picks[choice], u64::MAX, 0);
        }
        !self.job.control.is_over()
    }

    fn record(&mut self, mut lanes: u64) {
        let (simulator, circuit) = (&self.simulator, self.circuit);
        let arrival =
            |lane: usize| (self.first + lane, circuit.frame(|bit| simulator.is_set(bit, lane)));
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
