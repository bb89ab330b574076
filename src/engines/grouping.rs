//! Divides goals among slices.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Board;
use super::task::Level;
use crate::model::{Predicate, Term, Terms, VariableId};

/// When a goal joins a group of others.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Joining {
    /// When that saves work for a method that costs the square of its slice, as a walk does: the
    /// gates times the inputs.
    IfCheaper,
    /// When the two slices are much the same, so that no goal's search grows by much.
    IfAlike,
    Never,
}

#[derive(Default)]
struct Group {
    variables: FxHashSet<VariableId>,
    goals: Vec<usize>,
    /// Terms that are known to read only those variables.
    covered: FxHashSet<Term>,
}

impl Group {
    /// Whether it has every variable that `root` reads. The goals of one cell share most of their
    /// terms, and each is looked at once.
    fn covers(&mut self, terms: &Terms, root: Term) -> bool {
        if self.covered.contains(&root) {
            return true;
        }
        let is_covered = terms.op(root).variable().is_none_or(|id| self.variables.contains(&id))
            && terms.operands(root).iter().all(|operand| self.covers(terms, *operand));
        if is_covered {
            self.covered.insert(root);
        }
        is_covered
    }
}

/// The groups, largest slices first. A goal on whole runs is always alone.
pub(super) fn groups(
    board: &Board,
    level: Level,
    goals: &[usize],
    joining: Joining,
) -> Vec<Vec<usize>> {
    let terms = &board.system().terms;
    let mut groups = Vec::<Group>::new();
    let mut groups_with = FxHashMap::<VariableId, Vec<usize>>::default();
    let mut sized = Vec::new();
    let mut last_holder = None::<usize>;
    for &goal in goals {
        if board.control.is_over() {
            break;
        }
        let predicate = board.question.goals[goal].predicate();
        if let (Some(Predicate { term, .. }), Joining::IfCheaper) = (predicate, joining) {
            if !last_holder.is_some_and(|group| groups[group].covers(terms, term)) {
                last_holder = holder(&groups, &groups_with, &terms.variables([term]));
            }
            if let Some(group) = last_holder {
                groups[group].goals.push(goal);
                continue;
            }
        }
        let variables = level.slice(board, &[goal]).variables;
        if predicate.is_none() || joining == Joining::Never {
            sized.push((variables.len(), vec![goal]));
            continue;
        }
        let mut shared = FxHashMap::<usize, usize>::default();
        for group in variables.iter().filter_map(|id| groups_with.get(id)).flatten() {
            *shared.entry(*group).or_default() += 1;
        }
        let gains = shared.into_iter().filter_map(|(group, shared)| {
            Some((joining.gain(groups[group].variables.len(), variables.len(), shared)?, group))
        });
        let group = gains.max().map_or(groups.len(), |(_, group)| group);
        if group == groups.len() {
            groups.push(Group::default());
        }
        groups[group].goals.push(goal);
        for id in variables {
            if groups[group].variables.insert(id) {
                groups_with.entry(id).or_default().push(group);
            }
        }
    }
    sized.extend(groups.into_iter().map(|group| (group.variables.len(), group.goals)));
    sized.sort_by_key(|(size, _)| Reverse(*size));
    sized.into_iter().map(|(_, goals)| goals).collect()
}

/// A group that has all of `variables`, and so all that they rest on.
fn holder(
    groups: &[Group],
    groups_with: &FxHashMap<VariableId, Vec<usize>>,
    variables: &[VariableId],
) -> Option<usize> {
    let holders = variables.iter().map(|id| groups_with.get(id).map_or(&[][..], Vec::as_slice));
    let rarest = holders.min_by_key(|holders| holders.len())?;
    rarest.iter().copied().find(|it| variables.iter().all(|id| groups[*it].variables.contains(id)))
}

impl Joining {
    /// How good it is to join two slices of these sizes, if it is good at all.
    fn gain(self, first: usize, second: usize, shared: usize) -> Option<usize> {
        let union = first + second - shared;
        match self {
            Joining::IfCheaper => (first.pow(2) + second.pow(2)).checked_sub(union.pow(2)),
            // They must share two thirds of their union.
            Joining::IfAlike => (3 * shared).checked_sub(2 * union),
            Joining::Never => None,
        }
    }
}
