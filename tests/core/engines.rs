//! Each engine and each reduction, against exhaustive search on random specifications.

use std::sync::Arc;

use scr::analysis::verify::{self, Request, Status};
use scr::engines::{self, Engine, Reduction};
use scr::model::Evaluator;
use scr::sim::{Machine, Trace};
use scr::spec::Spec;
use scr::system::{Relaxation, Slicing, Start, System, TableShape};

use crate::generator;
use crate::samples::{for_each_searched, for_each_searched_of, for_each_seed};
use crate::yardstick::{MOST_STEPS, Yardstick, analyst, analyst_as_if_large};

#[test]
fn complete_engines_agree_with_exhaustive_search_with_slicing_on_and_off() {
    for_each_searched(0..100, |_, yardstick| {
        for engine in [Engine::Auto, Engine::Explicit, Engine::Bdd, Engine::Pdr] {
            yardstick.hold(engine, &[]).unwrap();
            yardstick.hold(engine, &[Reduction::Slicing]).unwrap();
        }
    });
}

#[test]
fn incomplete_engines_never_contradict_exhaustive_search() {
    for_each_searched(100..160, |_, yardstick| {
        for engine in [Engine::Random, Engine::Bmc, Engine::Induction, Engine::Backward] {
            yardstick.hold(engine, &[]).unwrap();
            yardstick.hold(engine, &[Reduction::Slicing]).unwrap();
        }
    });
}

#[test]
fn the_shortcuts_for_large_systems_change_no_answer_on_several_threads() {
    for_each_searched_of(500..560, generator::spec_at_the_edges, |_, yardstick| {
        for engine in [Engine::Auto, Engine::Induction, Engine::Pdr, Engine::Backward] {
            yardstick.hold_with(&analyst_as_if_large(engine, &[])).unwrap();
        }
    });
}

#[test]
fn no_reduction_changes_an_answer() {
    for_each_searched(200..280, |seed, yardstick| {
        let engine = [Engine::Auto, Engine::Explicit, Engine::Auto, Engine::Pdr][seed as usize % 4];
        for reduction in Reduction::ALL {
            yardstick.hold(engine, &[reduction]).unwrap();
        }
        yardstick.hold(engine, &Reduction::ALL).unwrap();
    });
}

#[test]
fn the_generator_often_triggers_each_reduction_and_each_outcome() {
    let mut counts = std::collections::BTreeMap::<&str, usize>::new();
    for_each_searched(0..200, |_, yardstick| {
        let (machine, goals) = (&yardstick.machine, &yardstick.goals);
        let system = System::new(machine);
        let size = |goal, slicing| system.sliced([goal], slicing).variables.len();
        let roots: Vec<_> = goals.iter().map(|goal| goal.term).collect();
        let relaxes =
            |ticks, regions| system.relaxed(&roots, Relaxation { ticks, regions }).is_some();
        let shapes = analyst(Engine::Auto, &[]).shapes(machine);
        let is_proved = |index| yardstick.shortest_violation(index).is_none();
        let has_fault = |name| yardstick.faults().iter().any(|it| it.0.name() == name);
        let features = [
            (
                "slicing",
                yardstick
                    .violations
                    .iter()
                    .map(|it| goals[it.start])
                    .any(|it| size(it.term, Slicing::Loose) < size(it.term, Slicing::Off)),
            ),
            ("functions", shapes.contains(&TableShape::Function)),
            ("ticks", relaxes(true, false)),
            ("regions", relaxes(false, true)),
            ("proof", (0..4).any(|index| is_proved(index) && !yardstick.is_vacuous(index))),
            ("vacuity", (0..4).any(|index| yardstick.is_vacuous(index))),
            ("long violation", (0..4).any(|index| yardstick.shortest_violation(index) > Some(2))),
            ("overlap", has_fault("overlap")),
            ("gap", has_fault("gap")),
            ("range", has_fault("range")),
        ];
        for (feature, is_there) in features {
            *counts.entry(feature).or_default() += usize::from(is_there);
        }
    });
    println!("of 200 specifications: {counts:?}");
    assert!(counts.values().all(|count| *count >= 15), "{counts:?}");
}

#[test]
fn shortest_counterexamples_have_the_fewest_steps() {
    for_each_searched(300..400, |_, yardstick| {
        let request = Request { shortest: true, ..Request::default() };
        let found =
            verify::verify(&yardstick.machine, &request, &analyst(Engine::Auto, &[]), |_| {});
        yardstick.compare(&found, true).unwrap();
        assert!(found.verdicts.iter().all(|it| it.is_shortest == (it.status == Status::Violated)));
    });
}

#[test]
fn shrinking_keeps_the_goal_and_drops_most_of_a_random_walk() {
    let (mut before, mut after) = (0, 0);
    for_each_searched(400..500, |seed, yardstick| {
        let (machine, mut random) = (&yardstick.machine, fastrand::Rng::with_seed(seed));
        let (mut walk, mut state) = (Trace::new(machine), 0);
        for _ in 0..30 {
            let Some(edge) = random.choice(&yardstick.graph.edges[state]) else { break };
            // Where a table overlaps, the default choice may lead elsewhere than the edge.
            if walk.apply(&edge.input.into()).is_ok() {
                state = edge.target;
            }
        }
        let ends_at =
            |trace: &Trace, goal| trace.holds(&mut Evaluator::default(), goal, trace.last());
        for &goal in yardstick.goals.iter().filter(|goal| ends_at(&walk, **goal)) {
            let control = analyst(Engine::Auto, &[]).control;
            let start = Arc::new(Start::at(machine.initial()));
            let moves =
                engines::Replayer::new(machine, &start).shrink(walk.run(), goal, &control).moves;
            assert!(moves.len() <= walk.last());
            assert!(ends_at(&Trace::of(machine, &moves).unwrap(), goal));
            (before, after) = (before + walk.last(), after + moves.len());
        }
    });
    assert!(5 * after < before, "{before} steps shrank to {after}");
}

#[test]
fn a_seed_always_gives_the_same_specification() {
    let text = |seed| scr::spec::write(&generator::spec(seed));
    assert_eq!(text(7), text(7));
    assert_ne!(text(7), text(8));
    assert!(Machine::new(&scr::spec::read(&text(7)).unwrap().0).can_run());
}

/// Three counters that two buttons move, mostly in a way that keeps a weighted sum.
fn counters(seed: u64) -> Spec {
    let mut random = fastrand::Rng::with_seed(seed);
    let [a, b] = [(); 2].map(|()| random.i64(1..=2));
    let mut slip = || i64::from(random.u8(..12) == 0);
    let changes = [("x", 1, 0), ("y", 0, 1 + slip()), ("z", a + slip(), -b)];
    let (top, bottom) = (3 + slip(), 2 - slip());
    let (variables, tables): (String, String) = changes
        .map(|(name, on_up, on_down)| {
            let variable = format!(r#"(name: "{name}", kind: Term, type: "0..6", initial: "2"),"#);
            let table = format!(
                r#"EventTable(defines: "{name}", values: ["{name} + {on_up}", "{name} + {on_down}"],
                rows: [(cells: ["@T(Up) WHEN z <= {top} + 1 AND x < 6", "@T(Down) WHEN z >= {bottom} AND y < 5"])]),"#
            );
            (variable, table)
        })
        .into_iter()
        .unzip();
    let text = format!(
        r#"Spec(format: 1, variables: [{variables}
            (name: "Up", kind: Monitored, type: "Boolean", initial: "false"),
            (name: "Down", kind: Monitored, type: "Boolean", initial: "false")],
        assertions: [(name: "Kept", formula: "z + y * {b} = {a} * x + {}")], tables: [{tables}])"#,
        2 + 2 * b - 2 * a
    );
    scr::spec::read(&text).unwrap().0
}

#[test]
fn an_assertion_about_a_sum_is_proved_only_if_its_changes_cancel() {
    let mut proved = 0;
    for_each_seed(0..60, counters, |_, spec| {
        let machine = Machine::new(spec);
        let yardstick = Yardstick::new(&machine, MOST_STEPS).unwrap();
        let found =
            verify::verify(&machine, &Default::default(), &analyst(Engine::Auto, &[]), |_| {});
        assert_eq!(yardstick.compare(&found, true), Ok(()));
        yardstick.hold(Engine::Induction, &[]).unwrap();
        proved += usize::from(found.verdicts[0].status == Status::Proved);
    });
    assert!((20..55).contains(&proved), "{proved} of 60 were proved");
}
