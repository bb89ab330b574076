//! Which goals a run meets, at a cost that follows what the run changes.

use crate::model::{Evaluator, Model, Op, Predicate, VariableId};
use crate::sim::{Input, Machine, Trace};

pub struct Credit {
    goals: Vec<Predicate>,
    /// For each variable, the goals that read it; last, those that see time pass.
    readers: Vec<Vec<usize>>,
    /// The goals that hold in the initial state, or over a step there that moves nothing of theirs.
    met_at_rest: Vec<usize>,
}

impl Credit {
    pub fn new(machine: &Machine, goals: &[Predicate]) -> Credit {
        let model: &Model = machine;
        let mut readers = vec![Vec::new(); model.variables.len() + 1];
        for (index, goal) in goals.iter().enumerate() {
            model
                .terms
                .variables([goal.term])
                .iter()
                .for_each(|id| readers[id.index()].push(index));
            if model
                .terms
                .cone([goal.term])
                .iter()
                .any(|it| matches!(model.terms.op(*it), Op::Elapsed | Op::Reached(_)))
            {
                readers[model.variables.len()].push(index);
            }
        }
        let (mut evaluator, read) = (Evaluator::default(), |op: Op| {
            op.variable().map_or(0, |id| machine.initial()[id.index()])
        });
        let met_at_rest = (0..goals.len())
            .filter(|it| evaluator.holds(&model.terms, goals[*it].term, &read))
            .collect();
        Credit { goals: goals.to_vec(), readers, met_at_rest }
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
            let time = matches!(step.input, Some(Input::Wait(_))).then_some(self.readers.len() - 1);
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
            let resting = self.met_at_rest.iter().copied().filter(|_| step <= 1);
            let mut suspects: Vec<_> =
                touched(step).chain(touched(step.saturating_sub(1))).chain(resting).collect();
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
                    met.extend(is_met[goal].then_some((goal, step)));
                }
            }
        }
    }
}
