//! The order of a diagram's variables, on which its size depends.

use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;

use crate::model::{Bounds, Op, Term};
use crate::system::System;

/// The leaves of a system in blocks. Numbers that meet in a sum, a comparison or an assignment
/// share a block, within which their bits are interleaved.
pub fn blocks(system: &System) -> Vec<Vec<Term>> {
    let terms = &system.terms;
    let roots = system
        .goals
        .iter()
        .map(|goal| goal.step)
        .chain(system.registers.values().map(|it| it.next));
    let roots = roots
        .chain(system.constraints.iter().map(|it| it.term))
        .chain(system.registers.values().map(|it| it.now));
    let roots = roots
        .chain(system.cases.iter().filter_map(|it| it.value))
        .chain(system.choices.iter().map(|it| it.pick));

    // Depth first, so that what one table reads stays together.
    let (mut is_seen, mut leaves) = (vec![false; terms.count()], Vec::new());
    let mut related = UnionFind::<usize>::new(terms.count());
    let is_number = |term: &Term| {
        !Bounds::TRUTH.covers(terms.bounds(*term)) && terms.as_constant(*term).is_none()
    };
    let mut pending: Vec<_> = roots.rev().collect();
    while let Some(term) = pending.pop() {
        if std::mem::replace(&mut is_seen[term.index()], true) {
            continue;
        }
        let numbers: Vec<_> =
            terms.operands(term).iter().chain([&term]).copied().filter(is_number).collect();
        numbers.windows(2).for_each(|pair| drop(related.union(pair[0].index(), pair[1].index())));
        leaves.extend(matches!(terms.op(term), Op::Old(_) | Op::Free(_)).then_some(term));
        pending.extend(terms.operands(term).iter().rev());
    }
    for register in system.registers.values().filter(|register| is_number(&register.next)) {
        related.union(register.now.index(), register.next.index());
    }
    let mut blocks = IndexMap::<usize, Vec<Term>>::new();
    leaves
        .into_iter()
        .for_each(|leaf| blocks.entry(related.find(leaf.index())).or_default().push(leaf));
    let mut blocks: Vec<_> = blocks.into_values().collect();
    // Modes decide which arithmetic applies, so they go above it.
    blocks.sort_by_key(|block| block.iter().any(|leaf| terms.bounds(*leaf).count() > 64));
    blocks
}
