//! A folder of generated files, which may also hold files that people wrote or changed.
//!
//! Each batch leaves a list of its files' digests. Only a file that still has its digest is ever
//! replaced or removed.

use std::io::Write;
use std::path::Path;
use std::{fs, io};

use rustc_hash::FxHashSet;
use sha2::{Digest, Sha256};

use crate::spec::file::{self, FileError};

const LIST_PREFIX: &str = ".generated-";

/// Says, before any work is done, whether files made from `source` can go in `folder`.
pub fn prepare(folder: &Path, source: &Path) -> Result<(), FileError> {
    staging(folder)?;
    let name = source.file_name().unwrap_or_default().to_string_lossy();
    let is_inside = source.canonicalize().ok() == folder.join(&*name).canonicalize().ok();
    if is_inside && is_listed(folder, &name, &all_lists(folder)?) {
        return Err(refusal(source, "it is the file being read"));
    }
    Ok(())
}

/// Puts `files` in place of the last batch of that name. A failure leaves that batch as it was.
pub fn replace(folder: &Path, batch: &str, files: &[(String, Vec<u8>)]) -> Result<(), FileError> {
    let staging = staging(folder)?;
    let known = all_lists(folder)?;
    for (name, bytes) in files {
        let path = folder.join(name);
        if path.exists() && !is_listed(folder, name, &known) {
            return Err(refusal(&path, "it was written or changed by hand"));
        }
        stage(&staging.path().join(name), bytes, &path).map_err(unwritable(&path))?;
    }
    let list = folder.join(format!("{LIST_PREFIX}{batch}"));
    let before = fs::read_to_string(&list).unwrap_or_default();
    let after: String = files.iter().map(|(name, bytes)| line(name, bytes) + "\n").collect();
    // Until the last file has moved, either batch's may be there.
    file::write_atomically(&list, [&*before, &after].concat().as_bytes())?;
    for (name, _) in files {
        let path = folder.join(name);
        fs::rename(staging.path().join(name), &path).map_err(unwritable(&path))?;
    }
    let mut stale: FxHashSet<_> =
        before.lines().filter_map(|it| Some(it.split_once("  ")?.1)).collect();
    for (name, _) in files {
        stale.remove(name.as_str());
    }
    for entry in fs::read_dir(folder).map_err(unwritable(folder))?.flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if stale.contains(&*name) && is_listed(folder, &name, &known) {
            fs::remove_file(entry.path()).map_err(unwritable(&entry.path()))?;
        }
    }
    file::write_atomically(&list, after.as_bytes())
}

/// Writes the file that is to take the place of `target`.
fn stage(path: &Path, bytes: &[u8], target: &Path) -> io::Result<()> {
    let mut staged = fs::File::create(path)?;
    if target.exists() {
        file::copy_access(target, &staged)?;
    }
    staged.write_all(bytes)
}

fn staging(folder: &Path) -> Result<tempfile::TempDir, FileError> {
    fs::create_dir_all(folder)
        .and_then(|()| tempfile::tempdir_in(folder))
        .map_err(unwritable(folder))
}

fn all_lists(folder: &Path) -> Result<FxHashSet<String>, FileError> {
    let mut lines = FxHashSet::default();
    for entry in fs::read_dir(folder).map_err(unwritable(folder))?.flatten() {
        if entry.file_name().to_string_lossy().starts_with(LIST_PREFIX) {
            lines.extend(file::read_text(&entry.path())?.lines().map(String::from));
        }
    }
    Ok(lines)
}

fn is_listed(folder: &Path, name: &str, lines: &FxHashSet<String>) -> bool {
    fs::read(folder.join(name)).is_ok_and(|bytes| lines.contains(&line(name, &bytes)))
}

/// Line ends do not count, since git may change them.
fn line(name: &str, bytes: &[u8]) -> String {
    let mut digest = Sha256::new();
    for part in bytes.split(|byte| *byte == b'\r') {
        digest.update(part);
    }
    format!("{:x}  {name}", digest.finalize())
}

fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> FileError {
    |cause| FileError::Unwritable { path: path.into(), cause }
}

fn refusal(path: &Path, reason: &str) -> FileError {
    unwritable(path)(io::Error::other(format!("{reason}; move it, or choose another folder")))
}
