//! Which variables share a node of the dependency graph.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::model::{Model, Role, VariableId, without_types};
use crate::spec::EntryId;

/// Which part of the dependency graph to lay out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    pub only_new: bool,
    /// For each declared variable, whether to show it; all, if this is empty.
    pub shown: Vec<bool>,
    pub folded_sections: BTreeSet<String>,
    /// Every other family is one node.
    pub open_families: BTreeSet<EntryId>,
}

/// Why several variables are drawn as one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Fold {
    Section(String),
    Family(EntryId),
}

/// The variables of one node.
pub(super) struct Group {
    pub name: String,
    pub role: Role,
    pub variables: Vec<VariableId>,
    pub fold: Option<Fold>,
}

/// The groups, and for each declared variable the position of its own.
pub(super) fn groups(model: &Model, view: &View) -> (Vec<Group>, Vec<Option<usize>>) {
    let mut groups = Vec::<Group>::new();
    let mut group_of = vec![None; model.variables.len()];
    let mut folds = FxHashMap::default();
    for id in model.declared().filter(|id| view.shown.get(id.index()) != Some(&false)) {
        let variable = &model[id];
        let (name, fold) = match fold_of(model, view, id) {
            Some((name, fold)) => (name, Some(fold)),
            None => (variable.name.clone(), None),
        };
        let index =
            fold.clone().map_or(groups.len(), |fold| *folds.entry(fold).or_insert(groups.len()));
        if index == groups.len() {
            groups.push(Group { name, role: variable.role, variables: Vec::new(), fold });
        }
        let group = &mut groups[index];
        group.variables.push(id);
        if group.role != variable.role {
            group.role = Role::Term;
        }
        group_of[id.index()] = Some(index);
    }
    (groups, group_of)
}

fn fold_of(model: &Model, view: &View, variable: VariableId) -> Option<(String, Fold)> {
    let id = model[variable].entry?;
    let entry = model.spec.entry(id)?;
    let section = entry.notes.section.trim();
    if view.folded_sections.contains(section) {
        return Some((section.into(), Fold::Section(section.into())));
    }
    let name = entry.name.trim();
    (name != entry.bare_name() && !view.open_families.contains(&id))
        .then(|| (without_types(name), Fold::Family(id)))
}
