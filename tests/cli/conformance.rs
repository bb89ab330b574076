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

/// Tests a shell script against a specification whose one output is always `value`.
#[cfg(unix)]
fn conform_script(value_type: &str, value: &str, script: &str) -> (Folder, Ran) {
    let spec = format!(
        r#"Spec(format: 1, variables: [(name: "cX", kind: Controlled, type: "{value_type}")],
        tables: [ConditionTable(defines: "cX", values: ["{value}"], rows: [(cells: ["true"])])])"#
    );
    let folder = Folder::new();
    folder.write("spec.ron", spec).write("program", script);
    let ran = folder.scr("conform spec.ron --runs 1 -- sh program");
    (folder, ran)
}

#[cfg(unix)]
fn replying(value: &str) -> String {
    format!("while read -r line; do echo '{{\"cX\":{value}}}'; done\n")
}

#[cfg(unix)]
#[test]
fn a_number_in_a_reply_is_read_exactly_in_any_notation() {
    let (tiny, huge) = ("0.000000..1.000000", "0.0..99999999999999999.0");
    for (value_type, value, reply, status) in [
        (tiny, "0.000001", "0.000001", 0),
        (tiny, "0.000001", "1e-06", 0),
        (tiny, "0.1", "0.10000000000000001", 0),
        (tiny, "0.000001", "1.5e-6", 1),
        (huge, "9007199254740993.5", "9007199254740993.5", 0),
        (huge, "9007199254740992.0", "9007199254740992.5", 1),
    ] {
        conform_script(value_type, value, &replying(reply)).1.exits(status);
    }
}

#[cfg(unix)]
#[test]
fn a_program_gets_the_end_of_its_input_and_time_to_finish() {
    let script = replying("1") + "seq 20000; sleep 0.2; echo written > coverage";
    let (folder, ran) = conform_script("0..1", "1", &script);
    ran.exits(0);
    assert_eq!(folder.read("coverage"), "written\n");
}

/// The child holds a pipe of the test's open, so the run would last as long as the child did.
#[cfg(unix)]
#[test]
fn the_children_of_a_wrapper_are_ended_even_on_an_interrupt() {
    let child = "(trap '' TERM; sleep 30; echo alive > survivor) &\n";
    for (rest, status) in [(replying("1"), Some(0)), ("kill -TERM $PPID; wait".into(), None)] {
        let (folder, ran) = conform_script("0..1", "1", &format!("{child}{rest}"));
        assert_eq!(ran.status, status, "{ran:?}");
        assert!(!folder.path("survivor").exists());
    }
}
