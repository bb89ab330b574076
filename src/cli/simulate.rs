//! `scr simulate`.

use std::fmt::Write;
use std::path::Path;

use serde_json::{Value, json};

use super::arguments::Simulate;
use super::output::{Failure, Output, Status};
use super::source::Source;
use crate::exchange::runs;
use crate::sim::scenario::Run;
use crate::sim::{Input, Trace};
use crate::spec::{counted, file};

pub fn simulate(arguments: &Simulate) -> Result<Output, Failure> {
    let source = Source::runnable(&arguments.file)?;
    if let [path] = &arguments.scenarios[..]
        && !path.is_dir()
    {
        let run = runs::open(&source.machine, path)?;
        if let Some(out) = &arguments.csv {
            [&arguments.file, path]
                .into_iter()
                .try_for_each(|input| super::exchange::refuse_overwriting(input, out))?;
            file::write_atomically(out, &runs::to_csv(&run.trace))?;
        }
        return Ok(Output {
            complaint: complaint(path, &run),
            ..Output::new(status(&run), log(&run.trace), run_json(&run))
        });
    }
    if arguments.csv.is_some() {
        return Err(Failure::Message("`--csv` takes one scenario".into()));
    }
    let (mut worst, mut text, mut listed, mut passed) =
        (Status::Well, String::new(), Vec::new(), 0);
    for path in runs::files(&arguments.scenarios)? {
        let (status, mut json, problem) = match runs::open(&source.machine, &path) {
            Ok(run) => (
                status(&run),
                run_json(&run),
                complaint(&path, &run).or_else(|| run.trace.first_failure().map(|it| it.1)),
            ),
            Err(error) => (
                Status::CouldNotRun,
                json!({ "error": error.to_string() }),
                Some(error.to_string()),
            ),
        };
        let _ = writeln!(
            text,
            "{}  {}",
            if problem.is_none() { "pass" } else { "FAIL" },
            path.display()
        );
        text.extend(problem.iter().map(|problem| format!("      {problem}\n")));
        (json["file"], json["passed"]) = (path.to_string_lossy().into(), problem.is_none().into());
        (worst, passed) = (worst.max(status), passed + usize::from(problem.is_none()));
        listed.push(json);
    }
    let _ = writeln!(text, "{passed} of {} passed", counted(listed.len(), "scenario"));
    Ok(Output::new(worst, text, json!({ "scenarios": listed })))
}

fn status(run: &Run) -> Status {
    Status::Well
        .or(Status::Wrong, run.trace.first_failure().is_some())
        .or(Status::CouldNotRun, run.error.is_some())
}

fn complaint(path: &Path, run: &Run) -> Option<String> {
    run.error.as_ref().map(|error| format!("{}:{}: {}", path.display(), error.line, error.message))
}

fn run_json(Run { trace, error }: &Run) -> Value {
    let (model, steps) = (trace.machine(), || trace.steps().iter().enumerate());
    let state = model
        .declared()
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
    error.iter().for_each(|error| json["error"] = error.to_string().into());
    json
}

fn log(trace: &Trace) -> String {
    let (model, mut text) = (trace.machine(), String::new());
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
        model
            .declared()
            .filter(|_| index == 0)
            .for_each(|id| line(model[id].equation(trace.value(id, 0))));
        step.changes
            .iter()
            .filter(|change| change.rule.is_some())
            .for_each(|it| line(model[it.variable].equation(it.new)));
        step.failures(model).for_each(&mut line);
        while let Some(expectation) = expectations.next_if(|expectation| expectation.step == index)
        {
            line(expectation.describe());
        }
        text.extend(
            (trace.loop_start == Some(index))
                .then_some("loop: the steps from here on repeat for ever\n"),
        );
    }
    text
}
