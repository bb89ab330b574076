//! The desktop's own dialog for choosing a file.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A file dialog that gives nothing sooner than this was never shown.
const QUICKEST_ANSWER: Duration = Duration::from_millis(400);

/// Shows a dialog and waits for its answer. It is called on a worker thread.
pub type FileDialog = Arc<dyn Fn(PathRequest) -> PathAnswer + Send + Sync>;

/// What a file dialog asks for, and the folder that it starts in.
pub struct PathRequest {
    pub wanted: Wanted,
    pub folder: PathBuf,
}

/// The sort of path that is wanted.
pub enum Wanted {
    FileToOpen,
    /// With a suggestion for its name.
    FileToWrite(String),
    Folder,
}

/// How a file dialog ended.
pub enum PathAnswer {
    Chosen(PathBuf),
    Cancelled,
    /// The desktop has no file dialog.
    Unavailable,
}

/// The desktop's dialogs, kept above the window where the desktop can do that.
pub fn native(window: &eframe::CreationContext) -> FileDialog {
    let blank = rfd::FileDialog::new().set_parent(window);
    Arc::new(move |request| {
        let started = Instant::now();
        let dialog = blank.clone().set_directory(request.folder);
        let path = match request.wanted {
            Wanted::FileToOpen => dialog.pick_file(),
            Wanted::FileToWrite(name) => dialog.set_file_name(name).save_file(),
            Wanted::Folder => dialog.pick_folder(),
        };
        match path {
            Some(path) => PathAnswer::Chosen(path),
            None if started.elapsed() < QUICKEST_ANSWER => PathAnswer::Unavailable,
            None => PathAnswer::Cancelled,
        }
    })
}
