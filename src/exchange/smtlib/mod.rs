//! The step program in SMT-LIB, over integers, with nothing reduced and no clock capped.
//!
//! `|x@0|` is `x` in state 0, and step 1 leads from there to state 1. Every symbol that holds an
//! author's name has an `@` or a `=` in it, so none can be taken for a word of SMT-LIB.
//!
//! The start and the step are formulas, not functions of the state: Z3 4.8 takes time exponential in
//! the number of `ite`s to read a `define-fun` that has parameters.

pub mod certificate;
mod claim;
mod formula;
mod horn;
mod step;

use std::fmt::Write;

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

pub use horn::horn;

use super::checkers::comment;
use crate::model::{Domain, Role, Sort, Terms, Type, VariableId};
use crate::sim::Machine;

/// The operators that SMT-LIB lacks. Its own `div` and `mod` never leave a negative remainder.
const OPERATORS: &str = "\
(define-fun least ((a Int) (b Int)) Int (ite (<= a b) a b))
(define-fun greatest ((a Int) (b Int)) Int (ite (<= a b) b a))
(define-fun quotient ((a Int) (b Int)) Int (ite (<= 0 a) (div a b) (- (div (- a) b))))
(define-fun remainder ((a Int) (b Int)) Int (ite (<= 0 a) (mod a b) (- (mod (- a) b))))
(define-fun rounded ((a Int) (b Int)) Int (quotient (+ a (ite (<= 0 a) (div b 2) (- (div b 2)))) b))
";

/// A symbol with its sort.
struct Declaration {
    symbol: String,
    sort: &'static str,
}

/// Writes the parts of a script about one machine.
struct Script<'a> {
    machine: &'a Machine,
    /// The machine's own, and any that have been added to them.
    terms: &'a Terms,
    /// For each variable, what its symbols start with.
    names: Vec<String>,
}

impl<'a> Script<'a> {
    fn new(machine: &'a Machine, terms: &'a Terms) -> Script<'a> {
        let mut taken: FxHashSet<_> = ["mover", "elapsed"].map(String::from).into_iter().collect();
        let mut names = Vec::new();
        for variable in &machine.variables {
            let mut name = match variable.role {
                Role::Clock => format!("clock {}", comment(&variable.name)),
                Role::Latch => format!("held {}", comment(&variable.name)),
                _ => variable.name.replace(['|', '\\'], " "),
            };
            if !taken.insert(name.clone()) {
                let _ = write!(name, " #{}", names.len());
            }
            names.push(name);
        }
        Script { machine, terms, names }
    }

    /// The comment that a file opens with.
    fn heading(&self) -> String {
        format!(
            "; {}\n; Written by SCR Workbench. Decimals count units of their last place.\n\
             ; |x@0| is x in state 0, and step 1 leads from there to state 1.\n",
            comment(&self.machine.spec.header().name)
        )
    }

    /// The operators and enumeration values that formulas use.
    fn vocabulary(&self) -> String {
        let mut values = IndexSet::new();
        for variable in &self.machine.variables {
            if matches!(variable.value_type, Type::Enumeration(_)) {
                values.extend(variable.value_type.choices().into_iter().zip(0..));
            }
        }
        let mut text = String::from(OPERATORS);
        for (name, position) in values {
            let _ = writeln!(text, "(define-fun |{name}={position}| () Int {position})");
        }
        text
    }

    fn symbol(&self, id: VariableId, state: usize) -> String {
        format!("|{}@{state}|", self.names[id.index()])
    }

    fn constant(&self, id: VariableId, value: i64) -> String {
        let variable = &self.machine[id];
        match variable.value_type {
            _ if variable.domain() == Domain::TRUTH => (value != 0).to_string(),
            Type::Enumeration(_) if variable.bounds().contains(value) => {
                format!("|{}={value}|", variable.spell(value))
            }
            _ => number(value),
        }
    }

    /// The variables that a state holds, which leaves out events.
    fn stored(&self) -> impl Iterator<Item = VariableId> {
        self.machine.ids().filter(|id| !self.machine[*id].is_event())
    }

    fn declaration(&self, id: VariableId, state: usize) -> Declaration {
        let sort = if self.machine[id].domain().sort == Sort::Truth { "Bool" } else { "Int" };
        Declaration { symbol: self.symbol(id, state), sort }
    }

    fn state(&self, number: usize) -> Vec<Declaration> {
        self.stored().map(|id| self.declaration(id, number)).collect()
    }

    /// The symbols of states 0 to `last`, and of the steps between them.
    fn symbols(&self, last: usize) -> Vec<Declaration> {
        let mut symbols = self.state(0);
        for number in 1..=last {
            symbols.extend(self.machine.ids().map(|id| self.declaration(id, number)));
            for name in ["mover", "elapsed"] {
                symbols.push(Declaration { symbol: format!("|{name}@{number}|"), sort: "Int" });
            }
        }
        symbols
    }
}

/// A formula on states 0 and 1, as said of those that are `steps` later.
fn shifted(formula: &str, steps: usize) -> String {
    // No name has a bar in it, so these are the ends of symbols.
    formula.replace("@1|", &format!("@{}|", steps + 1)).replace("@0|", &format!("@{steps}|"))
}

/// As [`all`], with each part on a line of its own.
fn listed(parts: &[String]) -> String {
    if parts.len() < 2 { all(parts) } else { format!("(and\n  {})", parts.join("\n  ")) }
}

fn apply(function: &str, arguments: &[String]) -> String {
    format!("({function} {})", arguments.join(" "))
}

fn all(parts: &[String]) -> String {
    match parts {
        [] => "true".into(),
        [only] => only.clone(),
        _ => apply("and", parts),
    }
}

fn any(parts: &[String]) -> String {
    match parts {
        [] => "false".into(),
        [only] => only.clone(),
        _ => apply("or", parts),
    }
}

fn number(value: i64) -> String {
    if value < 0 { format!("(- {})", value.unsigned_abs()) } else { value.to_string() }
}

/// A formula, under a line that says what it is.
fn labelled(label: &str, part: &str) -> String {
    format!("; {}\n  {part}", comment(label))
}
