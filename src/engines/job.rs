//! Some goals on one system, as handed to one engine.

use std::sync::Arc;

use super::replay::{self, Replayer};
use super::{Board, Control, Engine, Outcome};
use crate::sim::Machine;
use crate::system::{Frame, Slice, Slicing, System};

/// One search method.
pub(super) trait Search: Sync {
    /// Works until the job is done, or says why it can do no more.
    fn search(&self, job: &mut Job) -> Result<(), GaveUp>;

    /// Whether long jumps make its work easier.
    fn likes_jumps(&self) -> bool {
        true
    }

    /// Whether one hard goal holds up the others in the same job.
    fn likes_goals_apart(&self) -> bool {
        false
    }
}

pub(super) struct GaveUp(pub String);

/// How faithful a system is. A trace that does not replay sends its goal to the next level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Relaxed,
    Sliced,
    Exact,
}

pub(super) struct Job<'a> {
    pub board: &'a Board,
    pub engine: Engine,
    pub level: Level,
    pub control: Control,
    pub threads: usize,
    pub slice: Slice,
    pub system: System,
    /// The board's number for each of the system's goals.
    pub goals: Vec<usize>,
    /// For each goal, whether a trace to it has failed to replay.
    pub is_spurious: Vec<bool>,
    /// Whether it was the first to settle any goal.
    pub has_settled: bool,
    replayers: [Option<Replayer>; 2],
}

impl<'a> Job<'a> {
    pub fn new(
        board: &'a Board,
        engine: Engine,
        level: Level,
        goals: Vec<usize>,
        control: Control,
    ) -> Job<'a> {
        let level = if board.relaxed().is_none() { level.max(Level::Sliced) } else { level };
        let (machine, predicates) = (machine_at(board, level), board.predicates(&goals));
        let slice =
            Slice::new(machine, predicates.iter().map(|goal| goal.term), slicing_at(board, level));
        let system = System::new(machine, board.setting(), &slice, &predicates);
        let is_spurious = vec![false; goals.len()];
        Job {
            board,
            engine,
            level,
            control,
            threads: 1,
            slice,
            system,
            goals,
            is_spurious,
            has_settled: false,
            replayers: [None, None],
        }
    }

    /// The machine that the system was made from.
    pub fn machine(&self) -> &'a Arc<Machine> {
        machine_at(self.board, self.level)
    }

    pub fn is_open(&self, goal: usize) -> bool {
        !self.is_spurious[goal] && self.board.is_open(self.goals[goal])
    }

    pub fn open_goals(&self) -> Vec<usize> {
        (0..self.goals.len()).filter(|goal| self.is_open(*goal)).collect()
    }

    pub fn is_done(&self) -> bool {
        self.control.is_over() || !(0..self.goals.len()).any(|goal| self.is_open(goal))
    }

    pub fn prove(&mut self, goal: usize) {
        if let Some(state) = self.system.goals[goal].state {
            let invariant = self.system.terms.not(state);
            self.board.learn(&self.system, [invariant]);
        }
        self.has_settled |=
            self.board.settle(self.goals[goal], Outcome::Unreachable { engine: self.engine });
    }

    /// Offers a run of the system that ends by meeting `goal`. It counts only if it replays.
    pub fn reach(&mut self, goal: usize, frames: &[Frame]) {
        let (board, control) = (self.board, &self.control);
        let predicate = board.question.goals[self.goals[goal]];
        let [real, relaxed] = &mut self.replayers;
        let real = real
            .get_or_insert_with(|| Replayer::new(&board.question.machine, &board.question.start));
        let mut plan = self.system.lift(frames);
        let outside = replay::outside_inputs(&board.question.machine, &self.slice);
        if let Some(machine) = board.relaxed().filter(|_| self.level == Level::Relaxed) {
            // A needless jump is cheap to drop now, and dear to walk.
            let relaxed =
                relaxed.get_or_insert_with(|| Replayer::new(machine, &board.question.start));
            if let Some(moves) = relaxed.follow(&plan, &outside, predicate, control) {
                plan = replay::as_plan(&relaxed.shrink_runs(moves, predicate, control));
            }
        }
        match real.follow(&plan, &outside, predicate, control) {
            Some(moves) if !board.options.shortest || moves.len() <= frames.len() => {
                self.has_settled |=
                    board.settle(self.goals[goal], Outcome::Reached { moves, engine: self.engine });
            }
            _ => self.is_spurious[goal] = !control.is_over(),
        }
    }
}

pub(super) fn machine_at(board: &Board, level: Level) -> &Arc<Machine> {
    board.relaxed().filter(|_| level == Level::Relaxed).unwrap_or(&board.question.machine)
}

pub(super) fn slicing_at(board: &Board, level: Level) -> Slicing {
    match level {
        _ if !board.options.uses(super::Reduction::Slicing) => Slicing::Off,
        Level::Exact => Slicing::Exact,
        _ => Slicing::Loose,
    }
}
