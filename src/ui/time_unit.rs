//! Amounts of time, as people read and type them.

use crate::model::{read_decimal, spell_decimal};
use crate::spec::Spec;

const SECOND: i128 = 1_000_000_000;

/// A specification's unit of time.
#[derive(Clone, Copy)]
pub struct TimeUnit<'a>(&'a str);

impl<'a> TimeUnit<'a> {
    pub fn of(spec: &'a Spec) -> TimeUnit<'a> {
        TimeUnit(spec.header().time_unit.trim())
    }

    /// A unit of the author's own, such as a tick, is played as a second.
    pub fn per_second(self) -> f64 {
        SECOND as f64 / nanoseconds(self.0).unwrap_or(SECOND) as f64
    }

    /// Exactly, and as briefly as can be: `250 ms`, `2.6 s`.
    pub fn spell(self, amount: i64) -> String {
        match self.places_in_seconds() {
            Some(places) if amount == 0 || amount >= 10_i64.pow(places) => {
                let seconds = spell_decimal(amount, places);
                format!("{} s", seconds.trim_end_matches('0').trim_end_matches('.'))
            }
            _ => format!("{amount} {}", self.0),
        }
    }

    /// With the same number of places for any amount, so that a running clock holds still.
    pub fn spell_in_full(self, amount: i64) -> String {
        match self.places_in_seconds() {
            Some(places) => format!("{} s", spell_decimal(amount, places)),
            None => format!("{amount} {}", self.0),
        }
    }

    /// Reads `250`, `250 ms` or `0.25s`, if it comes to a whole number of units.
    pub fn read(self, text: &str) -> Option<i64> {
        let text = text.trim();
        let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        let (digits, places) = read_decimal(number.trim())?;
        let (given, own) = if unit.is_empty() || unit == self.0 {
            (1, 1)
        } else {
            (nanoseconds(unit)?, nanoseconds(self.0)?)
        };
        let dividend = i128::from(digits) * given;
        let divisor = own.checked_mul(10_i128.checked_pow(places)?)?;
        if dividend % divisor == 0 { i64::try_from(dividend / divisor).ok() } else { None }
    }

    fn places_in_seconds(self) -> Option<u32> {
        let length = nanoseconds(self.0).filter(|length| *length < SECOND)?;
        Some((SECOND / length).ilog10())
    }
}

fn nanoseconds(unit: &str) -> Option<i128> {
    crate::syntax::TimeUnit::named(unit).map(|unit| unit.nanoseconds.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_spelt_reads_back_exactly() {
        for unit in ["ns", "ms", "s", "min", "ticks"].map(TimeUnit) {
            for amount in [0, 1, 999, 1000, 2600, 10_000, i64::MAX] {
                assert_eq!(unit.read(&unit.spell(amount)), Some(amount));
                assert_eq!(unit.read(&unit.spell_in_full(amount)), Some(amount));
            }
        }
    }

    #[test]
    fn part_of_a_unit_and_a_foreign_unit_are_refused() {
        assert_eq!(TimeUnit("s").read("1500 ms"), None);
        assert_eq!(TimeUnit("ticks").read("2 s"), None);
        assert_eq!(TimeUnit("ms").read("0.5min"), Some(30_000));
    }
}
