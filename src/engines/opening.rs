//! The cheap methods that come before the engines run side by side, and settle most questions.

use std::time::Duration;

use super::grouping::{Joining, groups};
use super::task::{Level, Search, Task};
use super::{Board, Engine, induction, pdr, random};
use crate::work::{Control, both, parallel_map};

/// How long induction keeps the other engines from a small slice: on one core, and on more.
const HEAD_START: Duration = Duration::from_millis(15);
const HEAD_START_BESIDE_PDR: Duration = Duration::from_millis(250);

pub(super) fn try_cheap_methods(board: &Board) {
    let mut goals = board.open_goals();
    goals.retain(|goal| board.question.goals[*goal].predicate().is_some());
    if goals.is_empty() {
        return;
    }
    let parts = groups(board, Level::Sliced, &goals, Joining::IfCheaper);
    // With plenty of parts, each thread takes whole ones.
    let threads = if parts.len() >= 2 * board.options.threads { 1 } else { board.options.threads };
    let others_wait = parts.len() > 2;
    parallel_map(board.options.threads, &parts, |goals| {
        Part { board, goals, threads }.try_cheap_methods(others_wait)
    });
}

/// Some goals that share a slice, and the threads that they may use.
struct Part<'a> {
    board: &'a Board,
    goals: &'a [usize],
    threads: usize,
}

impl<'a> Part<'a> {
    /// A short simulation beside plain induction, and then induction with what the simulation suggests.
    fn try_cheap_methods(&self, others_wait: bool) {
        let board = self.board;
        let threads = self.threads;
        let simulate = || {
            let mut walks = self.task(Engine::Random, Level::Relaxed, &board.control, 1)?;
            Some(random::Samples::new(&mut walks, true, 1))
        };
        let prove_alone = || {
            if let Some(mut task) =
                self.task(Engine::Induction, Level::Sliced, &board.control, threads)
            {
                induction::prove_goals_alone(&mut task);
            }
        };
        let (Some(samples), ()) = both(threads, simulate, prove_alone) else { return };
        let Some(mut task) = self.task(Engine::Induction, Level::Sliced, &board.control, threads)
        else {
            return;
        };
        task.assume_lemmas();
        let is_small = task.transitions.registers.len() <= board.options.thresholds.few_registers;
        task.control = board.control.within(induction::allowance(&task));
        if is_small && !others_wait {
            let time = if threads == 1 { HEAD_START } else { HEAD_START_BESIDE_PDR };
            task.control = task.control.within(time);
        }
        if is_small && threads > 1 {
            return self.race_with_pdr(task, &samples);
        }
        induction::prove_with_guesses(&mut task, &samples, induction::Reach::Nearest);
    }

    /// Gives PDR a core of its own. Walks get induction's core when it has finished.
    fn race_with_pdr(&self, mut task: Task, samples: &random::Samples) {
        let control = task.control.clone();
        task.threads = 1;
        let search = |engine, search: &dyn Search| {
            if let Some(mut task) = self.task(engine, Level::Relaxed, &control, 1) {
                // Giving up here is nothing to report, since every engine is still to have its turn.
                let _ = search.search(&mut task);
            }
        };
        let guess_and_walk = || {
            induction::prove_with_guesses(&mut task, samples, induction::Reach::Nearest);
            drop(task);
            search(Engine::Random, &random::Random);
        };
        both(self.threads, guess_and_walk, || search(Engine::Pdr, &pdr::Pdr));
    }

    /// `None` if there is nothing left to do.
    fn task(
        &self,
        engine: Engine,
        level: Level,
        control: &Control,
        threads: usize,
    ) -> Option<Task<'a>> {
        let open = self.board.open_among(self.goals);
        if open.is_empty() || control.is_over() {
            return None;
        }
        let mut task = Task::new(self.board, engine, level, open, control.clone());
        task.threads = threads;
        Some(task)
    }
}
