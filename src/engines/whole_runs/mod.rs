//! Goals on whole runs, put in the form that the engines which store sets of states can take.
//!
//! A *rough* search comes first. It has a coarse system with every run of the whole, so it can
//! prove, but what it finds shows nothing. A later one has a slice in which the same things can be
//! reached from the same states, so a proof there is a proof too, and what is found is replayed.

mod trap;

pub(super) use trap::{Kind, Trap};

use super::replay::{Lasso, LassoReplayer, Replayer, outside_inputs};
use super::task::{GaveUp, Level};
use super::{Board, Engine, Goal, Options, Outcome, Proof, Reduction};
use crate::model::Term;
use crate::sim::Run;
use crate::system::{Liveness, Path, Slicing, System, Transitions};
use crate::work::Control;

/// An engine that can decide such goals.
pub(super) trait WholeRuns: Sync {
    /// Whether variables that may take any value at any time make a system easier for it.
    fn takes_free_variables(&self) -> bool;
    fn fair_cycle(
        &self,
        problem: &mut FairCycle,
        options: &Options,
        control: &Control,
    ) -> Result<Found, GaveUp>;
    fn trap(
        &self,
        problem: &mut Trap,
        options: &Options,
        control: &Control,
    ) -> Result<Found, GaveUp>;
}

/// What an engine has found.
pub(super) enum Found {
    Nothing,
    /// A rough search needs no path.
    Something,
    Path {
        path: Path,
        loop_start: Option<usize>,
    },
}

/// Is there a reachable loop of pending states on which each fairness condition is met?
pub(super) struct FairCycle {
    pub system: System,
    /// Its first target is that the monitor's flag is pending, and the others are the conditions.
    pub transitions: Transitions,
    pub is_rough: bool,
}

impl FairCycle {
    fn new(Liveness { system, is_pending, .. }: Liveness, is_rough: bool) -> FairCycle {
        let transitions =
            Transitions::new(&system, &[&[is_pending], &system.fairness[..]].concat());
        FairCycle { system, transitions, is_rough }
    }

    pub fn is_pending(&self) -> Term {
        self.transitions.targets[0].state.expect("the flag is part of the state")
    }
}

/// One engine's work on one goal.
pub(super) struct Attempt<'a> {
    pub board: &'a Board,
    pub engine: Engine,
    pub search: &'a dyn WholeRuns,
    pub goal: Goal,
    pub control: &'a Control,
}

impl Attempt<'_> {
    /// `None` if the goal needs a more faithful system than that of this level.
    pub fn decide(&self, level: Level) -> Result<Option<Outcome>, GaveUp> {
        let Attempt { board, engine, goal, .. } = *self;
        let (whole, machine) = (board.system(), &board.question.machine);
        let slicing = match level {
            _ if !board.options.uses(Reduction::Slicing) => Slicing::Off,
            Level::Relaxed => Slicing::Assumptions,
            Level::Sliced => Slicing::Faithful,
            Level::Exact => Slicing::Exact,
        };
        let system = whole.sliced(goal.roots(machine), slicing).with_time(whole);
        let is_rough = level == Level::Relaxed;
        let verdict = match goal.liveness(machine, &system) {
            Some(liveness) if is_rough => self.rule_out_roughly(&liveness)?,
            Some(liveness) => self.find_lasso(&liveness)?,
            None => self.find_trap(system, is_rough)?,
        };
        Ok(match verdict {
            Verdict::NoRun => Some(Outcome::Unreachable(Proof { engine, invariant: None })),
            Verdict::Run(run) => Some(Outcome::Reached { run, engine }),
            Verdict::Spurious => None,
        })
    }

    /// Tries ever larger neighbourhoods of the goal, and then the whole slice, with ranges for clocks.
    fn rule_out_roughly(&self, liveness: &Liveness) -> Result<Verdict, GaveUp> {
        let options = &self.board.options;
        if !options.uses(Reduction::Abstraction) {
            return Ok(Verdict::Spurious);
        }
        let mut rungs = Vec::<Liveness>::new();
        let mut depth = 1;
        while self.search.takes_free_variables() {
            let local = liveness.localized(depth);
            let size = local.system.variables.len();
            let has_grown = rungs.last().is_none_or(|last| size > last.system.variables.len());
            if !has_grown || 2 * size > liveness.system.variables.len() {
                break;
            }
            rungs.push(local);
            depth *= 2;
        }
        for rung in rungs.into_iter().chain([liveness.clone()]) {
            let coarse = rung.with_clock_ranges(options.thresholds.few_clock_values);
            let abstraction = &coarse.system.abstraction;
            if abstraction.free.is_empty() && abstraction.ranges.is_empty() {
                continue;
            }
            let mut problem = FairCycle::new(coarse, true);
            if let Found::Nothing = self.search.fair_cycle(&mut problem, options, self.control)? {
                return Ok(Verdict::NoRun);
            }
        }
        Ok(Verdict::Spurious)
    }

    fn find_lasso(&self, liveness: &Liveness) -> Result<Verdict, GaveUp> {
        let Board { question, options, control, .. } = self.board;
        let mut problem = FairCycle::new(liveness.clone(), false);
        let Found::Path { path, loop_start: Some(loop_start) } =
            self.search.fair_cycle(&mut problem, options, self.control)?
        else {
            return Ok(Verdict::NoRun);
        };
        let mut plan = problem.transitions.lift(&path, &liveness.system.start.open);
        liveness.lift(&mut plan);
        let mut replayer = LassoReplayer::new(question, self.goal, &liveness.system);
        Ok(replayer
            .replay(&Lasso { plan, loop_start }, control)
            .map_or(Verdict::Spurious, Verdict::Run))
    }

    fn find_trap(&self, mut system: System, is_rough: bool) -> Result<Verdict, GaveUp> {
        let Board { question, options, control, .. } = self.board;
        // That time passes is the same however finely it is cut, so it takes no part in the slicing.
        let predicate =
            if let Goal::Trap(predicate) = self.goal { predicate } else { system.progress() };
        let is_time_lock = self.goal == Goal::TimeLock;
        if is_rough && !is_time_lock && options.uses(Reduction::Abstraction) {
            system = system.with_clock_ranges(&[predicate], options.thresholds.few_clock_values);
        }
        let is_rough = is_rough && system.has_time;
        let mut problem = Trap::new(system, predicate, is_time_lock, is_rough);
        let path = match self.search.trap(&mut problem, options, self.control)? {
            Found::Nothing => return Ok(Verdict::NoRun),
            Found::Something => return Ok(Verdict::Spurious),
            Found::Path { path, .. } => path,
        };
        let plan = problem.transitions.lift(&path, &question.start.open);
        let outside = outside_inputs(&question.machine, &problem.system);
        let mut replayer = Replayer::new(&question.machine, &question.start);
        Ok(replayer.take_whole(&plan, &outside, control).map_or(Verdict::Spurious, Verdict::Run))
    }
}

enum Verdict {
    NoRun,
    Run(Run),
    Spurious,
}
