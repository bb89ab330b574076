//! Property-directed reachability (IC3).
//!
//! Frame `k` is a set of clauses that holds in every state reachable within `k` steps. A state of
//! the last frame from which a step meets a goal is traced backwards: either to the start, which
//! is a counterexample, or until a frame excludes it, which yields a new clause. When two frames
//! become equal, they are an invariant that excludes the goals. A fresh solver checks that
//! invariant before it is believed.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::sat::{Literal, Solver};
use super::starts::Starts;
use super::task::{GaveUp, Search, Task};
use crate::circuit::{Bit, Circuit, Latch};
use crate::model::{Bounds, Op, Term};
use crate::system::{Frame, Path, System, Target, Transitions};
use crate::work::Control;

/// Bounds the memory for tracing one state backwards.
const MOST_OBLIGATIONS: usize = 1_000_000;
/// A sum of more narrow numbers than this is as hard as one of two wide ones.
const FEW_SUMMANDS: usize = 4;
/// How much of its activity a latch keeps with each new clause.
const ACTIVITY_DECAY: f64 = 0.99;

/// The engine `pdr`.
pub(super) struct Pdr;

impl Search for Pdr {
    fn search(&self, task: &mut Task) -> Result<(), GaveUp> {
        task.assume_lemmas();
        let mut circuit = Circuit::new(&task.transitions);
        let mut facts = circuit.facts(&task.transitions);
        // A run need only be followed until it first meets the goal. With more goals than one,
        // the others may lie beyond.
        if let [Target { state: Some(state), .. }] = task.transitions.targets[..] {
            facts.push(!circuit.bit(&task.transitions, state));
        }
        let mut frames = Frames::new(&circuit, &facts, task);
        frames.run(task).ok_or_else(|| GaveUp("a trace backwards grew too long".into()))
    }
}

/// Whether wide numbers, or many, are combined with each other. Without that, each query is easy.
fn has_arithmetic(system: &System) -> bool {
    let terms = &system.terms;
    let is_wide = |term: &&Term| terms.bounds(**term).count() > Bounds::WIDE;
    system.cone.iter().any(|&term| {
        let operands = terms.operands(term);
        operands.iter().filter(is_wide).count() >= 2
            || terms.op(term) == Op::Add && operands.len() > FEW_SUMMANDS
    })
}

/// A set of states: some latches, in order, each with its value.
type Cube = Vec<(usize, bool)>;

/// A cube from every state of which `frame` leads into the successor's cube, or meets the goal.
struct Obligation {
    cube: Cube,
    frame: Frame,
    successor: Option<usize>,
}

struct Frames<'a> {
    circuit: &'a Circuit,
    facts: &'a [Bit],
    control: Control,
    has_arithmetic: bool,
    /// `None` if there is only the one.
    starts: Option<Starts>,
    first_start: Vec<i64>,
    /// For each frame, the cubes that it excludes and no later one does. Frame 0 is the start.
    excluded: Vec<Vec<Cube>>,
    /// Assuming one turns on its frame, and with it all later ones.
    switches: Vec<Literal>,
    solver: Solver,
    /// Has no frames and does not require the step to exist.
    lifter: Solver,
    queries: usize,
    queries_per_solver: usize,
    /// For each latch, how often it has been in a clause lately.
    activity: Vec<f64>,
}

impl<'a> Frames<'a> {
    fn new(circuit: &'a Circuit, facts: &'a [Bit], task: &Task) -> Self {
        let control = &task.control;
        let mut frames = Frames {
            circuit,
            facts,
            control: control.clone(),
            has_arithmetic: has_arithmetic(&task.system),
            starts: if task.transitions.has_open_start() {
                Some(Starts::new(circuit, control))
            } else {
                None
            },
            first_start: task.transitions.first_start(),
            excluded: vec![Vec::new()],
            switches: Vec::new(),
            solver: Solver::new(control),
            lifter: Solver::new(control),
            queries: 0,
            queries_per_solver: task.options().thresholds.queries_per_solver,
            activity: vec![0.0; circuit.latches.len()],
        };
        frames.renew_solvers();
        frames
    }

    fn run(&mut self, task: &mut Task) -> Option<()> {
        loop {
            for goal in task.open_goals() {
                while task.is_open(goal)
                    && let Some(path) =
                        self.exclude_goal(self.circuit.goals[goal], &|| task.is_open(goal))?
                {
                    task.reach(goal, &path);
                    if task.control.is_over() {
                        return None;
                    }
                }
            }
            if task.is_done() {
                return Some(());
            }
            task.note_depth(self.excluded.len());
            self.excluded.push(Vec::new());
            self.add_switch();
            if let Some(level) = self.propagate()? {
                let goals = task.open_goals();
                self.certify(level, &goals)?;
                let clauses = self.clauses(level, &mut task.transitions);
                task.prove(&goals, Some(clauses), 1);
                return Some(());
            }
        }
    }

    /// The frames from `level` on, as terms.
    fn clauses(&self, level: usize, transitions: &mut Transitions) -> Vec<Term> {
        let mut clauses = Vec::new();
        for cube in self.excluded[level..].iter().flatten() {
            let mut differences = Vec::new();
            for &(latch, value) in cube {
                let Latch { register, position, .. } = self.circuit.latches[latch];
                let is_set = transitions.bit_is_set(register, position);
                differences.push(transitions.terms.is(is_set, i64::from(!value)));
            }
            clauses.push(transitions.terms.or(differences));
        }
        clauses
    }

    /// Strengthens the last frame until no step from it meets `goal`, or finds a trace.
    fn exclude_goal(&mut self, goal: Bit, is_wanted: &dyn Fn() -> bool) -> Option<Option<Path>> {
        let top = self.excluded.len() - 1;
        while is_wanted() {
            let wanted = self.solver.literal(self.circuit.aig(), goal);
            if !self.solver.solve(&[self.switches[top], wanted])? {
                break;
            }
            let mut obligations = vec![self.lift(&[goal], None)?];
            let mut queue = BinaryHeap::from([(Reverse(top), 0)]);
            while is_wanted()
                && let Some((Reverse(level), index)) = queue.pop()
            {
                let cube = obligations[index].cube.clone();
                if self.holds_start(&cube)? {
                    let chain =
                        std::iter::successors(Some(index), |index| obligations[*index].successor);
                    let frames = chain.map(|index| obligations[index].frame.clone()).collect();
                    return Some(self.start_in(&cube)?.map(|start| Path { start, frames }));
                }
                if obligations.len() >= MOST_OBLIGATIONS || self.control.is_over() {
                    return None;
                }
                let is_known =
                    |known: &Vec<Cube>| known.iter().any(|other| is_subset(other, &cube));
                let reached = match (level..=top).rfind(|level| is_known(&self.excluded[*level])) {
                    Some(known) => known,
                    None => match self.cannot_enter(&cube, level)? {
                        Some(core) => self.generalize_and_exclude(core, level)?,
                        None => {
                            let targets: Vec<_> =
                                cube.iter().map(|literal| self.next(*literal)).collect();
                            obligations.push(self.lift(&targets, Some(index))?);
                            queue.extend([
                                (Reverse(level), index),
                                (Reverse(level - 1), obligations.len() - 1),
                            ]);
                            continue;
                        }
                    },
                };
                // Trying it again one frame later finds traces longer than the number of frames.
                if reached < top {
                    queue.push((Reverse(reached + 1), index));
                }
            }
        }
        Some(None)
    }

    /// If no step enters `cube` from the frame before `level`, a larger cube of which that is true.
    fn cannot_enter(&mut self, cube: &Cube, level: usize) -> Option<Option<Cube>> {
        self.queries += 1;
        if self.queries > self.queries_per_solver {
            self.renew_solvers();
        }
        let aig = self.circuit.aig();
        let mut ordered = cube.clone();
        ordered.sort_by(|a, b| self.activity[b.0].total_cmp(&self.activity[a.0]));
        let inside: Vec<_> =
            ordered.iter().map(|it| self.solver.literal(aig, self.next(*it))).collect();
        let outside: Vec<_> =
            cube.iter().map(|it| self.solver.literal(aig, !self.now(*it))).collect();
        if self.solver.solve_with(outside, &[&[self.switches[level - 1]], &inside[..]].concat())? {
            return Some(None);
        }
        let needed =
            ordered.iter().zip(inside).filter(|(_, literal)| self.solver.was_needed(*literal));
        let mut core: Cube = needed.map(|(literal, _)| *literal).collect();
        if self.holds_start(&core)? {
            let latches = &self.circuit.latches;
            match ordered
                .iter()
                .find(|&&(it, value)| !latches[it].is_open && latches[it].start != value)
            {
                Some(literal) => core.push(*literal),
                None => core = ordered,
            }
        }
        core.sort_unstable();
        Some(Some(core))
    }

    /// Gives the latest frame from which the cube, made as large as it can be, is now excluded.
    fn generalize_and_exclude(&mut self, mut cube: Cube, mut level: usize) -> Option<usize> {
        let mut candidates = cube.clone();
        candidates.sort_by(|a, b| self.activity[a.0].total_cmp(&self.activity[b.0]));
        for literal in candidates {
            let smaller: Cube = cube.iter().copied().filter(|other| *other != literal).collect();
            if smaller.len() < cube.len()
                && !self.holds_start(&smaller)?
                && let Some(core) = self.cannot_enter(&smaller, level)?
            {
                cube = core;
            }
        }
        while level + 1 < self.excluded.len()
            && let Some(core) = self.cannot_enter(&cube, level + 1)?
        {
            (cube, level) = (core, level + 1);
        }
        for activity in self.activity.iter_mut() {
            *activity *= ACTIVITY_DECAY;
        }
        for (latch, _) in cube.iter() {
            self.activity[*latch] += 1.0;
        }
        self.exclude(cube, level);
        Some(level)
    }

    fn exclude(&mut self, cube: Cube, level: usize) {
        for known in self.excluded[..=level].iter_mut() {
            known.retain(|other| !is_subset(&cube, other));
        }
        self.add_clause(&cube, level);
        self.excluded[level].push(cube);
    }

    /// Moves clauses to later frames where they hold. Gives a frame that equals the next.
    fn propagate(&mut self) -> Option<Option<usize>> {
        for level in 1..self.excluded.len() - 1 {
            for cube in self.excluded[level].clone() {
                if self.excluded[level].contains(&cube)
                    && let Some(core) = self.cannot_enter(&cube, level + 1)?
                {
                    self.exclude(core, level + 1);
                }
            }
            if self.excluded[level].is_empty() {
                return Some(Some(level));
            }
        }
        Some(None)
    }

    /// Widens the state in the solver's solution to a cube in which its inputs meet all `targets`.
    fn lift(&mut self, targets: &[Bit], successor: Option<usize>) -> Option<Obligation> {
        let circuit = self.circuit;
        let aig = self.circuit.aig();
        let frame = circuit.frame(|bit| self.solver.is_set(bit));
        let latches = circuit.latches.iter().enumerate();
        let mut cube: Cube =
            latches.filter_map(|(index, it)| Some((index, self.solver.value(it.now)?))).collect();
        cube.sort_by(|a, b| self.activity[b.0].total_cmp(&self.activity[a.0]));
        let inputs = circuit.inputs().map(|input| input.negated_if(!self.solver.is_set(input)));
        let given: Vec<_> = inputs.chain(cube.iter().map(|literal| self.now(*literal))).collect();
        let given: Vec<_> = given.into_iter().map(|bit| self.lifter.literal(aig, bit)).collect();
        let missed: Vec<_> = targets
            .iter()
            .chain([&circuit.legal])
            .map(|it| self.lifter.literal(aig, !*it))
            .collect();
        assert!(!self.lifter.solve_with(missed, &given)?, "a state and its inputs decide a step");
        let mut is_needed =
            given[given.len() - cube.len()..].iter().map(|it| self.lifter.was_needed(*it));
        cube.retain(|_| is_needed.next() == Some(true));
        cube.sort_unstable();
        Some(Obligation { cube, frame, successor })
    }

    /// Checks with a fresh solver that the frames from `level` on are an invariant without the goals.
    fn certify(&mut self, level: usize, goals: &[usize]) -> Option<()> {
        let mut aig = self.circuit.aig().clone();
        let mut solver = self.step_solver(true);
        let mut escapes: Vec<_> = goals.iter().map(|goal| self.circuit.goals[*goal]).collect();
        for cube in &self.excluded[level..].concat() {
            assert!(!self.holds_start(cube)?, "an invariant found by pdr excludes the start");
            solver.require_any(&aig, cube.iter().map(|literal| !self.now(*literal)));
            escapes.push(aig.all(cube.iter().map(|literal| self.next(*literal))));
        }
        solver.require_any(&aig, escapes);
        assert!(!solver.solve(&[])?, "an invariant found by pdr does not hold");
        Some(())
    }

    fn step_solver(&self, must_exist: bool) -> Solver {
        let mut solver = Solver::new(&self.control);
        solver.guesses_gates = self.has_arithmetic;
        for &fact in self.facts {
            solver.require(self.circuit.aig(), fact);
        }
        if must_exist {
            solver.require(self.circuit.aig(), self.circuit.legal);
        }
        solver
    }

    fn renew_solvers(&mut self) {
        self.solver = self.step_solver(true);
        self.lifter = self.step_solver(false);
        self.queries = 0;
        self.switches.clear();
        for (level, cubes) in self.excluded.clone().iter().enumerate() {
            self.add_switch();
            for cube in cubes.iter() {
                self.add_clause(cube, level);
            }
        }
        for (index, latch) in self.circuit.latches.iter().enumerate() {
            if !latch.is_open {
                self.add_clause(&[(index, !latch.start)], 0);
            }
        }
        let is_start = self.solver.literal(self.circuit.aig(), self.circuit.start);
        self.solver.add([is_start, !self.switches[0]]);
    }

    fn add_switch(&mut self) {
        let switch = self.solver.fresh();
        if let Some(&earlier) = self.switches.last() {
            self.solver.add([!earlier, switch]);
        }
        self.switches.push(switch);
    }

    fn add_clause(&mut self, cube: &[(usize, bool)], level: usize) {
        let outside: Vec<_> =
            cube.iter().map(|it| self.solver.literal(self.circuit.aig(), !self.now(*it))).collect();
        self.solver.add(outside.into_iter().chain([!self.switches[level]]));
    }

    fn holds_start(&mut self, cube: &[(usize, bool)]) -> Option<bool> {
        let latches = &self.circuit.latches;
        if cube.iter().any(|&(it, value)| !latches[it].is_open && latches[it].start != value) {
            return Some(false);
        }
        Some(self.starts.is_none() || self.start_in(cube)?.is_some())
    }

    /// A start within a cube that holds the values of all the latches that are not open.
    fn start_in(&mut self, cube: &[(usize, bool)]) -> Option<Option<Vec<i64>>> {
        let conditions: Vec<_> = cube.iter().map(|literal| self.now(*literal)).collect();
        match &mut self.starts {
            Some(starts) => starts.find(self.circuit, &conditions).ok(),
            None => Some(Some(self.first_start.clone())),
        }
    }

    fn now(&self, (latch, value): (usize, bool)) -> Bit {
        self.circuit.latches[latch].now.negated_if(!value)
    }

    fn next(&self, (latch, value): (usize, bool)) -> Bit {
        self.circuit.latches[latch].next.negated_if(!value)
    }
}

fn is_subset(small: &Cube, large: &Cube) -> bool {
    let mut rest = large.iter();
    small.len() <= large.len() && small.iter().all(|literal| rest.any(|other| other == literal))
}
