//! The cone of influence: all that some terms rest on, through the tables and clocks behind them.

use rustc_hash::FxHashSet;

use super::Program;
use crate::model::{Op, Term, Terms, VariableId};

/// A cone of influence, which can be widened.
#[derive(Clone, Debug, Default)]
pub struct Influence {
    /// In the order in which they were met.
    pub variables: Vec<VariableId>,
    /// All the terms on the way.
    pub terms: Vec<Term>,
    pub reads_time: bool,
    /// How many of `terms` have had their operands added.
    explored: usize,
    seen: FxHashSet<Term>,
    included: FxHashSet<VariableId>,
}

impl Influence {
    pub fn of(
        program: &Program,
        terms: &Terms,
        roots: impl IntoIterator<Item = Term>,
    ) -> Influence {
        let mut influence = Influence::default();
        influence.add(program, terms, roots);
        influence
    }

    pub fn contains(&self, id: VariableId) -> bool {
        self.included.contains(&id)
    }

    pub fn add(&mut self, program: &Program, terms: &Terms, roots: impl IntoIterator<Item = Term>) {
        self.push(roots);
        while let Some(&term) = self.terms.get(self.explored) {
            self.explored += 1;
            self.push(terms.operands(term).iter().copied());
            let op = terms.op(term);
            self.reads_time |= op == Op::Elapsed;
            if let Some(id) = op.variable() {
                self.include(program, id);
            }
        }
    }

    pub fn add_variable(&mut self, program: &Program, terms: &Terms, id: VariableId) {
        self.include(program, id);
        self.add(program, terms, []);
    }

    fn include(&mut self, program: &Program, id: VariableId) {
        if self.included.insert(id) {
            self.variables.push(id);
            self.reads_time |= program[id].clock().is_some();
            self.push(program[id].roots.iter().copied());
        }
    }

    fn push(&mut self, terms: impl IntoIterator<Item = Term>) {
        self.terms.extend(terms.into_iter().filter(|term| self.seen.insert(*term)));
    }
}
