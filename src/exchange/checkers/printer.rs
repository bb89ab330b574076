//! Terms as expressions of Promela or SMV, in the author's names where those are legal.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use crate::model::{Bounds, Caps, Op, Predicate, Role, Term, Type, VariableId};
use crate::sim::Machine;

/// Both targets compute in 32 bits.
pub const RANGE: Bounds = Bounds { low: -(i32::MAX as i64), high: i32::MAX as i64 };
/// Shared parts are written out at each use, which a contrived expression can make endless.
const LONGEST_EXPRESSION: u64 = 1 << 22;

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
    pub truth_as_number: fn(&str) -> String,
}

/// What the place of an expression asks for.
#[derive(Clone, Copy)]
enum Wanted {
    Truth,
    /// A number, which is spelt as a value of this variable's type where it is a constant.
    Number(Option<VariableId>),
}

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
        let caps = machine.caps(machine.terms.all());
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
            let name = printer.identifier(&if variable.clock.is_some() {
                format!("clock {}", variable.name)
            } else {
                variable.name.clone()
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
            Type::Boolean => self.dialect.truths[usize::from(value != 0)].into(),
            Type::Enumeration(_) if self.bounds(id).contains(value) => {
                self.values[&(self.machine[id].spell(value), value)].clone()
            }
            _ => number(value),
        }
    }

    /// Whether the step meets a predicate, or ends in a state that does.
    pub fn on_step(&self, predicate: Predicate) -> String {
        self.print(predicate.term, Wanted::Truth, !predicate.two_state)
    }

    /// A term on the state before the step.
    pub fn before(&self, term: Term) -> String {
        self.print(term, Wanted::Truth, false)
    }

    /// For each outcome of a variable's table: when it holds, and what the variable then becomes.
    pub fn outcomes(&self, id: VariableId) -> Vec<(String, String)> {
        let Some(table) = self.machine[id].definition() else { return Vec::new() };
        let wanted = if self.machine[id].value_type == Type::Boolean {
            Wanted::Truth
        } else {
            Wanted::Number(Some(id))
        };
        let outcomes = table.outcomes.iter().map(|outcome| {
            let value =
                self.print(outcome.value, wanted, !table.predicate(outcome.value).two_state);
            let result = match outcome.fits {
                Term::TRUE => value,
                fits => (self.dialect.branch)(
                    &self.on_step(table.predicate(fits)),
                    &value,
                    &(self.dialect.old)(self.name(id)),
                ),
            };
            (self.on_step(table.predicate(outcome.holds)), result)
        });
        outcomes.collect()
    }

    /// A clock's new value.
    pub fn clock(&self, id: VariableId) -> Option<String> {
        let reset = self.machine[id].clock.as_ref()?.reset;
        Some(if reset == Term::FALSE {
            self.reached(id)
        } else {
            (self.dialect.branch)(&self.before(reset), "0", &self.reached(id))
        })
    }

    /// What a step must meet to exist, each with a name for a comment.
    pub fn limits(&self) -> Vec<(String, String)> {
        let mut limits: Vec<_> = self
            .machine
            .constraints()
            .map(|it| (it.name.clone(), self.on_step(it.predicate)))
            .collect();
        for id in self.machine.ids() {
            for deadline in self.machine[id].clock.iter().flat_map(|clock| &clock.deadlines) {
                let (at, now) = (
                    self.print(*deadline, Wanted::Number(None), false),
                    (self.dialect.old)(self.name(id)),
                );
                let limit = format!(
                    "({now} >= {at} {} {} <= {at})",
                    self.dialect.operators[1],
                    self.reached(id)
                );
                limits.push((format!("a deadline of {}", self.machine[id].name), limit));
            }
        }
        limits
    }

    fn reached(&self, id: VariableId) -> String {
        let (now, cap) = ((self.dialect.old)(self.name(id)), self.caps.of(id).to_string());
        let advanced = (self.dialect.branch)(
            &format!("{now} + elapsed < {cap}"),
            &format!("{now} + elapsed"),
            &cap,
        );
        match self.machine[id].clock.as_ref().map_or(Term::TRUE, |clock| clock.running) {
            Term::TRUE => advanced,
            running => (self.dialect.branch)(&self.before(running), &advanced, "0"),
        }
    }

    fn is_truth(&self, term: Term) -> bool {
        match self.machine.terms.op(term) {
            Op::Not | Op::And | Op::Or | Op::Equal | Op::AtMost => true,
            op => op.variable().is_some_and(|id| self.machine[id].value_type == Type::Boolean),
        }
    }

    /// With `is_new`, a term on one state is read in the state after the step.
    fn print(&self, term: Term, wanted: Wanted, is_new: bool) -> String {
        let (terms, dialect) = (&self.machine.terms, self.dialect);
        let (op, operands) = (terms.op(term), terms.operands(term));
        let [and, or, equals, remainder] = dialect.operators;
        let truth = |index: usize| self.print(operands[index], Wanted::Truth, is_new);
        let plain = |index: usize| self.print(operands[index], Wanted::Number(None), is_new);
        let joined = |each: &dyn Fn(usize) -> String, operator: &str| {
            format!(
                "({})",
                (0..operands.len()).map(each).collect::<Vec<_>>().join(&format!(" {operator} "))
            )
        };
        let text = match (op, wanted) {
            (Op::Constant(value), Wanted::Truth) => {
                return dialect.truths[usize::from(value != 0)].into();
            }
            (Op::Constant(value), Wanted::Number(Some(id)))
                if self.machine[id].value_type != Type::Boolean =>
            {
                return self.constant(id, value);
            }
            (Op::Constant(value), _) => return number(value),
            (Op::If, _) => {
                return (dialect.branch)(
                    &truth(0),
                    &self.print(operands[1], wanted, is_new),
                    &self.print(operands[2], wanted, is_new),
                );
            }
            (Op::Narrow(_), _) => return self.print(operands[0], wanted, is_new),
            (Op::Old(id), _) if !is_new => (dialect.old)(self.name(id)),
            (Op::Old(id) | Op::New(id), _) => (dialect.new)(self.name(id)),
            (Op::Reached(id), _) => self.reached(id),
            (Op::Elapsed | Op::Free(_), _) => "elapsed".into(),
            (Op::Not, _) => format!("(!{})", truth(0)),
            (Op::And, _) => joined(&truth, and),
            (Op::Or, _) => joined(&truth, or),
            (Op::Equal, _) if operands.iter().all(|operand| self.is_truth(*operand)) => {
                joined(&truth, equals)
            }
            (Op::Equal, _) => joined(
                &|it| {
                    self.print(
                        operands[it],
                        Wanted::Number(terms.op(operands[0]).variable()),
                        is_new,
                    )
                },
                equals,
            ),
            (Op::AtMost, _) => joined(&plain, "<="),
            (Op::Add, _) => joined(&plain, "+"),
            (Op::Multiply, _) => joined(&plain, "*"),
            (Op::Divide, _) => joined(&plain, "/"),
            (Op::Modulo, _) => joined(&plain, remainder),
            (Op::Negate, _) => format!("(- {})", plain(0)),
            (Op::Abs, _) => (dialect.branch)(
                &format!("{} < 0", plain(0)),
                &format!("(- {})", plain(0)),
                &plain(0),
            ),
            (Op::Min | Op::Max, _) => (dialect.branch)(
                &joined(&plain, if op == Op::Min { "<" } else { ">" }),
                &plain(0),
                &plain(1),
            ),
            (Op::Round, _) => {
                let [value, unit] = [plain(0), plain(1)];
                format!(
                    "({} / {unit})",
                    (dialect.branch)(
                        &format!("{value} < 0"),
                        &format!("{value} - {unit} / 2"),
                        &format!("{value} + {unit} / 2")
                    )
                )
            }
        };
        match (self.is_truth(term), wanted) {
            (true, Wanted::Number(_)) => (dialect.truth_as_number)(&text),
            (false, Wanted::Truth) => format!(
                "({text} {equals} {})",
                op.variable().map_or("1".into(), |id| self.constant(id, 1))
            ),
            _ => text,
        }
    }

    fn check_sizes(&self) -> Result<(), String> {
        let (machine, target) = (self.machine, self.dialect.name);
        // An input's new value is chosen as a distance from its lowest.
        for id in machine.with_role(Role::Monitored) {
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
        let statements = statements.map(|it| {
            (
                &it.name,
                [Some(it.predicate), it.premise].iter().flatten().map(|side| side.term).collect(),
                Bounds::TRUTH,
            )
        });
        let variables = machine.ids().map(|id| {
            let advance = if machine[id].clock.is_some() { self.caps.elapsed } else { 0 };
            (
                &machine[id].name,
                machine.roots(id),
                Bounds::new(self.bounds(id).low, self.bounds(id).high.saturating_add(advance)),
            )
        });
        for (name, roots, own) in variables.chain(statements) {
            let roots: Vec<Term> = roots;
            if roots.iter().any(|root| lengths[root.index()] > LONGEST_EXPRESSION) {
                return Err(format!("`{name}` is too deeply nested to write out in {target}"));
            }
            let bounded = machine
                .terms
                .cone(roots)
                .into_iter()
                .filter(|term| machine.time_source(*term).is_none());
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
