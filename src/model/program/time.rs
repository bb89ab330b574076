//! What a program can tell about time: how far its clocks must count, and whether it matters where
//! a long wait is cut into steps.

use rustc_hash::FxHashMap;

use super::Program;
use crate::model::{Bounds, Op, Term, Terms, VariableId};

/// Something without an upper bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TimeSource {
    Clock(VariableId),
    Elapsed,
}

/// Where counters of time may stop without changing any comparison.
#[derive(Clone, Debug, Default)]
pub struct Caps {
    clocks: FxHashMap<VariableId, i64>,
    /// For the clocks that are not listed.
    others: i64,
    /// No longer step can be told from one this long.
    pub elapsed: i64,
}

impl Caps {
    pub fn of(&self, clock: VariableId) -> i64 {
        self.clocks.get(&clock).copied().unwrap_or(self.others)
    }

    /// The value of `Op::Cap`. Without a cap it is above any sum, so that no minimum is left.
    pub fn stop(&self, clock: VariableId) -> i64 {
        if self.of(clock) == Bounds::CLOCK.high { i64::MAX } else { self.of(clock) }
    }

    /// The same cap for every clock, which must be no lower than any of these.
    pub fn raised_to(&self, cap: i64) -> Caps {
        Caps { clocks: FxHashMap::default(), others: cap, elapsed: self.elapsed }
    }

    /// Clocks and steps of time as the interpreter has them.
    pub fn none() -> Caps {
        let end = Bounds::CLOCK.high;
        Caps { clocks: FxHashMap::default(), others: end, elapsed: end }
    }

    fn raise(&mut self, source: TimeSource, cap: i64) {
        self.elapsed = self.elapsed.max(cap);
        if let TimeSource::Clock(id) = source {
            let known = self.clocks.entry(id).or_insert(0);
            *known = cap.max(*known);
        }
    }
}

impl Program {
    pub fn time_source(&self, op: Op) -> Option<TimeSource> {
        match op.variable() {
            Some(id) if self[id].clock().is_some() => Some(TimeSource::Clock(id)),
            None if op == Op::Elapsed => Some(TimeSource::Elapsed),
            _ => None,
        }
    }

    /// For a comparison or a minimum of a time: that time, and the bound that it is set beside.
    pub fn time_test(&self, terms: &Terms, term: Term) -> Option<(Term, Term)> {
        let (Op::Equal | Op::AtMost | Op::Min, &[a, b]) = (terms.op(term), terms.operands(term))
        else {
            return None;
        };
        [(a, b), (b, a)].into_iter().find(|(time, _)| self.time_source(terms.op(*time)).is_some())
    }

    /// Caps that are exact for these terms: each is above all that its clock is set beside.
    pub fn caps(&self, terms: &Terms, cone: impl IntoIterator<Item = Term>) -> Caps {
        let mut caps = Caps { elapsed: 1, ..Caps::default() };
        for term in cone {
            if let Some(source @ TimeSource::Clock(id)) = self.time_source(terms.op(term)) {
                for deadline in self[id].deadlines() {
                    caps.raise(source, terms.bounds(deadline.at).high + 1);
                }
            } else if let Some((time, bound)) = self.time_test(terms, term)
                && let Some(source) = self.time_source(terms.op(time))
            {
                caps.raise(source, terms.bounds(bound).high + 1);
            }
        }
        caps
    }

    /// Whether the terms of tables can tell a long step of time from several short ones.
    ///
    /// Cutting a step short of every deadline changes nothing but clocks, and the rest of the step
    /// then starts from larger old values. A comparison of those with an old bound is as it was,
    /// since its deadline has not been met. Nothing else that looks at time is safe.
    pub fn counts_ticks(&self, terms: &Terms, roots: impl IntoIterator<Item = Term>) -> bool {
        terms.cone(roots).into_iter().any(|term| match self.time_test(terms, term) {
            Some(_) if terms.op(term) == Op::Min => true,
            Some((time, bound)) => matches!(terms.op(time), Op::Old(_)) && terms.reads_step(bound),
            None => terms.op(term) == Op::Elapsed,
        })
    }

    /// Whether a term reads a clock or the time passed. Outside a table, its comparisons set no
    /// deadlines, so it can then tell how a wait is cut.
    pub fn reads_time(&self, terms: &Terms, term: Term) -> bool {
        terms.cone([term]).into_iter().any(|part| self.time_source(terms.op(part)).is_some())
    }

    /// Whether an assumption could forbid the short steps into which a long one is cut.
    pub fn requirements_count_ticks(&self, terms: &Terms) -> bool {
        self.requirements.iter().any(|requirement| {
            let term = requirement.on_step;
            let fails_at_rest = || requirement.on_state.is_none() && !terms.holds_at_rest(term);
            terms.tick_limit(term).is_none() && (self.reads_time(terms, term) || fails_at_rest())
        })
    }

    /// The most time that the assumptions plainly let pass in one step.
    pub fn longest_tick(&self, terms: &Terms) -> Option<i64> {
        self.requirements.iter().filter_map(|it| terms.tick_limit(it.on_step)).min()
    }
}

impl Terms {
    /// The ceiling on the time that passes in a step, if that is all that `term` says.
    pub fn tick_limit(&self, term: Term) -> Option<i64> {
        match self.threshold(term)? {
            (Op::Elapsed, [_, most]) if most > 0 && self.op(term) == Op::AtMost => Some(most),
            _ => None,
        }
    }
}
