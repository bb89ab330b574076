//! "Take me there": a scenario from one state to a goal.

use std::sync::Arc;

use super::Analyst;
use crate::engines::{Outcome, Question};
use crate::model::{Model, Predicate};
use crate::sim::{Machine, Run, scenario};
use crate::spec::{Part, Place};
use crate::system::Start;

/// Where to go.
#[derive(Clone, Debug, PartialEq)]
pub enum Destination {
    /// A condition or an event, as typed.
    Formula(String),
    /// A step on which this cell holds.
    Cell(Place),
}

/// The way to a destination.
#[derive(Clone, Debug, PartialEq)]
pub enum Route {
    /// The moves to add to the scenario; none if it is there already.
    Found(Run),
    /// Proved.
    None,
    Unknown(String),
}

/// Searches from the end of a scenario. An error says what is wrong with the destination.
pub fn route(
    machine: &Arc<Machine>,
    so_far: &str,
    destination: &Destination,
    analyst: &Analyst,
) -> Result<Route, String> {
    let (machine, goal) = machine.extended(|model| goal(model, destination));
    let goal = goal?;
    // Run afresh, since the destination may have clocks of its own.
    let trace = scenario::run(&machine, so_far).trace;
    let start = Arc::new(Start::at(&trace.state(trace.last())));
    let question = Question { start, ..Question::new(trace.machine(), [goal]) };
    let alone = Analyst { memory: None, ..analyst.clone() };
    Ok(match alone.solve(&question, |_| true, |_, _| {}).remove(0) {
        Outcome::Reached { run, .. } => Route::Found(Run::new(&run.machine, run.moves)),
        Outcome::Unreachable(_) => Route::None,
        Outcome::Unknown { reason, .. } => Route::Unknown(reason),
    })
}

fn goal(model: &mut Model, destination: &Destination) -> Result<Predicate, String> {
    match destination {
        Destination::Formula(text) => model.formula(text).map_err(|problem| problem.to_string()),
        Destination::Cell(place) => {
            let mut rules = Vec::new();
            if let Place::Entry(entry, Part::Cell { row, column }) = *place {
                for (_, table) in model.tables_at(entry) {
                    rules.extend(
                        table
                            .rules_at(row, column)
                            .map(|rule| table.predicate(table.rules[rule].holds)),
                    );
                }
            }
            let first = rules.first().ok_or("this cell is written never to hold")?;
            Ok(first.with(model.terms.or(rules.iter().map(|rule| rule.term))))
        }
    }
}
