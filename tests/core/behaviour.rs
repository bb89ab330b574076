//! Mutation analysis and the comparison of two versions, against a search of both side by side.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use scr::analysis::compare::{self, Behaviour};
use scr::analysis::mutation::{self, Request, Status};
use scr::engines::Engine;
use scr::model::{Kind, Role, VariableId};
use scr::sim::{Input, Interpreter, Machine, Trace};
use scr::spec::{Field, Section, Spec};

use crate::edits::edit;
use crate::samples::{for_each_searched, for_each_searched_of};
use crate::yardstick::{MOST_STEPS, Yardstick, analyst, replay};
use crate::{generator, generator_2};

/// Whether some scenario sets their outputs apart, or is allowed by one alone. Neither may have a
/// reachable overlap, and both must declare the same variables.
fn can_differ(machines: [&Arc<Machine>; 2]) -> bool {
    let caps = machines.map(|machine| machine.caps());
    let mut inputs = Vec::new();
    for id in machines[0].with_role(Role::Monitored) {
        inputs.extend(machines[0][id].bounds().values().map(|value| Input::Set(id, value)));
    }
    if machines[0].is_timed() {
        inputs.extend((1..=caps[0].elapsed.max(caps[1].elapsed) + 1).map(Input::Wait));
    }
    let mut interpreters = machines.map(Interpreter::new);
    let mut waiting = Vec::new();
    for settings in every_heading(machines) {
        match machines.map(|machine| Trace::with_settings(machine, &settings).ok()) {
            [Some(old), Some(new)] => waiting.push([old.state(0), new.state(0)]),
            [None, None] => {}
            _ => return true,
        }
    }
    let mut seen: HashSet<_> = waiting.iter().cloned().collect();
    while let Some(states) = waiting.pop() {
        if outputs(machines[0], &states[0]) != outputs(machines[1], &states[1]) {
            return true;
        }
        let states = [0, 1].map(|side| {
            let stored = |id: VariableId| {
                if machines[side][id].is_event() { 0 } else { states[side][id.index()] }
            };
            machines[side].ids().map(stored).collect::<Vec<_>>()
        });
        for &input in &inputs {
            let next = [0, 1].map(|side| {
                let interpreter = &mut interpreters[side];
                interpreter.jump_to(&states[side], 0);
                interpreter.attempt(input, &[]).ok()?;
                let mut state = interpreter.new_values().to_vec();
                for clock in machines[side].with_role(Role::Clock) {
                    state[clock.index()] = state[clock.index()].min(caps[side].of(clock) + 1);
                }
                Some(state)
            });
            // A longer wait that one refuses as a step, it may still allow in several.
            let is_one_step = !matches!(input, Input::Wait(2..));
            if is_one_step && next[0].is_some() != next[1].is_some() {
                return true;
            }
            if let [Some(old), Some(new)] = next
                && seen.insert([old.clone(), new.clone()])
            {
                waiting.push([old, new]);
            }
        }
    }
    false
}

/// Every way to set, or leave alone, the variables that are open in either.
fn every_heading(machines: [&Arc<Machine>; 2]) -> Vec<Vec<(VariableId, i64)>> {
    let mut headings = vec![Vec::new()];
    for id in machines[0].declared().filter(|id| machines.iter().any(|it| it[*id].is_open)) {
        for heading in headings.clone() {
            let values = machines[0][id].bounds().values();
            headings.extend(values.map(|value| [&heading[..], &[(id, value)]].concat()));
        }
    }
    headings
}

fn outputs(machine: &Machine, state: &[i64]) -> Vec<i64> {
    machine.with_role(Role::Controlled).map(|id| state[id.index()]).collect()
}

fn tells_apart(machines: [&Arc<Machine>; 2], scenario: &str) -> bool {
    let [old, new] = machines.map(|machine| {
        let trace = replay(machine, scenario).ok()?;
        let values: Vec<_> = machine.ids().map(|id| trace.value(id, trace.last())).collect();
        Some(outputs(machine, &values))
    });
    old != new
}

fn has_overlap(yardstick: &Yardstick) -> bool {
    yardstick.faults().iter().any(|fault| fault.0 == Kind::Overlap)
}

/// Compares two versions, and gives the status of the second as a mutant that nothing catches.
fn hold_comparison(original: &Yardstick, changed: &Yardstick, at: &str) -> Status {
    let machines = [&original.machine, &changed.machine];
    let behaviour = compare::behaviour(machines[0], machines[1], &analyst(Engine::Auto, &[]));
    let is_comparable = !has_overlap(original) && !has_overlap(changed);
    match &behaviour {
        Behaviour::Incomparable(_) if !is_comparable => Status::Unknown,
        Behaviour::Same if is_comparable && !can_differ(machines) => Status::Equivalent,
        Behaviour::Different { scenario, .. }
            if is_comparable && tells_apart(machines, &scenario.to_string()) =>
        {
            Status::Survived
        }
        // Two versions that cut a long wait differently cannot be compared step for step.
        Behaviour::Undecided(reason)
            if reason.contains("cut a long wait") && !can_differ(machines) =>
        {
            Status::Unknown
        }
        // Nor can two with an input that starts elsewhere in each, and is held there at first.
        Behaviour::Undecided(reason)
            if (reason.contains("starts at another value")
                || reason.contains("another default"))
                && machines[0].initial() != machines[1].initial() =>
        {
            Status::Unknown
        }
        _ => panic!("{at}: {behaviour:?}"),
    }
}

#[test]
fn mutants_and_comparisons_agree_with_exhaustive_search() {
    hold_mutants(800..880, generator::spec);
}

#[test]
fn mutants_of_format_2_agree_with_exhaustive_search() {
    hold_mutants(200..300, generator_2::spec);
}

fn hold_mutants(seeds: std::ops::Range<u64>, make: fn(u64) -> Spec) {
    let mut counts = BTreeMap::<&str, usize>::new();
    for_each_searched_of(seeds, make, |_, original| {
        let (analyst, old) = (analyst(Engine::Auto, &[]), &original.machine);
        let request = Request { sample: Some(6), ..Request::default() };
        for mutant in mutation::analyse(old, &request, &analyst, |_, _| {}).unwrap().mutants {
            let (new, at) = (Machine::new(&mutant.spec(old)), mutant.describe(old));
            *counts.entry(mutant.status.name()).or_default() += 1;
            assert_eq!(mutant.status == Status::Invalid, !new.can_run(), "{at}");
            let searched = new.can_run().then(|| Yardstick::new(&new, MOST_STEPS));
            let Some(changed) = searched.flatten() else { continue };

            let machines = [old, &new];
            let unnoticed = hold_comparison(original, &changed, &at);
            let kills = |index| {
                original.shortest_violation(index).is_none()
                    && changed.shortest_violation(index).is_some()
            };
            let expected = if !changed.faults().is_subset(&original.faults()) {
                Status::Inconsistent
            } else if (0..old.assertions.len()).any(kills) {
                Status::Killed
            } else {
                unnoticed
            };
            assert_eq!(mutant.status, expected, "{at}: {mutant:?}");
            if expected == Status::Survived {
                assert!(tells_apart(machines, mutant.scenario.as_deref().unwrap()), "{at}");
            }
        }
    });
    println!("{counts:?}");
    assert!(Status::ALL.iter().all(|status| counts[status.name()] >= 5), "{counts:?}");
}

#[test]
fn comparisons_after_several_edits_agree_with_exhaustive_search() {
    let mut counts = BTreeMap::<&str, usize>::new();
    for_each_searched(1300..1340, |seed, original| {
        let (old, mut random) = (&original.machine, fastrand::Rng::with_seed(seed));
        let mut spec = old.spec.clone();
        for _ in 0..3 {
            edit(&mut spec, &mut random);
            let (new, text) = (Machine::new(&spec), scr::spec::write(&spec));
            let declarations = |machine: &Machine| {
                let variables = machine.declared().map(|id| machine[id].clone());
                variables.map(|it| (it.name, it.value_type)).collect::<Vec<_>>()
            };
            if declarations(old) != declarations(&new) {
                return;
            }
            let Some(changed) = Yardstick::new(&new, MOST_STEPS) else { return };
            for (from, to) in [(original, &changed), (&changed, original)] {
                *counts.entry(hold_comparison(from, to, &text).name()).or_default() += 1;
            }
        }
    });
    assert!(counts["equivalent"] >= 10 && counts["survived"] >= 10, "{counts:?}");
}

#[test]
fn comparisons_after_a_change_to_the_starts_agree_with_exhaustive_search() {
    let mut counts = BTreeMap::<&str, usize>::new();
    for_each_searched_of(300..380, generator_2::spec, |seed, original| {
        let mut spec = original.machine.spec.clone();
        let input = spec.entries(Section::Variables).find(|(_, it)| it.bare_name() == "v0");
        let Some(any_start) = input.map(|(id, _)| id.field(Field::AnyStart)) else { return };
        match (seed % 4, spec.id_at(Section::Assumptions, 0), spec.find(Section::Variables, "pK")) {
            (0, _, Some(parameter)) => spec.set_text(parameter.field(Field::Initial), "2"),
            (1, Some(assumption), _) => spec.remove(&[assumption]),
            // It then limits the same steps, and no start.
            (_, Some(assumption), _) if seed % 4 != 0 => {
                let place = assumption.field(Field::Formula);
                spec.set_text(place, &format!("({})'", spec.text(place)));
            }
            _ => spec.set_text(any_start, &(spec.text(any_start) != "true").to_string()),
        }
        let new = Machine::new(&spec);
        let Some(changed) = Yardstick::new(&new, MOST_STEPS).filter(|_| new.can_run()) else {
            return;
        };
        for (from, to) in [(original, &changed), (&changed, original)] {
            *counts
                .entry(hold_comparison(from, to, &scr::spec::write(&spec)).name())
                .or_default() += 1;
        }
    });
    assert!(counts["equivalent"] >= 4 && counts["survived"] >= 10, "{counts:?}");
}

fn lamp(positions: &str, lights_on: &str, assumption: &str) -> Arc<Machine> {
    let text = format!(
        r#"Spec(format: 1,
        variables: [
            (name: "Switch", kind: Monitored, type: "{positions}", initial: "Off"),
            (name: "Lit", kind: Controlled, type: "Boolean", initial: "false"),
        ],
        assumptions: [(name: "N", formula: "{assumption}")],
        tables: [EventTable(defines: "Lit", values: ["true"], rows: [(cells: ["{lights_on}"])])])"#
    );
    Machine::new(&scr::spec::read(&text).unwrap().0)
}

fn against_plain_lamp(new: &Arc<Machine>) -> Behaviour {
    let old = lamp("{Off, On, Test}", "@T(Switch = On)", "true");
    compare::behaviour(&old, new, &analyst(Engine::Auto, &[]))
}

#[test]
fn a_new_assumption_on_an_output_does_not_hide_its_change() {
    let behaviour = against_plain_lamp(&lamp("{Off, On, Test}", "NEVER", "NOT Lit"));
    assert!(matches!(behaviour, Behaviour::Different { .. }), "{behaviour:?}");
}

#[test]
fn enumeration_values_are_compared_by_name_and_not_by_position() {
    let reordered = |event| against_plain_lamp(&lamp("{Off, Test, On}", event, "true"));
    assert_eq!(reordered("@T(Switch = On)"), Behaviour::Same);
    assert!(matches!(reordered("@T(Switch = Test)"), Behaviour::Different { .. }));
}

#[test]
fn a_term_that_becomes_an_input_no_longer_follows_its_table() {
    let version = |kind: &str, table: &str| {
        let text = format!(
            r#"Spec(format: 1,
            variables: [
                (name: "Press", kind: Monitored, type: "Boolean", initial: "false"),
                (name: "Wanted", kind: {kind}, type: "Boolean", initial: "false"),
                (name: "Lit", kind: Controlled, type: "Boolean"),
            ],
            tables: [ConditionTable(defines: "Lit", values: ["Wanted"], rows: [(cells: ["true"])]), {table}])"#
        );
        Machine::new(&scr::spec::read(&text).unwrap().0)
    };
    let table =
        r#"ConditionTable(defines: "Wanted", values: ["Press"], rows: [(cells: ["true"])])"#;
    let (old, new) = (version("Term", table), version("Monitored", ""));
    let behaviour = compare::behaviour(&old, &new, &analyst(Engine::Auto, &[]));
    assert!(matches!(behaviour, Behaviour::Different { .. }), "{behaviour:?}");
}
