//! Threads with deep stacks, and what to do when one of them panics.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

/// Terms and decision diagrams are walked by recursion. Pages that are never touched cost nothing.
const STACK_SIZE: usize = 64 << 20;

/// A worker's panic is reported where it is caught, and must not take the others with it.
pub fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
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
    if threads <= 1 || items.len() <= 1 {
        return items.iter().map(work).collect();
    }
    pool(threads).install(|| items.par_iter().with_max_len(1).map(work).collect())
}

/// Does two things, at the same time if there are threads for both.
pub fn both<A: Send, B: Send>(
    threads: usize,
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    if threads <= 1 {
        return (first(), second());
    }
    pool(threads).install(|| rayon::join(first, second))
}

fn pool(threads: usize) -> Arc<rayon::ThreadPool> {
    static POOLS: Mutex<BTreeMap<usize, Arc<rayon::ThreadPool>>> = Mutex::new(BTreeMap::new());
    let build = || {
        let builder = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_SIZE);
        Arc::new(builder.build().expect("the system can start threads"))
    };
    lock(&POOLS).entry(threads).or_insert_with(build).clone()
}

/// What to tell the user about a panic that has been caught.
pub fn panic_message(panic: &(dyn std::any::Any + Send)) -> String {
    let text = panic
        .downcast_ref::<String>()
        .map(String::as_str)
        .or(panic.downcast_ref::<&str>().copied());
    format!("internal error: {}", text.unwrap_or("a worker failed"))
}
