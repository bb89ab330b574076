//! Questions about one step from *any* state, asked of small solvers, one input at a time.

use rustc_hash::{FxHashMap, FxHashSet};

use super::sat::Solver;
use super::{Control, Options, Question, Reduction, bdd, parallel_map};
use crate::circuit::{Bit, Blaster, decode};
use crate::model::{Evaluator, Kind, Op, Term, VariableId};
use crate::sim::Machine;
use crate::spec::TableKind;
use crate::system::{Frame, Mover, Setting, Slice, Slicing, Split, System, TableShape};

/// How many goals share a solver. More share more gates; fewer keep each solution small.
const GOALS_PER_SOLVER: usize = 24;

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
        system: &System,
        state: &[i64],
        frame: &Frame,
        variables: &[VariableId],
    ) -> Example {
        let (read, mut evaluator) = (system.leaves(state, frame), Evaluator::default());
        let known = variables.iter().filter_map(|id| Some((*id, *system.values.get(id)?)));
        let values = known
            .map(|(id, terms)| (id, terms.map(|term| evaluator.value(&system.terms, term, &read))));
        let waits = system.cases.get(frame.case).is_some_and(|case| case.mover == Mover::Time);
        Example { values: values.collect(), elapsed: if waits { frame.value } else { 0 } }
    }

    pub fn read(&self, op: Op) -> i64 {
        let value =
            |id, state: usize| self.values.get(&id).map_or(0, |values: &[i64; 2]| values[state]);
        match op {
            Op::Old(id) => value(id, 0),
            Op::New(id) => value(id, 1),
            _ => self.elapsed,
        }
    }
}

/// Finds the condition tables that have no fault for any values of what they read.
pub fn shapes(
    machine: &Machine,
    wanted: impl Fn(VariableId) -> bool,
    control: &Control,
) -> Vec<TableShape> {
    let shape = |id: VariableId| {
        let is_candidate =
            |table: &&crate::model::Table| table.kind == TableKind::Condition && table.is_complete;
        let table = machine[id].definition().filter(is_candidate).filter(|_| wanted(id))?;
        let faults = Kind::FAULTS.map(|kind| table.fault(kind).term);
        if faults.iter().all(|fault| *fault == Term::FALSE) {
            return Some(TableShape::Function);
        }
        let (mut blaster, mut solver) = (Blaster::default(), Solver::new(control));
        let faults = faults.map(|fault| blaster.bit(&machine.terms, fault));
        solver.require_any(&blaster.aig, faults);
        blaster.leaves.iter().for_each(|(_, in_range)| solver.require(&blaster.aig, *in_range));
        solver.limit_conflicts(20_000);
        (solver.solve(&[]) == Some(false)).then_some(TableShape::Function)
    };
    machine.ids().map(|id| shape(id).unwrap_or_default()).collect()
}

pub(super) fn setting(question: &Question, options: &Options, control: &Control) -> Setting {
    let machine = &question.machine;
    let mut shapes = question.shapes.clone();
    if shapes.is_empty() {
        let slice =
            Slice::new(machine, question.goals.iter().map(|goal| goal.term), Slicing::Loose);
        shapes = self::shapes(machine, |id| slice.contains(id), control);
    }
    shapes.resize(machine.variables.len(), TableShape::default());
    if !options.uses(Reduction::Functions) {
        shapes.fill(TableShape::MayOverlap);
    }
    Setting { start: question.start.clone(), caps: machine.caps(machine.terms.all()), shapes }
}

/// Decides, for each goal, whether it can be met at all. An example gives values to the variables
/// that `shown` lists for its goal.
pub fn possibilities(
    question: &Question,
    options: &Options,
    control: &Control,
    shown: impl Fn(usize) -> Vec<VariableId> + Sync,
) -> Vec<Possibility> {
    let (machine, goals) = (&question.machine, &question.goals);
    let mut found = vec![Possibility::Never; goals.len()];
    if goals.iter().all(|goal| goal.term == Term::FALSE) {
        return found;
    }
    let slice = Slice::new(machine, goals.iter().map(|goal| goal.term), Slicing::Loose);
    let mut system = System::new(machine, &setting(question, options, control), &slice, goals);
    let steps: Vec<_> = system
        .goals
        .iter()
        .map(|goal| if goal.state.is_some() { Term::FALSE } else { goal.step })
        .collect();
    let (prover, split) = Prover::new(&mut system, &steps);
    let states =
        system.goals.iter().enumerate().filter_map(|(index, goal)| Some((index, goal.state?)));
    let mut lists = obligations(&split, steps.len());
    lists.push((None, states.filter(|(_, term)| *term != Term::FALSE).collect()));
    let tasks: Vec<_> = lists
        .iter()
        .flat_map(|(case, list)| list.chunks(GOALS_PER_SOLVER).map(|it| (*case, it)))
        .collect();

    let is_found: Vec<_> = goals.iter().map(|_| std::sync::OnceLock::new()).collect();
    let undecided = parallel_map(options.threads, &tasks, |&(case, list)| {
        let mut query = prover.query(&system, case, control);
        if query.blur_time() {
            let bits: Vec<_> = list.iter().map(|(_, term)| query.bit(*term)).collect();
            if query.can_meet_any(bits) == Some(false) {
                return Vec::new();
            }
            query = prover.query(&system, case, control);
        }
        let open = list.iter().filter(|(goal, _)| is_found[*goal].get().is_none());
        let mut open: Vec<_> = open.map(|&(goal, term)| (goal, query.bit(term))).collect();
        while !open.is_empty() {
            match query
                .can_meet_any(open.iter().map(|(_, bit)| *bit))
                .filter(|_| !control.is_over())
            {
                Some(true) => {
                    let (state, frame) = query.solution();
                    for (goal, _) in open.extract_if(.., |(_, bit)| query.solver.is_set(*bit)) {
                        is_found[goal]
                            .get_or_init(|| Example::of(&system, &state, &frame, &shown(goal)));
                    }
                }
                Some(false) => open.clear(),
                None => break,
            }
        }
        open
    });
    undecided.iter().flatten().for_each(|(goal, _)| found[*goal] = Possibility::Undecided);
    for (goal, example) in is_found.into_iter().enumerate() {
        example
            .into_inner()
            .into_iter()
            .for_each(|example| found[goal] = Possibility::Possible(example));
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
        let own = own.inspect(|(position, _)| cases_moving[*position] += 1);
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
    /// Also splits `roots`, which come first in the result.
    pub fn new(system: &mut System, roots: &[Term]) -> (Prover, Split) {
        let all: Vec<_> =
            roots.iter().copied().chain(system.constraints.iter().map(|it| it.term)).collect();
        let split = Split::new(system, &all);
        let fact_terms: FxHashSet<_> = system.facts.iter().map(|fact| fact.term).collect();
        let restless = (roots.len()..all.len()).filter(|it| {
            split.at_rest[*it] != Term::TRUE && !fact_terms.contains(&split.at_rest[*it])
        });
        let restless: Vec<_> = restless.collect();
        let constraints = split.moved.iter().enumerate().map(|(case, moved)| {
            let mut by_owner = FxHashMap::<_, Vec<_>>::default();
            let moved = moved.iter().map(|(position, _)| *position).filter(|it| *it >= roots.len());
            for position in moved.chain(restless.iter().copied()) {
                by_owner
                    .entry(system.constraints[position - roots.len()].owner)
                    .or_default()
                    .push(split.under(case, position));
            }
            by_owner
        });
        let mut facts = FxHashMap::<_, Vec<_>>::default();
        for fact in &system.facts {
            let readers =
                fact.owner.map_or_else(|| system.terms.variables([fact.term]), |owner| vec![owner]);
            readers.into_iter().for_each(|id| facts.entry(id).or_default().push(fact.term));
        }
        (Prover { constraints: constraints.collect(), facts }, split)
    }

    pub fn query<'a>(
        &'a self,
        system: &'a System,
        case: Option<usize>,
        control: &Control,
    ) -> Query<'a> {
        let (blaster, solver) = (Blaster::default(), Solver::new(control));
        let mut query = Query {
            prover: self,
            system,
            case,
            blaster,
            solver,
            leaves_seen: 0,
            required: Vec::new(),
        };
        self.constraints_of(case, None).for_each(|term| query.assume(term));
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

pub(super) struct Query<'a> {
    prover: &'a Prover,
    system: &'a System,
    case: Option<usize>,
    pub blaster: Blaster,
    pub solver: Solver,
    leaves_seen: usize,
    required: Vec<smallvec::SmallVec<[Bit; 2]>>,
}

impl Query<'_> {
    /// Forgets that all clocks advance by the same amount, which saves an adder for each. That only
    /// adds steps, and few proofs need it. Says whether there was anything to forget.
    pub fn blur_time(&mut self) -> bool {
        let case =
            self.case.map(|case| self.system.cases[case]).filter(|case| case.mover == Mover::Time);
        let is_wide = |amount: &Term| self.system.terms.bounds(*amount).count() > 32;
        self.blaster.blurred = case.and_then(|case| case.value).filter(is_wide);
        self.blaster.blurred.is_some()
    }

    /// Whether decision diagrams show that `bit` cannot hold. They do in moments what takes a SAT
    /// solver seconds: relating sums and comparisons of a few wide numbers.
    pub fn diagrams_rule_out(&mut self, bit: Bit, control: &Control) -> bool {
        self.load_facts();
        let terms: Vec<_> = self.blaster.terms().collect();
        bdd::rules_out(&self.system.terms, &terms, &self.blaster, bit, &self.required, control)
    }

    pub fn has_wide_sums(&self) -> bool {
        let terms = &self.system.terms;
        let is_blurred = |sum: Term| {
            self.blaster.blurred.is_some_and(|amount| terms.operands(sum).contains(&amount))
        };
        self.blaster.terms().any(|term| {
            terms.op(term) == Op::Add && terms.bounds(term).count() > 64 && !is_blurred(term)
        })
    }

    pub fn bit(&mut self, term: Term) -> Bit {
        self.blaster.bit(&self.system.terms, term)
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
            .filter_map(|(leaf, _)| self.system.terms.op(*leaf).variable())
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
            .system
            .registers
            .values()
            .map(|register| value(register.now).unwrap_or(register.start));
        let input = self.case.and_then(|case| self.system.cases[case].value);
        let frame = Frame {
            case: self.case.unwrap_or(usize::MAX),
            value: input
                .map_or(0, |term| value(term).unwrap_or(self.system.terms.bounds(term).low)),
            picks: self
                .system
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
            if let Some(id) = self.system.terms.op(leaf).variable() {
                let prover = self.prover;
                let facts = prover.facts.get(&id).into_iter().flatten().copied();
                facts
                    .chain(prover.constraints_of(self.case, Some(id)))
                    .for_each(|term| self.assume(term));
            }
        }
    }
}
