//! The start page, the tour, other scripts and other keyboards.

use eframe::egui::{Event, FontId, Key, Modifiers};

use crate::folder::Folder;
use crate::user::User;

#[test]
fn the_tour_follows_a_user_who_does_what_it_says() {
    let mut user = User::start(None, None);
    user.click("Take the tour").settle().sees("Tour, 1 of 6").click("Next").sees("Tour, 2 of 6");
    user.click("Verify").settle().sees("Tour, 3 of 6").click("Replay NeverOverfills");
    user.sees("Tour, 4 of 6").click("Write").sees("Tour, 5 of 6");
    user.click("Tank, row 1, column 1").types("@T(Level > 90)\n").settle().sees("Tour, 5 of 6");
    user.click("Tank, row 1, column 1").types("@T(Level >= 90)\n").settle().sees("Tour, 6 of 6");
    user.click("End the tour").does_not_see("Tour, ");
}

#[test]
fn the_tour_can_do_each_step_itself_and_ends_with_its_document() {
    let mut user = User::start(None, None);
    user.click("Take the tour");
    for button in ["Next", "Show the verdict", "Show the run", "Go to the row", "Mend it for me"] {
        user.click(button).settle();
    }
    user.sees("Tour, 6 of 6").sees("1 proved").press("Ctrl+N").click("Discard changes");
    user.does_not_see("Tour, ");
}

#[test]
fn a_recent_file_is_opened_from_the_start_page() {
    let mut user = Folder::with_heater().open();
    user.press("Ctrl+N").run_command("Start").click("spec.ron").sees("mcRun, row 1");
}

#[test]
fn chinese_japanese_and_korean_are_drawn_with_the_systems_fonts() {
    let mut system = fontdb::Database::new();
    system.load_system_fonts();
    if !system.faces().any(|face| face.post_script_name.contains("CJK")) {
        return eprintln!("skipped: the system has no font for Chinese, Japanese and Korean");
    }
    let mut user = Folder::with_heater().open();
    let can_draw = |user: &User| {
        let font = FontId::monospace(12.0);
        user.window.ctx.fonts_mut(|fonts| fonts.has_glyphs(&font, "温度の압력"))
    };
    assert!(!can_draw(&user));
    user.click("Open Variables").click("mStart, description").types("温度の압력\n");
    user.wait_until("the fonts", can_draw);
}

#[test]
fn shortcuts_work_on_french_and_german_keyboards() {
    let stroke = |modifiers, key, physical| {
        [true, false].map(|pressed| Event::Key {
            key,
            physical_key: Some(physical),
            pressed,
            repeat: false,
            modifiers,
        })
    };
    let ctrl = Modifiers::CTRL | Modifiers::COMMAND;
    let mut user = Folder::with_heater().open();
    // In France the keys of 4 and 6 give an apostrophe and a hyphen.
    user.send(stroke(ctrl, Key::Quote, Key::Num4)).sees("mStart, description");
    user.send(stroke(ctrl, Key::Minus, Key::Num6)).sees("NotHot, formula");
    assert_eq!(user.window.ctx.zoom_factor(), 1.0);
    user.send(stroke(Modifiers::ALT, Key::Quote, Key::Num4)).sees("Accepted findings");
    // In Germany Z and Y have changed places.
    user.click("Write").click("NotHot, formula").types("true\n");
    user.send(stroke(ctrl, Key::Z, Key::Y)).sees("formula: mcRun = Tripped");
    user.send(stroke(ctrl, Key::Y, Key::Z)).sees("formula: true");
}

#[test]
fn a_sample_lists_all_its_scenarios_in_the_outline() {
    let mut user = User::with_sample("Pump station");
    user.sees("Scenario tour").sees("Scenario normal_start passes");
    user.click("Scenario overheating").sees("Start again").does_not_see("Step 0 of 0");
}
