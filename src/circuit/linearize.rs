//! Terms as gates over linear comparisons, where the cost of a number does not depend on its range.
//!
//! A number is a few *branches*: sums of unknowns, each under a guard, of which exactly one holds.
//! `IF`, `min`, `max` and `abs` add branches, and arithmetic and comparisons are done within each.
//! So common factors and summands cancel, however deep in a formula they lie.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{Bit, Constraints, Sum};
use crate::model::{Bounds, Op, Sort, Term, Terms};

/// Past this many branches, or pairs of them, a number becomes an unknown of its own.
const MOST_BRANCHES: usize = 48;
/// Longer sums are not multiplied out.
const MOST_MONOMIALS: usize = 36;

#[derive(Clone)]
struct Number {
    branches: SmallVec<[(Bit, Sum); 2]>,
    bounds: Bounds,
}

/// Turns terms into constraints on demand.
#[derive(Clone, Default)]
pub struct Linearizer {
    pub constraints: Constraints,
    /// The leaves met so far, in order.
    pub leaves: Vec<Term>,
    truths: FxHashMap<Term, Bit>,
    numbers: FxHashMap<Term, Number>,
    unknown_of_leaf: FxHashMap<Term, usize>,
}

impl Linearizer {
    /// `None` if a number in it is too large.
    pub fn bit(&mut self, terms: &Terms, root: Term) -> Option<Bit> {
        let mut pending: SmallVec<[Term; 32]> = smallvec![root];
        while let Some(&term) = pending.last() {
            if self.is_known(term) {
                pending.pop();
                continue;
            }
            let waiting = pending.len();
            pending.extend(terms.operands(term).iter().copied().filter(|it| !self.is_known(*it)));
            if pending.len() > waiting {
                continue;
            }
            if terms.sort(term) == Sort::Truth {
                let bit = self.truth(terms, term)?;
                self.truths.insert(term, bit);
            } else {
                let number = Number { bounds: terms.bounds(term), ..self.number(terms, term)? };
                self.numbers.insert(term, number);
            }
        }
        Some(self.truths[&root])
    }

    pub fn known_bit(&self, leaf: Term) -> Option<Bit> {
        self.truths.get(&leaf).copied()
    }

    pub fn known_unknown(&self, leaf: Term) -> Option<usize> {
        self.unknown_of_leaf.get(&leaf).copied()
    }

    fn is_known(&self, term: Term) -> bool {
        self.truths.contains_key(&term) || self.numbers.contains_key(&term)
    }

    fn truth(&mut self, terms: &Terms, term: Term) -> Option<Bit> {
        let operands = terms.operands(term);
        let aig = &mut self.constraints.aig;
        let bit = |index: usize| self.truths[&operands[index]];
        let bits = (0..operands.len()).map(bit);
        Some(match terms.op(term) {
            Op::Truth(truth) => truth.into(),
            Op::Not => !bit(0),
            Op::And => aig.all(bits),
            Op::Or => aig.any(bits),
            Op::If => aig.choose(bit(0), bit(1), bit(2)),
            Op::Narrow(_) => bit(0),
            Op::Equal if terms.sort(operands[0]) == Sort::Truth => !aig.xor(bit(0), bit(1)),
            op @ (Op::Equal | Op::AtMost) => {
                let [left, right] = [0, 1].map(|it| self.numbers[&operands[it]].clone());
                let mut holds = Bit::FALSE;
                for (guard, left, right) in self.pairs(left, right)? {
                    let compared = if op == Op::Equal {
                        self.constraints.is_equal(&left, &right)?
                    } else {
                        self.constraints.is_at_most(&left, &right)?
                    };
                    let option = self.constraints.aig.and(guard, compared);
                    holds = self.constraints.aig.or(holds, option);
                }
                holds
            }
            _ => {
                self.leaves.push(term);
                aig.input()
            }
        })
    }

    fn number(&mut self, terms: &Terms, term: Term) -> Option<Number> {
        let operands = terms.operands(term);
        let bounds = terms.bounds(term);
        let operand = |this: &Self, index: usize| this.numbers[&operands[index]].clone();
        let mut result = Number { branches: SmallVec::new(), bounds };
        match terms.op(term) {
            Op::Constant(value) => result.branches.push((Bit::TRUE, Sum::constant(value))),
            Op::Narrow(_) => return Some(operand(self, 0)),
            Op::If => {
                let condition = self.truths[&operands[0]];
                for (index, is_taken) in [(1, condition), (2, !condition)] {
                    for (guard, sum) in operand(self, index).branches {
                        self.add_branch(&mut result, [guard, is_taken], sum);
                    }
                }
            }
            Op::Negate => {
                for (guard, sum) in operand(self, 0).branches {
                    result.branches.push((guard, sum.times(-1)?));
                }
            }
            Op::Abs => {
                for (guard, sum) in operand(self, 0).branches {
                    let is_negative = self.constraints.is_at_most_zero(sum.plus(1)?)?;
                    self.add_branch(&mut result, [guard, is_negative], sum.times(-1)?);
                    self.add_branch(&mut result, [guard, !is_negative], sum);
                }
            }
            _ if operands.is_empty() => {
                let unknown = self.constraints.free(bounds);
                self.leaves.push(term);
                self.unknown_of_leaf.insert(term, unknown);
                result.branches.push((Bit::TRUE, Sum::variable(unknown)));
            }
            op => {
                result = operand(self, 0);
                for index in 1..operands.len() {
                    result = self.combine(op, result, operand(self, index))?;
                }
            }
        }
        if result.branches.len() > MOST_BRANCHES { self.named(result) } else { Some(result) }
    }

    fn combine(&mut self, op: Op, left: Number, right: Number) -> Option<Number> {
        let bounds = Bounds::of(op, &[left.bounds, right.bounds]);
        let mut result = Number { branches: SmallVec::new(), bounds };
        let longest = |number: &Number| number.branches.iter().map(|it| it.1.parts.len()).max();
        let is_long = longest(&left).unwrap_or(0) * longest(&right).unwrap_or(0) > MOST_MONOMIALS;
        let (left, right) = if op == Op::Multiply && is_long {
            (self.named(left)?, self.named(right)?)
        } else {
            (left, right)
        };
        for (guard, left, right) in self.pairs(left, right)? {
            let constraints = &mut self.constraints;
            let sum = match op {
                Op::Add => left.plus_times(&right, 1)?,
                Op::Multiply => constraints.product(&left, &right)?,
                Op::Divide | Op::Round => constraints.quotient(&left, &right, op == Op::Round)?,
                Op::Modulo => {
                    let quotient = constraints.quotient(&left, &right, false)?;
                    left.minus(&constraints.product(&quotient, &right)?)?
                }
                _ => {
                    let left_wins = if op == Op::Min {
                        constraints.is_at_most(&left, &right)?
                    } else {
                        constraints.is_at_most(&right, &left)?
                    };
                    self.add_branch(&mut result, [guard, left_wins], left);
                    self.add_branch(&mut result, [guard, !left_wins], right);
                    continue;
                }
            };
            self.add_branch(&mut result, [guard, Bit::TRUE], sum);
        }
        Some(result)
    }

    /// Each branch of one number with each of the other.
    fn pairs(&mut self, mut left: Number, mut right: Number) -> Option<Vec<(Bit, Sum, Sum)>> {
        while left.branches.len() * right.branches.len() > MOST_BRANCHES {
            if left.branches.len() > right.branches.len() {
                left = self.named(left)?;
            } else {
                right = self.named(right)?;
            }
        }
        let mut pairs = Vec::new();
        for (left_guard, left) in &left.branches {
            for (right_guard, right) in &right.branches {
                let guard = self.constraints.aig.and(*left_guard, *right_guard);
                if guard != Bit::FALSE {
                    pairs.push((guard, left.clone(), right.clone()));
                }
            }
        }
        Some(pairs)
    }

    fn add_branch(&mut self, number: &mut Number, conditions: [Bit; 2], sum: Sum) {
        let aig = &mut self.constraints.aig;
        let guard = aig.all(conditions);
        match number.branches.iter_mut().find(|(_, other)| *other == sum) {
            Some((other, _)) => *other = aig.or(*other, guard),
            None if guard == Bit::FALSE => {}
            None => number.branches.push((guard, sum)),
        }
    }

    /// The same number as one unknown.
    fn named(&mut self, number: Number) -> Option<Number> {
        let name = Sum::variable(self.constraints.free(number.bounds));
        for (guard, sum) in &number.branches {
            let is_equal = self.constraints.is_equal(&name, sum)?;
            self.constraints.clauses.push(smallvec![!*guard, is_equal]);
        }
        Some(Number { branches: smallvec![(Bit::TRUE, name)], ..number })
    }
}
