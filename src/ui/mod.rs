//! The window. Panels read state and emit commands; handlers apply them; analyses run on workers.

mod actions;
mod app;
mod canvas;
mod code;
mod command;
mod dialogs;
mod document;
mod edits;
mod grid;
mod handlers;
mod jobs;
mod menu;
mod pacing;
mod panels;
mod recovery;
mod results;
mod simulation;
mod state;
mod tabs;
mod theme;
mod widgets;

use std::path::PathBuf;

use eframe::egui;

pub use app::{Environment, Workbench};

const APP_ID: &str = "scr-workbench";

pub fn run(file: Option<PathBuf>) -> Result<(), String> {
    let mut viewport = egui::ViewportBuilder::default()
        .with_app_id(APP_ID)
        .with_inner_size([1280.0, 720.0])
        .with_min_inner_size([760.0, 480.0]);
    if let Ok(icon) = eframe::icon_data::from_png_bytes(include_bytes!("../../assets/icon.png")) {
        viewport = viewport.with_icon(icon);
    }
    let environment = Environment {
        recovery_folder: eframe::storage_dir(APP_ID).map(|folder| folder.join("recovery")),
        has_file_dialogs: true,
    };
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    let start: eframe::AppCreator =
        Box::new(|context| Ok(Box::new(Workbench::new(context, environment, file))));
    eframe::run_native("SCR Workbench", options, start).map_err(|cause| match cause {
        eframe::Error::WinitEventLoop(_) => "there is no display".into(),
        other => other.to_string(),
    })
}
