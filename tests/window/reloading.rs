//! The file changes on disk while the user is at work, and recovery copies come back.

use scr::spec::Section;

use crate::files::set_low;
use crate::folder::Folder;
use crate::user::User;

fn change_on_disk(folder: &Folder, old: &str, new: &str) {
    let text = folder.read("spec.ron");
    assert!(text.contains(old));
    scr::spec::file::write_atomically(&folder.path("spec.ron"), text.replace(old, new).as_bytes())
        .unwrap();
}

#[test]
fn news_of_a_change_on_disk_takes_no_keys() {
    let folder = Folder::with_heater();
    let mut user = folder.open_with_recovery();
    user.click("row 1, column 1").types("@T(mSt");
    change_on_disk(&folder, "\"80\"", "\"8000\"");
    user.waits_for("has changed on disk").types("art)\tIdle\n");
    user.sees("row 1, column 1: @T(mStart)").sees("row 1, new mode: Idle");
    user.wait_until("the copy", |_| folder.recovery_copies().contains("@T(mStart)\\\""));
    user.sees("has changed on disk");
}

#[test]
fn a_question_that_comes_unexpected_ignores_the_keys_being_typed() {
    let folder = Folder::with_sample("safety_injection");
    let mut user = folder.open();
    set_low(&mut user, "950");
    change_on_disk(&folder, "\"4000\"", "\"41000\"");
    user.waits_for("has changed on disk").press("Ctrl+S Tab Tab Enter").types("more\t\t\t\n");
    user.sees("Saving would overwrite").sees("Low, value: 950");
    assert!(folder.read("spec.ron").contains("41000"));
    user.pauses().press("Tab Tab Enter");
    assert!(folder.read("spec.ron").contains("950"));
}

#[test]
fn edits_that_a_reload_displaces_are_still_offered_after_quitting() {
    let folder = Folder::with_sample("safety_injection");
    let mut user = folder.open_with_recovery();
    set_low(&mut user, "950");
    change_on_disk(&folder, "\"4000\"", "\"41000\"");
    user.waits_for("has changed on disk").click("Reload").sees("Low, value: 900");
    user.sees("41000").does_not_see("has changed on disk");
    drop(user);
    folder.after_crash().click("Recover spec.ron").click("Open Constants").sees("Low, value: 950");
}

#[test]
fn a_file_that_is_damaged_on_disk_interrupts_nothing() {
    let folder = Folder::with_heater();
    let mut user = folder.open();
    user.click("row 1, column 1");
    change_on_disk(&folder, "Spec(", "Spec((");
    user.waits_for("cannot be opened").types("never\n").sees("row 1, column 1: never");
    change_on_disk(&folder, "Spec((", "Spec(");
    user.wait_until("the news to go", |user| !user.can_see("cannot be opened"));
}

#[test]
fn tabs_and_cursors_follow_names_through_a_reload() {
    let folder = Folder::with_heater();
    let mut user = folder.open();
    user.click("Open cHeat").click("cHeat, row 1, column 2");
    change_on_disk(
        &folder,
        "    types: [",
        "    types: [ (name: \"Added\", definition: \"0..1\"),",
    );
    user.waits_for("Reloaded").types("false\n").sees("cHeat, row 1, column 2: false").click("Save");

    user.click("Open Variables").click("mDoor, description");
    change_on_disk(&folder, "    variables: [", "    variables: [ (name: \"mNew\", kind: Term),");
    user.waits_for("mNew, kind").types("Lid\n").sees("mDoor, description: Lid").click("Save");

    user.click("Open mcRun").click("row 2, new mode");
    let first = "(from: [\"Idle\"]";
    change_on_disk(&folder, first, &format!("(event: \"never\", to: \"Idle\"), {first}"));
    user.waits_for("row 4, new mode").types("Heating\n").sees("row 3, new mode: Heating");
    user.sees("row 1, new mode: Idle");
}

#[test]
fn a_cell_that_a_reload_changes_is_not_left_under_the_next_key() {
    let folder = Folder::with_heater();
    let mut user = folder.open();
    user.click("row 2, column 1");
    change_on_disk(&folder, "mPower > 4000", "mPower > 45");
    user.waits_for("mPower > 45").types("x").sees("mPower > 45");
}

#[test]
fn a_recovery_copy_of_version_0_1_0_opens_whole() {
    let folder = Folder::with_heater();
    std::fs::create_dir(folder.path("recovery")).unwrap();
    folder.write("recovery/window-old.ron", include_str!("fixtures/recovery-0.1.0.ron"));
    folder.write("recovery/window-old.lock", "");
    let mut user = User::start(None, Some(folder.path("recovery")));
    user.click("Recover heater.ron");

    let mut expected = scr::spec::file::open(&folder.path("spec.ron")).unwrap().spec;
    let limit = expected.find(Section::Constants, "Limit").unwrap();
    expected.set_text(limit.field(scr::spec::Field::Value), "95");
    let typed = expected.push(scr::spec::Entry::blank(Section::Constants));
    expected.set_text(typed.name(), "Margi");
    assert_eq!(scr::spec::write(user.spec()), scr::spec::write(&expected));
    user.press("Ctrl+N").sees("not saved in heater.ron");
}
