//! Test generation: a small suite of scenarios that meets every feasible coverage obligation.

pub mod conform;
mod credit;
mod criteria;
mod planner;

use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexSet;

pub use criteria::{Criterion, Obligation};

use super::Analyst;
use crate::engines::{Outcome, Question};
use crate::model::{Role, VariableId};
use crate::sim::{Expectation, Machine, Run, Trace};
use crate::spec::{Place, counted};
use crate::work::Control;
use credit::Credit;

/// A test ends by checking the outputs nearest to what it is about, up to this many.
const MOST_FINAL_EXPECTATIONS: usize = 12;

/// What became of an obligation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// By the test at this position.
    Covered(usize),
    Infeasible,
    Unknown,
}

impl Coverage {
    pub fn name(self) -> &'static str {
        match self {
            Coverage::Covered(_) => "covered",
            Coverage::Infeasible => "infeasible",
            Coverage::Unknown => "unknown",
        }
    }
}

/// How many obligations came to each end.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub covered: usize,
    pub infeasible: usize,
    pub unknown: usize,
}

/// The value that an output must have after a step of a test.
#[derive(Clone, Copy, Debug)]
pub struct Expected {
    pub step: usize,
    pub variable: VariableId,
    pub value: i64,
}

/// The tests of a specification, and what they cover.
#[derive(Clone)]
pub struct Suite {
    pub machine: Arc<Machine>,
    pub obligations: Vec<(Obligation, Coverage)>,
    pub tests: Vec<Test>,
}

/// One scenario of a suite.
#[derive(Clone, Debug)]
pub struct Test {
    pub run: Run,
    /// The variables whose tables it is needed for.
    pub subjects: Vec<VariableId>,
    /// The controlled variables that it checks at the end.
    pub checked: Vec<VariableId>,
}

impl Suite {
    pub fn file_name(&self, test: usize) -> String {
        format!("{:0width$}.scenario", test + 1, width = self.tests.len().to_string().len().max(3))
    }

    /// A test's run, with its expectations.
    pub fn trace(&self, test: usize) -> Trace {
        let (mut trace, expected) = self.expected_values(test);
        let expectation = |&Expected { step, variable, value }: &Expected| Expectation {
            step,
            text: self.machine[variable].equation(value),
            holds: true,
            line: None,
        };
        trace.expectations = expected.iter().map(expectation).collect();
        trace
    }

    /// A test's run, and the outputs that it checks, in the order of their steps.
    pub fn expected_values(&self, test: usize) -> (Trace, Vec<Expected>) {
        let machine = &self.machine;
        let test = &self.tests[test];
        let trace = test.run.trace().expect("a test has been run already");
        let mut expected = Vec::new();
        for (step, taken) in trace.steps().iter().enumerate() {
            let changed = taken.changes.iter().map(|change| change.variable);
            let mut outputs: IndexSet<_> =
                changed.filter(|id| machine[*id].role == Role::Controlled).collect();
            if step == trace.last() {
                outputs.extend(&test.checked);
            }
            let value = |variable| Expected { step, variable, value: trace.value(variable, step) };
            expected.extend(outputs.into_iter().map(value));
        }
        (trace, expected)
    }

    pub fn tally(&self, criterion: Option<Criterion>) -> Tally {
        let mut tally = Tally::default();
        for (obligation, coverage) in &self.obligations {
            match coverage {
                _ if criterion.is_some_and(|wanted| wanted != obligation.criterion) => {}
                Coverage::Covered(_) => tally.covered += 1,
                Coverage::Infeasible => tally.infeasible += 1,
                Coverage::Unknown => tally.unknown += 1,
            }
        }
        tally
    }

    pub fn summary(&self) -> String {
        let Tally { covered, infeasible, unknown } = self.tally(None);
        let tests = counted(self.tests.len(), "test");
        let steps = counted(self.tests.iter().map(|test| test.run.moves.len()).sum(), "step");
        let predicates = counted(self.obligations.len(), "predicate");
        format!(
            "{tests} of {steps} in all; {predicates}: {covered} covered, {infeasible} infeasible, {unknown} unknown"
        )
    }
}

/// `progress` is told how many obligations are decided, and of how many.
pub fn generate(
    original: &Arc<Machine>,
    criteria: &[Criterion],
    analyst: &Analyst,
    mut progress: impl FnMut(usize, usize),
) -> Suite {
    let obligations = criteria::obligations(original, criteria);
    let (machine, goals) =
        original.extended(|model| model.predicates(obligations.iter().map(|it| &it.tree)));
    let question =
        Question { shapes: analyst.shapes(original), ..Question::new(&machine, goals.clone()) };
    // Some time is kept for making tests of what has been found.
    let most = analyst.control.time_left().map_or(Duration::MAX, |left| left / 4 * 3);
    let searcher = Analyst { control: analyst.control.within(most), ..analyst.clone() };
    let mut decided = 0;
    let count = |_, _: &Outcome| {
        decided += 1;
        progress(decided, goals.len());
    };
    let outcomes = searcher.solve(&question, |_| false, count);
    let runs = planner::plan(&question, &goals, &outcomes, &analyst.control);

    let unmet = |outcome: &Outcome| {
        if outcome.is_reachable() == Some(false) { Coverage::Infeasible } else { Coverage::Unknown }
    };
    let mut obligations: Vec<_> = obligations.into_iter().zip(outcomes.iter().map(unmet)).collect();
    let mut users = vec![Vec::new(); machine.variables.len()];
    for id in machine.ids() {
        for read in &machine[id].reads {
            users[read.variable.index()].push(id);
        }
    }
    let tests = runs.into_iter().enumerate().map(|(index, run)| {
        for (goal, _) in run.met.iter() {
            obligations[*goal].1 = Coverage::Covered(index);
        }
        let subjects: IndexSet<_> =
            run.needed_for.iter().map(|goal| obligations[*goal].0.subject).collect();
        Test {
            run: Run {
                start: run.start.map(|start| start[..original.variables.len()].into()),
                ..Run::new(original, run.moves)
            },
            checked: nearest_outputs(&machine, &users, &subjects),
            subjects: subjects.into_iter().collect(),
        }
    });
    Suite { tests: tests.collect(), obligations, machine: original.clone() }
}

/// The cells that hold at some step of a run.
pub fn cells_covered(machine: &Machine) -> impl Fn(&Trace) -> Vec<Place> + use<> {
    let rules = machine.tables().flat_map(|(_, table)| {
        table
            .rules
            .iter()
            .enumerate()
            .map(|(index, rule)| (table.cell(index), table.predicate(rule.holds)))
    });
    let (places, goals): (Vec<_>, Vec<_>) = rules.unzip();
    let credit = Credit::new(machine, &goals, &Control::new(None));
    move |trace| credit.of(trace).into_iter().map(|(goal, _)| places[goal]).collect()
}

fn nearest_outputs(
    machine: &Machine,
    users: &[Vec<VariableId>],
    subjects: &IndexSet<VariableId>,
) -> Vec<VariableId> {
    let mut reached = subjects.clone();
    let mut outputs = Vec::new();
    let mut next = 0;
    while let Some(&id) = reached.get_index(next)
        && (next < subjects.len() || outputs.len() < MOST_FINAL_EXPECTATIONS)
    {
        if machine[id].role == Role::Controlled {
            outputs.push(id);
        }
        reached.extend(&users[id.index()]);
        next += 1;
    }
    outputs
}
