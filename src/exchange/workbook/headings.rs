//! What the headings and labels in a sheet mean.

use super::LENGTH_HEADING;
use crate::spec::{Field, Section, TableKind};

/// What the SCR papers and their toolset call our fields, and other usual names, as [`plain`] gives it.
const OTHER_NAMES: [(&str, Field); 16] = [
    ("class", Field::Kind),
    ("initialvalue", Field::Initial),
    ("initialmode", Field::Initial),
    ("legalvalues", Field::Definition),
    ("units", Field::Unit),
    ("expression", Field::Formula),
    ("comment", Field::Description),
    ("comments", Field::Description),
    ("destinationmode", Field::To),
    ("targetmode", Field::To),
    ("nextmode", Field::To),
    ("tomode", Field::To),
    ("id", Field::Name),
    ("color", Field::Colour),
    ("panelpicture", Field::Picture),
    ("panelsize", Field::Size),
];

/// What a column of a table holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Column {
    Field(Field),
    Cell,
    Length,
}

/// Headings match whatever their letter case, spacing and punctuation.
pub fn plain(text: &str) -> String {
    text.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub fn field_among(fields: &[Field], text: &str) -> Option<Field> {
    let text = plain(text);
    fields.iter().copied().find(|field| {
        [field.title(), field.key()].map(plain).contains(&text)
            || OTHER_NAMES.contains(&(&text, *field))
    })
}

pub fn table_kind(label: &str) -> Option<TableKind> {
    match &*plain(label) {
        "modetransitiontable" => Some(TableKind::Mode),
        label => TableKind::ALL.into_iter().find(|kind| plain(kind.title()) == label),
    }
}

pub fn table_column(heading: &str) -> Option<Column> {
    let word = plain(heading);
    let word = word.trim_end_matches(|it: char| it.is_ascii_digit());
    match word.strip_suffix('s').unwrap_or(word) {
        "cell" | "event" | "condition" => Some(Column::Cell),
        "mode" | "from" | "frommode" | "oldmode" | "sourcemode" | "currentmode" => {
            Some(Column::Field(Field::Modes))
        }
        _ if word == plain(LENGTH_HEADING) => Some(Column::Length),
        _ => field_among(&[Field::To, Field::Each], heading)
            .or_else(|| field_among(&Field::NOTES, heading))
            .map(Column::Field),
    }
}

/// Whether any dictionary or table has a column with this heading.
pub fn is_heading(text: &str) -> bool {
    table_column(text).is_some()
        || Section::ALL.iter().any(|section| field_among(section.fields(), text).is_some())
}
