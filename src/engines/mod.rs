//! Decides goals: formulas over one step, each to be reached or proved unreachable.
//! Nothing here knows what a goal is for.

mod bdd;
mod bmc;
mod board;
mod control;
mod explicit;
pub mod future;
mod induction;
mod job;
pub mod local;
mod pdr;
mod portfolio;
mod random;
mod replay;
mod sat;

use std::sync::{Arc, mpsc};

pub use control::{Control, panic_message, parallel_map, spawn};
pub use replay::Replayer;

use crate::model::Predicate;
use crate::sim::{Machine, Move};
use crate::system::TableShape;
use board::Board;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Engine {
    #[default]
    Auto,
    Explicit,
    Random,
    Bdd,
    Bmc,
    Induction,
    Pdr,
}

impl Engine {
    /// Every engine but `Auto`, which runs them all.
    pub const METHODS: [Engine; 6] =
        [Self::Explicit, Self::Random, Self::Bdd, Self::Bmc, Self::Induction, Self::Pdr];

    pub fn name(self) -> &'static str {
        match self {
            Engine::Auto => "auto",
            Engine::Explicit => "explicit",
            Engine::Random => "random",
            Engine::Bdd => "bdd",
            Engine::Bmc => "bmc",
            Engine::Induction => "induction",
            Engine::Pdr => "pdr",
        }
    }

    /// Whether it decides every goal, given time and memory.
    pub fn is_complete(self) -> bool {
        matches!(self, Engine::Auto | Engine::Explicit | Engine::Bdd | Engine::Pdr)
    }
}

/// A way of making a question smaller. None changes an answer, and each can be switched off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    /// Leave out what a goal cannot depend on.
    Slicing,
    /// Treat a condition table without faults as a function of the state.
    Functions,
    /// Prove goals one input at a time, on that input's cone.
    Splitting,
    /// Guess invariants from simulation, and keep those that are inductive.
    Invariants,
    /// Let a number jump within a region.
    Regions,
    /// Let time jump from deadline to deadline.
    Ticks,
}

impl Reduction {
    pub const ALL: [Reduction; 6] = [
        Self::Slicing,
        Self::Functions,
        Self::Splitting,
        Self::Invariants,
        Self::Regions,
        Self::Ticks,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Reduction::Slicing => "slicing",
            Reduction::Functions => "functions",
            Reduction::Splitting => "splitting",
            Reduction::Invariants => "invariants",
            Reduction::Regions => "regions",
            Reduction::Ticks => "ticks",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Options {
    pub engine: Engine,
    pub threads: usize,
    pub seed: u64,
    /// Accept only traces with the fewest steps.
    pub shortest: bool,
    pub without: Vec<Reduction>,
}

impl Default for Options {
    fn default() -> Self {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        Options { threads, ..Options::single() }
    }
}

impl Options {
    /// The defaults, on one core.
    pub fn single() -> Options {
        Options { engine: Engine::Auto, threads: 1, seed: 0, shortest: false, without: Vec::new() }
    }

    pub fn uses(&self, reduction: Reduction) -> bool {
        !self.without.contains(&reduction)
    }
}

#[derive(Clone)]
pub struct Question {
    pub machine: Arc<Machine>,
    pub goals: Vec<Predicate>,
    /// The state from which runs start.
    pub start: Vec<i64>,
    /// What is known of each variable's table; empty if nothing has been worked out yet.
    pub shapes: Vec<TableShape>,
}

impl Question {
    pub fn new(machine: &Arc<Machine>, goals: Vec<Predicate>) -> Question {
        Question {
            machine: machine.clone(),
            goals,
            start: machine.initial().to_vec(),
            shapes: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// The interpreter has taken these steps, and the last one meets the goal.
    Reached {
        moves: Vec<Move>,
        engine: Engine,
    },
    Unreachable {
        engine: Engine,
    },
    /// `example` is a step that breaks the goal's induction, from a state that may be unreachable.
    Unknown {
        reason: String,
        example: Option<String>,
    },
}

impl Outcome {
    pub fn is_reachable(&self) -> Option<bool> {
        match self {
            Outcome::Reached { .. } => Some(true),
            Outcome::Unreachable { .. } => Some(false),
            Outcome::Unknown { .. } => None,
        }
    }

    /// Why it is unknown, if it is.
    pub fn reason(&self) -> Option<&str> {
        if let Outcome::Unknown { reason, .. } = self { Some(reason) } else { None }
    }

    pub fn moves(&self) -> Option<&[Move]> {
        if let Outcome::Reached { moves, .. } = self { Some(moves) } else { None }
    }
}

/// Decides every goal, and tells `report` of each as soon as it is settled. Returns once all are,
/// the engines have given up, or `control` says to stop; it does not wait for them to wind down.
pub fn solve(
    question: Question,
    options: &Options,
    control: &Control,
    mut report: impl FnMut(usize, &mut Outcome),
) -> Vec<Outcome> {
    let mut outcomes = vec![None; question.goals.len()];
    if outcomes.is_empty() {
        return Vec::new();
    }
    let (sender, results) = mpsc::channel();
    let engines = control.child();
    let board = Arc::new(Board::new(question, options.clone(), engines.clone(), sender));
    let shared = board.clone();
    spawn(move || shared.guard(|| portfolio::run(&shared), true));
    let mut open = outcomes.len();
    while open > 0 {
        match results.recv_timeout(control::POLL) {
            Ok(Some((goal, mut outcome))) => {
                report(goal, &mut outcome);
                outcomes[goal] = Some(outcome);
                open -= 1;
            }
            Err(mpsc::RecvTimeoutError::Timeout) if !control.is_over() => {}
            _ => break,
        }
    }
    engines.stop();
    let settled = outcomes.into_iter().enumerate().map(|(goal, outcome)| {
        outcome.unwrap_or_else(|| {
            let mut unknown = board.unknown(goal, control);
            report(goal, &mut unknown);
            unknown
        })
    });
    settled.collect()
}

/// [`solve`], for callers that want only the end result.
pub fn decide(question: Question, options: &Options, control: &Control) -> Vec<Outcome> {
    solve(question, options, control, |_, _| {})
}
