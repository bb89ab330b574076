//! A rig's log, as CSV, in `scr simulate`.

use serde_json::json;

use crate::support::{Folder, Ran, case, project_file, sample};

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

fn heater(recording: &str) -> Ran {
    simulate(&project_file("tests/inputs/heater.ron"), recording)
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

#[test]
fn no_row_is_dropped() {
    heater("step,mStart,cHeat\n\"1,0,0\n2,1,0\n").refuses(&["log.csv:2", "quote"]);
    heater("step,mStart,cHeat\n\"1,0,0\n2,1,0\n3\",0,0\n").refuses(&["log.csv:2", "quote"]);
    heater("\"Rig 4\nmStart,cHeat\n1,0\n").refuses(&["log.csv:1", "quote"]);
    heater("0,0,0\n500,1,0\ntime,mStart,cHeat\n0,0,0\n")
        .refuses(&["log.csv:1", "above the headings"]);

    let appended =
        heater("time,mStart,cHeat\n0,0,0\n500,1,0\ntime,mStart,mTemp,cHeat\n0,0,20.0,0\n");
    assert_eq!(appended.json()["failed_expectations"][0]["line"], 3);
    appended.refuses(&["log.csv:4", "second row of headings"]);
    heater("time,Volts,cHeat\n0,24,1\ntime,mStart,cHeat\n0,0,0\n")
        .refuses(&["log.csv:1", "`Volts`"]);
    heater("Channel,mTemp\nRate,100\nTime,10:00\ntime,mTemp,cHeat\n0,20.5,0\n").exits(0);
}

#[test]
fn the_letter_case_of_a_unit_counts_where_it_gives_the_scale() {
    let in_units = |time, power| heater(&format!("time [{time}],mPower [{power}],cHeat\n5,3,0\n"));
    in_units("ms", "MW").refuses(&["is in MW", "has it in mW"]);
    in_units("MS", "mw").exits(0);
    let in_bits = project_file("tests/inputs/heater.ron").replace("\"mW\"", "\"kb/s\"");
    simulate(&in_bits, "mPower (kB/s)\n3\n").refuses(&["kB/s"]);
    injection("mWaterPres [PSI]\n15\n").exits(0);
}

#[test]
fn a_last_row_that_is_cut_short_is_refused() {
    for ending in ["500,1,2", "500,1,2\n\n", "50"] {
        heater(&format!("time,mStart,mTemp,cHeat\n0,0,20.0,0\n{ending}"))
            .refuses(&[":3", "cut short"]);
    }
    let ragged = "time,cHeat,mTemp\n0,0\n5,0,20.5\n9,0\n";
    assert_eq!(heater(ragged).exits(0).json()["time"], 9);
    heater(ragged.trim_end()).refuses(&["cut short"]);
}

#[test]
fn a_file_that_shows_nothing_is_no_pass() {
    let reason = |log| heater(log).exits(3).json()["reason"].as_str().unwrap().to_string();
    assert!(reason("time,mStart,cHeat\n0,0,\n500,1,\n").contains("nothing was compared"));
    assert!(reason("time,mStart\n0,0\n").contains("no step"));
    heater("time,mStart,cHeat\n0,0,0\n").exits(0);
    heater("time,mStart\n0,1\n").exits(0);

    let folder = Folder::new();
    folder.copy("tests/inputs/heater.ron").write("empty.scenario", "# to do\n");
    folder.write("start.scenario", "expect NOT cHeat\n").write("wrong.scenario", "expect cHeat\n");
    folder.scr("simulate heater.ron empty.scenario").exits(3).prints("no pass");
    folder.scr("simulate heater.ron start.scenario empty.scenario").exits(3).prints("1 of 2");
    folder.scr("simulate heater.ron .").exits(1).prints("1 of 3");
}

#[test]
fn time_that_goes_back_is_named() {
    heater("time,cHeat\n500,0\n400,0\n").refuses(&["log.csv:3", "time goes back from 500 to 400"]);
}
