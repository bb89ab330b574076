//! Asks for a path by typing, for desktops without a file dialog and for those who prefer it.

use std::path::PathBuf;

use eframe::egui::Ui;

use crate::ui::command::{Command, FileCommand, Purpose};
use crate::ui::file_dialog::{PathRequest, Wanted};
use crate::ui::kit::{advice, bold, button_row, status, text_box};
use crate::ui::theme::{Palette, icons};

/// The path typed so far, and what it is for.
pub struct PathForm {
    request: PathRequest,
    purpose: Purpose,
    typed: String,
    /// A file that the user has been told exists.
    existing: Option<PathBuf>,
}

impl PathForm {
    pub fn new(request: PathRequest, purpose: Purpose) -> PathForm {
        PathForm { request, purpose, typed: String::new(), existing: None }
    }

    pub fn show(&mut self, ui: &mut Ui, is_entered: bool) -> Option<Command> {
        let (title, suggested) = match (&self.request.wanted, &self.purpose) {
            (Wanted::FileToWrite(name), Purpose::SaveScenario(..)) => {
                ("Save the scenario as", &**name)
            }
            (Wanted::FileToWrite(name), _) => ("File to write", &**name),
            (Wanted::FileToOpen, _) => ("File to open", ""),
            (Wanted::Folder, _) => ("Folder", ""),
        };
        ui.label(bold(title));
        let hint = if suggested.is_empty() { "Path" } else { suggested };
        text_box(ui, &mut self.typed, hint, f32::INFINITY).request_focus();
        advice(ui, &format!("A full path, or one from {}", self.request.folder.display()));

        let typed = self.typed.trim().trim_matches('"');
        let name = if typed.is_empty() { suggested } else { typed };
        let path = self.purpose.complete(&self.request.folder.join(name));
        let is_warned = self.existing.as_ref() == Some(&path);
        let is_nowhere =
            !self.purpose.wants_folder() && path.parent().is_some_and(|it| !it.is_dir());
        let caution = Palette::of(ui).caution;
        if is_warned {
            ui.label(status(icons::WARNING, "That file exists. Replace it?", caution));
        }
        if is_nowhere {
            ui.label(status(icons::WARNING, "There is no such folder.", caution));
        }
        let is_clicked = button_row(ui, [if is_warned { "Replace" } else { "OK" }]).is_some();
        // A second Enter is too easily pressed to stand for "replace".
        let is_confirmed = is_clicked || is_entered && !is_warned;
        if name.is_empty() || is_nowhere || !is_confirmed {
            return None;
        }
        if self.purpose.extension().is_some() && path.exists() && !is_warned {
            self.existing = Some(path);
            return None;
        }
        Some(FileCommand::UsePath(self.purpose.clone(), path).into())
    }
}
