//! Every sample is tidy, has the verdicts that its descriptions promise, and runs its tour.

use std::sync::Arc;
use std::time::Duration;

use scr::analysis::Analyst;
use scr::analysis::verify::{Request, Verification, verify};
use scr::samples::{SAMPLES, Sample};
use scr::sim::{Machine, scenario};
use scr::spec;
use scr::work::Control;

/// Each sample's number of assertions, and those that are violated. The others are proved.
const VERDICTS: &[(&str, usize, &[&str])] = &[
    ("cruise_control", 7, &[]),
    ("cruise_brake", 7, &["aCruise", "aBrakeOverride"]),
    ("safety_injection", 7, &["UnblockedInjects", "FallingPressureInjects", "NoOverrideAtTheTop"]),
    ("pump_station", 14, &["HotIsOff[1]", "HotIsOff[2]", "HotIsOff[3]"]),
    ("oven_controller", 8, &["DoorCutsAtOnce"]),
    ("access_control", 15, &[]),
    ("autopilot", 6, &["CaptureEndsInHold"]),
    ("weapon_release", 7, &[]),
    ("pacemaker", 7, &["AlwaysPacesAgain"]),
    ("flash_block", 7, &["UsedIsErased"]),
    ("csma_sender", 6, &[]),
    ("control_panel", 36, &["HornStopsAll"]),
];

fn sample(key: &str) -> &'static Sample {
    SAMPLES.iter().find(|sample| sample.key == key).expect("the sample is registered")
}

fn machine(text: &str) -> Arc<Machine> {
    let machine = Machine::new(&spec::read(text).expect("the sample reads").0);
    assert!(machine.can_run());
    machine
}

fn verified(machine: &Arc<Machine>) -> Verification {
    let control = Control::new(Some(Duration::from_secs(300)));
    verify(machine, &Request::default(), &Analyst { control, ..Analyst::default() }, |_| {})
}

fn not_proved(verification: &Verification) -> Vec<(&str, &str)> {
    let verdicts = verification.verdicts.iter().map(|it| (it.name.as_str(), it.headline()));
    verdicts.filter(|(_, headline)| *headline != "proved").collect()
}

#[test]
fn samples_are_written_as_they_would_be_saved() {
    for sample in SAMPLES {
        let (spec, _) = spec::read(sample.text).expect("the sample reads");
        assert_eq!(spec::write(&spec), sample.text, "{}", sample.key);
    }
}

#[test]
fn verdicts_are_as_described_and_their_scenarios_replay() {
    assert_eq!(VERDICTS.len(), SAMPLES.len());
    for &(key, count, violated) in VERDICTS {
        let machine = machine(sample(key).text);
        let verification = verified(&machine);
        let expected: Vec<_> = violated.iter().map(|name| (*name, "violated")).collect();
        assert_eq!(not_proved(&verification), expected, "{key}");
        assert_eq!(verification.verdicts.len(), count, "{key}");
        assert!(verification.faults.is_empty(), "{key}");
        for text in verification.verdicts.iter().filter_map(|it| it.scenario()) {
            assert_eq!(scenario::run(&machine, &text).error, None, "{key}");
        }
    }
}

#[test]
fn tours_run_and_meet_their_expectations() {
    for sample in SAMPLES {
        let run = scenario::run(&machine(sample.text), sample.scenario);
        assert_eq!(run.error, None, "{}", sample.key);
        assert!(!run.trace.expectations.is_empty(), "{}", sample.key);
        assert_eq!(run.trace.first_failure(), None, "{}", sample.key);
    }
}

#[test]
fn the_flash_block_is_erased_only_with_both_fairness_assumptions() {
    for name in ["CollectorReturns", "ChipAnswers"] {
        let lines = sample("flash_block").text.lines().filter(|line| !line.contains(name));
        let verification = verified(&machine(&lines.collect::<Vec<_>>().join("\n")));
        assert!(not_proved(&verification).contains(&("ObsoleteIsErased", "violated")), "{name}");
    }
}

#[test]
fn the_pump_station_is_mended_by_one_more_mode_in_a_row() {
    let station = sample("pump_station");
    let failing = |text: &str| -> Vec<_> {
        let fails = |scenario| {
            let run = scenario::run(&machine(text), scenario);
            assert_eq!(run.error, None);
            run.trace.first_failure().is_some()
        };
        station.others.iter().filter(|it| fails(it.1)).map(|it| it.0).collect()
    };
    assert_eq!(failing(station.text), ["overheating"]);
    let mended = station.text.replace(r#"from: ["On"]"#, r#"from: ["Starting", "On"]"#);
    assert_eq!(failing(&mended), [""; 0]);
    assert_eq!(not_proved(&verified(&machine(&mended))), []);
}
