//! Seeded random edits and damage: nothing typed is lost, and no file makes a reader panic.

use fastrand::Rng;
use scr::exchange::{runs, workbook};
use scr::sim::Machine;
use scr::spec::{self, Body, Entry, Field, History, Place, Section, Spec, Table, TableKind};

use crate::support::{Folder, case, cases, cases_of_format_2, everything, parse, sample};

const PIECES: [&str; 30] = [
    "\"",
    "\\",
    "\n",
    "\r",
    "\t",
    "\0",
    " ",
    "//",
    "/*",
    "*/",
    "(",
    ")",
    "[",
    "]",
    ",",
    ";",
    ":",
    "'",
    "=",
    "-",
    "@T",
    "é",
    "давление",
    "\u{2028}",
    "\u{feff}",
    "true",
    "Term",
    "r#",
    "1e999",
    "99999999999999999999",
];

fn awkward_text(random: &mut Rng) -> String {
    (0..random.usize(..5)).map(|_| PIECES[random.usize(..PIECES.len())]).collect()
}

fn edit(spec: &mut Spec, random: &mut Rng) {
    let (text, ids) = (awkward_text(random), spec.all_entries().map(|it| it.0).collect::<Vec<_>>());
    match (random.u8(..12), random.choice(ids)) {
        (0, _) | (_, None) => {
            spec.insert(random.usize(..4), Entry::blank(random.choice(Section::ALL).unwrap()));
        }
        (1, _) => {
            let table = Table::new(random.choice(TableKind::ALL).unwrap());
            spec.push(Entry::new(text, Body::Table(table)));
        }
        (2, _) => {
            let field = random.choice(Field::of_header().collect::<Vec<_>>()).unwrap();
            spec.set_text(Place::Header(field), &text);
        }
        (3, Some(id)) => spec.remove(&[id]),
        (4, Some(id)) => spec.move_entry(id, random.usize(..4)),
        (5, Some(id)) => spec.table_mut(id).into_iter().for_each(|it| it.rows.push(it.blank_row())),
        (6, Some(id)) => spec.table_mut(id).into_iter().for_each(|table| {
            table.rearrange_columns(|line| line.insert(0, String::new()));
        }),
        (_, Some(id)) => {
            let part = random.choice(spec.entry(id).unwrap().parts()).unwrap();
            spec.set_text(id.at(part), &text);
        }
    }
}

#[test]
fn any_edits_save_and_reopen_unchanged_and_undo_to_the_start() {
    for seed in 0..100 {
        let mut random = Rng::with_seed(seed);
        let start = parse(&if seed % 2 == 0 { case("awkward_names") } else { everything() });
        let (mut history, mut versions) = (History::new(start.clone()), vec![start]);
        for _ in 0..40 {
            if random.u8(..6) == 0 && history.undo().is_some() {
                versions.pop();
            } else {
                history.edit((), |spec| edit(spec, &mut random));
                versions.push(history.spec().clone());
                versions.dedup();
            }
            assert_eq!(Some(&parse(&spec::write(history.spec()))), versions.last(), "seed {seed}");
        }
        for version in versions.iter().rev().skip(1) {
            history.undo().unwrap();
            assert_eq!(history.spec(), version, "seed {seed}");
        }
        assert!(!history.can_undo());
        for version in &versions[1..] {
            history.redo().unwrap();
            assert_eq!(history.spec(), version, "seed {seed}");
        }
    }
}

fn damaged(text: &str, random: &mut Rng) -> String {
    let mut text = text.to_string();
    for _ in 0..random.usize(1..4) {
        let start = text.floor_char_boundary(random.usize(..=text.len()));
        let end = text.floor_char_boundary(start + random.usize(..8));
        text.replace_range(start..end, &awkward_text(random));
    }
    text
}

/// Runs `accepts` on damaged copies of the texts, of which it must accept some and refuse some.
/// `SCR_FUZZ_ROUNDS` makes the run longer.
fn fuzz(texts: &[String], accepts: impl Fn(&str) -> bool) {
    let rounds = std::env::var("SCR_FUZZ_ROUNDS").map_or(1500, |count| count.parse().unwrap());
    let accepted = (0..rounds).filter(|seed| {
        let text = damaged(&texts[*seed % texts.len()], &mut Rng::with_seed(*seed as u64));
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| accepts(&text)))
            .unwrap_or_else(|_| panic!("seed {seed} fails on:\n{text}"))
    });
    assert!((1..rounds).contains(&accepted.count()));
}

#[test]
fn a_damaged_file_is_refused_or_survives_saving() {
    let cases = cases().into_iter().chain(cases_of_format_2());
    let texts: Vec<_> = cases.map(|it| it.1).filter(|it| it.len() < 3000).collect();
    fuzz(&texts, |text| {
        let Ok((spec, source_map)) = spec::read(text) else { return false };
        assert_eq!(spec::write(&parse(&spec::write(&spec))), spec::write(&spec));
        for finding in &Machine::new(&spec).findings {
            let offset = finding.problem.span.map_or(0, |span| span.range().start);
            assert!(source_map.position(text, finding.place, offset).0 <= text.lines().count());
        }
        true
    });
}

#[test]
fn a_damaged_dictionary_or_table_is_refused_or_survives_saving() {
    let (folder, texts) = (Folder::new(), [crate::workbooks::VARIABLES, crate::workbooks::TABLE]);
    fuzz(&texts.map(String::from), |text| {
        let import = workbook::import(&folder.write("sheet.csv", text).path("sheet.csv"));
        import.inspect(|it| assert_eq!(parse(&spec::write(&it.spec)), it.spec)).is_ok()
    });
}

#[test]
fn a_damaged_recording_runs_or_is_refused_at_a_line() {
    let machine = Machine::new(&parse(&sample("safety_injection")));
    fuzz(&[crate::recorded_runs::RECORDING.into()], |text| {
        let error = runs::recorded(&machine, text).error;
        error.inspect(|it| assert!((1..=text.split('\n').count()).contains(&it.line))).is_none()
    });
}
