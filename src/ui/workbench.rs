//! All that one window holds. The handlers change it, and `app` draws it.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use eframe::egui::Context;

use super::command::Command;
use super::dialogs::Dialog;
use super::file_dialog::FileDialog;
use super::jobs::{Job, Task};
use super::pacing::Pacing;
use super::pages::{Page, SheetId, Workspace};
use super::recovery::Recovery;
use super::shell::Shell;
use super::simulation::Simulation;
use super::state::State;
use super::watcher::Watcher;
use crate::spec::{Place, Spec};

/// Through a wait this short, input is kept for afterwards and no dialog is shown.
const SHORT_WAIT: Duration = Duration::from_millis(500);

/// What the window may use of the desktop around it.
#[derive(Default)]
pub struct Environment {
    pub recovery_folder: Option<PathBuf>,
    /// Without one, paths are typed.
    pub file_dialog: Option<FileDialog>,
}

/// The window.
pub struct Workbench {
    pub(super) context: Context,
    pub(super) state: State,
    pub(super) shell: Shell,
    pub(super) dialog: Option<Dialog>,
    pub(super) wait: Option<Wait>,
    /// Commands that have yet to be applied.
    pub(super) queue: VecDeque<Command>,
    /// What the desktop has asked for, which must not overtake the keys typed before it.
    pub(super) desktop_requests: Vec<Command>,
    pub(super) pacing: Pacing,
    pub(super) file_dialog: Option<FileDialog>,
    pub(super) recovery: Option<Recovery>,
    pub(super) kept: Kept,
    pub(super) watcher: Option<Watcher>,
    pub(super) journey: Journey,
    pub(super) rerun: Rerun,
    /// By the window's clock, in seconds.
    pub(super) played_until: f64,
    /// While the file that it was started with is being read, so that the start page does not flash.
    pub(super) is_starting: bool,
    pub(super) may_close: bool,
    pub(super) title: String,
}

/// Work on another thread that the user's next action depends on, such as opening a file. The
/// window goes on drawing, but nothing can change the document until it ends or is cancelled.
pub struct Wait {
    pub title: String,
    pub job: Option<Job<Finish>>,
    pub started: Instant,
}

/// What is left to do on the window's thread when a wait ends.
pub type Finish = Box<dyn FnOnce(&mut Workbench) + Send>;

impl Wait {
    /// How much longer it counts as short.
    pub fn grace_left(&self) -> Option<Duration> {
        SHORT_WAIT.checked_sub(self.started.elapsed())
    }
}

/// What the recovery file holds, or is about to.
#[derive(Default, PartialEq)]
pub enum Kept {
    #[default]
    Nothing,
    /// Perhaps the work on another document.
    Unknown,
    Work {
        document: u64,
        /// Its revision, if it has unsaved scenarios.
        simulation: Option<u64>,
        draft: Option<String>,
    },
}

/// The places that Back and Forward go to.
#[derive(Default)]
pub struct Journey {
    pub behind: Vec<Stop>,
    pub ahead: Vec<Stop>,
    pub next_problem: usize,
}

/// Somewhere that the user has been.
#[derive(Clone, Copy, PartialEq)]
pub struct Stop {
    pub workspace: Workspace,
    pub page: Page,
    pub cursor: Option<(SheetId, Place)>,
}

/// The scenario being run again after an edit. The task's revision is the simulation's.
#[derive(Default)]
pub struct Rerun {
    pub task: Task<Simulation>,
    pub document_revision: Option<u64>,
}

impl Workbench {
    pub fn spec(&self) -> &Spec {
        self.state.document.spec()
    }

    /// Whether the window is waiting for a file, a replay or a file dialog.
    pub fn is_waiting(&self) -> bool {
        self.wait.is_some()
    }

    /// Whether any worker has yet to report.
    pub fn is_busy(&self) -> bool {
        self.is_waiting()
            || self.state.document.check.is_some()
            || self.state.results.is_busy()
            || !self.state.exports.is_empty()
            || self.rerun.task.job.is_some()
    }

    /// Whether a dialog or a wait has the user's attention.
    pub(super) fn is_modal(&self) -> bool {
        self.dialog.is_some() || self.is_waiting()
    }
}
