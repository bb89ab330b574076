//! Where a text or a name occurs.

use eframe::egui::Ui;

use crate::model::references::{self, Name};
use crate::spec::{Place, counted};
use crate::ui::command::Command;
use crate::ui::kit::{advice, list, text_box, was_entered};
use crate::ui::state::View;
use crate::ui::widgets::{formula, place_link};

/// What is sought, and where it was found.
#[derive(Default)]
pub struct Search {
    pub wants_focus: bool,
    typed: String,
    found: Vec<Place>,
    found_for: (String, Option<Name>, u64),
}

impl Search {
    pub fn tools(&mut self, ui: &mut Ui, view: &mut View) {
        let field =
            text_box(ui, &mut self.typed, "Search every cell", crate::ui::theme::size::FIELD);
        if std::mem::take(&mut self.wants_focus) {
            field.request_focus();
        }
        view.send_if(field.changed(), Command::FindUses(None));
        if was_entered(&field)
            && let Some(first) = self.found.first()
        {
            view.send(Command::Reveal(*first));
        }
        let spec = view.state.document.spec();
        let name = &view.state.uses_of;
        let key = (
            self.typed.trim().to_lowercase(),
            name.clone(),
            view.state.document.history.revision(),
        );
        if key != self.found_for {
            let texts = spec.all_entries().flat_map(|(id, entry)| {
                entry.parts().into_iter().map(move |part| (id.at(part), entry.text(part)))
            });
            self.found = match name {
                Some(name) => {
                    references::uses(spec, name).into_iter().map(|found| found.place).collect()
                }
                None if key.0.is_empty() => Vec::new(),
                None => texts
                    .filter(|(_, text)| text.to_lowercase().contains(&key.0))
                    .map(|(place, _)| place)
                    .collect(),
            };
            self.found.dedup();
            self.found_for = key;
        }
        ui.weak(
            counted(self.found.len(), "cell")
                + &name.as_ref().map_or_else(String::new, |name| format!(" with {}", name.text)),
        );
    }

    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        if self.found.is_empty() {
            return advice(ui, "Type to search, or press Shift+F12 on a name to list its uses.");
        }
        let document = &view.state.document;
        list(ui, &[("Where", 320.0), ("Text", 0.0)], self.found.len(), |ui, row, column| {
            match column {
                0 => place_link(ui, view, self.found[row]),
                _ => {
                    let text = document.spec().text(self.found[row]).replace('\n', " ");
                    ui.label(formula(ui, &text, document.machine()));
                }
            }
        });
    }
}
