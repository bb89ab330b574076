//! Typing, editing, deleting and undoing.

use crate::analysis::gather::{Gathered, gather};
use crate::model::references::Name;
use crate::spec::{Entry, EntryId, Field, Part};
use crate::ui::command::{Change, Choice, Command, DraftCommand};
use crate::ui::dialogs::Dialog;
use crate::ui::document::Draft;
use crate::ui::edits;

use crate::ui::widgets::place_title;
use crate::ui::workbench::Workbench;

/// A question about deleting lists this many uses at most.
const MOST_LISTED: usize = 10;

impl Workbench {
    pub(super) fn draft(&mut self, command: DraftCommand) {
        let (place, text, is_in_new_row) = match command {
            DraftCommand::Type(text) => return self.state.document.type_text(text),
            DraftCommand::Commit => return self.commit_draft(),
            DraftCommand::Cancel => {
                if self.state.document.draft.take().is_some_and(|draft| draft.is_in_new_row) {
                    self.state.document.history.retract();
                }
                return;
            }
            DraftCommand::Begin(place, text) => {
                self.commit_draft();
                (Some(place), text, false)
            }
            DraftCommand::BeginInNewRow(change, text) => {
                self.commit_draft();
                let mark = self.cursor_place();
                (self.state.document.history.edit(mark, |spec| change(spec)), text, true)
            }
        };
        let Some(place) = place else { return };

        self.state.document.draft =
            Some(Draft { place, text: String::new(), is_in_new_row, findings: Vec::new() });
        self.state.document.type_text(text);
    }

    pub(super) fn commit_draft(&mut self) {
        let document = &mut self.state.document;
        let Some(Draft { place, text, is_in_new_row, .. }) = document.draft.take() else { return };
        self.state.notice =
            place.entry().and_then(|id| Entry::refusal(id.section, place.part(), &text));
        if !is_in_new_row {
            document.history.edit(Some(place), |spec| edits::store(spec, place, &text));
        } else if text.trim().is_empty() {
            document.history.retract();
        } else {
            document.history.amend(|spec| edits::store(spec, place, &text));
        }
    }

    pub(super) fn edit(&mut self, change: &Change) {
        let mark = self.cursor_place();
        self.state.notice = None;
        if let Some(place) = self.state.document.history.edit(mark, |spec| change(spec)) {
            self.reveal_nearby(place);
        }
    }

    pub(super) fn undo(&mut self, is_backwards: bool) {
        let history = &mut self.state.document.history;
        let mark = if is_backwards { history.undo() } else { history.redo() };
        let exists = |place: &crate::spec::Place| {
            place.entry().is_none_or(|id| history.spec().entry(id).is_some())
        };
        if let Some(place) = mark.flatten().filter(exists) {
            self.reveal_nearby(place);
        }
    }

    pub(super) fn delete(&mut self, entries: Vec<EntryId>) {
        let spec = self.state.document.spec();
        let uses = edits::remaining_uses(spec, &entries);
        let delete = Command::edit(move |spec| {
            spec.remove(&entries);
            None
        });
        if uses.is_empty() {
            return self.apply(delete);
        }
        let mut lines: Vec<_> = uses
            .iter()
            .take(MOST_LISTED)
            .map(|(name, place)| format!("{name} is used in {}", place_title(spec, *place)))
            .collect();
        if uses.len() > MOST_LISTED {
            lines.push(format!("and {} more", uses.len() - MOST_LISTED));
        }
        self.dialog = Some(Dialog::ask(
            "This is still in use",
            lines.join("\n"),
            vec![Choice::new("Delete anyway", delete)],
        ));
    }

    pub(super) fn make_family(&mut self, id: EntryId) {
        let spec = self.spec().clone();
        let work =
            move || Ok(gather(&spec, id).map_err(|cause| format!("No family was made: {cause}."))?);
        self.wait_for("Making a family", work, |workbench, gathered| {
            let Gathered { spec, chosen, families, members, left } = gathered;
            workbench.apply(Command::replace_spec(spec));
            let document = &mut workbench.state.document;
            document.update_contents();
            let shown = document.contents.block_of(chosen).id();
            workbench.reveal(shown.name());
            let made = format!("Now with {members} members each: {}.", families.join(", "));
            if left.is_empty() {
                workbench.notify(made);
            } else {
                let text = format!("{made}\n\nThe rest are as they were: {}.", left.join("; "));
                workbench.interrupt("Not all became families", text, Vec::new());
            }
        });
    }

    /// For the variable at the cursor if it lacks a table, or else for any that does.
    pub(super) fn offer_tables(&mut self, at_cursor: Option<Name>) {
        self.state.document.update_contents();
        let document = &self.state.document;
        let blocks = document.contents.chapters.iter().flat_map(|chapter| &chapter.blocks);
        let lacking: Vec<_> = blocks
            .filter(|block| block.table.is_none())
            .filter_map(|block| document.spec().entry(block.id()))
            .filter(|entry| !entry.is_given(Part::Field(Field::Value)) && !entry.name.is_empty())
            .map(|entry| entry.bare_name().to_string())
            .collect();
        match lacking.iter().find(|name| {
            lacking.len() == 1 || at_cursor.as_ref().is_some_and(|it| it.text == **name)
        }) {
            Some(name) => self.apply(Command::NewTable(name.clone())),
            None if lacking.is_empty() => {
                let text = "Declare a term, a controlled variable or a mode class first.";
                self.dialog = Some(Dialog::ask("No table is missing", text, Vec::new()));
            }
            None => {
                self.dialog = Some(Dialog::pick(
                    "A table for",
                    lacking
                        .into_iter()
                        .map(|name| Choice::new(&name, Command::NewTable(name.clone())))
                        .collect(),
                ))
            }
        }
    }
}
