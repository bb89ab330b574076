//! The status line is green only if everything is current and proved.

use crate::folder::Folder;

const GREEN: &str = "No problems";

#[test]
fn unverified_violated_and_stale_assertions_are_never_green() {
    let mut user = Folder::with_heater().open();
    user.sees("No problems, 1 proved");
    user.click("Verify").click("Options").click("Verify after each edit").press("Escape");
    user.click("Open cHeat").click("cHeat, row 1, column 1").types("mcRun != Idle");
    user.does_not_see(GREEN).press("Enter").settle().sees("1 stale").does_not_see(GREEN);
    user.click("Verify all").settle().sees("1 violated assertion").does_not_see(GREEN);
    user.click("Write").click("cHeat, row 1, column 1").types("NOT mcRun = Idle\n").settle();
    user.click("Open Constants").click("Limit, value").types("70\n").settle();
    user.sees("1 violated before the last edits").does_not_see(GREEN);
    user.click("Open Assertions").click("Type to add").types("Fresh\t\ttrue\n").settle();
    user.sees("1 not verified").does_not_see(GREEN);
}

#[test]
fn a_vacuous_proof_is_not_green_and_a_disabled_assertion_is_not_counted() {
    let mut user = Folder::with_heater().open();
    user.click("Open Assertions").click("NotHot, formula");
    user.types("mcRun = Idle AND cHeat => mStart\n").click("Verify all").settle();
    user.sees("1 with a doubtful proof").does_not_see(GREEN);
    user.click("Write").click("NotHot, enabled").settle().sees(GREEN).does_not_see("1 proved");
}
