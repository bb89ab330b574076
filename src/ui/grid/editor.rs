//! Typing into a cell, with completion.

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{
    self, Area, Frame, Id, Key, Margin, Modifiers, Order, Rect, TextBuffer, TextEdit, Ui, UiBuilder,
};

use super::{Dress, Grid, Position, Sheet, cell};
use crate::model::Completion;
use crate::spec::{Entry, Field, Part, Place, Section, Span, VariableKind};
use crate::ui::command::{Command, DraftCommand};
use crate::ui::document::Draft;
use crate::ui::state::View;
use crate::ui::theme::{size, space};
use crate::ui::widgets;

const MOST_CHOICES: usize = 200;

/// What other methods call the kinds of variable.
const SYNONYMS: [(&str, VariableKind); 2] =
    [("input", VariableKind::Monitored), ("output", VariableKind::Controlled)];

fn is_variable_kind(place: Place) -> bool {
    place
        .entry()
        .is_some_and(|id| id.section == Section::Variables && id.field(Field::Kind) == place)
}

/// There is one cell editor, wherever it is.
pub fn editor_id() -> Id {
    Id::new("cell editor")
}

/// The text cursor and the completions of the cell being typed.
#[derive(Default)]
pub struct Editor {
    /// A byte offset.
    pub cursor: usize,
    /// The bytes to select in the next frame.
    pub selection_wish: Option<std::ops::Range<usize>>,
    /// Whether it began by typing over the cell, in which case the arrows leave it.
    is_overtyping: bool,
    shows_picks: bool,
    is_dismissed: bool,
    completion: Completion,
    /// The text and cursor that the completion is for.
    completed: Option<(String, usize)>,
    highlighted: Option<usize>,
}

impl Editor {
    pub fn start(&mut self, is_overtyping: bool, shows_picks: bool) {
        *self = Editor {
            is_overtyping,
            shows_picks,
            is_dismissed: !is_overtyping && !shows_picks,
            selection_wish: Some(usize::MAX..usize::MAX),
            ..Editor::default()
        };
    }

    fn choices(&self) -> &[String] {
        if self.is_dismissed { &[] } else { &self.completion.choices }
    }

    /// Says whether that finishes the cell.
    fn accept(&mut self, view: &mut View, draft: &Draft, index: usize) -> bool {
        let choice = &self.completion.choices[index];
        let mut text = draft.text.clone();
        let typed = self.completion.typed.range();
        let was_whole = text[typed.clone()].eq_ignore_ascii_case(choice);
        text.replace_range(typed.clone(), choice);
        let end = typed.start + choice.len();
        self.selection_wish = Some(end..end);
        self.is_dismissed = true;
        view.send(DraftCommand::Type(text));
        self.shows_picks
            || was_whole
            || matches!(
                draft.place.part(),
                Part::Field(Field::Kind | Field::Type | Field::Initial) | Part::Row(_, Field::To)
            )
    }

    fn complete(&mut self, view: &View, draft: &Draft) {
        if self
            .completed
            .as_ref()
            .is_some_and(|(text, cursor)| *text == draft.text && *cursor == self.cursor)
        {
            return;
        }
        let document = &view.state.document;
        let text = &draft.text;
        self.completion = if self.shows_picks {
            let choices = cell::picks(view.state, draft.place);
            Completion { typed: Span::new(0..text.len()), choices }
        } else {
            let cursor = text.floor_char_boundary(self.cursor);
            document.machine().complete(document.spec(), draft.place, text, cursor)
        };
        if self.completion.choices.is_empty() && is_variable_kind(draft.place) {
            let word = text.trim().to_lowercase();
            let meant = SYNONYMS.iter().filter(|(other, _)| other.starts_with(&word));
            self.completion.choices.extend(meant.map(|(_, kind)| kind.name().into()));
        }
        let typed = self
            .completion
            .choices
            .iter()
            .position(|choice| choice == self.completion.typed.of(text));
        self.highlighted = self.shows_picks.then_some(typed.unwrap_or(0));
        // A word that is whole already is left as it is.
        self.completion.choices.truncate(if self.shows_picks || typed.is_none() {
            MOST_CHOICES
        } else {
            0
        });
        self.completed = Some((text.clone(), self.cursor));
    }

    fn show_choices(&self, ui: &Ui, view: &View, below: Rect) -> Option<usize> {
        let area = Area::new(editor_id().with("choices"))
            .order(Order::Foreground)
            .fixed_pos(below.left_bottom() + egui::vec2(0.0, space::HAIR));
        let mut clicked = None;
        let list = |ui: &mut Ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            for (index, choice) in self.choices().iter().enumerate() {
                let label = widgets::formula(ui, choice, view.state.document.machine());
                let response = ui.add(
                    egui::Button::selectable(self.highlighted == Some(index), label)
                        .sense(egui::Sense::CLICK),
                );
                if self.highlighted == Some(index)
                    && !ui.clip_rect().contains(response.rect.center())
                    && !ui.ui_contains_pointer()
                {
                    response.scroll_to_me(None);
                }
                if response.clicked() {
                    clicked = Some(index);
                }
            }
        };
        let scroll =
            egui::ScrollArea::vertical().max_height(size::DRAWER).min_scrolled_height(size::DRAWER);
        area.show(ui.ctx(), |ui| Frame::menu(ui.style()).show(ui, |ui| scroll.show(ui, list)));
        clicked
    }
}

impl Grid {
    pub(super) fn editor_key(
        &mut self,
        view: &mut View,
        sheet: &Sheet,
        key: Key,
        modifiers: Modifiers,
    ) -> bool {
        let (Some(draft), editor) = (&view.state.document.draft, &mut self.editor) else {
            return false;
        };
        editor.complete(view, draft);
        let count = editor.choices().len();
        let has_word = !editor.completion.typed.range().is_empty();
        // Nothing but one of the choices will do there, so Enter takes the only one too.
        let is_closed =
            matches!(draft.place.part(), Part::Field(Field::Kind) | Part::Row(_, Field::To));
        let completes = key == Key::Tab && !modifiers.shift || is_closed && count == 1;
        let chosen =
            editor.highlighted.or((completes && has_word).then_some(0)).filter(|it| *it < count);
        let Position { row, column } = self.cursor;
        match key {
            Key::Escape if count > 0 && !editor.shows_picks => editor.is_dismissed = true,
            Key::Escape => view.send(DraftCommand::Cancel),
            Key::Space if modifiers.ctrl => editor.is_dismissed = false,
            Key::ArrowDown if count > 0 => {
                editor.highlighted = Some(editor.highlighted.map_or(0, |it| (it + 1) % count))
            }
            Key::ArrowUp if count > 0 => {
                editor.highlighted =
                    Some(editor.highlighted.map_or(count - 1, |it| (it + count - 1) % count))
            }
            Key::Enter if modifiers.alt && !modifiers.command => return false,
            Key::Enter | Key::Tab => {
                let refusal = draft
                    .place
                    .entry()
                    .and_then(|id| Entry::refusal(id.section, draft.place.part(), &draft.text));
                if chosen.is_none()
                    && let Some(refusal) = refusal
                {
                    view.send(Command::Notify(refusal));
                    editor.start(true, true);
                    editor.selection_wish = Some(0..usize::MAX);
                    return true;
                }
                if chosen.is_none_or(|index| editor.accept(view, draft, index)) {
                    view.send(DraftCommand::Commit);
                    self.key(view, sheet, key, modifiers);
                }
            }
            Key::ArrowUp | Key::ArrowDown if editor.is_overtyping => {
                view.send(DraftCommand::Commit);
                self.move_to(
                    Position {
                        row: if key == Key::ArrowUp { row.saturating_sub(1) } else { row + 1 },
                        column,
                    },
                    false,
                );
            }
            _ => return false,
        }
        true
    }

    pub(super) fn show_editor(
        &mut self,
        ui: &mut Ui,
        view: &mut View,
        rect: Rect,
        draft: &Draft,
        dress: &Dress,
    ) {
        let editor = &mut self.editor;
        let mut text = draft.text.clone();
        let state = view.state;
        match (editor.selection_wish.take(), ui.memory(|memory| memory.focused())) {
            (Some(wish), _) => {
                let mut fresh = egui::text_edit::TextEditState::default();
                let at =
                    |byte| CCursor::new(text[..text.floor_char_boundary(byte)].chars().count());
                fresh.cursor.set_char_range(Some(CCursorRange::two(at(wish.start), at(wish.end))));
                fresh.store(ui.ctx(), editor_id());
            }
            (_, Some(other)) if other != editor_id() => return view.send(DraftCommand::Commit),
            _ => {}
        }
        if !ui.memory(|memory| memory.has_focus(editor_id())) {
            ui.memory_mut(|memory| memory.request_focus(editor_id()));
        }
        let mut layouter = |ui: &Ui, text: &dyn TextBuffer, width: f32| {
            cell::galley(
                ui,
                dress.apply(cell::layout(ui, state, draft.place, text.as_str(), Vec::new(), true)),
                width,
            )
        };
        let filter = egui::EventFilter {
            tab: true,
            horizontal_arrows: true,
            vertical_arrows: true,
            escape: true,
        };
        let new_line = egui::KeyboardShortcut::new(Modifiers::ALT, Key::Enter);
        let widget = TextEdit::multiline(&mut text)
            .id(editor_id())
            .layouter(&mut layouter)
            .event_filter(filter)
            .return_key(new_line)
            .desired_rows(1);
        let widget = widget
            .frame(Frame::NONE.inner_margin(Margin::from(dress.padding)))
            .desired_width(rect.width())
            .min_size(rect.size());
        if let Some(range) =
            widget.show(&mut ui.new_child(UiBuilder::new().max_rect(rect))).cursor_range
        {
            editor.cursor = text
                .char_indices()
                .nth(range.primary.index.0)
                .map_or(text.len(), |(index, _)| index);
        }
        if text != draft.text {
            editor.is_dismissed = false;
            editor.shows_picks = false;
            return view.send(DraftCommand::Type(text));
        }
        editor.complete(view, draft);
        if editor.choices().is_empty() || !ui.clip_rect().intersects(rect) {
            return;
        }
        if let Some(index) = editor.show_choices(ui, view, rect)
            && editor.accept(view, draft, index)
        {
            view.send(DraftCommand::Commit);
        }
    }
}
