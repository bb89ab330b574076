//! Substitution, within one collection of terms or from one to another.

use rustc_hash::FxHashMap;

use super::{Op, Operands, Term, Terms};

/// One substitution, applied to any number of terms. Shared parts are rewritten once.
#[derive(Clone, Debug, Default)]
pub struct Rewrite {
    done: FxHashMap<Term, Term>,
}

impl Rewrite {
    /// Fixes what `term` becomes.
    pub fn set(&mut self, term: Term, result: Term) {
        self.done.insert(term, result);
    }

    /// Rewrites `root`, a term of `source` or, if that is `None`, of `target` itself.
    /// Where `replace` gives no term, a node is made again from its rewritten operands.
    ///
    /// It keeps its own stack, since a chain of tables nests to any depth.
    pub fn apply(
        &mut self,
        source: Option<&Terms>,
        target: &mut Terms,
        root: Term,
        mut replace: impl FnMut(&mut Terms, Op) -> Option<Term>,
    ) -> Term {
        let mut pending: smallvec::SmallVec<[(Term, bool); 32]> =
            smallvec::smallvec![(root, false)];
        while let Some((term, operands_done)) = pending.pop() {
            let from = source.unwrap_or(target);
            let (op, operands) = (from.op(term), from.operands(term));
            let result = if operands_done {
                let rewritten: Operands = operands.iter().map(|it| self.done[it]).collect();
                if source.is_none() && rewritten[..] == *operands {
                    term
                } else {
                    target.make(op, rewritten)
                }
            } else if self.done.contains_key(&term) {
                continue;
            } else if let Some(replacement) = replace(target, op) {
                replacement
            } else {
                let from = source.unwrap_or(target);
                if !from.operands(term).is_empty() {
                    pending.push((term, true));
                    pending.extend(from.operands(term).iter().rev().map(|it| (*it, false)));
                    continue;
                }
                let bounds = from.bounds(term);
                target.leaf(op, bounds)
            };
            self.done.insert(term, result);
        }
        self.done[&root]
    }
}
