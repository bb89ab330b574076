//! Files on disk: decoding them, and replacing them without risk.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::{ReadError, SourceMap, Spec};

/// The size of the largest file that is read or saved as a specification.
pub const LARGEST_FILE: u64 = 64 << 20;

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("cannot read {path}: {cause}")]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("cannot read {0}: it is a folder, not a file")]
    Folder(PathBuf),
    #[error("{0} is over the limit of 64 MiB for a file")]
    TooLarge(PathBuf),
    #[error("{path}:{line}: this is not UTF-8 text; save the file as UTF-8 and open it again")]
    NotText { path: PathBuf, line: usize },
    #[error("{path}:{cause}")]
    Malformed { path: PathBuf, cause: ReadError },
    #[error("cannot write {path}: {cause}")]
    Unwritable { path: PathBuf, cause: io::Error },
}

/// A specification with the text that it was read from.
pub struct Opened {
    pub spec: Spec,
    pub text: String,
    pub source_map: SourceMap,
}

pub fn open(path: &Path) -> Result<Opened, FileError> {
    let text = read_text(path)?;
    let malformed = |cause| FileError::Malformed { path: path.into(), cause };
    let (spec, source_map) = super::read(&text).map_err(malformed)?;
    Ok(Opened { spec, text, source_map })
}

/// Saves a specification and returns the text written.
pub fn save(path: &Path, spec: &Spec) -> Result<String, FileError> {
    let text = super::write(spec);
    if text.len() as u64 > LARGEST_FILE {
        return Err(FileError::TooLarge(path.into()));
    }
    write_atomically(path, text.as_bytes())?;
    Ok(text)
}

/// Reads UTF-8, or UTF-16 with a byte-order mark. Every line end becomes `\n`.
pub fn read_text(path: &Path) -> Result<String, FileError> {
    let bytes = read_bytes(path)?;
    let (text, _, damaged) = encoding_rs::UTF_8.decode(&bytes);
    if damaged {
        let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        return Err(FileError::NotText { path: path.into(), line: before.split('\n').count() });
    }
    Ok(if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into()
    })
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, FileError> {
    if path.is_dir() {
        return Err(FileError::Folder(path.into()));
    }
    let mut bytes = Vec::new();
    fs::File::open(path)
        .and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes))
        .map_err(|cause| FileError::Unreadable { path: path.into(), cause })?;
    if bytes.len() as u64 > LARGEST_FILE {
        return Err(FileError::TooLarge(path.into()));
    }
    Ok(bytes)
}

/// Replaces a file so that a crash or a full disk leaves either the old or the new one, whole.
/// Keeps its permissions and follows symbolic links.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    replace(path, bytes).map_err(|cause| FileError::Unwritable { path: path.into(), cause })
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    let is_stream = ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|it| path.starts_with(it));
    if is_stream || existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        // A device or a pipe must be written to, not replaced; a folder gives its own error.
        return fs::File::options().append(true).open(path)?.write_all(bytes);
    }
    if existing.as_ref().is_some_and(|metadata| metadata.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    let target = follow_links(&std::path::absolute(path)?)?;
    let folder = target.parent().unwrap_or(&target);
    // Created as any new file is, so that the user's default permissions apply.
    let mut temporary = tempfile::Builder::new()
        .prefix(".scr-")
        .make_in(folder, |path| fs::File::create_new(path))?;
    if let Some(metadata) = existing {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only the superuser may give a file away, but a member may keep its group.
            let _ = fchown(temporary.as_file(), Some(metadata.uid()), Some(metadata.gid()))
                .or_else(|_| fchown(temporary.as_file(), None, Some(metadata.gid())));
        }
        temporary.as_file().set_permissions(metadata.permissions())?;
    }
    temporary.as_file_mut().write_all(bytes)?;
    temporary.as_file().sync_all()?;
    temporary.persist(&target).map_err(|failure| failure.error)?;
    // Makes the rename durable. Not every system can sync a folder, and the file is whole anyway.
    let _ = fs::File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

/// Unlike `canonicalize`, also follows a link whose target does not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_path_buf();
    for _ in 0..40 {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its symbolic links form a loop"))
}
