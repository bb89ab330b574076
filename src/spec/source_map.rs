//! From places in a specification to lines and columns of its file.

use std::ops::Range;
use std::sync::OnceLock;

use super::{EntryId, Place};

/// Where each place was written in a file.
#[derive(Default)]
pub struct SourceMap {
    places: Vec<(Place, Range<usize>)>,
    line_starts: OnceLock<Vec<usize>>,
}

impl SourceMap {
    pub(super) fn new(mut places: Vec<(Place, Range<usize>)>) -> SourceMap {
        places.sort_by_key(|(place, _)| row_of(*place));
        SourceMap { places, line_starts: OnceLock::new() }
    }

    /// The line and column, from 1, of byte `offset` within the text at `place`.
    /// A place that the file leaves out is located at its row or entry.
    pub fn position(&self, file: &str, place: Place, offset: usize) -> (usize, usize) {
        let in_row = |row| {
            let first = self.places.partition_point(|(other, _)| row_of(*other) < row);
            self.places[first..].iter().take_while(move |(other, _)| row_of(*other) == row)
        };
        let closest = in_row(row_of(place))
            .min_by_key(|(other, _)| *other != place)
            .or_else(|| in_row((place.entry(), None)).next());
        let start = match closest {
            Some((found, range)) if *found == place => {
                range.start + offset_in_literal(&file[range.clone()], offset)
            }
            Some((_, range)) => range.start,
            None => 0,
        };
        line_and_column(file, self.line_starts.get_or_init(|| line_starts(file)), start)
    }
}

fn row_of(place: Place) -> (Option<EntryId>, Option<usize>) {
    (place.entry(), place.part().row())
}

/// Where byte `offset` of a string's value stands within its literal, given the escapes in it.
fn offset_in_literal(literal: &str, offset: usize) -> usize {
    let Some(quote) = literal.find('"') else { return 0 };
    let (mut position, mut decoded) = (quote + 1, 0);
    while decoded < offset
        && let Some(next) = literal[position..].chars().next()
    {
        let rest = &literal[position..];
        let (written, length) = match rest.strip_prefix("\\u{").and_then(|it| it.split_once('}')) {
            Some((digits, _)) if quote == 0 => {
                let character = u32::from_str_radix(digits, 16).ok().and_then(char::from_u32);
                (digits.len() + 4, character.map_or(1, char::len_utf8))
            }
            _ if quote == 0 && next == '\\' => (if rest.starts_with("\\x") { 4 } else { 2 }, 1),
            _ => (next.len_utf8(), next.len_utf8()),
        };
        position = literal.floor_char_boundary(position + written);
        decoded += length;
    }
    position
}

pub(super) fn line_starts(text: &str) -> Vec<usize> {
    [0].into_iter().chain(text.match_indices('\n').map(|(index, _)| index + 1)).collect()
}

pub(super) fn line_and_column(text: &str, line_starts: &[usize], offset: usize) -> (usize, usize) {
    let offset = text.floor_char_boundary(offset);
    let line = line_starts.partition_point(|start| *start <= offset);
    (line, text[line_starts[line - 1]..offset].chars().count() + 1)
}
