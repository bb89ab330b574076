//! The run being looked at: its scenario, its cursor and its branches.
//!
//! The scenario's text is the truth and the trace follows from it, so a step is added by writing a
//! line into the text. Slow changes are made to a copy, on a worker.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::scenario::{Scenario, ScenarioId};
use crate::model::{Evaluator, Model, VariableId, references};
use crate::sim::explain::Moment;
use crate::sim::scenario::{self, Played};
use crate::sim::scenario_text::{self, Halves};
use crate::sim::{Input, Interpreter, Machine, Move, Refusal, Repertoire, Step, Trace};
use crate::spec::{Spec, counted};

/// Running until a breakpoint gives up after this many random steps.
const LONGEST_SEARCH: usize = 10_000;

/// All that the simulator shows.
#[derive(Clone, Default)]
pub struct Simulation {
    pub scenario: Scenario,
    /// `None` until the specification has been able to run.
    pub trace: Option<Arc<Trace>>,
    /// The line of the scenario that the run was faulted at. An edit may let it go on from there.
    problem_line: Option<usize>,
    /// Whether the text has been typed into since it was run.
    pub is_retyped: bool,
    pub cursor: usize,
    /// Rises whenever the trace or any scenario changes.
    pub revision: u64,
    pub branches: Vec<Branch>,
    pub message: Option<Message>,
    pub explanation: Option<Explanation>,
    pub is_playing: bool,
    /// By name, so that they outlast edits.
    pub pins: BTreeSet<String>,
}

/// A scenario that has been set aside for another.
#[derive(Clone)]
pub struct Branch {
    /// How long its run was and how it ended.
    pub summary: String,
    pub scenario: Scenario,
}

/// What the simulator has to say about the last thing done.
#[derive(Clone)]
pub struct Message {
    pub text: String,
    pub is_problem: bool,
    /// A value that one step could not reach, but several might.
    pub out_of_reach: Option<String>,
}

/// What the simulator is asked to explain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Explanation {
    Why(Moment),
    WhyNot(Moment),
    Violation { assertion: usize, step: usize },
}

impl Simulation {
    /// The trace, if it is a run of the document as it now stands.
    pub fn current(&self, spec: &Spec) -> Option<&Trace> {
        self.trace.as_deref().filter(|trace| trace.machine().spec.is_same_snapshot(spec))
    }

    pub fn last_step(&self) -> usize {
        self.trace.as_ref().map_or(0, |trace| trace.last())
    }

    /// Whether a step from the cursor only adds a line at the end, and so needs no second run.
    pub fn is_at_open_end(&self) -> bool {
        self.cursor == self.last_step()
            && !self.is_retyped
            && self.problem_line.is_none()
            && !self.would_fork(self.cursor)
    }

    /// The one being shown, and then those set aside.
    pub fn scenarios(&self) -> impl Iterator<Item = &Scenario> {
        std::iter::once(&self.scenario).chain(self.branches.iter().map(|it| &it.scenario))
    }

    pub fn scenarios_mut(&mut self) -> impl Iterator<Item = &mut Scenario> {
        self.revision += 1;
        let set_aside = self.branches.iter_mut().map(|it| &mut it.scenario);
        std::iter::once(&mut self.scenario).chain(set_aside)
    }

    pub fn unsaved_scenarios(&self) -> impl Iterator<Item = &Scenario> {
        self.scenarios().filter(|scenario| scenario.has_unsaved_work())
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.message = Some(Message { text: text.into(), is_problem: false, out_of_reach: None });
    }

    pub fn warn(&mut self, text: impl Into<String>) {
        self.message = Some(Message { text: text.into(), is_problem: true, out_of_reach: None });
    }

    pub fn type_text(&mut self, text: String) {
        self.scenario.text = text;
        self.scenario.is_written = true;
        self.is_retyped = true;
        self.revision += 1;
    }

    /// Takes in scenarios from a recovery copy. The first is shown.
    pub fn restore(&mut self, scenarios: Vec<Scenario>) {
        let mut scenarios = scenarios.into_iter();
        let Some(first) = scenarios.next() else { return };
        self.scenario = first;
        self.is_retyped = true;
        self.branches
            .extend(scenarios.map(|it| Branch { summary: "recovered".into(), scenario: it }));
        self.revision += 1;
    }

    /// Shows another scenario at its end. The one that it replaces becomes a branch.
    pub fn show(&mut self, machine: &Arc<Machine>, scenario: Scenario) {
        self.set_aside();
        self.branches.retain(|Branch { scenario: other, .. }| {
            let is_same = other.path() == scenario.path()
                && (other.file.is_some() || other.text == scenario.text);
            other.has_unsaved_work() || !is_same
        });
        self.scenario = scenario;
        self.run_text(machine);
    }

    /// Shows a run that came from elsewhere than a scenario.
    pub fn show_recording(&mut self, run: Played) {
        self.set_aside();
        self.scenario = Scenario::of_run(scenario::write(&run.trace));
        self.cursor = run.trace.last();
        self.install(run);
        // That was a line of the recording.
        self.problem_line = None;
    }

    pub fn switch_to(&mut self, machine: &Arc<Machine>, id: ScenarioId) {
        if let Some(index) = self.branches.iter().position(|branch| branch.scenario.id == id) {
            let branch = self.branches.remove(index);
            self.show(machine, branch.scenario);
        }
    }

    /// Drops the scenario, unsaved or not.
    pub fn close(&mut self) {
        self.scenario = Scenario::default();
        self.trace = None;
        self.cursor = 0;
        self.explanation = None;
        self.revision += 1;
    }

    /// Runs the text as it stands, and goes to its end.
    pub fn run_text(&mut self, machine: &Arc<Machine>) {
        self.install(scenario::run(machine, &self.scenario.text));
        self.cursor = self.last_step();
        self.explain_failure();
    }

    pub fn go_to_first_failure(&mut self) {
        if let Some((step, _)) = self.trace.as_ref().and_then(|trace| trace.first_failure()) {
            self.cursor = step;
        }
        self.explain_failure();
    }

    /// Runs the scenario on a new version of the document, and goes to the first step that differs.
    pub fn carry_over(&mut self, machine: &Arc<Machine>) {
        let Some(before) = self.trace.clone() else { return self.run_text(machine) };
        let has_renamed = self.follow_renamings(&before.machine().spec, &machine.spec);
        if self.is_retyped {
            return self.run_text(machine);
        }
        if self.scenario.is_document() {
            // Even its choices in an overlap that is gone are the author's to remove.
            self.install(scenario::run(machine, &self.scenario.text));
        } else {
            let text = std::mem::take(&mut self.scenario.text);
            let (run, text) = scenario::carry_over(&machine.spec, machine, text);
            self.scenario.text = text;
            self.install(run);
        }
        if before.last() > 0 {
            let difference = self.trace.as_ref().and_then(|it| it.first_difference(&before));
            self.cursor = difference.unwrap_or(self.cursor);
            let subject = if has_renamed { "With the new names" } else { "After the edit" };
            let outcome = match difference {
                Some(step) => format!("first differs at step {step}"),
                None => "runs just as before".into(),
            };
            if self.message.is_none() {
                self.say(format!("{subject}, this scenario {outcome}."));
            }
        }
        self.cursor = self.cursor.min(self.last_step());
        self.explain_failure();
    }

    /// Says whether the scenario being shown has changed.
    fn follow_renamings(&mut self, old: &Spec, new: &Spec) -> bool {
        if self.pins.is_empty() && self.scenarios().all(|it| it.text.is_empty()) {
            return false;
        }
        let renamings = references::renamings(old, new);
        if renamings.is_empty() {
            return false;
        }
        let before = self.scenario.text.clone();
        for scenario in self.scenarios_mut() {
            scenario.text = scenario_text::renamed(&scenario.text, &renamings);
        }
        self.pins =
            self.pins.iter().map(|name| renamings.get(name).unwrap_or(name).clone()).collect();
        self.scenario.text != before
    }

    fn install(&mut self, Played { trace, error }: Played) {
        self.trace = Some(Arc::new(trace));
        self.problem_line = error.as_ref().map(|error| error.line);
        self.is_retyped = false;
        self.explanation = None;
        self.message = None;
        self.revision += 1;
        if let Some(error) = error {
            self.warn(format!("The scenario stops at {error}."));
        }
    }

    /// If the step at the cursor went wrong, opens the explanation.
    fn explain_failure(&mut self) {
        let Some(trace) = &self.trace else { return };
        let step = self.cursor;
        let failed = trace.expectations.iter().filter(|it| it.step == step && !it.holds);
        let expected = failed
            .flat_map(|it| crate::syntax::names(&it.text))
            .find_map(|(name, _)| trace.machine().variable(name));
        self.explanation = match (expected, trace.steps()[step].violations.last()) {
            (Some(variable), _) => Some(Explanation::Why(Moment { variable, step })),
            (None, Some(&assertion)) => Some(Explanation::Violation { assertion, step }),
            (None, None) => None,
        };
    }

    /// Makes the scenario a branch, if there is anything in it to come back to.
    fn set_aside(&mut self) {
        let scenario = std::mem::take(&mut self.scenario);
        if self.last_step() == 0 && !scenario.has_unsaved_work() {
            return;
        }
        let summary = match &self.trace {
            Some(trace)
                if !self.is_retyped
                    && let Some(input) = trace.steps()[trace.last()].input =>
            {
                let steps = counted(trace.last(), "step");
                format!("{steps}, ending in {}", input.spell(trace.machine()))
            }
            _ => counted(scenario.text.lines().count(), "line"),
        };
        self.branches.retain(|it| it.scenario.is_document() || it.scenario.text != scenario.text);
        self.branches.push(Branch { summary, scenario });
    }

    /// Whether going on from a step leaves the scenario, which has a future of its own there.
    fn would_fork(&self, from: usize) -> bool {
        self.trace.as_ref().is_some_and(|trace| from < trace.last() || trace.loop_start.is_some())
    }

    /// Takes the text apart where steps after `from` go in. In a fork they go into a new scenario,
    /// so that the old one stays whole.
    fn open_text_after(&mut self, from: usize) -> Halves {
        let Some(trace) = &self.trace else { return Halves::default() };
        let halves =
            scenario_text::split_after(&self.scenario.text, trace, self.problem_line, from);
        if !self.would_fork(from) {
            return halves;
        }
        self.set_aside();
        Halves::at_end(scenario_text::without_loop(&halves.before))
    }

    /// Goes on from step `from` with the lines of a scenario, and stands after the last of them.
    pub fn continue_with(&mut self, machine: &Arc<Machine>, from: usize, lines: &str) {
        let Halves { before, after } = self.open_text_after(from);
        self.scenario.text = before + lines;
        self.run_text(machine);
        self.append_rest(machine, &after);
    }

    /// Puts back the lines from a refused one on. After new steps, they may run.
    fn append_rest(&mut self, machine: &Arc<Machine>, rest: &str) {
        if !rest.is_empty() {
            self.scenario.text += rest;
            self.install(scenario::run(machine, &self.scenario.text));
            self.cursor = self.cursor.min(self.last_step());
            self.explain_failure();
        }
    }

    /// Goes on from step `from` with the steps that `take_steps` adds to the trace.
    fn extend(&mut self, from: usize, take_steps: impl FnOnce(&mut Trace) -> Result<(), String>) {
        let Halves { before, after } = self.open_text_after(from);
        let Some(trace) = self.trace.as_mut().map(Arc::make_mut) else { return };
        trace.truncate(from);
        trace.loop_start = None;
        let result = take_steps(trace);
        let machine = trace.machine().clone();
        let moves: Vec<_> = trace.steps()[from + 1..].iter().filter_map(Step::as_move).collect();
        self.cursor = trace.last();
        self.scenario.text = before + &scenario::write_moves(&machine, &moves);
        self.problem_line = None;
        self.message = None;
        self.revision += 1;
        self.explain_failure();
        self.append_rest(&machine, &after);
        if let Err(problem) = result {
            self.warn(problem);
        }
    }

    /// A move that is refused changes nothing, and makes no branch.
    pub fn take_step(&mut self, from: usize, wanted: &Move) {
        let Some(machine) = self.trace.as_ref().map(|trace| trace.machine().clone()) else {
            return;
        };
        let attempt = self.with_interpreter(from, |interpreter| match wanted.input {
            Input::Wait(amount) => interpreter.attempt_waiting(amount, &wanted.choices).map(drop),
            Input::Set(..) => interpreter.attempt_exactly(wanted),
        });
        let input = wanted.input.spell(&machine);
        let describe =
            |refusal: Refusal| format!("{input} is refused: {}.", refusal.describe(&machine));
        let Some(Err(refusal)) = attempt else {
            return self.extend(from, |trace| trace.apply(wanted).map_err(describe));
        };
        let is_forbidden =
            matches!((&refusal, wanted.input), (Refusal::Assumption(_), Input::Set(..)));
        let out_of_reach = is_forbidden.then(|| input.clone());
        self.message = Some(Message { text: describe(refusal), is_problem: true, out_of_reach });
    }

    pub fn take_input(&mut self, input: Input) {
        self.take_step(self.cursor, &Move { input, choices: Vec::new() });
    }

    pub fn wait_for_timeout(&mut self) {
        match self.with_interpreter(self.cursor, Interpreter::time_to_deadline).flatten() {
            Some(amount) => self.take_input(Input::Wait(amount)),
            None => self.say("No timeout lies ahead."),
        }
    }

    /// Takes the step at the cursor again, with another choice in an overlap.
    pub fn choose(&mut self, variable: VariableId, value: i64) {
        let Some(trace) = &self.trace else { return };
        let Some(mut wanted) = trace.steps()[self.cursor].as_move() else { return };
        let machine = trace.machine();
        // Later choices were made in a state that this one changes.
        wanted.choices.retain(|(other, _)| machine.rank(*other) < machine.rank(variable));
        wanted.choices.push((variable, value));
        self.take_step(self.cursor - 1, &wanted);
    }

    /// Lends an interpreter in the state after `step`, for trying things out.
    fn with_interpreter<T>(
        &mut self,
        step: usize,
        work: impl FnOnce(&mut Interpreter) -> T,
    ) -> Option<T> {
        let trace = self.trace.as_mut()?;
        if step == trace.last() {
            return Some(work(Arc::make_mut(trace).interpreter()));
        }
        let mut interpreter = Interpreter::new(trace.machine());
        interpreter.jump_to(&trace.state(step), trace.steps()[step].time);
        Some(work(&mut interpreter))
    }

    pub fn take_random_steps(
        &mut self,
        seed: u64,
        most: usize,
        mut is_enough: impl FnMut(&Trace) -> bool,
    ) {
        let from = self.cursor;
        self.extend(from, |trace| {
            let repertoire = Repertoire::new(trace.machine());
            let mut random = fastrand::Rng::with_seed(seed);
            while trace.last() < from + most && (trace.last() == from || !is_enough(trace)) {
                if !repertoire.attempt_random(trace.interpreter(), &mut random) {
                    let step = trace.last();
                    return Err(format!("No input that was tried is allowed after step {step}."));
                }
                trace.record().map_err(|refusal| refusal.describe(trace.machine()))?;
            }
            Ok(())
        });
        if self.message.is_none() {
            let steps = counted(self.cursor.saturating_sub(from), "random step");
            self.say(format!("Took {steps} from step {from} with the seed {seed}."));
        }
    }

    /// Goes forward, past the end with random steps, until a breakpoint holds or something fails.
    pub fn run_until(&mut self, machine: &Arc<Machine>, seed: u64, breakpoints: &[String]) {
        let compile = |model: &mut Model| {
            breakpoints.iter().map(|text| model.formula(text)).collect::<Result<Vec<_>, _>>()
        };
        let (machine, breakpoints) = match machine.extended(compile) {
            (machine, Ok(breakpoints)) => (machine, breakpoints),
            (_, Err(problem)) => {
                return self.warn(format!("A breakpoint has an error: {problem}."));
            }
        };
        // Run afresh, since a breakpoint may have clocks of its own.
        self.install(scenario::run(&machine, &self.scenario.text));
        let Some(trace) = &self.trace else { return };
        let mut evaluator = Evaluator::default();
        let mut stops_at = |trace: &Trace, index: usize| {
            let step = &trace.steps()[index];
            let before = &trace.steps()[index - 1];
            let is_fresh_failure = step.faults.len() > before.faults.len()
                || step.violations.iter().any(|it| !before.violations.contains(it));
            is_fresh_failure || breakpoints.iter().any(|it| trace.holds(&mut evaluator, *it, index))
        };
        let found = (self.cursor + 1..=trace.last()).find(|step| stops_at(trace, *step));
        self.cursor = found.unwrap_or(trace.last());
        match found {
            Some(step) => self.say(format!("Stopped at step {step}.")),
            None => self.take_random_steps(seed, LONGEST_SEARCH, |it| stops_at(it, it.last())),
        }
        self.explain_failure();
    }

    /// Writes into the scenario that a variable has, at the cursor, the value that it has now.
    pub fn expect(&mut self, machine: &Arc<Machine>, variable: VariableId) {
        let Some(trace) = &self.trace else { return };
        let step = self.cursor;
        let equation = trace.machine()[variable].equation(trace.value(variable, step));
        let Halves { before, after } =
            scenario_text::split_after(&self.scenario.text, trace, self.problem_line, step);
        self.scenario.text = format!("{before}expect {equation}\n{after}");
        self.scenario.is_written = true;
        self.install(scenario::run(machine, &self.scenario.text));
        self.cursor = step.min(self.last_step());
        self.say(format!("The scenario now expects {equation} at step {step}."));
    }
}
