//! Tests an implementation against the specification, on a generated suite and on random runs.

use std::sync::Arc;

use super::{Criterion, generate};
use crate::analysis::Analyst;
use crate::engines::{Shrinking, drop_chunks};
use crate::model::VariableId;
use crate::sim::{Input, Interpreter, Machine, Move, Repertoire, Snapshot, Trace, scenario};
use crate::spec::counted;

const STEPS_PER_RANDOM_RUN: usize = 200;
/// The steps that shrinking may send.
const SHRINKING_BUDGET: usize = 200_000;
/// Overlaps that no output shows yet leave several states possible. Past this many, a run ends.
const MOST_POSSIBLE_STATES: usize = 1024;
/// How often a random start is drawn before the assumptions are taken to allow too few.
const START_DRAWS: usize = 20;

/// What is under test. Each method gives the value of every controlled variable, or says why it
/// could not be had.
pub trait Implementation {
    /// `settings` are the parameters and open inputs that start elsewhere than by default.
    fn reset(&mut self, settings: &[(VariableId, i64)]) -> Result<Vec<(VariableId, i64)>, String>;
    fn step(&mut self, input: Input) -> Result<Vec<(VariableId, i64)>, String>;
}

/// How a test went.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub runs: usize,
    pub steps: usize,
    /// Whether every run that was asked for was made.
    pub is_complete: bool,
    pub failure: Option<Failure>,
}

impl Report {
    pub fn summary(&self) -> String {
        let effort =
            format!("{} of {} in all", counted(self.runs, "run"), counted(self.steps, "step"));
        match &self.failure {
            Some(failure) => format!("failed in run {}: {}", self.runs, failure.message),
            None if self.is_complete => {
                format!("the program agreed with the specification on {effort}")
            }
            None => format!("stopped early, with no disagreement in {effort}"),
        }
    }
}

/// The first run on which the implementation went wrong.
#[derive(Clone, Debug)]
pub struct Failure {
    /// Whether the program gave a proper reply with a wrong value.
    pub is_mismatch: bool,
    pub message: String,
    /// Ends at the step that failed, with what the specification expects there.
    pub scenario: String,
    settings: Vec<(VariableId, i64)>,
    inputs: Vec<Input>,
}

pub fn test(
    machine: &Arc<Machine>,
    implementation: &mut dyn Implementation,
    random_runs: usize,
    analyst: &Analyst,
    mut progress: impl FnMut(usize, usize),
) -> Report {
    let suite = generate(machine, &Criterion::ALL, &analyst.share(2), |_, _| {});
    let interpreter = Interpreter::new(machine);
    let mut tester =
        Tester { machine, analyst, implementation, interpreter, settings: Vec::new(), steps: 0 };
    let repertoire = Repertoire::new(machine);
    let mut random = fastrand::Rng::with_seed(analyst.options.seed);
    let total = suite.tests.len() + random_runs;
    let mut report = Report::default();
    while report.runs < total && report.failure.is_none() && !analyst.control.is_over() {
        let (settings, inputs) = match suite.tests.get(report.runs) {
            Some(test) => (test.run.settings(), test.run.moves.iter().map(|it| it.input).collect()),
            None => {
                let mut start = random_start(machine, &mut random);
                (start.settings(), random_run(start.interpreter(), &repertoire, &mut random))
            }
        };
        let result = tester.run(&settings, &inputs);
        report.runs += 1;
        report.steps = tester.steps;
        // A reply that was cut off by the end of our own time is no fault of the program's.
        if let Err(failure) = result
            && (failure.is_mismatch || !analyst.control.is_over())
        {
            report.failure = Some(tester.shrink(failure));
        }
        progress(report.runs, total);
    }
    Report { is_complete: report.runs == total && !analyst.control.is_over(), ..report }
}

/// Each open variable is left at its default half of the time.
fn random_start(machine: &Arc<Machine>, random: &mut fastrand::Rng) -> Trace {
    for _ in 0..START_DRAWS {
        let mut settings = Vec::new();
        for id in machine.open_variables() {
            if random.bool() {
                settings.push((id, random.i64(machine[id].bounds().values())));
            }
        }
        if let Ok(trace) = Trace::with_settings(machine, &settings) {
            return trace;
        }
    }
    Trace::new(machine)
}

fn random_run(
    interpreter: &mut Interpreter,
    repertoire: &Repertoire,
    random: &mut fastrand::Rng,
) -> Vec<Input> {
    let mut inputs = Vec::new();
    while inputs.len() < STEPS_PER_RANDOM_RUN && repertoire.attempt_random(interpreter, random) {
        interpreter.commit();
        let Some(input) = interpreter.last_step().input else { break };
        inputs.push(input);
    }
    inputs
}

struct Tester<'a> {
    machine: &'a Arc<Machine>,
    analyst: &'a Analyst,
    implementation: &'a mut dyn Implementation,
    interpreter: Interpreter,
    /// Those of the present run.
    settings: Vec<(VariableId, i64)>,
    steps: usize,
}

/// A state that the specification may be in, with the moves that lead there.
#[derive(Clone)]
struct Candidate {
    state: Snapshot,
    /// The events that occurred in the step into it.
    events: Vec<VariableId>,
    trail: Option<Arc<Trail>>,
}

impl Candidate {
    fn value(&self, id: VariableId) -> i64 {
        if self.events.contains(&id) { 1 } else { self.state.values()[id.index()] }
    }

    /// What the specification does up to here, ending with what it expects of these variables.
    fn failure(&self, tester: &Tester, message: String, wrong: &[VariableId]) -> Failure {
        let (machine, settings) = (tester.machine, tester.settings.clone());
        let moves = Trail::moves(&self.trail);
        let mut scenario =
            scenario::write_start(machine, &settings) + &scenario::write_moves(machine, &moves);
        for id in wrong {
            scenario += &format!("expect {}\n", machine[*id].equation(self.value(*id)));
        }
        let inputs = moves.iter().map(|it| it.input).collect();
        Failure { is_mismatch: !wrong.is_empty(), message, scenario, settings, inputs }
    }
}

impl Tester<'_> {
    /// An input that the specification refuses is passed over, and so is a run whose start it refuses.
    fn run(&mut self, settings: &[(VariableId, i64)], inputs: &[Input]) -> Result<(), Failure> {
        let Ok(mut start) = Trace::with_settings(self.machine, settings) else { return Ok(()) };
        let start =
            Candidate { state: start.interpreter().snapshot(), events: Vec::new(), trail: None };
        self.settings = settings.into();
        let reply = self.implementation.reset(settings);
        let mut candidates = self.agreeing(vec![start], reply)?;
        for &input in inputs {
            let next = self.successors(&candidates, input);
            if next.len() > MOST_POSSIBLE_STATES {
                break;
            }
            if !next.is_empty() {
                self.steps += 1;
                let reply = self.implementation.step(input);
                candidates = self.agreeing(next, reply)?;
            }
        }
        Ok(())
    }

    /// Those of `candidates` that have the outputs in `reply`. It is a failure if none has.
    fn agreeing(
        &self,
        mut candidates: Vec<Candidate>,
        reply: Result<Vec<(VariableId, i64)>, String>,
    ) -> Result<Vec<Candidate>, Failure> {
        let machine = self.machine;
        let mut outputs = reply.map_err(|message| candidates[0].failure(self, message, &[]))?;
        let agrees = |it: &Candidate| outputs.iter().all(|(id, value)| it.value(*id) == *value);
        if candidates.iter().any(agrees) {
            candidates.retain(agrees);
            return Ok(candidates);
        }
        let expected = &candidates[0];
        outputs.retain(|(id, value)| expected.value(*id) != *value);
        let describe = |&(id, value): &(VariableId, i64)| {
            format!(
                "the program gives {}, but the specification gives {}",
                machine[id].equation(value),
                match machine[id].is_event() {
                    true => machine[id].equation(expected.value(id)),
                    false => machine[id].spell(expected.value(id)),
                }
            )
        };
        let message = outputs.iter().map(describe).collect::<Vec<_>>().join("; ");
        let wrong: Vec<_> = outputs.iter().map(|(id, _)| *id).collect();
        Err(expected.failure(self, message, &wrong))
    }

    fn successors(&mut self, candidates: &[Candidate], input: Input) -> Vec<Candidate> {
        let mut next = indexmap::IndexMap::new();
        for Candidate { state, trail, .. } in candidates {
            let mut moves = Vec::new();
            self.interpreter.restore(state);
            self.interpreter.each_outcome(input, |step| moves.extend(step.last_step().as_move()));
            for step in moves {
                self.interpreter.restore(state);
                self.interpreter.attempt_exactly(&step).expect("an outcome that exists");
                self.interpreter.commit();
                let trail = Some(Arc::new(Trail { last: step, earlier: trail.clone() }));
                let changed = self.interpreter.last_step().changes.iter().map(|it| it.variable);
                let events = changed.filter(|id| self.machine[*id].is_event()).collect();
                let candidate = Candidate { state: self.interpreter.snapshot(), events, trail };
                next.entry(self.interpreter.new_values().to_vec()).or_insert(candidate);
            }
        }
        next.into_values().collect()
    }

    /// Drops inputs, and then settings, for as long as the program still gives a wrong value.
    fn shrink(&mut self, mut failure: Failure) -> Failure {
        if !failure.is_mismatch {
            return failure;
        }
        let last_step = self.steps + SHRINKING_BUDGET;
        let mut attempt = |settings: &[_], inputs: &[_], best: &mut Failure| {
            if self.steps >= last_step || self.analyst.control.is_over() {
                return None;
            }
            match self.run(settings, inputs) {
                Ok(()) => Some(false),
                Err(smaller) if smaller.is_mismatch => {
                    *best = smaller;
                    Some(true)
                }
                Err(_) => None,
            }
        };
        let settings = failure.settings.clone();
        drop_chunks(failure.inputs.clone(), |inputs| {
            shrinking(attempt(&settings, inputs, &mut failure), &failure.inputs)
        });
        drop_chunks(settings, |settings| {
            shrinking(attempt(settings, &failure.inputs.clone(), &mut failure), &failure.settings)
        });
        failure
    }
}

/// `still_fails` is `None` if nothing more can be tried.
fn shrinking<T: Clone>(still_fails: Option<bool>, best: &[T]) -> Shrinking<T> {
    match still_fails {
        Some(true) => Shrinking::Better(best.into()),
        Some(false) => Shrinking::NoBetter,
        None => Shrinking::Stop,
    }
}

/// The moves so far. States that share a past share it in memory.
struct Trail {
    last: Move,
    earlier: Option<Arc<Trail>>,
}

impl Trail {
    fn moves(trail: &Option<Arc<Trail>>) -> Vec<Move> {
        let mut moves: Vec<_> = std::iter::successors(trail.as_deref(), |it| it.earlier.as_deref())
            .map(|it| it.last.clone())
            .collect();
        moves.reverse();
        moves
    }
}

impl Drop for Trail {
    /// One link at a time, since a long run would overflow the stack.
    fn drop(&mut self) {
        while let Some(mut earlier) = self.earlier.take().and_then(Arc::into_inner) {
            self.earlier = earlier.earlier.take();
        }
    }
}
