//! Why a formula has its value, why a variable changed, and why it did not.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::{Input, Trace};
use crate::model::tree::Tree;
use crate::model::{Evaluator, Model, Op, Predicate, Role, Term, VariableId};
use crate::spec::{Place, Span, TableKind};
use crate::syntax::Operator;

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
            (Some(old), crate::model::Type::Number { .. }) if self.is_change() => {
                format!("{name} goes from {} to {}", variable.spell(old), variable.spell(value))
            }
            (Some(old), _) if self.is_change() && variable.role == Role::ModeClass => {
                format!("{name} goes from {} to {}", variable.spell(old), variable.spell(value))
            }
            _ if self.is_change() => format!("{name} becomes {}", variable.spell(value)),
            (_, crate::model::Type::Boolean) if value == 0 => format!("NOT {name}"),
            (_, crate::model::Type::Boolean) => name.clone(),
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
    /// The cell that gave it.
    pub cell: Option<Place>,
    /// The values that made the cell hold, each with its phrase.
    pub causes: Vec<(Moment, String)>,
    pub is_input: bool,
}

/// A part of a cell that is true or false and is not itself `AND`, `OR`, `NOT` or the like.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Atom {
    pub span: Span,
    pub is_event: bool,
}

/// Whether a cell held, and which of its parts did.
#[derive(Clone, Debug)]
pub struct CellVerdict {
    pub cell: Place,
    pub in_mode: bool,
    pub holds: bool,
    pub parts: Vec<(Atom, bool)>,
}

impl Trace {
    /// Why a variable has the value that it has after a step.
    pub fn why(&self, Moment { variable, step }: Moment) -> Reason {
        let model = self.machine();
        let step = self.last_change(variable, step).map_or(0, |(step, _)| step);
        let is_input =
            matches!(self.steps()[step].input, Some(Input::Set(id, _)) if id == variable);
        let mut reason = Reason { step, cell: None, causes: Vec::new(), is_input };
        if let Some(clock) = &model[variable].clock {
            reason.causes = self.causes(Predicate::state(clock.running), &[], step);
        }
        let Some(table) = model[variable].definition() else { return reason };
        let fired = match self.steps()[step].change(variable) {
            Some(change) => change.rule.map(|rule| rule as usize),
            None => self.cell_verdicts(variable, 0).iter().position(|cell| cell.holds),
        };
        if let Some(index) = fired {
            let rule = &table.rules[index];
            reason.cell = Some(table.cell(index));
            reason.causes = self.causes(
                table.predicate(rule.holds),
                &[table.outcomes[rule.outcome].value],
                step,
            );
        }
        reason
    }

    /// The values that decide a predicate, and further terms read like it, at a step.
    pub fn causes(
        &self,
        predicate: Predicate,
        also: &[Term],
        step: usize,
    ) -> Vec<(Moment, String)> {
        let model = self.machine();
        let roots = [predicate.term].into_iter().chain(also.iter().copied());
        let grounds = Grounds::of(model, roots, &self.leaves(step, predicate.two_state));
        let cause = |(&variable, reading): (&VariableId, &Reading)| {
            let is_before = predicate.two_state && reading.new.is_none();
            (
                Moment { variable, step: step - usize::from(is_before && step > 0) },
                reading.describe(model, variable),
            )
        };
        grounds.readings.iter().map(cause).collect()
    }

    /// The values that decided, at a step, which cells of the current mode's rows held.
    pub fn why_not(&self, Moment { variable, step }: Moment) -> Vec<(Moment, String)> {
        let Some(table) = self.machine()[variable].table.as_deref() else { return Vec::new() };
        let rules = table.rules.iter().zip(self.cell_verdicts(variable, step));
        let terms: Vec<_> =
            rules.filter(|(_, cell)| cell.in_mode).map(|(rule, _)| rule.holds).collect();
        let Some((first, rest)) = terms.split_first() else { return Vec::new() };
        let mut causes = self.causes(table.predicate(*first), rest, step);
        causes.retain(|(cause, _)| cause.variable != variable);
        causes
    }

    /// How each cell of a variable's table fared at a step, in the order of its rules.
    pub fn cell_verdicts(&self, variable: VariableId, step: usize) -> Vec<CellVerdict> {
        let Some(table) = self.machine()[variable].table.as_deref() else { return Vec::new() };
        // The parts of a cell are lowered only when somebody asks about them.
        let mut model = Model::clone(self.machine());
        let mut evaluator = Evaluator::default();
        let is_condition = table.kind == TableKind::Condition;
        let mode_step = if is_condition { step } else { step.saturating_sub(1) };
        let mut verdicts = Vec::new();
        for (index, rule) in table.rules.iter().enumerate() {
            let in_mode =
                self.holds(&mut evaluator, Predicate::state(table.rows[rule.row]), mode_step);
            let holds = self.holds(&mut evaluator, table.predicate(rule.holds), step);
            let mut atoms = Vec::new();
            if rule.tree.is_written() {
                add_atoms(&rule.tree, &mut atoms);
            }
            let predicates = model.predicates(atoms.iter().map(|(_, tree)| tree));
            let read = self.leaves(step, !is_condition);
            let parts = atoms.iter().zip(predicates).map(|((atom, _), predicate)| {
                let is_a_step = step > 0 || is_condition;
                (*atom, is_a_step && evaluator.holds(&model.terms, predicate.term, &read))
            });
            let parts = parts.collect();
            verdicts.push(CellVerdict { cell: table.cell(index), in_mode, holds, parts });
        }
        verdicts
    }
}

/// Each atom of a cell, with the tree that says whether it holds.
fn add_atoms(tree: &Tree, atoms: &mut Vec<(Atom, Tree)>) {
    let tree = tree.without_brackets();
    if !tree.is_connective() {
        atoms.push((Atom { span: tree.span, is_event: tree.is_event() }, tree.clone()));
    } else if let (Some(Operator::While), [event, condition]) =
        (tree.operator(), &tree.operands[..])
    {
        add_atoms(event, atoms);
        let throughout = Tree::all([condition.clone(), condition.primed()]);
        atoms.push((Atom { span: condition.span, is_event: false }, throughout));
    } else {
        for operand in &tree.operands {
            add_atoms(operand, atoms);
        }
    }
}
