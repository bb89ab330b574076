//! What a term rests on, through the tables and clocks behind it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Model, Op, Role, Term, VariableId};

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
    /// No longer step can be told from one this long.
    pub elapsed: i64,
}

impl Caps {
    pub fn of(&self, clock: VariableId) -> i64 {
        self.clocks.get(&clock).copied().unwrap_or(0)
    }
}

impl Model {
    /// The terms that decide a variable's new value.
    pub fn roots(&self, id: VariableId) -> Vec<Term> {
        match (&self[id].clock, self[id].definition()) {
            (Some(clock), _) => [clock.running, clock.reset]
                .into_iter()
                .chain(clock.deadlines.iter().copied())
                .collect(),
            (_, Some(table)) => table.roots().collect(),
            _ => Vec::new(),
        }
    }

    /// The variables that can affect `roots` in any number of steps, in order, and all the terms
    /// on the way.
    pub fn influence(&self, roots: impl IntoIterator<Item = Term>) -> (Vec<VariableId>, Vec<Term>) {
        let (mut seen, mut variables) = (FxHashSet::default(), FxHashSet::default());
        let mut cone: Vec<Term> = roots.into_iter().filter(|root| seen.insert(*root)).collect();
        let mut index = 0;
        while let Some(&term) = cone.get(index) {
            cone.extend(self.terms.operands(term).iter().filter(|operand| seen.insert(**operand)));
            if let Some(id) = self.terms.op(term).variable().filter(|id| variables.insert(*id)) {
                cone.extend(self.roots(id).into_iter().filter(|root| seen.insert(*root)));
            }
            index += 1;
        }
        let mut variables: Vec<_> = variables.into_iter().collect();
        variables.sort_unstable();
        (variables, cone)
    }

    pub fn time_source(&self, term: Term) -> Option<TimeSource> {
        match self.terms.op(term) {
            Op::Elapsed => Some(TimeSource::Elapsed),
            op => op.variable().filter(|id| self[*id].role == Role::Clock).map(TimeSource::Clock),
        }
    }

    /// Caps that are exact for these terms: each is above all that its clock is set beside.
    pub fn caps(&self, cone: impl IntoIterator<Item = Term>) -> Caps {
        let mut caps = Caps { elapsed: 1, ..Caps::default() };
        let mut raise = |source, beside: Term| {
            let cap = self.terms.bounds(beside).high + 1;
            caps.elapsed = caps.elapsed.max(cap);
            if let TimeSource::Clock(id) = source {
                let known = caps.clocks.entry(id).or_insert(0);
                *known = cap.max(*known);
            }
        };
        for term in cone {
            if let Some(source @ TimeSource::Clock(id)) = self.time_source(term) {
                self[id]
                    .clock
                    .iter()
                    .flat_map(|it| &it.deadlines)
                    .for_each(|at| raise(source, *at));
            } else if let [a, b] = *self.terms.operands(term) {
                for (side, other) in [(a, b), (b, a)] {
                    self.time_source(side).into_iter().for_each(|source| raise(source, other));
                }
            }
        }
        caps
    }
}
