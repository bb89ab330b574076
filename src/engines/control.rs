//! Stopping, time limits, and sharing cores.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use rayon::prelude::*;

/// How often a thread that only waits looks for a reason to stop.
pub(super) const POLL: Duration = Duration::from_millis(20);

/// Terms and decision diagrams are walked by recursion. Pages that are never touched cost nothing.
const STACK_SIZE: usize = 64 << 20;

const MOST_FAVOUR: u32 = 12;

/// Tells work when to end. Clones share the decision.
#[derive(Clone)]
pub struct Control {
    /// Its own flag is the last; the others are its ancestors'.
    stopped: Vec<Arc<AtomicBool>>,
    deadline: Option<Instant>,
    turn: Option<Arc<Turn>>,
}

impl Control {
    pub fn new(timeout: Option<Duration>) -> Control {
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        Control { stopped: vec![Arc::default()], deadline, turn: None }
    }

    pub fn stop(&self) {
        self.stopped[self.stopped.len() - 1].store(true, Ordering::Relaxed);
    }

    /// Ends when this does, and can also be stopped by itself.
    pub fn child(&self) -> Control {
        let mut child = self.clone();
        child.stopped.push(Arc::default());
        child
    }

    /// Ends when this does, or after `time`.
    pub fn within(&self, time: Duration) -> Control {
        let own = Instant::now().checked_add(time);
        Control { deadline: self.deadline.into_iter().chain(own).min(), ..self.clone() }
    }

    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    pub fn was_stopped(&self) -> bool {
        self.stopped.iter().any(|flag| flag.load(Ordering::Relaxed))
    }

    /// Whether to end now. An engine that shares a core may wait here for its next turn.
    pub fn is_over(&self) -> bool {
        if self.was_stopped() {
            return true;
        }
        if let Some(turn) = &self.turn {
            turn.pass_if_spent();
        }
        self.time_left() == Some(Duration::ZERO)
    }

    /// Why it is over, if it is.
    pub fn reason(&self) -> Option<&'static str> {
        self.is_over()
            .then(|| if self.was_stopped() { "stopped" } else { "the time limit ran out" })
    }

    /// Waits for a core, and gives a control that hands it on after each `slice` of time.
    pub(super) fn taking_turns(&self, cores: &Arc<Cores>, slice: Duration) -> Control {
        cores.acquire();
        let turn = Turn {
            cores: cores.clone(),
            slice,
            favour: AtomicU32::new(0),
            started: Mutex::new(Instant::now()),
        };
        Control { turn: Some(Arc::new(turn)), ..self.clone() }
    }

    /// The parts of one specification are much alike, so an engine that has settled some gets
    /// longer turns for the next.
    pub(super) fn note_job(&self, has_settled: bool) {
        if let Some(Turn { favour, .. }) = self.turn.as_deref() {
            let last = favour.load(Ordering::Relaxed);
            let next =
                if has_settled { (last + 2).min(MOST_FAVOUR) } else { last.saturating_sub(1) };
            favour.store(next, Ordering::Relaxed);
        }
    }
}

/// Lets more engines run than there are cores, without any of them losing its work.
pub(super) struct Cores {
    /// How many are free, and the threads that wait, in order.
    state: Mutex<(usize, VecDeque<std::thread::ThreadId>)>,
    freed: Condvar,
}

impl Cores {
    pub fn new(count: usize) -> Arc<Cores> {
        Arc::new(Cores { state: Mutex::new((count, VecDeque::new())), freed: Condvar::new() })
    }

    fn acquire(&self) {
        let me = std::thread::current().id();
        let mut state = lock(&self.state);
        state.1.push_back(me);
        let must_wait =
            |state: &mut (usize, VecDeque<_>)| state.0 == 0 || state.1.front() != Some(&me);
        let mut state =
            self.freed.wait_while(state, must_wait).unwrap_or_else(PoisonError::into_inner);
        state.0 -= 1;
        state.1.pop_front();
        self.freed.notify_all();
    }

    fn release(&self) {
        lock(&self.state).0 += 1;
        self.freed.notify_all();
    }
}

struct Turn {
    cores: Arc<Cores>,
    slice: Duration,
    /// How many further slices a turn lasts.
    favour: AtomicU32,
    started: Mutex<Instant>,
}

impl Turn {
    fn pass_if_spent(&self) {
        let mut started = lock(&self.started);
        if started.elapsed() >= self.slice * (1 + self.favour.load(Ordering::Relaxed)) {
            self.cores.release();
            self.cores.acquire();
            *started = Instant::now();
        }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.cores.release();
    }
}

/// A worker's panic is reported where it is caught, and must not take the others with it.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts a thread with a stack that is deep enough for any analysis.
pub fn spawn<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> std::thread::JoinHandle<T> {
    std::thread::Builder::new()
        .stack_size(STACK_SIZE)
        .spawn(work)
        .expect("the system can start a thread")
}

/// Applies `work` to every item, on up to `threads` threads, and keeps the order.
pub fn parallel_map<T: Sync, R: Send>(
    threads: usize,
    items: &[T],
    work: impl Fn(&T) -> R + Send + Sync,
) -> Vec<R> {
    static POOLS: Mutex<BTreeMap<usize, Arc<rayon::ThreadPool>>> = Mutex::new(BTreeMap::new());
    if threads <= 1 || items.len() <= 1 {
        return items.iter().map(work).collect();
    }
    let build =
        || rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_SIZE).build();
    let pool = lock(&POOLS)
        .entry(threads)
        .or_insert_with(|| build().expect("the system can start threads").into())
        .clone();
    pool.install(|| items.par_iter().with_max_len(1).map(work).collect())
}

/// What to tell the user about a panic that has been caught.
pub fn panic_message(panic: &(dyn std::any::Any + Send)) -> String {
    let text = panic
        .downcast_ref::<String>()
        .map(String::as_str)
        .or(panic.downcast_ref::<&str>().copied());
    format!("internal error: {}", text.unwrap_or("a worker failed"))
}
