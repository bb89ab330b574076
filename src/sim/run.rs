//! A run as a value: where it starts, its moves, and perhaps a loop.

use std::fmt;
use std::sync::Arc;

use super::initial::settings_of;
use super::{Machine, Move, Refusal, Trace, scenario};
use crate::model::VariableId;

/// Moves that the interpreter has accepted. It is displayed as the text of a scenario.
#[derive(Clone)]
pub struct Run {
    pub machine: Arc<Machine>,
    /// The state before the first move, unless that is the initial one.
    pub start: Option<Arc<[i64]>>,
    /// Each is one step.
    pub moves: Vec<Move>,
    /// The moves after this many repeat for ever.
    pub loop_start: Option<usize>,
}

impl Run {
    /// A run from the initial state, with no loop.
    pub fn new(machine: &Arc<Machine>, moves: Vec<Move>) -> Run {
        Run { machine: machine.clone(), start: None, moves, loop_start: None }
    }

    pub fn start_state(&self) -> &[i64] {
        self.start.as_deref().unwrap_or(self.machine.initial())
    }

    /// The parameters and open inputs that start elsewhere than by default, with their values.
    pub fn settings(&self) -> Vec<(VariableId, i64)> {
        self.start.as_deref().map_or_else(Vec::new, |start| settings_of(&self.machine, start))
    }

    /// Takes it again, keeping every value.
    pub fn trace(&self) -> Result<Trace, Refusal> {
        let mut trace = Trace::starting_at(&self.machine, self.start.clone());
        for step in &self.moves {
            trace.apply(step)?;
        }
        trace.loop_start = self.loop_start;
        Ok(trace)
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (stem, cycle) = self.moves.split_at(self.loop_start.unwrap_or(self.moves.len()));
        f.write_str(&scenario::write_start(&self.machine, &self.settings()))?;
        f.write_str(&scenario::write_moves(&self.machine, stem))?;
        if self.loop_start.is_some() {
            write!(f, "loop\n{}", scenario::write_moves(&self.machine, cycle))?;
        }
        Ok(())
    }
}

impl fmt::Debug for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Run({:?})", self.to_string())
    }
}

impl PartialEq for Run {
    fn eq(&self, other: &Run) -> bool {
        self.start == other.start
            && self.moves == other.moves
            && self.loop_start == other.loop_start
    }
}
