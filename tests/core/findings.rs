//! Warnings, generated invariants and generated tests, against exhaustive search.

use std::collections::BTreeSet;

use scr::analysis::testing::{self, Coverage, Criterion};
use scr::analysis::{check, invariants};
use scr::engines::Engine;
use scr::model::{Evaluator, Kind, Role};
use scr::sim::exhaustive::explore;
use scr::sim::{Input, scenario};
use scr::spec::Spec;

use crate::samples::{for_each_searched, for_each_searched_of};
use crate::yardstick::{analyst, replay};
use crate::{generator, generator_2};

/// Of format 2 from the seed `first_new` on.
fn either_format(seed: u64, first_new: u64) -> Spec {
    if seed % 10_000 < first_new { generator::spec(seed) } else { generator_2::spec(seed) }
}

#[test]
fn warnings_name_exactly_the_dead_cells_unreachable_modes_and_frozen_inputs() {
    let mut kinds_seen = BTreeSet::new();
    for_each_searched(500..600, |_, yardstick| {
        let (machine, mut expected) = (&yardstick.machine, Vec::new());
        let cells = machine.tables().flat_map(|(id, table)| {
            table.rules.iter().map(move |rule| (id, table.predicate(rule.holds)))
        });
        let (owners, goals): (Vec<_>, Vec<_>) = cells.unzip();
        let graph = explore(machine, &goals, usize::MAX).unwrap();
        let dead = owners.iter().zip(&graph.shortest).filter(|(_, steps)| steps.is_none());
        expected.extend(dead.map(|(id, _)| (Kind::DeadCell, *id)));
        for id in machine.with_role(Role::ModeClass) {
            let modes = machine[id].bounds().values();
            let missed = modes.filter(|mode| graph.states.iter().all(|it| it[id.index()] != *mode));
            expected.extend(missed.map(|_| (Kind::UnreachableMode, id)));
        }
        for id in machine.with_role(Role::Monitored) {
            let mut edges = graph.edges.iter().flatten();
            let moves = edges.any(|edge| matches!(edge.input, Input::Set(moved, _) if moved == id));
            if !moves {
                expected.push((Kind::FrozenInput, id));
            }
        }
        let findings = check::check(machine, &analyst(Engine::Auto, &[]), |_| {}).findings;
        let kinds = [Kind::DeadCell, Kind::UnreachableMode, Kind::FrozenInput];
        let found = findings.iter().filter(|it| kinds.contains(&it.problem.kind));
        let mut found: Vec<_> =
            found.map(|it| (it.problem.kind, machine.variable(&it.subject).unwrap())).collect();
        found.sort();
        expected.sort();
        assert_eq!(found, expected);
        let reached =
            findings.iter().filter(|it| it.problem.kind.is_fault() && it.reachable == Some(true));
        let reached: BTreeSet<_> =
            reached.map(|it| (it.problem.kind, it.subject.clone())).collect();
        assert_eq!(reached, yardstick.faults());
        kinds_seen.extend(found.iter().map(|it| it.0));
    });
    assert_eq!(kinds_seen.len(), 3);
}

#[test]
fn generated_invariants_hold_in_every_reachable_state() {
    let mut count = 0;
    for_each_searched_of(
        600..730,
        |seed| either_format(seed, 700),
        |_, yardstick| {
            let found =
                invariants::generate(&yardstick.machine, &analyst(Engine::Auto, &[])).proved;
            let (machine, violations) = yardstick.machine.extended(|model| {
                let violation = |it: &invariants::Invariant| {
                    model.formula(&format!("NOT ({})", it.formula())).unwrap()
                };
                found.iter().map(violation).collect::<Vec<_>>()
            });
            let graph = explore(&machine, &violations, usize::MAX).unwrap();
            for (invariant, steps) in found.iter().zip(graph.shortest) {
                assert_eq!(steps, None, "{invariant:?}");
            }
            count += found.len();
        },
    );
    assert!(count >= 30, "only {count} invariants");
}

#[test]
fn a_predicate_is_covered_by_its_test_or_cannot_be_reached() {
    let (mut covered, mut infeasible) = (0, 0);
    for_each_searched_of(
        700..790,
        |seed| either_format(seed, 760),
        |_, yardstick| {
            let analyst = analyst(Engine::Auto, &[]);
            let suite = testing::generate(&yardstick.machine, &Criterion::ALL, &analyst, |_, _| {});
            let (machine, goals) = yardstick.machine.extended(|model| {
                let goals = suite
                    .obligations
                    .iter()
                    .map(|(it, _)| model.formula(&it.formula(model)).unwrap());
                goals.collect::<Vec<_>>()
            });
            let run = |test| replay(&machine, &scenario::write(&suite.trace(test))).unwrap();
            let traces: Vec<_> = (0..suite.tests.len()).map(run).collect();
            assert!(traces.iter().flat_map(|trace| &trace.expectations).all(|it| it.holds));
            let graph = explore(&machine, &goals, usize::MAX).unwrap();
            for (index, (obligation, coverage)) in suite.obligations.iter().enumerate() {
                if let Coverage::Covered(test) = *coverage {
                    let (trace, mut evaluator) = (&traces[test], Evaluator::default());
                    let is_met = (0..=trace.last())
                        .any(|step| trace.holds(&mut evaluator, goals[index], step));
                    assert!(is_met, "{obligation:?}");
                    covered += 1;
                } else {
                    assert_eq!(
                        (*coverage, graph.shortest[index]),
                        (Coverage::Infeasible, None),
                        "{obligation:?}"
                    );
                    infeasible += 1;
                }
            }
        },
    );
    assert!(covered >= 200 && infeasible >= 200, "{covered} covered, {infeasible} infeasible");
}
