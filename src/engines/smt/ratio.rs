//! Exact fractions. Nearly all are whole numbers, which cost no division here.

use std::cmp::Ordering;

/// In lowest terms. An operation gives `None` if its result does not fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ratio {
    numerator: i64,
    /// Positive.
    denominator: i64,
}

impl Ratio {
    pub const ZERO: Ratio = Ratio { numerator: 0, denominator: 1 };

    pub fn is_whole(self) -> bool {
        self.denominator == 1
    }

    pub fn is_positive(self) -> bool {
        self.numerator > 0
    }

    pub fn floor(self) -> i64 {
        self.numerator.div_euclid(self.denominator)
    }

    /// `self + a * b`.
    #[inline]
    pub fn plus_product(self, a: Ratio, b: Ratio) -> Option<Ratio> {
        if self.is_whole() && a.is_whole() && b.is_whole() {
            return Some(a.numerator.checked_mul(b.numerator)?.checked_add(self.numerator)?.into());
        }
        let product =
            Ratio::new(wide(a.numerator, b.numerator), wide(a.denominator, b.denominator))?;
        Ratio::new(
            wide(self.numerator, product.denominator) + wide(product.numerator, self.denominator),
            wide(self.denominator, product.denominator),
        )
    }

    pub fn times(self, other: Ratio) -> Option<Ratio> {
        Ratio::ZERO.plus_product(self, other)
    }

    pub fn minus(self, other: Ratio) -> Option<Ratio> {
        self.plus_product(other, Ratio::from(-1))
    }

    /// It must not be 0.
    pub fn inverse(self) -> Option<Ratio> {
        let numerator = self.denominator * self.numerator.signum();
        Some(Ratio { numerator, denominator: self.numerator.checked_abs()? })
    }

    pub fn compared_with(self, whole: i64) -> Ordering {
        i128::from(self.numerator).cmp(&wide(whole, self.denominator))
    }

    fn new(numerator: i128, denominator: i128) -> Option<Ratio> {
        let divisor = num_integer::gcd(numerator, denominator);
        Some(Ratio {
            numerator: (numerator / divisor).try_into().ok()?,
            denominator: (denominator / divisor).try_into().ok()?,
        })
    }
}

impl From<i64> for Ratio {
    fn from(numerator: i64) -> Ratio {
        Ratio { numerator, denominator: 1 }
    }
}

fn wide(a: i64, b: i64) -> i128 {
    i128::from(a) * i128::from(b)
}
