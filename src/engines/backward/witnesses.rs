//! States that are known to be reachable, and which of them meet each comparison.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::projection::Comparison;
use crate::circuit::{Blaster, LANES};
use crate::engines::random::Samples;
use crate::model::{Evaluator, Op, Rewrite, Term, Terms};
use crate::system::{Frame, Path, Transitions};

/// Some comparisons, by their numbers, that hold together.
pub type Cube = Vec<usize>;

/// A reachable state.
#[derive(Clone, Copy)]
pub enum Witness {
    /// The sample with this number.
    Sampled(usize),
    /// The state with this number among those that the search has added.
    Added(usize),
}

/// A state that the search has added: a start, or else one step on from a witness.
struct Added {
    state: Vec<i64>,
    step: Option<(Witness, Frame)>,
}

/// The witnesses that meet a term, a bit for each.
#[derive(Default)]
struct Meeting {
    sampled: Vec<u64>,
    added: Vec<u64>,
    added_count: usize,
}

/// Comparisons are numbered in the order in which they are first seen.
pub struct Witnesses {
    samples: Samples,
    /// The transitions that were sampled, in which clocks have caps.
    walked: Transitions,
    to_walked: Rewrite,
    /// A term of those: that no clock has stopped at its cap, so that the state is the true one.
    is_true_state: Term,
    /// The samples that meet it.
    true_states: Vec<u64>,
    added: Vec<Added>,
    evaluator: Evaluator,
    comparisons: IndexMap<Comparison, (Term, Meeting), FxBuildHasher>,
}

impl Witnesses {
    pub fn new(samples: Samples, mut walked: Transitions, searched: &Transitions) -> Witnesses {
        let mut below_caps = Vec::new();
        for (own, other) in walked.registers.values().zip(searched.registers.values()) {
            let bounds = walked.terms.bounds(own.now);
            if bounds != searched.bounds(other) {
                let is_at_cap = walked.terms.is(own.now, bounds.high);
                below_caps.push(walked.terms.not(is_at_cap));
            }
        }
        Witnesses {
            samples,
            is_true_state: walked.terms.and(below_caps),
            added: vec![Added { state: walked.first_start(), step: None }],
            walked,
            true_states: Vec::new(),
            evaluator: Evaluator::default(),
            to_walked: Rewrite::default(),
            comparisons: IndexMap::default(),
        }
    }

    pub fn add(&mut self, state: Vec<i64>, step: Option<(Witness, Frame)>) -> Witness {
        self.added.push(Added { state, step });
        Witness::Added(self.added.len() - 1)
    }

    pub fn sample_more(&mut self, words: usize) {
        self.samples.wander(words);
    }

    /// A value for each register.
    pub fn state(&self, witness: Witness) -> Vec<i64> {
        match witness {
            Witness::Sampled(number) => self.samples.state(number),
            Witness::Added(number) => self.added[number].state.clone(),
        }
    }

    pub fn path(&self, mut witness: Witness) -> Path {
        let mut frames = Vec::new();
        let mut path = loop {
            let added = match witness {
                Witness::Sampled(number) => break self.samples.path(number),
                Witness::Added(number) => &self.added[number],
            };
            let Some((before, frame)) = &added.step else {
                break Path { start: added.state.clone(), frames: Vec::new() };
            };
            frames.push(frame.clone());
            witness = *before;
        };
        path.frames.extend(frames.into_iter().rev());
        path
    }

    pub fn number(&mut self, comparison: Comparison, terms: &mut Terms) -> usize {
        if let Some(known) = self.comparisons.get_index_of(&comparison) {
            return known;
        }
        let term = comparison.term(terms);
        self.comparisons.insert_full(comparison, (term, Meeting::default())).0
    }

    pub fn term(&self, number: usize) -> Term {
        self.comparisons[number].0
    }

    pub fn find(&mut self, transitions: &Transitions, cube: &[usize]) -> Option<Witness> {
        if cube.is_empty() {
            return Some(Witness::Added(0));
        }
        self.bring_up_to_date(transitions, cube);
        let meetings: SmallVec<[_; 4]> = cube.iter().map(|it| &self.comparisons[*it].1).collect();
        let added = first_in_all(meetings.iter().map(|it| &it.added[..])).map(Witness::Added);
        added.or_else(|| {
            first_in_all(meetings.iter().map(|it| &it.sampled[..])).map(Witness::Sampled)
        })
    }

    /// Whether the latest witness to be added is in a cube.
    pub fn holds_latest(&mut self, transitions: &Transitions, cube: &[usize]) -> bool {
        let latest = self.added.len() - 1;
        cube.iter().all(|&comparison| {
            self.try_on_added(transitions, comparison);
            self.comparisons[comparison].1.added[latest / LANES] >> (latest % LANES) & 1 == 1
        })
    }

    /// For each of `options`, how many of the witnesses in a cube meet it.
    pub fn counts(
        &mut self,
        transitions: &Transitions,
        cube: &[usize],
        options: &[usize],
    ) -> Vec<u32> {
        self.bring_up_to_date(transitions, &[cube, options].concat());
        let words = |comparison: usize| {
            let meeting = &self.comparisons[comparison].1;
            meeting.added.iter().chain(&meeting.sampled)
        };
        let mut inside = vec![u64::MAX; self.added.len().div_ceil(LANES) + self.samples.words()];
        for &comparison in cube {
            for (all, own) in inside.iter_mut().zip(words(comparison)) {
                *all &= own;
            }
        }
        let count =
            |option: &usize| words(*option).zip(&inside).map(|(a, b)| (a & b).count_ones()).sum();
        options.iter().map(count).collect()
    }

    fn bring_up_to_date(&mut self, transitions: &Transitions, comparisons: &[usize]) {
        for &number in comparisons {
            self.try_on_added(transitions, number);
            let (term, meeting) = &mut self.comparisons[number];
            let fresh = meeting.sampled.len()..self.samples.words();
            if fresh.is_empty() {
                continue;
            }
            let Transitions { terms, registers, .. } = &mut self.walked;
            let register = |_: &mut Terms, op: Op| Some(registers[&op.variable()?].now);
            let term = self.to_walked.apply(Some(&transitions.terms), terms, *term, register);
            let mut blaster = Blaster::default();
            let bit = blaster.bit(terms, term);
            let mut words = self.samples.observe((&blaster, terms), &[bit], fresh.clone(), |_| 0);
            self.find_true_states();
            for (word, is_true) in words[0].iter_mut().zip(&self.true_states[fresh]) {
                *word &= is_true;
            }
            self.comparisons[number].1.sampled.append(&mut words[0]);
        }
    }

    fn find_true_states(&mut self) {
        let fresh = self.true_states.len()..self.samples.words();
        if !fresh.is_empty() {
            let (mut blaster, terms) = (Blaster::default(), &self.walked.terms);
            let bit = blaster.bit(terms, self.is_true_state);
            self.true_states
                .extend(&self.samples.observe((&blaster, terms), &[bit], fresh, |_| 0)[0]);
        }
    }

    fn try_on_added(&mut self, transitions: &Transitions, number: usize) {
        let (term, meeting) = &mut self.comparisons[number];
        let frame = Frame::default();
        meeting.added.resize(self.added.len().div_ceil(LANES), 0);
        for (index, added) in self.added.iter().enumerate().skip(meeting.added_count) {
            self.evaluator.forget();
            let read = transitions.leaves(&added.state, &frame);
            let holds = self.evaluator.holds(&transitions.terms, *term, &read);
            meeting.added[index / LANES] |= u64::from(holds) << (index % LANES);
        }
        meeting.added_count = self.added.len();
    }
}

/// The position of a bit that is set in each of some columns, which are equally long.
fn first_in_all<'a>(columns: impl Iterator<Item = &'a [u64]> + Clone) -> Option<usize> {
    const BLOCK: usize = 64;
    let words = columns.clone().next()?.len();
    for first in (0..words).step_by(BLOCK) {
        let mut block = [u64::MAX; BLOCK];
        let block = &mut block[..BLOCK.min(words - first)];
        for column in columns.clone() {
            for (all, own) in block.iter_mut().zip(&column[first..]) {
                *all &= own;
            }
        }
        if block.iter().fold(0, |any, word| any | word) != 0 {
            let word = block.iter().position(|word| *word != 0)?;
            return Some((first + word) * LANES + block[word].trailing_zeros() as usize);
        }
    }
    None
}
