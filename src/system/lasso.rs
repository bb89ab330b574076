//! Liveness to safety: a monitor that turns the search for a lasso into the search for one state.
//!
//! While a trigger is unanswered, the monitor may save the state. It then notes each fairness
//! condition that is met, and forgets all if the answer comes. The system has a fair, endless run
//! that leaves a trigger unanswered exactly if the saved state can come round again with every
//! condition met. The monitor forbids no step, so a trace of the result is one of the original.

use std::sync::Arc;

use super::{Plan, System, TableShape};
use crate::model::{
    Alternative, Assignment, Definition, Domain, Op, Predicate, Rewrite, Term, Terms, Update,
    VariableId,
};

/// What is needed to read a monitored system's traces.
#[derive(Clone, Copy, Debug)]
pub struct LassoMonitor {
    /// Holds in a state that closes a lasso.
    pub closes: Predicate,
    is_saved: VariableId,
}

impl System {
    /// This system, which is a slice that holds all of the predicates, with the monitor beside it.
    pub fn with_lasso_monitor(
        mut self,
        trigger: Predicate,
        answer: Predicate,
    ) -> (System, LassoMonitor) {
        let mut conditions = self.fairness.clone();
        conditions.push(self.progress());
        let mut watched = self.variables.clone();
        watched.retain(|id| self.shape(*id) != TableShape::Function);
        let mut builder = Builder { terms: Terms::clone(&self.terms), system: self };

        let (is_waiting, is_unanswered) = builder.add_waiting(trigger, answer);
        let (is_saved, was_saved) = builder.next_variable(Domain::TRUTH);
        let terms = &mut builder.terms;
        let may_save = terms.and([is_waiting, is_unanswered]);
        let may_save = terms.and_not(may_save, was_saved);
        let stays_saved = terms.and([was_saved, is_unanswered]);
        builder.add(Domain::TRUTH, 0, &[(Term::TRUE, stays_saved), (may_save, Term::TRUE)]);
        let now_saved = builder.terms.leaf(Op::New(is_saved), Domain::TRUTH);

        let mut closes = vec![was_saved];
        for condition in conditions {
            let (is_met, (_, was_seen)) =
                (builder.on_step(condition), builder.next_variable(Domain::TRUTH));
            let is_seen = builder.terms.or([was_seen, is_met]);
            let value = builder.terms.and([now_saved, is_seen]);
            builder.add(Domain::TRUTH, 0, &[(Term::TRUE, value)]);
            closes.push(was_seen);
        }
        for id in watched {
            closes.push(builder.add_copy(id, was_saved, now_saved));
        }
        let Builder { mut system, mut terms } = builder;
        let closes = Predicate::state(terms.and(closes));
        system.terms = Arc::new(terms);
        (system, LassoMonitor { closes, is_saved })
    }
}

impl LassoMonitor {
    /// Takes the monitor's choices out of a plan, and says after how many moves its loop starts.
    pub fn lift(&self, plan: &mut Plan) -> Option<usize> {
        let loop_start = plan.moves.iter().rposition(|it| it.choices.contains(&(self.is_saved, 1)));
        for planned in &mut plan.moves {
            planned.choices.retain(|(id, _)| *id != self.is_saved);
        }
        loop_start
    }
}

struct Builder {
    system: System,
    terms: Terms,
}

impl Builder {
    /// Gives whether a trigger is unanswered before the step, and whether the step leaves it so.
    fn add_waiting(&mut self, trigger: Predicate, answer: Predicate) -> (Term, Term) {
        let (_, is_first) = self.next_variable(Domain::TRUTH);
        self.add(Domain::TRUTH, 1, &[(Term::TRUE, Term::FALSE)]);
        let at_start = |it: Predicate| if it.two_state { Term::FALSE } else { it.term };
        let asks_at_start = self.terms.and_not(at_start(trigger), at_start(answer));
        let asks_at_start = self.terms.and([is_first, asks_at_start]);

        let (_, was_asked) = self.next_variable(Domain::TRUTH);
        let is_waiting = self.terms.or([was_asked, asks_at_start]);
        let asks = self.on_step(trigger);
        let answers = self.on_step(answer);
        let is_asked = self.terms.or([is_waiting, asks]);
        let value = self.terms.and_not(is_asked, answers);
        self.add(Domain::TRUTH, 0, &[(Term::TRUE, value)]);
        (is_waiting, self.terms.not(answers))
    }

    /// Adds the saved copy of a variable, and gives whether the two are equal.
    fn add_copy(&mut self, id: VariableId, was_saved: Term, now_saved: Term) -> Term {
        let own = self.system[id].domain;
        let domain = Domain { bounds: self.system.bounds(id), ..own };
        let (_, copy) = self.next_variable(domain);
        let original = self.terms.leaf(Op::Old(id), own);
        // Until it is saved it has one value, so that it adds no states.
        let blank = self.terms.literal(domain.sort, domain.bounds.low);
        let saved = self.terms.choose(was_saved, copy, original);
        let value = self.terms.choose(now_saved, saved, blank);
        self.add(domain, domain.bounds.low, &[(Term::TRUE, value)]);
        self.terms.equal(original, copy)
    }

    /// The variable that [`Builder::add`] will add next, and its old value.
    fn next_variable(&mut self, domain: Domain) -> (VariableId, Term) {
        let id = VariableId(self.system.program.definitions.len() as u32);
        (id, self.terms.leaf(Op::Old(id), domain))
    }

    /// Adds a variable that takes any one of the values whose conditions hold. The first always does.
    fn add(&mut self, domain: Domain, start: i64, options: &[(Term, Term)]) {
        let alternative =
            |&(holds, value)| Alternative { holds, value, fits: Term::TRUE, result: value };
        let table = Assignment {
            alternatives: options.iter().map(alternative).collect(),
            rules: options.iter().map(|(holds, _)| *holds).zip(0..).collect(),
            overlaps: self.terms.or(options[1..].iter().map(|(holds, _)| *holds)),
            is_condition: false,
        };
        let definition = Definition::new(&self.terms, domain, Update::Table(table));
        let id = Arc::make_mut(&mut self.system.program).push(definition);
        Arc::make_mut(&mut self.system.start).values.push(start);
        self.system.variables.push(id);
    }

    fn on_step(&mut self, predicate: Predicate) -> Term {
        if predicate.two_state {
            return predicate.term;
        }
        Rewrite::default().prime(&mut self.terms, predicate.term)
    }
}
