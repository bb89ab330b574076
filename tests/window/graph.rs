//! The dependency graph and the mode diagrams.

use crate::folder::Folder;
use crate::user::User;

#[test]
fn what_a_variable_depends_on_is_saved_as_a_specification() {
    let folder = Folder::with_sample("cruise_control");
    let mut user = folder.open();
    user.click("Open Dependency graph").click("Node SvcLight").click("What they depend on");
    user.sees("Node ActualMiles")
        .does_not_see("Node Throttle")
        .click("Save this part…")
        .types("part\n");
    let mut part = User::with_file(&folder.path("part.ron"));
    part.sees("Open SvcLight").does_not_see("Open Throttle").does_not_see(" error");
    part.press("F5").settle().sees("aServiceDue: proved");
}

#[test]
fn inputs_stand_left_of_outputs_and_a_double_click_opens_the_table() {
    let mut user = User::with_sample("Cruise control");
    let [input, mode, output] = ["Brake", "CruiseControl", "Throttle"]
        .map(|name| user.press("Ctrl+G").find(&format!("Node {name}")).x);
    assert!(input < mode && mode < output);
    user.double_click("Node Throttle").sees("Throttle, row 1, column 1");
}

#[test]
fn an_idle_graph_asks_for_no_frames() {
    let mut user = User::with_sample("Cruise control");
    user.click("Open Dependency graph").frame([]);
    let delays = user.window.output().viewport_output.values().map(|it| it.repaint_delay);
    assert_eq!(delays.min(), Some(std::time::Duration::MAX));
}

#[test]
fn a_mode_diagram_takes_the_simulator_to_a_mode() {
    let mut user = User::with_sample("Cruise control");
    user.click("Diagram").right_click("Node Override").click("Take me there").settle();
    user.sees("CruiseControl is Override");
}
