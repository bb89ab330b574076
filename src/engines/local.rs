//! Questions about one step from *any* state, asked of small solvers, one input at a time.
//!
//! A query leaves out the constraints and facts that do not touch it. That only adds steps, so what
//! it rules out is impossible; what it finds may not be reachable.

use rustc_hash::{FxHashMap, FxHashSet};

use super::sat::Solver;
use super::{Options, Question, Reduction, Thresholds, bdd};
use crate::circuit::{Bit, Blaster, decode};
use crate::model::{Evaluator, Kind, Op, Predicate, Table, Term, VariableId};
use crate::sim::Machine;
use crate::sim::explain::{Grounds, Reading};
use crate::spec::TableKind;
use crate::system::{Frame, Mover, Slicing, Split, System, TableShape, Transitions};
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
    let mut blaster = Blaster::default();
    let faults = faults.map(|fault| blaster.bit(&machine.terms, fault));
    let mut solver = Solver::new(control);
    solver.require_any(&blaster.aig, faults);
    for (_, in_range) in &blaster.leaves {
        solver.require(&blaster.aig, *in_range);
    }
    solver.limit_conflicts(CONFLICTS_PER_TABLE);
    solver.solve(&[]) == Some(false)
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
    let roots = question.goals.iter().flat_map(|goal| goal.roots(&system.fairness));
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
    let Some((prover, split)) = Prover::new(&mut transitions, &steps, control) else {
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
        let mut query = prover.query(&transitions, case, control);
        if query.decouple_clocks(&options.thresholds) {
            let bits: Vec<_> = list.iter().map(|(_, term)| query.bit(*term)).collect();
            if query.can_meet_any(bits) == Some(false) {
                return Vec::new();
            }
            query = prover.query(&transitions, case, control);
        }
        let open = list.iter().filter(|(goal, _)| is_found[*goal].get().is_none());
        let mut open: Vec<_> = open.map(|&(goal, term)| (goal, query.bit(term))).collect();
        while !open.is_empty() && !control.is_over() {
            match query.can_meet_any(open.iter().map(|(_, bit)| *bit)) {
                Some(true) => {
                    let (state, frame) = query.solution();
                    for (goal, _) in open.extract_if(.., |(_, bit)| query.solver.is_set(*bit)) {
                        is_found[goal].get_or_init(|| {
                            Example::of(&transitions, &state, &frame, &shown(goal))
                        });
                    }
                }
                Some(false) => open.clear(),
                None => break,
            }
        }
        open.into_iter().map(|(goal, _)| goal).collect()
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

/// A case, or `None` for every case that leaves the terms at rest, with what must be false there.
pub(super) type Obligations = (Option<usize>, Vec<(usize, Term)>);

/// What it takes to show that no step makes any of the first `count` split terms true.
pub(super) fn obligations(split: &Split, count: usize) -> Vec<Obligations> {
    let mut cases_moving = vec![0; count];
    let mut lists: Vec<Obligations> = Vec::new();
    for (case, moved) in split.moved.iter().enumerate() {
        let own = moved.iter().copied().take_while(|(position, _)| *position < count);
        for (position, _) in own.clone() {
            cases_moving[position] += 1;
        }
        lists.push((Some(case), own.filter(|(_, term)| *term != Term::FALSE).collect()));
    }
    let rests = |&(position, term): &(usize, Term)| {
        term != Term::FALSE && cases_moving[position] < split.moved.len()
    };
    lists.push((
        None,
        split.at_rest.iter().copied().enumerate().take(count).filter(rests).collect(),
    ));
    lists
}

/// A system's constraints and facts, filed so that a query takes only those that touch it.
pub(super) struct Prover {
    /// For each case, the constraints that always apply, and those of each clock.
    constraints: Vec<FxHashMap<Option<VariableId>, Vec<Term>>>,
    facts: FxHashMap<VariableId, Vec<Term>>,
}

impl Prover {
    /// Also splits `roots`, which come first in the result. `None` if they cannot be split.
    pub fn new(
        transitions: &mut Transitions,
        roots: &[Term],
        control: &Control,
    ) -> Option<(Prover, Split)> {
        let all: Vec<_> =
            roots.iter().copied().chain(transitions.constraints.iter().map(|it| it.term)).collect();
        let split = Split::new(transitions, &all, control)?;
        let fact_terms: FxHashSet<_> = transitions.facts.iter().map(|fact| fact.term).collect();
        let restless = (roots.len()..all.len()).filter(|it| {
            split.at_rest[*it] != Term::TRUE && !fact_terms.contains(&split.at_rest[*it])
        });
        let restless: Vec<_> = restless.collect();
        let constraints = split.moved.iter().enumerate().map(|(case, moved)| {
            let mut by_owner = FxHashMap::<_, Vec<_>>::default();
            let moved = moved.iter().map(|(position, _)| *position).filter(|it| *it >= roots.len());
            for position in moved.chain(restless.iter().copied()) {
                by_owner
                    .entry(transitions.constraints[position - roots.len()].owner)
                    .or_default()
                    .push(split.under(case, position));
            }
            by_owner
        });
        let mut facts = FxHashMap::<_, Vec<_>>::default();
        for fact in &transitions.facts {
            let readers = fact
                .owner
                .map_or_else(|| transitions.terms.variables([fact.term]), |owner| vec![owner]);
            for id in readers {
                facts.entry(id).or_default().push(fact.term);
            }
        }
        Some((Prover { constraints: constraints.collect(), facts }, split))
    }

    pub fn query<'a>(
        &'a self,
        transitions: &'a Transitions,
        case: Option<usize>,
        control: &Control,
    ) -> Query<'a> {
        let blaster = Blaster::default();
        let solver = Solver::new(control);
        let mut query = Query {
            prover: self,
            transitions,
            case,
            blaster,
            solver,
            leaves_seen: 0,
            required: Vec::new(),
        };
        for term in self.constraints_of(case, None) {
            query.assume(term);
        }
        query
    }

    fn constraints_of(
        &self,
        case: Option<usize>,
        owner: Option<VariableId>,
    ) -> impl Iterator<Item = Term> {
        case.and_then(|case| self.constraints[case].get(&owner)).into_iter().flatten().copied()
    }
}

/// A solver for one case, which loads only what its questions read.
pub(super) struct Query<'a> {
    prover: &'a Prover,
    transitions: &'a Transitions,
    case: Option<usize>,
    pub blaster: Blaster,
    pub solver: Solver,
    leaves_seen: usize,
    required: Vec<smallvec::SmallVec<[Bit; 2]>>,
}

impl Query<'_> {
    /// Forgets that all clocks advance by the same amount, which saves an adder for each. That only
    /// adds steps, and few proofs need it. Says whether there was anything to forget.
    pub fn decouple_clocks(&mut self, thresholds: &Thresholds) -> bool {
        let case = self
            .case
            .map(|case| self.transitions.cases[case])
            .filter(|case| case.mover == Mover::Time);
        let is_wide =
            |amount: &Term| self.transitions.terms.bounds(*amount).count() > thresholds.few_amounts;
        self.blaster.decoupled = case.and_then(|case| case.value).filter(is_wide);
        self.blaster.decoupled.is_some()
    }

    /// Whether decision diagrams show that `bit` cannot hold. They do in moments what takes a SAT
    /// solver seconds: relating sums and comparisons of a few wide numbers.
    pub fn diagrams_rule_out(&mut self, bit: Bit, control: &Control) -> bool {
        self.load_facts();
        let terms: Vec<_> = self.blaster.terms().collect();
        bdd::rules_out(&self.transitions.terms, &terms, &self.blaster, bit, &self.required, control)
    }

    pub fn has_wide_sums(&self, thresholds: &Thresholds) -> bool {
        let terms = &self.transitions.terms;
        let is_decoupled = |sum: Term| {
            self.blaster.decoupled.is_some_and(|amount| terms.operands(sum).contains(&amount))
        };
        self.blaster.terms().any(|term| {
            terms.op(term) == Op::Add
                && terms.bounds(term).count() > thresholds.wide_sum
                && !is_decoupled(term)
        })
    }

    pub fn bit(&mut self, term: Term) -> Bit {
        self.blaster.bit(&self.transitions.terms, term)
    }

    pub fn require_any(&mut self, bits: impl IntoIterator<Item = Bit>) {
        let clause: smallvec::SmallVec<[Bit; 2]> = bits.into_iter().collect();
        self.solver.require_any(&self.blaster.aig, clause.iter().copied());
        self.required.push(clause);
    }

    /// The registers that the query reads so far, with what is known of them brought in.
    pub fn registers(&mut self) -> Vec<VariableId> {
        self.load_facts();
        self.blaster
            .leaves
            .iter()
            .filter_map(|(leaf, _)| self.transitions.terms.op(*leaf).variable())
            .collect()
    }

    /// `None` if the solver gave up.
    pub fn can_meet_any(&mut self, bits: impl IntoIterator<Item = Bit>) -> Option<bool> {
        self.load_facts();
        let bits = bits.into_iter().filter(|bit| *bit != Bit::FALSE);
        let clause: Vec<_> = bits.map(|bit| self.solver.literal(&self.blaster.aig, bit)).collect();
        if clause.is_empty() { Some(false) } else { self.solver.solve_with(clause, &[]) }
    }

    /// The state and the frame of the last solution. What the query does not read is as at the start.
    pub fn solution(&self) -> (Vec<i64>, Frame) {
        let value =
            |term| self.blaster.known(term).map(|word| decode(word, |bit| self.solver.is_set(bit)));
        let state = self
            .transitions
            .registers
            .values()
            .map(|register| value(register.now).unwrap_or(register.start));
        let input = self.case.and_then(|case| self.transitions.cases[case].value);
        let frame = Frame {
            case: self.case.unwrap_or(usize::MAX),
            value: input
                .map_or(0, |term| value(term).unwrap_or(self.transitions.terms.bounds(term).low)),
            picks: self
                .transitions
                .choices
                .iter()
                .map(|choice| value(choice.pick).unwrap_or(0))
                .collect(),
        };
        (state.collect(), frame)
    }

    fn assume(&mut self, term: Term) {
        let bit = self.bit(term);
        self.require_any([bit]);
    }

    fn load_facts(&mut self) {
        while let Some(&(leaf, in_range)) = self.blaster.leaves.get(self.leaves_seen) {
            self.leaves_seen += 1;
            self.require_any([in_range]);
            if let Some(id) = self.transitions.terms.op(leaf).variable() {
                let prover = self.prover;
                let facts = prover.facts.get(&id).into_iter().flatten().copied();
                for term in facts.chain(prover.constraints_of(self.case, Some(id))) {
                    self.assume(term);
                }
            }
        }
    }
}
