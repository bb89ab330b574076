//! Modal dialogs. Each ends by sending a command, or by being dismissed.

mod pattern;
mod picker;

use std::path::PathBuf;

use eframe::egui::{self, Context, Key, Modifiers, Ui};

pub use pattern::add_assertion;
pub use picker::palette;

use super::command::{Command, FileCommand, Purpose};
use super::edits::Choice;
use super::state::View;
use super::theme::{Palette, icons};
use super::widgets::{advice, bold, status, text_box};
use crate::model::references::{self, Name};

pub enum Dialog {
    Pick(picker::Picker),
    Ask {
        title: String,
        text: String,
        choices: Vec<Choice>,
    },
    Path {
        purpose: Purpose,
        folder: PathBuf,
        suggested: String,
        typed: String,
        existing: Option<PathBuf>,
    },
    Rename {
        name: Name,
        typed: String,
        refusal: Option<String>,
    },
    Pattern(pattern::Form),
}

impl Dialog {
    pub fn pick(title: impl Into<String>, choices: Vec<Choice>) -> Dialog {
        Dialog::Pick(picker::Picker::new(title.into(), choices))
    }

    pub fn ask(title: &str, text: impl Into<String>, choices: Vec<Choice>) -> Dialog {
        Dialog::Ask { title: title.into(), text: text.into(), choices }
    }

    pub fn path(purpose: Purpose, folder: PathBuf, suggested: String) -> Dialog {
        Dialog::Path { purpose, folder, suggested, typed: String::new(), existing: None }
    }

    pub fn rename(name: Name) -> Dialog {
        Dialog::Rename { name, typed: String::new(), refusal: None }
    }

    /// Says whether it is still open.
    pub fn show(&mut self, context: &Context, view: &mut View) -> bool {
        // From the top, so that it stays put while a list in it narrows.
        let area = egui::Modal::default_area("dialog".into())
            .anchor(egui::Align2::CENTER_TOP, [0.0, 110.0]);
        let modal = egui::Modal::new("dialog".into()).area(area).show(context, |ui| {
            ui.set_width(500.0);
            let is_entered = !matches!(self, Dialog::Ask { choices, .. } if !choices.is_empty())
                && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter));
            self.contents(ui, view, is_entered)
        });
        let is_open = modal.inner.is_none() && !modal.should_close();
        modal.inner.into_iter().for_each(|command| view.send(command));
        is_open
    }

    fn contents(&mut self, ui: &mut Ui, view: &View, is_entered: bool) -> Option<Command> {
        match self {
            Dialog::Pick(picker) => picker.show(ui, is_entered),
            Dialog::Pattern(form) => form.show(ui, view, is_entered),
            Dialog::Ask { title, text, choices } => {
                ui.label(bold(&*title));
                egui::ScrollArea::vertical()
                    .max_height(300.0)
                    .show(ui, |ui| ui.label(text.replace('`', "")));
                if is_entered {
                    ui.close();
                }
                buttons(ui, choices.iter().map(|choice| &*choice.label))
                    .map(|index| choices[index].command.clone())
            }
            Dialog::Path { purpose, folder, suggested, typed, existing } => {
                ui.label(bold(match purpose.extension() {
                    Some(_) => "File to write",
                    None if purpose.wants_folder() => "Folder",
                    None => "File to open",
                }));
                text_box(
                    ui,
                    typed,
                    if suggested.is_empty() { "Path" } else { suggested },
                    f32::INFINITY,
                )
                .request_focus();
                advice(ui, &format!("A full path, or one from {}", folder.display()));
                let name = Some(typed.trim().trim_matches('"'))
                    .filter(|it| !it.is_empty())
                    .unwrap_or(suggested);
                let mut path = folder.join(name);
                if let Some(extension) = purpose.extension().filter(|_| path.extension().is_none())
                {
                    path.set_extension(extension);
                }
                let is_warned = existing.as_ref() == Some(&path);
                if is_warned {
                    ui.label(status(
                        icons::WARNING,
                        "That file exists. Replace it?",
                        Palette::of(ui).caution,
                    ));
                }
                let is_nowhere =
                    !purpose.wants_folder() && path.parent().is_some_and(|it| !it.is_dir());
                if is_nowhere {
                    ui.label(status(
                        icons::WARNING,
                        "There is no such folder.",
                        Palette::of(ui).caution,
                    ));
                }
                let is_clicked = buttons(ui, [if is_warned { "Replace" } else { "OK" }]).is_some();
                if name.is_empty() || is_nowhere || !(is_clicked || is_entered && !is_warned) {
                    return None;
                }
                *existing = (purpose.extension().is_some() && path.exists() && !is_warned)
                    .then(|| path.clone());
                existing.is_none().then(|| FileCommand::UsePath(purpose.clone(), path).into())
            }
            Dialog::Rename { name, typed, refusal } => {
                ui.label(bold(format!("Rename {} everywhere", name.text)));
                text_box(ui, typed, "New name", f32::INFINITY).request_focus();
                refusal.iter().for_each(|text| {
                    _ = ui.label(status(icons::X_CIRCLE, text, Palette::of(ui).bad))
                });
                buttons(ui, ["Rename"]).or(is_entered.then_some(0))?;
                let mut renamed = view.state.document.spec().clone();
                *refusal = references::rename(&mut renamed, name, typed.trim()).err();
                refusal.is_none().then(|| {
                    Command::edit(move |spec| {
                        *spec = renamed.clone();
                        None
                    })
                })
            }
        }
    }
}

/// Gives which was clicked. The last button, which is added here, closes the dialog.
fn buttons<'a>(ui: &mut Ui, labels: impl IntoIterator<Item = &'a str>) -> Option<usize> {
    ui.add_space(6.0);
    let row = ui.horizontal(|ui| {
        let clicks: Vec<_> = labels.into_iter().map(|label| ui.button(label).clicked()).collect();
        if ui.button(if clicks.is_empty() { "Close" } else { "Cancel" }).clicked() {
            ui.close();
        }
        clicks.iter().position(|is_clicked| *is_clicked)
    });
    row.inner
}
