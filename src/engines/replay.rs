//! Turns an engine's trace into steps that the interpreter has taken, and makes them few.

use std::sync::Arc;

use super::Control;
use crate::model::{Predicate, Role, VariableId};
use crate::sim::{Input, Interpreter, MOST_STEPS, Machine, Move, Snapshot};
use crate::system::{LiftedMove, Slice, Slicing};

/// The steps that one round of shrinking may attempt. Work, unlike time, gives repeatable traces.
const SHRINKING_BUDGET: usize = 60_000;

pub(super) fn as_plan(moves: &[Move]) -> Vec<LiftedMove> {
    moves.iter().map(|it| (Some(it.input), it.choices.clone())).collect()
}

/// Some inputs that a slice does not read; `None` stands for time.
pub(super) fn outside_inputs(machine: &Machine, slice: &Slice) -> Vec<Option<VariableId>> {
    let is_outside = |id: &VariableId| !slice.contains(*id) && machine[*id].bounds().count() > 1;
    let time = (machine.is_timed() && !slice.has_time).then_some(None);
    machine.with_role(Role::Monitored).filter(is_outside).take(16).map(Some).chain(time).collect()
}

/// Runs plans on the interpreter, each from the same start.
pub struct Replayer {
    interpreter: Interpreter,
    start: Snapshot,
    attempts: usize,
}

impl Replayer {
    pub fn new(machine: &Arc<Machine>, start: &[i64]) -> Replayer {
        let mut interpreter = Interpreter::new(machine);
        interpreter.checks_assertions = false;
        if start != machine.initial() {
            interpreter.jump_to(start, 0);
        }
        Replayer { start: interpreter.snapshot(), interpreter, attempts: 0 }
    }

    /// Follows a plan until a step meets `goal`. A move that is too large is walked in parts, and
    /// one that is refused is passed over.
    pub fn follow(
        &mut self,
        plan: &[LiftedMove],
        outside: &[Option<VariableId>],
        goal: Predicate,
        control: &Control,
    ) -> Option<Vec<Move>> {
        self.interpreter.restore(&self.start);
        let mut taken = Vec::new();
        if !goal.two_state && self.interpreter.holds(goal) {
            return Some(taken);
        }
        self.walk(plan, outside, goal, control, &mut taken)?.then_some(taken)
    }

    /// As [`Replayer::follow`], but from where the last walk ended. Says whether it met the goal.
    pub fn walk(
        &mut self,
        plan: &[LiftedMove],
        outside: &[Option<VariableId>],
        goal: Predicate,
        control: &Control,
        taken: &mut Vec<Move>,
    ) -> Option<bool> {
        for (input, choices) in plan {
            let Some(input) = input.or_else(|| self.outside_move(outside, choices)) else {
                continue;
            };
            let (mut wanted, mut stride) = (Move { input, choices: choices.clone() }, 0);
            for part in 1_usize.. {
                self.attempts += 1;
                if taken.len() >= MOST_STEPS
                    || self.attempts.is_multiple_of(4096) && control.is_over()
                {
                    return None;
                }
                if part.is_power_of_two() {
                    // A longer stride may have become possible.
                    stride = 0;
                }
                let Ok(rest) = self.interpreter.attempt_part(&wanted, &mut stride) else { break };
                taken.extend(self.interpreter.last_step().as_move());
                if self.interpreter.holds(goal) {
                    return Some(true);
                }
                self.interpreter.commit();
                let Some(rest) = rest else { break };
                wanted.input = rest;
            }
        }
        Some(false)
    }

    pub fn values(&self) -> &[i64] {
        self.interpreter.values()
    }

    /// Drops steps from a run that ends by meeting `goal`, until none can go or the budget is spent.
    pub fn shrink(
        &mut self,
        mut moves: Vec<Move>,
        goal: Predicate,
        control: &Control,
    ) -> Vec<Move> {
        let machine = self.interpreter.machine().clone();
        let slice = Slice::new(&machine, [goal.term], Slicing::Loose);
        // On the slice, a step costs the same however large the specification is. The slice only
        // adds runs, so one that cannot be shortened there cannot be shortened at all.
        if 2 * slice.variables.len() < machine.variables.len() {
            self.interpreter.focus(&slice.variables, &slice.assumptions);
            let guess = self.follow(&as_plan(&moves), &[], goal, control).map(|moves| {
                let moves = self.shrink_runs(moves, goal, control);
                self.shrink_steps(moves, goal, control)
            });
            self.interpreter.unfocus();
            let taken = guess.as_ref().and_then(|it| self.follow(&as_plan(it), &[], goal, control));
            match taken.filter(|taken| taken.len() <= moves.len()) {
                Some(taken) if Some(&taken) == guess.as_ref() => return taken,
                taken => moves = taken.unwrap_or(moves),
            }
        }
        let moves = self.shrink_runs(moves, goal, control);
        self.shrink_steps(moves, goal, control)
    }

    /// Drops whole runs of moves of one input, so that a ramp of any length is one decision.
    pub(super) fn shrink_runs(
        &mut self,
        mut best: Vec<Move>,
        goal: Predicate,
        control: &Control,
    ) -> Vec<Move> {
        // A long run has mostly been shrunk already, as a plan of jumps.
        let last_attempt = self.attempts + SHRINKING_BUDGET / (1 + best.len() / 100);
        let mut plan = merged(&best, self.start.values());
        let mut improves = |replayer: &mut Self,
                            plan: &mut Vec<LiftedMove>,
                            candidate: &[LiftedMove]| {
            let shorter =
                replayer.follow(candidate, &[], goal, control).filter(|it| it.len() < best.len());
            shorter
                .map(|moves| (*plan, best) = (merged(&moves, replayer.start.values()), moves))
                .is_some()
        };
        let (relevant, _) = self.interpreter.machine().influence([goal.term]);
        let matters = |it: &&LiftedMove| !matches!(it.0, Some(Input::Set(id, _)) if relevant.binary_search(&id).is_err());
        let candidate: Vec<_> = plan.iter().filter(matters).cloned().collect();
        improves(self, &mut plan, &candidate);
        let mut size = plan.len().div_ceil(2);
        while size > 0 {
            let (mut end, mut has_improved) = (plan.len(), false);
            while end > 0 && self.attempts < last_attempt && !control.is_over() {
                let start = end.saturating_sub(size);
                let candidate = [&plan[..start], &plan[end..]].concat();
                has_improved |= improves(self, &mut plan, &candidate);
                end = start.min(plan.len());
            }
            size = if size == 1 && has_improved { 1 } else { (size / 2).min(plan.len()) };
        }
        best
    }

    fn shrink_steps(
        &mut self,
        mut moves: Vec<Move>,
        goal: Predicate,
        control: &Control,
    ) -> Vec<Move> {
        let last_attempt = self.attempts + SHRINKING_BUDGET;
        loop {
            let (length, mut index) = (moves.len(), 0);
            self.interpreter.restore(&self.start);
            while index < moves.len()
                && self.attempts < last_attempt
                && (index % 256 > 0 || !control.is_over())
            {
                // Dropping either of two equal steps gives the same run.
                let is_repeat = index > 0 && moves[index] == moves[index - 1];
                if let Some(count) =
                    (!is_repeat).then(|| self.steps_to_goal(&moves[index + 1..], goal)).flatten()
                {
                    moves.truncate(index + 1 + count);
                    moves.remove(index);
                    continue;
                }
                if self.interpreter.attempt(moves[index].input, &moves[index].choices).is_err() {
                    return moves;
                }
                self.interpreter.commit();
                index += 1;
            }
            if moves.len() == length {
                return moves;
            }
        }
    }

    /// How many of `moves`, taken exactly from the current state, lead to the goal.
    fn steps_to_goal(&mut self, moves: &[Move], goal: Predicate) -> Option<usize> {
        let (mut before, mut count) = (None, None);
        for (index, next) in moves.iter().enumerate() {
            self.attempts += 1;
            if self.interpreter.attempt_exactly(next).is_err() {
                break;
            }
            if self.interpreter.holds(goal) {
                count = Some(index + 1);
                break;
            }
            before.get_or_insert_with(|| self.interpreter.snapshot());
            self.interpreter.commit();
        }
        before.iter().for_each(|before| self.interpreter.restore(before));
        count
    }

    fn outside_move(
        &mut self,
        outside: &[Option<VariableId>],
        choices: &[(VariableId, i64)],
    ) -> Option<Input> {
        let mut inputs = Vec::new();
        for &id in outside {
            // Towards its lowest value if it can, so that a repeated plan soon repeats its states.
            let near = |id: VariableId| {
                let (low, present) =
                    (self.interpreter.machine()[id].bounds().low, self.values()[id.index()]);
                [low, present - 1, present + 1].map(|value| Input::Set(id, value))
            };
            inputs.extend(id.map_or([Input::Wait(1); 3], near));
        }
        inputs.into_iter().find(|input| self.interpreter.attempt(*input, choices).is_ok())
    }
}

/// One move for each run of moves that take the same input the same way. A jump is kept apart
/// from its neighbours unless it continues at their pace, since it may stop at an edge on purpose.
fn merged(moves: &[Move], start: &[i64]) -> Vec<LiftedMove> {
    let mut values = rustc_hash::FxHashMap::default();
    let (mut plan, mut last_pace) = (Vec::<LiftedMove>::new(), None);
    for Move { input, choices } in moves {
        let pace = match *input {
            Input::Wait(amount) => (None, amount),
            Input::Set(id, to) => {
                (Some(id), to - values.insert(id, to).unwrap_or(start[id.index()]))
            }
        };
        let continues = last_pace == Some(pace);
        last_pace = choices.is_empty().then_some(pace);
        let joined = match (plan.pop_if(|_| continues), *input) {
            (Some((Some(Input::Wait(so_far)), _)), Input::Wait(more)) => Input::Wait(so_far + more),
            _ => *input,
        };
        plan.push((Some(joined), choices.clone()));
    }
    plan
}
