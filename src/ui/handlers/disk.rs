//! Keeps the document and the disk aware of each other: changes made outside, and unsaved work.

use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use eframe::egui::Context;

use crate::spec::file;
use crate::ui::command::{FileCommand, Purpose};
use crate::ui::dialogs::Dialog;
use crate::ui::edits::Choice;
use crate::ui::jobs::Job;
use crate::ui::recovery::{Recovery, Work};
use crate::ui::state::State;
use crate::ui::{Environment, Workbench};

const WATCH_INTERVAL: Duration = Duration::from_millis(500);

pub struct Disk {
    pub(super) has_file_dialogs: bool,
    pub(super) recovery: Option<Recovery>,
    /// The desktop's file dialog, and what it was opened for.
    pub(super) picking: Option<(Purpose, Option<Job<Option<PathBuf>>>)>,
    pub(super) watched: mpsc::Sender<Option<PathBuf>>,
    changes: mpsc::Receiver<()>,
    /// The revision and the typed text last kept aside.
    pub(super) kept: Option<(u64, Option<String>)>,
}

impl Disk {
    pub fn new(context: &Context, environment: Environment, state: &mut State) -> Disk {
        let recovery =
            match environment.recovery_folder.map(|folder| Recovery::start(&folder)).transpose() {
                Ok(started) => started.map(|(recovery, abandoned)| {
                    state.abandoned = abandoned;
                    recovery
                }),
                Err(cause) => {
                    state.notice = Some(format!("Unsaved work cannot be kept aside: {cause}"));
                    None
                }
            };
        let ((watched, paths), (changed, changes), context) =
            (mpsc::channel(), mpsc::channel(), context.clone());
        std::thread::spawn(move || {
            let (mut path, mut seen): (Option<PathBuf>, _) = (None, None);
            loop {
                match paths.recv_timeout(WATCH_INTERVAL) {
                    Ok(other) => (path, seen) = (other, None),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return,
                }
                let stamp = path
                    .as_ref()
                    .and_then(|path| path.metadata().ok())
                    .map(|it| (it.len(), it.modified().ok()));
                if seen.replace(stamp) != Some(stamp) && changed.send(()).is_ok() {
                    context.request_repaint();
                }
            }
        });
        Disk {
            has_file_dialogs: environment.has_file_dialogs,
            recovery,
            picking: None,
            watched,
            changes,
            kept: None,
        }
    }
}

impl Workbench {
    pub(in crate::ui) fn follow_disk(&mut self) {
        self.follow_file_dialog();
        let has_news = self.dialog.is_none() && self.disk.changes.try_iter().count() > 0;
        if has_news {
            let document = &mut self.state.document;
            document.is_gone = document.path.as_ref().is_some_and(|path| !path.exists());
            if document.is_gone {
                self.state.notice =
                    Some("The file is no longer on disk. Save to put it back.".into());
            }
        }
        if has_news && self.has_changed_on_disk() {
            if self.state.document.has_unsaved_work() {
                let choices = vec![Choice::new("Reload", FileCommand::Reload)];
                let text = "You have unsaved edits. Reload takes the file's version, and Undo then brings yours back.";
                self.dialog = Some(Dialog::ask("The file has changed on disk", text, choices));
            } else {
                self.apply(FileCommand::Reload.into());
            }
        }
        let (Some(recovery), document) = (&self.disk.recovery, &self.state.document) else {
            return;
        };
        self.state.notice = recovery.failures.try_recv().ok().or(self.state.notice.take());
        let draft = document.draft.as_ref().map(|draft| (draft.place, draft.text.clone()));
        let is_kept = document.has_unsaved_work() && !self.may_close;
        let unsaved =
            is_kept.then(|| (document.history.revision(), draft.clone().map(|(_, text)| text)));
        if unsaved != self.disk.kept {
            let work = Work {
                title: document.title(),
                path: document.path.clone(),
                disk_text: document.disk_text.clone(),
                text: String::new(),
            };
            recovery.keep(is_kept.then(|| (work, document.spec().clone(), draft)));
            self.disk.kept = unsaved;
        }
    }

    /// A file that is there but cannot be read counts as changed.
    pub(super) fn has_changed_on_disk(&self) -> bool {
        let document = &self.state.document;
        document.path.as_ref().is_some_and(|path| {
            path.exists() && file::read_text(path).ok().as_deref() != document.disk_text.as_deref()
        })
    }
}
