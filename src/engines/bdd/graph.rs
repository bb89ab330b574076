//! Fixpoints over the graph of a system's steps.

use oxidd::BooleanFunction;

use super::diagrams::{Bdd, Result};
use super::symbolic::{Edges, Symbolic};
use crate::system::Path;

impl Symbolic {
    /// The states of `within` from which a path inside it leads to `targets`.
    pub fn can_reach(&self, targets: &Bdd, within: &Bdd, edges: Option<&Edges>) -> Result<Bdd> {
        let mut all = targets.and(within)?;
        let mut fresh = all.clone();
        while fresh.satisfiable() && all != *within {
            fresh = all.imp_strict(&self.preimage(&fresh, edges)?)?.and(within)?;
            all = all.or(&fresh)?;
        }
        Ok(all)
    }

    /// The states of `within` that start an endless path on which every condition recurs: the
    /// fixpoint of Emerson and Lei.
    pub fn fair_states(
        &self,
        within: &Bdd,
        conditions: &[Edges],
        edges: Option<&Edges>,
    ) -> Result<Bdd> {
        let mut states = within.clone();
        loop {
            let before = states.clone();
            for condition in conditions {
                states =
                    self.can_reach(&self.preimage(&states, Some(condition))?, &states, edges)?;
            }
            if states == before {
                return Ok(states);
            }
        }
    }

    /// Searches forwards until a layer meets `targets` or is empty. Also gives all the states seen.
    pub fn layers(
        &self,
        from: &Bdd,
        targets: &Bdd,
        within: &Bdd,
        edges: Option<&Edges>,
    ) -> Result<(Vec<Bdd>, Bdd)> {
        let mut layers = vec![from.clone()];
        let mut seen = from.clone();
        while let Some(last) = layers.last().filter(|last| last.satisfiable())
            && !last.and(targets)?.satisfiable()
        {
            let fresh = seen.imp_strict(&self.image(last, edges)?)?.and(within)?;
            seen = seen.or(&fresh)?;
            layers.push(fresh);
        }
        Ok((layers, seen))
    }

    /// A shortest path from some state of `from` into `targets`, and the state in which it ends.
    pub fn route(
        &self,
        from: &Bdd,
        targets: &Bdd,
        within: &Bdd,
        edges: Option<&Edges>,
    ) -> Result<Option<(Path, Bdd)>> {
        if !targets.and(within)?.satisfiable() {
            return Ok(None);
        }
        let (layers, _) = self.layers(from, targets, within, edges)?;
        let ends = layers[layers.len() - 1].and(targets)?;
        if !ends.satisfiable() {
            return Ok(None);
        }
        let end = self.pick_state(&ends)?;
        Ok(Some((self.path(&layers, end.clone(), edges)?, end)))
    }
}
