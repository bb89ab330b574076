//! The JSON and exit status of each command, on which users' scripts rely.

use serde_json::{Value, json};

use crate::support::{Folder, case, sample};

fn with(text: &str) -> Folder {
    let folder = Folder::new();
    folder.write("spec.ron", text);
    folder
}

fn items<'a>(report: &'a Value, key: &str) -> &'a [Value] {
    report[key].as_array().unwrap_or_else(|| panic!("no list `{key}` in {report}"))
}

/// The first item of a list that has all of `fields`.
#[track_caller]
fn find<'a>(report: &'a Value, key: &str, fields: Value) -> &'a Value {
    let has_fields = |item: &&Value| {
        fields.as_object().unwrap().iter().all(|(key, it)| item.get(key) == Some(it))
    };
    items(report, key)
        .iter()
        .find(has_fields)
        .unwrap_or_else(|| panic!("no {fields} in {report:#}"))
}

fn replay(folder: &Folder, file: &str, item: &Value) -> Value {
    folder.write("found.scenario", item["scenario"].as_str().unwrap());
    folder.scr(&format!("simulate {file} found.scenario --json")).json()
}

#[test]
fn check_gives_a_scenario_that_ends_at_the_fault() {
    let folder = with(&case("second_choice"));
    let report = folder.scr("check spec.ron --json").exits(1).json();
    let fields =
        json!({ "kind": "overlap", "severity": "error", "subject": "cDisplay", "reachable": true });
    let finding = find(&report, "findings", fields);
    assert!(finding["message"].is_string());
    let run = replay(&folder, "spec.ron", finding);
    assert_eq!(
        run["faults"],
        json!([{ "kind": "overlap", "subject": "cDisplay", "step": run["steps"] }])
    );
    with(&sample("safety_injection")).scr("check spec.ron").exits(0).prints("0 errors");
}

#[test]
fn verify_gives_a_scenario_that_ends_at_the_violation() {
    let folder = with(&case("second_choice"));
    let report = folder.scr("verify spec.ron --json --shortest").exits(1).json();
    find(&report, "faults", json!({ "kind": "overlap", "reachable": true }));
    let proved = json!({ "name": "HoldsLeftWait", "verdict": "proved", "vacuous": false });
    assert!(find(&report, "assertions", proved)["engine"].is_string());
    let run =
        replay(&folder, "spec.ron", find(&report, "assertions", json!({ "verdict": "violated" })));
    assert_eq!(run["violations"], json!([{ "name": "FailsShown", "step": 2 }]));
    assert_eq!(
        run["state"],
        json!({ "mFault": "true", "mReset": "true", "cDisplay": "Blank", "cSame": "true" })
    );
}

#[test]
fn verify_has_a_status_for_proved_and_for_undecided() {
    let folder = with(&sample("safety_injection"));
    let report = folder.scr("verify spec.ron --json --only ResetInjects").exits(0).json();
    assert_eq!(items(&report, "assertions").len(), 1);
    let report = folder
        .scr("verify spec.ron --json --only ResetInjects --engine random --timeout 0.3")
        .exits(3)
        .json();
    assert!(find(&report, "assertions", json!({ "verdict": "unknown" }))["reason"].is_string());
    folder.scr("verify spec.ron --only Absent").refuses(&["`Absent`"]);
    folder.scr("verify spec.ron --engine guess").refuses(&["guess", "pdr"]);
}

#[test]
fn a_specification_that_cannot_run_gives_its_findings_everywhere() {
    let folder = with(&case("error_unknown_name"));
    folder.write("empty.scenario", "");
    for command in [
        "check spec.ron",
        "verify spec.ron",
        "simulate spec.ron empty.scenario",
        "invariants spec.ron",
        "tests spec.ron --out suite",
        "mutate spec.ron",
        "diff spec.ron spec.ron",
        "export spec.ron --to aiger --out model",
        "conform spec.ron -- absent",
    ] {
        find(
            &folder.scr(&format!("--json {command}")).exits(1).json(),
            "findings",
            json!({ "kind": "name" }),
        );
    }
    folder.scr("fmt spec.ron").exits(0);
    folder.scr("export spec.ron --to xlsx --out book.xlsx").exits(0);
    folder.scr("import book.xlsx --out back.ron").exits(0);
    assert_eq!(folder.spec("back.ron"), folder.spec("spec.ron"));
}

#[test]
fn generated_invariants_are_accepted_and_proved_as_assertions() {
    let folder = with(&case("cruise_modes"));
    let report = folder.scr("invariants spec.ron --json").exits(0).json();
    let invariants = items(&report, "invariants");
    assert!(invariants.len() >= 4, "{report}");
    let entries = invariants
        .iter()
        .enumerate()
        .map(|(index, it)| format!("(name: \"I{index}\", formula: {}),", it["formula"]));
    let opening = format!("assertions: [{}", entries.collect::<String>());
    with(&case("cruise_modes").replace("assertions: [", &opening))
        .scr("verify spec.ron")
        .exits(0)
        .prints("I3");
}

#[test]
fn generated_tests_replay_and_score() {
    let folder = with(&sample("safety_injection"));
    let report = folder.scr("tests spec.ron --out suite --json").exits(0).json();
    let covered = find(&report, "predicates", json!({ "criterion": "table", "status": "covered" }));
    assert!(covered["subject"].is_string() && covered["formula"].is_string());
    assert!(folder.path("suite").join(covered["test"].as_str().unwrap()).is_file());
    folder.scr("simulate spec.ron suite").exits(0);
    assert!(folder.read("suite/vectors.csv").starts_with("test,step"));
    let report = folder.scr("mutate spec.ron --scenarios suite --sample 20 --json").exits(0).json();
    find(&report, "mutants", json!({ "status": "killed" }));
}

#[test]
fn a_killed_mutant_violates_an_assertion_on_its_scenario() {
    let folder = with(&case("cruise_modes"));
    let report = folder.scr("mutate spec.ron --sample 40 --out mutants --json").exits(0).json();
    assert_eq!(items(&report, "mutants").len(), 40);
    let killed = find(&report, "mutants", json!({ "status": "killed" }));
    assert!(killed["operator"].is_string() && killed["subject"].is_string());
    let run = replay(&folder, &format!("mutants/{}", killed["file"].as_str().unwrap()), killed);
    assert_ne!(run["violations"], json!([]));
}

#[test]
fn diff_tells_a_tidy_up_from_a_change() {
    let original = sample("safety_injection");
    let folder = with(&original);
    folder.write("tidy.ron", original.replace("\"NOT tOverridden\"]", "\"OTHERWISE\"]"));
    let report = folder.scr("diff spec.ron tidy.ron --json").exits(0).json();
    assert_eq!((items(&report, "changes").len(), &report["same_behaviour"]), (1, &json!(true)));
    folder.write("changed.ron", original.replace(" WHEN mReset = Off", ""));
    let report = folder.scr("diff spec.ron changed.ron --json").exits(1).json();
    assert_eq!(report["same_behaviour"], false);
    let [old, new] = ["spec.ron", "changed.ron"].map(|file| replay(&folder, file, &report));
    assert_ne!(old["state"]["cSafetyInjection"], new["state"]["cSafetyInjection"]);
}

#[test]
fn an_assumption_that_limits_time_through_a_table_makes_a_difference() {
    let old = r#"Spec(format: 1, time_unit: "s", assumptions: [],
        variables: [(name: "Last", kind: Controlled, type: "0..5", initial: "0")],
        tables: [EventTable(defines: "Last", values: ["min(time' - time, 5)"], rows: [(cells: ["@C(time)"])])])"#;
    let new = old.replace("[],", r#"[(name: "Short", formula: "Last <= 2")],"#);
    with(old).write("new.ron", new).scr("diff spec.ron new.ron").exits(1).prints("`Last` ends as");
}

#[test]
fn an_x_cell_keeps_its_meaning_beside_a_version_that_declares_x() {
    let new = r#"Spec(format: 1,
        variables: [(name: "In", kind: Monitored, type: "Boolean", initial: "false"),
            (name: "Out", kind: Controlled, type: "Boolean")],
        tables: [ConditionTable(defines: "Out", values: ["true", "false"], rows: [(cells: ["X", "OTHERWISE"])])])"#;
    let old = new
        .replace("variables: [", r#"variables: [(name: "X", kind: Term, type: "Boolean"),"#)
        .replace(
            "tables: [",
            r#"tables: [ConditionTable(defines: "X", values: ["In"], rows: [(cells: ["true"])]),"#,
        );
    let folder = with(&old);
    folder.write("new.ron", new).scr("diff spec.ron new.ron").exits(1).prints("In = true");
    folder.scr("diff new.ron spec.ron").exits(1).prints("In = true");
}

/// The number is a prime, which no engine shows in the time.
#[test]
fn a_mutant_caught_by_an_undecided_assertion_has_not_survived() {
    let spec = r#"Spec(format: 1,
        variables: [(name: "In", kind: Monitored, type: "Boolean", initial: "false"),
            (name: "x", kind: Monitored, type: "2..2000000000", initial: "2"),
            (name: "y", kind: Monitored, type: "2..2000000000", initial: "2"),
            (name: "Out", kind: Controlled, type: "Boolean")],
        assertions: [(name: "Hard", formula: "Out = In AND x * y != 2305843009213693951")],
        tables: [ConditionTable(defines: "Out", values: ["true", "false"], rows: [(cells: ["In", "OTHERWISE"])])])"#;
    with(spec)
        .scr("mutate spec.ron --timeout 2")
        .exits(3)
        .prints("0 killed, 0 equivalent, 0 survived");
}

#[test]
fn wrong_usage_is_refused_in_json_too() {
    let folder = with(&case("cruise_modes"));
    assert!(folder.scr("check --json").exits(2).json()["error"].is_string());
    folder.scr("spec.ron check spec.ron").refuses(&["before the subcommand"]);
}
