//! What there is to look at: workspaces, their pages, and the grids on those.

use serde::{Deserialize, Serialize};

use crate::spec::{EntryId, Field, Part, Place, Section};

/// Which grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SheetId {
    Header,
    Dictionary(Section),
    Table(EntryId),
    /// What a table defines, its mode class, its description and its requirement ids.
    TableFields(EntryId),
}

impl SheetId {
    /// The main grid of a tab, if it has one.
    pub fn of(tab: Page) -> Option<SheetId> {
        match tab {
            Page::Overview => Some(SheetId::Header),
            Page::Dictionary(section) => Some(SheetId::Dictionary(section)),
            Page::Table(id) => Some(SheetId::Table(id)),
            _ => None,
        }
    }

    pub fn holding(place: Place) -> SheetId {
        match place {
            Place::Header(_) => SheetId::Header,
            Place::Entry(id, _) if id.section != Section::Tables => SheetId::Dictionary(id.section),
            Place::Entry(id, Part::Field(_)) => SheetId::TableFields(id),
            Place::Entry(id, _) => SheetId::Table(id),
        }
    }

    /// The grid to go to for a place. A table's name stands for the table as a whole.
    pub fn showing(place: Place) -> SheetId {
        match SheetId::holding(place) {
            SheetId::TableFields(id) if place.part() == Part::Field(Field::Name) => {
                SheetId::Table(id)
            }
            other => other,
        }
    }

    pub fn page(self) -> Page {
        match self {
            SheetId::Header => Page::Overview,
            SheetId::Dictionary(section) => Page::Dictionary(section),
            SheetId::Table(id) | SheetId::TableFields(id) => Page::Table(id),
        }
    }
}

/// A page in the middle of the window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Page {
    Start,
    Overview,
    Dictionary(Section),
    Table(EntryId),
    /// The state diagram of the mode class with this table.
    Modes(EntryId),
    Graph,
    Reference,
    Simulator,
    Log,
    Waveform,
    Scenarios,
    Verify,
    Invariants,
    Tests,
    Mutation,
    Diff,
    Conform,
    Report,
}

impl Page {
    pub fn name(self) -> &'static str {
        match self {
            Page::Start => "Start",
            Page::Overview => "Overview",
            Page::Dictionary(section) => section.title(),
            Page::Table(_) => "Table",
            Page::Modes(_) => "Mode diagram",
            Page::Graph => "Dependency graph",
            Page::Reference => "Language reference",
            Page::Simulator => "Simulator",
            Page::Log => "Log",
            Page::Waveform => "Waveform",
            Page::Scenarios => "Scenarios",
            Page::Verify => "Verdicts",
            Page::Invariants => "Mode invariants",
            Page::Tests => "Test generation",
            Page::Mutation => "Mutation analysis",
            Page::Diff => "Compare versions",
            Page::Conform => "Conformance",
            Page::Report => "Review document",
        }
    }

    /// The workspace that it belongs to.
    pub fn home(self) -> Workspace {
        match self {
            Page::Simulator | Page::Log | Page::Waveform | Page::Scenarios => Workspace::Simulate,
            Page::Verify
            | Page::Invariants
            | Page::Tests
            | Page::Mutation
            | Page::Diff
            | Page::Conform => Workspace::Verify,
            Page::Report => Workspace::Review,
            _ => Workspace::Write,
        }
    }

    pub fn entry(self) -> Option<EntryId> {
        if let Page::Table(id) | Page::Modes(id) = self { Some(id) } else { None }
    }
}

/// What the drawer above the status bar shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Drawer {
    Problems,
    Search,
}

impl Drawer {
    pub const ALL: [Drawer; 2] = [Drawer::Problems, Drawer::Search];

    pub fn name(self) -> &'static str {
        ["Problems", "Search"][self as usize]
    }
}

/// The window as it is laid out for one job.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Workspace {
    #[default]
    Write,
    Simulate,
    Verify,
    Review,
}

impl Workspace {
    pub const ALL: [Workspace; 4] =
        [Workspace::Write, Workspace::Simulate, Workspace::Verify, Workspace::Review];

    pub fn name(self) -> &'static str {
        ["Write", "Simulate", "Verify", "Review"][self as usize]
    }
}
