//! Some goals on one system, as handed to one engine. An engine sees only the system, and offers
//! its traces and proofs here, where they are carried back to the question.

use std::sync::Arc;

use super::local::Example;
use super::replay::{self, Lasso, LassoReplayer, Replayer};
use super::stats::Stopwatch;
use super::{Board, Engine, Goal, Invariant, Options, Outcome, Proof, Reduction};
use crate::model::{Caps, Predicate, Term, VariableId};
use crate::sim::Run;
use crate::system::{Frame, LassoMonitor, Path, Plan, Slicing, System, Transitions};
use crate::work::{Control, lock};

/// One search method.
pub(super) trait Search: Sync {
    /// Works until the task is done, or says why it can do no more.
    fn search(&self, task: &mut Task) -> Result<(), GaveUp>;
}

/// Why an engine can do no more, in words for the user.
pub(super) struct GaveUp(pub String);

impl GaveUp {
    pub fn out_of_memory(options: &Options) -> GaveUp {
        let megabytes = options.memory_per_engine() >> 20;
        GaveUp(format!("needs more than {megabytes} MB of memory, which `--memory` can raise"))
    }
}

/// How faithful a system is. A trace that does not replay sends its goal to the next level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Relaxed,
    Sliced,
    Exact,
}

/// What one engine is to do, and its way of reporting.
pub(super) struct Task<'a> {
    board: &'a Board,
    engine: Engine,
    pub level: Level,
    pub control: Control,
    pub threads: usize,
    pub system: System,
    pub transitions: Transitions,
    /// For each of the task's goals: the board's number for it, and what meets it in the system.
    pub goals: Vec<usize>,
    pub predicates: Vec<Predicate>,
    /// For each goal, whether a trace to it has failed to replay.
    pub is_spurious: Vec<bool>,
    /// Whether it was the first to settle any goal.
    pub has_settled: bool,
    monitor: Option<LassoMonitor>,
    /// The invariants that the facts of `transitions` come from.
    lemmas: Vec<Arc<Invariant>>,
    lemmas_seen: usize,
    replayer: Option<Replayer>,
    relaxed_replayer: Option<Replayer>,
    _stopwatch: Stopwatch,
}

impl Level {
    pub fn next(self) -> Option<Level> {
        match self {
            Level::Relaxed => Some(Level::Sliced),
            Level::Sliced => Some(Level::Exact),
            Level::Exact => None,
        }
    }

    /// The part of the board's system that some goals need at this level.
    pub fn slice(self, board: &Board, goals: &[usize]) -> System {
        let relaxed = if self == Level::Relaxed { board.relaxed() } else { None };
        let whole = relaxed.unwrap_or(board.system());
        let slicing = match self {
            _ if !board.options.uses(Reduction::Slicing) => Slicing::Off,
            Level::Exact => Slicing::Exact,
            _ => Slicing::Loose,
        };
        let roots = goals
            .iter()
            .flat_map(|goal| board.question.goals[*goal].roots(&board.question.machine));
        whole.sliced(roots, slicing)
    }
}

impl<'a> Task<'a> {
    /// `goals` are all of the kind `Reach`, or else are one whose run ends in a loop.
    pub fn new(
        board: &'a Board,
        engine: Engine,
        level: Level,
        goals: Vec<usize>,
        control: Control,
    ) -> Task<'a> {
        let stopwatch = board.stats.start(engine, &goals, &control);
        let level = if board.relaxed().is_none() { level.max(Level::Sliced) } else { level };
        let mut system = level.slice(board, &goals);
        let asked = goals.iter().map(|goal| board.question.goals[*goal]);
        let mut predicates: Vec<_> = asked.filter_map(Goal::predicate).collect();
        let mut monitor = None;
        let first = board.question.goals[goals[0]];
        if first.is_endless() {
            system = system.with_time(board.system());
        }
        if let Some(liveness) = first.liveness(&board.question.machine, &system) {
            let (monitored, own) = liveness.with_lasso_monitor();
            system = monitored;
            predicates.push(own.closes);
            monitor = Some(own);
        }
        Task {
            transitions: Transitions::new(&system, &predicates),
            is_spurious: vec![false; goals.len()],
            board,
            engine,
            level,
            control,
            threads: 1,
            system,
            goals,
            predicates,
            has_settled: false,
            monitor,
            lemmas: Vec::new(),
            lemmas_seen: 0,
            replayer: None,
            relaxed_replayer: None,
            _stopwatch: stopwatch,
        }
    }

    /// The same goals for another engine, at another level.
    pub fn sibling(&self, engine: Engine, level: Level) -> Task<'a> {
        Task::new(self.board, engine, level, self.goals.clone(), self.control.clone())
    }

    /// Lets the clocks count further. The same goals can be reached, by the same paths. A monitor
    /// compares states, so with one the caps stay, and this says so.
    pub fn raise_caps(&mut self, caps: Caps) -> bool {
        if self.monitor.is_some() {
            return false;
        }
        self.system.caps = Arc::new(caps);
        self.lemmas_seen = 0;
        self.transitions = Transitions::new(&self.system, &self.predicates);
        true
    }

    pub fn options(&self) -> &'a Options {
        &self.board.options
    }

    pub fn is_open(&self, goal: usize) -> bool {
        !self.is_spurious[goal] && self.board.is_open(self.goals[goal])
    }

    pub fn open_goals(&self) -> Vec<usize> {
        (0..self.goals.len()).filter(|goal| self.is_open(*goal)).collect()
    }

    pub fn is_done(&self) -> bool {
        self.control.is_over() || !(0..self.goals.len()).any(|goal| self.is_open(goal))
    }

    /// Adds what any engine has proved so far to the facts.
    pub fn assume_lemmas(&mut self) {
        let system = &self.system;
        // What is true of a clock that stops at one cap need not be true at another.
        let has_own_caps = !Arc::ptr_eq(&system.caps, &self.board.system().caps);
        let is_shared = |id: VariableId| !has_own_caps || system[id].clock().is_none();
        let lemmas = lock(&self.board.lemmas);
        self.lemmas.extend(lemmas.assume_in(&mut self.transitions, self.lemmas_seen, is_shared));
        self.lemmas_seen = lemmas.count();
    }

    /// Settles `goals`, given terms on the registers that rule them out and are inductive over
    /// `steps` steps. `None` stands for an invariant that is too large to keep.
    pub fn prove(&mut self, goals: &[usize], clauses: Option<Vec<Term>>, steps: usize) {
        let states = goals.iter().filter_map(|goal| self.transitions.targets[*goal].state);
        let states: Vec<_> = states.collect();
        let missed: Vec<_> = states.into_iter().map(|it| self.transitions.terms.not(it)).collect();
        // A monitor's variables mean nothing to the question, nor to any other task.
        let invariant = match clauses {
            Some(clauses) if self.monitor.is_none() => Some(self.invariant(clauses, goals, steps)),
            _ => None,
        };
        if let Some(invariant) = &invariant {
            lock(&self.board.lemmas).add(invariant, &missed);
            self.lemmas.push(invariant.clone());
        }
        for &goal in goals {
            let proof = Proof { engine: self.engine, invariant: invariant.clone() };
            self.has_settled |= self.board.settle(self.goals[goal], Outcome::Unreachable(proof));
        }
    }

    /// Lets other tasks assume all the clauses of the latest proof, if any goal is left for them.
    pub fn share_invariant(&self) {
        if let Some(invariant) = self.lemmas.last()
            && self.monitor.is_none()
            && !self.board.open_goals().is_empty()
        {
            lock(&self.board.lemmas).add(invariant, &invariant.clauses);
        }
    }

    /// Offers a path that ends by meeting `goal`. It counts only if it replays.
    pub fn reach(&mut self, goal: usize, path: &Path) {
        let mut plan = self.transitions.lift(path, &self.system.start.open);
        let question = &self.board.question;
        let run = match &self.monitor {
            Some(monitor) => {
                let loop_start =
                    monitor.lift(&mut plan).expect("a lasso is saved before it closes");
                LassoReplayer::new(question, question.goals[self.goals[goal]], &self.system)
                    .replay(&Lasso { plan, loop_start }, &self.board.control)
            }
            None => self.replay(plan, self.predicates[goal]),
        };
        match run {
            Some(run) if !self.options().shortest || run.moves.len() <= path.frames.len() => {
                let outcome = Outcome::Reached { run, engine: self.engine };
                self.has_settled |= self.board.settle(self.goals[goal], outcome);
            }
            _ => self.is_spurious[goal] = !self.control.is_over(),
        }
    }

    /// Notes that no run of up to this many steps meets an open goal, to be said if it stays open.
    pub fn note_depth(&self, steps: usize) {
        if self.monitor.is_none() {
            for goal in self.open_goals() {
                self.board.note_depth(self.goals[goal], steps);
            }
        }
    }

    /// Notes a step that breaks a goal's induction, to be shown if the goal stays open.
    pub fn note_failed_induction(&self, goal: usize, state: &[i64], frame: &Frame) {
        if self.monitor.is_none() {
            let example = Example::of(&self.transitions, state, frame, &self.system.variables);
            let machine = &self.board.question.machine;
            let text = example.describe(machine, self.predicates[goal], &self.system.variables);
            self.board.note_example(self.goals[goal], text);
        }
    }

    fn invariant(&self, clauses: Vec<Term>, goals: &[usize], steps: usize) -> Arc<Invariant> {
        Arc::new(Invariant {
            terms: self.transitions.terms.clone(),
            caps: self.system.caps.clone(),
            clauses,
            goals: goals.iter().map(|goal| self.predicates[*goal]).collect(),
            steps,
            lemmas: self.lemmas.clone(),
        })
    }

    fn replay(&mut self, mut plan: Plan, predicate: Predicate) -> Option<Run> {
        let question = &self.board.question;
        // A trace is worth finishing, even if the engine's allowance has run out.
        let control = &self.board.control;
        let outside = replay::outside_inputs(&question.machine, &self.system);
        if self.level == Level::Relaxed
            && let Some(machine) = self.board.relaxed_machine()
        {
            // A needless jump is cheap to drop now, and dear to walk.
            let relaxed = &mut self.relaxed_replayer;
            let relaxed = relaxed.get_or_insert_with(|| Replayer::new(machine, &question.start));
            if let Some(run) = relaxed.follow(&plan, &outside, predicate, control) {
                plan.moves = replay::planned(&relaxed.shrink_ramps(run.moves, predicate, control));
            }
        }
        let replayer =
            self.replayer.get_or_insert_with(|| Replayer::new(&question.machine, &question.start));
        replayer.follow(&plan, &outside, predicate, control)
    }
}
