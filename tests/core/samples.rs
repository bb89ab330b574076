//! Where the tests get their specifications.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use scr::sim::Machine;
use scr::spec::Spec;

use crate::generator;
use crate::yardstick::{MOST_STEPS, Yardstick};

/// `path` starts at the root of the repository.
pub fn open(path: &str) -> Arc<Machine> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    Machine::new(&scr::spec::file::open(&path).unwrap().spec)
}

pub fn case(name: &str) -> Arc<Machine> {
    open(&format!("tests/cases/{name}.ron"))
}

/// Prints each specification on which the test fails, with its seed. For a longer hunt, the
/// environment variable `SCR_TEST_ROUNDS` multiplies the number of seeds.
pub fn for_each_seed(seeds: Range<u64>, make: fn(u64) -> Spec, mut test: impl FnMut(u64, &Spec)) {
    let rounds = std::env::var("SCR_TEST_ROUNDS").map_or(1, |text| text.parse::<u64>().unwrap());
    let mut failed = Vec::new();
    for seed in (0..rounds).flat_map(|round| seeds.clone().map(move |it| it + 10_000 * round)) {
        let spec = make(seed);
        if catch_unwind(AssertUnwindSafe(|| test(seed, &spec))).is_err() {
            println!("seed {seed}:\n{}", scr::spec::write(&spec));
            failed.push(seed);
        }
    }
    assert!(failed.is_empty(), "failed on the seeds {failed:?}");
}

/// Runs a test on those of the seeds' specifications that are small enough to search.
pub fn for_each_searched(seeds: Range<u64>, mut test: impl FnMut(u64, &Yardstick)) {
    let mut searched = 0;
    for_each_seed(seeds.clone(), generator::spec, |seed, spec| {
        if let Some(yardstick) = Yardstick::new(&Machine::new(spec), MOST_STEPS) {
            test(seed, &yardstick);
            searched += 1;
        }
    });
    assert!(2 * searched > seeds.count(), "only {searched} were small enough to search");
}
