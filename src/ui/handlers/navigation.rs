//! Going to places, and back.

use crate::model::references::{self, Name};
use crate::spec::Place;
use crate::ui::layout::Layout;
use crate::ui::pages::{Page, SheetId, Subject, Workspace};
use crate::ui::state::Revealed;
use crate::ui::workbench::{Journey, Stop, Workbench};

impl Workbench {
    pub(super) fn open(&mut self, page: Page) {
        self.rearrange(|layout| layout.open(page));
        self.state.visits += 1;
        if page.home() == Workspace::Write {
            self.focus(SheetId::of(page, &self.state.document.contents));
        }
    }

    /// Back returns to what was in front before.
    pub(super) fn rearrange(&mut self, change: impl FnOnce(&mut Layout)) {
        let here = self.here();
        change(&mut self.state.layout);
        let layout = &self.state.layout;
        if (here.workspace, here.page) != (layout.workspace, layout.page()) {
            self.depart_from(here);
        }
        self.focus_page();
    }

    /// In Simulate the keys are not the table's until it is clicked.
    pub(super) fn focus_page(&mut self) {
        let layout = &self.state.layout;
        let sheet = SheetId::of(layout.page(), &self.state.document.contents)
            .filter(|_| layout.workspace != Workspace::Simulate);
        self.focus(sheet);
    }

    fn here(&mut self) -> Stop {
        let cursor = self.state.active_sheet.zip(self.cursor_place());
        Stop { workspace: self.state.layout.workspace, page: self.state.layout.page(), cursor }
    }

    fn depart_from(&mut self, stop: Stop) {
        self.journey.behind.push(stop);
        self.journey.ahead.clear();
    }

    /// Takes the keys from whichever text field has them. In a section, the outline follows.
    pub(super) fn focus(&mut self, sheet: Option<SheetId>) {
        self.state.active_sheet = sheet;
        self.context.memory_mut(|memory| memory.stop_text_input());
        let contents = &self.state.document.contents;
        if let Page::Table(_) = self.state.layout.page()
            && let Some(id) = sheet.and_then(SheetId::entry)
            && contents.address(id).is_some()
        {
            self.state.layout.desk_mut().replace(Page::Table(contents.block_of(id).id()));
        }
    }

    pub(super) fn reveal(&mut self, place: Place) {
        let document = &mut self.state.document;
        document.update_contents();
        let (page, sheet) = SheetId::showing(place, document.spec(), &document.contents);
        if let SheetId::Inspector(_) = sheet {
            self.state.layout.workspace = Workspace::Write;
        }
        self.state.layout.open(page);
        self.put_cursor(sheet, place);
    }

    /// Stays in the grid that has the keys if that shows the place too.
    pub(super) fn reveal_nearby(&mut self, place: Place) {
        match self.state.active_sheet {
            Some(id)
                if self.shell.grid(&self.state, id).shows(
                    self.state.document.spec(),
                    id,
                    place,
                ) =>
            {
                self.put_cursor(id, place)
            }
            _ => self.reveal(place),
        }
    }

    /// Opens the inspector with the cursor in one of its fields.
    pub(super) fn inspect(&mut self, place: Place) {
        let Some(subject) = Subject::at(place, &self.state.document.contents) else { return };
        let id = subject.block.id();
        let has_block = self.state.document.contents.address(id).is_some();
        self.state.layout.workspace = Workspace::Write;
        self.state.layout.open(if has_block {
            Page::Table(id)
        } else {
            Page::Dictionary(id.section)
        });
        self.put_cursor(SheetId::Inspector(subject), place);
    }

    pub(super) fn toggle_inspector(&mut self) {
        let is_wanted = !self.state.layout.has_inspector();
        self.state.layout.set_inspector(is_wanted);
        if matches!(self.state.active_sheet, Some(SheetId::Inspector(_))) {
            self.focus_page();
        }
    }

    fn put_cursor(&mut self, sheet: SheetId, place: Place) {
        if let SheetId::Inspector(_) = sheet {
            self.state.layout.set_inspector(true);
        }
        self.focus(Some(sheet));
        let number = self.state.revealed.map_or(1, |last| last.number + 1);
        self.state.revealed = Some(Revealed { sheet, place, number });
    }

    pub(super) fn travel_to(&mut self, place: Place) {
        let here = self.here();
        if here.cursor.is_none_or(|(_, cursor)| cursor != place) {
            self.depart_from(here);
        }
        self.reveal(place);
    }

    pub(super) fn retrace(&mut self, is_backwards: bool) {
        let here = self.here();
        let Journey { behind, ahead, .. } = &mut self.journey;
        let (from, to) = if is_backwards { (behind, ahead) } else { (ahead, behind) };
        let exists = |id| self.state.document.spec().entry(id).is_some();
        from.retain(|stop| stop.page.entry().is_none_or(exists));
        let Some(stop) = from.pop() else { return };
        to.push(here);
        let cursor = stop.cursor.filter(|(_, place)| place.entry().is_none_or(exists));
        self.state.layout.workspace = stop.workspace;
        self.state.layout.open(stop.page);
        match cursor {
            Some((sheet, place)) => self.put_cursor(sheet, place),
            None => self.focus_page(),
        }
    }

    pub(super) fn go_to_next_problem(&mut self) {
        let findings = &self.state.document.checked.findings;
        let Some(index) = self.journey.next_problem.checked_rem(findings.len()) else { return };
        self.journey.next_problem = index + 1;
        self.travel_to(findings[index].place);
    }

    fn caret(&mut self) -> Option<(Place, Option<usize>)> {
        let sheet = self.state.active_sheet?;
        self.shell.grid(&self.state, sheet).caret(&self.state, sheet)
    }

    pub(super) fn cursor_place(&mut self) -> Option<Place> {
        self.caret().map(|(place, _)| place)
    }

    /// The name at the text cursor or, in a cell that is not being typed into, its first.
    pub(super) fn name_at_cursor(&mut self) -> Option<Name> {
        let (place, offset) = self.caret()?;
        let document = &self.state.document;
        let text = document
            .draft
            .as_ref()
            .map_or_else(|| document.spec().text(place), |draft| draft.text.clone());
        let mut names = references::names_at(place, &text).into_iter();
        names
            .find(|(_, span)| {
                offset
                    .is_none_or(|offset| (span.range().start..=span.range().end).contains(&offset))
            })
            .map(|(name, _)| name)
    }
}
