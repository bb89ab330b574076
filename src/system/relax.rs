//! Lets one step stand for a long run of small ones.
//!
//! A limit on the tick is dropped, so time jumps from deadline to deadline. A limit on how fast
//! a number moves is waived within a *region*: while no comparison that reads the number changes.
//! Both only add steps, so an invariant of the relaxed system is one of the original. A trace of
//! it is a plan, which counts only once its jumps have been walked in small steps.

use std::sync::{Arc, OnceLock};

use super::System;
use crate::model::{Evaluator, Influence, Op, Rewrite, Term, Terms, VariableId};

/// A limit is worth waiving if crossing the number's range takes at least this many steps.
const FEWEST_STEPS: i64 = 3;

/// Which limits to waive.
#[derive(Clone, Copy, Debug)]
pub struct Relaxation {
    pub ticks: bool,
    pub regions: bool,
}

impl System {
    /// `None` if there is nothing to relax. `goals` add their comparisons to the regions.
    pub fn relaxed(&self, goals: &[Term], relaxation: Relaxation) -> Option<System> {
        let is_paced = |term: &Term| match self.terms.op(*term) {
            Op::New(id) => relaxation.regions && self[id].is_input() && self[id].is_quantity(),
            op => relaxation.ticks && op == Op::Elapsed,
        };
        let mut candidates = self.requirements.clone();
        candidates.retain(|position| {
            let requirement = self.program.requirements[*position];
            requirement.on_state.is_none()
                && self.terms.cone([requirement.on_step]).iter().any(is_paced)
        });
        if candidates.is_empty() {
            return None;
        }
        let mut relaxer =
            Relaxer { system: self, goals, terms: Terms::clone(&self.terms), comparisons: None };
        let mut program = self.program.clone();
        for position in candidates {
            let limits = relaxer.terms.conjuncts(program.requirements[position].on_step);
            let parts: Vec<_> = limits.iter().map(|it| relaxer.relaxed(*it, relaxation)).collect();
            if parts != limits {
                Arc::make_mut(&mut program).requirements[position].on_step =
                    relaxer.terms.and(parts);
            }
        }
        if Arc::ptr_eq(&program, &self.program) {
            return None;
        }
        Some(System {
            terms: Arc::new(relaxer.terms),
            program,
            index: OnceLock::new(),
            ..self.clone()
        })
    }
}

struct Relaxer<'a> {
    system: &'a System,
    goals: &'a [Term],
    terms: Terms,
    /// Each comparison in the tables and goals, as read in one state, with each variable in it.
    comparisons: Option<Vec<(VariableId, Term)>>,
}

impl Relaxer<'_> {
    fn relaxed(&mut self, limit: Term, relaxation: Relaxation) -> Term {
        match self.paced_input(limit) {
            None if relaxation.ticks && self.terms.tick_limit(limit).is_some() => Term::TRUE,
            Some(id) if relaxation.regions => self.waived_within_regions(limit, id),
            _ => limit,
        }
    }

    /// The numeric input whose old and new values are all that `limit` reads.
    fn paced_input(&self, limit: Term) -> Option<VariableId> {
        let [id] = self.terms.variables([limit])[..] else { return None };
        let is_paced = self.system[id].is_input()
            && self.system[id].is_quantity()
            && !self.system.program.reads_time(&self.terms, limit);
        if is_paced { Some(id) } else { None }
    }

    fn waived_within_regions(&mut self, limit: Term, id: VariableId) -> Term {
        let rises = self.is_slow(limit, id, 1);
        let falls = self.is_slow(limit, id, -1);
        if !rises && !falls {
            return limit;
        }
        let comparisons = self.comparisons_with(id);
        let terms = &mut self.terms;
        let [old, new] =
            [Op::Old(id), Op::New(id)].map(|op| terms.leaf(op, self.system[id].domain));
        let mut conditions = Vec::new();
        if !falls {
            conditions.push(terms.at_most(old, new));
        }
        if !rises {
            conditions.push(terms.at_most(new, old));
        }
        let mut priming = Rewrite::default();
        for comparison in comparisons {
            let afterwards = priming.prime(terms, comparison);
            conditions.push(terms.equal(comparison, afterwards));
        }
        let stays_in_region = terms.and(conditions);
        terms.or([limit, stays_in_region])
    }

    /// Whether `limit` lets an input move in the direction of `sign`, but not far.
    fn is_slow(&self, limit: Term, id: VariableId, sign: i64) -> bool {
        let bounds = self.system.bounds(id);
        let middle = bounds.low / 2 + bounds.high / 2;
        let far = (bounds.count() / 2) as i64 / FEWEST_STEPS;
        let mut evaluator = Evaluator::default();
        let mut allows = |change: i64| {
            evaluator.forget();
            let read =
                |op| bounds.clamp(if let Op::New(_) = op { middle + change } else { middle });
            evaluator.holds(&self.terms, limit, &read)
        };
        allows(sign) && !allows(sign * far)
    }

    fn comparisons_with(&mut self, id: VariableId) -> Vec<Term> {
        if self.comparisons.is_none() {
            self.comparisons = Some(self.all_comparisons());
        }
        let all = self.comparisons.iter().flatten();
        all.filter(|(reader, _)| *reader == id).map(|(_, comparison)| *comparison).collect()
    }

    fn all_comparisons(&mut self) -> Vec<(VariableId, Term)> {
        let terms = &mut self.terms;
        let mut found = Vec::new();
        for term in Influence::of(&self.system.program, terms, self.goals.iter().copied()).terms {
            if !terms.op(term).is_comparison() {
                continue;
            }
            let resting = terms.at_rest(term);
            let mut sides = vec![resting];
            if let (Op::Equal, &[a, b]) = (terms.op(resting), terms.operands(resting)) {
                // The values below an equality and those above it are different regions.
                let [a, b] = [a, b].map(|side| terms.as_number(side));
                sides.push(terms.at_most(a, b));
            }
            for id in terms.variables([resting]) {
                found.extend(sides.iter().map(|side| (id, *side)));
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}
