//! Switches, pairs of numbers and lists, from text as people type it.

use std::fmt::Display;
use std::str::FromStr;

use super::Field;

impl Field {
    /// Why `text` will not do for this field, if that is a switch or a pair of numbers.
    pub fn refusal(self, text: &str) -> Option<String> {
        let text = text.trim();
        let expected = match self {
            _ if text.is_empty() => return None,
            _ if self.is_switch() && switch(text).is_none() => "one of true, false",
            Field::At if pair::<i32>(text).is_none() => {
                "a position in whole numbers, such as `(10, 20)`"
            }
            Field::Size if pair::<u32>(text).is_none() => {
                "a width and a height in whole numbers, such as `(80, 40)`"
            }
            _ => return None,
        };
        Some(format!("`{text}` is not {expected}"))
    }
}

pub fn switch(text: &str) -> Option<bool> {
    match text.trim().to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" | "e" | "enabled" => Some(true),
        "false" | "no" | "off" | "0" | "d" | "disabled" => Some(false),
        _ => None,
    }
}

/// `10, 20`, perhaps in brackets. A blank is two zeros.
pub fn pair<Number: FromStr + Default>(text: &str) -> Option<(Number, Number)> {
    let text = text.trim();
    if text.is_empty() {
        return Some(Default::default());
    }
    let bare = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(text);
    let (first, second) = bare.split_once([',', ';', 'x', '×'])?;
    Some((first.trim().parse().ok()?, second.trim().parse().ok()?))
}

/// The brackets keep a spreadsheet from taking it for one number.
pub fn pair_text<Number: Display>((first, second): (Number, Number)) -> String {
    format!("({first}, {second})")
}

/// People type lists with commas, semicolons or line ends, and sometimes in braces. A text that
/// ends with a line end has one item to a line, whatever is in it.
pub fn list(text: &str) -> Vec<String> {
    let items: Vec<_> = if text.ends_with('\n') {
        text.split('\n').collect()
    } else {
        let bare = text.trim().strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
        bare.unwrap_or(text).split('\n').flat_map(split_outside_brackets).collect()
    };
    items.into_iter().map(str::trim).filter(|item| !item.is_empty()).map(String::from).collect()
}

/// Splits at commas and semicolons, but keeps a member such as `x[1, 2]` whole.
fn split_outside_brackets(line: &str) -> Vec<&str> {
    // A bracket that is never closed must not swallow the items after it.
    let last_closing = line.rfind(']').unwrap_or(0);
    let mut items = Vec::new();
    let mut start = 0;
    let mut depth = 0_usize;
    for (index, character) in line.char_indices() {
        match character {
            '[' => depth += 1,
            ']' => depth = depth.saturating_sub(1),
            ',' | ';' if depth == 0 || index > last_closing => {
                items.push(&line[start..index]);
                start = index + 1;
            }
            _ => {}
        }
    }
    items.push(&line[start..]);
    items
}
