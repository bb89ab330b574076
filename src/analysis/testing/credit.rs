//! Which goals a run meets, at a cost that follows what the run changes.

use crate::model::{Evaluator, Op, Predicate, Term, VariableId};
use crate::sim::{Input, Machine, Trace, at_rest};
use crate::work::Control;

/// A goal that reads more than this is not filed under each, but tried on every step.
const MOST_READ: usize = 1000;

/// Goals, filed under what they read.
pub struct Credit {
    goals: Vec<Predicate>,
    /// For each variable, the goals that read it; last, those that see time pass.
    readers: Vec<Vec<usize>>,
    wide_goals: Vec<usize>,
    /// The goals that hold in the initial state, or over a step there that moves nothing of theirs.
    met_at_rest: Vec<usize>,
}

impl Credit {
    /// If `control` ends it early, the later goals are never credited.
    pub fn new(machine: &Machine, goals: &[Predicate], control: &Control) -> Credit {
        let terms = &machine.terms;
        let mut readers = vec![Vec::new(); machine.variables.len() + 1];
        let mut wide_goals = Vec::new();
        let mut last_goal_with = vec![usize::MAX; terms.count()];
        for (index, goal) in goals.iter().enumerate() {
            if control.is_over() {
                break;
            }
            let mut read = Vec::new();
            let mut pending: Vec<Term> = vec![goal.term];
            while read.len() <= MOST_READ
                && let Some(term) = pending.pop()
            {
                if last_goal_with[term.index()] == index {
                    continue;
                }
                last_goal_with[term.index()] = index;
                pending.extend(terms.operands(term));
                read.extend(terms.op(term).variable().map(VariableId::index));
                if let Op::Elapsed | Op::Reached(_) = terms.op(term) {
                    read.push(machine.variables.len());
                }
            }
            if read.len() > MOST_READ {
                wide_goals.push(index);
                continue;
            }
            read.sort_unstable();
            read.dedup();
            for position in read {
                readers[position].push(index);
            }
        }
        let mut evaluator = Evaluator::default();
        let read = at_rest(machine.initial());
        let met_at_rest =
            (0..goals.len()).filter(|it| evaluator.holds(terms, goals[*it].term, &read));
        Credit { met_at_rest: met_at_rest.collect(), goals: goals.to_vec(), readers, wide_goals }
    }

    pub fn readers(&self, variable: VariableId) -> &[usize] {
        &self.readers[variable.index()]
    }

    /// Each goal that the run meets, with the first step that does.
    pub fn of(&self, trace: &Trace) -> Vec<(usize, usize)> {
        let mut met = Vec::new();
        self.add(trace, 0, &mut met);
        met
    }

    /// Adds to `met` what the steps from `first` on meet.
    pub fn add(&self, trace: &Trace, first: usize, met: &mut Vec<(usize, usize)>) {
        let touched = |step: usize| {
            let step = &trace.steps()[step];
            let time = if let Some(Input::Wait(_)) = step.input {
                Some(self.readers.len() - 1)
            } else {
                None
            };
            step.changes
                .iter()
                .map(|change| change.variable.index())
                .chain(time)
                .flat_map(|it| &self.readers[it])
                .copied()
        };
        let mut is_met = vec![false; self.goals.len()];
        let mut evaluator = Evaluator::default();
        for (goal, _) in met.iter() {
            is_met[*goal] = true;
        }
        let mut tried_at = vec![usize::MAX; self.goals.len()];
        let terms = &trace.machine().terms;
        for step in first..=trace.last() {
            // A goal's truth can differ from the last step's only if this step or that one touches it.
            let mut suspects: Vec<_> =
                touched(step).chain(touched(step.saturating_sub(1))).collect();
            suspects.extend(&self.wide_goals);
            if step <= 1 {
                suspects.extend(&self.met_at_rest);
                let machine = trace.machine();
                let set = machine
                    .declared()
                    .filter(|id| trace.value(*id, 0) != machine.initial()[id.index()]);
                suspects.extend(set.flat_map(|id| self.readers(id)));
            }
            suspects.retain(|goal| {
                !is_met[*goal] && std::mem::replace(&mut tried_at[*goal], step) != step
            });
            let readings: &[bool] = if step == 0 { &[false] } else { &[false, true] };
            for &two_state in readings {
                evaluator.forget();
                let read = trace.leaves(step, two_state);
                for &goal in
                    suspects.iter().filter(|goal| self.goals[**goal].two_state == two_state)
                {
                    is_met[goal] = evaluator.holds(terms, self.goals[goal].term, &read);
                    if is_met[goal] {
                        met.push((goal, step));
                    }
                }
            }
        }
    }
}
