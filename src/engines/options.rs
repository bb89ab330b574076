//! How a question is to be worked on.

use crate::model::Bounds;
use crate::work::default_memory;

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
    Backward,
}

impl Engine {
    /// Every engine but `Auto`, which runs them all.
    pub const METHODS: [Engine; 7] = [
        Self::Explicit,
        Self::Random,
        Self::Bdd,
        Self::Bmc,
        Self::Induction,
        Self::Pdr,
        Self::Backward,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Engine::Auto => "auto",
            Engine::Explicit => "explicit",
            Engine::Random => "random",
            Engine::Bdd => "bdd",
            Engine::Bmc => "bmc",
            Engine::Induction => "induction",
            Engine::Pdr => "pdr",
            Engine::Backward => "backward",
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
    /// For whole runs, first try with distant tables freed, and with clocks known only roughly.
    Abstraction,
}

impl Reduction {
    pub const ALL: [Reduction; 7] = [
        Self::Slicing,
        Self::Functions,
        Self::Splitting,
        Self::Invariants,
        Self::Regions,
        Self::Ticks,
        Self::Abstraction,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Reduction::Slicing => "slicing",
            Reduction::Functions => "functions",
            Reduction::Splitting => "splitting",
            Reduction::Invariants => "invariants",
            Reduction::Regions => "regions",
            Reduction::Ticks => "ticks",
            Reduction::Abstraction => "abstraction",
        }
    }
}

/// The sizes at which the engines change their ways. None changes an answer.
#[derive(Clone, Copy, Debug)]
pub struct Thresholds {
    /// How many goals share a solver. More share more gates; fewer keep each solution small.
    pub goals_per_solver: usize,
    /// Arithmetic on a number with more values than this is easier on numbers than on bits.
    pub wide_number: u64,
    /// A clock with no more values than this is not worth abstracting.
    pub few_clock_values: u64,
    /// On a slice with no more registers than this, PDR is as likely to be first as induction is.
    pub few_registers: usize,
    /// With no more features than this, induction guesses at every pair of them.
    pub few_features: usize,
    pub features_per_check: usize,
    /// A claim is assumed in every check that reads one of its registers, unless more share it.
    pub claims_per_register: usize,
    /// What a check of a guess may take.
    pub near_conflicts: u64,
    /// Each query of PDR leaves a spent switch behind, so its solvers are renewed after this many.
    pub queries_per_solver: usize,
}

impl Thresholds {
    pub const TUNED: Thresholds = Thresholds {
        goals_per_solver: 24,
        wide_number: Bounds::WIDE,
        few_clock_values: 6,
        few_registers: 80,
        few_features: 24,
        features_per_check: 64,
        claims_per_register: 48,
        near_conflicts: 3000,
        queries_per_solver: 1000,
    };

    /// Treats every system as a large one, so that tests can hold the shortcuts to exhaustive search.
    pub const LOWEST: Thresholds = Thresholds {
        goals_per_solver: 2,
        wide_number: 1,
        few_clock_values: 0,
        few_registers: 0,
        few_features: 0,
        features_per_check: 2,
        claims_per_register: 1,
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
    /// In bytes. `None` stands for a share of the machine's.
    pub memory: Option<usize>,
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
            memory: None,
            shortest: false,
            without: Vec::new(),
            thresholds: Thresholds::TUNED,
        }
    }

    /// What one search that stores its states may take. Two such can run side by side.
    pub fn memory_per_engine(&self) -> usize {
        let total = self.memory.unwrap_or_else(default_memory);
        if self.engine == Engine::Auto { total / 2 } else { total }
    }

    pub fn uses(&self, reduction: Reduction) -> bool {
        !self.without.contains(&reduction)
    }
}
