//! The run being looked at: its cursor, its branches, and keeping it in step with the document.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::jobs::Job;
use crate::analysis::search::Route;
use crate::model::{Evaluator, Model, VariableId};
use crate::sim::explain::Moment;
use crate::sim::scenario::{self, Run};
use crate::sim::{Expectation, Input, Interpreter, Machine, Move, Refusal, Repertoire, Trace};
use crate::spec::{Spec, counted};

/// Running until a breakpoint gives up after this many random steps.
const LONGEST_SEARCH: usize = 10_000;

#[derive(Default)]
pub struct Simulation {
    /// `None` until the specification has been able to run.
    pub trace: Option<Trace>,
    pub cursor: usize,
    /// Rises whenever the trace changes.
    pub revision: u64,
    /// The scenario as given. It can go on past where the trace stopped, and an edit may let it.
    pub script: Option<String>,
    /// The other futures: a title and a scenario for each.
    pub branches: Vec<(String, String)>,
    pub message: Option<Message>,
    pub question: Option<Question>,
    /// The first step that the last edit made different.
    pub first_difference: Option<usize>,
    pub is_playing: bool,
    /// By name, so that they outlast edits.
    pub pins: BTreeSet<String>,
    /// Gives the scenario that it started from, and the way on.
    pub search: Option<Job<(String, Route)>>,
    pub rerun: Option<Job<Rerun>>,
}

/// The scenario, run on a new version of the document.
pub struct Rerun {
    run: Run,
    script: String,
    /// The first step that is not as it was.
    difference: Option<usize>,
}

impl Rerun {
    pub fn new(before: Option<&Trace>, machine: &Arc<Machine>, script: String) -> Rerun {
        let earlier = before.map_or(machine, Trace::machine);
        let (run, script) = scenario::carry_over(&earlier.spec, machine, script);
        Rerun {
            difference: before.and_then(|before| run.trace.first_difference(before)),
            run,
            script,
        }
    }
}

pub struct Message {
    pub text: String,
    pub is_problem: bool,
    /// A value that one step could not reach, but several might.
    pub out_of_reach: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Question {
    Why(Moment),
    WhyNot(Moment),
    Violation { assertion: usize, step: usize },
}

impl Simulation {
    /// The trace, if it is a run of the document as it now stands.
    pub fn current(&self, spec: &Spec) -> Option<&Trace> {
        self.trace.as_ref().filter(|trace| trace.machine().spec.is_same_snapshot(spec))
    }

    pub fn text(&self) -> String {
        self.script.clone().or_else(|| self.trace.as_ref().map(scenario::write)).unwrap_or_default()
    }

    pub fn say(&mut self, text: impl Into<String>, is_problem: bool) {
        self.message = Some(Message { text: text.into(), is_problem, out_of_reach: None });
    }

    /// Shows another run. The one that it replaces is kept as a branch, unless it goes on from that.
    pub fn show(&mut self, run: Run, script: Option<String>) {
        if script.as_ref().is_none_or(|script| !script.starts_with(&self.text())) {
            self.keep_as_branch();
        }
        (self.cursor, self.first_difference) = (run.trace.last(), None);
        self.install(run, script);
    }

    pub fn show_again(&mut self, Rerun { run, script, difference }: Rerun) {
        let last = run.trace.last();
        let has_steps = self.trace.as_ref().is_some_and(|trace| trace.last() > 0);
        self.install(run, Some(script));
        self.first_difference = difference.filter(|_| has_steps);
        self.cursor = self.first_difference.unwrap_or(self.cursor).min(last);
        if self.message.is_none() && has_steps {
            let text = difference.map_or("runs just as before".into(), |step| {
                format!("first differs at step {step}")
            });
            self.say(format!("After the edit, the scenario {text}."), false);
        }
        self.ask_about_failure();
    }

    fn install(&mut self, Run { trace, error }: Run, script: Option<String>) {
        (self.trace, self.script, self.question, self.message, self.rerun) =
            (Some(trace), script, None, None, None);
        error
            .into_iter()
            .for_each(|error| self.say(format!("The scenario stops at {error}."), true));
        self.revision += 1;
    }

    /// If the step at the cursor went wrong, opens the explanation.
    pub fn ask_about_failure(&mut self) {
        let Some(trace) = &self.trace else { return };
        let (step, model) = (self.cursor, trace.machine());
        let violation = trace.steps()[step]
            .violations
            .last()
            .map(|assertion| Question::Violation { assertion: *assertion, step });
        let failed = trace.expectations.iter().filter(|it| it.step == step && !it.holds);
        let expected = failed
            .flat_map(|it| crate::syntax::names(&it.text))
            .find_map(|(name, _)| model.variable(name));
        self.question =
            expected.map(|variable| Question::Why(Moment { variable, step })).or(violation);
    }

    fn keep_as_branch(&mut self) {
        let Some(trace) = self.trace.as_ref().filter(|trace| trace.last() > 0) else { return };
        let last = trace.steps()[trace.last()]
            .input
            .map_or_else(String::new, |input| input.spell(trace.machine()));
        let branch = (format!("{}, ending in {last}", counted(trace.last(), "step")), self.text());
        self.branches.retain(|other| other.1 != branch.1);
        self.branches.push(branch);
    }

    /// Goes on from step `from`. If that is in the past, the old future is kept as a branch.
    fn extend(&mut self, from: usize, extend: impl FnOnce(&mut Trace) -> Result<(), String>) {
        if self.trace.as_ref().is_some_and(|trace| from < trace.last()) {
            self.keep_as_branch();
        }
        let Some(trace) = &mut self.trace else { return };
        trace.truncate(from);
        trace.loop_start = None;
        let result = extend(trace);
        (self.cursor, self.script, self.message, self.first_difference) =
            (trace.last(), None, None, None);
        self.revision += 1;
        result.unwrap_or_else(|problem| self.say(problem, true));
        self.ask_about_failure();
    }

    /// A move that is refused changes nothing, and makes no branch.
    pub fn apply(&mut self, from: usize, wanted: &Move) {
        let attempt = |interpreter: &mut Interpreter| match wanted.input {
            Input::Wait(amount) => interpreter.attempt_waiting(amount, &wanted.choices).map(drop),
            Input::Set(..) => interpreter.attempt_exactly(wanted),
        };
        let Some((tried, machine)) = self.at_step(from, |it| (attempt(it), it.machine().clone()))
        else {
            return;
        };
        let machine = &machine;
        let refused = |refusal: Refusal| {
            format!("{} is refused: {}.", wanted.input.spell(machine), refusal.describe(machine))
        };
        match tried {
            Ok(()) => self.extend(from, |trace| trace.apply(wanted).map_err(refused)),
            Err(refusal) => {
                let is_forbidden =
                    matches!((&refusal, wanted.input), (Refusal::Assumption(_), Input::Set(..)));
                let out_of_reach = is_forbidden.then(|| wanted.input.spell(machine));
                self.message =
                    Some(Message { text: refused(refusal), is_problem: true, out_of_reach });
            }
        }
    }

    /// Lends an interpreter in the state after `step`, for trying things out.
    pub fn at_step<T>(
        &mut self,
        step: usize,
        work: impl FnOnce(&mut Interpreter) -> T,
    ) -> Option<T> {
        let trace = self.trace.as_mut()?;
        if step == trace.last() {
            return Some(work(trace.interpreter()));
        }
        let mut interpreter = Interpreter::new(trace.machine());
        interpreter.jump_to(&trace.state(step), trace.steps()[step].time);
        Some(work(&mut interpreter))
    }

    pub fn wander(&mut self, seed: u64, steps: usize, mut is_enough: impl FnMut(&Trace) -> bool) {
        let from = self.cursor;
        self.extend(from, |trace| {
            let (repertoire, mut random) =
                (Repertoire::new(trace.machine()), fastrand::Rng::with_seed(seed));
            while trace.last() < from + steps && (trace.last() == from || !is_enough(trace)) {
                if !repertoire.attempt_random(trace.interpreter(), &mut random) {
                    return Err(format!(
                        "No input that was tried is allowed after step {}.",
                        trace.last()
                    ));
                }
                trace.record().map_err(|refusal| refusal.describe(trace.machine()))?;
            }
            Ok(())
        });
        if self.message.is_none() {
            self.say(
                format!(
                    "Took {} from step {from} with the seed {seed}.",
                    counted(self.cursor - from, "random step")
                ),
                false,
            );
        }
    }

    pub fn run_until(&mut self, seed: u64, breakpoints: &[String]) {
        let Some(trace) = &self.trace else { return };
        let compile = |model: &mut Model| {
            breakpoints.iter().map(|text| model.formula(text)).collect::<Result<Vec<_>, _>>()
        };
        let (machine, breakpoints) = match trace.machine().extended(compile) {
            (machine, Ok(breakpoints)) => (machine, breakpoints),
            (_, Err(problem)) => {
                return self.say(format!("A breakpoint has an error: {problem}."), true);
            }
        };
        // Run afresh, since a breakpoint may have clocks of its own.
        let fresh = scenario::run(&machine, &scenario::write(trace)).trace;
        let (trace, mut evaluator) = (&*self.trace.insert(fresh), Evaluator::default());
        let mut stops_at = |trace: &Trace, index: usize| {
            let (step, before) = (&trace.steps()[index], &trace.steps()[index - 1]);
            let is_fresh_failure = step.faults.len() > before.faults.len()
                || step.violations.iter().any(|it| !before.violations.contains(it));
            is_fresh_failure || breakpoints.iter().any(|it| trace.holds(&mut evaluator, *it, index))
        };
        let found = (self.cursor + 1..=trace.last()).find(|step| stops_at(trace, *step));
        (self.cursor, self.revision) = (found.unwrap_or(trace.last()), self.revision + 1);
        match found {
            Some(step) => self.say(format!("Stopped at step {step}."), false),
            None => self.wander(seed, LONGEST_SEARCH, |trace| stops_at(trace, trace.last())),
        }
        self.ask_about_failure();
    }

    pub fn expect(&mut self, variable: VariableId) {
        let Some(trace) = &mut self.trace else { return };
        let (step, text) =
            (self.cursor, trace.machine()[variable].equation(trace.value(variable, self.cursor)));
        let position = trace.expectations.partition_point(|expectation| expectation.step <= step);
        let message = format!("The scenario now expects {text} at step {step}.");
        trace.expectations.insert(position, Expectation { step, text, holds: true, line: None });
        (self.script, self.revision) = (None, self.revision + 1);
        self.say(message, false);
    }
}
