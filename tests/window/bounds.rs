//! Asking for the most and the longest.

use crate::folder::Folder;

#[test]
fn the_inspector_asks_for_the_most_of_a_number_and_the_longest_in_a_mode() {
    let mut user = Folder::with_station().open();
    user.click("Open Tank").click("What is the most?").settle();
    user.sees("The least: 0").sees("The most: 2").click("Replay the most").sees("cRunning is 2");
    user.click("Write").click("Open Pumps").click("Open Pumps").click("Open mcPump");
    user.click("What is the longest?")
        .click("stays Starting")
        .settle()
        .sees("The longest: 3000 ms");
}

#[test]
fn the_simulator_asks_about_a_value_and_a_timer() {
    let mut user = Folder::with_heater().open();
    user.click("Simulate").right_click("mcRun is Idle").click("stays Idle").settle();
    user.sees("The longest: no limit").click("Simulate").click("Set mStart");
    user.right_click("mcRun = Heating: 2").click("What is the longest?").settle();
    user.sees("The longest: 2000 ms").click("Replay the longest").sees("Time 2.000 s");
}

#[test]
fn the_palette_asks_about_any_expression() {
    let mut user = Folder::with_heater().open();
    user.run_command("what is the most").types("mTemp + 0.5\n").settle();
    user.sees("The least: -39.5").sees("The most: 150.5");
    user.press("Ctrl+A").types("mDoor").click("Find its bounds").settle();
    user.sees("a number or a clock").does_not_see("The most:");
    user.click("A number or a clock")
        .press("Ctrl+A")
        .types("mPower\n")
        .settle()
        .sees("The most: 5000 mW");
    user.click("Write").click("mcRun, row 1, column 1").types("@T(mStart)\n");
    user.click("Verify").sees("Stale");
}
