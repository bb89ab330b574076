//! How a grid's width is shared among its columns.

use super::paint::PADDING;
use super::{Grid, Position, Sheet};
use crate::spec::{Field, Part};
use crate::ui::document::Draft;

pub const CHARACTER_WIDTH: f32 = 7.55;
const HEADING_CHARACTER_WIDTH: f32 = 6.4;
/// Room for an icon at the right of a cell.
pub const BADGE_WIDTH: f32 = 11.0;
/// Widths are judged from this many rows.
const ROWS_MEASURED: usize = 40;

impl Grid {
    /// Each column gets what its text needs if there is room. If not, the widest give way and wrap,
    /// though never within a word.
    pub(super) fn widths(&self, sheet: &Sheet, draft: Option<&Draft>, available: f32) -> Vec<f32> {
        let size = sheet.size();
        let needs = (0..size.column).map(|column| {
            let rows = (0..size.row.min(ROWS_MEASURED))
                .chain([size.row - 1])
                .map(|row| Position { row, column });
            let texts = rows.map(|at| {
                sheet.place(at).map_or_else(|| sheet.caption(at), |place| sheet.spec.text(place))
            });
            let is_here =
                |it: &&Draft| sheet.place(Position { column, ..self.cursor }) == Some(it.place);
            let texts: Vec<_> =
                texts.chain(draft.filter(is_here).map(|it| it.text.clone())).collect();
            let title =
                sheet.column_title(column).len() as f32 * HEADING_CHARACTER_WIDTH + 2.0 * PADDING.x;
            let width = |characters: Option<usize>| {
                let text = characters.unwrap_or(0) as f32 * CHARACTER_WIDTH;
                title.max(text + 2.0 * PADDING.x + BADGE_WIDTH + 1.0)
            };
            let longest_word = width(
                texts
                    .iter()
                    .flat_map(|text| text.split_whitespace())
                    .map(|word| word.chars().count().min(28))
                    .max(),
            );
            let whole = width(texts.iter().map(|text| text.chars().count().min(120)).max());
            let is_prose = sheet
                .place(Position { row: 0, column })
                .is_some_and(|it| matches!(it.part(), Part::Field(Field::Description)));
            self.dragged_widths.get(&column).map_or(
                (longest_word.max(whole.min(if is_prose { 150.0 } else { 110.0 })), whole),
                |it| (*it, *it),
            )
        });
        let needs: Vec<_> = needs.collect();
        let capped = |cap: f32| needs.iter().map(move |(least, most)| cap.min(*most).max(*least));
        let cap = (0..200)
            .map(|step| 1000.0 - 5.0 * step as f32)
            .find(|cap| capped(*cap).sum::<f32>() <= available)
            .unwrap_or(0.0);
        let spare = (available - capped(cap).sum::<f32>()).max(0.0);
        let is_stretchy = |column: &usize| {
            let is_roomy = needs[*column].1 > 60.0 || sheet.section().is_none();
            *column > 0 && !self.dragged_widths.contains_key(column) && is_roomy
        };
        let share = spare / (0..size.column).filter(is_stretchy).count().max(1) as f32;
        capped(cap)
            .enumerate()
            .map(|(column, width)| width + if is_stretchy(&column) { share } else { 0.0 })
            .collect()
    }
}
