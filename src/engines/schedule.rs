//! Which engine gets which goals, and when.

use std::sync::Arc;
use std::time::Duration;

use super::grouping::{Joining, groups};
use super::starts::Starts;
use super::task::{GaveUp, Level, Search, Task};
use super::{Board, Engine, Goal, Invariant, Outcome, Proof};
use super::{bdd, bmc, explicit, induction, pdr, progress, random};
use crate::circuit::Circuit;
use crate::model::{Term, Terms};
use crate::sim::Run;
use crate::system::Path;
use crate::work::{Control, Cores, both, parallel_map, spawn};

/// An engine's first allowance for a group of goals, when others wait. It doubles each round.
const FIRST_ALLOWANCE: Duration = Duration::from_millis(150);
const MOST_DOUBLINGS: u32 = 20;

/// How long induction has a small slice to itself, where there is only one core.
const HEAD_START: Duration = Duration::from_millis(15);

/// An engine's place in the schedule.
struct Slot {
    engine: Engine,
    search: &'static dyn Search,
    /// How long it keeps a core before the next engine gets it.
    turn: Duration,
    /// How long it holds back. Most questions end within milliseconds, and those are not to pay
    /// for a BDD manager.
    delay: Duration,
    first_level: Level,
    /// Whether one hard goal holds up the others in its task, so that every other round it gets
    /// them one by one.
    separates_goals: bool,
    finds_shortest: bool,
    /// Whether it takes a lasso when it runs beside the others. Alone, every engine does.
    takes_lassos: bool,
}

const fn slot(engine: Engine, search: &'static dyn Search) -> Slot {
    Slot {
        engine,
        search,
        turn: Duration::from_millis(16),
        delay: Duration::ZERO,
        first_level: Level::Relaxed,
        separates_goals: false,
        finds_shortest: false,
        takes_lassos: false,
    }
}

const SCHEDULE: [Slot; 6] = [
    Slot { separates_goals: true, takes_lassos: true, ..slot(Engine::Pdr, &pdr::Pdr) },
    Slot { turn: Duration::from_millis(8), ..slot(Engine::Random, &random::Random) },
    Slot { first_level: Level::Sliced, ..slot(Engine::Induction, &induction::Induction) },
    Slot {
        turn: Duration::from_millis(6),
        delay: Duration::from_millis(5),
        finds_shortest: true,
        ..slot(Engine::Bmc, &bmc::Bmc)
    },
    Slot {
        turn: Duration::from_millis(6),
        delay: Duration::from_millis(30),
        finds_shortest: true,
        takes_lassos: true,
        ..slot(Engine::Bdd, &bdd::Reachability)
    },
    Slot {
        turn: Duration::from_millis(4),
        delay: Duration::from_millis(30),
        first_level: Level::Sliced,
        finds_shortest: true,
        ..slot(Engine::Explicit, &explicit::Explicit)
    },
];

pub(super) fn run(board: &Arc<Board>) {
    settle_at_start(board);
    progress::prove_in_one_step(board);
    match SCHEDULE.iter().find(|slot| slot.engine == board.options.engine) {
        Some(slot) => drive(board, slot, &board.control, board.options.threads),
        None => {
            if !board.options.shortest {
                try_cheap_methods(board);
            }
            run_side_by_side(board);
        }
    }
}

/// The engine to name for what needs no search.
pub(super) fn credited(board: &Board, otherwise: Engine) -> Engine {
    if board.options.engine == Engine::Auto { otherwise } else { board.options.engine }
}

/// The engines look only at steps, so every goal that a start meets is settled first.
fn settle_at_start(board: &Board) {
    let question = &board.question;
    let mut replayer = super::Replayer::new(&question.machine, &question.start);
    let mut on_states = Vec::new();
    for (index, goal) in question.goals.iter().enumerate() {
        let Some(predicate) = goal.predicate() else { continue };
        if predicate.term == Term::FALSE {
            let invariant = Invariant {
                terms: Terms::default(),
                caps: Arc::default(),
                clauses: Vec::new(),
                goals: vec![predicate],
                steps: 1,
                lemmas: Vec::new(),
            };
            let engine = credited(board, Engine::Induction);
            board.settle(
                index,
                Outcome::Unreachable(Proof { engine, invariant: Some(invariant.into()) }),
            );
        } else if replayer.holds_at_start(predicate) {
            let run: Run = replayer.run(Vec::new());
            board.settle(index, Outcome::Reached { run, engine: credited(board, Engine::Bmc) });
        } else if !predicate.two_state {
            on_states.push(index);
        }
    }
    if !question.start.open.is_empty() {
        for goals in groups(board, Level::Exact, &on_states, Joining::IfCheaper) {
            let engine = credited(board, Engine::Bmc);
            search_starts(&mut Task::new(
                board,
                engine,
                Level::Exact,
                goals,
                board.control.clone(),
            ));
        }
    }
}

fn search_starts(task: &mut Task) {
    let mut circuit = Circuit::new(&task.transitions);
    let mut starts = Starts::new(&circuit, &task.control);
    for goal in task.open_goals() {
        let state = task.transitions.targets[goal].state.unwrap_or(Term::FALSE);
        let is_met = circuit.bit(&task.transitions, state);
        if let Ok(Some(start)) = starts.find(&circuit, &[is_met]) {
            task.reach(goal, &Path { start, frames: Vec::new() });
            assert!(!task.is_spurious[goal], "a start of an exact slice is one of the whole");
        }
    }
}

fn open_among(board: &Board, goals: &[usize]) -> Vec<usize> {
    goals.iter().copied().filter(|goal| board.is_open(*goal)).collect()
}

fn try_cheap_methods(board: &Board) {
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
            Some(random::sample(&mut walks, true, 1))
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
        if is_small && threads > 1 {
            return self.race_with_pdr(task, &samples);
        }
        if is_small && !others_wait {
            task.control = task.control.within(HEAD_START);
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
        let open = open_among(self.board, self.goals);
        if open.is_empty() || control.is_over() {
            return None;
        }
        let mut task = Task::new(self.board, engine, level, open, control.clone());
        task.threads = threads;
        Some(task)
    }
}

fn run_side_by_side(board: &Arc<Board>) {
    let open = board.open_goals();
    if open.is_empty() || board.control.is_over() {
        return;
    }
    let needs_diagrams = open.iter().any(|goal| board.question.goals[*goal].predicate().is_none());
    let cores = Cores::new(board.options.threads);
    let mut workers = Vec::new();
    for slot in SCHEDULE.iter().filter(|slot| slot.finds_shortest || !board.options.shortest) {
        let board = board.clone();
        let cores = cores.clone();
        workers.push(spawn(move || {
            if slot.engine != Engine::Bdd || !needs_diagrams {
                std::thread::sleep(slot.delay);
            }
            let control = board.control.taking_turns(&cores, slot.turn);
            board.catch_panic(|| drive(&board, slot, &control, 1));
        }));
    }
    for worker in workers {
        worker.join().expect("a worker catches its panics");
    }
}

/// The level at which an engine starts on a goal, or `None` if it does not take it.
fn first_level(board: &Board, slot: &Slot, goal: usize) -> Option<Level> {
    let is_alone = board.options.engine == slot.engine;
    match board.question.goals[goal] {
        Goal::Reach(_) if board.relaxed().is_none() => Some(Level::Sliced),
        Goal::Reach(_) => Some(slot.first_level),
        Goal::Deadlock | Goal::TimeLock if slot.engine == Engine::Bdd => Some(Level::Relaxed),
        _ if slot.engine == Engine::Bdd => Some(Level::Sliced),
        Goal::Lasso { .. } if is_alone || slot.takes_lassos => Some(Level::Sliced),
        _ if is_alone => {
            board.note_giving_up(
                goal,
                slot.engine,
                "only `bdd` can show that there is no way back",
            );
            None
        }
        _ => None,
    }
}

/// Takes one engine over all open goals, group by group, until it has no more to try. Each group
/// gets the same allowance in a round, so a hard one cannot starve the others.
fn drive(board: &Board, slot: &Slot, control: &Control, threads: usize) {
    let mut levels = vec![None; board.question.goals.len()];
    for goal in board.open_goals() {
        levels[goal] = first_level(board, slot, goal);
    }
    for round in 0.. {
        let is_apart = slot.separates_goals && round % 2 == 1;
        let mut waiting = Vec::new();
        for level in [Level::Relaxed, Level::Sliced, Level::Exact] {
            let mut goals = board.open_goals();
            goals.retain(|goal| levels[*goal] == Some(level));
            let joining = if is_apart { Joining::Never } else { Joining::IfAlike };
            waiting.extend(
                groups(board, level, &goals, joining).into_iter().rev().map(|it| (level, it)),
            );
        }
        let allowance = match &waiting[..] {
            [] => return,
            [(_, goals)] if goals.len() == 1 || !slot.separates_goals => Duration::MAX,
            _ => FIRST_ALLOWANCE.saturating_mul(1 << MOST_DOUBLINGS.min(round)),
        };
        for (level, goals) in waiting {
            if control.is_over() {
                return;
            }
            let goals = open_among(board, &goals);
            if goals.is_empty() {
                continue;
            }
            let limited = control.within(allowance);
            let attempt = attempt(board, slot, level, &goals, &limited, threads);
            control.adjust_turns(attempt.has_settled);
            for (&goal, &is_spurious) in goals.iter().zip(&attempt.is_spurious) {
                if is_spurious {
                    levels[goal] = level.next();
                    if level == Level::Exact {
                        let reason = "it found a trace that does not replay within 2,000,000 steps";
                        board.note_giving_up(goal, slot.engine, reason);
                    }
                } else if let (Err(GaveUp(reason)), false) = (&attempt.result, limited.is_over()) {
                    levels[goal] = None;
                    board.note_giving_up(goal, slot.engine, reason);
                }
            }
        }
    }
}

/// What came of one engine's work on one group.
struct Attempt {
    result: Result<(), GaveUp>,
    /// For each goal, whether it needs a more faithful system.
    is_spurious: Vec<bool>,
    has_settled: bool,
}

fn attempt(
    board: &Board,
    slot: &Slot,
    level: Level,
    goals: &[usize],
    control: &Control,
    threads: usize,
) -> Attempt {
    let first = board.question.goals[goals[0]];
    if slot.engine == Engine::Bdd && first.predicate().is_none() {
        let _stopwatch = board.stats.start(slot.engine, goals, control);
        let (result, has_settled) = match bdd::decide_whole_runs(board, first, level, control) {
            Ok(outcome) => (Ok(()), outcome.is_some_and(|outcome| board.settle(goals[0], outcome))),
            Err(gave_up) => (Err(gave_up), false),
        };
        let is_spurious = result.is_ok() && !has_settled && !control.is_over();
        return Attempt { result, is_spurious: vec![is_spurious], has_settled };
    }
    let mut task = Task::new(board, slot.engine, level, goals.to_vec(), control.clone());
    task.threads = threads;
    let result = slot.search.search(&mut task);
    Attempt { result, is_spurious: task.is_spurious, has_settled: task.has_settled }
}
