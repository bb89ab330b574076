//! A run, kept so that any value at any step can be looked up.

use std::sync::Arc;

use super::initial::{settings_of, start_with};
use super::{Input, Interpreter, Machine, Move, Refusal, Run, Step};
use crate::model::{Evaluator, Op, Predicate, VariableId};

/// The most steps that a run may have.
pub const MOST_STEPS: usize = 2_000_000;

/// A run that has been taken, with every value on the way.
#[derive(Clone)]
pub struct Trace {
    /// Stands at the end of the run.
    interpreter: Interpreter,
    start: Option<Arc<[i64]>>,
    /// Step 0 stands for the state in which it starts.
    steps: Vec<Step>,
    /// For each variable, the steps that changed it and its value after each.
    history: Vec<Vec<(u32, i64)>>,
    /// In the order of their steps.
    pub expectations: Vec<Expectation>,
    /// The step after which the run repeats for ever, if it is marked as doing so.
    pub loop_start: Option<usize>,
}

/// A condition that a scenario expects at one step, and whether it held.
#[derive(Clone, Debug, PartialEq)]
pub struct Expectation {
    /// The step whose new state it speaks of.
    pub step: usize,
    pub text: String,
    pub holds: bool,
    /// Its line in the scenario that it came from.
    pub line: Option<usize>,
}

/// A clock that is running towards a timeout.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timer {
    pub clock: VariableId,
    pub reading: i64,
    /// The nearest reading at which something may happen.
    pub deadline: i64,
}

impl Expectation {
    pub fn describe(&self) -> String {
        let line = self
            .line
            .filter(|_| !self.holds)
            .map_or_else(String::new, |line| format!(" (line {line})"));
        format!(
            "{}{line}: {}",
            if self.holds { "as expected" } else { "expectation failed" },
            self.text
        )
    }
}

impl Trace {
    pub fn new(machine: &Arc<Machine>) -> Trace {
        Trace::starting_at(machine, None)
    }

    /// A run from `start`, or else from the initial state.
    pub fn starting_at(machine: &Arc<Machine>, start: Option<Arc<[i64]>>) -> Trace {
        let mut interpreter = Interpreter::new(machine);
        if let Some(values) = &start {
            interpreter.jump_to(values, 0);
        }
        Trace {
            start,
            steps: vec![interpreter.last_step().clone()],
            history: vec![Vec::new(); machine.variables.len()],
            interpreter,
            expectations: Vec::new(),
            loop_start: None,
        }
    }

    /// A run that starts as the `start` lines of a scenario with these settings would.
    pub fn with_settings(
        machine: &Arc<Machine>,
        settings: &[(VariableId, i64)],
    ) -> Result<Trace, Refusal> {
        if settings.is_empty() {
            return Ok(Trace::new(machine));
        }
        for &(id, value) in settings {
            if !machine[id].is_open && value != machine.initial()[id.index()] {
                return Err(Refusal::OneStart(id));
            }
        }
        let start = start_with(machine, machine.initial(), settings)?;
        Ok(Trace::starting_at(machine, Some(start.into())))
    }

    /// The run of these moves, each of which must be one step.
    pub fn of(machine: &Arc<Machine>, moves: &[Move]) -> Result<Trace, Refusal> {
        let mut trace = Trace::new(machine);
        moves.iter().try_for_each(|it| trace.apply(it))?;
        Ok(trace)
    }

    pub fn machine(&self) -> &Arc<Machine> {
        self.interpreter.machine()
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The number of the last step, which is also how many have been taken.
    pub fn last(&self) -> usize {
        self.steps.len() - 1
    }

    pub fn moves(&self) -> Vec<Move> {
        self.steps.iter().filter_map(Step::as_move).collect()
    }

    pub fn run(&self) -> Run {
        let machine = self.machine().clone();
        Run { machine, start: self.start.clone(), moves: self.moves(), loop_start: self.loop_start }
    }

    /// Extends the run as a line of a scenario does: time may pass in several steps.
    pub fn apply(&mut self, wanted: &Move) -> Result<(), Refusal> {
        let Input::Wait(mut amount) = wanted.input else {
            self.interpreter.attempt_exactly(wanted)?;
            return self.record();
        };
        loop {
            let passed = self.interpreter.attempt_waiting(amount, &wanted.choices)?;
            if passed == amount && !wanted.choices.is_empty() {
                self.interpreter
                    .attempt_exactly(&Move { input: Input::Wait(amount), ..wanted.clone() })?;
            }
            self.record()?;
            amount -= passed;
            if amount == 0 {
                return Ok(());
            }
        }
    }

    /// The interpreter at the end of the run, for trying steps. Only [`Trace::record`] commits.
    pub fn interpreter(&mut self) -> &mut Interpreter {
        self.interpreter.discard();
        &mut self.interpreter
    }

    /// Adds the step that the interpreter has just attempted with success.
    pub fn record(&mut self) -> Result<(), Refusal> {
        if self.last() >= MOST_STEPS {
            return Err(Refusal::TooManySteps);
        }
        let step = self.interpreter.last_step().clone();
        for change in &step.changes {
            self.history[change.variable.index()].push((self.steps.len() as u32, change.new));
        }
        self.steps.push(step);
        self.interpreter.commit();
        Ok(())
    }

    /// Drops every step after `last`.
    pub fn truncate(&mut self, last: usize) {
        if last >= self.last() {
            return;
        }
        let values = self.state(last);
        self.steps.truncate(last + 1);
        for changes in &mut self.history {
            changes.truncate(changes.partition_point(|(step, _)| *step as usize <= last));
        }
        self.expectations.retain(|expectation| expectation.step <= last);
        self.loop_start = None;
        self.interpreter.jump_to(&values, self.steps[last].time);
    }

    /// The steps that changed a variable, and its value after each.
    pub fn changes(&self, variable: VariableId) -> &[(u32, i64)] {
        &self.history[variable.index()]
    }

    /// The latest step, up to `step`, that changed a variable, and the value that it gave.
    pub fn last_change(&self, variable: VariableId, step: usize) -> Option<(usize, i64)> {
        let changes = self.changes(variable);
        let &(at, value) =
            changes[..changes.partition_point(|(at, _)| *at as usize <= step)].last()?;
        Some((at as usize, value))
    }

    /// For an event, 1 if it occurs in that very step.
    pub fn value(&self, variable: VariableId, step: usize) -> i64 {
        match self.last_change(variable, step) {
            Some((at, _)) if self.machine().program[variable].is_event => (at == step).into(),
            Some((_, value)) => value,
            None => self.start.as_deref().unwrap_or(self.machine().initial())[variable.index()],
        }
    }

    pub fn state(&self, step: usize) -> Vec<i64> {
        self.machine().ids().map(|id| self.stored(id, step)).collect()
    }

    /// The parameters and open inputs that start elsewhere than by default, with their values.
    pub fn settings(&self) -> Vec<(VariableId, i64)> {
        self.start.as_deref().map_or_else(Vec::new, |start| settings_of(self.machine(), start))
    }

    /// As [`Trace::value`], but a state holds no event.
    fn stored(&self, variable: VariableId, step: usize) -> i64 {
        if self.machine().program[variable].is_event { 0 } else { self.value(variable, step) }
    }

    /// The leaves of a term that reads `step`, or reads only the state after it.
    pub fn leaves(&self, step: usize, two_state: bool) -> impl Fn(Op) -> i64 {
        move |op| match op {
            Op::Old(id) if two_state => self.stored(id, step.saturating_sub(1)),
            Op::Old(id) | Op::New(id) => self.value(id, step),
            _ => self.steps[step].elapsed(),
        }
    }

    /// Whether `step` meets a predicate. The initial state is no step, so it meets no two-state one.
    pub fn holds(&self, evaluator: &mut Evaluator, predicate: Predicate, step: usize) -> bool {
        evaluator.forget();
        (step > 0 || !predicate.two_state)
            && evaluator.holds(
                &self.machine().terms,
                predicate.term,
                &self.leaves(step, predicate.two_state),
            )
    }

    /// The clocks that are running after a step and have a timeout ahead.
    pub fn timers(&self, step: usize) -> Vec<Timer> {
        let model = self.machine();
        let mut evaluator = Evaluator::default();
        let read = self.leaves(step, false);
        let mut timers = Vec::new();
        for id in model.ids() {
            let Some(clock) = &model[id].clock else { continue };
            if !evaluator.holds(&model.terms, clock.running, &read) {
                continue;
            }
            let reading = self.value(id, step);
            let deadlines =
                clock.deadlines.iter().map(|at| evaluator.value(&model.terms, *at, &read));
            if let Some(deadline) = deadlines.filter(|at| *at > reading).min() {
                timers.push(Timer { clock: id, reading, deadline });
            }
        }
        timers
    }

    /// Whether the marked loop has a step and ends where it starts, with clocks up to their caps.
    pub fn loop_closes(&self) -> bool {
        let Some(start) = self.loop_start.filter(|start| *start < self.last()) else {
            return false;
        };
        let machine = self.machine();
        let caps = machine.caps();
        let seen = |id, step| match machine[id].clock {
            Some(_) => self.value(id, step).min(caps.of(id)),
            None => self.stored(id, step),
        };
        machine.ids().all(|id| seen(id, start) == seen(id, self.last()))
    }

    /// The first fault, violation or failed expectation, with its step.
    pub fn first_failure(&self) -> Option<(usize, String)> {
        let in_step = self
            .steps
            .iter()
            .enumerate()
            .find_map(|(index, step)| Some((index, step.failures(self.machine()).next()?)));
        let expected =
            self.expectations.iter().find(|it| !it.holds).map(|it| (it.step, it.describe()));
        let (step, failure) = in_step.into_iter().chain(expected).min_by_key(|(step, _)| *step)?;
        Some((step, format!("step {step}: {failure}")))
    }

    /// The first step that differs from `other`'s in its input, values, faults or violations.
    /// The two may be runs of different versions of a specification.
    pub fn first_difference(&self, other: &Trace) -> Option<usize> {
        let summary = |trace: &Trace, index: usize| {
            let (model, step) = (trace.machine(), trace.steps.get(index)?);
            let changed = step
                .changes
                .iter()
                .map(|change| change.variable)
                .filter(|id| model[*id].role.is_declared());
            let shown: Vec<_> =
                if index == 0 { model.declared().collect() } else { changed.collect() };
            let is_common = |id: &VariableId| {
                [self, other]
                    .iter()
                    .all(|trace| trace.machine().variable(&model[*id].name).is_some())
            };
            let values = shown
                .into_iter()
                .filter(is_common)
                .map(|id| model[id].equation(trace.value(id, index)));
            let faults = step
                .faults
                .iter()
                .map(|it| format!("{} {}", it.kind.name(), model[it.variable].name));
            let violations =
                step.violations.iter().map(|index| model.assertions[*index].name.clone());
            let mut lines: Vec<_> = values.chain(faults).chain(violations).collect();
            lines.sort();
            Some((step.time, lines))
        };
        (0..=self.last().max(other.last()))
            .find(|index| summary(self, *index) != summary(other, *index))
    }
}
