//! What goes into a step, and what comes out of it.

use crate::model::{Kind, Model, VariableId};
use crate::spec::Place;

/// The one thing that moves in a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    Set(VariableId, i64),
    /// This much time passes.
    Wait(i64),
}

/// An input, with the values to take where a table overlaps.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    pub input: Input,
    pub choices: Vec<(VariableId, i64)>,
}

/// All that happened in one step.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Step {
    /// `None` in the step that stands for the initial state.
    pub input: Option<Input>,
    /// The time after it.
    pub time: i64,
    /// In the order in which the values were found, so the input is first.
    pub changes: Vec<Change>,
    pub faults: Vec<Fault>,
    /// Positions among the model's assertions.
    pub violations: Vec<usize>,
}

/// That a variable took another value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Change {
    pub variable: VariableId,
    pub old: i64,
    pub new: i64,
    /// The rule of the variable's table that gave the value.
    pub rule: Option<u32>,
}

/// An overlap, a gap or a value out of range, in one step.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub kind: Kind,
    pub variable: VariableId,
    /// The rules at fault; none for a gap.
    pub offers: Vec<Offer>,
    /// The variable's value after the step.
    pub taken: i64,
}

/// A rule that holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Offer {
    pub rule: usize,
    /// What the rule says.
    pub value: i64,
    /// Whether that lies within the variable's type.
    pub fits: bool,
    /// What the variable becomes if it is taken: its old value, if `value` is out of range.
    pub result: i64,
}

/// Why a step does not exist.
#[derive(Clone, Debug, PartialEq)]
pub enum Refusal {
    NoChange(VariableId),
    OutsideType(VariableId, i64),
    /// It was given a start, though it is not open.
    OneStart(VariableId),
    /// A position among the model's assumptions.
    Assumption(usize),
    NotOnOffer(VariableId, i64),
    PastDeadline,
    NoTimePasses,
    EndOfTime,
    TooManySteps,
}

impl From<Input> for Move {
    fn from(input: Input) -> Move {
        Move { input, choices: Vec::new() }
    }
}

impl Move {
    /// The same move, with other ids for its variables.
    pub fn renumbered(&self, mut new_id: impl FnMut(VariableId) -> VariableId) -> Move {
        let input = match self.input {
            Input::Set(id, value) => Input::Set(new_id(id), value),
            wait => wait,
        };
        Move {
            input,
            choices: self.choices.iter().map(|(id, value)| (new_id(*id), *value)).collect(),
        }
    }
}

impl Input {
    /// As a line of a scenario.
    pub fn spell(self, model: &Model) -> String {
        match self {
            Input::Set(variable, value) => model[variable].equation(value),
            Input::Wait(amount) => format!("time += {amount}"),
        }
    }
}

impl Step {
    /// The move that makes this step again.
    pub fn as_move(&self) -> Option<Move> {
        let chosen = self.overlaps().filter(|fault| fault.taken != fault.offers[0].result);
        Some(Move {
            input: self.input?,
            choices: chosen.map(|it| (it.variable, it.taken)).collect(),
        })
    }

    /// Its faults and violations, in words.
    pub fn failures(&self, model: &Model) -> impl Iterator<Item = String> {
        let faults = self
            .faults
            .iter()
            .map(|fault| format!("{}: {}", fault.kind.name(), fault.describe(model)));
        faults.chain(
            self.violations
                .iter()
                .map(|index| format!("violated: {}", model.assertions[*index].name)),
        )
    }

    /// Whether it has a fault or a violation that the step before it did not have.
    pub fn fails_afresh(&self, before: &Step) -> bool {
        let is_old = |fault: &Fault| before.faults.iter().any(|it| it.variable == fault.variable);
        !self.faults.iter().all(is_old)
            || self.violations != before.violations
                && self.violations.iter().any(|it| !before.violations.contains(it))
    }

    pub fn overlaps(&self) -> impl Iterator<Item = &Fault> {
        self.faults.iter().filter(|fault| fault.kind == Kind::Overlap)
    }

    pub fn change(&self, variable: VariableId) -> Option<&Change> {
        self.changes.iter().find(|change| change.variable == variable)
    }

    pub fn elapsed(&self) -> i64 {
        if let Some(Input::Wait(amount)) = self.input { amount } else { 0 }
    }
}

impl Fault {
    pub fn cells(&self, model: &Model) -> Vec<Place> {
        let table = model[self.variable].table.iter();
        table.flat_map(|table| self.offers.iter().map(|offer| table.cell(offer.rule))).collect()
    }

    /// The different values that the variable could take.
    pub fn results(&self) -> Vec<i64> {
        let results: indexmap::IndexSet<_> = self.offers.iter().map(|offer| offer.result).collect();
        results.into_iter().collect()
    }

    pub fn describe(&self, model: &Model) -> String {
        let variable = &model[self.variable];
        let name = &variable.name;
        let rule = |offer: &Offer| {
            let table = variable.table.as_ref().expect("only tables have faults");
            let rule = &table.rules[offer.rule];
            match variable.role {
                _ if table.is_definition() => "its definition".into(),
                crate::model::Role::ModeClass => format!("row {}", rule.row + 1),
                _ => format!("row {}, column {}", rule.row + 1, rule.column + 1),
            }
        };
        let gives =
            |offer: &Offer| format!("{} gives {}", rule(offer), variable.spell(offer.value));
        let offers = self.offers.iter().map(gives).collect::<Vec<_>>().join(" and ");
        match self.kind {
            Kind::Overlap => format!("`{name}` has more than one value: {offers}"),
            Kind::Range => {
                format!("`{name}` gets a value outside {}: {offers}", variable.value_type)
            }
            _ => format!("no cell gives `{name}` a value"),
        }
    }
}

impl Refusal {
    pub fn describe(&self, model: &Model) -> String {
        match *self {
            Refusal::NoChange(id) => {
                format!("this changes nothing: `{}` has that value already", model[id].name)
            }
            Refusal::OutsideType(id, value) => {
                let variable = &model[id];
                format!(
                    "{} is outside the type of `{}`, {}",
                    variable.spell(value),
                    variable.name,
                    variable.value_type
                )
            }
            Refusal::OneStart(id) => format!(
                "`{}` has one start; only a parameter, or an input with `any_start`, can be given another",
                model[id].name
            ),
            Refusal::Assumption(index) => {
                format!("this breaks the assumption `{}`", model.assumptions[index].name)
            }
            Refusal::NotOnOffer(id, value) => {
                format!(
                    "`{}` is not on offer: no overlap in this step gives it",
                    model[id].equation(value)
                )
            }
            Refusal::PastDeadline => "this would carry a clock past a deadline".into(),
            Refusal::NoTimePasses => {
                "this changes nothing: time can only move forward, by 1 or more".into()
            }
            Refusal::EndOfTime => "over the limit of 2^62 for the time".into(),
            Refusal::TooManySteps => "over the limit of 2,000,000 steps in a run".into(),
        }
    }
}
