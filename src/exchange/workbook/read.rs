//! Reads a workbook, or one dictionary or table from CSV, into grids of text.

use std::io::Cursor;
use std::path::Path;

use calamine::{DataRef, Reader, Xlsx};

use super::place::{self, Grid};
use crate::exchange::{delimited, runs};
use crate::spec::{Place, Spec, file};

/// No more problems than this are listed.
const MOST_PROBLEMS: usize = 20;
/// A merged region larger than this is decoration, not a list of rows.
const LARGEST_MERGE: u32 = 10_000;

pub struct Import {
    pub spec: Spec,
    /// Whether the file was a workbook, and so is the whole specification.
    pub is_whole: bool,
}

impl Import {
    /// Puts the imported entries into `spec`, each in place of any that has its name.
    pub fn merge_into(&self, spec: &mut Spec) {
        for place in super::HEADER_FIELDS.map(Place::Header) {
            let text = self.spec.text(place);
            if !text.is_empty() {
                spec.set_text(place, &text);
            }
        }
        let existing: rustc_hash::FxHashMap<_, _> = spec
            .all_entries()
            .map(|(id, it)| ((id.section, it.name.trim().to_string()), id))
            .collect();
        for (id, entry) in self.spec.all_entries() {
            match existing
                .get(&(id.section, entry.name.trim().into()))
                .and_then(|id| spec.entry_mut(*id))
            {
                Some(old) => {
                    let comments = std::mem::take(&mut old.notes.comments);
                    *old = entry.clone();
                    old.notes.comments = comments;
                }
                None => _ = spec.push(entry.clone()),
            }
        }
    }
}

/// An error lists, by sheet and cell, everything that could not be placed.
pub fn import(path: &Path) -> Result<Import, String> {
    let (is_whole, mut problems) = (!runs::is_recording(path), Vec::new());
    let grids = if is_whole { sheets(path, &mut problems)? } else { vec![delimited_grid(path)?] };
    let mut spec = Spec::default();
    grids.iter().for_each(|grid| place::read(grid, &mut spec, &mut problems));
    if problems.is_empty() && grids.iter().all(|grid| grid.rows.is_empty()) {
        problems.push("it has nothing in it".into());
    }
    if problems.is_empty() {
        return Ok(Import { spec, is_whole });
    }
    let more = (problems.len() > MOST_PROBLEMS)
        .then(|| format!("and {} more", problems.len() - MOST_PROBLEMS));
    let listed: Vec<_> = problems.into_iter().take(MOST_PROBLEMS).chain(more).collect();
    Err(format!("cannot import {}:\n  {}", path.display(), listed.join("\n  ")))
}

fn delimited_grid(path: &Path) -> Result<Grid, String> {
    let text = file::read_text(path).map_err(|error| error.to_string())?;
    let headings = |records: &[delimited::Record]| {
        records.iter().take(50).flat_map(|it| &it.cells).filter(|it| place::is_heading(it)).count()
    };
    let mut grid = Grid {
        name: path.file_stem().unwrap_or_default().to_string_lossy().into(),
        ..Grid::default()
    };
    for record in delimited::read_best(&text, headings).0 {
        for (column, text) in record.cells.iter().enumerate() {
            // People type a space after each separator.
            grid.set(record.line as u32 - 1, column as u32, text.trim_matches(' ').into());
        }
    }
    Ok(grid)
}

fn sheets(path: &Path, problems: &mut Vec<String>) -> Result<Vec<Grid>, String> {
    let unreadable = |cause: calamine::XlsxError| {
        format!("cannot read {} as an .xlsx workbook: {cause}", path.display())
    };
    let mut workbook =
        Xlsx::new(Cursor::new(file::read_bytes(path).map_err(|error| error.to_string())?))
            .map_err(unreadable)?;
    let (mut grids, mut size) = (Vec::new(), 0);
    for name in workbook.sheet_names() {
        let mut grid = Grid { name, ..Grid::default() };
        // Cell by cell, since one stray cell far away would make a full rectangle enormous.
        let mut cells = workbook.worksheet_cells_reader(&grid.name).map_err(unreadable)?;
        while let Some(cell) = cells.next_cell().map_err(unreadable)? {
            let (row, column) = cell.get_position();
            let text = match cell.get_value() {
                DataRef::Empty => continue,
                DataRef::String(text) => text.clone(),
                DataRef::SharedString(text) => (*text).into(),
                DataRef::Bool(truth) => truth.to_string(),
                DataRef::Int(number) => number.to_string(),
                DataRef::Float(number) => number.to_string(),
                DataRef::Error(error) => {
                    problems.push(format!(
                        "{}: this is the error {error}; type the text with a ' before it",
                        grid.at(row, column)
                    ));
                    continue;
                }
                DataRef::DateTime(_) | DataRef::DateTimeIso(_) | DataRef::DurationIso(_) => {
                    problems.push(format!(
                        "{}: this has become a date or a time; format it as text and type it again",
                        grid.at(row, column)
                    ));
                    continue;
                }
            };
            size += text.len() as u64 + 4;
            if size > file::LARGEST_FILE {
                return Err(file::FileError::TooLarge(path.into()).to_string());
            }
            grid.set(row, column, text);
        }
        drop(cells);
        for merged in workbook
            .worksheet_merge_cells(&grid.name)
            .transpose()
            .map_err(unreadable)?
            .into_iter()
            .flatten()
        {
            // What is merged downwards stands in each of its rows.
            let ((top, column), bottom) =
                (merged.start, merged.end.0.min(merged.start.0.saturating_add(LARGEST_MERGE)));
            let text =
                grid.rows.get(&top).and_then(|row| row.get(&column)).cloned().unwrap_or_default();
            let used: Vec<_> =
                grid.rows.range(top..=bottom.max(top)).map(|(row, _)| *row).collect();
            used.into_iter().for_each(|row| grid.set(row, column, text.clone()));
        }
        grids.push(grid);
    }
    Ok(grids)
}
