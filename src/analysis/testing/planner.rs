//! Makes a few short tests out of the runs that reach each goal.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::credit::Credit;
use crate::engines::{Outcome, Question, Replayer};
use crate::model::{Predicate, Role};
use crate::sim::{Interpreter, Move, Repertoire, Trace};
use crate::system::{Slicing, System};
use crate::work::Control;

/// A test goes on to other obligations while one is this close, which saves making its way there
/// again; but not for so long that it stops being a short story.
const FURTHEST_DETOUR: usize = 3;
const LONGEST_EXTENSION: usize = 40;
/// The steps that all such searches may try, which keeps them a small part of a large job.
const DETOUR_BUDGET: usize = 400_000;
const DETOUR_BUDGET_PER_GOAL: usize = 200;
/// A variable that more obligations read than this does not make them neighbours.
const MOST_NEARBY: usize = 300;
const MOST_STATES_SCOUTED: usize = 400;
/// A step costs one more unit of the budget for each so many variables of its slice.
const VARIABLES_PER_UNIT: usize = 50;

/// `outcomes` are those of `goals`, which are the question's.
pub fn plan(
    question: &Question,
    goals: &[Predicate],
    outcomes: &[Outcome],
    control: &Control,
) -> Vec<Candidate> {
    let machine = &question.machine;
    let mut planner = Planner {
        question,
        goals,
        system: System::new(machine),
        control,
        credit: Credit::new(machine, goals, control),
        repertoire: Repertoire::new(machine),
        replayer: Replayer::new(machine, &question.start),
        scout: Interpreter::new(machine),
        is_wanted: outcomes.iter().map(|outcome| outcome.is_reachable() != Some(false)).collect(),
        budget: DETOUR_BUDGET.max(DETOUR_BUDGET_PER_GOAL * goals.len()),
    };
    without_redundancy(planner.runs(outcomes), goals.len())
}

/// A run that may become a test.
pub struct Candidate {
    /// The state before the first move, unless that is the initial one.
    pub start: Option<Arc<[i64]>>,
    pub moves: Vec<Move>,
    /// Each goal that it meets, with the first step that does.
    pub met: Vec<(usize, usize)>,
    /// The goals that no other run meets.
    pub needed_for: Vec<usize>,
}

struct Planner<'a> {
    question: &'a Question,
    goals: &'a [Predicate],
    system: System,
    control: &'a Control,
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
    fn runs(&mut self, outcomes: &[Outcome]) -> Vec<Candidate> {
        let mut traces: Vec<_> = outcomes
            .iter()
            .enumerate()
            .filter_map(|(goal, outcome)| Some((goal, outcome.run()?)))
            .collect();
        traces.sort_by_key(|(_, run)| std::cmp::Reverse(run.moves.len()));
        let mut runs = Vec::new();
        for (goal, run) in traces {
            if !self.is_wanted[goal] || self.control.is_over() {
                continue;
            }
            let predicate = self.goals[goal];
            let run = self.replayer.shrink(run.clone(), predicate, self.control);
            let mut trace = run.trace().expect("a replayed run");
            let mut met = Vec::new();
            let length = trace.last();
            let mut credited = 0;
            loop {
                self.credit.add(&trace, credited, &mut met);
                for (goal, _) in met.iter() {
                    self.is_wanted[*goal] = false;
                }
                credited = trace.last() + 1;
                if trace.last() >= length + LONGEST_EXTENSION {
                    break;
                }
                for step in self.detour(&mut trace, predicate).unwrap_or_default() {
                    // What the scout left out may refuse a step, and the detour then ends there.
                    if trace.apply(&step).is_err() {
                        break;
                    }
                }
                if trace.last() < credited {
                    break;
                }
            }
            runs.push(Candidate {
                start: run.start,
                moves: trace.moves(),
                met,
                needed_for: Vec::new(),
            });
        }
        runs
    }

    /// The fewest steps from the end of a run to a wanted goal on the same variables as `topic`.
    fn detour(&mut self, trace: &mut Trace, topic: Predicate) -> Option<Vec<Move>> {
        let machine = &self.question.machine;
        let goals = self.goals;
        if self.budget == 0 || self.control.is_over() {
            return None;
        }
        let mut variables = machine.influence([topic.term]).variables;
        variables.sort_unstable();
        let nearby = variables
            .iter()
            .map(|id| self.credit.readers(*id))
            .filter(|readers| readers.len() <= MOST_NEARBY)
            .flatten()
            .copied()
            .filter(|goal| self.is_wanted[*goal]);
        let nearby: Vec<_> =
            nearby.collect::<indexmap::IndexSet<_>>().into_iter().take(MOST_NEARBY).collect();
        if nearby.is_empty() {
            return None;
        }
        let inputs =
            variables.iter().copied().filter(|id| machine[*id].role == Role::Monitored).map(Some);
        let mut inputs: Vec<_> = inputs.collect();
        if machine.is_timed() {
            inputs.push(None);
        }
        let watched = nearby.iter().map(|goal| goals[*goal].term).chain([topic.term]);
        let slice = self.system.sliced(watched, Slicing::Loose);
        let interpreter = &mut self.scout;
        interpreter.focus(&slice.variables, &slice.assumptions());
        let end = trace.interpreter().snapshot();
        let mut queue = VecDeque::from([(end, Vec::new())]);
        let mut seen = FxHashSet::default();
        while let Some((state, path)) = queue.pop_front()
            && seen.len() < MOST_STATES_SCOUTED
        {
            interpreter.restore(&state);
            for input in inputs
                .iter()
                .flat_map(|input| self.repertoire.moves(interpreter, *input))
                .collect::<Vec<_>>()
            {
                self.budget =
                    self.budget.saturating_sub(1 + slice.variables.len() / VARIABLES_PER_UNIT);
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
fn without_redundancy(mut runs: Vec<Candidate>, goals: usize) -> Vec<Candidate> {
    let mut meetings = vec![0; goals];
    for (goal, _) in runs.iter().flat_map(|run| &run.met) {
        meetings[*goal] += 1;
    }
    runs.sort_by_key(|run| std::cmp::Reverse(run.moves.len()));
    runs.retain_mut(|run| {
        let last_needed =
            run.met.iter().filter(|(goal, _)| meetings[*goal] == 1).map(|(_, step)| *step).max();
        for (goal, _) in run.met.extract_if(.., |(_, step)| Some(*step) > last_needed) {
            meetings[goal] -= 1;
        }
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
