//! The sheets of an `.xlsx` file as grids.

use std::io::Cursor;
use std::ops::Range;
use std::path::Path;

use calamine::{Dimensions, Reader, Xlsx, XlsxError};
use rustc_hash::FxHashMap;

use super::HEADER_SHEET;
use super::appearance::Appearance;
use super::grid::{Grid, Size};
use super::package::{List, Package, Relationship, Row, SheetEntry, Workbook, Worksheet};
use super::sheet::Reading;
use crate::spec::file;

const WORKBOOK_PART: &str = "xl/workbook.xml";

/// Whether a file is a workbook with the sheet that every export has.
pub fn is_export(path: &Path) -> bool {
    let Ok(bytes) = file::read_bytes(path) else { return false };
    let workbook = Package::open(&bytes).and_then(|mut it| it.part::<Workbook>(WORKBOOK_PART));
    workbook.is_ok_and(|it| it.sheets.items.iter().any(|sheet| sheet.name == HEADER_SHEET))
}

/// A cell that cannot be trusted is left out, and noted in `reading`. An error is about the file.
pub fn grids(bytes: &[u8], reading: &mut Reading) -> Result<Vec<Grid>, String> {
    let mut package = Package::open(bytes)?;
    let workbook: Workbook = package.part(WORKBOOK_PART)?;
    let relationships: List<Relationship> = package.part("xl/_rels/workbook.xml.rels")?;
    let parts: FxHashMap<_, _> =
        relationships.items.iter().map(|it| (&it.id, it.part_name())).collect();
    let appearance = Appearance::new(
        &package.part("xl/styles.xml")?,
        &package.part("xl/sharedStrings.xml")?,
        workbook.calc_pr.is_pending,
    );
    let values = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut reader = SheetReader { values, appearance, size: Size::default(), reading };
    let mut grids = Vec::new();
    for sheet in &workbook.sheets.items {
        let part = parts.get(&sheet.relationship);
        let part = part.ok_or_else(|| format!("its sheet {} is missing", sheet.name))?;
        grids.push(reader.grid(sheet, &package.part(part)?)?);
    }
    Ok(grids)
}

fn unreadable(cause: XlsxError) -> String {
    format!("it cannot be read as an .xlsx workbook: {cause}")
}

struct SheetReader<'a> {
    values: Xlsx<Cursor<&'a [u8]>>,
    appearance: Appearance,
    size: Size,
    reading: &'a mut Reading,
}

impl SheetReader<'_> {
    fn grid(&mut self, sheet: &SheetEntry, markup: &Worksheet) -> Result<Grid, String> {
        let mut grid = Grid { name: sheet.name.clone(), ..Grid::default() };
        self.read_cells(&mut grid, markup)?;
        // Asking for the merges takes another pass over the sheet.
        if markup.merge_cells.is_some() {
            let merges = self.values.worksheet_merge_cells(&sheet.name);
            for range in merges.transpose().map_err(unreadable)?.unwrap_or_default() {
                self.spread(&mut grid, range)?;
            }
        }
        if sheet.state.as_ref().is_some_and(|state| state != "visible") && !grid.rows.is_empty() {
            self.reading
                .problems
                .push(format!("sheet {} is hidden; show it, or delete it", sheet.name));
        }
        for format in &markup.conditional_formatting {
            if self.appearance.may_mislead(format) {
                self.reading.warnings.push(format!(
                    "sheet {}, cells {}: a conditional format may strike or reword these; they \
                     are read without it",
                    sheet.name, format.cells
                ));
            }
        }
        Ok(grid)
    }

    /// Cell by cell, since one stray cell far away would make a full rectangle enormous.
    fn read_cells(&mut self, grid: &mut Grid, markup: &Worksheet) -> Result<(), String> {
        let mut values = self.values.worksheet_cells_reader(&grid.name).map_err(unreadable)?;
        let hidden_columns: Vec<_> = (markup.cols.iter().flat_map(|list| &list.items))
            .filter(|it| it.is_hidden || it.width == Some(0.0))
            .map(|it| it.first.saturating_sub(1)..it.last)
            .collect();
        for line in &markup.sheet_data.items {
            // Both readers give every cell, in the file's order.
            for cell in &line.cells {
                let value = values.next_cell().map_err(unreadable)?;
                let value = value.ok_or_else(|| format!("its sheet {} is damaged", grid.name))?;
                let (row, column) = value.get_position();
                let problem = match self.appearance.text(cell, value.get_value()) {
                    Ok(text) if text.is_empty() => continue,
                    Ok(text) => {
                        self.size.add_cell(&text)?;
                        grid.set(row, column, &text);
                        match hidden_by(line, &hidden_columns, column) {
                            Some(problem) if !text.trim().is_empty() => problem.into(),
                            _ => continue,
                        }
                    }
                    Err(problem) => problem,
                };
                self.size.add_cell(&problem)?;
                self.reading.problems.push(grid.at(row, column, &problem));
            }
        }
        Ok(())
    }

    /// What is merged downwards stands in each of its rows that has anything else in it.
    fn spread(&mut self, grid: &mut Grid, range: Dimensions) -> Result<(), String> {
        let (top, left) = range.start;
        let (bottom, right) = (range.end.0.max(top), range.end.1.max(left));
        let text = grid.get(top, left).cloned().unwrap_or_default();
        let rows: Vec<_> = grid.rows.range(top..=bottom).map(|(row, _)| *row).collect();
        for row in rows {
            self.size.add_cell(&text)?;
            let covered = grid.rows[&row].range(left..=right).find(|(_, other)| **other != text);
            if let Some((&column, _)) = covered {
                let problem = "this has text that a merged cell hides; unmerge them";
                self.reading.problems.push(grid.at(row, column, problem));
            }
            grid.set(row, left, &text);
            if right > left && !text.is_empty() {
                grid.merged_across.insert((row, left), right);
            }
        }
        Ok(())
    }
}

/// What keeps a cell of `row` off the screen, if anything does.
fn hidden_by(row: &Row, hidden_columns: &[Range<u32>], column: u32) -> Option<&'static str> {
    if row.is_hidden || row.height == Some(0.0) {
        Some("its row is hidden or filtered out; show the row, or delete it")
    } else if hidden_columns.iter().any(|range| range.contains(&column)) {
        Some("its column is hidden; show the column, or delete it")
    } else {
        None
    }
}
