//! Carries renamings over to the scenario files in a folder.

use std::path::{Path, PathBuf};

use super::runs;
use crate::sim::scenario_text::{Renamings, renamed};
use crate::spec::file::{self, FileError};

/// The scenario files in `folder` that use an old name. Those that cannot be read are left out.
pub fn outdated_scenarios(folder: &Path, renamings: &Renamings) -> Vec<PathBuf> {
    if renamings.is_empty() {
        return Vec::new();
    }
    let mut paths = runs::files(&[folder.into()]).unwrap_or_default();
    paths.retain(|path| file::read_text(path).is_ok_and(|text| renamed(&text, renamings) != text));
    paths
}

/// Changes the names in a scenario file. In UTF-8, every other byte stays as it is.
pub fn rewrite_scenario(path: &Path, renamings: &Renamings) -> Result<(), FileError> {
    let bytes = file::read_bytes(path)?;
    let rewritten = match std::str::from_utf8(&bytes) {
        Ok(whole) => {
            let text = whole.trim_start_matches('\u{feff}');
            whole[..whole.len() - text.len()].to_string() + &renamed(text, renamings)
        }
        Err(_) => renamed(&file::read_text(path)?, renamings),
    };
    file::write_atomically(path, rewritten.as_bytes())
}
