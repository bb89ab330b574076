//! A copy of a table or a definition, for a variable of its own.

use crate::model::references::{Space, names_at};
use crate::spec::{Comments, Entry, EntryId, Section, Spec};

/// Copies the entry, with the declaration or the table that goes with it, under a new name. Where
/// the original reads itself, so does the copy. Gives the copy of `id`.
pub fn duplicate(spec: &mut Spec, id: EntryId) -> Option<EntryId> {
    let old = spec.entry(id)?.bare_name().to_string();
    let is_taken = |name: &String| spec.all_entries().any(|(_, entry)| entry.bare_name() == name);
    let numbered = (2..).map(|number| format!("{old}_copy{number}"));
    let new = [format!("{old}_copy")].into_iter().chain(numbered).find(|name| !is_taken(name))?;
    let mut copy_of_id = None;
    for section in [Section::ModeClasses, Section::Variables, Section::Tables] {
        let is_wanted = |(other, entry): &(EntryId, &Entry)| {
            if section == id.section { *other == id } else { entry.bare_name() == old }
        };
        let Some((original, entry)) = spec.entries(section).find(is_wanted) else { continue };
        let copy = renamed(original, entry, &old, &new);
        let copy = spec.insert(spec.index_of(original)? + 1, copy);
        if original == id {
            copy_of_id = Some(copy);
        }
    }
    copy_of_id
}

fn renamed(id: EntryId, entry: &Entry, old: &str, new: &str) -> Entry {
    let mut copy = entry.clone();
    for part in entry.parts() {
        let mut text = entry.text(part);
        for (name, span) in names_at(id.at(part), &text).into_iter().rev() {
            if name.text == old && name.space == Space::Values {
                text.replace_range(span.range(), new);
                copy.set_text(part, &text);
            }
        }
    }
    // A comment in the file is about the line that it was written on.
    copy.notes.comments = Comments::default();
    for row in copy.table_mut().into_iter().flat_map(|table| &mut table.rows) {
        row.notes.comments = Comments::default();
    }
    copy
}
