//! Whether runs can go on: time-locks, deadlocks, and states with no fair future. A proof says
//! little of a system that can stop.

use crate::engines::Goal;
use crate::model::{Finding, Kind, Model, Problem, Role, Statement};
use crate::sim::Run;
use crate::spec::{Field, Place, StatementKind};

/// A way in which runs could be unable to go on.
#[derive(Clone, Copy)]
pub(super) enum Stoppage<'a> {
    TimeLock,
    Deadlock,
    /// This fairness assumption can never be met again. If there is no such state for any of them,
    /// and no deadlock, then a fair run goes on from every reachable state.
    Unfair(&'a Statement),
}

impl<'a> Stoppage<'a> {
    /// Those that are faults of the specification, whatever its assertions are.
    pub fn of_any_run(model: &Model) -> Vec<Stoppage<'a>> {
        let has_deadlines = model.program.definitions.iter().any(|it| !it.deadlines().is_empty());
        if has_deadlines && model.constraints().next().is_some() {
            return vec![Stoppage::TimeLock, Stoppage::Deadlock];
        }
        vec![Stoppage::Deadlock]
    }

    pub fn of_fair_runs(model: &'a Model) -> impl Iterator<Item = Stoppage<'a>> {
        model
            .assumptions
            .iter()
            .filter(|it| it.kind == StatementKind::Fairness)
            .map(Stoppage::Unfair)
    }

    pub fn goal(self) -> Goal {
        match self {
            Stoppage::TimeLock => Goal::TimeLock,
            Stoppage::Deadlock => Goal::Deadlock,
            Stoppage::Unfair(fairness) => Goal::Trap(fairness.predicate),
        }
    }

    pub fn question(self) -> String {
        match self {
            Stoppage::TimeLock => "whether there is a time-lock".into(),
            Stoppage::Deadlock => "whether there is a deadlock".into(),
            Stoppage::Unfair(fairness) => {
                format!("whether `{}` can always be met again", fairness.name)
            }
        }
    }

    /// `run` leads to such a state. A document with no inputs yet has nothing to be stuck in.
    pub fn finding(self, run: &Run) -> Option<Finding> {
        let model = &run.machine;
        if !model.is_timed() && model.with_role(Role::Monitored).next().is_none() {
            return None;
        }
        let mut places: Vec<_> =
            model.constraints().map(|it| it.entry.field(Field::Formula)).collect();
        let problem = match self {
            Stoppage::TimeLock => {
                let message = "a state can be reached in which the assumptions let time pass only by amounts that overshoot a deadline";
                let hint = "allow shorter steps, as `time' - time <= 10` does, or make each timeout a multiple of the step";
                Problem::new(Kind::TimeLock, message).hint(hint)
            }
            Stoppage::Deadlock if model.is_timed() => {
                let message =
                    "a state can be reached from which the assumptions never let time pass again";
                Problem::new(Kind::Deadlock, message)
            }
            Stoppage::Deadlock => Problem::new(
                Kind::Deadlock,
                "a state can be reached in which no input is allowed to change",
            ),
            Stoppage::Unfair(fairness) => {
                places = vec![fairness.entry.field(Field::Formula)];
                let message = format!(
                    "a state can be reached from which `{}` can never be met again, so no fair run goes on",
                    fairness.name
                );
                let hint = "a `Response` assertion says nothing of a run that gets there";
                Problem::new(Kind::NoFairFuture, message).hint(hint)
            }
        };
        let place = places.first().copied().unwrap_or(Place::Header(Field::Name));
        Some(Finding {
            reachable: Some(true),
            scenario: Some(run.to_string()),
            related: places.into_iter().skip(1).collect(),
            ..problem.found("", place)
        })
    }
}
