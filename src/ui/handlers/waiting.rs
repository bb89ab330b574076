//! Work that the user's next action depends on, and dialogs that they did not expect.

use std::time::Instant;

use crate::ui::command::Choice;
use crate::ui::dialogs::Dialog;
use crate::ui::jobs::Job;
use crate::ui::workbench::{Finish, Wait, Workbench};

/// Why something that the user asked for did not happen.
pub type Failure = Box<dyn std::error::Error>;

impl Workbench {
    /// Does `work` on another thread, and then `finish` on this one. The state that `finish` finds
    /// is the state as it is now.
    pub(super) fn wait_for<T: Send + 'static>(
        &mut self,
        title: impl Into<String>,
        work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
        finish: impl FnOnce(&mut Workbench, T) + Send + 'static,
    ) {
        let job = Job::<Finish>::start(&self.context, None, move |_| {
            let value = work().map_err(|cause| cause.to_string())?;
            Ok(Box::new(move |workbench| finish(workbench, value)))
        });
        self.wait = Some(Wait { title: title.into(), job: Some(job), started: Instant::now() });
    }

    pub(in crate::ui) fn follow_wait(&mut self) {
        let Some(wait) = &mut self.wait else { return };
        let Some(result) = Job::drain(&mut wait.job).pop() else { return };
        self.wait = None;
        match result {
            Ok(finish) => finish(self),
            Err(cause) => self.complain(cause),
        }
        self.context.request_repaint();
    }

    pub(in crate::ui) fn cancel_wait(&mut self) {
        if self.wait.take().is_some() {
            self.queue.clear();
            self.state.notice = Some("Cancelled.".into());
            self.context.request_repaint();
        }
    }

    /// Asks something that the user did not see coming, and so may be typing through.
    pub(super) fn interrupt(&mut self, title: &str, text: impl Into<String>, choices: Vec<Choice>) {
        self.dialog = Some(Dialog::ask(title, text, choices));
        self.pacing.raise_guard();
    }

    pub(super) fn complain(&mut self, cause: impl ToString) {
        self.state.notice = None;
        self.interrupt("That did not work", cause.to_string(), Vec::new());
    }
}
