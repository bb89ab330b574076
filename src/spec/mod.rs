//! The document as typed. Nothing here knows what the text in a cell means.

mod comments;
mod conflict;
mod entry;
pub mod file;
mod format;
mod history;
mod identity;
mod panel;
mod place;
mod read;
mod replace;
mod ron_tree;
mod schema;
mod source_map;
mod table;
mod typed;
mod write;

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

pub use crate::syntax::Span;
pub use comments::Comments;
pub use conflict::Conflict;
pub use entry::{Body, Entry, Notes, Statement, StatementKind, VariableKind};
pub use format::FORMAT;
pub use history::History;
pub use panel::{Panel, Widget, WidgetKind};
pub use place::{EntryId, Part, Place};
pub use read::{ReadError, read};
pub use schema::{Field, Section};
pub use source_map::SourceMap;
pub use table::{Row, Table, TableKind};
pub use write::write;

/// The most variables and mode classes that a specification may have.
pub const MOST_VARIABLES: usize = 100_000;

/// `1 row`, `2 rows`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

type Entries = IndexMap<EntryId, Arc<Entry>, FxBuildHasher>;

/// A specification. Clones share their entries, so a snapshot costs almost nothing.
#[derive(Clone, Debug, Default)]
pub struct Spec {
    header: Arc<Header>,
    sections: [Arc<Entries>; Section::ALL.len()],
    entries_made: u32,
}

/// What a specification says about itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Header {
    pub name: String,
    pub description: String,
    /// Empty in an untimed specification.
    pub time_unit: String,
    pub panel: Panel,
    pub comments: Comments,
}

impl Spec {
    pub fn header(&self) -> &Header {
        &self.header
    }

    pub fn header_mut(&mut self) -> &mut Header {
        Arc::make_mut(&mut self.header)
    }

    pub fn is_timed(&self) -> bool {
        !self.header.time_unit.trim().is_empty()
    }

    /// The entries of one section, in the file's order.
    pub fn entries(&self, section: Section) -> impl ExactSizeIterator<Item = (EntryId, &Entry)> {
        self.section(section).iter().map(|(id, entry)| (*id, &**entry))
    }

    pub fn all_entries(&self) -> impl Iterator<Item = (EntryId, &Entry)> {
        Section::ALL.into_iter().flat_map(|section| self.entries(section))
    }

    pub fn count(&self, section: Section) -> usize {
        self.section(section).len()
    }

    pub fn entry(&self, id: EntryId) -> Option<&Entry> {
        self.section(id.section).get(&id).map(|entry| &**entry)
    }

    pub fn entry_mut(&mut self, id: EntryId) -> Option<&mut Entry> {
        self.section_mut(id.section).get_mut(&id).map(Arc::make_mut)
    }

    pub fn table(&self, id: EntryId) -> Option<&Table> {
        self.entry(id)?.table()
    }

    pub fn table_mut(&mut self, id: EntryId) -> Option<&mut Table> {
        self.entry_mut(id)?.table_mut()
    }

    /// The widgets of the front panel, in the file's order.
    pub fn widgets(&self) -> impl Iterator<Item = (EntryId, &Widget)> {
        self.entries(Section::Panel).filter_map(|(id, entry)| Some((id, entry.widget()?)))
    }

    pub fn widget_mut(&mut self, id: EntryId) -> Option<&mut Widget> {
        match &mut self.entry_mut(id)?.body {
            Body::Widget(widget) => Some(widget),
            _ => None,
        }
    }

    pub fn id_at(&self, section: Section, index: usize) -> Option<EntryId> {
        self.section(section).get_index(index).map(|(id, _)| *id)
    }

    pub fn index_of(&self, id: EntryId) -> Option<usize> {
        self.section(id.section).get_index_of(&id)
    }

    /// The first entry of `section` with this name. A table is named by what it defines.
    pub fn find(&self, section: Section, name: &str) -> Option<EntryId> {
        self.entries(section).find(|(_, entry)| entry.name.trim() == name).map(|(id, _)| id)
    }

    pub fn push(&mut self, entry: Entry) -> EntryId {
        self.insert(usize::MAX, entry)
    }

    /// Adds an entry before position `index` of its section, or at the end.
    pub fn insert(&mut self, index: usize, entry: Entry) -> EntryId {
        let id = self.next_id(entry.section());
        self.entries_made += 1;
        let entries = self.section_mut(id.section);
        entries.shift_insert(index.min(entries.len()), id, Arc::new(entry));
        id
    }

    pub fn remove(&mut self, ids: &[EntryId]) {
        let doomed: rustc_hash::FxHashSet<_> = ids.iter().collect();
        for section in Section::ALL {
            if ids.iter().any(|id| id.section == section) {
                self.section_mut(section).retain(|id, _| !doomed.contains(id));
            }
        }
    }

    pub fn move_entry(&mut self, id: EntryId, to: usize) {
        if let Some(from) = self.index_of(id)
            && to < self.count(id.section)
        {
            self.section_mut(id.section).move_index(from, to);
        }
    }

    /// A specification with only these entries. They keep their ids, so places carry over.
    pub fn subset(&self, ids: impl IntoIterator<Item = EntryId>) -> Spec {
        let mut found: Vec<_> =
            ids.into_iter().filter_map(|id| self.section(id.section).get_full(&id)).collect();
        found.sort_by_key(|(index, ..)| *index);
        let mut subset = Spec { sections: Default::default(), ..self.clone() };
        for (_, id, entry) in found {
            subset.section_mut(id.section).insert(*id, entry.clone());
        }
        subset
    }

    /// The text at a place; empty if there is no such place. Lists are joined by commas.
    pub fn text(&self, place: Place) -> String {
        match place {
            Place::Header(Field::Name) => self.header.name.clone(),
            Place::Header(Field::TimeUnit) => self.header.time_unit.clone(),
            Place::Header(Field::Picture) => self.header.panel.picture.clone(),
            Place::Header(Field::Size) => typed::pair_text(self.header.panel.size),
            Place::Header(_) => self.header.description.clone(),
            Place::Entry(id, part) => self.entry(id).map_or_else(String::new, |it| it.text(part)),
        }
    }

    /// Whether a field of the header says anything that leaving it out of the file would not.
    pub fn is_given(&self, field: Field) -> bool {
        match field {
            Field::Size => self.header.panel.size != (0, 0),
            _ => !self.text(Place::Header(field)).is_empty(),
        }
    }

    pub fn set_text(&mut self, place: Place, text: &str) {
        if self.text(place) == text {
            return;
        }
        match place {
            Place::Header(Field::Name) => self.header_mut().name = text.into(),
            Place::Header(Field::TimeUnit) => self.header_mut().time_unit = text.into(),
            Place::Header(Field::Picture) => self.header_mut().panel.picture = text.into(),
            Place::Header(Field::Size) => {
                if let Some(size) = typed::pair(text) {
                    self.header_mut().panel.size = size;
                }
            }
            Place::Header(_) => self.header_mut().description = text.into(),
            Place::Entry(id, part) => {
                if let Some(entry) = self.entry_mut(id) {
                    entry.set_text(part, text);
                }
            }
        }
    }

    /// Whether `other` is an untouched clone of this. Takes constant time.
    pub fn is_same_snapshot(&self, other: &Spec) -> bool {
        Arc::ptr_eq(&self.header, &other.header)
            && Section::ALL.into_iter().all(|section| self.shares_section(other, section))
    }

    pub fn shares_section(&self, other: &Spec, section: Section) -> bool {
        Arc::ptr_eq(&self.sections[section as usize], &other.sections[section as usize])
    }

    fn next_id(&self, section: Section) -> EntryId {
        EntryId { section, number: self.entries_made }
    }

    fn section(&self, section: Section) -> &Entries {
        &self.sections[section as usize]
    }

    fn section_mut(&mut self, section: Section) -> &mut Entries {
        Arc::make_mut(&mut self.sections[section as usize])
    }
}

/// Two specifications are equal if they would be saved alike; ids do not count.
impl PartialEq for Spec {
    fn eq(&self, other: &Self) -> bool {
        let same_entries = |(a, b): (&Arc<Entry>, &Arc<Entry>)| Arc::ptr_eq(a, b) || a == b;
        self.header == other.header
            && Section::ALL.into_iter().all(|section| {
                let (ours, theirs) = (self.section(section), other.section(section));
                self.shares_section(other, section)
                    || ours.len() == theirs.len()
                        && ours.values().zip(theirs.values()).all(same_entries)
            })
    }
}
