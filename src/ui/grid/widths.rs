//! How a grid's width is shared among its columns.

use super::paint::PADDING;
use super::sheet::Track;
use super::{Grid, Position, Sheet};
use crate::spec::{Field, Part};
use crate::ui::document::Draft;

pub const CHARACTER_WIDTH: f32 = 7.5;
const HEADING_CHARACTER_WIDTH: f32 = 6.9;
/// Room for an icon at the right of a cell.
pub const BADGE_WIDTH: f32 = 11.0;
/// Widths are judged from this many rows.
const ROWS_MEASURED: usize = 40;

/// A longer word may be broken.
const LONGEST_WORD: usize = 28;
/// A longer text wraps however much room there is.
const LONGEST_LINE: usize = 120;
/// Code and prose wrap only in a column at least this wide.
const NARROWEST_CODE: f32 = 110.0;
const NARROWEST_PROSE: f32 = 150.0;

/// The widest columns give way in steps of this much.
const STEP: f32 = 5.0;

/// The widths between which a column is readable.
struct Need {
    least: f32,
    most: f32,
}

impl Grid {
    /// Each column gets what its text needs if there is room. If not, the widest give way and wrap,
    /// though never within a word.
    pub(super) fn widths(&self, sheet: &Sheet, draft: Option<&Draft>, available: f32) -> Vec<f32> {
        let columns = 0..sheet.size().column;
        let needs: Vec<_> = columns.clone().map(|column| self.need(sheet, draft, column)).collect();
        let capped = |cap: f32| needs.iter().map(move |need| cap.min(need.most).max(need.least));
        let mut cap = needs.iter().map(|need| need.most).fold(0.0, f32::max);
        cap = (cap / STEP).ceil() * STEP;
        while cap > 0.0 && capped(cap).sum::<f32>() > available {
            cap -= STEP;
        }
        let mut widths: Vec<_> = capped(cap).collect();
        let spare = (available - widths.iter().sum::<f32>()).max(0.0);
        let is_stretchy = |column: &usize| {
            // Even an empty column gets its share, or it would be too narrow to click.
            let is_roomy =
                sheet.is_transposed || sheet.tracks[*column] != Track::Field(Field::Enabled);
            *column > 0 && !self.dragged_widths.contains_key(column) && is_roomy
        };
        let stretchy: Vec<_> = columns.filter(is_stretchy).collect();
        for column in &stretchy {
            widths[*column] += spare / stretchy.len() as f32;
        }
        widths
    }

    fn need(&self, sheet: &Sheet, draft: Option<&Draft>, column: usize) -> Need {
        if let Some(&width) = self.dragged_widths.get(&column) {
            return Need { least: width, most: width };
        }
        let rows = sheet.size().row;
        let mut texts = Vec::new();
        for row in (0..rows.min(ROWS_MEASURED)).chain([rows - 1]) {
            let at = Position { row, column };
            texts.push(sheet.place(at).map_or_else(|| sheet.caption(at), |it| sheet.spec.text(it)));
        }
        if let Some(draft) = draft
            && sheet.place(Position { column, ..self.cursor }) == Some(draft.place)
        {
            texts.push(draft.text.clone());
        }
        let title = sheet.column_title(column).len() as f32 * HEADING_CHARACTER_WIDTH;
        let width = |characters: usize| {
            title.max(characters as f32 * CHARACTER_WIDTH + BADGE_WIDTH + 1.0) + 2.0 * PADDING.x
        };
        let words = texts.iter().flat_map(|text| text.split_whitespace());
        let word = words.map(|word| word.chars().count()).max().unwrap_or(0);
        let line = texts.iter().map(|text| text.chars().count()).max().unwrap_or(0);
        let most = width(line.min(LONGEST_LINE));
        let is_prose = sheet
            .place(Position { row: 0, column })
            .is_some_and(|it| it.part() == Part::Field(Field::Description));
        let narrowest = if is_prose { NARROWEST_PROSE } else { NARROWEST_CODE };
        Need { least: width(word.min(LONGEST_WORD)).max(most.min(narrowest)), most }
    }
}
