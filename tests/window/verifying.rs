//! Findings, verdicts and their traces.

use crate::folder::Folder;
use crate::user::User;

/// Section 3.4 of Heitmeyer, Kirby and Labaw's 1997 paper on the SCR toolset.
#[test]
fn the_brake_fault_is_found_replayed_mended_and_saved() {
    let folder = Folder::with_sample("cruise_control");
    let path = folder.path("mended.ron");
    let mut user = User::with_sample("Cruise control with a brake fault");
    user.click("Verify all").settle().sees("aBrakeOverride: violated");
    user.click("Replay aBrakeOverride")
        .sees("Step 4 of 4")
        .click("Log")
        .sees("Step 4: aBrakeOverride violated");

    user.click(": Throttle = maintain").sees("Throttle, row 1, modes: Cruise [current mode]");
    let lit = |user: &User, table: &str| {
        user.labels()
            .into_iter()
            .filter(|it| it.starts_with(table) && it.ends_with("[holds]"))
            .collect::<Vec<_>>()
    };
    assert!(
        matches!(&lit(&user, "Throttle")[..], [cell] if cell.starts_with("Throttle, row 1, column 2"))
    );
    let entering = user.labels().into_iter().find(|it| it.ends_with(": CruiseControl = Cruise"));
    user.click(&entering.unwrap());
    assert!(
        matches!(&lit(&user, "Cruise")[..], [cell] if cell.starts_with("CruiseControl, row 3"))
    );

    user.double_click("CruiseControl, row 6, column 1").types(" OR @T(Brake)\n");
    user.click("Verify all").settle().sees("aBrakeOverride: proved").does_not_see(": violated");
    user.press("Ctrl+S").types(&format!("{}\n", path.display()));
    User::with_file(&path).sees("@T(Lever = off) OR @T(Brake)");
}

#[test]
fn an_overlap_lights_both_rows_and_its_example_can_be_replayed() {
    let mut user = Folder::with_case("cruise_overlap").open();
    let lit = user.labels().into_iter().filter(|label| label.ends_with("[overlap]"));
    assert_eq!(lit.count(), 2);
    user.click("Details")
        .sees("For example:")
        .click("Show me")
        .sees("The table of CruiseControl overlaps here");
}

#[test]
fn a_gap_a_cycle_and_an_orphan_are_each_shown() {
    Folder::with_case("cruise_gap")
        .open()
        .click("Open Throttle")
        .sees("[gap]")
        .click("Details")
        .sees("For example:");
    Folder::with_case("cruise_cycle")
        .open()
        .click("Open Dependency graph")
        .sees("Cycle: ")
        .sees("Node Throttle");
    Folder::with_case("cruise_orphan")
        .open()
        .click("Open Dependency graph")
        .run_command("Problems")
        .sees("Unused")
        .sees("(unused)");
}

#[test]
fn only_the_verdicts_that_an_edit_can_affect_go_stale() {
    let mut user = User::with_sample("Cruise control");
    user.click("Verify").click("Options").click("Verify after each edit").press("Escape");
    user.opens_beside("SvcLight").click("SvcLight, row 1, column 1");
    user.types("@T(SvcMiles = ServiceSoon)\n").settle();
    user.sees("aServiceDue: stale, was proved").sees("aBrakeOverride: proved");
    user.press("Ctrl+Z").settle().sees("aServiceDue: proved");
}

#[test]
fn verifying_on_every_edit_needs_no_click() {
    let mut user = User::with_sample("Cruise control");
    user.run_command("Verdicts").sees("aOff: proved");
    user.opens_beside("CruiseControl")
        .click("CruiseControl, row 4, column 1")
        .types("never\n")
        .settle()
        .sees("aOff: violated");
}

#[test]
fn stop_ends_a_search_that_would_not_finish() {
    let mut user = User::with_sample("Cruise control");
    user.run_command("Verdicts").click("Options").click("Verify after each edit").click("explicit");
    user.press("Escape").opens_beside("SvcLight").click("SvcLight, row 1, column 1");
    user.types("@T(SvcMiles = ServiceSoon)\n").settle().click("Run verification");
    user.click("Stop").settle().sees("aServiceDue: unknown").sees("Run verification");
}

#[test]
fn a_trace_is_saved_as_a_scenario() {
    let folder = Folder::with_case("second_choice");
    folder.open().press("F5").settle().click("Keep as a scenario").types("trace\n");
    assert!(folder.read("trace.scenario").contains("mFault = true"));
}

#[test]
fn every_pattern_writes_an_assertion_with_the_right_verdict() {
    let mut user = User::with_sample("Pacemaker");
    user.press("Ctrl+N Ctrl+P").types("Overview\n").press("Down Down").types("s\n");
    user.press("Ctrl+4").types("Key\tMonitored\tBoolean\tfalse\nLamp\tControlled\tBoolean\n");
    user.press("Ctrl+T").types("Plain\nKey\n");
    for (pattern, blanks, verdict) in [
        ("Never", "Lamp AND NOT Key", "proved"),
        ("Always", "Lamp", "violated"),
        ("Only when", "Lamp\tKey", "proved"),
        ("Responds", "Key\tNOT Lamp", "violated"),
        ("Within, while asked", "Key\tLamp\t5", "proved"),
        ("Within, while asked", "Key\tNOT Lamp\t5", "violated"),
        ("Can reach", "Lamp", "proved"),
        ("Can always return to", "NOT Lamp", "proved"),
    ] {
        user.run_command("New assertion").click(pattern);
        user.types(&format!("{blanks}\tClaim\n")).press("F5").settle();
        user.sees(&format!("Claim: {verdict}")).press("Ctrl+Z");
    }
}

#[test]
fn a_response_that_fails_replays_as_a_loop() {
    let mut user = User::with_sample("Flash memory block");
    user.click("Open Assumptions");
    let fair = user.labels().into_iter().filter(|label| label.ends_with(", kind: Fairness"));
    for label in fair.collect::<Vec<_>>() {
        user.click(&label.replace("kind: Fairness", "enabled"));
    }
    user.press("F5").settle().press("Shift+F5").click("Log").sees("the loop starts here");
    user.sees("the answer never comes").sees("violated assertion");
}

#[test]
fn a_pattern_with_a_mistake_is_not_added() {
    let mut user = User::with_sample("Pacemaker");
    let before = user.spec().clone();
    user.run_command("New assertion").types("cPulze\n").sees("cPulze is not declared");
    assert!(*user.spec() == before);
}

#[test]
fn one_violated_member_is_not_hidden_by_the_proved_ones() {
    for culprit in 1..=3 {
        let folder = Folder::with("tests/cases2/pumps.ron");
        let claim =
            format!("(name: \"Cool[p: Pump]\", formula: \"p != {culprit} OR NOT tHot[p]\"),");
        let text =
            folder.read("spec.ron").replace("assertions: [", &format!("assertions: [{claim}"));
        folder.write("spec.ron", text);
        let mut user = folder.open();
        user.click("Verify").sees("Cool: violated, 1 of 3").sees("HoldsStarts: proved, 3 of 3");
        user.sees("3 violated").click(&format!("Replay Cool[{culprit}]"));
        user.sees(&format!("Cool[{culprit}] is violated"));
    }
}

#[test]
fn failures_come_first_and_the_grid_sorts_and_filters() {
    let mut user = Folder::with("tests/cases2/pumps.ron").open();
    let is_above = |user: &User, a, b| user.find(a).y < user.find(b).y;
    user.click("Verify");
    assert!(is_above(&user, "FailsSameTrip: violated", "HoldsAtMostTwo: proved"));
    user.click("Sort by Name").click("Sort by Name");
    assert!(is_above(&user, "HoldsClamp: proved", "FailsSameTrip: violated"));
    user.click("Need attention 2").does_not_see("HoldsClamp: ").sees("FailsSameTrip: ");
    user.click("All 6")
        .click("Filter")
        .types("clamp")
        .sees("HoldsClamp: ")
        .does_not_see("FailsSameTrip: ");
}

#[test]
fn a_counterexample_is_told_before_it_is_replayed() {
    let mut user = User::with_sample("Cruise control with a brake fault");
    user.click("Verify").click("aBrakeOverride: violated").waits_for("Brake = true");
    user.sees("CruiseControl goes from Inactive to Cruise").sees("Throttle, row 1, column 2");
}

#[test]
fn a_missed_deadline_is_named_however_long_the_wait() {
    let folder = Folder::with_heater();
    let late = r#"kind: Response, formula: "cHeat LEADS TO NOT cHeat WITHIN 200")"#;
    folder.write(
        "spec.ron",
        folder.read("spec.ron").replace(r#"formula: "mcRun = Tripped => NOT cHeat")"#, late),
    );
    folder.write("late.scenario", "time += 100\nmStart = true\ntime += 1500\n");
    let mut user = folder.open();
    user.click("Verify")
        .waits_for("the answer was due at")
        .click("Keep as a scenario")
        .press("Enter");
    assert!(folder.read("NotHot.scenario").contains("mStart = true"));
    user.settle().click("Scenario late").sees("the answer was due at 300 ms");
    user.sees("[holds]").click("Write").does_not_see("[holds]").does_not_see("[current mode]");
}

#[test]
fn a_temporal_claim_gets_a_verdict_and_any_engine_can_be_chosen() {
    let mut user = Folder::with_heater().open();
    user.press("Ctrl+6")
        .click("Type to add")
        .types("Cools\tTemporal\tALWAYS (cHeat => EVENTUALLY NOT cHeat)\n");
    user.types("Heats\tTemporal\tALWAYS EVENTUALLY cHeat\n").click("Verify").settle();
    user.sees("Cools: proved").sees("Heats: violated").waits_for("endless run breaks the claim");
    user.click("Options").click("backward").press("Escape").click("Run verification").settle();
    user.sees("NotHot: proved").click("Replay Heats").sees("Start again");
}
