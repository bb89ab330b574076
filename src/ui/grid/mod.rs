//! The spreadsheet-like grid in which every dictionary and table is edited.

mod cell;
mod clipboard;
mod editor;
mod form;
mod headings;
mod keys;
mod mouse;
mod moving;
mod operations;
mod paint;
mod sheet;
mod tab_separated;
mod widths;

use std::ops::RangeInclusive;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use editor::editor_id;
pub use form::Dress;
pub use operations::Operation;
pub use sheet::Sheet;
use sheet::{Position, Sort};

use super::command::{Command, DraftCommand};
use super::pages::SheetId;
use super::state::{Revealed, State, View};
use crate::model::references::Name;
use crate::spec::{EntryId, Part, Place, Spec};

/// How one grid is being looked at. Nothing here is part of the document.
#[derive(Default)]
pub struct Grid {
    cursor: Position,
    /// The corner of the selection opposite the cursor.
    anchor: Position,
    pub filter: String,
    sort: Option<Sort>,
    pub is_transposed: bool,
    pub shows_notes: bool,
    /// The rows of a sorted or filtered dictionary, and the filter, sort and count that they are for.
    order: Option<Arc<[EntryId]>>,
    ordered_for: Option<(String, Option<Sort>, usize)>,
    dragged_widths: FxHashMap<usize, f32>,
    /// The columns as they were last drawn, and the width that they shared.
    widths: (Vec<f32>, f32),
    heights: Vec<f32>,
    dragged: Option<moving::Dragged>,
    /// What an input method has put together so far, for a cell that is not yet being typed into.
    composition: String,
    must_scroll: bool,
    last_revealed: u64,
    /// Where a run of Tabs began, which is where Enter returns to.
    tab_origin: Option<usize>,
    is_selecting: bool,
    editor: editor::Editor,
    /// The name that the context menu was opened on.
    menu_name: Option<Name>,
}

impl Grid {
    /// To be called in each frame, before the grid or its fields are drawn.
    pub fn prepare(&mut self, view: &View, id: SheetId) -> Sheet {
        if view.has_focus {
            self.follow_reveal(view.state, id);
        }
        let sheet = self.sheet(view.state.document.spec(), id);
        let is_leaving_cell = view
            .commands
            .iter()
            .any(|it| matches!(it, Command::Focus(_) | Command::Draft(DraftCommand::Commit)));
        if view.is_active(id)
            && !is_leaving_cell
            && let Some(draft) = &view.state.document.draft
            && let Some(position) = sheet.position(draft.place)
        {
            self.cursor = position;
            self.anchor = position;
        }
        self.keep_within(&sheet);
        sheet
    }

    pub fn shows(&mut self, spec: &Spec, id: SheetId, place: Place) -> bool {
        self.sheet(spec, id).position(place).is_some()
    }

    fn follow_reveal(&mut self, state: &State, id: SheetId) {
        let Some(Revealed { sheet, place, number }) = state.revealed else { return };
        if sheet != id || number == self.last_revealed {
            return;
        }
        if let (Some(rows), Some(entry)) = (&self.order, place.entry())
            && !rows.contains(&entry)
        {
            self.filter.clear();
        }
        let sheet = self.sheet(state.document.spec(), id);
        self.move_to(sheet.position(place).unwrap_or_else(|| sheet.first_position()), false);
        self.last_revealed = number;
    }

    /// Moves the cursor to where its entry or row has gone when the document was replaced by `new`.
    /// Says whether that cell is still there, as it was.
    pub fn follow_reload(&mut self, id: SheetId, old: &Spec, new: &Spec) -> bool {
        let place = self.sheet(old, id).place(self.cursor);
        self.ordered_for = None;
        let sheet = self.sheet(new, id);
        let Some(place) = place else { return false };
        let Some(moved) = same_place(place, old, new) else { return false };
        let Some(position) = sheet.position(moved) else { return false };
        self.move_to(position, false);
        old.text(place) == new.text(moved)
    }

    pub fn sheet(&mut self, spec: &Spec, id: SheetId) -> Sheet {
        if let SheetId::Dictionary(section) = id {
            // Rows keep their places while they are edited, and are sorted again when their
            // number changes.
            let key = Some((self.filter.clone(), self.sort, spec.count(section)));
            if key != self.ordered_for {
                let is_plain = self.filter.trim().is_empty() && self.sort.is_none();
                self.order =
                    (!is_plain).then(|| sheet::ordered(spec, section, &self.filter, self.sort));
                self.ordered_for = key;
            }
        }
        Sheet::new(spec, id, self.order.clone(), self.is_transposed, self.shows_notes)
    }

    fn keep_within(&mut self, sheet: &Sheet) {
        self.cursor = sheet.clamp(self.cursor);
        self.anchor = sheet.clamp(self.anchor);
    }

    /// The place at the cursor and, while it is being typed into, the text cursor's offset.
    pub fn caret(&mut self, state: &State, id: SheetId) -> Option<(Place, Option<usize>)> {
        match &state.document.draft {
            Some(draft) => Some((draft.place, Some(self.editor.cursor))),
            None => Some((self.sheet(state.document.spec(), id).place(self.cursor)?, None)),
        }
    }

    fn move_to(&mut self, position: Position, extends: bool) {
        self.cursor = position;
        self.must_scroll = true;
        self.tab_origin = None;
        if !extends {
            self.anchor = position;
        }
    }

    fn selection(&self) -> Selection {
        let range = |a: usize, b: usize| a.min(b)..=a.max(b);
        Selection {
            rows: range(self.cursor.row, self.anchor.row),
            columns: range(self.cursor.column, self.anchor.column),
        }
    }
}

/// Rows and columns have no names, so a row is known by its content and a column by its value.
fn same_place(place: Place, old: &Spec, new: &Spec) -> Option<Place> {
    let Place::Entry(id, part) = place else { return Some(place) };
    new.entry(id)?;
    let (Some(before), Some(after)) = (old.table(id), new.table(id)) else { return Some(place) };
    let find_row = |row: usize| {
        let wanted = before.rows.get(row)?;
        (0..after.rows.len())
            .filter(|it| after.rows[*it] == *wanted)
            .min_by_key(|it| it.abs_diff(row))
    };
    let part = match part {
        Part::Field(_) => part,
        _ if before.values != after.values => return None,
        Part::Value(_) => part,
        Part::Row(row, field) => Part::Row(find_row(row)?, field),
        Part::Cell { row, column } => Part::Cell { row: find_row(row)?, column },
    };
    Some(id.at(part))
}

/// The rectangle between the anchor and the cursor.
struct Selection {
    rows: RangeInclusive<usize>,
    columns: RangeInclusive<usize>,
}

impl Selection {
    fn contains(&self, position: Position) -> bool {
        self.rows.contains(&position.row) && self.columns.contains(&position.column)
    }

    fn positions(&self) -> impl Iterator<Item = Position> {
        self.rows
            .clone()
            .flat_map(|row| self.columns.clone().map(move |column| Position { row, column }))
    }

    /// The top left and the bottom right.
    fn corners(&self) -> [Position; 2] {
        [
            Position { row: *self.rows.start(), column: *self.columns.start() },
            Position { row: *self.rows.end(), column: *self.columns.end() },
        ]
    }
}
