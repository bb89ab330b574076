//! Real time, and the three views of a run.

use eframe::egui::{Event, PointerButton, pos2, vec2};

use crate::folder::Folder;
use crate::user::{User, keystroke};

/// The heater runs from 1 s to 3 s, and the run ends at 8 s.
const RUN: &str = "time += 1000\nmStart = true\n# Long enough\ntime += 7000\nmStart = false\n";

fn at_the_end_of_a_run() -> User {
    let folder = Folder::with_heater();
    folder.write("run.scenario", RUN);
    let mut user = folder.open();
    user.click("Scenario run passes").sees("Step 5 of 5");
    user
}

fn click_timeline(user: &mut User, fraction: f32, button: PointerButton) {
    let lane = user.outline("Timeline of cHeat");
    user.use_mouse_at(lane.left_center().lerp(lane.right_center(), fraction), button, 1);
}

#[test]
fn time_passes_by_itself_and_only_what_happens_is_written_down() {
    let folder = Folder::with_heater();
    let mut user = folder.open();
    user.press("F6").click("Speed").picks("0.5×").click("Set mStart").click("Play");
    user.pauses().sees("mcRun is Heating").sees("Step 1 of 1").sees("mcRun = Heating: 0.");
    user.pauses().sees("mcRun is Idle").sees("Step 2 of 2");
    user.click("Set mStart").sees("Step 4 of 4").press("F7").click("Save scenario").types("run\n");
    let saved = folder.read("run.scenario");
    let lines: Vec<_> = saved.lines().collect();
    assert_eq!([lines[0], lines[1], lines[3]], ["mStart = true", "time += 2000", "mStart = false"]);
    let delay =
        user.settle().window.output().viewport_output.values().map(|it| it.repaint_delay).min();
    assert!(delay.is_some_and(|it| it.as_secs() > 60), "a paused window asks for no frames");
}

#[test]
fn a_replay_keeps_the_times_of_the_run_and_adds_nothing() {
    let mut user = at_the_end_of_a_run();
    user.press("Shift+F9 F7").pauses().sees("Step 2 of 5").sees("cHeat is true");
    user.pauses().sees("Step 3 of 5").pauses().pauses().pauses().sees("Step 5 of 5");
    user.sees("Time 8.000 s").does_not_see("Pause");
}

#[test]
fn the_timeline_is_true_to_time_and_measures() {
    let mut user = at_the_end_of_a_run();
    click_timeline(&mut user, 1.0 / 9.0, PointerButton::Primary);
    user.sees("Time 1.000 s").sees("Step 2 of 5");
    click_timeline(&mut user, 3.0 / 9.0, PointerButton::Secondary);
    user.sees("2 s and 1 step apart").click("By step");
    click_timeline(&mut user, 4.5 / 6.0, PointerButton::Primary);
    user.sees("Step 4 of 5").sees("5 s and 1 step apart");
}

#[test]
fn zooming_keeps_what_is_under_the_pointer() {
    let mut user = at_the_end_of_a_run();
    let lane = user.outline("Timeline of cHeat");
    let at_3_s = lane.left_center().lerp(lane.right_center(), 3.0 / 9.0);
    for fraction in [0.01, 0.99] {
        user.press("Shift+F10").click("Show the whole run");
        user.send([Event::PointerMoved(at_3_s)]).send([Event::Zoom(4.0)]);
        click_timeline(&mut user, fraction, PointerButton::Primary);
        user.sees("Time 3.000 s");
    }
}

#[test]
fn the_script_and_the_log_share_the_cursor() {
    let mut user = at_the_end_of_a_run();
    let text = user.click("Script").outline("One input to a line");
    let second_line = pos2(text.center().x, text.top()) + vec2(0.0, 28.0);
    user.use_mouse_at(second_line, PointerButton::Primary, 1).sees("Step 2 of 5");
    user.use_mouse_at(second_line + vec2(0.0, 33.0), PointerButton::Primary, 1).sees("Step 4 of 5");
    user.click("Log").click("Step 3: mcRun = Idle").sees("Time 3.000 s");
}

#[test]
fn play_starts_before_the_simulator_has_caught_up_and_a_held_key_does_not_pause() {
    let folder = Folder::with_station();
    let text = folder.read("spec.ron").replace("1..3", "1..45").replace("0..3", "0..45");
    folder.write("spec.ron", text.replace("[90, 90, 105]", "90"));
    let mut user = folder.open();
    user.press("F6").click("Send mStart[1]").press("Alt+1").click("mcPump[p], row 4, column 1");
    user.types("mReset").press("F6 F7").sees("Pause").press("F7").does_not_see("Pause");
    let [down, up] = keystroke("F7").try_into().unwrap();
    user.send([down.clone(), down, up]).sees("Pause");
}
