//! What has been worked out for earlier versions of a document.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Fingerprint, Fingerprints};
use crate::engines::{Control, Engine, Outcome, Replayer};
use crate::model::{Predicate, VariableId};
use crate::sim::{Input, Machine, Origin};
use crate::spec::EntryId;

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

/// Names variables by their text, since ids change with the dictionaries. Time has no name.
struct KeptTrace {
    names: indexmap::IndexSet<String>,
    moves: Vec<KeptMove>,
    engine: Engine,
}

/// An input, its value and the choices, with each variable as a position among the names.
type KeptMove = (Option<usize>, i64, Vec<(usize, i64)>);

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
        machine
            .assertions
            .iter()
            .map(|assertion| (assertion.entry, prints.verdict(machine, assertion)))
            .collect()
    }

    pub(super) fn recall(
        &self,
        machine: &Machine,
        prints: &Fingerprints,
        goal: Predicate,
        replayer: &mut Replayer,
        control: &Control,
    ) -> Option<Outcome> {
        if let Some(&engine) = self.kept().proofs.get(&prints.reachability(machine, goal)) {
            return Some(Outcome::Unreachable { engine });
        }
        let traces = self.kept().traces.get(&prints.formula(machine, goal)).cloned()?;
        traces.iter().find_map(|trace| {
            let ids: Vec<_> =
                trace.names.iter().map(|name| machine.variable(name)).collect::<Option<_>>()?;
            let is_input = |id: &VariableId| machine[*id].role == crate::model::Role::Monitored;
            let plan = trace.moves.iter().map(|(name, value, choices)| {
                let input = name
                    .map_or(Some(Input::Wait(*value)).filter(|_| machine.is_timed()), |name| {
                        Some(ids[name]).filter(is_input).map(|id| Input::Set(id, *value))
                    });
                (input, choices.iter().map(|(name, value)| (ids[*name], *value)).collect())
            });
            let moves = replayer.follow(&plan.collect::<Vec<_>>(), &[], goal, control)?;
            Some(Outcome::Reached { moves, engine: trace.engine })
        })
    }

    pub(super) fn keep(
        &self,
        machine: &Machine,
        prints: &Fingerprints,
        goal: Predicate,
        outcome: &Outcome,
    ) {
        match outcome {
            Outcome::Unreachable { engine } => {
                self.kept().proofs.insert(prints.reachability(machine, goal), *engine);
            }
            Outcome::Reached { moves, engine } if !moves.is_empty() => {
                let mut names = indexmap::IndexSet::new();
                let mut name = |id: VariableId| names.insert_full(machine[id].name.clone()).0;
                let moves = moves.iter().map(|step| {
                    let choices =
                        step.choices.iter().map(|(id, value)| (name(*id), *value)).collect();
                    match step.input {
                        Input::Set(id, value) => (Some(name(id)), value, choices),
                        Input::Wait(amount) => (None, amount, choices),
                    }
                });
                let trace = KeptTrace { moves: moves.collect(), names, engine: *engine };
                let mut kept = self.kept();
                kept.steps += trace.moves.len();
                let traces = kept.traces.entry(prints.formula(machine, goal)).or_default();
                traces.insert(0, Arc::new(trace));
                traces.truncate(MOST_TRACES_PER_GOAL);
            }
            _ => {}
        }
    }

    /// Whether the goal with this key is known to be met by no step from any state.
    pub(super) fn is_impossible(&self, key: Fingerprint) -> bool {
        self.kept().impossible.contains(&key)
    }

    pub(super) fn keep_impossible(&self, key: Fingerprint) {
        self.kept().impossible.insert(key);
    }

    /// Whether the goal with this key has been reached, for a caller that needs no trace.
    pub(super) fn is_reachable(&self, key: Fingerprint) -> bool {
        self.kept().reachable.contains(&key)
    }

    pub(super) fn keep_reachable(&self, key: Fingerprint) {
        self.kept().reachable.insert(key);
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
