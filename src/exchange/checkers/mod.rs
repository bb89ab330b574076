//! Exports for outside model checkers. Each has the same runs as the specification.

mod aiger;
mod printer;
mod promela;
mod smv;
mod temporal;

use indexmap::IndexMap;

pub use aiger::aiger;
pub use promela::promela;
pub use smv::smv;

use crate::model::{Table, VariableId};
use crate::sim::Machine;
use crate::spec::TableKind;

/// The condition tables whose values at the start follow from the open variables, in order.
pub(super) fn followers(machine: &Machine) -> IndexMap<VariableId, &Table> {
    let mut followers = IndexMap::new();
    for id in machine.order() {
        let varies = |read: &VariableId| machine[*read].is_open || followers.contains_key(read);
        if let Some(table) = machine[id].definition()
            && table.kind == TableKind::Condition
            && machine.program[id].triggers.changes.iter().any(varies)
        {
            followers.insert(id, table);
        }
    }
    followers
}

/// Text that is safe within a comment of any of these formats, and on one line.
pub(super) fn comment(text: &str) -> String {
    let is_plain = |it: char| it.is_alphanumeric() || " .,:;()'=<>!+_@{}[]".contains(it);
    text.chars()
        .take(200)
        .map(|it| if is_plain(it) { it } else { ' ' })
        .collect::<String>()
        .trim()
        .into()
}
