//! The window, driven by clicks and keys. These tests need no display.

mod analyses;
mod editing;
mod files;
mod folder;
mod graph;
mod samples;
mod simulating;
mod tutorial;
mod user;
mod verifying;
