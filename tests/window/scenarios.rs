//! Scenarios are documents: kept as typed, saved, asked about and recovered.

use crate::folder::Folder;
use crate::user::User;

const TYPED: &str = "# Start it\nmStart  =  true   # the button\n\nexpect cHeat\nmTemp = ";

fn typing_a_scenario(mut user: User) -> User {
    user.run_command("Scenarios").click("One input to a line").types(TYPED);
    user
}

fn with_scenario(text: &str) -> (Folder, User) {
    let folder = Folder::with_heater();
    folder.write("run.scenario", text);
    let mut user = folder.open();
    user.run_command("Open scenario").types("run.scenario\n");
    (folder, user)
}

#[test]
fn a_typed_scenario_is_saved_as_typed() {
    let folder = Folder::with_heater();
    let mut user = typing_a_scenario(folder.open());
    user.press("Ctrl+S").types("first\n");
    assert_eq!(folder.read("first.scenario"), TYPED);
    user.click("One input to a line").press("Ctrl+End").types("90.0").press("Ctrl+S");
    assert_eq!(folder.read("first.scenario"), format!("{TYPED}90.0"));
    user.click("Run").click("Save scenario…").types("second\n");
    assert_eq!(folder.read("second.scenario"), format!("{TYPED}90.0"));
}

#[test]
fn an_empty_scenario_is_not_written_and_none_replaces_the_specification() {
    let folder = Folder::with_heater();
    let before = folder.read("spec.ron");
    let mut user = folder.open();
    user.click("Simulate").click("Save scenario").sees("The scenario is empty");
    user.click("Set mStart").click("Save scenario").types("spec.ron\n").click("Replace");
    user.sees("That did not work");
    assert_eq!(folder.read("spec.ron"), before);
}

#[test]
fn quitting_asks_about_a_typed_scenario_even_behind_another_run() {
    let folder = Folder::with_heater();
    let mut user = typing_a_scenario(folder.open());
    user.press("Ctrl+Q").sees("not saved in Untitled scenario").click("Cancel");
    user.click("Simulate").click("Start again").click("Set mStart").asks_to_close([]);
    user.click("Save changes").types("kept\n");
    assert_eq!(folder.read("kept.scenario"), TYPED);
}

#[test]
fn a_run_that_was_only_stepped_through_is_not_asked_about() {
    let mut user = Folder::with_heater().open();
    user.click("Simulate").click("Set mStart").press("Ctrl+N").does_not_see("Unsaved changes");
    user.does_not_see("Open mcRun");
}

#[test]
fn a_typed_scenario_is_recovered_after_a_crash() {
    let folder = Folder::with_heater();
    let mut user = typing_a_scenario(folder.open_with_recovery());
    user.wait_until("the copy", |_| folder.recovery_copies().contains("mTemp = \""));
    folder.after_crash().click("Recover spec.ron").settle().press("Ctrl+S").types("back\n");
    assert_eq!(folder.read("back.scenario"), TYPED);
}

#[test]
fn extending_a_scenario_keeps_its_comments_and_the_lines_after_a_refused_one() {
    let opening = "# Why\nmTemp = 30.0  # warm\n";
    let rest = "\n# Needs the start first\nmStart = false\nexpect NOT mStart # done\n";
    let (folder, mut user) = with_scenario(&format!("{opening}{rest}"));
    user.sees("stops at line 5")
        .click("Set mStart")
        .sees("Step 2 of 3")
        .press("Ctrl+S")
        .click("Add the steps");
    assert_eq!(folder.read("run.scenario"), format!("{opening}mStart = true\n{rest}"));
}

#[test]
fn an_expectation_goes_in_at_its_step_even_within_a_line_of_time() {
    let (folder, mut user) = with_scenario("mStart = true # go\ntime += 5000 # long\n# End\n");
    user.sees("Step 3 of 3").click("Step back").right_click("mcRun is Idle").click("Expect this");
    user.click("Step back").right_click("cHeat is true").click("Expect this").click("Save");
    assert_eq!(
        folder.read("run.scenario"),
        "mStart = true # go\nexpect cHeat = true\ntime += 2000\nexpect mcRun = Idle\n\
         time += 3000\n# long\n# End\n"
    );
}

#[test]
fn another_input_in_the_past_leaves_the_file_whole() {
    let text = "# Why\nmStart = true\n# Then\nmTemp = 90.0\n";
    let (folder, mut user) = with_scenario(text);
    user.click("Step back").click("Set mStart").click("Save");
    assert_eq!(folder.read("run.scenario"), text);
    user.click("Save scenario").types("fork\n");
    assert_eq!(folder.read("fork.scenario"), "# Why\nmStart = true\nmStart = false\n");
    user.click("Other branches (1)").click("run.scenario, 2 steps").sees("mcRun is Tripped");
}

#[test]
fn take_me_there_goes_on_from_the_scenario_as_written() {
    let (folder, mut user) = with_scenario("mStart = true # go\n");
    user.click("Take me to…")
        .types("mcRun = Tripped\n")
        .settle()
        .click("Save")
        .click("Add the steps");
    let saved = folder.read("run.scenario");
    assert!(saved.starts_with("mStart = true # go\n") && saved.lines().count() == 2, "{saved}");
}

#[test]
fn a_scenario_that_has_changed_on_disk_is_not_overwritten_unasked() {
    let (folder, mut user) = with_scenario("mTemp = 30.0\n");
    folder.write("run.scenario", "# theirs\n");
    user.click("Set mStart").click("Save").sees("Saving would overwrite");
    assert_eq!(folder.read("run.scenario"), "# theirs\n");
}

const SAVED: &str = "# mStart is the button\r\nmStart = true\r\nexpect mcRun = Heating # on\r\n";

fn renaming_beside_scenarios() -> (Folder, User) {
    let folder = Folder::with_heater();
    folder.write("run.scenario", SAVED);
    folder.write("other.scenario", "mTemp = 30.0\n");
    let mut user = folder.open();
    user.click("Open Variables").click("mStart: mStart").types("mGo\n");
    user.click("Open mcRun").click("row 1, new mode").press("Ctrl+R").types("Warming\n");
    user.settle().sees("Old names in 1 saved scenario");
    (folder, user)
}

#[test]
fn a_renaming_offers_to_rewrite_the_saved_scenarios() {
    let (folder, mut user) = renaming_beside_scenarios();
    user.click("Save and rewrite…").sees("run.scenario").does_not_see("other.scenario");
    assert_eq!(folder.read("run.scenario"), SAVED);
    user.click("Rewrite them").settle().does_not_see("Old names");
    assert_eq!(
        folder.read("run.scenario"),
        "# mStart is the button\r\nmGo = true\r\nexpect mcRun = Warming # on\r\n"
    );
    user.run_command("Scenarios").click("Run all scenarios").settle().sees("2 of 2 scenarios");
}

#[test]
fn the_offer_can_be_put_off_declined_or_undone() {
    let (folder, mut user) = renaming_beside_scenarios();
    user.press("Ctrl+S").click("Cancel").settle().sees("Old names");
    user.press("Ctrl+S").click("Leave them as they are").settle().does_not_see("Old names");
    assert_eq!(folder.read("run.scenario"), SAVED);
    renaming_beside_scenarios().1.press("Ctrl+Z Ctrl+Z").settle().does_not_see("Old names");
}

#[test]
fn an_open_scenario_follows_a_renaming_and_is_saved_with_the_rest() {
    let (folder, mut user) = with_scenario("mStart = true # go\n");
    user.press("Ctrl+4").click("mStart: mStart").types("mGo\n").settle();
    user.sees("With the new names").press("Ctrl+S").click("Rewrite them").press("Ctrl+N");
    user.does_not_see("Unsaved changes");
    assert_eq!(folder.read("run.scenario"), "mGo = true # go\n");
}

#[test]
fn steps_that_were_only_tried_out_are_not_saved_unasked() {
    let folder = Folder::with_heater();
    folder.write("run.scenario", "mStart = true\n");
    let mut user = folder.open();
    user.click("Scenario run").click("Set mStart").click("Write").sees("run.scenario · edited");
    user.press("Ctrl+S").click("Leave the file as it is").sees("spec.ron · saved");
    assert_eq!(folder.read("run.scenario"), "mStart = true\n");
    user.settle().click("Scenario run").click("Set mStart").press("Ctrl+S").click("Add the steps");
    assert_eq!(folder.read("run.scenario"), "mStart = true\nmStart = false\n");
}
