//! The panels for invariants, tests, mutants, comparison and conformance.

use crate::folder::Folder;
use crate::user::User;

#[test]
fn a_generated_invariant_becomes_an_assertion_with_one_click() {
    let mut user = User::with_sample("Cruise control");
    user.run_command("Mode invariants").click("Find invariants").settle();
    user.click("Assert CruiseControl = Off").press("F5").settle().sees("aInOff: proved");
}

#[test]
fn generated_tests_are_painted_replayed_and_written() {
    let folder = Folder::with_sample("safety_injection");
    let mut user = folder.open();
    user.run_command("Test generation").click("Generate tests").settle();
    user.opens_beside("mcPressure").sees("[covered]");
    user.click("Write to a folder…").types("suite\n");
    assert!(folder.read("suite/001.scenario").contains("expect "));
    user.click("test 1").sees("Start again").does_not_see("Step 0 of 0");
}

#[test]
fn a_surviving_mutant_shows_its_scenario() {
    let mut user = User::with_sample("Safety injection");
    user.run_command("Mutation analysis").click("Score the assertions").settle().sees("survived");
    user.click("Show").sees("Start again").does_not_see("Step 0 of 0");
}

#[test]
fn a_tidy_up_behaves_the_same_and_a_change_does_not() {
    let mut user = Folder::with_sample("safety_injection").open();
    user.run_command("Compare versions")
        .opens_beside("mcPressure")
        .click("mcPressure, row 1, column 1");
    user.types("@F(mWaterPres < Low)\n")
        .click("Compare with the saved file")
        .settle()
        .sees("the same");
    user.click("mcPressure, row 1, column 1").types("@T(mWaterPres > Low)\n").sees("Stale");
    user.click("Compare with the saved file").settle().click("Show the difference");
    user.click("Log").sees("mWaterPres = 900");
}

#[test]
fn a_program_that_does_not_speak_the_protocol_is_reported() {
    let mut user = User::with_sample("Safety injection");
    user.run_command("Conformance").click("Program").types(env!("CARGO_BIN_EXE_scr"));
    user.click("Arguments, one to a line").types("--version").click("Test the program").settle();
    user.sees(env!("CARGO_PKG_VERSION"));
}
