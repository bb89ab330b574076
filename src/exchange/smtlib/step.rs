//! The formulas that are a specification: its types and its start, on state 0, and step 1.

use std::fmt::Write;

use super::formula::Formula;
use super::{Script, all, any, labelled, listed, number};
use crate::exchange::checkers::followers;
use crate::model::{Assignment, Kind, Sort, Table, Term, Update, VariableId};

impl Script<'_> {
    /// That each variable is within its type.
    pub(super) fn typed(&self) -> String {
        let ranges: Vec<_> = self.stored().filter_map(|id| self.range(id, 0)).collect();
        listed(&ranges)
    }

    pub(super) fn start(&self) -> String {
        let machine = self.machine;
        let followers = followers(machine);
        let mut parts = Vec::new();
        for id in self.stored() {
            if machine[id].is_open {
                parts.extend(self.range(id, 0));
            } else if let Some(table) = followers.get(&id) {
                parts.push(self.first_value(id, table));
            } else {
                let value = self.constant(id, machine.initial()[id.index()]);
                parts.push(format!("(= {} {value})", self.symbol(id, 0)));
            }
        }
        for requirement in &machine.program.requirements {
            if let Some(term) = requirement.on_state {
                let name = &machine.assumptions[requirement.assumption].name;
                parts.push(labelled(name, &self.formula(&[term])));
            }
        }
        listed(&parts)
    }

    pub(super) fn step(&self) -> String {
        let machine = self.machine;
        let mut parts = self.moves();
        for id in machine.order() {
            let (name, new) = (&machine[id].name, self.symbol(id, 1));
            match &machine.program[id].update {
                Update::Input => {}
                Update::Fixed => parts.push(self.stays(id)),
                Update::Table(table) => parts.push(labelled(name, &self.assignment(id, table))),
                Update::Clock(clock) => {
                    let value = self.formula(&[clock.value]);
                    parts.push(labelled(name, &format!("(= {new} {value})")));
                    for deadline in &clock.deadlines {
                        parts.push(labelled("its deadline", &self.formula(&[deadline.is_kept])));
                    }
                }
            }
        }
        for requirement in &machine.program.requirements {
            let name = &machine.assumptions[requirement.assumption].name;
            parts.push(labelled(name, &self.formula(&[requirement.on_step])));
        }
        listed(&parts)
    }

    /// That exactly one input moves, which `mover` numbers. Time is number 0.
    fn moves(&self) -> Vec<String> {
        let machine = self.machine;
        let inputs: Vec<_> = machine.ids().filter(|id| machine.program[*id].is_input()).collect();
        let movers = format!("(<= {} |mover@1| {})", u8::from(!machine.is_timed()), inputs.len());
        let mut parts = vec![
            labelled("One input changes, or time passes.", &movers),
            "(ite (= |mover@1| 0) (<= 1 |elapsed@1|) (= |elapsed@1| 0))".into(),
        ];
        for (number, id) in (1..).zip(inputs) {
            parts.push(format!("(= (= |mover@1| {number}) (not {}))", self.stays(id)));
            parts.extend(self.range(id, 1));
        }
        parts
    }

    fn stays(&self, id: VariableId) -> String {
        format!("(= {} {})", self.symbol(id, 1), self.old_value(id))
    }

    fn old_value(&self, id: VariableId) -> String {
        if self.machine[id].is_event() { "false".into() } else { self.symbol(id, 0) }
    }

    fn range(&self, id: VariableId, state: usize) -> Option<String> {
        let (variable, symbol) = (&self.machine[id], self.symbol(id, state));
        let bounds = variable.bounds();
        if variable.domain().sort == Sort::Truth {
            None
        } else if variable.clock.is_some() {
            Some(format!("(<= 0 {symbol})"))
        } else {
            Some(format!("(<= {} {symbol} {})", number(bounds.low), number(bounds.high)))
        }
    }

    /// The variable takes the result of any alternative that holds, or else stays.
    fn assignment(&self, id: VariableId, table: &Assignment) -> String {
        let alternatives = &table.alternatives;
        let new = self.symbol(id, 1);
        if table.overlaps == Term::FALSE {
            let formula =
                Formula::new(self, alternatives.iter().flat_map(|it| [it.holds, it.result]));
            let options = alternatives
                .iter()
                .map(|it| [formula.text(it.holds), formula.value(it.result, id)]);
            return formula.close(&format!("(= {new} {})", first_of(options, &self.old_value(id))));
        }
        let roots = alternatives.iter().flat_map(|it| [it.holds, it.holds, it.result]);
        let formula = Formula::new(self, roots);
        let mut options = Vec::new();
        let mut holding = Vec::new();
        for alternative in alternatives {
            let is_result = format!("(= {new} {})", formula.value(alternative.result, id));
            options.push(all(&[formula.text(alternative.holds), is_result]));
            holding.push(formula.text(alternative.holds));
        }
        options.push(format!("(and (not {}) {})", any(&holding), self.stays(id)));
        formula.close(&any(&options))
    }

    /// Where a condition table is at fault in a start, it gives what it does in the default one.
    fn first_value(&self, id: VariableId, table: &Table) -> String {
        let faults = [Kind::Overlap, Kind::Range].map(|kind| table.fault(kind).term);
        let outcomes = table.outcomes.iter().flat_map(|it| [it.holds, it.value]);
        let formula = Formula::new(self, outcomes.chain(faults));
        let default = self.constant(id, self.machine.initial()[id.index()]);
        let at_fault = [any(&faults.map(|fault| formula.text(fault))), default.clone()];
        let options =
            table.outcomes.iter().map(|it| [formula.text(it.holds), formula.value(it.value, id)]);
        let value = first_of([at_fault].into_iter().chain(options), &default);
        formula.close(&format!("(= {} {value})", self.symbol(id, 0)))
    }
}

/// The value of the first option whose condition holds.
fn first_of(options: impl Iterator<Item = [String; 2]>, otherwise: &str) -> String {
    let mut text = String::new();
    let mut closing = String::new();
    for [condition, value] in options {
        let _ = write!(text, "(ite {condition} {value} ");
        closing.push(')');
    }
    format!("{text}{otherwise}{closing}")
}
