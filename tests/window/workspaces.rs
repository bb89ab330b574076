//! Workspaces, pages side by side, and the way back.

use eframe::egui::Event;

use crate::folder::Folder;
use crate::user::keystroke;

#[test]
fn each_workspace_keeps_its_page_and_back_retraces_the_way() {
    let mut user = Folder::with_heater().open();
    user.click("Open Constants").click("Open Variables").does_not_see("Limit, value");
    user.click("Verify").click("Mutants").click("Simulate").sees("Set mStart");
    user.click("Write").sees("mStart, kind").click("Verify").sees("Score the assertions");
    user.click("Back").sees("mStart, kind").click("Back").sees("Set mStart");
    user.click("Forward").sees("mStart, kind");
}

#[test]
fn the_keys_go_to_whichever_of_two_pages_was_clicked() {
    let mut user = Folder::with_heater().open();
    user.click("Open Constants").opens_beside("Variables");
    assert!(user.find("Limit, value").x < user.find("mStart, kind").x);
    user.click("Limit, value").types("70").click("mStart: mStart").types("mGo\n");
    user.sees("Limit, value: 70").sees("mGo: mGo");
    user.click("Close Constants").does_not_see("Limit, value").sees("mGo, kind");
}

#[test]
fn the_key_that_switches_the_workspace_types_nothing() {
    let mut user = Folder::with_station().open();
    let before = user.spec().clone();
    for digit in ["4", "1"] {
        let mut events = keystroke(&format!("Alt+{digit}"));
        events.insert(1, Event::Text(digit.into()));
        user.send(events);
    }
    assert!(*user.click("Open Overview").spec() == before);
}
