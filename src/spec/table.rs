//! The three kinds of table, as typed.

use super::{Field, Notes, Part};

/// The rules that give one variable or mode class its value.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub kind: TableKind,
    /// Empty in a mode table, whose rows name the modes of the class that it defines.
    pub mode_class: String,
    /// Whether the first cell that holds, by row and then column, gives the value.
    pub ordered: bool,
    /// One for each column. Empty in a mode table.
    pub values: Vec<String>,
    pub rows: Vec<Row>,
}

/// Whether a table changes a mode, reacts to events, or reads conditions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TableKind {
    Mode,
    Event,
    Condition,
}

impl TableKind {
    pub const ALL: [Self; 3] = [Self::Mode, Self::Event, Self::Condition];

    /// Its name in the file.
    pub fn key(self) -> &'static str {
        match self {
            Self::Mode => "ModeTable",
            Self::Event => "EventTable",
            Self::Condition => "ConditionTable",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Mode => "Mode table",
            Self::Event => "Event table",
            Self::Condition => "Condition table",
        }
    }
}

/// One row of a table.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    /// `u: T`, if the row stands for one row for each value of a type.
    pub each: String,
    /// Where the row applies; everywhere if empty.
    pub modes: Vec<String>,
    /// In a mode table, exactly one: the event.
    pub cells: Vec<String>,
    /// The new mode. Empty outside a mode table.
    pub to: String,
    pub notes: Notes,
}

impl Table {
    pub fn new(kind: TableKind) -> Table {
        Table {
            kind,
            mode_class: String::new(),
            ordered: false,
            values: Vec::new(),
            rows: Vec::new(),
        }
    }

    /// How many columns of cells there are, counting cells that have no value under them.
    pub fn width(&self) -> usize {
        let longest_row = self.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        longest_row.max(self.values.len()).max(usize::from(self.kind == TableKind::Mode))
    }

    pub fn blank_row(&self) -> Row {
        let width = if self.kind == TableKind::Mode { 1 } else { self.values.len() };
        Row { cells: vec![String::new(); width], ..Row::default() }
    }

    /// Whether it gives one value, always.
    pub fn is_plain_definition(&self) -> bool {
        let always = |row: &Row| {
            row.modes.is_empty()
                && row.each.is_empty()
                && matches!(&row.cells[..], [cell] if cell.trim().eq_ignore_ascii_case("true"))
        };
        self.kind == TableKind::Condition
            && self.values.len() == 1
            && matches!(&self.rows[..], [row] if always(row))
    }

    /// Applies one rearrangement of columns to the values and to every row.
    pub fn rearrange_columns(&mut self, rearrange: impl Fn(&mut Vec<String>)) {
        if self.kind == TableKind::Mode {
            return;
        }
        let width = self.width();
        for line in self.rows.iter_mut().map(|row| &mut row.cells).chain([&mut self.values]) {
            line.resize(width, String::new());
            rearrange(line);
        }
    }

    pub(super) fn parts(&self) -> Vec<Part> {
        let mut parts: Vec<_> = (0..self.values.len()).map(Part::Value).collect();
        for (row, Row { cells, .. }) in self.rows.iter().enumerate() {
            parts.push(Part::Row(row, Field::Each));
            parts.push(Part::Row(row, Field::Modes));
            parts.extend((0..cells.len()).map(|column| Part::Cell { row, column }));
            if self.kind == TableKind::Mode {
                parts.push(Part::Row(row, Field::To));
            }
            parts.extend(Field::NOTES.map(|it| Part::Row(row, it)));
        }
        parts
    }
}
