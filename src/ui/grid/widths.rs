//! How a grid's width is shared among its columns.

use super::paint::PADDING;
use super::sheet::Track;
use super::{Grid, Position, Sheet};
use crate::spec::{Field, Section};
use crate::ui::theme::{size, space};

/// Room for an icon at the right of a cell.
pub const BADGE_WIDTH: f32 = space::M;
/// Widths are judged from this many rows.
const ROWS_MEASURED: usize = 40;

// Lengths, in characters.
/// A longer word may be broken.
const LONGEST_WORD: usize = 28;
/// A longer text wraps however much room there is.
const LONGEST_LINE: usize = 120;
/// A text wraps only in a column that holds this much.
const SHORTEST_LINE: usize = 18;
/// The same, for what a dictionary is read for: its formulas, or a requirement's text.
const SHORTEST_FORMULA: usize = 30;
/// A heading can be cut short to this.
const SHORTEST_TITLE: usize = 3;
/// A column has room for this much, where there is room to give.
const COMFORTABLE: usize = 12;

/// The widths between which a column is readable.
struct Need {
    /// What it can be squeezed to, if that saves a dictionary from scrolling sideways.
    tightest: f32,
    least: f32,
    most: f32,
    /// Its claim on what is left over.
    share: f32,
    is_prose: bool,
}

impl Grid {
    /// While a cell is being typed into, the columns stay as they are.
    pub(super) fn widths(&mut self, sheet: &Sheet, is_typing: bool, available: f32) -> Vec<f32> {
        let (widths, shared) = &self.widths;
        if !is_typing || widths.len() != sheet.size().column || *shared != available {
            let needs: Vec<_> = (0..sheet.size().column).map(|it| self.need(sheet, it)).collect();
            self.widths = (share(&needs, available), available);
        }
        self.widths.0.clone()
    }

    fn need(&self, sheet: &Sheet, column: usize) -> Need {
        if let Some(&width) = self.dragged_widths.get(&column) {
            return Need {
                tightest: width,
                least: width,
                most: width,
                share: 0.0,
                is_prose: false,
            };
        }
        let title = sheet.column_title(column).chars().count() as f32 * size::CHARACTER;
        let bare = |characters: usize| {
            characters as f32 * size::CHARACTER + BADGE_WIDTH + 1.0 + 2.0 * PADDING.x
        };
        let width = |characters: usize| bare(characters).max(title + 2.0 * PADDING.x);
        let track = if sheet.is_transposed { Track::Cells(column) } else { sheet.tracks[column] };
        if matches!(track, Track::Field(field) if field.is_switch()) {
            return Need {
                tightest: bare(SHORTEST_TITLE),
                least: width(0),
                most: width(0),
                share: 0.0,
                is_prose: false,
            };
        }
        let rows = sheet.size().row;
        let mut word = 0;
        let mut line = 0;
        for row in (0..rows.min(ROWS_MEASURED)).chain([rows - 1]) {
            let at = Position { row, column };
            let text = sheet.place(at).map_or_else(|| sheet.caption(at), |it| sheet.spec.text(it));
            word = text.split_whitespace().map(|it| it.chars().count()).fold(word, usize::max);
            line = line.max(text.chars().count());
        }
        if track == Track::Field(Field::Kind) {
            // For its icon.
            word += 1;
        }
        let share = match track {
            Track::Field(Field::Value)
                if sheet.section() == Some(Section::Variables) && line == 0 =>
            {
                0.0
            }
            Track::Cells(_)
            | Track::Field(
                Field::Formula | Field::Value | Field::Definition | Field::Text | Field::Reason,
            ) => 4.0,
            Track::Field(Field::Description) => 2.0,
            Track::Field(Field::Modes) if sheet.section().is_some() => 2.0,
            _ => 0.0,
        };
        let is_formula = matches!(track, Track::Field(Field::Formula | Field::Value | Field::Text));
        let shortest = if is_formula { SHORTEST_FORMULA } else { SHORTEST_LINE };
        let least = width(word.min(LONGEST_WORD).max(line.min(shortest)));
        let is_unused = line == 0 && sheet.records > 1 && sheet.section().is_some();
        let most =
            if is_unused { least } else { width(line.clamp(COMFORTABLE, LONGEST_LINE)).max(least) };
        let is_name = track == Track::Field(Field::Name);
        let tightest = if is_name || sheet.section().is_none() {
            least
        } else {
            bare(word.clamp(SHORTEST_TITLE, LONGEST_WORD)).min(least)
        };
        Need { tightest, least, most, share, is_prose: track == Track::Field(Field::Description) }
    }
}

/// Each column gets what its text needs if there is room, and the formulas get the rest. If not,
/// descriptions give way first and then the widest, though none within a word.
fn share(needs: &[Need], available: f32) -> Vec<f32> {
    let least: f32 = needs.iter().map(|need| need.least).sum();
    let tightest: f32 = needs.iter().map(|need| need.tightest).sum();
    if (tightest..least).contains(&available) {
        let claim = |it: &Need| (it.least - it.tightest) * (1.0 + it.share);
        let slack = (available - tightest) / needs.iter().map(claim).sum::<f32>();
        return needs.iter().map(|it| it.tightest + slack * claim(it)).collect();
    }
    let mut widths: Vec<_> = needs.iter().map(|need| need.most).collect();
    for only_prose in [true, false] {
        let mut cap = widths.iter().copied().fold(0.0, f32::max);
        while cap > 0.0 && widths.iter().sum::<f32>() > available {
            cap -= space::XS;
            for (width, need) in widths.iter_mut().zip(needs) {
                if need.is_prose || !only_prose {
                    *width = width.min(cap).max(need.least);
                }
            }
        }
    }
    let spare = (available - widths.iter().sum::<f32>()).max(0.0);
    let shares: f32 = needs.iter().map(|need| need.share).sum();
    for (width, need) in widths.iter_mut().zip(needs) {
        *width += spare * need.share / shares.max(1.0);
    }
    widths
}
