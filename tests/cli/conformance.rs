//! `scr conform`, on the example controller and on programs that misbehave.

use crate::support::{Folder, Ran, project_file, sample, tool};

/// Builds the example with `original` replaced, and tests it. `None` if there is no C compiler.
fn conform(original: &str, replacement: &str, options: &str) -> Option<(Folder, Ran)> {
    let compiler = tool(&["cc"], "a test of `scr conform`")?;
    let (folder, source) = (Folder::new(), project_file("examples/safety_injection.c"));
    assert_eq!(source.matches(original).count(), 1, "`{original}` must name one place");
    folder.write("spec.ron", sample("safety_injection"));
    folder.write("controller.c", source.replace(original, replacement));
    folder.run(compiler, ["-o", "controller", "controller.c"]).exits(0);
    let ran = folder.scr(&format!("conform spec.ron --runs 5 {options} -- ./controller"));
    Some((folder, ran))
}

const FLUSH: &str = "fflush(stdout);";

#[test]
fn the_example_conforms() {
    let Some((_, ran)) = conform(FLUSH, FLUSH, "--json") else { return };
    let report = ran.exits(0).json();
    assert_eq!(report["conforms"], true);
    assert!(report["steps"].as_u64() > Some(1000), "{report}");
}

#[test]
fn a_planted_bug_is_found_and_shrunk() {
    let Some((folder, ran)) = conform("is_on && !controller->reset", "is_on", "--json") else {
        return;
    };
    let report = ran.exits(1).json();
    let scenario = report["scenario"].as_str().unwrap();
    assert_eq!(scenario, "mBlock = On\nexpect cSafetyInjection = On\n");
    folder.write("found.scenario", scenario).scr("simulate spec.ron found.scenario").exits(0);
}

#[test]
fn a_wrong_threshold_is_found() {
    let Some((_, ran)) = conform("LOW = 900", "LOW = 950", "--json") else { return };
    let report = ran.exits(1).json();
    let ending = "expect cSafetyInjection = Off\n";
    assert!(report["scenario"].as_str().unwrap().ends_with(ending), "{report}");
}

#[test]
fn a_program_that_hangs_is_reported() {
    let Some((_, ran)) = conform(FLUSH, "", "--reply-timeout 0.2") else { return };
    ran.exits(1).prints("did not reply").prints("flush");
}

#[test]
fn a_program_that_dies_is_reported() {
    let Some((_, ran)) = conform(FLUSH, "exit(7);", "") else { return };
    ran.exits(1).prints("instead of replying");
}

#[test]
fn a_program_that_prints_nonsense_is_reported() {
    for (original, replacement, complaint) in [
        ("printf(\"{", "printf(\"ready {", "not a JSON object: ready"),
        ("{\\\"cSafetyInjection", "{\\\"cOther", "has no `cSafetyInjection`"),
        ("? \"On\" :", "? \"Maybe\" :", "\"Maybe\", which is no value of"),
    ] {
        let Some((_, ran)) = conform(original, replacement, "") else { return };
        ran.exits(1).prints(complaint);
    }
}

#[test]
fn a_program_that_is_not_there_is_refused() {
    let folder = Folder::new();
    folder.write("spec.ron", sample("safety_injection"));
    folder.scr("conform spec.ron -- ./absent").refuses(&["cannot start `./absent`"]);
}
