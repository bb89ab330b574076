//! A file that cannot be used, or output that cannot be written, gives the place and the cause.

use std::process::{Command, Stdio};

use crate::support::{Folder, Ran, case, sample};

fn check(content: impl AsRef<[u8]>) -> Ran {
    Folder::new().write("bad.ron", content).scr("check bad.ron")
}

fn with_formula(formula: &str) -> String {
    format!(
        "Spec(format: 1, variables: [(name: \"m\", kind: Monitored, type: \"Boolean\", initial: \"true\")],\n\
         assertions: [(name: \"A\", formula: \"{formula}\")])"
    )
}

#[test]
fn a_malformed_file_is_refused_with_its_place() {
    for (content, complaints) in [
        ("Dear colleague,\nhere it is.", &["bad.ron:1:", "not a specification"][..]),
        ("{\"format\": 1}", &["bad.ron:1:1", "not a specification"]),
        ("", &["bad.ron:1:1", "not a specification"]),
        ("Spec(name: \"x\")", &["bad.ron:1:", "format"]),
        ("Spec(\n format: 1\n name: \"x\")", &["bad.ron:3:2", "not valid RON"]),
        ("Spec(format: 3, novelty: 1)", &["bad.ron:1:14", "format 3", "newer"]),
        ("Spec(format: 3, novelty: <<>>)", &["format 3", "newer"]),
        (
            "Spec(format: 1,\n types: [(name: \"T\", colour: \"red\")])",
            &["bad.ron:2:22", "`colour`"],
        ),
        ("Spec(format: 1, name: \"a\", name: \"b\")", &["bad.ron:1:28", "twice"]),
        ("Spec(format: 1, name: 7)", &["bad.ron:1:23", "double quotes"]),
        ("Spec(format: 1, variables: [(name: \"m\")])", &["bad.ron:1:29", "no `kind`"]),
        ("Spec(format: 1, variables: [(kind: Input)])", &["bad.ron:1:36", "Monitored"]),
        ("Spec(format: 1)\nSpec(format: 1)", &["bad.ron:2:1"]),
    ] {
        check(content).refuses(complaints);
    }
    check(b"Spec(format: 1,\n name: \"\xd6l\")").refuses(&["bad.ron:2", "UTF-8"]);
}

#[test]
fn a_merge_conflict_is_named() {
    let conflict = |line: &str| format!("<<<<<<< HEAD\n{line}\n=======\n{line}\n>>>>>>> theirs\n");
    check(format!("Spec(format: 1,\n{})", conflict("name: \"a\",")))
        .refuses(&["bad.ron:2:1", "merge conflict"]);
    let folder = Folder::new();
    folder.write("spec.ron", sample("safety_injection"));
    folder.write("run.scenario", format!("mBlock = On\n{}", conflict("mReset = Off")));
    folder.write("log.csv", format!("mBlock\n{}", conflict("On")));
    for name in ["run.scenario", "log.csv"] {
        folder.scr(&format!("simulate spec.ron {name}")).refuses(&[":2:", "merge conflict"]);
    }
}

#[test]
fn a_file_cut_short_anywhere_says_so() {
    let text = sample("safety_injection");
    for length in "Spec(".len()..text.trim_end().len() {
        let error = scr::spec::read(&text[..length]).err().expect("it is not whole").to_string();
        assert!(error.contains("cut short"), "{error}, after:\n{}", &text[..length]);
    }
    check(&text[..500]).refuses(&["bad.ron:", "cut short"]);
}

#[test]
fn a_folder_and_a_missing_file_are_refused() {
    let folder = Folder::new();
    folder.scr("check .").refuses(&["folder"]);
    folder.scr("verify absent.ron").refuses(&["cannot read absent.ron"]);
    let error = folder.scr("verify absent.ron --json").exits(2).json();
    assert!(error["error"].as_str().unwrap().contains("absent.ron"));
}

#[test]
fn each_limit_is_named() {
    let folder = Folder::new();
    std::fs::File::create(folder.path("huge.ron")).unwrap().set_len((64 << 20) + 1).unwrap();
    folder.scr("check huge.ron").refuses(&["64 MiB"]);

    let variables = "(kind: Term),".repeat(100_001);
    check(format!("Spec(format: 1, variables: [{variables}])")).refuses(&["100,000 variables"]);

    let values: Vec<_> = (0..=65_536).map(|number| format!("v{number}")).collect();
    let definition = format!("(name: \"T\", definition: \"{{{}}}\")", values.join(","));
    check(format!("Spec(format: 1, types: [{definition}])")).refuses(&["bad.ron:1:", "65,536"]);

    let nested = |depth| with_formula(&format!("{}m{}", "(".repeat(depth), ")".repeat(depth)));
    check(nested(200)).exits(0);
    check(nested(100_000)).refuses(&["bad.ron:2:", "256"]);
    check(with_formula(&vec!["m"; 5000].join(" OR "))).exits(0);
}

#[test]
fn deeply_nested_ron_does_not_overflow_the_stack() {
    for opening in ["[", "(a:", "Some(", "{1:"] {
        check(format!("Spec(format: 1, types: {}", opening.repeat(200_000)))
            .refuses(&["bad.ron:1:"]);
    }
}

#[test]
fn a_finding_marks_its_place_in_the_cell() {
    let text = sample("safety_injection").replace("NOT tOverridden\"]", "NOT tOveridden\"]");
    let (index, line) = text.lines().enumerate().find(|it| it.1.contains("tOveridden")).unwrap();
    let place = format!("bad.ron:{}:{}", index + 1, line.find("tOveridden").unwrap() + 1);
    check(&text).exits(1).prints(&place).prints("^^^^^^^^^^").prints("`tOverridden`");
}

#[test]
fn text_from_a_file_cannot_drive_the_terminal() {
    let ran = check(with_formula("m \\u{1b}[2J")).exits(1);
    assert!(ran.output.contains("[2J") && !ran.output.contains('\u{1b}'), "{ran:?}");
}

#[test]
fn a_refused_scenario_line_is_named() {
    let folder = Folder::new();
    folder.write("spec.ron", sample("safety_injection"));
    for (line, cause) in [
        ("mWaterPres = 500", "SlowPressure"),
        ("mWaterPres = 9999", "5000"),
        ("mBlock = On", "already"),
        ("mBlok = On", "mBlock"),
    ] {
        folder.write("bad.scenario", format!("mBlock = On\n{line}\n"));
        folder.scr("simulate spec.ron bad.scenario").refuses(&["bad.scenario:2", cause]);
    }
}

fn verify_into(output: impl Into<Stdio>) -> Ran {
    let folder = Folder::new();
    folder.write("spec.ron", case("second_choice"));
    let mut command = Command::new(env!("CARGO_BIN_EXE_scr"));
    command.arg("verify").arg(folder.path("spec.ron")).stdout(output).output().unwrap().into()
}

#[test]
fn a_closed_pipe_is_no_error_and_leaves_the_status() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(verify_into(writer).exits(1).errors, "");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_gives_a_message() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    verify_into(full).refuses(&["cannot write the output", "No space"]);
    let folder = Folder::new();
    folder.write("spec.ron", case("second_choice"));
    folder.scr("export spec.ron --to dot --out /dev/full").refuses(&["/dev/full", "No space"]);
}

#[test]
fn an_export_refuses_what_it_cannot_hold_or_would_destroy() {
    let folder = Folder::new();
    folder.write(
        "wide.ron",
        with_formula("m > 0").replace("Boolean", "0..5000000000").replace("true", "1"),
    );
    folder.scr("export wide.ron --to promela --out model").refuses(&["`m`", "32 bits"]);
    assert!(!folder.path("model").exists());
    folder.scr("export wide.ron --to html --out ./wide.ron").refuses(&["being read"]);
    folder.scr("export wide.ron --to dot --out absent/graph.dot").refuses(&["absent/graph.dot"]);
}
