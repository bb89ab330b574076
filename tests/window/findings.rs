//! Reading findings, mending them with a click, and accepting them.

use crate::folder::Folder;

#[test]
fn an_overlap_is_told_whole_and_one_row_is_made_to_win() {
    let mut user = Folder::with_station().open();
    user.sees("Rows 2 and 3 overlap").click("Details").sees("Exactly when:").sees("For example:");
    user.click("Let row 3 win").settle().does_not_see("overlap");
    user.click("Simulate").click("Send mStart[1]").click("To the next timeout");
    user.sees("mcPump[1] is Tripped");
}

#[test]
fn a_gap_is_told_whole_and_becomes_a_column() {
    let mut user = Folder::with_heater().open();
    user.click("Open cHeat").click("cHeat, row 1, column 2").types("mcRun = Idle\n").settle();
    user.sees("Gap in row 1").click("Add this as a column").types("false\n").settle();
    user.sees("cHeat, row 1, column 3: mcRun != Heating AND mcRun != Idle").sees("No problems");
}

#[test]
fn a_row_that_can_miss_its_event_shows_how() {
    let mut user = Folder::with_heater().open();
    user.click("mcRun, row 2, column 1");
    user.sees("Row 2 can be missed").click("Show me");
    user.sees("Step 2 of 2").sees("mcRun is Heating");
}

#[test]
fn a_vacuous_proof_is_accepted_with_a_reason_and_only_while_that_stands() {
    let folder = Folder::with_heater();
    let mut user = folder.open();
    user.press("Ctrl+6").click("NotHot, formula").types("mcRun = Tripped AND cHeat => mStart\n");
    user.click("Verify").settle().sees("NotHot: vacuous").click("Accept, with a reason…");
    user.types("\n").sees("Why this is as it should be").types("For a later model\n").settle();
    user.sees("NotHot: accepted").sees("For a later model").sees("1 accepted as vacuous");
    user.sees("No problems").press("Ctrl+S");
    assert!(
        folder
            .read("spec.ron")
            .contains(r#"(kind: "vacuous", subject: "NotHot", reason: "For a later model")"#)
    );
    user.click("Options").click("Verify after each edit").press("Escape Ctrl+Z").settle();
    user.sees("NotHot: stale").does_not_see("No problems");
}

#[test]
fn a_guard_on_the_last_of_two_events_is_noted_and_extended() {
    let mut user = Folder::with_heater().open();
    user.click("mcRun, row 1, column 1").types("@T(mStart) or @T(mPower > 0) when mDoor = Off\n");
    user.settle().press("Up").sees("The guard is only for @T(mPower > 0)").click("Details");
    user.click("Change to (@T(mStart) or @T(mPower > 0))")
        .settle()
        .does_not_see("The guard is only");
    user.sees("(@T(mStart) or @T(mPower > 0)) when mDoor = Off");
}

#[test]
fn a_wrong_spelling_comes_with_the_right_one() {
    let mut user = Folder::with_heater().open();
    user.click("mcRun, row 3, column 1").types("@T(DURATION(Inmode) >= 5 seconds)\n");
    user.click("Change to s").sees("@T(DURATION(Inmode) >= 5 s)");
    user.click("Open Assertions").click("NotHot, formula").types("cHeat implies mStart\n");
    user.click("Change to =>").sees("cHeat => mStart");
    user.click("Open Variables").click("Type to add").types("CO[1..2]").sees("i: 1..3");
    user.press("Ctrl+A").types("Air flow\n").click("Change to Air_flow").sees("Air_flow: Air_flow");
}
