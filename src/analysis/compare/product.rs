//! Two specifications as one, driven by the same inputs.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Fingerprints;
use crate::model::references::{Name, Space, names_at};
use crate::model::{self, Model, Role, Symbol, Type, VariableId};
use crate::sim::Machine;
use crate::spec::{
    Body, Entry, EntryId, Field, Part, Row, Section, Spec, Statement, StatementKind, Table,
    TableKind, VariableKind,
};

#[derive(Clone, PartialEq)]
pub enum Coupling {
    /// The new version reads the *old* version's variables, apart from these, which are known to
    /// go their own way. If no other ever disagrees with its counterpart when read like that, then
    /// by induction none does when it is run alone.
    Shadow { apart: FxHashSet<VariableId> },
    /// Each version reads its own variables, apart from those that nothing changed can affect.
    Full,
}

pub struct Product {
    pub spec: Spec,
    /// The pairs that must be shown to agree: a variable of the old version, and its twin's name.
    pub twins: Vec<(VariableId, String)>,
}

pub fn product(
    old: &Machine,
    new: &Machine,
    prints: &[Fingerprints; 2],
    coupling: &Coupling,
) -> Product {
    let mut suffix = String::from("_new");
    while [old, new].iter().any(|it| {
        it.spec.all_entries().any(|(_, entry)| entry.name.contains(&suffix))
            || it.scope.symbols().any(|(name, _)| name.contains(&suffix))
    }) {
        suffix.push('_');
    }
    let counterpart = |id: VariableId| {
        old.variable(&new[id].name)
            .filter(|it| same_type(&old[*it].value_type, &new[id].value_type))
    };
    let is_apart = |id: VariableId| match coupling {
        Coupling::Shadow { apart } => apart.contains(&id) || counterpart(id).is_none(),
        Coupling::Full => true,
    };
    let can_be_shared = |id: VariableId| {
        counterpart(id).is_some_and(|twin| match (new[id].role, coupling) {
            (Role::Monitored, _) => {
                old[twin].role == Role::Monitored
                    && old[twin].initial.map(|it| old[twin].spell(it))
                        == new[id].initial.map(|it| new[id].spell(it))
            }
            _ if old[twin].value_type != new[id].value_type => false,
            (_, Coupling::Shadow { .. }) => {
                prints[0].definition(twin) == prints[1].definition(id)
                    && !is_apart(id)
                    && !new[id].reads.iter().any(|read| is_apart(read.variable))
            }
            (_, Coupling::Full) => prints[0].variable(twin) == prints[1].variable(id),
        })
    };
    let shared: FxHashSet<_> = new.declared().filter(|id| can_be_shared(*id)).collect();
    let is_shared = |id: VariableId| shared.contains(&id);
    // What a name of the new version becomes where it is read.
    let renamed = |name: &Name| match (name.space, new.scope.symbol(&name.text)) {
        (Space::Types, _) => new.scope.named_type(&name.text).is_some(),
        (Space::Values, Some(Symbol::Variable(id))) => !is_shared(*id) && is_apart(*id),
        (Space::Values, symbol) => matches!(symbol, Some(Symbol::Constant(_))),
        (Space::Statement(_), _) => true,
    };
    let (mut spec, new_spec) = (with_plain_blanks(old), with_plain_blanks(new));
    let is_idle = |entry: &Entry| {
        entry.section() == Section::Assertions
            || entry
                .statement()
                .is_some_and(|it| !it.enabled || it.kind != StatementKind::Invariant)
    };
    spec.remove(
        &old.spec
            .all_entries()
            .filter(|(_, entry)| is_idle(entry))
            .map(|(id, _)| id)
            .collect::<Vec<_>>(),
    );
    let owners: FxHashMap<EntryId, VariableId> = new
        .declared()
        .flat_map(|id| {
            [new[id].entry, new[id].table.as_ref().map(|it| it.entry)]
                .into_iter()
                .flatten()
                .map(move |entry| (entry, id))
        })
        .collect();
    let old_limits: Vec<_> =
        old.constraints().map(|it| prints[0].local(old, it.predicate)).collect();
    let is_repeated = |limit: &model::Statement| {
        prints[0].same_environment(&prints[1])
            && old_limits.contains(&prints[1].local(new, limit.predicate))
    };
    // In a shadow it would read the old version's values, and so could forbid the very step on
    // which the two first differ. Leaving it out only adds steps.
    let could_hide_a_difference = |limit: &model::Statement| {
        *coupling != Coupling::Full
            && new
                .influence([limit.predicate.term])
                .0
                .into_iter()
                .any(|id| new[id].clock.is_none() && !is_shared(id))
    };
    let left_out = new.constraints().filter(|it| is_repeated(it) || could_hide_a_difference(it));
    let left_out: Vec<_> = left_out.map(|it| it.entry).collect();
    for (id, entry) in
        new_spec.all_entries().filter(|(id, entry)| !is_idle(entry) && !left_out.contains(id))
    {
        if owners.get(&id).is_some_and(|owner| is_shared(*owner)) {
            continue;
        }
        let mut copy = entry.clone();
        for part in entry.parts().into_iter().filter(|part| *part != Part::Field(Field::Name)) {
            let mut text = entry.text(part);
            let spans: Vec<_> = names_at(id.at(part), &text)
                .into_iter()
                .filter(|(name, _)| renamed(name))
                .collect();
            if !spans.is_empty() {
                spans.iter().rev().for_each(|(_, span)| text.insert_str(span.range().end, &suffix));
                copy.set_text(part, &text);
            }
        }
        copy.name = format!("{}{suffix}", entry.name.trim());
        match owners.get(&id).filter(|owner| new[**owner].role == Role::Monitored) {
            Some(&input) => {
                let leader = counterpart(input).filter(|it| old[*it].role == Role::Monitored);
                tie_input(&mut spec, copy, leader.map(|it| &*old[it].name))
            }
            None => {
                spec.push(copy);
            }
        }
    }
    if new.is_timed() && !old.is_timed() {
        spec.header_mut().time_unit.clone_from(&new.spec.header().time_unit);
        assume(&mut spec, format!("still{suffix}"), "NOT @C(time)".into());
    }
    let twins = new
        .declared()
        .filter(|id| !is_shared(*id))
        .filter_map(|id| Some((counterpart(id)?, id)))
        .filter(|(twin, id)| !is_apart(*id) || old[*twin].role == Role::Controlled)
        .map(|(twin, id)| (twin, format!("{}{suffix}", new[id].name)));
    Product { spec, twins: twins.collect() }
}

/// An `X` marks a cell that never holds only until the other version brings in that name.
fn with_plain_blanks(model: &Model) -> Spec {
    let mut spec = model.spec.clone();
    for (id, entry) in model.spec.all_entries() {
        for part in entry.parts().into_iter().filter(|part| matches!(part, Part::Cell { .. })) {
            let text = entry.text(part);
            if text.trim() == "X" && model.never_holds(&text) {
                spec.set_text(id.at(part), "");
            }
        }
    }
    spec
}

/// An input of the new version alone never moves, since no scenario for both can name it. One that
/// merely starts elsewhere follows the old version's from its first move, which must move both.
fn tie_input(spec: &mut Spec, mut input: Entry, leader: Option<&str>) {
    let name = input.name.clone();
    let (Some(leader), Body::Variable { kind, .. }) = (leader, &mut input.body) else {
        spec.push(input);
        return assume(spec, format!("still_{name}"), format!("NOT @C({name})"));
    };
    *kind = VariableKind::Term;
    spec.push(input);
    let rows = vec![Row { cells: vec![format!("@C({leader})")], ..Row::default() }];
    spec.push(Entry::new(
        &name,
        Body::Table(Table {
            values: vec![format!("{leader}'")],
            rows,
            ..Table::new(TableKind::Event)
        }),
    ));
    assume(spec, format!("moves_{name}"), format!("@C({leader}) => @C({name})"));
}

fn assume(spec: &mut Spec, name: String, formula: String) {
    spec.push(Entry::new(
        name,
        Body::Assumption(Statement { kind: StatementKind::Invariant, formula, enabled: true }),
    ));
}

/// The order of an enumeration's values means nothing.
pub fn same_type(a: &Type, b: &Type) -> bool {
    match (a, b) {
        (Type::Enumeration(a), Type::Enumeration(b)) => {
            a.len() == b.len() && a.iter().all(|value| b.contains(value))
        }
        _ => a == b,
    }
}

/// Why no scenario or output of `old` can be set beside one of `new`, if so.
pub fn obstacle(old: &Model, new: &Model) -> Option<String> {
    if old.is_timed() && old.spec.header().time_unit.trim() != new.spec.header().time_unit.trim() {
        return Some(
            if new.is_timed() { "the time unit has changed" } else { "time has been removed" }
                .into(),
        );
    }
    old.with_role(Role::Monitored).chain(old.with_role(Role::Controlled)).find_map(|id| {
        let (before, after) = (&old[id], new.variable(&old[id].name).map(|id| &new[id]));
        let change = match after.filter(|after| after.role == before.role) {
            None => "has been removed",
            Some(after) if !same_type(&before.value_type, &after.value_type) => "has another type",
            Some(_) => return None,
        };
        Some(format!("the {} `{}` {change}", before.role.noun(), before.name))
    })
}
