//! Types, and their values as the author spells them.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Bounds;

/// The most values that an enumeration or a mode class may have.
pub const MOST_VALUES: usize = 65_536;

/// The names of an enumeration's values; a value is its position.
pub type Enumeration = IndexSet<Arc<str>, FxBuildHasher>;

/// The values that a variable can have.
#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Boolean,
    Enumeration(Arc<Enumeration>),
    /// The bounds count units of the last decimal place.
    Number {
        bounds: Bounds,
        places: u32,
    },
    /// It has no value, and occurs in some steps. A step stores that as a rise from 0 to 1.
    Event,
    /// Its definition has an error, which has been reported.
    Unknown,
}

impl Type {
    pub fn bounds(&self) -> Bounds {
        match self {
            Type::Boolean | Type::Event | Type::Unknown => Bounds::BIT,
            Type::Enumeration(values) => Bounds::new(0, values.len() as i64 - 1),
            Type::Number { bounds, .. } => *bounds,
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Type::Number { .. })
    }

    pub fn spell(&self, value: i64) -> String {
        match self {
            Type::Boolean | Type::Event | Type::Unknown => (value != 0).to_string(),
            Type::Enumeration(values) => {
                values.get_index(value as usize).map_or_else(|| "?".into(), |name| name.to_string())
            }
            Type::Number { places, .. } => spell_decimal(value, *places),
        }
    }

    /// Reads a value that is spelt out, whether or not it lies within the bounds.
    pub fn read(&self, text: &str) -> Option<i64> {
        match self {
            Type::Boolean | Type::Event => {
                text.to_ascii_lowercase().parse::<bool>().ok().map(i64::from)
            }
            Type::Enumeration(values) => values.get_index_of(text).map(|index| index as i64),
            Type::Number { places, .. } => {
                let (value, written) = read_decimal(text)?;
                match written.checked_sub(*places) {
                    Some(extra) => {
                        let unit = 10_i64.checked_pow(extra)?;
                        (value % unit == 0).then(|| value / unit)
                    }
                    None => value.checked_mul(10_i64.checked_pow(places - written)?),
                }
            }
            Type::Unknown => None,
        }
    }

    /// All its values, unless they are numbers.
    pub fn choices(&self) -> Vec<String> {
        match self {
            Type::Boolean => vec!["true".into(), "false".into()],
            Type::Enumeration(values) => values.iter().map(|name| name.to_string()).collect(),
            Type::Event => vec!["true".into()],
            Type::Number { .. } | Type::Unknown => Vec::new(),
        }
    }
}

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Type::Boolean => write!(f, "Boolean"),
            Type::Enumeration(values) => {
                let shown: Vec<_> = values.iter().take(12).map(|name| &**name).collect();
                write!(f, "{{{}{}}}", shown.join(", "), if values.len() > 12 { ", …" } else { "" })
            }
            Type::Number { bounds, .. } => {
                write!(f, "{}..{}", self.spell(bounds.low), self.spell(bounds.high))
            }
            Type::Event => write!(f, "Event"),
            Type::Unknown => write!(f, "an unknown type"),
        }
    }
}

pub fn spell_decimal(value: i64, places: u32) -> String {
    let digits = format!("{:0>width$}", value.unsigned_abs(), width = places as usize + 1);
    let (whole, fraction) = digits.split_at(digits.len() - places as usize);
    format!(
        "{}{whole}{}{fraction}",
        if value < 0 { "-" } else { "" },
        if places > 0 { "." } else { "" }
    )
}

/// A number in units of its last written place, and how many places were written.
pub fn read_decimal(text: &str) -> Option<(i64, u32)> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let is_plain = fraction.bytes().all(|byte| byte.is_ascii_digit());
    let value = format!("{whole}{fraction}").parse().ok().filter(|_| is_plain)?;
    Some((value, fraction.len() as u32))
}
