//! What is offered to an author: whole cases, their mends, notes, live checks, completion and renaming.

use std::sync::Arc;

use scr::analysis::live::Surroundings;
use scr::analysis::{check, extract, mend};
use scr::engines::Engine;
use scr::model::references::{Name, Space, rename};
use scr::model::{Finding, Fix, Kind};
use scr::sim::Machine;
use scr::sim::exhaustive::explore;
use scr::spec::{Field, Part, Section, Spec};

use crate::samples::{for_each_searched_of, open};
use crate::yardstick::{analyst, replay};
use crate::{generator, generator_2};

fn spec(content: &str) -> Spec {
    scr::spec::read(&format!("Spec(format: 2, {content})")).unwrap().0
}

fn findings(spec: &Spec, kind: Kind) -> Vec<Finding> {
    let mut found = check::check(&Machine::new(spec), &analyst(Engine::Auto, &[]), |_| {}).findings;
    found.retain(|finding| finding.problem.kind == kind);
    found
}

fn pump_station() -> Arc<Machine> {
    open("sample_specs/pump_station/pump_station.ron")
}

#[test]
fn the_cases_of_a_tables_faults_hold_exactly_when_it_is_at_fault() {
    let mut compared = 0;
    let make = |seed| if seed % 2 == 0 { generator::spec(seed) } else { generator_2::spec(seed) };
    for_each_searched_of(900..1000, make, |_, yardstick| {
        let machine = &yardstick.machine;
        let found = check::check_without_notes(machine, &analyst(Engine::Auto, &[])).findings;
        // A family's case is written with its index, which no formula outside it can read.
        for (id, table) in machine.tables().filter(|(id, _)| !machine[*id].name.contains('[')) {
            for kind in [Kind::Overlap, Kind::Gap] {
                let own = found
                    .iter()
                    .filter(|it| it.problem.kind == kind && it.subject == machine[id].name);
                let cases: Vec<_> =
                    own.map(|it| format!("({})", it.case.as_ref().unwrap())).collect();
                if cases.is_empty() {
                    continue;
                }
                let (extended, differs) = machine.extended(|model| {
                    let case = model.formula(&cases.join(" OR ")).unwrap();
                    let fault = table.fault(kind);
                    fault.with(model.terms.unequal(case.term, fault.term))
                });
                assert_eq!(
                    explore(&extended, &[differs], usize::MAX).unwrap().shortest,
                    [None],
                    "{cases:?}"
                );
                compared += 1;
            }
        }
    });
    assert!(compared >= 30, "only {compared}");
}

const LAMPS: &str = r#"mode_classes: [(name: "mc[p: 1..2]", modes: ["Off", "On", "Out"], initial: "Off")],
    variables: [(name: "m[p: 1..2]", kind: Monitored, type: "0..9", initial: "0"),
        (name: "c[p: 1..2]", kind: Controlled, type: "0..2")],
    tables: [
        ModeTable(defines: "mc[p]", rows: [(from: ["Off", "Out"], event: "@T(m[p] > 2)", to: "On"),
            (from: ["Off"], event: "@T(m[p] > 7)", to: "Out")]),
        ConditionTable(defines: "c[p]", mode_class: "mc[p]", values: ["0", "1"], rows: [
            (modes: ["Off", "Out"], cells: ["true", ""]), (modes: ["On"], cells: ["m[p] < 5", "m[p] > 5"])])]"#;

#[test]
fn a_gap_is_filled_by_its_case_as_a_column() {
    let mut spec = spec(LAMPS);
    let [gap] = &findings(&spec, Kind::Gap)[..] else { panic!() };
    assert_eq!(gap.members, ["c[1]", "c[2]"]);
    assert_eq!(gap.case.as_deref(), Some("mc[p] = On AND m[p] = 5"));
    let Some(Fix::AddColumn { row, condition }) = &gap.problem.fix else { panic!("{gap:?}") };
    let table = gap.place.entry().unwrap();
    let value = mend::add_column(spec.table_mut(table).unwrap(), *row, condition).unwrap();
    spec.set_text(table.at(value), "2");
    assert_eq!(spec.table(table).unwrap().rows[1].cells[2], "m[p] = 5");
    assert_eq!(findings(&spec, Kind::Gap), []);
}

#[test]
fn either_row_of_an_overlap_can_win() {
    let original = spec(LAMPS);
    let [overlap] = &findings(&original, Kind::Overlap)[..] else { panic!() };
    assert_eq!(overlap.case.as_deref(), Some("mc[p] = Off AND @T(m[p] > 2) AND @T(m[p] > 7)"));
    let Some(Fix::LetWin { cells }) = &overlap.problem.fix else { panic!("{overlap:?}") };
    for (winner, label, mode) in
        [(cells[0], "Let row 1 win", "On"), (cells[1], "Let row 2 win", "Out")]
    {
        let mut spec = original.clone();
        assert_eq!(mend::let_win_label(winner, cells), label);
        mend::let_win(spec.table_mut(overlap.place.entry().unwrap()).unwrap(), winner, cells)
            .unwrap();
        let trace =
            replay(&Machine::new(&spec), &format!("m[2] = 9\nexpect mc[2] = {mode}")).unwrap();
        assert_eq!(trace.first_failure(), None);
    }
}

#[test]
fn a_column_wins_with_its_value() {
    let mut spec = spec(&LAMPS.replace("m[p] > 5", "m[p] > 3"));
    let overlaps = findings(&spec, Kind::Overlap);
    let overlap = overlaps.iter().find(|it| it.subject == "c[1]").unwrap();
    let Some(Fix::LetWin { cells }) = &overlap.problem.fix else { panic!("{overlap:?}") };
    assert_eq!(mend::let_win_label(cells[1], cells), "Let column 2 win");
    mend::let_win(spec.table_mut(overlap.place.entry().unwrap()).unwrap(), cells[1], cells)
        .unwrap();
    let scenario = "expect c[1] = 0\nm[1] = 4\nexpect c[1] = 1\nm[1] = 3\nexpect c[1] = 0";
    assert_eq!(replay(&Machine::new(&spec), scenario).unwrap().first_failure(), None);
}

#[test]
fn a_row_that_can_miss_its_event_gets_a_note_with_a_scenario() {
    let heater = |start: &str, trip: &str| {
        spec(&format!(
            r#"mode_classes: [(name: "mc", modes: ["Off", "On", "Tripped"], initial: "Off")],
            variables: [(name: "mButton", kind: Monitored, type: "Boolean", initial: "false"),
                (name: "mHot", kind: Monitored, type: "Boolean", initial: "false")],
            tables: [ModeTable(defines: "mc", rows: [(from: ["Off"], event: "{start}", to: "On"),
                (from: ["On"], event: "@T(mButton)", to: "Off"), (from: ["On"], event: "{trip}", to: "Tripped")])]"#
        ))
    };
    let [note] = &findings(&heater("@T(mButton)", "@T(mHot)"), Kind::MissedEvent)[..] else {
        panic!()
    };
    assert_eq!(note.place.part(), Part::Cell { row: 2, column: 0 });
    assert_eq!(
        note.problem.message,
        "`mHot` can be true already as `mc` enters On, and row 3 is then missed"
    );
    assert_eq!(note.scenario.as_deref(), Some("mHot = true\nmButton = true\n"));
    // It cannot hold on the way in; and where it can, the row would not apply anyway.
    assert_eq!(findings(&heater("@T(mButton) WHEN NOT mHot", "@T(mHot)"), Kind::MissedEvent), []);
    assert_eq!(
        findings(&heater("@T(mButton)", "@T(mHot) WHEN NOT mButton"), Kind::MissedEvent),
        []
    );
}

#[test]
fn a_live_check_knows_families_functions_and_the_ends_of_a_large_family() {
    let text = scr::spec::write(&open("sample_specs/control_panel/control_panel.ron").spec);
    let spec = scr::spec::read(&text.replace("1..22", "1..1000")).unwrap().0;
    let surroundings = Surroundings::new(Machine::new(&spec));
    let cell =
        spec.find(Section::Tables, "mcPump[p]").unwrap().at(Part::Cell { row: 1, column: 0 });
    let value = spec.find(Section::Variables, "tHot[p: Pump]").unwrap().field(Field::Value);
    for (place, text, expected) in [
        (cell, "@T(mValveOpen[p]) WHEN tClear[partner(p)]", None),
        (cell, "@T(mValveOpen[p + 1])", Some((Kind::Type, "mcPump[1000]"))),
        (cell, "@T(mValveOpen[p - 1])", Some((Kind::Type, "mcPump[1]"))),
        (cell, "@T(mStop)", Some((Kind::Overlap, "mcPump[1]"))),
        (value, "mTemp[partner(p)] >= TripTemp", None),
        (value, "mTemq[p] >= TripTemp", Some((Kind::Name, "tHot[1]"))),
    ] {
        let found = surroundings.check(&spec, place, text, &analyst(Engine::Auto, &[]));
        let found: Vec<_> = found.iter().map(|it| (it.problem.kind, &*it.subject)).collect();
        assert_eq!(found, expected.as_slice(), "{text}");
    }
}

#[test]
fn a_part_with_one_member_runs() {
    let machine = pump_station();
    for name in ["tHot[2]", "tCall[1]", "oUnanswered", "mcTank"] {
        let part = Machine::new(&extract::extract(&machine, machine.variable(name)));
        assert!(part.can_run() && part.variable(name).is_some(), "{name}: {:?}", part.findings);
    }
}

#[test]
fn completion_offers_members_indices_and_types() {
    let machine = pump_station();
    let spec = &machine.spec;
    let in_family =
        spec.find(Section::Tables, "mcPump[p]").unwrap().at(Part::Cell { row: 0, column: 0 });
    let outside = spec.find(Section::Assertions, "AtMostTwo").unwrap().field(Field::Formula);
    for (place, text, first) in [
        (in_family, "@T(tHo", "tHot[p]"),
        (in_family, "mStart[", "p"),
        (in_family, "mcPump[p] = Tr", "Tripped"),
        (outside, "tHo", "tHot"),
        (outside, "ALL(p: Pu", "Pump"),
        (outside, "ALL(p: Pump, tHo", "tHot[p]"),
        (outside, "ALL(p: Pump, true) AND tHo", "tHot"),
        (outside, "ANY(unit: Pump, tHot[un", "unit"),
    ] {
        assert_eq!(machine.complete(spec, place, text, text.len()).choices[0], first, "{text}");
    }
}

#[test]
fn renaming_follows_families_indices_functions_and_accepted_findings() {
    let mut spec = spec(
        r#"constants: [(name: "twice(x)", value: "2 * x")], types: [(name: "Unit", definition: "1..2")],
        variables: [(name: "m[p: Unit]", kind: Monitored, type: "0..1", initial: "0"),
            (name: "c[p: Unit]", kind: Controlled, type: "0..2", initial: "0")],
        assertions: [(name: "A[p: Unit]", formula: "ALL(q: Unit, c[q] <= twice(m[p]))")],
        tables: [EventTable(defines: "c[p]", values: ["twice(m[u]')"], rows: [(each: "u: Unit", cells: ["@C(m[u])"])])],
        accepted: [(kind: "vacuous", subject: "A[1]"), (kind: "dead-cell", subject: "c")]"#,
    );
    let name = |text: &str, space| Name { text: text.into(), space };
    assert!(rename(&mut spec, &name("twice", Space::Values), "abs").is_err());
    assert!(rename(&mut spec, &name("m", Space::Values), "q").is_err());
    let assertion = Space::Statement(spec.id_at(Section::Assertions, 0).unwrap());
    let values = ["m", "c", "p", "u", "twice", "x"].map(|it| (it, Space::Values));
    for (old, space) in values.into_iter().chain([("Unit", Space::Types), ("A", assertion)]) {
        rename(&mut spec, &name(old, space), &format!("{old}2")).unwrap();
        assert!(Machine::new(&spec).can_run(), "{old}");
    }
    let text = scr::spec::write(&spec);
    for renamed in [
        "twice2(x2)",
        "A2[p2: Unit2]",
        "twice2(m2[u2]')",
        r#"subject: "A2[1]""#,
        r#"subject: "c2""#,
    ] {
        assert!(text.contains(renamed), "no {renamed} in {text}");
    }
}
