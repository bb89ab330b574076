//! Proofs by induction: of the goals alone, with guessed invariants, and over several steps.
//!
//! A guess is only ever believed once it holds in every start and no step breaks it, so a bad one
//! costs time and nothing else. `fixpoint` weakens a guess until that is so, as Houdini does.

mod features;
mod fixpoint;
mod linear;

use std::time::Duration;

use super::bmc::Unrolling;
use super::random::Samples;
use super::task::{GaveUp, Level, Search, Task};
use super::{Engine, Reduction};
use crate::circuit::Circuit;
use crate::spec::counted;
use features::Guess;

pub(super) use features::Reach;

/// Induction over more steps than this seldom succeeds where less has failed.
const DEEPEST: usize = 16;
/// Alone, it must end in reasonable time on a goal that it can never prove.
const MOST_CONFLICTS: u64 = 200_000;
/// How much longer than the first, quick simulation the walks go on for this engine's guesses.
const SAMPLING_EFFORT: usize = 3;

/// The allowance for guessed invariants: a base, and so much for each term and batch of inputs.
const BASE_ALLOWANCE: Duration = Duration::from_millis(100);
const ALLOWANCE_PER_TERM: Duration = Duration::from_micros(400);
const INPUTS_PER_BATCH: usize = 64;

/// The engine `induction`.
pub(super) struct Induction;

impl Search for Induction {
    fn search(&self, task: &mut Task) -> Result<(), GaveUp> {
        let is_alone = task.options().engine == Engine::Induction;
        let mut walks = task.sibling(Engine::Random, Level::Relaxed);
        let samples = Samples::new(&mut walks, !is_alone, SAMPLING_EFFORT);
        drop(walks);
        if is_alone {
            prove_goals_alone(task);
        }
        for reach in [Reach::Near, Reach::Far] {
            prove_with_guesses(task, &samples, reach);
        }
        if task.is_done() { Ok(()) } else { k_induction(task) }
    }
}

/// How long guessed invariants may keep the other engines waiting.
pub(super) fn allowance(task: &Task) -> Duration {
    let batches = 1 + task.transitions.cases.len() / INPUTS_PER_BATCH;
    let by_size = ALLOWANCE_PER_TERM * (task.transitions.terms.count() * batches) as u32;
    (BASE_ALLOWANCE + by_size).min(task.control.time_left().map_or(Duration::MAX, |left| left / 2))
}

/// Proves the goals that are inductive together, with no other help.
pub(super) fn prove_goals_alone(task: &mut Task) {
    if task.options().uses(Reduction::Splitting) {
        let guess = Guess::of_goals(task);
        fixpoint::prove(task, guess, Reach::Near);
    }
}

pub(super) fn prove_with_guesses(task: &mut Task, samples: &Samples, reach: Reach) {
    let options = task.options();
    if options.uses(Reduction::Splitting) && options.uses(Reduction::Invariants) && !task.is_done()
    {
        let guess = Guess::from_samples(task, samples, reach);
        fixpoint::prove(task, guess, reach);
    }
}

/// A goal is unreachable if no run meets it within `k` steps, and no `k` steps that miss it are
/// followed by one that meets it.
fn k_induction(task: &mut Task) -> Result<(), GaveUp> {
    task.assume_lemmas();
    let mut circuit = Circuit::new(&task.transitions);
    let facts = circuit.facts(&task.transitions);
    let states = task.transitions.targets.iter().map(|target| target.state);
    let already: Vec<_> = states.map(|it| Some(circuit.bit(&task.transitions, it?))).collect();
    let mut base = Unrolling::new(&circuit, &facts, true, &task.control);
    let mut step = Unrolling::new(&circuit, &facts, false, &task.control);
    if task.options().engine == Engine::Induction {
        base.solver.limit_conflicts(MOST_CONFLICTS);
        step.solver.limit_conflicts(MOST_CONFLICTS);
    }
    while !task.is_done() {
        let last = step.depth();
        if last == DEEPEST || step.is_full() {
            return Err(GaveUp(format!("not inductive over {}", counted(last, "step"))));
        }
        let too_hard = || GaveUp(format!("the solver gave up at {}", counted(last + 1, "step")));
        step.extend();
        for goal in task.open_goals() {
            let mut given: Vec<_> = (0..=last)
                .map(|it| step.literal(it, circuit.goals[goal].negated_if(it < last)))
                .collect();
            given.extend(already[goal].map(|bit| step.literal(0, !bit)));
            if !step.solver.solve(&given).ok_or_else(too_hard)? {
                task.prove(&[goal], Some(Vec::new()), last + 1);
                // Later proofs may lean on this one.
                for index in 0..=last {
                    let missed = step.literal(index, !circuit.goals[goal]);
                    step.solver.add([missed]);
                }
            } else if last == 0 {
                task.note_failed_induction(goal, &step.first_state(), &step.frame(0));
            }
        }
        base.search_next_step(task).ok_or_else(too_hard)?;
    }
    Ok(())
}
