//! The SAT solver, fed from an and-inverter graph. No other file knows which solver it is.

use std::cell::Cell;

use batsat::{Callbacks, ClauseKind, SolverInterface, SolverOpts, TheoryArg, lbool};

use crate::circuit::{Aig, Bit, Node};
use crate::work::Control;

/// The solver asks whether to stop before every decision, which is too often to read the clock.
const DECISIONS_BETWEEN_POLLS: u32 = 256;
/// Small queries would otherwise throw away their learnt clauses almost at once.
const FEWEST_LEARNT_CLAUSES: i32 = 2000;

/// A variable of the solver, or its negation.
pub type Literal = batsat::Lit;

/// An incremental solver that can be stopped.
pub struct Solver {
    inner: batsat::Solver<Budget>,
    /// For each node that has been given to the solver.
    literals: Vec<Literal>,
    clause: Vec<Literal>,
    /// Whether the search may guess the value of a gate. The inputs alone decide all the gates,
    /// which makes easy questions much quicker, and hard ones slower.
    pub guesses_gates: bool,
    /// How many of the literals that are set have been passed on to the theory.
    passed_on: usize,
}

/// Gives some variables a meaning, which rules out some of their combinations.
pub trait Theory {
    /// Takes note that these are set. Fails with some of those set so far that cannot all hold.
    fn assume(&mut self, literals: &[Literal]) -> Result<(), Vec<Literal>>;
    fn mark(&self) -> usize;
    /// Forgets what has been assumed since the mark.
    fn undo_to(&mut self, mark: usize);
}

/// Keeps a theory in step with the solver's decisions.
struct Follower<'a, T> {
    theory: &'a mut T,
    passed_on: &'a mut usize,
    /// For each decision: the theory's mark, and how many literals it had been given.
    levels: Vec<(usize, usize)>,
}

impl<T: Theory> batsat::Theory for Follower<'_, T> {
    fn partial_check(&mut self, solver: &mut TheoryArg) {
        let fresh = &solver.model()[*self.passed_on..];
        *self.passed_on += fresh.len();
        if let Err(literals) = self.theory.assume(fresh) {
            let clause: Vec<_> = literals.into_iter().map(|literal| !literal).collect();
            solver.raise_conflict(&clause, false);
        }
    }

    fn final_check(&mut self, solver: &mut TheoryArg) {
        self.partial_check(solver);
    }

    fn create_level(&mut self) {
        self.levels.push((self.theory.mark(), *self.passed_on));
    }

    fn pop_levels(&mut self, count: usize) {
        if let Some((mark, passed_on)) = self.levels.drain(self.levels.len() - count..).next() {
            self.theory.undo_to(mark);
            *self.passed_on = passed_on;
        }
    }

    fn n_levels(&self) -> usize {
        self.levels.len()
    }

    fn explain_propagation(&mut self, _: Literal) -> &[Literal] {
        unreachable!("a theory only objects, and sets no literal")
    }
}

struct Budget {
    control: Control,
    conflicts_left: u64,
    polls: Cell<u32>,
    is_over: Cell<bool>,
}

impl Callbacks for Budget {
    fn on_new_clause(&mut self, _: &[Literal], kind: ClauseKind) {
        let is_conflict = matches!(kind, ClauseKind::Learnt | ClauseKind::Theory);
        self.conflicts_left = self.conflicts_left.saturating_sub(is_conflict.into());
    }

    fn stop(&self) -> bool {
        self.polls.set(self.polls.get().wrapping_add(1));
        if self.polls.get().is_multiple_of(DECISIONS_BETWEEN_POLLS) && self.control.is_over() {
            self.is_over.set(true);
        }
        self.conflicts_left == 0 || self.is_over.get()
    }
}

impl Solver {
    pub fn new(control: &Control) -> Solver {
        let budget = Budget {
            control: control.clone(),
            conflicts_left: u64::MAX,
            polls: Cell::new(0),
            is_over: Cell::new(false),
        };
        let options =
            SolverOpts { min_learnts_lim: FEWEST_LEARNT_CLAUSES, ..SolverOpts::default() };
        let mut solver = Solver {
            inner: batsat::Solver::new(options, budget),
            literals: Vec::new(),
            clause: Vec::new(),
            guesses_gates: true,
            passed_on: 0,
        };
        let never = solver.fresh();
        solver.literals.push(never);
        solver.add([!never]);
        solver
    }

    /// Lets later calls give up after this many conflicts in all.
    pub fn limit_conflicts(&mut self, conflicts: u64) {
        self.inner.cb_mut().conflicts_left = conflicts;
    }

    pub fn fresh(&mut self) -> Literal {
        Literal::new(self.inner.new_var_default(), true)
    }

    pub fn add(&mut self, clause: impl IntoIterator<Item = Literal>) {
        self.clause.clear();
        self.clause.extend(clause);
        self.inner.add_clause_reuse(&mut self.clause);
    }

    /// Requires one of `bits` to hold.
    pub fn require_any(&mut self, aig: &Aig, bits: impl IntoIterator<Item = Bit>) {
        let clause: smallvec::SmallVec<[_; 4]> =
            bits.into_iter().map(|bit| self.literal(aig, bit)).collect();
        self.add(clause);
    }

    pub fn require(&mut self, aig: &Aig, bit: Bit) {
        self.require_any(aig, [bit]);
    }

    /// The literal of a bit. The gates behind it are added the first time.
    pub fn literal(&mut self, aig: &Aig, bit: Bit) -> Literal {
        self.literals.resize(aig.nodes().len(), Literal::UNDEF);
        let mut pending: smallvec::SmallVec<[usize; 32]> = smallvec::smallvec![bit.node()];
        while let Some(&node) = pending.last() {
            if self.literals[node] != Literal::UNDEF {
                pending.pop();
                continue;
            }
            let gate = Gate::of(aig, node);
            let waiting = pending.len();
            let operands = gate.operands().into_iter().map(Bit::node);
            pending.extend(operands.filter(|node| self.literals[*node] == Literal::UNDEF));
            if pending.len() == waiting {
                self.literals[node] = self.encode(gate);
            }
        }
        self.loaded(bit)
    }

    /// `None` if it gave up.
    pub fn solve(&mut self, assumptions: &[Literal]) -> Option<bool> {
        answer(self.inner.solve_limited(assumptions))
    }

    /// As [`Solver::solve`], but a solution must also suit the theory, which is always the same one.
    pub fn solve_modulo(
        &mut self,
        theory: &mut impl Theory,
        assumptions: &[Literal],
    ) -> Option<bool> {
        let mut follower = Follower { theory, passed_on: &mut self.passed_on, levels: Vec::new() };
        answer(self.inner.solve_limited_th(&mut follower, assumptions))
    }

    /// The number of a literal's variable.
    pub fn variable(literal: Literal) -> usize {
        literal.var().idx() as usize
    }

    /// Solves with one more clause, which holds for this call only.
    pub fn solve_with(
        &mut self,
        clause: impl IntoIterator<Item = Literal>,
        assumptions: &[Literal],
    ) -> Option<bool> {
        let switch = self.fresh();
        self.add(clause.into_iter().chain([!switch]));
        let result = self.solve(&[&[switch], assumptions].concat());
        self.add([!switch]);
        result
    }

    /// A bit's value in the solution, if the solver has been given it.
    pub fn value(&self, bit: Bit) -> Option<bool> {
        let is_loaded = self.literals.get(bit.node()).is_some_and(|it| *it != Literal::UNDEF);
        is_loaded.then(|| self.inner.value_lit(self.loaded(bit)) == lbool::TRUE)
    }

    pub fn is_set(&self, bit: Bit) -> bool {
        self.value(bit).unwrap_or(bit.is_negated())
    }

    /// Whether an assumption is among those that left no solution.
    pub fn was_needed(&self, assumption: Literal) -> bool {
        self.inner.unsat_core_contains_lit(!assumption)
    }

    fn loaded(&self, bit: Bit) -> Literal {
        let literal = self.literals[bit.node()];
        if bit.is_negated() { !literal } else { literal }
    }

    fn encode(&mut self, gate: Gate) -> Literal {
        let is_guessed = self.guesses_gates || matches!(gate, Gate::Input);
        let output = Literal::new(self.inner.new_var(lbool::UNDEF, is_guessed), true);
        let [a, b, c] = gate.operands().map(|bit| self.loaded(bit));
        match gate {
            Gate::Input => {}
            Gate::And(..) => {
                self.add([!output, a]);
                self.add([!output, b]);
                self.add([output, !a, !b]);
            }
            Gate::Choice(..) => {
                for (selector, branch) in [(a, b), (!a, c)] {
                    self.add([!selector, !branch, output]);
                    self.add([!selector, branch, !output]);
                }
            }
        }
        output
    }
}

fn answer(result: lbool) -> Option<bool> {
    if result == lbool::UNDEF { None } else { Some(result == lbool::TRUE) }
}

/// Choices and exclusive ors take three gates in the graph, but one variable here.
#[derive(Clone, Copy)]
enum Gate {
    Input,
    And(Bit, Bit),
    Choice(Bit, Bit, Bit),
}

impl Gate {
    fn of(aig: &Aig, node: usize) -> Gate {
        let Node::And(a, b) = aig.nodes()[node] else { return Gate::Input };
        if let (Node::And(p, q), Node::And(r, s)) = (aig.nodes()[a.node()], aig.nodes()[b.node()])
            && a.is_negated()
            && b.is_negated()
        {
            for (condition, then, opposite, otherwise) in
                [(p, q, r, s), (p, q, s, r), (q, p, r, s), (q, p, s, r)]
            {
                if condition == !opposite {
                    return Gate::Choice(condition, !then, !otherwise);
                }
            }
        }
        Gate::And(a, b)
    }

    fn operands(self) -> [Bit; 3] {
        match self {
            Gate::Input => [Bit::FALSE; 3],
            Gate::And(a, b) => [a, b, Bit::FALSE],
            Gate::Choice(a, b, c) => [a, b, c],
        }
    }
}
