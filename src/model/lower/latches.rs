//! The variables that a formula needs and nobody declares: those of `LAST` and of `WITHIN`.

use super::Lowering;
use crate::model::tree::{NodeType, Tree};
use crate::model::{
    ClockKind, Domain, Latch, Model, Op, Predicate, Read, Role, Term, Type, Variable,
};

impl Lowering<'_> {
    pub(super) fn last(&mut self, tree: &Tree) -> Term {
        let value_type = match &tree.node_type {
            NodeType::Number(number) => {
                Type::Number { bounds: number.bounds, places: number.places }
            }
            NodeType::Choice(Some(values)) => Type::Enumeration(values.clone()),
            _ => Type::Boolean,
        };
        // It is an event table written in place, so its timeouts stop time where a table's would.
        let [when, value, first] = self.plainly(|lowering| {
            let when = lowering.term(&tree.operands[0]);
            let [value, first] =
                [1, 2].map(|it| lowering.value_of(&tree.operands[it], &value_type));
            [when, value, first]
        });
        let name = tree.spell(&self.model.variables);
        let mentions = tree.mentions(true).into_iter();
        let id = self.model.add_latch(Variable {
            value_type,
            initial: self.model.terms.as_constant(first),
            latch: Some(Latch { when, value, is_restless: false }),
            reads: mentions.map(|it| Read { variable: it.variable, new: it.new }).collect(),
            ..Variable::new(&name, Role::Latch, None)
        });
        self.model.old(id)
    }
}

impl Model {
    /// That no step takes a wait for `answer` over `limit`. A wait starts where `trigger` holds.
    /// `name` tells this pair from any other.
    pub(in crate::model) fn answers_within(
        &mut self,
        name: &str,
        trigger: Predicate,
        answer: Predicate,
        limit: Term,
    ) -> Predicate {
        let waits = self.waits(name, trigger, answer);
        let clock = self.clock(ClockKind::Duration, waits, |_| format!("DURATION({name})"));
        let [was_in_time, is_in_time] = [Op::Old(clock), Op::Reached(clock)].map(|op| {
            let waited = self.terms.leaf(op, Domain::TIME);
            self.terms.at_most(waited, limit)
        });
        Predicate::step(self.terms.implies(was_in_time, is_in_time))
    }

    /// Whether, in a state, `trigger` has held and `answer` has held neither then nor since.
    fn waits(&mut self, name: &str, trigger: Predicate, answer: Predicate) -> Term {
        let [asks, answers] =
            [trigger, answer].map(|side| if side.two_state { Term::FALSE } else { side.term });
        let waits_at_start = self.terms.and_not(asks, answers);
        if !trigger.two_state && !answer.two_state && self.terms.or([asks, answers]) == Term::TRUE {
            // The trigger cannot end without an answer, so there is nothing to remember.
            return waits_at_start;
        }
        // A run may start in a state that waits, and a latch has one value at every start. So it
        // stores whether the truth differs from what it would be if the run began here.
        let latch = Variable {
            value_type: Type::Boolean,
            initial: Some(0),
            ..Variable::new(name, Role::Latch, None)
        };
        let id = self.add_latch(latch);
        let differs = self.old(id);
        let waits = self.terms.unequal(differs, waits_at_start);

        let [is_asked, is_answered] = [trigger, answer].map(|side| self.on_step(side));
        let is_open = self.terms.or([waits, is_asked]);
        let waits_afterwards = self.terms.and_not(is_open, is_answered);
        let would_wait = self.primed(waits_at_start);
        let value = self.terms.unequal(waits_afterwards, would_wait);
        let mut is_quiet =
            |side: Predicate| !side.two_state || self.terms.at_rest(side.term) == Term::FALSE;
        // A condition that still holds asks again in the step after an event has answered it.
        let is_restless =
            !is_quiet(trigger) || !is_quiet(answer) || answer.two_state && !trigger.two_state;
        self.variables[id.index()].latch = Some(Latch { when: Term::TRUE, value, is_restless });
        waits
    }
}
