//! Where the tests get their specifications.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use scr::sim::Machine;
use scr::spec::{Section, Spec};
use scr::work::panic_message;

use crate::generator;
use crate::shrink::shrunk;
use crate::yardstick::{MOST_STEPS, Yardstick};

/// `path` starts at the root of the repository.
pub fn open(path: &str) -> Arc<Machine> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    Machine::new(&scr::spec::file::open(&path).unwrap().spec)
}

pub fn case(name: &str) -> Arc<Machine> {
    open(&format!("tests/cases/{name}.ron"))
}

/// Stops at the first specification on which the test fails, and shows it shrunk. For a longer
/// hunt, the environment variable `SCR_TEST_ROUNDS` multiplies the number of seeds.
pub fn for_each_seed(seeds: Range<u64>, make: fn(u64) -> Spec, mut test: impl FnMut(u64, &Spec)) {
    let rounds = std::env::var("SCR_TEST_ROUNDS").map_or(1, |text| text.parse::<u64>().unwrap());
    for seed in (0..rounds).flat_map(|round| seeds.clone().map(move |it| it + 10_000 * round)) {
        let mut failure_on = |spec: &Spec| {
            let panic = catch_unwind(AssertUnwindSafe(|| test(seed, spec))).err()?;
            Some(panic_message(&*panic))
        };
        let spec = make(seed);
        let Some(mut failure) = failure_on(&spec) else { continue };
        let small = shrunk(&spec, |smaller| match failure_on(smaller) {
            Some(other) if is_same_failure(&failure, &other) => {
                failure = other;
                true
            }
            _ => false,
        });
        panic!("seed {seed}: {failure}\n{}", scr::spec::write(&small));
    }
}

/// A test may also fail on a smaller specification just because an entry that it needs is gone.
fn is_same_failure(first: &str, second: &str) -> bool {
    const OPENING_WORDS: usize = 4;
    first.split(' ').take(OPENING_WORDS).eq(second.split(' ').take(OPENING_WORDS))
}

/// Runs a test on those of the seeds' specifications that are small enough to search.
pub fn for_each_searched(seeds: Range<u64>, test: impl FnMut(u64, &Yardstick)) {
    for_each_searched_of(seeds, generator::spec, test);
}

/// The same, with another generator.
pub fn for_each_searched_of(
    seeds: Range<u64>,
    make: fn(u64) -> Spec,
    mut test: impl FnMut(u64, &Yardstick),
) {
    let mut searched = 0;
    for_each_seed(seeds.clone(), make, |seed, spec| {
        if let Some(yardstick) = Yardstick::new(&Machine::new(spec), MOST_STEPS) {
            test(seed, &yardstick);
            searched += 1;
        }
    });
    assert!(2 * searched > seeds.count(), "only {searched} were small enough to search");
}

#[test]
fn a_failing_specification_is_shown_with_only_what_makes_it_fail() {
    let has_a_mode_class = |_, spec: &Spec| assert_eq!(spec.count(Section::ModeClasses), 0);
    let panic = catch_unwind(|| for_each_seed(0..20, generator::spec, has_a_mode_class));
    let message = panic_message(&*panic.unwrap_err());
    let shown = scr::spec::read(&message[message.find("Spec(").unwrap()..]).unwrap().0;
    let sections: Vec<_> = shown.all_entries().map(|(_, entry)| entry.section()).collect();
    assert_eq!(sections, [Section::ModeClasses, Section::Tables], "{message}");
}
