//! Follows the tutorial as it is written.

use crate::user::User;

/// In a numbered step, a key is pressed, code is typed, and bold text is then on screen.
fn follow(user: &mut User, mut step: &str) {
    let marks = [("<kbd>", "</kbd>"), ("`", "`"), ("**", "**")];
    let next =
        |text: &str| marks.into_iter().filter_map(|mark| Some((text.find(mark.0)?, mark))).min();
    while let Some((start, (opening, closing))) = next(step) {
        let (text, rest) = step[start + opening.len()..].split_once(closing).unwrap();
        match opening {
            "<kbd>" => user.press(text),
            "`" => user.types(text),
            _ => user.settle().sees(text),
        };
        step = rest;
    }
}

fn follow_with_keys(user: &mut User) {
    for line in include_str!("../../docs/tutorial.md").lines() {
        if line.starts_with(|first: char| first.is_ascii_digit()) {
            follow(user, line);
        }
    }
}

#[test]
fn the_tutorial_ends_in_a_proof() {
    let mut user = User::start(None, None);
    follow_with_keys(&mut user);
    user.press("F5").settle().sees("NeverOverfills: proved");
}

/// The same steps, with no key but those of the text.
#[test]
fn the_tutorial_is_followed_with_the_mouse() {
    let mut user = User::start(None, None);
    user.click("New specification").click("Type to add").types("Level");
    user.click("unnamed variable, type").types("0..100").click("Level, initial:").types("0");
    user.click("Type to add").types("Pump").click("unnamed variable, kind");
    user.click("Pick a value").click("Controlled").click("Pump, type:");
    user.click("Pick a value").click("Boolean").settle().sees("undefined");

    user.click("Open Mode classes").click("Type to add").types("Tank");
    user.click("unnamed mode class, modes").types("Filling, Full").click("Tank, initial:");
    user.click("Pick a value").click("Filling");
    user.click("New table").picks("Tank").sees("Old mode");
    user.click("Tank, row 1, column 1:").types("@T(Level = 90)");
    user.click("Tank, row 1, new mode:").types("Full");
    user.click("Tank, row 2, column 1:").types("@T(Level < 20)");
    user.click("Tank, row 2, new mode:").types("Filling");

    user.click("New table").click("Condition table, by the modes of Tank");
    user.click("Pump, row 1, column 1:")
        .types("true")
        .click("Pump, row 1, column 2:")
        .types("false");
    user.click("Pump, row 2, column 1:").types("false");
    user.click("Pump, row 2, column 2:").types("Level > 50").sees("Gap");
    user.click("Pump, row 1, column 1:").click("Pump, row 2, column 2:").types("true");
    user.click("Open Assertions").settle().sees("No problems");

    user.click("Type to add").types("NeverOverfills");
    user.click("unnamed assertion, formula").types("Level >= 90 => NOT Pump");
    user.click("Verify all").settle().sees("NeverOverfills: violated");
    user.click("Replay NeverOverfills").sees("NeverOverfills is violated at step 1");

    user.click("Find anything")
        .types("Tank table\n")
        .click("Tank, row 1, column 1:")
        .types("@T(Level >= 90)");
    user.click("Tank, row 2, column 1:").sees("first differs at step 1");
    user.click("Verify all").settle().sees("NeverOverfills: proved").sees("No problems, 1 proved");

    let mut typist = User::start(None, None);
    follow_with_keys(&mut typist);
    assert_eq!(scr::spec::write(user.spec()), scr::spec::write(typist.spec()));
}
