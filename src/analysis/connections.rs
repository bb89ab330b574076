//! What an entry reads, what uses it, and which requirements are cited where.

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::extract::mentions;
use crate::model::{Direction, Model};
use crate::spec::{Body, EntryId, Field, Part, Place, Section, Spec};

/// The neighbours of one declaration. A family counts as one entry.
#[derive(Clone, Default)]
pub struct Connections {
    /// The declarations that it and its table mention.
    pub reads: IndexSet<EntryId>,
    /// The entries that mention it, other than assertions and what has no name: widgets and
    /// accepted findings.
    pub users: IndexSet<EntryId>,
    /// The assertions whose verdicts it can affect.
    pub assertions: IndexSet<EntryId>,
}

impl Connections {
    /// `own` is the declaration, and its table if it has one.
    pub fn of(model: &Model, own: &[EntryId]) -> Connections {
        let mut found = Connections::default();
        for (id, entry) in model.spec.all_entries() {
            let mut mentioned = mentions(model, id, entry);
            if own.contains(&id) {
                found.reads.extend(mentioned.filter(|other| !own.contains(other)));
            } else if !matches!(id.section, Section::Panel | Section::Accepted)
                && mentioned.any(|other| own.contains(&other))
            {
                let list = if id.section == Section::Assertions {
                    &mut found.assertions
                } else {
                    &mut found.users
                };
                list.insert(id);
            }
        }
        let members =
            model.declared().filter(|id| model[*id].entry.is_some_and(|it| own.contains(&it)));
        let is_affected = model.related(members, Direction::Users);
        let affected: FxHashSet<_> = model
            .declared()
            .filter(|id| is_affected[id.index()])
            .filter_map(|id| model[id].entry)
            .collect();
        for (id, entry) in model.spec.entries(Section::Assertions) {
            if mentions(model, id, entry).any(|other| affected.contains(&other)) {
                found.assertions.insert(id);
            }
        }
        found.assertions.sort_by_key(|id| model.spec.index_of(*id));
        found
    }
}

/// Each requirement id that an entry or a row cites, with the name of that entry or the row's
/// list of ids.
pub fn citations(spec: &Spec) -> Vec<(&str, Place)> {
    let mut citations = Vec::new();
    for (id, entry) in spec.all_entries() {
        let rows = entry.table().into_iter().flat_map(|table| table.rows.iter().enumerate());
        let rows = rows.map(|(row, it)| (id.at(Part::Row(row, Field::Requirements)), &it.notes));
        for (place, notes) in rows.chain([(id.name(), &entry.notes)]) {
            citations.extend(notes.requirements.iter().map(|cited| (cited.trim(), place)));
        }
    }
    citations
}

/// The requirements that nothing cites, and that have no others under them.
pub fn untraced(spec: &Spec) -> Vec<EntryId> {
    let mut open: FxHashMap<_, _> =
        spec.entries(Section::Requirements).map(|(id, it)| (it.name.trim(), id)).collect();
    if open.is_empty() {
        return Vec::new();
    }
    for (_, entry) in spec.entries(Section::Requirements) {
        if let Body::Requirement { parent, .. } = &entry.body {
            open.remove(parent.trim());
        }
    }
    for (cited, _) in citations(spec) {
        open.remove(cited);
    }
    let mut untraced: Vec<_> = open.into_values().collect();
    untraced.sort_by_key(|id| spec.index_of(*id));
    untraced
}
