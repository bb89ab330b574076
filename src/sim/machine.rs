//! A model made ready to run: its order of evaluation and its initial state.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use petgraph::graph::DiGraph;

use super::interpreter::{faults, offers};
use super::{Snapshot, Step};
use crate::model::{Evaluator, Finding, Kind, Model, Op, Predicate, Problem, Term, VariableId};
use crate::spec::{Field, Spec, TableKind};

#[derive(Clone, Debug)]
pub struct Machine {
    model: Model,
    initial: Vec<i64>,
    pub(super) schedule: Arc<Schedule>,
    /// Where every interpreter starts. Finding it takes a pass over all the tables.
    pub(super) first_step: OnceLock<(Snapshot, Step)>,
    origin: Origin,
}

/// Equal for two machines that differ only in terms that were added to one and the same machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    serial: u64,
    /// How many terms they share.
    pub terms: usize,
}

impl Origin {
    fn new(model: &Model) -> Origin {
        static MADE: AtomicU64 = AtomicU64::new(0);
        Origin { serial: MADE.fetch_add(1, Ordering::Relaxed), terms: model.terms.count() }
    }
}

/// What a step must evaluate, given what moves in it. Jobs are numbered in their order.
#[derive(Debug, Default)]
pub(super) struct Schedule {
    pub jobs: Vec<Job>,
    /// For each variable, the job that finds its new value.
    pub job_of: Vec<u32>,
    /// For each variable, the jobs that read its new value.
    pub on_change: Vec<Vec<u32>>,
    /// For each clock, the jobs that see it advance.
    pub on_advance: Vec<Vec<u32>>,
    pub on_time: Vec<u32>,
    /// Two-state statements that can fail even if nothing that they read moves.
    pub always: Vec<u32>,
    /// Comparisons and minimums through which an amount of time can break an assumption.
    pub time_tests: Vec<Term>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Job {
    Variable(VariableId),
    Assumption(usize),
    Assertion(usize),
}

impl std::ops::Deref for Machine {
    type Target = Model;

    fn deref(&self) -> &Model {
        &self.model
    }
}

impl Machine {
    pub fn new(spec: &Spec) -> Arc<Machine> {
        let model = Model::new(spec);
        let schedule = Arc::new(Schedule::new(&model));
        let mut machine = Machine {
            origin: Origin::new(&model),
            model,
            initial: Vec::new(),
            schedule,
            first_step: OnceLock::new(),
        };
        machine.find_initial_state();
        Arc::new(machine)
    }

    /// A copy with the further terms, clocks or assumptions that `extend` makes. Every id stays valid.
    pub fn extended<T>(&self, extend: impl FnOnce(&mut Model) -> T) -> (Arc<Machine>, T) {
        let mut machine = Machine { first_step: OnceLock::new(), ..self.clone() };
        let result = extend(&mut machine.model);
        let limits =
            |model: &Model| model.assumptions.iter().map(|it| it.predicate).collect::<Vec<_>>();
        if machine.variables.len() != self.variables.len() || limits(&machine) != limits(self) {
            machine.schedule = Arc::new(Schedule::new(&machine.model));
            machine.origin = Origin::new(&machine.model);
            machine.initial.resize(machine.model.variables.len(), 0);
        }
        (Arc::new(machine), result)
    }

    pub fn origin(&self) -> Origin {
        self.origin
    }

    pub fn can_run(&self) -> bool {
        !self.findings.iter().any(Finding::stops_running)
    }

    pub fn initial(&self) -> &[i64] {
        &self.initial
    }

    /// Every variable, each after those whose new values it reads.
    pub fn order(&self) -> impl Iterator<Item = VariableId> {
        self.schedule
            .jobs
            .iter()
            .map_while(|job| if let Job::Variable(id) = job { Some(*id) } else { None })
    }

    /// A variable's position in [`Machine::order`].
    pub fn rank(&self, id: VariableId) -> u32 {
        self.schedule.job_of[id.index()]
    }

    fn find_initial_state(&mut self) {
        let model = &self.model;
        let mut values: Vec<_> =
            model.variables.iter().map(|it| it.initial.unwrap_or(it.bounds().low)).collect();
        let mut is_known: Vec<_> = model.variables.iter().map(|it| it.initial.is_some()).collect();
        let (mut evaluator, mut findings) = (Evaluator::default(), Vec::new());
        let all_known = model.findings.iter().all(|finding| !finding.stops_running());
        let reads_known = |is_known: &[bool], roots: &mut dyn Iterator<Item = Term>| {
            model.terms.variables(roots).iter().all(|id| is_known[id.index()])
        };
        let mut has_failed = !all_known;
        for id in self.order() {
            let variable = &model[id];
            let Some(table) = variable.definition().filter(|it| it.kind == TableKind::Condition)
            else {
                continue;
            };
            is_known[id.index()] = false;
            if !table.is_complete || has_failed && !reads_known(&is_known, &mut table.roots()) {
                continue;
            }
            let read = |op: Op| op.variable().map_or(0, |id| values[id.index()]);
            let mut found = Vec::new();
            offers(model, table, values[id.index()], &mut evaluator, &read, &mut found);
            if let Some(fault) = faults(id, table, &found, 0).next() {
                let message = format!("in the initial state, {}", fault.describe(model));
                let cells = fault.cells(model);
                let place = cells.first().copied().unwrap_or(table.entry.name());
                let finding = Problem::new(Kind::Initial, message).found(&variable.name, place);
                findings.push(Finding { related: cells.into_iter().skip(1).collect(), ..finding });
                has_failed = true;
                continue;
            }
            (values[id.index()], is_known[id.index()]) = (found[0].value, true);
            if let (Some(declared), Some(entry)) =
                (variable.initial.filter(|it| *it != found[0].value), variable.entry)
            {
                let (declared, given) = (variable.spell(declared), variable.spell(found[0].value));
                let message =
                    format!("the initial value is {declared}, but the table gives {given}");
                let problem = Problem::new(Kind::Initial, message)
                    .hint("leave it empty: a condition table gives it");
                findings.push(problem.found(&variable.name, entry.field(Field::Initial)));
            }
        }
        let read = |op: Op| op.variable().map_or(0, |id| values[id.index()]);
        for assumption in model.constraints() {
            let Predicate { term, two_state } = assumption.predicate;
            if !two_state
                && reads_known(&is_known, &mut [term].into_iter())
                && !evaluator.holds(&model.terms, term, &read)
            {
                let problem =
                    Problem::new(Kind::Initial, "the initial state breaks this assumption");
                findings
                    .push(problem.found(&assumption.name, assumption.entry.field(Field::Formula)));
            }
        }
        self.model.findings.extend(findings);
        self.initial = values;
    }
}

/// What a job's terms read of the step.
#[derive(Default)]
struct Triggers {
    changes: Vec<VariableId>,
    advances: Vec<VariableId>,
    time: bool,
}

impl Triggers {
    fn of(model: &Model, roots: impl IntoIterator<Item = Term>, two_state: bool) -> Triggers {
        let mut triggers = Triggers::default();
        for term in model.terms.cone(roots) {
            match model.terms.op(term) {
                Op::Old(id) if !two_state => triggers.changes.push(id),
                Op::New(id) => triggers.changes.push(id),
                Op::Reached(id) => triggers.advances.push(id),
                Op::Elapsed => triggers.time = true,
                _ => {}
            }
        }
        triggers
    }

    fn of_variable(model: &Model, id: VariableId) -> Triggers {
        match (&model[id].clock, model[id].definition()) {
            (Some(clock), _) => {
                let mut triggers = Triggers::of(model, [clock.reset], true);
                triggers.advances.push(id);
                triggers
            }
            (_, Some(table)) => {
                Triggers::of(model, table.roots(), table.kind != TableKind::Condition)
            }
            _ => Triggers::default(),
        }
    }
}

impl Schedule {
    fn new(model: &Model) -> Schedule {
        let count = model.variables.len();
        let triggers: Vec<_> = model.ids().map(|id| Triggers::of_variable(model, id)).collect();
        let mut graph = DiGraph::<(), ()>::new();
        for _ in 0..count {
            graph.add_node(());
        }
        for (user, triggers) in model.ids().zip(&triggers) {
            graph.extend_with_edges(triggers.changes.iter().map(|read| (read.0, user.0)));
        }
        let order =
            petgraph::algo::toposort(&graph, None).expect("a table in a cycle defines nothing");
        let mut schedule = Schedule {
            job_of: vec![0; count],
            on_change: vec![Vec::new(); count],
            on_advance: vec![Vec::new(); count],
            time_tests: super::pace::time_tests(model),
            ..Schedule::default()
        };
        for node in order {
            let job = Job::Variable(VariableId(node.index() as u32));
            schedule.job_of[node.index()] = schedule.add(job, &triggers[node.index()]);
        }
        let assumptions =
            model.assumptions.iter().enumerate().map(|(index, it)| (Job::Assumption(index), it));
        let assertions =
            model.assertions.iter().enumerate().map(|(index, it)| (Job::Assertion(index), it));
        let statements =
            assumptions.chain(assertions).filter(|(_, statement)| statement.is_invariant());
        for (job, statement) in statements {
            let Predicate { term, two_state } = statement.predicate;
            if two_state && !model.holds_at_rest(term) {
                let number = schedule.add(job, &Triggers::default());
                schedule.always.push(number);
            } else {
                schedule.add(job, &Triggers::of(model, [term], two_state));
            }
        }
        schedule
    }

    fn add(&mut self, job: Job, triggers: &Triggers) -> u32 {
        let number = self.jobs.len() as u32;
        self.jobs.push(job);
        triggers.changes.iter().for_each(|id| self.on_change[id.index()].push(number));
        triggers.advances.iter().for_each(|id| self.on_advance[id.index()].push(number));
        self.on_time.extend(triggers.time.then_some(number));
        number
    }
}
