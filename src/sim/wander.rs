//! Inputs that are worth trying from a state, and random steps among them.

use fastrand::Rng;

use super::{Input, Interpreter, Move};
use crate::model::{Model, Role, VariableId};

/// The inputs of a specification, each with the values at which some comparison with it changes.
pub struct Repertoire {
    /// `None` stands for time.
    inputs: Vec<Option<VariableId>>,
    edges: Vec<Vec<i64>>,
}

impl Repertoire {
    pub fn new(model: &Model) -> Repertoire {
        let mut edges = vec![Vec::new(); model.variables.len()];
        for (leaf, [below, edge]) in
            model.terms.all().filter_map(|term| model.terms.threshold(term))
        {
            leaf.variable().into_iter().for_each(|id| edges[id.index()].extend(below..=edge + 1));
        }
        let inputs =
            model.with_role(Role::Monitored).filter(|id| model[*id].bounds().count() > 1).map(Some);
        Repertoire { inputs: inputs.chain(model.is_timed().then_some(None)).collect(), edges }
    }

    /// A few moves of one input. They may be too large for one step.
    pub fn moves(&self, interpreter: &mut Interpreter, input: Option<VariableId>) -> Vec<Input> {
        let Some(id) = input else {
            interpreter.discard();
            return [Some(1), interpreter.time_to_deadline()]
                .into_iter()
                .flatten()
                .map(Input::Wait)
                .collect();
        };
        let (bounds, present) =
            (interpreter.machine()[id].bounds(), interpreter.values()[id.index()]);
        let mut values: Vec<_> = match bounds.count() {
            ..=12 => bounds.values().collect(),
            _ => self.edges[id.index()]
                .iter()
                .copied()
                .chain([present - 1, present + 1, bounds.low, bounds.high])
                .collect(),
        };
        values.retain(|value| bounds.contains(*value) && *value != present);
        values.sort_by_key(|value| (value.abs_diff(present), *value));
        values.dedup();
        values.into_iter().take(12).map(|value| Input::Set(id, value)).collect()
    }

    /// Attempts a random step. Says whether it found one that is allowed.
    pub fn attempt_random(&self, interpreter: &mut Interpreter, random: &mut Rng) -> bool {
        (0..200).any(|_| {
            let Some(&input) = random.choice(&self.inputs) else { return false };
            let anywhere = input.map_or(Input::Wait(random.i64(1..=1000)), |id| {
                Input::Set(id, random.i64(interpreter.machine()[id].bounds().values()))
            });
            let moves = self.moves(interpreter, input);
            let input = random.choice(moves).filter(|_| random.u8(..4) > 0).unwrap_or(anywhere);
            interpreter.attempt_part(&Move::from(input), &mut 0).is_ok()
        })
    }
}
