//! Two specifications as one, driven by the same inputs.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Fingerprints;
use crate::model::tree::Tree;
use crate::model::{
    ClockKind, Domain, Latch, Model, Op, Predicate, Rewrite, Role, Statement, Term, Terms, Type,
    Variable, VariableId, recoded,
};
use crate::sim::{Input, Machine};

/// How the new version is tied to the old.
#[derive(Clone, PartialEq)]
pub enum Coupling {
    /// The new version reads the *old* version's variables, apart from these, which are known to
    /// go their own way. If no other ever disagrees with its counterpart when read like that, then
    /// by induction none does when it is run alone.
    Shadow { apart: FxHashSet<VariableId> },
    /// Each version reads its own variables, apart from those that nothing changed can affect.
    Full,
}

/// The old version, with a twin for each variable of the new one that may differ. It takes every
/// step that either version allows, and stops at the deadlines of both.
pub struct Product {
    pub machine: Arc<Machine>,
    /// That two variables which must agree do not.
    pub disagrees: Predicate,
    /// That only one of the versions allows the step.
    pub is_one_sided: Predicate,
    /// That the step ends at a deadline of only one.
    pub stops_one: Predicate,
    /// For each input, the new version's id for it.
    inputs: FxHashMap<VariableId, VariableId>,
}

impl Product {
    /// The two must start their common inputs at the same values.
    pub fn new(
        old: &Machine,
        new: &Machine,
        prints: &[Fingerprints; 2],
        coupling: &Coupling,
    ) -> Product {
        let (machine, (goals, inputs)) = old.extended(|model| {
            let mut builder = Builder {
                old,
                new,
                prints,
                coupling,
                model,
                read_as: FxHashMap::default(),
                rewrite: Rewrite::default(),
            };
            let goals = builder.build();
            let inputs = new.with_role(Role::Monitored).map(|id| (builder.read_as[&id], id));
            (goals, inputs.collect())
        });
        let [disagrees, is_one_sided, stops_one] = goals;
        Product { machine, disagrees, is_one_sided, stops_one, inputs }
    }

    /// One of its inputs, as the new version has it.
    pub fn for_new(&self, new: &Model, input: Input) -> Input {
        let Input::Set(id, value) = input else { return input };
        let own = self.inputs[&id];
        Input::Set(own, converted(value, &self.machine[id].value_type, &new[own].value_type))
    }
}

struct Builder<'a> {
    old: &'a Machine,
    new: &'a Machine,
    prints: &'a [Fingerprints; 2],
    coupling: &'a Coupling,
    /// Starts as the old version.
    model: &'a mut Model,
    /// The variable that is read in place of each of the new version's.
    read_as: FxHashMap<VariableId, VariableId>,
    rewrite: Rewrite,
}

impl Builder<'_> {
    fn build(&mut self) -> [Predicate; 3] {
        let (old, new) = (self.old, self.new);
        self.model.assertions = Default::default();
        self.model.spec.header_mut().time_unit.clone_from(&new.spec.header().time_unit);
        let twins = self.add_twins();
        let deadlines = self.add_clocks();
        let mut differences = Vec::new();
        for &(id, twin) in &twins {
            let table =
                new[id].table.as_ref().map(|table| table.with_terms(|term| self.read(term)));
            self.model.variables[twin.index()].table = table.map(Arc::new);
            self.model.variables[twin.index()].latch = new[id].latch.map(|latch| Latch {
                when: self.read(latch.when),
                value: self.read(latch.value),
                ..latch
            });
            if let Some(counterpart) = self.counterpart(id)
                && (!self.is_apart(id) || old[counterpart].role == Role::Controlled)
            {
                let own = self.model.old(twin);
                let theirs = self.leaf(Op::Old(counterpart), id);
                differences.push(self.model.terms.unequal(own, theirs));
            }
        }
        let disagrees = Predicate::state(self.model.terms.or(differences));
        let is_one_sided = self.merge_assumptions(&twins, disagrees);
        let of_old =
            old.ids().flat_map(|id| old.program[id].deadlines().iter().map(move |it| (id, it.at)));
        let stops = [of_old.collect(), deadlines].map(|deadlines| self.ends_at_any(deadlines));
        [disagrees, is_one_sided, Predicate::step(self.model.terms.unequal(stops[0], stops[1]))]
    }

    /// Gives each variable of the new version that is not shared, with its twin in the product.
    fn add_twins(&mut self) -> Vec<(VariableId, VariableId)> {
        let mut twins = Vec::new();
        for id in self.new.ids().filter(|id| self.new[*id].clock.is_none()) {
            let counterpart = self.counterpart(id);
            if let Some(counterpart) = counterpart.filter(|it| self.can_share(id, *it)) {
                self.read_as.insert(id, counterpart);
                continue;
            }
            let (own, twin) = (&self.new[id], VariableId(self.model.variables.len() as u32));
            self.model.variables.push(Variable {
                value_type: own.value_type.clone(),
                initial: Some(self.new.initial()[id.index()]),
                ..Variable::new(&own.name, own.role, None)
            });
            self.read_as.insert(id, counterpart.filter(|_| !self.is_apart(id)).unwrap_or(twin));
            twins.push((id, twin));
        }
        twins
    }

    /// Adds the new version's clocks, and gives their deadlines.
    fn add_clocks(&mut self) -> Vec<(VariableId, Term)> {
        let new = self.new;
        let clocks = new.ids().filter_map(|id| Some((id, new[id].clock.as_ref()?)));
        let clocks: Vec<_> = clocks.collect();
        // A clock's condition reads only clocks that were made before it. Its deadlines may read any.
        for &(id, clock) in &clocks {
            let argument = if clock.kind == ClockKind::Since { clock.reset } else { clock.running };
            let argument = self.read(argument);
            let merged = self.model.clock(clock.kind, argument, |_| new[id].name.clone());
            self.read_as.insert(id, merged);
        }
        let mut deadlines = Vec::new();
        for (id, clock) in clocks {
            for &at in &clock.deadlines {
                let (merged, at) = (self.read_as[&id], self.read(at));
                self.model.add_deadline(merged, at);
                deadlines.push((merged, at));
            }
        }
        deadlines
    }

    /// Keeps as they are the assumptions that both have and the limits on the tick, which only cut
    /// a wait. In place of the rest, lets through what either allows, and gives when only one does.
    fn merge_assumptions(
        &mut self,
        twins: &[(VariableId, VariableId)],
        disagrees: Predicate,
    ) -> Predicate {
        let (old, new) = (self.old, self.new);
        let print = |side: usize, it: &Statement| {
            self.prints[side].influence([old, new][side], it.predicate)
        };
        let of_old: FxHashSet<_> = old.constraints().map(|it| print(0, it)).collect();
        let of_new: FxHashSet<_> = new.constraints().map(|it| print(1, it)).collect();
        let is_common =
            |side: usize, it: &Statement| [&of_new, &of_old][side].contains(&print(side, it));
        let only_new: Vec<_> = new.constraints().filter(|it| !is_common(1, it)).collect();
        let (common, only_old): (Vec<_>, Vec<_>) =
            old.constraints().partition(|it| is_common(0, it));

        let mut kept: Vec<_> = common.into_iter().cloned().collect();
        let mut conditions = [Vec::new(), Vec::new()];
        let mut last_merged = None;
        for (side, assumptions) in [only_old, only_new].into_iter().enumerate() {
            for assumption in assumptions {
                let own = assumption.predicate;
                let predicate = if side == 0 { own } else { own.with(self.read(own.term)) };
                if self.model.terms.tick_limit(predicate.term).is_some() {
                    kept.push(Statement { predicate, ..assumption.clone() });
                } else {
                    conditions[side].push(self.model.on_step(predicate));
                    last_merged = Some(assumption);
                }
            }
        }
        let is_unseen = self.moves_unseen(twins);
        let terms = &mut self.model.terms;
        let [by_old, by_new] = conditions.map(|conditions| terms.and(conditions));
        let by_old = terms.choose(is_unseen, by_new, by_old);
        let is_one_sided = Predicate::step(terms.unequal(by_old, by_new));
        if let Some(assumption) = last_merged {
            let mut ways = vec![by_old, by_new];
            if *self.coupling != Coupling::Full {
                // On the step on which the two first differ, a shadow misjudges the new assumptions.
                ways.push(self.model.on_step(disagrees));
            }
            let predicate = Predicate::step(self.model.terms.or(ways));
            kept.push(Statement { predicate, tree: Tree::truth(true), ..assumption.clone() });
        }
        self.model.assumptions = kept.into_iter().collect();
        is_one_sided
    }

    /// Whether the step's input is one that the old version does not have.
    fn moves_unseen(&mut self, twins: &[(VariableId, VariableId)]) -> Term {
        let inputs = twins.iter().filter(|(id, _)| self.new[*id].role == Role::Monitored);
        let mut moves: Vec<_> = inputs.map(|(_, twin)| self.model.changes(*twin)).collect();
        if self.new.is_timed() && !self.old.is_timed() {
            moves.push(self.model.terms.time_passes());
        }
        self.model.terms.or(moves)
    }

    fn ends_at_any(&mut self, mut deadlines: Vec<(VariableId, Term)>) -> Term {
        deadlines.sort_unstable();
        let terms = &mut self.model.terms;
        let mut ends = Vec::new();
        for (clock, at) in deadlines {
            let [before, reached] =
                [Op::Old(clock), Op::Reached(clock)].map(|op| terms.leaf(op, Domain::TIME));
            let (was_ahead, is_met) = (terms.less(before, at), terms.at_most(at, reached));
            ends.push(terms.and([was_ahead, is_met]));
        }
        terms.or(ends)
    }

    /// The old version's variable of the same name and type. An input can only be an input's.
    fn counterpart(&self, id: VariableId) -> Option<VariableId> {
        let (own, other) = (&self.new[id], self.old.variable(&self.new[id].name)?);
        let is_alike = same_type(&self.old[other].value_type, &own.value_type)
            && (own.role == Role::Monitored) == (self.old[other].role == Role::Monitored);
        if is_alike { Some(other) } else { None }
    }

    fn is_apart(&self, id: VariableId) -> bool {
        match self.coupling {
            Coupling::Shadow { apart } => apart.contains(&id) || self.counterpart(id).is_none(),
            Coupling::Full => true,
        }
    }

    fn can_share(&self, id: VariableId, counterpart: VariableId) -> bool {
        let [of_old, of_new] = self.prints;
        match self.coupling {
            _ if self.new[id].role == Role::Monitored => true,
            _ if self.old[counterpart].value_type != self.new[id].value_type => false,
            Coupling::Shadow { .. } => {
                of_old.definition(counterpart) == of_new.definition(id)
                    && !self.is_apart(id)
                    && !self.new[id].reads.iter().any(|read| self.is_apart(read.variable))
            }
            Coupling::Full => of_old.variable(counterpart) == of_new.variable(id),
        }
    }

    /// A term of the new version, as one of the product.
    fn read(&mut self, term: Term) -> Term {
        let Model { terms, variables, .. } = &mut *self.model;
        let (new, read_as) = (self.new, &self.read_as);
        self.rewrite.apply(Some(&new.terms), terms, term, |terms, op| {
            let (id, other) = (op.variable()?, read_as[&op.variable()?]);
            let op = match op {
                Op::Old(_) => Op::Old(other),
                Op::New(_) => Op::New(other),
                _ => Op::Reached(other),
            };
            Some(leaf_as(terms, op, &variables[other.index()], &new[id].value_type))
        })
    }

    /// A leaf of the product, as a value of the type of a variable of the new version.
    fn leaf(&mut self, op: Op, like: VariableId) -> Term {
        let Model { terms, variables, .. } = &mut *self.model;
        let own = &variables[op.variable().expect("a variable's leaf").index()];
        leaf_as(terms, op, own, &self.new[like].value_type)
    }
}

fn leaf_as(terms: &mut Terms, op: Op, variable: &Variable, wanted: &Type) -> Term {
    let leaf = terms.leaf(op, variable.domain());
    match (&variable.value_type, wanted) {
        (Type::Enumeration(from), Type::Enumeration(to)) => recoded(terms, leaf, from, to),
        _ => leaf,
    }
}

/// A value of one type as the same value of another, in which an enumeration may have another order.
pub fn converted(value: i64, from: &Type, to: &Type) -> i64 {
    match (from, to) {
        (Type::Enumeration(from), Type::Enumeration(to)) => {
            to.get_index_of(&from[value as usize]).map_or(value, |position| position as i64)
        }
        _ => value,
    }
}

/// The order of an enumeration's values means nothing.
pub fn same_type(a: &Type, b: &Type) -> bool {
    match (a, b) {
        (Type::Enumeration(a), Type::Enumeration(b)) => {
            a.len() == b.len() && a.iter().all(|value| b.contains(value))
        }
        _ => a == b,
    }
}

/// Why no scenario or output of `old` can be set beside one of `new`, if so.
pub fn obstacle(old: &Model, new: &Model) -> Option<String> {
    if old.is_timed() && old.spec.header().time_unit.trim() != new.spec.header().time_unit.trim() {
        return Some(
            if new.is_timed() { "the time unit has changed" } else { "time has been removed" }
                .into(),
        );
    }
    old.with_role(Role::Monitored).chain(old.with_role(Role::Controlled)).find_map(|id| {
        let (before, after) = (&old[id], new.variable(&old[id].name).map(|id| &new[id]));
        let change = match after.filter(|after| after.role == before.role) {
            None => "has been removed",
            Some(after) if !same_type(&before.value_type, &after.value_type) => "has another type",
            Some(_) => return None,
        };
        Some(format!("the {} `{}` {change}", before.role.noun(), before.name))
    })
}
