//! The window, driven by clicks and keys. These tests need no display.

mod analyses;
mod bounds;
mod editing;
mod families;
mod files;
mod findings;
mod first_minutes;
mod folder;
mod graph;
mod layers;
mod mouse;
mod panel;
mod pasting;
#[cfg(target_os = "linux")]
mod pictures;
mod playing;
mod reloading;
#[cfg(target_os = "linux")]
mod renderer;
mod samples;
mod scenarios;
mod simulating;
mod status;
mod tutorial;
mod user;
mod verifying;
mod waiting;
mod workspaces;
mod writing;
