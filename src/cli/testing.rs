//! `scr tests`, `scr mutate`, `scr diff` and `scr conform`.

use std::fmt::Write;
use std::path::Path;

use indicatif::ProgressBar;
use serde_json::{Value, json};

use super::arguments::{Conform, Effort, Mutate};
use super::output::{Failure, Output, Status, indented, progress};
use super::source::Source;
use crate::analysis::compare::{self, Behaviour};
use crate::analysis::mutation;
use crate::analysis::testing::{self, Coverage, Criterion, Suite, Tally};
use crate::exchange::{conform, generated, runs, suite};
use crate::spec::counted;

const MOST_UNKNOWN_LISTED: usize = 50;

fn advance(bar: ProgressBar) -> impl FnMut(usize, usize) + Send {
    move |done, total| {
        bar.update(|state| {
            state.set_len(total as u64);
            state.set_pos(done as u64)
        })
    }
}

pub fn tests(
    path: &Path,
    out: &Path,
    criteria: &[Criterion],
    effort: &Effort,
    as_json: bool,
) -> Result<Output, Failure> {
    let (analyst, source) = (effort.analyst(), Source::runnable(path, &effort.overrides)?);
    generated::prepare(out, path)?;
    let criteria: Vec<_> = Criterion::ALL
        .into_iter()
        .filter(|it| criteria.is_empty() || criteria.contains(it))
        .collect();
    let suite = testing::generate(
        &source.machine,
        &criteria,
        &analyst,
        advance(progress("deciding predicates", 1)),
    );
    let is_kept_out = suite::would_lose_coverage(&suite, out);
    if !is_kept_out {
        suite::write_tests(&suite, out)?;
    }
    let mut text = String::new();
    for criterion in criteria {
        let Tally { covered, infeasible, unknown } = suite.tally(Some(criterion));
        let name = criterion.name();
        let _ = writeln!(
            text,
            "{name:<12}{covered:>5} covered {infeasible:>5} infeasible {unknown:>5} unknown"
        );
    }
    let machine = &suite.machine;
    let unknown = suite.obligations.iter().filter(|(_, coverage)| *coverage == Coverage::Unknown);
    for (obligation, _) in unknown.clone().take(MOST_UNKNOWN_LISTED) {
        let (position, formula) = (source.position(obligation.place), obligation.formula(machine));
        let _ = writeln!(text, "{position}: unknown: {formula}");
    }
    if let more @ 1.. = unknown.count().saturating_sub(MOST_UNKNOWN_LISTED) {
        let _ = writeln!(text, "{more} more are unknown; `--json` lists them all");
    }
    let _ = writeln!(text, "{}", suite.summary());
    let _ = match is_kept_out {
        true => writeln!(text, "not written to {}: {}", out.display(), suite::KEPT),
        false => writeln!(text, "written to {}", out.display()),
    };
    // The formulas of a large suite are far longer than all else, so only JSON pays for them.
    let json = if as_json { suite_json(&suite, !is_kept_out) } else { Value::Null };
    Ok(Output::new(Status::Well.or(Status::Undecided, suite.tally(None).unknown > 0), text, json))
}

fn suite_json(suite: &Suite, is_written: bool) -> Value {
    let file = |test: usize| if is_written { Some(suite.file_name(test)) } else { None };
    let predicates = suite.obligations.iter().map(|(obligation, coverage)| {
        json!({
            "criterion": obligation.criterion.name(),
            "subject": suite.machine[obligation.subject].name,
            "formula": obligation.formula(&suite.machine),
            "status": coverage.name(),
            "test": if let Coverage::Covered(test) = coverage { file(*test) } else { None },
        })
    });
    let tests = suite.tests.iter().enumerate();
    let tests =
        tests.map(|(index, test)| json!({ "file": file(index), "steps": test.run.moves.len() }));
    json!({
        "predicates": predicates.collect::<Value>(),
        "tests": tests.collect::<Value>(),
        "written": is_written,
    })
}

pub fn mutate(arguments: &Mutate) -> Result<Output, Failure> {
    let (analyst, source) = (
        arguments.effort.analyst(),
        Source::runnable(&arguments.file, &arguments.effort.overrides)?,
    );
    arguments.out.iter().try_for_each(|out| generated::prepare(out, &arguments.file))?;
    let scenarios = arguments.scenarios.as_deref().map(runs::read_all).transpose()?;
    let request = mutation::Request {
        pairs: arguments.order == 2,
        sample: arguments.sample,
        shard: arguments.shard,
        scenarios,
    };
    let report = mutation::analyse(
        &source.machine,
        &request,
        &analyst,
        advance(progress("judging mutants", 1)),
    )
    .map_err(Failure::Message)?;
    if let Some(out) = &arguments.out {
        suite::write_mutants(&report, out, request.shard)?;
    }
    let (machine, mut text) = (&report.machine, String::new());
    for mutant in report
        .mutants
        .iter()
        .filter(|it| matches!(it.status, mutation::Status::Survived | mutation::Status::Unknown))
    {
        let (place, status) = (source.position(mutant.mutations[0].place), mutant.status.name());
        let _ = writeln!(
            text,
            "{place}: mutant {} ({}) {status}: {}",
            mutant.number,
            mutant.operator(),
            mutant.describe(machine)
        );
        text.extend(
            mutant
                .scenario
                .as_deref()
                .map(indented)
                .or(mutant.reason.as_ref().map(|reason| format!("    {reason}\n"))),
        );
    }
    text += "\nkilled, of the mutants that could be, by table:\n";
    text.extend(
        report
            .scores()
            .iter()
            .map(|(table, (killed, of))| format!("  {killed:>5} of {of:<5} {table}\n")),
    );
    text += "kills seen:\n";
    text.extend(report.kills().map(|(judge, kills)| format!("  {kills:>5}  {judge}\n")));
    let _ = writeln!(text, "{}", report.summary());
    let mutants = report.mutants.iter().map(|mutant| {
        let mut json = json!({
            "number": mutant.number,
            "operator": mutant.operator(),
            "subject": mutant.mutations[0].subject,
            "change": mutant.describe(machine),
            "status": mutant.status.name(),
            "killed_by": mutant.killers,
            "reason": mutant.reason,
            "scenario": mutant.scenario,
        });
        arguments
            .out
            .iter()
            .for_each(|_| json["file"] = suite::mutant_file_name(mutant.number).into());
        json
    });
    let scores = report
        .scores()
        .into_iter()
        .map(|(table, (killed, of))| json!({ "subject": table, "killed": killed, "of": of }));
    let json = json!({ "mutants": mutants.collect::<Value>(), "scores": scores.collect::<Value>(), "kills": report.kills().collect::<Value>() });
    Ok(Output::new(
        Status::Well.or(
            Status::Undecided,
            report.mutants.iter().any(|it| it.status == mutation::Status::Unknown),
        ),
        text,
        json,
    ))
}

pub fn diff(old: &Path, new: &Path, effort: &Effort) -> Result<Output, Failure> {
    let (analyst, old, new, _progress) = (
        effort.analyst(),
        Source::runnable(old, &effort.overrides)?,
        Source::runnable(new, &effort.overrides)?,
        progress("comparing", 0),
    );
    let changes: Vec<_> = compare::changes(&old.machine.spec, &new.machine.spec)
        .into_iter()
        .map(|change| change.text)
        .collect();
    let behaviour = compare::behaviour(&old.machine, &new.machine, &analyst);
    let (status, same, scenario, reason) = match &behaviour {
        Behaviour::Same => (Status::Well, Some(true), None, None),
        Behaviour::Different { scenario, difference } => {
            (Status::Wrong, Some(false), Some(scenario.to_string()), Some(difference))
        }
        Behaviour::Incomparable(reason) | Behaviour::Undecided(reason) => {
            (Status::Undecided, None, None, Some(reason))
        }
    };
    let listed: String = changes.iter().map(|change| format!("{change}\n")).collect();
    let text = format!(
        "{listed}{}; {}\n{}",
        counted(changes.len(), "change"),
        behaviour.describe(),
        scenario.as_deref().map_or_else(String::new, indented)
    );
    Ok(Output::new(
        status,
        text,
        json!({ "changes": changes, "same_behaviour": same, "scenario": scenario, "reason": reason }),
    ))
}

pub fn conform(arguments: &Conform) -> Result<Output, Failure> {
    let (analyst, source) = (
        arguments.effort.analyst(),
        Source::runnable(&arguments.file, &arguments.effort.overrides)?,
    );
    let request = conform::Request {
        command: arguments.command.clone(),
        random_runs: arguments.runs,
        reply_time: arguments.reply_timeout,
    };
    let report =
        conform::conform(&source.machine, &request, &analyst, advance(progress("testing", 1)))
            .map_err(Failure::Message)?;
    let failure = report.failure.as_ref();
    let status = Status::Well
        .or(Status::Undecided, !report.is_complete)
        .or(Status::Wrong, failure.is_some());
    let text = format!(
        "{}\n{}",
        report.summary(),
        failure.map_or_else(String::new, |it| indented(&it.scenario))
    );
    let json = json!({
        "conforms": (status != Status::Undecided).then_some(failure.is_none()),
        "runs": report.runs,
        "steps": report.steps,
        "seed": analyst.options.seed,
        "problem": failure.map(|it| &it.message),
        "scenario": failure.map(|it| &it.scenario),
    });
    Ok(Output::new(status, text, json))
}
