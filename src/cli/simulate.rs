//! `scr simulate`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::arguments::Simulate;
use super::exchange::{check_not_input, check_replaceable};
use super::output::{Failure, Output, Status};
use super::source::Source;
use crate::exchange::destination::Content;
use crate::exchange::runs::{self, Replay};
use crate::sim::scenario::Played;
use crate::sim::{Input, Trace};
use crate::spec::{counted, file};

pub fn simulate(arguments: &Simulate) -> Result<Output, Failure> {
    let source = Source::runnable(&arguments.file, &arguments.overrides)?;
    match &arguments.scenarios[..] {
        [path] if !path.is_dir() => simulate_one(&source, path, arguments),
        _ if arguments.csv.is_some() => Err(Failure::Message("`--csv` takes one scenario".into())),
        paths => Ok(simulate_all(&source, &runs::files(paths)?)),
    }
}

/// Gives the whole log.
fn simulate_one(source: &Source, path: &Path, arguments: &Simulate) -> Result<Output, Failure> {
    let replay = runs::replay(&source.machine, path)?;
    if let Some(out) = &arguments.csv {
        check_not_input(out, &arguments.file)?;
        check_not_input(out, path)?;
        check_replaceable(out, Content::Run, arguments.force)?;
        file::write_atomically(out, &runs::to_csv(&replay.run.trace))?;
    }
    let outcome = Outcome::of(path, &replay);
    let mut text = log(&replay.run.trace);
    if let (Status::Undecided, Some(reason)) = (outcome.status, &outcome.problem) {
        let _ = writeln!(text, "{} is no pass: {reason}", path.display());
    }
    let complaint = complaint(path, &replay.run);
    Ok(Output { complaint, ..Output::new(outcome.status, text, outcome.json) })
}

/// Gives a line for each file.
fn simulate_all(source: &Source, paths: &[PathBuf]) -> Output {
    let mut worst = Status::Well;
    let mut text = String::new();
    let mut listed = Vec::new();
    let mut passed = 0;
    for path in paths {
        let Outcome { status, problem, mut json } = match runs::replay(&source.machine, path) {
            Ok(replay) => Outcome::of(path, &replay),
            Err(error) => Outcome {
                status: Status::CouldNotRun,
                problem: Some(error.to_string()),
                json: json!({ "error": error.to_string() }),
            },
        };
        let word = match status {
            Status::Well => "pass",
            Status::Undecided => "NONE",
            Status::Wrong | Status::CouldNotRun => "FAIL",
        };
        let _ = writeln!(text, "{word}  {}", path.display());
        if let Some(problem) = problem {
            let _ = writeln!(text, "      {problem}");
        }
        json["file"] = path.to_string_lossy().into();
        json["passed"] = (status == Status::Well).into();
        listed.push(json);
        worst = worst.max(status);
        passed += usize::from(status == Status::Well);
    }
    let _ = writeln!(text, "{passed} of {} passed", counted(listed.len(), "scenario"));
    Output::new(worst, text, json!({ "scenarios": listed }))
}

/// The verdict on one file.
struct Outcome {
    status: Status,
    /// Why it is not a pass.
    problem: Option<String>,
    json: Value,
}

impl Outcome {
    fn of(path: &Path, Replay { run, nothing_shown }: &Replay) -> Outcome {
        let mut json = run_json(run);
        let (status, problem) = if let Some(complaint) = complaint(path, run) {
            (Status::CouldNotRun, Some(complaint))
        } else if let Some((_, failure)) = run.trace.first_failure() {
            (Status::Wrong, Some(failure))
        } else if let Some(reason) = nothing_shown {
            json["reason"] = reason.to_string().into();
            (Status::Undecided, Some(reason.to_string()))
        } else {
            (Status::Well, None)
        };
        Outcome { status, problem, json }
    }
}

fn complaint(path: &Path, run: &Played) -> Option<String> {
    run.error.as_ref().map(|error| format!("{}:{}: {}", path.display(), error.line, error.message))
}

fn run_json(Played { trace, error }: &Played) -> Value {
    let model = trace.machine();
    let steps = || trace.steps().iter().enumerate();
    let state = model
        .declared()
        .filter(|id| !model[*id].is_event())
        .map(|id| (model[id].name.clone(), model[id].spell(trace.value(id, trace.last()))));
    let violations = steps().flat_map(|(step, it)| {
        it.violations
            .iter()
            .map(move |index| json!({ "name": model.assertions[*index].name, "step": step }))
    });
    let faults = steps().flat_map(|(step, it)| {
        it.faults.iter().map(move |fault| json!({ "kind": fault.kind.name(), "subject": model[fault.variable].name, "step": step }))
    });
    let failed = trace.expectations.iter().filter(|expectation| !expectation.holds);
    let failed = failed.map(|it| json!({ "condition": it.text, "step": it.step, "line": it.line }));
    let mut json = json!({
        "steps": trace.last(),
        "time": trace.steps()[trace.last()].time,
        "state": state.collect::<Value>(),
        "violations": violations.collect::<Value>(),
        "faults": faults.collect::<Value>(),
        "failed_expectations": failed.collect::<Value>(),
        "loop": trace.loop_start,
    });
    if let Some(error) = error {
        json["error"] = error.to_string().into();
    }
    json
}

fn log(trace: &Trace) -> String {
    let model = trace.machine();
    let mut text = String::new();
    let mut expectations = trace.expectations.iter().peekable();
    for (index, step) in trace.steps().iter().enumerate() {
        let _ = match step.input {
            None => writeln!(text, "0  initial state"),
            Some(input @ Input::Wait(_)) => {
                writeln!(text, "{index}  {}  (time = {})", input.spell(model), step.time)
            }
            Some(input) => writeln!(text, "{index}  {}", input.spell(model)),
        };
        let mut line = |line: String| text.extend(["     ", &line, "\n"]);
        if index == 0 {
            for id in model.declared().filter(|id| !model[*id].is_event()) {
                line(model[id].equation(trace.value(id, 0)));
            }
        }
        for change in step
            .changes
            .iter()
            .filter(|change| change.rule.is_some() && model[change.variable].role.is_defined())
        {
            line(model[change.variable].equation(change.new));
        }
        for failure in step.failures(model) {
            line(failure);
        }
        while let Some(expectation) = expectations.next_if(|expectation| expectation.step == index)
        {
            line(expectation.describe());
        }
        if trace.loop_start == Some(index) {
            text += "loop: the steps from here on repeat for ever\n";
        }
    }
    text
}
