//! Workbooks: a sheet for each dictionary and each table.
//!
//! An import reads each sheet into a `Grid` of text, as it shows on screen, and then finds the
//! dictionary or table in that grid. Nothing is guessed: what is unclear is reported by cell.

pub mod any_mode;
mod appearance;
mod dictionary;
mod grid;
mod headings;
mod import;
mod merge;
mod package;
mod sheet;
mod table;
mod write;
mod xlsx;

pub use import::{Import, import};
pub use merge::inherit_comments;
pub use write::write;
pub use xlsx::is_export;

const HEADER_SHEET: &str = "Specification";
/// Labels the row of values. It cannot be taken for a mode.
const VALUES_LABEL: &str = "Value =";
/// Heads a column that says how many cells a row has, where its empty cells leave that open.
const LENGTH_HEADING: &str = "Length";
