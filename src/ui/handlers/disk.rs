//! Keeps the document and the disk aware of each other: changes made outside, and unsaved work.

use std::sync::Arc;

use crate::spec::{Spec, file};
use crate::ui::command::Alert;
use crate::ui::recovery::Snapshot;
use crate::ui::watcher::{OnDisk, Watcher};
use crate::ui::workbench::{Kept, Workbench};

const MOST_RECENT: usize = 8;

impl Workbench {
    /// To be called whenever the document has been read from a file or written to one.
    pub(super) fn note_file(&mut self) {
        self.state.clear_disk_alerts();
        self.kept = Kept::Unknown;
        self.watcher = None;
        let document = &self.state.document;
        let Some(path) = &document.path else { return };
        self.watcher =
            Some(Watcher::start(&self.context, path.clone(), document.disk_text.clone()));
        // The settings can hold only paths that are text.
        if path.to_str().is_some() {
            let recent = &mut self.state.settings.recent;
            recent.retain(|other| other != path);
            recent.insert(0, path.clone());
            recent.truncate(MOST_RECENT);
        }
    }

    pub(in crate::ui) fn follow_disk(&mut self) {
        // A dialog or a key that is on its way is about the document as the user last saw it.
        if self.is_modal() || !self.queue.is_empty() {
            return;
        }
        let Some(news) = self.watcher.as_ref().and_then(Watcher::news) else { return };
        self.state.clear_disk_alerts();
        let document = &mut self.state.document;
        document.is_gone = matches!(news, OnDisk::Gone);
        let is_being_edited = document.has_unsaved_work() || document.draft.is_some();
        match news {
            OnDisk::Same => {}
            OnDisk::Gone => {
                self.state.notice =
                    Some("The file is no longer on disk. Save to put it back.".into());
            }
            OnDisk::Unreadable(cause) => {
                self.state.raise(Alert::UnreadableOnDisk(cause.to_string()))
            }
            OnDisk::Changed { .. } if is_being_edited => self.state.raise(Alert::ChangedOnDisk),
            OnDisk::Changed { spec, text } => self.take_disk_version(&spec, text),
        }
    }

    /// Unsaved edits are one Undo away afterwards, and are also left for the start page to offer.
    pub(super) fn reload(&mut self) {
        let document = &self.state.document;
        let Some(path) = document.path.clone() else {
            self.state.notice = Some("The specification has no file yet.".into());
            return;
        };
        let displaced = match &self.recovery {
            Some(recovery) if document.has_unsaved_work() => {
                Some((Snapshot::new(document, Vec::new()), recovery.folder.clone()))
            }
            _ => None,
        };
        let work = move || {
            let opened = file::open(&path)?;
            let abandoned = displaced.map(|(snapshot, folder)| snapshot.abandon(&folder));
            Ok((opened, abandoned))
        };
        self.wait_for("Reloading", work, |workbench, (opened, abandoned)| {
            match abandoned {
                Some(Ok(abandoned)) => workbench.state.abandoned.push(abandoned),
                Some(Err(cause)) => workbench.report_recovery_failure(&cause),
                None => {}
            }
            workbench.take_disk_version(&opened.spec, opened.text.into());
        });
    }

    fn take_disk_version(&mut self, newer: &Spec, text: Arc<str>) {
        let document = &mut self.state.document;
        let before = document.spec().clone();
        document.history.edit(None, |spec| spec.replace_keeping_ids(newer));
        document.mark_saved(document.spec().clone(), Some(text));
        document.scenario_names = document.spec().clone();
        for (id, grid) in self.shell.grids() {
            let is_on_same_cell = grid.follow_reload(id, &before, self.state.document.spec());
            if !is_on_same_cell && self.state.active_sheet == Some(id) {
                // The next key must not overwrite a cell that the user has not seen.
                self.state.active_sheet = None;
            }
        }
        self.state.notice = Some("Reloaded from disk.".into());
        self.note_file();
    }

    pub(in crate::ui) fn keep_unsaved_work(&mut self) {
        let Some(recovery) = &self.recovery else { return };
        let state = &self.state;
        let wanted = if state.has_unsaved_work() && !self.may_close {
            Kept::Work {
                document: state.document.history.revision(),
                simulation: state
                    .simulation
                    .unsaved_scenarios()
                    .next()
                    .map(|_| state.simulation.revision),
                draft: state.document.draft.as_ref().map(|draft| draft.text.clone()),
            }
        } else {
            Kept::Nothing
        };
        if wanted != self.kept {
            if wanted == Kept::Nothing {
                recovery.keep(None);
            } else {
                let scenarios = state.simulation.unsaved_scenarios().cloned().collect();
                recovery.keep(Some(Snapshot::new(&state.document, scenarios)));
            }
            self.kept = wanted;
        }
        if let Ok(cause) = recovery.failures.try_recv() {
            self.report_recovery_failure(&cause);
        }
    }

    pub(in crate::ui) fn report_recovery_failure(&mut self, cause: &std::io::Error) {
        let text = format!("Unsaved work cannot be kept aside: {}.", cause.kind());
        self.state.raise(Alert::Failure(text));
    }
}
