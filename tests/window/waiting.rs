//! File dialogs, slow files and long exports.

use std::sync::{Arc, Mutex, mpsc};

use scr::spec::Section;
use scr::ui::{Environment, PathAnswer};

use crate::folder::Folder;
use crate::user::{User, keystroke, typing};

/// A desktop whose file dialog stays open until it is sent its answer.
fn with_file_dialog(folder: &Folder) -> (User, mpsc::Sender<PathAnswer>) {
    let (answer, answers) = mpsc::channel();
    let answers = Mutex::new(answers);
    let dialog = move |_| answers.lock().unwrap().recv().unwrap_or(PathAnswer::Cancelled);
    let environment = Environment { recovery_folder: None, file_dialog: Some(Arc::new(dialog)) };
    let mut user = User::at_first_frame(Some(&folder.path("spec.ron")), environment);
    user.settle().is_patient = false;
    (user, answer)
}

#[test]
fn nothing_changes_the_document_under_a_file_dialog() {
    let folder = Folder::with_heater();
    let (mut user, answer) = with_file_dialog(&folder);
    let before = user.spec().clone();
    user.press("Ctrl+Shift+S").waits_for("Waiting for the file dialog");
    user.press("Ctrl+N Escape").click("row 1, column 1").types("never\n");
    answer.send(PathAnswer::Chosen(folder.path("copy"))).unwrap();
    user.settle().sees("Saved.");
    assert_eq!(scr::spec::file::open(&folder.path("copy.ron")).unwrap().spec, before);
}

#[test]
fn a_file_dialog_that_was_cancelled_in_the_window_does_nothing() {
    let folder = Folder::with_heater();
    let (mut user, answer) = with_file_dialog(&folder);
    user.press("Ctrl+Shift+S").waits_for("Waiting for the file dialog").click("Cancel");
    user.press("Ctrl+N");
    answer.send(PathAnswer::Chosen(folder.path("copy.ron"))).unwrap();
    answer.send(PathAnswer::Unavailable).unwrap();
    user.press("Ctrl+O").waits_for("File to open");
    assert!(!folder.path("copy.ron").exists());
}

#[cfg(unix)]
#[test]
fn the_window_answers_while_a_file_is_slow_to_read() {
    for (command, name) in
        [("Open by path", "slow.ron"), ("Import", "slow.csv"), ("Open scenario", "slow.scenario")]
    {
        let folder = Folder::with_heater();
        let made = std::process::Command::new("mkfifo").arg(folder.path(name)).status();
        assert!(made.unwrap().success());
        let mut user = folder.open();
        user.is_patient = false;
        user.run_command(command).types(&format!("{name}\n")).waits_for("Cancel").click("Cancel");
        user.click("row 1, column 1").types("never\n").sees("row 1, column 1: never");
    }
}

#[test]
fn keys_typed_ahead_of_a_file_never_reach_the_document_that_it_replaces() {
    let folder = Folder::with_heater();
    folder.write("next.ron", "Spec(format: 1)");
    let mut user = folder.open();
    user.click("row 1, column 1").press("Ctrl+L").types("next.ron");
    user.send([keystroke("Enter"), typing("Level\n")].concat());
    assert_eq!(user.spec().count(Section::Tables), 0);
    user.does_not_see("Unsaved changes");
}

/// No engine settles whether a large number has factors within the time of a test.
fn with_a_hard_assertion() -> Folder {
    let folder = Folder::with_heater();
    folder.write(
        "spec.ron",
        r#"Spec(format: 1,
            variables: [
                (name: "a", kind: Monitored, type: "2..2000000000", initial: "2"),
                (name: "b", kind: Monitored, type: "2..2000000000", initial: "2"),
            ],
            assertions: [(name: "Prime", formula: "a * b != 2305843009213693951")])"#,
    );
    folder
}

#[test]
fn a_long_export_is_stopped_and_writes_nothing() {
    let folder = with_a_hard_assertion();
    let mut user = folder.open();
    user.run_command("Export HTML").types("review\n").sees("Exporting review.html");
    user.press("Ctrl+Q").sees("still running").click("Cancel");
    user.click("Stop exporting").settle().sees("The export was stopped");
    assert!(!folder.path("review.html").exists());
}

#[test]
fn a_long_export_ends_at_its_limit_and_says_so() {
    let folder = with_a_hard_assertion();
    let mut user = folder.open();
    user.run_command("Problems").click("60 s").press("Ctrl+A").types("1\n");
    user.run_command("Export HTML").types("review\n").settle().sees("The limit of 1 s ran out");
    assert!(folder.read("review.html").contains("unknown"));
}
