//! Nothing is lost, whatever happens to the file or the window.

use std::fs;

use scr::spec::Section;

use crate::folder::Folder;
use crate::user::User;

pub fn set_low(user: &mut User, value: &str) {
    user.click("Open Constants").click("Low, value").types(value).press("Enter");
}

#[test]
fn bad_files_name_the_cause_and_leave_the_document_alone() {
    let folder = Folder::with_sample("safety_injection");
    let mut user = folder.open();
    let good = folder.read("spec.ron");
    fs::create_dir(folder.path("folder.ron")).unwrap();
    let deep = format!("Spec(format: 1, tables: {}{})", "[".repeat(5000), "]".repeat(5000));
    for (name, text, cause) in [
        ("prose.ron", Some("Dear reader,"), "prose.ron:1:"),
        ("short.ron", Some(&good[..good.len() / 2]), "cut short"),
        ("newer.ron", Some(&good.replace("format: 1", "format: 3")), "newer"),
        ("field.ron", Some(&good.replace("unit:", "colour:")), "colour"),
        ("deep.ron", Some(&deep), "nested too deeply"),
        ("folder.ron", None, "folder"),
        ("missing.ron", None, "missing.ron"),
    ] {
        if let Some(text) = text {
            folder.write(name, text);
        }
        user.press("Ctrl+O").types(name).press("Enter").sees(name).sees(cause).press("Escape");
        assert_eq!(scr::spec::write(user.spec()), good);
    }
    folder.write("book.xlsx", "not a workbook");
    user.run_command("Import").types("book.xlsx\n").sees("book.xlsx").sees("That did not work");
    assert_eq!(scr::spec::write(user.spec()), good);
}

#[test]
fn one_edited_cell_changes_one_line() {
    let folder = Folder::with_sample("safety_injection");
    let mut user = folder.open();
    let before = folder.read("spec.ron");
    set_low(&mut user, "950");
    user.press("Ctrl+S").sees("Saved.");
    assert_eq!(folder.read("spec.ron"), before.replace("value: \"900\"", "value: \"950\""));
}

#[test]
fn new_and_open_ask_before_dropping_edits() {
    let folder = Folder::with_sample("safety_injection");
    let mut user = folder.open();
    set_low(&mut user, "950");
    user.press("Ctrl+O")
        .types("spec.ron\n")
        .sees("Unsaved changes")
        .click("Cancel")
        .sees("Low, value: 950");
    user.press("Ctrl+N").click("Save changes");
    assert_eq!(user.spec().count(Section::Variables), 0);
    assert!(folder.read("spec.ron").contains("950"));
}

#[test]
fn a_save_that_fails_says_why_and_keeps_the_work() {
    let folder = Folder::with_sample("safety_injection");
    let mut user = folder.open();
    set_low(&mut user, "950");
    user.press("Ctrl+Shift+S").types("nowhere/other.ron\n").sees("no such folder").press("Escape");
    let mut permissions = fs::metadata(folder.path("spec.ron")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path("spec.ron"), permissions).unwrap();
    user.press("Ctrl+S").sees("spec.ron: the file is read-only");
    user.pauses().press("Enter Ctrl+N").sees("Unsaved changes");
}

#[test]
fn a_file_changed_on_disk_reloads_or_asks() {
    let folder = Folder::with_sample("safety_injection");
    let mut user = folder.open();
    let text = folder.read("spec.ron");
    folder.write("spec.ron", text.replace("\"4000\"", "\"41000\""));
    user.click("Open Constants").waits_for("Permit, value: 41000");

    set_low(&mut user, "950");
    folder.write("spec.ron", text.replace("\"4000\"", "\"420000\""));
    user.waits_for("The file has changed on disk").click("Keep mine");
    user.press("Ctrl+S").sees("Saving would overwrite");
    assert!(folder.read("spec.ron").contains("420000"));
    user.click("Reload").sees("Permit, value: 420000").press("Ctrl+Z").sees("Low, value: 950");
}

#[test]
fn a_document_whose_file_is_deleted_counts_as_unsaved() {
    let folder = Folder::with_sample("safety_injection");
    let mut user = folder.open();
    let text = folder.read("spec.ron");
    fs::remove_file(folder.path("spec.ron")).unwrap();
    user.waits_for("no longer on disk").press("Ctrl+N").click("Cancel").press("Ctrl+S");
    assert_eq!(folder.read("spec.ron"), text);
}

#[test]
fn unsaved_work_of_two_windows_is_offered_back_after_a_crash() {
    let folder = Folder::with_sample("safety_injection");
    let start = |file: Option<&std::path::Path>| User::start(file, Some(folder.path("recovery")));
    let mut named = start(Some(&folder.path("spec.ron")));
    let mut untitled = start(None);
    set_low(&mut named, "950");
    untitled.press("Ctrl+N").types("StillTyping");
    let kept = || folder.recovery_copies();
    named.wait_until("the copies", |_| kept().contains("950") && kept().contains("StillTyping"));
    start(None).does_not_see("left behind");

    let mut user = folder.after_crash();
    user.sees("Unsaved work on spec.ron").click("Recover Untitled").sees("StillTyping, kind");
    user.run_command("Start").click("Recover spec.ron").click("Discard changes").press("Ctrl+S");
    assert!(folder.read("spec.ron").contains("950"));
}

#[test]
fn a_workbook_and_a_report_are_exported_and_the_workbook_comes_back() {
    let folder = Folder::with_sample("safety_injection");
    let mut user = folder.open();
    let original = user.spec().clone();
    user.run_command("Export HTML").types("report\n").settle().sees("Wrote ");
    assert!(folder.read("report.html").contains("ResetClearsOverride"));
    user.run_command("Export workbook").types("book\n").settle().press("Ctrl+N");
    user.run_command("Import").types(&format!("{}\n", folder.path("book.xlsx").display()));
    assert_eq!(user.spec(), &original);
}

#[test]
fn an_import_that_was_read_by_a_guess_is_confirmed_first() {
    let folder = Folder::with_heater();
    folder.write("table.csv", "Mode table,mcRun\nEvent,New Mode\n@T(mStart),Heating\n");
    let mut user = folder.open();
    user.run_command("Import").types("table.csv\n").sees("each row applies in every mode");
    user.sees("row 3, modes: Heating").click("Import it so");
    user.sees("row 1, modes: any").does_not_see("row 3, modes");
}
