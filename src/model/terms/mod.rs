//! Sorted terms over truth values and whole numbers: what every expression is lowered to, once.
//!
//! An enumeration value is its position, and a decimal is a count of its last place. Equal terms
//! are one term, and a term's operands are always older than it.

mod bounds;
mod evaluate;
mod linear;
mod rewrite;
mod simplify;

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub use bounds::Bounds;
pub use evaluate::Evaluator;
pub use linear::Linear;
pub use rewrite::Rewrite;

use super::VariableId;

/// A node of one collection of [`Terms`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(u32);

impl Term {
    pub const FALSE: Term = Term(0);
    pub const TRUE: Term = Term(1);
    pub const ZERO: Term = Term(2);
    pub const ONE: Term = Term(3);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl From<bool> for Term {
    fn from(truth: bool) -> Term {
        if truth { Term::TRUE } else { Term::FALSE }
    }
}

/// What kind of value a term has. No operator takes one for the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    Truth,
    Number,
}

/// The values that a term can have. Where one must be stored, false is 0 and true is 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Domain {
    pub sort: Sort,
    pub bounds: Bounds,
}

impl Domain {
    pub const TRUTH: Domain = Domain { sort: Sort::Truth, bounds: Bounds::BIT };
    pub const TIME: Domain = Domain { sort: Sort::Number, bounds: Bounds::CLOCK };

    pub fn number(bounds: Bounds) -> Domain {
        Domain { sort: Sort::Number, bounds }
    }
}

/// What a term does with its operands. Those before `Not` have none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Truth(bool),
    Constant(i64),
    /// A variable before the step; in a term that reads one state, in that state.
    Old(VariableId),
    New(VariableId),
    /// The time that passes in the step.
    Elapsed,
    /// The step program's temporary for a clock that has advanced and has not yet been reset.
    /// [`Terms::definition`] gives its value.
    Reached(VariableId),
    /// Where a clock stops counting: never in the interpreter, and at its cap in a finite system.
    Cap(VariableId),
    /// A value that a transition system's environment picks afresh in each step.
    Free(u32),
    Not,
    And,
    Or,
    If,
    /// Of two terms of one sort.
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

/// The operands of one term.
pub type Operands = SmallVec<[Term; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Node {
    op: Op,
    operands: Operands,
}

#[derive(Clone, Debug, Default)]
struct Layer {
    nodes: IndexSet<Node, FxBuildHasher>,
    domains: Vec<Domain>,
    temporaries: FxHashMap<VariableId, Term>,
}

/// An arena of terms. A clone copies only those made since [`Terms::share`].
#[derive(Clone, Debug)]
pub struct Terms {
    shared: Option<Arc<Layer>>,
    /// The number of the first term of `own`.
    first_own: usize,
    own: Layer,
}

impl Default for Terms {
    fn default() -> Self {
        let mut terms = Terms { shared: None, first_own: 0, own: Layer::default() };
        for truth in [false, true] {
            let bounds = Bounds::exactly(truth.into());
            terms.leaf(Op::Truth(truth), Domain { sort: Sort::Truth, bounds });
        }
        for value in [0, 1] {
            terms.leaf(Op::Constant(value), Domain::number(Bounds::exactly(value)));
        }
        terms
    }
}

impl Terms {
    /// Lets clones share the terms made so far. Only the first call has an effect.
    pub fn share(&mut self) {
        if self.shared.is_none() {
            self.first_own = self.count();
            self.shared = Some(Arc::new(std::mem::take(&mut self.own)));
        }
    }

    pub fn count(&self) -> usize {
        self.first_own + self.own.domains.len()
    }

    /// Every term, each after its operands.
    pub fn all(&self) -> impl Iterator<Item = Term> + use<> {
        (0..self.count() as u32).map(Term)
    }

    pub fn op(&self, term: Term) -> Op {
        self.node(term).op
    }

    pub fn operands(&self, term: Term) -> &[Term] {
        &self.node(term).operands
    }

    pub fn domain(&self, term: Term) -> Domain {
        let (layer, index) = self.locate(term);
        layer.domains[index]
    }

    pub fn bounds(&self, term: Term) -> Bounds {
        self.domain(term).bounds
    }

    pub fn sort(&self, term: Term) -> Sort {
        self.domain(term).sort
    }

    /// The value of a constant of either sort.
    pub fn as_constant(&self, term: Term) -> Option<i64> {
        let bounds = self.bounds(term);
        if bounds.low == bounds.high && matches!(self.op(term), Op::Constant(_) | Op::Truth(_)) {
            Some(bounds.low)
        } else {
            None
        }
    }

    pub fn constant(&mut self, value: i64) -> Term {
        match value {
            0 => Term::ZERO,
            1 => Term::ONE,
            _ => self.leaf(Op::Constant(value), Domain::number(Bounds::exactly(value))),
        }
    }

    /// The constant of a sort that is stored as `value`.
    pub fn literal(&mut self, sort: Sort, value: i64) -> Term {
        match sort {
            Sort::Truth => Term::from(value != 0),
            Sort::Number => self.constant(value),
        }
    }

    pub fn leaf(&mut self, op: Op, domain: Domain) -> Term {
        self.intern(op, Operands::new(), domain)
    }

    /// Gives the temporary `Op::Reached(clock)` its value.
    pub fn define(&mut self, clock: VariableId, value: Term) {
        self.own.temporaries.insert(clock, value);
    }

    pub fn definition(&self, clock: VariableId) -> Term {
        let shared = || self.shared.as_ref()?.temporaries.get(&clock);
        *self.own.temporaries.get(&clock).or_else(shared).expect("the program defines each clock")
    }

    pub fn elapsed(&mut self) -> Term {
        self.leaf(Op::Elapsed, Domain::TIME)
    }

    pub fn time_passes(&mut self) -> Term {
        let elapsed = self.elapsed();
        self.less(Term::ZERO, elapsed)
    }

    /// A number as it is, and a truth value as 0 or 1.
    pub fn as_number(&mut self, term: Term) -> Term {
        match self.sort(term) {
            Sort::Truth => self.choose(term, Term::ONE, Term::ZERO),
            Sort::Number => term,
        }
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
        let negated = self.not(premise);
        self.or([negated, conclusion])
    }

    pub fn choose(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        self.make(Op::If, [condition, then, otherwise])
    }

    pub fn equal(&mut self, left: Term, right: Term) -> Term {
        self.make(Op::Equal, [left, right])
    }

    pub fn is(&mut self, term: Term, value: i64) -> Term {
        let value = self.literal(self.sort(term), value);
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
        if self.sort(term) == Sort::Truth {
            return self.choose(term, bounds.contains(1).into(), bounds.contains(0).into());
        }
        let (low, high) = (self.constant(bounds.low), self.constant(bounds.high));
        let sides = [self.at_most(low, term), self.at_most(term, high)];
        self.and(sides)
    }

    /// The number within `bounds` that is nearest to `term`.
    pub fn clamped(&mut self, term: Term, bounds: Bounds) -> Term {
        let (low, high) = (self.constant(bounds.low), self.constant(bounds.high));
        let raised = self.make(Op::Max, [term, low]);
        self.make(Op::Min, [raised, high])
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

    /// Whether a term reads more than the state before the step.
    pub fn reads_step(&self, term: Term) -> bool {
        let is_of_step = |op| matches!(op, Op::New(_) | Op::Elapsed | Op::Reached(_));
        self.cone([term]).into_iter().any(|part| is_of_step(self.op(part)))
    }

    /// The `results[index - first]` of an index that lies within them, as a balanced tree.
    pub fn look_up(&mut self, index: Term, first: i64, results: &[Term]) -> Term {
        if let [only] = results {
            return *only;
        }
        let number = |term: Term| match self.op(term) {
            Op::Constant(value) => Some(value),
            _ => None,
        };
        if let Some(start) = number(results[0])
            && results.iter().zip(start..).all(|(result, next)| number(*result) == Some(next))
        {
            return self.plus(index, start - first);
        }
        let (lower, upper) = results.split_at(results.len() / 2);
        let middle = first + lower.len() as i64;
        let last_lower = self.constant(middle - 1);
        let is_lower = self.at_most(index, last_lower);
        let lower = self.look_up(index, first, lower);
        let upper = self.look_up(index, middle, upper);
        self.choose(is_lower, lower, upper)
    }

    /// For a comparison of a leaf with a constant: the leaf, and the values just above which the
    /// comparison changes.
    pub fn threshold(&self, term: Term) -> Option<(Op, [i64; 2])> {
        let (op, &[subject, bound]) = (self.op(term), self.operands(term)) else { return None };
        let (leaf, bound) = (self.op(subject), self.as_constant(bound)?);
        let is_threshold = op.is_comparison() && (leaf.variable().is_some() || leaf == Op::Elapsed);
        is_threshold.then_some((leaf, [bound - i64::from(op == Op::Equal), bound]))
    }

    #[inline(always)]
    fn locate(&self, term: Term) -> (&Layer, usize) {
        match &self.shared {
            Some(shared) if term.index() < self.first_own => (shared, term.index()),
            _ => (&self.own, term.index() - self.first_own),
        }
    }

    #[inline(always)]
    fn node(&self, term: Term) -> &Node {
        let (layer, index) = self.locate(term);
        &layer.nodes[index]
    }

    fn intern(&mut self, op: Op, operands: Operands, domain: Domain) -> Term {
        let node = Node { op, operands };
        if let Some(index) = self.shared.as_ref().and_then(|it| it.nodes.get_index_of(&node)) {
            return Term(index as u32);
        }
        let (index, is_new) = self.own.nodes.insert_full(node);
        if is_new {
            self.own.domains.push(domain);
        }
        Term((self.first_own + index) as u32)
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
