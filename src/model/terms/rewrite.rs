//! Substitution, within one collection of terms or from one to another.

use rustc_hash::FxHashMap;

use super::{Domain, Op, Operands, Term, Terms};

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
    pub fn apply(
        &mut self,
        source: Option<&Terms>,
        target: &mut Terms,
        root: Term,
        mut replace: impl FnMut(&mut Terms, Op) -> Option<Term>,
    ) -> Term {
        self.substitute(source, target, root, |terms, op, _| replace(terms, op))
    }

    /// Turns a term that reads one state into one that reads the new state.
    pub fn prime(&mut self, terms: &mut Terms, term: Term) -> Term {
        self.substitute(None, terms, term, |terms, op, domain| match op {
            Op::Old(id) => Some(terms.leaf(Op::New(id), domain)),
            _ => None,
        })
    }

    /// It keeps its own stack, since a chain of tables nests to any depth.
    fn substitute(
        &mut self,
        source: Option<&Terms>,
        target: &mut Terms,
        root: Term,
        mut replace: impl FnMut(&mut Terms, Op, Domain) -> Option<Term>,
    ) -> Term {
        let mut pending: smallvec::SmallVec<[(Term, bool); 32]> =
            smallvec::smallvec![(root, false)];
        while let Some((term, operands_done)) = pending.pop() {
            let from = source.unwrap_or(target);
            let (op, operands) = (from.op(term), from.operands(term));
            let domain = from.domain(term);
            let result = if operands_done {
                let rewritten: Operands = operands.iter().map(|it| self.done[it]).collect();
                if source.is_none() && rewritten[..] == *operands {
                    term
                } else {
                    target.make(op, rewritten)
                }
            } else if self.done.contains_key(&term) {
                continue;
            } else if let Some(replacement) = replace(target, op, domain) {
                replacement
            } else {
                let from = source.unwrap_or(target);
                if !from.operands(term).is_empty() {
                    pending.push((term, true));
                    pending.extend(from.operands(term).iter().rev().map(|it| (*it, false)));
                    continue;
                }
                target.leaf(op, domain)
            };
            self.done.insert(term, result);
        }
        self.done[&root]
    }
}

impl Terms {
    /// `term`, as read over a step in which nothing changes and no time passes.
    pub fn at_rest(&mut self, term: Term) -> Term {
        Rewrite::default().substitute(None, self, term, resting)
    }

    /// Whether `term` plainly holds over a step that moves nothing that it reads.
    pub fn holds_at_rest(&self, term: Term) -> bool {
        let scratch = &mut Terms::default();
        Rewrite::default().substitute(Some(self), scratch, term, resting) == Term::TRUE
    }
}

fn resting(terms: &mut Terms, op: Op, domain: Domain) -> Option<Term> {
    match op {
        Op::New(id) | Op::Reached(id) => Some(terms.leaf(Op::Old(id), domain)),
        Op::Elapsed => Some(Term::ZERO),
        _ => None,
    }
}
