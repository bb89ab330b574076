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
                let reached = match system.abstraction.ranges.get(&id) {
                    Some(ranges) => builder.range_reached(id, clock, ranges),
                    None => builder.read(clock.reached, Reading::Step),
                };
                builder.reached.insert(id, reached);
            }
        }
        for &id in &order {
            builder.add_new_value(id);
        }
        for &id in &order {
            match &system[id].update {
                _ if system.abstraction.free.contains(&id) => {}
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
        let abstraction = &self.system.abstraction;
        if definition.table().is_some_and(|table| table.is_condition)
            && (definition.triggers.changes.iter().any(|read| self.open.contains(read))
                || abstraction.free.contains(&id) && !self.open.is_empty())
        {
            self.open.insert(id);
        }
        let now = match (definition.table(), self.system.shape(id)) {
            _ if definition.is_event => Term::FALSE,
            _ if abstraction.ranges.contains_key(&id) => self.add_range_register(id),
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
            _ if self.system.abstraction.free.contains(&id) => {
                self.pick(id, self.system[id].domain, Term::TRUE)
            }
            Update::Fixed => now,
            Update::Input => self.input(id, now),
            Update::Clock(clock) => self.read(clock.value, Reading::Step),
            Update::Table(table) if self.system.shape(id) == TableShape::Function => {
                self.function(id, table, Reading::Step)
            }
            Update::Table(table) => self.table(id, table, now),
        };
        self.result.values[&id].next = next;
        let Some(register) = self.result.registers.get_mut(&id) else { return };
        if self.system.abstraction.ranges.contains_key(&id) {
            let is_zero = self.result.terms.is(next, 0);
            register.next = self.result.terms.choose(is_zero, Term::ZERO, register.next);
        } else {
            register.next = next;
        }
    }

    fn pick(&mut self, variable: VariableId, domain: Domain, matters: Term) -> Term {
        let Transitions { terms, choices, .. } = &mut self.result;
        let pick = terms.leaf(Free::Pick(choices.len()).into(), domain);
        choices.push(Choice { variable, pick, overlaps: matters });
        pick
    }

    /// The register of a clock with ranges holds the number of its range. Gives the clock's value.
    fn add_range_register(&mut self, id: VariableId) -> Term {
        let ranges = &self.system.abstraction.ranges[&id];
        let numbers = Bounds::new(0, ranges.len() as i64 - 1);
        let now = self.result.terms.leaf(Op::Old(id), Domain::number(numbers));
        let value = self.system.start.values[id.index()];
        let start = ranges.partition_point(|range| range.low <= value) as i64 - 1;
        self.result.registers.insert(id, Register { now, next: now, start, is_open: false });
        lowest_of_range(&mut self.result.terms, now, ranges)
    }

    /// Lets the environment pick the range that a clock reaches, and gives the clock's value there.
    fn range_reached(&mut self, id: VariableId, clock: &ClockUpdate, ranges: &[Bounds]) -> Term {
        let now = self.result.registers[&id].now;
        let running = self.read(clock.running, Reading::Step);
        let terms = &mut self.result.terms;
        let time_passes = terms.less(Term::ZERO, self.elapsed);
        let advances = terms.and([time_passes, running]);
        let pick = self.pick(id, self.result.terms.domain(now), advances);
        let terms = &mut self.result.terms;
        let last = ranges.len() as i64 - 1;
        let nearest = (0..).zip(ranges).map(|(number, range)| {
            terms.constant(last.min(number + i64::from(range.count() == 1)))
        });
        let nearest: Vec<_> = nearest.collect();
        let nearest = terms.look_up(now, 0, &nearest);
        let (is_unit, following) = (terms.is(self.elapsed, 1), terms.plus(now, 1));
        let is_near = terms.at_most(pick, following);
        let limits = [terms.at_most(nearest, pick), terms.implies(is_unit, is_near)];
        let is_possible = terms.and(limits);
        let term = terms.implies(advances, is_possible);
        self.result.constraints.push(Guarded { term, owner: Some(id) });
        let reached = terms.choose(advances, pick, now);
        self.result.registers[&id].next = reached;
        lowest_of_range(terms, reached, ranges)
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
            Op::Cap(id) => Some(terms.constant(system.caps.stop(id))),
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

/// A value that stands for all in the range with this number.
fn lowest_of_range(terms: &mut Terms, number: Term, ranges: &[Bounds]) -> Term {
    let lowest: Vec<_> = ranges.iter().map(|range| terms.constant(range.low)).collect();
    terms.look_up(number, 0, &lowest)
}

/// The result of the first alternative that holds, or else `otherwise`.
fn first_result(terms: &mut Terms, alternatives: &[Alternative], otherwise: Term) -> Term {
    alternatives.iter().rfold(otherwise, |rest, it| terms.choose(it.holds, it.result, rest))
}
