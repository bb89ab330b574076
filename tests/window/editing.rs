//! Typing into the grids.

use eframe::egui::Event;

use crate::folder::Folder;
use crate::user::User;

fn safety_injection() -> User {
    User::with_sample("Safety injection")
}

fn text(user: &User) -> String {
    scr::spec::write(user.spec())
}

fn verdicts(user: &mut User) -> Vec<String> {
    let is_verdict = |label: &String| label.ends_with(": proved") || label.ends_with(": violated");
    user.press("F5").settle().labels().into_iter().filter(is_verdict).collect()
}

#[test]
fn safety_injection_is_written_with_the_keyboard_alone() {
    let mut user = User::start(None, None);
    user.press("Ctrl+N Ctrl+1").types("Low\t900\nPermit\t4000\n");
    user.press("Ctrl+2").types("Switch\t{Off, On}\nPressure\t0..5000\n");
    user.press("Ctrl+3").types("mcPressure\tTooLow, Permitted, High\tTooLow\n");
    user.press("Ctrl+4").types(
        "mWaterPres\tMon\tPres\t14\nmBlock\tMon\tSwitch\tOff\nmReset\tMon\tSwitch\tOn\n\
         tOverridden\tTerm\tBool\tfalse\ncSafetyInjection\tCon\tSwitch\n",
    );
    user.press("Ctrl+5").types("SlowPressure\t\tabs(mWaterPres' - mWaterPres) <= 10\n");
    user.press("Ctrl+T").types("mcPressure\n").types(
        "@T(mWaterPres >= Low)\tPermitted\n@T(mWaterPres >= Permit)\tHigh\n\
         @T(mWaterPres < Permit)\tPermitted\n",
    );
    user.press("Home").types("Permitted\t@T(mWaterPres < Low)\tTooLow\n");
    let blocking = "@T(mBlock = On) WHEN mReset = Off\t@T(mcPressure = High) OR @T(mReset = On)\n";
    user.press("Ctrl+T").types("tOverridden\nevent mcPressure\n");
    user.types(&blocking.repeat(2)).types("never\t@F(mcPressure = High)\n");
    user.press("Ctrl+T").types("condition mcPressure\n");
    user.types("tOverridden\tNOT tOverridden\ntrue\tfalse\ntrue\tfalse\n");
    let mut sample = safety_injection();
    user.press("Ctrl+6");
    for (_, assertion) in sample.spec().entries(scr::spec::Section::Assertions) {
        user.types(&format!("{}\t\t{}\n", assertion.name, assertion.statement().unwrap().formula));
    }
    let expected = verdicts(&mut sample);
    assert_eq!(expected.len(), 7);
    assert_eq!(verdicts(&mut user), expected, "{}", text(&user));
    user.does_not_see(" error");
}

#[test]
fn findings_follow_each_keystroke() {
    let mut user = safety_injection();
    user.click("Open cSafetyInjection").click("cSafetyInjection, row 2, column 2");
    user.types("tOverrid")
        .sees("tOverrid is not declared")
        .types("den")
        .sees("row 2, column 1: tOverridden [overlap]");
    user.press("Home")
        .types("NOT ")
        .does_not_see("[overlap]")
        .press("End")
        .types(" AND mBlock = On");
    user.sees("[gap]").press("Escape Escape").does_not_see("[gap]");
    assert_eq!(user.spec(), safety_injection().spec());
}

#[test]
fn completion_offers_only_the_values_of_the_type() {
    let mut user = safety_injection();
    user.click("mcPressure, row 1, column 1").types("@T(mBlock = ");
    let offered = |name: &str| user.labels().contains(&name.to_string());
    assert!(offered("Off") && offered("On") && !offered("Low") && !offered("mReset"));
    user.press("Down Down Enter").types(")\n").sees("row 1, column 1: @T(mBlock = On)");
}

#[test]
fn a_paste_from_a_spreadsheet_grows_the_grid_and_is_one_undo_step() {
    let mut user = safety_injection();
    let before = text(&user);
    user.click("Open Constants").click("Permit, value").press("Down Home");
    user.paste(
        "Margin\t\u{a0}25\t\"Two\r\nlines, \"\"quoted\"\"\"\r\nTop\tPermit\u{a0}+ Margin\r\n",
    );
    user.sees("Margin, description: Two\nlines, \"quoted\"").sees("Top, value: Permit + Margin");
    user.settle().does_not_see(" error").press("Ctrl+Z");
    assert_eq!(text(&user), before);
    user.press("Ctrl+Y").sees("Top, value");
}

#[test]
fn a_copied_table_stays_text_in_a_spreadsheet_and_pastes_back() {
    let mut user = safety_injection();
    user.click("mcPressure, row 1, column 1").press("Ctrl+A").send([Event::Cut]);
    let copied = user.clipboard.clone();
    assert!(copied.starts_with("TooLow\t @T(mWaterPres >= Low)\tPermitted"), "{copied}");
    user.does_not_see("@T(mWaterPres").press("Ctrl+Home").paste(copied.trim_end());
    assert_eq!(text(&user), text(&safety_injection()));
}

#[test]
fn a_paste_that_does_not_fit_changes_nothing() {
    let mut user = safety_injection();
    user.click("Open Variables").click("mBlock: mBlock").paste("mHold\tSideways\n");
    user.sees("Nothing was pasted. In row 1, column 2");
    assert_eq!(user.spec(), safety_injection().spec());
}

#[test]
fn renaming_rewrites_every_use_and_nothing_else() {
    let mut user = safety_injection();
    let before = text(&user);
    user.click("Open Constants")
        .click("Low: Low")
        .press("Ctrl+R")
        .types("Permit\n")
        .sees("Rename Low");
    user.press("Ctrl+A").types("Floor\n");
    let expected = before.replace("\"Low\"", "\"Floor\"").replace(" Low", " Floor");
    assert_eq!(text(&user), expected);
    user.press("Ctrl+Z").click("Open mcPressure").click("mcPressure, row 1, new mode");
    user.press("Ctrl+R").types("Normal\n");
    assert_eq!(text(&user), before.replace("Permitted", "Normal"));
}

#[test]
fn rows_and_columns_are_moved_copied_and_deleted_in_one_step_each() {
    let mut user = safety_injection();
    let mut versions = vec![text(&user)];
    user.click("Open cSafetyInjection").click("cSafetyInjection, row 1, column 1");
    for (keys, result) in [
        ("Ctrl+Shift+Down", "row 2, modes: High, Permitted"),
        ("Ctrl+Shift+Right", "row 1, column 1: NOT tOverridden"),
        ("Ctrl+D", "row 3, modes: High, Permitted"),
        ("Ctrl+Shift+D", "row 1, column 3: tOverridden"),
        ("Ctrl+Shift+Enter", "row 4, modes: High, Permitted"),
        ("Ctrl+Backspace", "row 3, modes: High, Permitted"),
    ] {
        versions.push(text(user.press(keys).sees(result)));
    }
    for version in versions.iter().rev().skip(1) {
        assert_eq!(&text(user.press("Ctrl+Z")), version);
    }
}

#[test]
fn undo_works_while_a_cell_is_being_typed() {
    let mut user = safety_injection();
    user.click("mcPressure, row 1, column 1").types("@T(half").press("Ctrl+Z");
    assert_eq!(user.spec(), safety_injection().spec());
    user.press("Ctrl+Y").sees("row 1, column 1: @T(half");
}

#[test]
fn text_being_typed_survives_another_tab_and_a_save() {
    let folder = Folder::with_sample("safety_injection");
    let mut user = folder.open();
    user.click("mcPressure, row 1, column 1").types("@T(first").click("Open Types");
    user.click("Open mcPressure")
        .click("mcPressure, row 2, column 1")
        .types("@T(second")
        .press("Ctrl+S");
    assert!(["@T(first", "@T(second"].iter().all(|it| folder.read("spec.ron").contains(it)));
    assert_eq!(folder.open().spec(), user.spec());
}

#[test]
fn deleting_something_in_use_says_where() {
    let mut user = safety_injection();
    user.click("Open Constants").click("Low: Low").press("Ctrl+Backspace");
    user.sees("Low is used in mcPressure, row 1").click("Cancel").sees("Low, value: 900");
}

#[test]
fn a_dictionary_sorts_and_filters_without_changing_the_file() {
    let mut user = safety_injection();
    user.click("Open Variables").click("Heading Name");
    assert!(user.find("cSafetyInjection, kind").y < user.find("mBlock, kind").y);
    user.click("Filter rows").types("switch").sees("mBlock, kind").does_not_see("mWaterPres, kind");
    assert_eq!(user.spec(), safety_injection().spec());
}

#[test]
fn quick_fixes_mend_a_name_a_gap_a_row_and_the_time_unit() {
    let mut user = safety_injection();
    user.click("Open cSafetyInjection").click("cSafetyInjection, row 2, column 1");
    user.types("tOveridden \n")
        .settle()
        .click("Change to tOverridden")
        .settle()
        .does_not_see(" error");
    user.click("row 1, column 1").types("mBlock = On\n").settle().click("Add OTHERWISE");
    user.settle().sees("row 1, column 2: OTHERWISE").does_not_see(" error");
    user.press("Ctrl+Backspace")
        .settle()
        .click("Add the missing row")
        .sees("row 2, modes: Permitted, High");
    user.types("DURATION(mSpare) > 5\n").settle().click("Count time in ms");
    user.settle().press("Ctrl+Period").types("monitored\n");
    user.sees("mSpare, kind").types("Boolean\tfalse\n").settle().does_not_see("not declared");
    assert_eq!(user.spec().header().time_unit, "ms");
}

#[test]
fn a_definition_its_uses_and_the_way_back_are_a_key_away() {
    let mut user = safety_injection();
    user.click("mcPressure, row 1, column 1").press("F12").sees("mWaterPres, kind");
    user.press("Shift+F12").sees("cells with mWaterPres").sees("SlowPressure, formula");
    user.press("Alt+Left").sees("mcPressure, row 1, new mode").does_not_see("mWaterPres, kind");
    user.press("Ctrl+F").types("reactor\n").sees("mWaterPres, kind");
}

#[test]
fn a_table_is_edited_transposed() {
    let mut user = safety_injection();
    user.click("Open cSafetyInjection").click("Transpose");
    assert_eq!(user.find("row 1, column 1").y, user.find("row 2, column 1").y);
    user.click("row 1, column 1").types("Low > 0\tLow < 0\n").sees("row 2, column 1: Low < 0");
}

#[test]
fn a_newcomers_slips_are_mended_in_place() {
    let mut user = safety_injection();
    user.press("Ctrl+N Ctrl+4")
        .types("Gate\tSensor\t")
        .sees("Sensor is not one of")
        .sees("Observer");
    user.types("input\tUp, Down\tUp\n").settle();
    user.run_command("Problems")
        .click("Change to {Up, Down}")
        .press("Ctrl+6")
        .types("Raised\t\tUp")
        .press("Tab")
        .settle();
    user.click("Change to Gate = Up").sees("Raised, formula: Gate = Up");
}
