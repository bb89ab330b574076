//! Holds every engine to exhaustive search on random specifications, for as long as you like.
//!
//! `cargo run --release --example soak -- FIRST_SEED COUNT`

#[path = "../tests/core/generator.rs"]
mod generator;
#[allow(dead_code, reason = "the tests use more of it")]
#[path = "../tests/core/yardstick.rs"]
mod yardstick;

use std::process::ExitCode;

use scr::engines::{Engine, Reduction};
use scr::sim::Machine;
use scr::spec::{Field, Section, Spec};
use yardstick::{MOST_STEPS, Yardstick};

fn main() -> ExitCode {
    let numbers: Result<Vec<u64>, _> = std::env::args().skip(1).map(|it| it.parse()).collect();
    let Ok(&[first_seed, count]) = numbers.as_deref() else {
        eprintln!("usage: soak FIRST_SEED COUNT");
        return ExitCode::from(2);
    };
    let (mut compared, mut too_large, mut disagreements) = (0, 0, 0);
    for seed in (first_seed..).take(count as usize) {
        let mut spec = generator::spec(seed);
        if seed % 7 == 0 {
            lengthen_timeouts(&mut spec);
        }
        let Some(yardstick) = Yardstick::new(&Machine::new(&spec), 50 * MOST_STEPS) else {
            too_large += 1;
            continue;
        };
        // Even seeds run with the defaults, and odd ones with each reduction off in turn.
        let switched_off = Reduction::ALL[(seed / 2) as usize % Reduction::ALL.len()];
        let without = if seed % 2 == 0 { Vec::new() } else { vec![switched_off] };
        let engines = Engine::METHODS.into_iter().chain([Engine::Auto]);
        let complaints: Vec<_> =
            engines.filter_map(|engine| yardstick.hold(engine, &without).err()).collect();
        compared += 1;
        if !complaints.is_empty() {
            disagreements += 1;
            println!("seed {seed}: {}\n{}", complaints.join("\n"), scr::spec::write(&spec));
        }
    }
    println!("{compared} compared, {too_large} too large to search, {disagreements} disagreed");
    ExitCode::from(u8::from(disagreements > 0))
}

/// Some shortcuts apply only to clocks that count past 32, which is too slow for the tests.
fn lengthen_timeouts(spec: &mut Spec) {
    let (mut longer, constant) = (spec.clone(), spec.find(Section::Constants, "Two"));
    longer.set_text(constant.expect("the generator declares it").field(Field::Value), "34");
    if Machine::new(&longer).can_run() {
        *spec = longer;
    }
}
