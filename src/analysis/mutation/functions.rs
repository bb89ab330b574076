//! Mutating a function for the tables alone. An assertion that calls it keeps the original, or it
//! would judge the mutant by the mutant.

use indexmap::IndexSet;

use crate::model::references::{self, Name, Space};
use crate::model::{Model, Role, Symbol};
use crate::spec::{EntryId, Field, Part, Spec};
use crate::syntax;

/// The names of a function's parameters. Any other entry has none.
pub fn parameters(model: &Model, entry: EntryId) -> Vec<String> {
    let heading = syntax::parse_heading(&model.spec.text(entry.name())).ok();
    let parameters = heading.and_then(|heading| heading.parameters).unwrap_or_default();
    parameters.iter().map(|parameter| parameter.text.to_string()).collect()
}

/// The functions that these entries call, directly or not.
pub fn called_from(model: &Model, entries: impl Iterator<Item = EntryId>) -> IndexSet<EntryId> {
    let mut pending: Vec<_> = entries.collect();
    let mut called = IndexSet::new();
    while let Some(id) = pending.pop() {
        let Some(entry) = model.spec.entry(id) else { continue };
        for part in entry.parts().into_iter().filter(|part| is_computed(*part)) {
            for (name, _) in syntax::names(&entry.text(part)) {
                if let Some(Symbol::Function(function)) = model.scope.symbol(name)
                    && called.insert(*function)
                {
                    pending.push(*function);
                }
            }
        }
    }
    called.sort();
    called
}

/// `spec` is that of `model` with the `changed` entries mutated. Each changed function, and each
/// that calls one, gets its text back, and the tables call a copy of it.
pub fn keep_originals(model: &Model, spec: &mut Spec, changed: &[EntryId]) {
    let tables = model.tables().filter(|(id, _)| model[*id].role != Role::Observer);
    let mut callers: IndexSet<_> = tables.map(|(_, table)| table.entry).collect();
    let mut affected = called_from(model, callers.iter().copied());
    affected.retain(|function| {
        let called = called_from(model, [*function].into_iter());
        changed.iter().any(|entry| entry == function || called.contains(entry))
    });
    let mut renamings = Vec::new();
    for function in affected {
        let (Some(original), Some(copy)) = (model.spec.entry(function), spec.entry_mut(function))
        else {
            continue;
        };
        let mut copy = std::mem::replace(copy, original.clone());
        let name = Name { text: original.bare_name().into(), space: Space::Values };
        let mut other = format!("{}_mutant", name.text);
        while !references::uses(spec, &Name { text: other.clone(), ..name }).is_empty() {
            other.push('_');
        }
        copy.name = copy.name.replacen(&name.text, &other, 1);
        callers.insert(spec.push(copy));
        renamings.push((name, other));
    }
    for (name, other) in renamings {
        for found in references::uses(spec, &name).into_iter().rev() {
            if found.place.entry().is_some_and(|id| callers.contains(&id))
                && is_computed(found.place.part())
            {
                let mut text = spec.text(found.place);
                text.replace_range(found.span.range(), &other);
                spec.set_text(found.place, &text);
            }
        }
    }
}

/// Whether a step works out the text here, which it does not for a type or an initial value.
fn is_computed(part: Part) -> bool {
    matches!(part, Part::Cell { .. } | Part::Value(_) | Part::Field(Field::Value))
}
