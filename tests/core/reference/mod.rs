//! A plain evaluator of specifications, written from the language's manual. It shares the parser
//! with the product and nothing else: no types, terms, simplifying or order of tables.

mod expression;
mod rules;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use scr::spec::TableKind;
use scr::syntax::{Expr, Form, Operator, Relation};

pub use expression::{Formula, UNIT, Value};
use expression::{Modes, Reading, clock_test, is_clock, is_elapsed, reads_step, timeout};
pub use rules::Rules;
use rules::Table;

/// What moves in a step.
#[derive(Clone, Debug)]
pub enum Change {
    Set(String, Value),
    Wait(i128),
}

/// One way in which a step can go.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Outcome {
    pub values: BTreeMap<String, Value>,
    /// The kind of each, and its variable.
    pub faults: BTreeSet<(&'static str, String)>,
    /// Leaves out the assertions on one state that were already false before the step.
    pub violations: BTreeSet<usize>,
}

/// The states so far. A table is worked out when its variable is first read in the last state.
#[derive(Clone)]
pub struct Run<'a> {
    rules: &'a Rules,
    times: Vec<i128>,
    states: RefCell<Vec<Outcome>>,
    /// For each overlap of the last step: which value it takes, and of how many.
    picks: RefCell<Vec<(usize, usize)>>,
    overlaps_met: std::cell::Cell<usize>,
}

impl<'a> Run<'a> {
    pub fn new(rules: &'a Rules) -> Run<'a> {
        let run = Run {
            rules,
            times: vec![0],
            states: vec![Outcome::default()].into(),
            picks: RefCell::default(),
            overlaps_met: 0.into(),
        };
        for (name, initial) in &rules.initials {
            let value = run.constant(initial);
            run.states.borrow_mut()[0].values.insert(name.clone(), value);
        }
        run.work_out_tables();
        run
    }

    pub fn last(&self) -> Outcome {
        self.states.borrow()[self.now()].clone()
    }

    pub fn constant(&self, formula: &Formula) -> Value {
        self.reading(formula).value(&formula.root)
    }

    /// This run with one more step, in each way that the step can go.
    pub fn successors(&self, change: &Change) -> Vec<Run<'a>> {
        let mut first = Outcome::default();
        for input in &self.rules.inputs {
            first.values.insert(input.clone(), self.value(input, self.now()));
        }
        let mut time = self.time(self.now());
        match change {
            Change::Set(name, value) => {
                if first.values.insert(name.clone(), value.clone()).as_ref() == Some(value) {
                    return Vec::new();
                }
            }
            Change::Wait(amount) => time += amount,
        }
        let mut found = Vec::new();
        let mut picks = Vec::new();
        loop {
            let mut next = Run { picks: picks.into(), overlaps_met: 0.into(), ..self.clone() };
            next.times.push(time);
            next.states.get_mut().push(first.clone());
            next.work_out_tables();
            picks = next.picks.take();
            if next.keeps_assumptions() && next.keeps_deadlines() {
                next.note_violations();
                found.push(next);
            }
            while picks.pop_if(|(taken, of)| *taken + 1 == *of).is_some() {}
            let Some((taken, _)) = picks.last_mut() else { return found };
            *taken += 1;
        }
    }

    /// Whether an assertion is about one state, and false in the last.
    pub fn is_violated_now(&self, assertion: usize) -> bool {
        let formula = &self.rules.assertions[assertion];
        !reads_step(&formula.root, &formula.text) && !self.holds(formula)
    }

    fn now(&self) -> usize {
        self.times.len() - 1
    }

    fn time(&self, state: usize) -> i128 {
        self.times[state]
    }

    fn value(&self, name: &str, state: usize) -> Value {
        if let Some(value) = self.states.borrow()[state].values.get(name) {
            return value.clone();
        }
        if let Some(table) = self.rules.tables.get(name) {
            let value = self.result_of(name, table);
            self.states.borrow_mut()[state].values.insert(name.into(), value.clone());
            return value;
        }
        self.rules.constants.get(name).map_or(Value::Name(name.into()), |it| self.constant(it))
    }

    fn work_out_tables(&self) {
        for name in self.rules.tables.keys() {
            self.value(name, self.now());
        }
    }

    fn result_of(&self, name: &str, table: &Table) -> Value {
        let mut offers = self.offers(table);
        offers.sort();
        offers.dedup();
        let fault = |kind| self.states.borrow_mut()[self.now()].faults.insert((kind, name.into()));
        let unchanged = || self.value(name, self.now() - 1);
        let fits = |value: &Value| match self.rules.ranges.get(name) {
            Some([low, high]) => (self.constant(low)..=self.constant(high)).contains(value),
            None => true,
        };
        if !offers.iter().all(fits) {
            fault("range");
        }
        let taken = match offers.len() {
            0 if table.kind == TableKind::Condition => {
                fault("gap");
                return unchanged();
            }
            0 => return unchanged(),
            1 => 0,
            count => {
                fault("overlap");
                self.pick(count)
            }
        };
        if fits(&offers[taken]) { offers.swap_remove(taken) } else { unchanged() }
    }

    fn pick(&self, count: usize) -> usize {
        let position = self.overlaps_met.replace(self.overlaps_met.get() + 1);
        let mut picks = self.picks.borrow_mut();
        if position == picks.len() {
            picks.push((0, count));
        }
        picks[position].0
    }

    /// The value of each cell that holds.
    fn offers(&self, table: &Table) -> Vec<Value> {
        let mut offers = Vec::new();
        for row in &table.rows {
            let read = |formula| {
                let reading = Reading { modes: &row.modes, ..self.reading(formula) };
                if table.kind == TableKind::Condition { reading.at(self.now()) } else { reading }
            };
            let holds = |cell| {
                let is_in_row = read(cell).is_in_row();
                let reading = Reading { is_outside_row: !is_in_row, ..read(cell) };
                let cell: &Formula = cell;
                (is_in_row || table.kind != TableKind::Condition) && reading.holds(&cell.root)
            };
            let is_otherwise = |cell: &Formula| cell.root.form == Form::Otherwise;
            let any_holds = || row.cells.iter().any(|(cell, _)| !is_otherwise(cell) && holds(cell));
            for (cell, value) in &row.cells {
                let applies = if is_otherwise(cell) {
                    read(cell).is_in_row() && !any_holds()
                } else {
                    holds(cell)
                };
                if applies {
                    offers.push(read(value).value(&value.root));
                }
            }
        }
        offers
    }

    /// Over the last step.
    fn reading<'b>(&'b self, formula: &'b Formula) -> Reading<'b> {
        static NO_MODES: Modes = Modes { class: String::new(), names: Vec::new() };
        Reading {
            run: self,
            text: &formula.text,
            modes: &NO_MODES,
            old: self.now().saturating_sub(1),
            new: self.now(),
            is_outside_row: false,
            read_as_old: None,
        }
    }

    /// Of the last step, or of the last state if it reads only one.
    fn holds(&self, formula: &Formula) -> bool {
        let reading = self.reading(formula);
        let is_step = reads_step(&formula.root, &formula.text);
        if is_step { reading } else { reading.at(self.now()) }.holds(&formula.root)
    }

    fn keeps_assumptions(&self) -> bool {
        self.rules.assumptions.iter().all(|assumption| self.holds(assumption))
    }

    fn keeps_deadlines(&self) -> bool {
        self.rules.tables.values().flat_map(|table| &table.rows).all(|row| {
            let mut formulas = row.cells.iter().flat_map(|(cell, value)| [cell, value]);
            formulas.all(|it| {
                !passes_deadline(Reading { modes: &row.modes, ..self.reading(it) }, &it.root)
            })
        })
    }

    fn note_violations(&mut self) {
        let is_violated = |index: &usize| {
            let formula = &self.rules.assertions[*index];
            let reading = self.reading(formula);
            if reads_step(&formula.root, &formula.text) {
                let mut primed = Vec::new();
                add_primed_clocks(&formula.root, &formula.text, false, &mut primed);
                return !Reading { read_as_old: Some(&primed), ..reading }.holds(&formula.root);
            }
            reading.at(reading.old).holds(&formula.root)
                && !(self.holds(formula) && holds_while_waiting(reading, &formula.root))
        };
        let violations = (0..self.rules.assertions.len()).filter(is_violated).collect();
        self.states.get_mut().last_mut().unwrap().violations = violations;
    }
}

fn passes_deadline(step: Reading, expr: &Expr) -> bool {
    let Some((clock, relation, bound)) = timeout(expr, step.text).or(clock_test(expr, step.text))
    else {
        return expr.operands.iter().any(|operand| passes_deadline(step, operand));
    };
    let before = step.at(step.old);
    let edge = before.number(bound);
    let deadlines = match relation {
        Relation::AtLeast | Relation::Less => [edge, edge],
        Relation::Greater | Relation::AtMost => [edge + UNIT, edge + UNIT],
        Relation::Equal | Relation::Unequal => [edge, edge + UNIT],
    };
    deadlines.iter().any(|at| before.number(clock) < *at && *at < step.reached(clock))
        || passes_deadline(step, clock)
        || passes_deadline(step, bound)
}

/// The clocks whose new values are read outside the arguments of events and of other clocks.
fn add_primed_clocks<'a>(expr: &Expr, text: &'a str, is_primed: bool, found: &mut Vec<&'a str>) {
    if is_clock(expr, text) {
        if is_primed {
            found.push(expr.without_brackets().span.of(text));
        }
    } else if !matches!(expr.form, Form::Event(_)) && !is_elapsed(expr, text) {
        for (index, operand) in expr.operands.iter().enumerate() {
            let lasts = expr.operator() == Some(Operator::While) && index == 1;
            add_primed_clocks(operand, text, is_primed || lasts || expr.form == Form::Prime, found);
        }
    }
}

/// Whether each conclusion that limits a clock holds of what the clock reached.
fn holds_while_waiting(step: Reading, conclusion: &Expr) -> bool {
    let conclusion = conclusion.without_brackets();
    let before = step.at(step.old);
    match (conclusion.operator(), &conclusion.operands[..], clock_test(conclusion, step.text)) {
        (Some(Operator::Implies), [premise, rest], _) => {
            !before.holds(premise) || holds_while_waiting(step, rest)
        }
        (Some(Operator::And), parts, _) => parts.iter().all(|it| holds_while_waiting(step, it)),
        (.., Some((clock, Relation::AtMost, bound))) => step.reached(clock) <= before.number(bound),
        _ => true,
    }
}
