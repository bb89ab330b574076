//! Which part of a specification a question needs.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{Model, Op, Role, Term, VariableId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slicing {
    /// Leaves out the assumptions and deadlines that mention nothing in the slice. That only adds
    /// steps, so a proof carries over, but a trace may not replay.
    Loose,
    /// Keeps every assumption, and other tables' deadlines only if cutting time finer could make a
    /// difference. What can be reached from where stays the same; the number of steps may not.
    Faithful,
    /// Keeps every assumption and, if time is read, every deadline. Traces always replay.
    Exact,
    Off,
}

#[derive(Clone, Debug, Default)]
pub struct Slice {
    /// In order.
    pub variables: Vec<VariableId>,
    /// Positions among the model's assumptions.
    pub assumptions: Vec<usize>,
    pub has_time: bool,
    /// All the terms that it reads.
    pub terms: Vec<Term>,
}

impl Slice {
    pub fn new(model: &Model, goals: impl IntoIterator<Item = Term>, slicing: Slicing) -> Slice {
        let mut growth = Growth {
            model,
            slice: Slice::default(),
            explored: 0,
            seen: FxHashSet::default(),
            included: FxHashSet::default(),
        };
        let limits = || {
            (0..model.assumptions.len()).filter(|index| model.assumptions[*index].is_invariant())
        };
        let goals: Vec<_> = goals.into_iter().collect();
        growth.add(goals.iter().copied());
        if slicing == Slicing::Loose {
            growth.add_linked_assumptions(limits());
        } else {
            growth.slice.assumptions = limits().collect();
            growth.add(limits().map(|index| model.assumptions[index].predicate.term));
            growth.slice.has_time |= slicing == Slicing::Off && model.is_timed();
            let needs_deadlines = slicing != Slicing::Faithful
                || limits_count_ticks(model)
                || goals.iter().any(|goal| goal_counts_ticks(model, *goal))
                || counts_ticks(
                    model,
                    growth.slice.variables.iter().flat_map(|id| model.roots(*id)),
                );
            for id in model.ids().filter(|_| needs_deadlines) {
                let has_deadline =
                    model[id].clock.as_ref().is_some_and(|it| !it.deadlines.is_empty());
                let is_wanted = slicing == Slicing::Off && model[id].clock.is_none();
                if is_wanted || has_deadline && growth.slice.has_time {
                    growth.add_variable(id);
                    growth.add([]);
                }
            }
        }
        growth.slice.variables.sort_unstable();
        growth.slice.assumptions.sort_unstable();
        growth.slice
    }

    pub fn contains(&self, id: VariableId) -> bool {
        self.variables.binary_search(&id).is_ok()
    }

    /// Whether some input, or time, can move without the slice reading it.
    pub fn has_outside(&self, model: &Model) -> bool {
        let is_outside = |id: VariableId| !self.contains(id) && model[id].bounds().count() > 1;
        model.is_timed() && !self.has_time || model.with_role(Role::Monitored).any(is_outside)
    }
}

struct Growth<'a> {
    model: &'a Model,
    slice: Slice,
    /// How many of the slice's terms have had their operands added.
    explored: usize,
    seen: FxHashSet<Term>,
    included: FxHashSet<VariableId>,
}

impl Growth<'_> {
    fn add(&mut self, roots: impl IntoIterator<Item = Term>) {
        self.slice.terms.extend(roots.into_iter().filter(|root| self.seen.insert(*root)));
        while let Some(&term) = self.slice.terms.get(self.explored) {
            self.explored += 1;
            let operands = self.model.terms.operands(term).iter();
            self.slice.terms.extend(operands.filter(|operand| self.seen.insert(**operand)));
            self.slice.has_time |= self.model.terms.op(term) == Op::Elapsed;
            if let Some(id) = self.model.terms.op(term).variable() {
                self.add_variable(id);
            }
        }
    }

    fn add_variable(&mut self, id: VariableId) {
        if self.included.insert(id) {
            self.slice.variables.push(id);
            self.slice.has_time |= self.model[id].clock.is_some();
            self.slice
                .terms
                .extend(self.model.roots(id).into_iter().filter(|it| self.seen.insert(*it)));
        }
    }

    fn add_linked_assumptions(&mut self, candidates: impl Iterator<Item = usize>) {
        let model = self.model;
        let formula = |index: usize| model.assumptions[index].predicate.term;
        // By the variable that they mention; `None` for time.
        let mut mentioning = FxHashMap::<Option<VariableId>, Vec<usize>>::default();
        for index in candidates {
            for term in model.terms.cone([formula(index)]) {
                let op = model.terms.op(term);
                if op == Op::Elapsed || op.variable().is_some() {
                    mentioning.entry(op.variable()).or_default().push(index);
                }
            }
        }
        let (mut next, mut added) = (0, FxHashSet::default());
        loop {
            let linked = match self.slice.variables.get(next) {
                Some(id) => mentioning.remove(&Some(*id)),
                None if self.slice.has_time && mentioning.contains_key(&None) => {
                    mentioning.remove(&None)
                }
                None => return,
            };
            next += usize::from(next < self.slice.variables.len());
            for index in linked.into_iter().flatten().filter(|index| added.insert(*index)) {
                self.slice.assumptions.push(index);
                self.add([formula(index)]);
            }
        }
    }
}

/// Whether a table's terms can tell a long step of time from several short ones.
pub fn counts_ticks(model: &Model, roots: impl IntoIterator<Item = Term>) -> bool {
    let terms = &model.terms;
    terms.cone(roots).into_iter().any(|term| {
        terms.op(term) == Op::Elapsed
            || terms.op(term) == Op::Min
                && terms.operands(term).iter().any(|it| model.time_source(*it).is_some())
    })
}

/// The same for a goal. Its comparisons with clocks set no deadlines, so any of them can.
pub fn goal_counts_ticks(model: &Model, goal: Term) -> bool {
    model.terms.cone([goal]).into_iter().any(|term| model.time_source(term).is_some())
}

/// Whether an assumption could forbid the short steps into which a long one is cut.
pub fn limits_count_ticks(model: &Model) -> bool {
    let limits = model.constraints().map(|assumption| assumption.predicate);
    limits.filter(|limit| super::relax::longest_tick(model, limit.term).is_none()).any(|limit| {
        goal_counts_ticks(model, limit.term) || limit.two_state && !model.holds_at_rest(limit.term)
    })
}
