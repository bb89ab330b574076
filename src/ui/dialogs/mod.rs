//! Modal dialogs. Each ends by sending a command, or by being dismissed.

pub mod formula_field;
mod path;
mod pattern;
mod picker;

use eframe::egui::{self, Context, Key, Modifiers, Ui};

use super::command::{Choice, Command, Purpose};
use super::edits;
use super::file_dialog::PathRequest;
use super::kit::{advice, bold, button_row, heading, status, text_box};
use super::state::View;
use super::theme::{Palette, icons, size, space};
use crate::model::references::{self, Name};
use crate::spec::Spec;

/// The one dialog that is open.
pub enum Dialog {
    Pick(picker::Picker),
    Ask { title: String, text: String, choices: Vec<Choice> },
    Path(path::PathForm),
    Rename { name: Name, typed: String, refusal: Option<String> },
    Accept { kind: &'static str, subjects: Vec<String>, reason: String },
    Pattern(Box<pattern::PatternForm>),
}

impl Dialog {
    pub fn pick(title: impl Into<String>, choices: Vec<Choice>) -> Dialog {
        Dialog::Pick(picker::Picker::new(title.into(), choices))
    }

    pub fn palette(context: &Context, spec: &Spec) -> Dialog {
        Dialog::pick("Run a command, or go to a name", picker::commands_and_names(context, spec))
    }

    pub fn ask(title: &str, text: impl Into<String>, choices: Vec<Choice>) -> Dialog {
        Dialog::Ask { title: title.into(), text: text.into(), choices }
    }

    pub fn path(request: PathRequest, purpose: Purpose) -> Dialog {
        Dialog::Path(path::PathForm::new(request, purpose))
    }

    pub fn rename(name: Name) -> Dialog {
        Dialog::Rename { name, typed: String::new(), refusal: None }
    }

    /// Says whether it is still open.
    pub fn show(&mut self, context: &Context, view: &mut View) -> bool {
        // Among choices, Enter belongs to the one that has the focus.
        let takes_enter = !matches!(self, Dialog::Ask { choices, .. } if !choices.is_empty());
        let response = modal(context).show(context, |ui| {
            ui.set_width(size::DIALOG);
            let is_entered =
                takes_enter && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter));
            self.contents(ui, view, is_entered)
        });
        // A click beside it must not answer a question unread, or throw away what was typed.
        let is_stray_click =
            !matches!(self, Dialog::Pick(_)) && response.backdrop_response.clicked();
        let is_dismissed = response.should_close() && !is_stray_click;
        let Some(command) = response.inner else { return !is_dismissed };
        view.send(command);
        false
    }

    fn contents(&mut self, ui: &mut Ui, view: &View, is_entered: bool) -> Option<Command> {
        match self {
            Dialog::Pick(picker) => picker.show(ui, is_entered),
            Dialog::Pattern(form) => form.show(ui, view, is_entered),
            Dialog::Path(form) => form.show(ui, is_entered),
            Dialog::Ask { title, text, choices } => {
                ui.label(heading(&*title));
                egui::ScrollArea::vertical()
                    .max_height(size::DIALOG_TEXT)
                    .show(ui, |ui| ui.label(text.replace('`', "")));
                if is_entered {
                    ui.close();
                }
                let index = button_row(ui, choices.iter().map(|choice| &*choice.label))?;
                Some(choices[index].command.clone())
            }
            Dialog::Accept { kind, subjects, reason } => {
                let subject = match &subjects[..] {
                    [one] => one.clone(),
                    several => format!("{} members", several.len()),
                };
                ui.label(bold(format!("Accept “{kind}” of {subject}")));
                advice(ui, "The reason is saved with the specification, and listed under Review.");
                text_box(ui, reason, "Why this is as it should be", f32::INFINITY).request_focus();
                let is_asked = button_row(ui, ["Accept"]).is_some() || is_entered;
                let model = view.state.document.machine();
                let reason = reason.trim();
                (is_asked && !reason.is_empty())
                    .then(|| edits::accept(model, kind, subjects, reason))
            }
            Dialog::Rename { name, typed, refusal } => {
                ui.label(bold(format!("Rename {} everywhere", name.text)));
                text_box(ui, typed, "New name", f32::INFINITY).request_focus();
                if let Some(text) = refusal {
                    ui.label(status(icons::X_CIRCLE, text, Palette::of(ui).bad));
                }
                if button_row(ui, ["Rename"]).is_none() && !is_entered {
                    return None;
                }
                let mut renamed = view.state.document.spec().clone();
                *refusal = references::rename(&mut renamed, name, typed.trim()).err();
                refusal.is_none().then(|| Command::replace_spec(renamed))
            }
        }
    }
}

/// Says what the window is waiting for, and gives whether the user has cancelled it. Only the
/// button does that: a click that merely raises the window must not undo a file dialog.
pub fn show_wait(context: &Context, title: &str) -> bool {
    let response = modal(context).show(context, |ui| {
        ui.set_width(size::DIALOG);
        ui.label(bold(format!("{title}…")));
        ui.button("Cancel").clicked()
    });
    response.inner
}

/// Dialogs hang from the top, so that one stays put while a list in it narrows.
fn modal(context: &Context) -> egui::Modal {
    let id = egui::Id::new("dialog");
    egui::Modal::new(id)
        .frame(egui::Frame::popup(&context.global_style()).inner_margin(space::L))
        .area(
            egui::Modal::default_area(id).anchor(egui::Align2::CENTER_TOP, [0.0, size::DIALOG_TOP]),
        )
}
