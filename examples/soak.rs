//! Holds every engine to exhaustive search on random specifications, for as long as you like.
//!
//! `cargo run --release --example soak -- FIRST_SEED COUNT`

#[path = "../tests/core/generator.rs"]
mod generator;
#[path = "../tests/core/shrink.rs"]
mod shrink;
#[allow(dead_code, reason = "the tests use more of it")]
#[path = "../tests/core/yardstick.rs"]
mod yardstick;

use std::process::ExitCode;

use scr::engines::{Engine, Reduction};
use scr::sim::Machine;
use scr::spec::Spec;
use yardstick::{MOST_STEPS, Yardstick, analyst, analyst_as_if_large};

/// Larger specifications are searched here than the tests have time for.
const MOST_STEPS_HERE: usize = 10 * MOST_STEPS;

fn main() -> ExitCode {
    let numbers: Result<Vec<u64>, _> = std::env::args().skip(1).map(|it| it.parse()).collect();
    let Ok(&[first_seed, count]) = numbers.as_deref() else {
        eprintln!("usage: soak FIRST_SEED COUNT");
        return ExitCode::from(2);
    };
    let mut compared = 0;
    let mut disagreements = 0;
    for seed in (first_seed..).take(count as usize) {
        let spec =
            if seed % 5 < 2 { generator::spec(seed) } else { generator::spec_at_the_edges(seed) };
        let Some(found) = complaints(&spec, seed) else { continue };
        compared += 1;
        if !found.is_empty() {
            disagreements += 1;
            let small = shrink::shrunk(&spec, |spec| {
                complaints(spec, seed).is_some_and(|it| !it.is_empty())
            });
            println!("seed {seed}: {}\n{}", found.join("\n"), scr::spec::write(&small));
        }
    }
    let too_large = count - compared;
    println!("{compared} compared, {too_large} too large to search, {disagreements} disagreed");
    ExitCode::from(u8::from(disagreements > 0))
}

/// `None` if there are too many states.
fn complaints(spec: &Spec, seed: u64) -> Option<Vec<String>> {
    let yardstick = Yardstick::new(&Machine::new(spec), MOST_STEPS_HERE)?;
    // Even seeds run with every reduction, and odd ones with each off in turn.
    let switched_off = Reduction::ALL[(seed / 2) as usize % Reduction::ALL.len()];
    let without = if seed.is_multiple_of(2) { Vec::new() } else { vec![switched_off] };
    let analyst = if seed % 7 < 3 { analyst_as_if_large } else { analyst };
    let engines = Engine::METHODS.into_iter().chain([Engine::Auto]);
    Some(
        engines
            .filter_map(|engine| yardstick.hold_with(&analyst(engine, &without)).err())
            .collect(),
    )
}
