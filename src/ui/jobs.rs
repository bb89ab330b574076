//! Work on other threads. The window never waits for it, and a panic ends only the job.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;

use eframe::egui::Context;

use crate::engines::{self, Control};

/// Dropping it stops it.
pub struct Job<T> {
    messages: mpsc::Receiver<Result<T, String>>,
    control: Control,
    progress: Arc<Mutex<(usize, usize)>>,
    is_finished: bool,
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
        self.context.request_repaint_after(Duration::from_millis(100));
    }
}

impl<T: Send + 'static> Job<T> {
    /// What `work` gives arrives as the job's last message.
    pub fn start(
        context: &Context,
        limit: Option<Duration>,
        work: impl FnOnce(&Outbox<T>) -> Result<T, String> + Send + 'static,
    ) -> Job<T> {
        let ((sender, messages), control, progress) =
            (mpsc::channel(), Control::new(limit), Arc::<Mutex<_>>::default());
        let outbox = Outbox {
            control: control.clone(),
            messages: sender,
            progress: progress.clone(),
            context: context.clone(),
        };
        engines::spawn(move || {
            let result = catch_unwind(AssertUnwindSafe(|| work(&outbox)))
                .unwrap_or_else(|panic| Err(engines::panic_message(&*panic)));
            let Outbox { messages, context, .. } = outbox;
            let _ = messages.send(result);
            drop(messages);
            context.request_repaint();
        });
        Job { messages, control, progress, is_finished: false }
    }
}

impl<T> Job<T> {
    /// Takes the messages of the job in `slot`, and empties the slot once it has finished.
    pub fn drain(slot: &mut Option<Job<T>>) -> Vec<Result<T, String>> {
        let Some(job) = slot else { return Vec::new() };
        let mut next = || {
            job.messages
                .try_recv()
                .map_err(|cause| job.is_finished = cause == mpsc::TryRecvError::Disconnected)
                .ok()
        };
        let messages = std::iter::from_fn(&mut next).collect();
        slot.take_if(|job| job.is_finished);
        messages
    }

    /// Asks it to end. What it has found so far still arrives.
    pub fn stop(&self) {
        self.control.stop();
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
        self.stop();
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
        Job::drain(&mut self.job).pop().map(|result| self.result = Some(result)).is_some()
    }

    pub fn value(&self) -> Option<&T> {
        self.result.as_ref()?.as_ref().ok()
    }
}
