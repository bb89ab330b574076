//! The states that walks have been in, kept as they were made: 64 of them in the bits of a word.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::history::Trail;
use super::{MOST_STEPS, Walks};
use crate::circuit::{Bit, Blaster, LANES, in_all_lanes, simulate_columns};
use crate::engines::task::Task;
use crate::model::{Terms, VariableId};
use crate::system::Path;

/// A short search ends after this many steps without news, and some more for each input.
const PATIENCE: usize = 60;
const PATIENCE_PER_INPUT: usize = 8;
/// It also ends after about this many steps.
const STEPS: usize = 2000;
/// Every step is a sample until there are this many.
const DENSE_SAMPLES: usize = 200;

/// Samples are numbered: 64 times the word, plus the lane.
pub struct Samples {
    walks: Walks,
    /// For each latch, a word for each step that was kept.
    columns: Vec<Vec<u64>>,
    latches: FxHashMap<(VariableId, usize), usize>,
    /// For each word, how its states were reached.
    trails: Vec<[Trail; LANES]>,
}

impl Samples {
    /// A short search, for what is easy to reach and for states from which to guess invariants.
    /// It goes on about `effort` times as long without news before it stops.
    pub fn new(task: &mut Task, reports: bool, effort: usize) -> Samples {
        let walks = Walks::new(task, 2 * effort as u64);
        let ids: Vec<_> = task.transitions.registers.keys().copied().collect();
        let names = walks.circuit.latches.iter().map(|latch| (ids[latch.register], latch.position));
        let mut samples = Samples {
            columns: vec![Vec::new(); walks.circuit.latches.len()],
            latches: names.zip(0..).collect(),
            trails: Vec::new(),
            walks,
        };
        let patience = effort * (PATIENCE + PATIENCE_PER_INPUT * task.transitions.cases.len());
        while samples.walks.steps < MOST_STEPS.min(STEPS + 2 * patience)
            && !samples.walks.is_saturated(patience)
            && !task.is_done()
        {
            // Neighbouring steps are much alike, so the longer it runs the fewer are worth keeping.
            if samples.walks.steps.is_multiple_of(1 + samples.words() / DENSE_SAMPLES) {
                samples.keep();
            }
            samples.walks.step(task, reports);
        }
        samples
    }

    /// Adds some words, from walks that have no aim and so mix the parts of a system well.
    pub fn wander(&mut self, words: usize) {
        for _ in 0..words {
            if self.walks.steps >= MOST_STEPS {
                return;
            }
            self.walks.wander();
            self.keep();
        }
    }

    pub fn words(&self) -> usize {
        self.trails.len()
    }

    /// A value for each register.
    pub fn state(&self, sample: usize) -> Vec<i64> {
        let circuit = &self.walks.circuit;
        let is_set = |column: &Vec<u64>| column[sample / LANES] >> (sample % LANES) & 1 == 1;
        let latches = circuit.latches.iter().zip(&self.columns);
        let values: FxHashMap<_, _> =
            latches.map(|(it, column)| (it.now, is_set(column))).collect();
        circuit.state(|bit| values[&bit])
    }

    pub fn path(&self, sample: usize) -> Path {
        self.walks.history.path(self.trails[sample / LANES][sample % LANES])
    }

    /// For each of `bits`, its value in some words of samples. `blaster` has made them from terms
    /// on one state. A register that was not sampled has the value that `unsampled` gives.
    pub fn observe(
        &self,
        (blaster, terms): (&Blaster, &Terms),
        bits: &[Bit],
        words: Range<usize>,
        unsampled: impl Fn(VariableId) -> i64,
    ) -> Vec<Vec<u64>> {
        let constants = [false, true].map(|value| vec![in_all_lanes(value); words.len()]);
        let mut inputs = Vec::new();
        for &(leaf, _) in &blaster.leaves {
            let Some((id, word)) = terms.op(leaf).variable().zip(blaster.known(leaf)) else {
                continue;
            };
            for (position, &bit) in word.iter().enumerate().filter(|(_, bit)| !bit.is_constant()) {
                inputs.push(match self.latches.get(&(id, position)) {
                    Some(&latch) => (bit, &self.columns[latch][words.clone()]),
                    None => (bit, &constants[(unsampled(id) >> position & 1) as usize][..]),
                });
            }
        }
        simulate_columns(&blaster.aig, &inputs, bits, words.len())
    }

    fn keep(&mut self) {
        for (column, latch) in self.columns.iter_mut().zip(&self.walks.circuit.latches) {
            column.push(self.walks.simulator.get(latch.now));
        }
        self.trails.push(self.walks.latest);
    }
}
