//! The sample specifications, built into the program.

/// A specification with its scenarios.
pub struct Sample {
    /// Its folder in `sample_specs`, and its file's name there.
    pub key: &'static str,
    pub title: &'static str,
    pub summary: &'static str,
    pub text: &'static str,
    /// Its tour.
    pub scenario: &'static str,
    /// The names and texts of its other scenarios.
    pub others: &'static [(&'static str, &'static str)],
}

macro_rules! sample {
    ($key:literal, $title:literal, $summary:literal $(, $other:literal)*) => {
        Sample {
            key: $key,
            title: $title,
            summary: $summary,
            text: include_str!(concat!("../sample_specs/", $key, "/", $key, ".ron")),
            scenario: include_str!(concat!("../sample_specs/", $key, "/tour.scenario")),
            others: &[$(($other, include_str!(concat!("../sample_specs/", $key, "/", $other, ".scenario")))),*],
        }
    };
}

pub const SAMPLES: &[Sample] = &[
    sample!(
        "cruise_control",
        "Cruise control",
        "Modes, a timer and a service lamp. Every assertion holds."
    ),
    sample!(
        "cruise_brake",
        "Cruise control with a brake fault",
        "Verify it, replay the failure and mend the table."
    ),
    sample!("safety_injection", "Safety injection", "Three small tables, one of each kind."),
    sample!(
        "pump_station",
        "Pump station",
        "Families, events and requirements, with one classic mistake.",
        "normal_start",
        "overheating"
    ),
    sample!(
        "oven_controller",
        "Sampled oven controller",
        "One cycle reads every input: voting, priority and a ramp."
    ),
    sample!(
        "access_control",
        "Access control",
        "A card reader and a PIN, with counters and timeouts."
    ),
    sample!(
        "autopilot",
        "Autopilot mode control panel",
        "Climb, capture and hold, with one surprise for the pilot."
    ),
    sample!(
        "weapon_release",
        "Weapon release interlock",
        "Interlocks, an arming delay and a timed pulse."
    ),
    sample!("pacemaker", "Pacemaker", "A periodic timer, written with SINCE."),
    sample!(
        "flash_block",
        "Flash memory block",
        "Things that must happen in the end, given fairness."
    ),
    sample!("csma_sender", "CSMA/CD sender", "Collisions, back-off and a bounded response."),
    sample!("control_panel", "Pump station control panel", "Twenty-two pumps, written once."),
];
