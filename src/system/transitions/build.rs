//! Substitutes a system's step program into next-state functions.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Case, Choice, Free, Guarded, Mover, Register, Target, Transitions, Value};
use crate::model::{
    Alternative, Assignment, Bounds, ClockUpdate, Domain, Op, Predicate, Rewrite, Term, Terms,
    Update, VariableId,
};
use crate::system::{System, TableShape};

impl Transitions {
    pub fn new(system: &System, targets: &[Predicate]) -> Transitions {
        let mut builder = Builder {
            system,
            result: Transitions::default(),
            rewrites: Default::default(),
            reached: FxHashMap::default(),
            elapsed: Term::ZERO,
            open: system.start.open.iter().copied().collect(),
        };
        builder.add_cases();
        let order = system.in_order();
        // A table may read the old value of any variable, so all old values come first.
        for &id in &order {
            builder.add_old_value(id);
        }
        for &id in &order {
            if let Some(clock) = system[id].clock() {
                let reached = builder.read(clock.reached, Reading::Step);
                builder.reached.insert(id, reached);
            }
        }
        for &id in &order {
            builder.add_new_value(id);
        }
        for &id in &order {
            match &system[id].update {
                Update::Clock(clock) => builder.add_clock_limits(id, clock),
                Update::Table(table) if table.is_condition => builder.add_table_facts(id, table),
                _ => {}
            }
        }
        builder.add_requirements();
        builder.result.targets = targets.iter().map(|target| builder.target(*target)).collect();
        builder.result
    }
}

/// Which state or states a term of the system is read in.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    /// `Old` is before the step and `New` after it.
    Step,
    /// Both are before the step.
    Before,
    /// Both are after it.
    After,
}

struct Builder<'a> {
    system: &'a System,
    result: Transitions,
    /// For each reading.
    rewrites: [Rewrite; 3],
    /// The value of each clock's temporary.
    reached: FxHashMap<VariableId, Term>,
    elapsed: Term,
    /// The variables that differ between starts.
    open: FxHashSet<VariableId>,
}

impl Builder<'_> {
    fn add_cases(&mut self) {
        let system = self.system;
        let inputs = system.variables.iter().filter(|id| system[**id].is_input());
        let mut movers: Vec<_> = inputs.map(|id| Mover::Variable(*id)).collect();
        if system.has_time {
            movers.push(Mover::Time);
        }
        if system.has_outside {
            movers.push(Mover::Outside);
        }
        let terms = &mut self.result.terms;
        for (index, mover) in movers.into_iter().enumerate() {
            let selected = terms.leaf(Free::Selected(index).into(), Domain::TRUTH);
            let range = match mover {
                Mover::Variable(id) if system.bounds(id) != Bounds::BIT => Some(system.bounds(id)),
                Mover::Time => Some(Bounds::new(1, system.caps.elapsed)),
                _ => None,
            };
            let value = range.map(|it| terms.leaf(Free::Value(index).into(), Domain::number(it)));
            if let (Mover::Time, Some(amount)) = (mover, value) {
                self.elapsed = terms.choose(selected, amount, Term::ZERO);
            }
            self.result.cases.push(Case { mover, selected, value });
        }
    }

    fn add_old_value(&mut self, id: VariableId) {
        let definition = &self.system[id];
        if definition.table().is_some_and(|table| table.is_condition)
            && definition.triggers.changes.iter().any(|read| self.open.contains(read))
        {
            self.open.insert(id);
        }
        let now = match (definition.table(), self.system.shape(id)) {
            _ if definition.is_event => Term::FALSE,
            (Some(table), TableShape::Function) => self.function(id, table, Reading::Before),
            _ => {
                let domain = Domain { bounds: self.system.bounds(id), ..definition.domain };
                let now = self.result.terms.leaf(Op::Old(id), domain);
                let start = domain.bounds.clamp(self.system.start.values[id.index()]);
                let is_open = self.open.contains(&id);
                self.result.registers.insert(id, Register { now, next: now, start, is_open });
                now
            }
        };
        self.result.values.insert(id, Value { now, next: now });
    }

    fn add_new_value(&mut self, id: VariableId) {
        let now = self.result.values[&id].now;
        let next = match &self.system[id].update {
            Update::Fixed => now,
            Update::Input => self.input(id, now),
            Update::Clock(clock) => self.read(clock.value, Reading::Step),
            Update::Table(table) if self.system.shape(id) == TableShape::Function => {
                self.function(id, table, Reading::Step)
            }
            Update::Table(table) => self.table(id, table, now),
        };
        self.result.values[&id].next = next;
        if let Some(register) = self.result.registers.get_mut(&id) {
            register.next = next;
        }
    }

    fn input(&mut self, id: VariableId, now: Term) -> Term {
        let Transitions { cases, terms, constraints, .. } = &mut self.result;
        let is_earlier = |case: &Case| matches!(case.mover, Mover::Variable(other) if other < id);
        let Case { selected, value, .. } = cases[cases.partition_point(is_earlier)];
        let Some(value) = value else {
            let is_set = terms.is(now, 1);
            let sort = terms.sort(now);
            let [clear, set] = [0, 1].map(|value| terms.literal(sort, value));
            let flipped = terms.choose(is_set, clear, set);
            return terms.choose(selected, flipped, now);
        };
        let differs = terms.unequal(value, now);
        constraints.push(Guarded { term: terms.implies(selected, differs), owner: None });
        terms.choose(selected, value, now)
    }

    fn function(&mut self, id: VariableId, table: &Assignment, reading: Reading) -> Term {
        let (last, others) =
            table.alternatives.split_last().expect("it has no gap, so it has a value");
        let mut value = self.read(last.value, reading);
        for alternative in others.iter().rev() {
            let holds = self.read(alternative.holds, reading);
            let own = self.read(alternative.value, reading);
            value = self.result.terms.choose(holds, own, value);
        }
        self.result.terms.make(Op::Narrow(self.system.bounds(id)), [value])
    }

    fn table(&mut self, id: VariableId, table: &Assignment, now: Term) -> Term {
        let alternatives = self.alternatives(table, Reading::Step);
        let mut next = first_result(&mut self.result.terms, &alternatives, now);
        if self.system.shape(id) == TableShape::MayOverlap && table.overlaps != Term::FALSE {
            let overlaps = self.read(table.overlaps, Reading::Step);
            let Transitions { terms, choices, .. } = &mut self.result;
            let positions = Bounds::new(0, alternatives.len() as i64 - 1);
            let pick = terms.leaf(Free::Pick(choices.len()).into(), Domain::number(positions));
            for (position, alternative) in (1..).zip(&alternatives[1..]) {
                let is_picked = terms.is(pick, position);
                let is_taken = terms.and([is_picked, alternative.holds]);
                next = terms.choose(is_taken, alternative.result, next);
            }
            choices.push(Choice { variable: id, pick, overlaps });
        }
        self.result.terms.make(Op::Narrow(self.system.bounds(id)), [next])
    }

    /// Ties a condition table's register to the rest of the state, in a start and ever after.
    fn add_table_facts(&mut self, id: VariableId, table: &Assignment) {
        let Some(&Register { now, start, is_open, .. }) = self.result.registers.get(&id) else {
            return;
        };
        let alternatives = self.alternatives(table, Reading::Before);
        let overlaps =
            if is_open { self.read(table.overlaps, Reading::Before) } else { Term::FALSE };
        let terms = &mut self.result.terms;
        let fallback = terms.literal(terms.sort(now), start);

        // Unless the table is at fault, the variable has a value that it offers.
        let has_fallback = terms.equal(now, fallback);
        let mut explanations = vec![terms.and([overlaps, has_fallback])];
        for alternative in &alternatives {
            let is_result = terms.equal(now, alternative.result);
            explanations.push(terms.and([alternative.holds, is_result]));
        }
        let any = terms.or(alternatives.iter().map(|it| it.holds));
        let is_explained = terms.or(explanations);
        self.result.facts.push(Guarded { term: terms.implies(any, is_explained), owner: Some(id) });

        if is_open {
            // In a start where it is at fault, it has the value that it has in the default one.
            let offers = alternatives.iter().map(|it| terms.and([it.holds, it.fits]));
            let offers: Vec<_> = offers.collect();
            let has_offer = terms.or(offers);
            let is_sound = terms.and_not(has_offer, overlaps);
            let offered = first_result(terms, &alternatives, now);
            let value = terms.choose(is_sound, offered, fallback);
            self.result.start.push(terms.equal(now, value));
        }
    }

    /// Adds a clock's deadlines, and the fact that it is 0 unless it runs.
    fn add_clock_limits(&mut self, id: VariableId, clock: &ClockUpdate) {
        for deadline in &clock.deadlines {
            let term = self.read(deadline.is_kept, Reading::Step);
            self.result.constraints.push(Guarded { term, owner: Some(id) });
        }
        let running = self.read(clock.running, Reading::Step);
        let is_zero = self.result.terms.is(self.result.values[&id].now, 0);
        let term = self.result.terms.or([running, is_zero]);
        self.result.facts.push(Guarded { term, owner: Some(id) });
    }

    fn add_requirements(&mut self) {
        for requirement in self.system.requirements() {
            let term = self.read(requirement.on_step, Reading::Step);
            self.result.constraints.push(Guarded { term, owner: None });
            if let Some(on_state) = requirement.on_state {
                let term = self.read(on_state, Reading::Step);
                self.result.facts.push(Guarded { term, owner: None });
                if !self.open.is_empty() {
                    self.result.start.push(term);
                }
            }
        }
    }

    fn target(&mut self, Predicate { term, two_state }: Predicate) -> Target {
        let as_written = self.read(term, Reading::Step);
        if two_state {
            return Target { step: as_written, state: None };
        }
        Target { step: self.read(term, Reading::After), state: Some(as_written) }
    }

    fn alternatives(&mut self, table: &Assignment, reading: Reading) -> Vec<Alternative> {
        let read = |it: &Alternative| {
            let [holds, value, fits, result] =
                [it.holds, it.value, it.fits, it.result].map(|term| self.read(term, reading));
            Alternative { holds, value, fits, result }
        };
        table.alternatives.iter().map(read).collect()
    }

    fn read(&mut self, term: Term, reading: Reading) -> Term {
        let system = self.system;
        let values = &self.result.values;
        let replace = |terms: &mut Terms, op| match op {
            Op::Old(id) if reading == Reading::After => Some(values[&id].next),
            Op::New(id) if reading != Reading::Before => Some(values[&id].next),
            Op::Old(id) | Op::New(id) => Some(values[&id].now),
            Op::Reached(id) => Some(self.reached[&id]),
            Op::Cap(id) => Some(terms.constant(system.caps.of(id))),
            Op::Elapsed => Some(self.elapsed),
            _ => None,
        };
        self.rewrites[reading as usize].apply(
            Some(&system.terms),
            &mut self.result.terms,
            term,
            replace,
        )
    }
}

/// The result of the first alternative that holds, or else `otherwise`.
fn first_result(terms: &mut Terms, alternatives: &[Alternative], otherwise: Term) -> Term {
    alternatives.iter().rfold(otherwise, |rest, it| terms.choose(it.holds, it.result, rest))
}
