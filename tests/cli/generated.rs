//! Commands that write files leave alone what people wrote.

use crate::support::{Folder, case};

fn with_suite() -> Folder {
    let folder = Folder::new();
    folder.write("spec.ron", case("cruise_modes")).scr("tests spec.ron --out suite").exits(0);
    folder
}

#[test]
fn a_smaller_suite_removes_only_what_was_generated() {
    let folder = with_suite();
    let scenarios = || {
        let names = std::fs::read_dir(folder.path("suite")).unwrap().flatten();
        names.filter(|it| it.file_name().to_string_lossy().ends_with(".scenario")).count()
    };
    assert!(scenarios() >= 3);
    let extended = folder.read("suite/002.scenario") + "# mine\n";
    folder.write("suite/002.scenario", &extended).write("suite/999.scenario", "");
    folder.write("suite/001.scenario", folder.read("suite/001.scenario").replace('\n', "\r\n"));
    folder.write("spec.ron", "Spec(format: 1)").scr("tests spec.ron --out suite").exits(0);
    assert_eq!((scenarios(), folder.read("suite/002.scenario")), (2, extended));
}

#[test]
fn a_file_changed_by_hand_is_not_replaced() {
    for name in ["suite/001.scenario", "suite/matrix.csv"] {
        let folder = with_suite();
        folder.write(name, folder.read(name) + "# mine\n");
        folder.scr("tests spec.ron --out suite").refuses(&["changed by hand"]);
        assert!(folder.read(name).ends_with("# mine\n"));
    }
}

#[test]
fn shards_share_a_folder_and_a_mutant_is_not_replaced_by_its_own() {
    let folder = with_suite();
    for shard in 1..=2 {
        folder.scr(&format!("mutate spec.ron --sample 4 --shard {shard}/2 --out mutants"));
    }
    assert!((1..=4).all(|number| folder.path(&format!("mutants/00{number}.ron")).exists()));
    folder.write("mutants/mine.ron", case("cruise_modes"));
    let report = folder.scr("mutate mutants/mine.ron --sample 6 --out mutants --json").json();
    let mut mutants = report["mutants"].as_array().unwrap().iter();
    let valid = mutants.find(|it| it["status"] != "invalid").unwrap()["file"].as_str().unwrap();
    folder.scr(&format!("mutate mutants/{valid} --out mutants")).refuses(&["being read"]);
}

#[test]
fn an_export_does_not_replace_a_specification() {
    let folder = with_suite();
    folder.write("other.ron", "Spec(format: 1)");
    folder.scr("export spec.ron --to dot --out other.ron").refuses(&["is a specification"]);
}

#[cfg(unix)]
#[test]
fn an_export_to_standard_output_adds_to_a_log() {
    let folder = with_suite();
    let script = r#""$0" export spec.ron --to dot --out /dev/stdout >> log"#;
    folder.write("log", "before\n").run("sh", ["-c", script, env!("CARGO_BIN_EXE_scr")]).exits(0);
    assert!(folder.read("log").starts_with("before\ndigraph"));
}
