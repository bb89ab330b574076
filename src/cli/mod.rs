//! The command line. It reads arguments and prints results, and decides nothing.

mod arguments;
mod bounds;
mod check;
mod exchange;
mod output;
mod simulate;
mod source;
mod stats;
mod testing;
mod verify;

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::work::{panic_message, spawn};
use arguments::{Arguments, Command};
use output::{Failure, Output, Status};

pub fn main() -> ExitCode {
    let Arguments { file, command, json } = Arguments::try_parse().unwrap_or_else(|error| {
        let mut own = std::env::args_os().take_while(|argument| argument != "--");
        if error.use_stderr() && own.any(|argument| argument == "--json") {
            let json = serde_json::json!({ "error": error.to_string() });
            let _ = writeln!(std::io::stdout(), "{json:#}");
        }
        error.exit()
    });
    let result = match (file, command) {
        (file, None) => window(file),
        (Some(file), Some(_)) => Err(Failure::Message(format!(
            "{} stands before the subcommand; put it after",
            file.display()
        ))),
        // Deep expressions need more stack than a main thread has on some systems.
        (None, Some(command)) => {
            catch_unwind(AssertUnwindSafe(|| spawn(move || run(command, json)).join()))
                .flatten()
                .unwrap_or_else(|panic| Err(Failure::Message(panic_message(&*panic))))
        }
    };
    output::print(result, json)
}

fn run(command: Command, as_json: bool) -> Result<Output, Failure> {
    match command {
        Command::Check { file, notes, effort } => check::check(&file, notes, &effort),
        Command::Fmt { file, check } => check::format(&file, check),
        Command::Simulate(arguments) => simulate::simulate(&arguments),
        Command::Verify(arguments) => verify::verify(&arguments),
        Command::Bounds { file, expression, effort } => bounds::bounds(&file, &expression, &effort),
        Command::Export(arguments) => exchange::export(&arguments),
        Command::Import(arguments) => exchange::import(&arguments),
        Command::Tests { file, out, criteria, effort } => {
            testing::tests(&file, &out, &criteria, &effort, as_json)
        }
        Command::Mutate(arguments) => testing::mutate(&arguments),
        Command::Diff { old, new, effort } => testing::diff(&old, &new, &effort),
        Command::Conform(arguments) => testing::conform(&arguments),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "scr", &mut script);
            let script = String::from_utf8_lossy(&script).into_owned();
            Ok(Output::new(Status::Well, script.clone(), serde_json::json!({ "script": script })))
        }
        Command::Invariants { file, effort } => verify::invariants(&file, &effort),
    }
}

#[cfg(feature = "gui")]
fn window(file: Option<std::path::PathBuf>) -> Result<Output, Failure> {
    crate::ui::run(file).map_err(|cause| no_window(&cause))?;
    Ok(Output::new(Status::Well, String::new(), serde_json::json!({})))
}

#[cfg(not(feature = "gui"))]
fn window(_: Option<std::path::PathBuf>) -> Result<Output, Failure> {
    Err(no_window("this build has only the command line"))
}

fn no_window(cause: &str) -> Failure {
    Failure::Message(format!(
        "cannot open the window: {cause}\n\
         The subcommands need no display: try `scr check FILE`, `scr verify FILE` or `scr --help`."
    ))
}
