//! Replays a lasso of a slice on the whole specification.

use rustc_hash::FxHashMap;

use super::{Replayer, Walk, outside_inputs};
use crate::engines::Question;
use crate::model::{Evaluator, Predicate, Term};
use crate::sim::{Input, Move, Run, Trace};
use crate::system::{Plan, System};
use crate::work::Control;

/// Bounds the memory for the states in which the loop has ended so far.
const MOST_VALUES_KEPT: usize = 1 << 25;

/// A plan whose moves after the first `loop_start` repeat for ever, and leave `trigger` unanswered.
pub struct Lasso {
    pub plan: Plan,
    pub loop_start: usize,
    pub trigger: Predicate,
    pub answer: Predicate,
}

impl Lasso {
    /// Repeats the loop until the variables outside the slice repeat too, and checks the result.
    pub fn replay(&self, question: &Question, slice: &System, control: &Control) -> Option<Run> {
        let machine = &question.machine;
        let outside = outside_inputs(machine, slice);
        let never = Predicate::step(Term::FALSE);
        let mut replayer = Replayer::new(machine, &question.start);
        replayer.begin(&self.plan)?;
        let (mut part, cycle) = self.plan.moves.split_at(self.loop_start);
        let mut moves = Vec::new();
        let mut seen = FxHashMap::default();
        let loop_start = loop {
            if replayer.walk(part, &outside, never, control, &mut moves) == Walk::Abandoned {
                return None;
            }
            let values = machine.ids().zip(replayer.interpreter.values());
            let state: Vec<_> = values.map(|(id, value)| slice.bounds(id).clamp(*value)).collect();
            if seen.len() * state.len() > MOST_VALUES_KEPT {
                return None;
            }
            match seen.insert(state, moves.len()) {
                Some(earlier) => break earlier,
                None => part = cycle,
            }
        };
        let (stem, cycle) = moves.split_at(loop_start);
        let checked = |stem: &[Move], cycle: &[Move]| {
            self.checked(replayer.run(stem.to_vec()).trace().ok()?, cycle, slice)
        };
        checked(&with_long_waits(stem), &with_long_waits(cycle)).or_else(|| checked(stem, cycle))
    }

    /// The run, if the interpreter finds that it closes, is fair and leaves a trigger unanswered.
    fn checked(&self, mut trace: Trace, cycle: &[Move], slice: &System) -> Option<Run> {
        let loop_start = Some(trace.last());
        for step in cycle {
            trace.apply(step).ok()?;
        }
        trace.loop_start = loop_start;
        let mut evaluator = Evaluator::default();
        let mut last_met = |predicate: Predicate| {
            (0..=trace.last()).rfind(|step| trace.holds(&mut evaluator, predicate, *step))
        };
        let asked = last_met(self.trigger);
        let answered = last_met(self.answer);
        let is_starved = asked > answered && answered <= loop_start;
        let lets_time_pass = cycle.iter().any(|step| matches!(step.input, Input::Wait(_)));
        let is_fair = slice.fairness.iter().all(|condition| last_met(*condition) > loop_start)
            && (lets_time_pass || !trace.machine().is_timed());
        if trace.loop_closes() && is_fair && is_starved { Some(trace.run()) } else { None }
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
