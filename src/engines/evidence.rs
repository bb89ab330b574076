//! What a proof rests on, and the lemmas that engines share.

use std::sync::Arc;

use indexmap::IndexMap;

use super::Engine;
use crate::model::{Caps, Op, Predicate, Rewrite, Term, Terms, VariableId};
use crate::system::{Guarded, Transitions};

/// That a goal cannot be reached.
#[derive(Clone, Debug)]
pub struct Proof {
    pub engine: Engine,
    /// `None` for a goal on whole runs, and where the invariant is too large to keep.
    pub invariant: Option<Arc<Invariant>>,
}

/// The claim that `clauses` hold in every reachable state, and that none of `goals` is ever met.
///
/// It is true of the first `steps` steps of every run, and wherever it has been true for that many
/// it is for one more, given the lemmas. A state counts only if its condition tables and clocks
/// agree with the rest of it, and it meets the assumptions.
#[derive(Debug)]
pub struct Invariant {
    /// The clauses read variables through `Op::Old`, and a clock as stopped at its cap.
    pub terms: Terms,
    pub caps: Arc<Caps>,
    pub clauses: Vec<Term>,
    /// Predicates of the machine that the question was about.
    pub goals: Vec<Predicate>,
    pub steps: usize,
    pub lemmas: Vec<Arc<Invariant>>,
}

/// The clauses that have been proved so far, for any engine to assume.
#[derive(Default)]
pub(super) struct Lemmas {
    terms: Terms,
    known: IndexMap<Term, Lemma>,
}

struct Lemma {
    registers: Vec<VariableId>,
    source: Arc<Invariant>,
}

impl Lemmas {
    /// Adds some terms of an invariant that follow from it.
    pub fn add(&mut self, source: &Arc<Invariant>, clauses: &[Term]) {
        let mut rewrite = Rewrite::default();
        for &clause in clauses {
            let term = rewrite.apply(Some(&source.terms), &mut self.terms, clause, |_, _| None);
            let registers = || self.terms.variables([term]);
            let lemma = || Lemma { registers: registers(), source: source.clone() };
            self.known.entry(term).or_insert_with(lemma);
        }
    }

    pub fn count(&self) -> usize {
        self.known.len()
    }

    /// Adds to the facts of `transitions` each lemma from `first` on that is on those of its registers that are shared, and
    /// gives where they came from.
    pub fn assume_in(
        &self,
        transitions: &mut Transitions,
        first: usize,
        is_shared: impl Fn(VariableId) -> bool,
    ) -> Vec<Arc<Invariant>> {
        let Transitions { registers, terms, facts, .. } = transitions;
        let mut rewrite = Rewrite::default();
        let mut sources = Vec::<Arc<Invariant>>::new();
        for (&term, lemma) in &self.known[first..] {
            if lemma.registers.iter().all(|id| registers.contains_key(id) && is_shared(*id)) {
                let register = |_: &mut Terms, op: Op| Some(registers[&op.variable()?].now);
                let term = rewrite.apply(Some(&self.terms), terms, term, register);
                facts.push(Guarded { term, owner: None });
                sources.push(lemma.source.clone());
            }
        }
        sources.dedup_by(|a, b| Arc::ptr_eq(a, b));
        sources
    }
}
