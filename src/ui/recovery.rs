//! Keeps unsaved work aside, and finds what a crash has left.
//!
//! Each window has a file of its own and holds a lock beside it for as long as it lives. The system
//! frees the lock however the window ends, so a file whose lock is free has been abandoned.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::document::Document;
use super::scenario::Scenario;
use crate::spec::{self, Spec};

/// Edits that come this close together are written aside once.
const DELAY: Duration = Duration::from_millis(500);
/// A lock with no copy that is younger than this may be that of a window that is just starting.
const NEW_LOCK_AGE: Duration = Duration::from_secs(60);

/// What a recovery file holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecoveryCopy {
    pub title: String,
    pub path: Option<PathBuf>,
    /// What the file held when this work started from it.
    pub disk_text: Option<Arc<str>>,
    pub text: String,
    #[serde(default)]
    pub scenarios: Vec<Scenario>,
}

/// A recovery copy whose text is still to be made, which takes too long for a frame.
pub struct Snapshot {
    copy: RecoveryCopy,
    spec: Spec,
}

impl Snapshot {
    pub fn new(document: &Document, scenarios: Vec<Scenario>) -> Snapshot {
        let mut spec = document.spec().clone();
        if let Some(draft) = &document.draft {
            spec.set_text(draft.place, &draft.text);
        }
        let copy = RecoveryCopy {
            title: document.title(),
            path: document.path.clone(),
            disk_text: document.disk_text.clone(),
            text: String::new(),
            scenarios,
        };
        Snapshot { copy, spec }
    }

    /// The file is readable only by its owner, as the document itself may be.
    fn write(self, file: &Path) -> io::Result<RecoveryCopy> {
        let Snapshot { mut copy, spec } = self;
        copy.text = spec::write(&spec);
        // A path that is not text cannot be written down, and the work matters more than its name.
        copy.path.take_if(|path| path.to_str().is_none());
        for scenario in &mut copy.scenarios {
            scenario.is_written = true;
            scenario.file.take_if(|file| file.path.to_str().is_none());
        }
        let mut temporary = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(file))?;
        temporary.write_all(ron::to_string(&copy).map_err(io::Error::other)?.as_bytes())?;
        temporary.as_file().sync_all()?;
        temporary.persist(file)?;
        Ok(copy)
    }

    /// Leaves it in `folder` as abandoned work, which the start page offers back.
    pub fn abandon(self, folder: &Path) -> io::Result<Abandoned> {
        let (lock, file) = new_locked_file(folder)?;
        Ok(Abandoned { copy: self.write(&file)?, file, _lock: lock })
    }
}

/// A recovery copy that no window is working on.
pub struct Abandoned {
    pub copy: RecoveryCopy,
    file: PathBuf,
    /// Held, so that no other window offers the same work.
    _lock: File,
}

impl Abandoned {
    pub fn discard(self) {
        remove_with_lock(&self.file);
    }

    fn at(lock_path: &Path) -> Option<Abandoned> {
        if lock_path.extension()? != "lock" {
            return None;
        }
        let lock = File::options().write(true).open(lock_path).ok()?;
        lock.try_lock().ok()?;
        let file = lock_path.with_extension("ron");
        if !file.exists() {
            if lock.metadata().ok()?.modified().ok()?.elapsed().ok()? > NEW_LOCK_AGE {
                remove_with_lock(&file);
            }
            return None;
        }
        let copy = ron::from_str(&fs::read_to_string(&file).ok()?).ok()?;
        Some(Abandoned { copy, file, _lock: lock })
    }
}

/// This window's recovery file, and the thread that writes it.
pub struct Recovery {
    /// A request of `None` asks for the file to be removed.
    requests: Option<mpsc::Sender<Option<Snapshot>>>,
    writer: Option<JoinHandle<()>>,
    file: PathBuf,
    pub folder: PathBuf,
    pub failures: mpsc::Receiver<io::Error>,
}

impl Recovery {
    /// Also gives the work that other windows have left in the folder.
    pub fn start(folder: PathBuf) -> io::Result<(Recovery, Vec<Abandoned>)> {
        fs::create_dir_all(&folder)?;
        let entries = fs::read_dir(&folder)?.flatten();
        let abandoned = entries.filter_map(|entry| Abandoned::at(&entry.path())).collect();
        let (lock, file) = new_locked_file(&folder)?;
        let (requests, inbox) = mpsc::channel();
        let (failed, failures) = mpsc::channel();
        let target = file.clone();
        let writer = std::thread::spawn(move || {
            write_copies(&target, &inbox, &failed);
            drop(lock);
        });
        let recovery =
            Recovery { requests: Some(requests), writer: Some(writer), file, folder, failures };
        Ok((recovery, abandoned))
    }

    /// With `None`, there is nothing to keep any more.
    pub fn keep(&self, snapshot: Option<Snapshot>) {
        if let Some(requests) = &self.requests {
            let _ = requests.send(snapshot);
        }
    }

    /// Makes abandoned work this window's own, with no moment at which it is nowhere on disk.
    pub fn adopt(&self, abandoned: Abandoned) {
        if fs::rename(&abandoned.file, &self.file).is_ok() {
            abandoned.discard();
        }
    }
}

impl Drop for Recovery {
    fn drop(&mut self) {
        self.requests = None;
        if let Some(writer) = self.writer.take() {
            let _ = writer.join();
        }
    }
}

fn write_copies(
    file: &Path,
    inbox: &mpsc::Receiver<Option<Snapshot>>,
    failed: &mpsc::Sender<io::Error>,
) {
    while let Ok(mut request) = inbox.recv() {
        let until = Instant::now() + DELAY;
        while let Ok(newer) = inbox.recv_timeout(until.saturating_duration_since(Instant::now())) {
            request = newer;
        }
        let Some(snapshot) = request else {
            let _ = fs::remove_file(file);
            continue;
        };
        if let Err(cause) = snapshot.write(file) {
            let _ = failed.send(cause);
        }
    }
    if !file.exists() {
        remove_with_lock(file);
    }
}

/// A held lock, and the path of the recovery file that it guards.
fn new_locked_file(folder: &Path) -> io::Result<(File, PathBuf)> {
    let (lock, path) =
        tempfile::Builder::new().prefix("window-").suffix(".lock").tempfile_in(folder)?.keep()?;
    lock.lock()?;
    Ok((lock, path.with_extension("ron")))
}

fn remove_with_lock(file: &Path) {
    // Either may be gone already.
    let _ = fs::remove_file(file);
    let _ = fs::remove_file(file.with_extension("lock"));
}
