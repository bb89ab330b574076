//! Rules of the language, one small example each. Exhaustive search shares the parser and the
//! terms with the engines, so only stated outcomes can catch a mistake in those.

use std::sync::Arc;

use scr::sim::{Machine, scenario};

use crate::yardstick::replay;

/// A door that raises an alarm once it has been open for 5 ms.
pub fn door(assertion: &str) -> Arc<Machine> {
    let text = format!(
        r#"Spec(format: 1, time_unit: "ms",
        constants: [(name: "Limit", value: "2 + 3")],
        mode_classes: [(name: "Door", modes: ["Shut", "Open", "Alarm"], initial: "Shut")],
        variables: [
            (name: "Ajar", kind: Monitored, type: "Boolean", initial: "false"),
            (name: "n", kind: Monitored, type: "-9..9", initial: "-7"),
            (name: "d", kind: Monitored, type: "-3.00..3.00", initial: "-1.25"),
            (name: "Side", kind: Controlled, type: "{{In, Out}}", initial: "In"),
            (name: "Small", kind: Controlled, type: "0..3", initial: "0"),
        ],
        assumptions: [(name: "NotNine", formula: "n != 9")],
        assertions: [(name: "A", formula: {assertion:?})],
        tables: [
            ModeTable(defines: "Door", rows: [
                (from: ["Shut"], event: "@T(Ajar)", to: "Open"),
                (from: ["Open"], event: "@T(DURATION(Inmode) >= Limit)", to: "Alarm"),
                (from: ["Open", "Alarm"], event: "@F(Ajar)", to: "Shut"),
            ]),
            EventTable(defines: "Side", values: ["Out", "In"], rows: [(cells: ["@T(n > 0)", "@T(n > 5)"])]),
            EventTable(defines: "Small", values: ["n'"], rows: [(cells: ["@C(n)"])]),
        ])"#
    );
    Machine::new(&scr::spec::read(&text).unwrap().0)
}

fn assert_after(inputs: &str, condition: &str) {
    let text = format!("{inputs}\nexpect {condition}\nexpect NOT ({condition})");
    let trace = replay(&door("true"), &text).unwrap();
    assert_eq!(
        trace.expectations.iter().map(|it| it.holds).collect::<Vec<_>>(),
        [true, false],
        "{text}"
    );
}

#[test]
fn arithmetic_is_exact_and_truncates_toward_zero() {
    for condition in [
        "n / 2 = -3",
        "n MOD 2 = -1",
        "n / -2 = 3",
        "n mod -2 = -1",
        "1 + 2 * n = -13",
        "1 - n - 1 = 7",
        "round(d, 1) = -1.3",
        "round(-d, 1) = 1.3",
        "round(d * 2) = -3",
        "d * d = 1.5625",
        "d + n = -8.25",
        "0.1 + 0.2 = 0.3",
        "abs(d) = 1.25",
        "min(d, n) = n",
        "max(d, -2) = d",
        "n<-1",
        "n − 1 ≤ −8",
    ] {
        assert_after("", condition);
    }
}

#[test]
fn operators_bind_and_group_as_defined() {
    for condition in [
        "NOT Door = Open",
        "true OR Ajar AND Ajar",
        "Ajar => Ajar => Ajar",
        "NOT (Ajar <=> Ajar OR true)",
        "-8 < n <= -7",
        "0 > n >= -7",
        "Side in {In}",
        "¬Ajar ∧ n ≠ 0",
        "!Ajar && n <> 0",
        "(IF NOT Ajar THEN 1 ELSE 2 + 3) = 1",
    ] {
        assert_after("", condition);
    }
}

#[test]
fn mistakes_are_reported_by_kind() {
    for (formula, kind) in [
        ("", "syntax"),
        ("0 < n > 1", "syntax"),
        ("@T(Ajar) WHEN Ajar OR Ajar", "syntax"),
        ("ajar", "name"),
        ("1 / n = 0", "type"),
        ("d MOD 2 = 0", "type"),
        ("Side = Shut", "type"),
        ("Side < Out", "type"),
        ("time + 1 > 3", "type"),
        ("time > DURATION(Ajar)", "type"),
        ("@T(Ajar')", "type"),
        ("SINCE(Ajar) > 1", "type"),
        ("@T(time >= 0)", "type"),
        ("n * 1000000000000000000 > 0", "type"),
    ] {
        let machine = door(formula);
        let errors = machine.findings.iter().filter(|it| it.stops_running());
        assert_eq!(
            errors.map(|it| it.problem.kind.name()).collect::<Vec<_>>(),
            [kind],
            "{formula}"
        );
    }
}

#[test]
fn time_stops_at_deadlines() {
    assert_after("Ajar = true\ntime += 4", "Door = Open");
    assert_after("Ajar = true\ntime += 100", "Door = Alarm AND time = 100");
    let trace = replay(&door("true"), "Ajar = true\ntime = 100").unwrap();
    assert_eq!(trace.steps().iter().map(|step| step.time).collect::<Vec<_>>(), [0, 0, 5, 100]);
}

#[test]
fn a_step_with_a_fault_still_has_a_result() {
    assert_after("n = 6", "Side = Out");
    assert_after("n = 6\nchoose Side = In", "Side = In");
    assert_after("n = 2\nn = 4", "Small = 2");
}

#[test]
fn a_refused_line_is_named_with_its_cause() {
    for (line, cause) in [
        ("n = -7", "changes nothing"),
        ("n = 10", "outside"),
        ("n = 9", "NotNine"),
        ("choose Side = Out", "not on offer"),
        ("time += 0", "changes nothing"),
    ] {
        let error = scenario::run(&door("true"), &format!("Ajar = true\n{line}")).error.unwrap();
        assert_eq!(error.line, 2, "{line}");
        assert!(error.message.contains(cause), "{line}: {}", error.message);
    }
}
