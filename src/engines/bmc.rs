//! Bounded model checking: is there a trace of one step, of two, of three?
//!
//! Each step is a copy of the circuit in one solver, so a solution is a run of the system, and the
//! first for a goal is a shortest one. It proves nothing.

use super::sat::{Literal, Solver};
use super::task::{GaveUp, Search, Task};
use crate::circuit::{Aig, Bit, Circuit, Node};
use crate::system::{Frame, Path};
use crate::work::Control;

/// Bounds on a search that could otherwise never end. The second also bounds its memory.
const DEEPEST: usize = 400;
const MOST_GATES: usize = 1_000_000;
/// Alone, it must end in reasonable time on a goal that it can never reach.
const MOST_CONFLICTS: u64 = 30_000;

/// The engine `bmc`.
pub(super) struct Bmc;

impl Search for Bmc {
    fn search(&self, task: &mut Task) -> Result<(), GaveUp> {
        task.assume_lemmas();
        let mut circuit = Circuit::new(&task.transitions);
        let facts = circuit.facts(&task.transitions);
        let mut run = Unrolling::new(&circuit, &facts, true, &task.control);
        if task.options().engine == super::Engine::Bmc && !task.options().shortest {
            run.solver.limit_conflicts(MOST_CONFLICTS);
        }
        while !task.is_done() {
            if run.depth() == DEEPEST || run.is_full() || run.search_next_step(task).is_none() {
                return Err(GaveUp("can search no deeper".into()));
            }
        }
        Ok(())
    }
}

/// Copies of a circuit, one for each step, in one solver.
pub(super) struct Unrolling<'a> {
    circuit: &'a Circuit,
    facts: &'a [Bit],
    aig: Aig,
    pub solver: Solver,
    /// For each step, the copy of each node.
    copies: Vec<Vec<Bit>>,
    /// The latches after the last step.
    state: Vec<Bit>,
    from_start: bool,
}

impl<'a> Unrolling<'a> {
    /// Begins at the start, or else in any state.
    pub fn new(
        circuit: &'a Circuit,
        facts: &'a [Bit],
        from_start: bool,
        control: &Control,
    ) -> Self {
        let mut aig = Aig::default();
        let state = circuit
            .latches
            .iter()
            .map(|it| if from_start && !it.is_open { it.start.into() } else { aig.input() })
            .collect();
        Unrolling {
            circuit,
            facts,
            aig,
            solver: Solver::new(control),
            copies: Vec::new(),
            state,
            from_start,
        }
    }

    pub fn depth(&self) -> usize {
        self.copies.len()
    }

    pub fn is_full(&self) -> bool {
        self.depth() * self.circuit.aig().nodes().len() > MOST_GATES
    }

    /// Adds a step, which must exist.
    pub fn extend(&mut self) {
        let nodes = self.circuit.aig().nodes();
        let mut copy = vec![Bit::FALSE; nodes.len()];
        for (latch, bit) in self.circuit.latches.iter().zip(&self.state) {
            copy[latch.now.node()] = *bit;
        }
        for input in self.circuit.inputs() {
            copy[input.node()] = self.aig.input();
        }
        for (index, node) in nodes.iter().enumerate() {
            if let Node::And(a, b) = *node {
                copy[index] = self.aig.and(copied(&copy, a), copied(&copy, b));
            }
        }
        self.state = self.circuit.latches.iter().map(|latch| copied(&copy, latch.next)).collect();
        for &bit in self.facts.iter().chain([&self.circuit.legal]) {
            self.solver.require(&self.aig, copied(&copy, bit));
        }
        if self.from_start && self.copies.is_empty() {
            self.solver.require(&self.aig, copied(&copy, self.circuit.start));
        }
        self.copies.push(copy);
    }

    pub fn literal(&mut self, step: usize, bit: Bit) -> Literal {
        self.solver.literal(&self.aig, copied(&self.copies[step], bit))
    }

    pub fn is_set(&self, step: usize, bit: Bit) -> bool {
        self.solver.is_set(copied(&self.copies[step], bit))
    }

    /// The registers before the first step.
    pub fn first_state(&self) -> Vec<i64> {
        self.circuit.state(|bit| self.is_set(0, bit))
    }

    pub fn frame(&self, step: usize) -> Frame {
        self.circuit.frame(|bit| self.is_set(step, bit))
    }

    /// Adds a step and reports every goal that it can meet. `None` if the solver gave up.
    pub fn search_next_step(&mut self, task: &mut Task) -> Option<()> {
        self.extend();
        let last = self.depth() - 1;
        loop {
            let open = task.open_goals();
            let wanted: Vec<_> =
                open.iter().map(|goal| self.literal(last, self.circuit.goals[*goal])).collect();
            if !self.solver.solve_with(wanted.iter().copied(), &[])? {
                for goal in wanted {
                    self.solver.add([!goal]);
                }
                task.note_depth(self.depth());
                return Some(());
            }
            let frames = (0..=last).map(|step| self.frame(step)).collect();
            let path = Path { start: self.first_state(), frames };
            for goal in open.into_iter().filter(|goal| self.is_set(last, self.circuit.goals[*goal]))
            {
                task.reach(goal, &path);
            }
            if task.control.is_over() {
                return None;
            }
        }
    }
}

fn copied(copy: &[Bit], bit: Bit) -> Bit {
    copy[bit.node()].negated_if(bit.is_negated())
}
