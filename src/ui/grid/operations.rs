//! Inserting, duplicating, moving and deleting rows and columns.

use std::ops::Range;

use eframe::egui::{Button, Key, KeyboardShortcut, Modifiers, Ui};

use super::sheet::Track;
use super::{Grid, Position, Sheet};
use crate::spec::{Comments, EntryId, Place, Spec};
use crate::ui::command::Command;
use crate::ui::state::View;

/// Something done to the selected rows or columns.
#[derive(Clone, Copy, PartialEq)]
pub struct Operation {
    verb: Verb,
    /// As the grid is shown, so a transposed table's rows are its columns.
    on_rows: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Verb {
    InsertBefore,
    InsertAfter,
    Duplicate,
    MoveBack,
    MoveOn,
    Delete,
}

impl Operation {
    pub const ADD_ROW: Operation = Operation { verb: Verb::InsertAfter, on_rows: true };
    pub const ADD_COLUMN: Operation = Operation { verb: Verb::InsertAfter, on_rows: false };

    pub(super) fn all() -> impl Iterator<Item = Operation> {
        let verbs = [
            Verb::InsertBefore,
            Verb::InsertAfter,
            Verb::Duplicate,
            Verb::MoveBack,
            Verb::MoveOn,
            Verb::Delete,
        ];
        [true, false]
            .into_iter()
            .flat_map(move |on_rows| verbs.map(|verb| Operation { verb, on_rows }))
    }

    fn title(self) -> &'static str {
        let (for_rows, for_columns) = match self.verb {
            Verb::InsertBefore => ("Insert row above", "Insert column left"),
            Verb::InsertAfter => ("Insert row below", "Insert column right"),
            Verb::Duplicate => ("Duplicate rows", "Duplicate columns"),
            Verb::MoveBack => ("Move rows up", "Move columns left"),
            Verb::MoveOn => ("Move rows down", "Move columns right"),
            Verb::Delete => ("Delete rows", "Delete columns"),
        };
        if self.on_rows { for_rows } else { for_columns }
    }

    pub fn shortcut(self) -> KeyboardShortcut {
        let (shift, alt, key) = match self.verb {
            Verb::InsertBefore => (true, !self.on_rows, Key::Enter),
            Verb::InsertAfter => (false, !self.on_rows, Key::Enter),
            Verb::Duplicate => (!self.on_rows, false, Key::D),
            Verb::MoveBack => {
                (true, false, if self.on_rows { Key::ArrowUp } else { Key::ArrowLeft })
            }
            Verb::MoveOn => {
                (true, false, if self.on_rows { Key::ArrowDown } else { Key::ArrowRight })
            }
            Verb::Delete => (!self.on_rows, false, Key::Backspace),
        };
        KeyboardShortcut::new(Modifiers { shift, alt, ..Modifiers::COMMAND }, key)
    }

    pub fn applies_to(self, sheet: &Sheet) -> bool {
        if sheet.is_form() {
            return false;
        }
        if self.on_rows == sheet.is_transposed {
            return sheet.has_values;
        }
        sheet.is_in_order() || !matches!(self.verb, Verb::MoveBack | Verb::MoveOn)
    }

    /// Applies it to `range` of a list, and gives the index at which the result starts.
    fn on_list<T: Clone>(self, list: &mut Vec<T>, range: Range<usize>, blank: T) -> usize {
        let start = range.start.min(list.len());
        let end = range.end.min(list.len());
        match self.verb {
            Verb::InsertBefore => {
                list.insert(start, blank);
                start
            }
            Verb::InsertAfter => {
                list.insert(end, blank);
                end
            }
            Verb::Duplicate => {
                list.splice(end..end, Vec::from(&list[start..end]));
                end
            }
            Verb::MoveBack if start > 0 && start < end => {
                list[start - 1..end].rotate_left(1);
                start - 1
            }
            Verb::MoveOn if end < list.len() && start < end => {
                list[start..=end].rotate_right(1);
                start + 1
            }
            Verb::MoveBack | Verb::MoveOn => start,
            Verb::Delete => {
                list.drain(start..end);
                start
            }
        }
    }
}

impl Grid {
    pub fn operate(&mut self, view: &mut View, sheet: &Sheet, operation: Operation) {
        view.send(Command::Focus(Some(sheet.id)));
        let [corner, far] = self.selection().corners().map(|corner| sheet.turned(corner));
        let is_on_records = operation.on_rows != sheet.is_transposed;
        let width = sheet.tracks.iter().filter(|track| matches!(track, Track::Cells(_))).count();
        // The first track of a table is for its modes.
        let (range, count) = if is_on_records {
            (corner.row..far.row + 1, sheet.records)
        } else if far.column == 0 && operation.verb == Verb::InsertAfter {
            (width..width, width)
        } else {
            (corner.column.saturating_sub(1)..far.column, width)
        };
        let range = range.start.min(count)..range.end.min(count);
        let start = operation.on_list(&mut vec![(); count], range.clone(), ());
        let is_insertion = matches!(operation.verb, Verb::InsertBefore | Verb::InsertAfter);
        let last = start
            + if is_insertion || operation.verb == Verb::Delete {
                0
            } else {
                range.len().saturating_sub(1)
            };
        let column = if is_insertion { 0 } else { corner.column };
        let at = |index| {
            sheet.turned(if is_on_records {
                Position { row: index, column }
            } else {
                Position { column: index + 1, ..corner }
            })
        };
        self.move_to(at(last), false);
        self.move_to(at(start), true);

        let sheet = sheet.clone();
        if let (Some(_), Verb::Delete) = (sheet.section(), operation.verb) {
            return view
                .send(Command::Delete(range.filter_map(|record| sheet.entry(record)).collect()));
        }
        view.send(Command::edit(move |spec| {
            let Some(table) = sheet.table().and_then(|id| spec.table_mut(id)) else {
                return on_entries(spec, &sheet, operation.verb, range.clone());
            };
            if is_on_records {
                let blank = table.blank_row();
                let start = operation.on_list(&mut table.rows, range.clone(), blank);
                if operation.verb == Verb::Duplicate {
                    for copy in table.rows.iter_mut().skip(start).take(range.len()) {
                        copy.notes.comments = Comments::default();
                    }
                }
            } else {
                table.rearrange_columns(|line| {
                    operation.on_list(line, range.clone(), String::new());
                });
            }
            None
        }));
    }

    pub(super) fn operations_menu(&mut self, ui: &mut Ui, view: &mut View, sheet: &Sheet) {
        for operation in Operation::all().filter(|operation| operation.applies_to(sheet)) {
            if operation.verb == Verb::InsertBefore {
                ui.separator();
            }
            if ui
                .add(
                    Button::new(operation.title())
                        .shortcut_text(ui.ctx().format_shortcut(&operation.shortcut())),
                )
                .clicked()
            {
                self.operate(view, sheet, operation);
            }
        }
    }
}

fn first_field(id: EntryId) -> Option<Place> {
    Some(id.field(*id.section.fields().first()?))
}

fn on_entries(spec: &mut Spec, sheet: &Sheet, verb: Verb, range: Range<usize>) -> Option<Place> {
    match verb {
        Verb::InsertBefore => return first_field(sheet.add_record(spec, range.start)?),
        Verb::InsertAfter => return first_field(sheet.add_record(spec, range.end)?),
        Verb::MoveBack if !range.is_empty() => {
            spec.move_entry(sheet.entry(range.start.checked_sub(1)?)?, range.end - 1)
        }
        Verb::MoveOn if !range.is_empty() => spec.move_entry(sheet.entry(range.end)?, range.start),
        Verb::Duplicate => {
            let after = spec.index_of(sheet.entry(range.end.checked_sub(1)?)?)? + 1;
            for id in range.rev().filter_map(|record| sheet.entry(record)) {
                let mut copy = spec.entry(id)?.clone();
                if id.section.has_names() {
                    copy.name = copy.name.replacen(
                        copy.bare_name(),
                        &format!("{}_copy", copy.bare_name()),
                        1,
                    );
                }
                copy.notes.comments = Comments::default();
                spec.insert(after, copy);
            }
        }
        _ => {}
    }
    None
}
