//! The order of a diagram's variables, on which its size depends.

use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::circuit::Blaster;
use crate::model::{Bounds, Term, Terms};

/// Numbers each input bit of the leaves below `roots`, which `blaster` has turned into gates. Only
/// even numbers are used, which leaves room for next values. `tied` pairs are as good as compared.
pub fn variables(
    terms: &Terms,
    roots: &[Term],
    tied: &[[Term; 2]],
    blaster: &Blaster,
) -> FxHashMap<usize, u32> {
    let mut variables = FxHashMap::default();
    for block in blocks(terms, roots, tied, blaster) {
        let words: Vec<_> = block.iter().filter_map(|leaf| blaster.known(*leaf)).collect();
        for position in (0..words.iter().map(|word| word.len()).max().unwrap_or(0)).rev() {
            for bit in
                words.iter().filter_map(|word| word.get(position)).filter(|bit| !bit.is_constant())
            {
                variables.insert(bit.node(), 2 * variables.len() as u32);
            }
        }
    }
    variables
}

/// Numbers that meet in a sum, a comparison or an assignment share a block, within which their
/// bits are interleaved.
fn blocks(terms: &Terms, roots: &[Term], tied: &[[Term; 2]], blaster: &Blaster) -> Vec<Vec<Term>> {
    let is_leaf: FxHashSet<_> = blaster.leaves.iter().map(|(leaf, _)| *leaf).collect();
    // Depth first, so that what one table reads stays together.
    let mut is_seen = vec![false; terms.count()];
    let mut leaves = Vec::<Term>::new();
    let mut related = UnionFind::<usize>::new(terms.count());
    let is_number = |term: &Term| {
        !Bounds::BIT.covers(terms.bounds(*term)) && terms.as_constant(*term).is_none()
    };
    let mut pending: Vec<_> = roots.iter().rev().copied().collect();
    while let Some(term) = pending.pop() {
        if std::mem::replace(&mut is_seen[term.index()], true) {
            continue;
        }
        let numbers: Vec<_> =
            terms.operands(term).iter().chain([&term]).copied().filter(is_number).collect();
        for pair in numbers.windows(2) {
            related.union(pair[0].index(), pair[1].index());
        }
        leaves.extend(is_leaf.get(&term));
        pending.extend(terms.operands(term).iter().rev());
    }
    for [a, b] in tied.iter().filter(|pair| pair.iter().all(is_number)) {
        related.union(a.index(), b.index());
    }
    let mut blocks = IndexMap::<usize, Vec<Term>>::new();
    for leaf in leaves {
        blocks.entry(related.find(leaf.index())).or_default().push(leaf);
    }
    let mut blocks: Vec<_> = blocks.into_values().collect();
    // Modes decide which arithmetic applies, so they go above it.
    blocks.sort_by_key(|block| block.iter().any(|leaf| terms.bounds(*leaf).count() > Bounds::WIDE));
    blocks
}
