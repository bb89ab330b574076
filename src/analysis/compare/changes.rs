//! What differs between two documents, entry by entry and cell by cell.

use std::borrow::Cow;
use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::spec::{Body, Entry, EntryId, Field, Part, Place, Section, Spec};

/// One difference, in words.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub text: String,
    /// In the new document, unless the entry is gone.
    pub place: Option<Place>,
}

pub fn changes(old: &Spec, new: &Spec) -> Vec<Change> {
    let mut changes = Vec::new();
    for field in Field::of_header() {
        let place = Place::Header(field);
        let title = if Field::PANEL.contains(&field) { "front panel" } else { "specification" };
        changes.extend(edit(title, place, &old.text(place), &new.text(place)));
    }
    for section in Section::ALL {
        let mut unmatched = FxHashMap::<Cow<str>, VecDeque<(EntryId, &Entry)>>::default();
        for (id, entry) in old.entries(section) {
            unmatched.entry(entry.identity()).or_default().push_back((id, entry));
        }
        for (id, entry) in new.entries(section) {
            match unmatched.get_mut(&entry.identity()).and_then(VecDeque::pop_front) {
                Some((_, before)) => changes.extend(within(id, before, entry)),
                None => changes.push(Change {
                    text: format!("{} added", title(entry)),
                    place: Some(id.field(section.fields()[0])),
                }),
            }
        }
        let mut gone: Vec<_> = unmatched.into_values().flatten().collect();
        gone.sort_by_key(|(id, _)| old.index_of(*id));
        for (_, entry) in gone {
            changes.push(Change { text: format!("{} removed", title(entry)), place: None });
        }
    }
    changes
}

fn title(entry: &Entry) -> String {
    let noun = entry.section().noun();
    let name = entry.name.trim();
    match entry.body {
        Body::Variable { kind, .. } => format!("{} {noun} {name}", kind.name().to_lowercase()),
        Body::Accepted { .. } | Body::Widget(_) => format!("{noun} {}", entry.identity()),
        _ => format!("{noun} {name}"),
    }
}

fn edit(title: &str, place: Place, before: &str, after: &str) -> Option<Change> {
    let quoted = |text: &str| {
        if text.trim().is_empty() { "nothing".into() } else { format!("`{}`", text.trim()) }
    };
    let text =
        || format!("{title}, {}: {} becomes {}", place.part(), quoted(before), quoted(after));
    (before.trim() != after.trim()).then(|| Change { text: text(), place: Some(place) })
}

fn within(id: EntryId, old: &Entry, new: &Entry) -> Vec<Change> {
    let title = title(new);
    let compare =
        |before: Part, after: Part| edit(&title, id.at(after), &old.text(before), &new.text(after));
    let mut changes: Vec<_> = id
        .section
        .fields()
        .iter()
        .filter_map(|it| compare(Part::Field(*it), Part::Field(*it)))
        .collect();
    let Some((before, after)) =
        old.table().zip(new.table()).filter(|(before, after)| before != after)
    else {
        return changes;
    };
    changes.extend(edit(&title, id.field(Field::Kind), before.kind.title(), after.kind.title()));
    let width = before.width().max(after.width());
    changes
        .extend((0..width).filter_map(|column| compare(Part::Value(column), Part::Value(column))));
    let parts = |row: usize| {
        let cells = (0..width).map(move |column| Part::Cell { row, column });
        [Field::Each, Field::Modes].map(|it| Part::Row(row, it)).into_iter().chain(cells).chain(
            [Field::To, Field::Description, Field::Requirements].map(|it| Part::Row(row, it)),
        )
    };
    let texts = |entry: &Entry, count| -> Vec<Vec<String>> {
        (0..count).map(|row| parts(row).map(|it| entry.text(it).trim().into()).collect()).collect()
    };
    let (old_rows, new_rows) = (texts(old, before.rows.len()), texts(new, after.rows.len()));
    let spelt = |row: &[String]| {
        row.iter().filter(|text| !text.is_empty()).cloned().collect::<Vec<_>>().join(" | ")
    };
    for step in similar::capture_diff_slices(similar::Algorithm::Myers, &old_rows, &new_rows) {
        let (tag, removed, added) = step.as_tag_tuple();
        let edited = removed.len().min(added.len());
        if tag == similar::DiffTag::Equal {
            continue;
        }
        for (from, to) in removed.clone().zip(added.clone()) {
            changes.extend(
                parts(from).zip(parts(to)).filter_map(|(before, after)| compare(before, after)),
            );
        }
        for row in removed.skip(edited) {
            changes.push(Change {
                text: format!("{title}: row {} removed: `{}`", row + 1, spelt(&old_rows[row])),
                place: Some(id.name()),
            });
        }
        for row in added.skip(edited) {
            let place = Some(id.at(Part::Row(row, Field::Modes)));
            changes.push(Change {
                text: format!("{title}: row {} added: `{}`", row + 1, spelt(&new_rows[row])),
                place,
            });
        }
    }
    changes
}
