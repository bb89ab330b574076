//! Going to places, and back.

use crate::model::references::{self, Name};
use crate::spec::Place;
use crate::ui::state::Revealed;
use crate::ui::tabs::{self, Bottom, SheetId, Tab};
use crate::ui::workbench::{Journey, Workbench};

impl Workbench {
    pub(super) fn open(&mut self, tab: Tab) {
        tabs::open(&mut self.dock, tab);
        self.focus(SheetId::of(tab));
        if tab == Tab::Simulator && self.state.settings.bottom != Bottom::Waveform {
            self.state.settings.bottom = Bottom::Log;
        }
    }

    pub(super) fn reveal(&mut self, place: Place) {
        let sheet = SheetId::showing(place);
        self.open(sheet.tab());
        self.focus(Some(sheet));
        let number = self.state.revealed.map_or(1, |last| last.number + 1);
        self.state.revealed = Some(Revealed { place, number });
    }

    pub(super) fn travel_to(&mut self, place: Place) {
        let here = self.cursor_place();
        self.journey.behind.extend(here.filter(|here| *here != place));
        self.journey.ahead.clear();
        self.reveal(place);
    }

    pub(super) fn retrace(&mut self, is_backwards: bool) {
        let here = self.cursor_place();
        let Journey { behind, ahead, .. } = &mut self.journey;
        let (from, to) = if is_backwards { (behind, ahead) } else { (ahead, behind) };
        from.retain(|place| {
            place.entry().is_none_or(|id| self.state.document.spec().entry(id).is_some())
        });
        let Some(place) = from.pop() else { return };
        to.extend(here);
        self.reveal(place);
    }

    pub(super) fn go_to_next_problem(&mut self) {
        let findings = &self.state.document.checked.findings;
        let Some(index) = self.journey.next_problem.checked_rem(findings.len()) else { return };
        self.journey.next_problem = index + 1;
        self.travel_to(findings[index].place);
    }

    fn caret(&mut self) -> Option<(Place, Option<usize>)> {
        let sheet = self.state.active_sheet?;
        self.panels.grid(sheet).caret(&self.state, sheet)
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
