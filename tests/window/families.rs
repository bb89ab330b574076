//! Families and functions are written, completed, renamed and drawn as one entry.

use scr::spec::write;

use crate::folder::Folder;
use crate::user::User;

#[track_caller]
fn has(user: &User, text: &str) {
    let all = write(user.spec());
    assert!(all.contains(text), "`{text}` is not in {all}");
}

#[test]
fn a_keystroke_in_a_family_finds_its_own_mistakes_and_no_others() {
    let mut user = Folder::with_station().open();
    user.click("cLamp[p], row 1, column 1")
        .types("clamp(mTemp[p], 0, Trip[p]) < 0 OR NOT mLampTest");
    user.does_not_see("Unknown name").does_not_see("Gap").does_not_see("Overlap in");
    user.types(" AND NOT tHot[p]").sees("Gap in row 1");
    // Only the third pump trips so late.
    user.press("Ctrl+A")
        .types("NOT mLampTest AND (Trip[p] < 100 OR NOT mFlow[p])")
        .sees("cLamp[3]");
    user.types(" OR NOT mLampTest").does_not_see("Gap");
}

#[test]
fn a_keystroke_in_a_large_family_finds_what_is_wrong_at_either_end() {
    let folder = Folder::with_station();
    let text = folder.read("spec.ron").replace("1..3", "1..12").replace("0..3", "0..12");
    folder.write("spec.ron", text.replace("[90, 90, 105]", "90 + p"));
    let mut user = folder.open();
    user.click("cLamp[p], row 1, column 1")
        .types("NOT mLampTest OR mFlow[p - 1]")
        .sees("Wrong type");
    user.press("Ctrl+A")
        .types("NOT mLampTest AND (p < 12 OR NOT mFlow[p])")
        .sees("Gap in row 1")
        .sees("cLamp[12]");
    user.types(" OR NOT mLampTest AND mTemp[6] <= 150").does_not_see("Gap").does_not_see("Unknown");
}

#[test]
fn the_inspector_lists_the_families_that_a_family_reads() {
    let mut user = Folder::with_station().open();
    user.sees("Visit mStart").click("Visit tHot").sees("Visit Trip").sees("Visit HotIsOff");
}

#[test]
fn a_finding_is_listed_once_with_its_members() {
    let mut user = Folder::with_station().open();
    let lines = user.labels().into_iter().filter(|it| it.starts_with("Rows 2 and 3 overlap"));
    assert_eq!(lines.count(), 1);
    user.click("Details").sees("mcPump[1], mcPump[2], mcPump[3]");
}

#[test]
fn completion_knows_families_functions_indices_and_the_values_of_a_member() {
    let mut user = Folder::with_station().open();
    user.click("cLamp[p], row 1, column 2").types("cla\t(mTem\t");
    user.types(", 0, 9) > 0 AND mcPump[p] = Tri\t AND ANY(q: Pu\t, tHot[q])\n");
    // A unit of time is whole already, though names begin with it.
    user.click("mcPump[p], row 2, column 1")
        .types("@T(DURATION(Inmode) >= 4 s")
        .does_not_see("SUM");
    user.press("Escape");
    has(&user, "clamp(mTemp[p], 0, 9) > 0 AND mcPump[p] = Tripped AND ANY(q: Pump, tHot[q])");
}

#[test]
fn renaming_a_family_a_function_or_an_index_type_rewrites_each_use() {
    let mut user = Folder::with_station().open();
    user.right_click("Open mcPump").click("Rename…").types("mcUnit\n");
    user.click("Open Constants").click("clamp(x, low, high): ").types("limit(x, low, high)\n");
    user.click("Open Types").click("Pump: Pump").types("Unit\n").settle();
    for text in
        ["mcUnit[p: Unit]", "mode_class: \"mcUnit[p]\"", "limit(mTemp[1]", "ANY(p: Unit, mcUnit[p]"]
    {
        has(&user, text);
    }
    assert!(scr::sim::Machine::new(user.spec()).can_run());
}

#[test]
fn a_family_gets_one_table_by_the_modes_of_its_own_member() {
    let mut user = Folder::with_station().open();
    user.click("Open Variables")
        .click("Type to add")
        .types("cMotor[m: Pump]\tControlled\tBoolean\n");
    user.settle().click("Add its table…").click("Condition table, by the modes of mcPump[m]");
    user.sees("cMotor[m], row 4, modes: Tripped").settle().does_not_see("Undefined");
}

#[test]
fn a_table_follows_its_variable_into_a_family() {
    let mut user = Folder::with_heater().open();
    user.click("Open Variables").click("cHeat: cHeat").types("cHeat[h: 1..2]\n");
    has(&user, "defines: \"cHeat[h]\"");
}

#[test]
fn numbered_entries_become_a_family_in_one_step() {
    let mut user = Folder::with("tests/window/fixtures/presses.ron").open();
    let before = user.spec().clone();
    user.right_click("Open mcPress2").click("Turn into a family");
    user.sees("cLamp differ in more than numbers").click("Close").sees("mcPress[n], row 1");
    assert!(*user.does_not_see("Open mcPress2").click("Undo").spec() == before);
    user.right_click("Open cLamp1").click("Turn into a family").sees("No family was made");
}

#[test]
fn the_diagram_of_a_family_adds_one_row_for_all_its_members() {
    let mut user = Folder::with_station().open();
    user.click("Diagram").sees("From On: mStop[p]");
    user.drags(user.find("Node Starting"), user.find("Node Off")).types("mStop[p]\n");
    has(&user, "(from: [\"Starting\"], event: \"mStop[p]\", to: \"Off\")");
    user.sees("From Starting: mStop[p]");
}

#[test]
fn a_family_is_one_node_of_the_graph_until_it_is_opened() {
    let mut user = Folder::with_station().open();
    user.click("Open Dependency graph").does_not_see("Node tHot[2]").double_click("Node tHot[");
    user.right_click("Node tHot[2]").click("Fold its family").does_not_see("Node tHot[2]");
}
