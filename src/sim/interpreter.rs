//! Runs the step program. Only what a step can affect is evaluated, so its cost follows what changes.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::agenda::{Agenda, Instruction};
use super::offers::{faults, offers};
use super::{Change, Input, Machine, Move, Offer, Refusal, Step};
use crate::model::{Bounds, Evaluator, Kind, Model, Op, Predicate, Term, Update, VariableId};
use crate::spec::TableKind;

/// A step is first attempted, which leaves both its states to be read, and then committed.
#[derive(Clone)]
pub struct Interpreter {
    machine: Arc<Machine>,
    state: Snapshot,
    /// The values after the attempted step.
    new: Vec<i64>,
    step: Step,
    /// Instructions to run again on the next step if this one is committed, and clocks to look at.
    next_unsettled: Vec<u32>,
    touched_clocks: Vec<VariableId>,
    agenda: Agenda,
    offers: Vec<Offer>,
    /// Off for a caller that only needs the states, which is a good deal quicker.
    pub checks_assertions: bool,
    /// For terms that read the step, and for terms that read its new state alone.
    step_evaluator: Evaluator,
    state_evaluator: Evaluator,
}

/// A state, with what is needed to go on from it.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    values: Vec<i64>,
    time: i64,
    running: BTreeSet<VariableId>,
    /// Condition tables at fault and violated conditions, which show again on every step.
    unsettled: Vec<u32>,
}

impl Snapshot {
    pub fn values(&self) -> &[i64] {
        &self.values
    }
}

impl Interpreter {
    pub fn new(machine: &Arc<Machine>) -> Interpreter {
        let mut interpreter = Interpreter {
            machine: machine.clone(),
            state: Snapshot::default(),
            new: Vec::new(),
            step: Step::default(),
            next_unsettled: Vec::new(),
            touched_clocks: Vec::new(),
            agenda: Agenda::new(&machine.runtime.schedule),
            offers: Vec::new(),
            checks_assertions: true,
            step_evaluator: Evaluator::default(),
            state_evaluator: Evaluator::default(),
        };
        let (state, step) = machine.runtime.first_step.get_or_init(|| {
            interpreter.jump_to(machine.initial(), 0);
            (interpreter.snapshot(), interpreter.step.clone())
        });
        interpreter.restore(state);
        interpreter.step.clone_from(step);
        interpreter
    }

    /// Evaluates only these variables and assumptions from now on. The rest keep their values, so
    /// a run found this way is a guess until an interpreter without a focus has taken it.
    pub fn focus(&mut self, variables: &[VariableId], assumptions: &[usize]) {
        let program = &self.machine.program;
        let required = assumptions.iter().filter_map(|assumption| {
            program.requirements.binary_search_by_key(assumption, |it| it.assumption).ok()
        });
        let required = required.map(|position| (program.order.len() + position) as u32);
        self.agenda.focus(variables.iter().map(|id| program[*id].rank).chain(required));
    }

    pub fn unfocus(&mut self) {
        self.agenda.unfocus();
    }

    /// Goes to any state. The last step then lists the faults and the violations that show in it.
    pub fn jump_to(&mut self, values: &[i64], time: i64) {
        self.restore(&Snapshot { values: values.to_vec(), time, ..Snapshot::default() });
        let machine = self.machine.clone();
        for (number, &instruction) in (0..).zip(&machine.runtime.schedule.instructions) {
            let is_unsettled = match instruction {
                Instruction::Assign(id) => {
                    self.note_whether_running(id);
                    let table =
                        machine[id].definition().filter(|it| it.kind == TableKind::Condition);
                    let is_at_fault = table.is_some_and(|it| {
                        Kind::FAULTS.iter().any(|kind| self.holds(it.fault(*kind)))
                    });
                    if is_at_fault && let Some(table) = machine.program[id].table() {
                        let read = leaves(values, values, 0);
                        offers(
                            &machine.terms,
                            table,
                            &mut self.step_evaluator,
                            &read,
                            &mut self.offers,
                        );
                        self.step.faults.extend(faults(
                            id,
                            table,
                            &self.offers,
                            values[id.index()],
                        ));
                    }
                    is_at_fault
                }
                Instruction::Assert(index) => {
                    let predicate = machine.assertions[index].predicate;
                    let is_violated = !predicate.two_state && !self.holds(predicate);
                    if is_violated {
                        self.step.violations.push(index);
                    }
                    is_violated
                }
                Instruction::Require(..) => false,
            };
            if is_unsettled {
                self.state.unsettled.push(number);
            }
        }
    }

    pub fn snapshot(&self) -> Snapshot {
        self.state.clone()
    }

    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.step.changes.clear();
        self.state.clone_from(snapshot);
        self.new.clone_from(&snapshot.values);
        self.discard();
    }

    pub fn machine(&self) -> &Arc<Machine> {
        &self.machine
    }

    /// The committed state.
    pub fn values(&self) -> &[i64] {
        &self.state.values
    }

    pub fn time(&self) -> i64 {
        self.state.time
    }

    /// The values after the last attempt, with 1 for each event that occurs in it.
    pub fn new_values(&self) -> &[i64] {
        &self.new
    }

    /// The last attempt, as far as it went.
    pub fn last_step(&self) -> &Step {
        &self.step
    }

    /// Whether the attempted step meets `predicate`, or ends in a state that does.
    pub fn holds(&mut self, predicate: Predicate) -> bool {
        self.value(predicate) != 0
    }

    pub(super) fn value(&mut self, Predicate { term, two_state }: Predicate) -> i64 {
        let (old, new) = (&self.state.values[..], &self.new[..]);
        if two_state {
            self.step_evaluator.value(
                &self.machine.terms,
                term,
                &leaves(old, new, self.step.elapsed()),
            )
        } else {
            self.state_evaluator.value(&self.machine.terms, term, &leaves(new, new, 0))
        }
    }

    /// The most time that can pass before a running clock meets a deadline.
    pub fn time_to_deadline(&mut self) -> Option<i64> {
        let (values, terms) = (&self.state.values, &self.machine.terms);
        let mut nearest = None::<i64>;
        let program = &self.machine.program;
        for &id in
            self.state.running.iter().filter(|id| self.agenda.is_in_focus(program[**id].rank))
        {
            for deadline in program[id].deadlines() {
                let at = self.step_evaluator.value(terms, deadline.at, &leaves(values, values, 0));
                if let wait @ 1.. = at.saturating_sub(values[id.index()]) {
                    nearest = Some(nearest.map_or(wait, |other| other.min(wait)));
                }
            }
        }
        nearest
    }

    /// Works out a step from the committed state. A choice that is not on offer is passed over.
    pub fn attempt(&mut self, input: Input, choices: &[(VariableId, i64)]) -> Result<(), Refusal> {
        self.discard();
        let machine = self.machine.clone();
        let schedule = &machine.runtime.schedule;
        self.start(input)?;
        self.agenda.add(&self.state.unsettled);
        self.agenda.add(&schedule.always);
        let mut result = Ok(());
        while let Some(number) = self.agenda.next() {
            let mut is_settled = true;
            match schedule.instructions[number as usize] {
                _ if result.is_err() => {}
                Instruction::Assign(id) => is_settled = self.assign(&machine, id, choices),
                Instruction::Require(assumption, term) => {
                    if !self.holds(Predicate::step(term)) {
                        result = Err(Refusal::Assumption(assumption));
                    }
                }
                Instruction::Assert(index) if self.checks_assertions => {
                    let mut claims = machine.assertions[index].claims();
                    if let Some(broken) = claims.find(|claim| !self.holds(*claim)) {
                        self.step.violations.push(index);
                        is_settled = broken.two_state;
                    }
                }
                Instruction::Assert(_) => {}
            }
            if !is_settled {
                self.next_unsettled.push(number);
            }
        }
        result
    }

    /// As [`Interpreter::attempt`], but every choice must be on offer.
    pub fn attempt_exactly(&mut self, wanted: &Move) -> Result<(), Refusal> {
        let result = self.attempt(wanted.input, &wanted.choices);
        let was_taken = |&&(id, value): &&(VariableId, i64)| {
            self.step.overlaps().any(|fault| fault.variable == id && fault.taken == value)
        };
        match (result, wanted.choices.iter().find(|choice| !was_taken(choice))) {
            (Ok(()) | Err(Refusal::Assumption(_)), Some(&(id, value))) => {
                Err(Refusal::NotOnOffer(id, value))
            }
            (result, _) => result,
        }
    }

    /// Attempts `input` with every way of settling its overlaps, and visits the steps that exist.
    pub fn each_outcome(&mut self, input: Input, mut visit: impl FnMut(&mut Interpreter)) {
        // Each entry fixes the first overlaps of the step; later ones take their first value.
        let mut pending = vec![Vec::new()];
        while let Some(mut choices) = pending.pop() {
            let exists = self.attempt(input, &choices).is_ok();
            for fault in self.step.overlaps().skip(choices.len()) {
                for other in fault.results().into_iter().skip(1) {
                    pending
                        .push(choices.iter().copied().chain([(fault.variable, other)]).collect());
                }
                choices.push((fault.variable, fault.taken));
            }
            if exists {
                visit(self);
            }
        }
    }

    /// Makes the state after the last attempt, which must have succeeded, the current one.
    pub fn commit(&mut self) {
        for change in &self.step.changes {
            if !self.machine.program[change.variable].is_event {
                self.state.values[change.variable.index()] = change.new;
            }
        }
        self.state.time = self.step.time;
        std::mem::swap(&mut self.state.unsettled, &mut self.next_unsettled);
        self.step_evaluator.forget();
        while let Some(clock) = self.touched_clocks.pop() {
            self.note_whether_running(clock);
        }
    }

    /// Forgets an attempt that was not committed.
    pub fn discard(&mut self) {
        for change in self.step.changes.drain(..) {
            self.new[change.variable.index()] = self.state.values[change.variable.index()];
        }
        (self.step.input, self.step.time) = (None, self.state.time);
        self.step.faults.clear();
        self.step.violations.clear();
        self.next_unsettled.clear();
        self.touched_clocks.clear();
        self.step_evaluator.forget();
        self.state_evaluator.forget();
    }

    fn start(&mut self, input: Input) -> Result<(), Refusal> {
        match input {
            Input::Set(id, value) if !self.machine[id].bounds().contains(value) => {
                return Err(Refusal::OutsideType(id, value));
            }
            Input::Set(id, value) if self.new[id.index()] == value => {
                return Err(Refusal::NoChange(id));
            }
            Input::Set(id, value) => self.set(id, value, None),
            Input::Wait(..=0) => return Err(Refusal::NoTimePasses),
            Input::Wait(amount) if amount >= Bounds::LIMIT - self.state.time => {
                return Err(Refusal::EndOfTime);
            }
            Input::Wait(amount) => {
                if self.time_to_deadline().is_some_and(|most| amount > most) {
                    return Err(Refusal::PastDeadline);
                }
                self.step.time += amount;
                let schedule = &self.machine.runtime.schedule;
                self.agenda.add(&schedule.on_time);
                for clock in &self.state.running {
                    self.agenda.add(&schedule.on_advance[clock.index()]);
                }
            }
        }
        self.step.input = Some(input);
        Ok(())
    }

    /// Finds a variable's new value, and says whether it may rest until what it reads changes.
    fn assign(&mut self, model: &Model, id: VariableId, choices: &[(VariableId, i64)]) -> bool {
        match &model.program[id].update {
            Update::Input | Update::Fixed => true,
            Update::Clock(clock) => {
                let value = self.value(Predicate::step(clock.value));
                self.set(id, value, None);
                self.touched_clocks.push(id);
                true
            }
            Update::Table(table) => {
                let read = leaves(&self.state.values, &self.new, self.step.elapsed());
                offers(&model.terms, table, &mut self.step_evaluator, &read, &mut self.offers);
                drop(read);
                let chosen = self.offers.iter().find(|offer| choices.contains(&(id, offer.result)));
                let taken = chosen.or(self.offers.first()).copied();
                let result = taken.map_or(self.state.values[id.index()], |offer| offer.result);
                let faults = faults(id, table, &self.offers, result);
                let may_rest = !table.is_condition || faults.is_empty();
                self.step.faults.extend(faults);
                self.set(id, result, taken.map(|offer| offer.rule as u32));
                may_rest
            }
        }
    }

    fn set(&mut self, variable: VariableId, new: i64, rule: Option<u32>) {
        let old = std::mem::replace(&mut self.new[variable.index()], new);
        if old != new {
            self.step.changes.push(Change { variable, old, new, rule });
            self.agenda.add(&self.machine.runtime.schedule.on_change[variable.index()]);
        }
    }

    fn note_whether_running(&mut self, id: VariableId) {
        let running = self.machine.program[id].clock().map_or(Term::FALSE, |clock| clock.running);
        if self.holds(Predicate::state(running)) {
            self.state.running.insert(id);
        } else {
            self.state.running.remove(&id);
        }
    }
}

fn leaves<'a>(old: &'a [i64], new: &'a [i64], elapsed: i64) -> impl Fn(Op) -> i64 + 'a {
    move |op| match op {
        Op::Old(id) => old[id.index()],
        Op::New(id) => new[id.index()],
        _ => elapsed,
    }
}
