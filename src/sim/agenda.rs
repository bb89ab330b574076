//! Which instructions of the step program a move makes the interpreter run. The others would give
//! what they gave before, so a step costs only as much as it changes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::model::{Model, Predicate, Term, Triggers, VariableId};

/// One thing to do in a step.
#[derive(Clone, Copy, Debug)]
pub(super) enum Instruction {
    Assign(VariableId),
    /// Of the assumption at this position.
    Require(usize, Term),
    /// Of the assertion at this position.
    Assert(usize),
}

/// The instructions in their order, and their numbers by what triggers them.
#[derive(Debug, Default)]
pub(super) struct Schedule {
    /// A variable's assignment has its rank as its number.
    pub instructions: Vec<Instruction>,
    /// For each variable, those that read its new value.
    pub on_change: Vec<Vec<u32>>,
    /// For each clock, those that see it advance.
    pub on_advance: Vec<Vec<u32>>,
    pub on_time: Vec<u32>,
    /// Those that can fail, or change a latch, even if nothing that they read moves.
    pub always: Vec<u32>,
    /// Comparisons and minimums through which an amount of time can break an assumption.
    pub time_tests: Vec<Term>,
}

impl Schedule {
    pub fn new(model: &Model) -> Schedule {
        let count = model.variables.len();
        let mut schedule = Schedule {
            on_change: vec![Vec::new(); count],
            on_advance: vec![Vec::new(); count],
            time_tests: super::pace::time_tests(model),
            ..Schedule::default()
        };
        for &id in &model.program.order {
            schedule.add(Instruction::Assign(id), &model.program[id].triggers);
        }
        for requirement in &model.program.requirements {
            let instruction = Instruction::Require(requirement.assumption, requirement.on_step);
            let statement = &model.assumptions[requirement.assumption];
            schedule.add_statement(model, instruction, statement.claims());
        }
        for (index, assertion) in model.assertions.iter().enumerate() {
            if assertion.is_invariant() {
                schedule.add_statement(model, Instruction::Assert(index), assertion.claims());
            }
        }
        schedule
    }

    fn add_statement(
        &mut self,
        model: &Model,
        instruction: Instruction,
        claims: impl Iterator<Item = Predicate>,
    ) {
        let mut triggers = Triggers::default();
        for (index, Predicate { term, two_state }) in claims.enumerate() {
            if !two_state {
                triggers.changes = model.terms.variables([term]);
            } else if index > 0 {
                // A limit on waiting can only be broken by a clock that advances.
                triggers.advances = Triggers::of(&model.terms, [term]).advances;
            } else if model.terms.holds_at_rest(term) {
                triggers = Triggers::of(&model.terms, [term]);
            } else {
                self.always.push(self.instructions.len() as u32);
            }
        }
        self.add(instruction, &triggers);
    }

    fn add(&mut self, instruction: Instruction, triggers: &Triggers) {
        let number = self.instructions.len() as u32;
        self.instructions.push(instruction);
        for id in &triggers.changes {
            self.on_change[id.index()].push(number);
        }
        for id in &triggers.advances {
            self.on_advance[id.index()].push(number);
        }
        if triggers.always {
            self.always.push(number);
        }
        if triggers.time {
            self.on_time.push(number);
        }
    }
}

/// The instructions that the present step has still to run.
#[derive(Clone)]
pub(super) struct Agenda {
    heap: BinaryHeap<Reverse<u32>>,
    standing: Vec<Standing>,
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Idle,
    Queued,
    OutOfFocus,
}

impl Agenda {
    pub fn new(schedule: &Schedule) -> Agenda {
        Agenda {
            heap: BinaryHeap::new(),
            standing: vec![Standing::Idle; schedule.instructions.len()],
        }
    }

    pub fn add(&mut self, numbers: &[u32]) {
        for &number in numbers {
            if self.standing[number as usize] == Standing::Idle {
                self.standing[number as usize] = Standing::Queued;
                self.heap.push(Reverse(number));
            }
        }
    }

    pub fn next(&mut self) -> Option<u32> {
        let Reverse(number) = self.heap.pop()?;
        self.standing[number as usize] = Standing::Idle;
        Some(number)
    }

    /// From now on, takes only the instructions with these numbers.
    pub fn focus(&mut self, numbers: impl Iterator<Item = u32>) {
        self.standing.fill(Standing::OutOfFocus);
        for number in numbers {
            self.standing[number as usize] = Standing::Idle;
        }
    }

    pub fn unfocus(&mut self) {
        self.standing.fill(Standing::Idle);
    }

    pub fn is_in_focus(&self, number: u32) -> bool {
        self.standing[number as usize] != Standing::OutOfFocus
    }
}
