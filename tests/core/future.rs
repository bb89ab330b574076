//! Reachability, recovery, response and deadlock, against the state graph.

use std::collections::BTreeMap;

use scr::analysis::verify::{self, Request, goals_of};
use scr::engines::{self, Engine, Goal, Question, Reduction};
use scr::model::{Predicate, Term};
use scr::sim::Machine;
use scr::spec::{Spec, StatementKind};

use crate::generator;
use crate::oracle::Oracle;
use crate::samples::for_each_seed;
use crate::yardstick::{analyst, replay};

/// Gives each assertion's kind and outcome, or nothing if there are too many states.
fn hold_assertions(spec: &Spec, without: &[Reduction]) -> Vec<String> {
    let plain = Machine::new(spec);
    let (machine, deciding) = plain.extended(|model| {
        plain.assertions.iter().map(|it| goals_of(model, it)[0]).collect::<Vec<_>>()
    });
    let fair_run_meets = |trigger| Goal::Lasso { trigger, answer: Predicate::state(Term::FALSE) };
    let Some(oracle) = Oracle::new(&machine, &[], &deciding) else { return Vec::new() };
    let found =
        verify::verify(&plain, &Request::default(), &analyst(Engine::Auto, without), |_| {});
    let mut outcomes = Vec::new();
    for (goal, verdict) in deciding.into_iter().zip(&found.verdicts) {
        let expected = match goal {
            _ if oracle.is_reachable(goal) != (verdict.kind == StatementKind::Reachable) => {
                "violated"
            }
            Goal::Lasso { trigger, .. } if !oracle.is_reachable(fair_run_meets(trigger)) => {
                "vacuous"
            }
            _ => "proved",
        };
        assert_eq!(verdict.headline(), expected, "{verdict:?}");
        if let Some(scenario) = verdict.scenario() {
            oracle.hold_trace(goal, &replay(&machine, &scenario).unwrap());
        }
        outcomes.push(format!("{:?} {expected}", verdict.kind));
    }
    outcomes
}

fn switched_off(seed: u64) -> &'static [Reduction] {
    if seed.is_multiple_of(4) { &[Reduction::Slicing] } else { &[] }
}

#[test]
fn assertions_about_the_future_agree_with_the_state_graph() {
    let mut counts = BTreeMap::<String, usize>::new();
    let mut hold = |seed, spec: &Spec| {
        for outcome in hold_assertions(spec, switched_off(seed)) {
            *counts.entry(outcome).or_default() += 1;
        }
    };
    for_each_seed(0..120, generator::spec_about_the_future, &mut hold);
    for_each_seed(120..160, generator::spec_about_the_future_at_the_edges, &mut hold);
    assert!(counts.len() == 7 && counts.values().all(|count| *count >= 8), "{counts:?}");
}

#[test]
fn deadlocks_agree_with_the_state_graph() {
    let mut deadlocks = 0;
    for_each_seed(1000..1200, generator::spec, |seed, spec| {
        let machine = Machine::new(spec);
        let Some(oracle) = Oracle::new(&machine, &[], &[]) else { return };
        let analyst = analyst(Engine::Auto, switched_off(seed));
        let question = Question::new(&machine, [Goal::Deadlock]);
        let outcome = engines::decide(question, &analyst.options, &analyst.control).remove(0);
        oracle.hold(Goal::Deadlock, &outcome);
        deadlocks += usize::from(outcome.is_reachable().unwrap());
    });
    assert!(deadlocks >= 5, "only {deadlocks} deadlocks");
}
