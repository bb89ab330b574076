//! What there is to look at: workspaces, their pages, and the grids on those.

use serde::{Deserialize, Serialize};

use super::contents::{Block, Contents};
use crate::spec::{Body, EntryId, Field, Part, Place, Section, Spec, VariableKind};

/// Which grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SheetId {
    Header,
    Dictionary(Section),
    Table(EntryId),
    /// One text that stands in a page by itself.
    Field(Place),
    Inspector(Subject),
}

/// What the inspector shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Subject {
    pub block: Block,
    pub row: Option<usize>,
}

impl Subject {
    pub fn at(place: Place, contents: &Contents) -> Option<Subject> {
        Some(Subject { block: contents.block_of(place.entry()?), row: place.part().row() })
    }

    /// Every field of its declaration, its table and its row, in the order in which they are shown.
    pub fn places(self, spec: &Spec) -> Vec<Place> {
        let mut places = Vec::new();
        if let Some(id) = self.block.declaration {
            let fields = id.section.fields().iter().map(|field| id.field(*field));
            places.extend(fields.filter(|place| self.can_use(*place, spec)));
        }
        if let Some(id) = self.block.table
            && let Some(table) = spec.table(id)
        {
            places.extend(table.kind.fields().map(|field| id.field(field)));
            if let Some(row) = self.row.filter(|row| *row < table.rows.len()) {
                let fields = [Field::Each, Field::Description, Field::Requirements];
                places.extend(fields.map(|field| id.at(Part::Row(row, field))));
            }
        }
        places
    }

    /// A field that could only be a mistake here is left out, unless the mistake has been made.
    fn can_use(self, place: Place, spec: &Spec) -> bool {
        let Some(entry) = place.entry().and_then(|id| spec.entry(id)) else { return false };
        let Body::Variable { kind, .. } = entry.body else { return true };
        let is_input = matches!(kind, VariableKind::Monitored | VariableKind::Parameter);
        entry.is_given(place.part())
            || match place.part() {
                Part::Field(Field::Value) => !is_input && self.block.table.is_none(),
                Part::Field(Field::AnyStart) => kind == VariableKind::Monitored,
                _ => true,
            }
    }
}

impl SheetId {
    /// The main grid of a page, if it has one.
    pub fn of(page: Page, contents: &Contents) -> Option<SheetId> {
        match page {
            Page::Overview => Some(SheetId::Header),
            Page::Dictionary(section) => Some(SheetId::Dictionary(section)),
            Page::Table(id) => match contents.block_of(id).table {
                Some(table) => Some(SheetId::Table(table)),
                None if id.section == Section::Variables => {
                    Some(SheetId::Field(id.field(Field::Value)))
                }
                None => None,
            },
            _ => None,
        }
    }

    /// The page and the grid to go to for a place. The name of a table or of a definition stands
    /// for the whole of it.
    pub fn showing(place: Place, spec: &Spec, contents: &Contents) -> (Page, SheetId) {
        if place.is_on_panel() {
            return (Page::Panel, SheetId::Field(place));
        }
        let Place::Entry(id, part) = place else { return (Page::Overview, SheetId::Header) };
        if id.section == Section::Tables {
            let subject = Subject { block: contents.block_of(id), row: part.row() };
            let is_in_grid = match part {
                Part::Field(field) => field == Field::Name,
                Part::Row(_, field) => matches!(field, Field::Modes | Field::To),
                Part::Value(_) | Part::Cell { .. } => true,
            };
            let sheet = if is_in_grid { SheetId::Table(id) } else { SheetId::Inspector(subject) };
            return (Page::Table(id), sheet);
        }
        let value = id.field(Field::Value);
        let is_definition = contents.address(id).is_some() && contents.block_of(id).table.is_none();
        if is_definition && (place == value || place == id.name() && !spec.text(value).is_empty()) {
            return (Page::Table(id), SheetId::Field(value));
        }
        (Page::Dictionary(id.section), SheetId::Dictionary(id.section))
    }

    /// The entry without which it cannot be shown.
    pub fn entry(self) -> Option<EntryId> {
        match self {
            SheetId::Header | SheetId::Dictionary(_) => None,
            SheetId::Table(id) => Some(id),
            SheetId::Field(place) => place.entry(),
            SheetId::Inspector(subject) => Some(subject.block.id()),
        }
    }
}

/// A page in the middle of the window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Page {
    Start,
    Overview,
    Dictionary(Section),
    /// The page of a section, at this table or definition.
    Table(EntryId),
    /// The state diagram of the mode class with this table.
    Modes(EntryId),
    Graph,
    Reference,
    Simulator,
    Panel,
    Log,
    Waveform,
    Scenarios,
    Verify,
    Invariants,
    Bounds,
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
            Page::Table(_) => "Section",
            Page::Modes(_) => "Mode diagram",
            Page::Graph => "Dependency graph",
            Page::Reference => "Language reference",
            Page::Simulator => "Simulator",
            Page::Panel => "Front panel",
            Page::Log => "Log",
            Page::Waveform => "Waveform timeline",
            Page::Scenarios => "Scenarios",
            Page::Verify => "Verdicts",
            Page::Invariants => "Mode invariants",
            Page::Bounds => "Bounds: what is the most, or the longest?",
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
            Page::Simulator | Page::Panel | Page::Log | Page::Waveform | Page::Scenarios => {
                Workspace::Simulate
            }
            Page::Verify
            | Page::Invariants
            | Page::Bounds
            | Page::Tests
            | Page::Mutation
            | Page::Diff
            | Page::Conform => Workspace::Verify,
            Page::Report | Page::Dictionary(Section::Requirements | Section::Accepted) => {
                Workspace::Review
            }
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
