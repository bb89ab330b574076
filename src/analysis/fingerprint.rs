//! Keys that stay the same for as long as an edit cannot change an answer.

use std::hash::{DefaultHasher, Hash, Hasher};

use petgraph::graph::{DiGraph, NodeIndex};

use crate::model::{Model, Op, Predicate, Role, Statement, TemporalPart, Term, Type, VariableId};
use crate::sim::Machine;

/// Wide enough that two different questions never share one by chance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Fingerprint(u128);

impl Fingerprint {
    fn of(value: impl Hash) -> Fingerprint {
        let mut hasher = DefaultHasher::new();
        value.hash(&mut hasher);
        let low = hasher.finish();
        hasher.write_u8(1);
        Fingerprint(u128::from(hasher.finish()) << 64 | u128::from(low))
    }

    /// The same in whatever order they come.
    fn of_set(members: impl IntoIterator<Item = Fingerprint>) -> Fingerprint {
        Fingerprint(members.into_iter().fold(0, |sum, member| sum.wrapping_add(member.0)))
    }
}

/// Fingerprints for one model. They rest on names and meanings, never on ids or positions.
pub struct Fingerprints {
    terms: Vec<Fingerprint>,
    /// For each variable: all that can affect it, and whether any of that counts ticks.
    cones: Vec<(Fingerprint, bool)>,
    /// For each variable, its own table or clock.
    definitions: Vec<Fingerprint>,
    /// The inputs that exist, and the assumptions with their cones.
    environment: Fingerprint,
    environment_counts_ticks: bool,
    deadlines: Fingerprint,
}

impl Fingerprints {
    pub fn new(model: &Machine) -> Fingerprints {
        let mut prints = Fingerprints {
            terms: Vec::with_capacity(model.terms.count()),
            cones: vec![Default::default(); model.variables.len()],
            definitions: Vec::new(),
            environment: Fingerprint::default(),
            environment_counts_ticks: model.program.requirements_count_ticks(&model.terms),
            deadlines: Fingerprint::default(),
        };
        for term in model.terms.all().take(model.origin().terms) {
            let print = prints.fresh(model, term);
            prints.terms.push(print);
        }
        prints.add_cones(model);
        let inputs = model.with_role(Role::Monitored).chain(model.with_role(Role::Parameter));
        let inputs = inputs.map(|id| {
            Fingerprint::of((
                &model[id].name,
                model[id].role,
                model[id].bounds(),
                model[id].is_event(),
                model[id].is_open,
            ))
        });
        let (inputs, mut limits) = (Fingerprint::of_set(inputs), Vec::new());
        for assumption in &model.assumptions {
            let (cone, ticks) = prints.cone(model, assumption.predicate);
            prints.environment_counts_ticks |= ticks;
            limits.push(Fingerprint::of((cone, assumption.kind)));
        }
        prints.environment =
            Fingerprint::of((inputs, Fingerprint::of_set(limits), model.is_timed()));
        let has_deadline =
            |id: &VariableId| model[*id].clock.as_ref().is_some_and(|it| !it.deadlines.is_empty());
        prints.deadlines = Fingerprint::of_set(
            model.ids().filter(has_deadline).map(|id| prints.cones[id.index()].0),
        );
        prints
    }

    /// Of the formula alone.
    pub fn formula(&self, model: &Model, goal: Predicate) -> Fingerprint {
        Fingerprint::of((self.term(model, goal.term), goal.two_state))
    }

    /// Of all that decides whether one step, from any state, can meet the goal.
    pub fn local(&self, model: &Model, goal: Predicate) -> Fingerprint {
        Fingerprint::of((self.cone(model, goal).0, self.environment))
    }

    /// Of all that decides whether the goal can be reached.
    pub fn reachability(&self, model: &Model, goal: Predicate) -> Fingerprint {
        let (cone, ticks) = self.cone(model, goal);
        let feels_deadlines = ticks
            || self.environment_counts_ticks
            || model.program.reads_time(&model.terms, goal.term);
        Fingerprint::of((cone, self.environment, feels_deadlines.then_some(self.deadlines)))
    }

    /// Of all that decides the verdicts of the members of one assertion.
    pub fn verdicts(&self, model: &Model, members: &[Statement]) -> Fingerprint {
        Fingerprint::of_set(members.iter().map(|it| {
            Fingerprint::of((self.verdict(model, it), it.name.split_once('[').map(|parts| parts.1)))
        }))
    }

    /// Of all that decides an assertion's verdict.
    pub fn verdict(&self, model: &Model, assertion: &Statement) -> Fingerprint {
        let parts: Vec<_> = assertion.predicates().map(|it| self.reachability(model, it)).collect();
        let shape = assertion.negation.as_ref().map(|formula| {
            let is_operator = |part: &&TemporalPart| !matches!(part, TemporalPart::Atom { .. });
            let operators = formula.parts.iter().map(|part| Some(part).filter(is_operator));
            // `NEXT` counts steps, and any table's deadline can cut a wait into more of them.
            Fingerprint::of((operators.collect::<Vec<_>>(), self.deadlines))
        });
        Fingerprint::of((parts, assertion.kind, shape))
    }

    /// Of the formula and of all that can affect what it reads.
    pub fn influence(&self, model: &Model, goal: Predicate) -> Fingerprint {
        self.cone(model, goal).0
    }

    pub fn variable(&self, id: VariableId) -> Fingerprint {
        self.cones[id.index()].0
    }

    pub fn definition(&self, id: VariableId) -> Fingerprint {
        self.definitions[id.index()]
    }

    fn cone(&self, model: &Model, goal: Predicate) -> (Fingerprint, bool) {
        let cones: Vec<_> =
            model.terms.variables([goal.term]).iter().map(|id| self.cones[id.index()]).collect();
        let behind = Fingerprint::of_set(cones.iter().map(|cone| cone.0));
        (Fingerprint::of((self.formula(model, goal), behind)), cones.iter().any(|cone| cone.1))
    }

    /// Also serves a model that has gained terms, though no variables, since these were taken.
    fn term(&self, model: &Model, term: Term) -> Fingerprint {
        self.terms.get(term.index()).copied().unwrap_or_else(|| self.fresh(model, term))
    }

    fn fresh(&self, model: &Model, term: Term) -> Fingerprint {
        let (op, operands) = (
            model.terms.op(term),
            model.terms.operands(term).iter().map(|it| self.term(model, *it)),
        );
        match (op, op.variable()) {
            (Op::Cap(id), _) | (_, Some(id)) => {
                Fingerprint::of((std::mem::discriminant(&op), self.identity(model, id)))
            }
            (Op::And | Op::Or | Op::Equal | Op::Add, _) => {
                Fingerprint::of((op, Fingerprint::of_set(operands)))
            }
            _ => Fingerprint::of((op, operands.collect::<smallvec::SmallVec<[_; 3]>>())),
        }
    }

    fn identity(&self, model: &Model, id: VariableId) -> Fingerprint {
        match &model[id].clock {
            Some(clock) => {
                Fingerprint::of([clock.running, clock.reset].map(|term| self.term(model, term)))
            }
            // Terms hold only numbers, and what a number means depends on the type.
            None => Fingerprint::of((&model[id].name, type_print(&model[id].value_type))),
        }
    }

    fn add_cones(&mut self, model: &Model) {
        let mut graph = DiGraph::<Vec<Term>, ()>::new();
        for id in model.ids() {
            graph.add_node(model.program[id].roots.clone());
        }
        for node in graph.node_indices() {
            let reads = model.terms.variables(graph[node].iter().copied());
            graph.extend_with_edges(reads.into_iter().map(|read| (node, read.0.into())));
        }
        let definition = |id: VariableId| {
            let roots: Vec<_> =
                graph[NodeIndex::from(id.0)].iter().map(|root| self.term(model, *root)).collect();
            let table = model[id]
                .definition()
                .map(|table| (table.kind, table.is_ordered, table.is_complete, table.rules.len()));
            let start = (model[id].initial, model[id].is_open, model[id].role == Role::Parameter);
            Fingerprint::of((self.identity(model, id), start, table, roots))
        };
        self.definitions = model.ids().map(definition).collect();
        // Each group comes after those that it reads. Its own members count as empty meanwhile.
        for group in petgraph::algo::kosaraju_scc(&graph) {
            let own = group.iter().map(|node| self.definitions[node.index()]);
            let reads: Vec<_> = group
                .iter()
                .flat_map(|node| graph.neighbors(*node))
                .map(|it| self.cones[it.index()])
                .collect();
            let cone = Fingerprint::of((
                Fingerprint::of_set(own),
                Fingerprint::of_set(reads.iter().map(|read| read.0)),
            ));
            let roots = group.iter().flat_map(|node| graph[*node].iter().copied());
            let ticks = reads.iter().any(|read| read.1)
                || model.is_timed() && model.program.counts_ticks(&model.terms, roots);
            // The members share all that can affect them, but what is known of one is not known
            // of another.
            for member in group.iter().map(|node| node.index()) {
                self.cones[member] = (Fingerprint::of((cone, self.definitions[member])), ticks);
            }
        }
    }
}

fn type_print(value_type: &Type) -> Fingerprint {
    match value_type {
        Type::Enumeration(values) => Fingerprint::of(values.as_slice()),
        Type::Number { bounds, places } => Fingerprint::of((bounds, places)),
        other => Fingerprint::of(std::mem::discriminant(other)),
    }
}
