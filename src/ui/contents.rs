//! The document's tables and definitions, filed by the author's sections.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::spec::{Body, Entry, EntryId, Section, Spec, VariableKind};

/// A declaration with its table. Either may be missing, but not both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block {
    pub declaration: Option<EntryId>,
    pub table: Option<EntryId>,
}

impl Block {
    /// The entry that it is opened by.
    pub fn id(self) -> EntryId {
        self.table.or(self.declaration).expect("a block has an entry")
    }

    pub fn entries(self) -> impl Iterator<Item = EntryId> {
        self.table.into_iter().chain(self.declaration)
    }
}

/// The blocks that share a `section`. A [`Section`] is something else: one of the file's lists.
pub struct Chapter {
    /// Empty for those that have no section.
    pub name: String,
    pub blocks: Vec<Block>,
}

impl Chapter {
    pub fn title(&self) -> String {
        if self.name.is_empty() { "No section".into() } else { self.name.replace('/', " › ") }
    }
}

/// Where a block stands among the chapters.
#[derive(Clone, Copy)]
pub struct Address {
    pub chapter: usize,
    pub block: usize,
}

/// The table of contents.
pub struct Contents {
    pub chapters: Vec<Chapter>,
    addresses: FxHashMap<EntryId, Address>,
    spec: Spec,
}

impl Contents {
    pub fn new(spec: &Spec) -> Contents {
        let mut tables = FxHashMap::default();
        for (id, table) in spec.entries(Section::Tables) {
            tables.entry(table.bare_name()).or_insert(id);
        }
        let mut filed = IndexMap::<&str, Vec<Block>>::new();
        let mut claimed = rustc_hash::FxHashSet::default();
        for (id, entry) in
            spec.entries(Section::ModeClasses).chain(spec.entries(Section::Variables))
        {
            let table = tables.remove(entry.bare_name());
            if table.is_some() || needs_definition(entry) {
                claimed.extend(table);
                let block = Block { declaration: Some(id), table };
                filed.entry(entry.notes.section.trim()).or_default().push(block);
            }
        }
        for (id, _) in spec.entries(Section::Tables).filter(|(id, _)| !claimed.contains(id)) {
            filed.entry("").or_default().push(Block { declaration: None, table: Some(id) });
        }

        // A subsection follows its parent, and what has no section comes last.
        let mut tops = indexmap::IndexSet::new();
        let mut chapters = Vec::new();
        for (name, blocks) in filed {
            let (rank, _) = tops.insert_full(name.split('/').next());
            chapters.push(((name.is_empty(), rank, name), Chapter { name: name.into(), blocks }));
        }
        chapters.sort_by_key(|(key, _)| *key);
        let chapters: Vec<_> = chapters.into_iter().map(|(_, chapter)| chapter).collect();

        let mut addresses = FxHashMap::default();
        for (chapter, Chapter { blocks, .. }) in chapters.iter().enumerate() {
            for (block, it) in blocks.iter().enumerate() {
                addresses.extend(it.entries().map(|id| (id, Address { chapter, block })));
            }
        }
        Contents { chapters, addresses, spec: spec.clone() }
    }

    /// Whether it is right for `spec` too, as it is after any edit within a table.
    pub fn fits(&self, spec: &Spec) -> bool {
        let is_shared = |section| self.spec.shares_section(spec, section);
        if !is_shared(Section::Variables) || !is_shared(Section::ModeClasses) {
            return false;
        }
        let [old, new] = [&self.spec, spec].map(|spec| spec.entries(Section::Tables));
        old.len() == new.len()
            && old
                .zip(new)
                .all(|((a, was), (b, is))| a == b && (std::ptr::eq(was, is) || was.name == is.name))
    }

    pub fn address(&self, id: EntryId) -> Option<Address> {
        self.addresses.get(&id).copied()
    }

    /// An entry that is in no chapter, such as a constant, is a block by itself.
    pub fn block_of(&self, id: EntryId) -> Block {
        match self.address(id) {
            Some(Address { chapter, block }) => self.chapters[chapter].blocks[block],
            None => Block { declaration: Some(id), table: None },
        }
    }

    pub fn first(&self) -> Option<Block> {
        self.chapters.first()?.blocks.first().copied()
    }

    /// Whether the author has used sections at all.
    pub fn has_sections(&self) -> bool {
        self.chapters.first().is_some_and(|chapter| !chapter.name.is_empty())
    }
}

fn needs_definition(entry: &Entry) -> bool {
    !matches!(
        entry.body,
        Body::Variable { kind: VariableKind::Monitored | VariableKind::Parameter, .. }
    )
}
