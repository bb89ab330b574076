//! The starts of a system, where there can be more than one.

use super::sat::Solver;
use crate::circuit::{Bit, Circuit};
use crate::work::Control;

/// Finds starts that meet conditions on the latches of one circuit.
pub(super) struct Starts {
    solver: Solver,
}

/// The solver was stopped before it knew.
pub(super) struct Stopped;

impl Starts {
    pub fn new(circuit: &Circuit, control: &Control) -> Starts {
        let mut solver = Solver::new(control);
        solver.require(circuit.aig(), circuit.start);
        for latch in &circuit.latches {
            let literal = solver.literal(circuit.aig(), latch.now.negated_if(!latch.start));
            if !latch.is_open {
                solver.add([literal]);
            }
        }
        Starts { solver }
    }

    /// A start in which all of `conditions` hold, as a value for each register.
    pub fn find(
        &mut self,
        circuit: &Circuit,
        conditions: &[Bit],
    ) -> Result<Option<Vec<i64>>, Stopped> {
        let given = conditions.iter().map(|bit| self.solver.literal(circuit.aig(), *bit));
        let given: Vec<_> = given.collect();
        if !self.solver.solve(&given).ok_or(Stopped)? {
            return Ok(None);
        }
        Ok(Some(circuit.state(|bit| self.solver.is_set(bit))))
    }

    /// A start that this has not given before.
    pub fn next(&mut self, circuit: &Circuit) -> Result<Option<Vec<i64>>, Stopped> {
        let Some(start) = self.find(circuit, &[])? else { return Ok(None) };
        let open = circuit.latches.iter().filter(|latch| latch.is_open);
        let differences: Vec<_> =
            open.map(|it| it.now.negated_if(self.solver.is_set(it.now))).collect();
        self.solver.require_any(circuit.aig(), differences);
        Ok(Some(start))
    }
}
