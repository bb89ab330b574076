//! An expression whose values a question asks about.

use super::Lowering;
use crate::model::tree::NodeType;
use crate::model::typing::{self, Checker, Context};
use crate::model::{Model, Problem, Term};

/// A number, a clock or the time passed.
#[derive(Clone, Copy, Debug)]
pub struct Quantity {
    /// In units of its last place. For a clock, what it reaches in a step.
    pub term: Term,
    pub two_state: bool,
    pub places: u32,
    /// Whether its type has no upper bound.
    pub is_time: bool,
}

impl Model {
    /// Adds a quantity that is no part of the document, and any clocks that it needs.
    pub fn quantity(&mut self, text: &str) -> Result<Quantity, Box<Problem>> {
        let mut checker = Checker::new(self, text, Context::Formula);
        let tree = checker.parse().and_then(|expr| checker.quantity(&expr));
        let tree = tree.map_err(typing::explained)?;
        let mut lowering = Lowering::new(self);
        let is_time = tree.node_type == NodeType::Time;
        let term = if tree.is_clock() { lowering.reached_by(&tree) } else { lowering.term(&tree) };
        let two_state = is_time || tree.step_mark.is_some();
        Ok(Quantity { term, two_state, places: tree.places().unwrap_or(0), is_time })
    }
}
