//! A system as an and-inverter graph. Nothing here searches.

mod aig;
mod blast;
mod simulate;
mod words;

pub use aig::{Aig, Bit, Node};
pub use blast::Blaster;
pub use simulate::{LANES, Simulator};
pub use words::{Word, decode};

use crate::model::{Bounds, Term};
use crate::system::{Frame, System};

pub struct Circuit {
    pub blaster: Blaster,
    pub latches: Vec<Latch>,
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

#[derive(Clone, Copy, Debug)]
pub struct Latch {
    pub now: Bit,
    pub next: Bit,
    pub start: bool,
    /// Which register it is a bit of, and which bit.
    pub register: usize,
    pub position: usize,
}

impl Circuit {
    pub fn new(system: &System) -> Circuit {
        let (mut blaster, terms) = (Blaster::default(), &system.terms);
        let cases = Bounds::new(0, system.cases.len().max(1) as i64 - 1);
        let (selector, has_case) = blaster.aig.free_word(cases);
        let mut legal = vec![if system.cases.is_empty() { Bit::FALSE } else { has_case }];
        for (index, case) in system.cases.iter().enumerate() {
            let selected = blaster.aig.equals(&selector, &words::constant(index as i64));
            blaster.define(case.selected, selected);
        }
        let mut free_word = |term: Term| {
            let word = blaster.word(terms, term);
            legal.push(blaster.aig.within(&word, terms.bounds(term)));
            word
        };
        let values = system
            .cases
            .iter()
            .map(|case| case.value.map_or_else(Word::new, &mut free_word))
            .collect();
        let picks = system.choices.iter().map(|choice| free_word(choice.pick)).collect();
        let mut latches = Vec::new();
        for (register, source) in system.registers.values().enumerate() {
            let (now, next) = (blaster.word(terms, source.now), blaster.word(terms, source.next));
            for (position, &now) in now.iter().enumerate().filter(|(_, bit)| !bit.is_constant()) {
                let start = source.start >> position & 1 == 1;
                latches.push(Latch {
                    now,
                    next: words::bit_at(&next, position),
                    start,
                    register,
                    position,
                });
            }
        }
        legal.extend(
            system.constraints.iter().map(|constraint| blaster.bit(terms, constraint.term)),
        );
        let legal = blaster.aig.all(legal);
        let goals = system.goals.iter().map(|goal| {
            let (met, was_met) =
                (blaster.bit(terms, goal.step), goal.state.map(|it| blaster.bit(terms, it)));
            blaster.aig.and(met, !was_met.unwrap_or(Bit::FALSE))
        });
        Circuit { goals: goals.collect(), blaster, latches, selector, values, picks, legal }
    }

    pub fn aig(&self) -> &Aig {
        &self.blaster.aig
    }

    pub fn bit(&mut self, system: &System, term: Term) -> Bit {
        self.blaster.bit(&system.terms, term)
    }

    pub fn word(&mut self, system: &System, term: Term) -> Word {
        self.blaster.word(&system.terms, term)
    }

    /// What holds of every reachable state: the system's facts, and that registers are in range.
    pub fn facts(&mut self, system: &System) -> Vec<Bit> {
        let mut facts: Vec<_> =
            system.facts.iter().map(|fact| self.bit(system, fact.term)).collect();
        for register in system.registers.values() {
            let word = self.word(system, register.now);
            facts.push(self.blaster.aig.within(&word, system.bounds(register)));
        }
        facts
    }

    /// The bits that the environment picks.
    pub fn inputs(&self) -> impl Iterator<Item = Bit> {
        let words = [&self.selector].into_iter().chain(&self.values).chain(&self.picks);
        words.flatten().copied().filter(|bit| !bit.is_constant())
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
