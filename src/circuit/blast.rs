//! Terms as words of bits.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::words::{self, Word, sign};
use super::{Aig, Bit};
use crate::model::{Bounds, Op, Term, Terms};

/// Turns terms into gates on demand. A word is right as long as every leaf is within its bounds.
#[derive(Clone, Default)]
pub struct Blaster {
    pub aig: Aig,
    /// The leaves met so far, in order, each with whether its value is within its bounds.
    pub leaves: Vec<(Term, Bit)>,
    words: FxHashMap<Term, Word>,
}

impl Blaster {
    /// Fixes a truth-valued leaf.
    pub fn define(&mut self, leaf: Term, bit: Bit) {
        self.words.insert(leaf, smallvec![bit, Bit::FALSE]);
    }

    /// The word of a term that has been turned into gates already.
    pub fn known(&self, term: Term) -> Option<&Word> {
        self.words.get(&term)
    }

    /// The terms that have been turned into gates.
    pub fn terms(&self) -> impl Iterator<Item = Term> {
        self.words.keys().copied()
    }

    pub fn bit(&mut self, terms: &Terms, term: Term) -> Bit {
        self.word(terms, term)[0]
    }

    pub fn word(&mut self, terms: &Terms, root: Term) -> Word {
        let mut pending: SmallVec<[Term; 32]> = smallvec![root];
        while let Some(&term) = pending.last() {
            if self.words.contains_key(&term) {
                pending.pop();
                continue;
            }
            let waiting = pending.len();
            let operands =
                terms.operands(term).iter().map(|operand| summand(terms, term, *operand).0);
            pending.extend(operands.rev().filter(|operand| !self.words.contains_key(operand)));
            if pending.len() == waiting {
                let word = words::fitted(&self.gates(terms, term), terms.bounds(term));
                self.words.insert(term, word);
            }
        }
        self.words[&root].clone()
    }

    fn gates(&mut self, terms: &Terms, term: Term) -> Word {
        let aig = &mut self.aig;
        let words = &self.words;
        let operands = terms.operands(term);
        let operand = |index: usize| &words[&operands[index]];
        let bits = operands.iter().map(|operand| words[operand][0]);
        let width = terms.bounds(term).width();
        match terms.op(term) {
            Op::Truth(truth) => smallvec![Bit::from(truth)],
            Op::Constant(value) => words::constant(value),
            Op::Old(_) | Op::New(_) | Op::Elapsed | Op::Reached(_) | Op::Cap(_) | Op::Free(_) => {
                let (word, is_within) = aig.free_word(terms.bounds(term));
                self.leaves.push((term, is_within));
                word
            }
            Op::Not => smallvec![!operand(0)[0]],
            Op::And => smallvec![aig.all(bits)],
            Op::Or => smallvec![aig.any(bits)],
            Op::Equal => smallvec![aig.equals(operand(0), operand(1))],
            Op::AtMost => smallvec![aig.at_most(operand(0), operand(1))],
            Op::If => aig.choose_word(operand(0)[0], operand(1), operand(2), width),
            Op::Narrow(_) => operand(0).clone(),
            Op::Negate => aig.negate_if(operand(0), Bit::TRUE),
            Op::Abs => magnitude(aig, operand(0)),
            Op::Multiply => aig.multiply(operand(0), operand(1), width),
            op @ (Op::Min | Op::Max) => {
                let first_wins = aig.at_most(operand(0), operand(1)).negated_if(op == Op::Max);
                aig.choose_word(first_wins, operand(0), operand(1), width)
            }
            Op::Add => {
                let mut parts: Vec<_> = operands
                    .iter()
                    .map(|it| (summand(terms, term, *it), terms.bounds(*it)))
                    .collect();
                parts.sort_by_key(|((_, is_subtracted), _)| *is_subtracted);
                let mut so_far = Bounds::exactly(0);
                parts.iter().fold(words::constant(0), |sum, ((part, is_subtracted), bounds)| {
                    so_far = Bounds::of(Op::Add, &[so_far, *bounds]);
                    if so_far.width() > width || so_far.reaches_limit() {
                        // Bits above the result's own cannot affect it.
                        so_far = Bounds::new(-i64::MAX, i64::MAX);
                        return aig.add(&sum, &words[part], Bit::from(*is_subtracted), width);
                    }
                    let sum =
                        aig.add(&sum, &words[part], Bit::from(*is_subtracted), so_far.width());
                    words::fitted(&sum, so_far)
                })
            }
            op @ (Op::Divide | Op::Modulo | Op::Round) => {
                let mut dividend = magnitude(aig, operand(0));
                let divisor = magnitude(aig, operand(1));
                if op == Op::Round {
                    dividend = aig.add(
                        &dividend,
                        &divisor[1..],
                        Bit::FALSE,
                        dividend.len().max(divisor.len()) + 1,
                    );
                }
                let (quotient, remainder) = aig.divide(&dividend, &divisor);
                if op == Op::Modulo {
                    return aig.negate_if(&remainder, sign(operand(0)));
                }
                let is_negative = aig.xor(sign(operand(0)), sign(operand(1)));
                aig.negate_if(&quotient, is_negative)
            }
        }
    }
}

fn magnitude(aig: &mut Aig, word: &Word) -> Word {
    let mut magnitude = aig.negate_if(word, sign(word));
    let last = magnitude.len() - 1;
    magnitude[last] = Bit::FALSE;
    magnitude
}

/// A negated operand of a sum is subtracted, which saves an adder.
fn summand(terms: &Terms, parent: Term, operand: Term) -> (Term, bool) {
    match (terms.op(parent), terms.op(operand)) {
        (Op::Add, Op::Negate) => (terms.operands(operand)[0], true),
        _ => (operand, false),
    }
}
