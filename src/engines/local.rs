//! Questions about one step from *any* state, reachable or not.

use rustc_hash::FxHashMap;

use super::formula::Encoding;
use super::prover::{Prover, obligations};
use super::{Options, Question, Reduction, Thresholds};
use crate::model::{Evaluator, Kind, Op, Predicate, Table, Term, VariableId};
use crate::sim::Machine;
use crate::sim::explain::{Grounds, Reading};
use crate::spec::TableKind;
use crate::system::{Frame, Mover, Slicing, System, TableShape, Transitions};
use crate::work::{Control, parallel_map};

/// A table that takes more than this to show free of faults is left to the search for them.
const CONFLICTS_PER_TABLE: u64 = 20_000;
const MOST_CHANGES_SHOWN: usize = 12;

/// Whether a goal is met by some step from some state that the assumptions allow.
#[derive(Clone, Debug)]
pub enum Possibility {
    Never,
    Possible(Example),
    Undecided,
}

/// Values that meet a goal, for the variables that were asked about.
#[derive(Clone, Debug, Default)]
pub struct Example {
    values: FxHashMap<VariableId, [i64; 2]>,
    elapsed: i64,
}

impl Example {
    /// The values in the step that `frame` takes from `state`.
    pub(super) fn of(
        transitions: &Transitions,
        state: &[i64],
        frame: &Frame,
        variables: &[VariableId],
    ) -> Example {
        let read = transitions.leaves(state, frame);
        let mut evaluator = Evaluator::default();
        let known = variables.iter().filter_map(|id| Some((*id, *transitions.values.get(id)?)));
        let values = known.map(|(id, it)| {
            (id, [it.now, it.next].map(|term| evaluator.value(&transitions.terms, term, &read)))
        });
        let waits = transitions.cases.get(frame.case).is_some_and(|case| case.mover == Mover::Time);
        Example { values: values.collect(), elapsed: if waits { frame.value } else { 0 } }
    }

    /// A variable that is not among them has its initial value, since nothing here reads it.
    pub fn read(&self, machine: &Machine, op: Op) -> i64 {
        let Some(id) = op.variable() else { return self.elapsed };
        match self.values.get(&id) {
            Some([_, new]) if op == Op::New(id) => *new,
            Some([old, _]) => *old,
            None => machine.initial()[id.index()],
        }
    }

    /// In the author's names: what `goal` reads, and some of `others` that change.
    pub(super) fn describe(
        &self,
        machine: &Machine,
        goal: Predicate,
        others: &[VariableId],
    ) -> String {
        let reading = |id| {
            let [old, new] = [Op::Old(id), Op::New(id)].map(|op| Some(self.read(machine, op)));
            (id, Reading { old, new })
        };
        let read = machine.terms.variables([goal.term]).into_iter().map(reading);
        let changed = others.iter().copied().map(reading).filter(|(_, it)| it.is_change());
        let readings = read.chain(changed.take(MOST_CHANGES_SHOWN)).collect();
        let elapsed = if self.elapsed > 0 { Some(self.elapsed) } else { None };
        Grounds { readings, elapsed }.describe(machine)
    }
}

/// Finds the condition tables that have no fault for any values of what they read.
pub fn shapes(
    machine: &Machine,
    wanted: impl Fn(VariableId) -> bool,
    control: &Control,
) -> Vec<TableShape> {
    let shape = |id: VariableId| match machine[id].definition() {
        Some(table) if wanted(id) && is_function(machine, table, control) => TableShape::Function,
        _ => TableShape::MayOverlap,
    };
    machine.ids().map(shape).collect()
}

fn is_function(machine: &Machine, table: &Table, control: &Control) -> bool {
    if table.kind != TableKind::Condition || !table.is_complete {
        return false;
    }
    let faults = Kind::FAULTS.map(|kind| table.fault(kind).term);
    if faults.iter().all(|fault| *fault == Term::FALSE) {
        return true;
    }
    let terms = &machine.terms;
    Encoding::for_terms(terms, terms.cone(faults), &Thresholds::TUNED).solve(control, |formula| {
        let faults = faults.map(|fault| formula.bit(terms, fault));
        formula.limit_conflicts(CONFLICTS_PER_TABLE);
        formula.can_meet_any(faults) == Some(false)
    })
}

/// The whole system of a question, with the shapes of its tables.
pub(super) fn system(question: &Question, options: &Options, control: &Control) -> System {
    let mut system = System::new(&question.machine);
    system.start = question.start.clone();
    if !options.uses(Reduction::Functions) {
        return system;
    }
    if !question.shapes.is_empty() {
        return system.with_shapes(&question.shapes);
    }
    let roots = question.goals.iter().flat_map(|goal| goal.roots(&question.machine));
    let slice = system.sliced(roots, Slicing::Loose);
    system.with_shapes(&shapes(&question.machine, |id| slice.contains(id), control))
}

/// Decides, for each goal, whether it can be met at all. An example gives values to the variables
/// that `shown` lists for its goal.
pub fn possibilities(
    question: &Question,
    options: &Options,
    control: &Control,
    shown: impl Fn(usize) -> Vec<VariableId> + Sync,
) -> Vec<Possibility> {
    let goals: Vec<_> = question.goals.iter().filter_map(|goal| goal.predicate()).collect();
    let mut found = vec![Possibility::Never; goals.len()];
    if goals.iter().all(|goal| goal.term == Term::FALSE) {
        return found;
    }
    let roots = goals.iter().map(|goal| goal.term);
    let slice = system(question, options, control).sliced(roots, Slicing::Loose);
    let mut transitions = Transitions::new(&slice, &goals);
    let steps: Vec<_> = transitions
        .targets
        .iter()
        .map(|goal| if goal.state.is_some() { Term::FALSE } else { goal.step })
        .collect();
    let Some((prover, split)) = Prover::new(&mut transitions, &steps, &options.thresholds, control)
    else {
        return vec![Possibility::Undecided; goals.len()];
    };
    let states = transitions
        .targets
        .iter()
        .enumerate()
        .filter_map(|(index, goal)| Some((index, goal.state?)));
    let mut lists = obligations(&split, steps.len());
    lists.push((None, states.filter(|(_, term)| *term != Term::FALSE).collect()));
    let tasks: Vec<_> = lists
        .iter()
        .flat_map(|(case, list)| {
            list.chunks(options.thresholds.goals_per_solver).map(|it| (*case, it))
        })
        .collect();

    let is_found: Vec<_> = goals.iter().map(|_| std::sync::OnceLock::new()).collect();
    let undecided = parallel_map(options.threads, &tasks, |&(case, list)| {
        if control.is_over() {
            return list.iter().map(|(goal, _)| *goal).collect();
        }
        prover.ask(&transitions, case, control, |query| {
            let open = list.iter().filter(|(goal, _)| is_found[*goal].get().is_none());
            let mut open: Vec<_> = open.map(|&(goal, term)| (goal, query.bit(term))).collect();
            while !open.is_empty() && !control.is_over() {
                match query.can_meet_any(open.iter().map(|(_, bit)| *bit)) {
                    Some(true) => {
                        let (state, frame) = query.solution();
                        for (goal, _) in open.extract_if(.., |(_, bit)| query.formula.is_set(*bit))
                        {
                            is_found[goal].get_or_init(|| {
                                Example::of(&transitions, &state, &frame, &shown(goal))
                            });
                        }
                    }
                    Some(false) => open.clear(),
                    None => break,
                }
            }
            open.into_iter().map(|(goal, _)| goal).collect::<Vec<_>>()
        })
    });
    for goal in undecided.into_iter().flatten() {
        found[goal] = Possibility::Undecided;
    }
    for (goal, example) in is_found.into_iter().enumerate() {
        if let Some(example) = example.into_inner() {
            found[goal] = Possibility::Possible(example);
        }
    }
    found
}
