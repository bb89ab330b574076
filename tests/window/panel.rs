//! Making a front panel, and working it.

use eframe::egui::vec2;
use scr::spec::{Widget, WidgetKind};

use crate::folder::Folder;
use crate::user::User;

fn editing(folder: &Folder) -> User {
    let mut user = folder.open();
    user.click("Simulate").click("Panel").click("Make a front panel");
    user
}

fn add(user: &mut User, kind: &str, variable: &str) {
    user.click(&format!("Add a {kind}")).types(&format!("{variable}\n"));
}

fn widgets(user: &User) -> Vec<Widget> {
    user.spec().widgets().map(|(_, widget)| widget.clone()).collect()
}

#[test]
fn a_panel_is_made_saved_and_worked() {
    let folder = Folder::with("tests/cases2/pumps.ron");
    let mut user = editing(&folder);
    add(&mut user, "button", "mStart[2]");
    user.click("Edit label").types("Begin\n");
    add(&mut user, "lamp", "mcPump[2] != Off");
    add(&mut user, "slider", "mTemp[2]");
    add(&mut user, "gauge", "cRunning");
    add(&mut user, "text", "mcPump[2]");
    user.click("Move Button Begin").sees("Step 0 of 0").click("Done").press("Ctrl+S");

    let mut user = folder.open();
    user.run_command("Front panel").sees("mcPump[2] != Off is dark").click("Begin");
    user.sees("mcPump[2] != Off is lit").sees("cRunning shows 1");
    user.click("To the next timeout").sees("mcPump[2] shows On");
    let track = user.outline("mTemp[2]");
    user.drags(track.center(), track.right_center()).sees("mcPump[2] shows Off");
}

#[test]
fn a_button_holds_a_boolean_down_and_a_switch_has_a_position_for_each_value() {
    let mut user = editing(&Folder::with_heater());
    add(&mut user, "button", "mStart");
    user.click("Edit label").types("Hold\n");
    add(&mut user, "switch", "mDoor");
    add(&mut user, "button", "mPower = 4500");
    add(&mut user, "text", "mcRun");
    user.click("Done").click("mDoor: On").click("Hold").sees("Step 3 of 3");
    user.sees("mcRun shows Idle").click("mDoor: Off").click("Hold").sees("mcRun shows Heating");
    user.click("mPower = 4500").sees("mcRun shows Tripped");
}

#[test]
fn moving_resizing_and_deleting_are_each_one_undo() {
    let mut user = editing(&Folder::with_heater());
    add(&mut user, "lamp", "cHeat");
    let placed = widgets(&user);
    let lamp = user.outline("Move Lamp cHeat");
    let scale = lamp.width() / 96.0;
    user.drags(lamp.center(), lamp.center() + vec2(160.0, 80.0) * scale);
    let corner = user.find("Resize Lamp cHeat");
    user.drags(corner, corner + vec2(32.0, 24.0) * scale).press("Right");
    assert!(
        matches!(
            &widgets(&user)[..],
            [Widget { kind: WidgetKind::Lamp, at: (184, 96), size: (128, 80), .. }]
        ),
        "{:?}",
        widgets(&user)
    );
    user.press("Delete").does_not_see("Move Lamp");
    user.press("Ctrl+Z Ctrl+Z Ctrl+Z Ctrl+Z").sees("Move Lamp cHeat");
    assert_eq!(widgets(&user), placed);
}

#[test]
fn a_widget_follows_a_renaming_and_says_what_is_wrong_with_it() {
    let mut user = editing(&Folder::with_heater());
    add(&mut user, "switch", "mStart");
    add(&mut user, "slider", "cHeat");
    add(&mut user, "lamp", "DURATION(cHeat) > 5");
    user.click("Done").sees("cHeat: a slider sets an input").sees("no table keeps this clock");
    user.settle().click("2 warnings").click("Unbound widget").sees("Edit label");
    user.click("Write").click("Open Variables").click("mStart: mStart").types("mGo\n").settle();
    assert_eq!(widgets(&user)[0].variable, "mGo");
}

#[test]
fn a_picture_is_kept_by_its_relative_path_and_a_bad_one_is_named() {
    let folder = Folder::with_heater();
    folder.write("plant.png", include_bytes!("../../assets/icon.png"));
    folder.write("notes.png", "not a picture");
    let mut user = editing(&folder);
    user.click("Choose a picture…").types("notes.png\n").waits_for("it must be a PNG image");
    user.click("Choose a picture…").types("plant.png\n");
    user.wait_until("a square panel", |user| {
        let ground = user.outline("Ground of the panel");
        ground.width() == ground.height()
    });
    assert_eq!(user.spec().header().panel.picture, "plant.png");
}

#[test]
fn every_widget_of_the_samples_is_bound() {
    for (sample, last) in [("pump_station", "Tank is shows"), ("cruise_control", "Reset service")] {
        let mut user = Folder::with_sample(sample).open();
        user.run_command("Front panel").sees(last);
        for problem in [": a ", "is not a variable", "not declared", "is a family"] {
            user.does_not_see(problem);
        }
    }
}

#[test]
fn a_lamp_on_an_enumeration_is_told_what_to_write() {
    let mut user = editing(&Folder::with_heater());
    add(&mut user, "lamp", "mDoor");
    user.sees("such as mDoor = On").click("Pick variable").picks("mDoor = On");
    user.click("Done").sees("mDoor = On is dark");
}
