//! SCR Workbench: an editor, simulator and verifier for requirements written as SCR tables.
//!
//! Each module imports only from those listed above it; `docs/architecture.md` says why.

pub mod work;

pub mod spec;

pub mod syntax;

pub mod model;

pub mod sim;

pub mod system;

pub mod circuit;

pub mod engines;

pub mod analysis;

pub mod exchange;

pub mod samples;

#[cfg(feature = "gui")]
pub mod ui;

pub mod cli;
