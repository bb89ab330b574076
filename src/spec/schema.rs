//! What a specification consists of: its sections, their fields, and their order in the file.
//!
//! The reader, the writer, the workbook, the review document and the window's grids all follow
//! these lists. A new field needs a line here, and room for its value in [`super::Body`].

use serde::{Deserialize, Serialize};

use super::{Part, TableKind};

/// Declares [`Field`]: each one's name in the file, its title, and whether it is in the language.
macro_rules! fields {
    ($($field:ident: $key:literal, $title:literal, code: $is_code:literal;)*) => {
        /// A named piece of the header, of an entry or of a row.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Field { $($field),* }

        impl Field {
            /// Its name in the file.
            pub fn key(self) -> &'static str {
                match self { $(Field::$field => $key),* }
            }

            pub fn title(self) -> &'static str {
                match self { $(Field::$field => $title),* }
            }

            /// Whether its text is written in the language, and so may mention names.
            pub fn is_code(self) -> bool {
                match self { $(Field::$field => $is_code),* }
            }
        }
    };
}

fields! {
    Name: "name", "Name", code: true;
    Value: "value", "Value", code: true;
    Definition: "definition", "Definition", code: true;
    Unit: "unit", "Unit", code: false;
    Modes: "modes", "Modes", code: true;
    Kind: "kind", "Kind", code: false;
    Type: "type", "Type", code: true;
    Initial: "initial", "Initial", code: true;
    Formula: "formula", "Formula", code: true;
    Enabled: "enabled", "Enabled", code: false;
    ModeClass: "mode_class", "Mode class", code: true;
    To: "to", "New mode", code: true;
    TimeUnit: "time_unit", "Time unit", code: false;
    Description: "description", "Description", code: false;
    Requirements: "requirements", "Requirements", code: false;
    Section: "section", "Section", code: false;
    AnyStart: "any_start", "Any start", code: false;
    Ordered: "ordered", "Ordered", code: false;
    Each: "each", "Each", code: true;
    Text: "text", "Text", code: false;
    Parent: "parent", "Parent", code: false;
    Subject: "subject", "Subject", code: true;
    Reason: "reason", "Reason", code: false;
    Variable: "variable", "Variable", code: true;
    Label: "label", "Label", code: false;
    At: "at", "At", code: false;
    Size: "size", "Size", code: false;
    Colour: "colour", "Colour", code: false;
    Picture: "picture", "Picture", code: false;
}

/// Declares [`Section`]: each one's name in the file, its title, its noun and its fields.
macro_rules! sections {
    ($($section:ident: $key:literal, $title:literal, $noun:literal, [$($field:ident),*];)*) => {
        /// One of the dictionaries, the list of tables, or the widgets of the front panel.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum Section { $($section),* }

        impl Section {
            pub const ALL: [Section; [$($key),*].len()] = [$(Section::$section),*];

            /// Its name in the file.
            pub fn key(self) -> &'static str {
                match self { $(Section::$section => $key),* }
            }

            pub fn title(self) -> &'static str {
                match self { $(Section::$section => $title),* }
            }

            /// What one of its entries is called.
            pub fn noun(self) -> &'static str {
                match self { $(Section::$section => $noun),* }
            }

            /// The fields of its entries, in the file's order.
            pub fn fields(self) -> &'static [Field] {
                match self { $(Section::$section => &[$(Field::$field),*]),* }
            }
        }
    };
}

sections! {
    Constants: "constants", "Constants", "constant",
        [Name, Value, Description, Requirements, Section];
    Types: "types", "Types", "type",
        [Name, Definition, Unit, Description, Requirements, Section];
    ModeClasses: "mode_classes", "Mode classes", "mode class",
        [Name, Modes, Initial, Description, Requirements, Section];
    Variables: "variables", "Variables", "variable",
        [Name, Kind, Type, Initial, Value, AnyStart, Description, Requirements, Section];
    Assumptions: "assumptions", "Assumptions", "assumption",
        [Name, Kind, Formula, Enabled, Description, Requirements, Section];
    Assertions: "assertions", "Assertions", "assertion",
        [Name, Kind, Formula, Enabled, Description, Requirements, Section];
    Tables: "tables", "Tables", "table",
        [Name, ModeClass, Ordered, Description, Requirements];
    Requirements: "requirements", "Requirements", "requirement",
        [Name, Text, Parent, Description, Section];
    Accepted: "accepted", "Accepted findings", "accepted finding",
        [Kind, Subject, Reason];
    Panel: "widgets", "Front panel", "widget",
        [Kind, Variable, Label, At, Size, Colour];
}

impl Field {
    /// What a specification says about itself.
    pub const HEADER: [Field; 3] = [Field::Name, Field::Description, Field::TimeUnit];
    /// What the header says about the front panel.
    pub const PANEL: [Field; 2] = [Field::Picture, Field::Size];
    /// What a table and each of its rows may have, after its own fields.
    pub const NOTES: [Field; 2] = [Field::Description, Field::Requirements];

    /// Every field that has a place in the header.
    pub fn of_header() -> impl Iterator<Item = Field> {
        Field::HEADER.into_iter().chain(Field::PANEL)
    }

    /// Whether it is `true` or `false`.
    pub fn is_switch(self) -> bool {
        matches!(self, Field::Enabled | Field::AnyStart | Field::Ordered)
    }

    /// Whether it is two whole numbers.
    pub fn is_pair(self) -> bool {
        matches!(self, Field::At | Field::Size)
    }
}

impl Section {
    pub fn dictionaries() -> impl Iterator<Item = Section> {
        Section::ALL
            .into_iter()
            .filter(|section| !matches!(section, Section::Tables | Section::Panel))
    }

    /// Whether its entries have a `name`. Accepted findings and widgets have none.
    pub fn has_names(self) -> bool {
        self.fields()[0] == Field::Name
    }
}

impl TableKind {
    /// The fields that a table of this kind has, apart from its values and rows.
    pub fn fields(self) -> impl Iterator<Item = Field> {
        let all = Section::Tables.fields().iter().copied();
        all.filter(move |field| self != TableKind::Mode || *field != Field::ModeClass)
    }
}

/// The keys of one record in the file, in order, with what stands under each.
pub(super) type Layout<Slot> = Vec<(&'static str, Slot)>;

/// What stands under a key of `Spec(…)`.
#[derive(Clone, Copy)]
pub(super) enum SpecSlot {
    Format,
    Field(Field),
    Section(Section),
    Panel,
}

/// What stands under a key of the front panel.
#[derive(Clone, Copy)]
pub(super) enum PanelSlot {
    Field(Field),
    Widgets,
}

/// What stands under a key of a table.
#[derive(Clone, Copy)]
pub(super) enum TableSlot {
    Field(Field),
    Values,
    Rows,
}

/// What stands under a key of a row.
#[derive(Clone, Copy)]
pub(super) enum RowSlot {
    Part(Part),
    Cells,
}

pub(super) const FORMAT_KEY: &str = "format";
pub(super) const PANEL_KEY: &str = "panel";

pub(super) fn spec_layout() -> Layout<SpecSlot> {
    let mut layout = vec![(FORMAT_KEY, SpecSlot::Format)];
    layout.extend(Field::HEADER.map(|field| (field.key(), SpecSlot::Field(field))));
    // The requirements open the file, as what everything else is written to meet.
    let mut sections = Section::ALL;
    sections.sort_by_key(|section| *section != Section::Requirements);
    layout.extend(sections.map(|section| match section {
        Section::Panel => (PANEL_KEY, SpecSlot::Panel),
        _ => (section.key(), SpecSlot::Section(section)),
    }));
    layout
}

pub(super) fn panel_layout() -> Layout<PanelSlot> {
    let mut layout = Vec::from(Field::PANEL.map(|field| (field.key(), PanelSlot::Field(field))));
    layout.push((Section::Panel.key(), PanelSlot::Widgets));
    layout
}

pub(super) fn entry_layout(section: Section) -> Layout<Field> {
    section.fields().iter().map(|field| (field.key(), *field)).collect()
}

pub(super) fn table_layout(kind: TableKind) -> Layout<TableSlot> {
    let slot = |field: Field| {
        let key = if field == Field::Name { "defines" } else { field.key() };
        (key, TableSlot::Field(field))
    };
    let mut layout: Layout<_> =
        kind.fields().filter(|field| !Field::NOTES.contains(field)).map(slot).collect();
    if kind != TableKind::Mode {
        layout.push(("values", TableSlot::Values));
    }
    layout.push(("rows", TableSlot::Rows));
    layout.extend(Field::NOTES.map(slot));
    layout
}

pub(super) fn row_layout(kind: TableKind, row: usize) -> Layout<RowSlot> {
    let slot = |field: Field| (field.key(), RowSlot::Part(Part::Row(row, field)));
    let mut layout = match kind {
        TableKind::Mode => vec![
            slot(Field::Each),
            ("from", RowSlot::Part(Part::Row(row, Field::Modes))),
            ("event", RowSlot::Part(Part::Cell { row, column: 0 })),
            slot(Field::To),
        ],
        TableKind::Event | TableKind::Condition => {
            vec![slot(Field::Each), slot(Field::Modes), ("cells", RowSlot::Cells)]
        }
    };
    layout.extend(Field::NOTES.map(slot));
    layout
}
