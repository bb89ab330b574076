//! The spreadsheet-like grid in which every dictionary and table is edited.

mod cell;
mod clipboard;
mod editor;
mod keys;
mod operations;
mod paint;
mod sheet;
mod widths;

use std::ops::RangeInclusive;
use std::sync::Arc;

use eframe::egui::Ui;
use rustc_hash::FxHashMap;

pub use editor::editor_id;
pub use operations::Operation;
pub use sheet::{Position, Sheet, SheetId};

use super::state::{State, View};
use crate::model::references::Name;
use crate::spec::{EntryId, Place};

/// A column, and whether it runs backwards. The file's order is left as it is.
type Sort = Option<(usize, bool)>;

/// How one grid is being looked at. Nothing here is part of the document.
#[derive(Default)]
pub struct Grid {
    cursor: Position,
    /// The corner of the selection opposite the cursor.
    anchor: Position,
    pub filter: String,
    sort: Sort,
    pub is_transposed: bool,
    pub shows_notes: bool,
    /// The rows of a sorted or filtered dictionary, and the filter, sort and count that they are for.
    order: Option<Arc<[EntryId]>>,
    ordered_for: (String, Sort, usize),
    dragged_widths: FxHashMap<usize, f32>,
    heights: Vec<f32>,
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
    pub fn show(&mut self, ui: &mut Ui, view: &mut View, id: SheetId) {
        let revealed = view.state.revealed.filter(|(place, number)| {
            *number != self.last_revealed && SheetId::holding(*place) == id
        });
        if let Some((place, number)) = revealed {
            self.shows_notes |= place.part().row().is_some() && !place.part().is_code();
            if self
                .order
                .as_ref()
                .zip(place.entry())
                .is_some_and(|(rows, entry)| !rows.contains(&entry))
            {
                self.filter.clear();
            }
            let sheet = self.sheet(view.state, id);
            self.move_to(sheet.position(place).unwrap_or_else(|| sheet.first_position()), false);
            self.last_revealed = number;
        }
        let sheet = self.sheet(view.state, id);
        if let Some(position) =
            view.state.document.draft.as_ref().and_then(|draft| sheet.position(draft.place))
        {
            (self.cursor, self.anchor) = (position, position);
        }
        (self.cursor, self.anchor) = (sheet.clamp(self.cursor), sheet.clamp(self.anchor));
        self.paint(ui, view, &sheet);
    }

    pub fn sheet(&mut self, state: &State, id: SheetId) -> Sheet {
        let spec = state.document.spec();
        if let SheetId::Dictionary(section) = id {
            // Rows keep their places while they are edited, and are sorted again when their number changes.
            let key = (self.filter.clone(), self.sort, spec.count(section));
            if key != self.ordered_for {
                let is_plain = self.filter.trim().is_empty() && self.sort.is_none();
                (self.order, self.ordered_for) = (
                    (!is_plain).then(|| sheet::ordered(spec, section, &self.filter, self.sort)),
                    key,
                );
            }
        }
        Sheet::new(spec, id, self.order.clone(), self.is_transposed, self.shows_notes)
    }

    /// The place at the cursor and, while it is being typed into, the text cursor's offset.
    pub fn caret(&mut self, state: &State, id: SheetId) -> Option<(Place, Option<usize>)> {
        let typed =
            state.document.draft.as_ref().map(|draft| (draft.place, Some(self.editor.cursor)));
        typed.or_else(|| Some((self.sheet(state, id).place(self.cursor)?, None)))
    }

    fn move_to(&mut self, position: Position, extends: bool) {
        (self.cursor, self.must_scroll, self.tab_origin) = (position, true, None);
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
