//! Each assertion pattern means what its words say: it is proved of a system that just meets it,
//! and violated by one that just misses it.

use scr::analysis::Analyst;
use scr::analysis::patterns::PATTERNS;
use scr::analysis::verify::{Status, verify};
use scr::sim::Machine;
use scr::spec::{Body, Entry, Spec, Statement};

/// A press of the button starts a cycle of waiting for 3 s, burning for 5 s and resting for 2 s.
/// The beat comes every 4 s. The two flaps follow their keys.
const LAMP: &str = r#"Spec(format: 2, time_unit: "s",
    mode_classes: [(name: "mc", modes: ["Idle", "Waiting", "Lit", "Resting"], initial: "Idle")],
    variables: [
        (name: "mPress", kind: Monitored, type: "Event"),
        (name: "mKey[k: 1..2]", kind: Monitored, type: "Boolean", initial: "false"),
        (name: "cFlap[k: 1..2]", kind: Controlled, type: "Boolean", value: "mKey[k]"),
        (name: "cLit", kind: Controlled, type: "Boolean", value: "mc = Lit"),
        (name: "cStart", kind: Controlled, type: "Event", value: "@T(mc = Waiting)"),
        (name: "tPhase", kind: Term, type: "Boolean", initial: "false"),
        (name: "cBeat", kind: Controlled, type: "Event", value: "@C(tPhase)"),
    ],
    tables: [
        ModeTable(defines: "mc", rows: [
            (from: ["Idle"], event: "mPress", to: "Waiting"),
            (from: ["Waiting"], event: "@T(DURATION(Inmode) >= 3)", to: "Lit"),
            (from: ["Lit"], event: "@T(DURATION(Inmode) >= 5)", to: "Resting"),
            (from: ["Resting"], event: "@T(DURATION(Inmode) >= 2)", to: "Idle"),
        ]),
        EventTable(defines: "tPhase", values: ["NOT tPhase"],
            rows: [(cells: ["@T(SINCE(@C(tPhase)) >= 4)"])]),
    ])"#;

fn lamp() -> Spec {
    scr::spec::read(LAMP).unwrap().0
}

/// `blanks` are separated by semicolons.
#[track_caller]
fn holds(title: &str, name: &str, blanks: &str) -> bool {
    let pattern = PATTERNS.iter().find(|pattern| pattern.title == title).unwrap();
    let mut spec = lamp();
    let fillings = pattern.fill(&Machine::new(&spec), name, &Vec::from_iter(blanks.split(';')));
    assert!(fillings.iter().all(|it| it.problem.is_none()), "{fillings:?}");
    let formula = pattern.formula(&fillings);
    let statement = Statement { kind: pattern.kind, formula: formula.clone(), enabled: true };
    spec.push(Entry::new(name, Body::Assertion(statement)));
    let machine = Machine::new(&spec);
    assert!(machine.can_run(), "{formula}: {:?}", machine.findings);
    let verdicts = verify(&machine, &Default::default(), &Analyst::default(), |_| {}).verdicts;
    assert!(!verdicts.is_empty());
    assert!(verdicts.iter().all(|it| matches!(it.status, Status::Proved | Status::Violated)));
    verdicts.iter().all(|verdict| verdict.status == Status::Proved)
}

#[track_caller]
fn means(title: &str, right: &[&str], wrong: &[&str]) {
    for blanks in right {
        assert!(holds(title, "Claim", blanks), "{title}: {blanks} should hold");
    }
    for blanks in wrong {
        assert!(!holds(title, "Claim", blanks), "{title}: {blanks} should fail");
    }
}

#[test]
fn within_is_due_even_after_the_request_has_ended() {
    means("Within", &["cStart; cLit; 3", "mc = Waiting; cLit; 3 s"], &["cStart; cLit; 2"]);
    means("Within", &[], &["mc = Waiting; mc = Resting; 3"]);
    means("Within, while asked", &["mc = Waiting; mc = Resting; 3"], &["mc = Waiting; cLit; 2"]);
}

#[test]
fn for_at_least_and_for_at_most_bound_how_long_a_condition_lasts() {
    means("For at least", &["cLit; 5", "cLit OR mc = Resting; 7"], &["cLit; 6", "mKey[1]; 1"]);
    means("For at most", &["cLit; 5", "cLit OR mc = Resting; 7"], &["cLit; 4", "mc = Idle; 99"]);
}

#[test]
fn at_least_every_bounds_each_wait() {
    means("At least every", &["cBeat; 4", "tPhase; 8"], &["cBeat; 3", "tPhase; 7", "cStart; 99"]);
}

#[test]
fn never_closer_than_lets_the_first_come_at_once() {
    let wrong = ["cStart; 11", "cLit; 11", "mPress; 1", "cStart OR @T(cLit); 4"];
    means("Never closer than", &["cStart; 10", "cLit; 10", "cStart OR @T(cLit); 3"], &wrong);
}

#[test]
fn until_covers_each_state_from_the_start_to_before_the_end() {
    let right = [
        "cStart; mc = Waiting; cLit",
        "cStart; mc = Waiting OR cLit; @F(cLit)",
        "cStart; false; mc != Idle",
        "cLit; mc != Waiting; cStart",
    ];
    let wrong = ["cStart; mc = Waiting; @F(cLit)", "cStart; cLit; mc = Resting"];
    means("Until", &right, &wrong);
}

#[test]
fn not_before_counts_the_initial_state_too() {
    let right = ["cLit; mPress", "cStart; mPress", "mc = Resting; cLit"];
    means("Not before", &right, &["cLit; mc = Resting", "mPress; cLit", "mc = Idle; mPress"]);
    let wrong = ["cLit; 4; cStart", "cStart; 1; mPress", "cBeat; 1; cStart", "cLit; 2; mPress"];
    means("Not before a delay", &["cLit; 3; cStart"], &wrong);
}

#[test]
fn a_blank_keeps_its_meaning_beside_any_operator() {
    means("Never", &["cLit AND mc = Idle"], &["cLit OR false"]);
    means("Only when", &["cLit OR mc = Resting; mc != Idle"], &["cLit => false; mc = Idle"]);
}

#[test]
fn the_blanks_of_a_family_use_its_index() {
    assert!(holds("Not before", "Claim[k: 1..2]", "cFlap[k]; mKey[k]"));
    assert!(!holds("Not before", "Claim[k: 1..2, j: 1..2]", "cFlap[k]; mKey[j]"));
}

#[test]
fn a_blank_of_the_wrong_sort_is_refused() {
    let pattern = PATTERNS.iter().find(|pattern| pattern.title == "For at most").unwrap();
    let machine = Machine::new(&lamp());
    for blanks in [["mPress", "1"], ["cLit) OR (true", "1"], ["cLit", "cLit"], ["cLit", ""]] {
        let fillings = pattern.fill(&machine, "", &blanks);
        assert_eq!(fillings.iter().filter(|it| it.problem.is_some()).count(), 1, "{blanks:?}");
    }
}
