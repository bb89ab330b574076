//! A seeded specification of any size: lines of presses, with seven tables for each press.

use std::fmt::Write;

/// Each press but the first of its line waits for one of those before it.
const LINE_LENGTH: usize = 10;

pub fn plant(presses: usize, seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let [mut modes, mut variables, mut assertions, mut tables] = [const { String::new() }; 4];
    for n in 0..presses {
        let hot = random.usize(60..200);
        let patience = random.usize(2..9) * 500;
        let supply = match n % LINE_LENGTH {
            0 => "true".into(),
            position => format!("mcPress{} != Resting", n - random.usize(1..=position)),
        };
        let _ = write!(
            modes,
            r#"(name: "mcPress{n}", modes: ["Resting", "Heating", "Pressing", "Tripped"], initial: "Resting"),"#
        );
        let _ = write!(
            variables,
            r#"(name: "mGo{n}", kind: Monitored, type: "Boolean", initial: "false"),
            (name: "mGuard{n}", kind: Monitored, type: "Boolean", initial: "true"),
            (name: "mClear{n}", kind: Monitored, type: "Boolean", initial: "false"),
            (name: "mHeat{n}", kind: Monitored, type: "0..250", initial: "20"),
            (name: "tHot{n}", kind: Term, type: "Boolean"),
            (name: "tAllowed{n}", kind: Term, type: "Boolean"),
            (name: "tWarmed{n}", kind: Term, type: "Boolean", initial: "false"),
            (name: "cHeater{n}", kind: Controlled, type: "Boolean", initial: "false"),
            (name: "cRam{n}", kind: Controlled, type: "Boolean", initial: "false"),
            (name: "cBeacon{n}", kind: Controlled, type: "{{clear, amber, red}}"),"#
        );
        let _ = write!(
            assertions,
            r#"(name: "Guarded{n}", formula: "cRam{n} => mGuard{n} AND mMains"),
            (name: "StaysHot{n}", formula: "cRam{n} => tHot{n}"),"#
        );
        let _ = write!(
            tables,
            r#"ConditionTable(defines: "tHot{n}", values: ["true", "false"],
                rows: [(cells: ["mHeat{n} >= {hot}", "OTHERWISE"])]),
            ConditionTable(defines: "tAllowed{n}", values: ["true", "false"],
                rows: [(cells: ["mMains AND mGuard{n} AND {supply}", "OTHERWISE"])]),
            EventTable(defines: "tWarmed{n}", values: ["true", "false"],
                rows: [(cells: ["@T(tHot{n} AND tAllowed{n})", "@F(tAllowed{n})"])]),
            ModeTable(defines: "mcPress{n}", rows: [
                (from: ["Resting"], event: "@T(mGo{n}) WHEN tAllowed{n} AND NOT tWarmed{n}", to: "Heating"),
                (from: ["Heating"], event: "@T(tWarmed{n})", to: "Pressing"),
                (from: ["Heating"], event: "@T(DURATION(mcPress{n} = Heating) >= {patience}) AND tAllowed{n}'", to: "Tripped"),
                (from: ["Heating", "Pressing"], event: "@F(tAllowed{n})", to: "Resting"),
                (from: ["Tripped"], event: "@T(mClear{n})", to: "Resting")]),
            EventTable(defines: "cHeater{n}", values: ["true", "false"],
                rows: [(cells: ["@T(mcPress{n} = Heating)", "@F(mcPress{n} = Heating)"])]),
            EventTable(defines: "cRam{n}", values: ["true", "false"],
                rows: [(cells: ["@T(mcPress{n} = Pressing)", "@F(tWarmed{n})"])]),
            ConditionTable(defines: "cBeacon{n}", mode_class: "mcPress{n}", values: ["clear", "amber", "red"],
                rows: [(modes: ["Resting"], cells: ["true", "false", "false"]),
                    (modes: ["Heating", "Pressing"], cells: ["tHot{n}", "NOT tHot{n}", "false"]),
                    (modes: ["Tripped"], cells: ["false", "false", "true"])]),"#
        );
    }
    format!(
        r#"Spec(format: 1, name: "Plant of {presses} presses", time_unit: "ms", mode_classes: [{modes}],
        variables: [(name: "mMains", kind: Monitored, type: "Boolean", initial: "true"), {variables}],
        assertions: [{assertions}], tables: [{tables}])"#
    )
}
