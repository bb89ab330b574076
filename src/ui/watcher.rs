//! Watches the document's file, and reads it again when it changes.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use eframe::egui::Context;

use crate::spec::Spec;
use crate::spec::file::{self, FileError};
use crate::work;

const INTERVAL: Duration = Duration::from_millis(500);

/// A file, and the text that the window takes it to hold.
struct Watched {
    path: PathBuf,
    text: Option<Arc<str>>,
}

/// How the file compares with what the window takes it to hold.
pub enum OnDisk {
    Same,
    Gone,
    Changed { spec: Spec, text: Arc<str> },
    Unreadable(FileError),
}

/// The window's end of the watching thread, which ends when this is dropped.
pub struct Watcher {
    news: mpsc::Receiver<OnDisk>,
    _alive: mpsc::Sender<()>,
}

impl Watcher {
    pub fn start(context: &Context, path: PathBuf, text: Option<Arc<str>>) -> Watcher {
        let watched = Watched { path, text };
        let context = context.clone();
        let (alive, dropped) = mpsc::channel();
        let (sender, news) = mpsc::channel();
        work::spawn(move || {
            let mut seen = None;
            loop {
                let stamp = watched.path.metadata().ok().map(|it| (it.len(), it.modified().ok()));
                if seen != Some(stamp) {
                    let is_first_look = seen.replace(stamp).is_none();
                    let found = watched.compare();
                    let is_news = !(is_first_look && matches!(found, OnDisk::Same));
                    if is_news && sender.send(found).is_ok() {
                        context.request_repaint();
                    }
                }
                if dropped.recv_timeout(INTERVAL) != Err(RecvTimeoutError::Timeout) {
                    return;
                }
            }
        });
        Watcher { news, _alive: alive }
    }

    /// The latest that has been seen since the last call.
    pub fn news(&self) -> Option<OnDisk> {
        self.news.try_iter().last()
    }
}

impl Watched {
    fn compare(&self) -> OnDisk {
        if !self.path.exists() {
            return OnDisk::Gone;
        }
        if !has_changed(&self.path, self.text.as_deref()) {
            return OnDisk::Same;
        }
        match file::open(&self.path) {
            Ok(opened) => OnDisk::Changed { spec: opened.spec, text: opened.text.into() },
            Err(cause) => OnDisk::Unreadable(cause),
        }
    }
}

/// Whether writing to `path` would destroy something other than `known`. A file that is there but
/// cannot be read counts as changed.
pub fn has_changed(path: &Path, known: Option<&str>) -> bool {
    path.exists() && (known.is_none() || file::read_text(path).ok().as_deref() != known)
}
