//! No command replaces a file of another kind, or another specification, without `--force`.

use scr::exchange::Format;

use crate::support::{Folder, case, project_file, sample};

/// The heater, with something of each kind that a command could destroy.
fn folder() -> Folder {
    let folder = Folder::new();
    folder
        .copy("tests/inputs/heater.ron")
        .write("run.scenario", "mStart = true\n")
        .write("other.ron", sample("safety_injection"))
        .write("other.scenario", "# mine\nmDoor = On\n")
        .write("rig.csv", "time,mStart\n0,0\n")
        .write("notes", "Ask Kim.\n")
        .write("page.html", "<!DOCTYPE html><p>Mine");
    folder.scr("export heater.ron --to xlsx --out heater.xlsx").exits(0);
    folder
}

#[test]
fn a_file_of_another_kind_is_replaced_only_by_force() {
    for command in [
        "simulate heater.ron run.scenario --csv",
        "export heater.ron --to html --out",
        "export heater.ron --to xlsx --out",
        "import heater.xlsx --out",
        "import heater.xlsx --into heater.ron --out",
    ] {
        let folder = folder();
        for name in ["other.ron", "other.scenario", "rig.csv", "notes", "page.html"] {
            let before = folder.read(name);
            folder.scr(&format!("{command} {name}")).refuses(&[name, "--force"]);
            assert_eq!(folder.read(name), before);
        }
        folder.scr(&format!("{command} notes --force")).exits(0);
        assert!(folder.path("notes").metadata().unwrap().len() > 20);
    }
}

#[test]
fn a_command_replaces_its_own_earlier_result_and_an_empty_file() {
    let folder = folder();
    let exports = Format::ALL.map(|it| format!("export heater.ron --to {} --out", it.name()));
    let others = ["simulate heater.ron run.scenario --csv", "import heater.xlsx --out"];
    for command in exports.iter().map(String::as_str).chain(others) {
        folder.write("result", "");
        folder.scr(&format!("{command} result")).exits(0);
        folder.scr(&format!("{command} result")).exits(0);
    }
    folder.scr("export heater.ron --to smv --out model").exits(0);
    folder.scr("export heater.ron --to promela --out model").refuses(&["promela"]);
}

#[test]
fn not_even_force_replaces_what_is_being_read() {
    let folder = folder();
    folder.scr("simulate heater.ron rig.csv --csv rig.csv --force").refuses(&["being read"]);
    folder.scr("export heater.ron --to dot --out heater.ron --force").refuses(&["being read"]);
}

#[test]
fn a_specification_with_the_same_name_and_other_variables_is_another() {
    let folder = folder();
    let name = case("cruise_modes").lines().find(|it| it.contains("name:")).unwrap().to_string();
    folder.write("namesake.ron", case("cruise_modes").replacen(&name, "name: \"Heater\",", 1));
    folder.scr("import heater.xlsx --out namesake.ron").refuses(&["another specification"]);
}

#[test]
fn importing_over_the_same_specification_keeps_its_comments() {
    let folder = Folder::new();
    let commented = format!("#![schema = \"a\"]\n{}", project_file("tests/saved/0.1.0/oven.ron"));
    let edited = commented.replace("80.50", "90").replace("WHEN mDoor = Off", "WHEN mDoor = On");
    folder.write("oven.ron", &commented).write("edited.ron", &edited);
    folder.scr("export edited.ron --to xlsx --out book.xlsx").exits(0);
    folder.scr("import book.xlsx --out oven.ron").exits(0);
    assert_eq!(folder.read("oven.ron"), edited);
}
