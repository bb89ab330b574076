//! Two specifications as one, driven by the same inputs.

mod assumptions;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::side_by_side::Script;
use crate::analysis::Fingerprints;
use crate::model::{
    ClockKind, Domain, Latch, Model, Op, Predicate, Rewrite, Role, Term, Terms, Type, Variable,
    VariableId, recoded,
};
use crate::sim::{Input, Machine, Run};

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
    /// In a state and on a step: that two variables which must agree do not, or that only one of
    /// the versions allows it.
    pub differences: [Predicate; 2],
    /// That the step ends at a deadline of only one.
    pub stops_one: Predicate,
    /// For each input and parameter, the new version's id for it.
    inputs: FxHashMap<VariableId, VariableId>,
}

impl Product {
    /// The two must start their common inputs at the same values. Each leaves the `pinned`
    /// parameters at its own default.
    pub fn new(
        old: &Machine,
        new: &Machine,
        prints: &[Fingerprints; 2],
        coupling: &Coupling,
        pinned: &FxHashSet<VariableId>,
    ) -> Product {
        let (machine, (goals, inputs)) = old.extended(|model| {
            let mut builder = Builder {
                old,
                new,
                prints,
                coupling,
                pinned,
                model,
                read_as: FxHashMap::default(),
                rewrite: Rewrite::default(),
            };
            let goals = builder.build();
            let inputs = new.declared().filter(|id| !new[*id].role.is_defined());
            let inputs = inputs.map(|id| (builder.read_as[&id], id));
            (goals, inputs.collect())
        });
        let [in_state, on_step, stops_one] = goals;
        Product { machine, differences: [in_state, on_step], stops_one, inputs }
    }

    /// One of its runs, in the new version's variables.
    pub fn for_new(&self, new: &Model, run: &Run) -> Script {
        let own = |(id, value): (VariableId, i64)| {
            let own = self.inputs[&id];
            (own, converted(value, &self.machine[id].value_type, &new[own].value_type))
        };
        let lines = run.moves.iter().map(|step| match step.input {
            Input::Set(id, value) => {
                let (id, value) = own((id, value));
                Input::Set(id, value)
            }
            wait => wait,
        });
        Script { settings: run.settings().into_iter().map(own).collect(), lines: lines.collect() }
    }
}

struct Builder<'a> {
    old: &'a Machine,
    new: &'a Machine,
    prints: &'a [Fingerprints; 2],
    coupling: &'a Coupling,
    pinned: &'a FxHashSet<VariableId>,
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
        let mut values = Vec::new();
        let mut events = Vec::new();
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
                if new[id].is_event() {
                    let [own, theirs] = [twin, counterpart].map(|it| self.model.changes(it));
                    events.push(self.model.terms.unequal(own, theirs));
                    continue;
                }
                let own = self.model.old(twin);
                let theirs = self.leaf(Op::Old(counterpart), id);
                values.push(self.model.terms.unequal(own, theirs));
            }
        }
        let disagrees = [values, events].map(|parts| self.model.terms.or(parts));
        let is_one_sided = self.merge_assumptions(&twins, disagrees);
        let [in_state, on_step] =
            [0, 1].map(|it| self.model.terms.or([disagrees[it], is_one_sided[it]]));
        let of_old =
            old.ids().flat_map(|id| old.program[id].deadlines().iter().map(move |it| (id, it.at)));
        let stops = [of_old.collect(), deadlines].map(|deadlines| self.ends_at_any(deadlines));
        let stops_one = self.model.terms.unequal(stops[0], stops[1]);
        [Predicate::state(in_state), Predicate::step(on_step), Predicate::step(stops_one)]
    }

    /// Gives each variable of the new version that is not shared, with its twin in the product.
    fn add_twins(&mut self) -> Vec<(VariableId, VariableId)> {
        let mut twins = Vec::new();
        for id in self.new.ids().filter(|id| self.new[*id].clock.is_none()) {
            let counterpart = self.counterpart(id);
            if let Some(counterpart) = counterpart.filter(|it| self.can_share(id, *it)) {
                if self.new[id].is_open {
                    self.model.variables[counterpart.index()].is_open = true;
                }
                self.read_as.insert(id, counterpart);
                continue;
            }
            let is_pinned = self.pinned.contains(&id);
            if is_pinned && let Some(counterpart) = counterpart {
                self.model.variables[counterpart.index()].is_open = false;
            }
            let (own, twin) = (&self.new[id], VariableId(self.model.variables.len() as u32));
            self.model.variables.push(Variable {
                value_type: own.value_type.clone(),
                initial: Some(self.new.initial()[id.index()]),
                is_open: own.is_open && !is_pinned,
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
        let theirs = &self.old[other];
        let is_alike = same_type(&theirs.value_type, &own.value_type)
            && (own.role == theirs.role || own.role.is_defined() && theirs.role.is_defined());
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
            _ if matches!(self.new[id].role, Role::Monitored | Role::Parameter) => {
                !self.pinned.contains(&id)
            }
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

/// The parameters of `new` whose default is not the one that they have in `old`.
pub fn with_other_defaults(old: &Machine, new: &Machine) -> FxHashSet<VariableId> {
    let has_other_default = |id: &VariableId| {
        let Some(other) = old.variable(&new[*id].name) else { return false };
        old[other].role == Role::Parameter
            && old[other].spell(old.initial()[other.index()])
                != new[*id].spell(new.initial()[id.index()])
    };
    new.with_role(Role::Parameter).filter(has_other_default).collect()
}

/// Why no scenario or output of `old` can be set beside one of `new`, if so.
pub fn obstacle(old: &Model, new: &Model) -> Option<String> {
    if old.is_timed() && old.spec.header().time_unit.trim() != new.spec.header().time_unit.trim() {
        return Some(
            if new.is_timed() { "the time unit has changed" } else { "time has been removed" }
                .into(),
        );
    }
    let roles = [Role::Monitored, Role::Parameter, Role::Controlled];
    roles.into_iter().flat_map(|role| old.with_role(role)).find_map(|id| {
        let (before, after) = (&old[id], new.variable(&old[id].name).map(|id| &new[id]));
        let change = match after.filter(|after| after.role == before.role) {
            None => "has been removed",
            Some(after) if !same_type(&before.value_type, &after.value_type) => "has another type",
            Some(_) => return None,
        };
        Some(format!("the {} `{}` {change}", before.role.noun(), before.name))
    })
}
