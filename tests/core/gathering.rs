//! Numbered entries become families, and mean what they meant.

use scr::analysis::gather::{Gathered, gather};
use scr::model::references::renamings;
use scr::sim::{Machine, Repertoire, Trace, scenario};
use scr::spec::{Section, Spec};

const PRESSES: &str = include_str!("../window/fixtures/presses.ron");

fn gathered(text: &str, name: &str) -> (Spec, Result<Gathered, String>) {
    let spec = scr::spec::read(text).unwrap().0;
    let result = gather(&spec, spec.find(Section::ModeClasses, name).unwrap());
    (spec, result)
}

/// Holds the two to the same values and failures on a random run.
fn assert_alike(old: &Spec, new: &Spec) {
    let [before, after] = [old, new].map(Machine::new);
    assert!(after.can_run(), "{:?}", after.findings);
    assert_eq!(before.assertions.len(), after.assertions.len());
    let mut trace = Trace::new(&before);
    let repertoire = Repertoire::new(&before);
    let mut random = fastrand::Rng::with_seed(1);
    while trace.last() < 1500 && repertoire.attempt_random(trace.interpreter(), &mut random) {
        trace.record().unwrap();
    }
    let (played, _) = scenario::carry_over(old, &after, scenario::write(&trace));
    assert_eq!(played.trace.last(), 1500);
    let names = renamings(old, new);
    for id in before.declared() {
        let name = &before[id].name;
        let other = after.variable(names.get(name).unwrap_or(name)).unwrap();
        assert_eq!(trace.changes(id), played.trace.changes(other), "{name}");
    }
    let failure = |trace: &Trace| trace.first_failure().map(|(step, _)| step);
    assert_eq!(failure(&trace), failure(&played.trace));
}

#[test]
fn numbers_that_differ_are_listed_and_other_mentions_name_the_member() {
    let (old, result) = gathered(PRESSES, "mcPress2");
    let result = result.unwrap();
    assert_eq!(result.families, ["Trip", "mcPress", "mHeat", "mGo", "Brief"]);
    assert_eq!(
        result.left,
        ["the entries for `cLamp` differ in more than numbers (row 1, column 1)"]
    );
    let text = scr::spec::write(&result.spec);
    for part in [
        r#""PressNumber", definition: "1..3""#,
        r#""mcPress[n: PressNumber]""#,
        "@T(mGo[n]) WHEN mHeat[n] < Trip[n] AND mcPress[mcPressOther[n]] = Idle",
        r#""Trip[n: PressNumber]", value: "[80, 80, 95]""#,
        r#""mcPressOther[n: PressNumber]", value: "[2, 1, 1]""#,
        "NOT (mcPress[1] = Down AND mcPress[2] = Down)",
    ] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
    assert_alike(&old, &result.spec);
}

#[test]
fn no_description_requirement_or_comment_is_lost() {
    let text = scr::spec::write(&gathered(PRESSES, "mcPress1").1.unwrap().spec);
    for part in
        ["Press n moves", r"1: By the door\n3: Outside", r#"["R-1", "R-2"]"#, "// The newest."]
    {
        assert!(text.contains(part), "{part} is not in {text}");
    }
}

#[test]
fn a_refusal_says_why() {
    for (from, to, cause) in [
        ("mcPress3", "mcPress4", "lack the number 3"),
        ("@T(mGo3)", "@F(mGo3)", "`mcPress` differ in more than numbers (row 1, column 1)"),
        ("cLamp3", "mcPress", "the name `mcPress` is already in use"),
        (
            "0..100\", initial: \"30",
            "0..200\", initial: \"30",
            "`mHeat` differ in more than numbers (type)",
        ),
        ("mcPress1", "mcOnly1", "no other entry is named like `mcOnly1`"),
    ] {
        let name = if from == "mcPress1" { to } else { "mcPress1" };
        let refusal = gathered(&PRESSES.replace(from, to), name).1.err().expect(to);
        assert!(refusal.contains(cause), "{refusal}");
    }
}
