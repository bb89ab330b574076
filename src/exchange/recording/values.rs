//! Values and units as logs spell them.

use crate::exchange::delimited::may_group_thousands;
use crate::model::{Type, read_decimal};

/// Reads a cell of a file whose cells are divided by `separator`.
pub fn read(wanted: &Type, cell: &str, separator: u8) -> Result<i64, String> {
    let found = match wanted {
        Type::Number { places, .. } => return number(wanted, *places, cell, separator),
        Type::Boolean | Type::Event => match &*cell.to_ascii_lowercase() {
            "0" | "no" | "off" | "false" => Some(0),
            "1" | "yes" | "on" | "true" => Some(1),
            _ => None,
        },
        _ => wanted.read(cell).or_else(|| {
            let mut alike = wanted.choices();
            alike.retain(|choice| choice.to_lowercase() == cell.to_lowercase());
            if let [only] = &alike[..] { wanted.read(only) } else { None }
        }),
    };
    found.ok_or_else(|| format!("`{cell}` is not a value of {wanted}"))
}

fn number(wanted: &Type, places: u32, cell: &str, separator: u8) -> Result<i64, String> {
    // Semicolons are the mark of a country that writes a decimal comma.
    let may_group_by_point = separator == b';' && places < 3;
    if may_group_thousands(cell, ',') || may_group_by_point && may_group_thousands(cell, '.') {
        return Err(format!(
            "`{cell}` could be a decimal or have a thousands separator; write it in a form that \
             is only one of them"
        ));
    }
    let mut plain = cell.replace('−', "-");
    if separator != b',' {
        plain = plain.replace(',', ".");
    }
    wanted.read(&plain).ok_or_else(|| match read_decimal(&plain) {
        Some((_, written)) if written > places => {
            format!("`{cell}` has more than {places} decimal places")
        }
        _ => format!("`{cell}` is not a plain number, such as 1234.5"),
    })
}

/// Letter case is ignored, except where it gives the scale: milli or mega, bit or byte.
pub fn is_same_unit(one: &str, other: &str) -> bool {
    /// Words that start with an `m` that is no prefix, or could only be the one.
    const ONE_MEANING: [&str; 6] = ["m", "ms", "msec", "min", "mph", "mpg"];
    let words = |unit| str::split(unit, |it: char| !it.is_alphabetic());
    let has_same_scale = |(one, other): (&str, &str)| {
        let lower = one.to_lowercase();
        let is_prefix = lower.starts_with('m') && !ONE_MEANING.contains(&&*lower);
        let counts_data = lower.trim_end_matches("ps").ends_with('b');
        !(is_prefix && one.starts_with('m') != other.starts_with('m')
            || counts_data && one.contains('b') != other.contains('b'))
    };
    one.to_lowercase() == other.to_lowercase() && words(one).zip(words(other)).all(has_same_scale)
}
