//! Builds the system for a slice.

use rustc_hash::FxHashMap;

use super::{Case, Choice, Free, Goal, Guarded, Mover, Register, Slice, System};
use crate::model::{
    Bounds, Caps, Clock, Kind, Op, Outcome, Predicate, Rewrite, Role, Table, Term, Terms,
    VariableId,
};
use crate::sim::Machine;
use crate::spec::TableKind;

/// What has been shown of a table, in every state and not just the reachable ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TableShape {
    #[default]
    MayOverlap,
    Disjoint,
    /// A condition table with no fault: a function of the state, which needs no register.
    Function,
}

/// What all the systems for one question share, so that an invariant of one fits another.
#[derive(Clone, Debug)]
pub struct Setting {
    /// The value of each variable where runs start.
    pub start: Vec<i64>,
    pub caps: Caps,
    /// For each variable.
    pub shapes: Vec<TableShape>,
}

impl System {
    pub fn new(machine: &Machine, setting: &Setting, slice: &Slice, goals: &[Predicate]) -> System {
        let mut builder = Builder {
            machine,
            setting,
            system: System::default(),
            rewrites: Default::default(),
            advanced: FxHashMap::default(),
            tick: Term::FALSE,
            amount: Term::ZERO,
        };
        builder.add_cases(slice);
        let mut order = slice.variables.clone();
        order.sort_by_key(|id| machine.rank(*id));
        // A table may read the old value of any variable, so all old values come first.
        order.iter().for_each(|id| builder.add_old_value(*id));
        order.iter().for_each(|id| builder.advance_clock(*id));
        order.iter().for_each(|id| builder.add_new_value(*id));
        order.iter().for_each(|id| builder.add_facts(*id));
        for &index in &slice.assumptions {
            let Goal { step, state } = builder.goal(machine.assumptions[index].predicate);
            builder.system.constraints.push(Guarded { term: step, owner: None });
            builder.system.facts.extend(state.map(|term| Guarded { term, owner: None }));
        }
        builder.system.goals = goals.iter().map(|goal| builder.goal(*goal)).collect();
        builder.system
    }
}

/// Which state or states a term of the model is read in.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    /// `Old` is before the step and `New` after it.
    Step,
    /// `Old` is after the step.
    NewState,
}

struct Builder<'a> {
    machine: &'a Machine,
    setting: &'a Setting,
    system: System,
    rewrites: [Rewrite; 2],
    /// Each clock with the time that passes added, before any reset.
    advanced: FxHashMap<VariableId, Term>,
    /// Whether time passes, and how much if it does.
    tick: Term,
    amount: Term,
}

impl Builder<'_> {
    fn add_cases(&mut self, slice: &Slice) {
        let machine = self.machine;
        let is_input = |id: &&VariableId| {
            machine[**id].role == Role::Monitored && machine[**id].bounds().count() > 1
        };
        let inputs = slice.variables.iter().filter(is_input).map(|id| Mover::Variable(*id));
        let others = [
            slice.has_time.then_some(Mover::Time),
            slice.has_outside(machine).then_some(Mover::Outside),
        ];
        for (index, mover) in inputs.chain(others.into_iter().flatten()).enumerate() {
            let terms = &mut self.system.terms;
            let selected = terms.leaf(Free::Selected(index).into(), Bounds::TRUTH);
            let range = match mover {
                Mover::Variable(id) => Some(machine[id].bounds()).filter(|it| *it != Bounds::TRUTH),
                Mover::Time => Some(Bounds::new(1, self.setting.caps.elapsed)),
                Mover::Outside => None,
            };
            let value = range.map(|range| terms.leaf(Free::Value(index).into(), range));
            if let (Mover::Time, Some(amount)) = (mover, value) {
                (self.tick, self.amount) = (selected, amount);
            }
            self.system.cases.push(Case { mover, selected, value });
        }
    }

    fn add_old_value(&mut self, id: VariableId) {
        let variable = &self.machine[id];
        let now = match (variable.definition(), self.setting.shapes[id.index()]) {
            (Some(table), TableShape::Function) => self.function(id, table, Reading::Step),
            _ => {
                let is_clock = variable.clock.is_some();
                let bounds = if is_clock {
                    Bounds::new(0, self.setting.caps.of(id))
                } else {
                    variable.bounds()
                };
                let now = self.system.terms.leaf(Op::Old(id), bounds);
                let start = bounds.clamp(self.setting.start[id.index()]);
                self.system.registers.insert(id, Register { now, next: now, start });
                now
            }
        };
        self.system.values.insert(id, [now, now]);
    }

    fn add_new_value(&mut self, id: VariableId) {
        let (variable, now) = (&self.machine[id], self.system.values[&id][0]);
        let next = match (&variable.clock, variable.definition()) {
            (Some(clock), _) => {
                let (reset, reached) = (self.read(clock.reset, Reading::Step), self.advanced[&id]);
                self.system.terms.choose(reset, Term::ZERO, reached)
            }
            (_, Some(table)) if self.setting.shapes[id.index()] == TableShape::Function => {
                self.function(id, table, Reading::NewState)
            }
            (_, Some(table)) => self.table(id, table, now),
            _ => self.input(id, now),
        };
        self.system.values[&id][1] = next;
        if let Some(register) = self.system.registers.get_mut(&id) {
            register.next = next;
        }
    }

    fn input(&mut self, id: VariableId, now: Term) -> Term {
        let System { cases, terms, constraints, .. } = &mut self.system;
        let position =
            |case: &Case| if let Mover::Variable(id) = case.mover { id.0 } else { u32::MAX };
        let Ok(index) = cases.binary_search_by_key(&id.0, position) else { return now };
        let Case { selected, value, .. } = cases[index];
        let value = value.unwrap_or_else(|| terms.not(now));
        let differs = terms.unequal(value, now);
        constraints.push(Guarded { term: terms.implies(selected, differs), owner: None });
        terms.choose(selected, value, now)
    }

    fn function(&mut self, id: VariableId, table: &Table, reading: Reading) -> Term {
        let outcomes = self.outcomes(table, reading);
        let terms = &mut self.system.terms;
        let (last, others) = outcomes.split_last().expect("a table without a gap has an outcome");
        let value =
            others.iter().rfold(last.value, |rest, it| terms.choose(it.holds, it.value, rest));
        terms.make(Op::Narrow(self.machine[id].bounds()), [value])
    }

    fn table(&mut self, id: VariableId, table: &Table, now: Term) -> Term {
        let reading =
            if table.kind == TableKind::Condition { Reading::NewState } else { Reading::Step };
        let outcomes = self.outcomes(table, reading);
        let terms = &mut self.system.terms;
        let results: Vec<_> =
            outcomes.iter().map(|it| (it.holds, terms.choose(it.fits, it.value, now))).collect();
        let mut next =
            results.iter().rfold(now, |rest, &(holds, result)| terms.choose(holds, result, rest));
        let overlaps = table.fault(Kind::Overlap).term;
        if self.setting.shapes[id.index()] == TableShape::MayOverlap && overlaps != Term::FALSE {
            let overlaps = self.read(overlaps, reading);
            let System { terms, choices, .. } = &mut self.system;
            let pick = terms
                .leaf(Free::Pick(choices.len()).into(), Bounds::new(0, results.len() as i64 - 1));
            for (index, &(holds, result)) in results.iter().enumerate().skip(1) {
                let is_picked = terms.is(pick, index as i64);
                let is_taken = terms.and([is_picked, holds]);
                next = terms.choose(is_taken, result, next);
            }
            choices.push(Choice { variable: id, pick, overlaps });
        }
        self.system.terms.make(Op::Narrow(self.machine[id].bounds()), [next])
    }

    fn add_facts(&mut self, id: VariableId) {
        let (variable, now) = (&self.machine[id], self.system.values[&id][0]);
        let fact = match (&variable.clock, variable.definition()) {
            (Some(clock), _) => self.clock_fact(id, clock, now),
            (_, Some(table))
                if table.kind == TableKind::Condition
                    && self.system.registers.contains_key(&id) =>
            {
                // Unless the table is at fault, the variable has a value that it offers.
                let outcomes = self.outcomes(table, Reading::Step);
                let terms = &mut self.system.terms;
                let any = terms.or(outcomes.iter().map(|outcome| outcome.holds));
                let explains = |outcome: &Outcome| {
                    let is_value = terms.equal(now, outcome.value);
                    let is_possible = terms.implies(outcome.fits, is_value);
                    terms.and([outcome.holds, is_possible])
                };
                let explanations: Vec<_> = outcomes.iter().map(explains).collect();
                let is_explained = terms.or(explanations);
                terms.implies(any, is_explained)
            }
            _ => return,
        };
        self.system.facts.push(Guarded { term: fact, owner: Some(id) });
    }

    /// Adds a clock's deadlines, and gives the fact that it is 0 unless it runs.
    fn clock_fact(&mut self, id: VariableId, clock: &Clock, now: Term) -> Term {
        let reached = self.advanced[&id];
        for &deadline in &clock.deadlines {
            let deadline = self.read(deadline, Reading::Step);
            let terms = &mut self.system.terms;
            let (is_ahead, is_kept) = (terms.less(now, deadline), terms.at_most(reached, deadline));
            let applies = terms.and([self.tick, is_ahead]);
            self.system
                .constraints
                .push(Guarded { term: terms.implies(applies, is_kept), owner: Some(id) });
        }
        let running = self.read(clock.running, Reading::Step);
        let is_zero = self.system.terms.is(now, 0);
        self.system.terms.or([running, is_zero])
    }

    fn goal(&mut self, Predicate { term, two_state }: Predicate) -> Goal {
        let before = self.read(term, Reading::Step);
        match two_state {
            true => Goal { step: before, state: None },
            false => Goal { step: self.read(term, Reading::NewState), state: Some(before) },
        }
    }

    fn outcomes(&mut self, table: &Table, reading: Reading) -> Vec<Outcome> {
        let read = |outcome: &Outcome| {
            let [value, holds, fits] =
                [outcome.value, outcome.holds, outcome.fits].map(|it| self.read(it, reading));
            Outcome { value, holds, fits }
        };
        table.outcomes.iter().map(read).collect()
    }

    /// A clock that is not running is 0, so leaving it as it is gives what `Op::Reached` asks.
    fn advance_clock(&mut self, id: VariableId) {
        let Some(clock) = &self.machine[id].clock else { return };
        let running = self.read(clock.running, Reading::Step);
        let (terms, now) = (&mut self.system.terms, self.system.values[&id][0]);
        let (sum, cap) =
            (terms.make(Op::Add, [now, self.amount]), terms.constant(self.setting.caps.of(id)));
        let (advances, advanced) =
            (terms.and([self.tick, running]), terms.make(Op::Min, [sum, cap]));
        self.advanced.insert(id, terms.choose(advances, advanced, now));
    }

    fn read(&mut self, term: Term, reading: Reading) -> Term {
        let (values, advanced, tick, amount) =
            (&self.system.values, &self.advanced, self.tick, self.amount);
        let replace = |terms: &mut Terms, op| match op {
            Op::Old(id) => Some(values[&id][usize::from(reading == Reading::NewState)]),
            Op::New(id) => Some(values[&id][1]),
            Op::Reached(id) => Some(advanced[&id]),
            Op::Elapsed => Some(terms.choose(tick, amount, Term::ZERO)),
            _ => None,
        };
        self.rewrites[reading as usize].apply(
            Some(&self.machine.terms),
            &mut self.system.terms,
            term,
            replace,
        )
    }
}
