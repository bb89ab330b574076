//! Families in format 1, with every member spelt out.

use std::ops::Range;

use super::Family;

/// Crates move from bay to bay, and their number never changes.
pub fn warehouse(bays: usize, random: &mut fastrand::Rng) -> Family {
    let mut spec = Builder::default();
    let crates = random.usize(20..40);
    for bay in 0..bays {
        let before = (bay + bays - 1) % bays;
        let moves = |from| format!("@T(mMove{from}) WHEN cStock{from} > 0");
        spec.input(&format!("mMove{bay}"));
        spec.output(
            &format!("cStock{bay}"),
            &format!("0..{crates}"),
            &(if bay == 0 { crates } else { 0 }).to_string(),
            &[
                (moves(before), format!("cStock{bay} + 1")),
                (moves(bay), format!("cStock{bay} - 1")),
            ],
        );
    }
    let total = joined(0..bays, " + ", |bay| format!("cStock{bay}"));
    spec.assert("Conserved", &format!("{total} = {crates}"), true);
    spec.assert("FullMeansAlone", &format!("cStock0 = {crates} => cStock1 = 0"), true);
    spec.assert("LastStaysLow", &format!("cStock{} < {}", bays - 1, crates / 2), false);
    spec.finish(format!("warehouse_{bays}"), "")
}

/// One token goes round stations in a shuffled order, and only its holder may send.
pub fn token_ring(stations: usize, random: &mut fastrand::Rng) -> Family {
    let mut spec = Builder::default();
    let mut ring = (0..stations).collect::<Vec<_>>();
    random.shuffle(&mut ring);
    for (position, own) in ring.iter().enumerate() {
        let before = ring[(position + stations - 1) % stations];
        let passes = |from| format!("@T(mPass{from}) WHEN cToken{from} AND NOT cSends{from}");
        spec.input(&format!("mPass{own}"));
        spec.input(&format!("mWants{own}"));
        spec.flag(&format!("cToken{own}"), position == 0, passes(before), passes(*own));
        let starts = format!("@T(mWants{own}) WHEN cToken{own}");
        spec.flag(&format!("cSends{own}"), false, starts, format!("@F(mWants{own})"));
    }
    let count = |name| joined(0..stations, " + ", |it| format!("(IF {name}{it} THEN 1 ELSE 0)"));
    spec.assert("OneToken", &format!("{} = 1", count("cToken")), true);
    spec.assert("OneSender", &format!("{} <= 1", count("cSends")), true);
    spec.assert("LastIsSilent", &format!("NOT cSends{}", ring[stations - 1]), false);
    spec.finish(format!("token_ring_{stations}"), "")
}

/// Tanks fill one after another. Each must settle for its own time before the next may start.
pub fn batch_line(tanks: usize, random: &mut fastrand::Rng) -> Family {
    let mut spec = Builder::default();
    spec.input("mDrain");
    spec.assumptions.push(r#"(name: "Tick", formula: "time' - time <= 50")"#.into());
    for tank in 0..tanks {
        let full = random.usize(200..900);
        let settle = random.usize(500..3000);
        spec.monitored(&format!("mLevel{tank}"), "0..1000", "0");
        let slow = format!("abs(mLevel{tank}' - mLevel{tank}) <= 20");
        spec.assumptions.push(format!(r#"(name: "Slow{tank}", formula: "{slow}")"#));
        let turn = if tank == 0 { "true".into() } else { format!("cReady{}", tank - 1) };
        let fills = format!("@T(mLevel{tank} >= {full}) WHEN {turn}");
        spec.flag(&format!("cFull{tank}"), false, fills, "@T(mDrain)".into());
        let settles = format!("@T(DURATION(cFull{tank}) >= {settle})");
        spec.flag(&format!("cReady{tank}"), false, settles, "@T(mDrain)".into());
    }
    let last = tanks - 1;
    let all_full = joined(0..tanks, " AND ", |tank| format!("cFull{tank}"));
    spec.assert("InOrder", &format!("cReady{last} => {all_full}"), true);
    spec.assert("DrainClears", &format!("@T(mDrain) => NOT cReady{last}'"), true);
    spec.assert("NeverDone", &format!("NOT cReady{last}"), false);
    spec.finish(format!("batch_line_{tanks}"), "ms")
}

fn joined(range: Range<usize>, separator: &str, each: impl Fn(usize) -> String) -> String {
    range.map(each).collect::<Vec<_>>().join(separator)
}

#[derive(Default)]
struct Builder {
    variables: Vec<String>,
    assumptions: Vec<String>,
    assertions: Vec<String>,
    tables: Vec<String>,
    verdicts: Vec<(String, bool)>,
}

impl Builder {
    fn declare(&mut self, name: &str, kind: &str, values: &str, initial: &str) {
        self.variables.push(format!(
            "(name: {name:?}, kind: {kind}, type: {values:?}, initial: {initial:?})"
        ));
    }

    fn monitored(&mut self, name: &str, values: &str, initial: &str) {
        self.declare(name, "Monitored", values, initial);
    }

    fn input(&mut self, name: &str) {
        self.monitored(name, "Boolean", "false");
    }

    /// A controlled variable, from pairs of an event and the value that it gives.
    fn output(&mut self, name: &str, values: &str, initial: &str, rules: &[(String, String)]) {
        self.declare(name, "Controlled", values, initial);
        let (cells, values): (Vec<_>, Vec<_>) = rules.iter().cloned().unzip();
        self.tables.push(format!(
            "EventTable(defines: {name:?}, values: {values:?}, rows: [(cells: {cells:?})])"
        ));
    }

    fn flag(&mut self, name: &str, initial: bool, set: String, clear: String) {
        let rules = [(set, "true".into()), (clear, "false".into())];
        self.output(name, "Boolean", &initial.to_string(), &rules);
    }

    fn assert(&mut self, name: &str, formula: &str, holds: bool) {
        self.assertions.push(format!("(name: {name:?}, formula: {formula:?})"));
        self.verdicts.push((name.into(), holds));
    }

    fn finish(self, name: String, time_unit: &str) -> Family {
        let [variables, assumptions, assertions, tables] =
            [self.variables, self.assumptions, self.assertions, self.tables]
                .map(|entries| entries.join(",\n"));
        let text = format!(
            "Spec(format: 1, name: {name:?}, time_unit: {time_unit:?},\nvariables: [{variables}],\n\
             assumptions: [{assumptions}],\nassertions: [{assertions}],\ntables: [{tables}])\n"
        );
        Family { name, text, verdicts: self.verdicts, is_untuned: false }
    }
}
