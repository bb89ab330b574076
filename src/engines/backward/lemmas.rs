//! The guesses of a search, with which of them have been checked, and against which others.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::projection::Way;
use super::witnesses::Cube;
use crate::model::{Term, VariableId};

/// A chain of more lemmas than this on the same registers is taken to be counting one by one.
const LONGEST_COUNT: usize = 12;
/// After this many wrong guesses a goal may well be reachable, so others no longer use its lemmas.
const MISTAKES_TRUSTED: usize = 4;

/// Something that is guessed never to be met.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Claim {
    Goal(usize),
    Lemma(usize),
}

/// The guess that a cube is unreachable.
pub struct Lemma {
    pub cube: Cube,
    /// Holds in the cube.
    pub term: Term,
    pub registers: Vec<VariableId>,
    /// What it was made to cover.
    pub source: Source,
}

/// A cube from all of which a claim is broken: by a step, or else at once.
#[derive(Clone)]
pub struct Source {
    pub cube: Cube,
    pub way: Option<Way>,
    pub broken: Claim,
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    /// For the goal with this number.
    Guessed(usize),
    Proved,
    Dropped,
}

/// Lemmas are numbered in the order in which they are added.
#[derive(Default)]
pub struct Lemmas {
    lemmas: Vec<Lemma>,
    standings: Vec<Standing>,
    readers: FxHashMap<VariableId, Vec<usize>>,
    /// For each claim that has passed its check, the lemmas that the check needed. None is dropped.
    support: FxHashMap<Claim, Vec<usize>>,
    /// For each goal.
    mistakes: FxHashMap<usize, usize>,
}

impl Lemmas {
    pub fn count(&self) -> usize {
        self.lemmas.len()
    }

    pub fn add(&mut self, lemma: Lemma, goal: usize) -> usize {
        for &id in &lemma.registers {
            self.readers.entry(id).or_default().push(self.lemmas.len());
        }
        self.lemmas.push(lemma);
        self.standings.push(Standing::Guessed(goal));
        self.lemmas.len() - 1
    }

    pub fn is_dropped(&self, claim: Claim) -> bool {
        matches!(claim, Claim::Lemma(number) if self.standings[number] == Standing::Dropped)
    }

    /// The lemmas on any of some registers that a check for a goal may use.
    pub fn usable(&self, goal: usize, registers: impl Iterator<Item = VariableId>) -> Vec<usize> {
        let mut lemmas: Vec<_> =
            registers.filter_map(|id| self.readers.get(&id)).flatten().copied().collect();
        lemmas.sort_unstable();
        lemmas.dedup();
        lemmas.retain(|number| match self.standings[*number] {
            Standing::Guessed(own) => {
                own == goal || self.mistakes.get(&own) < Some(&MISTAKES_TRUSTED)
            }
            standing => standing == Standing::Proved,
        });
        lemmas
    }

    pub fn pass(&mut self, claim: Claim, support: Vec<usize>) {
        self.support.insert(claim, support);
    }

    /// The lemmas that a goal leans on if it is proved, and otherwise the claims still to be checked.
    pub fn proof(&mut self, goal: usize) -> Result<Vec<usize>, Vec<Claim>> {
        let mut needed = IndexSet::from([Claim::Goal(goal)]);
        let mut unchecked = Vec::new();
        let mut position = 0;
        while let Some(&claim) = needed.get_index(position) {
            match self.support.get(&claim) {
                Some(support) => needed.extend(support.iter().map(|lemma| Claim::Lemma(*lemma))),
                None => unchecked.push(claim),
            }
            position += 1;
        }
        if !unchecked.is_empty() {
            return Err(unchecked);
        }
        let mut lemmas = Vec::new();
        for claim in needed {
            if let Claim::Lemma(number) = claim {
                self.standings[number] = Standing::Proved;
                lemmas.push(number);
            }
        }
        Ok(lemmas)
    }

    /// If the lemmas that led to a claim differ only in their numbers, then the search is counting
    /// backwards one by one. Gives the first of them, if it was a guess that can be taken back.
    pub fn start_of_count(&self, mut claim: Claim) -> Option<usize> {
        let mut chain = Vec::new();
        while let Claim::Lemma(number) = claim
            && chain.len() <= LONGEST_COUNT * LONGEST_COUNT
        {
            chain.push(number);
            claim = self[number].source.broken;
        }
        let registers = &self[*chain.first()?].registers;
        chain.retain(|number| self[*number].registers == *registers);
        chain.get(LONGEST_COUNT..)?.iter().copied().rfind(|&number| {
            matches!(self.standings[number], Standing::Guessed(_))
                && self[number].cube.len() < self[number].source.cube.len()
        })
    }

    /// Drops the guesses that are wrong, which a check for `goal` has shown.
    pub fn drop_wrong(&mut self, goal: usize, is_wrong: impl FnMut(usize, &Lemma) -> bool) {
        self.drop_where(is_wrong);
        let mistakes = self.mistakes.entry(goal).or_default();
        *mistakes += 1;
        if *mistakes == MISTAKES_TRUSTED {
            self.drop_guesses_for(goal);
        }
    }

    pub fn drop_guesses_for(&mut self, goal: usize) {
        let standings = self.standings.clone();
        self.drop_where(|number, _| standings[number] == Standing::Guessed(goal));
    }

    /// Also drops the unchecked lemmas that were made for those that are dropped.
    fn drop_where(&mut self, mut is_unwanted: impl FnMut(usize, &Lemma) -> bool) {
        for (number, lemma) in self.lemmas.iter().enumerate() {
            if !matches!(self.standings[number], Standing::Guessed(_)) {
                continue;
            }
            let is_orphan = self.is_dropped(lemma.source.broken)
                && !self.support.contains_key(&Claim::Lemma(number));
            if is_orphan || is_unwanted(number, lemma) {
                self.standings[number] = Standing::Dropped;
            }
        }
        let standings = &self.standings;
        self.support
            .retain(|_, support| support.iter().all(|it| standings[*it] != Standing::Dropped));
    }
}

impl std::ops::Index<usize> for Lemmas {
    type Output = Lemma;

    fn index(&self, number: usize) -> &Lemma {
        &self.lemmas[number]
    }
}
