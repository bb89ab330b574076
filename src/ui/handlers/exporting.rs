//! Exports run in the background, within a time limit, and can be stopped.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::waiting::Failure;
use crate::exchange::{self, Format};
use crate::spec::{self, file};
use crate::ui::command::Alert;
use crate::ui::jobs::{Job, Outbox};
use crate::ui::state::RunningExport;
use crate::ui::watcher::has_changed;
use crate::ui::workbench::Workbench;

impl Workbench {
    pub(super) fn export(&mut self, format: Format, path: PathBuf) -> Result<(), Failure> {
        exchange::check_destination(&path)?;
        let document = &self.state.document;
        let version = document.version();
        let saved_at = if document.has_unsaved_work() { None } else { document.path.clone() };
        let disk_text = document.disk_text.clone();
        let analyst = self.analyst();
        let seconds = self.state.settings.export_seconds;
        let target = path.clone();
        let work = move |outbox: &Outbox<String>| {
            let machine =
                if format.needs_meaning() { version.runnable()? } else { version.machine() };
            // What is on disk is what a reader can check the review document's digest against.
            let source = saved_at
                .filter(|path| !has_changed(path, disk_text.as_deref()))
                .and_then(|path| file::read_bytes(&path).ok())
                .unwrap_or_else(|| spec::write(&version.spec).into_bytes());
            let export = exchange::export(machine, &source, format, &analyst(&outbox.control))?;
            if outbox.control.was_stopped() {
                return Err("it was stopped".into());
            }
            file::write_atomically(&target, &export.bytes).map_err(|cause| cause.to_string())?;
            let mut notice = String::new();
            if format == Format::Html && outbox.control.is_over() {
                notice +=
                    &format!("The limit of {seconds} s ran out, so some of it is undecided. ");
            }
            notice += &format!("Wrote {}.", target.display());
            if !export.left_out.is_empty() {
                notice += &format!(" Left out: {}", export.left_out.join("; "));
            }
            Ok(notice)
        };
        let job = Job::start(&self.context, Some(Duration::from_secs(seconds)), work);
        self.state.exports.retain(|export| export.path != path);
        self.state.exports.push(RunningExport { path, job: Some(job) });
        self.state.notice = None;
        Ok(())
    }

    pub(super) fn stop_export(&mut self, path: &Path) {
        self.state.exports.retain(|export| export.path != path);
        self.state.notice = Some("The export was stopped.".into());
    }

    pub(in crate::ui) fn follow_exports(&mut self) {
        let exports = self.state.exports.iter_mut();
        let results: Vec<_> = exports.flat_map(|export| Job::drain(&mut export.job)).collect();
        self.state.exports.retain(|export| export.job.is_some());
        for result in results {
            match result {
                Ok(notice) => self.state.notice = Some(notice),
                Err(cause) => {
                    self.state.raise(Alert::Failure(format!("The export failed: {cause}")))
                }
            }
        }
    }
}
