//! Splits terms by which input moves. Only one does, so most of each term collapses.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Free, Transitions};
use crate::model::{Op, Operands, Term, Terms};
use crate::work::Control;

/// Where every input affects a wide formula, or many formulas, the split grows with their product.
/// It is given up at about this size, and the engines that take a step whole are left to it.
const MOST_BYTES: usize = 256 << 20;
/// What a term takes besides its operands, with its place in the table of terms.
const BYTES_PER_TERM: usize = 96;

/// Some terms, each as it is under each case.
pub struct Split {
    /// Each term when no input of the slice moves.
    pub at_rest: Vec<Term>,
    /// For each case, the positions of the terms that differ from that, and what they become.
    pub moved: Vec<Vec<(usize, Term)>>,
}

impl Split {
    /// Takes time in proportion to what each input can affect, not to the size of the system.
    /// `None` if it is stopped, or grows too large.
    pub fn new(transitions: &mut Transitions, roots: &[Term], control: &Control) -> Option<Split> {
        let terms = &mut transitions.terms;
        let count = terms.count();
        let mut is_needed = vec![false; count];
        for root in roots.iter() {
            is_needed[root.index()] = true;
        }
        let all: Vec<Term> = terms.all().collect();
        for &term in all.iter().rev() {
            if is_needed[term.index()] {
                for operand in terms.operands(term).iter() {
                    is_needed[operand.index()] = true;
                }
            }
        }

        // `current` holds every term at rest, except while one case is being worked out.
        let mut current = all.clone();
        let mut moves = vec![false; count];
        let mut uses = Vec::new();
        for &term in all.iter().filter(|term| is_needed[term.index()]) {
            if let Op::Free(number) = terms.op(term) {
                moves[term.index()] = matches!(Free::from(number), Free::Selected(_));
                current[term.index()] = if moves[term.index()] { Term::FALSE } else { term };
                continue;
            }
            let before = uses.len();
            uses.extend(
                terms.operands(term).iter().filter(|it| moves[it.index()]).map(|it| (*it, term)),
            );
            if uses.len() > before {
                moves[term.index()] = true;
                let operands: Operands =
                    terms.operands(term).iter().map(|it| current[it.index()]).collect();
                current[term.index()] = terms.make(terms.op(term), operands);
            }
        }
        let users = Lookup::new(count, uses);
        let positions = Lookup::new(count, roots.iter().copied().zip(0..).collect());
        let at_rest = roots.iter().map(|root| current[root.index()]).collect();

        let mut pending = BinaryHeap::new();
        let mut undo = Vec::new();
        let mut queued_for = vec![usize::MAX; count];
        let mut moved_by_case = Vec::new();
        let mut bytes = 0;
        for (index, case) in transitions.cases.iter().enumerate() {
            if bytes > MOST_BYTES || control.is_over() {
                return None;
            }
            let terms_before = terms.count();
            pending.push(Reverse(case.selected));
            while let Some(Reverse(term)) = pending.pop() {
                let operands: Operands =
                    terms.operands(term).iter().map(|it| current[it.index()]).collect();
                let result = if term == case.selected {
                    Term::TRUE
                } else {
                    remake(terms, terms.op(term), operands)
                };
                if result == current[term.index()] {
                    continue;
                }
                if result.index() >= terms_before {
                    bytes += BYTES_PER_TERM + size_of_val(terms.operands(result));
                }
                undo.push((term, std::mem::replace(&mut current[term.index()], result)));
                for &user in users.get(term) {
                    if queued_for[user.index()] != index {
                        queued_for[user.index()] = index;
                        pending.push(Reverse(user));
                    }
                }
            }
            let mut moved = Vec::new();
            for (term, resting) in undo.drain(..) {
                let result = std::mem::replace(&mut current[term.index()], resting);
                moved.extend(positions.get(term).iter().map(|position| (*position, result)));
            }
            moved.sort_unstable();
            bytes += size_of_val(&moved[..]);
            moved_by_case.push(moved);
        }
        Some(Split { moved: moved_by_case, at_rest })
    }

    /// Each position, with each term that it can be.
    pub fn terms(&self) -> impl Iterator<Item = (usize, Term)> {
        self.at_rest.iter().copied().enumerate().chain(self.moved.iter().flatten().copied())
    }

    /// The term at `position` under `case`.
    pub fn under(&self, case: usize, position: usize) -> Term {
        let moved = &self.moved[case];
        moved
            .binary_search_by_key(&position, |it| it.0)
            .map_or(self.at_rest[position], |index| moved[index].1)
    }
}

/// Longer chains of transitions are left whole, or each mode would cost as much as all.
const MOST_BRANCHES: usize = 8;
/// A row names its modes near the top of its condition.
const DEEPEST_LOOK: usize = 3;

/// As [`Terms::make`], but asks "is the new mode `k`?" of each transition in turn. Most inputs can
/// neither enter nor leave `k`, and the answer is then the old one, which ends the cone there.
fn remake(terms: &mut Terms, op: Op, operands: Operands) -> Term {
    let (Op::Equal, &[mut rest, wanted]) = (op, &operands[..]) else {
        return terms.make(op, operands);
    };
    let mut branches = smallvec::SmallVec::<[_; MOST_BRANCHES]>::new();
    loop {
        rest = match (terms.op(rest), terms.operands(rest)) {
            (Op::Narrow(_), &[inner]) => inner,
            (Op::If, &[condition, value, otherwise]) if terms.as_constant(value).is_some() => {
                branches.push((condition, value));
                otherwise
            }
            _ => break,
        };
    }
    if branches.len() > MOST_BRANCHES || terms.as_constant(wanted).is_none() {
        return terms.make(op, operands);
    }
    let as_before = terms.equal(rest, wanted);
    branches.into_iter().rfold(as_before, |otherwise, (condition, value)| match value == wanted {
        true => terms.or([condition, otherwise]),
        false
            if excludes(terms, condition, [rest, wanted], DEEPEST_LOOK)
                && otherwise == as_before =>
        {
            otherwise
        }
        false => terms.and_not(otherwise, condition),
    })
}

/// Whether `condition` plainly requires `subject` to have another value than the constant.
fn excludes(terms: &Terms, condition: Term, [subject, value]: [Term; 2], depth: usize) -> bool {
    let within = |part: &Term| excludes(terms, *part, [subject, value], depth - 1);
    match (terms.op(condition), terms.operands(condition)) {
        (Op::Equal, &[left, right]) => {
            left == subject && right != value && terms.as_constant(right).is_some()
        }
        // A number with two values is only ever asked whether it is 1.
        (Op::Not, &[inner]) => {
            terms.op(inner) == Op::Equal && terms.operands(inner) == [subject, value]
        }
        (Op::And, parts) => depth > 0 && parts.iter().any(within),
        (Op::Or, parts) => depth > 0 && parts.iter().all(within),
        _ => false,
    }
}

/// A list of values for each term, stored end to end.
struct Lookup<T> {
    starts: Vec<u32>,
    values: Vec<T>,
}

impl<T: Copy> Lookup<T> {
    fn new(count: usize, pairs: Vec<(Term, T)>) -> Self {
        let mut starts = vec![0; count + 2];
        for (term, _) in pairs.iter() {
            starts[term.index() + 2] += 1;
        }
        for index in 2..starts.len() {
            starts[index] += starts[index - 1];
        }
        let mut values: Vec<T> = pairs.iter().map(|(_, value)| *value).collect();
        for (term, value) in pairs {
            values[starts[term.index() + 1] as usize] = value;
            starts[term.index() + 1] += 1;
        }
        Lookup { starts, values }
    }

    fn get(&self, term: Term) -> &[T] {
        &self.values[self.starts[term.index()] as usize..self.starts[term.index() + 1] as usize]
    }
}
