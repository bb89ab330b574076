//! How a question is to be worked on.

use crate::model::Bounds;

/// A search method.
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

/// The sizes at which the engines change their ways. None changes an answer.
#[derive(Clone, Copy, Debug)]
pub struct Thresholds {
    /// How many goals share a solver. More share more gates; fewer keep each solution small.
    pub goals_per_solver: usize,
    /// With no more amounts of time than this, the adders for the clocks are cheap.
    pub few_amounts: u64,
    /// A sum with more values than this is easier for decision diagrams than for a SAT solver.
    pub wide_sum: u64,
    /// On a slice with no more registers than this, PDR is as likely to be first as induction is.
    pub few_registers: usize,
    /// With no more features than this, induction guesses at every pair of them.
    pub few_features: usize,
    pub features_per_check: usize,
    /// A claim is assumed in every check that reads one of its registers, unless more share it.
    pub claims_per_register: usize,
    /// What a check of a guess may take before decision diagrams are tried, and afterwards.
    pub first_conflicts: u64,
    pub near_conflicts: u64,
    /// Each query of PDR leaves a spent switch behind, so its solvers are renewed after this many.
    pub queries_per_solver: usize,
}

impl Thresholds {
    pub const TUNED: Thresholds = Thresholds {
        goals_per_solver: 24,
        few_amounts: 32,
        wide_sum: Bounds::WIDE,
        few_registers: 80,
        few_features: 24,
        features_per_check: 64,
        claims_per_register: 48,
        first_conflicts: 400,
        near_conflicts: 3000,
        queries_per_solver: 1000,
    };

    /// Treats every system as a large one, so that tests can hold the shortcuts to exhaustive search.
    pub const LOWEST: Thresholds = Thresholds {
        goals_per_solver: 2,
        few_amounts: 0,
        wide_sum: 0,
        few_registers: 0,
        few_features: 0,
        features_per_check: 2,
        claims_per_register: 1,
        first_conflicts: 0,
        near_conflicts: 3,
        queries_per_solver: 10,
    };
}

/// The choices that a user can make about a search.
#[derive(Clone, Debug)]
pub struct Options {
    pub engine: Engine,
    pub threads: usize,
    pub seed: u64,
    /// Accept only traces with the fewest steps.
    pub shortest: bool,
    pub without: Vec<Reduction>,
    pub thresholds: Thresholds,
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
        Options {
            engine: Engine::Auto,
            threads: 1,
            seed: 0,
            shortest: false,
            without: Vec::new(),
            thresholds: Thresholds::TUNED,
        }
    }

    pub fn uses(&self, reduction: Reduction) -> bool {
        !self.without.contains(&reduction)
    }
}
