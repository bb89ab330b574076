//! Stepping by hand, and asking why.

use crate::folder::Folder;
use crate::user::User;

fn simulating(title: &str) -> User {
    let mut user = User::with_sample(title);
    user.click("Simulate").click("Log");
    user
}

fn cruising(title: &str) -> User {
    let mut user = simulating(title);
    user.click("Set IgnOn").click("Set EngRunning").click("const");
    user.sees("Step 3: CruiseControl = Cruise");
    user
}

#[test]
fn why_leads_from_the_violation_to_the_cell_that_lacks_the_brake() {
    let mut user = cruising("Cruise control with a brake fault");
    user.click("Set Brake").click("Step 4: aBrakeOverride violated");
    user.sees("aBrakeOverride is violated at step 4").sees("input at step 4");
    user.click("Explain Throttle = maintain").sees("Throttle, row 1, column 2");
    user.click("Why did Throttle not change?").sees("holds, and gives the same value");
    user.click("Why did CruiseControl not change?").sees("does not hold");
    user.click("The question before").sees("Why did Throttle not change at step 4?");
    user.click("The question before").sees("aBrakeOverride is violated at step 4");
    user.click("The question after").click("The question after").sees("does not hold");
    user.click("CruiseControl, row 6, column 1").sees("row 6, column 1: @T(Lever = off)");
}

#[test]
fn after_a_fix_the_scenario_reruns_and_shows_the_first_difference() {
    let mut user = cruising("Cruise control with a brake fault");
    user.click("Set Brake").click("Set SvcReset").sees("aBrakeOverride violated");
    user.double_click("CruiseControl, row 6, column 1").types(" OR @T(Brake)\n");
    user.sees("first differs at step 4")
        .sees("Step 4 of 5")
        .sees("Step 4: CruiseControl = Override");
    user.does_not_see("aBrakeOverride violated");
}

#[test]
fn a_new_input_in_the_past_keeps_the_old_future() {
    let mut user = cruising("Cruise control");
    user.press("F9 F9").sees("Step 1 of 3").click("Set Brake").sees("Step 2 of 2");
    user.click("Other branches (1)").click("3 steps, ending in Lever = const");
    user.sees("Step 3 of 3").sees("CruiseControl is Cruise").sees("Other branches (1)");
}

#[test]
fn take_me_there_raises_the_pressure_or_proves_that_it_cannot() {
    let mut user = simulating("Safety injection");
    user.click("Take me to…").types("mcPressure = High\n").settle();
    user.sees("mcPressure is High").sees("steps like this");
    user.click("Take me to…").press("End").types(" AND tOverridden\n").settle();
    user.sees("Proved: no scenario gets there");
}

#[test]
fn a_forbidden_input_names_its_assumption() {
    let mut user = simulating("Safety injection");
    user.click("Set mWaterPres")
        .press("Ctrl+A")
        .types("1000\n")
        .sees("SlowPressure")
        .sees("Step 0 of 0");
    user.click("Get there in several steps").settle().sees("mcPressure is Permitted");
}

#[test]
fn either_cell_of_an_overlap_can_be_taken() {
    let mut user = Folder::with_case("second_choice").open();
    user.press("F6")
        .click("Log")
        .click("Set mReset")
        .click("Set mFault")
        .sees("cDisplay is SeeOfficer");
    user.click("Take Blank").sees("cDisplay is Blank").sees("FailsShown violated");
}

#[test]
fn time_goes_to_the_next_timeout() {
    let mut user = cruising("Cruise control");
    user.click("To the next timeout").sees("Time 0.501 s").sees("Throttle is accel");
}

#[test]
fn random_steps_repeat_with_their_seed_and_stop_at_a_breakpoint() {
    let run = || {
        let mut user = simulating("Cruise control");
        user.click("More")
            .click("Random steps")
            .sees("with the seed 1")
            .sees("Step 20 of 20")
            .labels()
    };
    assert_eq!(run(), run());
    let mut user = simulating("Cruise control");
    user.click("Take me to…").types("CruiseControl = Override").click("More").click("Run until");
    user.sees("CruiseControl is Override");
}

#[test]
fn a_bad_scenario_line_keeps_the_steps_before_it() {
    let folder = Folder::with_sample("cruise_control");
    folder.write("run.scenario", "IgnOn = true\nBrake = true\nBreak = false\nIgnOn = false\n");
    let mut user = folder.open();
    user.run_command("Open scenario").types("run.scenario\n");
    user.sees("line 3").sees("Break").sees("Step 2 of 2");
}

#[test]
fn a_recorded_run_opens_at_its_first_disagreement() {
    let folder = Folder::with_sample("cruise_control");
    folder.write(
        "rig.csv",
        "time,IgnOn,Brake,Throttle\n0,true,false,off\n0,true,true,accel\n0,false,true,off\n",
    );
    let mut user = folder.open();
    user.run_command("Open scenario")
        .types("rig.csv\n")
        .sees("Why this value of Throttle at step 2?");
}

#[test]
fn an_expectation_is_saved_and_the_scenarios_paint_their_coverage() {
    let folder = Folder::with_sample("cruise_control");
    folder.write("wrong.scenario", "Brake = true\nexpect Throttle = accel\n");
    let mut user = folder.open();
    user.press("F6")
        .click("Set IgnOn")
        .right_click("CruiseControl is Inactive")
        .click("Expect this");
    user.click("Save scenario").types("start\n").click("Start again");
    assert_eq!(folder.read("start.scenario"), "IgnOn = true\nexpect CruiseControl = Inactive\n");
    user.run_command("Scenarios")
        .click("Run all scenarios")
        .settle()
        .sees("1 of 2 scenarios passed");
    user.sees("@T(IgnOn) [covered]").sees("@F(EngRunning) [not covered]");
}

#[test]
fn the_run_follows_a_renaming_and_a_mended_overlap() {
    let mut user = Folder::with_case("second_choice").open();
    user.press("F6").click("Set mReset").click("Set mFault").click("Take Blank");
    user.press("Ctrl+4").click("mFault: mFault").types("mBroken\n").settle();
    user.sees("Step 2 of 2").sees("cDisplay is Blank");
    user.click("cDisplay, type").types("{Dark, Wait, SeeOfficer}\n").settle();
    user.sees("Step 2 of 2").sees("cDisplay is Dark");
    user.run_command("cDisplay table").click("cDisplay, row 1, column 2").press("Delete").settle();
    user.sees("Step 2 of 2").sees("cDisplay is SeeOfficer");
}

#[test]
fn a_recorded_run_with_no_outputs_says_that_nothing_was_compared() {
    let folder = Folder::with_heater();
    folder.write("rig.csv", "time,mStart,cHeat\n0,false,\n10,true,\n");
    folder.open().run_command("Open scenario").types("rig.csv\n").sees("nothing was compared");
}

fn pumps() -> User {
    let mut user = Folder::with("tests/cases2/pumps.ron").open();
    user.press("F6");
    user
}

#[test]
fn members_stand_together_and_an_event_is_a_button() {
    let mut user = pumps();
    let rows = ["Inputs · Pump 2", "Send mStart[2]", "Set mTemp[2]", "Inputs · Pump 3"];
    assert!(rows.map(|it| user.find(it).y).is_sorted());
    user.click("Send mStart[2]").sees("mcPump[2] is Starting").sees("mcPump[1] is Off");
    user.click("Send mStart[2]").sees("Step 2 of 2").sees("mcPump[2] = Starting: 2 s left");
    user.click("mcPump[2] is Starting").sees("Lit for mcPump[2]").sees("since step 1");
    user.press("F9").sees("AND NOT tHot[p] [holds]");
    user.click("Lit for mcPump[2]").picks("mcPump[3]").does_not_see("[holds]");
}

#[test]
fn a_start_is_written_into_the_scenario_and_outlasts_a_restart_and_a_search() {
    let folder = Folder::with("tests/cases2/pumps.ron");
    folder.write("run.scenario", "# Warm\nstart pWarmUp = 3 s # slow\nmStart[1]\n");
    let mut user = folder.open();
    user.click("Scenario run passes").sees("Starting: 3 s left");
    user.click("Start pWarmUp").press("Ctrl+A").types("4 s\n").sees("Starting: 4 s left");
    user.click("Start mTemp[2]").press("Ctrl+A").types("95\n").sees("tHot[2] is true");
    user.click("Take me to…").types("mcPump[1] = On\n").settle().sees("mcPump[1] is On");
    user.press("Ctrl+S").click("Add the steps");
    let saved = folder.read("run.scenario");
    let heading = "# Warm\nstart pWarmUp = 4000 # slow\nstart mTemp[2] = 95\nmStart[1]\n";
    assert!(saved.starts_with(heading), "{saved}");
    user.click("Start again").sees("Step 0 of 0").sees("tHot[2] is true");
}

#[test]
fn a_start_that_an_assumption_forbids_is_refused() {
    let mut user = Folder::with("tests/cases2/sampled.ron").open();
    user.press("F6").click("Start mLevel").press("Ctrl+A").types("1.0\n");
    user.sees("No run starts with mLevel = 1.0").sees("NeverFull");
}

#[test]
fn why_goes_through_a_definition_a_last_and_an_ordered_table() {
    let mut user = Folder::with("tests/cases2/sampled.ron").open();
    user.press("F6").click("Set mLevel").press("Ctrl+A").types("0.5\n").click("Send mCycle");
    user.does_not_see("Timeline of LAST").click("tSample is 0.5").sees("tSample, value");
    user.click("Explain LAST(mCycle, mLevel, 0.0) = 0.5")
        .sees("mCycle occurs")
        .sees("mLevel = 0.5");
    user.click("Set mSet").click("Set mClear").click("Send mCycle");
    user.right_click("cLatched is false").click("Why did it not change?");
    user.sees("would hold, but an earlier cell comes first");
}

#[test]
fn an_edge_that_came_before_its_mode_is_said_to_be_spent() {
    let mut user = Folder::with_heater().open();
    user.press("F6").click("Set mTemp").press("Ctrl+A").types("90\n").click("Set mStart");
    user.click("Set mTemp").press("Ctrl+A").types("95\n");
    user.right_click("mcRun is Heating").click("Why did it not change?");
    user.sees("mTemp > Limit is already true since step 1, before this mode began");
}

#[test]
fn a_slider_moves_in_as_many_steps_as_the_assumptions_demand() {
    let mut user = simulating("Safety injection");
    let track = user.outline("Slide mWaterPres");
    user.drags(track.left_center().lerp(track.center(), 0.2), track.right_center());
    user.sees("mcPressure is High").sees("steps like this");
}

#[test]
fn scenarios_stand_in_the_outline_and_run_again_after_an_edit() {
    let folder = Folder::with_heater();
    folder.write("hot.scenario", "mStart = true\nmTemp = 75.0\nexpect cHeat\n");
    let mut user = folder.open();
    user.sees("Scenario hot passes").sees("No problems");
    user.click("Open Constants").click("Limit, value").types("70\n").settle();
    user.sees("1 failed scenario").does_not_see("No problems").click("Scenario hot fails");
    user.sees("Why this value of cHeat at step 2?");
}

#[test]
fn a_timeout_is_explained_by_the_reading_that_the_timer_reached() {
    let mut user = pumps();
    user.click("Send mStart[1]")
        .click("Wait")
        .click("To the next timeout")
        .click("mcPump[1] is On");
    user.sees("DURATION(mcPump[1] = Starting) reaches 2000");
}

#[test]
fn a_denial_is_struck_through_whole_when_it_blocks_a_row() {
    use scr::sim::cells::Truth;

    let mut user = Folder::with_station().open();
    let machine = scr::sim::Machine::new(user.settle().spec());
    let trace = scr::sim::scenario::run(&machine, "mTemp[1] = 100\nmStart[1]\n").trace;
    let row = trace.cell_verdicts(machine.variable("mcPump[1]").unwrap(), 2).remove(0);
    let text = user.spec().text(row.cell);
    let blocking = row.parts.iter().filter(|(_, truth)| *truth == Truth::False);
    assert_eq!(Vec::from_iter(blocking.map(|(span, _)| span.of(&text))), ["NOT tHot[p]"]);
}
