//! Assumptions and assertions, lowered.

use std::sync::Arc;

use super::tree::Tree;
use super::{Predicate, Temporal, Term};
use crate::spec::{EntryId, Span, StatementKind};

/// An assumption or an assertion that is enabled and free of errors.
#[derive(Clone, Debug)]
pub struct Statement {
    pub entry: EntryId,
    /// For a member of a family, as in `Starts[2]`.
    pub name: String,
    pub kind: StatementKind,
    /// The formula; of `p LEADS TO q`, only `q`.
    pub tree: Tree,
    /// With `WITHIN`, that no step takes a wait over the limit. A temporal formula has none, and
    /// this is then `false`.
    pub predicate: Predicate,
    /// For an assertion on one state that limits a clock: that no step takes the clock over the
    /// limit, even if the same step resets it.
    pub while_waiting: Option<Term>,
    /// The `p` of `p LEADS TO q`, if there is no limit on the wait.
    pub trigger: Option<Predicate>,
    /// For a temporal formula, what a run must meet in order to break it.
    pub negation: Option<Arc<Temporal>>,
    /// For an invariant assertion, its parts that have different premises.
    pub conclusions: Vec<Conclusion>,
}

/// A part of an assertion that says something only where its premises hold.
#[derive(Clone, Copy, Debug)]
pub struct Conclusion {
    /// The innermost `=>` that leads to it, or else the whole formula.
    pub span: Span,
    /// The left sides of every `=>` that leads to it, read as the whole formula is.
    pub premises: Predicate,
}

impl Statement {
    /// Whether one state or one step can break it.
    pub fn is_invariant(&self) -> bool {
        self.kind == StatementKind::Invariant
            || self.kind == StatementKind::Response && self.trigger.is_none()
    }

    /// Whether it speaks of endless, fair runs.
    pub fn is_liveness(&self) -> bool {
        self.trigger.is_some() || self.negation.is_some()
    }

    /// What must always hold, if it is an invariant.
    pub fn claims(&self) -> impl Iterator<Item = Predicate> + use<> {
        [self.predicate].into_iter().chain(self.while_waiting.map(Predicate::step))
    }

    /// Every predicate that its verdict rests on.
    pub fn predicates(&self) -> impl Iterator<Item = Predicate> {
        let premises = self.conclusions.iter().map(|conclusion| conclusion.premises);
        let atoms = self.negation.iter().flat_map(|formula| formula.atoms());
        self.claims().chain(self.trigger).chain(premises).chain(atoms)
    }
}
