//! The edits that settle an overlap and fill a gap.

use crate::spec::{Part, Table};

/// Makes the table ordered, and moves `winner` ahead of the others among `cells`. Each is a row
/// and a column. Gives the cell where it then stands.
pub fn let_win(
    table: &mut Table,
    winner: (usize, usize),
    cells: &[(usize, usize)],
) -> Option<Part> {
    let (row, column) = winner;
    table.rows.get(row)?.cells.get(column)?;
    table.ordered = true;
    let first_row = cells.iter().map(|cell| cell.0).fold(row, usize::min);
    let in_row = cells.iter().filter(|cell| cell.0 == row);
    let first_column = in_row.map(|cell| cell.1).fold(column, usize::min);
    table.rows[first_row..=row].rotate_right(1);
    if first_column < column {
        table.rearrange_columns(|line| line[first_column..=column].rotate_right(1));
    }
    Some(Part::Cell { row: first_row, column: first_column })
}

/// What to call [`let_win`] on a button.
pub fn let_win_label((row, column): (usize, usize), cells: &[(usize, usize)]) -> String {
    let in_row = cells.iter().filter(|cell| cell.0 == row).count();
    match (in_row, cells.len()) {
        (_, 1) => "Let the first value win".into(),
        (1, _) => format!("Let row {} win", row + 1),
        _ if in_row == cells.len() => format!("Let column {} win", column + 1),
        _ => format!("Let row {}, column {} win", row + 1, column + 1),
    }
}

/// Adds a column with `condition` in one row. Gives its value, which is still to be written.
pub fn add_column(table: &mut Table, row: usize, condition: &str) -> Option<Part> {
    table.rows.get(row)?;
    table.rearrange_columns(|line| line.push(String::new()));
    *table.rows[row].cells.last_mut()? = condition.into();
    Some(Part::Value(table.values.len() - 1))
}
