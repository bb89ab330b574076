//! The command line and the file formats, used as a user or a script would use them.

mod appearance;
mod bad_input;
mod commands;
mod conformance;
mod documents;
mod families;
mod format_2;
mod generated;
mod manual;
mod merging;
mod overwriting;
mod peers;
mod recorded_runs;
mod report;
mod saved;
mod saving;
mod snapshots;
mod support;
mod verdicts;
mod workbooks;
