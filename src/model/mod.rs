//! What a document means. Each expression is checked into a typed tree and lowered to terms, and
//! the tables and clocks become one step program. Nothing here runs a step.

mod completion;
mod dependencies;
mod finding;
mod lower;
mod program;
mod read;
pub mod references;
mod scope;
mod shared;
mod statement;
mod table;
mod terms;
pub mod tree;
mod types;
mod typing;

use std::ops::Index;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use completion::Completion;
pub use dependencies::{Direction, Read};
pub use finding::{Finding, Fix, Kind, Problem, Severity};
pub use lower::recoded;
pub use program::{
    Alternative, Assignment, Caps, ClockUpdate, Definition, Influence, Program, Requirement,
    TimeSource, Triggers, Update,
};
pub use scope::{Scope, Symbol};
pub use shared::Shared;
pub use statement::{Conclusion, Statement};
pub use table::{Outcome, Rule, Table};
pub use terms::{Bounds, Domain, Evaluator, Op, Operands, Rewrite, Sort, Term, Terms};
pub use types::{Enumeration, Type, read_decimal, spell_decimal};

use crate::spec::{EntryId, Field, Place, Spec};
use lower::Lowering;
use tree::Tree;
use typing::{Checker, Context};

/// A specification, understood as far as its errors allow. A cell with an error never holds.
///
/// A clone shares all that was read from the document, so it is cheap to add a formula to one.
#[derive(Clone, Debug, Default)]
pub struct Model {
    pub spec: Spec,
    pub scope: Arc<Scope>,
    pub terms: Terms,
    /// Mode classes, then variables, then clocks.
    pub variables: Shared<Variable>,
    /// Those that are enabled and free of errors; so with the assertions.
    pub assumptions: Shared<Statement>,
    pub assertions: Shared<Statement>,
    pub program: Arc<Program>,
    /// The variables of each cycle among new values, in the order in which they read each other.
    pub cycles: Shared<Vec<VariableId>>,
    pub findings: Shared<Finding>,
    /// Each clock, by its condition or event.
    clocks: Arc<FxHashMap<(ClockKind, Term), VariableId>>,
    priming: Rewrite,
}

/// A position among a model's variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VariableId(pub u32);

impl VariableId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A mode class, a variable or a clock.
#[derive(Clone, Debug)]
pub struct Variable {
    /// For a clock, its expression.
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

/// What a variable is to the system.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Role {
    Monitored,
    ModeClass,
    Term,
    Controlled,
    Clock,
}

/// What a clock counts from. `time` is a `Duration` of `true`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ClockKind {
    Duration,
    Since,
}

/// When a clock runs, starts again and stops time.
#[derive(Clone, Debug)]
pub struct Clock {
    pub kind: ClockKind,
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
    pub fn new(name: &str, role: Role, entry: Option<EntryId>) -> Variable {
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

    pub fn domain(&self) -> Domain {
        match self.value_type {
            Type::Boolean | Type::Unknown => Domain::TRUTH,
            _ => Domain::number(self.bounds()),
        }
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
        let mut model = read::read(spec);
        model.compile();
        model.terms.share();
        model
    }

    /// Makes the step program, which is to be done again after adding variables or assumptions.
    pub fn compile(&mut self) {
        self.program = Arc::new(Program::new(self));
        self.priming = Rewrite::default();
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
        self.ids().filter(|id| self[*id].role != Role::Clock)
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
        self.terms.leaf(Op::Old(id), self[id].domain())
    }

    pub fn changes(&mut self, id: VariableId) -> Term {
        let old = self.old(id);
        let new = self.primed(old);
        self.terms.unequal(old, new)
    }

    /// `term`, which reads one state, as read in the new state.
    pub fn primed(&mut self, term: Term) -> Term {
        self.priming.prime(&mut self.terms, term)
    }

    /// A step's term that holds when the step meets `predicate`, or ends in a state that does.
    pub fn on_step(&mut self, predicate: Predicate) -> Term {
        if predicate.two_state { predicate.term } else { self.primed(predicate.term) }
    }

    /// All that can affect `roots`, in any number of steps.
    pub fn influence(&self, roots: impl IntoIterator<Item = Term>) -> Influence {
        Influence::of(&self.program, &self.terms, roots)
    }

    /// Caps that are exact for every term of the model.
    pub fn caps(&self) -> Caps {
        self.program.caps(&self.terms, self.terms.all())
    }

    /// Adds a formula that is no part of the document, and any clocks that it needs.
    pub fn formula(&mut self, text: &str) -> Result<Predicate, Box<Problem>> {
        let mut checker = Checker::new(self, text, Context::Formula);
        let tree = checker.parse().and_then(|expr| checker.truth(&expr));
        let tree = tree.map_err(typing::explained)?;
        Ok(Lowering::new(self).predicate(&tree))
    }

    /// Adds trees that are true or false. Parts that they share are lowered once.
    pub fn predicates<'a>(&mut self, trees: impl IntoIterator<Item = &'a Tree>) -> Vec<Predicate> {
        let mut lowering = Lowering::new(self);
        trees.into_iter().map(|tree| lowering.predicate(tree)).collect()
    }

    /// The value of a constant expression of the given type, within its bounds or not.
    pub fn constant(&mut self, text: &str, wanted: &Type) -> Result<i64, Box<Problem>> {
        let tree = Checker::new(self, text, Context::Constant).constant_of(wanted);
        Ok(self.evaluate(&tree.map_err(typing::explained)?, wanted))
    }

    /// The clock of this kind on this condition or event, which is added if it is new.
    pub fn clock(
        &mut self,
        kind: ClockKind,
        argument: Term,
        name: impl FnOnce(&Model) -> String,
    ) -> VariableId {
        if let Some(id) = self.clocks.get(&(kind, argument)) {
            return *id;
        }
        let (running, reset) = match kind {
            ClockKind::Since => (Term::TRUE, argument),
            ClockKind::Duration => {
                let afterwards = self.primed(argument);
                (argument, self.terms.and_not(argument, afterwards))
            }
        };
        let (id, name) = (VariableId(self.variables.len() as u32), name(self));
        let clock = Variable {
            value_type: Type::Number { bounds: Bounds::CLOCK, places: 0 },
            unit: self.spec.text(Place::Header(Field::TimeUnit)),
            initial: Some(0),
            clock: Some(Clock { kind, running, reset, deadlines: Vec::new() }),
            ..Variable::new(&name, Role::Clock, None)
        };
        self.variables.push(clock);
        Arc::make_mut(&mut self.clocks).insert((kind, argument), id);
        id
    }

    pub fn add_deadline(&mut self, clock: VariableId, at: Term) {
        if let Some(Clock { deadlines, .. }) = &mut self.variables[clock.index()].clock
            && !deadlines.contains(&at)
        {
            deadlines.push(at);
        }
    }

    /// The value of a tree that reads no variable, as `wanted` stores it.
    fn evaluate(&mut self, constant: &Tree, wanted: &Type) -> i64 {
        let term = Lowering::new(self).value_of(constant, wanted);
        self.terms.as_constant(term).expect("operators on constants are folded")
    }

    fn report(&mut self, place: Place, problem: Problem) {
        let subject = place.entry().and_then(|id| self.spec.entry(id)).map_or("", |it| &it.name);
        self.findings.push(problem.found(subject, place));
    }
}

impl Index<VariableId> for Model {
    type Output = Variable;

    fn index(&self, id: VariableId) -> &Variable {
        &self.variables[id.index()]
    }
}
