//! A scenario as a document: its text, its file, and whether it holds unsaved work.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};

/// Tells one scenario from the others for as long as the program runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScenarioId(u64);

impl Default for ScenarioId {
    /// One that has not been used.
    fn default() -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        ScenarioId(MADE.fetch_add(1, Ordering::Relaxed))
    }
}

/// The text of a scenario, as it was typed, read or stepped.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scenario {
    #[serde(skip)]
    pub id: ScenarioId,
    pub text: String,
    pub file: Option<ScenarioFile>,
    /// Whether the user has typed into it or given it an expectation since it was saved. A run that was only stepped
    /// through or replayed is nobody's work, and is not asked about.
    pub is_written: bool,
}

/// Where a scenario is kept.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ScenarioFile {
    pub path: PathBuf,
    /// What it held when it was last read or written.
    pub text: String,
}

impl Scenario {
    pub fn of_run(text: String) -> Scenario {
        Scenario { text, ..Scenario::default() }
    }

    pub fn is_document(&self) -> bool {
        self.file.is_some() || self.is_written
    }

    pub fn has_unsaved_work(&self) -> bool {
        match &self.file {
            Some(file) => file.text != self.text,
            None => self.is_written && !self.text.trim().is_empty(),
        }
    }

    /// Whether its file would gain steps that may only have been tried out.
    pub fn is_only_stepped(&self) -> bool {
        let has_more = |file: &ScenarioFile| self.text.lines().count() > file.text.lines().count();
        !self.is_written && self.file.as_ref().is_some_and(has_more)
    }

    pub fn path(&self) -> Option<&PathBuf> {
        self.file.as_ref().map(|file| &file.path)
    }

    pub fn title(&self) -> String {
        match self.path().and_then(|path| path.file_name()) {
            Some(name) => name.to_string_lossy().into(),
            None => "Untitled scenario".into(),
        }
    }
}
