//! The least and the most that a number or a clock reaches.

use scr::analysis::bounds::extremes;
use scr::engines::Engine;
use scr::model::Type;
use scr::sim::Machine;

use crate::samples::for_each_searched;
use crate::yardstick::{analyst, replay};

#[test]
fn the_extremes_of_each_number_are_those_of_the_state_graph() {
    let mut narrowed = 0;
    for_each_searched(3100..3160, |_, yardstick| {
        let machine = &yardstick.machine;
        let is_number = |id: &_| matches!(machine[*id].value_type, Type::Number { .. });
        for id in machine.declared().filter(is_number) {
            let values = || yardstick.graph.states.iter().map(|state| state[id.index()]);
            let found = extremes(machine, &machine[id].name, &analyst(Engine::Auto, &[])).unwrap();
            for (end, expected) in [(&found.least, values().min()), (&found.most, values().max())] {
                assert_eq!([end.reached, end.limit], [expected; 2], "{}", machine[id].name);
                let trace = replay(machine, &end.run.to_string()).unwrap();
                assert_eq!(Some(trace.value(id, trace.last())), expected);
            }
            narrowed += usize::from(values().max() < Some(machine[id].bounds().high));
        }
    });
    assert!(narrowed >= 10, "only {narrowed} numbers stay below the top of their type");
}

#[test]
fn a_clock_counts_what_it_reached_and_may_have_no_limit() {
    let text = r#"Spec(format: 2, time_unit: "ms",
        mode_classes: [(name: "mcDoor", modes: ["Shut", "Opening", "Open"], initial: "Shut")],
        variables: [(name: "mPush", kind: Monitored, type: "Event"), (name: "mLoad", kind: Monitored, type: "-2.5..9.5", initial: "0")],
        assumptions: [
            (name: "Gentle", formula: "abs(mLoad' - mLoad) <= 0.7"),
            (name: "Used", kind: Fairness, formula: "mPush"),
        ],
        tables: [ModeTable(defines: "mcDoor", rows: [
            (from: ["Shut"], event: "mPush", to: "Opening"),
            (from: ["Opening"], event: "@T(DURATION(Inmode) >= 1700)", to: "Open"),
            (from: ["Open"], event: "@T(DURATION(Inmode) > 30000)", to: "Shut"),
        ])])"#;
    let machine = Machine::new(&scr::spec::read(text).unwrap().0);
    let ends = |expression| {
        let found = extremes(&machine, expression, &analyst(Engine::Auto, &[]));
        found.map(|it| [it.describe(&it.least), it.describe(&it.most)]).map_err(|it| it.to_string())
    };
    assert_eq!(ends("DURATION(mcDoor = Opening)").unwrap(), ["0", "1700"]);
    assert_eq!(ends("DURATION(mcDoor != Shut)").unwrap(), ["0", "31701"]);
    assert_eq!(ends("SINCE(mPush)").unwrap(), ["0", "no limit"]);
    assert_eq!(ends("SINCE(@C(time))").unwrap(), ["0", "no limit"]);
    assert_eq!(ends("mLoad' - mLoad").unwrap(), ["-0.7", "0.7"]);
    assert!(ends("mcDoor").unwrap_err().contains("a number or a clock is needed"));
}
