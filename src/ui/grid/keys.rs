//! The keys of a grid.

use std::ops::Range;
use std::rc::Rc;

use eframe::egui::{Context, Event, FocusDirection, ImeEvent, Key, Modifiers, Popup};

use super::{Grid, Operation, Position, Sheet, editor_id};
use crate::spec::{Part, Place, Spec};
use crate::ui::command::{Change, Command, DraftCommand};
use crate::ui::pages::SheetId;
use crate::ui::state::View;

const PAGE: usize = 12;

impl Grid {
    /// Takes the keys that are the grid's, before anything is drawn.
    pub fn take_keys(&mut self, context: &Context, view: &mut View, id: SheetId) {
        let is_typing = view.state.document.draft.is_some();
        if context.memory(|memory| memory.focused().is_some_and(|id| id != editor_id()))
            || Popup::is_any_open(context)
        {
            return;
        }
        // Tab and the arrows are the grid's, not for moving among the window's widgets.
        context.memory_mut(|memory| memory.move_focus(FocusDirection::None));
        let sheet = &self.sheet(view.state.document.spec(), id);
        let mut typed = String::new();
        self.keep_within(sheet);
        let mut events = context.input_mut(|input| std::mem::take(&mut input.events));
        events.retain(|event| {
            match event {
                Event::Key { key, pressed: true, modifiers, .. } if is_typing => {
                    return !self.editor_key(view, sheet, *key, *modifiers);
                }
                _ if is_typing => return true,
                Event::Key { key, pressed: true, modifiers, .. } => {
                    return !self.key(view, sheet, *key, *modifiers);
                }
                Event::Text(text) => typed += text,
                Event::Ime(ImeEvent::Preedit { text, .. }) => self.composition.clone_from(text),
                Event::Ime(ImeEvent::Commit(text)) => {
                    self.composition.clear();
                    typed += text;
                }
                Event::Paste(text) => self.paste(view, sheet, text),
                Event::Copy | Event::Cut => context.copy_text(self.copied(sheet)),
                _ => return true,
            }
            if *event == Event::Cut {
                self.clear(view, sheet);
            }
            false
        });
        context.input_mut(|input| input.events = events);
        if !typed.is_empty() {
            self.begin(view, sheet, Some(typed), false);
        }
    }

    /// Says whether the key was one of its own.
    pub(super) fn key(
        &mut self,
        view: &mut View,
        sheet: &Sheet,
        key: Key,
        modifiers: Modifiers,
    ) -> bool {
        let is_pressed = |it: &Operation| {
            it.applies_to(sheet)
                && it.shortcut().logical_key == key
                && modifiers.matches_exact(it.shortcut().modifiers)
        };
        let Position { row, column } = self.cursor;
        let size = sheet.size();
        let reach = if modifiers.command { usize::MAX / 2 } else { 1 };
        let target = match key {
            Key::ArrowUp => Some((row.saturating_sub(reach), column)),
            Key::ArrowDown => Some((row + reach, column)),
            Key::ArrowLeft => Some((row, column.saturating_sub(reach))),
            Key::ArrowRight => Some((row, column + reach)),
            Key::PageUp => Some((row.saturating_sub(PAGE), column)),
            Key::PageDown => Some((row + PAGE, column)),
            Key::Home => Some((if modifiers.command { 0 } else { row }, 0)),
            Key::End => Some((if modifiers.command { size.row } else { row }, size.column)),
            _ => None,
        };
        match (Operation::all().find(is_pressed), key, target) {
            (Some(operation), ..) => self.operate(view, sheet, operation),
            (_, Key::ArrowDown, _) if modifiers.alt => self.begin(view, sheet, None, true),
            (_, _, Some((row, column))) => {
                self.move_to(sheet.clamp(Position { row, column }), modifiers.shift)
            }
            (_, Key::F2, _) => self.begin(view, sheet, None, false),
            (_, Key::Enter | Key::Tab, _) => self.advance(sheet, key, modifiers.shift),
            (_, Key::Delete | Key::Backspace, _) => self.clear(view, sheet),
            (_, Key::Escape, _) => view.send(Command::Focus(None)),
            (_, Key::A, _) if modifiers.command => {
                self.anchor = sheet.clamp(size);
                self.cursor = sheet.clamp(Position::default());
            }
            _ => return false,
        }
        true
    }

    /// Tab goes along the row and wraps. Enter goes down, to the column where the Tabs began.
    pub(super) fn advance(&mut self, sheet: &Sheet, key: Key, is_backwards: bool) {
        let Position { row, column } = self.cursor;
        let size = sheet.size();
        let origin = self.tab_origin;
        if key == Key::Enter {
            let row = if is_backwards { row.saturating_sub(1) } else { row + 1 };
            return self
                .move_to(sheet.clamp(Position { row, column: origin.unwrap_or(column) }), false);
        }
        let at = |index: usize| Position { row: index / size.column, column: index % size.column };
        let here = row * size.column + column;
        let is_usable = |it: &Position| sheet.place(*it).is_some() || sheet.is_spare(*it);
        let next = if is_backwards {
            (0..here).rev().map(at).find(is_usable)
        } else {
            (here + 1..size.row * size.column).map(at).find(is_usable)
        };
        self.move_to(next.unwrap_or(self.cursor), false);
        self.tab_origin = if self.cursor.row == row { origin.or(Some(column)) } else { None };
    }

    /// The row is taken out again if nothing is typed into it.
    pub fn begin_in_new_row(&mut self, view: &mut View, add: Change) {
        self.editor.start(false, false);
        view.send(DraftCommand::BeginInNewRow(add, String::new()));
    }

    /// Starts editing the text at the cursor, with these bytes of it selected.
    pub(super) fn begin_within(&mut self, view: &mut View, sheet: &Sheet, range: Range<usize>) {
        self.begin(view, sheet, None, false);
        self.editor.selection_wish = Some(range);
    }

    /// Starts typing at the cursor, with `text` in place of what is there if that is given.
    pub(super) fn begin(
        &mut self,
        view: &mut View,
        sheet: &Sheet,
        text: Option<String>,
        shows_picks: bool,
    ) {
        self.anchor = self.cursor;
        self.must_scroll = true;
        self.editor.start(text.is_some(), shows_picks);
        match sheet.place(self.cursor) {
            Some(place) if is_switch(place) && text.as_deref().is_none_or(|it| it == " ") => {
                view.send(toggle(sheet, place))
            }
            Some(place) => view
                .send(DraftCommand::Begin(place, text.unwrap_or_else(|| sheet.spec.text(place)))),
            None if sheet.is_spare(self.cursor) => {
                let sheet = sheet.clone();
                let position = self.cursor;
                let add = move |spec: &mut Spec| {
                    sheet
                        .add_record(spec, sheet.records)
                        .and_then(|_| sheet.of(spec).place(position))
                };
                view.send(DraftCommand::BeginInNewRow(Rc::new(add), text.unwrap_or_default()));
            }
            None => {}
        }
    }
}

pub(super) fn toggle(sheet: &Sheet, place: Place) -> Command {
    Command::set_text(place, (sheet.spec.text(place) != "true").to_string())
}

pub(super) fn is_switch(place: Place) -> bool {
    matches!(place.part(), Part::Field(field) if field.is_switch())
}
