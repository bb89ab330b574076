//! Stopping, and time limits.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::cores::{Cores, Turn, Waiting};

/// Tells work when to end. Clones share the decision.
#[derive(Clone)]
pub struct Control {
    /// Its own flag is the last; the others are its ancestors'.
    stopped: Vec<Arc<AtomicBool>>,
    deadline: Option<Instant>,
    turn: Option<Arc<Turn>>,
    /// A further deadline, as a time that leaves out all the waiting for turns.
    working_deadline: Option<Instant>,
}

impl Control {
    pub fn new(timeout: Option<Duration>) -> Control {
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        Control { stopped: vec![Arc::default()], deadline, turn: None, working_deadline: None }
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

    /// Ends when this does, or after it has had a core for `time`.
    pub fn within_work(&self, time: Duration) -> Control {
        Control { working_deadline: self.working_time().checked_add(time), ..self.clone() }
    }

    fn working_time(&self) -> Instant {
        Instant::now() - self.turn.as_ref().map_or(Duration::ZERO, |turn| turn.waiting.so_far())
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
            || self.working_deadline.is_some_and(|deadline| self.working_time() >= deadline)
    }

    /// Why it is over, if it is.
    pub fn reason(&self) -> Option<&'static str> {
        if self.was_stopped() {
            Some("stopped")
        } else if self.is_over() {
            Some("the time limit ran out")
        } else {
            None
        }
    }

    /// Waits for a core, and gives a control that hands it on after each `slice` of time.
    pub fn taking_turns(&self, cores: &Arc<Cores>, slice: Duration) -> Control {
        Control { turn: Some(Arc::new(Turn::new(cores, slice))), ..self.clone() }
    }

    /// Changes the slice of time after which it hands on its core.
    pub fn set_turn(&self, slice: Duration) {
        if let Some(turn) = &self.turn {
            turn.set_slice(slice);
        }
    }

    /// Makes its turns longer after a success, and shorter again after a failure.
    pub fn adjust_turns(&self, has_succeeded: bool) {
        if let Some(turn) = &self.turn {
            turn.adjust(has_succeeded);
        }
    }

    /// The time that it spends waiting for its turn.
    pub fn waiting(&self) -> Waiting {
        self.turn.as_ref().map(|turn| turn.waiting.clone()).unwrap_or_default()
    }
}
