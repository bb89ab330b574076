//! Takes steps. Only what a step can affect is evaluated, so its cost follows what changes.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::sync::Arc;

use super::machine::Job;
use super::{Change, Fault, Input, Machine, Move, Offer, Refusal, Step};
use crate::model::{Bounds, Evaluator, Kind, Model, Op, Predicate, Table, Term, VariableId};
use crate::spec::TableKind;

/// A step is first attempted, which leaves both its states to be read, and then committed.
#[derive(Clone)]
pub struct Interpreter {
    machine: Arc<Machine>,
    state: Snapshot,
    /// The values after the attempted step.
    new: Vec<i64>,
    step: Step,
    /// Jobs to evaluate again on the next step if this one is committed, and clocks to look at.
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

#[derive(Clone, Default)]
struct Agenda {
    heap: BinaryHeap<Reverse<u32>>,
    standing: Vec<Standing>,
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Idle,
    Queued,
    OutOfFocus,
}

impl Agenda {
    fn add(&mut self, jobs: &[u32]) {
        for &job in jobs {
            if self.standing[job as usize] == Standing::Idle {
                self.standing[job as usize] = Standing::Queued;
                self.heap.push(Reverse(job));
            }
        }
    }

    fn next(&mut self) -> Option<u32> {
        let Reverse(job) = self.heap.pop()?;
        self.standing[job as usize] = Standing::Idle;
        Some(job)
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
            agenda: Agenda {
                heap: BinaryHeap::new(),
                standing: vec![Standing::Idle; machine.schedule.jobs.len()],
            },
            offers: Vec::new(),
            checks_assertions: true,
            step_evaluator: Evaluator::default(),
            state_evaluator: Evaluator::default(),
        };
        let (state, step) = machine.first_step.get_or_init(|| {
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
        let schedule = &self.machine.schedule;
        for (standing, job) in self.agenda.standing.iter_mut().zip(&schedule.jobs) {
            *standing = match job {
                Job::Assumption(it) if assumptions.binary_search(it).is_ok() => Standing::Idle,
                _ => Standing::OutOfFocus,
            };
        }
        for id in variables {
            self.agenda.standing[schedule.job_of[id.index()] as usize] = Standing::Idle;
        }
    }

    pub fn unfocus(&mut self) {
        self.agenda.standing.fill(Standing::Idle);
    }

    /// Goes to any state. The last step then lists the conditions that the state violates.
    pub fn jump_to(&mut self, values: &[i64], time: i64) {
        self.restore(&Snapshot { values: values.to_vec(), time, ..Snapshot::default() });
        let machine = self.machine.clone();
        for (number, &job) in machine.schedule.jobs.iter().enumerate() {
            let is_unsettled = match job {
                Job::Variable(id) => {
                    self.note_whether_running(id);
                    let table =
                        machine[id].definition().filter(|it| it.kind == TableKind::Condition);
                    table.is_some_and(|it| {
                        Kind::FAULTS.iter().any(|kind| self.holds(it.fault(*kind)))
                    })
                }
                Job::Assertion(index) => {
                    let predicate = machine.assertions[index].predicate;
                    let is_violated = !predicate.two_state && !self.holds(predicate);
                    self.step.violations.extend(is_violated.then_some(index));
                    is_violated
                }
                Job::Assumption(_) => false,
            };
            self.state.unsettled.extend(is_unsettled.then_some(number as u32));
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

    /// The values after the last attempt.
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
        let standing = |id: VariableId| self.agenda.standing[self.machine.rank(id) as usize];
        for &id in self.state.running.iter().filter(|id| standing(**id) != Standing::OutOfFocus) {
            for &deadline in self.machine[id].clock.iter().flat_map(|clock| &clock.deadlines) {
                let at = self.step_evaluator.value(terms, deadline, &leaves(values, values, 0));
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
        let schedule = &*machine.schedule;
        self.start(input)?;
        self.agenda.add(&self.state.unsettled);
        self.agenda.add(&schedule.always);
        let mut refusal = None;
        while let Some(number) = self.agenda.next() {
            let is_settled = match schedule.jobs[number as usize] {
                _ if refusal.is_some() => true,
                Job::Assertion(_) if !self.checks_assertions => true,
                Job::Variable(id) => self.update(&machine, id, choices),
                Job::Assumption(index) => {
                    let holds = self.holds(machine.assumptions[index].predicate);
                    refusal = (!holds).then_some(Refusal::Assumption(index));
                    true
                }
                Job::Assertion(index) => {
                    let predicate = machine.assertions[index].predicate;
                    let holds = self.holds(predicate);
                    self.step.violations.extend((!holds).then_some(index));
                    holds || predicate.two_state
                }
            };
            self.next_unsettled.extend((!is_settled).then_some(number));
        }
        refusal.map_or(Ok(()), Err)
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
            self.state.values[change.variable.index()] = change.new;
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
                let schedule = &self.machine.schedule;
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
    fn update(&mut self, model: &Model, id: VariableId, choices: &[(VariableId, i64)]) -> bool {
        let old_value = self.state.values[id.index()];
        if let Some(clock) = &model[id].clock {
            let passed = if self.state.running.contains(&id) { self.step.elapsed() } else { 0 };
            let is_reset = self.holds(Predicate::step(clock.reset));
            self.set(id, if is_reset { 0 } else { old_value + passed }, None);
            self.touched_clocks.push(id);
            return true;
        }
        let Some(table) = model[id].definition() else { return true };
        let is_condition = table.kind == TableKind::Condition;
        let (evaluator, old) = match is_condition {
            true => (&mut self.state_evaluator, &self.new),
            false => (&mut self.step_evaluator, &self.state.values),
        };
        let read = leaves(old, &self.new, self.step.elapsed());
        offers(model, table, old_value, evaluator, &read, &mut self.offers);
        drop(read);
        let chosen = self.offers.iter().find(|offer| choices.contains(&(id, offer.result)));
        let taken = chosen.or(self.offers.first()).copied();
        let faults_before = self.step.faults.len();
        self.step.faults.extend(faults(
            id,
            table,
            &self.offers,
            taken.map_or(old_value, |it| it.result),
        ));
        if let Some(offer) = taken {
            self.set(id, offer.result, Some(offer.rule as u32));
        }
        !is_condition || self.step.faults.len() == faults_before
    }

    fn set(&mut self, variable: VariableId, new: i64, rule: Option<u32>) {
        let old = std::mem::replace(&mut self.new[variable.index()], new);
        if old != new {
            self.step.changes.push(Change { variable, old, new, rule });
            self.agenda.add(&self.machine.schedule.on_change[variable.index()]);
        }
    }

    fn note_whether_running(&mut self, id: VariableId) {
        let running = self.machine[id].clock.as_ref().map_or(Term::FALSE, |clock| clock.running);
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

/// Lists the rules of `table` that hold, by row and then column.
pub(crate) fn offers(
    model: &Model,
    table: &Table,
    old_value: i64,
    evaluator: &mut Evaluator,
    read: &impl Fn(Op) -> i64,
    offers: &mut Vec<Offer>,
) {
    offers.clear();
    for (index, rule) in table.rules.iter().enumerate() {
        if evaluator.holds(&model.terms, rule.holds, read) {
            let outcome = table.outcomes[rule.outcome];
            let value = evaluator.value(&model.terms, outcome.value, read);
            let fits = evaluator.holds(&model.terms, outcome.fits, read);
            offers.push(Offer { rule: index, value, result: if fits { value } else { old_value } });
        }
    }
}

/// The faults of a table in which just these rules hold.
pub(crate) fn faults(
    variable: VariableId,
    table: &Table,
    offers: &[Offer],
    taken: i64,
) -> impl Iterator<Item = Fault> {
    let fault = |kind, offers| Fault { kind, variable, offers, taken };
    let overlaps = offers.iter().any(|offer| offer.value != offers[0].value);
    let misfits: Vec<_> =
        offers.iter().filter(|offer| offer.result != offer.value).copied().collect();
    let has_gap = offers.is_empty() && table.kind == TableKind::Condition;
    let overlap = overlaps.then(|| fault(Kind::Overlap, offers.to_vec()));
    let range = (!misfits.is_empty()).then(|| fault(Kind::Range, misfits));
    [overlap, has_gap.then(|| fault(Kind::Gap, Vec::new())), range].into_iter().flatten()
}
