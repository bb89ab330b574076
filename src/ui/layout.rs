//! Which workspace is in front, and which pages each shows.

use serde::{Deserialize, Serialize};

use super::pages::{Drawer, Page, Workspace};
use crate::spec::Section;

/// One of two pages that stand side by side. A page alone is on the left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Side {
    #[default]
    Left,
    Right,
}

/// The pages of one workspace.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Desk {
    pub left: Page,
    pub right: Option<Page>,
    /// The side that has the keys, and where the next page opens.
    pub focus: Side,
}

impl Desk {
    fn new(left: Page) -> Desk {
        Desk { left, right: None, focus: Side::Left }
    }

    pub fn page(&self) -> Page {
        match (self.focus, self.right) {
            (Side::Right, Some(page)) => page,
            _ => self.left,
        }
    }

    /// The side that shows the page, the focused one before the other.
    fn side_of(&self, page: Page) -> Option<Side> {
        if self.page() == page {
            Some(self.focus)
        } else if self.left == page {
            Some(Side::Left)
        } else if self.right == Some(page) {
            Some(Side::Right)
        } else {
            None
        }
    }

    fn show(&mut self, page: Page) {
        self.focus = self.side_of(page).unwrap_or(self.focus);
        self.replace(page);
    }

    /// On the side that has the keys.
    pub fn replace(&mut self, page: Page) {
        match self.focus {
            Side::Left => self.left = page,
            Side::Right => self.right = Some(page),
        }
    }

    /// A page that is alone stays.
    pub fn close(&mut self, side: Side) {
        if let Some(right) = self.right.take()
            && side == Side::Left
        {
            self.left = right;
        }
        self.focus = Side::Left;
    }
}

/// How the window is laid out. It is remembered from one run to the next.
#[derive(Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Layout {
    pub workspace: Workspace,
    /// Simulate's desk holds the page of the document that stands beside the run.
    desks: [Desk; Workspace::ALL.len()],
    /// The view of the run at the foot of Simulate.
    pub run_view: Page,
    /// Whether the front panel stands in place of the values and the table.
    pub shows_panel: bool,
    /// Whether the inspector stands beside a section, and beside pages that need the width more.
    inspects_sections: bool,
    inspects_wide_pages: bool,
    /// Whether the document has had no table yet, to stand beside the run.
    #[serde(skip)]
    awaits_table: bool,
    #[serde(skip)]
    pub drawer: Option<Drawer>,
}

impl Default for Layout {
    fn default() -> Self {
        Layout {
            workspace: Workspace::Write,
            desks: [
                Page::Start,
                Page::Overview,
                Page::Verify,
                Page::Dictionary(Section::Requirements),
            ]
            .map(Desk::new),
            run_view: Page::Waveform,
            shows_panel: false,
            inspects_sections: true,
            inspects_wide_pages: false,
            awaits_table: false,
            drawer: None,
        }
    }
}

impl Layout {
    pub fn desk(&self) -> &Desk {
        &self.desks[self.workspace as usize]
    }

    pub fn desk_mut(&mut self) -> &mut Desk {
        &mut self.desks[self.workspace as usize]
    }

    /// The one that has the keys.
    pub fn page(&self) -> Page {
        self.desk().page()
    }

    /// In its own workspace, unless this one has a place for it: Simulate shows the document beside
    /// the run, and a desk of two pages takes any page of the sort that it holds already.
    pub fn open(&mut self, page: Page) {
        if page.home() == Workspace::Simulate {
            self.workspace = Workspace::Simulate;
            match page {
                Page::Simulator | Page::Panel => self.shows_panel = page == Page::Panel,
                _ => self.run_view = page,
            }
            return;
        }
        if self.has_place_beside_run(page) {
            self.shows_panel = false;
        }
        let desk = self.desk_mut();
        if let Some(right) = desk.right
            && right.home() != desk.left.home()
            && [desk.left.home(), right.home()].contains(&page.home())
        {
            desk.focus = if right.home() == page.home() { Side::Right } else { Side::Left };
        } else if !self.has_place_beside_run(page) {
            self.workspace = page.home();
        }
        self.desk_mut().show(page);
    }

    fn has_place_beside_run(&self, page: Page) -> bool {
        self.workspace == Workspace::Simulate
            && page.home() == Workspace::Write
            && page != Page::Start
    }

    /// On the side that does not have the keys, which then gets them.
    pub fn open_beside(&mut self, page: Page) {
        if self.workspace == Workspace::Simulate || page.home() == Workspace::Simulate {
            return self.open(page);
        }
        let desk = self.desk_mut();
        if desk.focus == Side::Left {
            desk.right = Some(page);
            desk.focus = Side::Right;
        } else {
            desk.left = page;
            desk.focus = Side::Left;
        }
    }

    pub fn has_inspector(&self) -> bool {
        let has_entries =
            matches!(self.page(), Page::Table(_) | Page::Modes(_) | Page::Dictionary(_));
        let is_wanted =
            if self.is_crowded() { self.inspects_wide_pages } else { self.inspects_sections };
        self.workspace != Workspace::Simulate && has_entries && is_wanted
    }

    pub fn set_inspector(&mut self, is_wanted: bool) {
        if self.is_crowded() {
            self.inspects_wide_pages = is_wanted;
        } else {
            self.inspects_sections = is_wanted;
        }
    }

    fn is_crowded(&self) -> bool {
        let is_wide =
            matches!(self.page(), Page::Dictionary(section) if section != Section::Requirements);
        is_wide || self.desk().right.is_some()
    }

    /// Closes the pages that are unwanted. One that was alone gives way to `instead`.
    pub fn close_where(&mut self, is_unwanted: impl Fn(Page) -> bool, instead: Page) {
        for desk in &mut self.desks {
            if desk.right.is_some_and(&is_unwanted) {
                desk.close(Side::Right);
            }
            if is_unwanted(desk.left) {
                desk.left = instead;
                desk.close(Side::Left);
            }
        }
    }

    /// Puts a new document's first table beside the run, once it has one.
    pub fn offer_table(&mut self, first: Page) {
        if first.entry().is_some()
            && self.workspace != Workspace::Simulate
            && std::mem::take(&mut self.awaits_table)
        {
            self.desks[Workspace::Simulate as usize] = Desk::new(first);
        }
    }

    /// For a document that has just been opened.
    pub fn start_with(&mut self, page: Page) {
        self.close_where(|old| old.entry().is_some() || old == Page::Start, page);
        self.desks[Workspace::Simulate as usize] = Desk::new(page);
        self.awaits_table = page.entry().is_none();
        self.workspace = Workspace::Write;
        self.shows_panel = false;
        self.open(page);
    }
}
