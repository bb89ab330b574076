//! Plain terms over whole numbers: what every expression is lowered to, once.
//!
//! Truth values are 0 and 1, an enumeration value is its position, and a decimal is a count of
//! its last place. Equal terms are one term, and a term's operands are always older than it.

mod bounds;
mod evaluate;
mod rewrite;
mod simplify;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;

pub use bounds::Bounds;
pub use evaluate::Evaluator;
pub use rewrite::Rewrite;

use super::VariableId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(u32);

impl Term {
    pub const FALSE: Term = Term(0);
    pub const TRUE: Term = Term(1);
    pub const ZERO: Term = Term::FALSE;

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Constant(i64),
    /// A variable before the step; in a term that reads one state, in that state.
    Old(VariableId),
    New(VariableId),
    /// The time that passes in the step.
    Elapsed,
    /// A clock's old value plus the time passed, or 0 unless its operand says that it was running.
    Reached(VariableId),
    /// A number that a transition system's environment picks afresh in each step.
    Free(u32),
    Not,
    And,
    Or,
    If,
    Equal,
    AtMost,
    Add,
    Negate,
    Multiply,
    Divide,
    Modulo,
    Min,
    Max,
    Abs,
    /// Divides by a positive constant, with halves rounded away from zero.
    Round,
    /// Its operand, which is known to lie within these bounds.
    Narrow(Bounds),
}

pub type Operands = SmallVec<[Term; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Node {
    op: Op,
    operands: Operands,
}

#[derive(Clone, Debug)]
pub struct Terms {
    nodes: IndexSet<Node, FxBuildHasher>,
    bounds: Vec<Bounds>,
}

impl Default for Terms {
    fn default() -> Self {
        let mut terms = Terms { nodes: IndexSet::default(), bounds: Vec::new() };
        for value in [0, 1] {
            terms.leaf(Op::Constant(value), Bounds::exactly(value));
        }
        terms
    }
}

impl Terms {
    pub fn count(&self) -> usize {
        self.bounds.len()
    }

    /// Every term, each after its operands.
    pub fn all(&self) -> impl Iterator<Item = Term> + use<> {
        (0..self.count() as u32).map(Term)
    }

    pub fn op(&self, term: Term) -> Op {
        self.nodes[term.index()].op
    }

    pub fn operands(&self, term: Term) -> &[Term] {
        &self.nodes[term.index()].operands
    }

    pub fn bounds(&self, term: Term) -> Bounds {
        self.bounds[term.index()]
    }

    pub fn as_constant(&self, term: Term) -> Option<i64> {
        let bounds = self.bounds(term);
        (bounds.low == bounds.high && matches!(self.op(term), Op::Constant(_)))
            .then_some(bounds.low)
    }

    pub fn constant(&mut self, value: i64) -> Term {
        match value {
            0 | 1 => Term(value as u32),
            _ => self.leaf(Op::Constant(value), Bounds::exactly(value)),
        }
    }

    pub fn leaf(&mut self, op: Op, bounds: Bounds) -> Term {
        self.intern(op, Operands::new(), bounds)
    }

    pub fn not(&mut self, term: Term) -> Term {
        self.make(Op::Not, [term])
    }

    pub fn and(&mut self, terms: impl IntoIterator<Item = Term>) -> Term {
        self.make(Op::And, terms)
    }

    pub fn or(&mut self, terms: impl IntoIterator<Item = Term>) -> Term {
        self.make(Op::Or, terms)
    }

    pub fn and_not(&mut self, wanted: Term, unwanted: Term) -> Term {
        let absent = self.not(unwanted);
        self.and([wanted, absent])
    }

    pub fn implies(&mut self, premise: Term, conclusion: Term) -> Term {
        let excused = self.not(premise);
        self.or([excused, conclusion])
    }

    pub fn choose(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        self.make(Op::If, [condition, then, otherwise])
    }

    pub fn equal(&mut self, left: Term, right: Term) -> Term {
        self.make(Op::Equal, [left, right])
    }

    pub fn is(&mut self, term: Term, value: i64) -> Term {
        let value = self.constant(value);
        self.equal(term, value)
    }

    pub fn unequal(&mut self, left: Term, right: Term) -> Term {
        let equal = self.equal(left, right);
        self.not(equal)
    }

    pub fn at_most(&mut self, left: Term, right: Term) -> Term {
        self.make(Op::AtMost, [left, right])
    }

    pub fn less(&mut self, left: Term, right: Term) -> Term {
        let at_least = self.at_most(right, left);
        self.not(at_least)
    }

    pub fn plus(&mut self, term: Term, amount: i64) -> Term {
        let amount = self.constant(amount);
        self.make(Op::Add, [term, amount])
    }

    pub fn within(&mut self, term: Term, bounds: Bounds) -> Term {
        let (low, high) = (self.constant(bounds.low), self.constant(bounds.high));
        let sides = [self.at_most(low, term), self.at_most(term, high)];
        self.and(sides)
    }

    /// The parts that must all hold for `term` to hold.
    pub fn conjuncts(&mut self, term: Term) -> Vec<Term> {
        let (mut parts, mut pending, mut seen) = (Vec::new(), vec![term], FxHashSet::default());
        while let Some(next) = pending.pop() {
            match (self.op(next), self.operands(next)) {
                _ if next == Term::TRUE || !seen.insert(next) => {}
                (Op::And, operands) => pending.extend(operands.iter().rev()),
                (Op::Not, &[inner]) if self.op(inner) == Op::Or => {
                    let options = Operands::from(self.operands(inner));
                    pending.extend(options.into_iter().rev().map(|option| self.not(option)));
                }
                _ => parts.push(next),
            }
        }
        parts
    }

    /// The terms that `roots` are made of, themselves included, each once.
    pub fn cone(&self, roots: impl IntoIterator<Item = Term>) -> Vec<Term> {
        let mut seen = FxHashSet::default();
        let mut cone: Vec<Term> = roots.into_iter().filter(|root| seen.insert(*root)).collect();
        let mut index = 0;
        while let Some(&term) = cone.get(index) {
            cone.extend(self.operands(term).iter().filter(|operand| seen.insert(**operand)));
            index += 1;
        }
        cone
    }

    /// The variables that `roots` read, in either state, in order.
    pub fn variables(&self, roots: impl IntoIterator<Item = Term>) -> Vec<VariableId> {
        let mut variables: Vec<_> =
            self.cone(roots).into_iter().filter_map(|term| self.op(term).variable()).collect();
        variables.sort_unstable();
        variables.dedup();
        variables
    }

    /// For a comparison of a leaf with a constant: the leaf, and the values just above which the
    /// comparison changes.
    pub fn threshold(&self, term: Term) -> Option<(Op, [i64; 2])> {
        let (op, &[subject, bound]) = (self.op(term), self.operands(term)) else { return None };
        let (leaf, bound) = (self.op(subject), self.as_constant(bound)?);
        let is_threshold = op.is_comparison() && (leaf.variable().is_some() || leaf == Op::Elapsed);
        is_threshold.then_some((leaf, [bound - i64::from(op == Op::Equal), bound]))
    }

    fn intern(&mut self, op: Op, operands: Operands, bounds: Bounds) -> Term {
        let (index, is_new) = self.nodes.insert_full(Node { op, operands });
        if is_new {
            self.bounds.push(bounds);
        }
        Term(index as u32)
    }
}

impl Op {
    pub fn variable(self) -> Option<VariableId> {
        match self {
            Op::Old(variable) | Op::New(variable) | Op::Reached(variable) => Some(variable),
            _ => None,
        }
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Op::Equal | Op::AtMost)
    }
}
