//! Finds what a grid holds, as people leave it, and reports what it cannot place.

use std::collections::BTreeMap;
use std::ops::RangeBounds;

use rustc_hash::{FxHashMap, FxHashSet};

use super::grid::{Cells, Grid, Origin};
use super::headings::{field_among, plain, table_kind};
use super::{HEADER_SHEET, dictionary, table};
use crate::exchange::delimited::{may_group_thousands, split_number};
use crate::spec::{Entry, EntryId, Field, Part, Place, Section, Spec};

/// How many rows at the top of a sheet are searched for what it is.
pub const OPENING_ROWS: usize = 20;
/// How much of a cell a message quotes, in characters.
const LONGEST_QUOTATION: usize = 60;

/// What has been made of the sheets so far.
#[derive(Default)]
pub struct Reading {
    pub spec: Spec,
    pub given: FxHashMap<EntryId, Given>,
    names: FxHashSet<(Section, String)>,
    /// A message for each entry whose name an earlier one has.
    pub repeated: Vec<String>,
    pub problems: Vec<String>,
    pub warnings: Vec<String>,
}

/// The fields that a sheet has a column or a label for. It says nothing about the others.
#[derive(Default)]
pub struct Given {
    pub fields: Vec<Field>,
    pub row_fields: Vec<Field>,
}

/// For each column with a heading, what that means; `None` if it has been reported as unknown.
pub type Columns<T> = BTreeMap<u32, Option<T>>;

/// One grid, being read.
pub struct Sheet<'a> {
    pub grid: &'a Grid,
    pub reading: &'a mut Reading,
}

pub fn read(grid: &Grid, reading: &mut Reading) {
    let Some((&first_row, first_cells)) = grid.rows.first_key_value() else { return };
    let mut sheet = Sheet { grid, reading };
    let opening = || grid.rows.iter().take(OPENING_ROWS);
    let table_starts: Vec<_> =
        opening().filter_map(|(row, cells)| Some((*row, table_kind(first(cells).1)?))).collect();
    let is_named_as_header = plain(&grid.name) == plain(HEADER_SHEET);
    let has_time_unit = |cells| field_among(&[Field::TimeUnit], first(cells).1).is_some();
    // A kind with no name beside it may be a mere title.
    let table_start = table_starts.iter().min_by_key(|(row, _)| grid.rows[row].len() < 2);

    if let Some((section, heading)) = dictionary::find_headings(grid)
        && table_starts.iter().all(|(row, _)| *row > heading)
        && !is_named_as_header
    {
        dictionary::read(&mut sheet, section, heading);
    } else if let Some(&(row, kind)) = table_start {
        table::read(&mut sheet, kind, row);
    } else if is_named_as_header || opening().any(|(_, cells)| has_time_unit(cells)) {
        let labels: Vec<_> = Field::of_header().collect();
        for (field, text) in sheet.labelled(.., &labels) {
            sheet.reading.spec.set_text(Place::Header(field), text);
        }
    } else {
        let message = "this sheet is neither a dictionary, with headings such as Name, nor a \
                       table, which starts with its kind and name";
        sheet.complain(first_row, first(first_cells).0, message);
    }
}

/// The column and text of the first cell in a row.
pub fn first(cells: &Cells) -> (u32, &str) {
    cells.first_key_value().map_or((0, ""), |(column, text)| (*column, text))
}

impl<'a> Sheet<'a> {
    pub fn complain(&mut self, row: u32, column: u32, message: &str) {
        self.reading.problems.push(self.grid.at(row, column, message));
    }

    pub fn warn(&mut self, row: u32, column: u32, message: &str) {
        self.reading.warnings.push(self.grid.at(row, column, message));
    }

    pub fn cannot_place(&mut self, row: u32, column: u32, why: &str) {
        let text = self.grid.get(row, column).map_or("", |text| text.trim());
        let text: String = text.chars().take(LONGEST_QUOTATION).collect();
        self.complain(row, column, &format!("cannot place `{text}`: {why}"));
    }

    pub fn rows<R: RangeBounds<u32>>(
        &self,
        range: R,
    ) -> impl Iterator<Item = (u32, &'a Cells)> + Clone + use<'a, R> {
        self.grid.rows.range(range).map(|(row, cells)| (*row, cells))
    }

    /// Above the headings, a row with one cell is a title. Anything more is data with no place.
    pub fn skip_titles(&mut self, end: u32) {
        for (row, cells) in self.rows(..end).filter(|(_, cells)| cells.len() > 1) {
            self.cannot_place(row, first(cells).0, "this row stands above the headings");
        }
    }

    pub fn headings<T: PartialEq>(
        &mut self,
        row: u32,
        meaning: impl Fn(&str) -> Option<T>,
        may_repeat: impl Fn(&T) -> bool,
    ) -> Columns<T> {
        let mut columns = BTreeMap::new();
        for (&column, text) in &self.grid.rows[&row] {
            let meaning = meaning(text);
            match &meaning {
                None => self.cannot_place(row, column, "no column has this heading"),
                Some(it) if !may_repeat(it) && columns.values().any(|other| *other == meaning) => {
                    self.cannot_place(row, column, "this heading is there twice");
                }
                Some(_) => {}
            }
            columns.insert(column, meaning);
        }
        columns
    }

    /// A cell that is merged across several columns looks as if it stood in each.
    pub fn refuse_merges_across<T>(&mut self, heading: u32, columns: &Columns<T>) {
        for (&(row, left), &right) in self.grid.merged_across.range((heading, u32::MAX)..) {
            if columns.range(left..=right).nth(1).is_some() {
                let message = "this is merged across several columns; unmerge it, and fill in each";
                self.complain(row, left, message);
            }
        }
    }

    /// Rows of a label and its text. A row with one cell that is no label is a title.
    pub fn labelled(
        &mut self,
        rows: impl RangeBounds<u32>,
        fields: &[Field],
    ) -> Vec<(Field, &'a str)> {
        let mut found: Vec<(Field, &str)> = Vec::new();
        for (row, cells) in self.rows(rows) {
            let (column, label) = first(cells);
            let after: Vec<_> = cells.iter().skip(1).collect();
            match (field_among(fields, label), &after[..]) {
                (None, []) => {
                    self.warn(row, column, "this is no label, so it is left out as a title")
                }
                (None, _) => self.cannot_place(row, column, "no field has this label"),
                (Some(field), _) if found.iter().any(|(other, _)| *other == field) => {
                    self.cannot_place(row, column, "this label is there twice");
                }
                (Some(field), []) => found.push((field, "")),
                (Some(field), [(column, text)]) => match field.refusal(text) {
                    Some(why) => self.complain(row, **column, &why),
                    None => found.push((field, text)),
                },
                (Some(_), [_, (column, _), ..]) => {
                    self.cannot_place(row, **column, "a label takes one cell");
                }
            }
        }
        found
    }

    /// Puts the text of a cell into `entry`.
    pub fn store(&mut self, entry: &mut Entry, part: Part, row: u32, column: u32) {
        let mut text = self.grid.get(row, column).cloned().unwrap_or_default();
        if let Some(why) = Entry::refusal(entry.section(), part, &text) {
            self.complain(row, column, &why);
        }
        // A spreadsheet writes a cell that is only a number in the manner of its country, and
        // semicolons are the mark of one with a decimal comma.
        if let Origin::Delimited { separator } = self.grid.origin
            && part.is_code_in(entry.section())
        {
            if may_group_thousands(&text, ',')
                || separator == b';' && may_group_thousands(&text, '.')
            {
                let message = format!(
                    "`{text}` is ambiguous: it could be a decimal or have a thousands separator; \
                     write `{}` or `({})`",
                    text.replace([',', '.'], ""),
                    text.replace(',', ".")
                );
                self.complain(row, column, &message);
            } else if separator != b',' && split_number(&text, ',').is_some() {
                text = text.replace(',', ".");
            }
        }
        entry.set_text(part, &text);
    }

    /// Adds the entry that starts in `row`.
    pub fn add(&mut self, entry: Entry, given: Given, row: u32) {
        let name = entry.identity();
        // Two widgets may well show one variable.
        let must_be_unique = entry.section() != Section::Panel && !name.is_empty();
        if must_be_unique && !self.reading.names.insert((entry.section(), name.to_string())) {
            let column = first(&self.grid.rows[&row]).0;
            let message = format!("the {} `{name}` is there twice", entry.section().noun());
            self.reading.repeated.push(self.grid.at(row, column, &message));
        }
        let id = self.reading.spec.push(entry);
        self.reading.given.insert(id, given);
    }
}
