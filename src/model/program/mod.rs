//! The step program: what one step does, written once.
//!
//! It is straight-line. One input moves; each clock's temporary `Reached` is worked out; each
//! variable is assigned, after those whose new values it reads; and the step exists if every
//! requirement holds. All its terms read the step. The interpreter runs it, a transition system
//! substitutes it, and the exports print it.

mod influence;
mod time;

use petgraph::graph::DiGraph;

pub use influence::Influence;
pub use time::{Caps, TimeSource};

use super::{
    Domain, Kind, Latch, Model, Op, Predicate, Role, Shared, Term, Terms, Type, VariableId,
};
use crate::spec::TableKind;

/// What a step does. Its terms are those of the model that it was made from.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// For each variable.
    pub definitions: Shared<Definition>,
    /// Every variable, each after those whose new values it reads.
    pub order: Shared<VariableId>,
    /// The assumptions that limit states and steps.
    pub requirements: Vec<Requirement>,
}

/// One variable, and how it gets its new value.
#[derive(Clone, Debug)]
pub struct Definition {
    pub domain: Domain,
    pub is_enumeration: bool,
    /// An event is false before each step, so no state stores it.
    pub is_event: bool,
    /// Its position in [`Program::order`].
    pub rank: u32,
    pub update: Update,
    /// The terms that decide its new value.
    pub roots: Vec<Term>,
    pub triggers: Triggers,
}

/// How a variable gets its new value.
#[derive(Clone, Debug)]
pub enum Update {
    /// The environment may move it.
    Input,
    /// It keeps its value.
    Fixed,
    Clock(ClockUpdate),
    Table(Assignment),
}

/// What a step does to a clock.
#[derive(Clone, Debug)]
pub struct ClockUpdate {
    /// Whether it runs in the old state. If not, it is 0.
    pub running: Term,
    /// The value of its temporary, `Op::Reached`.
    pub reached: Term,
    pub value: Term,
    pub deadlines: Vec<Deadline>,
}

/// A value that no step carries a clock past.
#[derive(Clone, Copy, Debug)]
pub struct Deadline {
    /// Read in the old state.
    pub at: Term,
    /// A step exists only if this holds.
    pub is_kept: Term,
}

/// The variable takes the result of any one alternative that holds, or else keeps its value.
#[derive(Clone, Debug)]
pub struct Assignment {
    /// One for each value that the table gives.
    pub alternatives: Vec<Alternative>,
    /// For each rule of the table: whether it holds, and its alternative.
    pub rules: Vec<(Term, usize)>,
    /// Whether two alternatives with different values hold.
    pub overlaps: Term,
    /// Whether it reads only the new state, and is at fault if no alternative holds.
    pub is_condition: bool,
}

/// One value of a table, with when it applies.
#[derive(Clone, Copy, Debug)]
pub struct Alternative {
    pub holds: Term,
    pub value: Term,
    /// Whether the value lies within the variable's type.
    pub fits: Term,
    /// The value if it fits, and otherwise the old one.
    pub result: Term,
}

/// What a step must meet in order to exist.
#[derive(Clone, Copy, Debug)]
pub struct Requirement {
    /// A position among the model's assumptions.
    pub assumption: usize,
    pub on_step: Term,
    /// For an assumption on one state, the same of the old state.
    pub on_state: Option<Term>,
}

/// What must move in a step for some terms to differ from their values at rest.
#[derive(Clone, Debug, Default)]
pub struct Triggers {
    pub changes: Vec<VariableId>,
    /// The clocks that they see advance.
    pub advances: Vec<VariableId>,
    pub time: bool,
    /// Whether any step at all will do.
    pub always: bool,
}

impl Triggers {
    pub fn of(terms: &Terms, roots: impl IntoIterator<Item = Term>) -> Triggers {
        let mut triggers = Triggers::default();
        for term in terms.cone(roots) {
            match terms.op(term) {
                Op::New(id) => triggers.changes.push(id),
                Op::Reached(id) => triggers.advances.push(id),
                Op::Elapsed => triggers.time = true,
                _ => {}
            }
        }
        triggers
    }
}

impl Definition {
    pub fn new(terms: &Terms, domain: Domain, update: Update) -> Definition {
        let (roots, triggers) = match &update {
            Update::Input | Update::Fixed => Default::default(),
            Update::Clock(clock) => {
                let deadlines = clock.deadlines.iter().map(|deadline| deadline.at);
                let roots = [clock.running, clock.value].into_iter().chain(deadlines).collect();
                (roots, Triggers::of(terms, [clock.value]))
            }
            Update::Table(table) => {
                // The rules are evaluated one by one, so they count even where their union simplifies.
                let mut roots: Vec<_> = table.rules.iter().map(|(holds, _)| *holds).collect();
                roots.extend(table.alternatives.iter().flat_map(|it| [it.value, it.holds]));
                let triggers = Triggers::of(terms, roots.iter().copied());
                (roots, triggers)
            }
        };
        Definition {
            domain,
            is_enumeration: false,
            is_event: false,
            rank: 0,
            update,
            roots,
            triggers,
        }
    }

    pub fn clock(&self) -> Option<&ClockUpdate> {
        if let Update::Clock(clock) = &self.update { Some(clock) } else { None }
    }

    pub fn table(&self) -> Option<&Assignment> {
        if let Update::Table(table) = &self.update { Some(table) } else { None }
    }

    pub fn is_input(&self) -> bool {
        matches!(self.update, Update::Input)
    }

    /// Whether it is a number that stands for an amount: no enumeration value, and no clock.
    pub fn is_quantity(&self) -> bool {
        self.domain != Domain::TRUTH && !self.is_enumeration && self.clock().is_none()
    }

    pub fn deadlines(&self) -> &[Deadline] {
        self.clock().map_or(&[], |clock| &clock.deadlines)
    }
}

impl Program {
    pub(super) fn new(model: &mut Model) -> Program {
        let mut definitions = Vec::with_capacity(model.variables.len());
        for id in model.ids() {
            let update = match model[id].role {
                Role::Monitored if model[id].bounds().count() > 1 => Update::Input,
                Role::Clock => Update::Clock(clock_update(model, id)),
                Role::Latch => Update::Table(latch_assignment(model, id)),
                _ => assignment(model, id).map_or(Update::Fixed, Update::Table),
            };
            let mut definition = Definition {
                is_event: model[id].is_event(),
                is_enumeration: matches!(model[id].value_type, Type::Enumeration(_)),
                ..Definition::new(&model.terms, model[id].domain(), update)
            };
            definition.triggers.always = model[id].latch.is_some_and(|latch| latch.is_restless);
            definitions.push(definition);
        }
        let order = order(&definitions);
        for (rank, id) in order.iter().enumerate() {
            definitions[id.index()].rank = rank as u32;
        }
        let definitions = definitions.into_iter().collect();
        Program { definitions, order, requirements: requirements(model) }
    }

    /// Adds a variable that is assigned after all the others.
    pub fn push(&mut self, definition: Definition) -> VariableId {
        let id = VariableId(self.definitions.len() as u32);
        self.definitions.push(Definition { rank: id.0, ..definition });
        self.order.push(id);
        id
    }
}

impl std::ops::Index<VariableId> for Program {
    type Output = Definition;

    fn index(&self, id: VariableId) -> &Definition {
        &self.definitions[id.index()]
    }
}

fn clock_update(model: &mut Model, id: VariableId) -> ClockUpdate {
    let clock = model[id].clock.clone().expect("a clock has its condition");
    let (old, terms) = (model.old(id), &mut model.terms);
    let (elapsed, time_passes) = (terms.elapsed(), terms.time_passes());
    let (sum, cap) = (terms.make(Op::Add, [old, elapsed]), terms.leaf(Op::Cap(id), Domain::TIME));
    let advanced = terms.make(Op::Min, [sum, cap]);
    let advances = terms.and([time_passes, clock.running]);
    // A clock that is not running is 0, so it can be left as it is.
    let reached = terms.choose(advances, advanced, old);
    terms.define(id, reached);

    let temporary = terms.leaf(Op::Reached(id), Domain::TIME);
    let value = terms.choose(clock.reset, Term::ZERO, temporary);
    let mut deadlines = Vec::new();
    for at in clock.deadlines {
        let (is_ahead, is_not_passed) = (terms.less(old, at), terms.at_most(temporary, at));
        let applies = terms.and([time_passes, is_ahead]);
        deadlines.push(Deadline { at, is_kept: terms.implies(applies, is_not_passed) });
    }
    ClockUpdate { running: clock.running, reached, value, deadlines }
}

fn latch_assignment(model: &Model, id: VariableId) -> Assignment {
    let Latch { when, value, .. } = model[id].latch.expect("a latch has its event");
    Assignment {
        alternatives: vec![Alternative { holds: when, value, fits: Term::TRUE, result: value }],
        rules: vec![(when, 0)],
        overlaps: Term::FALSE,
        is_condition: false,
    }
}

fn assignment(model: &mut Model, id: VariableId) -> Option<Assignment> {
    model[id].definition()?;
    let (table, old) = (model[id].table.clone()?, model.old(id));
    let mut on_step = |term| model.on_step(table.predicate(term));
    let rules = table.rules.iter().map(|rule| (on_step(rule.holds), rule.outcome)).collect();
    let overlaps = on_step(table.fault(Kind::Overlap).term);
    let mut alternatives = Vec::new();
    for outcome in &table.outcomes {
        let [holds, value, fits] = [outcome.holds, outcome.value, outcome.fits]
            .map(|term| model.on_step(table.predicate(term)));
        let result = model.terms.choose(fits, value, old);
        alternatives.push(Alternative { holds, value, fits, result });
    }
    Some(Assignment {
        alternatives,
        rules,
        overlaps,
        is_condition: table.kind == TableKind::Condition,
    })
}

fn order(definitions: &[Definition]) -> Shared<VariableId> {
    let mut graph = DiGraph::<(), ()>::with_capacity(definitions.len(), 0);
    for _ in definitions {
        graph.add_node(());
    }
    for (user, definition) in (0..).zip(definitions) {
        graph.extend_with_edges(definition.triggers.changes.iter().map(|read| (read.0, user)));
    }
    let order = petgraph::algo::toposort(&graph, None).expect("a table in a cycle defines nothing");
    order.into_iter().map(|node| VariableId(node.index() as u32)).collect()
}

fn requirements(model: &mut Model) -> Vec<Requirement> {
    let mut requirements = Vec::new();
    for (assumption, statement) in model.assumptions.clone().iter().enumerate() {
        if statement.is_invariant() {
            let Predicate { term, two_state } = statement.predicate;
            let on_state = if two_state { None } else { Some(term) };
            let on_step = model.on_step(statement.predicate);
            requirements.push(Requirement { assumption, on_step, on_state });
        }
    }
    requirements
}
