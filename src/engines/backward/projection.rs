//! From one state and step that meet some terms to a whole cube of states that can do the same.
//!
//! The terms are followed along the branches that the example takes, which leaves linear
//! comparisons. The input's value is then eliminated from those, as Fourier and Motzkin did. For an
//! amount of time that gives differences of clocks, so on timers the cube is a zone.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::model::{Bounds, Evaluator, Linear, Op, Sort, Term, Terms};
use crate::system::{Frame, Mover, Transitions};

/// A sum of registers, and of terms on them that are not linear. A truth value counts as 0 or 1.
pub type Sum = Linear<Term>;

/// A comparison of a sum with 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Comparison {
    pub sum: Sum,
    pub relation: Relation,
}

/// Only a variable with few values is said to be equal or unequal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    AtMost,
    Equal,
    Unequal,
}

/// Why a comparison is in a cube, the most telling first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// It follows from two others, and leaves out an input that they share.
    Consequence,
    Target,
    /// It only lets the step exist.
    Constraint,
}

/// The step to take from each state of a cube.
#[derive(Clone)]
pub struct Way {
    frame: Frame,
    /// The input's value is the greatest of these, if there are any.
    lowest: Vec<Sum>,
}

/// A cube, and the step that leads from it to the target.
pub struct Preimage {
    pub comparisons: IndexMap<Comparison, Need, FxBuildHasher>,
    pub way: Way,
}

impl Comparison {
    pub fn term(&self, terms: &mut Terms) -> Term {
        let limit = -self.sum.constant;
        match (self.relation, &self.sum.parts[..]) {
            (Relation::Equal, &[(only, _)]) => terms.is(only, limit),
            (Relation::Unequal, &[(only, _)]) => {
                let is_equal = terms.is(only, limit);
                terms.not(is_equal)
            }
            (_, parts) => {
                let sum = terms.weighted_sum(parts.iter().copied());
                let limit = terms.constant(limit);
                terms.at_most(sum, limit)
            }
        }
    }
}

impl Way {
    pub fn frame(&self, transitions: &Transitions, state: &[i64]) -> Frame {
        let (mut evaluator, read) = (Evaluator::default(), transitions.leaves(state, &self.frame));
        let mut value_of = |term| evaluator.value(&transitions.terms, term, &read);
        let greatest = self.lowest.iter().map(|sum| sum.value(&mut value_of) as i64).max();
        Frame { value: greatest.unwrap_or(self.frame.value), ..self.frame.clone() }
    }
}

/// A cube around `state`, from all of which a step like `frame` meets `target` and `constraints`.
/// Those must hold in the example. `None` if a number grows too large.
pub fn project(
    transitions: &mut Transitions,
    (state, frame): (&[i64], &Frame),
    target: Term,
    constraints: &[Term],
    stopped_clocks: &[Term],
    few_values: u64,
) -> Option<Preimage> {
    let leaves = transitions.terms.cone(constraints.iter().copied().chain([target]));
    let read = transitions.leaves(state, frame);
    let mut values = FxHashMap::default();
    for op in leaves.into_iter().map(|term| transitions.terms.op(term)) {
        if let Op::Old(_) | Op::Free(_) = op {
            values.insert(op, read(op));
        }
    }
    drop(read);
    let input = transitions.cases.get(frame.case).and_then(|case| case.value);
    let input = input.filter(|input| transitions.terms.bounds(*input).count() > few_values);
    let settings = transitions.cases.iter().filter_map(|case| match case.mover {
        Mover::Variable(id) if case.value.is_some() => Some(transitions.registers[&id].now),
        _ => None,
    });
    let settings: Vec<_> = settings.collect();
    let mut attempt = |input: Option<Term>| {
        let mut implicant = Implicant {
            terms: &mut transitions.terms,
            values: &values,
            input,
            stopped_clocks,
            few_values,
            evaluator: Evaluator::default(),
            need: Need::Target,
            comparisons: IndexMap::default(),
            explained: FxHashSet::default(),
            sums: FxHashMap::default(),
            costs: FxHashMap::default(),
        };
        implicant.explain(target)?;
        implicant.need = Need::Constraint;
        for &constraint in constraints {
            implicant.explain(constraint)?;
        }
        let lowest = match input {
            Some(input) => implicant.eliminate(input)?,
            None => Vec::new(),
        };
        implicant.add_consequences(&settings);
        let way = Way { frame: frame.clone(), lowest };
        Some(Preimage { comparisons: implicant.comparisons, way })
    };
    // An input that cannot be eliminated keeps its value from the example.
    attempt(input).or_else(|| attempt(None))
}

/// Comparisons that hold in an example, and that give some terms the values that they have there.
struct Implicant<'a> {
    terms: &'a mut Terms,
    values: &'a FxHashMap<Op, i64>,
    /// The one pick of the environment that is left as a variable.
    input: Option<Term>,
    stopped_clocks: &'a [Term],
    few_values: u64,
    evaluator: Evaluator,
    need: Need,
    comparisons: IndexMap<Comparison, Need, FxBuildHasher>,
    explained: FxHashSet<Term>,
    sums: FxHashMap<Term, Sum>,
    costs: FxHashMap<Term, u32>,
}

impl Implicant<'_> {
    fn value(&mut self, term: Term) -> i64 {
        self.evaluator.value(self.terms, term, &|op| self.values[&op])
    }

    /// The operands whose values are enough to give `term` its own.
    fn deciding(&mut self, term: Term) -> Vec<Term> {
        let mut operands = self.terms.operands(term).to_vec();
        let value = self.value(term);
        match self.terms.op(term) {
            Op::If => {
                let untaken = if self.value(operands[0]) != 0 { 2 } else { 1 };
                operands.remove(untaken);
            }
            op @ (Op::And | Op::Or) if (value != 0) == (op == Op::Or) => {
                operands.retain(|operand| self.value(*operand) == value);
                let known = operands.iter().copied().find(|it| self.explained.contains(it));
                let best =
                    known.or_else(|| operands.iter().copied().min_by_key(|it| self.cost(*it)));
                operands = best.into_iter().collect();
            }
            _ => {}
        }
        operands
    }

    /// About how many comparisons it takes to explain a term.
    fn cost(&mut self, term: Term) -> u32 {
        if let Some(&known) = self.costs.get(&term) {
            return known;
        }
        let mut cost = u32::from(matches!(self.terms.op(term), Op::Old(_)));
        for operand in self.deciding(term) {
            cost = cost.saturating_add(self.cost(operand));
        }
        self.costs.insert(term, cost);
        cost
    }

    fn explain(&mut self, term: Term) -> Option<()> {
        if !self.explained.insert(term) {
            return Some(());
        }
        let value = self.value(term);
        match (self.terms.op(term), self.terms.operands(term)) {
            (Op::Old(_), _) => self.add(Sum::variable(term).plus(-value)?, Relation::Equal),
            (op @ (Op::Equal | Op::AtMost), &[a, b]) if self.terms.sort(a) == Sort::Number => {
                let difference = self.sum(a)?.minus(&self.sum(b)?)?;
                let is_above = self.value(a) > self.value(b);
                match (op, value != 0, self.as_choice(&difference)) {
                    (Op::Equal, true, Some(choice)) => self.add(choice, Relation::Equal),
                    (Op::Equal, false, Some(choice)) => self.add(choice, Relation::Unequal),
                    _ if is_above => self.add(difference.opposite()?, Relation::AtMost),
                    (Op::Equal, false, _) => self.add(difference.plus(1)?, Relation::AtMost),
                    (Op::Equal, true, _) => {
                        self.add(difference.times(-1)?, Relation::AtMost);
                        self.add(difference, Relation::AtMost);
                    }
                    _ => self.add(difference, Relation::AtMost),
                }
            }
            _ => {
                for operand in self.deciding(term) {
                    self.explain(operand)?;
                }
            }
        }
        Some(())
    }

    /// The same equation with the factor 1, if it is about one variable with few values.
    fn as_choice(&self, difference: &Sum) -> Option<Sum> {
        let &[(only, factor @ (1 | -1))] = &difference.parts[..] else { return None };
        if self.terms.bounds(only).count() > self.few_values {
            return None;
        }
        difference.times(factor)
    }

    fn sum(&mut self, term: Term) -> Option<Sum> {
        if let Some(known) = self.sums.get(&term) {
            return Some(known.clone());
        }
        let operands = self.deciding(term);
        let sum = match self.terms.op(term) {
            Op::Free(_) if self.input != Some(term) => Sum::constant(self.value(term)),
            Op::Constant(value) => Sum::constant(value),
            Op::Old(_) | Op::Free(_) => Sum::variable(term),
            Op::Narrow(_) => self.sum(operands[0])?,
            Op::Negate => self.sum(operands[0])?.times(-1)?,
            Op::If => {
                self.explain(operands[0])?;
                self.sum(operands[1])?
            }
            Op::Add => {
                let mut total = Sum::constant(0);
                for operand in operands {
                    total = total.plus_times(&self.sum(operand)?, 1)?;
                }
                total
            }
            Op::Abs => {
                let sign = if self.value(operands[0]) < 0 { -1 } else { 1 };
                let size = self.sum(operands[0])?.times(sign)?;
                self.add(size.times(-1)?, Relation::AtMost);
                size
            }
            op @ (Op::Min | Op::Max) => {
                let winner = usize::from(self.value(operands[0]) != self.value(term));
                let sum = self.sum(operands[winner])?;
                let lead = sum.minus(&self.sum(operands[1 - winner])?)?;
                self.add(lead.times(if op == Op::Min { 1 } else { -1 })?, Relation::AtMost);
                sum
            }
            op => self.product_or_quotient(op, [operands[0], operands[1]])?,
        };
        self.sums.insert(term, sum.clone());
        Some(sum)
    }

    fn product_or_quotient(&mut self, op: Op, operands: [Term; 2]) -> Option<Sum> {
        let sums = [self.sum(operands[0])?, self.sum(operands[1])?];
        match (op, sums[0].as_constant(), sums[1].as_constant()) {
            (Op::Multiply, Some(factor), _) => return sums[1].times(factor),
            (Op::Multiply, _, Some(factor)) => return sums[0].times(factor),
            _ => {}
        }
        let mut resolved = Vec::new();
        for (sum, operand) in sums.iter().zip(operands) {
            if self.input.is_some_and(|input| sum.factor_of(input) != 0) {
                return None;
            }
            let variables = self.terms.weighted_sum(sum.parts.iter().copied());
            let whole = self.terms.plus(variables, sum.constant);
            // Outside the cube it could be anything, and a divisor must never be 0.
            let bounds = self.terms.bounds(operand);
            resolved.push(self.terms.clamped(whole, bounds));
        }
        let term = self.terms.make(op, resolved);
        Some(self.terms.as_constant(term).map_or(Sum::variable(term), Sum::constant))
    }

    fn add(&mut self, mut sum: Sum, relation: Relation) {
        if sum.parts.len() > 1 {
            // A clock that has stopped is 0, and left in a sum it would only hide a plain difference.
            let need = std::mem::replace(&mut self.need, Need::Constraint);
            for clock in self.stopped_clocks.iter().filter(|it| sum.factor_of(**it) != 0) {
                self.add(Sum::variable(*clock), Relation::AtMost);
            }
            self.need = need;
            sum.parts.retain(|(variable, _)| !self.stopped_clocks.contains(variable));
        }
        let sum = if relation == Relation::AtMost { sum.tightened() } else { sum };
        let highest = sum.value(|variable| {
            let bounds = self.terms.bounds(variable);
            if sum.factor_of(variable) > 0 { bounds.high } else { bounds.low }
        });
        if sum.parts.is_empty() || relation == Relation::AtMost && highest <= 0 {
            return;
        }
        let need = self.comparisons.entry(Comparison { sum, relation }).or_insert(self.need);
        *need = self.need.min(*need);
    }

    /// An input can mostly be set to anything, so what is true of the rest is what counts.
    fn add_consequences(&mut self, settings: &[Term]) {
        let told = self
            .comparisons
            .iter()
            .filter(|(it, need)| it.relation == Relation::AtMost && **need == Need::Target);
        let sums: Vec<_> = told.map(|(comparison, _)| comparison.sum.clone()).collect();
        self.need = Need::Consequence;
        for above in &sums {
            for &(setting, factor) in
                above.parts.iter().filter(|it| it.1 > 0 && settings.contains(&it.0))
            {
                for below in sums.iter().filter(|sum| sum.factor_of(setting) < 0) {
                    let scaled = above.times(-below.factor_of(setting));
                    if let Some(sum) = scaled.and_then(|scaled| scaled.plus_times(below, factor)) {
                        self.add(sum, Relation::AtMost);
                    }
                }
            }
        }
    }

    /// Replaces the comparisons that read the input by those under which it has some value that
    /// meets them all. Gives its lower limits. That is exact only if its factors are 1 and -1.
    fn eliminate(&mut self, input: Term) -> Option<Vec<Sum>> {
        let bounds = self.terms.bounds(input);
        let mut lower = vec![(Sum::constant(bounds.low), Need::Target)];
        let mut upper = Vec::new();
        if bounds.high < Bounds::CLOCK.high {
            upper.push((Sum::constant(bounds.high), Need::Target));
        }
        for (comparison, need) in std::mem::take(&mut self.comparisons) {
            let factor = comparison.sum.factor_of(input);
            let rest = comparison.sum.plus_times(&Sum::variable(input), -factor)?;
            match factor {
                0 => _ = self.comparisons.insert(comparison, need),
                1 => upper.push((rest.times(-1)?, need)),
                -1 => lower.push((rest, need)),
                _ => return None,
            }
        }
        for (low, low_need) in &lower {
            for (high, high_need) in &upper {
                self.need = *low_need.max(high_need);
                self.add(low.minus(high)?, Relation::AtMost);
            }
        }
        Some(lower.into_iter().map(|(sum, _)| sum).collect())
    }
}
