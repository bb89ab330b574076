//! Enumeration expressions. Types share value names, so a name has no position until it is
//! known which enumeration it is compared within.

use std::sync::Arc;

use crate::model::tree::{Form, NodeType, Tree};
use crate::model::{Enumeration, Scope, Symbol};

/// A value that `tree` may have and that `values` lacks.
pub fn stranger_to<'a>(tree: &'a Tree, values: &Arc<Enumeration>) -> Option<&'a str> {
    match (&tree.form, &tree.node_type) {
        (Form::Value(name), _) if values.contains(name) => None,
        (Form::Value(name), _) => Some(name),
        (_, NodeType::Choice(Some(own))) if tree.is_stored() && Arc::ptr_eq(own, values) => None,
        (_, NodeType::Choice(Some(own))) if tree.is_stored() => {
            own.iter().find(|name| !values.contains(*name)).map(|name| &**name)
        }
        _ => branches(tree).iter().find_map(|branch| stranger_to(branch, values)),
    }
}

/// A declared enumeration that holds every value of both; a variable's own, if that will do.
pub fn shared(a: &Tree, b: &Tree, scope: &Scope) -> Option<Arc<Enumeration>> {
    let holds_both = |values: &&Arc<Enumeration>| {
        stranger_to(a, values).is_none() && stranger_to(b, values).is_none()
    };
    let mut own = [a, b].into_iter().filter_map(|side| match &side.node_type {
        NodeType::Choice(values) => values.as_ref(),
        _ => None,
    });
    if let Some(values) = own.find(holds_both) {
        return Some(values.clone());
    }
    let Some(Symbol::Value(holders, _)) = scope.symbol(some_value(a)) else { return None };
    holders.iter().find(holds_both).cloned()
}

/// `tree` as a value of `values`, which must hold all that it can be.
pub fn settled(mut tree: Tree, values: &Arc<Enumeration>) -> Tree {
    if matches!(&tree.node_type, NodeType::Choice(Some(own)) if Arc::ptr_eq(own, values)) {
        return tree;
    }
    let node_type = NodeType::Choice(Some(values.clone()));
    if tree.is_stored() {
        let span = tree.span;
        return Tree::new(Form::Recode, [tree], node_type, span);
    }
    let first_branch = tree.operands.len() - branches(&tree).len();
    let node = tree.node_mut();
    node.node_type = node_type;
    if node.form != Form::Recode {
        for branch in &mut node.operands[first_branch..] {
            *branch = settled(branch.clone(), values);
        }
    }
    tree
}

/// The operands from which the value may come.
fn branches(tree: &Tree) -> &[Tree] {
    if tree.form == Form::If { &tree.operands[1..] } else { &tree.operands }
}

fn some_value(tree: &Tree) -> &str {
    match (&tree.form, &tree.node_type) {
        (Form::Value(name), _) => name,
        (_, NodeType::Choice(Some(own))) if tree.is_stored() => &own[0],
        _ => some_value(&branches(tree)[0]),
    }
}
