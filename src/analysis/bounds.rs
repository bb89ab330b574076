//! The least and the most that a number or a clock reaches.

use std::sync::Arc;

use super::{Analyst, Undecided};
use crate::engines::{Goal, Outcome, Question};
use crate::model::{
    Bounds, Evaluator, Model, Op, Predicate, Problem, Quantity, Term, spell_decimal,
};
use crate::sim::{Machine, Run, Trace};

/// Each round asks about this many values at once, which the engines share most of their work on.
const VALUES_PER_ROUND: i64 = 4;

/// What is known of the values that an expression takes.
#[derive(Clone, Debug)]
pub struct Extremes {
    pub least: Extreme,
    pub most: Extreme,
    pub undecided: Vec<Undecided>,
    /// Whether they are times, in the specification's unit.
    pub is_time: bool,
    places: u32,
}

/// One end of those values.
#[derive(Clone, Debug)]
pub struct Extreme {
    /// The furthest value that a run has been found to reach; `None` if there is no end.
    pub reached: Option<i64>,
    /// A value that no run passes. Where the two are equal, the end is known.
    pub limit: Option<i64>,
    /// It ends at the value, or else shows that there is no end.
    pub run: Run,
}

/// Why an expression has no extremes.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("{}", .0.message)]
    Expression(Box<Problem>),
    #[error("it speaks of a step, and {0}")]
    NoStep(String),
}

impl Extremes {
    /// A value as a specification would spell it.
    pub fn spell(&self, value: i64) -> String {
        spell_decimal(value, self.places)
    }

    /// One end in words, such as `31`, `no limit` or `31 or more`.
    pub fn describe(&self, end: &Extreme) -> String {
        match (end.reached, end.limit) {
            (None, _) => "no limit".into(),
            (Some(reached), Some(limit)) if reached == limit => self.spell(reached),
            (Some(reached), Some(limit)) => {
                format!(
                    "between {} and {}",
                    self.spell(reached.min(limit)),
                    self.spell(reached.max(limit))
                )
            }
            (Some(reached), None) => format!("{} or more", self.spell(reached)),
        }
    }
}

pub fn extremes(
    machine: &Machine,
    expression: &str,
    analyst: &Analyst,
) -> Result<Extremes, Refusal> {
    let (machine, quantity) = machine.extended(|model| model.quantity(expression));
    let quantity = quantity.map_err(Refusal::Expression)?;
    let mut search = Search { machine, quantity, expression, undecided: Vec::new() };
    let first = search.first_run(analyst)?;
    let least = search.furthest(first.clone(), -1, &analyst.share(2));
    let most = search.furthest(first, 1, analyst);
    Ok(Extremes {
        least,
        most,
        undecided: search.undecided,
        is_time: quantity.is_time,
        places: quantity.places,
    })
}

struct Search<'a> {
    machine: Arc<Machine>,
    quantity: Quantity,
    expression: &'a str,
    undecided: Vec<Undecided>,
}

impl Search<'_> {
    /// A run at whose end the expression has a value.
    fn first_run(&self, analyst: &Analyst) -> Result<Run, Refusal> {
        if !self.quantity.two_state || self.quantity.is_time {
            return Ok(Run::new(&self.machine, Vec::new()));
        }
        match self.ask(analyst, |_| vec![Predicate::step(Term::TRUE).into()]).remove(0) {
            Outcome::Reached { run, .. } => Ok(run),
            Outcome::Unreachable(_) => Err(Refusal::NoStep("the assumptions allow none".into())),
            Outcome::Unknown { reason, .. } => {
                Err(Refusal::NoStep(format!("none was found: {reason}")))
            }
        }
    }

    /// A run that shows that a clock has no limit. The states are finitely many, so it then has a
    /// step that could be any longer, or a loop in which time passes and the clock is not reset.
    fn endless_wait(&self, analyst: &Analyst) -> Option<Run> {
        let longest_told_apart = self.machine.caps().elapsed;
        let outcomes = self.ask(analyst, |model| {
            // A run need not be fair in order to count.
            model.drop_fairness();
            let clock = model.terms.op(self.quantity.term).variable();
            let running =
                clock.and_then(|id| model[id].clock.as_ref()).map_or(Term::TRUE, |it| it.running);
            let (elapsed, long) = (model.terms.elapsed(), model.terms.constant(longest_told_apart));
            let is_long = model.terms.at_most(long, elapsed);
            let mut goals = vec![Predicate::step(model.terms.and([running, is_long])).into()];
            if let Some(id) = clock {
                let value = model.terms.leaf(Op::Old(id), model[id].domain());
                let is_zero = model.terms.at_most(value, Term::ZERO);
                let trigger = Predicate::state(model.terms.not(is_zero));
                goals.push(Goal::Lasso { trigger, answer: Predicate::state(is_zero) });
            }
            goals
        });
        outcomes.iter().find_map(Outcome::run).cloned()
    }

    /// The search works on the value times `sign`, so that further is always more.
    fn furthest(&mut self, mut run: Run, sign: i64, analyst: &Analyst) -> Extreme {
        let bounds = self.machine.terms.bounds(self.quantity.term);
        let mut reached = sign * self.value_at_end(&run);
        let mut limit = if sign > 0 { bounds.high } else { -bounds.low };
        let mut may_be_endless = self.is_open_ended(limit);
        while reached < limit {
            // Most waits end well before this, and that is far easier to show than that none is endless.
            if may_be_endless && self.is_open_ended(limit) && reached > self.machine.caps().elapsed
            {
                may_be_endless = false;
                if let Some(run) = self.endless_wait(&analyst.share(2)) {
                    return Extreme { reached: None, limit: None, run };
                }
            }
            let values = self.values_to_try(reached, limit);
            let outcomes = self.ask(analyst, |model| {
                let reaches = |value: &i64| {
                    let (own, value) = (self.quantity.term, model.terms.constant(sign * value));
                    let [low, high] = if sign > 0 { [value, own] } else { [own, value] };
                    let term = model.terms.at_most(low, high);
                    Goal::Reach(Predicate { term, two_state: self.quantity.two_state })
                };
                values.iter().map(reaches).collect()
            });
            let known = (reached, limit);
            for (value, outcome) in values.iter().zip(&outcomes) {
                if let Some(found) = outcome.run()
                    && sign * self.value_at_end(found) > reached
                {
                    run = found.clone();
                    reached = sign * self.value_at_end(found);
                } else if outcome.is_reachable() == Some(false) {
                    limit = limit.min(value - 1);
                }
            }
            if known == (reached, limit) {
                let end = if sign > 0 { "most" } else { "least" };
                let question = || format!("the {end} that `{}` reaches", self.expression);
                self.undecided.extend(Undecided::of(&outcomes[0], question));
                break;
            }
        }
        let limit = if self.is_open_ended(limit) { None } else { Some(sign * limit) };
        Extreme { reached: Some(sign * reached), limit, run }
    }

    /// The next value, since a run found often goes as far as any can, and others spread out beyond it.
    fn values_to_try(&self, reached: i64, limit: i64) -> Vec<i64> {
        let far = if self.is_open_ended(limit) {
            reached.max(self.machine.caps().elapsed).saturating_mul(2).min(limit - 2)
        } else {
            limit
        };
        let stride = far.abs_diff(reached).div_ceil(VALUES_PER_ROUND as u64) as i64;
        let spread = (1..VALUES_PER_ROUND).map(|part| reached + part * stride).chain([far]);
        let mut values: Vec<_> =
            [reached + 1].into_iter().chain(spread).map(|it| it.min(far)).collect();
        values.dedup();
        values
    }

    fn is_open_ended(&self, limit: i64) -> bool {
        self.quantity.is_time && limit == Bounds::CLOCK.high
    }

    fn ask(&self, analyst: &Analyst, goals: impl FnOnce(&mut Model) -> Vec<Goal>) -> Vec<Outcome> {
        let (machine, goals) = self.machine.extended(goals);
        analyst.solve(&Question::new(&machine, goals), |_| true, |_, _| {})
    }

    fn value_at_end(&self, run: &Run) -> i64 {
        let trace: Trace = run.trace().expect("the interpreter has taken this run");
        let read = trace.leaves(trace.last(), self.quantity.two_state);
        Evaluator::default().value(&trace.machine().terms, self.quantity.term, &read)
    }
}
