//! Makes the run longer, by writing lines into its scenario.

use std::sync::Arc;

use super::{Message, Simulation};
use crate::model::{Evaluator, Model, VariableId};
use crate::sim::scenario_text::{self, Halves};
use crate::sim::{
    Input, Interpreter, Machine, Move, Refusal, Repertoire, Step, Trace, scenario, start_with,
};
use crate::spec::counted;

/// Running until a breakpoint, or sliding to a value, gives up after this many steps.
const LONGEST_SEARCH: usize = 10_000;

impl Simulation {
    /// Whether going on from a step leaves the scenario, which has a future of its own there.
    pub(super) fn would_fork(&self, from: usize) -> bool {
        self.trace.as_ref().is_some_and(|trace| from < trace.last() || trace.loop_start.is_some())
    }

    /// Takes the text apart where steps after `from` go in. In a fork they go into a new scenario,
    /// so that the old one stays whole.
    fn open_text_after(&mut self, from: usize) -> Halves {
        if from == self.cursor && self.is_at_open_end() {
            return Halves::at_end(std::mem::take(&mut self.scenario.text));
        }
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
        if self.trace.is_none() {
            return;
        }
        let Halves { before, after } = self.open_text_after(from);
        self.questions.forget_after(from);
        let Some(trace) = self.trace.as_mut().map(Arc::make_mut) else { return };
        trace.truncate(from);
        trace.loop_start = None;
        let result = take_steps(trace);
        let machine = trace.machine().clone();
        let moves: Vec<_> = trace.steps()[from + 1..].iter().filter_map(Step::as_move).collect();
        self.cursor = trace.last();
        self.look_at_input();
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
        self.write_down_time();
        self.take_step(self.cursor, &Move { input, choices: Vec::new() });
    }

    /// Moves a number to a value, in as many steps as the assumptions demand.
    pub fn slide(&mut self, variable: VariableId, value: i64) {
        self.write_down_time();
        let wanted = Move::from(Input::Set(variable, value));
        let first = self.with_interpreter(self.cursor, |it| it.attempt_part(&wanted, &mut 0));
        if !matches!(first, Some(Ok(Some(_)))) {
            return self.take_input(wanted.input);
        }
        self.extend(self.cursor, |trace| {
            let machine = trace.machine().clone();
            let stopped =
                |why: String| format!("{} goes no further: {why}.", machine[variable].name);
            let describe = |refusal: Refusal| stopped(refusal.describe(&machine));
            let mut stride = 0;
            for _ in 0..LONGEST_SEARCH {
                let rest =
                    trace.interpreter().attempt_part(&wanted, &mut stride).map_err(describe)?;
                trace.record().map_err(describe)?;
                if rest.is_none() {
                    return Ok(());
                }
            }
            Err(stopped(format!("it has taken {}", counted(LONGEST_SEARCH, "step"))))
        });
    }

    /// Gives a parameter or an open input another start, and runs the scenario again from there.
    pub fn set_start(&mut self, variable: VariableId, value: i64) {
        let Some(trace) = &self.trace else { return };
        let machine = trace.machine().clone();
        let mut settings = trace.settings();
        settings.push((variable, value));
        if let Err(refusal) = start_with(&machine, machine.initial(), &settings) {
            let start = machine[variable].equation(value);
            return self
                .warn(format!("No run starts with {start}: {}.", refusal.describe(&machine)));
        }
        let was_at_end = self.cursor == trace.last();
        self.scenario.text =
            scenario_text::with_start(&self.scenario.text, &machine, variable, value);
        self.install(scenario::run(&machine, &self.scenario.text));
        self.cursor = if was_at_end { self.last_step() } else { self.cursor.min(self.last_step()) };
        self.explain_failure();
    }

    pub fn wait_for_timeout(&mut self) {
        self.playback.rewind();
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
    pub(super) fn with_interpreter<T>(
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
            trace.steps()[index].fails_afresh(&trace.steps()[index - 1])
                || breakpoints.iter().any(|it| trace.holds(&mut evaluator, *it, index))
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
