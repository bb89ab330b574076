//! Specifications on which a wrong verdict, or a pass that shows nothing, is easy to give.

use serde_json::{Value, json};

use scr::analysis::Analyst;
use scr::analysis::verify::{self, Status};
use scr::engines::{Engine, Options};
use scr::sim::Machine;

use crate::support::{Folder, Ran, parse, project_file, sample};

/// Runs a command in a folder that holds the inputs that it names.
fn scr(arguments: &str) -> Ran {
    let folder = Folder::new();
    for name in arguments.split(' ').filter(|word| word.ends_with(".ron")) {
        folder.copy(&format!("tests/faults/verdicts/{name}"));
    }
    folder.scr(arguments)
}

fn scr_on(text: &str, command: &str) -> Ran {
    Folder::new().write("spec.ron", text).scr(&format!("{command} spec.ron --json"))
}

/// One field of each item of a list.
fn each(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

#[test]
fn an_old_clock_against_a_new_bound_sees_how_time_is_cut() {
    let report = scr("verify recover.ron --json").exits(1).json();
    assert_eq!(each(&report["assertions"], "name"), json!(["NeverOpens", "CanAlwaysOpen"]));
    assert_eq!(each(&report["assertions"], "verdict"), json!(["proved", "violated"]));

    let report = scr("diff cut_old.ron cut_new.ron --json").exits(1).json();
    assert_eq!(report["same_behaviour"], false);
    assert_eq!(report["scenario"], "time += 10\n");

    let report = scr("mutate memory.ron --json").json();
    let is_wanted = |mutant: &&Value| {
        mutant["subject"] == "tOther"
            && mutant["change"].as_str().unwrap().ends_with("`3` becomes `2`")
    };
    let mutant = report["mutants"].as_array().unwrap().iter().find(is_wanted).unwrap();
    assert_eq!(mutant["status"], "killed");
}

#[test]
fn a_sum_of_huge_constants_does_not_wrap_in_any_engine() {
    for engine in Engine::METHODS {
        let report =
            scr(&format!("verify wrap.ron --json --engine {}", engine.name())).exits(1).json();
        assert_eq!(each(&report["assertions"], "verdict"), json!(["violated", "violated"]));
    }
}

#[test]
fn an_answer_that_comes_one_unit_late_violates_its_deadline() {
    let report = scr("verify late.ron --json --shortest").exits(1).json();
    assert_eq!(report["assertions"][0]["scenario"], "mRequest = true\ntime += 501\n");
}

#[test]
fn a_decimal_comma_is_not_taken_for_two_arguments() {
    scr("check comma.ron").exits(1).prints("write `0.5` or `0, 5`");
}

#[test]
fn steps_that_overshoot_a_deadline_are_a_time_lock() {
    for command in ["verify", "check"] {
        let report = scr(&format!("{command} lock.ron --json")).exits(1).json();
        let finding = &report["findings"][0];
        assert_eq!([&finding["kind"], &finding["severity"]], ["time-lock", "error"]);
        assert_eq!(finding["scenario"], "mRequest = true\ntime += 10\ntime += 10\n");
    }
}

#[test]
fn a_proof_on_runs_that_cannot_go_on_is_no_pass() {
    let report = scr("verify still.ron --json").exits(3).json();
    assert_eq!(each(&report["findings"], "kind"), json!(["deadlock"]));
    assert_eq!(each(&report["assertions"][0]["caveats"], "kind"), json!(["deadlock"]));

    let report = scr("verify fair.ron --json").exits(3).json();
    assert_eq!(each(&report["findings"], "kind"), json!(["no-fair-future"]));
    assert_eq!(report["findings"][0]["scenario"], "mReq = true\nmFault = true\n");
}

#[test]
fn vacuity_is_seen_through_nested_and_joined_implications() {
    let report = scr("verify vac.ron --json").exits(3).json();
    assert_eq!(each(&report["assertions"], "verdict"), json!(["proved", "proved", "proved"]));
    assert_eq!(each(&report["assertions"], "vacuous"), json!([true, true, true]));
    assert_eq!(report["disabled"], json!(["Off"]));
}

#[test]
fn a_part_whose_premises_never_arise_gets_a_note_and_the_proof_stands() {
    let text = project_file("tests/faults/verdicts/vac.ron")
        .replace("(cTrip => mA) AND", "(mA => NOT cTrip) AND");
    let verdict = &scr_on(&text, "verify --only Joined").exits(0).json()["assertions"][0];
    assert_eq!(verdict["vacuous"], false);
    let note = "the part `cTrip => NOT mA` says nothing: its premises never arise";
    assert_eq!(verdict["notes"], json!([note]));
}

#[test]
fn a_new_input_is_free_to_change() {
    let report = scr("diff in_old.ron in_new.ron --json").exits(1).json();
    assert!(report["scenario"].as_str().unwrap().contains("mBypass = true"), "{report}");
}

#[test]
fn a_version_that_refuses_a_scenario_behaves_differently() {
    scr("diff in_old.ron as_new.ron").exits(1).prints("this breaks the assumption `Plant`");
    let report = scr("mutate as_mut.ron --json").exits(0).json();
    let mutant = &report["mutants"][0];
    assert_eq!(mutant["change"], "`cInject`, value 1: `true` becomes `false`");
    assert_eq!([&mutant["status"], &mutant["scenario"]], ["survived", "mLow = true\n"]);
}

#[test]
fn a_name_may_mean_something_else_in_each_version() {
    let report = scr("diff ready_old.ron ready_new.ron --json").exits(0).json();
    assert_eq!(report["same_behaviour"], true);
}

#[test]
fn an_overlap_is_explained_with_the_values_that_its_cells_give() {
    scr("check crash.ron").exits(1).prints("column 1 gives 0 and row 1, column 2 gives 1");
}

#[test]
fn an_input_named_time_has_the_tests_of_any_other() {
    let text = project_file("tests/faults/verdicts/input_named_time.ron");
    let statuses = |text: &str| {
        each(&scr_on(text, "tests --out suite").exits(0).json()["predicates"], "status")
    };
    assert_eq!(statuses(&text), json!(vec!["covered"; 8]));
    assert_eq!(statuses(&text.replace("time", "mLevel")), statuses(&text));
}

#[test]
fn a_response_that_is_answered_at_once_needs_no_search() {
    let report = scr("verify starve.ron --json").exits(0).json();
    assert_eq!(each(&report["assertions"], "verdict"), json!(["proved", "proved"]));
}

/// `Far` takes a hundred million steps, which no engine can find or rule out.
const COUNTER: &str = r#"Spec(format: 1,
    mode_classes: [(name: "mc", modes: ["Near", "Far"], initial: "Near")],
    variables: [
        (name: "m", kind: Monitored, type: "Boolean", initial: "false"),
        (name: "k", kind: Monitored, type: "Boolean", initial: "false"),
        (name: "n", kind: Controlled, type: "0..100000000", initial: "0")],
    assumptions: [
        (name: "Counts", kind: Fairness, formula: "@T(m)"),
        (name: "LetsGo", kind: Fairness, formula: "@F(k)")],
    assertions: [
        (name: "Hard", kind: Response, formula: "n = 1 LEADS TO mc = Far"),
        (name: "Trivial", kind: Response, formula: "k LEADS TO k"),
        (name: "Easy", kind: Response, formula: "k LEADS TO NOT k")],
    tables: [
        EventTable(defines: "n", values: ["min(n + 1, 100000000)"], rows: [(cells: ["@T(m)"])]),
        ModeTable(defines: "mc", rows: [(from: ["Near"], event: "@T(n = 100000000)", to: "Far")])])"#;

/// There is no time limit: were the others left waiting, this would never end.
#[test]
fn a_hard_response_does_not_starve_those_after_it() {
    let machine = Machine::new(&parse(COUNTER));
    let analyst = Analyst { options: Options::single(), ..Analyst::default() };
    let mut waiting = vec!["Trivial", "Easy"];
    let found = verify::verify(&machine, &Default::default(), &analyst, |verdict| {
        waiting.retain(|name| *name != verdict.name);
        if waiting.is_empty() {
            analyst.control.stop();
        }
    });
    let statuses: Vec<_> = found.verdicts.iter().map(|verdict| verdict.status).collect();
    assert_eq!(statuses, [Status::Unknown, Status::Proved, Status::Proved]);
}

#[test]
fn check_and_invariants_name_what_they_leave_undecided() {
    for (command, question) in [
        ("check", "whether `mc` can enter `Far`"),
        ("invariants", "which values `k` has when `mc = Far`"),
    ] {
        let folder = Folder::new();
        let command = format!("{command} spec.ron --timeout 0.2");
        folder.write("spec.ron", COUNTER).scr(&command).exits(3).prints(question);
        let report = folder.scr(&format!("{command} --json")).exits(3).json();
        let questions = each(&report["undecided_questions"], "question");
        assert!(questions.as_array().unwrap().contains(&json!(question)), "{report}");
    }
}

const LAMP: &str = r#"Spec(format: 1,
    variables: [
        (name: "mAsk", kind: Monitored, type: "Boolean", initial: "false"),
        (name: "mGo", kind: Monitored, type: "Boolean", initial: "false"),
        (name: "cWaits", kind: Controlled, type: "Boolean", initial: "false")],
    assumptions: [(name: "Goes", kind: Fairness, formula: "@T(mGo)")],
    assertions: [
        (name: "Served", kind: Response, formula: "cWaits LEADS TO NOT cWaits"),
        (name: "LetsGo", kind: Response, formula: "mAsk LEADS TO NOT mAsk")],
    tables: [EventTable(defines: "cWaits", values: ["true", "false"],
        rows: [(cells: ["@T(mAsk)", "@T(mGo)"])])])"#;

#[test]
fn a_response_is_decided_by_the_engine_that_is_asked_for() {
    for engine in Engine::METHODS {
        let command = format!("verify --engine {}", engine.name());
        let verdict =
            &scr_on(LAMP, &format!("{command} --only LetsGo")).exits(1).json()["assertions"][0];
        assert_eq!(verdict["engine"], engine.name());
        assert!(verdict["scenario"].as_str().unwrap().contains("loop\n"), "{verdict}");
        if engine.is_complete() {
            let report = scr_on(LAMP, &format!("{command} --only Served")).exits(0).json();
            assert_eq!(report["assertions"][0]["engine"], engine.name());
        }
    }
}

#[test]
fn a_cross_check_gives_each_engines_word_on_a_response() {
    let report = scr_on(LAMP, "verify --cross-check").exits(1).json();
    for engine in Engine::METHODS {
        let said = each(&each(&report["assertions"], "engines"), engine.name());
        match engine {
            Engine::Random | Engine::Bmc => assert_eq!(said, json!(["unknown", "violated"])),
            _ => assert_eq!(said, json!(["proved", "violated"]), "{engine:?}"),
        }
    }
}

#[test]
fn stats_give_the_time_by_engine_and_goal() {
    let stats = &scr_on(LAMP, "verify --engine pdr --stats").exits(1).json()["stats"];
    let goals = stats["goals"].as_array().unwrap();
    let by_pdr = |goal: &Value| goal["seconds"]["pdr"].as_f64().unwrap_or(0.0);
    let served = goals.iter().find(|it| it["goal"] == "whether `Served` holds").unwrap();
    assert!(by_pdr(served) > 0.0, "{stats}");
    let total = stats["engines"]["pdr"].as_f64().unwrap();
    assert!((goals.iter().map(by_pdr).sum::<f64>() - total).abs() < 1e-6, "{stats}");
    scr("verify late.ron --stats").exits(1).prints("  whether `Within500` holds\n");
    assert_eq!(scr("verify late.ron --json").json()["stats"], Value::Null);
}

#[test]
fn an_unfinished_suite_does_not_replace_one_that_covers_more() {
    let folder = Folder::new();
    folder.write("spec.ron", sample("cruise_control"));
    folder.scr("tests spec.ron --out suite").exits(0);
    let files = || ["suite/001.scenario", "suite/vectors.json"].map(|name| folder.read(name));
    let complete = files();
    let hurried = "tests spec.ron --out suite --timeout 0.000001";
    folder.scr(hurried).exits(3).prints("not written to suite");
    assert_eq!(folder.scr(&format!("{hurried} --json")).exits(3).json()["written"], false);
    assert_eq!(files(), complete);

    // A finished suite may well cover less, since less was asked for.
    folder.scr("tests spec.ron --out suite --criteria table").exits(0).prints("written to suite");
    assert_ne!(files(), complete);
}
