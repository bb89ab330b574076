//! Results that are remembered across edits must equal fresh ones.

use std::sync::Arc;

use scr::analysis::verify::{self, Request};
use scr::analysis::{Analyst, Fingerprints, Memory, check};
use scr::engines::Engine;
use scr::sim::Machine;

use crate::edits::edit;
use crate::generator;
use crate::samples::for_each_seed;
use crate::yardstick::{MOST_STEPS, Yardstick, analyst};

#[test]
fn remembered_results_equal_fresh_ones_across_edits() {
    let mut versions = 0;
    for_each_seed(900..950, generator::spec, |seed, spec| {
        let (mut spec, mut random) = (spec.clone(), fastrand::Rng::with_seed(seed));
        let fresh = analyst(Engine::Auto, &[]);
        let remembering = Analyst { memory: Some(Arc::new(Memory::default())), ..fresh.clone() };
        for _ in 0..6 {
            let machine = Machine::new(&spec);
            let Some(yardstick) = Yardstick::new(&machine, MOST_STEPS) else { return };
            let found = verify::verify(&machine, &Request::default(), &remembering, |_| {});
            assert_eq!(yardstick.compare(&found, true), Ok(()), "{}", scr::spec::write(&spec));
            let [first, second] = [&remembering, &fresh].map(|analyst| {
                let findings = check::check(&machine, analyst, |_| {}).findings.into_iter();
                findings.map(|it| (it.problem.kind, it.subject, it.reachable)).collect::<Vec<_>>()
            });
            assert_eq!(first, second, "{}", scr::spec::write(&spec));
            edit(&mut spec, &mut random);
            versions += 1;
        }
    });
    assert!(versions >= 200, "only {versions} versions");
}

/// `Lit` has no fault, so it is a function of the state. `Count` reads it and is read by it.
#[test]
fn tables_that_feed_each_other_are_remembered_apart() {
    let text = r#"Spec(format: 1,
        variables: [
            (name: "Press", kind: Monitored, type: "Boolean", initial: "false"),
            (name: "Lit", kind: Controlled, type: "Boolean"),
            (name: "Count", kind: Term, type: "0..2", initial: "0"),
        ],
        tables: [
            ConditionTable(defines: "Lit", values: ["Count < 2 OR Press"], rows: [(cells: ["true"])]),
            EventTable(defines: "Count", values: ["Count + 1"], rows: [(cells: ["@F(Press) WHEN Lit"])]),
        ])"#;
    let machine = Machine::new(&scr::spec::read(text).unwrap().0);
    let analyst = Analyst { memory: Some(Arc::default()), ..analyst(Engine::Auto, &[]) };
    let faults = verify::verify(&machine, &Request::default(), &analyst, |_| {}).faults;
    let faults: Vec<_> = faults.iter().map(|it| (it.problem.kind.name(), &*it.subject)).collect();
    assert_eq!(faults, [("range", "Count")]);
}

#[test]
fn a_temporal_verdict_goes_stale_when_only_an_operator_changes() {
    let print = |formula: &str| {
        let text = format!(
            r#"Spec(format: 2, assertions: [(name: "Claim", kind: Temporal, formula: "{formula}")],
            variables: [(name: "mA", kind: Monitored, type: "Event"), (name: "mB", kind: Monitored, type: "Event")])"#
        );
        let machine = Machine::new(&scr::spec::read(&text).unwrap().0);
        Fingerprints::new(&machine).verdict(&machine, &machine.assertions[0])
    };
    assert_eq!(print("mA UNTIL mB"), print("(mA) UNTIL (mB)"));
    assert_ne!(print("mA UNTIL mB"), print("mA UNLESS mB"));
    assert_ne!(print("NEXT mA"), print("NEXT NEXT mA"));
}
