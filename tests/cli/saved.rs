//! What version 0.1.0 saved opens whole.

use serde_json::json;

use crate::support::Folder;

fn saved() -> Folder {
    let folder = Folder::new();
    for name in ["oven.ron", "oven.xlsx", "oven.scenario", "oven.csv"] {
        folder.copy(&format!("tests/saved/0.1.0/{name}"));
    }
    folder
}

#[test]
fn a_specification_saves_byte_for_byte_as_it_did() {
    let folder = saved();
    assert_eq!(scr::spec::write(&folder.spec("oven.ron")), folder.read("oven.ron"));
    folder.scr("check oven.ron").exits(0).prints("0 errors");
}

#[test]
fn a_workbook_gives_its_specification_and_its_blank_modes_mean_every_mode() {
    let folder = saved();
    let original = folder.read("oven.ron");
    let report = folder.scr("import oven.xlsx --out oven.ron --json").exits(0).json();
    assert_eq!(folder.read("oven.ron"), original);
    let warning =
        |cell| format!("sheet {cell}: this row names no mode, so it applies in every mode");
    assert_eq!(report["warnings"], json!(["mcRun, cell A9", "tStarts, cell A8"].map(warning)));

    folder.scr("import oven.xlsx --out fresh.ron").exits(0);
    let report = folder.scr("diff oven.ron fresh.ron --json").json();
    assert_eq!(report["changes"], json!([]));
    folder.scr("export oven.ron --to xlsx --out oven.xlsx").exits(0);
}

#[test]
fn a_scenario_and_a_recorded_run_replay() {
    let folder = saved();
    let run = folder.scr("simulate oven.ron oven.scenario --json").exits(0).json();
    assert_eq!((&run["steps"], &run["state"]["mТемп"]), (&json!(10), &json!("97.5")));

    folder.write("again.csv", folder.read("oven.csv"));
    let run = folder.scr("simulate oven.ron oven.csv --json --csv again.csv").exits(0).json();
    assert_eq!((&run["steps"], &run["time"]), (&json!(5), &json!(500)));
    assert_eq!(folder.read("again.csv"), folder.read("oven.csv"));
}
