//! Which file format a document needs. A save writes the lowest, so that older programs can still
//! open whatever uses nothing new.

use indexmap::IndexSet;

use super::schema::{PANEL_KEY, panel_layout};
use super::{Body, Entry, Field, Panel, Part, Section, Spec, StatementKind, VariableKind};
use crate::syntax::{self, TokenKind};

/// The newest file format that this program reads and writes.
pub const FORMAT: u32 = 2;

impl Spec {
    /// The lowest format that holds this document.
    pub fn format(&self) -> u32 {
        let needs_format_2 = has_new_sections(self)
            || has_event_variables(self)
            || self.all_entries().any(|(_, entry)| has_new_structure(entry))
            || self.all_entries().any(|(_, entry)| has_new_spelling(self, entry));
        if needs_format_2 { 2 } else { 1 }
    }

    /// Whether it has a front panel, be it only a picture.
    pub fn has_panel(&self) -> bool {
        self.count(Section::Panel) > 0 || self.header().panel != Panel::default()
    }

    /// An empty panel is written too, if a comment stands by any of its lines.
    pub(super) fn writes_panel(&self) -> bool {
        let comments = &self.header().comments;
        self.has_panel()
            || comments.mention(PANEL_KEY)
            || panel_layout().iter().any(|(key, _)| comments.mention(key))
    }
}

impl Section {
    /// The first format that has this section.
    pub fn since_format(self) -> u32 {
        match self {
            Section::Requirements | Section::Accepted | Section::Panel => 2,
            _ => 1,
        }
    }
}

impl Field {
    /// The first format in which the entries of `section`, or their rows, have this field.
    pub fn since_format(self, section: Section) -> u32 {
        match self {
            Field::AnyStart | Field::Ordered | Field::Each | Field::Section => 2,
            Field::Value if section == Section::Variables => 2,
            _ => section.since_format(),
        }
    }
}

/// An empty section counts if a comment stands by it, since it is then written.
fn has_new_sections(spec: &Spec) -> bool {
    let comments = &spec.header().comments;
    let is_written = |section: Section| spec.count(section) > 0 || comments.mention(section.key());
    spec.writes_panel()
        || Section::ALL.into_iter().any(|section| section.since_format() > 1 && is_written(section))
}

/// A file's own type called `Event` hides the built-in one.
fn has_event_variables(spec: &Spec) -> bool {
    let is_event = |entry: &Entry| matches!(&entry.body, Body::Variable { type_text, .. } if type_text.trim() == "Event");
    spec.entries(Section::Variables).any(|(_, entry)| is_event(entry))
        && spec.find(Section::Types, "Event").is_none()
}

fn has_new_structure(entry: &Entry) -> bool {
    let section = entry.section();
    let has_new_field = section.fields().iter().any(|field| {
        field.since_format(section) > 1
            && (entry.is_given(Part::Field(*field)) || entry.notes.comments.mention(field.key()))
    });
    let has_new_body = match &entry.body {
        Body::Variable { kind, .. } => {
            matches!(kind, VariableKind::Observer | VariableKind::Parameter)
        }
        Body::Assertion(statement) => statement.kind == StatementKind::Temporal,
        Body::Table(table) => table.rows.iter().any(|row| !row.each.is_empty()),
        _ => false,
    };
    let is_family_or_function = entry.bare_name() != entry.name.trim();
    has_new_field || has_new_body || is_family_or_function
}

fn has_new_spelling(spec: &Spec, entry: &Entry) -> bool {
    let mut parts = entry.parts().into_iter().filter(|part| part.is_code());
    parts.any(|part| syntax::needs_format_2(&entry.text(part), &|name| is_decimal(spec, name)))
}

/// Whether a decimal stands in the type or value of a name, or of any name that those use.
fn is_decimal(spec: &Spec, name: &str) -> bool {
    let declarations = [
        (Section::Variables, Field::Type),
        (Section::Types, Field::Definition),
        (Section::Constants, Field::Value),
    ];
    let mut names = IndexSet::from([name.to_string()]);
    let mut next = 0;
    while let Some(name) = names.get_index(next).cloned() {
        next += 1;
        for (section, field) in declarations {
            let Some(id) = spec.find(section, &name) else { continue };
            let text = spec.text(id.field(field));
            for token in syntax::tokens(&text) {
                let spelt = token.span.of(&text);
                match token.kind {
                    TokenKind::Number if spelt.contains('.') => return true,
                    TokenKind::Name => names.extend([spelt.to_string()]),
                    _ => {}
                }
            }
        }
    }
    false
}
