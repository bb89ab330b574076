//! The commonest mistake in SCR: a row waits for `@T(c)`, but `c` can hold already as its mode is
//! entered, so the event never comes.

use std::sync::Arc;
use std::time::Duration;

use super::Analyst;
use crate::engines::Question;
use crate::model::tree::{Form, Tree};
use crate::model::{Finding, Kind, Model, Predicate, Problem, Role, Table, Term, VariableId};
use crate::sim::{Machine, Run};
use crate::syntax::{Edge, Operator};

/// A note is given only with a run, so no time is spent on proving that there is none.
const SEARCH_TIME: Duration = Duration::from_secs(2);

/// An `@T` or `@F` in a rule of a mode table.
struct Wait {
    rule: usize,
    event: Tree,
    /// What its operand is once the event has occurred.
    awaited: Term,
    /// What else the row asks of the old state.
    guard: Term,
}

pub fn notes(machine: &Arc<Machine>, analyst: &Analyst) -> Vec<Finding> {
    let (extended, asked) = machine.extended(|model| {
        let mut asked = Vec::new();
        for class in machine.with_role(Role::ModeClass) {
            let Some(table) = machine[class].definition() else { continue };
            let waits = waits(model, table);
            for wait in &waits {
                let goal = is_missed(model, class, table, wait, &waits);
                if goal != Term::FALSE {
                    asked.push((Predicate::step(goal), class, wait.rule, wait.event.clone()));
                }
            }
        }
        asked
    });
    if asked.is_empty() {
        return Vec::new();
    }
    let analyst = Analyst { control: analyst.control.within(SEARCH_TIME), ..analyst.clone() };
    let goals = asked.iter().map(|(goal, ..)| *goal);
    let outcomes = analyst.solve(&Question::new(&extended, goals), |_| true, |_, _| {});
    let found = asked.iter().zip(&outcomes);
    found
        .filter_map(|((_, class, rule, event), outcome)| note(*class, *rule, event, outcome.run()?))
        .collect()
}

fn waits(model: &mut Model, table: &Table) -> Vec<Wait> {
    let mut waits = Vec::new();
    for (rule, source) in table.rules.iter().enumerate() {
        let mut pending = vec![(&source.tree, Term::TRUE)];
        while let Some((tree, guard)) = pending.pop() {
            let tree = tree.without_brackets();
            match (&tree.form, tree.operator()) {
                (Form::Event(edge @ (Edge::Rises | Edge::Falls)), _)
                    if is_plain(&tree.operands[0]) =>
                {
                    let holds = model.predicates([&tree.operands[0]])[0].term;
                    let awaited = if *edge == Edge::Rises { holds } else { model.terms.not(holds) };
                    waits.push(Wait { rule, event: tree.clone(), awaited, guard });
                }
                (_, Some(Operator::Or)) => {
                    pending.extend(tree.operands.iter().rev().map(|it| (it, guard)))
                }
                (_, Some(Operator::And | Operator::When | Operator::While)) => {
                    let conditions =
                        model.predicates(tree.operands.iter().filter(|it| is_plain(it)));
                    let guard = model.terms.and(conditions.iter().map(|it| it.term).chain([guard]));
                    let events = tree.operands.iter().filter(|it| it.is_event());
                    pending.extend(events.map(|it| (it, guard)));
                }
                _ => {}
            }
        }
    }
    waits
}

/// Whether it reads one state, and neither a clock nor the row's own modes.
fn is_plain(tree: &Tree) -> bool {
    tree.step_mark.is_none() && !tree.reads_time() && tree.nodes().all(|it| it.form != Form::Inmode)
}

/// That a step enters the row's modes with the event over and the guard met, though the row would
/// have led to another mode.
fn is_missed(
    model: &mut Model,
    class: VariableId,
    table: &Table,
    wait: &Wait,
    all: &[Wait],
) -> Term {
    let rule = &table.rules[wait.rule];
    let (in_row, mode) = (table.rows[rule.row], model.old(class));
    let would_move = model.terms.unequal(mode, table.outcomes[rule.outcome].value);
    let is_stuck = model.terms.and([in_row, wait.awaited, wait.guard, would_move]);
    let ends_stuck = model.primed(is_stuck);
    // One press of a button that moves on from mode to mode is not meant to count twice.
    let same = all.iter().filter(|other| other.awaited == wait.awaited);
    let is_taken = model.terms.or(same.map(|other| table.rules[other.rule].holds));
    let is_used_up = model.terms.and_not(is_taken, wait.awaited);
    let is_meant = model.terms.or([in_row, is_used_up]);
    model.terms.and_not(ends_stuck, is_meant)
}

fn note(class: VariableId, rule: usize, event: &Tree, run: &Run) -> Option<Finding> {
    let (machine, trace) = (&run.machine, run.trace().ok()?);
    let variable = &machine[class];
    let table = variable.definition()?;
    let place = table.cell(rule);
    let operand = &event.operands[0];
    let condition = match event.is_written() && operand.is_written() {
        true => operand.span.of(&machine.spec.text(place)).to_string(),
        false => operand.spell(&machine.variables),
    };
    let state = if event.form == Form::Event(Edge::Rises) { "true" } else { "false" };
    let mode = variable.spell(trace.value(class, trace.last()));
    let message = format!(
        "`{condition}` can be {state} already as `{}` enters {mode}, and row {} is then missed",
        variable.name,
        table.rules[rule].row + 1
    );
    let mut problem = Problem::new(Kind::MissedEvent, message)
        .hint("test it on the way into this mode, or let the row apply in the modes before it");
    if event.is_written() {
        problem = problem.at(event.span);
    }
    Some(Finding {
        reachable: Some(true),
        scenario: Some(run.to_string()),
        ..problem.found(&variable.name, place)
    })
}
