//! Adds variables that watch a system. They forbid no step, so a trace of the result is one of
//! the original, once their own choices are left out.

use std::sync::Arc;

use super::System;
use crate::model::{
    Alternative, Assignment, Definition, Domain, Op, Predicate, Rewrite, Term, Terms, Update,
    VariableId,
};

/// A system that is being added to.
pub(super) struct Monitor {
    pub system: System,
    pub terms: Terms,
}

/// A variable of a monitor.
#[derive(Clone, Copy)]
pub(super) struct Added {
    pub id: VariableId,
    pub old: Term,
    pub new: Term,
}

impl Monitor {
    pub fn new(system: System) -> Monitor {
        Monitor { terms: Terms::clone(&system.terms), system }
    }

    pub fn finish(self) -> System {
        System { terms: Arc::new(self.terms), ..self.system }
    }

    /// The variable that [`Monitor::add`] will add next.
    pub fn next_variable(&mut self, domain: Domain) -> Added {
        let id = VariableId(self.system.program.definitions.len() as u32);
        let [old, new] = [Op::Old(id), Op::New(id)].map(|op| self.terms.leaf(op, domain));
        Added { id, old, new }
    }

    /// Adds a variable that takes any one of the values whose conditions hold. The first always does.
    pub fn add(&mut self, domain: Domain, start: i64, options: &[(Term, Term)]) -> Added {
        let added = self.next_variable(domain);
        let alternative =
            |&(holds, value)| Alternative { holds, value, fits: Term::TRUE, result: value };
        let table = Assignment {
            alternatives: options.iter().map(alternative).collect(),
            rules: options.iter().map(|(holds, _)| *holds).zip(0..).collect(),
            overlaps: self.terms.or(options[1..].iter().map(|(holds, _)| *holds)),
            is_condition: false,
        };
        let definition = Definition::new(&self.terms, domain, Update::Table(table));
        Arc::make_mut(&mut self.system.program).push(definition);
        Arc::make_mut(&mut self.system.start).values.push(start);
        self.system.variables.push(added.id);
        added
    }

    /// Adds a truth value that starts as given, and then takes the value of `next`.
    pub fn add_flag(&mut self, start: bool, next: Term) -> Added {
        self.add(Domain::TRUTH, start.into(), &[(Term::TRUE, next)])
    }

    /// Adds a truth value that is false after a step, or as the environment likes if `allowed` holds.
    pub fn add_guess(&mut self, allowed: Term) -> Added {
        self.add(Domain::TRUTH, 0, &[(Term::TRUE, Term::FALSE), (allowed, Term::TRUE)])
    }

    pub fn on_step(&mut self, predicate: Predicate) -> Term {
        if predicate.two_state {
            return predicate.term;
        }
        Rewrite::default().prime(&mut self.terms, predicate.term)
    }
}
