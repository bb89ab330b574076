//! Seeded families of specifications. Each assertion's verdict follows from the way its
//! specification is built.

mod spelt_out;

use fastrand::Rng;
use scr::sim::Machine;
use scr::spec::{self, Field, Section};

/// One member of a family.
pub struct Family {
    pub name: String,
    pub text: String,
    /// Each assertion's name, and whether it holds.
    pub verdicts: Vec<(String, bool)>,
    /// Whether it was written after the engines, and nothing was changed for its sake.
    pub is_untuned: bool,
}

/// A small and a large member of most families.
pub fn all(seed: u64) -> Vec<Family> {
    let random = &mut Rng::with_seed(seed);
    let mut all = vec![
        spelt_out::warehouse(3, random),
        spelt_out::warehouse(8, random),
        spelt_out::token_ring(12, random),
        spelt_out::token_ring(40, random),
        spelt_out::batch_line(4, random),
        spelt_out::batch_line(12, random),
    ];
    let blinker = [("Lit", time(random)), ("Dark", time(random))];
    all.push(member("blinker", include_str!("blinker.ron"), None, &blinker));
    let doses = [("Doses", random.u32(20..60).to_string()), ("Dose", time(random))];
    all.push(member("dose_pump", include_str!("dose_pump.ron"), None, &doses));
    let rate = [("Rate", format!("{}.50", random.u32(1..5)))];
    all.push(member("heater_loop", include_str!("heater_loop.ron"), None, &rate));
    let due = [("Due", random.u32(30_000..90_000).to_string())];
    all.push(member("odometer", include_str!("odometer.ron"), None, &due));
    for size in [4, 10] {
        let mut add = |name, text, constant, value| {
            all.push(member(name, text, Some(size), &[(constant, value)]));
        };
        add("timed_lock", include_str!("timed_lock.ron"), "Soon", time(random));
        add("relay_chain", include_str!("relay_chain.ron"), "Delay", times(size, random));
        add("drawbridge", include_str!("drawbridge.ron"), "Spare", times(size, random));
        add(
            "cash_drawers",
            include_str!("cash_drawers.ron"),
            "Float",
            format!("{}000", random.u32(40..200)),
        );
        add("wash_program", include_str!("wash_program.ron"), "Length", times(size, random));
        add("shared_bus", include_str!("shared_bus.ron"), "Hold", time(random));
    }
    let untuned = [
        member(
            "traffic_lights",
            include_str!("untuned/traffic_lights.ron"),
            None,
            &[("Green", time(random))],
        ),
        member(
            "battery_pack",
            include_str!("untuned/battery_pack.ron"),
            None,
            &[("Spread", random.u32(20..90).to_string())],
        ),
        member(
            "standby_pair",
            include_str!("untuned/standby_pair.ron"),
            None,
            &[("Beat", time(random))],
        ),
    ];
    all.extend(untuned.map(|family| Family { is_untuned: true, ..family }));
    all
}

/// A specification with its constant `N` set to the size, and other constants as given. An assertion
/// holds unless its name starts with `Wrong`.
fn member(name: &str, text: &str, size: Option<usize>, constants: &[(&str, String)]) -> Family {
    let (mut spec, _) = spec::read(text).expect("a well-formed specification");
    for (constant, value) in constants.iter().cloned().chain(size.map(|it| ("N", it.to_string()))) {
        let entry = spec.entries(Section::Constants).find(|(_, it)| it.bare_name() == constant);
        let (id, _) = entry.expect("a constant of the specification");
        spec.set_text(id.field(Field::Value), &value);
    }
    let machine = Machine::new(&spec);
    let names = machine.assertions.iter().map(|assertion| &assertion.name);
    Family {
        name: size.map_or(name.into(), |size| format!("{name}_{size}")),
        text: spec::write(&spec),
        verdicts: names.map(|name| (name.clone(), !name.starts_with("Wrong"))).collect(),
        is_untuned: false,
    }
}

fn time(random: &mut Rng) -> String {
    (10 * random.u32(20..500)).to_string()
}

fn times(count: usize, random: &mut Rng) -> String {
    format!("[{}]", (0..count).map(|_| time(random)).collect::<Vec<_>>().join(", "))
}
