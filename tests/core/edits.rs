//! Random edits, of the kinds that a person makes between two versions.

use scr::sim::Machine;
use scr::spec::{Field, Section, Spec};

/// Drops an assumption, or changes one word of a cell, value, formula, type or initial value.
pub fn edit(spec: &mut Spec, random: &mut fastrand::Rng) {
    const SWAPS: [(&str, &str); 12] = [
        ("@T", "@F"),
        ("AND", "OR"),
        ("NOT ", ""),
        (">=", "<"),
        ("<=", ">"),
        ("!=", "="),
        ("true", "false"),
        ("1", "2"),
        ("3", "1"),
        ("Two", "One"),
        ("On\"", "Off\""),
        ("a\"", "b\""),
    ];
    let assumption = random.choice(spec.entries(Section::Assumptions).map(|(id, _)| id));
    match (random.u8(..8), assumption) {
        (0, Some(id)) => spec.remove(&[id]),
        (1, Some(id)) => spec.set_text(id.field(Field::Formula), "true"),
        _ => loop {
            let text = scr::spec::write(spec);
            let (a, b) = random.choice(SWAPS).unwrap();
            let (from, to) = if random.bool() || b.is_empty() { (a, b) } else { (b, a) };
            let places: Vec<_> = text.match_indices(from).map(|(at, _)| at).collect();
            let Some(at) = random.choice(places) else { continue };
            let edited = [&text[..at], to, &text[at + from.len()..]].concat();
            if let Ok((edited, _)) = scr::spec::read(&edited)
                && Machine::new(&edited).can_run()
            {
                break *spec = edited;
            }
        },
    }
}
