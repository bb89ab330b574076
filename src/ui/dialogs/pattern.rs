//! Writes an assertion from a sentence with blanks.

use eframe::egui::{Label, ScrollArea, Ui};

use super::formula_field::FormulaField;
use crate::analysis::patterns::{Blank, Filling, PATTERNS};
use crate::model::Model;
use crate::ui::code;
use crate::ui::command::Command;
use crate::ui::edits::{add_assertion, push_assertion};
use crate::ui::kit::{NavigationRow, advice, button_row, caption, heading, text_box};
use crate::ui::state::View;
use crate::ui::theme::{Palette, size, space};
use crate::ui::widgets::formula;

/// The pattern chosen, and what has been filled in.
#[derive(Default)]
pub struct PatternForm {
    pattern: usize,
    /// Those of the blanks that take a formula, in order, so that they outlast a change of pattern.
    formulas: [FormulaField; 3],
    time: FormulaField,
    name: String,
    fillings: Vec<Filling>,
    /// The pattern, the name and the texts that `fillings` are for.
    filled: Option<(usize, String, Vec<String>)>,
    refusal: Option<String>,
}

impl PatternForm {
    pub fn show(&mut self, ui: &mut Ui, view: &View, is_entered: bool) -> Option<Command> {
        ui.set_width(size::WIDE_DIALOG);
        ui.label(heading("New assertion"));
        let is_added = ui.horizontal_top(|ui| {
            let height = ui.ctx().content_rect().height() - 2.0 * size::DIALOG_TOP;
            let list = ScrollArea::vertical().max_height(height).min_scrolled_height(height);
            ui.vertical(|ui| list.show(ui, |ui| self.choices(ui)));
            ui.add_space(space::S);
            ui.vertical(|ui| {
                self.sentence(ui, view.state.document.machine());
                button_row(ui, ["Add"]).is_some()
            })
            .inner
        });
        if !is_added.inner && !is_entered {
            return None;
        }
        self.add(view)
    }

    fn choices(&mut self, ui: &mut Ui) {
        ui.set_width(size::NARROWEST_PANEL);
        ui.spacing_mut().item_spacing.y = 0.0;
        for (is_timed, title) in [(false, "At any time"), (true, "With a time")] {
            caption(ui, title);
            ui.add_space(space::XS);
            for (index, pattern) in PATTERNS.iter().enumerate() {
                let row = NavigationRow {
                    name: pattern.title.into(),
                    is_selected: index == self.pattern,
                    ..NavigationRow::new(pattern.title)
                };
                if pattern.is_timed() == is_timed && row.show(ui).clicked() {
                    self.pattern = index;
                    ui.memory_mut(|memory| memory.request_focus(FormulaField::id(0)));
                }
            }
        }
    }

    fn sentence(&mut self, ui: &mut Ui, model: &Model) {
        let palette = Palette::of(ui);
        let pattern = &PATTERNS[self.pattern];
        ui.add_space(space::M);
        if ui.memory(|memory| memory.focused().is_none()) && !ui.input(|it| it.pointer.any_down()) {
            ui.memory_mut(|memory| memory.request_focus(FormulaField::id(0)));
        }
        let mut formulas = 0;
        let mut texts = Vec::new();
        for (index, (words, blank)) in pattern.blanks.iter().enumerate() {
            ui.label(*words);
            let field = if *blank == Blank::Time {
                &mut self.time
            } else {
                formulas += 1;
                &mut self.formulas[formulas - 1]
            };
            let problem = self.fillings.get(index).and_then(|it| it.problem.as_ref());
            field.show(ui, index, &hint(*blank, model), model, problem);
            texts.push(field.text.clone());
        }
        ui.label("Its name");
        text_box(ui, &mut self.name, "Such as Safe, or Safe[p: Pump] for a family", f32::INFINITY);

        let wanted = (self.pattern, self.name.clone(), texts);
        if self.filled.as_ref() != Some(&wanted) {
            self.fillings = pattern.fill(model, &self.name, &wanted.2);
            self.filled = Some(wanted);
            self.refusal = None;
            ui.ctx().request_repaint();
        }
        caption(ui, pattern.kind.name());
        ui.add(Label::new(formula(ui, &pattern.formula(&self.fillings), model)).wrap());
        advice(ui, pattern.remark);
        if let Some(refusal) = &self.refusal {
            ui.add(Label::new(code::sentence(refusal, palette.bad)).wrap());
        }
    }

    fn add(&mut self, view: &View) -> Option<Command> {
        let pattern = &PATTERNS[self.pattern];
        let mut blanks = pattern.blanks.iter().zip(&self.fillings);
        self.refusal = blanks.find_map(|((words, _), it)| {
            Some(format!("after “{words}”: {}", it.problem.as_ref()?))
        });
        if self.refusal.is_some() {
            return None;
        }
        let text = pattern.formula(&self.fillings);
        let name = Some(self.name.trim()).filter(|name| !name.is_empty()).unwrap_or("aNew");
        let mut trial = view.state.document.spec().clone();
        let added = push_assertion(&mut trial, name, pattern.kind, &text).entry();
        let findings = Model::new(&trial).findings;
        let error = findings.iter().find(|it| it.place.entry() == added && it.stops_running());
        self.refusal = error.map(|finding| finding.problem.to_string());
        self.refusal.is_none().then(|| add_assertion(name.into(), pattern.kind, text))
    }
}

fn hint(blank: Blank, model: &Model) -> String {
    match (blank, model.spec.header().time_unit.trim()) {
        (Blank::Condition, _) => "A condition".into(),
        (Blank::Event, _) => "An event, or a condition that becomes true".into(),
        (Blank::Either, _) => "A condition or an event".into(),
        (Blank::Time, "") => "A time, once the overview gives its unit".into(),
        (Blank::Time, unit) => format!("A time, in {unit}"),
    }
}
