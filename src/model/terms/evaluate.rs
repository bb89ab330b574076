//! The value of a term.

use super::{Bounds, Node, Op, Term, Terms};

/// Evaluates terms, remembering each value until [`Evaluator::forget`].
#[derive(Clone, Debug, Default)]
pub struct Evaluator {
    /// Each term's value, with the round in which it was found.
    known: Vec<(u64, i64)>,
    round: u64,
}

impl Evaluator {
    /// To be called whenever a leaf that has been read changes its value.
    pub fn forget(&mut self) {
        self.round += 1;
    }

    pub fn holds(&mut self, terms: &Terms, term: Term, leaves: &impl Fn(Op) -> i64) -> bool {
        self.value(terms, term, leaves) != 0
    }

    /// `leaves` gives the value of each `Old`, `New`, `Elapsed` and `Free`.
    #[inline(always)]
    pub fn value(&mut self, terms: &Terms, term: Term, leaves: &impl Fn(Op) -> i64) -> i64 {
        let node = terms.node(term);
        match node.op {
            Op::Truth(truth) => truth.into(),
            Op::Constant(value) => value,
            Op::Cap(_) => Bounds::CLOCK.high,
            Op::Old(_) | Op::New(_) | Op::Elapsed | Op::Free(_) => leaves(node.op),
            _ => match self.known.get(term.index()) {
                Some(&(round, value)) if round == self.round => value,
                _ => self.work_out(terms, term, node, leaves),
            },
        }
    }

    fn work_out(
        &mut self,
        terms: &Terms,
        term: Term,
        node: &Node,
        leaves: &impl Fn(Op) -> i64,
    ) -> i64 {
        let (op, operands) = (node.op, &node.operands[..]);
        if self.known.len() <= term.index() {
            self.known.resize(terms.count(), (u64::MAX, 0));
        }
        // Each arm calls `value` itself: one shared closure is not inlined, and slows a replay by a sixth.
        let value = match op {
            Op::And => operands.iter().all(|it| self.value(terms, *it, leaves) != 0).into(),
            Op::Or => operands.iter().any(|it| self.value(terms, *it, leaves) != 0).into(),
            Op::If => {
                let branch = if self.value(terms, operands[0], leaves) != 0 { 1 } else { 2 };
                self.value(terms, operands[branch], leaves)
            }
            // Partial sums may wrap; the whole is within bounds.
            Op::Add => {
                operands.iter().map(|it| self.value(terms, *it, leaves)).fold(0, i64::wrapping_add)
            }
            Op::Reached(clock) => self.value(terms, terms.definition(clock), leaves),
            _ => {
                let first = self.value(terms, operands[0], leaves);
                apply(op, first, operands.get(1).map_or(0, |it| self.value(terms, *it, leaves)))
            }
        };
        self.known[term.index()] = (self.round, value);
        value
    }
}

/// An operator with one or two operands. The type checker rules out overflow and division by 0.
#[inline]
pub(super) fn apply(op: Op, a: i64, b: i64) -> i64 {
    match op {
        Op::Not => (a == 0).into(),
        Op::Equal => (a == b).into(),
        Op::AtMost => (a <= b).into(),
        Op::Negate => -a,
        Op::Multiply => a.wrapping_mul(b),
        Op::Divide => a / b,
        Op::Modulo => a % b,
        Op::Min => a.min(b),
        Op::Max => a.max(b),
        Op::Abs => a.abs(),
        Op::Round => a.signum() * (a.abs().saturating_add(b / 2) / b),
        Op::Narrow(_) => a,
        _ => unreachable!("{op:?} does not take one or two operands"),
    }
}
