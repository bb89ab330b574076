//! Reads a workbook, or one dictionary or table from CSV, as a specification.

use std::path::{Path, PathBuf};

use super::grid::{Grid, Origin, Size};
use super::sheet::{self, Reading};
use super::{any_mode, headings, merge, xlsx};
use crate::exchange::{delimited, runs};
use crate::spec::{Conflict, Spec, file};

/// No more problems than this are listed.
const MOST_PROBLEMS: usize = 20;

/// What a file holds.
pub struct Import {
    pub spec: Spec,
    /// Whether the file was a workbook, and so is the whole specification.
    pub is_whole: bool,
    /// Where the file was read in a way that its author should confirm.
    pub warnings: Vec<String>,
    path: PathBuf,
    reading: Reading,
}

impl Import {
    /// A whole workbook may be half-written and have a name twice, but a merge goes by name.
    pub fn check_mergeable(&self) -> Result<(), String> {
        refuse_any(&self.path, &self.reading.repeated)
    }

    /// Puts the imported entries into `spec`, each in place of any that has its name. Such an
    /// entry keeps its comments, and the fields that the file has no column for.
    pub fn merge_into(&self, spec: &mut Spec) {
        let mut imported = self.reading.spec.clone();
        any_mode::resolve(&mut imported, spec);
        merge::merge(spec, &imported, &self.reading.given);
    }
}

/// An error lists, by sheet and cell, everything that could not be placed.
pub fn import(path: &Path) -> Result<Import, String> {
    let is_whole = !runs::is_recording(path);
    let mut reading = Reading::default();
    let grids = if is_whole {
        let bytes = file::read_bytes(path).map_err(|error| error.to_string())?;
        xlsx::grids(&bytes, &mut reading)
    } else {
        let text = file::read_text(path).map_err(|error| error.to_string())?;
        delimited_grid(path, &text).map(|grid| vec![grid])
    };
    let grids = grids.map_err(|cause| format!("cannot import {}: {cause}", path.display()))?;
    for grid in &grids {
        sheet::read(grid, &mut reading);
    }
    if reading.problems.is_empty() && grids.iter().all(|grid| grid.rows.is_empty()) {
        reading.problems.push("it has nothing in it".into());
    }
    if !is_whole {
        reading.problems.append(&mut reading.repeated);
    }
    refuse_any(path, &reading.problems)?;
    let mut spec = reading.spec.clone();
    any_mode::resolve(&mut spec, &Spec::default());
    let warnings = std::mem::take(&mut reading.warnings);
    Ok(Import { spec, is_whole, warnings, path: path.into(), reading })
}

fn refuse_any(path: &Path, problems: &[String]) -> Result<(), String> {
    if problems.is_empty() {
        return Ok(());
    }
    let mut message = format!("cannot import {}:", path.display());
    for problem in problems.iter().take(MOST_PROBLEMS) {
        message += &format!("\n  {problem}");
    }
    if problems.len() > MOST_PROBLEMS {
        message += &format!("\n  and {} more", problems.len() - MOST_PROBLEMS);
    }
    Err(message)
}

fn delimited_grid(path: &Path, text: &str) -> Result<Grid, String> {
    if let Some(conflict) = Conflict::find(text) {
        return Err(format!("line {}: {conflict}", conflict.line));
    }
    let separator = delimited::best_separator(text, |rows| {
        rows.iter().flat_map(|row| &row.cells).filter(|cell| headings::is_heading(cell)).count()
    });
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into();
    let mut grid = Grid { name, origin: Origin::Delimited { separator }, ..Grid::default() };
    let mut size = Size::default();
    for record in delimited::records(text, separator) {
        let record = record.map_err(|error| error.to_string())?;
        let row = record.line as u32 - 1;
        for (text, column) in record.cells.iter().zip(0..) {
            size.add_cell(text)?;
            // People type a space after each separator.
            grid.set(row, column, text.trim_matches(' '));
        }
        grid.row_lengths.insert(row, record.cells.len() as u32);
    }
    Ok(grid)
}
