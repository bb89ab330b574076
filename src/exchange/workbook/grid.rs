//! A sheet as text, whatever kind of file it came from.

use std::collections::BTreeMap;

use crate::spec::file::LARGEST_FILE;

/// The last column that a spreadsheet has a name for.
const LAST_COLUMN: u32 = 16_383;
/// What a cell counts for besides its text, so that a great many short ones are bounded too.
const BYTES_PER_CELL: u64 = 16;

/// The cells of a row that have something in them, by column.
pub type Cells = BTreeMap<u32, String>;

/// The cells that have something in them, by row and column, both from 0.
#[derive(Default)]
pub struct Grid {
    pub name: String,
    pub origin: Origin,
    pub rows: BTreeMap<u32, Cells>,
    /// For the first cell of each merged range, in each of its rows, the range's last column.
    pub merged_across: BTreeMap<(u32, u32), u32>,
    /// In delimited text, how many cells each row has. It says nothing about the columns beyond.
    pub row_lengths: BTreeMap<u32, u32>,
}

/// The kind of file that a grid came from.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Origin {
    #[default]
    Workbook,
    Delimited {
        separator: u8,
    },
}

impl Grid {
    pub fn get(&self, row: u32, column: u32) -> Option<&String> {
        self.rows.get(&row)?.get(&column)
    }

    pub fn set(&mut self, row: u32, column: u32, text: &str) {
        if !text.trim().is_empty() {
            self.rows.entry(row).or_default().insert(column, text.into());
        }
    }

    /// Whether a row has a cell in this column, be it empty.
    pub fn reaches(&self, row: u32, column: u32) -> bool {
        self.row_lengths.get(&row).is_none_or(|length| column < *length)
    }

    /// A message about one cell.
    pub fn at(&self, row: u32, column: u32, message: &str) -> String {
        let letters = rust_xlsxwriter::column_number_to_name(column.min(LAST_COLUMN) as u16);
        format!("sheet {}, cell {letters}{}: {message}", self.name, u64::from(row) + 1)
    }
}

/// How much text the grids of one file hold. Shared and merged cells let a small file hold a lot.
#[derive(Default)]
pub struct Size(u64);

impl Size {
    pub fn add_cell(&mut self, text: &str) -> Result<(), String> {
        self.0 += text.len() as u64 + BYTES_PER_CELL;
        if self.0 > LARGEST_FILE {
            return Err("its cells together are over the limit of 64 MiB".into());
        }
        Ok(())
    }
}
