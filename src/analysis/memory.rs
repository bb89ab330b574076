//! What has been worked out for earlier versions of a document.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Fingerprint, Fingerprints};
use crate::engines::{Engine, Outcome, Proof, Replayer};
use crate::model::{Predicate, VariableId};
use crate::sim::{Input, Machine, Move, Origin};
use crate::spec::EntryId;
use crate::system::{Plan, PlannedMove};
use crate::work::Control;

/// Past this many results or steps, all is forgotten and worked out again as needed.
const MOST_KEPT: usize = 2_000_000;
/// Mutants break one assertion in several ways, and each way serves for many of them.
const MOST_TRACES_PER_GOAL: usize = 24;

/// A proof is kept under a fingerprint of all that it rests on. A trace is kept under its goal
/// alone, since it is replayed before it is used again.
#[derive(Default)]
pub struct Memory(Mutex<Kept>);

#[derive(Default)]
struct Kept {
    latest: Option<(Origin, Arc<Fingerprints>)>,
    proofs: FxHashMap<Fingerprint, Engine>,
    /// The latest first.
    traces: FxHashMap<Fingerprint, Vec<Arc<KeptTrace>>>,
    impossible: FxHashSet<Fingerprint>,
    reachable: FxHashSet<Fingerprint>,
    steps: usize,
}

/// A run that names variables by their text, since ids change with the dictionaries.
struct KeptTrace {
    names: IndexSet<String>,
    /// Each variable's id is its position among the names.
    moves: Vec<Move>,
    settings: Vec<(VariableId, i64)>,
    engine: Engine,
}

/// A memory, as it applies to one machine.
pub(super) struct Recall<'a> {
    memory: &'a Memory,
    machine: &'a Machine,
    prints: Arc<Fingerprints>,
}

impl Memory {
    /// Those of the document's own model, which serve any extension of it by further terms.
    pub fn fingerprints(&self, machine: &Machine) -> Arc<Fingerprints> {
        let origin = machine.origin();
        let known = self.kept().latest.clone().filter(|(of, _)| *of == origin);
        known.map(|(_, prints)| prints).unwrap_or_else(|| {
            let prints = Arc::new(Fingerprints::new(machine));
            self.kept().latest = Some((origin, prints.clone()));
            prints
        })
    }

    /// For each assertion, a key that changes with any edit that could change its verdict.
    pub fn verdict_keys(&self, machine: &Machine) -> FxHashMap<EntryId, Fingerprint> {
        let prints = self.fingerprints(machine);
        let entries = machine.assertions.chunk_by(|a, b| a.entry == b.entry);
        entries.map(|members| (members[0].entry, prints.verdicts(machine, members))).collect()
    }

    pub(super) fn recall<'a>(&'a self, machine: &'a Machine) -> Recall<'a> {
        Recall { memory: self, machine, prints: self.fingerprints(machine) }
    }

    fn kept(&self) -> MutexGuard<'_, Kept> {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if kept.steps + kept.proofs.len() + kept.impossible.len() + kept.reachable.len() > MOST_KEPT
        {
            *kept = Kept::default();
        }
        kept
    }
}

impl Recall<'_> {
    pub fn outcome(
        &self,
        goal: Predicate,
        replayer: &mut Replayer,
        control: &Control,
    ) -> Option<Outcome> {
        if let Some(&engine) = self.memory.kept().proofs.get(&self.reachability(goal)) {
            // Its invariant spoke of another version's variables.
            return Some(Outcome::Unreachable(Proof { engine, invariant: None }));
        }
        let traces =
            self.memory.kept().traces.get(&self.prints.formula(self.machine, goal)).cloned()?;
        traces.iter().find_map(|trace| {
            let run = replayer.follow(&self.plan(trace)?, &[], goal, control)?;
            Some(Outcome::Reached { run, engine: trace.engine })
        })
    }

    pub fn keep(&self, goal: Predicate, outcome: &Outcome) {
        match outcome {
            Outcome::Unreachable(proof) => {
                self.memory.kept().proofs.insert(self.reachability(goal), proof.engine);
            }
            Outcome::Reached { run, engine } if !run.moves.is_empty() => {
                let mut names = IndexSet::new();
                let mut position = |id: VariableId| {
                    VariableId(names.insert_full(self.machine[id].name.clone()).0 as u32)
                };
                let moves = run.moves.iter().map(|step| step.renumbered(&mut position)).collect();
                let settings = run.settings().iter().map(|it| (position(it.0), it.1)).collect();
                let trace = KeptTrace { moves, settings, names, engine: *engine };
                let mut kept = self.memory.kept();
                kept.steps += trace.moves.len();
                let traces =
                    kept.traces.entry(self.prints.formula(self.machine, goal)).or_default();
                traces.insert(0, Arc::new(trace));
                traces.truncate(MOST_TRACES_PER_GOAL);
            }
            _ => {}
        }
    }

    /// Whether the goal is known to be met by no step from any state.
    pub fn is_impossible(&self, goal: Predicate) -> bool {
        self.memory.kept().impossible.contains(&self.prints.local(self.machine, goal))
    }

    pub fn keep_impossible(&self, goal: Predicate) {
        self.memory.kept().impossible.insert(self.prints.local(self.machine, goal));
    }

    /// Whether a variable's condition table is known to have no fault in any state.
    pub fn is_function(&self, id: VariableId) -> bool {
        self.memory.kept().impossible.contains(&self.prints.variable(id))
    }

    pub fn keep_function(&self, id: VariableId) {
        self.memory.kept().impossible.insert(self.prints.variable(id));
    }

    /// Whether the goal has been reached, for a caller that needs no trace.
    pub fn is_reachable(&self, goal: Predicate) -> bool {
        self.memory.kept().reachable.contains(&self.reachability(goal))
    }

    pub fn keep_reachable(&self, goal: Predicate) {
        self.memory.kept().reachable.insert(self.reachability(goal));
    }

    fn reachability(&self, goal: Predicate) -> Fingerprint {
        self.prints.reachability(self.machine, goal)
    }

    /// `None` if one of its variables is gone. A move of what is no longer an input is left open.
    fn plan(&self, trace: &KeptTrace) -> Option<Plan> {
        let machine = self.machine;
        let ids =
            trace.names.iter().map(|name| machine.variable(name)).collect::<Option<Vec<_>>>()?;
        let can_move = |input: &Input| match input {
            Input::Set(id, _) => machine.program[*id].is_input(),
            Input::Wait(_) => machine.is_timed(),
        };
        let moves = trace.moves.iter().map(|step| {
            let Move { input, choices } = step.renumbered(|position| ids[position.index()]);
            PlannedMove { input: Some(input).filter(can_move), choices }
        });
        let settings =
            trace.settings.iter().map(|(position, value)| (ids[position.index()], *value));
        let settings = settings.filter(|(id, _)| machine[*id].is_open).collect();
        Some(Plan { settings, moves: moves.collect() })
    }
}
