//! Terms in a solver, with their numbers either as bits or as numbers.

use super::Thresholds;
use super::sat::Solver;
use super::smt::Arithmetic;
use crate::circuit::{Aig, Bit, Blaster, Linearizer, decode};
use crate::model::{Op, Sort, Term, Terms};
use crate::work::Control;

/// How a solver sees numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Encoding {
    /// Decides anything, at a cost that grows with the ranges.
    Bits,
    /// Costs the same for any range, but can get stuck on products and on divisibility.
    Numbers,
}

/// An incremental solver for terms of one collection.
pub(super) struct Formula {
    solver: Solver,
    encoded: Encoded,
    leaves_in_range: usize,
    leaves_given: usize,
}

enum Encoded {
    Bits(Box<Blaster>),
    Numbers(Box<Linearizer>, Box<Arithmetic>),
}

impl Encoding {
    /// The better one for these terms: numbers, if any wide ones are combined with each other.
    pub fn for_terms(
        terms: &Terms,
        cone: impl IntoIterator<Item = Term>,
        thresholds: &Thresholds,
    ) -> Encoding {
        let is_wide = |term: &&Term| terms.bounds(**term).count() > thresholds.wide_number;
        let is_hard = |term: Term| {
            let wide = terms.operands(term).iter().filter(is_wide).count();
            match terms.op(term) {
                Op::Add | Op::AtMost | Op::Min | Op::Max => wide >= 2,
                Op::Multiply | Op::Divide | Op::Round => wide >= 1,
                _ => false,
            }
        };
        if cone.into_iter().any(is_hard) { Encoding::Numbers } else { Encoding::Bits }
    }

    /// Does some work on a fresh formula, and again on bits if arithmetic gets stuck on it.
    pub fn solve<T>(self, control: &Control, mut work: impl FnMut(&mut Formula) -> T) -> T {
        let mut formula = Formula::new(self, control);
        let result = work(&mut formula);
        if formula.is_stuck() { work(&mut Formula::new(Encoding::Bits, control)) } else { result }
    }
}

impl Formula {
    pub fn new(encoding: Encoding, control: &Control) -> Formula {
        let encoded = match encoding {
            Encoding::Bits => Encoded::Bits(Box::default()),
            Encoding::Numbers => Encoded::Numbers(Box::default(), Box::default()),
        };
        Formula { solver: Solver::new(control), encoded, leaves_in_range: 0, leaves_given: 0 }
    }

    /// If so, it decides nothing more.
    pub fn is_stuck(&self) -> bool {
        matches!(&self.encoded, Encoded::Numbers(_, arithmetic) if arithmetic.is_stuck)
    }

    pub fn limit_conflicts(&mut self, conflicts: u64) {
        self.solver.limit_conflicts(conflicts);
    }

    pub fn aig(&mut self) -> &mut Aig {
        self.encoded.aig()
    }

    /// The bit of a truth value. Each solution from now on says whether it is set.
    pub fn bit(&mut self, terms: &Terms, term: Term) -> Bit {
        match &mut self.encoded {
            Encoded::Bits(blaster) => blaster.bit(terms, term),
            Encoded::Numbers(linearizer, arithmetic) => {
                linearizer.bit(terms, term).unwrap_or_else(|| {
                    arithmetic.is_stuck = true;
                    linearizer.constraints.aig.input()
                })
            }
        }
    }

    /// Makes each solution from now on say whether `bit` is set.
    pub fn watch(&mut self, bit: Bit) {
        self.solver.literal(self.encoded.aig(), bit);
    }

    pub fn require_any(&mut self, bits: impl IntoIterator<Item = Bit>) {
        self.solver.require_any(self.encoded.aig(), bits);
    }

    pub fn require(&mut self, terms: &Terms, term: Term) {
        let bit = self.bit(terms, term);
        self.require_any([bit]);
    }

    /// The leaves that it reads, in the order in which it met them.
    pub fn leaves(&self) -> impl Iterator<Item = Term> {
        (0..).map_while(|position| self.leaf(position))
    }

    /// A leaf that it reads and that this has not given before.
    pub fn next_leaf(&mut self) -> Option<Term> {
        let leaf = self.leaf(self.leaves_given)?;
        self.leaves_given += 1;
        Some(leaf)
    }

    /// Whether there is a solution in which all of `assumed` are set. `None` if it gave up.
    pub fn solve(&mut self, assumed: &[Bit]) -> Option<bool> {
        let aig = self.encoded.aig();
        let assumed: Vec<_> = assumed.iter().map(|bit| self.solver.literal(aig, *bit)).collect();
        match &mut self.encoded {
            Encoded::Bits(blaster) => {
                for (_, in_range) in &blaster.leaves[self.leaves_in_range..] {
                    self.solver.require(&blaster.aig, *in_range);
                }
                self.leaves_in_range = blaster.leaves.len();
                self.solver.solve(&assumed)
            }
            Encoded::Numbers(linearizer, arithmetic) => {
                arithmetic.solve(&mut linearizer.constraints, &mut self.solver, &assumed)
            }
        }
    }

    /// Whether there is a solution in which one of `bits` is set.
    pub fn can_meet_any(&mut self, bits: impl IntoIterator<Item = Bit>) -> Option<bool> {
        let bits: Vec<_> = bits.into_iter().filter(|bit| *bit != Bit::FALSE).collect();
        if bits.is_empty() {
            return Some(false);
        }
        let switch = self.aig().input();
        self.require_any(bits.into_iter().chain([!switch]));
        let answer = self.solve(&[switch]);
        self.require_any([!switch]);
        answer
    }

    /// Whether an assumed bit is among those that left no solution.
    pub fn was_needed(&mut self, assumed: Bit) -> bool {
        let literal = self.solver.literal(self.encoded.aig(), assumed);
        self.solver.was_needed(literal)
    }

    pub fn is_set(&self, bit: Bit) -> bool {
        self.solver.is_set(bit)
    }

    /// A leaf's value in the latest solution, if the formula reads it.
    pub fn value(&self, terms: &Terms, leaf: Term) -> Option<i64> {
        match &self.encoded {
            Encoded::Bits(blaster) => Some(decode(blaster.known(leaf)?, |bit| self.is_set(bit))),
            Encoded::Numbers(linearizer, _) if terms.sort(leaf) == Sort::Truth => {
                Some(self.is_set(linearizer.known_bit(leaf)?).into())
            }
            Encoded::Numbers(linearizer, arithmetic) => {
                arithmetic.value(linearizer.known_unknown(leaf)?)
            }
        }
    }

    fn leaf(&self, position: usize) -> Option<Term> {
        match &self.encoded {
            Encoded::Bits(blaster) => blaster.leaves.get(position).map(|(leaf, _)| *leaf),
            Encoded::Numbers(linearizer, _) => linearizer.leaves.get(position).copied(),
        }
    }
}

impl Encoded {
    fn aig(&mut self) -> &mut Aig {
        match self {
            Encoded::Bits(blaster) => &mut blaster.aig,
            Encoded::Numbers(linearizer, _) => &mut linearizer.constraints.aig,
        }
    }
}
