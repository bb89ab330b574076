//! The kinds of system that the benchmark draws from, at their default sizes. Each has timers or
//! numbers that no search of single states, and no search on bits, could get through.

use std::path::Path;

use scr::analysis::verify::{self, Request, Status};
use scr::engines::Engine;

use crate::samples::open;
use crate::yardstick::{analyst, replay};

#[test]
fn every_assertion_of_every_family_is_decided_as_its_name_says() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/families");
    let mut count = 0;
    for entry in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if entry.extension().is_none_or(|extension| extension != "ron") {
            continue;
        }
        let machine = open(entry.to_str().unwrap());
        let found =
            verify::verify(&machine, &Request::default(), &analyst(Engine::Auto, &[]), |_| {});
        assert!(found.is_conclusive() && found.faults.is_empty(), "{entry:?}: {found:?}");
        for verdict in &found.verdicts {
            let is_wrong = verdict.name.starts_with("Wrong");
            assert_eq!(verdict.status == Status::Violated, is_wrong, "{entry:?}: {}", verdict.name);
            if let Some(scenario) = verdict.scenario().filter(|_| verdict.is_bounded) {
                assert!(replay(&machine, &scenario).unwrap().first_failure().is_some());
            }
            count += 1;
        }
    }
    assert!(count >= 30, "only {count} assertions");
}
