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

#[test]
fn the_tutorial_ends_in_a_proof() {
    let mut user = User::start(None, None);
    let lines = include_str!("../../docs/tutorial.md").lines();
    let steps = lines.filter(|line| line.starts_with(|first: char| first.is_ascii_digit()));
    steps.for_each(|step| follow(&mut user, step));
    user.press("F5").settle().sees("NeverOverfills: proved");
}
