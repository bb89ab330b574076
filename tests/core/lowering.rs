//! The interpreter against a plain evaluator of the syntax tree. Exhaustive search shares typing,
//! lowering and simplifying with the engines, so only this can show a mistake in those.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use scr::model::Role;
use scr::sim::{Input, Interpreter, Machine, Refusal};
use scr::spec::Spec;

use crate::generator;
use crate::reference::{Change, Formula, Outcome, Rules, Run, UNIT, Value};
use crate::samples::for_each_seed;

const ATTEMPTS: usize = 40;

/// Often a small change, since many inputs have a limit on their rate.
fn random_input(interpreter: &Interpreter, random: &mut Rng) -> Input {
    let machine = interpreter.machine();
    let inputs: Vec<_> = machine.with_role(Role::Monitored).collect();
    match random.choice(inputs) {
        Some(id) if !machine.is_timed() || random.bool() => {
            let bounds = machine[id].bounds();
            let near = bounds.clamp(interpreter.values()[id.index()] + random.i64(-1..=1));
            Input::Set(id, if random.bool() { near } else { random.i64(bounds.values()) })
        }
        _ => Input::Wait([1, 1, 2, 2, 3, 5][random.usize(..6)]),
    }
}

fn value_of(spelt: &str, run: &Run) -> Value {
    run.constant(&Formula::new(spelt))
}

/// The interpreter's last attempt, which started at the end of `run`.
fn outcome_of(interpreter: &Interpreter, run: &Run) -> Outcome {
    let machine = interpreter.machine();
    let step = interpreter.last_step();
    let values = machine.declared().map(|id| {
        let spelt = machine[id].spell(interpreter.new_values()[id.index()]);
        (machine[id].name.clone(), value_of(&spelt, run))
    });
    let faults = step.faults.iter().map(|it| (it.kind.name(), machine[it.variable].name.clone()));
    Outcome {
        values: values.collect(),
        faults: faults.collect(),
        violations: step
            .violations
            .iter()
            .copied()
            .filter(|it| !run.is_violated_now(*it))
            .collect(),
    }
}

/// Walks at random, and counts what happened on the way.
fn walk(seed: u64, spec: &Spec, counts: &mut BTreeMap<&str, usize>) {
    let machine = Machine::new(spec);
    if !machine.is_timed() && machine.with_role(Role::Monitored).next().is_none() {
        return;
    }
    let rules = Rules::new(spec);
    let mut run = Run::new(&rules);
    let mut interpreter = Interpreter::new(&machine);
    assert_eq!(outcome_of(&interpreter, &run), run.last(), "in the initial state");
    let mut random = Rng::with_seed(seed);
    let mut scenario = String::new();
    let mut count = |what| *counts.entry(what).or_default() += 1;
    for _ in 0..ATTEMPTS {
        let input = random_input(&interpreter, &mut random);
        let change = match input {
            Input::Set(id, value) => {
                Change::Set(machine[id].name.clone(), value_of(&machine[id].spell(value), &run))
            }
            Input::Wait(amount) => Change::Wait(i128::from(amount) * UNIT),
        };
        let mut found = BTreeMap::new();
        interpreter.each_outcome(input, |step| {
            found.insert(outcome_of(step, &run), step.last_step().as_move().unwrap());
        });
        let successors = run.successors(&change);
        assert_eq!(
            found.keys().cloned().collect::<BTreeSet<_>>(),
            successors.iter().map(Run::last).collect(),
            "at the end of\n{scenario}{}",
            input.spell(&machine)
        );
        let Some(next) = random.choice(successors) else {
            match interpreter.attempt(input, &[]) {
                Err(Refusal::PastDeadline) => count("past a deadline"),
                Err(Refusal::Assumption(_)) => count("against an assumption"),
                _ => {}
            }
            continue;
        };
        let outcome = next.last();
        interpreter.attempt_exactly(&found[&outcome]).unwrap();
        interpreter.commit();
        scenario += &format!("{}\n", input.spell(&machine));
        for (kind, _) in outcome.faults {
            count(kind);
        }
        for assertion in outcome.violations {
            count(if next.is_violated_now(assertion) {
                "violated after"
            } else {
                "violated during"
            });
        }
        run = next;
    }
}

#[test]
fn every_step_is_as_the_syntax_tree_says() {
    let mut counts = BTreeMap::new();
    for_each_seed(3000..3100, generator::spec, |seed, spec| walk(seed, spec, &mut counts));
    for_each_seed(3100..3300, generator::spec_at_the_edges, |seed, spec| {
        walk(seed, spec, &mut counts)
    });
    assert!(counts.len() == 7 && counts.values().all(|count| *count >= 50), "{counts:?}");
}
