//! Sums of multiples, in a normal form.

use smallvec::{SmallVec, smallvec};

use super::{Bounds, Op, Term, Terms};

/// A constant plus a multiple of each of some variables. Equal sums are equal values.
///
/// An operation gives `None` if a factor or the constant would reach [`Bounds::LIMIT`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Linear<V> {
    /// In the order of the variables, and with no factor 0.
    pub parts: SmallVec<[(V, i64); 3]>,
    pub constant: i64,
}

impl<V: Copy + Ord> Linear<V> {
    pub fn constant(constant: i64) -> Self {
        Linear { parts: SmallVec::new(), constant }
    }

    pub fn variable(variable: V) -> Self {
        Linear { parts: smallvec![(variable, 1)], constant: 0 }
    }

    pub fn as_constant(&self) -> Option<i64> {
        if self.parts.is_empty() { Some(self.constant) } else { None }
    }

    pub fn factor_of(&self, variable: V) -> i64 {
        self.parts.iter().find(|(own, _)| *own == variable).map_or(0, |(_, factor)| *factor)
    }

    pub fn value(&self, mut value_of: impl FnMut(V) -> i64) -> i128 {
        let mut sum = i128::from(self.constant);
        for &(variable, factor) in &self.parts {
            sum = sum.saturating_add(i128::from(factor) * i128::from(value_of(variable)));
        }
        sum
    }

    /// `self + factor * other`.
    pub fn plus_times(&self, other: &Self, factor: i64) -> Option<Self> {
        let combine = |own: i64, theirs: i64| {
            let sum = i128::from(own) + i128::from(theirs) * i128::from(factor);
            if sum.abs() < i128::from(Bounds::LIMIT) { Some(sum as i64) } else { None }
        };
        let mut sum = Linear::constant(combine(self.constant, other.constant)?);
        let mut own = self.parts.iter().copied().peekable();
        for &(variable, theirs) in &other.parts {
            while let Some(earlier) = own.next_if(|part| part.0 < variable) {
                sum.parts.push(earlier);
            }
            let so_far = own.next_if(|part| part.0 == variable).map_or(0, |part| part.1);
            let total = combine(so_far, theirs)?;
            if total != 0 {
                sum.parts.push((variable, total));
            }
        }
        sum.parts.extend(own);
        Some(sum)
    }

    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.plus_times(other, -1)
    }

    pub fn times(&self, factor: i64) -> Option<Self> {
        Linear::constant(0).plus_times(self, factor)
    }

    pub fn plus(&self, amount: i64) -> Option<Self> {
        self.plus_times(&Linear::constant(amount), 1)
    }

    /// A sum that is at most 0 exactly where this one is not.
    pub fn opposite(&self) -> Option<Self> {
        Linear::constant(1).minus(self)
    }

    /// A sum whose factors have no common divisor, and that is at most 0 exactly where this one is.
    pub fn tightened(mut self) -> Self {
        let divisor = self.parts.iter().fold(0, |all, part| num_integer::gcd(all, part.1));
        if divisor > 1 {
            for (_, factor) in &mut self.parts {
                *factor /= divisor;
            }
            self.constant = num_integer::div_ceil(self.constant, divisor);
        }
        self
    }
}

impl Terms {
    /// The sum of some terms, each times its factor. A truth value counts as 0 or 1.
    pub fn weighted_sum(&mut self, parts: impl IntoIterator<Item = (Term, i64)>) -> Term {
        let mut products = Vec::new();
        for (term, factor) in parts {
            let term = self.as_number(term);
            let size = self.constant(factor.abs());
            let product = self.make(Op::Multiply, [term, size]);
            products.push(if factor < 0 { self.make(Op::Negate, [product]) } else { product });
        }
        self.make(Op::Add, products)
    }
}
