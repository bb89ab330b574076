//! The command line and the file formats, used as a user or a script would use them.

mod appearance;
mod bad_input;
mod certificates;
mod commands;
mod conformance;
mod documents;
mod families;
mod format_2;
mod generated;
#[path = "../core/generator.rs"]
mod generator;
#[path = "../core/generator_2.rs"]
mod generator_2;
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
