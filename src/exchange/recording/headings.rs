//! Finds the headings of a log, and reads its rows by them.

use std::cmp::Reverse;

use super::{STEP_HEADING, values};
use crate::exchange::delimited::{self, OPENING_ROWS, Record};
use crate::model::{Bounds, Model, Role, Symbol, Type, VariableId, without_indices};
use crate::sim::scenario::LineError;

/// What a column holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Column {
    Time,
    /// A monitored variable or a parameter.
    Input(VariableId),
    /// Anything that the specification works out.
    Output(VariableId),
    /// Nothing, or a count of the rows.
    Unused,
}

/// A log's row of headings.
pub struct Headings {
    pub separator: u8,
    /// How many rows stand above it.
    pub position: usize,
    pub line: usize,
    names: Vec<String>,
    columns: Vec<Column>,
}

impl Headings {
    /// The headings are the row that names the most variables, unless a table starts above it.
    pub fn find(model: &Model, text: &str) -> Result<Headings, LineError> {
        let most_known =
            |rows: &[Record]| rows.iter().map(|it| known(model, it)).max().unwrap_or(0);
        let separator = delimited::best_separator(text, most_known);
        let mut opening = Vec::new();
        let mut unreadable = None;
        for record in delimited::records(text, separator).take(OPENING_ROWS) {
            match record {
                Ok(record) => opening.push(record),
                Err(error) => {
                    unreadable = Some(error);
                    break;
                }
            }
        }
        let counts = opening.iter().map(|record| known(model, record)).enumerate();
        let Some((best, 1..)) = counts.min_by_key(|(_, count)| Reverse(*count)) else {
            let message = "no row has the name of a variable as a heading".into();
            return Err(unreadable.unwrap_or(LineError { line: 1, message }));
        };
        let position = (0..best)
            .find(|it| starts_table(model, &opening[*it], &opening[*it + 1], separator))
            .unwrap_or(best);
        let headings = Headings::of(model, &opening[position], position, separator)?;
        let is_data = |record: &&Record| {
            record.cells.len() >= headings.width()
                && headings.read(model, record).is_ok_and(|values| values.len() > 1)
        };
        if let Some(record) = opening[..position].iter().find(is_data) {
            let message =
                "this row of values stands above the headings, where it would be left out";
            return Err(LineError { line: record.line, message: message.into() });
        }
        Ok(headings)
    }

    fn of(model: &Model, row: &Record, position: usize, separator: u8) -> Result<Self, LineError> {
        let at_line = |message| LineError { line: row.line, message };
        let names: Vec<_> = row.cells.iter().map(|cell| cell.trim().to_string()).collect();
        let mut columns = Vec::new();
        for name in &names {
            let column = column(model, name).map_err(at_line)?;
            check_unit(model, column, name).map_err(at_line)?;
            if column != Column::Unused && columns.contains(&column) {
                return Err(at_line(format!("there are two columns for `{name}`")));
            }
            columns.push(column);
        }
        Ok(Headings { separator, position, line: row.line, names, columns })
    }

    pub fn columns(&self) -> impl Iterator<Item = (usize, Column)> {
        self.columns.iter().copied().enumerate()
    }

    /// How many cells a whole row has.
    pub fn width(&self) -> usize {
        self.names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1)
    }

    pub fn in_column(&self, index: usize, cause: &str) -> String {
        format!("column `{}`: {cause}", self.names[index])
    }

    /// A row's values, each with its column and that column's index: time, inputs that have a
    /// value, events, then outputs. So a cycle sees the inputs of its own row.
    pub fn read(&self, model: &Model, row: &Record) -> Result<Vec<(usize, Column, i64)>, String> {
        let mut values = Vec::new();
        for (index, cell) in row.cells.iter().map(|cell| cell.trim()).enumerate() {
            if cell.is_empty() {
                continue;
            }
            if cell.contains('\n') {
                return Err("a quoted cell runs over the rows below it; remove its quotes".into());
            }
            let is_headed = self.names.get(index).is_some_and(|name| !name.is_empty());
            let result = if is_headed {
                value(model, self.columns[index], cell, self.separator)
                    .map_err(|cause| self.in_column(index, &cause))
            } else {
                Err(format!("`{cell}` is in a column with no heading"))
            };
            match result {
                Ok(Some(value)) => values.push((index, self.columns[index], value)),
                Ok(None) => {}
                Err(_) if known(model, row) > 0 => {
                    return Err("a second row of headings starts another run; \
                                put each run in a file of its own"
                        .into());
                }
                Err(cause) => return Err(cause),
            }
        }
        values.sort_by_key(|(_, column, _)| match column {
            Column::Time | Column::Unused => 0,
            Column::Input(id) if !model[*id].is_event() => 1,
            Column::Input(_) => 2,
            Column::Output(_) => 3,
        });
        Ok(values)
    }
}

/// How many of a row's cells name time or a variable.
fn known(model: &Model, row: &Record) -> usize {
    let is_known = |cell: &&String| column(model, cell).is_ok_and(|it| it != Column::Unused);
    row.cells.iter().filter(is_known).count()
}

/// Whether `row` heads values in `next`, as a line of a preamble that mentions a name does not.
fn starts_table(model: &Model, row: &Record, next: &Record, separator: u8) -> bool {
    let columns: Vec<_> = row.cells.iter().map(|cell| column(model, cell).ok()).collect();
    let heads_value = |(column, cell): (&Option<Column>, &String)| {
        column.is_some_and(|it| matches!(value(model, it, cell.trim(), separator), Ok(Some(_))))
    };
    (known(model, row) > 1 || !columns.contains(&None))
        && columns.iter().zip(&next.cells).any(heads_value)
}

fn value(model: &Model, column: Column, cell: &str, separator: u8) -> Result<Option<i64>, String> {
    let wanted = match column {
        Column::Time => &Type::Number { bounds: Bounds::CLOCK, places: 0 },
        Column::Input(id) | Column::Output(id) => &model[id].value_type,
        Column::Unused => return Ok(None),
    };
    values::read(wanted, cell, separator).map(Some)
}

/// A unit may follow the name, as in `mSpeed [mph]` or `mTemp[2] [°C]`.
fn name_and_unit<'a>(model: &Model, heading: &'a str) -> (&'a str, &'a str) {
    let bare = without_indices(heading).to_lowercase();
    let is_family = |(name, symbol): (&str, &Symbol)| {
        matches!(symbol, Symbol::Family(_)) && name.to_lowercase() == bare
    };
    let (name, unit) = match heading.find(']') {
        Some(end) if model.scope.symbols().any(is_family) => heading.split_at(end + 1),
        _ => heading.split_once(['(', '[']).unwrap_or((heading, "")),
    };
    (name.trim(), unit.trim().trim_matches(['(', ')', '[', ']']).trim())
}

fn column(model: &Model, heading: &str) -> Result<Column, String> {
    let (name, _) = name_and_unit(model, heading);
    let of_variable = |id: VariableId| match model[id].role {
        Role::Monitored | Role::Parameter => Column::Input(id),
        _ => Column::Output(id),
    };
    if let Some(id) = model.variable(name) {
        return Ok(of_variable(id));
    }
    let lower = name.to_lowercase();
    let alike: Vec<_> =
        model.declared().filter(|id| model[*id].name.to_lowercase() == lower).collect();
    match (&alike[..], &*lower) {
        ([id], _) => Ok(of_variable(*id)),
        (_, "time") if model.is_timed() => Ok(Column::Time),
        (_, "" | "time" | "step" | STEP_HEADING) => Ok(Column::Unused),
        ([], _) if model.scope.family(without_indices(name)).is_some() => {
            let first = model.variables_named(without_indices(name)).into_iter().next();
            let like = first.map_or("", |id| &model[id].name);
            Err(format!("`{name}` is not a member of its family; head each like `{like}`"))
        }
        ([], _) => Err(format!("{}; rename that column or remove it", model.unknown_name(name))),
        _ => Err(format!(
            "the heading `{name}` fits several variables that differ only in letter case"
        )),
    }
}

fn check_unit(model: &Model, column: Column, heading: &str) -> Result<(), String> {
    let (name, unit) = name_and_unit(model, heading);
    let expected = match column {
        Column::Time => model.spec.header().time_unit.trim(),
        Column::Input(id) | Column::Output(id) => model[id].unit.trim(),
        Column::Unused => "",
    };
    if unit.is_empty() || expected.is_empty() || values::is_same_unit(unit, expected) {
        return Ok(());
    }
    Err(format!("the column `{name}` is in {unit}, but the specification has it in {expected}"))
}
