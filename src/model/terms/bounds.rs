//! Interval arithmetic.

use super::Op;
use super::evaluate::apply;

/// Both ends included. An end too large to store is held at the nearest that can be stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bounds {
    pub low: i64,
    pub high: i64,
}

impl Bounds {
    /// No number in a specification, and no time, reaches this.
    pub const LIMIT: i64 = 1 << 62;
    /// Those of a truth value, and of any other type with two values.
    pub const BIT: Bounds = Bounds { low: 0, high: 1 };
    pub const CLOCK: Bounds = Bounds { low: 0, high: Self::LIMIT - 1 };

    /// Arithmetic on a number with more values than this is hard work for a solver.
    pub const WIDE: u64 = 64;

    pub fn new(low: i64, high: i64) -> Bounds {
        Bounds { low, high }
    }

    pub fn clamped(low: i128, high: i128) -> Bounds {
        Bounds::new(stored(low), stored(high))
    }

    pub fn exactly(value: i64) -> Bounds {
        Bounds::new(value, value)
    }

    pub fn contains(self, value: i64) -> bool {
        self.low <= value && value <= self.high
    }

    pub fn covers(self, other: Bounds) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    /// How many values lie within.
    pub fn count(self) -> u64 {
        self.high.abs_diff(self.low).saturating_add(1)
    }

    /// The fewest bits that hold every value in two's complement, with the sign.
    pub fn width(self) -> usize {
        let magnitude =
            |value: i64| i64::BITS - if value < 0 { !value } else { value }.leading_zeros();
        1 + magnitude(self.low).max(magnitude(self.high)) as usize
    }

    pub fn clamp(self, value: i64) -> i64 {
        value.clamp(self.low, self.high)
    }

    pub fn values(self) -> std::ops::RangeInclusive<i64> {
        self.low..=self.high
    }

    /// The ranges into which it falls when it is cut just above each of `cuts`.
    pub fn cut_after(self, mut cuts: Vec<i64>) -> Vec<Bounds> {
        cuts.retain(|cut| (self.low..self.high).contains(cut));
        cuts.sort_unstable();
        cuts.dedup();
        let lows = [self.low].into_iter().chain(cuts.iter().map(|cut| cut + 1));
        lows.zip(cuts.iter().chain([&self.high]))
            .map(|(low, high)| Bounds::new(low, *high))
            .collect()
    }

    pub fn reaches_limit(self) -> bool {
        self.low <= -Self::LIMIT || self.high >= Self::LIMIT
    }

    /// The tightest bounds of `op` on operands that vary independently.
    pub fn of(op: Op, operands: &[Bounds]) -> Bounds {
        let sum = |end: fn(&Bounds) -> i64| operands.iter().map(|it| i128::from(end(it))).sum();
        match (op, operands) {
            (Op::Add, _) => Bounds::clamped(sum(|it| it.low), sum(|it| it.high)),
            (Op::If, &[_, a, b]) => Bounds::new(a.low.min(b.low), a.high.max(b.high)),
            (Op::Negate, &[a]) => Bounds::new(-a.high, -a.low),
            (Op::Abs, &[a]) => Bounds::new(a.low.max(-a.high).max(0), a.high.max(-a.low)),
            (Op::Narrow(known), &[a]) => Bounds::new(known.clamp(a.low), known.clamp(a.high)),
            (Op::Modulo, &[a, b]) => remainder(a, Bounds::of(Op::Abs, &[b])),
            (Op::Multiply, &[a, b]) => corners(a, b, |a, b| stored(i128::from(a) * i128::from(b))),
            (Op::Divide | Op::Round | Op::Min | Op::Max, &[a, b]) => {
                corners(a, b, |a, b| apply(op, a, b))
            }
            _ => Bounds::BIT,
        }
    }
}

fn stored(value: i128) -> i64 {
    value.clamp(-i128::from(i64::MAX), i64::MAX.into()) as i64
}

/// Exact for an operator that only rises or only falls as either operand rises.
fn corners(a: Bounds, b: Bounds, operator: impl Fn(i64, i64) -> i64) -> Bounds {
    let [first, rest @ ..] = [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)]
        .map(|(a, b)| operator(a, b));
    rest.iter()
        .fold(Bounds::exactly(first), |all, &it| Bounds::new(all.low.min(it), all.high.max(it)))
}

fn remainder(dividend: Bounds, divisor: Bounds) -> Bounds {
    if dividend.low < 0 {
        let size = Bounds::new((-dividend.high).max(0), -dividend.low);
        let negative = Bounds::of(Op::Negate, &[remainder(size, divisor)]);
        if dividend.high <= 0 {
            return negative;
        }
        return Bounds::new(negative.low, remainder(Bounds::new(0, dividend.high), divisor).high);
    }
    if dividend.high < divisor.low {
        return dividend;
    }
    // The tightest bounds for a wide divisor would take factoring; these are safe.
    if divisor.count() > 1 << 16 {
        return Bounds::new(0, dividend.high.min(divisor.high - 1));
    }
    let for_each = (divisor.low.max(1)..=divisor.high.max(1)).map(|divisor| {
        if dividend.low / divisor == dividend.high / divisor {
            Bounds::new(dividend.low % divisor, dividend.high % divisor)
        } else {
            Bounds::new(0, divisor - 1)
        }
    });
    for_each.reduce(|a, b| Bounds::of(Op::If, &[a, a, b])).unwrap_or(dividend)
}
