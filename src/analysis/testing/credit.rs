//! Which goals a run meets, at a cost that follows what the run changes.

use crate::model::{Evaluator, Op, Predicate, VariableId};
use crate::sim::{Input, Machine, Trace, at_rest};
use crate::work::Control;

pub struct Credit {
    goals: Vec<Predicate>,
    /// For each variable, the goals that read it; last, those that see time pass.
    readers: Vec<Vec<usize>>,
    /// The goals that hold in the initial state, or over a step there that moves nothing of theirs.
    met_at_rest: Vec<usize>,
}

impl Credit {
    /// If `control` ends it early, the later goals are never credited.
    pub fn new(machine: &Machine, goals: &[Predicate], control: &Control) -> Credit {
        let terms = &machine.terms;
        let mut readers = vec![Vec::new(); machine.variables.len() + 1];
        for (index, goal) in goals.iter().enumerate().take_while(|_| !control.is_over()) {
            let mut read = Vec::new();
            for op in terms.cone([goal.term]).into_iter().map(|term| terms.op(term)) {
                read.extend(op.variable().map(VariableId::index));
                if let Op::Elapsed | Op::Reached(_) = op {
                    read.push(machine.variables.len());
                }
            }
            read.sort_unstable();
            read.dedup();
            for position in read {
                readers[position].push(index);
            }
        }
        let (mut evaluator, read) = (Evaluator::default(), at_rest(machine.initial()));
        let met_at_rest =
            (0..goals.len()).filter(|it| evaluator.holds(terms, goals[*it].term, &read));
        Credit { met_at_rest: met_at_rest.collect(), goals: goals.to_vec(), readers }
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
        let (mut is_met, mut evaluator) = (vec![false; self.goals.len()], Evaluator::default());
        met.iter().for_each(|(goal, _)| is_met[*goal] = true);
        let mut tried_at = vec![usize::MAX; self.goals.len()];
        let terms = &trace.machine().terms;
        for step in first..=trace.last() {
            // A goal's truth can differ from the last step's only if this step or that one touches it.
            let mut suspects: Vec<_> =
                touched(step).chain(touched(step.saturating_sub(1))).collect();
            if step <= 1 {
                suspects.extend(&self.met_at_rest);
            }
            suspects.retain(|goal| {
                !is_met[*goal] && std::mem::replace(&mut tried_at[*goal], step) != step
            });
            for two_state in [false, true].into_iter().filter(|two_state| step > 0 || !two_state) {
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
