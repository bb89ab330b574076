//! Which engine gets which goals, and when.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};

use super::control::{Cores, lock};
use super::job::{GaveUp, Job, Level, Search, machine_at, slicing_at};
use super::{
    Board, Control, Engine, Outcome, bdd, bmc, explicit, induction, parallel_map, pdr, random,
    spawn,
};
use crate::model::{Term, VariableId};
use crate::sim::Interpreter;
use crate::system::Slice;

/// An engine's first allowance for a group of goals, when others wait. It doubles each round.
const FIRST_ALLOWANCE: Duration = Duration::from_millis(150);

const FEW_REGISTERS: usize = 80;
const HEAD_START: Duration = Duration::from_millis(15);

/// The engines that run side by side, each with its share of a core and how long it holds back.
/// Most questions end within milliseconds, and those are not to pay for a BDD manager.
const SIDE_BY_SIDE: [(Engine, u64, u64); 6] = [
    (Engine::Pdr, 16, 0),
    (Engine::Random, 8, 0),
    (Engine::Induction, 16, 0),
    (Engine::Bmc, 6, 5),
    (Engine::Bdd, 6, 30),
    (Engine::Explicit, 4, 30),
];

pub(super) fn run(board: &Arc<Board>) {
    settle_at_start(board);

    match board.options.engine {
        _ if board.open_goals().is_empty() => {}
        Engine::Auto => {
            if !board.options.shortest {
                cheap_methods(board);
            }
            side_by_side(board);
        }
        engine => drive(board, engine, &board.control, board.options.threads),
    }
}

fn settle_at_start(board: &Board) {
    let question = &board.question;
    let mut interpreter = Interpreter::new(&question.machine);
    if question.start != question.machine.initial() {
        interpreter.jump_to(&question.start, 0);
    }
    let chosen = |otherwise| {
        if board.options.engine == Engine::Auto { otherwise } else { board.options.engine }
    };
    for (index, &goal) in question.goals.iter().enumerate() {
        if goal.term == Term::FALSE {
            board.settle(index, Outcome::Unreachable { engine: chosen(Engine::Induction) });
        } else if !goal.two_state && interpreter.holds(goal) {
            board
                .settle(index, Outcome::Reached { moves: Vec::new(), engine: chosen(Engine::Bmc) });
        }
    }
}

/// On each part: a short simulation beside plain induction, and then induction with what the
/// simulation suggests.
fn cheap_methods<'a>(board: &'a Board) {
    let parts = parts(board);
    let threads = if parts.len() >= 2 * board.options.threads { 1 } else { board.options.threads };
    parallel_map(board.options.threads, &parts, |goals| {
        let job = |engine, level, threads| {
            let open: Vec<_> = goals.iter().copied().filter(|goal| board.is_open(*goal)).collect();
            let is_wanted = !open.is_empty() && !board.control.is_over();
            let mut job =
                is_wanted.then(|| Job::new(board, engine, level, open, board.control.clone()))?;
            job.threads = threads;
            Some(job)
        };
        let samples =
            parallel_map(threads, &[Engine::Random, Engine::Induction], |&engine| match engine {
                Engine::Random => {
                    Some(random::sample(&mut job(engine, Level::Relaxed, 1)?, true, 1))
                }
                _ => {
                    induction::prove_goals_alone(&mut job(engine, Level::Sliced, threads)?);
                    None
                }
            });
        let mut first = job(Engine::Induction, Level::Sliced, threads)?;
        board.teach(&mut first.system);
        let mut control = board.control.within(induction::allowance(&first));
        // On a small slice PDR is as likely to be first. It gets a core of its own or, if there is
        // only one and no other part waits, its turn after a moment.
        let is_small = first.system.registers.len() <= FEW_REGISTERS;
        if is_small && threads == 1 && parts.len() <= 2 {
            control = control.within(HEAD_START);
        }
        let has_rival = is_small && threads > 1;
        let rivals =
            [Some(first), has_rival.then(|| job(Engine::Pdr, Level::Relaxed, 1)).flatten()];
        parallel_map(threads, &rivals.map(Mutex::new), |rival| {
            let limited = |mut job: Job<'a>| {
                (job.control, job.threads) = (control.clone(), if has_rival { 1 } else { threads });
                job
            };
            let mut own = limited(lock(rival).take()?);
            if own.engine == Engine::Pdr {
                return pdr::Pdr.search(&mut own).ok();
            }
            induction::prove_with_guesses(
                &mut own,
                samples[0].as_ref()?,
                induction::Reach::Nearest,
            );
            // Its core would be idle while PDR goes on.
            let walks = has_rival.then(|| job(Engine::Random, Level::Relaxed, 1))??;
            random::Random.search(&mut limited(walks)).ok()
        });
        Some(())
    });
}

/// Divides the open goals among slices. A walk costs the gates times the inputs of its slice, so
/// two slices are joined only if the square of their union is no more than the sum of theirs.
fn parts(board: &Board) -> Vec<Vec<usize>> {
    let (machine, slicing) = (&board.question.machine, slicing_at(board, Level::Sliced));
    let mut parts: Vec<(FxHashSet<VariableId>, Vec<usize>)> = Vec::new();
    let mut parts_with = vec![Vec::<usize>::new(); machine.variables.len()];
    for goal in board.open_goals() {
        let term = board.question.goals[goal].term;
        let read = machine.terms.variables([term]);
        let rarest =
            read.iter().map(|id| &parts_with[id.index()]).min_by_key(|holders| holders.len());
        let holds_all = |part: &&usize| read.iter().all(|id| parts[**part].0.contains(id));
        if let Some(&part) = rarest.into_iter().flatten().find(holds_all) {
            parts[part].1.push(goal);
            continue;
        }
        let variables = Slice::new(machine, [term], slicing).variables;
        let mut shared = FxHashMap::<usize, usize>::default();
        variables
            .iter()
            .flat_map(|id| &parts_with[id.index()])
            .for_each(|part| *shared.entry(*part).or_default() += 1);
        let saving = |(&part, &shared): (&usize, &usize)| {
            let (theirs, ours) = (parts[part].0.len(), variables.len());
            Some((
                (theirs.pow(2) + ours.pow(2)).checked_sub((theirs + ours - shared).pow(2))?,
                part,
            ))
        };
        let part = shared.iter().filter_map(saving).max().map_or(parts.len(), |(_, part)| part);
        parts.resize_with(parts.len().max(part + 1), Default::default);
        parts[part].1.push(goal);
        variables
            .into_iter()
            .filter(|id| parts[part].0.insert(*id))
            .for_each(|id| parts_with[id.index()].push(part));
    }
    parts.sort_by_key(|(variables, _)| std::cmp::Reverse(variables.len()));
    parts.into_iter().map(|(_, goals)| goals).collect()
}

fn side_by_side(board: &Arc<Board>) {
    if board.open_goals().is_empty() || board.control.is_over() {
        return;
    }
    let cores = Cores::new(board.options.threads);

    let finds_shortest = |engine| matches!(engine, Engine::Bmc | Engine::Bdd | Engine::Explicit);
    let engines = SIDE_BY_SIDE
        .into_iter()
        .filter(|(engine, ..)| !board.options.shortest || finds_shortest(*engine));
    let workers = engines.map(|(engine, slice, delay)| {
        let (board, cores) = (board.clone(), cores.clone());
        spawn(move || {
            std::thread::sleep(Duration::from_millis(delay));
            let control = board.control.taking_turns(&cores, Duration::from_millis(slice));
            board.guard(|| drive(&board, engine, &control, 1), false);
        })
    });
    workers.collect::<Vec<_>>().into_iter().for_each(|worker| drop(worker.join()));
}

fn method(engine: Engine) -> &'static dyn Search {
    match engine {
        Engine::Explicit => &explicit::Explicit,
        Engine::Random => &random::Random,
        Engine::Bdd => &bdd::Reachability,
        Engine::Bmc => &bmc::Bmc,
        Engine::Induction => &induction::Induction,
        Engine::Pdr | Engine::Auto => &pdr::Pdr,
    }
}

/// Takes one engine over all open goals, group by group, until it has no more to try.
fn drive(board: &Board, engine: Engine, control: &Control, threads: usize) {
    let search = method(engine);
    let first = if search.likes_jumps() && board.relaxed().is_some() {
        Level::Relaxed
    } else {
        Level::Sliced
    };
    let mut levels = vec![Some(first); board.question.goals.len()];
    for round in 0.. {
        let waiting = board.open_goals().into_iter().filter_map(|goal| Some((levels[goal]?, goal)));
        let groups = groups(board, waiting.collect(), search.likes_goals_apart() && round % 2 == 1);
        if groups.is_empty() {
            return;
        }
        let has_rivals = groups.len() > 1 || search.likes_goals_apart() && groups[0].1.len() > 1;
        for (level, mut goals) in groups {
            goals.retain(|goal| board.is_open(*goal));
            if control.is_over() {
                return;
            } else if goals.is_empty() {
                continue;
            }
            let allowance = if has_rivals {
                FIRST_ALLOWANCE.saturating_mul(1 << round.min(20))
            } else {
                Duration::MAX
            };
            let mut job = Job::new(board, engine, level, goals, control.clone());
            (job.control, job.threads) = (control.within(allowance), threads);
            let result = search.search(&mut job);
            control.note_job(job.has_settled);
            for (index, &goal) in
                job.goals.iter().enumerate().filter(|(_, goal)| board.is_open(**goal))
            {
                let reason = match (&result, job.is_spurious[index], level) {
                    (_, true, Level::Exact) => {
                        "it found a trace that does not replay within 2,000,000 steps"
                    }
                    (_, true, _) => {
                        levels[goal] = Some(if level == Level::Relaxed {
                            Level::Sliced
                        } else {
                            Level::Exact
                        });
                        continue;
                    }
                    (Err(GaveUp(reason)), ..) if !job.control.is_over() => reason,
                    _ => continue,
                };
                board.excuse(goal, engine, reason);
                levels[goal] = None;
            }
        }
    }
}

/// Gathers goals whose slices are much the same, smallest slices first.
fn groups(board: &Board, goals: Vec<(Level, usize)>, apart: bool) -> Vec<(Level, Vec<usize>)> {
    let slice = |&(level, goal): &(Level, usize)| {
        let slice = Slice::new(
            machine_at(board, level),
            [board.question.goals[goal].term],
            slicing_at(board, level),
        );
        (level, slice.variables, vec![goal])
    };
    let mut singles: Vec<_> = goals.iter().map(slice).collect();
    singles.sort_by_key(|(_, variables, _)| std::cmp::Reverse(variables.len()));
    let mut groups: Vec<(Level, Vec<_>, Vec<usize>)> = Vec::new();
    for (level, variables, goal) in singles {
        let takes_it = |group: &&mut (Level, Vec<_>, _)| {
            let shared = variables.iter().filter(|id| group.1.binary_search(*id).is_ok()).count();
            group.0 == level && 3 * shared >= 2 * (group.1.len() + variables.len() - shared)
        };
        match groups.iter_mut().filter(|_| !apart).find(takes_it) {
            Some(group) => group.2.extend(goal),
            None => groups.push((level, variables, goal)),
        }
    }
    groups.into_iter().rev().map(|(level, _, goals)| (level, goals)).collect()
}
