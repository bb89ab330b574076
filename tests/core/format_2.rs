//! Format 2, held to its cases, to exhaustive search and to the same systems spelt out in format 1.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use scr::analysis::verify::{self, Request, Status};
use scr::engines::{Engine, Reduction};
use scr::model::{Kind, Role};
use scr::sim::exhaustive::starts;
use scr::sim::{Input, Interpreter, Machine, Step};
use scr::spec::StatementKind;

use crate::generator_2;
use crate::samples::{for_each_searched_of, open};
use crate::yardstick::{analyst, replay};

fn machine(content: &str) -> Arc<Machine> {
    Machine::new(&scr::spec::read(&format!("Spec(format: 2, {content})")).unwrap().0)
}

fn errors(machine: &Machine) -> Vec<(Kind, &str)> {
    let errors = machine.findings.iter().filter(|finding| finding.stops_running());
    errors.map(|error| (error.problem.kind, &*error.problem.message)).collect()
}

#[test]
fn every_case_has_the_outcome_that_its_names_give() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases2")).unwrap();
    let mut verdicts = 0;
    for file in folder.map(|entry| entry.unwrap().file_name().into_string().unwrap()) {
        let machine = open(&format!("tests/cases2/{file}"));
        if let Some(rest) = file.strip_prefix("error_") {
            let kinds: BTreeSet<_> = errors(&machine).iter().map(|it| it.0.name()).collect();
            assert_eq!(kinds, rest.split('_').take(1).collect(), "{file}");
            continue;
        }
        assert_eq!(errors(&machine), [], "{file}");
        let found =
            verify::verify(&machine, &Request::default(), &analyst(Engine::Auto, &[]), |_| {});
        assert_eq!(found.faults, [], "{file}");
        for verdict in found.verdicts.iter() {
            let expected = if verdict.name.starts_with("Holds") { "proved" } else { "violated" };
            assert_eq!(verdict.headline(), expected, "{file}: {}", verdict.name);
            if verdict.status == Status::Violated {
                let trace = replay(&machine, &verdict.scenario().unwrap()).unwrap();
                let mut violated = trace.steps()[trace.last()].violations.iter();
                assert!(
                    violated.any(|it| machine.assertions[*it].name == verdict.name)
                        || !verdict.is_bounded && trace.loop_closes(),
                    "{verdict:?}"
                );
            }
            verdicts += 1;
        }
    }
    assert!(verdicts >= 29, "only {verdicts}");
}

#[test]
fn the_engines_agree_with_exhaustive_search() {
    for_each_searched_of(0..60, generator_2::spec, |seed, yardstick| {
        yardstick.hold(Engine::Auto, &[]).unwrap();
        let without: &[_] = if seed % 2 == 0 { &[] } else { &[Reduction::Slicing] };
        yardstick
            .hold(Engine::METHODS[seed as usize / 2 % Engine::METHODS.len()], without)
            .unwrap();
    });
}

/// The name that a variable or an assertion has when it is spelt out.
fn flat(name: &str) -> String {
    name.replace('[', "_").replace(']', "")
}

/// Takes every input from every state that `start` leads to, in both. Gives the number of steps.
fn hold_side_by_side(new: &Arc<Machine>, start: Vec<i64>, old: &Arc<Machine>) -> usize {
    let twin = |id: scr::model::VariableId| old.variable(&flat(&new[id].name));
    let mut inputs: Vec<_> = (1..=3).filter(|_| new.is_timed()).map(Input::Wait).collect();
    for id in new.with_role(Role::Monitored) {
        inputs.extend(new[id].bounds().values().map(|value| Input::Set(id, value)));
    }
    let failures = |machine: &Machine, step: &Step| -> BTreeSet<String> {
        let faults =
            step.faults.iter().map(|it| format!("{:?} {}", it.kind, machine[it.variable].name));
        let violations = step.violations.iter().map(|it| machine.assertions[*it].name.clone());
        faults.chain(violations).map(|it| flat(&it)).collect()
    };
    let bounded = new.assertions.iter().filter(|it| it.kind == StatementKind::Response);
    let bounded: BTreeSet<_> = bounded.map(|it| flat(&it.name)).collect();
    let [mut ours, mut theirs] = [new, old].map(Interpreter::new);
    let caps = new.caps();
    let mut seen = HashSet::from([start.clone()]);
    let mut waiting = vec![(start, old.initial().to_vec())];
    let mut steps = 0;
    while let Some((state, spelt)) = waiting.pop() {
        ours.jump_to(&state, 0);
        theirs.jump_to(&spelt, 0);
        for (id, other) in new.declared().filter_map(|id| Some((id, twin(id)?))) {
            assert!(
                new[id].is_event() || state[id.index()] == spelt[other.index()],
                "the value of {}",
                new[id].name
            );
        }
        // `WITHIN` is broken once for each wait, and its spelling for as long as the wait lasts.
        let overdue = &failures(old, theirs.last_step()) & &bounded;
        for &input in &inputs {
            let for_old = match input {
                Input::Set(id, value) => {
                    let other = twin(id).unwrap();
                    Input::Set(
                        other,
                        if new[id].is_event() { value ^ spelt[other.index()] } else { value },
                    )
                }
                wait => wait,
            };
            let is_allowed = ours.attempt(input, &[]).is_ok();
            assert_eq!(is_allowed, theirs.attempt(for_old, &[]).is_ok(), "whether a step exists");
            if !is_allowed {
                continue;
            }
            let expected = &failures(old, theirs.last_step()) - &overdue;
            assert_eq!(failures(new, ours.last_step()), expected, "what fails");
            let mut next = ours.new_values().to_vec();
            for id in new.declared().filter(|id| new[*id].is_event()) {
                let has_flipped = theirs.last_step().change(twin(id).unwrap()).is_some();
                assert_eq!(
                    std::mem::take(&mut next[id.index()]) == 1,
                    has_flipped,
                    "whether an event occurs"
                );
            }
            for clock in new.with_role(Role::Clock) {
                next[clock.index()] = next[clock.index()].min(caps.of(clock) + 1);
            }
            if seen.insert(next.clone()) {
                waiting.push((next, theirs.new_values().to_vec()));
            }
            steps += 1;
        }
    }
    steps
}

#[test]
fn a_specification_takes_the_steps_of_its_spelling_in_format_1() {
    let mut steps = 0;
    let mut written = String::new();
    for seed in 100..180 {
        let new = Machine::new(&generator_2::spec(seed));
        let text = scr::spec::write(&new.spec);
        let open: Vec<_> = new.open_variables().collect();
        let mut random = fastrand::Rng::with_seed(seed);
        for start in random.choose_multiple(starts(&new, &open), 2) {
            let setting = |id: &scr::model::VariableId| {
                (flat(&new[*id].name), new[*id].spell(start[id.index()]))
            };
            let settings: Vec<_> = open.iter().map(setting).collect();
            let old = Machine::new(&generator_2::spelt_out(seed, &settings));
            assert_eq!(old.spec.format(), 1, "{}", scr::spec::write(&old.spec));
            // A fault at the start is an error in format 1.
            let mut at_start = Interpreter::new(&new);
            at_start.jump_to(&start, 0);
            assert_eq!(
                old.can_run(),
                at_start.last_step().faults.is_empty(),
                "{:?} {text}",
                errors(&old)
            );
            if old.can_run() {
                let held = std::panic::AssertUnwindSafe(|| hold_side_by_side(&new, start, &old));
                steps += std::panic::catch_unwind(held)
                    .unwrap_or_else(|_| panic!("{settings:?} {text}"));
            }
        }
        written += &text;
    }
    assert!(steps > 10_000, "only {steps} steps");
    let features = "ALL( ANY( COUNT( SUM( LAST( clamp( XOR WITHIN Event Observer Parameter any_start ordered each [IF";
    for feature in features.split(' ') {
        assert!(written.matches(feature).count() >= 5, "{feature}");
    }
}

#[test]
fn a_counterexample_has_only_the_start_lines_that_it_needs() {
    let machine = machine(
        r#"variables: [(name: "m[i: 1..6]", kind: Monitored, type: "0..99", initial: "7", any_start: true),
            (name: "p[i: 1..3]", kind: Parameter, type: "0..99", initial: "7")],
        assertions: [(name: "Safe", formula: "p[2] != 50"),
            (name: "Back", kind: Recoverable, formula: "p[2] != 50"),
            (name: "Live", kind: Response, formula: "m[1] = 7 LEADS TO p[2] != 50")]"#,
    );
    for shortest in [false, true] {
        let request = Request { shortest, ..Request::default() };
        for verdict in
            verify::verify(&machine, &request, &analyst(Engine::Auto, &[]), |_| {}).verdicts
        {
            let scenario = verdict.scenario().unwrap();
            let others =
                scenario.lines().filter(|it| it.starts_with("start p") && *it != "start p[2] = 50");
            assert!(scenario.contains("start p[2] = 50") && others.count() == 0, "{scenario}");
            assert!(verdict.name == "Live" || scenario == "start p[2] = 50\n", "{scenario}");
            replay(&machine, &scenario).unwrap();
        }
    }
}

#[test]
fn each_habit_is_accepted_or_gets_the_right_spelling() {
    let machine = open("tests/inputs/typed.ron");
    let hints =
        machine.findings.iter().map(|it| (&*it.subject, it.problem.hint.as_deref().unwrap()));
    let expected = [
        ("A_comma", "write `20.5`"),
        ("A_arrow", "did you mean `>=`?"),
        ("A_exp", "write `10000`"),
        ("A_quoted", "write `Idle`"),
        ("A_orlist", "did you mean `mcRun NOT IN {Idle, Heating}`?"),
    ];
    assert_eq!(hints.collect::<Vec<_>>(), expected);
    assert_eq!(machine.assertions.len(), 8);
}

/// Without their limits, these would take hours or all the memory there is.
#[test]
fn what_is_too_large_or_recursive_is_refused_by_name() {
    let doubling =
        (1..60).map(|n| format!(r#"(name: "f{n}(x)", value: "f{0}(x) + f{0}(x)"),"#, n - 1));
    let doubling =
        format!(r#"constants: [(name: "f0(x)", value: "x"), {}]"#, doubling.collect::<String>());
    for (content, kind, cause) in [
        (
            r#"variables: [(name: "m[i: 1..1000000, j: 1..1000000]", kind: Monitored, type: "Event")]"#,
            Kind::Limit,
            "100,000",
        ),
        (
            r#"assertions: [(name: "A", formula: "ALL(i: 1..100000, ALL(j: 1..100000, i != j + 0))")]"#,
            Kind::Limit,
            "10 million",
        ),
        (
            r#"assertions: [(name: "A[i: 1..90000]", formula: "ALL(j: 1..1000, i != j)")]"#,
            Kind::Limit,
            "10 million",
        ),
        (&doubling, Kind::Limit, "10 million"),
        (
            r#"constants: [(name: "f(x)", value: "IF x = 0 THEN 0 ELSE f(x - 1)")]"#,
            Kind::Cycle,
            "`f`",
        ),
        (
            r#"constants: [(name: "f(x)", value: "g(x)"), (name: "g(x)", value: "f(x)")]"#,
            Kind::Cycle,
            "`f`, `g`",
        ),
    ] {
        let machine = machine(content);
        let errors = errors(&machine);
        assert!(
            matches!(errors[..], [(found, text)] if found == kind && text.contains(cause)),
            "{content}: {errors:?}"
        );
    }
}
