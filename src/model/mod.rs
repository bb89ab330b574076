//! What a document means. Each expression is checked into a typed tree and lowered to terms, and
//! the tables and clocks become one step program. Nothing here runs a step.

mod completion;
mod dependencies;
mod family;
mod finding;
mod lower;
pub mod panel;
mod program;
mod read;
pub mod references;
mod scope;
mod shared;
mod statement;
mod table;
mod temporal;
mod terms;
pub mod tree;
mod types;
mod typing;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use completion::{Completion, without_types};
pub use dependencies::{Direction, Read};
pub use family::{Family, Index, without_indices};
pub use finding::{Finding, Fix, Kind, Problem, Severity, merge_members};
pub use lower::{Quantity, recoded};
pub use program::{
    Alternative, Assignment, Caps, ClockUpdate, Definition, Influence, Program, Requirement,
    TimeSource, Triggers, Update,
};
pub use scope::{Scope, Symbol};
pub use shared::Shared;
pub use statement::{Conclusion, Statement};
pub use table::{Outcome, Rule, Table};
pub use temporal::{Temporal, TemporalPart};
pub use terms::{Bounds, Domain, Evaluator, Linear, Op, Operands, Rewrite, Sort, Term, Terms};
pub use types::{Enumeration, Type, read_decimal, spell_decimal};

use crate::spec::{Body, Entry, EntryId, Field, Place, Spec, StatementKind, VariableKind};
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
    /// The temporal formulas that a question asks about.
    pub temporals: Vec<Arc<Temporal>>,
    /// Mode classes, then variables, with a family as its members; then clocks and latches.
    pub variables: Shared<Variable>,
    /// Those that are enabled and free of errors; so with the assertions.
    pub assumptions: Shared<Statement>,
    pub assertions: Shared<Statement>,
    pub program: Arc<Program>,
    /// The variables of each cycle among new values, in the order in which they read each other.
    pub cycles: Shared<Vec<VariableId>>,
    pub findings: Shared<Finding>,
    /// Whether members may have been passed over.
    pub is_partial: bool,
    /// Each clock, by its condition or event.
    clocks: Arc<FxHashMap<(ClockKind, Term), VariableId>>,
    /// Each latch, by its name.
    latches: Arc<FxHashMap<String, VariableId>>,
    priming: Rewrite,
    /// How many operators have come of expanding families and calls.
    expanded: usize,
}

/// A position among a model's variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VariableId(pub u32);

impl VariableId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A mode class, a variable, a member of a family of either, a clock or a latch.
#[derive(Clone, Debug)]
pub struct Variable {
    /// As in `mTemp[2]`. For a clock or a latch, its expression.
    pub name: String,
    pub role: Role,
    pub value_type: Type,
    pub unit: String,
    /// Where it is declared. A clock or a latch is not.
    pub entry: Option<EntryId>,
    /// As declared; a condition table may give it instead.
    pub initial: Option<i64>,
    /// Whether a run may start with any value of it.
    pub is_open: bool,
    pub table: Option<Arc<Table>>,
    pub latch: Option<Latch>,
    pub clock: Option<Clock>,
    /// What its table mentions, whether or not that can matter.
    pub reads: Vec<Read>,
    pub reads_time: bool,
    pub in_cycle: bool,
}

/// What a variable is to the system.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Role {
    Parameter,
    Monitored,
    ModeClass,
    Term,
    Controlled,
    Observer,
    Clock,
    /// It holds the value of a `LAST`, or whether a `WITHIN` is waiting.
    Latch,
}

/// When a latch takes a value, and which. Both terms read the step.
#[derive(Clone, Copy, Debug)]
pub struct Latch {
    pub when: Term,
    pub value: Term,
    /// Whether it can change in a step that moves nothing that it reads.
    pub is_restless: bool,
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
    pub const DECLARED: [Role; 6] = [
        Role::Parameter,
        Role::Monitored,
        Role::ModeClass,
        Role::Term,
        Role::Controlled,
        Role::Observer,
    ];

    /// That of a mode class or a variable of the document.
    pub fn of(entry: &Entry) -> Role {
        let Body::Variable { kind, .. } = entry.body else { return Role::ModeClass };
        match kind {
            VariableKind::Monitored => Role::Monitored,
            VariableKind::Term => Role::Term,
            VariableKind::Controlled => Role::Controlled,
            VariableKind::Observer => Role::Observer,
            VariableKind::Parameter => Role::Parameter,
        }
    }

    pub fn is_declared(self) -> bool {
        !matches!(self, Role::Clock | Role::Latch)
    }

    /// Whether a table or a definition gives its value.
    pub fn is_defined(self) -> bool {
        matches!(self, Role::ModeClass | Role::Term | Role::Controlled | Role::Observer)
    }

    pub fn with_article(self) -> String {
        format!("{} {}", if self == Role::Observer { "an" } else { "a" }, self.noun())
    }

    pub fn noun(self) -> &'static str {
        match self {
            Role::Monitored => "monitored variable",
            Role::ModeClass => "mode class",
            Role::Term => "term",
            Role::Controlled => "controlled variable",
            Role::Observer => "observer",
            Role::Parameter => "parameter",
            Role::Clock => "clock",
            Role::Latch => "held value",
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
            is_open: false,
            table: None,
            latch: None,
            clock: None,
            reads: Vec::new(),
            reads_time: false,
            in_cycle: false,
        }
    }

    /// The `mTemp` of `mTemp[2]`, and the whole name of a variable that is no member.
    pub fn family_name(&self) -> &str {
        without_indices(&self.name)
    }

    pub fn bounds(&self) -> Bounds {
        self.value_type.bounds()
    }

    pub fn domain(&self) -> Domain {
        match self.value_type {
            Type::Boolean | Type::Event | Type::Unknown => Domain::TRUTH,
            _ => Domain::number(self.bounds()),
        }
    }

    pub fn is_event(&self) -> bool {
        self.value_type == Type::Event
    }

    pub fn spell(&self, value: i64) -> String {
        self.value_type.spell(value)
    }

    /// `x = value`, or that an event occurs or does not, as a scenario or an assertion would put it.
    pub fn equation(&self, value: i64) -> String {
        match (self.is_event(), value) {
            (true, 0) => format!("NOT {}", self.name),
            (true, _) => self.name.clone(),
            _ => format!("{} = {}", self.name, self.spell(value)),
        }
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
        Model::read(spec, false)
    }

    /// A model for a quick look for errors. Of a large family, it reads the tables and statements
    /// only of the members at the two ends, where an index is likeliest to go wrong.
    /// The others stand still, and quantifiers pass over them.
    pub fn of_outer_members(spec: &Spec) -> Model {
        Model::read(spec, true)
    }

    fn read(spec: &Spec, is_partial: bool) -> Model {
        let mut model = read::read(spec, is_partial);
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

    /// Every variable but the clocks and latches.
    pub fn declared(&self) -> impl Iterator<Item = VariableId> {
        self.ids().filter(|id| self[*id].role.is_declared())
    }

    pub fn tables(&self) -> impl Iterator<Item = (VariableId, &Table)> {
        self.ids().filter_map(|id| Some((id, self[id].table.as_deref()?)))
    }

    /// By its name, which for a member is as in `mTemp[2]`.
    pub fn variable(&self, name: &str) -> Option<VariableId> {
        let name = name.trim();
        if let Some((family, indices)) =
            name.strip_suffix(']').and_then(|name| name.split_once('['))
        {
            let family = self.scope.family(family.trim_end())?;
            return family.variables().nth(family.find(indices)?);
        }
        match self.scope.symbol(name) {
            Some(Symbol::Variable(id)) => Some(*id),
            _ => self.latches.get(name).copied(),
        }
    }

    /// The variable with this name, or each member of the family with it.
    pub fn variables_named(&self, name: &str) -> Vec<VariableId> {
        match self.scope.family(name.trim()) {
            Some(family) => family.variables().collect(),
            None => self.variable(name).into_iter().collect(),
        }
    }

    /// The family that `name` is, or is a member of.
    pub fn family_of(&self, name: &str) -> Option<&Family> {
        self.scope.family(name.split('[').next()?.trim())
    }

    /// The variable with this name or, of a family or any of its members, the first member.
    pub fn first_named(&self, name: &str) -> Option<&Variable> {
        let id = match self.family_of(name) {
            Some(family) => family.variables().next(),
            None => self.variable(name),
        };
        Some(&self[id?])
    }

    /// The variables that may start with any value.
    pub fn open_variables(&self) -> impl Iterator<Item = VariableId> {
        self.declared().filter(|id| self[*id].is_open)
    }

    /// The variables that a table or a definition of the document defines, each with its meaning.
    pub fn tables_at(&self, entry: EntryId) -> impl Iterator<Item = (VariableId, &Table)> {
        let named = self.spec.entry(entry).map(|source| self.variables_named(source.bare_name()));
        named.into_iter().flatten().filter_map(move |id| {
            Some((id, self[id].table.as_deref().filter(|table| table.entry == entry)?))
        })
    }

    /// The first of [`Model::tables_at`].
    pub fn table_at(&self, entry: EntryId) -> Option<(VariableId, &Table)> {
        self.tables_at(entry).next()
    }

    /// The assumptions that limit states and steps, which leaves out fairness.
    pub fn constraints(&self) -> impl Iterator<Item = &Statement> {
        self.assumptions.iter().filter(|assumption| assumption.is_invariant())
    }

    pub fn old(&mut self, id: VariableId) -> Term {
        self.terms.leaf(Op::Old(id), self[id].domain())
    }

    /// That a step changes a variable or, if it is an event, that it occurs.
    pub fn changes(&mut self, id: VariableId) -> Term {
        let old = self.old(id);
        let new = self.primed(old);
        // Written as a rise, an event plainly does not occur in a step that leaves it alone.
        if self[id].is_event() {
            self.terms.and_not(new, old)
        } else {
            self.terms.unequal(old, new)
        }
    }

    /// `term`, which reads one state, as read in the new state.
    pub fn primed(&mut self, term: Term) -> Term {
        self.priming.prime(&mut self.terms, term)
    }

    /// A step's term that holds when the step meets `predicate`, or ends in a state that does.
    pub fn on_step(&mut self, predicate: Predicate) -> Term {
        if predicate.two_state { predicate.term } else { self.primed(predicate.term) }
    }

    /// What an endless run must meet again and again in order to be fair.
    pub fn fairness(&self) -> impl Iterator<Item = Predicate> {
        let conditions = self.assumptions.iter().filter(|it| it.kind == StatementKind::Fairness);
        conditions.map(|assumption| assumption.predicate)
    }

    /// Makes every endless run fair.
    pub fn drop_fairness(&mut self) {
        for position in 0..self.assumptions.len() {
            if self.assumptions[position].kind == StatementKind::Fairness {
                self.assumptions[position].predicate = Predicate::state(Term::TRUE);
            }
        }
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
        self.formula_in(text, Context::Formula)
    }

    /// As [`Model::formula`], but an event in it is part of the state that its step ends in.
    pub fn expectation(&mut self, text: &str) -> Result<Predicate, Box<Problem>> {
        self.formula_in(text, Context::Expectation)
    }

    fn formula_in(&mut self, text: &str, context: Context) -> Result<Predicate, Box<Problem>> {
        let mut checker = Checker::new(self, text, context);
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

    /// Adds a latch, unless there is one of that name, which then means the same.
    pub fn add_latch(&mut self, latch: Variable) -> VariableId {
        if let Some(id) = self.latches.get(&latch.name) {
            return *id;
        }
        let id = VariableId(self.variables.len() as u32);
        Arc::make_mut(&mut self.latches).insert(latch.name.clone(), id);
        self.variables.push(latch);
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
        self.report_for("", place, problem);
    }

    /// `member` is empty for a problem of the whole entry.
    fn report_for(&mut self, member: &str, place: Place, problem: Problem) {
        let entry = place.entry().and_then(|id| self.spec.entry(id));
        let subject = if member.is_empty() { entry.map_or("", Entry::bare_name) } else { member };
        self.findings.push(problem.found(subject, place));
    }
}

impl std::ops::Index<VariableId> for Model {
    type Output = Variable;

    fn index(&self, id: VariableId) -> &Variable {
        &self.variables[id.index()]
    }
}
