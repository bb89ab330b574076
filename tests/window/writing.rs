//! Sections, the inspector, the overview, requirements, and the mouse in a grid.

use eframe::egui::{Event, ImeEvent, PointerButton, vec2};
use scr::spec::{Field, Section};

use crate::folder::Folder;
use crate::user::User;

fn text(user: &User, section: Section, name: &str, field: Field) -> String {
    user.spec().text(user.spec().find(section, name).expect(name).field(field))
}

#[test]
fn a_section_is_one_page_and_a_table_moves_to_another() {
    let mut user = Folder::with_heater().open();
    assert!(user.find("mcRun, row 3, new mode").y < user.find("cHeat, value 1").y);
    user.right_click("Open cHeat").click("Move to a section…").types("Outputs/Power\n");
    assert_eq!(text(&user, Section::Variables, "cHeat", Field::Section), "Outputs/Power");
    user.sees("Open Outputs › Power").sees("cHeat, value 1").does_not_see("mcRun, row 3");
    user.click("Open mcRun").sees("mcRun, row 3").does_not_see("cHeat, value 1");
    user.click("Open Outputs › Power").does_not_see("Open cHeat");
}

#[test]
fn the_inspector_edits_the_declaration_the_table_and_the_row() {
    let folder = Folder::with_heater();
    let mut user = folder.open();
    user.click("mcRun, row 2, column 1").click("Pick initial").picks("Heating");
    user.click("First wins").click("Edit row 2 for each").types("u: 1..2\n").sees("Heading Each");
    user.click("Edit row 2 description").types("Too hot").press("Ctrl+S");
    let saved = folder.read("spec.ron");
    for field in ["initial: \"Heating\"", "ordered: true", "each: \"u: 1..2\"", "\"Too hot\""] {
        assert!(saved.contains(field), "{saved}");
    }
    user.click("Open Variables").click("mTemp: mTemp").press("F4").click("Any value");
    assert_eq!(text(&user, Section::Variables, "mTemp", Field::AnyStart), "true");
}

#[test]
fn the_inspector_leads_to_what_is_read_what_uses_it_and_the_verdicts() {
    let mut user = Folder::with_heater().open();
    user.press("F5").settle().click("Write").sees("NotHot is proved");
    user.click("Visit cHeat").sees("Controlled variable").click("Visit mcRun");
    user.click("Visit Limit").sees("Limit, value");
}

#[test]
fn a_definition_is_typed_beside_its_name() {
    let mut user = Folder::with_heater().open();
    user.click("Open Variables").click("Type to add").types("tWarm\tTerm\tBoolean\n");
    user.click("Open tWarm").click("Type a formula").types("mTemp > 30.0\n");
    assert_eq!(text(&user, Section::Variables, "tWarm", Field::Value), "mTemp > 30.0");
    user.click("Undo").sees("Add a table for tWarm");
}

#[test]
fn nothing_moves_while_a_cell_is_typed_and_findings_come_and_go() {
    let mut user = Folder::with_heater().open();
    let marks = |user: &User| ["row 3, new mode", "cHeat, value 1"].map(|it| user.outline(it));
    let before = marks(user.click("mcRun, row 1, new mode"));
    assert_eq!(marks(user.types("Heatign").sees("Details")), before);
    user.press("Escape Escape").click("mcRun, row 1, column 1");
    assert_eq!(
        marks(user.types("@T(mStart) WHEN mDoor = Off AND mDoor = Off AND mDoor = O")),
        before
    );
}

#[test]
fn rows_and_columns_are_dragged_by_their_headings() {
    let mut user = User::with_sample("Safety injection");
    let before = user.spec().clone();
    user.click("Open cSafetyInjection");
    user.drags(user.find("Heading 1"), user.outline("Heading 2").center_bottom());
    user.sees("cSafetyInjection, row 2, modes: High, Permitted");
    user.drags(user.find("Heading Condition 2"), user.outline("Heading Condition 1").left_center());
    user.sees("cSafetyInjection, row 1, column 1: NOT tOverridden");
    user.click("Open Constants");
    user.drags(user.find("Heading 2"), user.outline("Heading 1").center_top());
    assert!(user.find("Permit, value").y < user.find("Low, value").y);
    assert!(*user.press("Ctrl+Z Ctrl+Z Ctrl+Z").spec() == before);
}

#[test]
fn a_drag_selects_cells_and_a_double_click_a_word() {
    let mut user = Folder::with_heater().open();
    user.drags(user.find("row 1, new mode"), user.find("row 2, new mode")).send([Event::Copy]);
    assert_eq!(user.clipboard.lines().collect::<Vec<_>>(), ["Heating", "Tripped"]);
    let word = user.outline("mcRun, row 1, column 1").left_center() + vec2(55.0, 0.0);
    user.use_mouse_at(word, PointerButton::Primary, 2).types("cHeat\n");
    user.sees("row 1, column 1: @T(cHeat) WHEN mDoor = Off");
}

#[test]
fn an_input_method_starts_on_a_selected_cell() {
    let mut user = Folder::with_heater().open();
    user.click("Open Variables").click("mStart, description");
    assert!(user.window.output().platform_output.ime.is_some());
    user.send([Event::Ime(ImeEvent::Preedit { text: "kaishi".into(), active_range_chars: None })]);
    user.send([Event::Ime(ImeEvent::Commit("開始".into()))]).press("Enter");
    assert_eq!(text(&user, Section::Variables, "mStart", Field::Description), "開始");
}

#[test]
fn a_duplicate_is_a_variable_of_its_own_that_reads_itself() {
    let mut user = Folder::with_heater().open();
    user.right_click("Open mcRun").click("Duplicate").settle().does_not_see(" error");
    user.sees("mcRun_copy, row 3, column 1: @T(DURATION(mcRun_copy = Heating)");
    assert_eq!(text(&user, Section::ModeClasses, "mcRun_copy", Field::Initial), "Idle");
}

#[test]
fn a_requirement_is_untraced_until_a_row_cites_it() {
    let mut user = Folder::with_heater().open();
    user.click("Review").click("Type to add").types("H-1\tIt trips when hot.\n").sees("[untraced]");
    user.click("Open Overview").sees("1 requirement that nothing cites");
    user.click("Open mcRun").click("mcRun, row 2, column 1").click("Pick row 2 requirements");
    user.picks("H-1").sees("It trips when hot.").click("H-1").does_not_see("[untraced]");
    user.click("mcRun, row 2, requirements").sees("Edit row 2 requirements: H-1");
}

#[test]
fn a_warning_is_accepted_with_a_reason() {
    let folder = Folder::with_heater();
    let mut user = folder.open();
    user.press("Ctrl+4").click("Type to add").types("mSpare\tMonitored\tBoolean\tfalse\n");
    user.click("Open Overview").settle().sees("Unused").click("Details").click("Accept, with");
    user.types("Wired for later\n").press("Ctrl+S");
    let accepted = "(kind: \"right-orphan\", subject: \"mSpare\", reason: \"Wired for later\")";
    assert!(folder.read("spec.ron").contains(accepted));
}

#[test]
fn a_patterns_blanks_are_completed_and_checked_as_they_are_typed() {
    let mut user = Folder::with_heater().open();
    user.click("Open Assertions").click("From a pattern…").click("For at most");
    user.types("mcR\t = ")
        .click("Complete Heating")
        .types("\tcHeat")
        .sees("DURATION(mcRun = Heating)");
    user.click("Add").sees("After “it lasts for at most”").click("A time, in ms").press("Ctrl+A");
    user.types("2000\tBrief\n");
    let formula = text(&user, Section::Assertions, "Brief", Field::Formula);
    assert_eq!(formula, "DURATION(mcRun = Heating) <= 2000");
}

#[test]
fn enter_takes_the_only_mode_that_fits() {
    let mut user = Folder::with_heater().open();
    user.click("mcRun, row 3, new mode").types("Tri\n").sees("row 3, new mode: Tripped");
}

#[test]
fn the_inspector_sees_a_family_within_a_quantifier() {
    let mut user = Folder::with_station().open();
    user.click("Open Alarms").click("Visit mcPump").sees("Visit cHorn");
}

#[test]
fn an_entry_that_moves_to_another_section_stays_in_view() {
    let mut user = Folder::with_station().open();
    user.right_click("Open cLamp").click("Move to a section…").press("Ctrl+A").types("Tank\n");
    user.sees("cLamp[p], row 1, column 1");
}

#[test]
fn every_column_of_the_variables_fits_a_small_screen() {
    let mut user = Folder::with_station().open();
    user.window.set_size([1280.0, 720.0].into());
    assert!(user.click("Open Variables").outline("Heading Section").right() < 1280.0);
}
