//! What a document means: its names, types and dependencies, with every expression lowered to
//! plain terms. Nothing here runs a step.

mod completion;
mod dependencies;
mod dictionaries;
mod finding;
mod influence;
mod lower;
pub mod references;
mod scope;
mod statements;
mod tables;
mod terms;
mod types;

use std::ops::Index;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use completion::Completion;
pub use dependencies::{Direction, Read};
pub use finding::{Finding, Fix, Kind, Problem, Severity};
pub use influence::{Caps, TimeSource};
pub use lower::Atom;
pub use scope::{Scope, Symbol};
pub use statements::Statement;
pub use tables::{Outcome, Rule, Table};
pub use terms::{Bounds, Evaluator, Op, Operands, Rewrite, Term, Terms};
pub use types::{Enumeration, Type, read_decimal, spell_decimal};

use crate::spec::{EntryId, Place, Spec};

/// A specification, understood as far as its errors allow. A cell with an error never holds.
#[derive(Clone, Debug, Default)]
pub struct Model {
    pub spec: Spec,
    pub scope: Arc<Scope>,
    pub terms: Terms,
    /// Mode classes, then variables, then clocks.
    pub variables: Vec<Variable>,
    /// Those that are enabled and free of errors; so with the assertions.
    pub assumptions: Vec<Statement>,
    pub assertions: Vec<Statement>,
    /// The variables of each cycle among new values, in the order in which they read each other.
    pub cycles: Vec<Vec<VariableId>>,
    pub findings: Vec<Finding>,
    /// Each clock, by whether it is a `SINCE` and by its condition or event.
    clocks: FxHashMap<(bool, Term), VariableId>,
    /// Turns a term that reads one state into one that reads the new state.
    priming: Rewrite,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VariableId(pub u32);

impl VariableId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// For a clock, the text of its first use.
    pub name: String,
    pub role: Role,
    pub value_type: Type,
    pub unit: String,
    /// Where it is declared. A clock is not.
    pub entry: Option<EntryId>,
    /// As declared; a condition table may give it instead.
    pub initial: Option<i64>,
    pub table: Option<Arc<Table>>,
    pub clock: Option<Clock>,
    /// What its table mentions, whether or not that can matter.
    pub reads: Vec<Read>,
    pub reads_time: bool,
    pub in_cycle: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Role {
    Monitored,
    ModeClass,
    Term,
    Controlled,
    Clock,
}

#[derive(Clone, Debug)]
pub struct Clock {
    /// Whether it runs in a state; always, for a `SINCE`.
    pub running: Term,
    /// Whether a step sets it to 0.
    pub reset: Term,
    /// Values, read in the old state, that no step carries it past.
    pub deadlines: Vec<Term>,
}

/// A truth-valued term, with how it is to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Predicate {
    pub term: Term,
    /// Whether it speaks of a step. If not, it speaks of one state, through `Op::Old`.
    pub two_state: bool,
}

impl Predicate {
    pub fn state(term: Term) -> Predicate {
        Predicate { term, two_state: false }
    }

    pub fn step(term: Term) -> Predicate {
        Predicate { term, two_state: true }
    }

    pub fn with(self, term: Term) -> Predicate {
        Predicate { term, ..self }
    }
}

impl Role {
    /// The roles of declared variables, in the order in which values flow.
    pub const DECLARED: [Role; 4] =
        [Role::Monitored, Role::ModeClass, Role::Term, Role::Controlled];

    pub fn noun(self) -> &'static str {
        match self {
            Role::Monitored => "monitored variable",
            Role::ModeClass => "mode class",
            Role::Term => "term",
            Role::Controlled => "controlled variable",
            Role::Clock => "clock",
        }
    }
}

impl Variable {
    fn new(name: &str, role: Role, entry: Option<EntryId>) -> Variable {
        Variable {
            name: name.into(),
            role,
            value_type: Type::Unknown,
            unit: String::new(),
            entry,
            initial: None,
            table: None,
            clock: None,
            reads: Vec::new(),
            reads_time: false,
            in_cycle: false,
        }
    }

    pub fn bounds(&self) -> Bounds {
        self.value_type.bounds()
    }

    pub fn spell(&self, value: i64) -> String {
        self.value_type.spell(value)
    }

    /// `x = value`, as a scenario or an assertion would put it.
    pub fn equation(&self, value: i64) -> String {
        format!("{} = {}", self.name, self.spell(value))
    }

    /// The table that gives its new value. In a cycle, none can.
    pub fn definition(&self) -> Option<&Table> {
        self.table.as_deref().filter(|_| !self.in_cycle)
    }

    /// Its table if it has one, and otherwise its declaration.
    pub fn home(&self) -> Option<Place> {
        self.table.as_ref().map(|table| table.entry).or(self.entry).map(EntryId::name)
    }
}

impl Model {
    pub fn new(spec: &Spec) -> Model {
        let mut model = Model { spec: spec.clone(), ..Model::default() };
        model.read_dictionaries();
        model.read_tables();
        model.read_statements();
        model.check_dependencies();
        model
    }

    pub fn is_timed(&self) -> bool {
        self.spec.is_timed()
    }

    pub fn ids(&self) -> impl Iterator<Item = VariableId> + use<> {
        (0..self.variables.len() as u32).map(VariableId)
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = VariableId> {
        self.ids().filter(move |id| self[*id].role == role)
    }

    /// Every variable but the clocks.
    pub fn declared(&self) -> impl Iterator<Item = VariableId> {
        self.ids().take_while(|id| self[*id].role != Role::Clock)
    }

    pub fn tables(&self) -> impl Iterator<Item = (VariableId, &Table)> {
        self.ids().filter_map(|id| Some((id, self[id].table.as_deref()?)))
    }

    pub fn variable(&self, name: &str) -> Option<VariableId> {
        match self.scope.symbol(name.trim())? {
            Symbol::Variable(id) => Some(*id),
            _ => None,
        }
    }

    /// The variable that a table of the document defines, with that table's meaning.
    pub fn table_at(&self, entry: EntryId) -> Option<(VariableId, &Table)> {
        let id = self.variable(&self.spec.entry(entry)?.name)?;
        Some((id, self[id].table.as_deref().filter(|table| table.entry == entry)?))
    }

    /// The assumptions that limit states and steps, which leaves out fairness.
    pub fn constraints(&self) -> impl Iterator<Item = &Statement> {
        self.assumptions.iter().filter(|assumption| assumption.is_invariant())
    }

    pub fn old(&mut self, id: VariableId) -> Term {
        self.terms.leaf(Op::Old(id), self[id].bounds())
    }

    pub fn changes(&mut self, id: VariableId) -> Term {
        let old = self.old(id);
        let new = self.primed(old);
        self.terms.unequal(old, new)
    }

    /// `term`, which reads one state, as read in the new state.
    pub fn primed(&mut self, term: Term) -> Term {
        let variables = &self.variables;
        self.priming.apply(None, &mut self.terms, term, |terms, op| match op {
            Op::Old(id) => Some(terms.leaf(Op::New(id), variables[id.index()].bounds())),
            _ => None,
        })
    }

    /// A step's term that holds when the step meets `predicate`, or ends in a state that does.
    pub fn on_step(&mut self, predicate: Predicate) -> Term {
        if predicate.two_state { predicate.term } else { self.primed(predicate.term) }
    }

    /// `term`, as read over a step in which nothing changes and no time passes.
    pub fn at_rest(&mut self, term: Term) -> Term {
        Rewrite::default().apply(None, &mut self.terms, term, resting(&self.variables))
    }

    /// Whether `term` plainly holds over a step that moves nothing that it reads.
    pub fn holds_at_rest(&self, term: Term) -> bool {
        let scratch = &mut Terms::default();
        Rewrite::default().apply(Some(&self.terms), scratch, term, resting(&self.variables))
            == Term::TRUE
    }

    fn report(&mut self, place: Place, problem: Problem) {
        let subject = place.entry().and_then(|id| self.spec.entry(id)).map_or("", |it| &it.name);
        self.findings.push(problem.found(subject, place));
    }
}

fn resting(variables: &[Variable]) -> impl Fn(&mut Terms, Op) -> Option<Term> {
    |terms, op| match op {
        Op::New(id) | Op::Reached(id) => {
            Some(terms.leaf(Op::Old(id), variables[id.index()].bounds()))
        }
        Op::Elapsed => Some(Term::ZERO),
        _ => None,
    }
}

impl Index<VariableId> for Model {
    type Output = Variable;

    fn index(&self, id: VariableId) -> &Variable {
        &self.variables[id.index()]
    }
}
