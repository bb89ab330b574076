//! A word-level transition system for one question, and the reductions that make it small.
//! Nothing here knows about bits or solvers.

mod build;
pub mod relax;
mod slice;
mod split;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

pub use build::{Setting, TableShape};
pub use slice::{Slice, Slicing, counts_ticks, goal_counts_ticks, limits_count_ticks};
pub use split::Split;

use crate::model::{Bounds, Evaluator, Op, Rewrite, Term, Terms, VariableId};
use crate::sim::Input;

/// Its terms read registers through `Op::Old` and the environment's picks through `Op::Free`.
#[derive(Clone, Debug, Default)]
pub struct System {
    pub terms: Terms,
    pub registers: IndexMap<VariableId, Register, FxBuildHasher>,
    /// Exactly one is selected in each step.
    pub cases: Vec<Case>,
    pub choices: Vec<Choice>,
    /// A step exists only if all of these hold.
    pub constraints: Vec<Guarded>,
    /// These hold in every reachable state.
    pub facts: Vec<Guarded>,
    pub goals: Vec<Goal>,
    /// Every variable of the slice, before and after the step. Some are functions of others.
    pub values: IndexMap<VariableId, [Term; 2], FxBuildHasher>,
    /// Takes a term on one state to the same term on the next.
    advance: Rewrite,
}

#[derive(Clone, Copy, Debug)]
pub struct Register {
    pub now: Term,
    pub next: Term,
    pub start: i64,
}

/// One of the inputs that can move.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub mover: Mover,
    pub selected: Term,
    /// The new value or the amount of time. A truth value needs none, since it can only flip.
    pub value: Option<Term>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mover {
    Variable(VariableId),
    Time,
    /// Any input outside the slice.
    Outside,
}

/// The environment's pick among the outcomes of a table that may overlap.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub variable: VariableId,
    pub pick: Term,
    /// Whether the pick can matter in this step.
    pub overlaps: Term,
}

/// A term that matters only where its owner, if it has one, is read.
#[derive(Clone, Copy, Debug)]
pub struct Guarded {
    pub term: Term,
    pub owner: Option<VariableId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Goal {
    /// Whether the step meets the goal, or ends in a state that does.
    pub step: Term,
    /// For a goal on one state, whether the state before the step meets it.
    pub state: Option<Term>,
}

/// What the environment picks in one step.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    pub case: usize,
    pub value: i64,
    /// One for each choice; those left out are 0.
    pub picks: Vec<i64>,
}

/// A step of a system in the specification's terms. `None` stands for an input outside the slice.
pub type LiftedMove = (Option<Input>, Vec<(VariableId, i64)>);

impl System {
    /// `term`, which reads one state, as read after the step.
    pub fn after(&mut self, term: Term) -> Term {
        let registers = &self.registers;
        self.advance
            .apply(None, &mut self.terms, term, |_, op| Some(registers[&op.variable()?].next))
    }

    /// A term of the model, as read in this system's current state with nothing moving.
    pub fn at_rest(&mut self, model: &Terms, term: Term, rewrite: &mut Rewrite) -> Term {
        let values = &self.values;
        rewrite.apply(Some(model), &mut self.terms, term, |_, op| match op {
            Op::Elapsed => Some(Term::ZERO),
            _ => Some(values[&op.variable()?][0]),
        })
    }

    pub fn bounds(&self, register: &Register) -> Bounds {
        self.terms.bounds(register.now)
    }

    pub fn start(&self) -> Vec<i64> {
        self.registers.values().map(|register| register.start).collect()
    }

    /// The value of each leaf, in the step that `frame` takes from `state`.
    pub fn leaves<'a>(&'a self, state: &'a [i64], frame: &'a Frame) -> impl Fn(Op) -> i64 + 'a {
        let case = self.cases.get(frame.case);
        move |op| {
            if let Op::Old(id) = op {
                return state[self.registers.get_index_of(&id).expect("terms read only registers")];
            }
            let Op::Free(number) = op else { return 0 };
            match Free::from(number) {
                Free::Selected(index) => (index == frame.case).into(),
                Free::Value(index) if index == frame.case && case.is_some() => frame.value,
                Free::Value(index) => {
                    self.cases[index].value.map_or(0, |it| self.terms.bounds(it).low)
                }
                Free::Pick(index) => frame.picks.get(index).copied().unwrap_or(0),
            }
        }
    }

    /// Turns a run from the start back into inputs and choices.
    pub fn lift(&self, frames: &[Frame]) -> Vec<LiftedMove> {
        let (mut state, mut evaluator) = (self.start(), Evaluator::default());
        let lift = |frame: &Frame| {
            let case = self.cases[frame.case];
            let mut input = (case.mover == Mover::Time).then_some(Input::Wait(frame.value));
            let mut moved = None;
            if let Mover::Variable(id) = case.mover {
                let index = self.registers.get_index_of(&id).expect("an input is a register");
                let value = if case.value.is_some() { frame.value } else { 1 - state[index] };
                (input, moved) = (Some(Input::Set(id, value)), Some((index, value)));
            }
            if self.choices.is_empty() {
                // Only inputs need tracking, which is far quicker.
                moved.into_iter().for_each(|(index, value)| state[index] = value);
                return (input, Vec::new());
            }
            evaluator.forget();
            let read = self.leaves(&state, frame);
            let mut value = |term| evaluator.value(&self.terms, term, &read);
            let next: Vec<_> =
                self.registers.values().map(|register| value(register.next)).collect();
            let mut choices = Vec::new();
            for choice in &self.choices {
                if value(choice.overlaps) != 0 {
                    choices.push((choice.variable, value(self.registers[&choice.variable].next)));
                }
            }
            drop(read);
            state = next;
            (input, choices)
        };
        frames.iter().map(lift).collect()
    }
}

/// What an `Op::Free` stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Free {
    Selected(usize),
    Value(usize),
    Pick(usize),
}

impl From<u32> for Free {
    fn from(number: u32) -> Free {
        [Free::Selected, Free::Value, Free::Pick][number as usize % 3](number as usize / 3)
    }
}

impl From<Free> for Op {
    fn from(free: Free) -> Op {
        Op::Free(match free {
            Free::Selected(index) => 3 * index,
            Free::Value(index) => 3 * index + 1,
            Free::Pick(index) => 3 * index + 2,
        } as u32)
    }
}
