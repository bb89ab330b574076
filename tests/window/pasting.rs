//! Text from the clipboard that could be read in more than one way.

use eframe::egui::Event;
use scr::spec::Section;

use crate::folder::Folder;
use crate::user::User;

#[test]
fn a_quotation_mark_at_the_start_of_a_cell_swallows_no_rows() {
    for (first, last) in [
        ("\"Heat only when asked", "Plainly false"),
        ("\"Heat\" only when asked", "\"Plainly\" false"),
        ("\"Heat only when asked", "Clear by 5\""),
    ] {
        let mut user = Folder::with_heater().open();
        user.click("Open Assertions").click("Type to add").paste(&format!(
            "A1\t\tcHeat\t\t{first}\nA2\t\tcHeat\t\tNever hot\nA3\t\tNOT cHeat\t\t{last}\n"
        ));
        assert_eq!(user.spec().count(Section::Assertions), 4);
        user.sees(&format!("A1, description: {first}")).sees(&format!("A3, description: {last}"));
    }
}

fn pasting_a_blank_old_mode() -> User {
    let mut user = Folder::with_heater().open();
    user.click("Type to add").paste("Tripped\t@F(mStart)\tIdle\n\t@T(mDoor = On)\tIdle\n");
    user.sees("What does a blank mode mean?");
    user
}

#[test]
fn a_blank_old_mode_is_asked_about() {
    pasting_a_blank_old_mode().click("The mode above").sees("row 5, modes: Tripped");
    pasting_a_blank_old_mode().click("Any mode").sees("row 5, modes: any");
    pasting_a_blank_old_mode().click("Cancel").does_not_see("row 4");
}

#[test]
fn every_mode_is_copied_pasted_and_typed_as_any() {
    let mut user = Folder::with_heater().open();
    user.click("row 1, modes").types("any\n").click("Heading 1").send([Event::Copy]);
    let copied = user.clipboard.clone();
    assert!(copied.starts_with("any\t @T(mStart)"), "{copied}");
    user.click("Type to add").paste(&copied).does_not_see("blank mode");
    let table = user.spec().table(user.spec().find(Section::Tables, "mcRun").unwrap()).unwrap();
    assert!(table.rows[0].modes.is_empty() && table.rows[3] == table.rows[0]);
}

#[test]
fn a_mode_that_is_called_any_is_only_that_mode() {
    let folder = Folder::with_heater();
    folder.write("spec.ron", folder.read("spec.ron").replace("Tripped", "any"));
    let mut user = folder.open();
    user.click("row 1, modes").press("Delete").send([Event::Copy]);
    assert_eq!(user.clipboard, "(any)");
    user.paste("any");
    assert!(scr::spec::write(user.spec()).contains("from: [\"any\"]"));
}
