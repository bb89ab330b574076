//! Clicks among keys, and keys that are not shortcuts.

use eframe::egui::{Event, Modifiers, ViewportCommand};

use crate::folder::Folder;
use crate::user::{User, click_at, keystroke, typing};

#[test]
fn a_click_on_another_cell_ends_the_typing_and_moves_there() {
    let mut user = User::start(None, None);
    user.click("New specification").types("Level").click_cell("Heading 1", "Heading Type");
    user.types("0..100").click_cell("Heading 1", "Heading Initial");
    user.sees("Level: Level").sees("Level, type: 0..100");
    user.click("Undo").sees("Level: Level").does_not_see("type: 0..100");
}

#[test]
fn headings_buttons_and_menus_end_the_typing_too() {
    let mut user = Folder::with_heater().open();
    user.click("row 1, column 1").types("@T(one)").click("Heading 3").press("Delete");
    user.sees("row 1, column 1: @T(one)").does_not_see("DURATION");
    user.click("@T(mTemp").types("@T(two)").click("Row").types("Tripped\n");
    user.sees("row 2, column 1: @T(two)").sees("row 3, modes: Tripped");
    user.click("@T(one)").types("@T(three)").right_click("@T(two)").click("Clear");
    user.sees("row 1, column 1: @T(three)").does_not_see("@T(two)");
    user.click("@T(three)").types("@T(four)").double_click("row 2, new mode").types("Out\n");
    user.sees("row 1, column 1: @T(four)").sees("row 2, new mode: Out");
}

#[test]
fn sorting_does_not_put_another_entry_under_the_next_key() {
    let mut user = Folder::with_heater().open();
    user.click("Open Variables").click("mStart, description").types("Button").click("Heading Name");
    user.types("x").sees("mStart, description: Button").does_not_see("description: x");
}

#[test]
fn a_click_waits_for_the_keys_before_it_and_the_keys_after_it_wait_too() {
    let mut user = Folder::with_heater().open();
    let other = click_at(user.click("row 1, column 1").find("row 3, new mode"));
    user.send(
        [typing("@T(mStart)\tIdle\n@F(mStart) WHEN true"), other, typing("Tripped\n")].concat(),
    );
    user.sees("row 1, column 1: @T(mStart)").sees("row 1, new mode: Idle");
    user.sees("row 2, column 1: @F(mStart) WHEN true").sees("row 3, new mode: Tripped");
}

#[test]
fn closing_the_window_waits_for_the_keys_before_it() {
    let mut user = Folder::with_heater().open();
    user.click("row 1, column 1").asks_to_close([keystroke("Down"), typing("never\n")].concat());
    user.sees("Unsaved changes").click("Cancel").sees("row 2, column 1: never");
}

#[test]
fn a_tables_own_fields_are_edited() {
    let folder = Folder::with_heater();
    let mut user = folder.open();
    user.click("Open cHeat").click("Add a description").types("Drives the element");
    user.click("Edit condition table requirements").types("R-7, R-8");
    user.click("Pick condition table mode class").picks("mcRun").sees("cHeat, row 1, modes: any");
    user.click("Edit condition table defines")
        .types("er\n")
        .settle()
        .sees("cHeater is not declared");
    user.click("Undo").click("Save").sees("Drives the element");
    let saved = folder.read("spec.ron");
    for field in ["mode_class: \"mcRun\"", "\"Drives the element\"", "[\"R-7\", \"R-8\"]"] {
        assert!(saved.contains(field), "{saved}");
    }
}

#[test]
fn a_search_hit_in_a_tables_description_opens_that_field() {
    let mut user = Folder::with_heater().open();
    user.click("Add a description").types("Sequencer\n").click("Open Types");
    user.press("Ctrl+F").types("sequencer\n").types("Steps\n").sees("mcRun, description: Steps");
    user.does_not_see("mcRun, mode class");
}

#[test]
fn ctrl_alt_with_a_character_types_it_and_is_no_shortcut() {
    let mut user = Folder::with_heater().open();
    let held = Modifiers { ctrl: true, command: true, alt: true, ..Modifiers::NONE };
    user.click("row 1, column 1").frame(keystroke("Ctrl+Alt+Q"));
    let mut commands = user.window.output().viewport_output.values().flat_map(|it| &it.commands);
    assert!(!commands.any(|command| *command == ViewportCommand::Close));
    user.types("@T(a");
    for key in ["Q", "2", "0", "N", "S", "Z", "A", "W"] {
        user.press(&format!("Ctrl+Alt+{key}"));
    }
    user.send([Event::ModifiersChanged(held), Event::Paste("clipboard".into())]);
    user.send([Event::ModifiersChanged(Modifiers::NONE)]).types(")\n");
    user.does_not_see("Unsaved changes").does_not_see("Saved").sees("row 1, column 1: @T(a)");
}

#[test]
fn a_number_typed_in_the_simulator_is_set_by_the_next_click_and_before_it() {
    let mut user = Folder::with_heater().open();
    user.click("Simulate").click("Set mTemp").press("Ctrl+A").types("90").click("Set mStart");
    user.click("Log")
        .sees("Step 1: mTemp = 90.0")
        .sees("Step 2: mStart = true")
        .sees("Step 2 of 2");
    user.click("Set mTemp").press("Ctrl+A").types("10").press("Escape").sees("Step 2 of 2");
}

#[test]
fn a_click_beside_a_form_keeps_what_was_typed() {
    let mut user = Folder::with_heater().open();
    user.click("Open Assertions").click("From a pattern…").types("cHeat AND NOT mStart");
    user.click("Open Types").click("Add").sees("aNew, formula: NOT (cHeat AND NOT mStart)");
}
