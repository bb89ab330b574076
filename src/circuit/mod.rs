//! A system as an and-inverter graph, over bits or over comparisons of numbers. Nothing here searches.

mod aig;
mod blast;
mod constraints;
mod linearize;
mod simulate;
mod words;

pub use aig::{Aig, Bit, Node};
pub use blast::Blaster;
pub use constraints::{Atom, Constraints, Meaning, Sum};
pub use linearize::Linearizer;
pub use simulate::{LANES, Simulator, in_all_lanes, simulate_columns};
pub use words::{Word, decode};

use crate::model::{Bounds, Term};
use crate::system::{Frame, Transitions};

/// One step of a system, in gates.
pub struct Circuit {
    pub blaster: Blaster,
    pub latches: Vec<Latch>,
    /// For each register, its value before the step.
    pub registers: Vec<Word>,
    /// What a start must meet, besides the values of the latches that are not open.
    pub start: Bit,
    /// The number of the case that is selected.
    pub selector: Word,
    /// For each case, its value; empty if it has none.
    pub values: Vec<Word>,
    pub picks: Vec<Word>,
    /// Whether the step exists.
    pub legal: Bit,
    /// Whether the step, if it exists, meets each goal. A goal on one state counts only on entry,
    /// which loses nothing because the start has been looked at already.
    pub goals: Vec<Bit>,
}

/// One stored bit.
#[derive(Clone, Copy, Debug)]
pub struct Latch {
    pub now: Bit,
    pub next: Bit,
    /// Its value in one start, and whether it can have the other in another.
    pub start: bool,
    pub is_open: bool,
    /// Which register it is a bit of, and which bit.
    pub register: usize,
    pub position: usize,
}

impl Circuit {
    pub fn new(transitions: &Transitions) -> Circuit {
        let mut blaster = Blaster::default();
        let terms = &transitions.terms;
        let cases = Bounds::new(0, transitions.cases.len().max(1) as i64 - 1);
        let (selector, has_case) = blaster.aig.free_word(cases);
        let mut legal = vec![if transitions.cases.is_empty() { Bit::FALSE } else { has_case }];
        for (index, case) in transitions.cases.iter().enumerate() {
            let selected = blaster.aig.equals(&selector, &words::constant(index as i64));
            blaster.define(case.selected, selected);
        }
        let mut free_word = |term: Term| {
            let word = blaster.word(terms, term);
            legal.push(blaster.aig.within(&word, terms.bounds(term)));
            word
        };
        let values = transitions
            .cases
            .iter()
            .map(|case| case.value.map_or_else(Word::new, &mut free_word))
            .collect();
        let picks = transitions.choices.iter().map(|choice| free_word(choice.pick)).collect();
        let mut latches = Vec::new();
        let mut registers = Vec::new();
        let mut start: Vec<_> =
            transitions.start.iter().map(|it| blaster.bit(terms, *it)).collect();
        for (register, source) in transitions.registers.values().enumerate() {
            let now = blaster.word(terms, source.now);
            let next = blaster.word(terms, source.next);
            for (position, &now) in now.iter().enumerate().filter(|(_, bit)| !bit.is_constant()) {
                let start = source.start >> position & 1 == 1;
                latches.push(Latch {
                    now,
                    next: words::bit_at(&next, position),
                    start,
                    is_open: source.is_open,
                    register,
                    position,
                });
            }
            if source.is_open {
                start.push(blaster.aig.within(&now, transitions.bounds(source)));
            }
            registers.push(now);
        }
        let start = blaster.aig.all(start);
        legal.extend(
            transitions.constraints.iter().map(|constraint| blaster.bit(terms, constraint.term)),
        );
        let legal = blaster.aig.all(legal);
        let goals = transitions.targets.iter().map(|goal| {
            let met = blaster.bit(terms, goal.step);
            let was_met = goal.state.map(|it| blaster.bit(terms, it));
            blaster.aig.and(met, !was_met.unwrap_or(Bit::FALSE))
        });
        Circuit {
            goals: goals.collect(),
            blaster,
            latches,
            registers,
            start,
            selector,
            values,
            picks,
            legal,
        }
    }

    pub fn aig(&self) -> &Aig {
        &self.blaster.aig
    }

    pub fn bit(&mut self, transitions: &Transitions, term: Term) -> Bit {
        self.blaster.bit(&transitions.terms, term)
    }

    pub fn word(&mut self, transitions: &Transitions, term: Term) -> Word {
        self.blaster.word(&transitions.terms, term)
    }

    /// What holds of every reachable state: the facts, and that registers are in range.
    pub fn facts(&mut self, transitions: &Transitions) -> Vec<Bit> {
        let mut facts: Vec<_> =
            transitions.facts.iter().map(|fact| self.bit(transitions, fact.term)).collect();
        for register in transitions.registers.values() {
            let word = self.word(transitions, register.now);
            facts.push(self.blaster.aig.within(&word, transitions.bounds(register)));
        }
        facts
    }

    /// The bits that the environment picks.
    pub fn inputs(&self) -> impl Iterator<Item = Bit> {
        let words = [&self.selector].into_iter().chain(&self.values).chain(&self.picks);
        words.flatten().copied().filter(|bit| !bit.is_constant())
    }

    /// The value of each register, where each latch has the value that `is_set` gives.
    pub fn state(&self, is_set: impl Fn(Bit) -> bool) -> Vec<i64> {
        self.registers.iter().map(|word| decode(word, &is_set)).collect()
    }

    /// A value for each register, as latches packed into words.
    pub fn packed(&self, state: &[i64]) -> impl Iterator<Item = u64> {
        self.pack(|latch| state[latch.register] >> latch.position & 1 == 1)
    }

    fn pack(&self, is_set: impl Fn(&Latch) -> bool) -> impl Iterator<Item = u64> {
        let words = self.latches.chunks(u64::BITS as usize);
        words.map(move |latches| {
            latches.iter().rfold(0, |word, it| word << 1 | u64::from(is_set(it)))
        })
    }

    /// The frame in which each input has the value that `is_set` gives.
    pub fn frame(&self, is_set: impl Fn(Bit) -> bool) -> Frame {
        let case = decode(&self.selector, &is_set) as usize;
        let picks = self.picks.iter().map(|pick| decode(pick, &is_set)).collect();
        Frame {
            case,
            value: self.values.get(case).map_or(0, |value| decode(value, &is_set)),
            picks,
        }
    }
}
