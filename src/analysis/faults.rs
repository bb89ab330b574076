//! Overlaps, gaps and values out of range: first in any state, and then in a reachable one.

use std::sync::Arc;

use indexmap::IndexSet;

use super::{Analyst, cases};
use crate::engines::local::{self, Possibility};
use crate::engines::{Outcome, Question};
use crate::model::{
    Evaluator, Finding, Fix, Kind, Model, Op, Predicate, Problem, Severity, Table, Term, VariableId,
};
use crate::sim::explain::Grounds;
use crate::sim::{self, Machine};
use crate::spec::{Field, Part, Place};
use crate::system::TableShape;

/// With more ways than this for one table to be at fault, they are reported as one.
const MOST_PARTS: usize = 200;

/// A fault that could not be ruled out by looking at one step.
#[derive(Clone)]
pub(super) struct Suspect {
    pub variable: VariableId,
    pub kind: Kind,
    pub goal: Predicate,
    /// The rules that it is about, or none for all of the table's.
    rules: Vec<usize>,
    example: Option<local::Example>,
}

pub(super) struct Screening {
    pub shapes: Vec<TableShape>,
    pub suspects: Vec<Suspect>,
}

impl Analyst {
    /// What can be shown of each variable's table by looking at one step.
    pub fn shapes(&self, machine: &Arc<Machine>) -> Vec<TableShape> {
        self.screen(machine, |_| true).shapes
    }

    /// Rules out what faults it can in the tables that `wanted` picks, with one suspect at most
    /// for each table and kind.
    pub(super) fn screen(
        &self,
        machine: &Arc<Machine>,
        wanted: impl Fn(VariableId) -> bool,
    ) -> Screening {
        let recall = self.recall(machine);
        let is_function = |id| recall.as_ref().is_some_and(|recall| recall.is_function(id));
        let mut shapes = local::shapes(machine, |id| !is_function(id), &self.control);
        let mut suspects = Vec::new();
        for (variable, table) in machine.tables() {
            let shape = &mut shapes[variable.index()];
            if *shape == TableShape::Function || is_function(variable) {
                *shape = TableShape::Function;
                if let Some(recall) = &recall {
                    recall.keep_function(variable);
                }
            } else if wanted(variable) && !machine[variable].in_cycle {
                *shape = TableShape::Disjoint;
                let suspect = |kind| Suspect {
                    variable,
                    kind,
                    goal: table.fault(kind),
                    rules: Vec::new(),
                    example: None,
                };
                suspects.extend(Kind::FAULTS.map(suspect));
            }
        }
        suspects.retain(|suspect| {
            suspect.goal.term != Term::FALSE
                && !recall.as_ref().is_some_and(|recall| recall.is_impossible(suspect.goal))
        });
        // While they are in question, tables must be free to overlap.
        let mut open_shapes = shapes.clone();
        let doubt = |shapes: &mut [TableShape], suspects: &[Suspect]| {
            suspects
                .iter()
                .filter(|it| it.kind == Kind::Overlap)
                .for_each(|it| shapes[it.variable.index()] = TableShape::MayOverlap);
        };
        doubt(&mut open_shapes, &suspects);
        let suspects = self.keep_possible(machine, &open_shapes, suspects);
        doubt(&mut shapes, &suspects);
        Screening { shapes, suspects }
    }

    /// Splits each suspect into its pairs of cells, rows or values, and keeps the possible ones.
    pub(super) fn itemize(
        &self,
        machine: &Arc<Machine>,
        screening: &mut Screening,
    ) -> Arc<Machine> {
        if screening.suspects.is_empty() {
            return machine.clone();
        }
        let (machine, parts) = machine
            .extended(|model| screening.suspects.iter().flat_map(|it| it.parts(model)).collect());
        screening.suspects = self.keep_possible(&machine, &screening.shapes, parts);
        machine
    }

    fn keep_possible(
        &self,
        machine: &Arc<Machine>,
        shapes: &[TableShape],
        suspects: Vec<Suspect>,
    ) -> Vec<Suspect> {
        let goals = suspects.iter().map(|suspect| suspect.goal);
        let question = Question { shapes: shapes.to_vec(), ..Question::new(machine, goals) };
        let shown = |index: usize| {
            let id = suspects[index].variable;
            let rows = suspects[index].table(machine).rows.iter();
            machine.terms.variables(machine.program[id].roots.iter().chain(rows).copied())
        };
        let found = local::possibilities(&question, &self.options, &self.control, shown);
        let recall = self.recall(machine);
        let mut possible = Vec::new();
        for (suspect, possibility) in suspects.into_iter().zip(found) {
            match (possibility, &recall) {
                (Possibility::Never, Some(recall)) => recall.keep_impossible(suspect.goal),
                (Possibility::Never, None) => {}
                (Possibility::Possible(example), _) => {
                    possible.push(Suspect { example: Some(example), ..suspect });
                }
                (Possibility::Undecided, _) => possible.push(Suspect { example: None, ..suspect }),
            }
        }
        possible
    }
}

impl Suspect {
    /// `outcome` is that of its goal, if its reachability has been asked.
    pub fn finding(&self, machine: &Arc<Machine>, outcome: Option<&Outcome>) -> Finding {
        let run = outcome.and_then(Outcome::run);
        let trace = run.map(|run| run.trace().expect("a replayed run"));
        let mut finding = match (&trace, &self.example) {
            (Some(trace), _) => {
                self.illustrated(machine, &trace.leaves(trace.last(), self.goal.two_state))
            }
            // For a goal on one state, the example's state is the one before its step.
            (None, Some(example)) if !self.goal.two_state => self.illustrated(machine, &|op| {
                example.read(machine, op.variable().map_or(op, Op::Old))
            }),
            (None, Some(example)) => self.illustrated(machine, &|op| example.read(machine, op)),
            (None, None) => None,
        }
        .unwrap_or_else(|| self.unchecked(machine));
        finding.reachable = outcome.and_then(Outcome::is_reachable);
        finding.scenario = run.map(ToString::to_string);
        if finding.reachable == Some(true) {
            finding.severity = Severity::Error;
        }
        finding
    }

    fn table<'a>(&self, model: &'a Model) -> &'a Table {
        model[self.variable].table.as_deref().expect("only a table can be at fault")
    }

    /// Whether the fault can be reached, as a question.
    pub fn question(&self, model: &Model) -> String {
        format!(
            "whether `{}` has a reachable {} fault",
            model[self.variable].name,
            self.kind.name()
        )
    }

    /// For a fault of which there is no example.
    fn unchecked(&self, model: &Model) -> Finding {
        let (name, kind) = (&model[self.variable].name, self.kind.name());
        let message = format!("the time ran out before the {kind} check of `{name}` was done");
        let problem = Problem::new(self.kind, message).hint("try again with more time");
        problem.fix(Fix::MoreTime).found(name, self.table(model).entry.name())
    }

    /// `None` if these values do not show the fault.
    fn illustrated(&self, model: &Model, read: &impl Fn(Op) -> i64) -> Option<Finding> {
        let (table, assignment) = (self.table(model), model.program[self.variable].table()?);
        let mut evaluator = Evaluator::default();
        let mut offers = Vec::new();
        sim::offers(&model.terms, assignment, &mut evaluator, read, &mut offers);
        offers.retain(|offer| self.rules.is_empty() || self.rules.contains(&offer.rule));
        let faults = sim::faults(self.variable, assignment, &offers, 0);
        let fault = faults.into_iter().find(|fault| fault.kind == self.kind)?;
        let mut problem = Problem::new(self.kind, fault.describe(model));
        let mut places = fault.cells(model);
        let rules = fault.offers.iter().map(|offer| &table.rules[offer.rule]);
        let mut roots: Vec<_> =
            rules.flat_map(|rule| [rule.holds, table.outcomes[rule.outcome].value]).collect();
        let mut case = None;
        match self.kind {
            Kind::Overlap => {
                let rules: Vec<_> = fault.offers.iter().map(|it| &table.rules[it.rule]).collect();
                if let [one, other] = rules[..] {
                    case = cases::overlap(model, table, [one, other]);
                }
                let cells: IndexSet<_> = rules.iter().map(|rule| (rule.row, rule.column)).collect();
                problem = problem
                    .hint("make the cells exclude each other, or let the first win with `ordered`")
                    .fix(Fix::LetWin { cells: cells.into_iter().collect() });
            }
            Kind::Range => {
                problem = problem.hint("widen the type, or keep the cell from holding there")
            }
            _ => {
                let row =
                    table.rows.iter().position(|row| evaluator.holds(&model.terms, *row, read));
                roots = row.map_or_else(|| table.rows.clone(), |row| vec![table.rows[row]]);
                let applying = table
                    .rules
                    .iter()
                    .filter(|rule| evaluator.holds(&model.terms, table.rows[rule.row], read));
                roots.extend(applying.map(|rule| rule.holds));
                (problem, places) = gap(model, table, row, problem);
                if let Some(gap) = cases::gap(model, table, row) {
                    case = Some(gap.whole);
                    let is_single = |row| {
                        model
                            .spec
                            .text(table.entry.at(Part::Row(row, Field::Each)))
                            .trim()
                            .is_empty()
                    };
                    if let Some(row) = row.filter(|row| is_single(*row)) {
                        problem = problem.fix(Fix::AddColumn { row, condition: gap.cell });
                    }
                }
            }
        }
        let example =
            Some(Grounds::of(model, roots, read).describe(model)).filter(|text| !text.is_empty());
        let related = places.split_off(1);
        Some(Finding {
            related,
            example,
            case,
            ..problem.found(&model[self.variable].name, places[0])
        })
    }

    fn parts(&self, model: &mut Model) -> Vec<Suspect> {
        let table = self.table(model).clone();
        let terms = &mut model.terms;
        let mut parts: Vec<(Term, Vec<usize>)> = Vec::new();
        let outcome = |rule: usize| table.outcomes[table.rules[rule].outcome];
        match self.kind {
            Kind::Overlap if table.rules.len() <= MOST_PARTS => {
                for (a, b) in (0..table.rules.len())
                    .flat_map(|a| (a + 1..table.rules.len()).map(move |b| (a, b)))
                {
                    let differ = terms.unequal(outcome(a).value, outcome(b).value);
                    parts.push((
                        terms.and([table.rules[a].holds, table.rules[b].holds, differ]),
                        vec![a, b],
                    ));
                }
            }
            Kind::Range if table.rules.len() <= MOST_PARTS => {
                parts.extend(
                    (0..table.rules.len()).map(|it| {
                        (terms.and_not(table.rules[it].holds, outcome(it).fits), vec![it])
                    }),
                );
            }
            Kind::Gap if table.rows.len() <= MOST_PARTS => {
                let mut elsewhere = self.goal.term;
                for &row in &table.rows {
                    parts.push((terms.and([elsewhere, row]), Vec::new()));
                    elsewhere = terms.and_not(elsewhere, row);
                }
                parts.push((elsewhere, Vec::new()));
            }
            _ => return vec![self.clone()],
        }
        parts.retain(|(term, _)| *term != Term::FALSE);
        parts
            .into_iter()
            .map(|(term, rules)| Suspect {
                goal: self.goal.with(term),
                rules,
                example: None,
                ..*self
            })
            .collect()
    }
}

/// Says more about a gap, in a row or for want of one, and where to show it.
fn gap(
    model: &Model,
    table: &Table,
    row: Option<usize>,
    problem: Problem,
) -> (Problem, Vec<Place>) {
    let Some(row) = row else {
        let source = model.spec.table(table.entry).into_iter().flat_map(|table| &table.rows);
        let listed: Vec<_> = source.flat_map(|row| &row.modes).map(|mode| mode.trim()).collect();
        let mut modes =
            table.mode_class.map_or_else(Vec::new, |class| model[class].value_type.choices());
        modes.retain(|mode| !listed.contains(&mode.as_str()));
        let hint = if modes.is_empty() {
            "add a row".into()
        } else {
            format!("add a row for {}", modes.join(", "))
        };
        return (problem.hint(hint).fix(Fix::AddRow { modes }), vec![table.entry.name()]);
    };
    let mut cells: Vec<_> = (0..table.rules.len())
        .filter(|it| table.rules[*it].row == row)
        .map(|it| table.cell(it))
        .collect();
    if cells.is_empty() {
        cells.push(table.entry.at(Part::Row(row, Field::Modes)));
    }
    let problem = Problem { message: format!("{} in row {}", problem.message, row + 1), ..problem };
    (problem.hint("widen a cell, or add `OTHERWISE`").fix(Fix::AddOtherwise { row }), cells)
}
