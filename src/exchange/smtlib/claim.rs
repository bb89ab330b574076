//! The invariant of a certificate, as terms.
//!
//! An engine's [`Invariant`] is inductive only given its lemmas, and only on states whose tables and
//! clocks agree with the rest. A certificate's invariant is all of those at once, so it is inductive
//! outright, over as many steps as any of them needs. Every reduction only adds steps, so what a
//! reduced step keeps, the true one keeps too. A mistake here can only make a solver answer `sat`.

use indexmap::IndexSet;

use crate::engines::Invariant;
use crate::exchange::checkers::followers;
use crate::model::{Bounds, Op, Rewrite, Term, Terms, Update};
use crate::sim::Machine;

/// What the engines take to be true of every state, each with what it is about.
pub fn facts(machine: &Machine, terms: &mut Terms) -> Vec<(String, Term)> {
    let followers = followers(machine);
    let mut facts = Vec::new();
    for id in machine.ids() {
        let now = terms.leaf(Op::Old(id), machine[id].domain());
        let fact = match &machine.program[id].update {
            Update::Clock(clock) => {
                let is_zero = terms.is(now, 0);
                terms.or([clock.running, is_zero])
            }
            Update::Table(table) if table.is_condition => {
                let any_holds = terms.or(table.alternatives.iter().map(|it| it.holds));
                let mut explanations = vec![terms.not(any_holds)];
                for alternative in &table.alternatives {
                    let is_result = terms.equal(now, alternative.result);
                    explanations.push(terms.and([alternative.holds, is_result]));
                }
                if followers.contains_key(&id) {
                    let is_default = terms.is(now, machine.initial()[id.index()]);
                    explanations.push(terms.and([table.overlaps, is_default]));
                }
                let is_explained = terms.or(explanations);
                terms.at_rest(is_explained)
            }
            _ => continue,
        };
        facts.push((machine[id].name.clone(), fact));
    }
    for requirement in &machine.program.requirements {
        let name = &machine.assumptions[requirement.assumption].name;
        facts.extend(requirement.on_state.map(|term| (name.clone(), term)));
    }
    facts.retain(|(_, fact)| *fact != Term::TRUE);
    facts
}

/// What some invariants say together, of true clocks.
#[derive(Default)]
pub struct Claim {
    pub of_states: IndexSet<Term>,
    pub of_steps: IndexSet<Term>,
    /// Over how many steps it is inductive.
    pub steps: usize,
}

impl Claim {
    pub fn new(machine: &Machine, terms: &mut Terms, invariants: &[&Invariant]) -> Claim {
        let mut claim = Claim::default();
        for invariant in invariants {
            claim.steps = claim.steps.max(invariant.steps);
            let read = |terms: &mut Terms, op: Op| {
                let id = op.variable()?;
                let value = terms.leaf(op, machine[id].domain());
                let cap = invariant.caps.of(id);
                if machine[id].clock.is_none() || cap == Bounds::CLOCK.high {
                    return Some(value);
                }
                let cap = terms.constant(cap);
                Some(terms.make(Op::Min, [value, cap]))
            };
            let mut rewrite = Rewrite::default();
            for term in invariant.terms.cone(invariant.clauses.iter().copied()) {
                if let Some((number, position)) = as_bit(&invariant.terms, term) {
                    let width = invariant.terms.bounds(number).width() - 1;
                    let number = rewrite.apply(Some(&invariant.terms), terms, number, read);
                    rewrite.set(term, bit_by_comparisons(terms, number, width, position));
                }
            }
            for &clause in &invariant.clauses {
                claim.of_states.insert(rewrite.apply(Some(&invariant.terms), terms, clause, read));
            }
            for goal in &invariant.goals {
                let list = if goal.two_state { &mut claim.of_steps } else { &mut claim.of_states };
                list.insert(terms.not(goal.term));
            }
        }
        claim
    }
}

/// If `term` is `number / 2^position MOD 2`, of a number that is never negative, those two.
fn as_bit(terms: &Terms, term: Term) -> Option<(Term, usize)> {
    let (Op::Modulo, &[shifted, modulus]) = (terms.op(term), terms.operands(term)) else {
        return None;
    };
    let (number, weight) = match (terms.op(shifted), terms.operands(shifted)) {
        (Op::Divide, &[number, weight]) => {
            (number, u64::try_from(terms.as_constant(weight)?).ok()?)
        }
        _ => (shifted, 1),
    };
    let is_bit = terms.as_constant(modulus) == Some(2) && weight.is_power_of_two();
    if is_bit && terms.bounds(number).low >= 0 {
        Some((number, weight.ilog2() as usize))
    } else {
        None
    }
}

/// One bit of a number below `2^width`, found by taking off each higher bit in turn. PDR and BDDs
/// speak in bits, and Z3 settles in a second this way what takes it minutes with `div` and `mod`.
fn bit_by_comparisons(terms: &mut Terms, number: Term, width: usize, position: usize) -> Term {
    let mut rest = number;
    for higher in (position + 1..width).rev() {
        let weight = terms.constant(1 << higher);
        let is_set = terms.at_most(weight, rest);
        let without = terms.plus(rest, -(1 << higher));
        rest = terms.choose(is_set, without, rest);
    }
    let weight = terms.constant(1 << position);
    let is_set = terms.at_most(weight, rest);
    terms.as_number(is_set)
}
