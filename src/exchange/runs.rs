//! Runs in files: scenarios, a rig's recorded runs, and traces as CSV.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::delimited::{self, Record};
use crate::model::{Model, Role, Type, VariableId, read_decimal};
use crate::sim::scenario::{self, LineError, Run};
use crate::sim::{Expectation, Input, Machine, Trace};
use crate::spec::file::{self, FileError};

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{0} has no .scenario files")]
    EmptyFolder(PathBuf),
}

/// Runs a scenario or, if the file's name ends in `.csv` or `.tsv`, a recorded run.
pub fn open(machine: &Arc<Machine>, path: &Path) -> Result<Run, RunError> {
    let text = file::read_text(path)?;
    Ok(if is_recording(path) { recorded(machine, &text) } else { scenario::run(machine, &text) })
}

pub fn is_recording(path: &Path) -> bool {
    has_extension(path, "csv") || has_extension(path, "tsv")
}

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// The given files, with each folder replaced by the scenarios in it.
pub fn files(paths: &[PathBuf]) -> Result<Vec<PathBuf>, RunError> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let entries = std::fs::read_dir(path)
            .map_err(|cause| FileError::Unreadable { path: path.clone(), cause })?;
        let mut found: Vec<_> = entries
            .flatten()
            .map(|entry| entry.path())
            .filter(|it| has_extension(it, "scenario"))
            .collect();
        if found.is_empty() {
            return Err(RunError::EmptyFolder(path.clone()));
        }
        found.sort();
        files.extend(found);
    }
    Ok(files)
}

/// The name and text of each scenario in a folder.
pub fn read_all(folder: &Path) -> Result<Vec<(String, String)>, RunError> {
    let read = |path: PathBuf| {
        Ok((path.file_name().unwrap_or_default().to_string_lossy().into(), file::read_text(&path)?))
    };
    files(&[folder.into()])?.into_iter().map(read).collect()
}

/// One row for each step and one column for each variable. It reads back as a recorded run.
pub fn to_csv(trace: &Trace) -> Vec<u8> {
    delimited::write(table(trace), b',')
}

/// The rows of [`to_csv`]. Every cell is a name or a number, so none can be taken for a formula.
pub(super) fn table(trace: &Trace) -> impl Iterator<Item = Vec<String>> {
    let model = trace.machine();
    let columns: Vec<_> = Role::DECLARED.iter().flat_map(|role| model.with_role(*role)).collect();
    let row = move |step: String, time: String, cell: &dyn Fn(VariableId) -> String| {
        [step]
            .into_iter()
            .chain(model.is_timed().then_some(time))
            .chain(columns.iter().map(|id| cell(*id)))
            .collect()
    };
    let heading = row(STEP_HEADING.into(), "time".into(), &|id| model[id].name.clone());
    let steps = trace.steps().iter().enumerate();
    [heading].into_iter().chain(steps.map(move |(index, step)| {
        row(index.to_string(), step.time.to_string(), &|id| model[id].spell(trace.value(id, index)))
    }))
}

/// Not a name, so that it cannot be a variable's.
const STEP_HEADING: &str = "step #";

#[derive(Clone, Copy, PartialEq)]
enum Column {
    Time,
    Variable(VariableId),
    /// Empty, or a count of the rows.
    Unused,
}

/// In each row: time passes, the monitored columns that changed become inputs from left to right,
/// and the other columns become expectations. An empty cell says nothing.
pub fn recorded(machine: &Arc<Machine>, text: &str) -> Run {
    let mut trace = Trace::new(machine);
    let error = follow(&mut trace, text).err();
    Run { trace, error }
}

fn follow(trace: &mut Trace, text: &str) -> Result<(), LineError> {
    let machine = trace.machine().clone();
    let known = |record: &Record| {
        record
            .cells
            .iter()
            .filter(|it| matches!(column(&machine, it), Ok(Column::Time | Column::Variable(_))))
            .count()
    };
    let heading = |records: &[Record]| {
        records
            .iter()
            .take(50)
            .map(known)
            .enumerate()
            .min_by_key(|(_, count)| std::cmp::Reverse(*count))
    };
    let (records, separator) =
        delimited::read_best(text, |records| heading(records).map_or(0, |it| it.1));
    let Some((first, 1..)) = heading(&records) else {
        return Err(LineError {
            line: 1,
            message: "no row has the name of a variable as a heading".into(),
        });
    };
    let at_heading = |message| LineError { line: records[first].line, message };
    let columns: Vec<_> = records[first]
        .cells
        .iter()
        .map(|it| column(&machine, it))
        .collect::<Result<_, _>>()
        .map_err(at_heading)?;
    if let Some(twice) = (0..columns.len())
        .find(|it| columns[*it] != Column::Unused && columns[..*it].contains(&columns[*it]))
    {
        return Err(at_heading(format!(
            "there are two columns for `{}`",
            records[first].cells[twice].trim()
        )));
    }
    // A log that was cut off here would otherwise pass, having shown nothing.
    if records[first + 1..].iter().flat_map(|it| &it.cells).all(|cell| cell.trim().is_empty()) {
        return Err(at_heading("there are no rows under the headings".into()));
    }
    for Record { line, cells } in &records[first + 1..] {
        let heading = |index: usize| records[first].cells.get(index).map_or("", |it| it.trim());
        let filled =
            cells.iter().map(|cell| cell.trim()).enumerate().filter(|(_, cell)| !cell.is_empty());
        let mut row: Vec<_> = filled
            .map(|(index, cell)| {
                (columns.get(index).copied().unwrap_or(Column::Unused), index, cell)
            })
            .collect();
        row.sort_by_key(|(column, ..)| match column {
            Column::Variable(id) => 1 + u8::from(machine[*id].role != Role::Monitored),
            _ => 0,
        });
        for (column, index, cell) in row {
            let result = match column {
                Column::Unused if heading(index).is_empty() => {
                    Err(format!("`{cell}` is in a column with no heading"))
                }
                _ => apply(trace, column, cell, separator, *line)
                    .map_err(|cause| format!("column `{}`: {cause}", heading(index))),
            };
            result.map_err(|message| LineError { line: *line, message })?;
        }
    }
    Ok(())
}

fn column(model: &Model, heading: &str) -> Result<Column, String> {
    // A unit may follow the name, as in `mSpeed [mph]`.
    let name = heading.split(['(', '[']).next().unwrap_or_default().trim();
    let unit = heading.trim()[name.len()..].trim().trim_matches(['(', ')', '[', ']']).trim();
    let checked = |column, expected: &str| match unit.is_empty()
        || expected.is_empty()
        || unit.eq_ignore_ascii_case(expected)
    {
        true => Ok(column),
        false => Err(format!(
            "the column `{name}` is in {unit}, but the specification has it in {expected}"
        )),
    };
    let alike =
        || model.declared().filter(|id| model[*id].name.to_lowercase() == name.to_lowercase());
    match model.variable(name).or_else(|| alike().next().filter(|_| alike().count() == 1)) {
        Some(id) => checked(Column::Variable(id), model[id].unit.trim()),
        None if name.eq_ignore_ascii_case("time") && model.is_timed() => {
            checked(Column::Time, model.spec.header().time_unit.trim())
        }
        None if ["", "time", "step", STEP_HEADING]
            .iter()
            .any(|it| name.eq_ignore_ascii_case(it)) =>
        {
            Ok(Column::Unused)
        }
        None if alike().count() > 1 => Err(format!(
            "the heading `{name}` fits several variables that differ only in letter case"
        )),
        None => Err(format!("{}; rename that column or remove it", model.unknown_name(name))),
    }
}

fn apply(
    trace: &mut Trace,
    column: Column,
    cell: &str,
    separator: u8,
    line: usize,
) -> Result<(), String> {
    let machine = trace.machine().clone();
    let input = match column {
        Column::Unused => return Ok(()),
        Column::Time => {
            let whole = Type::Number { bounds: crate::model::Bounds::CLOCK, places: 0 };
            match value(&whole, cell, separator)?.saturating_sub(trace.interpreter().time()) {
                0 => return Ok(()),
                amount => Input::Wait(amount),
            }
        }
        Column::Variable(id) => {
            let (recorded, present) =
                (value(&machine[id].value_type, cell, separator)?, trace.value(id, trace.last()));
            if machine[id].role == Role::Monitored && recorded != present {
                Input::Set(id, recorded)
            } else {
                // Only news is kept: a disagreement, or a change that was rightly foreseen.
                let is_fresh = trace
                    .last_change(id, trace.last())
                    .is_some_and(|(step, _)| step == trace.last());
                if recorded != present || is_fresh && machine[id].role == Role::Controlled {
                    let text = machine[id].equation(recorded);
                    trace.expectations.push(Expectation {
                        step: trace.last(),
                        text,
                        holds: recorded == present,
                        line: Some(line),
                    });
                }
                return Ok(());
            }
        }
    };
    trace.apply(&input.into()).map_err(|refusal| refusal.describe(&machine))
}

fn value(wanted: &Type, cell: &str, separator: u8) -> Result<i64, String> {
    if let Type::Number { places, .. } = wanted
        && (may_group_thousands(cell, ',')
            || separator == b';' && *places < 3 && may_group_thousands(cell, '.'))
    {
        return Err(format!(
            "`{cell}` could be a decimal or have a thousands separator; write it in a form that is only one of them"
        ));
    }
    let choices = wanted.choices();
    let mut alike = choices.iter().filter(|choice| choice.to_lowercase() == cell.to_lowercase());
    let found = wanted.read(cell).or_else(|| match wanted {
        Type::Boolean => ["0", "1", "no", "yes", "off", "on"]
            .iter()
            .position(|it| cell.eq_ignore_ascii_case(it))
            .map(|it| it as i64 % 2),
        Type::Number { .. } => wanted
            .read(&cell.replace(',', ".").replace('−', "-"))
            .filter(|_| !cell.contains(',') || separator != b','),
        _ => alike.next().filter(|_| alike.next().is_none()).and_then(|name| wanted.read(name)),
    });
    found.ok_or_else(|| match wanted {
        Type::Number { places, .. } if read_decimal(cell).is_some() => {
            format!("`{cell}` has more than {places} decimal places")
        }
        Type::Number { .. } => format!("`{cell}` is not a plain number, such as 1234.5"),
        _ => format!("`{cell}` is not a value of {wanted}"),
    })
}

fn may_group_thousands(number: &str, mark: char) -> bool {
    number.trim_start_matches(['-', '−']).split_once(mark).is_some_and(|(whole, rest)| {
        rest.len() == 3 && whole.len() <= 3 && !whole.is_empty() && !whole.starts_with('0')
    })
}
