//! Acceleration: a loop that only counts is taken many times at once.
//!
//! If the last few steps of a walk, taken again, add the same to each register every time and every
//! comparison comes out as before, then they will go on doing so until some comparison tips. That
//! point is found by bisection. It is a guess, like all that the walks find, until it is replayed.

use std::cmp::Ordering;

use crate::model::{Evaluator, Sort, Term};
use crate::sim::MOST_STEPS;
use crate::system::{Frame, Transitions};

/// How far back a loop is looked for.
pub const LONGEST_LOOP: usize = 24;
/// A jump over fewer rounds than this is not worth making.
const FEWEST_ROUNDS: i64 = 8;

/// Some steps that are taken again and again.
pub struct Jump {
    pub round: Vec<Frame>,
    pub rounds: usize,
    pub end: Vec<i64>,
}

/// What taking a loop once does.
#[derive(PartialEq)]
struct Effect {
    changes: Vec<i64>,
    /// For each step, how each comparison of the counting registers came out.
    comparisons: Vec<Ordering>,
}

/// Looks for loops that move one register.
pub struct Accelerator<'a> {
    transitions: &'a Transitions,
    evaluator: Evaluator,
}

impl<'a> Accelerator<'a> {
    pub fn new(transitions: &'a Transitions) -> Self {
        Accelerator { transitions, evaluator: Evaluator::default() }
    }

    /// A jump from `state`, in which the steps `recent` have ended, that moves a register in the
    /// direction of `sign`.
    pub fn jump(
        &mut self,
        state: &[i64],
        recent: &[Frame],
        register: usize,
        sign: i64,
    ) -> Option<Jump> {
        let suffixes = (1..=recent.len()).map(|length| &recent[recent.len() - length..]);
        // Twice round brings each input that flips back to where it was.
        let mut rounds = suffixes.flat_map(|once| [once.to_vec(), [once, once].concat()]);
        let is_counting = |this: &mut Self, round: &[Frame]| {
            let Some(first) = this.effect(state, round, &[]) else { return false };
            let again =
                moved(state, &first.changes, 1).and_then(|next| this.effect(&next, round, &[]));
            first.changes[register].signum() == sign && again == Some(first)
        };
        let mut round = rounds.find(|round| is_counting(self, round))?;
        // A walk is full of needless moves, which would all be repeated. A flip and its undoing go together.
        for first in (0..round.len()).rev() {
            for second in (first..round.len()).rev() {
                if round.get(second).is_some_and(|frame| frame.case == round[first].case) {
                    let kept = (0..round.len()).filter(|it| *it != first && *it != second);
                    let shorter: Vec<_> = kept.map(|it| round[it].clone()).collect();
                    if is_counting(self, &shorter) {
                        round = shorter;
                    }
                }
            }
        }

        let changes = self.effect(state, &round, &[])?.changes;
        let comparisons = self.comparisons(&changes);
        let first = self.effect(state, &round, &comparisons)?;
        let (mut alike, mut unlike) = (0, (MOST_STEPS / round.len()) as i64);
        while alike + 1 < unlike {
            let middle = alike.midpoint(unlike);
            let later = moved(state, &changes, middle);
            if later.and_then(|it| self.effect(&it, &round, &comparisons)).as_ref() == Some(&first)
            {
                alike = middle;
            } else {
                unlike = middle;
            }
        }
        let end = moved(state, &changes, alike)?;
        (alike >= FEWEST_ROUNDS).then_some(Jump { round, rounds: alike as usize, end })
    }

    /// The pairs of numbers that are compared, and that read a register that counts.
    fn comparisons(&self, changes: &[i64]) -> Vec<[Term; 2]> {
        let Transitions { terms, registers, .. } = self.transitions;
        let mut counts = vec![false; terms.count()];
        for (register, change) in registers.values().zip(changes) {
            counts[register.now.index()] = *change != 0;
        }
        let mut comparisons = Vec::new();
        for term in terms.all() {
            counts[term.index()] |= terms.operands(term).iter().any(|it| counts[it.index()]);
            if let &[a, b] = terms.operands(term)
                && counts[term.index()]
                && terms.op(term).is_comparison()
                && terms.sort(a) == Sort::Number
            {
                comparisons.push([a, b]);
            }
        }
        comparisons
    }

    /// `None` if the state is out of range, or a step does not exist.
    fn effect(&mut self, start: &[i64], round: &[Frame], watched: &[[Term; 2]]) -> Option<Effect> {
        let transitions = self.transitions;
        let registers = transitions.registers.values();
        if !registers.clone().zip(start).all(|(it, value)| transitions.bounds(it).contains(*value))
        {
            return None;
        }
        let mut state = start.to_vec();
        let mut comparisons = Vec::new();
        for frame in round {
            self.evaluator.forget();
            let read = transitions.leaves(&state, frame);
            let mut value = |term| self.evaluator.value(&transitions.terms, term, &read);
            if transitions.constraints.iter().any(|constraint| value(constraint.term) == 0) {
                return None;
            }
            comparisons.extend(watched.iter().map(|[a, b]| value(*a).cmp(&value(*b))));
            let next = registers.clone().map(|register| value(register.next)).collect();
            drop(read);
            state = next;
        }
        let changes = state.iter().zip(start).map(|(after, before)| after - before).collect();
        Some(Effect { changes, comparisons })
    }
}

fn moved(state: &[i64], changes: &[i64], rounds: i64) -> Option<Vec<i64>> {
    let later = |(value, change): (&i64, &i64)| value.checked_add(change.checked_mul(rounds)?);
    state.iter().zip(changes).map(later).collect()
}
