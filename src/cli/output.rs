//! What a command gives back, and how that reaches the terminal.

use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};

use crate::spec::file;

/// The middle of a longer scenario is left out of plain output.
const MOST_SCENARIO_LINES: usize = 30;
const SPINNER_TICK: Duration = Duration::from_millis(120);

/// How a command ended, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Well,
    Undecided,
    Wrong,
    CouldNotRun,
}

/// A result, both for people and for programs.
pub struct Output {
    pub status: Status,
    pub text: String,
    pub json: Value,
    /// For standard error.
    pub complaint: Option<String>,
}

/// Why a command has no result of its own.
pub enum Failure {
    /// The command could not run.
    Message(String),
    /// The specification has errors that stop it from running.
    Findings(Box<Output>),
}

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Failure {
        Failure::Message(error.to_string())
    }
}

impl Status {
    /// The worse of the two, if `applies`.
    pub fn or(self, other: Status, applies: bool) -> Status {
        if applies { self.max(other) } else { self }
    }
}

impl Output {
    pub fn new(status: Status, text: String, json: Value) -> Output {
        Output { status, text, json, complaint: None }
    }
}

pub fn print(result: Result<Output, Failure>, as_json: bool) -> ExitCode {
    let Output { mut status, text, json, mut complaint } = match result {
        Ok(output) => output,
        Err(Failure::Findings(output)) => *output,
        Err(Failure::Message(message)) => {
            let output =
                Output::new(Status::CouldNotRun, String::new(), json!({ "error": message }));
            Output { complaint: Some(message), ..output }
        }
    };
    let text = if as_json { format!("{json:#}\n") } else { harmless(&text) };
    if let Err(cause) = file::write_to_stream(std::io::stdout().lock(), text.as_bytes()) {
        status = Status::CouldNotRun;
        complaint = Some(format!("cannot write the output: {cause}"));
    }
    if let Some(complaint) = complaint {
        // With standard error gone too, the exit status is all that is left to say it.
        let _ = writeln!(std::io::stderr(), "error: {}", harmless(&complaint));
    }
    ExitCode::from(match status {
        Status::Well => 0,
        Status::Wrong => 1,
        Status::CouldNotRun => 2,
        Status::Undecided => 3,
    })
}

/// Text from a file must not be able to drive the terminal.
fn harmless(text: &str) -> String {
    text.replace(|it: char| it.is_control() && it != '\n' && it != '\t', "\u{fffd}")
}

/// A line on standard error, shown only on a terminal and gone once it is dropped.
pub fn progress(activity: &'static str, total: usize) -> ProgressBar {
    let layout = if total == 0 {
        "{spinner} {msg} {elapsed}"
    } else {
        "{spinner} {msg} {pos}/{len} {elapsed}"
    };
    let style = ProgressStyle::with_template(layout).expect("a valid template");
    let bar = ProgressBar::new(total as u64)
        .with_style(style)
        .with_message(activity)
        .with_finish(indicatif::ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(SPINNER_TICK);
    }
    bar
}

/// A scenario under a heading, with the middle of a long one left out; `--json` gives it whole.
pub fn indented(scenario: &str) -> String {
    crate::sim::scenario::abridged(scenario, MOST_SCENARIO_LINES)
        .lines()
        .flat_map(|line| ["    ", line, "\n"])
        .collect()
}
