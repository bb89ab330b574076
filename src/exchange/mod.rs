//! Other formats: exports, imports and the review document.

mod delimited;
pub mod runs;
