//! `scr verify` and `scr invariants`.

use std::fmt::Write;
use std::path::Path;

use serde_json::{Value, json};

use super::arguments::{Effort, Verify};
use super::output::{Failure, Output, Status, indented, progress};
use super::source::Source;
use crate::analysis::verify::{self, Request, Verdict, Verification};
use crate::analysis::{self, invariants};
use crate::engines::Engine;
use crate::spec::{Section, counted};

pub fn verify(arguments: &Verify) -> Result<Output, Failure> {
    let mut analyst = arguments.effort.analyst();
    analyst.options.engine = arguments.engine;
    let source = Source::runnable(&arguments.file)?;
    let machine = &source.machine;
    let find = |name: &String| {
        let cause = if machine.spec.find(Section::Assertions, name).is_some() {
            "is disabled"
        } else {
            "does not exist"
        };
        let found = machine.assertions.iter().find(|assertion| assertion.name == *name);
        found
            .map(|assertion| assertion.entry)
            .ok_or_else(|| Failure::Message(format!("the assertion `{name}` {cause}")))
    };
    let only: Vec<_> = arguments.only.iter().map(find).collect::<Result<_, _>>()?;
    let bar =
        progress("verifying", if only.is_empty() { machine.assertions.len() } else { only.len() });
    let (request, mut seen) = (
        Request { only, shortest: arguments.shortest, cross_check: arguments.cross_check },
        Vec::new(),
    );
    let verification = analysis::verify::verify(machine, &request, &analyst, |verdict| {
        if let Err(position) = seen.binary_search(&verdict.entry) {
            seen.insert(position, verdict.entry);
            bar.inc(1);
        }
    });
    let Verification { verdicts, faults, assumptions } = &verification;

    let has = |status| verdicts.iter().any(|verdict| verdict.status == status);
    let has_fault = |reachable| faults.iter().any(|fault| fault.reachable == reachable);
    let disputed = verdicts.iter().find(|verdict| verdict.is_disputed());
    let status = Status::Well
        .or(Status::Undecided, has(verify::Status::Unknown) || has_fault(None))
        .or(Status::Wrong, has(verify::Status::Violated) || has_fault(Some(true)))
        .or(Status::CouldNotRun, disputed.is_some());
    let json = json!({
        "assertions": verdicts.iter().map(|verdict| verdict_json(verdict, assumptions, &request)).collect::<Vec<_>>(),
        "faults": faults.iter().map(|fault| source.json(fault)).collect::<Vec<_>>(),
    });
    let complaint = disputed.map(|it| {
        format!("the engines disagree on `{}`, which is a bug in SCR Workbench", it.name)
    });
    Ok(Output {
        complaint,
        ..Output::new(status, verification_text(&source, &verification, &request), json)
    })
}

fn verdict_json(verdict: &Verdict, assumptions: &[String], request: &Request) -> Value {
    let caveats = verdict.caveats.iter().map(|it| json!({ "kind": it.problem.kind.name(), "subject": it.subject, "hint": it.problem.hint }));
    let mut json = json!({
        "name": verdict.name,
        "kind": verdict.kind.name(),
        "verdict": verdict.status.name(),
        "vacuous": verdict.vacuous,
        "engine": verdict.engine.map(Engine::name),
        "assumptions": assumptions,
        "caveats": caveats.collect::<Vec<_>>(),
    });
    let opinions = verdict.opinions.iter().map(|(engine, status)| (engine.name(), status.name()));
    let optional = [
        ("reason", verdict.reason.as_deref().map(Value::from)),
        ("example", verdict.example.as_deref().map(Value::from)),
        ("scenario", verdict.scenario.as_deref().map(Value::from)),
        ("steps", verdict.scenario.as_ref().map(|_| verdict.steps.into())),
        (
            "shortest",
            verdict
                .scenario
                .as_ref()
                .filter(|_| request.shortest)
                .map(|_| verdict.is_shortest.into()),
        ),
        ("engines", request.cross_check.then(|| opinions.collect())),
    ];
    optional
        .into_iter()
        .for_each(|(key, value)| value.into_iter().for_each(|value| json[key] = value));
    json
}

fn verification_text(source: &Source, verification: &Verification, request: &Request) -> String {
    let Verification { verdicts, faults, assumptions } = verification;
    let mut text: String = faults.iter().map(|fault| source.text(fault)).collect();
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
        if request.shortest && verdict.scenario.is_some() && !verdict.is_shortest {
            text += "  note: this scenario is not known to be a shortest one\n";
        }
        text.extend(verdict.remarks().iter().map(|remark| format!("  warning: {remark}\n")));
        text.extend(verdict.scenario.as_deref().map(indented));
    }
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
        (effort.analyst(), Source::runnable(path)?, progress("proving", 0));
    let invariants::Invariants { proved, undecided } =
        invariants::generate(&source.machine, &analyst);
    let mut text: String = proved.iter().map(|invariant| invariant.formula() + "\n").collect();
    if undecided > 0 {
        let _ = writeln!(
            text,
            "# there may be more: {} left undecided",
            counted(undecided, "candidate")
        );
    }
    let listed = proved
        .iter()
        .map(|it| json!({ "formula": it.formula(), "mode_class": it.mode_class, "mode": it.mode }));
    Ok(Output::new(
        Status::Well,
        text,
        json!({ "invariants": listed.collect::<Vec<_>>(), "undecided": undecided }),
    ))
}
