//! Test generation: a small suite of scenarios that meets every feasible coverage obligation.

pub mod conform;
mod credit;
mod criteria;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashSet;

pub use criteria::{Criterion, Obligation};

use super::Analyst;
use crate::engines::{Outcome, Question, Replayer};
use crate::model::{Predicate, Role, VariableId};
use crate::sim::{Expectation, Interpreter, Machine, Move, Repertoire, Trace};
use crate::spec::Place;
use crate::system::{Slice, Slicing};
use credit::Credit;

/// A test goes on to other obligations while one is this close, which saves making its way there
/// again; but not for so long that it stops being a short story.
const FURTHEST_DETOUR: usize = 3;
const LONGEST_EXTENSION: usize = 40;
/// The steps that all such searches may try, which keeps them a small part of a large job.
const DETOUR_BUDGET: usize = 400_000;
const DETOUR_BUDGET_PER_GOAL: usize = 200;
/// A variable that more obligations read than this does not make them neighbours.
const MOST_NEARBY: usize = 300;
const MOST_FINAL_EXPECTATIONS: usize = 12;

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

#[derive(Clone)]
pub struct Suite {
    pub machine: Arc<Machine>,
    pub obligations: Vec<(Obligation, Coverage)>,
    pub tests: Vec<Test>,
}

#[derive(Clone, Debug)]
pub struct Test {
    pub moves: Vec<Move>,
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
        let (machine, test) = (&self.machine, &self.tests[test]);
        let mut trace = Trace::of(machine, &test.moves).expect("a test has been run already");
        for step in 0..=trace.last() {
            let changed = trace.steps()[step]
                .changes
                .iter()
                .map(|it| it.variable)
                .filter(|id| machine[*id].role == Role::Controlled);
            let all: indexmap::IndexSet<_> = changed
                .chain(test.checked.iter().copied().filter(|_| step == trace.last()))
                .collect();
            for id in all {
                trace.expectations.push(Expectation {
                    step,
                    text: machine[id].equation(trace.value(id, step)),
                    holds: true,
                    line: None,
                });
            }
        }
        trace
    }

    pub fn count(&self, status: &str) -> usize {
        self.obligations.iter().filter(|(_, coverage)| coverage.name() == status).count()
    }

    pub fn summary(&self) -> String {
        let steps = self.tests.iter().map(|test| test.moves.len()).sum();
        let [covered, infeasible, unknown] =
            ["covered", "infeasible", "unknown"].map(|status| self.count(status));
        let sizes =
            [(self.tests.len(), "test"), (steps, "step"), (self.obligations.len(), "predicate")];
        let [tests, steps, predicates] =
            sizes.map(|(count, noun)| crate::spec::counted(count, noun));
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
    let (machine, (obligations, goals)): (_, (Vec<_>, Vec<_>)) = original.extended(|model| {
        let obligations = criteria::obligations(model, criteria).into_iter();
        obligations.filter_map(|it| model.formula(&it.formula).ok().map(|goal| (it, goal))).unzip()
    });
    let question =
        Question { shapes: analyst.shapes(original), ..Question::new(&machine, goals.clone()) };
    let mut decided = 0;
    // Some time is kept for making tests of what has been found.
    let most = analyst.control.time_left().map_or(Duration::MAX, |left| left / 4 * 3);
    let searcher = Analyst { control: analyst.control.within(most), ..analyst.clone() };
    let outcomes = searcher.solve(
        &question,
        |_| false,
        |_, _| {
            decided += 1;
            progress(decided, goals.len());
        },
    );
    let mut planner = Planner {
        question: &question,
        analyst,
        credit: Credit::new(&machine, &goals),
        repertoire: Repertoire::new(&machine),
        replayer: Replayer::new(&machine, &question.start),
        scout: Interpreter::new(&machine),
        is_wanted: outcomes
            .iter()
            .map(|outcome| !matches!(outcome, Outcome::Unreachable { .. }))
            .collect(),
        budget: DETOUR_BUDGET.max(DETOUR_BUDGET_PER_GOAL * goals.len()),
    };
    let runs = without_redundancy(planner.runs(&outcomes), goals.len());

    let unmet = |outcome: &Outcome| {
        if outcome.is_reachable() == Some(false) { Coverage::Infeasible } else { Coverage::Unknown }
    };
    let mut obligations: Vec<_> = obligations.into_iter().zip(outcomes.iter().map(unmet)).collect();
    let mut users = vec![Vec::new(); machine.variables.len()];
    machine.ids().for_each(|id| {
        machine[id].reads.iter().for_each(|read| users[read.variable.index()].push(id))
    });
    let tests = runs.into_iter().enumerate().map(|(index, run)| {
        run.met.iter().for_each(|(goal, _)| obligations[*goal].1 = Coverage::Covered(index));
        let subjects: indexmap::IndexSet<_> =
            run.needed_for.iter().map(|goal| obligations[*goal].0.subject).collect();
        Test {
            moves: run.moves,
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
    let credit = Credit::new(machine, &goals);
    move |trace| credit.of(trace).into_iter().map(|(goal, _)| places[goal]).collect()
}

struct Run {
    moves: Vec<Move>,
    /// Each goal that it meets, with the first step that does.
    met: Vec<(usize, usize)>,
    /// The goals that no other run meets.
    needed_for: Vec<usize>,
}

struct Planner<'a> {
    question: &'a Question,
    analyst: &'a Analyst,
    credit: Credit,
    repertoire: Repertoire,
    replayer: Replayer,
    /// Tries detours, on the part of the specification that they are about.
    scout: Interpreter,
    /// For each goal, whether it may be feasible and no run meets it yet.
    is_wanted: Vec<bool>,
    budget: usize,
}

impl Planner<'_> {
    /// The longest trace goes first, since it meets the most on its way.
    fn runs(&mut self, outcomes: &[Outcome]) -> Vec<Run> {
        let mut traces: Vec<_> = outcomes
            .iter()
            .enumerate()
            .filter_map(|(goal, outcome)| Some((goal, outcome.moves()?)))
            .collect();
        traces.sort_by_key(|(_, moves)| std::cmp::Reverse(moves.len()));
        let mut runs = Vec::new();
        for (goal, moves) in traces {
            if !self.is_wanted[goal] || self.analyst.control.is_over() {
                continue;
            }
            let predicate = self.question.goals[goal];
            let moves = self.replayer.shrink(moves.to_vec(), predicate, &self.analyst.control);
            let mut trace = Trace::of(&self.question.machine, &moves).expect("a replayed trace");
            let (mut met, length) = (Vec::new(), trace.last());
            let mut credited = 0;
            loop {
                self.credit.add(&trace, credited, &mut met);
                met.iter().for_each(|(goal, _)| self.is_wanted[*goal] = false);
                credited = trace.last() + 1;
                let detour = (trace.last() < length + LONGEST_EXTENSION)
                    .then(|| self.detour(&mut trace, predicate))
                    .flatten();
                // What the scout left out may refuse a step, and the detour then ends there.
                let _ = detour.iter().flatten().try_for_each(|step| trace.apply(step));
                if trace.last() < credited {
                    break;
                }
            }
            runs.push(Run { moves: trace.moves(), met, needed_for: Vec::new() });
        }
        runs
    }

    /// The fewest steps from the end of a run to a wanted goal on the same variables as `topic`.
    fn detour(&mut self, trace: &mut Trace, topic: Predicate) -> Option<Vec<Move>> {
        let (machine, goals) = (&self.question.machine, &self.question.goals);
        (self.budget > 0 && !self.analyst.control.is_over()).then_some(())?;
        let (variables, _) = machine.influence([topic.term]);
        let nearby = variables
            .iter()
            .map(|id| self.credit.readers(*id))
            .filter(|readers| readers.len() <= MOST_NEARBY)
            .flatten()
            .copied()
            .filter(|goal| self.is_wanted[*goal]);
        let nearby: Vec<_> =
            nearby.collect::<indexmap::IndexSet<_>>().into_iter().take(MOST_NEARBY).collect();
        let inputs =
            variables.iter().copied().filter(|id| machine[*id].role == Role::Monitored).map(Some);
        let inputs: Vec<_> = inputs.chain(machine.is_timed().then_some(None)).collect();
        let watched = nearby.iter().map(|goal| goals[*goal].term).chain([topic.term]);
        let (slice, interpreter) = (Slice::new(machine, watched, Slicing::Loose), &mut self.scout);
        interpreter.focus(&slice.variables, &slice.assumptions);
        let end = trace.interpreter().snapshot();
        let (mut queue, mut seen) = (VecDeque::from([(end, Vec::new())]), FxHashSet::default());
        while let Some((state, path)) =
            queue.pop_front().filter(|_| !nearby.is_empty() && seen.len() < 400)
        {
            interpreter.restore(&state);
            for input in inputs
                .iter()
                .flat_map(|input| self.repertoire.moves(interpreter, *input))
                .collect::<Vec<_>>()
            {
                self.budget = self.budget.saturating_sub(1 + slice.variables.len() / 50);
                if interpreter.attempt_part(&input.into(), &mut 0).is_err() {
                    continue;
                }
                let path: Vec<_> =
                    path.iter().cloned().chain(interpreter.last_step().as_move()).collect();
                if nearby.iter().any(|goal| interpreter.holds(goals[*goal])) {
                    return Some(path);
                }
                let key: Vec<_> =
                    variables.iter().map(|id| interpreter.new_values()[id.index()]).collect();
                if path.len() < FURTHEST_DETOUR && seen.insert(key) {
                    interpreter.commit();
                    queue.push_back((interpreter.snapshot(), path));
                    interpreter.restore(&state);
                }
            }
        }
        None
    }
}

/// Drops each run that meets nothing of its own, and cuts the others after the last thing that is.
fn without_redundancy(mut runs: Vec<Run>, goals: usize) -> Vec<Run> {
    let mut meetings = vec![0; goals];
    runs.iter().flat_map(|run| &run.met).for_each(|(goal, _)| meetings[*goal] += 1);
    runs.sort_by_key(|run| std::cmp::Reverse(run.moves.len()));
    runs.retain_mut(|run| {
        let last_needed =
            run.met.iter().filter(|(goal, _)| meetings[*goal] == 1).map(|(_, step)| *step).max();
        run.met
            .extract_if(.., |(_, step)| Some(*step) > last_needed)
            .for_each(|(goal, _)| meetings[goal] -= 1);
        run.moves.truncate(last_needed.unwrap_or(0));
        last_needed.is_some()
    });
    for run in &mut runs {
        run.needed_for =
            run.met.iter().map(|(goal, _)| *goal).filter(|goal| meetings[*goal] == 1).collect();
    }
    runs.reverse();
    runs
}

fn nearest_outputs(
    machine: &Machine,
    users: &[Vec<VariableId>],
    subjects: &indexmap::IndexSet<VariableId>,
) -> Vec<VariableId> {
    let (mut reached, mut outputs, mut next) = (subjects.clone(), Vec::new(), 0);
    while let Some(&id) = reached
        .get_index(next)
        .filter(|_| next < subjects.len() || outputs.len() < MOST_FINAL_EXPECTATIONS)
    {
        outputs.extend((machine[id].role == Role::Controlled).then_some(id));
        reached.extend(&users[id.index()]);
        next += 1;
    }
    outputs
}
