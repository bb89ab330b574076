//! Names for the parts of a document.

use serde::{Deserialize, Serialize};

use super::{Field, Section};

/// A field of the header, or a part of an entry. Whatever is shown to the user carries one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Place {
    Header(Field),
    Entry(EntryId, Part),
}

impl Place {
    pub fn entry(self) -> Option<EntryId> {
        match self {
            Place::Header(_) => None,
            Place::Entry(id, _) => Some(id),
        }
    }

    /// Whether it is a field of the front panel, or of one of its widgets.
    pub fn is_on_panel(self) -> bool {
        match self {
            Place::Header(field) => Field::PANEL.contains(&field),
            Place::Entry(id, _) => id.section == Section::Panel,
        }
    }

    pub fn part(self) -> Part {
        match self {
            Place::Header(field) => Part::Field(field),
            Place::Entry(_, part) => part,
        }
    }

    /// Whether the text here is written in the language, and so may mention names.
    pub fn is_code(self) -> bool {
        self.entry().is_some_and(|id| self.part().is_code_in(id.section))
    }
}

/// Identifies an entry for as long as the document is open, wherever the entry moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct EntryId {
    pub section: Section,
    pub(super) number: u32,
}

impl EntryId {
    pub fn at(self, part: Part) -> Place {
        Place::Entry(self, part)
    }

    pub fn field(self, field: Field) -> Place {
        self.at(Part::Field(field))
    }

    pub fn name(self) -> Place {
        self.field(Field::Name)
    }
}

/// A piece of text within an entry. Rows and columns count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Part {
    Field(Field),
    /// The value under a column of an event or condition table.
    Value(usize),
    Row(usize, Field),
    /// A condition or an event. A mode table has one, in column 0 of each row.
    Cell {
        row: usize,
        column: usize,
    },
}

impl Part {
    pub fn row(self) -> Option<usize> {
        match self {
            Part::Row(row, _) | Part::Cell { row, .. } => Some(row),
            Part::Field(_) | Part::Value(_) => None,
        }
    }

    /// As [`Part::is_code`], but knows that the name of a requirement is any text.
    pub fn is_code_in(self, section: Section) -> bool {
        self.is_code() && section != Section::Requirements
    }

    /// Whether the text here is written in the language, and so may mention names.
    pub fn is_code(self) -> bool {
        match self {
            Part::Field(field) | Part::Row(_, field) => field.is_code(),
            Part::Value(_) | Part::Cell { .. } => true,
        }
    }
}

impl std::fmt::Display for Part {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Part::Field(field) => write!(f, "{}", field.title().to_lowercase()),
            Part::Value(column) => write!(f, "value {}", column + 1),
            Part::Row(row, field) => write!(f, "row {}, {}", row + 1, Part::Field(*field)),
            Part::Cell { row, column } => write!(f, "row {}, column {}", row + 1, column + 1),
        }
    }
}
