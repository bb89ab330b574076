//! The questions that users ask, each turned into goals. Nothing here prints or draws.

pub mod check;
pub mod compare;
pub mod extract;
mod faults;
mod fingerprint;
pub mod invariants;
pub mod live;
mod memory;
pub mod mutation;
pub mod search;
pub mod testing;
pub mod verify;

use std::sync::Arc;

pub use fingerprint::{Fingerprint, Fingerprints};
pub use memory::Memory;

use crate::engines::{self, Control, Options, Outcome, Question, Replayer};
use crate::model::Predicate;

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
    /// Decides goals, with what is remembered first. The traces of those that `is_shown` picks are
    /// shrunk before `report` hears of them.
    fn solve(
        &self,
        question: &Question,
        is_shown: impl Fn(usize) -> bool,
        mut report: impl FnMut(usize, &Outcome),
    ) -> Vec<Outcome> {
        let (machine, goals) = (&question.machine, &question.goals);
        let memory = self.memory.as_ref().filter(|_| question.start == machine.initial());
        let recall = memory.map(|memory| (memory, memory.fingerprints(machine)));
        let mut outcomes = vec![None; goals.len()];
        let mut replayer = Replayer::new(machine, &question.start);
        let shrink = |replayer: &mut Replayer, goal, outcome: &mut Outcome| {
            if let (Outcome::Reached { moves, .. }, false) = (outcome, self.options.shortest) {
                *moves = replayer.shrink(std::mem::take(moves), goal, &self.control);
            }
        };
        if let Some((memory, prints)) = &recall {
            for (index, &goal) in goals.iter().enumerate().take_while(|_| !self.control.is_over()) {
                outcomes[index] =
                    memory.recall(machine, prints, goal, &mut replayer, &self.control);
                if let Some(outcome) = &mut outcomes[index] {
                    if is_shown(index) {
                        shrink(&mut replayer, goal, outcome);
                    }
                    report(index, outcome);
                }
            }
        }
        // Equal goals are common: many cells and premises say the same thing.
        let mut asked = indexmap::IndexMap::<Predicate, Vec<usize>>::new();
        (0..goals.len())
            .filter(|it| outcomes[*it].is_none())
            .for_each(|it| asked.entry(goals[it]).or_default().push(it));
        let rest = Question { goals: asked.keys().copied().collect(), ..question.clone() };
        engines::solve(rest, &self.options, &self.control, |index, outcome| {
            let (&goal, askers) = asked.get_index(index).expect("one entry for each goal asked");
            if askers.iter().any(|asker| is_shown(*asker)) {
                shrink(&mut replayer, goal, outcome);
            }
            if let Some((memory, prints)) = &recall {
                memory.keep(machine, prints, goal, outcome);
            }
            for &asker in askers {
                report(asker, outcome);
                outcomes[asker] = Some(outcome.clone());
            }
        });
        outcomes.into_iter().map(|outcome| outcome.expect("every goal is reported")).collect()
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
