//! Files on disk: reading and saving them.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::replace::replace;
pub use super::replace::{copy_access, is_stream, write_to_stream};
use super::{ReadError, SourceMap, Spec};

/// The size of the largest file that is read or saved as a specification.
pub const LARGEST_FILE: u64 = 64 << 20;

/// Why a file could not be read or written.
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
    /// The file as it was read, before decoding.
    pub bytes: Vec<u8>,
    pub text: String,
    pub source_map: SourceMap,
}

pub fn open(path: &Path) -> Result<Opened, FileError> {
    let bytes = read_bytes(path)?;
    let text = decode(path, &bytes)?;
    let malformed = |cause| FileError::Malformed { path: path.into(), cause };
    let (spec, source_map) = super::read(&text).map_err(malformed)?;
    Ok(Opened { spec, bytes, text, source_map })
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
    decode(path, &read_bytes(path)?)
}

fn decode(path: &Path, bytes: &[u8]) -> Result<String, FileError> {
    let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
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
/// Keeps its permissions and attributes, and follows symbolic links.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    replace(path, bytes).map_err(|cause| FileError::Unwritable { path: path.into(), cause })
}
