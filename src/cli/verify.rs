//! `scr verify` and `scr invariants`.

use std::fmt::Write;
use std::path::Path;

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::arguments::{Effort, Verify};
use super::output::{Failure, Output, Status, indented, progress};
use super::source::Source;
use crate::analysis::verify::{self, Request, Verdict, Verification};
use crate::analysis::{self, Undecided, invariants};
use crate::engines::Engine;
use crate::exchange::certificate::{Certificates, certificates};
use crate::exchange::generated;
use crate::model::{Finding, Model, Statement, without_indices};
use crate::spec::{Section, counted};

pub fn verify(arguments: &Verify) -> Result<Output, Failure> {
    let mut analyst = arguments.effort.analyst();
    analyst.options.engine = arguments.engine;
    let source = Source::runnable(&arguments.file, &arguments.effort.overrides)?;
    let machine = &source.machine;
    let mut request = Request {
        shortest: arguments.shortest,
        cross_check: arguments.cross_check,
        ..Request::default()
    };
    for name in &arguments.only {
        for assertion in assertions_named(machine, name)? {
            request.only.push(assertion.entry);
            request.members.push(assertion.name.clone());
        }
    }
    request.only.dedup();
    if let Some(folder) = &arguments.certificates {
        generated::prepare(folder, &arguments.file)?;
    }
    let bar =
        progress("verifying", machine.assertions.iter().filter(|it| request.wants(it)).count());
    let mut seen = FxHashSet::default();
    let verification = analysis::verify::verify(machine, &request, &analyst, |verdict| {
        if seen.insert(verdict.name.clone()) {
            bar.inc(1);
        }
    });
    let Verification { verdicts, assumptions, .. } = &verification;

    let disputed = verdicts.iter().find(|verdict| verdict.is_disputed());
    let status = Status::Well
        .or(Status::Undecided, !verification.is_conclusive())
        .or(Status::Wrong, verification.has_failure())
        .or(Status::CouldNotRun, disputed.is_some());
    let findings = |list: &[Finding]| list.iter().map(|it| source.json(it)).collect::<Value>();
    let mut json = json!({
        "assertions": verdicts.iter().map(|it| verdict_json(it, assumptions, &request)).collect::<Value>(),
        "faults": findings(&verification.faults),
        "findings": findings(&[&verification.findings[..], &verification.warnings].concat()),
        "disabled": verification.disabled,
    });
    add_undecided(&mut json, &verification.undecided);
    let mut text = verification_text(&source, &verification, &request);
    if let Some(folder) = &arguments.certificates {
        text += &write_certificates(folder, certificates(machine, &verification), &mut json)?;
    }
    if arguments.stats {
        json["stats"] = super::stats::json(&verification.time);
        text += &super::stats::text(&verification.time);
    }
    let complaint = disputed.map(|it| {
        format!("the engines disagree on `{}`, which is a bug in SCR Workbench", it.name)
    });
    Ok(Output { complaint, ..Output::new(status, text, json) })
}

/// Puts them in place of the folder's earlier ones, and adds each to its verdict in `json`.
fn write_certificates(
    folder: &Path,
    mut certificates: Certificates,
    json: &mut Value,
) -> Result<String, Failure> {
    let mut text = String::new();
    let mut files = Vec::new();
    for verdict in json["assertions"].as_array_mut().into_iter().flatten() {
        let name = verdict["name"].as_str().unwrap_or_default();
        match certificates.swap_remove(name) {
            Some(Ok(certificate)) => {
                verdict["certificate"] = json!(certificate.file_name);
                files.push((certificate.file_name, certificate.text.into_bytes()));
            }
            Some(Err(reason)) => {
                let _ = writeln!(text, "no certificate for `{name}`: {reason}");
                verdict["certificate"] = Value::Null;
                verdict["no_certificate"] = json!(reason.to_string());
            }
            None => {}
        }
    }
    generated::replace(folder, "certificates", &files)?;
    Ok(format!("{text}{} in {}\n", counted(files.len(), "certificate"), folder.display()))
}

/// One assertion, one member, or all the members of a family.
pub fn assertions_named<'a>(model: &'a Model, name: &str) -> Result<Vec<&'a Statement>, Failure> {
    let compact = |name: &str| name.replace(char::is_whitespace, "");
    let is_named =
        |it: &&Statement| compact(&it.name) == compact(name) || without_indices(&it.name) == name;
    let found: Vec<_> = model.assertions.iter().filter(is_named).collect();
    if !found.is_empty() {
        return Ok(found);
    }
    let is_disabled = model.spec.entries(Section::Assertions).any(|(_, entry)| {
        entry.bare_name() == without_indices(name)
            && entry.statement().is_some_and(|it| !it.enabled)
    });
    let cause = if is_disabled { "is disabled" } else { "does not exist" };
    Err(Failure::Message(format!("the assertion `{name}` {cause}")))
}

fn verdict_json(verdict: &Verdict, assumptions: &[String], request: &Request) -> Value {
    let caveat = |it: &Finding| json!({ "kind": it.problem.kind.name(), "subject": it.subject, "hint": it.problem.hint, "scenario": it.scenario });
    let mut json = json!({
        "name": verdict.name,
        "kind": verdict.kind.name(),
        "verdict": verdict.status.name(),
        "vacuous": verdict.vacuous,
        "accepted": verdict.accepted,
        "engine": verdict.engine.map(Engine::name),
        "assumptions": assumptions,
        "caveats": verdict.caveats.iter().map(caveat).collect::<Value>(),
        "notes": verdict.notes(),
    });
    if let Some(reason) = &verdict.reason {
        json["reason"] = json!(reason);
    }
    if let Some(example) = &verdict.example {
        json["example"] = json!(example);
    }
    if let Some(run) = &verdict.run {
        json["scenario"] = json!(run.to_string());
        json["steps"] = json!(run.moves.len());
        if request.shortest {
            json["shortest"] = json!(verdict.is_shortest);
        }
    }
    if request.cross_check {
        json["engines"] =
            verdict.opinions.iter().map(|(engine, it)| (engine.name(), it.name())).collect();
    }
    json
}

/// Adds how many questions are undecided, and which.
pub fn add_undecided(json: &mut Value, undecided: &[Undecided]) {
    let questions =
        undecided.iter().map(|it| json!({ "question": it.question, "reason": it.reason }));
    json["undecided"] = undecided.len().into();
    json["undecided_questions"] = questions.collect();
}

/// A line for each question, which starts with `prefix`.
pub fn undecided_text(undecided: &[Undecided], prefix: &str) -> String {
    undecided.iter().map(|question| format!("{prefix}undecided: {question}\n")).collect()
}

fn verification_text(source: &Source, verification: &Verification, request: &Request) -> String {
    let Verification { verdicts, faults, findings, assumptions, .. } = verification;
    let mut text: String = faults
        .iter()
        .chain(findings)
        .chain(&verification.warnings)
        .map(|it| source.text(it))
        .collect();
    let width = verdicts.iter().map(|verdict| verdict.name.chars().count()).max().unwrap_or(0);
    for verdict in verdicts {
        let _ = writeln!(
            text,
            "{:<8}  {:<width$}  {}",
            verdict.headline(),
            verdict.name,
            verdict.detail()
        );
        if verdict.status == verify::Status::Violated {
            let _ = writeln!(
                text,
                "  --> {}",
                source.position(verdict.entry.field(crate::spec::Field::Formula))
            );
        }
        if request.shortest && verdict.run.is_some() && !verdict.is_shortest {
            text += "  note: this scenario is not known to be a shortest one\n";
        }
        text.extend(verdict.remarks().iter().map(|remark| format!("  warning: {remark}\n")));
        text.extend(verdict.notes().iter().map(|note| format!("  note: {note}\n")));
        text.extend(verdict.scenario().as_deref().map(indented));
    }
    text.extend(verification.disabled.iter().map(|name| format!("disabled  {name}\n")));
    text += &undecided_text(&verification.undecided, "");
    if request.cross_check {
        let _ = writeln!(
            text,
            "\n{:<width$}  {}",
            "",
            Engine::METHODS.map(|it| format!("{:<10}", it.name())).concat().trim_end()
        );
        for verdict in verdicts {
            let said = |engine| {
                verdict.opinions.iter().find(|it| it.0 == engine).map_or("-", |it| it.1.name())
            };
            let _ = writeln!(
                text,
                "{:<width$}  {}",
                verdict.name,
                Engine::METHODS.map(|it| format!("{:<10}", said(it))).concat().trim_end()
            );
        }
    }
    let in_force = if assumptions.is_empty() { "none".into() } else { assumptions.join(", ") };
    format!("{text}\nassumptions in force: {in_force}\n{}\n", verification.summary())
}

pub fn invariants(path: &Path, effort: &Effort) -> Result<Output, Failure> {
    let (analyst, source, _progress) =
        (effort.analyst(), Source::runnable(path, &effort.overrides)?, progress("proving", 0));
    let invariants::Invariants { proved, undecided } =
        invariants::generate(&source.machine, &analyst);
    let mut text: String = proved.iter().map(|invariant| invariant.formula() + "\n").collect();
    text += &undecided_text(&undecided, "# ");
    let listed = proved
        .iter()
        .map(|it| json!({ "formula": it.formula(), "mode_class": it.mode_class, "mode": it.mode }));
    let mut json = json!({ "invariants": listed.collect::<Value>() });
    add_undecided(&mut json, &undecided);
    Ok(Output::new(Status::Well.or(Status::Undecided, !undecided.is_empty()), text, json))
}
