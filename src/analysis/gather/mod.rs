//! Turns entries that are named alike but for a number into a family.
//!
//! A *series* is such a set of entries, as `mcPump1` to `mcPump9`. The series that go with the
//! chosen one are gathered too, if their members differ only in numbers. Where those are not the
//! member's own number, a family of constants lists them. So the meaning stays as it was.

mod merge;

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::model::references::{Space, names_at, split_number};
use crate::model::{Model, Severity};
use crate::spec::{EntryId, Section, Spec};
use merge::Gathering;

const SECTIONS: [Section; 5] = [
    Section::Constants,
    Section::ModeClasses,
    Section::Variables,
    Section::Assumptions,
    Section::Assertions,
];

/// A specification with new families.
pub struct Gathered {
    pub spec: Spec,
    /// The family of the chosen entry.
    pub chosen: EntryId,
    /// The names of all the new families, and how many members each has.
    pub families: Vec<String>,
    pub members: usize,
    /// Why each of the other series that go with it has been left as it was.
    pub left: Vec<String>,
}

/// `chosen` is any member, or its table.
pub fn gather(spec: &Spec, chosen: EntryId) -> Result<Gathered, String> {
    let name = spec.entry(chosen).map_or("", |entry| entry.name.trim());
    let mut all = series(spec);
    let is_chosen = |series: &Series| series.entries().any(|id| id == chosen);
    let Some(position) = all.iter().position(is_chosen) else {
        return Err(format!("no other entry is named like `{name}` but for a number"));
    };
    let numbers: Vec<_> = all[position].members.keys().copied().collect();
    if let Some(pair) = numbers.windows(2).find(|pair| pair[0] + 1 != pair[1]) {
        return Err(format!("the entries named like `{name}` lack the number {}", pair[0] + 1));
    }
    all.retain(|series| series.members.keys().eq(&numbers));
    let mut wanted = connected(spec, all, is_chosen);
    let mut left = Vec::new();
    // Each series that is left out may keep those that read it from being alike.
    loop {
        let mut gathering = Gathering::new(spec, &wanted, &numbers);
        let merged: Vec<_> = wanted.iter().map(|series| gathering.merge(series)).collect();
        let Some(failed) = merged.iter().position(Result::is_err) else {
            let (changed, ids) = gathering.finish(&wanted, merged.into_iter().flatten());
            check(spec, &changed)?;
            return Ok(Gathered {
                spec: changed,
                chosen: ids[wanted.iter().position(is_chosen).expect("it is never left out")],
                families: wanted.into_iter().map(|series| series.stem).collect(),
                members: numbers.len(),
                left,
            });
        };
        left.extend(merged.into_iter().nth(failed).and_then(Result::err));
        if is_chosen(&wanted.remove(failed)) {
            return Err(left.join("; "));
        }
    }
}

fn check(before: &Spec, after: &Spec) -> Result<(), String> {
    let errors = |spec| {
        let findings = Model::new(spec).findings;
        let errors = findings.iter().filter(|it| it.severity == Severity::Error);
        errors.map(|it| format!("in `{}`, {}", it.subject, it.problem.message)).collect::<Vec<_>>()
    };
    let known = errors(before);
    match errors(after).into_iter().find(|error| !known.contains(error)) {
        Some(error) => Err(format!("the family would have an error: {error}")),
        None => Ok(()),
    }
}

/// Entries of one section whose names differ only in a number.
struct Series {
    section: Section,
    stem: String,
    /// By number: each entry, and its table.
    members: BTreeMap<u32, (EntryId, Option<EntryId>)>,
}

impl Series {
    fn entries(&self) -> impl Iterator<Item = EntryId> {
        self.members.values().flat_map(|(entry, table)| [Some(*entry), *table]).flatten()
    }

    /// Whether formulas can mention its members.
    fn is_of_values(&self) -> bool {
        !matches!(self.section, Section::Assumptions | Section::Assertions)
    }
}

fn series(spec: &Spec) -> Vec<Series> {
    let tables: FxHashMap<_, _> =
        spec.entries(Section::Tables).map(|(id, entry)| (entry.name.trim(), id)).collect();
    let mut found = IndexMap::new();
    for section in SECTIONS {
        for (id, entry) in spec.entries(section) {
            let name = entry.name.trim();
            let Some((stem, number)) = split_number(name) else { continue };
            let new = Series { section, stem: stem.clone(), members: BTreeMap::new() };
            let can_have_table = matches!(section, Section::ModeClasses | Section::Variables);
            let table = tables.get(name).copied().filter(|_| can_have_table);
            found.entry((section, stem)).or_insert(new).members.insert(number, (id, table));
        }
    }
    found.into_values().filter(|series| series.members.len() > 1).collect()
}

/// For each name of a member, the position of its series and its number.
fn members_by_name<'a>(spec: &'a Spec, all: &[Series]) -> FxHashMap<&'a str, (usize, u32)> {
    let mut members = FxHashMap::default();
    for (position, series) in all.iter().enumerate().filter(|(_, it)| it.is_of_values()) {
        for (number, (id, _)) in &series.members {
            members.extend(spec.entry(*id).map(|entry| (entry.name.trim(), (position, *number))));
        }
    }
    members
}

/// The series that are joined to the chosen one by mentions, either way.
fn connected(spec: &Spec, all: Vec<Series>, is_chosen: impl Fn(&Series) -> bool) -> Vec<Series> {
    let members = members_by_name(spec, &all);
    let mut groups = petgraph::unionfind::UnionFind::new(all.len());
    for (position, series) in all.iter().enumerate() {
        for (id, entry) in series.entries().filter_map(|id| Some((id, spec.entry(id)?))) {
            for part in entry.parts() {
                for (name, _) in names_at(id.at(part), &entry.text(part)) {
                    if let (Some((other, _)), Space::Values) =
                        (members.get(&*name.text), name.space)
                    {
                        groups.union(position, *other);
                    }
                }
            }
        }
    }
    let chosen = all.iter().position(is_chosen).unwrap_or_default();
    let joined = all.into_iter().enumerate().filter(|(it, _)| groups.equiv(*it, chosen));
    joined.map(|(_, series)| series).collect()
}
