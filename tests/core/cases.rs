//! The cases with known outcomes. `tests/cases/README.md` explains `expected.json`.

use std::collections::BTreeSet;

use scr::analysis::verify::{self, Request, Status};
use scr::analysis::{check, invariants};
use scr::engines::Engine;
use scr::model::{Finding, Severity};
use scr::sim::exhaustive::explore;
use serde_json::{Map, Value};

use crate::samples::{case, open};
use crate::yardstick::{Yardstick, analyst};

/// These have too many states for exhaustive search.
const LARGE: [&str; 4] = ["cruise_brake", "cruise_overlap", "cruise_gap", "cruise_orphan"];

fn cases() -> Map<String, Value> {
    serde_json::from_str(include_str!("../cases/expected.json")).unwrap()
}

fn runnable_cases() -> impl Iterator<Item = (String, Value)> {
    cases().into_iter().filter(|(_, expected)| expected.get("assertions").is_some())
}

fn pairs(list: &Value) -> BTreeSet<(String, String)> {
    serde_json::from_value::<Option<_>>(list.clone()).unwrap().unwrap_or_default()
}

fn kinds_and_subjects(findings: &[Finding], severity: Severity) -> BTreeSet<(String, String)> {
    let findings = findings.iter().filter(|it| it.severity == severity);
    findings.map(|it| (it.problem.kind.name().into(), it.subject.clone())).collect()
}

#[test]
fn check_gives_the_expected_errors_faults_and_warnings() {
    for (name, expected) in cases() {
        let machine = case(&name);
        // Looking for dead cells in these takes thousands of steps, and none are expected.
        let findings = match LARGE.contains(&&*name) {
            true => machine.findings.to_vec(),
            false => check::check(&machine, &analyst(Engine::Auto, &[]), |_| {}).findings,
        };
        let errors = kinds_and_subjects(&findings, Severity::Error);
        match expected["error"].as_str() {
            Some(kind) => assert!(errors.iter().any(|it| it.0 == kind), "{name}: {errors:?}"),
            None if LARGE.contains(&&*name) => assert_eq!(errors, BTreeSet::new(), "{name}"),
            None => assert_eq!(errors, pairs(&expected["faults"]), "{name}"),
        }
        let warnings = kinds_and_subjects(&findings, Severity::Warning);
        assert!(pairs(&expected["warnings"]).is_subset(&warnings), "{name}: {warnings:?}");
    }
}

#[test]
fn exhaustive_search_gives_the_expected_states_and_lengths() {
    for (name, expected) in runnable_cases().filter(|(name, _)| !LARGE.contains(&&**name)) {
        let yardstick = Yardstick::new(&case(&name), usize::MAX).unwrap();
        if let Some(states) = expected["states"].as_u64() {
            assert_eq!(yardstick.graph.states.len() as u64, states, "{name}");
        }
        let faults = yardstick.faults().into_iter().map(|it| (it.0.name().into(), it.1));
        assert_eq!(faults.collect::<BTreeSet<_>>(), pairs(&expected["faults"]), "{name}");
        for (index, assertion) in yardstick.machine.assertions.iter().enumerate() {
            let expected = &expected["assertions"][&assertion.name];
            let (shortest, at) = (yardstick.shortest_violation(index), (&name, &assertion.name));
            assert_eq!(shortest.is_some(), expected["verdict"] == "violated", "{at:?}");
            if let Some(steps) = expected["shortest"].as_u64() {
                assert_eq!(shortest, Some(steps as usize), "{at:?}");
            }
            if let Some(vacuous) = expected["vacuous"].as_bool() {
                assert_eq!(yardstick.is_vacuous(index), vacuous, "{at:?}");
            }
        }
    }
}

#[test]
fn safety_injection_has_28004_states() {
    let machine = open("sample_specs/safety_injection/safety_injection.ron");
    assert_eq!(explore(&machine, &[], usize::MAX).unwrap().states.len(), 28_004);
}

#[test]
fn every_engine_gives_the_expected_verdicts_and_faults() {
    for (name, expected) in runnable_cases() {
        let (machine, is_large) = (case(&name), LARGE.contains(&&*name));
        let others = Engine::METHODS.into_iter().filter(|it| !is_large || !it.is_complete());
        for engine in others.chain([Engine::Auto]) {
            let found =
                verify::verify(&machine, &Request::default(), &analyst(engine, &[]), |_| {});
            let at = format!("{name}, {}", engine.name());
            assert_eq!(found.verdicts.len(), expected["assertions"].as_object().unwrap().len());
            let must_be_right = |status| engine.is_complete() || status != Status::Unknown;
            for verdict in found.verdicts.iter().filter(|it| must_be_right(it.status)) {
                let expected = &expected["assertions"][&verdict.name];
                assert_eq!(verdict.status.name(), expected["verdict"], "{at}: {verdict:?}");
                if expected["vacuous"].is_boolean()
                    && (engine.is_complete() || verdict.vacuous.is_some())
                {
                    assert_eq!(verdict.vacuous, expected["vacuous"].as_bool(), "{at}: {verdict:?}");
                }
            }
            let [reached, undecided] = [Severity::Error, Severity::Warning]
                .map(|severity| kinds_and_subjects(&found.faults, severity));
            let faults = pairs(&expected["faults"]);
            assert!(reached.is_subset(&faults), "{at}: {reached:?}");
            assert!(faults.is_subset(&(&reached | &undecided)), "{at}: {reached:?}");
            assert!(undecided.is_empty() || !engine.is_complete(), "{at}: {undecided:?}");
        }
    }
}

#[test]
fn the_cruise_control_has_the_mode_invariants_of_the_paper() {
    let machine = case("cruise_modes");
    let found = invariants::generate(&machine, &analyst(Engine::Auto, &[]));
    let published = [
        ("Off", "NOT IgnOn"),
        ("Inactive", "IgnOn"),
        ("Override", "IgnOn AND EngRunning"),
        ("Cruise", "IgnOn AND EngRunning AND NOT Brake AND Lever != off"),
    ];
    let conjuncts = |text: &str| text.split(" AND ").map(String::from).collect::<BTreeSet<_>>();
    for (mode, condition) in published {
        let ours = found.proved.iter().filter(|it| it.mode == mode);
        let ours: BTreeSet<_> = ours.flat_map(|it| conjuncts(&it.condition)).collect();
        assert_eq!(ours, conjuncts(condition), "{mode}");
    }
}
