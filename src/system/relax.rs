//! Lets one step stand for a long run of small ones.
//!
//! A limit on the tick is dropped, so time jumps from deadline to deadline. A limit on how fast
//! a number moves is waived within a *region*: while no comparison that reads the number changes.
//! Both only add steps, so a proof on the relaxed machine is a proof. A trace on it is a plan,
//! which counts only once its jumps have been walked in small steps on the real machine.

use std::sync::Arc;

use crate::model::{Bounds, Evaluator, Model, Op, Predicate, Role, Term, VariableId};
use crate::sim::Machine;

/// A limit is worth waiving if crossing the number's range takes at least this many steps.
const FEWEST_STEPS: i64 = 3;

/// The relaxed machine, or `None` if there is nothing to relax.
pub fn relaxed(
    machine: &Machine,
    goals: &[Predicate],
    ticks: bool,
    regions: bool,
) -> Option<Arc<Machine>> {
    let may_relax = |predicate: Predicate| {
        let is_paced = |term: &Term| match machine.terms.op(*term) {
            Op::New(id) => {
                regions && machine[id].role == Role::Monitored && machine[id].value_type.is_number()
            }
            op => ticks && op == Op::Elapsed,
        };
        predicate.two_state && machine.terms.cone([predicate.term]).iter().any(is_paced)
    };
    if !machine.constraints().any(|assumption| may_relax(assumption.predicate)) {
        return None;
    }
    let (relaxed, changed) = machine.extended(|model| {
        let mut comparisons = None;
        for index in 0..model.assumptions.len() {
            let predicate = model.assumptions[index].predicate;
            if !model.assumptions[index].is_invariant() || !may_relax(predicate) {
                continue;
            }
            let limits = model.terms.conjuncts(predicate.term);
            let relax = |limit| match paced_input(model, limit) {
                None if ticks && longest_tick(model, limit).is_some() => Term::TRUE,
                Some(id) if regions => {
                    let comparisons =
                        comparisons.get_or_insert_with(|| comparisons_of(model, goals));
                    waive_within_regions(model, limit, id, comparisons)
                }
                _ => limit,
            };
            let parts: Vec<_> = limits.iter().copied().map(relax).collect();
            if parts != limits {
                model.assumptions[index].predicate.term = model.terms.and(parts);
            }
        }
        model
            .assumptions
            .iter()
            .zip(&machine.assumptions)
            .any(|(new, old)| new.predicate != old.predicate)
    });
    changed.then_some(relaxed)
}

/// The ceiling on the time that passes in a step, if that is all that `term` says.
pub fn longest_tick(model: &Model, term: Term) -> Option<i64> {
    let (leaf, [_, most]) = model.terms.threshold(term)?;
    (model.terms.op(term) == Op::AtMost && leaf == Op::Elapsed && most > 0).then_some(most)
}

/// The least and the most by which an assumption such as `abs(x' - x) <= 10` lets an input change.
pub fn stride(model: &Model, id: VariableId) -> Option<Bounds> {
    let terms = &model.terms;
    let is_change = |term: Term| match (terms.op(term), terms.operands(term)) {
        (Op::Add, &[new, old]) => {
            terms.op(new) == Op::New(id)
                && terms.op(old) == Op::Negate
                && terms.op(terms.operands(old)[0]) == Op::Old(id)
        }
        _ => false,
    };
    let ceiling = |term: Term| match (terms.op(term), terms.operands(term)) {
        (Op::AtMost, &[change, most]) if is_change(change) => terms.as_constant(most),
        _ => None,
    };
    model
        .constraints()
        .map(|it| it.predicate.term)
        .filter(|term| terms.op(*term) == Op::And)
        .find_map(|term| {
            let parts = terms.operands(term).iter().copied();
            let below = parts
                .clone()
                .filter(|part| terms.op(*part) == Op::Not)
                .find_map(|part| ceiling(terms.operands(part)[0]))?;
            Some(Bounds::new(below + 1, parts.clone().find_map(ceiling)?))
                .filter(|stride| stride.low <= stride.high)
        })
}

/// The numeric input whose old and new values are all that `limit` reads.
fn paced_input(model: &Model, limit: Term) -> Option<VariableId> {
    let [id] = model.terms.variables([limit])[..] else { return None };
    let reads_time =
        model.terms.cone([limit]).iter().any(|term| model.time_source(*term).is_some());
    (model[id].role == Role::Monitored && model[id].value_type.is_number() && !reads_time)
        .then_some(id)
}

fn waive_within_regions(
    model: &mut Model,
    limit: Term,
    id: VariableId,
    comparisons: &[(VariableId, Term)],
) -> Term {
    let bounds = model[id].bounds();
    let (middle, stride) =
        (bounds.low / 2 + bounds.high / 2, (bounds.count() / 2) as i64 / FEWEST_STEPS);
    let mut evaluator = Evaluator::default();
    let mut allows = |from: i64, to: i64| {
        evaluator.forget();
        let read = |op| bounds.clamp(if let Op::New(_) = op { to } else { from });
        evaluator.holds(&model.terms, limit, &read)
    };
    let [rises, falls] = [1, -1]
        .map(|sign| allows(middle, middle + sign) && !allows(middle, middle + sign * stride));
    if !rises && !falls {
        return limit;
    }
    let old = model.old(id);
    let new = model.primed(old);
    let mut conditions = Vec::new();
    conditions.extend((!falls).then(|| model.terms.at_most(old, new)));
    conditions.extend((!rises).then(|| model.terms.at_most(new, old)));
    for &(_, comparison) in comparisons.iter().filter(|(reader, _)| *reader == id) {
        let afterwards = model.primed(comparison);
        conditions.push(model.terms.equal(comparison, afterwards));
    }
    let stays_in_region = model.terms.and(conditions);
    model.terms.or([limit, stays_in_region])
}

/// Each comparison in the tables and goals, as read in one state, with each variable in it.
fn comparisons_of(model: &mut Model, goals: &[Predicate]) -> Vec<(VariableId, Term)> {
    let (_, cone) = model.influence(goals.iter().map(|goal| goal.term));
    let mut found = Vec::new();
    for term in cone {
        if model.terms.op(term).is_comparison() {
            let resting = model.at_rest(term);
            let mut sides = vec![resting];
            if let (Op::Equal, &[a, b]) = (model.terms.op(resting), model.terms.operands(resting)) {
                // The values below an equality and those above it are different regions.
                sides.push(model.terms.at_most(a, b));
            }
            for id in model.terms.variables([resting]) {
                found.extend(sides.iter().map(|side| (id, *side)));
            }
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}
