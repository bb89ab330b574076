//! The initial state, and what can be wrong with it.

use super::offers::{faults, offers};
use super::{Fault, Machine, Refusal};
use crate::model::{Evaluator, Finding, Kind, Model, Op, Problem, Term, VariableId};
use crate::spec::Field;

/// Each variable's initial value. A condition table with a problem leaves its variable at its lowest.
pub(super) fn state(model: &Model) -> (Vec<i64>, Vec<Finding>) {
    let declared = model.variables.iter();
    let mut values: Vec<_> = declared.map(|it| it.initial.unwrap_or(it.bounds().low)).collect();
    let mut is_known: Vec<_> = model.variables.iter().map(|it| it.initial.is_some()).collect();
    let reads_known = |is_known: &[bool], roots: &[Term]| {
        model.terms.variables(roots.iter().copied()).iter().all(|id| is_known[id.index()])
    };
    let mut evaluator = Evaluator::default();
    let mut findings = Vec::new();
    let mut has_failed = model.is_partial || model.findings.iter().any(Finding::stops_running);
    for &id in &model.program.order {
        let definition = &model.program[id];
        let Some(table) = definition.table().filter(|it| it.is_condition) else { continue };
        is_known[id.index()] = false;
        let is_complete = model[id].definition().is_some_and(|it| it.is_complete);
        if !is_complete || has_failed && !reads_known(&is_known, &definition.roots) {
            continue;
        }
        let mut found = Vec::new();
        offers(&model.terms, table, &mut evaluator, &at_rest(&values), &mut found);
        if let Some(fault) = faults(id, table, &found, 0).first() {
            findings.extend(fault_finding(model, fault));
            has_failed = true;
            continue;
        }
        values[id.index()] = found[0].value;
        is_known[id.index()] = true;
        findings.extend(disagreement(model, id, found[0].value));
    }
    for assumption in model.constraints().filter(|it| !it.predicate.two_state) {
        let term = assumption.predicate.term;
        if reads_known(&is_known, &[term])
            && !evaluator.holds(&model.terms, term, &at_rest(&values))
        {
            let problem = Problem::new(Kind::Initial, "the initial state breaks this assumption");
            findings.push(problem.found(&assumption.name, assumption.entry.field(Field::Formula)));
        }
    }
    (values, findings)
}

/// The start in which some inputs have other values than in `default`. A condition table that is
/// at fault there keeps the value that it has in `default`.
pub fn start_with(
    model: &Model,
    default: &[i64],
    settings: &[(VariableId, i64)],
) -> Result<Vec<i64>, Refusal> {
    let mut values = default.to_vec();
    for &(id, value) in settings {
        if !model[id].bounds().contains(value) {
            return Err(Refusal::OutsideType(id, value));
        }
        values[id.index()] = value;
    }
    let mut evaluator = Evaluator::default();
    let mut found = Vec::new();
    for &id in &model.program.order {
        if let Some(table) = model.program[id].table().filter(|it| it.is_condition) {
            offers(&model.terms, table, &mut evaluator, &at_rest(&values), &mut found);
            if faults(id, table, &found, 0).is_empty() {
                values[id.index()] = found[0].value;
            }
        }
    }
    for requirement in &model.program.requirements {
        if let Some(term) = requirement.on_state
            && !evaluator.holds(&model.terms, term, &at_rest(&values))
        {
            return Err(Refusal::Assumption(requirement.assumption));
        }
    }
    Ok(values)
}

/// The settings that [`start_with`] needs to give `start`.
pub(super) fn settings_of(machine: &Machine, start: &[i64]) -> Vec<(VariableId, i64)> {
    let inputs = machine.declared().filter(|id| !machine[*id].role.is_defined());
    let moved = inputs.filter(|id| start[id.index()] != machine.initial()[id.index()]);
    moved.map(|id| (id, start[id.index()])).collect()
}

/// The leaves of a step that stays in a state.
pub fn at_rest(values: &[i64]) -> impl Fn(Op) -> i64 {
    |op| op.variable().map_or(0, |id| values[id.index()])
}

fn fault_finding(model: &Model, fault: &Fault) -> Option<Finding> {
    let variable = &model[fault.variable];
    let message = format!("in the initial state, {}", fault.describe(model));
    let mut cells = fault.cells(model).into_iter();
    let place = cells.next().or(variable.home())?;
    let finding = Problem::new(Kind::Initial, message).found(&variable.name, place);
    Some(Finding { related: cells.collect(), ..finding })
}

fn disagreement(model: &Model, id: VariableId, given: i64) -> Option<Finding> {
    let variable = &model[id];
    let declared = variable.spell(variable.initial.filter(|declared| *declared != given)?);
    let message =
        format!("the initial value is {declared}, but the table gives {}", variable.spell(given));
    let problem =
        Problem::new(Kind::Initial, message).hint("leave it empty: a condition table gives it");
    Some(problem.found(&variable.name, variable.entry?.field(Field::Initial)))
}
