//! What the engines are asked, and what they answer.

use std::sync::Arc;

use super::{Engine, Proof};
use crate::model::{Predicate, Term};
use crate::sim::{Machine, Run};
use crate::system::{Liveness, Start, System, TableShape};

/// A run that is to be found, or proved not to exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Goal {
    /// One whose last step, or last state, meets the predicate.
    Reach(Predicate),
    /// An endless, fair one on which `trigger` holds, and `answer` holds neither then nor later.
    Lasso { trigger: Predicate, answer: Predicate },
    /// An endless, fair one that meets the machine's temporal formula with this number.
    Temporal(usize),
    /// One to a state from which no run meets the predicate.
    Trap(Predicate),
    /// One to a state that allows no step or, if there is time, from which time can never pass.
    Deadlock,
    /// One to a state in which the assumptions let time pass, but only beyond a deadline.
    TimeLock,
}

/// Some goals on one machine.
#[derive(Clone)]
pub struct Question {
    pub machine: Arc<Machine>,
    pub goals: Vec<Goal>,
    pub start: Arc<Start>,
    /// What is known of each variable's table; empty if nothing has been worked out yet.
    pub shapes: Vec<TableShape>,
}

/// What became of a goal.
#[derive(Clone, Debug)]
pub enum Outcome {
    /// The interpreter has taken this run.
    Reached {
        run: Run,
        engine: Engine,
    },
    Unreachable(Proof),
    /// `example` is a step that breaks the goal's induction, from a state that may be unreachable.
    Unknown {
        reason: String,
        example: Option<String>,
    },
}

impl Goal {
    /// The predicate, if one step or one state can meet the goal.
    pub fn predicate(self) -> Option<Predicate> {
        if let Goal::Reach(predicate) = self { Some(predicate) } else { None }
    }

    /// Whether its run ends in a loop.
    pub fn is_endless(self) -> bool {
        matches!(self, Goal::Lasso { .. } | Goal::Temporal(_))
    }

    /// The terms that it is about.
    pub(super) fn roots(self, machine: &Machine) -> Vec<Term> {
        let mut predicates = match self {
            Goal::Reach(predicate) | Goal::Trap(predicate) => vec![predicate],
            Goal::Lasso { trigger, answer } => vec![trigger, answer],
            Goal::Temporal(formula) => machine.temporals[formula].atoms().collect(),
            Goal::Deadlock | Goal::TimeLock => Vec::new(),
        };
        if self.is_endless() {
            predicates.extend(machine.fairness());
        }
        predicates.into_iter().map(|predicate| predicate.term).collect()
    }

    /// A slice that holds its roots, with the monitor for it, if its run ends in a loop.
    pub(super) fn liveness(self, machine: &Machine, slice: &System) -> Option<Liveness> {
        match self {
            Goal::Lasso { trigger, answer } => {
                Some(Liveness::of_response(slice.clone(), trigger, answer))
            }
            Goal::Temporal(formula) => {
                Some(Liveness::of_formula(slice.clone(), &machine.temporals[formula]))
            }
            _ => None,
        }
    }
}

impl From<Predicate> for Goal {
    fn from(predicate: Predicate) -> Goal {
        Goal::Reach(predicate)
    }
}

impl Question {
    /// Runs start wherever the specification lets them.
    pub fn new(machine: &Arc<Machine>, goals: impl IntoIterator<Item: Into<Goal>>) -> Question {
        Question {
            machine: machine.clone(),
            goals: goals.into_iter().map(Into::into).collect(),
            start: Arc::new(Start::of(machine)),
            shapes: Vec::new(),
        }
    }

    /// Other goals on the same machine.
    pub fn with_goals(&self, goals: impl IntoIterator<Item = Goal>) -> Question {
        Question {
            machine: self.machine.clone(),
            goals: goals.into_iter().collect(),
            start: self.start.clone(),
            shapes: self.shapes.clone(),
        }
    }
}

impl Outcome {
    pub fn is_reachable(&self) -> Option<bool> {
        match self {
            Outcome::Reached { .. } => Some(true),
            Outcome::Unreachable(_) => Some(false),
            Outcome::Unknown { .. } => None,
        }
    }

    /// Why it is unknown, if it is.
    pub fn reason(&self) -> Option<&str> {
        if let Outcome::Unknown { reason, .. } = self { Some(reason) } else { None }
    }

    pub fn run(&self) -> Option<&Run> {
        if let Outcome::Reached { run, .. } = self { Some(run) } else { None }
    }
}
