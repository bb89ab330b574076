//! Which engine gets which goals, and when.

use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use super::formula::Encoding;
use super::grouping::{Joining, groups};
use super::opening::try_cheap_methods;
use super::starts::Starts;
use super::task::{GaveUp, Level, Search, Task};
use super::whole_runs::{self, WholeRuns};
use super::{Board, Engine, Goal, Invariant, Outcome, Proof};
use super::{backward, bdd, bmc, explicit, induction, pdr, progress, random};
use crate::circuit::Circuit;
use crate::model::{Term, Terms};
use crate::sim::Run;
use crate::system::Path;
use crate::work::{Control, Cores, spawn};

/// An engine's first allowance for a group of goals, when others wait. It doubles each round.
const FIRST_ALLOWANCE: Duration = Duration::from_millis(100);
/// The same for a goal on whole runs, of which an engine can keep nothing for its next attempt.
const FIRST_ALLOWANCE_FOR_WHOLE_RUNS: Duration = Duration::from_millis(600);
const MOST_DOUBLINGS: u32 = 20;

/// How long the opening has the cores to itself.
const OPENING_ALONE: Duration = Duration::from_millis(100);

/// How long an engine keeps a core for a goal on whole runs, which few engines take.
const TURN_FOR_WHOLE_RUNS: Duration = Duration::from_millis(30);

/// An engine's place in the schedule.
struct Slot {
    engine: Engine,
    search: &'static dyn Search,
    whole_runs: Option<&'static dyn WholeRuns>,
    /// How long it keeps a core before the next engine gets it.
    turn: Duration,
    /// The same where timers or wide numbers are combined.
    arithmetic_turn: Duration,
    /// How long it holds back. Most questions end within milliseconds, and those are not to pay
    /// for a BDD manager.
    delay: Duration,
    first_level: Level,
    joining: Joining,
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
        whole_runs: None,
        turn: Duration::from_millis(16),
        arithmetic_turn: Duration::from_millis(4),
        delay: Duration::ZERO,
        first_level: Level::Relaxed,
        joining: Joining::IfAlike,
        separates_goals: false,
        finds_shortest: false,
        takes_lassos: false,
    }
}

static SCHEDULE: [Slot; 7] = [
    Slot {
        joining: Joining::IfCheaper,
        turn: Duration::from_millis(8),
        arithmetic_turn: Duration::from_millis(100),
        ..slot(Engine::Backward, &backward::Backward)
    },
    Slot { separates_goals: true, takes_lassos: true, ..slot(Engine::Pdr, &pdr::Pdr) },
    Slot {
        turn: Duration::from_millis(8),
        arithmetic_turn: Duration::from_millis(16),
        takes_lassos: true,
        ..slot(Engine::Random, &random::Random)
    },
    Slot {
        first_level: Level::Sliced,
        joining: Joining::IfCheaper,
        arithmetic_turn: Duration::from_millis(16),
        ..slot(Engine::Induction, &induction::Induction)
    },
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
        whole_runs: Some(&bdd::Diagrammatic),
        ..slot(Engine::Bdd, &bdd::Diagrammatic)
    },
    Slot {
        turn: Duration::from_millis(4),
        delay: Duration::from_millis(30),
        first_level: Level::Sliced,
        finds_shortest: true,
        whole_runs: Some(&explicit::Explicit),
        ..slot(Engine::Explicit, &explicit::Explicit)
    },
];

pub(super) fn run(board: &Arc<Board>) {
    settle_at_start(board);
    progress::prove_in_one_step(board);
    match SCHEDULE.iter().find(|slot| slot.engine == board.options.engine) {
        Some(slot) => drive(board, slot, &board.control, slot.turn, board.options.threads),
        None => run_all(board),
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

/// The opening, and then every engine side by side. An engine that the opening has nothing like
/// does not wait for the end of a long one.
fn run_all(board: &Arc<Board>) {
    let cores = Cores::new(board.options.threads);
    let is_wanted = |slot: &&Slot| slot.finds_shortest || !board.options.shortest;
    let mut waiting: Vec<_> = SCHEDULE.iter().filter(is_wanted).collect();
    let mut workers = Vec::new();
    if board.options.threads == 1 && !board.options.shortest {
        try_cheap_methods(board);
    } else if !board.options.shortest {
        let (has_ended, ending) = mpsc::channel::<()>();
        let shared = board.clone();
        let opening = spawn(move || {
            shared.catch_panic(|| try_cheap_methods(&shared));
            drop(has_ended);
        });
        if ending.recv_timeout(OPENING_ALONE) == Err(mpsc::RecvTimeoutError::Timeout) {
            let remainder = Remainder::of(board);
            let early = waiting.extract_if(.., |slot| match slot.engine {
                Engine::Backward => remainder.is_arithmetic && remainder.is_small,
                _ => slot.whole_runs.is_some() && remainder.has_whole_runs,
            });
            workers.extend(early.map(|slot| start(board, slot, &cores, remainder)));
        }
        opening.join().expect("the opening catches its panics");
    }
    if !board.open_goals().is_empty() && !board.control.is_over() {
        let remainder = Remainder::of(board);
        workers.extend(waiting.into_iter().map(|slot| start(board, slot, &cores, remainder)));
    }
    for worker in workers {
        worker.join().expect("a worker catches its panics");
    }
}

/// What the open goals are like.
#[derive(Clone, Copy)]
struct Remainder {
    has_whole_runs: bool,
    /// Whether they rest on several clocks, or on wide numbers that are combined with each other.
    is_arithmetic: bool,
    is_small: bool,
}

impl Remainder {
    fn of(board: &Board) -> Remainder {
        let (on_steps, on_runs): (Vec<_>, Vec<_>) = board
            .open_goals()
            .into_iter()
            .partition(|goal| board.question.goals[*goal].predicate().is_some());
        let slice = Level::Sliced.slice(board, &on_steps);
        let thresholds = &board.options.thresholds;
        let clocks = slice.variables.iter().filter(|id| slice[**id].clock().is_some());
        let encoding = Encoding::for_terms(&slice.terms, slice.cone.iter().copied(), thresholds);
        Remainder {
            has_whole_runs: !on_runs.is_empty(),
            is_arithmetic: clocks.count() > 1 || encoding == Encoding::Numbers,
            is_small: slice.variables.len() <= 2 * thresholds.few_registers,
        }
    }
}

fn start(
    board: &Arc<Board>,
    slot: &'static Slot,
    cores: &Arc<Cores>,
    remainder: Remainder,
) -> JoinHandle<()> {
    let (board, cores) = (board.clone(), cores.clone());
    spawn(move || {
        if slot.whole_runs.is_none() || !remainder.has_whole_runs {
            std::thread::sleep(slot.delay);
        }
        let turn = if remainder.is_arithmetic { slot.arithmetic_turn } else { slot.turn };
        let control = board.control.taking_turns(&cores, turn);
        board.catch_panic(|| drive(&board, slot, &control, turn, 1));
    })
}

/// The level at which an engine starts on a goal, or `None` if it does not take it.
fn first_level(board: &Board, slot: &Slot, goal: usize) -> Option<Level> {
    let is_alone = board.options.engine == slot.engine;
    let on_steps = if board.relaxed().is_none() { Level::Sliced } else { slot.first_level };
    match board.question.goals[goal] {
        Goal::Reach(_) => Some(on_steps),
        _ if slot.whole_runs.is_some() => Some(Level::Relaxed),
        goal if goal.is_endless() && (is_alone || slot.takes_lassos) => Some(on_steps),
        _ if is_alone => {
            board.note_giving_up(
                goal,
                slot.engine,
                "only `bdd` and `explicit` can show that there is no way back",
            );
            None
        }
        _ => None,
    }
}

/// Takes one engine over all open goals, group by group, until it has no more to try. Each group
/// gets the same allowance in a round, so a hard one cannot starve the others.
fn drive(board: &Board, slot: &Slot, control: &Control, turn: Duration, threads: usize) {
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
            let joining = if is_apart { Joining::Never } else { slot.joining };
            waiting.extend(
                groups(board, level, &goals, joining).into_iter().rev().map(|it| (level, it)),
            );
        }
        // Other engines can do little for these.
        waiting.sort_by_key(|(_, goals)| {
            slot.whole_runs.is_some() && board.question.goals[goals[0]].predicate().is_some()
        });
        let others_wait = match &waiting[..] {
            [] => return,
            [(_, goals)] => goals.len() > 1 && slot.separates_goals,
            _ => true,
        };
        for (level, goals) in waiting {
            if control.is_over() {
                return;
            }
            let goals = board.open_among(&goals);
            if goals.is_empty() {
                continue;
            }
            let is_whole =
                slot.whole_runs.is_some() && board.question.goals[goals[0]].predicate().is_none();
            let first = if is_whole { FIRST_ALLOWANCE_FOR_WHOLE_RUNS } else { FIRST_ALLOWANCE };
            let allowance = if others_wait {
                first.saturating_mul(1 << MOST_DOUBLINGS.min(round))
            } else {
                Duration::MAX
            };
            control.set_turn(if is_whole { TURN_FOR_WHOLE_RUNS } else { turn });
            let limited = control.within_work(allowance);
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
    if let (Some(search), None) = (slot.whole_runs, first.predicate()) {
        let _stopwatch = board.stats.start(slot.engine, goals, control);
        let attempt = whole_runs::Attempt {
            board,
            engine: slot.engine,
            search,
            goal: first,
            control: &board.while_open(goals[0], control),
        };
        let (result, has_settled) = match attempt.decide(level) {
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
