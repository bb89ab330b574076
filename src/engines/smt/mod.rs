//! Arithmetic on whole numbers, beside the SAT solver.
//!
//! The solver picks truth values for the atoms, and the simplex method objects whenever their
//! limits cannot all be met. A solution with a fraction in it is cut in two, and one with a wrong
//! product gets facts about that product, until a true solution is found or none is left. Only
//! valid facts are ever added, so "none" is a proof. The search need not end, so it is bounded.

mod products;
mod ratio;
mod simplex;

use super::sat::{Literal, Solver, Theory};
use crate::circuit::{Atom, Constraints, Meaning, Sum};
use crate::model::Bounds;
use simplex::{Failure, Limit, Side, Simplex};

/// Bounds on one search.
const MOST_CUTS: usize = 200;
const MOST_REFINEMENTS: usize = 12;

/// What a solver has been told of some constraints, and their latest solution.
#[derive(Default)]
pub(super) struct Arithmetic {
    simplex: Simplex,
    /// For each variable of the solver that is an atom: the atom, and the literal that says it holds.
    atoms: Vec<Option<(Atom, Literal)>>,
    atoms_loaded: usize,
    clauses_loaded: usize,
    /// Whether it has met something that only bits can decide.
    pub is_stuck: bool,
}

impl Arithmetic {
    /// `None` if the solver gave up, or this is stuck.
    pub fn solve(
        &mut self,
        constraints: &mut Constraints,
        solver: &mut Solver,
        assumptions: &[Literal],
    ) -> Option<bool> {
        for _ in 0..MOST_REFINEMENTS {
            if !self.solve_linear(constraints, solver, assumptions)? {
                return Some(false);
            }
            let pins = self.refine(constraints, solver)?;
            if pins.is_empty() {
                return Some(true);
            }
            if self.solve_linear(constraints, solver, &[assumptions, &pins].concat())?
                && self.refine(constraints, solver)?.is_empty()
            {
                return Some(true);
            }
        }
        self.give_up()
    }

    /// An unknown's value in the latest solution.
    pub fn value(&self, unknown: usize) -> Option<i64> {
        (unknown < self.simplex.count()).then(|| self.simplex.value(unknown).floor())
    }

    fn refine(
        &mut self,
        constraints: &mut Constraints,
        solver: &mut Solver,
    ) -> Option<Vec<Literal>> {
        let values: Vec<_> = (0..self.simplex.count()).filter_map(|it| self.value(it)).collect();
        let pins = products::refine(constraints, &values).or_else(|| self.give_up())?;
        Some(pins.into_iter().map(|pin| solver.literal(&constraints.aig, pin)).collect())
    }

    /// Branch and bound.
    fn solve_linear(
        &mut self,
        constraints: &mut Constraints,
        solver: &mut Solver,
        assumptions: &[Literal],
    ) -> Option<bool> {
        for _ in 0..MOST_CUTS {
            self.load(constraints, solver).or_else(|| self.give_up())?;
            let answer = solver.solve_modulo(self, assumptions)?;
            if self.is_stuck {
                return None;
            } else if !answer {
                return Some(false);
            }
            let unknowns = constraints.unknowns.iter().enumerate();
            let unknowns = unknowns.filter(|(_, it)| !matches!(it.meaning, Meaning::Sum(_)));
            let fractions = unknowns.clone().filter(|(it, _)| !self.simplex.value(*it).is_whole());
            let Some((unknown, _)) = fractions.min_by_key(|(_, it)| it.bounds.count()) else {
                let mut values = unknowns.map(|(it, own)| (self.simplex.value(it), own.bounds));
                let fits = values.all(|(value, bounds)| bounds.contains(value.floor()));
                return if fits { Some(true) } else { self.give_up() };
            };
            let floor = Sum::constant(self.simplex.value(unknown).floor());
            constraints.is_at_most(&Sum::variable(unknown), &floor).or_else(|| self.give_up())?;
        }
        self.give_up()
    }

    fn load(&mut self, constraints: &Constraints, solver: &mut Solver) -> Option<()> {
        if self.is_stuck {
            return None;
        }
        for unknown in &constraints.unknowns[self.simplex.count()..] {
            match &unknown.meaning {
                Meaning::Sum(sum) => self.simplex.add_sum(&sum.parts)?,
                // Time has no end, and a bound this large may have been cut to fit.
                _ => {
                    let finite = |end: i64| Some(end).filter(|it| it.abs() < Bounds::CLOCK.high);
                    self.simplex.add_free(finite(unknown.bounds.low), finite(unknown.bounds.high));
                }
            }
        }
        for &atom in &constraints.atoms[self.atoms_loaded..] {
            let literal = solver.literal(&constraints.aig, atom.bit);
            let variable = Solver::variable(literal);
            self.atoms.resize(self.atoms.len().max(variable + 1), None);
            self.atoms[variable] = Some((atom, literal));
        }
        for clause in &constraints.clauses[self.clauses_loaded..] {
            solver.require_any(&constraints.aig, clause.iter().copied());
        }
        self.atoms_loaded = constraints.atoms.len();
        self.clauses_loaded = constraints.clauses.len();
        Some(())
    }

    fn give_up<T>(&mut self) -> Option<T> {
        self.is_stuck = true;
        None
    }

    fn add_limits(&mut self, literals: &[Literal]) -> Result<(), Failure> {
        for &literal in literals {
            if let Some(&Some((atom, holds))) = self.atoms.get(Solver::variable(literal)) {
                let (side, value) = if literal == holds {
                    (Side::Upper, atom.limit)
                } else {
                    (Side::Lower, atom.limit + 1)
                };
                self.simplex.limit(atom.unknown, side, Limit { value, reason: Some(literal) })?;
            }
        }
        self.simplex.check()
    }
}

impl Theory for Arithmetic {
    fn mark(&self) -> usize {
        self.simplex.mark()
    }

    fn undo_to(&mut self, mark: usize) {
        self.simplex.undo_to(mark);
    }

    fn assume(&mut self, literals: &[Literal]) -> Result<(), Vec<Literal>> {
        if self.is_stuck {
            return Ok(());
        }
        match self.add_limits(literals) {
            Err(Failure::Conflict(reasons)) => return Err(reasons),
            Err(Failure::Overflow) => self.is_stuck = true,
            Ok(()) => {}
        }
        Ok(())
    }
}
