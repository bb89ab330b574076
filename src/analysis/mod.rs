//! The questions that users ask, each turned into goals. Nothing here prints or draws.

pub mod accepted;
pub mod bounds;
mod cases;
pub mod check;
pub mod compare;
pub mod connections;
pub mod duplicate;
pub mod extract;
mod faults;
mod fingerprint;
pub mod gather;
pub mod invariants;
pub mod live;
mod memory;
pub mod mend;
pub mod missed_events;
pub mod mutation;
pub mod overrides;
pub mod patterns;
mod progress;
pub mod search;
pub mod testing;
pub mod verify;

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

pub use fingerprint::{Fingerprint, Fingerprints};
pub use memory::Memory;

use crate::engines::{self, Goal, LassoReplayer, Options, Outcome, Question, Replayer, TimeSpent};
use crate::sim::Machine;
use crate::system::{Start, System};
use crate::work::Control;
use memory::Recall;

/// A question that was left open.
#[derive(Clone, Debug, PartialEq)]
pub struct Undecided {
    /// In the author's names, as in "whether `mcDoor` can enter `Open`".
    pub question: String,
    pub reason: String,
}

impl Undecided {
    /// `None` if the outcome is known.
    fn of(outcome: &Outcome, question: impl FnOnce() -> String) -> Option<Undecided> {
        let reason = outcome.reason()?.into();
        Some(Undecided { question: question(), reason })
    }
}

impl std::fmt::Display for Undecided {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.question, self.reason)
    }
}

/// How an analysis is run.
#[derive(Clone)]
pub struct Analyst {
    pub options: Options,
    pub control: Control,
    /// Results from earlier versions of the document. One run on one file has no use for them.
    pub memory: Option<Arc<Memory>>,
}

impl Default for Analyst {
    fn default() -> Self {
        Analyst { options: Options::default(), control: Control::new(None), memory: None }
    }
}

impl Analyst {
    /// Decides goals, with what is remembered first. The runs of those that `is_shown` picks are
    /// shrunk before `report` hears of them.
    fn solve(
        &self,
        question: &Question,
        is_shown: impl Fn(usize) -> bool,
        report: impl FnMut(usize, &Outcome),
    ) -> Vec<Outcome> {
        self.solve_timed(question, is_shown, report).0
    }

    /// As [`Analyst::solve`], and gives the time that each goal took.
    fn solve_timed(
        &self,
        question: &Question,
        is_shown: impl Fn(usize) -> bool,
        mut report: impl FnMut(usize, &Outcome),
    ) -> (Vec<Outcome>, Vec<TimeSpent>) {
        let (machine, goals) = (&question.machine, &question.goals);
        let is_from_initial = *question.start == Start::of(machine);
        let recall = self.recall(machine).filter(|_| is_from_initial);
        let mut replayer = Replayer::new(machine, &question.start);
        let shrink = |replayer: &mut Replayer, goal: Goal, outcome: &mut Outcome| {
            let Outcome::Reached { run, .. } = outcome else { return };
            if goal.is_endless() {
                let mut lassos = LassoReplayer::new(question, goal, &System::new(machine));
                *run = lassos.shrink(run.clone(), &self.control);
            }
            *run = match goal.predicate() {
                Some(predicate) if !self.options.shortest => {
                    replayer.shrink(run.clone(), predicate, &self.control)
                }
                _ => replayer.with_fewer_settings(run.clone(), goal, &self.control),
            };
        };
        let mut outcomes = vec![None; goals.len()];
        // Equal goals are common: many cells and premises say the same thing.
        let mut askers = IndexMap::<Goal, Vec<usize>, FxBuildHasher>::default();
        for (index, &goal) in goals.iter().enumerate() {
            if let (Some(recall), Goal::Reach(predicate)) = (&recall, goal)
                && !self.control.is_over()
                && let Some(mut outcome) = recall.outcome(predicate, &mut replayer, &self.control)
            {
                if is_shown(index) {
                    shrink(&mut replayer, goal, &mut outcome);
                }
                report(index, &outcome);
                outcomes[index] = Some(outcome);
            } else {
                askers.entry(goal).or_default().push(index);
            }
        }
        let rest = question.with_goals(askers.keys().copied());
        let spent = engines::solve(rest, &self.options, &self.control, |index, mut outcome| {
            let (&goal, askers) = askers.get_index(index).expect("one entry for each goal asked");
            if askers.iter().any(|asker| is_shown(*asker)) {
                shrink(&mut replayer, goal, &mut outcome);
            }
            if let (Some(recall), Goal::Reach(predicate)) = (&recall, goal) {
                recall.keep(predicate, &outcome);
            }
            for &asker in askers {
                report(asker, &outcome);
                outcomes[asker] = Some(outcome.clone());
            }
        });
        let mut time = vec![TimeSpent::new(); goals.len()];
        for (askers, spent) in askers.values().zip(spent) {
            time[askers[0]] = spent;
        }
        (
            outcomes.into_iter().map(|outcome| outcome.expect("every goal is reported")).collect(),
            time,
        )
    }

    /// What is remembered, as it applies to one machine.
    fn recall<'a>(&'a self, machine: &'a Machine) -> Option<Recall<'a>> {
        Some(self.memory.as_ref()?.recall(machine))
    }

    /// Ends when this does, and can also be stopped by itself.
    fn child(&self) -> Analyst {
        Analyst { control: self.control.child(), ..self.clone() }
    }

    /// With one of `parts` equal shares of the time that is left.
    pub fn share(&self, parts: usize) -> Analyst {
        let share = self
            .control
            .time_left()
            .map_or(std::time::Duration::MAX, |left| left / parts.max(1) as u32);
        Analyst { control: self.control.within(share), ..self.clone() }
    }

    fn with_options(&self, change: impl FnOnce(&mut Options)) -> Analyst {
        let mut other = Analyst { memory: None, ..self.clone() };
        change(&mut other.options);
        other
    }
}
