//! Why a formula has its value, why a variable changed, and why it did not.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;

use super::{Input, Trace};
use crate::model::{Clock, Evaluator, Model, Op, Predicate, Role, Term, Type, VariableId};
use crate::spec::{Place, StatementKind, TableKind};

/// Of more causes than this, nobody reads the rest.
const MOST_FOLLOWED: usize = 8;

/// What one variable contributes to a formula's value.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reading {
    pub old: Option<i64>,
    pub new: Option<i64>,
}

/// The values that are enough to give some terms the values that they have.
#[derive(Clone, Debug, Default)]
pub struct Grounds {
    pub readings: IndexMap<VariableId, Reading>,
    /// The time that passes, if that matters.
    pub elapsed: Option<i64>,
}

impl Grounds {
    pub fn of(
        model: &Model,
        roots: impl IntoIterator<Item = Term>,
        read: &impl Fn(Op) -> i64,
    ) -> Grounds {
        let (terms, mut evaluator) = (&model.terms, Evaluator::default());
        let (mut grounds, mut seen) = (Grounds::default(), FxHashSet::default());
        let mut pending: Vec<_> = roots.into_iter().collect();
        pending.reverse();
        while let Some(term) = pending.pop() {
            if !seen.insert(term) {
                continue;
            }
            let (op, operands) = (terms.op(term), terms.operands(term));
            let mut holds = |term: Term| evaluator.holds(terms, term, read);
            match op {
                Op::Old(id) => grounds.readings.entry(id).or_default().old = Some(read(op)),
                Op::New(id) => grounds.readings.entry(id).or_default().new = Some(read(op)),
                Op::Elapsed => grounds.elapsed = Some(read(op)),
                Op::Reached(id) => {
                    grounds.readings.entry(id).or_default().old = Some(read(Op::Old(id)));
                    grounds.elapsed = Some(read(Op::Elapsed));
                }
                Op::And | Op::Or if holds(term) == (op == Op::Or) => {
                    // One operand decides; best one that is needed anyway.
                    let deciding: Vec<_> =
                        operands.iter().filter(|it| holds(**it) == (op == Op::Or)).collect();
                    pending.extend(deciding.iter().copied().min_by_key(|it| !seen.contains(*it)));
                }
                Op::If => {
                    pending.extend([operands[if holds(operands[0]) { 1 } else { 2 }], operands[0]])
                }
                _ => pending.extend(operands.iter().rev()),
            }
        }
        grounds
    }

    /// In the author's names: `Mode = Cruise, NOT Brake, Lever becomes off`.
    pub fn describe(&self, model: &Model) -> String {
        let mut phrases: Vec<_> = self
            .readings
            .iter()
            .map(|(id, it)| (it.order(model, *id), it.describe(model, *id)))
            .collect();
        phrases.sort_by_key(|(order, _)| *order);
        let unit = model.spec.header().time_unit.trim();
        let time = self.elapsed.map(|amount| {
            if amount > 0 { format!("{amount} {unit} pass") } else { "no time passes".into() }
        });
        phrases.into_iter().map(|(_, phrase)| phrase).chain(time).collect::<Vec<_>>().join(", ")
    }
}

impl Reading {
    pub fn is_change(self) -> bool {
        self.old.zip(self.new).is_some_and(|(old, new)| old != new)
    }

    pub fn describe(self, model: &Model, id: VariableId) -> String {
        let (variable, value) = (&model[id], self.new.or(self.old).unwrap_or(0));
        let name = &variable.name;
        match (self.old, &variable.value_type) {
            _ if variable.is_event() && value == 0 => format!("no {name}"),
            _ if variable.is_event() => format!("{name} occurs"),
            (Some(old), Type::Number { .. }) if self.is_change() => {
                format!("{name} goes from {} to {}", variable.spell(old), variable.spell(value))
            }
            (Some(old), _) if self.is_change() && variable.role == Role::ModeClass => {
                format!("{name} goes from {} to {}", variable.spell(old), variable.spell(value))
            }
            _ if self.is_change() => format!("{name} becomes {}", variable.spell(value)),
            (_, Type::Boolean) if value == 0 => format!("NOT {name}"),
            (_, Type::Boolean) => name.clone(),
            _ => variable.equation(value),
        }
    }

    /// Modes first, then conditions, then what changes.
    fn order(self, model: &Model, id: VariableId) -> (bool, bool) {
        (self.is_change(), model[id].role != Role::ModeClass)
    }
}

/// A variable at a step: something about which one can ask why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Moment {
    pub variable: VariableId,
    pub step: usize,
}

/// One link in a chain of causes.
#[derive(Clone, Debug)]
pub struct Reason {
    /// The step at which the value was last given; 0 if it has been so from the start.
    pub step: usize,
    /// The cell that gave it, and the step at which that held. In a condition table it is the cell
    /// that holds now, which need not be the one that first gave the value.
    pub cell: Option<(Place, usize)>,
    /// The values that made the cell hold, each with its phrase.
    pub causes: Vec<(Moment, String)>,
    pub is_input: bool,
}

impl Trace {
    /// Why a variable has the value that it has after a step.
    pub fn why(&self, Moment { variable, step: now }: Moment) -> Reason {
        let model = self.machine();
        let subject = &model[variable];
        let mut step = self.last_change(variable, now).map_or(0, |(step, _)| step);
        if subject.is_event() && step != now {
            step = 0;
        }
        let is_input =
            matches!(self.steps()[step].input, Some(Input::Set(id, _)) if id == variable);
        let mut reason = Reason { step, cell: None, causes: Vec::new(), is_input };
        if let Some(clock) = &subject.clock {
            reason.causes = self.causes(Predicate::state(clock.running), &[], step);
        }
        if let Some(latch) = subject.latch.filter(|_| step > 0) {
            reason.causes = self.causes(Predicate::step(latch.when), &[latch.value], step);
        }
        let Some(table) = subject.definition() else { return reason };
        let at = if table.kind == TableKind::Condition { now } else { step };
        let mut evaluator = Evaluator::default();
        let fired = match self.steps()[at].change(variable) {
            Some(change) => change.rule.map(|rule| rule as usize),
            None => table.rules.iter().position(|rule| {
                let value = table.outcomes[rule.outcome].value;
                self.holds(&mut evaluator, table.predicate(rule.holds), at)
                    && evaluator.value(&model.terms, value, &self.leaves(at, false))
                        == self.value(variable, at)
            }),
        };
        if let Some(index) = fired {
            let rule = &table.rules[index];
            let value = table.outcomes[rule.outcome].value;
            reason.cell = Some((table.cell(index), at));
            reason.causes = self.causes(table.predicate(rule.holds), &[value], at);
        }
        reason
    }

    /// The values that break an assertion at a step. For a response, those that held the answer back.
    pub fn why_violated(&self, assertion: usize, step: usize) -> Vec<(Moment, String)> {
        let statement = &self.machine().assertions[assertion];
        if statement.kind == StatementKind::Response {
            let mut model = Model::clone(self.machine());
            let answer = model.predicates([&statement.tree])[0];
            // The step that is too late may itself bring the answer.
            let waiting = if answer.two_state { step } else { step.saturating_sub(1) };
            return self.causes_in(&model, answer, &[], waiting);
        }
        let mut evaluator = Evaluator::default();
        let broken = statement.claims().find(|claim| !self.holds(&mut evaluator, *claim, step));
        self.causes(broken.unwrap_or(statement.predicate), &[], step)
    }

    /// The first causes of a violation, and then theirs.
    pub fn near_causes(&self, assertion: usize, step: usize) -> IndexSet<Moment> {
        let first = self.why_violated(assertion, step).into_iter().take(MOST_FOLLOWED);
        let mut near: IndexSet<_> = first.map(|(moment, _)| moment).collect();
        for moment in near.clone() {
            near.extend(self.why(moment).causes.into_iter().take(MOST_FOLLOWED).map(|it| it.0));
        }
        near
    }

    /// The values that decide a predicate, and further terms read like it, at a step.
    pub fn causes(
        &self,
        predicate: Predicate,
        also: &[Term],
        step: usize,
    ) -> Vec<(Moment, String)> {
        self.causes_in(self.machine(), predicate, also, step)
    }

    /// `model` is the trace's own, perhaps with further terms.
    fn causes_in(
        &self,
        model: &Model,
        predicate: Predicate,
        also: &[Term],
        step: usize,
    ) -> Vec<(Moment, String)> {
        let roots = [predicate.term].into_iter().chain(also.iter().copied());
        let grounds = Grounds::of(model, roots, &self.leaves(step, predicate.two_state));
        let cause = |(&variable, reading): (&VariableId, &Reading)| {
            let is_before =
                predicate.two_state && reading.new.is_none() && !model[variable].is_event();
            let moment = Moment { variable, step: step - usize::from(is_before && step > 0) };
            let is_running = |clock: &Clock| {
                self.holds(&mut Evaluator::default(), Predicate::state(clock.running), moment.step)
            };
            let phrase = match (reading.old, grounds.elapsed) {
                (Some(old), Some(elapsed @ 1..))
                    if is_before && model[variable].clock.as_ref().is_some_and(is_running) =>
                {
                    format!("{} reaches {}", model[variable].name, old + elapsed)
                }
                _ => reading.describe(model, variable),
            };
            (moment, phrase)
        };
        grounds.readings.iter().map(cause).collect()
    }

    /// The values that decided, at a step, which cells of the current mode's rows held.
    pub fn why_not(&self, Moment { variable, step }: Moment) -> Vec<(Moment, String)> {
        let Some(table) = self.machine()[variable].table.as_deref() else { return Vec::new() };
        let mut terms = Vec::new();
        for (rule, cell) in table.rules.iter().zip(self.cell_verdicts(variable, step)) {
            if cell.in_mode {
                terms.push(rule.holds);
            }
            if cell.holds {
                terms.push(table.outcomes[rule.outcome].value);
            }
        }
        let Some((first, rest)) = terms.split_first() else { return Vec::new() };
        let mut causes = self.causes(table.predicate(*first), rest, step);
        causes.retain(|(cause, _)| cause.variable != variable);
        causes
    }
}
