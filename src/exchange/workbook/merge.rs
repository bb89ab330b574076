//! Joins what was imported with an earlier version, which has things that no sheet holds.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::sheet::Given;
use crate::spec::{Entry, EntryId, Field, Part, Place, Row, Section, Spec};

/// Puts each entry of `imported` into `spec`, in place of any that has its name.
pub fn merge(spec: &mut Spec, imported: &Spec, given: &FxHashMap<EntryId, Given>) {
    for place in Field::of_header().filter(|it| imported.is_given(*it)).map(Place::Header) {
        spec.set_text(place, &imported.text(place));
    }
    let mut existing = Namesakes::of(spec);
    for (id, entry) in imported.all_entries() {
        let mut entry = entry.clone();
        match existing.take(&entry).and_then(|id| spec.entry_mut(id)) {
            Some(old) => {
                inherit_fields(&mut entry, old, &given[&id]);
                inherit_entry_comments(&mut entry, old);
                *old = entry;
            }
            None => {
                spec.push(entry);
            }
        }
    }
}

/// Gives the header, entries and rows of `spec` the comments that they had in `earlier`.
pub fn inherit_comments(spec: &mut Spec, earlier: &Spec) {
    spec.header_mut().comments.inherit(&earlier.header().comments);
    let mut entries = Namesakes::of(spec);
    for (_, old) in earlier.all_entries() {
        if let Some(entry) = entries.take(old).and_then(|id| spec.entry_mut(id)) {
            inherit_entry_comments(entry, old);
        }
    }
}

/// The entries of a specification, by section and identity, in order.
struct Namesakes(FxHashMap<(Section, String), VecDeque<EntryId>>);

impl Namesakes {
    fn of(spec: &Spec) -> Namesakes {
        let mut ids = FxHashMap::<_, VecDeque<_>>::default();
        for (id, entry) in spec.all_entries().filter(|(_, entry)| !entry.identity().is_empty()) {
            ids.entry((id.section, entry.identity().into())).or_default().push_back(id);
        }
        Namesakes(ids)
    }

    /// The first one with the name of `entry` that has not been taken yet.
    fn take(&mut self, entry: &Entry) -> Option<EntryId> {
        self.0.get_mut(&(entry.section(), entry.identity().into()))?.pop_front()
    }
}

fn inherit_fields(entry: &mut Entry, old: &Entry, given: &Given) {
    for field in entry.section().fields().iter().filter(|it| !given.fields.contains(it)) {
        entry.set_text(Part::Field(*field), &old.lines(Part::Field(*field)));
    }
    for (row, old_row) in matching_rows(entry, old) {
        let fields = Field::NOTES.into_iter().chain([Field::Each]);
        for field in fields.filter(|it| !given.row_fields.contains(it)) {
            entry.set_text(Part::Row(row, field), &old.lines(Part::Row(old_row, field)));
        }
    }
}

fn inherit_entry_comments(entry: &mut Entry, old: &Entry) {
    entry.notes.comments.inherit(&old.notes.comments);
    let pairs = matching_rows(entry, old);
    if let (Some(table), Some(old)) = (entry.table_mut(), old.table()) {
        for (row, old_row) in pairs {
            table.rows[row].notes.comments.inherit(&old.rows[old_row].notes.comments);
        }
    }
}

/// Pairs each row of a table with the one that it was in `old`. Rows have no names, so unchanged
/// ones are paired first, and then those that have kept at least a part.
fn matching_rows(entry: &Entry, old: &Entry) -> Vec<(usize, usize)> {
    let (Some(table), Some(old)) = (entry.table(), old.table()) else { return Vec::new() };
    let likenesses: [fn(&Row) -> String; 4] = [
        |row| format!("{:?}", (&row.modes, &row.cells, &row.to)),
        |row| format!("{:?}", (&row.modes, &row.cells)),
        |row| format!("{:?}", (&row.cells, &row.to)),
        |row| format!("{:?}", (&row.modes, &row.to)),
    ];
    let mut pairs = Vec::new();
    let mut unpaired: Vec<_> = (0..table.rows.len()).collect();
    let mut is_taken = vec![false; old.rows.len()];
    for likeness in likenesses {
        let mut candidates = FxHashMap::<_, VecDeque<_>>::default();
        for (index, row) in old.rows.iter().enumerate().filter(|(index, _)| !is_taken[*index]) {
            candidates.entry(likeness(row)).or_default().push_back(index);
        }
        for row in std::mem::take(&mut unpaired) {
            match candidates.get_mut(&likeness(&table.rows[row])).and_then(VecDeque::pop_front) {
                Some(old_row) => {
                    is_taken[old_row] = true;
                    pairs.push((row, old_row));
                }
                None => unpaired.push(row),
            }
        }
    }
    pairs
}
