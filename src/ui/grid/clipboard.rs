//! Ranges as tab-separated text, the way spreadsheets and word processors exchange them.

use super::sheet::Track;
use super::{Grid, Position, Selection, Sheet};
use crate::exchange::delimited;
use crate::spec::{Entry, Place, Spec};
use crate::ui::command::Command;
use crate::ui::state::View;

impl Grid {
    pub(super) fn copied(&self, sheet: &Sheet) -> String {
        let Selection { rows, columns } = self.selection();
        let text = |position| {
            shielded(sheet.place(position).map_or_else(String::new, |place| sheet.spec.text(place)))
        };
        if self.cursor == self.anchor && !text(self.cursor).contains(['\t', '\n', '"']) {
            return text(self.cursor);
        }
        let rows =
            rows.map(|row| columns.clone().map(move |column| text(Position { row, column })));
        String::from_utf8_lossy(&delimited::write(rows, b'\t')).into()
    }

    /// One cell fills the selection. More start at its corner, and the grid grows to take them.
    pub(super) fn paste(&mut self, view: &mut View, sheet: &Sheet, text: &str) {
        if text.is_empty() {
            return;
        }
        let (selection, rows) = (self.selection(), cells(text));
        let ([corner, _], sheet) = (selection.corners(), sheet.clone());
        let placed = |(row, cells): (usize, Vec<String>)| {
            (corner.column..).zip(cells).map(move |(column, text)| (Position { row, column }, text))
        };
        let targets: Vec<_> = match &rows[..] {
            [row] if row.len() == 1 => {
                selection.positions().map(|position| (position, row[0].clone())).collect()
            }
            _ => (corner.row..).zip(rows).flat_map(placed).collect(),
        };
        let far = targets.iter().fold(corner, |far, (at, _)| Position {
            row: far.row.max(at.row),
            column: far.column.max(at.column),
        });
        let grown = grow(&mut sheet.spec.clone(), &sheet, corner, far);
        for (position, text) in targets.iter().filter(|(_, text)| !text.trim().is_empty()) {
            let refusal = match grown.place(*position) {
                Some(Place::Entry(id, part)) => Entry::refusal(id.section, part, text),
                None if grown.turned(*position).column > 0 => {
                    Some(format!("there is no cell for `{text}`"))
                }
                _ => None,
            };
            if let Some(refusal) = refusal {
                let (row, column) =
                    (position.row - corner.row + 1, position.column - corner.column + 1);
                return view.send(Command::Notify(format!(
                    "Nothing was pasted. In row {row}, column {column} of the clipboard, {refusal}."
                )));
            }
        }
        self.move_to(far, false);
        self.move_to(corner, true);
        view.send(Command::edit(move |spec| {
            let grown = grow(spec, &sheet, corner, far);
            for (place, text) in
                targets.iter().filter_map(|(position, text)| Some((grown.place(*position)?, text)))
            {
                spec.set_text(place, &typed(place, text));
            }
            None
        }));
    }

    pub(super) fn clear(&self, view: &mut View, sheet: &Sheet) {
        let places: Vec<_> =
            self.selection().positions().filter_map(|position| sheet.place(position)).collect();
        view.send(Command::edit(move |spec| {
            places.iter().for_each(|place| spec.set_text(*place, ""));
            None
        }));
    }
}

fn grow(spec: &mut Spec, sheet: &Sheet, corner: Position, far: Position) -> Sheet {
    let (corner, far) = (sheet.turned(corner), sheet.turned(far));
    // A block that ends just on the row of values brings its values with it.
    let has_own_values =
        sheet.has_values && (far.row == sheet.records || corner.row == sheet.records);
    for index in (sheet.records..=far.row).filter(|_| !has_own_values) {
        sheet.add_record(spec, index);
    }
    let is_too_wide =
        far.column >= sheet.tracks.len() && matches!(sheet.tracks.last(), Some(Track::Cells(_)));
    if let Some(table) = sheet.table().filter(|_| is_too_wide).and_then(|id| spec.table_mut(id)) {
        table.rearrange_columns(|line| line.resize(far.column, String::new()));
    }
    sheet.of(spec)
}

fn cells(text: &str) -> Vec<Vec<String>> {
    // The reader skips empty lines, but here each is a row, so each is given an empty cell.
    let (mut marked, mut is_quoted, mut last) = (String::new(), false, '\n');
    for character in text.replace("\r\n", "\n").chars() {
        marked.extend((character == '\n' && last == '\n' && !is_quoted).then_some("\"\""));
        is_quoted ^= character == '"' && (is_quoted || matches!(last, '\n' | '\t' | '"'));
        marked.push(character);
        last = character;
    }
    delimited::read(&marked, b'\t').into_iter().map(|record| record.cells).collect()
}

/// Spreadsheets take what starts with `=`, `+`, `-` or `@` for a formula, and events start with
/// `@`. A space before it keeps it text, and is dropped again on the way back.
fn shielded(text: String) -> String {
    if text.starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err() {
        format!(" {text}")
    } else {
        text
    }
}

/// Undoes what a word processor does to code.
fn typed(place: Place, text: &str) -> String {
    match place.part().is_code() {
        true => text.replace(['\u{a0}', '\u{202f}'], " ").replace(['’', '‘'], "'").trim().into(),
        false => text.trim().into(),
    }
}
