//! Runs in files: scenarios, folders of them, and a rig's recorded runs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::recording;
pub use super::recording::to_csv;
use crate::sim::Machine;
use crate::sim::scenario::{self, Played};
use crate::spec::Conflict;
use crate::spec::file::{self, FileError};

/// Why there is no run to follow.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{0} has no .scenario files")]
    EmptyFolder(PathBuf),
}

/// What came of running a file.
pub struct Replay {
    pub run: Played,
    /// Set if the file could not have failed, so that it is no pass either.
    pub nothing_shown: Option<NothingShown>,
}

/// Why a run is no evidence.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum NothingShown {
    #[error("it has no step and nothing to compare")]
    NoStep,
    #[error("its output columns are all empty, so nothing was compared")]
    EmptyOutputs,
}

/// Runs a scenario or, if the file's name ends in `.csv` or `.tsv`, a recorded run.
pub fn replay(machine: &Arc<Machine>, path: &Path) -> Result<Replay, RunError> {
    let text = file::read_text(path)?;
    if is_recording(path) {
        return Ok(recording::replay(machine, &text));
    }
    let mut run = scenario::run(machine, &text);
    if let Some(error) = &mut run.error
        && let Some(conflict) = Conflict::find(&text)
        && conflict.line == error.line
    {
        error.message = conflict.to_string();
    }
    let is_empty = run.trace.last() == 0 && run.trace.expectations.is_empty();
    Ok(Replay { run, nothing_shown: is_empty.then_some(NothingShown::NoStep) })
}

/// As [`replay`], for a caller that shows the run and does not judge it.
pub fn open(machine: &Arc<Machine>, path: &Path) -> Result<Played, RunError> {
    Ok(replay(machine, path)?.run)
}

/// Follows the text of a recorded run.
pub fn recorded(machine: &Arc<Machine>, text: &str) -> Played {
    recording::replay(machine, text).run
}

pub fn is_recording(path: &Path) -> bool {
    has_extension(path, "csv") || has_extension(path, "tsv")
}

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// The given files, with each folder replaced by the scenarios in it.
pub fn files(paths: &[PathBuf]) -> Result<Vec<PathBuf>, RunError> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let entries = std::fs::read_dir(path)
            .map_err(|cause| FileError::Unreadable { path: path.clone(), cause })?;
        let mut found: Vec<_> = entries
            .flatten()
            .map(|entry| entry.path())
            .filter(|it| has_extension(it, "scenario"))
            .collect();
        if found.is_empty() {
            return Err(RunError::EmptyFolder(path.clone()));
        }
        found.sort();
        files.extend(found);
    }
    Ok(files)
}

/// The name and text of each scenario in a folder.
pub fn read_all(folder: &Path) -> Result<Vec<(String, String)>, RunError> {
    let read = |path: PathBuf| {
        Ok((path.file_name().unwrap_or_default().to_string_lossy().into(), file::read_text(&path)?))
    };
    files(&[folder.into()])?.into_iter().map(read).collect()
}
