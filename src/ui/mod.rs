//! The window. Panels read state and emit commands; handlers apply them; slow work runs on workers.
//!
//! Each module imports only from the groups above its own.

// Tools that know nothing of the window's state.
mod contents;
mod file_dialog;
mod jobs;
mod pacing;
mod scenario;
mod theme;
mod time_unit;
mod tour;
mod watcher;

mod code;
mod document;
mod kit;
mod pages;
mod simulation;
mod system_fonts;

mod verifier;

mod actions;
mod layout;
mod recovery;
mod results;

// What can be asked for, and what can be read.
mod command;

mod edits;
mod state;

// Drawing.
mod widgets;

mod canvas;
mod dialogs;
mod findings;
mod grid;

// The workspaces, and the shell around them.

mod verify;
mod write;

mod panel;

mod review;
mod simulate;

mod shell;

// The whole, what changes it, and the frame.
mod workbench;

mod handlers;

mod app;

use std::path::PathBuf;

use eframe::egui;

pub use file_dialog::{FileDialog, PathAnswer, PathRequest, Wanted};
pub use workbench::{Environment, Workbench};

const APP_ID: &str = "scr-workbench";

pub fn run(file: Option<PathBuf>) -> Result<(), String> {
    let mut viewport = egui::ViewportBuilder::default()
        .with_app_id(APP_ID)
        .with_inner_size([1280.0, 720.0])
        .with_min_inner_size([900.0, 520.0]);
    if let Ok(icon) = eframe::icon_data::from_png_bytes(include_bytes!("../../assets/icon.png")) {
        viewport = viewport.with_icon(icon);
    }

    let options = eframe::NativeOptions { viewport, ..Default::default() };
    let start: eframe::AppCreator = Box::new(|creation| {
        let environment = Environment {
            recovery_folder: eframe::storage_dir(APP_ID).map(|folder| folder.join("recovery")),
            file_dialog: Some(file_dialog::native(creation)),
        };
        Ok(Box::new(Workbench::new(creation, environment, file)))
    });
    eframe::run_native("SCR Workbench", options, start).map_err(|cause| match cause {
        eframe::Error::WinitEventLoop(_) => "there is no display".into(),
        other => other.to_string(),
    })
}
