//! Which starts and steps the product has, and which of them only one version allows.

use rustc_hash::FxHashSet;

use super::{Builder, Coupling};
use crate::model::tree::Tree;
use crate::model::{Latch, Predicate, Role, Statement, Term, Type, Variable, VariableId};
use crate::spec::StatementKind;

impl Builder<'_> {
    /// Keeps as they are the assumptions that both have and the limits on the tick, which only cut
    /// a wait. In place of the rest, lets through what either allows. `disagrees` is when two
    /// variables differ, in a state and on a step. Gives when only one allows a start, and a step.
    pub(super) fn merge_assumptions(
        &mut self,
        twins: &[(VariableId, VariableId)],
        disagrees: [Term; 2],
    ) -> [Term; 2] {
        let (old, new) = (self.old, self.new);
        let print = |side: usize, it: &Statement| {
            self.prints[side].influence([old, new][side], it.predicate)
        };
        let of_old: FxHashSet<_> = old.constraints().map(|it| print(0, it)).collect();
        let of_new: FxHashSet<_> = new.constraints().map(|it| print(1, it)).collect();
        let is_common =
            |side: usize, it: &Statement| [&of_new, &of_old][side].contains(&print(side, it));
        let only_new: Vec<_> = new.constraints().filter(|it| !is_common(1, it)).collect();
        let (common, only_old): (Vec<_>, Vec<_>) =
            old.constraints().partition(|it| is_common(0, it));
        self.model.assumptions = common.into_iter().cloned().collect();

        let mut on_steps = [Vec::new(), Vec::new()];
        let mut on_starts = self.closed_starts();
        let mut on_unseen_starts = Vec::new();
        for (side, assumptions) in [only_old, only_new].into_iter().enumerate() {
            for assumption in assumptions {
                let own = assumption.predicate;
                let predicate = if side == 0 { own } else { own.with(self.read(own.term)) };
                if self.model.terms.tick_limit(predicate.term).is_some() {
                    self.model.assumptions.push(Statement { predicate, ..assumption.clone() });
                    continue;
                }
                on_steps[side].push(self.model.on_step(predicate));
                if own.two_state {
                    continue;
                } else if side == 1 && !self.sees_common_starts(own.term) {
                    on_unseen_starts.push(predicate.term);
                } else {
                    on_starts[side].push(predicate.term);
                }
            }
        }
        // Where the two first differ, a shadow misjudges the new assumptions.
        let [misjudges_state, misjudges_event] =
            if *self.coupling == Coupling::Full { [Term::FALSE; 2] } else { disagrees };
        let afterwards = self.model.primed(misjudges_state);
        let misjudges_step = self.model.terms.or([afterwards, misjudges_event]);
        [
            self.merge_starts(on_starts, on_unseen_starts, misjudges_state),
            self.merge_steps(on_steps, twins, misjudges_step),
        ]
    }

    fn merge_steps(
        &mut self,
        conditions: [Vec<Term>; 2],
        twins: &[(VariableId, VariableId)],
        misjudges: Term,
    ) -> Term {
        let is_unseen = self.moves_unseen(twins);
        let terms = &mut self.model.terms;
        let [by_old, by_new] = conditions.map(|conditions| terms.and(conditions));
        let by_old = terms.choose(is_unseen, by_new, by_old);
        let is_one_sided = terms.unequal(by_old, by_new);
        let is_allowed = terms.or([by_old, by_new, misjudges]);
        self.assume(Predicate::step(is_allowed));
        is_one_sided
    }

    /// `unseen` are the new version's conditions on what it alone can start anywhere.
    fn merge_starts(
        &mut self,
        conditions: [Vec<Term>; 2],
        unseen: Vec<Term>,
        misjudges: Term,
    ) -> Term {
        if !self.model.variables.iter().any(|variable| variable.is_open) {
            return Term::FALSE;
        }
        let terms = &mut self.model.terms;
        let [by_old, by_new] = conditions.map(|conditions| terms.and(conditions));
        let (by_either, unseen) = (terms.or([by_old, by_new]), terms.and(unseen));
        let (is_allowed, is_one_sided) =
            (terms.and([by_either, unseen]), terms.unequal(by_old, by_new));
        if is_allowed == Term::TRUE && is_one_sided == Term::FALSE {
            return Term::FALSE;
        }
        let has_moved = self.model.add_latch(Variable {
            value_type: Type::Boolean,
            initial: Some(0),
            latch: Some(Latch { when: Term::TRUE, value: Term::TRUE, is_restless: true }),
            ..Variable::new("a step has been taken", Role::Latch, None)
        });
        let has_moved = self.model.old(has_moved);
        let is_allowed = self.model.terms.or([has_moved, is_allowed, misjudges]);
        self.assume(Predicate::state(is_allowed));
        self.model.terms.and_not(is_one_sided, has_moved)
    }

    /// For each version, that the inputs which only the other can start anywhere are at their default.
    fn closed_starts(&mut self) -> [Vec<Term>; 2] {
        let (old, new) = (self.old, self.new);
        let mut conditions = [Vec::new(), Vec::new()];
        for id in new.with_role(Role::Monitored) {
            if let Some(shared) = self.counterpart(id)
                && old[shared].is_open != new[id].is_open
            {
                let value = self.model.old(shared);
                let is_default = self.model.terms.is(value, old.initial()[shared.index()]);
                conditions[usize::from(old[shared].is_open)].push(is_default);
            }
        }
        conditions
    }

    /// Whether a term of the new version can be affected by a `start` line that the old one sees.
    fn sees_common_starts(&self, term: Term) -> bool {
        let behind = self.new.influence([term]).variables;
        behind.into_iter().any(|id| self.new[id].is_open && self.counterpart(id).is_some())
    }

    /// Whether the step's input is one that the old version does not have.
    fn moves_unseen(&mut self, twins: &[(VariableId, VariableId)]) -> Term {
        let inputs = twins.iter().filter(|(id, _)| self.new[*id].role == Role::Monitored);
        let mut moves: Vec<_> = inputs.map(|(_, twin)| self.model.changes(*twin)).collect();
        if self.new.is_timed() && !self.old.is_timed() {
            moves.push(self.model.terms.time_passes());
        }
        self.model.terms.or(moves)
    }

    fn assume(&mut self, predicate: Predicate) {
        if predicate.term == Term::TRUE {
            return;
        }
        // Nobody reads where it comes from, so any entry will do.
        let entries = self.old.spec.all_entries().chain(self.new.spec.all_entries());
        let entry = entries.map(|(id, _)| id).next().expect("some entry limits the runs");
        self.model.assumptions.push(Statement {
            entry,
            name: "what either version allows".into(),
            kind: StatementKind::Invariant,
            tree: Tree::truth(true),
            predicate,
            while_waiting: None,
            trigger: None,
            negation: None,
            conclusions: Vec::new(),
        });
    }
}
