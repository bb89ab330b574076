//! A word-level transition system that stands alone, and the reductions that make it small.
//!
//! A [`System`] is a step program with a start. Each reduction is a function from one system to
//! another, and says how a trace and an invariant of the result carry back. [`Transitions`] is a
//! system as next-state functions. Nothing here knows about names, bits or solvers.

mod abstraction;
mod lasso;
mod liveness;
mod monitor;
mod relax;
mod slice;
mod transitions;

use std::sync::{Arc, OnceLock};

pub use abstraction::Abstraction;
pub use lasso::LassoMonitor;
pub use liveness::Liveness;
pub use relax::Relaxation;
pub use slice::Slicing;
pub use transitions::{Frame, Guarded, Mover, Path, Split, Target, Transitions};

use crate::model::{
    Bounds, Caps, Definition, Predicate, Program, Requirement, Term, Terms, VariableId,
};
use crate::sim::{Input, Machine};

/// Variables, what a step does to them, and where they start. A clone shares the large parts.
#[derive(Clone, Debug)]
pub struct System {
    pub terms: Arc<Terms>,
    /// It also defines the variables that have been sliced away, so that ids stay the same.
    pub program: Arc<Program>,
    /// In order.
    pub variables: Vec<VariableId>,
    /// Positions among the program's requirements, in order.
    requirements: Vec<usize>,
    /// What an endless run must meet again and again in order to be fair.
    pub fairness: Vec<Predicate>,
    pub start: Arc<Start>,
    /// All the systems for one question share these, so that an invariant of one fits another.
    pub caps: Arc<Caps>,
    shapes: Arc<[TableShape]>,
    pub abstraction: Arc<Abstraction>,
    pub has_time: bool,
    /// Whether an input that has been sliced away can move, which is a step too.
    pub has_outside: bool,
    /// In a slice, all the terms that it reads.
    pub cone: Vec<Term>,
    index: OnceLock<Arc<slice::Index>>,
}

/// The states in which runs start: `values`, and every other in which only the `open` variables, and
/// the condition tables that follow from them, differ and the assumptions on one state hold.
#[derive(Clone, Debug, PartialEq)]
pub struct Start {
    pub values: Vec<i64>,
    /// In order.
    pub open: Vec<VariableId>,
}

/// What has been shown of a table, in every state and not just the reachable ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TableShape {
    #[default]
    MayOverlap,
    Disjoint,
    /// A condition table with no fault: a function of the state, which needs no register.
    Function,
}

/// A run of a system in the specification's terms. It is a guess until the interpreter has taken it.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// Values for the inputs that may start anywhere.
    pub settings: Vec<(VariableId, i64)>,
    pub moves: Vec<PlannedMove>,
}

/// One step of a [`Plan`].
#[derive(Clone, Debug)]
pub struct PlannedMove {
    /// `None` stands for any input that has been sliced away.
    pub input: Option<Input>,
    pub choices: Vec<(VariableId, i64)>,
}

impl Start {
    /// Where the runs of a specification start.
    pub fn of(machine: &Machine) -> Start {
        Start { values: machine.initial().to_vec(), open: machine.open_variables().collect() }
    }

    pub fn at(values: &[i64]) -> Start {
        Start { values: values.to_vec(), open: Vec::new() }
    }
}

impl System {
    /// The whole of a machine, with nothing reduced.
    pub fn new(machine: &Machine) -> System {
        System {
            terms: Arc::new(machine.terms.clone()),
            program: machine.program.clone(),
            variables: machine.ids().collect(),
            requirements: (0..machine.program.requirements.len()).collect(),
            fairness: machine.fairness().collect(),
            start: Arc::new(Start::of(machine)),
            caps: Arc::new(machine.caps()),
            shapes: Arc::default(),
            abstraction: Arc::default(),
            has_time: machine.is_timed(),
            has_outside: false,
            cone: Vec::new(),
            index: OnceLock::new(),
        }
    }

    /// The same system with fewer registers and choices, given the shape of each variable's table.
    /// It has the same runs, so traces and invariants carry back as they are.
    pub fn with_shapes(self, shapes: &[TableShape]) -> System {
        System { shapes: shapes.into(), ..self }
    }

    pub fn shape(&self, id: VariableId) -> TableShape {
        self.shapes.get(id.index()).copied().unwrap_or_default()
    }

    pub fn contains(&self, id: VariableId) -> bool {
        self.variables.binary_search(&id).is_ok()
    }

    /// The values that a variable has here, where a clock stops at its cap.
    pub fn bounds(&self, id: VariableId) -> Bounds {
        match self[id].clock() {
            Some(_) => Bounds::new(0, self.caps.of(id)),
            None => self[id].domain.bounds,
        }
    }

    pub fn requirements(&self) -> impl Iterator<Item = &Requirement> {
        self.requirements.iter().map(|position| &self.program.requirements[*position])
    }

    /// The positions of its requirements among the model's assumptions, in order.
    pub fn assumptions(&self) -> Vec<usize> {
        self.requirements().map(|requirement| requirement.assumption).collect()
    }

    /// The variables, each after those whose new values it reads.
    pub fn in_order(&self) -> Vec<VariableId> {
        let mut order = self.variables.clone();
        order.sort_by_key(|id| self[*id].rank);
        order
    }

    /// What an endless run must do again and again: let time pass, or without time take any step.
    pub fn progress(&mut self) -> Predicate {
        if !self.has_time {
            return Predicate::step(Term::TRUE);
        }
        Predicate::step(Arc::make_mut(&mut self.terms).time_passes())
    }
}

impl std::ops::Index<VariableId> for System {
    type Output = Definition;

    fn index(&self, id: VariableId) -> &Definition {
        &self.program[id]
    }
}
