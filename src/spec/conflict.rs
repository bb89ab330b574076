//! The markers that version control leaves in a file that it could not merge.

/// A merge conflict, by the line, from 1, of its first marker.
#[derive(Debug, thiserror::Error)]
#[error("this is an unresolved merge conflict; keep one side and remove the markers")]
pub struct Conflict {
    pub line: usize,
}

impl Conflict {
    pub fn find(text: &str) -> Option<Conflict> {
        let is_marker = |line: &str| line.starts_with("<<<<<<<") || line.starts_with(">>>>>>> ");
        text.lines().position(is_marker).map(|index| Conflict { line: index + 1 })
    }
}
