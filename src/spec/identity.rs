//! Keeps the ids of entries when a document is read again.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Entries, EntryId, Section, Spec};

impl Spec {
    /// Becomes `newer`. An entry whose name was here before keeps its id, so that whatever refers
    /// to it still does. Any other gets an id that has never been used.
    pub fn replace_keeping_ids(&mut self, newer: &Spec) {
        self.replace_with_ids(newer, Spec::ids_by_name);
    }

    /// As [`Spec::replace_keeping_ids`], but where a section has gained as many names as it has
    /// lost, those entries are taken to have been renamed, and keep their ids too.
    pub fn replace_following_renamings(&mut self, newer: &Spec) {
        self.replace_with_ids(newer, |older, newer, section| {
            let mut ids = older.ids_by_name(newer, section);
            let kept: FxHashSet<_> = ids.iter().flatten().copied().collect();
            if older.count(section) == newer.count(section) {
                let mut lost = older.section(section).keys().filter(|id| !kept.contains(id));
                for id in ids.iter_mut().filter(|id| id.is_none()) {
                    *id = lost.next().copied();
                }
            }
            ids
        });
    }

    /// For each entry of a section of `newer`, the id of the entry here that has its
    /// [`super::Entry::identity`].
    fn ids_by_name(&self, newer: &Spec, section: Section) -> Vec<Option<EntryId>> {
        let mut known = FxHashMap::<Cow<str>, VecDeque<EntryId>>::default();
        for (id, entry) in self.entries(section) {
            known.entry(entry.identity()).or_default().push_back(id);
        }
        let entries = newer.entries(section);
        entries.map(|(_, entry)| known.get_mut(&entry.identity())?.pop_front()).collect()
    }

    fn replace_with_ids(
        &mut self,
        newer: &Spec,
        old_ids: impl Fn(&Spec, &Spec, Section) -> Vec<Option<EntryId>>,
    ) {
        let mut result = newer.clone();
        result.entries_made = self.entries_made;
        for section in Section::ALL {
            let mut entries = Entries::default();
            for (entry, id) in newer.section(section).values().zip(old_ids(self, newer, section)) {
                entries.insert(id.unwrap_or(result.next_id(section)), entry.clone());
                result.entries_made += u32::from(id.is_none());
            }
            result.sections[section as usize] = Arc::new(entries);
        }
        *self = result;
    }
}
