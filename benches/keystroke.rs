//! What a keystroke costs in a family of 1,000 members: `cargo bench --bench keystroke`.

use std::time::{Duration, Instant};

use scr::analysis::Analyst;
use scr::analysis::live::Surroundings;
use scr::engines::Options;
use scr::samples::SAMPLES;
use scr::sim::Machine;
use scr::spec::{self, Field, Part, Section};
use scr::work::Control;

const REPEATS: usize = 15;

/// A text, and what replaces it.
type Edit = (&'static str, &'static str);

/// A sample, the edits that make it large, and what is typed into row 2 of its `mcPump[p]`.
const SUBJECTS: [(&str, &[Edit], &str); 2] = [
    ("control_panel", &[("1..22", "1..1000")], "@T(mValveOpen[p])"),
    (
        "pump_station",
        &[
            ("\"1..3\"", "\"1..1000\""),
            ("0..3", "0..1000"),
            ("[90, 90, 105]", "90"),
            ("1..p - 1", "max(p - 1, 1)..p - 1"),
        ],
        "@T(mFlow[p])",
    ),
];

fn main() {
    // `cargo test` leaves this out.
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    println!("| sample | text | findings | median, ms |\n|---|---|---|--:|");
    for (key, edits, event) in SUBJECTS {
        let sample = SAMPLES.iter().find(|sample| sample.key == key).unwrap();
        let text =
            edits.iter().fold(sample.text.to_string(), |text, (old, new)| text.replace(old, new));
        let spec = spec::read(&text).unwrap().0;
        let machine = Machine::new(&spec);
        assert!(machine.can_run(), "{:?}", machine.findings);
        let surroundings = Surroundings::new(machine);
        let cell =
            spec.find(Section::Tables, "mcPump[p]").unwrap().at(Part::Cell { row: 1, column: 0 });
        let value = spec.find(Section::Variables, "tHot[p: Pump]").unwrap().field(Field::Value);
        let typed = [
            (cell, event),
            (cell, "@T(tHot[p + 1])"),
            (cell, "@C(mTemp[p])"),
            (value, "mTemp[p] > 9"),
        ];
        for (place, text) in typed {
            let mut kinds = Vec::new();
            let mut times: Vec<Duration> = Vec::new();
            for _ in 0..REPEATS {
                // With no time limit, every finding is waited for.
                let analyst = Analyst {
                    options: Options::single(),
                    control: Control::new(None),
                    memory: None,
                };
                let started = Instant::now();
                let findings = surroundings.check(&spec, place, text, &analyst);
                times.push(started.elapsed());
                kinds = findings.iter().map(|finding| finding.problem.kind.name()).collect();
            }
            times.sort();
            let median = times[REPEATS / 2].as_secs_f64() * 1000.0;
            println!("| `{key}` | `{text}` | {} | {median:.1} |", kinds.join(", "));
        }
    }
}
