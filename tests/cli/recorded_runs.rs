//! A rig's log, as CSV, in `scr simulate`.

use serde_json::json;

use crate::support::{Folder, Ran, case, sample};

pub const RECORDING: &str = "\
time,mWaterPres,mReset,mBlock,cSafetyInjection
0,14,On,Off,On
1,20,Off,On,Off
2,25,On,On,On
";

fn simulate(spec: &str, recording: &str) -> Ran {
    Folder::new()
        .write("spec.ron", spec)
        .write("log.csv", recording)
        .scr("simulate spec.ron log.csv --json")
}

fn injection(recording: &str) -> Ran {
    simulate(&sample("safety_injection"), recording)
}

#[test]
fn changes_become_inputs_from_left_to_right() {
    let run = injection(RECORDING).exits(0).json();
    assert_eq!((&run["steps"], &run["state"]["mWaterPres"]), (&json!(5), &json!("25")));
    // Blocking before the reset is released has no effect.
    let swapped = "mBlock,mReset,cSafetyInjection\nOn,Off,Off\n";
    let failed = json!([{ "condition": "cSafetyInjection = Off", "step": 2, "line": 2 }]);
    assert_eq!(injection(swapped).exits(1).json()["failed_expectations"], failed);
}

#[test]
fn untidy_logs_give_the_same_run() {
    let expected = injection(RECORDING).json();
    for untidy in [
        RECORDING.replace(',', ";"),
        RECORDING.replace(',', "\t"),
        RECORDING.replace(',', " , "),
        RECORDING.to_uppercase(),
        RECORDING.replace("mWaterPres", "mWaterPres [psi]").replace(",20,", ",20.0,"),
        RECORDING.replace("0,14,On,Off,On", "0,,,,"),
        format!("\u{feff}Rig 4, Tuesday\r\n\r\n{}", RECORDING.replace('\n', ",\r\n\r\n")),
    ] {
        assert_eq!(injection(&untidy).exits(0).json(), expected, "{untidy}");
    }
}

#[test]
fn what_cannot_be_read_is_named_by_line_and_column() {
    for (original, replacement, complaints) in [
        ("mBlock", "mBlok", &["log.csv:1", "`mBlock`"][..]),
        ("mBlock", "mReset", &["log.csv:1", "two columns"]),
        ("mWaterPres", "mWaterPres (bar)", &["log.csv:1", "bar", "psi"]),
        (",20,", ",20.5,", &["log.csv:3", "`mWaterPres`", "20.5"]),
        (",20,", ",\"1,020\",", &["log.csv:3", "1,020"]),
        (",25,", ",250,", &["log.csv:4", "SlowPressure"]),
        ("On,On,On", "On,On,On,7", &["log.csv:4", "no heading"]),
    ] {
        injection(&RECORDING.replace(original, replacement)).refuses(complaints);
    }
    injection("mWaterPres;mBlock\n14.000;On\n").refuses(&["log.csv:2", "thousands"]);
    injection("mBlock,cSafetyInjection\n").refuses(&["log.csv:1", "no rows"]);
}

#[test]
fn time_passes_before_a_rows_inputs_and_never_runs_back() {
    let log = "time,mSense,cPace\n0,0,0\n4,1,1\n7,1,1\n8,1,0\n";
    let run = simulate(&case("deadlines"), log).json();
    assert_eq!((&run["time"], &run["failed_expectations"]), (&json!(8), &json!([])));
    simulate(&case("deadlines"), &log.replace("7,", "3,")).refuses(&["log.csv:4", "`time`"]);
}

#[test]
fn a_run_written_as_csv_reads_back() {
    let folder = Folder::new();
    folder
        .write("spec.ron", case("deadlines"))
        .write("run.scenario", "time += 3\nmSense = true\ntime += 4\n");
    let first = folder.scr("simulate spec.ron run.scenario --json --csv run.csv").json();
    assert_eq!(first["time"], 7);
    assert_eq!(folder.scr("simulate spec.ron run.csv --json").json(), first);
}
