//! Findings and verdicts, word for word. After a change of wording that is meant, run these with
//! `INSTA_UPDATE=always` and read the difference.

use crate::support::{Folder, cases, project_file};

/// What a command prints about one file, under a heading.
fn transcript(command: &str, name: &str, text: &str) -> String {
    let command = format!("{command} {name}.ron");
    let ran = Folder::new().write(&format!("{name}.ron"), text).scr(&command);
    format!("$ scr {command}\n{}{}status {}\n\n", ran.output, ran.errors, ran.status.unwrap())
}

fn on_faults(command: &str, names: &[&str]) -> String {
    let text = |name| project_file(&format!("tests/faults/verdicts/{name}.ron"));
    names.iter().map(|name| transcript(command, name, &text(name))).collect()
}

#[test]
fn errors_that_stop_a_specification_from_running() {
    let expected: serde_json::Value =
        serde_json::from_str(&project_file("tests/cases/expected.json")).unwrap();
    let broken = cases().into_iter().filter(|(name, _)| expected[name]["error"].is_string());
    let text: String = broken.map(|(name, text)| transcript("check", &name, &text)).collect();
    let text = text + &on_faults("check", &["comma"]);
    // These cases share one dictionary, most of which each leaves unused.
    let paragraphs = text.split_inclusive("\n\n");
    let errors: String = paragraphs.filter(|it| !it.starts_with("warning[right-orphan]")).collect();
    insta::assert_snapshot!(errors);
}

/// Each has one shortest scenario, so the text does not depend on which engine finds it.
#[test]
fn faults_and_warnings() {
    insta::assert_snapshot!(on_faults("check", &["crash", "lock", "still", "fair", "vac"]));
}

#[test]
fn verdicts() {
    let names = ["late", "wrap", "recover", "lock", "still", "fair", "vac"];
    insta::assert_snapshot!(on_faults("verify --engine bdd", &names));
}
