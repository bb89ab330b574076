//! Replays a lasso of a slice on the whole specification, and makes it short enough to read.

use rustc_hash::FxHashMap;

use super::{Replayer, Shrinking, Walk, drop_chunks, outside_inputs, planned};
use crate::engines::{Goal, Question};
use crate::model::{Bounds, Evaluator, Predicate, Term, VariableId};
use crate::sim::{Input, Move, Run, Trace};
use crate::system::{Plan, System};
use crate::work::Control;

/// Bounds the memory for the states in which the loop has ended so far.
const MOST_VALUES_KEPT: usize = 1 << 25;
/// The values that shrinking may go through: the steps that it attempts, times the variables.
const SHRINKING_BUDGET: usize = 3_000_000;

/// A plan whose moves after the first `loop_start` repeat for ever.
pub struct Lasso {
    pub plan: Plan,
    pub loop_start: usize,
}

/// Runs lassos for one goal on the interpreter.
pub struct LassoReplayer<'a> {
    question: &'a Question,
    goal: Goal,
    replayer: Replayer,
    outside: Vec<Option<VariableId>>,
    /// For each variable. A loop need bring a clock back only as far as its cap.
    bounds: Vec<Bounds>,
}

impl<'a> LassoReplayer<'a> {
    pub fn new(question: &'a Question, goal: Goal, slice: &System) -> Self {
        let machine = &question.machine;
        LassoReplayer {
            question,
            goal,
            replayer: Replayer::new(machine, &question.start),
            outside: outside_inputs(machine, slice),
            bounds: machine.ids().map(|id| slice.bounds(id)).collect(),
        }
    }

    /// Repeats the loop until the variables outside the slice repeat too, and checks the result.
    pub fn replay(&mut self, lasso: &Lasso, control: &Control) -> Option<Run> {
        self.replayer.begin(&lasso.plan)?;
        self.replay_within(lasso, usize::MAX, control)
    }

    /// Drops moves from the stem and from the loop of a run that meets the goal.
    pub fn shrink(&mut self, mut best: Run, control: &Control) -> Run {
        self.replayer.start_at(best.start_state());
        let last_attempt = self.replayer.attempts + SHRINKING_BUDGET / self.bounds.len().max(1);
        // Each move, with whether it is in the loop.
        let marked = |run: &Run| {
            let is_in_loop = (0..).map(|position| Some(position) >= run.loop_start);
            run.moves.iter().cloned().zip(is_in_loop).collect::<Vec<_>>()
        };
        drop_chunks(marked(&best), |candidate| {
            if self.replayer.attempts >= last_attempt || control.is_over() {
                return Shrinking::Stop;
            }
            let moves: Vec<_> = candidate.iter().map(|(step, _)| step.clone()).collect();
            let lasso = Lasso {
                plan: Plan { settings: Vec::new(), moves: planned(&moves) },
                loop_start: candidate.partition_point(|(_, is_in_loop)| !is_in_loop),
            };
            self.replayer.interpreter.restore(&self.replayer.start);
            match self.replay_within(&lasso, 2 * best.moves.len(), control) {
                Some(run) if run.moves.len() < best.moves.len() => {
                    best = run;
                    Shrinking::Better(marked(&best))
                }
                _ => Shrinking::NoBetter,
            }
        });
        best
    }

    fn replay_within(
        &mut self,
        lasso: &Lasso,
        most_steps: usize,
        control: &Control,
    ) -> Option<Run> {
        let never = Predicate::step(Term::FALSE);
        let (mut part, cycle) = lasso.plan.moves.split_at(lasso.loop_start);
        let mut moves = Vec::new();
        let mut seen = FxHashMap::default();
        let loop_start = loop {
            let walk = self.replayer.walk(part, &self.outside, never, control, &mut moves);
            let values = self.bounds.iter().zip(self.replayer.interpreter.values());
            let state: Vec<_> = values.map(|(bounds, value)| bounds.clamp(*value)).collect();
            let is_too_long =
                moves.len() > most_steps || seen.len() * state.len() > MOST_VALUES_KEPT;
            if walk == Walk::Abandoned || is_too_long {
                return None;
            }
            match seen.insert(state, moves.len()) {
                Some(earlier) => break earlier,
                None => part = cycle,
            }
        };
        let (stem, cycle) = moves.split_at(loop_start);
        let checked = self.checked(&with_long_waits(stem), &with_long_waits(cycle));
        checked.or_else(|| self.checked(stem, cycle))
    }

    /// The run, if the interpreter finds that it closes, is fair and meets the goal.
    fn checked(&self, stem: &[Move], cycle: &[Move]) -> Option<Run> {
        let machine = &self.question.machine;
        let lets_time_pass = cycle.iter().any(|step| matches!(step.input, Input::Wait(_)));
        if cycle.is_empty() || machine.is_timed() && !lets_time_pass {
            return None;
        }
        let mut trace: Trace = self.replayer.run(stem.to_vec()).trace().ok()?;
        let loop_start = trace.last();
        for step in cycle {
            trace.apply(step).ok()?;
        }
        trace.loop_start = Some(loop_start);
        let mut evaluator = Evaluator::default();
        let mut meets = |predicate, step| trace.holds(&mut evaluator, predicate, step);
        let mut last_met = |predicate| (0..=trace.last()).rfind(|step| meets(predicate, *step));
        let is_fair = machine.fairness().all(|condition| last_met(condition) > Some(loop_start));
        let is_met = match self.goal {
            Goal::Lasso { trigger, answer } => {
                let answered = last_met(answer);
                last_met(trigger) > answered && answered <= Some(loop_start)
            }
            Goal::Temporal(formula) => {
                machine.temporals[formula].holds_on_lasso(trace.last(), loop_start + 1, meets)
            }
            _ => false,
        };
        if is_fair && is_met && trace.loop_closes() { Some(trace.run()) } else { None }
    }
}

/// An engine is as happy to tick a hundred times as to wait once. A reader is not.
fn with_long_waits(moves: &[Move]) -> Vec<Move> {
    let mut joined = moves.to_vec();
    joined.dedup_by(|next, kept| match (&mut kept.input, next.input) {
        (Input::Wait(so_far), Input::Wait(more)) if kept.choices.is_empty() => {
            *so_far += more;
            kept.choices = std::mem::take(&mut next.choices);
            true
        }
        _ => false,
    });
    joined
}
