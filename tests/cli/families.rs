//! The commands on what format 2 can say: members, events, starts and accepted findings.

use serde_json::{Value, json};

use crate::support::{Folder, Ran, parse, project_file, sample, tool};

fn with(content: &str) -> Folder {
    let folder = Folder::new();
    folder.write("spec.ron", format!("Spec(format: 2, {content})"));
    folder
}

fn pumps() -> Folder {
    let folder = Folder::new();
    folder.write("spec.ron", project_file("tests/cases2/pumps.ron"));
    folder
}

fn each(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

/// Two counters of events, which beep on reaching a parameter.
const COUNTERS: &str = r#"constants: [(name: "capped(x, most)", value: "min(x, most)")],
    variables: [(name: "pFull", kind: Parameter, type: "1..3", initial: "2"),
        (name: "mTick[i: 1..2]", kind: Monitored, type: "Event"),
        (name: "cCount[i: 1..2]", kind: Controlled, type: "0..3", initial: "0"),
        (name: "cBeep", kind: Controlled, type: "Event", value: "ANY(i: 1..2, @T(cCount[i] = pFull))"),
        (name: "oSum", kind: Observer, type: "0..6", value: "SUM(i: 1..2, cCount[i])")],
    assertions: [(name: "Counts[i: 1..2]", formula: "mTick[i] => cCount[i]' = capped(cCount[i] + 1, pFull)"),
        (name: "Bounded", formula: "oSum <= 2 * pFull")],
    tables: [EventTable(defines: "cCount[i]", values: ["capped(cCount[i] + 1, pFull)"], rows: [(cells: ["mTick[i]"])])]"#;

#[test]
fn only_takes_a_family_or_one_member() {
    let names = |only: &str| {
        each(
            &pumps().scr(&format!("verify spec.ron --json {only}")).exits(0).json()["assertions"],
            "name",
        )
    };
    assert_eq!(names("--only HoldsStarts[2]"), json!(["HoldsStarts[2]"]));
    assert_eq!(names("--only HoldsStarts --only HoldsClamp").as_array().unwrap().len(), 4);
    pumps().scr("verify spec.ron --only HoldsStarts[4]").refuses(&["does not exist"]);
}

#[test]
fn set_changes_a_constant_or_pins_a_parameter() {
    let folder = pumps();
    folder.scr("verify spec.ron --only FailsSameTrip --set Trip[3]=90").exits(0);
    folder.scr("verify spec.ron --only FailsSameTrip --set Trip[2]=80").exits(1);
    folder.scr("verify spec.ron --only FailsSameTrip --set Trip=85").exits(0);
    folder
        .scr("verify spec.ron --only FailsStartsSooner --set pWarmUp=4s")
        .exits(0)
        .prints("Set_pWarmUp");
    folder.scr("verify spec.ron --only FailsStartsSooner --set pWarmUp=5s").exits(1);
    folder.write("a.scenario", "mStart[1]\ntime += 1 s\nexpect mcPump[1] = On");
    folder.scr("simulate spec.ron a.scenario").exits(1);
    folder.scr("simulate spec.ron a.scenario --set pWarmUp=1000").exits(0);
    for (setting, cause) in [
        ("pWarmUp=6s", "outside"),
        ("pWarmup=1s", "did you mean `pWarmUp`"),
        ("mTemp[1]=5", "not a constant or a parameter"),
        ("Trip[4]=5", "no member"),
        ("Trip", "NAME=VALUE"),
    ] {
        folder.scr(&format!("check spec.ron --set {setting}")).refuses(&[cause]);
    }
    folder.scr("export spec.ron --to html --out a.html --set Trip=85").refuses(&["--set"]);

    let folder = with(
        r#"variables: [(name: "p[i: 1..2]", kind: Parameter, type: "0..9", initial: "i")],
        assertions: [(name: "A[i: 1..2]", formula: "p[i] = 7")]"#,
    );
    let verdicts = |set: &str| {
        each(
            &folder.scr(&format!("verify spec.ron --json --set {set}")).json()["assertions"],
            "verdict",
        )
    };
    assert_eq!(verdicts("p[2]=7"), json!(["violated", "proved"]));
    assert_eq!(verdicts("p=7"), json!(["proved", "proved"]));
}

#[test]
fn an_accepted_warning_is_set_aside_and_an_error_is_not() {
    let findings = |accepted: &str| {
        let folder = with(&format!(
            r#"variables: [(name: "m[i: 1..3]", kind: Monitored, type: "0..2", initial: "0"),
                (name: "c", kind: Controlled, type: "0..1", value: "m[3]")], accepted: [{accepted}]"#
        ));
        let report = folder.scr("check spec.ron --json").exits(1).json();
        let line = |it: &Value| {
            format!("{} {}", it["kind"].as_str().unwrap(), it["subject"].as_str().unwrap())
        };
        report["findings"].as_array().unwrap().iter().map(line).collect::<Vec<_>>()
    };
    assert_eq!(findings(""), ["range c", "right-orphan m[1]"]);
    assert_eq!(findings(r#"(kind: "right-orphan", subject: "m")"#), ["range c"]);
    assert_eq!(
        findings(r#"(kind: "right-orphan", subject: "m[1]")"#),
        ["range c", "right-orphan m[2]"]
    );
    for idle in [r#""range", subject: "c""#, r#""gap", subject: "c""#, r#""vacuous", subject: "c""#]
    {
        assert_eq!(
            findings(&format!("(kind: {idle})")),
            ["range c", "right-orphan m[1]", "unused-acceptance c"]
        );
    }
}

#[test]
fn an_accepted_vacuous_proof_passes_and_is_still_called_vacuous() {
    let verify = |subject: &str| {
        with(&format!(
            r#"variables: [(name: "m", kind: Monitored, type: "0..1", initial: "0")],
            assertions: [(name: "A[i: 1..2]", formula: "m = i => m > 0")],
            accepted: [(kind: "vacuous", subject: "{subject}", reason: "Only one is fitted")]"#
        ))
        .scr("verify spec.ron")
    };
    verify("A[2]").exits(0).prints("vacuous   A[2]").prints("Only one is fitted");
    assert!(!verify("A").exits(0).output.contains("unused-acceptance"));
    verify("A[1]").exits(3).prints("`A[1]` has no vacuous proof");
}

#[test]
fn an_id_that_is_not_among_the_requirements_is_a_warning() {
    let folder = Folder::new();
    let text = sample("pump_station")
        .replace(r#"["PS-1", "PS-2", "PS-10"]"#, r#"["PS-1", "PS2", "PS-10"]"#);
    folder.write("spec.ron", text.replacen(r#"parent: "PS-4""#, r#"parent: "Supply""#, 1));
    let findings = &folder.scr("check spec.ron --json").exits(0).json()["findings"];
    assert_eq!(each(findings, "kind"), json!(["unknown-requirement", "unknown-requirement"]));
    assert!(each(findings, "hint").to_string().contains("did you mean `PS-2`?"), "{findings}");
}

#[test]
fn notes_are_given_only_when_asked_for() {
    let folder = Folder::new();
    folder.write("spec.ron", sample("pump_station"));
    assert_eq!(folder.scr("check spec.ron --json").exits(0).json()["findings"], json!([]));
    folder
        .scr("check spec.ron --notes")
        .exits(0)
        .prints("note[missed-event]: `tHot[p]` can be true");
}

#[test]
fn a_save_writes_format_2_for_a_new_spelling_alone() {
    let format = |formula: &str| {
        parse(&format!(
            r#"Spec(format: 1, types: [(name: "Level", definition: "0..Top")], constants: [(name: "Top", value: "9.5")],
            variables: [(name: "x", kind: Monitored, type: "Level"), (name: "n", kind: Monitored, type: "0..9")],
            assertions: [(name: "A", formula: "{formula}")])"#
        ))
        .format()
    };
    let new = "a XOR b; n NOT IN {1}; n IN 1..2; n % 2 = 0; n ~= 1; n´ = 1; n = 0x1F; time < 2 s; min(n, 1, 2) = 1; \
               round(x / 2, 1) = 1; ALL(i: 1..2, n > i); LAST(@C(n), n, 0) = 0; a LEADS TO b WITHIN 5";
    for formula in new.split("; ") {
        assert_eq!(format(formula), 2, "{formula}");
    }
    for formula in [
        "Xor AND s",
        "NOT n IN {1}",
        "round(n / 2) = min(n, 1)",
        "round(round(x) / 2) = 1",
        "n % ",
        "a LEADS TO b",
    ] {
        assert_eq!(format(formula), 1, "{formula}");
    }
    assert_eq!(
        parse(r#"Spec(format: 1, types: [(name: "T", definition: "1 s..5 s")])"#).format(),
        2
    );
}

#[test]
fn a_mutant_is_one_change_to_what_the_author_wrote() {
    let folder = with(COUNTERS);
    let report = folder.scr("mutate spec.ron --json --out mutants").exits(0).json();
    let mutants = report["mutants"].as_array().unwrap();
    let changes: std::collections::BTreeSet<_> =
        mutants.iter().map(|it| it["change"].as_str().unwrap()).collect();
    assert_eq!(changes.len(), mutants.len());
    assert_eq!(each(&report["scores"], "subject"), json!(["cCount", "cBeep", "capped"]));
    let find = |change: &str| {
        mutants.iter().find(|it| it["change"].as_str().unwrap().ends_with(change)).expect(change)
    };
    assert_eq!(find("`mTick[i]` becomes `cBeep`")["status"], "invalid");
    assert_eq!(find("`1` becomes `0`")["status"], "killed");
    // Only the event tells this one apart.
    assert_eq!(find("becomes `ALL(i: 1..2, @T(cCount[i] = pFull))`")["status"], "survived");
    // The assertion calls the function too, and must go on calling the original.
    let in_function = find("`x` becomes `most`");
    assert_eq!(in_function["status"], "killed");
    let file = format!("mutants/{}", in_function["file"].as_str().unwrap());
    folder.scr(&format!("verify {file}")).exits(1);
}

#[test]
fn diff_covers_events_and_every_start() {
    let diff = |from: &str, to: &str| -> Ran {
        assert!(COUNTERS.contains(from));
        let folder = with(COUNTERS);
        folder.write("new.ron", folder.read("spec.ron").replacen(from, to, 1));
        folder.scr("diff spec.ron new.ron --json")
    };
    let scenario =
        |from, to| diff(from, to).exits(1).json()["scenario"].as_str().unwrap().to_string();
    assert!(scenario("= pFull))", "= min(pFull, 2)))").starts_with("start pFull = 3\n"));
    assert_eq!(
        scenario("assertions:", r#"assumptions: [(name: "N", formula: "pFull > 1")], assertions:"#),
        "start pFull = 1\n"
    );
    assert!(!scenario(r#"initial: "2""#, r#"initial: "3""#).contains("start"));
    diff("@T(cCount[i] = pFull)", "@F(cCount[i] < pFull)").exits(0);
    diff("SUM(i: 1..2, cCount[i])", "cCount[1]").exits(0);
    // What only the new version has goes unseen, whether it moves or starts elsewhere.
    let spare = r#"variables: [(name: "mSpare", kind: Monitored, type: "Event"), (name: "pSpare", kind: Parameter, type: "0..3", initial: "0"),"#;
    diff("variables: [", &format!(r#"assumptions: [(name: "N", formula: "pSpare < 3")], {spare}"#))
        .exits(0);
    diff(r#"type: "1..3""#, r#"type: "1..2""#).exits(3);
}

#[test]
fn a_generated_suite_passes_and_leaves_out_observers() {
    let folder = with(COUNTERS);
    let report = folder.scr("tests spec.ron --out suite --json").exits(0).json();
    assert!(!each(&report["predicates"], "subject").to_string().contains("oSum"));
    folder.scr("simulate spec.ron suite").exits(0);
}

#[test]
fn a_log_has_members_events_and_a_start() {
    let folder = with(COUNTERS);
    folder.write("a.scenario", "start pFull = 1\nmTick[2]\nmTick[2]\nmTick[1]");
    let run = folder.scr("simulate spec.ron a.scenario --csv a.csv --json").exits(0).json();
    assert_eq!(folder.scr("simulate spec.ron a.csv --json").exits(0).json(), run);
    assert_eq!(
        run["state"],
        json!({"pFull": "1", "cCount[1]": "1", "cCount[2]": "1", "oSum": "2"})
    );

    let log = |rows: &str| {
        folder
            .write("b.csv", format!("pFull,mTick[1],mTick[2],cBeep,cCount[1] [items]\n{rows}"))
            .scr("simulate spec.ron b.csv")
    };
    // The beep comes of the first of two inputs in the last row but one.
    log("3,1,0,0,1\n3,1,,0,2\n,1,1,1,3\n,0,0,0,3\n").exits(0);
    log("1,1,1,0,1\n").exits(1).prints("NOT cBeep");
    log("1,1,0,1,1\n,0,0,1,1\n").exits(1);
    log("3,1,0,0,1\n2,1,0,0,2\n").refuses(&["a parameter keeps"]);
    folder
        .write("c.csv", "mTick[3],cBeep\n1,0\n")
        .scr("simulate spec.ron c.csv")
        .refuses(&["`mTick[1]`"]);
}

#[test]
fn conform_sends_starts_and_events() {
    let Some(compiler) = tool(&["cc"], "a test of `scr conform`") else { return };
    let conform = |full: &str| {
        let folder = with(COUNTERS);
        let source = r#"#include <stdio.h>
            #include <string.h>
            int main(void) {
                char line[200], *found;
                int full = 0, count[2];
                while (fgets(line, sizeof line, stdin)) {
                    int beep = 0;
                    if ((found = strstr(line, "\"pFull\":\""))) {
                        full = FULL;
                        count[0] = count[1] = 0;
                    } else if ((found = strstr(line, "\"event\":\"mTick["))) {
                        int *own = &count[found[15] - '1'];
                        beep = *own < full && ++*own == full;
                    }
                    printf("{\"cCount[1]\":%d,\"cCount[2]\":%d,\"cBeep\":%s}\n", count[0], count[1], beep ? "true" : "false");
                    fflush(stdout);
                }
            }"#;
        folder.write("counters.c", source.replace("FULL", full));
        folder.run(compiler, ["-o", "counters", "counters.c"]).exits(0);
        folder.scr("conform spec.ron --runs 20 --json -- ./counters")
    };
    conform("found[9] - '0'").exits(0);
    let report = conform("found[9] == '1' ? 2 : found[9] - '0'").exits(1).json();
    let scenario = report["scenario"].as_str().unwrap();
    assert!(
        scenario.starts_with("start pFull = 1\nmTick[") && scenario.ends_with("]\nexpect cBeep\n"),
        "{scenario}"
    );
}
