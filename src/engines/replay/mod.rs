//! Turns an engine's trace into steps that the interpreter has taken. No trace is believed before.

mod lasso;
mod settings;
mod shrink;

use std::sync::{Arc, OnceLock};

pub(super) use lasso::Lasso;
pub use lasso::LassoReplayer;
pub use shrink::{Shrinking, drop_chunks};

use crate::model::{Predicate, Term, VariableId};
use crate::sim::{Input, Interpreter, MOST_STEPS, Machine, Move, Run, Snapshot, start_with};
use crate::system::{Plan, PlannedMove, Start, System};
use crate::work::Control;

/// Some one of this many inputs is almost always free to move.
const MOST_OUTSIDE_INPUTS: usize = 16;
const ATTEMPTS_BETWEEN_POLLS: usize = 4096;

/// Runs plans on the interpreter.
pub struct Replayer {
    interpreter: Interpreter,
    default_start: Arc<Start>,
    /// Where the latest plan started.
    start: Snapshot,
    attempts: usize,
    /// For slicing, which only shrinking needs.
    system: OnceLock<System>,
}

/// How a walk along a plan ended.
#[derive(Clone, Copy, PartialEq)]
enum Walk {
    MetGoal,
    TookEveryMove,
    PassedOverMoves,
    /// It ran out of steps or time.
    Abandoned,
}

pub(super) fn planned(moves: &[Move]) -> Vec<PlannedMove> {
    moves
        .iter()
        .map(|it| PlannedMove { input: Some(it.input), choices: it.choices.clone() })
        .collect()
}

/// Some inputs that a slice does not read; `None` stands for time.
pub(super) fn outside_inputs(machine: &Machine, slice: &System) -> Vec<Option<VariableId>> {
    let is_outside = |id: &VariableId| machine.program[*id].is_input() && !slice.contains(*id);
    let mut outside: Vec<_> =
        machine.ids().filter(is_outside).take(MOST_OUTSIDE_INPUTS).map(Some).collect();
    if machine.is_timed() && !slice.has_time {
        outside.push(None);
    }
    outside
}

impl Replayer {
    pub fn new(machine: &Arc<Machine>, start: &Arc<Start>) -> Replayer {
        let mut interpreter = Interpreter::new(machine);
        interpreter.checks_assertions = false;
        let mut replayer = Replayer {
            start: interpreter.snapshot(),
            interpreter,
            default_start: start.clone(),
            attempts: 0,
            system: OnceLock::new(),
        };
        replayer.start_at(&start.values);
        replayer
    }

    /// Follows a plan until a step meets `goal`. A move that is too large is walked in parts, and
    /// one that is refused is passed over.
    pub fn follow(
        &mut self,
        plan: &Plan,
        outside: &[Option<VariableId>],
        goal: Predicate,
        control: &Control,
    ) -> Option<Run> {
        self.begin(plan)?;
        let moves = self.follow_moves(&plan.moves, outside, goal, control)?;
        Some(self.run(moves))
    }

    /// The run of a plan, if every move of it is allowed.
    pub(super) fn take_whole(
        &mut self,
        plan: &Plan,
        outside: &[Option<VariableId>],
        control: &Control,
    ) -> Option<Run> {
        self.begin(plan)?;
        let mut taken = Vec::new();
        let never = Predicate::step(Term::FALSE);
        match self.walk(&plan.moves, outside, never, control, &mut taken) {
            Walk::TookEveryMove => Some(self.run(taken)),
            _ => None,
        }
    }

    /// To be asked before any move has been taken.
    pub(super) fn holds_at_start(&mut self, predicate: Predicate) -> bool {
        !predicate.two_state && self.interpreter.holds(predicate)
    }

    /// These moves, from where the latest plan started.
    pub(super) fn run(&self, moves: Vec<Move>) -> Run {
        let mut run = Run::new(self.interpreter.machine(), moves);
        if self.start.values() != run.start_state() {
            run.start = Some(self.start.values().into());
        }
        run
    }

    /// `None` if the plan's settings are not allowed.
    fn begin(&mut self, plan: &Plan) -> Option<()> {
        let default = self.default_start.clone();
        if plan.settings.is_empty() {
            self.start_at(&default.values);
        } else {
            self.start_at(
                &start_with(self.interpreter.machine(), &default.values, &plan.settings).ok()?,
            );
        }
        Some(())
    }

    fn start_at(&mut self, values: &[i64]) {
        if values != self.start.values() {
            self.interpreter.jump_to(values, 0);
            self.start = self.interpreter.snapshot();
        }
        self.interpreter.restore(&self.start);
    }

    fn follow_moves(
        &mut self,
        moves: &[PlannedMove],
        outside: &[Option<VariableId>],
        goal: Predicate,
        control: &Control,
    ) -> Option<Vec<Move>> {
        self.interpreter.restore(&self.start);
        let mut taken = Vec::new();
        if self.holds_at_start(goal)
            || self.walk(moves, outside, goal, control, &mut taken) == Walk::MetGoal
        {
            return Some(taken);
        }
        None
    }

    /// Goes on from where the last walk ended, and adds the steps to `taken`.
    fn walk(
        &mut self,
        moves: &[PlannedMove],
        outside: &[Option<VariableId>],
        goal: Predicate,
        control: &Control,
        taken: &mut Vec<Move>,
    ) -> Walk {
        let mut ending = Walk::TookEveryMove;
        for PlannedMove { input, choices } in moves {
            let Some(input) = input.or_else(|| self.outside_move(outside, choices)) else {
                ending = Walk::PassedOverMoves;
                continue;
            };
            let mut wanted = Move { input, choices: choices.clone() };
            let mut stride = 0;
            for part in 1_usize.. {
                self.attempts += 1;
                let is_over =
                    self.attempts.is_multiple_of(ATTEMPTS_BETWEEN_POLLS) && control.is_over();
                if is_over || taken.len() >= MOST_STEPS {
                    return Walk::Abandoned;
                }
                if part.is_power_of_two() {
                    // A longer stride may have become possible.
                    stride = 0;
                }
                let Ok(rest) = self.interpreter.attempt_part(&wanted, &mut stride) else {
                    ending = Walk::PassedOverMoves;
                    break;
                };
                taken.extend(self.interpreter.last_step().as_move());
                if self.interpreter.holds(goal) {
                    return Walk::MetGoal;
                }
                self.interpreter.commit();
                let Some(rest) = rest else { break };
                wanted.input = rest;
            }
        }
        ending
    }

    fn outside_move(
        &mut self,
        outside: &[Option<VariableId>],
        choices: &[(VariableId, i64)],
    ) -> Option<Input> {
        let mut inputs = Vec::new();
        for &id in outside {
            // Towards its lowest value if it can, so that a repeated plan soon repeats its states.
            let near = |id: VariableId| {
                let low = self.interpreter.machine()[id].bounds().low;
                let present = self.interpreter.values()[id.index()];
                [low, present - 1, present + 1].map(|value| Input::Set(id, value))
            };
            inputs.extend(id.map_or([Input::Wait(1); 3], near));
        }
        inputs.into_iter().find(|input| self.interpreter.attempt(*input, choices).is_ok())
    }
}
