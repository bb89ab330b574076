//! Gates whose inputs can stand for comparisons of whole numbers.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::{SmallVec, smallvec};

use super::{Aig, Bit};
use crate::model::{Bounds, Linear, Op};

/// A sum of unknowns, each given by its position.
pub type Sum = Linear<usize>;

/// A formula in gates over atoms, with what is needed to give the atoms their meaning. Every
/// method gives `None` if a number grows too large.
#[derive(Clone, Default)]
pub struct Constraints {
    pub aig: Aig,
    pub unknowns: Vec<Unknown>,
    pub atoms: Vec<Atom>,
    /// These hold whatever the values of the leaves, and define the other unknowns.
    pub clauses: Vec<SmallVec<[Bit; 3]>>,
    /// The unknown that stands for each sum, and for each list of factors.
    sums: FxHashMap<Sum, usize>,
    products: FxHashMap<Factors, usize>,
    quotients: IndexMap<(Sum, Sum, bool), usize, FxBuildHasher>,
}

type Factors = SmallVec<[usize; 3]>;

/// A whole number that a solver is to find.
#[derive(Clone, Debug)]
pub struct Unknown {
    pub bounds: Bounds,
    pub meaning: Meaning,
    /// For each limit that it is compared with.
    atoms: BTreeMap<i64, Bit>,
}

/// How an unknown follows from earlier ones.
#[derive(Clone, Debug)]
pub enum Meaning {
    Free,
    /// It has no constant.
    Sum(Sum),
    Product([usize; 2]),
}

/// An input that is set exactly if an unknown is at most a limit.
#[derive(Clone, Copy, Debug)]
pub struct Atom {
    pub bit: Bit,
    pub unknown: usize,
    pub limit: i64,
}

impl Constraints {
    pub fn free(&mut self, bounds: Bounds) -> usize {
        self.add(bounds, Meaning::Free)
    }

    /// Whether `sum <= 0`.
    pub fn is_at_most_zero(&mut self, sum: Sum) -> Option<Bit> {
        let bounds = self.bounds(&sum);
        if bounds.high <= 0 || bounds.low > 0 {
            return Some((bounds.high <= 0).into());
        }
        // One form for each comparison, so that `x < y` and `x >= y` are seen to be opposites.
        if sum.parts[0].1 < 0 {
            return Some(!self.is_at_most_zero(sum.opposite()?)?);
        }
        let mut sum = sum.tightened();
        let limit = -std::mem::take(&mut sum.constant);
        let unknown = match (&sum.parts[..], self.sums.get(&sum)) {
            (&[(only, _)], _) | (_, Some(&only)) => only,
            _ => {
                let unknown = self.add(self.bounds(&sum), Meaning::Sum(sum.clone()));
                self.sums.insert(sum, unknown);
                unknown
            }
        };
        Some(self.atom(unknown, limit))
    }

    pub fn is_at_most(&mut self, left: &Sum, right: &Sum) -> Option<Bit> {
        self.is_at_most_zero(left.minus(right)?)
    }

    pub fn is_equal(&mut self, left: &Sum, right: &Sum) -> Option<Bit> {
        let below = self.is_at_most(left, right)?;
        if below == Bit::FALSE {
            return Some(below);
        }
        let above = self.is_at_most(right, left)?;
        Some(self.aig.and(below, above))
    }

    /// Multiplies out, so that the order of factors and of summands makes no difference.
    pub fn product(&mut self, left: &Sum, right: &Sum) -> Option<Sum> {
        let mut product = right.times(left.constant)?;
        for &(a, a_factor) in &left.parts {
            let mut row = Sum::variable(a).times(right.constant)?;
            for &(b, b_factor) in &right.parts {
                row = row.plus_times(&Sum::variable(self.monomial(a, b)), b_factor)?;
            }
            product = product.plus_times(&row, a_factor)?;
        }
        Some(product)
    }

    /// The quotient, known by its defining inequalities. It is cut towards 0 or, if it `rounds`
    /// by a constant, taken to the nearest. It is free where the divisor is 0.
    pub fn quotient(&mut self, dividend: &Sum, divisor: &Sum, rounds: bool) -> Option<Sum> {
        let key = (dividend.clone(), divisor.clone(), rounds);
        if let Some(&known) = self.quotients.get(&key) {
            return Some(Sum::variable(known));
        }
        let operands = [self.bounds(dividend), self.bounds(divisor)];
        if operands.iter().any(|bounds| bounds.reaches_limit()) {
            return None;
        }
        let bounds = if operands[1].contains(0) {
            let size = Bounds::of(Op::Abs, &operands[..1]).high;
            Bounds::new(-size, size)
        } else {
            Bounds::of(if rounds { Op::Round } else { Op::Divide }, &operands)
        };
        let unknown = self.free(bounds);
        self.quotients.insert(key, unknown);
        let quotient = Sum::variable(unknown);
        let remainder = dividend.minus(&self.product(&quotient, divisor)?)?;
        let half = if rounds { divisor.constant / 2 } else { 0 };
        let is_negative = self.is_at_most_zero(dividend.plus(1)?)?;
        for (has_sign, sign) in [(!is_negative, 1), (is_negative, -1)] {
            if has_sign == Bit::FALSE {
                continue;
            }
            let rest = remainder.times(sign)?.plus(half)?;
            for size in [divisor.clone(), divisor.times(-1)?] {
                let is_positive = !self.is_at_most_zero(size.clone())?;
                if is_positive != Bit::FALSE {
                    let is_not_over = self.is_at_most(&Sum::constant(0), &rest)?;
                    let is_not_short = !self.is_at_most(&size, &rest)?;
                    self.clauses.push(smallvec![!has_sign, !is_positive, is_not_over]);
                    self.clauses.push(smallvec![!has_sign, !is_positive, is_not_short]);
                }
            }
        }
        Some(quotient)
    }

    fn bounds(&self, sum: &Sum) -> Bounds {
        let [mut low, mut high] = [i128::from(sum.constant); 2];
        for &(unknown, factor) in &sum.parts {
            let bounds = self.unknowns[unknown].bounds;
            // An end that has been cut to fit may truly be any further out.
            if bounds.high == i64::MAX || bounds.low == -i64::MAX {
                return Bounds::new(-i64::MAX, i64::MAX);
            }
            let ends = [bounds.low, bounds.high].map(|end| i128::from(end) * i128::from(factor));
            low = low.saturating_add(ends[0].min(ends[1]));
            high = high.saturating_add(ends[0].max(ends[1]));
        }
        Bounds::clamped(low, high)
    }

    fn add(&mut self, bounds: Bounds, meaning: Meaning) -> usize {
        self.unknowns.push(Unknown { bounds, meaning, atoms: BTreeMap::new() });
        self.unknowns.len() - 1
    }

    fn atom(&mut self, unknown: usize, limit: i64) -> Bit {
        let atoms = &mut self.unknowns[unknown].atoms;
        if let Some(&known) = atoms.get(&limit) {
            return known;
        }
        let bit = self.aig.input();
        // With these, limits on one unknown never have to be brought into line by arithmetic.
        if let Some((_, &tighter)) = atoms.range(..limit).next_back() {
            self.clauses.push(smallvec![!tighter, bit]);
        }
        if let Some((_, &looser)) = atoms.range(limit..).next() {
            self.clauses.push(smallvec![!bit, looser]);
        }
        atoms.insert(limit, bit);
        self.atoms.push(Atom { bit, unknown, limit });
        bit
    }

    fn monomial(&mut self, a: usize, b: usize) -> usize {
        let mut factors = Factors::new();
        let mut pending = vec![a, b];
        while let Some(unknown) = pending.pop() {
            match self.unknowns[unknown].meaning {
                Meaning::Product(pair) => pending.extend(pair),
                _ => factors.push(unknown),
            }
        }
        factors.sort_unstable();
        if let Some(&known) = self.products.get(&factors) {
            return known;
        }
        let mut bounds = Bounds::of(Op::Multiply, &[a, b].map(|it| self.unknowns[it].bounds));
        if a == b {
            bounds.low = bounds.low.max(0);
        }
        let unknown = self.add(bounds, Meaning::Product([a, b]));
        self.products.insert(factors, unknown);
        unknown
    }
}
