//! Clocks, timeouts and deadlines, and how an assertion sees time pass before anything reacts.

use rustc_hash::FxHashSet;

use super::{Lowering, relate};
use crate::model::tree::{Form, Tree};
use crate::model::{ClockKind, Domain, Model, Op, Term, VariableId};
use crate::syntax::{Function, Operator, Relation};

impl<'a> Lowering<'a> {
    /// For the parts of `formula`, which is an assertion or one side of one.
    pub fn of_assertion(model: &'a mut Model, formula: &Tree) -> Self {
        let mut lowering = Lowering::new(model);
        if formula.step_mark.is_some() {
            let mut exceptions = FxHashSet::default();
            // `time' - time` reads the new value of `time`.
            if formula.nodes().any(|node| node.form == Form::Elapsed)
                && let Some(time) = formula.nodes().find(|node| node.form == Form::Time)
            {
                exceptions.insert(lowering.clock(time));
            }
            lowering.add_clocks_read_new(formula, false, &mut exceptions);
            lowering.reaching_except = Some(exceptions);
        }
        lowering
    }

    /// For an assertion on one state: its conclusions `K <= k`, each under its premises, said of
    /// what the clock reaches in a step.
    pub fn limits_on_waiting(&mut self, conclusion: &Tree) -> Term {
        let conclusion = conclusion.without_brackets();
        let operands = &conclusion.operands;
        let mut limits = Vec::new();
        match conclusion.operator() {
            Some(Operator::Implies) => match self.limits_on_waiting(&operands[1]) {
                Term::TRUE => {}
                limit => {
                    let premise = self.term(&operands[0]);
                    limits.push(self.terms().implies(premise, limit));
                }
            },
            Some(Operator::And) => {
                limits.extend(operands.iter().map(|it| self.limits_on_waiting(it)))
            }
            _ => {}
        }
        for link in conclusion.comparisons() {
            if let (clock, Relation::AtMost, most) | (most, Relation::AtLeast, clock) = link
                && clock.is_clock()
            {
                let id = self.clock(clock);
                let (reached, most) = (self.reached(id), self.term(most));
                limits.push(self.terms().at_most(reached, most));
            }
        }
        self.terms().and(limits)
    }

    /// Lowers the argument of an event, a prime or a clock, where a clock is its plain value.
    pub(super) fn plainly<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.reaching_except.take();
        let result = lower(self);
        self.reaching_except = outer;
        result
    }

    pub(super) fn clock_value(&mut self, clock: &Tree) -> Term {
        let id = self.clock(clock);
        match &self.reaching_except {
            Some(exceptions) if !exceptions.contains(&id) => self.reached(id),
            _ => self.model.old(id),
        }
    }

    pub(super) fn timeout(&mut self, tree: &Tree) -> Term {
        let timeout = tree.as_timeout().expect("only a timeout has that form");
        let id = self.clock(timeout.clock);
        let (before, reached) = (self.model.old(id), self.reached(id));
        let (old_bound, new_bound) = self.old_and_new(timeout.bound);
        self.note_deadlines(before, timeout.relation, old_bound);
        let was_due = relate(self.terms(), timeout.relation, before, old_bound);
        let is_due = relate(self.terms(), timeout.relation, reached, new_bound);
        self.terms().and_not(is_due, was_due)
    }

    /// Notes the values at which a comparison of `time`, if that is a clock, changes.
    pub(super) fn note_deadlines(&mut self, time: Term, relation: Relation, bound: Term) {
        let Some(clock) = self.model.terms.op(time).variable() else { return };
        if !self.sets_deadlines {
            return;
        }
        let offsets: &[i64] = match relation {
            Relation::AtLeast | Relation::Less => &[0],
            Relation::Greater | Relation::AtMost => &[1],
            Relation::Equal | Relation::Unequal => &[0, 1],
        };
        let old_bound = self.terms().at_rest(bound);
        for offset in offsets {
            let deadline = self.terms().plus(old_bound, *offset);
            self.model.add_deadline(clock, deadline);
        }
    }

    /// What a clock has reached in a step, before anything resets it.
    pub(super) fn reached_by(&mut self, clock: &Tree) -> Term {
        let id = self.clock(clock);
        self.reached(id)
    }

    fn reached(&mut self, clock: VariableId) -> Term {
        self.terms().leaf(Op::Reached(clock), Domain::TIME)
    }

    fn clock(&mut self, tree: &Tree) -> VariableId {
        let tree = tree.without_brackets();
        let is_since = tree.form == Form::Call(Function::Since);
        let kind = if is_since { ClockKind::Since } else { ClockKind::Duration };
        let argument = match tree.operands.first() {
            Some(argument) => self.plainly(|lowering| lowering.term(argument)),
            None => Term::TRUE,
        };
        self.model.clock(kind, argument, |model| tree.spell(&model.variables))
    }

    /// The clocks whose new values are read outside the arguments of events and other clocks.
    fn add_clocks_read_new(
        &mut self,
        tree: &Tree,
        is_new: bool,
        found: &mut FxHashSet<VariableId>,
    ) {
        match tree.form {
            Form::Event(_) | Form::Timeout | Form::Call(Function::Last) => {}
            _ if tree.is_clock() => {
                if is_new {
                    found.insert(self.clock(tree));
                }
            }
            _ => {
                for (index, operand) in tree.operands.iter().enumerate() {
                    let is_throughout = index == 1 && tree.operator() == Some(Operator::While);
                    let is_new = is_new || tree.form == Form::Prime || is_throughout;
                    self.add_clocks_read_new(operand, is_new, found);
                }
            }
        }
    }
}
