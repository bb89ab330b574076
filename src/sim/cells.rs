//! How the cells of a table fared at one step, part by part.

use super::Trace;
use crate::model::tree::{Form, Tree};
use crate::model::{Evaluator, Model, Predicate, Table, VariableId};
use crate::spec::{Place, Span, TableKind};
use crate::syntax::{Edge, Operator};

/// Whether a cell held, and which of its parts did.
#[derive(Clone, Debug)]
pub struct CellVerdict {
    pub cell: Place,
    pub in_mode: bool,
    pub holds: bool,
    /// Whether it would have held, had no earlier cell of an ordered table.
    pub is_outranked: bool,
    /// The parts that are true or false and are not themselves `AND`, `OR` or the like. A `NOT` is
    /// one part with what it denies.
    pub parts: Vec<(Span, Truth)>,
}

/// How one part of a cell fared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Truth {
    True,
    False,
    /// An event that did not occur because its condition was that way already.
    Already,
}

/// An `@T` or an `@F` that cannot occur for as long as its condition stays as it is.
#[derive(Clone, Debug, PartialEq)]
pub struct MissedEdge {
    pub cell: Place,
    pub condition: String,
    /// The variables in the condition.
    pub reads: Vec<VariableId>,
    pub value: bool,
    /// The step since which the condition has had that value.
    pub since: usize,
    /// Whether it had it before the row's mode began, so that the row never had its chance.
    pub is_before_mode: bool,
}

impl Trace {
    /// How each cell of a variable's table fared at a step, in the order of its rules.
    pub fn cell_verdicts(&self, variable: VariableId, step: usize) -> Vec<CellVerdict> {
        let Some(table) = self.machine()[variable].table.as_deref() else { return Vec::new() };
        let mut probe = Probe::new(self);
        let is_condition = table.kind == TableKind::Condition;
        let rows =
            self.rows_in_mode(table, if is_condition { step } else { step.saturating_sub(1) });
        let mut verdicts = Vec::new();
        for (index, rule) in table.rules.iter().enumerate() {
            let in_mode = rows[rule.row];
            let holds = probe.holds(table.predicate(rule.holds), step);
            let mut parts = Vec::new();
            for (span, tree) in atoms(&rule.tree) {
                let term = probe.lower(&tree).term;
                let truth = if probe.holds(table.predicate(term), step) {
                    Truth::True
                } else if probe.spent_edge(&tree, step).is_some() {
                    Truth::Already
                } else {
                    Truth::False
                };
                parts.push((span, truth));
            }
            let is_outranked = table.is_ordered && in_mode && !holds && {
                let term = probe.lower(&rule.tree).term;
                probe.holds(table.predicate(term), step)
            };
            let cell = table.cell(index);
            verdicts.push(CellVerdict { cell, in_mode, holds, is_outranked, parts });
        }
        verdicts
    }

    /// For each row, whether the mode after a step is one of its own.
    pub fn rows_in_mode(&self, table: &Table, step: usize) -> Vec<bool> {
        let mut evaluator = Evaluator::default();
        table
            .rows
            .iter()
            .map(|row| self.holds(&mut evaluator, Predicate::state(*row), step))
            .collect()
    }

    /// The edges that a variable's table waits for in vain, in the mode that it is in after a step.
    pub fn missed_edges(&self, variable: VariableId, step: usize) -> Vec<MissedEdge> {
        let Some(table) = self.machine()[variable].table.as_deref() else { return Vec::new() };
        let mut probe = Probe::new(self);
        let rows = self.rows_in_mode(table, step);
        let mut edges = Vec::new();
        for (index, rule) in table.rules.iter().enumerate().filter(|(_, it)| rows[it.row]) {
            let row_began = probe.since(Predicate::state(table.rows[rule.row]), step);
            for (_, tree) in atoms(&rule.tree) {
                let Some((condition, value)) = probe.spent_edge(&tree, step) else { continue };
                let predicate = probe.lower(&condition);
                let since = probe.since(predicate, step);
                edges.push(MissedEdge {
                    cell: table.cell(index),
                    condition: condition.spell(&probe.model.variables),
                    reads: probe.model.terms.variables([predicate.term]),
                    value,
                    since,
                    is_before_mode: row_began > 0 && since <= row_began,
                });
            }
        }
        edges
    }
}

/// Evaluates the parts of cells, which are lowered only when somebody asks about them.
struct Probe<'a> {
    trace: &'a Trace,
    model: Model,
    evaluator: Evaluator,
}

impl<'a> Probe<'a> {
    fn new(trace: &'a Trace) -> Probe<'a> {
        Probe { trace, model: Model::clone(trace.machine()), evaluator: Evaluator::default() }
    }

    fn lower(&mut self, tree: &Tree) -> Predicate {
        self.model.predicates([tree])[0]
    }

    fn holds(&mut self, Predicate { term, two_state }: Predicate, step: usize) -> bool {
        self.evaluator.forget();
        let read = self.trace.leaves(step, two_state);
        (step > 0 || !two_state) && self.evaluator.holds(&self.model.terms, term, &read)
    }

    /// The condition of an edge and the value that the edge leads to, if it has that value both
    /// before and after the step.
    fn spent_edge(&mut self, event: &Tree, step: usize) -> Option<(Tree, bool)> {
        let (condition, value) = match (&event.form, event.as_timeout()) {
            (Form::Event(Edge::Rises), _) => (event.operands[0].clone(), true),
            (Form::Event(Edge::Falls), _) => (event.operands[0].clone(), false),
            (Form::Timeout, Some(it)) => {
                (Tree::compared(it.clock.clone(), it.relation, it.bound.clone()), true)
            }
            _ => return None,
        };
        if condition.without_brackets().form == Form::Inmode {
            return None;
        }
        let predicate = self.lower(&condition);
        let steps = [step.saturating_sub(1), step];
        if steps.into_iter().all(|it| self.holds(predicate, it) == value) {
            Some((condition, value))
        } else {
            None
        }
    }

    /// The first of the steps, up to `step`, throughout which a condition has had one value.
    fn since(&mut self, condition: Predicate, mut step: usize) -> usize {
        let value = self.holds(condition, step);
        let read = self.model.terms.variables([condition.term]);
        loop {
            let changes = read.iter().filter_map(|id| self.trace.last_change(*id, step));
            let Some((changed, _)) = changes.max() else { return 0 };
            if self.holds(condition, changed - 1) != value {
                return changed;
            }
            step = changed - 1;
        }
    }
}

/// Each smallest part of a cell, with the tree that says whether it holds.
fn atoms(cell: &Tree) -> Vec<(Span, Tree)> {
    let mut atoms = Vec::new();
    if cell.is_written() {
        add_atoms(cell, &mut atoms);
    }
    atoms
}

fn add_atoms(tree: &Tree, atoms: &mut Vec<(Span, Tree)>) {
    let tree = tree.without_brackets();
    if !tree.is_connective() || tree.form == Form::Not {
        atoms.push((tree.span, tree.clone()));
    } else if let (Some(Operator::While), [event, condition]) =
        (tree.operator(), &tree.operands[..])
    {
        add_atoms(event, atoms);
        atoms.push((condition.span, Tree::all([condition.clone(), condition.primed()])));
    } else {
        for operand in &tree.operands {
            add_atoms(operand, atoms);
        }
    }
}
