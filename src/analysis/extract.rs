//! A part of a specification, as a specification of its own.

use indexmap::IndexSet;

use crate::model::references::{Space, names_at};
use crate::model::{Direction, Model, Symbol, VariableId, without_indices};
use crate::spec::{Body, Entry, EntryId, Field, Part, Section, Spec, VariableKind};

/// The chosen variables with all that they depend on, and the statements that mention no others.
/// It runs whenever the whole does.
pub fn extract(model: &Model, chosen: impl IntoIterator<Item = VariableId>) -> Spec {
    let is_kept = with_whole_families(model, chosen.into_iter().collect());
    let kept = model.declared().filter(|id| is_kept[id.index()]);
    let mut entries: IndexSet<_> = kept
        .flat_map(|id| [model[id].entry, model[id].table.as_ref().map(|it| it.entry)])
        .flatten()
        .collect();
    for (id, entry) in
        model.spec.entries(Section::Assumptions).chain(model.spec.entries(Section::Assertions))
    {
        let mut mentioned = mentions(model, id, entry)
            .filter(|it| matches!(it.section, Section::Variables | Section::ModeClasses));
        if mentioned.all(|other| entries.contains(&other)) {
            entries.insert(id);
        }
    }
    let wanted = entries.len();
    add_declarations(model, &model.spec, &mut entries);
    let mut spec = model.spec.subset(entries.iter().copied());
    // A variable that is here only to declare a value has no table, so it can be no more than a type.
    for &id in entries
        .iter()
        .skip(wanted)
        .filter(|id| matches!(id.section, Section::Variables | Section::ModeClasses))
    {
        let (name, is_class) = (
            without_indices(&spec.text(id.name())).to_string(),
            id.section == Section::ModeClasses,
        );
        let definition = if is_class {
            format!("{{{}}}", spec.text(id.field(Field::Modes)))
        } else {
            spec.text(id.field(Field::Type))
        };
        spec.remove(&[id]);
        spec.push(Entry::new(
            format!("{name}_values"),
            Body::Type { definition, unit: String::new() },
        ));
    }
    promote_results(model, &is_kept, &mut spec);
    spec
}

/// For each variable, whether `chosen` depend on it. An entry is kept whole, so one member brings
/// the others, and all that they depend on.
fn with_whole_families(model: &Model, mut chosen: Vec<VariableId>) -> Vec<bool> {
    loop {
        let is_kept = model.related(chosen.iter().copied(), Direction::Sources);
        let kept = model.declared().filter(|id| is_kept[id.index()]);
        let entries: IndexSet<_> = kept.map(|id| model[id].entry).collect();
        chosen = model.declared().filter(|id| entries.contains(&model[*id].entry)).collect();
        if chosen.iter().all(|id| is_kept[id.index()]) {
            return is_kept;
        }
    }
}

/// Terms that nothing in the part reads are what the part is for, so they become its outputs.
fn promote_results(model: &Model, is_kept: &[bool], spec: &mut Spec) {
    let mut is_read = vec![false; is_kept.len()];
    for id in model.declared().filter(|id| is_kept[id.index()]) {
        model[id]
            .reads
            .iter()
            .filter(|read| read.variable != id)
            .for_each(|read| is_read[read.variable.index()] = true);
    }
    let read = model.declared().filter(|id| is_read[id.index()]);
    let read: IndexSet<_> = read.filter_map(|id| model[id].entry).collect();
    for entry in model.declared().filter_map(|id| model[id].entry).filter(|it| !read.contains(it)) {
        if let Some(Entry {
            body: Body::Variable { kind: kind @ VariableKind::Term, .. }, ..
        }) = spec.entry_mut(entry)
        {
            *kind = VariableKind::Controlled;
        }
    }
}

/// Adds the entries that declare the names in `entries`, and so on. `spec` gives their text, and
/// may be newer than `model`.
pub(super) fn add_declarations(model: &Model, spec: &Spec, entries: &mut IndexSet<EntryId>) {
    let mut next = 0;
    while let Some(&id) = entries.get_index(next) {
        next += 1;
        let mentioned: Vec<_> =
            spec.entry(id).into_iter().flat_map(|entry| mentions(model, id, entry)).collect();
        entries.extend(mentioned);
    }
}

/// The entries that declare the names in one entry. A value counts only if it is not among those
/// of a variable that the entry mentions, since it is then declared with that.
pub(super) fn mentions(model: &Model, id: EntryId, entry: &Entry) -> impl Iterator<Item = EntryId> {
    let (mut found, mut values, mut variables) = (Vec::new(), Vec::new(), Vec::new());
    for part in entry.parts() {
        let declares_values =
            matches!(part, Part::Field(Field::Modes | Field::Definition | Field::Type));
        for (name, _) in names_at(id.at(part), &entry.text(part)) {
            match (name.space, model.scope.symbol(&name.text)) {
                (Space::Types, _) => {
                    found.extend(model.scope.named_type(&name.text).map(|(entry, _)| *entry))
                }
                (Space::Values, Some(Symbol::Constant(entry) | Symbol::Function(entry))) => {
                    found.push(*entry)
                }
                (Space::Values, Some(Symbol::Family(entry))) => {
                    let first = model.scope.family(&name.text).and_then(|it| it.variables().next());
                    variables.extend(first.map(|first| &model[first]));
                    found.push(*entry);
                }
                (Space::Values, Some(Symbol::Variable(variable))) => {
                    variables.push(&model[*variable])
                }
                (Space::Values, Some(Symbol::Value(_, place))) if !declares_values => {
                    values.push((name.text, *place))
                }
                _ => {}
            }
        }
    }
    values.retain(|(name, _)| {
        !variables.iter().any(|it| {
            matches!(it.value_type, crate::model::Type::Enumeration(_))
                && it.value_type.read(name).is_some()
        })
    });
    found.extend(variables.iter().filter_map(|variable| variable.entry));
    found.extend(values.iter().filter_map(|(_, place)| place.entry()));
    found.into_iter()
}
