//! A model made ready to run: its initial state, and what each move makes the interpreter evaluate.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use super::agenda::Schedule;
use super::{Snapshot, Step, initial};
use crate::model::{Finding, Model, Shared, Statement, VariableId};
use crate::spec::Spec;

/// A model that an interpreter can run.
#[derive(Clone, Debug)]
pub struct Machine {
    model: Model,
    pub(super) runtime: Arc<Runtime>,
}

/// What all machines with the same step program share.
#[derive(Debug)]
pub(super) struct Runtime {
    initial: Vec<i64>,
    origin: Origin,
    pub schedule: Schedule,
    /// Where every interpreter starts. Finding it takes a pass over all the tables.
    pub first_step: OnceLock<(Snapshot, Step)>,
}

/// Equal for two machines that differ only in terms that were added to one and the same machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    serial: u64,
    /// How many terms they share.
    pub terms: usize,
}

impl std::ops::Deref for Machine {
    type Target = Model;

    fn deref(&self) -> &Model {
        &self.model
    }
}

impl Machine {
    pub fn new(spec: &Spec) -> Arc<Machine> {
        Machine::of(Model::new(spec))
    }

    /// See [`Model::of_outer_members`].
    pub fn of_outer_members(spec: &Spec) -> Arc<Machine> {
        Machine::of(Model::of_outer_members(spec))
    }

    fn of(mut model: Model) -> Arc<Machine> {
        let (initial, findings) = initial::state(&model);
        model.findings.extend(findings);
        Machine::starting_at(model, initial)
    }

    /// This machine with the further terms, variables or assumptions that `extend` makes. Every id
    /// stays valid. If it makes only terms, the cost does not grow with the specification.
    pub fn extended<T>(&self, extend: impl FnOnce(&mut Model) -> T) -> (Arc<Machine>, T) {
        let mut model = self.model.clone();
        let result = extend(&mut model);
        if model.variables.is_shared_with(&self.variables)
            && model.assumptions.is_shared_with(&self.assumptions)
        {
            return (Arc::new(Machine { model, runtime: self.runtime.clone() }), result);
        }
        model.compile();
        let added = model.variables[self.variables.len()..].iter();
        let added = added.map(|variable| variable.initial.unwrap_or(variable.bounds().low));
        let initial = self.initial().iter().copied().chain(added).collect();
        (Machine::starting_at(model, initial), result)
    }

    /// This machine with other assertions, which are made of its own terms.
    pub fn with_assertions(&self, assertions: Shared<Statement>) -> Arc<Machine> {
        let mut model = self.model.clone();
        model.assertions = assertions;
        Machine::starting_at(model, self.initial().to_vec())
    }

    pub fn origin(&self) -> Origin {
        self.runtime.origin
    }

    pub fn can_run(&self) -> bool {
        !self.findings.iter().any(Finding::stops_running)
    }

    pub fn initial(&self) -> &[i64] {
        &self.runtime.initial
    }

    /// Every variable, each after those whose new values it reads.
    pub fn order(&self) -> impl Iterator<Item = VariableId> {
        self.program.order.iter().copied()
    }

    /// A variable's position in [`Machine::order`].
    pub fn rank(&self, id: VariableId) -> u32 {
        self.program[id].rank
    }

    fn starting_at(model: Model, initial: Vec<i64>) -> Arc<Machine> {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let serial = MADE.fetch_add(1, Ordering::Relaxed);
        let runtime = Runtime {
            initial,
            origin: Origin { serial, terms: model.terms.count() },
            schedule: Schedule::new(&model),
            first_step: OnceLock::new(),
        };
        Arc::new(Machine { model, runtime: Arc::new(runtime) })
    }
}
