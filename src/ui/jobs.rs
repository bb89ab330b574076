//! Work on other threads. The window never waits for it, and a panic ends only the job.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;

use eframe::egui::Context;

use crate::work::{self, Control};

/// Progress is drawn no more often than this.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// Work on a thread of its own. Dropping it stops it.
pub struct Job<T> {
    messages: mpsc::Receiver<Result<T, String>>,
    control: Control,
    progress: Arc<Mutex<(usize, usize)>>,
}

/// The worker's end of a job.
pub struct Outbox<T> {
    pub control: Control,
    messages: mpsc::Sender<Result<T, String>>,
    progress: Arc<Mutex<(usize, usize)>>,
    context: Context,
}

impl<T> Outbox<T> {
    pub fn send(&self, message: T) {
        // If the job has been dropped, nobody wants it.
        let _ = self.messages.send(Ok(message));
        self.context.request_repaint();
    }

    pub fn advance(&self, done: usize, total: usize) {
        *self.progress.lock().unwrap_or_else(PoisonError::into_inner) = (done, total);
        self.context.request_repaint_after(PROGRESS_INTERVAL);
    }
}

impl<T: Send + 'static> Job<T> {
    /// What `work` gives arrives as the job's last message.
    pub fn start(
        context: &Context,
        limit: Option<Duration>,
        work: impl FnOnce(&Outbox<T>) -> Result<T, String> + Send + 'static,
    ) -> Job<T> {
        let (sender, messages) = mpsc::channel();
        let control = Control::new(limit);
        let progress = Arc::<Mutex<_>>::default();
        let outbox = Outbox {
            control: control.clone(),
            messages: sender,
            progress: progress.clone(),
            context: context.clone(),
        };
        work::spawn(move || {
            let result = catch_unwind(AssertUnwindSafe(|| work(&outbox)))
                .unwrap_or_else(|panic| Err(work::panic_message(&*panic)));
            let Outbox { messages, context, .. } = outbox;
            let _ = messages.send(result);
            drop(messages);
            context.request_repaint();
        });
        Job { messages, control, progress }
    }
}

impl<T> Job<T> {
    /// Takes the messages of the job in `slot`, and empties the slot once it has finished.
    pub fn drain(slot: &mut Option<Job<T>>) -> Vec<Result<T, String>> {
        let Some(job) = slot else { return Vec::new() };
        let mut messages = Vec::new();
        loop {
            match job.messages.try_recv() {
                Ok(message) => messages.push(message),
                Err(mpsc::TryRecvError::Empty) => return messages,
                Err(mpsc::TryRecvError::Disconnected) => break,
            }
        }
        *slot = None;
        messages
    }

    /// Asks the job in `slot` to end. What it has found so far still arrives.
    pub fn stop(slot: &Option<Job<T>>) {
        if let Some(job) = slot {
            job.control.stop();
        }
    }

    pub fn is_stopping(&self) -> bool {
        self.control.was_stopped()
    }

    pub fn progress(&self) -> (usize, usize) {
        *self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.control.stop();
    }
}

/// A job whose latest result is kept, with the revision of the document that it is about.
pub struct Task<T> {
    pub job: Option<Job<T>>,
    pub result: Option<Result<T, String>>,
    pub revision: u64,
}

impl<T> Default for Task<T> {
    fn default() -> Self {
        Task { job: None, result: None, revision: 0 }
    }
}

impl<T> Task<T> {
    /// Says whether a result has just arrived.
    pub fn poll(&mut self) -> bool {
        let Some(result) = Job::drain(&mut self.job).pop() else { return false };
        self.result = Some(result);
        true
    }

    pub fn value(&self) -> Option<&T> {
        self.result.as_ref()?.as_ref().ok()
    }
}
