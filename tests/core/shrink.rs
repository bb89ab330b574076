//! Makes a random specification on which a test fails small enough to read.

use scr::engines::{Shrinking, drop_chunks};
use scr::sim::Machine;
use scr::spec::{EntryId, Section, Spec};

/// Drops entries and rows for as long as the rest can run and `fails` is true of it.
pub fn shrunk(spec: &Spec, mut fails: impl FnMut(&Spec) -> bool) -> Spec {
    let mut best = spec.clone();
    let mut still_fails = |spec: &Spec| Machine::new(spec).can_run() && fails(spec);
    loop {
        let before = scr::spec::write(&best);
        // A variable and its table share a name, and must go together.
        let mut names: Vec<_> = best.all_entries().map(|(_, entry)| entry.name.clone()).collect();
        names.sort();
        names.dedup();
        best = smallest(names, &mut still_fails, |names| {
            let kept = best.all_entries().filter(|(_, entry)| names.contains(&entry.name));
            best.subset(kept.map(|(id, _)| id))
        });
        let tables: Vec<EntryId> = best.entries(Section::Tables).map(|(id, _)| id).collect();
        for table in tables {
            best = smallest(best.table(table).unwrap().rows.clone(), &mut still_fails, |rows| {
                let mut spec = best.clone();
                spec.table_mut(table).unwrap().rows = rows.to_vec();
                spec
            });
        }
        if scr::spec::write(&best) == before {
            return best;
        }
    }
}

fn smallest<T: Clone>(
    parts: Vec<T>,
    fails: &mut impl FnMut(&Spec) -> bool,
    build: impl Fn(&[T]) -> Spec,
) -> Spec {
    build(&drop_chunks(parts, |fewer| {
        if fails(&build(fewer)) { Shrinking::Better(fewer.to_vec()) } else { Shrinking::NoBetter }
    }))
}
