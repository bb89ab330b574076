//! Where the time goes.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use super::Engine;
use crate::work::{Control, Waiting, lock};

/// The time that each engine has worked on one goal. Work on several goals is shared out evenly.
pub type TimeSpent = BTreeMap<Engine, Duration>;

/// Every stint of work on one question.
#[derive(Default)]
pub(super) struct Stats(Mutex<Vec<Arc<Stint>>>);

/// One engine's work on some goals.
struct Stint {
    engine: Engine,
    goals: Vec<usize>,
    started: Instant,
    waiting: Waiting,
    waited_before: Duration,
    total: OnceLock<Duration>,
}

/// Counts time until it is dropped.
pub(super) struct Stopwatch(Arc<Stint>);

impl Stats {
    pub fn start(&self, engine: Engine, goals: &[usize], control: &Control) -> Stopwatch {
        let waiting = control.waiting();
        let stint = Arc::new(Stint {
            engine,
            goals: goals.to_vec(),
            started: Instant::now(),
            waited_before: waiting.so_far(),
            waiting,
            total: OnceLock::new(),
        });
        lock(&self.0).push(stint.clone());
        Stopwatch(stint)
    }

    pub fn by_goal(&self, goals: usize) -> Vec<TimeSpent> {
        let mut spent = vec![TimeSpent::new(); goals];
        for stint in lock(&self.0).iter() {
            let total = stint.total.get().copied().unwrap_or_else(|| stint.so_far());
            for &goal in &stint.goals {
                *spent[goal].entry(stint.engine).or_default() += total / stint.goals.len() as u32;
            }
        }
        spent
    }
}

impl Stint {
    fn so_far(&self) -> Duration {
        self.started.elapsed().saturating_sub(self.waiting.so_far() - self.waited_before)
    }
}

impl Drop for Stopwatch {
    fn drop(&mut self) {
        self.0.total.get_or_init(|| self.0.so_far());
    }
}
