//! A field that takes a formula, with colours and completion.

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{self, Id, Key, Label, Modifiers, Sense, TextBuffer, TextEdit, Ui};

use crate::model::{Completion, Model, Problem};
use crate::ui::code;
use crate::ui::kit::{hinted, named};
use crate::ui::theme::{Palette, size, space};
use crate::ui::widgets::formula;

/// As many as fit on the line under the field.
const MOST_CHOICES: usize = 5;

/// What has been typed, and how it could go on.
#[derive(Default)]
pub struct FormulaField {
    pub text: String,
    completion: Completion,
}

impl FormulaField {
    /// `position` counts the dialog's fields.
    pub fn id(position: usize) -> Id {
        Id::new(("formula field", position))
    }

    /// The line under it has the completions, of which Tab takes the first, or else the problem.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        position: usize,
        hint: &str,
        model: &Model,
        problem: Option<&Problem>,
    ) {
        let id = FormulaField::id(position);
        let takes_tab = ui.memory(|memory| memory.has_focus(id))
            && !self.completion.choices.is_empty()
            && !self.completion.typed.range().is_empty();
        if takes_tab && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Tab)) {
            ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
            self.accept(ui, id, 0);
        }
        let mut layouter = |ui: &Ui, text: &dyn TextBuffer, _| {
            ui.painter().layout_job(formula(ui, text.as_str(), model))
        };
        let field = TextEdit::singleline(&mut self.text).id(id).layouter(&mut layouter);
        if hinted(ui, field.desired_width(f32::INFINITY), hint).changed() {
            self.complete(ui, id, model);
        }
        ui.horizontal(|ui| {
            ui.set_min_height(size::CONTROL);
            ui.spacing_mut().item_spacing.x = space::M;
            let mut clicked = None;
            for (index, choice) in self.completion.choices.iter().enumerate() {
                let label = Label::new(formula(ui, choice, model)).sense(Sense::CLICK).truncate();
                if named(ui.add(label), &format!("Complete {choice}")).clicked() {
                    clicked = Some(index);
                }
            }
            let has_focus = ui.memory(|memory| memory.focused().is_none_or(|it| it == id));
            if let Some(index) = clicked {
                self.accept(ui, id, index);
            } else if !has_focus && !ui.input(|input| input.pointer.any_down()) {
                self.completion = Completion::default();
            }
            if let Some(problem) = problem
                && self.completion.choices.is_empty()
                && !self.text.trim().is_empty()
            {
                let colour = if has_focus { Palette::of(ui).quiet } else { Palette::of(ui).bad };
                ui.add(Label::new(code::sentence(&problem.to_string(), colour)).truncate());
            }
        });
    }

    /// Gives it another text, all selected, and the keys.
    pub fn replace(&mut self, ui: &Ui, position: usize, text: &str) {
        *self = FormulaField { text: text.into(), ..FormulaField::default() };
        let all = CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()));
        focus(ui, FormulaField::id(position), all);
    }

    fn complete(&mut self, ui: &Ui, id: Id, model: &Model) {
        let range = TextEdit::load_state(ui.ctx(), id).and_then(|it| it.cursor.char_range());
        let cursor = range.and_then(|it| self.text.char_indices().nth(it.primary.index.0));
        let cursor = cursor.map_or(self.text.len(), |(byte, _)| byte);
        self.completion = model.complete_formula(&self.text, cursor);
        let Completion { typed, choices } = &mut self.completion;
        let is_whole = choices.iter().any(|choice| choice == typed.of(&self.text));
        choices.truncate(if is_whole { 0 } else { MOST_CHOICES });
    }

    fn accept(&mut self, ui: &Ui, id: Id, index: usize) {
        let Completion { typed, choices } = std::mem::take(&mut self.completion);
        self.text.replace_range(typed.range(), &choices[index]);
        let end = self.text[..typed.range().start + choices[index].len()].chars().count();
        focus(ui, id, CCursorRange::one(CCursor::new(end)));
    }
}

fn focus(ui: &Ui, id: Id, selection: CCursorRange) {
    let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
    state.cursor.set_char_range(Some(selection));
    state.store(ui.ctx(), id);
    ui.memory_mut(|memory| memory.request_focus(id));
}
