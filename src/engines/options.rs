//! How a question is to be worked on.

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

/// The choices that a user can make about a search.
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
