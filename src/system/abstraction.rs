//! Coarse systems for questions about whole runs. Each has every run of the original and more, so
//! that what no run of it can do, no run of the original can. Their own runs show nothing.

use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Liveness, System, TableShape};
use crate::model::{Bounds, Op, Predicate, Term, TimeSource, VariableId};

/// What a system knows only roughly.
#[derive(Clone, Debug, Default)]
pub struct Abstraction {
    /// These variables may take any value in any step.
    pub free: FxHashSet<VariableId>,
    /// Of these clocks it knows only in which range they lie. No comparison changes within a range,
    /// the first is just 0, and a step of time may leave a clock in its range or take it to a later one.
    pub ranges: FxHashMap<VariableId, Vec<Bounds>>,
}

impl System {
    /// With ranges for each clock that is compared only with constants, here and in `goals`, and that
    /// has more than `few_values` values. The length of such a timer then costs nothing.
    pub fn with_clock_ranges(mut self, goals: &[Predicate], few_values: u64) -> System {
        let mut cuts = FxHashMap::<VariableId, Option<Vec<i64>>>::default();
        let mut cut = |clock: VariableId, bound: Option<i64>, is_equation: bool| {
            let own = cuts.entry(clock).or_insert_with(|| Some(vec![0]));
            match (own.as_mut(), bound) {
                (Some(own), Some(bound)) => own.extend([bound - i64::from(is_equation), bound]),
                _ => *own = None,
            }
        };
        let terms = &*self.terms;
        let tables = self.variables.iter().flat_map(|id| self[*id].roots.iter().copied());
        let asked = goals.iter().chain(&self.fairness).map(|predicate| predicate.term);
        let cone = terms.cone(tables.chain(asked).chain(self.requirements().map(|it| it.on_step)));
        for &term in &cone {
            let op = terms.op(term);
            // A choice passes a clock's value on only in the clock's own update.
            for &operand in terms.operands(term).iter().filter(|_| op != Op::If) {
                if let Some(TimeSource::Clock(id)) = self.program.time_source(terms.op(operand)) {
                    cut(id, terms.threshold(term).map(|(_, [_, bound])| bound), op == Op::Equal);
                }
            }
        }
        for &id in &self.variables {
            for deadline in self[id].deadlines() {
                cut(id, terms.as_constant(deadline.at), true);
            }
        }
        let mut abstraction = Abstraction::clone(&self.abstraction);
        for (id, cuts) in cuts {
            if let Some(cuts) = cuts
                && self.bounds(id).count() > few_values
            {
                abstraction.ranges.insert(id, self.bounds(id).cut_after(cuts));
            }
        }
        if !abstraction.ranges.is_empty() {
            // Ranges tell only one unit of time from more.
            let exact = self.variables.iter().filter(|id| !abstraction.ranges.contains_key(id));
            let tests = cone.iter().filter_map(|term| self.program.time_test(terms, *term));
            let amounts = tests.filter(|(time, _)| terms.op(*time) == Op::Elapsed);
            let amounts = amounts.map(|(_, bound)| terms.bounds(bound).high + 1);
            let longest = exact.map(|id| self.caps.of(*id)).chain(amounts).fold(2, i64::max);
            Arc::make_mut(&mut self.caps).elapsed = longest;
        }
        self.abstraction = Arc::new(abstraction);
        self
    }
}

impl Liveness {
    /// With ranges for the clocks. A clock could then stay in one range for ever, which no true
    /// clock does while time passes, so it is made unfair.
    pub fn with_clock_ranges(mut self, few_values: u64) -> Liveness {
        let mut system = self.system.with_clock_ranges(&[], few_values);
        for id in system.variables.clone() {
            let Some(ranges) = system.abstraction.ranges.get(&id) else { continue };
            let (last, domain) = (ranges[ranges.len() - 1], system[id].domain);
            let terms = Arc::make_mut(&mut system.terms);
            let clock = terms.leaf(Op::Old(id), domain);
            let is_between = terms.within(clock, Bounds::new(1, last.low - 1));
            system.fairness.push(Predicate::state(terms.not(is_between)));
        }
        self.system = system;
        self
    }

    /// Localisation: keeps the tables within `depth` of the monitor, and frees what else those read.
    pub fn localized(&self, depth: usize) -> Liveness {
        let whole = &self.system;
        let mut kept = FxHashSet::default();
        let mut free = FxHashSet::default();
        let monitor = whole.variables.iter().filter(|id| **id >= self.first_added);
        let mut layer: Vec<_> = monitor.copied().collect();
        for distance in 0..=depth + 1 {
            let mut next = Vec::new();
            while let Some(id) = layer.pop() {
                if !kept.insert(id) {
                    continue;
                } else if distance > depth && whole[id].table().is_some() {
                    free.insert(id);
                    continue;
                }
                let read = whole.terms.variables(whole[id].roots.iter().copied());
                // A clock is part of the table that reads it.
                if whole[id].clock().is_some() { layer.extend(read) } else { next.extend(read) }
            }
            layer = next;
        }
        let is_local =
            |term: Term| whole.terms.variables([term]).iter().all(|id| kept.contains(id));
        let mut system = System { has_outside: true, index: OnceLock::new(), ..whole.clone() };
        system.variables.retain(|id| kept.contains(id));
        system.requirements.retain(|it| is_local(whole.program.requirements[*it].on_step));
        system.fairness.retain(|condition| is_local(condition.term));
        let shape = |(id, shape): (u32, &TableShape)| {
            if free.contains(&VariableId(id)) { TableShape::MayOverlap } else { *shape }
        };
        system.shapes = (0..).zip(whole.shapes.iter()).map(shape).collect();
        system.abstraction = Arc::new(Abstraction { free, ranges: FxHashMap::default() });
        Liveness { system, ..self.clone() }
    }
}
