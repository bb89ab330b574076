//! Terms as expressions of Promela or SMV, in the author's names where those are legal.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use crate::model::{Alternative, Bounds, Caps, Kind, Op, Predicate, Role, Term, Type, VariableId};
use crate::sim::Machine;

/// Both targets compute in 32 bits.
pub const RANGE: Bounds = Bounds { low: -(i32::MAX as i64), high: i32::MAX as i64 };
/// Shared parts are written out at each use, which a contrived expression can make endless.
pub const LONGEST_EXPRESSION: u64 = 1 << 22;

/// How one checker spells things.
pub struct Dialect {
    pub name: &'static str,
    /// Separated by spaces.
    pub reserved: &'static str,
    /// No name may start with one of these. Separated by spaces.
    pub reserved_starts: &'static str,
    pub truths: [&'static str; 2],
    /// For AND, OR, equality and remainder.
    pub operators: [&'static str; 4],
    pub branch: fn(&str, &str, &str) -> String,
    pub old: fn(&str) -> String,
    pub new: fn(&str) -> String,
}

/// Prints the step program of one machine.
pub struct Printer<'a> {
    pub machine: &'a Machine,
    pub caps: Caps,
    dialect: &'a Dialect,
    taken: FxHashSet<String>,
    variables: Vec<String>,
    /// For each enumeration value and position that it has somewhere, its identifier.
    pub values: IndexMap<(String, i64), String>,
}

impl<'a> Printer<'a> {
    pub fn new(machine: &'a Machine, dialect: &'a Dialect) -> Result<Printer<'a>, String> {
        let taken = dialect.reserved.split_whitespace().map(String::from).collect();
        let caps = machine.caps();
        let mut printer = Printer {
            machine,
            caps,
            dialect,
            taken,
            variables: Vec::new(),
            values: IndexMap::new(),
        };
        printer.check_sizes()?;
        for variable in &machine.variables {
            let name = printer.identifier(&match variable.role {
                Role::Clock => format!("clock {}", variable.name),
                Role::Latch => format!("held {}", variable.name),
                _ => variable.name.clone(),
            });
            printer.variables.push(name);
        }
        for variable in machine
            .variables
            .iter()
            .filter(|variable| matches!(variable.value_type, Type::Enumeration(_)))
        {
            for key in variable.value_type.choices().into_iter().zip(0..) {
                if !printer.values.contains_key(&key) {
                    let name = printer.identifier(&key.0);
                    printer.values.insert(key, name);
                }
            }
        }
        Ok(printer)
    }

    /// A legal identifier, as near to `wish` as can be, that nothing else has.
    pub fn identifier(&mut self, wish: &str) -> String {
        let words = deunicode::deunicode(wish);
        let words = words
            .split(|it: char| !it.is_ascii_alphanumeric() && it != '_')
            .filter(|word| !word.is_empty());
        let mut name: String = words.collect::<Vec<_>>().join("_").chars().take(48).collect();
        // Names in capitals are the targets' own keywords and macros, too many to list.
        if !name.starts_with(|it: char| it.is_ascii_alphabetic())
            || !name.contains(|it: char| it.is_ascii_lowercase())
            || self.dialect.reserved_starts.split_whitespace().any(|start| name.starts_with(start))
        {
            name.insert_str(0, "v_");
        }
        let candidates =
            [name.clone()].into_iter().chain((2..).map(|number| format!("{name}_{number}")));
        candidates
            .into_iter()
            .find(|candidate| self.taken.insert(candidate.clone()))
            .expect("numbers do not run out")
    }

    pub fn name(&self, id: VariableId) -> &str {
        &self.variables[id.index()]
    }

    pub fn bounds(&self, id: VariableId) -> Bounds {
        if self.machine[id].clock.is_some() {
            Bounds::new(0, self.caps.of(id))
        } else {
            self.machine[id].bounds()
        }
    }

    pub fn constant(&self, id: VariableId, value: i64) -> String {
        match &self.machine[id].value_type {
            Type::Boolean | Type::Event => self.dialect.truths[usize::from(value != 0)].into(),
            Type::Enumeration(_) if self.bounds(id).contains(value) => {
                self.values[&(self.machine[id].spell(value), value)].clone()
            }
            _ => number(value),
        }
    }

    /// Whether the step meets a predicate, or ends in a state that does.
    pub fn on_step(&self, predicate: Predicate) -> String {
        self.print(predicate.term, None, !predicate.two_state)
    }

    /// A term on the step, or on the state before it.
    pub fn before(&self, term: Term) -> String {
        self.print(term, None, false)
    }

    /// For each alternative of a variable's table: when it holds, and what the variable then becomes.
    pub fn outcomes(&self, id: VariableId) -> Vec<(String, String)> {
        let alternatives = self.machine.program[id].table().map_or(&[][..], |it| &it.alternatives);
        let print =
            |it: &Alternative| (self.before(it.holds), self.print(it.result, Some(id), false));
        alternatives.iter().map(print).collect()
    }

    /// The condition tables that follow from the open variables, in order, each with its value at
    /// the start. With `is_new`, that start is the state after a step.
    pub fn followers(&self, is_new: bool) -> IndexMap<VariableId, String> {
        let machine = self.machine;
        let mut followers = IndexMap::new();
        for (id, table) in super::followers(machine) {
            let default = self.constant(id, machine.initial()[id.index()]);
            let mut value = default.clone();
            for outcome in table.outcomes.iter().rev() {
                let holds = self.print(outcome.holds, None, is_new);
                let given = self.print(outcome.value, Some(id), is_new);
                value = (self.dialect.branch)(&holds, &given, &value);
            }
            for fault in [Kind::Overlap, Kind::Range].map(|kind| table.fault(kind).term) {
                if fault != Term::FALSE {
                    value =
                        (self.dialect.branch)(&self.print(fault, None, is_new), &default, &value);
                }
            }
            followers.insert(id, value);
        }
        followers
    }

    /// The assumptions that limit the starts, of which there may be only one.
    pub fn start_limits(&self) -> Vec<Predicate> {
        if self.machine.open_variables().next().is_none() {
            return Vec::new();
        }
        let requirements = self.machine.program.requirements.iter();
        requirements.filter_map(|it| it.on_state).map(Predicate::state).collect()
    }

    /// A clock's new value.
    pub fn clock(&self, id: VariableId) -> Option<String> {
        Some(self.before(self.machine.program[id].clock()?.value))
    }

    /// What a step must meet to exist, each with a name for a comment.
    pub fn limits(&self) -> Vec<(String, String)> {
        let (machine, mut limits) = (self.machine, Vec::new());
        for requirement in &machine.program.requirements {
            let name = machine.assumptions[requirement.assumption].name.clone();
            limits.push((name, self.before(requirement.on_step)));
        }
        for id in machine.ids() {
            for deadline in machine.program[id].deadlines() {
                limits.push((
                    format!("a deadline of {}", machine[id].name),
                    self.before(deadline.is_kept),
                ));
            }
        }
        limits
    }

    /// A constant is spelt as a value of the type of `like`. With `is_new`, a term on one state is
    /// read in the state after the step.
    fn print(&self, term: Term, like: Option<VariableId>, is_new: bool) -> String {
        let (terms, dialect) = (&self.machine.terms, self.dialect);
        let (op, operands) = (terms.op(term), terms.operands(term));
        let [and, or, equals, remainder] = dialect.operators;
        let plain = |index: usize| self.print(operands[index], None, is_new);
        let joined = |like: Option<VariableId>, operator: &str| {
            let parts: Vec<_> = operands.iter().map(|it| self.print(*it, like, is_new)).collect();
            format!("({})", parts.join(&format!(" {operator} ")))
        };
        match op {
            Op::Truth(truth) => dialect.truths[usize::from(truth)].into(),
            Op::Constant(value) => {
                like.map_or_else(|| number(value), |id| self.constant(id, value))
            }
            Op::If => {
                let [then, otherwise] = [1, 2].map(|it| self.print(operands[it], like, is_new));
                (dialect.branch)(&plain(0), &then, &otherwise)
            }
            Op::Narrow(_) => self.print(operands[0], like, is_new),
            Op::Old(id) if !is_new && self.machine[id].is_event() => dialect.truths[0].into(),
            Op::Old(id) if !is_new => (dialect.old)(self.name(id)),
            Op::Old(id) | Op::New(id) => (dialect.new)(self.name(id)),
            Op::Reached(id) => self.before(terms.definition(id)),
            Op::Cap(id) => number(self.caps.of(id)),
            Op::Elapsed | Op::Free(_) => "elapsed".into(),
            Op::Not => format!("(!{})", plain(0)),
            Op::And => joined(None, and),
            Op::Or => joined(None, or),
            Op::Equal => joined(terms.op(operands[0]).variable(), equals),
            Op::AtMost => joined(None, "<="),
            Op::Add => joined(None, "+"),
            Op::Multiply => joined(None, "*"),
            Op::Divide => joined(None, "/"),
            Op::Modulo => joined(None, remainder),
            Op::Negate => format!("(- {})", plain(0)),
            Op::Abs => {
                let value = plain(0);
                (dialect.branch)(&format!("{value} < 0"), &format!("(- {value})"), &value)
            }
            Op::Min => (dialect.branch)(&joined(None, "<"), &plain(0), &plain(1)),
            Op::Max => (dialect.branch)(&joined(None, ">"), &plain(0), &plain(1)),
            Op::Round => {
                let [value, unit] = [plain(0), plain(1)];
                let (down, up) = (format!("{value} - {unit} / 2"), format!("{value} + {unit} / 2"));
                format!("({} / {unit})", (dialect.branch)(&format!("{value} < 0"), &down, &up))
            }
        }
    }

    fn check_sizes(&self) -> Result<(), String> {
        let (machine, target) = (self.machine, self.dialect.name);
        // An input's new value is chosen as a distance from its lowest.
        for id in machine.with_role(Role::Monitored).chain(machine.with_role(Role::Parameter)) {
            if !RANGE.contains(machine[id].bounds().high - machine[id].bounds().low) {
                return Err(format!(
                    "`{}` has over 2^31 values, more than {target} can choose from in 32 bits",
                    machine[id].name
                ));
            }
        }
        let mut lengths = Vec::<u64>::new();
        for term in machine.terms.all() {
            let repeats =
                if matches!(machine.terms.op(term), Op::Abs | Op::Min | Op::Max | Op::Round) {
                    3
                } else {
                    1
                };
            let parts = machine
                .terms
                .operands(term)
                .iter()
                .fold(0_u64, |sum, it| sum.saturating_add(lengths[it.index()]));
            lengths.push(parts.saturating_mul(repeats).saturating_add(1));
        }
        let statements = machine.assumptions.iter().chain(&machine.assertions);
        let statements = statements
            .map(|it| (&it.name, it.predicates().map(|side| side.term).collect(), Bounds::BIT));
        let variables = machine.ids().map(|id| {
            let advance = if machine[id].clock.is_some() { self.caps.elapsed } else { 0 };
            (
                &machine[id].name,
                machine.program[id].roots.clone(),
                Bounds::new(self.bounds(id).low, self.bounds(id).high.saturating_add(advance)),
            )
        });
        for (name, roots, own) in variables.chain(statements) {
            let roots: Vec<Term> = roots;
            if roots.iter().any(|root| lengths[root.index()] > LONGEST_EXPRESSION) {
                return Err(format!("`{name}` is too deeply nested to write out in {target}"));
            }
            // A clock's new value is 0 or what it has reached, and is within its cap.
            let is_time = |term: Term| {
                machine.program.time_source(machine.terms.op(term)).is_some()
                    || machine.terms.op(term) == Op::If
                        && matches!(machine.terms.operands(term), [_, a, b] if [a, b].iter().any(|it| matches!(machine.terms.op(**it), Op::Reached(_))))
            };
            let bounded = machine.terms.cone(roots).into_iter().filter(|term| !is_time(*term));
            // Rounding adds half a unit first, and a sum may pass its own bounds on the way.
            let size = |term: &Term| {
                machine.terms.bounds(*term).high.max(-machine.terms.bounds(*term).low)
            };
            let reach = |term: Term| match machine.terms.op(term) {
                Op::Add | Op::Round => Bounds::exactly(
                    machine.terms.operands(term).iter().map(size).fold(0, i64::saturating_add),
                ),
                _ => machine.terms.bounds(term),
            };
            if bounded.map(reach).chain([own]).any(|bounds| !RANGE.covers(bounds)) {
                return Err(format!("`{name}` needs numbers beyond the 32 bits that {target} has"));
            }
        }
        Ok(())
    }
}

fn number(value: i64) -> String {
    if value < 0 { format!("({value})") } else { value.to_string() }
}
