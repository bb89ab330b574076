//! Makes a run short enough to read.

use rustc_hash::FxHashMap;

use super::{Replayer, planned};
use crate::model::Predicate;
use crate::sim::{Input, Move, Run};
use crate::system::{PlannedMove, Slicing, System};
use crate::work::Control;

/// The steps that one round of shrinking may attempt. Work, unlike time, gives repeatable traces.
const SHRINKING_BUDGET: usize = 60_000;
/// A longer run has mostly been shrunk already, as a plan of jumps, and gets less of the budget.
const SHORT_RUN: usize = 100;
const STEPS_BETWEEN_POLLS: usize = 256;

/// What comes of trying a shorter list.
pub enum Shrinking<T> {
    /// It still shows the point, and this is the list to go on with.
    Better(Vec<T>),
    NoBetter,
    Stop,
}

/// Delta debugging: tries the list without each of its halves, then quarters and so on, until no
/// single item can go.
pub fn drop_chunks<T: Clone>(
    mut items: Vec<T>,
    mut attempt: impl FnMut(&[T]) -> Shrinking<T>,
) -> Vec<T> {
    let mut size = items.len().div_ceil(2);
    while size > 0 {
        let mut has_improved = false;
        let mut end = items.len();
        while end > 0 {
            let start = end.saturating_sub(size);
            match attempt(&[&items[..start], &items[end..]].concat()) {
                Shrinking::Better(shorter) => {
                    items = shorter;
                    has_improved = true;
                }
                Shrinking::NoBetter => {}
                Shrinking::Stop => return items,
            }
            end = start.min(items.len());
        }
        size = if size == 1 && has_improved { 1 } else { (size / 2).min(items.len()) };
    }
    items
}

impl Replayer {
    /// Drops steps and settings from a run that ends by meeting `goal`, until none can go or the
    /// budget is spent.
    pub fn shrink(&mut self, run: Run, goal: Predicate, control: &Control) -> Run {
        if run.moves.len() > SHRINKING_BUDGET {
            return run;
        }
        let run = self.with_fewer_moves(run, goal, control);
        let start = run.start.clone();
        let run = self.with_fewer_settings(run, goal.into(), control);
        if run.start == start {
            return run;
        }
        // A step may have served only to undo a setting.
        let run = self.with_fewer_moves(run, goal, control);
        self.with_fewer_settings(run, goal.into(), control)
    }

    fn with_fewer_moves(&mut self, run: Run, goal: Predicate, control: &Control) -> Run {
        self.start_at(run.start_state());
        let machine = self.interpreter.machine().clone();
        let whole = self.system.get_or_init(|| System::new(&machine));
        let slice = whole.sliced([goal.term], Slicing::Loose);
        let mut moves = run.moves;
        // On the slice, a step costs the same however large the specification is. The slice only
        // adds runs, so one that cannot be shortened there cannot be shortened at all.
        if 2 * slice.variables.len() < machine.variables.len()
            && let Some(guess) = self.shrink_on_slice(&slice, &moves, goal, control)
            && let Some(taken) = self.follow_moves(&planned(&guess), &[], goal, control)
            && taken.len() <= moves.len()
        {
            if taken == guess {
                return self.run(taken);
            }
            moves = taken;
        }
        let moves = self.shrink_ramps(moves, goal, control);
        let moves = self.shrink_steps(moves, goal, control);
        self.run(moves)
    }

    fn shrink_on_slice(
        &mut self,
        slice: &System,
        moves: &[Move],
        goal: Predicate,
        control: &Control,
    ) -> Option<Vec<Move>> {
        self.interpreter.focus(&slice.variables, &slice.assumptions());
        let shrunk = self.follow_moves(&planned(moves), &[], goal, control).map(|moves| {
            let moves = self.shrink_ramps(moves, goal, control);
            self.shrink_steps(moves, goal, control)
        });
        self.interpreter.unfocus();
        shrunk
    }

    /// Drops whole runs of moves of one input, so that a ramp of any length is one decision.
    pub(in crate::engines) fn shrink_ramps(
        &mut self,
        mut best: Vec<Move>,
        goal: Predicate,
        control: &Control,
    ) -> Vec<Move> {
        let last_attempt = self.attempts + SHRINKING_BUDGET / (1 + best.len() / SHORT_RUN);
        let mut plan = merged(&best, self.start.values());
        let relevant = self.interpreter.machine().influence([goal.term]);
        let mut attempt = |candidate: &[PlannedMove]| {
            if self.attempts >= last_attempt || control.is_over() {
                return Shrinking::Stop;
            }
            match self.follow_moves(candidate, &[], goal, control) {
                Some(moves) if moves.len() < best.len() => {
                    best = moves;
                    Shrinking::Better(merged(&best, self.start.values()))
                }
                _ => Shrinking::NoBetter,
            }
        };
        let mut only_relevant = plan.clone();
        only_relevant
            .retain(|it| !matches!(it.input, Some(Input::Set(id, _)) if !relevant.contains(id)));
        if let Shrinking::Better(shorter) = attempt(&only_relevant) {
            plan = shorter;
        }
        drop_chunks(plan, attempt);
        best
    }

    /// Drops single steps. It goes forwards, so that what comes before each is taken only once.
    fn shrink_steps(
        &mut self,
        mut moves: Vec<Move>,
        goal: Predicate,
        control: &Control,
    ) -> Vec<Move> {
        let last_attempt = self.attempts + SHRINKING_BUDGET;
        loop {
            let length = moves.len();
            let mut index = 0;
            self.interpreter.restore(&self.start);
            while index < moves.len() && self.attempts < last_attempt {
                if index % STEPS_BETWEEN_POLLS == 0 && control.is_over() {
                    return moves;
                }
                // Dropping either of two equal steps gives the same run.
                let is_repeat = index > 0 && moves[index] == moves[index - 1];
                if !is_repeat && let Some(count) = self.steps_to_goal(&moves[index + 1..], goal) {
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
        let mut before = None;
        let mut count = None;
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
        if let Some(before) = before {
            self.interpreter.restore(&before);
        }
        count
    }
}

/// One move for each run of moves that take the same input the same way. A jump is kept apart
/// from its neighbours unless it continues at their pace, since it may stop at an edge on purpose.
fn merged(moves: &[Move], start: &[i64]) -> Vec<PlannedMove> {
    let mut values = FxHashMap::default();
    let mut plan = Vec::<PlannedMove>::new();
    let mut last_pace = None;
    for Move { input, choices } in moves {
        let pace = match *input {
            Input::Wait(amount) => (None, amount),
            Input::Set(id, to) => {
                (Some(id), to - values.insert(id, to).unwrap_or(start[id.index()]))
            }
        };
        let continued = if last_pace == Some(pace) { plan.pop() } else { None };
        last_pace = if choices.is_empty() { Some(pace) } else { None };
        let joined = match (continued.and_then(|it| it.input), *input) {
            (Some(Input::Wait(so_far)), Input::Wait(more)) => Input::Wait(so_far + more),
            _ => *input,
        };
        plan.push(PlannedMove { input: Some(joined), choices: choices.clone() });
    }
    plan
}
