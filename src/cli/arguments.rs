//! The commands and their options.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};

use crate::analysis::Analyst;
use crate::analysis::testing::Criterion;
use crate::engines::{Engine, Options, Reduction};
use crate::exchange::Format;
use crate::work::Control;

/// An editor, simulator and verifier for requirements written as SCR tables.
#[derive(Parser)]
#[command(name = "scr", version, after_help = EXIT_STATUS)]
pub struct Arguments {
    /// A specification to open in the window
    pub file: Option<PathBuf>,
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Print one JSON object, and nothing else, on standard output
    #[arg(long, global = true)]
    pub json: bool,
}

const EXIT_STATUS: &str = "Exit status: 0 all is well; 1 something is wrong with the specification; \
                           2 could not run; 3 nothing failed, but not everything was shown.";

/// The subcommands.
#[derive(Subcommand)]
pub enum Command {
    /// Check consistency: names, types, cycles, overlaps, gaps, ranges and dead parts
    Check {
        file: PathBuf,
        /// Also give notes on what is well defined, but may not be meant
        #[arg(long)]
        notes: bool,
        #[command(flatten)]
        effort: Effort,
    },
    /// Run scenarios or recorded runs, and print the log
    Simulate(Simulate),
    /// Decide every enabled assertion, and whether each fault is reachable
    Verify(Verify),
    /// Find the least and the most that a number or a clock reaches
    Bounds {
        file: PathBuf,
        /// Such as "tLevel" or "DURATION(mcDoor = Open)"
        #[arg(allow_hyphen_values = true)]
        expression: String,
        #[command(flatten)]
        effort: Effort,
    },
    /// Rewrite a file exactly as the window would save it
    Fmt {
        file: PathBuf,
        /// Only report whether it would change
        #[arg(long)]
        check: bool,
    },
    /// Write the specification in another format
    Export(Export),
    /// Read a workbook, or one dictionary or table from a .csv file
    Import(Import),
    /// Generate a suite of test scenarios
    Tests {
        file: PathBuf,
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        /// The coverage criteria [default: all]
        #[arg(long, value_delimiter = ',', value_parser = one_of(&Criterion::ALL, Criterion::name))]
        criteria: Vec<Criterion>,
        #[command(flatten)]
        effort: Effort,
    },
    /// Plant small faults, and see which the assertions catch
    Mutate(Mutate),
    /// List what changed, and decide whether two versions behave the same
    Diff {
        old: PathBuf,
        new: PathBuf,
        #[command(flatten)]
        effort: Effort,
    },
    /// Test a running program against the specification
    Conform(Conform),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Generate mode invariants: what always holds in each mode
    Invariants {
        file: PathBuf,
        #[command(flatten)]
        effort: Effort,
    },
}

/// The options that every analysis takes.
#[derive(Args)]
pub struct Effort {
    /// Give up on what is still undecided after this long, for the whole run
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = seconds)]
    timeout: Duration,
    /// How many cores to use [default: all]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// How much memory the searches may take [default: a quarter of the machine's]
    #[arg(long, value_name = "MEGABYTES", value_parser = clap::value_parser!(u32).range(16..))]
    memory: Option<u32>,
    /// The seed for random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Switch reductions off; this changes the time taken, never an answer
    #[arg(long, value_name = "REDUCTIONS", value_delimiter = ',', value_parser = one_of(&Reduction::ALL, Reduction::name))]
    without: Vec<Reduction>,
    #[command(flatten)]
    pub overrides: Overrides,
}

/// What is changed in the specification for one command.
#[derive(Args)]
pub struct Overrides {
    /// Change a constant, or pin a parameter, for this command; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub set: Vec<(String, String)>,
}

/// The arguments of `scr simulate`.
#[derive(Args)]
pub struct Simulate {
    pub file: PathBuf,
    /// Scenario files, recorded runs (.csv), or folders of scenarios
    #[arg(required = true)]
    pub scenarios: Vec<PathBuf>,
    /// Also write the run of the one scenario as a table
    #[arg(long, value_name = "PATH")]
    pub csv: Option<PathBuf>,
    /// Let --csv replace a file that it did not write
    #[arg(long, requires = "csv")]
    pub force: bool,
    #[command(flatten)]
    pub overrides: Overrides,
}

/// The arguments of `scr export`.
#[derive(Args)]
pub struct Export {
    pub file: PathBuf,
    #[arg(long, value_name = "FORMAT", value_parser = one_of(&Format::ALL, Format::name))]
    pub to: Format,
    /// Give a checker only this assertion, family or member; may be repeated
    #[arg(long, value_name = "NAME")]
    pub only: Vec<String>,
    #[arg(long, value_name = "PATH")]
    pub out: PathBuf,
    /// Replace a file that is not an earlier export in this format
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub effort: Effort,
}

/// The arguments of `scr import`.
#[derive(Args)]
pub struct Import {
    pub workbook: PathBuf,
    /// Merge into this specification, in place of the entries with the same names
    #[arg(long, value_name = "FILE")]
    pub into: Option<PathBuf>,
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// Replace another specification, or a file of another kind
    #[arg(long)]
    pub force: bool,
}

/// The arguments of `scr verify`.
#[derive(Args)]
pub struct Verify {
    pub file: PathBuf,
    #[arg(long, default_value = "auto", value_parser = one_of(&ENGINES, Engine::name))]
    pub engine: Engine,
    /// Decide only this assertion, family or member; may be repeated
    #[arg(long, value_name = "NAME")]
    pub only: Vec<String>,
    /// Give counterexamples with the fewest steps
    #[arg(long)]
    pub shortest: bool,
    /// Run every engine, and compare their verdicts
    #[arg(long)]
    pub cross_check: bool,
    /// Write each proof of an invariant to this folder, for Z3 or cvc5 to check
    #[arg(long, value_name = "DIR")]
    pub certificates: Option<PathBuf>,
    /// Say where the time went, by engine and goal
    #[arg(long)]
    pub stats: bool,
    #[command(flatten)]
    pub effort: Effort,
}

/// The arguments of `scr mutate`.
#[derive(Args)]
pub struct Mutate {
    pub file: PathBuf,
    /// Also write each mutant to this folder
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Score the scenarios in this folder instead of the assertions
    #[arg(long, value_name = "DIR")]
    pub scenarios: Option<PathBuf>,
    /// How many mutations to plant in each mutant
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=2))]
    pub order: u8,
    /// Draw this many mutants at random
    #[arg(long, value_name = "N")]
    pub sample: Option<usize>,
    /// Judge only part K of N
    #[arg(long, value_name = "K/N", value_parser = shard)]
    pub shard: Option<(usize, usize)>,
    #[command(flatten)]
    pub effort: Effort,
}

/// The arguments of `scr conform`.
#[derive(Args)]
pub struct Conform {
    pub file: PathBuf,
    /// How many random runs follow the generated suite
    #[arg(long, value_name = "N", default_value_t = 100)]
    pub runs: usize,
    /// How long the program may take over one reply
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = seconds)]
    pub reply_timeout: Duration,
    #[command(flatten)]
    pub effort: Effort,
    /// The program and its arguments; no shell reads them
    #[arg(last = true, required = true)]
    pub command: Vec<std::ffi::OsString>,
}

const ENGINES: [Engine; 8] = {
    let [a, b, c, d, e, f, g] = Engine::METHODS;
    [Engine::Auto, a, b, c, d, e, f, g]
};

impl Effort {
    pub fn analyst(&self) -> Analyst {
        let threads = self.threads.map_or_else(|| Options::default().threads, usize::from);
        let options = Options {
            threads,
            seed: self.seed,
            memory: self.memory.map(|megabytes| (megabytes as usize).saturating_mul(1 << 20)),
            without: self.without.clone(),
            engine: Engine::Auto,
            shortest: false,
            ..Options::single()
        };
        Analyst { options, control: Control::new(Some(self.timeout)), memory: None }
    }
}

fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or_else(|| "expected a number of seconds, such as 30 or 0.5".into())
}

fn assignment(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE, such as Limit=80")?;
    Ok((name.into(), value.into()))
}

fn shard(text: &str) -> Result<(usize, usize), String> {
    let parts =
        text.split_once('/').and_then(|(part, parts)| part.parse().ok().zip(parts.parse().ok()));
    parts
        .filter(|(part, parts)| (1..=*parts).contains(part))
        .ok_or_else(|| "expected K/N with K from 1 to N, such as 2/4".into())
}

fn one_of<T: Copy + Send + Sync>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.iter().map(|each| name(*each))).map(move |given: String| {
        *all.iter().find(|each| name(**each) == given).expect("only listed names get here")
    })
}
