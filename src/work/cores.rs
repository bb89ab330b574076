//! Sharing a few cores among more threads, in turns.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::ThreadId;
use std::time::{Duration, Instant};

use super::lock;

/// The most slices that success can add to a turn, and how many one success adds.
const MOST_EXTRA_SLICES: u32 = 12;
const SLICES_PER_SUCCESS: u32 = 2;

/// Lets more threads run than there are cores, without any of them losing its work.
pub struct Cores {
    state: Mutex<Queue>,
    freed: Condvar,
}

struct Queue {
    free_cores: usize,
    waiting: VecDeque<ThreadId>,
}

impl Cores {
    pub fn new(count: usize) -> Arc<Cores> {
        Arc::new(Cores {
            state: Mutex::new(Queue { free_cores: count, waiting: VecDeque::new() }),
            freed: Condvar::new(),
        })
    }

    fn acquire(&self) {
        let me = std::thread::current().id();
        let mut state = lock(&self.state);
        state.waiting.push_back(me);
        let must_wait =
            |state: &mut Queue| state.free_cores == 0 || state.waiting.front() != Some(&me);
        let mut state =
            self.freed.wait_while(state, must_wait).unwrap_or_else(PoisonError::into_inner);
        state.free_cores -= 1;
        state.waiting.pop_front();
        self.freed.notify_all();
    }

    fn release(&self) {
        lock(&self.state).free_cores += 1;
        self.freed.notify_all();
    }
}

/// How long a thread has waited for its turns. Clones go on counting.
#[derive(Clone, Default)]
pub struct Waiting(Arc<Mutex<Waits>>);

#[derive(Default)]
struct Waits {
    finished: Duration,
    since: Option<Instant>,
}

impl Waiting {
    pub fn so_far(&self) -> Duration {
        let waits = lock(&self.0);
        waits.finished + waits.since.map_or(Duration::ZERO, |since| since.elapsed())
    }

    fn count(&self, wait: impl FnOnce()) {
        let since = Instant::now();
        lock(&self.0).since = Some(since);
        wait();
        let mut waits = lock(&self.0);
        *waits = Waits { finished: waits.finished + since.elapsed(), since: None };
    }
}

/// One thread's hold on a core.
pub(super) struct Turn {
    cores: Arc<Cores>,
    slice: Mutex<Duration>,
    extra_slices: AtomicU32,
    started: Mutex<Instant>,
    pub waiting: Waiting,
}

impl Turn {
    pub fn new(cores: &Arc<Cores>, slice: Duration) -> Turn {
        cores.acquire();
        Turn {
            cores: cores.clone(),
            slice: Mutex::new(slice),
            extra_slices: AtomicU32::new(0),
            started: Mutex::new(Instant::now()),
            waiting: Waiting::default(),
        }
    }

    pub fn pass_if_spent(&self) {
        let mut started = lock(&self.started);
        if started.elapsed() >= *lock(&self.slice) * (1 + self.extra_slices.load(Ordering::Relaxed))
        {
            self.cores.release();
            self.waiting.count(|| self.cores.acquire());
            *started = Instant::now();
        }
    }

    pub fn set_slice(&self, slice: Duration) {
        *lock(&self.slice) = slice;
    }

    pub fn adjust(&self, has_succeeded: bool) {
        let last = self.extra_slices.load(Ordering::Relaxed);
        let next = if has_succeeded { last + SLICES_PER_SUCCESS } else { last.saturating_sub(1) };
        self.extra_slices.store(next.min(MOST_EXTRA_SLICES), Ordering::Relaxed);
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.cores.release();
    }
}
