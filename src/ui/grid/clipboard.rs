//! Ranges as tab-separated text, the way spreadsheets and word processors exchange them.

use super::sheet::Track;
use super::{Grid, Position, Selection, Sheet, tab_separated};
use crate::exchange::delimited;
use crate::exchange::workbook::any_mode;
use crate::spec::{Entry, EntryId, Field, Part, Place, Spec, counted};
use crate::ui::command::{Choice, Command};
use crate::ui::edits::is_every_mode;
use crate::ui::state::View;

/// A text, and where it goes.
type Target = (Position, String);

impl Grid {
    pub(super) fn copied(&self, sheet: &Sheet) -> String {
        let Selection { rows, columns } = self.selection();
        let text = |position| match sheet.place(position) {
            Some(place) => copied_text(&sheet.spec, place),
            None => String::new(),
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
        let selection = self.selection();
        let [corner, _] = selection.corners();
        let targets = targets(&selection, tab_separated::read(text));
        let mut far = corner;
        for (position, _) in &targets {
            far.row = far.row.max(position.row);
            far.column = far.column.max(position.column);
        }
        let mut pasted = sheet.spec.clone();
        let grown = grow(&mut pasted, sheet, corner, far);
        if let Some((position, refusal)) = first_refusal(&grown, &targets) {
            let row = position.row - corner.row + 1;
            let column = position.column - corner.column + 1;
            return view.send(Command::Notify(format!(
                "Nothing was pasted. In row {row}, column {column} of the clipboard, {refusal}."
            )));
        }
        let texts: Vec<_> = targets
            .iter()
            .filter_map(|(at, text)| Some((grown.place(*at)?, text.trim())))
            .collect();
        for (place, text) in &texts {
            let text = if is_every_mode(&pasted, *place, text) { "" } else { text };
            pasted.set_text(*place, &cleaned(*place, text));
        }
        self.move_to(far, false);
        self.move_to(corner, true);
        let unclear = rows_without_modes(&texts);
        match sheet.table() {
            Some(table) if !unclear.is_empty() => view.send(ask_for_modes(pasted, table, &unclear)),
            _ => view.send(Command::replace_spec(pasted)),
        }
    }

    pub(super) fn clear(&self, view: &mut View, sheet: &Sheet) {
        let places: Vec<_> =
            self.selection().positions().filter_map(|position| sheet.place(position)).collect();
        view.send(Command::edit(move |spec| {
            for place in &places {
                spec.set_text(*place, "");
            }
            None
        }));
    }
}

fn targets(selection: &Selection, rows: Vec<Vec<String>>) -> Vec<Target> {
    if let [row] = &rows[..]
        && let [cell] = &row[..]
    {
        return selection.positions().map(|position| (position, cell.clone())).collect();
    }
    let [corner, _] = selection.corners();
    let mut targets = Vec::new();
    for (row, cells) in (corner.row..).zip(rows) {
        for (column, text) in (corner.column..).zip(cells) {
            targets.push((Position { row, column }, text));
        }
    }
    targets
}

fn first_refusal(sheet: &Sheet, targets: &[Target]) -> Option<(Position, String)> {
    targets.iter().filter(|(_, text)| !text.trim().is_empty()).find_map(|(position, text)| {
        let refusal = match sheet.place(*position) {
            Some(Place::Entry(id, part)) => Entry::refusal(id.section, part, text)?,
            None if sheet.turned(*position).column > 0 || !sheet.can_grow() => {
                format!("there is no cell for `{text}`")
            }
            _ => return None,
        };
        Some((*position, refusal))
    })
}

/// The rows of a table that are given something, but a blank for their modes.
fn rows_without_modes(texts: &[(Place, &str)]) -> Vec<usize> {
    let filled = texts.iter().filter(|(_, text)| !text.is_empty());
    let filled: rustc_hash::FxHashSet<_> =
        filled.filter_map(|(place, _)| place.part().row()).collect();
    let blank = texts.iter().filter_map(|(place, text)| match place.part() {
        Part::Row(row, Field::Modes) if text.is_empty() && filled.contains(&row) => Some(row),
        _ => None,
    });
    blank.collect()
}

/// On paper a blank means "as above", and here it means "in every mode". A wrong guess either way
/// would change what is proved.
fn ask_for_modes(pasted: Spec, table: EntryId, rows: &[usize]) -> Command {
    let mut choices = Vec::new();
    if rows[0] > 0 {
        let mut repeated = pasted.clone();
        if let Some(table) = repeated.table_mut(table) {
            for &row in rows {
                table.rows[row].modes = table.rows[row - 1].modes.clone();
            }
        }
        choices.push(Choice::new("The mode above", Command::replace_spec(repeated)));
    }
    choices.push(Choice::new("Any mode", Command::replace_spec(pasted)));
    let text = format!(
        "The mode is blank in {} of the clipboard. The first would become row {} of the table.",
        counted(rows.len(), "row"),
        rows[0] + 1
    );
    Command::Ask { title: "What does a blank mode mean?", text, choices }
}

/// Adds the rows and columns that a block from `corner` to `far` needs.
fn grow(spec: &mut Spec, sheet: &Sheet, corner: Position, far: Position) -> Sheet {
    let corner = sheet.turned(corner);
    let far = sheet.turned(far);
    // A block that ends just on the row of values brings its values with it.
    let has_own_values =
        sheet.has_values && (far.row == sheet.records || corner.row == sheet.records);
    if !has_own_values {
        for index in sheet.records..=far.row {
            sheet.add_record(spec, index);
        }
    }
    let is_too_wide =
        far.column >= sheet.tracks.len() && matches!(sheet.tracks.last(), Some(Track::Cells(_)));
    if is_too_wide && let Some(table) = sheet.table().and_then(|id| spec.table_mut(id)) {
        table.rearrange_columns(|line| line.resize(far.column, String::new()));
    }
    sheet.of(spec)
}

/// Spreadsheets take what starts with `=`, `+`, `-` or `@` for a formula, and events start with
/// `@`. A space before it keeps it text, and is dropped again on the way back.
fn copied_text(spec: &Spec, place: Place) -> String {
    let text = spec.text(place);
    match place.part() {
        Part::Row(_, Field::Modes) if text.is_empty() => any_mode::spelling(spec).into(),
        _ if text.starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err() => {
            format!(" {text}")
        }
        _ => text,
    }
}

/// Undoes what a word processor does to code.
fn cleaned(place: Place, text: &str) -> String {
    if place.part().is_code() {
        text.replace(['\u{a0}', '\u{202f}'], " ").replace(['’', '‘'], "'")
    } else {
        text.into()
    }
}
