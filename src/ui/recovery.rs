//! Keeps unsaved work aside, and finds what a crash has left.
//!
//! Each window has a file of its own and holds a lock beside it for as long as it lives. The system
//! frees the lock however the window ends, so a file whose lock is free has been abandoned.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::spec::{self, Place, Spec};

/// Edits that come this close together are written aside once.
const DELAY: Duration = Duration::from_millis(500);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Work {
    pub title: String,
    pub path: Option<PathBuf>,
    /// What the file held when this work started from it.
    pub disk_text: Option<Arc<str>>,
    pub text: String,
}

/// Work whose text is still to be made, from a document and the cell being typed.
pub type Unsaved = (Work, Spec, Option<(Place, String)>);

pub struct Abandoned {
    pub work: Work,
    file: PathBuf,
    /// Held, so that no other window offers the same work.
    _lock: File,
}

impl Abandoned {
    pub fn discard(self) {
        remove(&self.file);
    }
}

pub struct Recovery {
    /// `None` asks for the file to be removed.
    requests: Option<mpsc::Sender<Option<Unsaved>>>,
    writer: Option<std::thread::JoinHandle<()>>,
    file: PathBuf,
    pub failures: mpsc::Receiver<String>,
}

impl Recovery {
    pub fn start(folder: &Path) -> std::io::Result<(Recovery, Vec<Abandoned>)> {
        fs::create_dir_all(folder)?;
        let abandoned =
            fs::read_dir(folder)?.flatten().filter_map(|entry| abandoned(&entry.path())).collect();
        let (lock, lock_path) = tempfile::Builder::new()
            .prefix("window-")
            .suffix(".lock")
            .tempfile_in(folder)?
            .keep()?;
        lock.lock()?;
        let ((requests, inbox), (failed, failures)) =
            (mpsc::channel::<Option<Unsaved>>(), mpsc::channel());
        let file = lock_path.with_extension("ron");
        let writer = std::thread::spawn(move || {
            let (_held, file) = (lock, lock_path.with_extension("ron"));
            while let Ok(mut request) = inbox.recv() {
                let until = Instant::now() + DELAY;
                while let Ok(newer) =
                    inbox.recv_timeout(until.saturating_duration_since(Instant::now()))
                {
                    request = newer;
                }
                match request.map(|unsaved| write(&file, unsaved)) {
                    Some(Err(cause)) => {
                        _ = failed.send(format!("Unsaved work could not be kept aside: {cause}"))
                    }
                    Some(Ok(())) => {}
                    None => _ = fs::remove_file(&file),
                }
            }
            if !file.exists() {
                remove(&file);
            }
        });
        Ok((Recovery { requests: Some(requests), writer: Some(writer), file, failures }, abandoned))
    }

    pub fn keep(&self, unsaved: Option<Unsaved>) {
        if let Some(requests) = &self.requests {
            let _ = requests.send(unsaved);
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
        self.writer.take().into_iter().for_each(|writer| _ = writer.join());
    }
}

fn abandoned(lock_path: &Path) -> Option<Abandoned> {
    let file = lock_path
        .extension()
        .filter(|extension| *extension == "lock")
        .map(|_| lock_path.with_extension("ron"))?;
    let lock =
        File::options().write(true).open(lock_path).ok().filter(|lock| lock.try_lock().is_ok())?;
    // A lone lock that is not brand new is left from a window that had nothing unsaved.
    if !file.exists()
        && lock
            .metadata()
            .and_then(|it| it.modified())
            .is_ok_and(|it| it.elapsed().is_ok_and(|age| age.as_secs() > 60))
    {
        remove(&file);
    }
    Some(Abandoned {
        work: ron::from_str(&fs::read_to_string(&file).ok()?).ok()?,
        file,
        _lock: lock,
    })
}

/// Readable only by its owner, as the document itself may be.
fn write(file: &Path, (mut work, mut spec, draft): Unsaved) -> std::io::Result<()> {
    draft.into_iter().for_each(|(place, text)| spec.set_text(place, &text));
    work.text = spec::write(&spec);
    // A path that is not text cannot be written down, and the work matters more than its name.
    work.path.take_if(|path| path.to_str().is_none());
    let mut temporary = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(file))?;
    temporary.write_all(ron::to_string(&work).map_err(std::io::Error::other)?.as_bytes())?;
    temporary.as_file().sync_all()?;
    temporary.persist(file).map(drop).map_err(|failure| failure.error)
}

fn remove(file: &Path) {
    // Either may be gone already.
    let _ = (fs::remove_file(file), fs::remove_file(file.with_extension("lock")));
}
