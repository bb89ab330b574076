//! Proofs by induction: of the goals alone, with guessed invariants, and over several steps.

mod features;
mod fixpoint;
mod linear;

use std::time::Duration;

use super::bmc::Unrolling;
use super::job::{GaveUp, Job, Level, Search};
use super::local::Example;
use super::random::{self, Samples};
use super::{Engine, Reduction};
use crate::circuit::{Circuit, decode};
use crate::model::Op;
use crate::sim::explain::{Grounds, Reading};
use crate::system::Frame;
use features::Guess;

pub(super) use features::Reach;

/// Induction over more steps than this seldom succeeds where less has failed.
const DEEPEST: usize = 16;

pub(super) struct Induction;

impl Search for Induction {
    fn search(&self, job: &mut Job) -> Result<(), GaveUp> {
        let is_alone = job.board.options.engine == Engine::Induction;
        let mut walks = Job::new(
            job.board,
            Engine::Random,
            Level::Relaxed,
            job.goals.clone(),
            job.control.clone(),
        );
        let samples = random::sample(&mut walks, !is_alone, 3);
        if is_alone {
            prove_goals_alone(job);
        }
        for reach in [Reach::Near, Reach::Far] {
            prove_with_guesses(job, &samples, reach);
        }
        if job.is_done() { Ok(()) } else { over_several_steps(job) }
    }

    fn likes_jumps(&self) -> bool {
        false
    }
}

/// How long guessed invariants may keep the other engines waiting.
pub(super) fn allowance(job: &Job) -> Duration {
    let by_size = Duration::from_micros(400) * job.system.terms.count() as u32;
    (Duration::from_millis(100) + by_size * (1 + job.system.cases.len() as u32 / 64))
        .min(job.control.time_left().map_or(Duration::MAX, |left| left / 2))
}

/// Proves the goals that are inductive together, with no other help.
pub(super) fn prove_goals_alone(job: &mut Job) {
    if job.board.options.uses(Reduction::Splitting) {
        let guess = Guess::of_goals(job);
        fixpoint::prove(job, guess, Reach::Near);
    }
}

pub(super) fn prove_with_guesses(job: &mut Job, samples: &Samples, reach: Reach) {
    let options = &job.board.options;
    if options.uses(Reduction::Splitting) && options.uses(Reduction::Invariants) && !job.is_done() {
        let guess = Guess::from_samples(job, samples, reach);
        fixpoint::prove(job, guess, reach);
    }
}

/// A goal is unreachable if no run meets it within `k` steps, and no `k` steps that miss it are
/// followed by one that meets it.
fn over_several_steps(job: &mut Job) -> Result<(), GaveUp> {
    job.board.teach(&mut job.system);
    let mut circuit = Circuit::new(&job.system);
    let facts = circuit.facts(&job.system);
    let system = job.system.clone();
    let already: Vec<_> =
        system.goals.iter().map(|goal| goal.state.map(|it| circuit.bit(&system, it))).collect();
    let registers: Vec<_> =
        system.registers.values().map(|it| circuit.word(&system, it.now)).collect();
    let [mut base, mut step] =
        [true, false].map(|from_start| Unrolling::new(&circuit, &facts, from_start, &job.control));
    let failure = |depth: usize| GaveUp(format!("not inductive over {} steps", depth.max(1)));
    if job.board.options.engine == Engine::Induction {
        [&mut base, &mut step].into_iter().for_each(|run| run.solver.limit_conflicts(200_000));
    }
    while !job.is_done() {
        let last = step.depth();
        if last == DEEPEST || step.is_full() {
            return Err(failure(last));
        }
        step.extend();
        for goal in job.open_goals() {
            let mut given: Vec<_> = (0..=last)
                .map(|it| step.literal(it, circuit.goals[goal].negated_if(it < last)))
                .collect();
            given.extend(already[goal].map(|bit| step.literal(0, !bit)));
            if !step.solver.solve(&given).ok_or_else(|| failure(last))? {
                job.prove(goal);
                // Later proofs may lean on this one.
                for index in 0..=last {
                    let missed = step.literal(index, !circuit.goals[goal]);
                    step.solver.add([missed]);
                }
            } else if last == 0 {
                let state: Vec<_> =
                    registers.iter().map(|word| decode(word, |bit| step.is_set(0, bit))).collect();
                describe_failure(job, goal, &state, &step.frame(0));
            }
        }
        base.search_next_step(job).ok_or_else(|| failure(last))?;
    }
    Ok(())
}

fn describe_failure(job: &Job, goal: usize, state: &[i64], frame: &Frame) {
    let (machine, predicate) = (job.machine(), job.board.question.goals[job.goals[goal]]);
    let example = Example::of(&job.system, state, frame, &job.slice.variables);
    let shown = machine.terms.variables([predicate.term]);
    let changed = job
        .slice
        .variables
        .iter()
        .filter(|id| example.read(Op::Old(**id)) != example.read(Op::New(**id)));
    let mut grounds = Grounds::default();
    for &id in shown.iter().chain(changed.take(12)) {
        let [old, new] = [Op::Old(id), Op::New(id)].map(|op| Some(example.read(op)));
        grounds.readings.insert(id, Reading { old, new });
    }
    grounds.elapsed = Some(example.read(Op::Elapsed)).filter(|amount| *amount > 0);
    job.board.give_example(job.goals[goal], grounds.describe(machine));
}
