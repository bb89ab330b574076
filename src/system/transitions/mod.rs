//! A system as next-state functions of its registers and of what the environment picks.

mod build;
mod split;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

pub use split::Split;

use super::{Plan, PlannedMove};
use crate::model::{Bounds, Evaluator, Op, Rewrite, Sort, Term, Terms, VariableId};
use crate::sim::Input;

/// Its terms read registers through `Op::Old` and the environment's picks through `Op::Free`.
#[derive(Clone, Debug, Default)]
pub struct Transitions {
    pub terms: Terms,
    pub registers: IndexMap<VariableId, Register, FxBuildHasher>,
    /// A state is a start if each register that is not open has its own start, and all of these hold.
    pub start: Vec<Term>,
    /// Exactly one is selected in each step.
    pub cases: Vec<Case>,
    pub choices: Vec<Choice>,
    /// A step exists only if all of these hold.
    pub constraints: Vec<Guarded>,
    /// These hold in every reachable state.
    pub facts: Vec<Guarded>,
    pub targets: Vec<Target>,
    /// Every variable of the system. Some are functions of others.
    pub values: IndexMap<VariableId, Value, FxBuildHasher>,
    /// Takes a term on one state to the same term on the next.
    advance: Rewrite,
}

/// A variable whose value is stored.
#[derive(Clone, Copy, Debug)]
pub struct Register {
    pub now: Term,
    pub next: Term,
    /// Its value in one start.
    pub start: i64,
    /// Whether it can have another in other starts.
    pub is_open: bool,
}

/// A variable's value before and after the step.
#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub now: Term,
    pub next: Term,
}

/// One of the inputs that can move.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub mover: Mover,
    pub selected: Term,
    /// The new value or the amount of time. An input with two values needs none, since it can only flip.
    pub value: Option<Term>,
}

/// What moves in a case.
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

/// A predicate that a search is to meet.
#[derive(Clone, Copy, Debug)]
pub struct Target {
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

/// A start, as a value for each register, and the steps that follow it.
#[derive(Clone, Debug, Default)]
pub struct Path {
    pub start: Vec<i64>,
    pub frames: Vec<Frame>,
}

impl Transitions {
    /// `term`, which reads one state, as read after the step.
    pub fn after(&mut self, term: Term) -> Term {
        let registers = &self.registers;
        self.advance
            .apply(None, &mut self.terms, term, |_, op| Some(registers[&op.variable()?].next))
    }

    /// A term of the system, as read in the current state with nothing moving.
    pub fn at_rest(&mut self, source: &Terms, term: Term, rewrite: &mut Rewrite) -> Term {
        let values = &self.values;
        rewrite.apply(Some(source), &mut self.terms, term, |_, op| match op {
            Op::Elapsed => Some(Term::ZERO),
            _ => Some(values[&op.variable()?].now),
        })
    }

    pub fn bounds(&self, register: &Register) -> Bounds {
        self.terms.bounds(register.now)
    }

    /// One of the starts.
    pub fn first_start(&self) -> Vec<i64> {
        self.registers.values().map(|register| register.start).collect()
    }

    pub fn has_open_start(&self) -> bool {
        self.registers.values().any(|register| register.is_open)
    }

    /// Whether one bit of a register, in two's complement, is set.
    pub fn bit_is_set(&mut self, register: usize, position: usize) -> Term {
        let terms = &mut self.terms;
        let value = self.registers[register].now;
        let bounds = terms.bounds(value);
        if terms.sort(value) == Sort::Truth {
            return value;
        } else if position + 1 == bounds.width() {
            return terms.less(value, Term::ZERO);
        }
        // Adding the weight of the sign makes the number positive, and changes no lower bit.
        let unsigned =
            terms.plus(value, if bounds.low < 0 { 1 << (bounds.width() - 1) } else { 0 });
        let weight = terms.constant(1 << position);
        let two = terms.constant(2);
        let shifted = terms.make(Op::Divide, [unsigned, weight]);
        let bit = terms.make(Op::Modulo, [shifted, two]);
        terms.is(bit, 1)
    }

    /// The value of each leaf, in the step that `frame` takes from `state`.
    pub fn leaves<'a>(&'a self, state: &'a [i64], frame: &'a Frame) -> impl Fn(Op) -> i64 + 'a {
        move |op| match op {
            Op::Old(id) => state[self.position(id)],
            Op::Free(number) => match Free::from(number) {
                Free::Selected(index) => (index == frame.case).into(),
                Free::Value(index) if index == frame.case => frame.value,
                Free::Value(index) => {
                    self.cases[index].value.map_or(0, |it| self.terms.bounds(it).low)
                }
                Free::Pick(index) => frame.picks.get(index).copied().unwrap_or(0),
            },
            _ => 0,
        }
    }

    /// Turns a path back into inputs and choices. `open` are the inputs that may start anywhere.
    pub fn lift(&self, path: &Path, open: &[VariableId]) -> Plan {
        let setting = |id: &VariableId| Some((*id, path.start[self.registers.get_index_of(id)?]));
        let mut plan =
            Plan { settings: open.iter().filter_map(setting).collect(), moves: Vec::new() };
        let mut state = path.start.clone();
        let mut evaluator = Evaluator::default();
        for frame in &path.frames {
            let input = self.input(&state, frame);
            let mut choices = Vec::new();
            if !self.choices.is_empty() {
                (state, choices) = self.step(&state, frame, &mut evaluator);
            } else if let Some(Input::Set(id, value)) = input
                && let Some(position) = self.registers.get_index_of(&id)
            {
                // Only inputs need tracking, which is far quicker.
                state[position] = value;
            }
            plan.moves.push(PlannedMove { input, choices });
        }
        plan
    }

    fn input(&self, state: &[i64], frame: &Frame) -> Option<Input> {
        let case = self.cases[frame.case];
        match (case.mover, case.value) {
            (Mover::Variable(id), Some(_)) => Some(Input::Set(id, frame.value)),
            (Mover::Variable(id), None) => {
                // An event has no register, and only ever rises.
                let present =
                    self.registers.get_index_of(&id).map_or(0, |position| state[position]);
                Some(Input::Set(id, 1 - present))
            }
            (Mover::Time, _) => Some(Input::Wait(frame.value)),
            (Mover::Outside, _) => None,
        }
    }

    /// The state after a step, which must exist.
    pub fn next_state(&self, state: &[i64], frame: &Frame) -> Vec<i64> {
        self.step(state, frame, &mut Evaluator::default()).0
    }

    /// The next state, and the value that each table with an overlap takes.
    fn step(
        &self,
        state: &[i64],
        frame: &Frame,
        evaluator: &mut Evaluator,
    ) -> (Vec<i64>, Vec<(VariableId, i64)>) {
        evaluator.forget();
        let read = self.leaves(state, frame);
        let mut value = |term| evaluator.value(&self.terms, term, &read);
        let next: Vec<_> = self.registers.values().map(|register| value(register.next)).collect();
        let made = self.choices.iter().filter(|choice| value(choice.overlaps) != 0);
        let choices = made.map(|it| (it.variable, next[self.position(it.variable)])).collect();
        (next, choices)
    }

    fn position(&self, id: VariableId) -> usize {
        self.registers.get_index_of(&id).expect("terms read only registers")
    }
}

/// What an `Op::Free` stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Free {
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
