//! Fixpoints over the graph of a system's steps.
//!
//! Where distances do not matter, the inputs take turns and each builds on what the last has found.
//! That needs far fewer rounds than a search by layers, and the sets on the way are simpler.

use oxidd::{BooleanFunction, Function};

use super::diagrams::{Bdd, Result};
use super::symbolic::{Edges, Symbolic};
use crate::system::Path;

/// In rounds.
const LONGEST_REST: usize = 31;

impl Symbolic {
    /// The states of `within` from which a path inside it leads to `targets`.
    pub fn can_reach(&self, targets: &Bdd, within: &Bdd, edges: Option<&Edges>) -> Result<Bdd> {
        self.closure(targets, within, edges, &self.everything.not()?)
    }

    pub fn is_reachable(&self, targets: &Bdd) -> Result<bool> {
        Ok(self
            .closure(targets, &self.possible, None, &self.start)?
            .and(&self.start)?
            .satisfiable())
    }

    /// A shortest path from a start into `targets`, and the state in which it ends.
    pub fn way_to(&self, targets: &Bdd) -> Result<Option<(Path, Bdd)>> {
        if !self.is_reachable(targets)? {
            return Ok(None);
        }
        self.route(&self.start, targets, &self.everything)
    }

    /// A shortest path inside `within` from some state of `from` into `targets`, and the state in
    /// which it ends.
    pub fn route(&self, from: &Bdd, targets: &Bdd, within: &Bdd) -> Result<Option<(Path, Bdd)>> {
        if !targets.and(within)?.satisfiable() {
            return Ok(None);
        }
        let mut layers = vec![from.clone()];
        let mut seen = from.clone();
        loop {
            let last = &layers[layers.len() - 1];
            let ends = last.and(targets)?;
            if ends.satisfiable() {
                let end = self.pick_state(&ends)?;
                return Ok(Some((self.path(&layers, end.clone())?, end)));
            }
            let fresh = seen.imp_strict(&self.image(last)?)?.and(within)?;
            if !fresh.satisfiable() {
                return Ok(None);
            }
            seen = seen.or(&fresh)?;
            layers.push(fresh);
        }
    }

    /// As [`Symbolic::can_reach`], but it may end as soon as it holds a state of `enough`.
    fn closure(
        &self,
        targets: &Bdd,
        within: &Bdd,
        edges: Option<&Edges>,
        enough: &Bdd,
    ) -> Result<Bdd> {
        let mut all = targets.and(within)?;
        let mut rest = all.imp_strict(within)?;
        // Where few states are left out, it is quicker to see first where their steps lead.
        let from_rest = rest.node_count() < all.node_count();
        let mut turns = vec![Turn::default(); self.case_count()];
        let mut additions = 1;
        let mut is_last_round = false;
        while turns.iter().any(|turn| turn.idle_after != additions) {
            let before = additions;
            for (case, turn) in turns.iter_mut().enumerate() {
                if turn.rounds_to_rest > 0 && !is_last_round {
                    turn.rounds_to_rest -= 1;
                    continue;
                }
                let earlier = additions;
                while turn.idle_after != additions
                    && rest.satisfiable()
                    && !all.and(enough)?.satisfiable()
                {
                    let ends = if from_rest {
                        self.image_by(case, &rest, edges)?.and(&all)?
                    } else {
                        all.clone()
                    };
                    let fresh = self.preimage_by(case, &ends, edges)?.and(&rest)?;
                    if !fresh.satisfiable() {
                        break;
                    }
                    all = all.or(&fresh)?;
                    rest = fresh.imp_strict(&rest)?;
                    additions += 1;
                }
                turn.idle_after = additions;
                turn.rest =
                    if additions > earlier { 0 } else { (2 * turn.rest + 1).min(LONGEST_REST) };
                turn.rounds_to_rest = turn.rest;
            }
            is_last_round = additions == before;
        }
        Ok(all)
    }
}

/// How a case has fared in a closure. One that adds nothing rests for longer and longer, while others do.
#[derive(Clone, Default)]
struct Turn {
    /// How many additions there had been when it last added nothing.
    idle_after: usize,
    rest: usize,
    rounds_to_rest: usize,
}
