//! A list that narrows as one types: the command palette, quick fixes and new tables.

use eframe::egui::{self, Context, Key, Modifiers, Ui};

use crate::spec::Spec;
use crate::ui::actions::Action;
use crate::ui::command::{Choice, Command};
use crate::ui::kit::{advice, bold, named, text_box};

const MOST_SHOWN: usize = 12;

/// The choices, and the text that narrows them.
pub struct Picker {
    title: String,
    choices: Vec<Choice>,
    typed: String,
    /// The choices that match, the best first.
    matching: Vec<usize>,
    selected: usize,
}

pub fn commands_and_names(context: &Context, spec: &Spec) -> Vec<Choice> {
    let keys = |action: Action| {
        action.shortcut().map(|it| context.format_shortcut(&it)).unwrap_or_default()
    };
    let actions = Action::all()
        .map(|action| Choice { detail: keys(action), ..Choice::new(action.title(), action) });
    let entries = spec.all_entries().map(|(id, entry)| Choice {
        detail: id.section.noun().into(),
        ..Choice::new(&entry.name, Command::Reveal(id.name()))
    });
    actions.chain(entries).collect()
}

impl Picker {
    pub fn new(title: String, choices: Vec<Choice>) -> Picker {
        Picker {
            title,
            matching: (0..choices.len()).collect(),
            choices,
            typed: String::new(),
            selected: 0,
        }
    }

    pub fn show(&mut self, ui: &mut Ui, is_entered: bool) -> Option<Command> {
        let [up, down] = [Key::ArrowUp, Key::ArrowDown]
            .map(|key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)));
        ui.label(bold(&self.title));
        let filter = text_box(ui, &mut self.typed, "Type to narrow the list", f32::INFINITY);
        filter.request_focus();
        if filter.changed() {
            let wanted = self.typed.to_lowercase();
            let text = |index: &usize| {
                format!("{} {}", self.choices[*index].label, self.choices[*index].detail)
                    .to_lowercase()
            };
            self.matching = (0..self.choices.len())
                .filter(|index| wanted.split_whitespace().all(|word| text(index).contains(word)))
                .collect();
            self.matching.sort_by_cached_key(|index| {
                (!text(index).starts_with(&wanted), self.choices[*index].label.len())
            });
            self.selected = 0;
        }
        self.selected =
            (self.selected + down).saturating_sub(up).min(self.matching.len().saturating_sub(1));
        let mut picked = is_entered.then_some(self.selected);
        for (position, index) in self
            .matching
            .iter()
            .enumerate()
            .skip((self.selected + 1).saturating_sub(MOST_SHOWN))
            .take(MOST_SHOWN)
        {
            let choice = &self.choices[*index];
            let row = egui::Button::selectable(position == self.selected, &choice.label)
                .shortcut_text(&choice.detail)
                .truncate();
            let row = ui.add(row.min_size([ui.available_width(), 0.0].into()));
            if named(row, &choice.label).clicked() {
                picked = Some(position);
            }
        }
        if self.matching.is_empty() {
            advice(ui, "Nothing matches.");
        }
        Some(self.choices[*self.matching.get(picked?)?].command.clone())
    }
}
