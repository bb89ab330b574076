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

#[test]
fn a_selected_variable_lights_all_that_leads_to_it_and_from_it() {
    let mut user = User::with_sample("Cruise control");
    user.press("Ctrl+G").does_not_see("[faded]").click("Node CruiseControl");
    user.sees("Node ActualMiles [faded]")
        .does_not_see("Node SvcLight [faded]")
        .does_not_see("Node Brake [faded]")
        .does_not_see("Node Throttle [faded]");
}

#[test]
fn a_node_is_dragged_and_the_others_stay() {
    let mut user = User::with_sample("Cruise control");
    let [brake, lever] = ["Node Brake", "Node Lever"].map(|it| user.press("Ctrl+G").find(it));
    user.drags(brake, brake + eframe::egui::vec2(60.0, 0.0));
    assert!(user.find("Node Brake").x > brake.x + 40.0 && user.find("Node Lever") == lever);
}

#[test]
fn a_section_folds_into_one_node_and_opens_again() {
    let mut user = Folder::with_heater().open();
    for name in ["mcRun", "cHeat"] {
        user.right_click(&format!("Open {name}")).click("Move to a section…").types("Core\n");
    }
    user.press("Ctrl+G").click("Fold sections").sees("Node Core").does_not_see("Node cHeat");
    user.double_click("Node Core").sees("Node cHeat").sees("Node mcRun");
}

#[test]
fn a_mode_diagram_flows_down_with_no_label_over_another() {
    let mut user = User::with_sample("Cruise control");
    user.click("Diagram").sees("From any other mode: @F(IgnOn)");
    assert!(user.find("Node Off").y < user.find("Node Cruise").y);
    let mut labels = user.labels();
    labels.retain(|label| label.starts_with("From ") || label.starts_with("Node "));
    assert!(labels.len() > 10);
    for (index, a) in labels.iter().enumerate() {
        for b in &labels[..index] {
            assert!(!user.outline(a).intersects(user.outline(b)), "{a} lies over {b}");
        }
    }
}

#[test]
fn dragging_from_one_mode_to_another_adds_a_row_unless_it_is_given_up() {
    let mut user = Folder::with_heater().open();
    let before = user.spec().clone();
    let join = |user: &mut User| _ = user.drags(user.find("Node Tripped"), user.find("Node Idle"));
    join(user.click("Diagram"));
    assert!(*user.sees("Tripped → Idle").press("Escape").spec() == before);
    join(&mut user);
    user.types("@F(mStart)\n").click("From Idle: @T(mStart)").click("Delete this row");
    user.click("Table").sees("row 3, modes: Tripped").sees("row 3, column 1: @F(mStart)");
    user.sees("row 3, new mode: Idle").does_not_see("WHEN mDoor");
}
