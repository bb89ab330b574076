//! Writes an assertion from a sentence with blanks.

use eframe::egui::Ui;

use crate::model::Model;
use crate::spec::StatementKind;
use crate::ui::code;
use crate::ui::command::Command;
use crate::ui::edits::{add_assertion, push_assertion};
use crate::ui::kit::{bold, button_row, text_box};
use crate::ui::state::View;
use crate::ui::theme::Palette;
use crate::ui::widgets::formula;

/// A sentence with blanks, and the assertion that it stands for.
struct Pattern {
    title: &'static str,
    /// The words before each blank.
    prompts: &'static [&'static str],
    kind: StatementKind,
    /// The formula, with a numbered hole for each blank.
    template: &'static str,
}

const PATTERNS: [Pattern; 7] = [
    Pattern {
        title: "Never",
        prompts: &["It is never so that"],
        kind: StatementKind::Invariant,
        template: "NOT ({0})",
    },
    Pattern {
        title: "Always",
        prompts: &["It is always so that"],
        kind: StatementKind::Invariant,
        template: "{0}",
    },
    Pattern {
        title: "Only when",
        prompts: &["This holds", "only when"],
        kind: StatementKind::Invariant,
        template: "({0}) => ({1})",
    },
    Pattern {
        title: "Responds",
        prompts: &["Whenever", "then sooner or later"],
        kind: StatementKind::Response,
        template: "{0} LEADS TO {1}",
    },
    Pattern {
        title: "Responds within a time",
        prompts: &["While", "it comes about that", "within"],
        kind: StatementKind::Invariant,
        template: "DURATION(({0}) AND NOT ({1})) <= {2}",
    },
    Pattern {
        title: "Can reach",
        prompts: &["Some run reaches"],
        kind: StatementKind::Reachable,
        template: "{0}",
    },
    Pattern {
        title: "Can always return to",
        prompts: &["From any state there is a way to"],
        kind: StatementKind::Recoverable,
        template: "{0}",
    },
];

/// The pattern chosen, and what has been filled in.
#[derive(Default)]
pub struct PatternForm {
    pattern: usize,
    blanks: [String; 3],
    name: String,
    refusal: Option<String>,
}

impl PatternForm {
    pub fn show(&mut self, ui: &mut Ui, view: &View, is_entered: bool) -> Option<Command> {
        ui.label(bold("New assertion"));
        ui.horizontal_wrapped(|ui| {
            for (index, it) in PATTERNS.iter().enumerate() {
                ui.selectable_value(&mut self.pattern, index, it.title);
            }
        });
        let Pattern { prompts, kind, template, .. } = PATTERNS[self.pattern];
        let mut text = template.to_string();
        for (index, words) in prompts.iter().enumerate() {
            let unit = view.state.document.spec().header().time_unit.trim();
            let has_unit = index == 2 && !unit.is_empty();
            ui.label(if has_unit { format!("{words}, in {unit}") } else { words.to_string() });
            let blank = text_box(
                ui,
                &mut self.blanks[index],
                ["First condition", "Second condition", "Time"][index],
                f32::INFINITY,
            );
            if ui.memory(|memory| memory.focused().is_none()) {
                blank.request_focus();
            }
            text = text.replace(&format!("{{{index}}}"), self.blanks[index].trim());
        }
        ui.label("Its name");
        text_box(ui, &mut self.name, "Assertion name", f32::INFINITY);
        ui.label(formula(ui, &text, view.state.document.machine()));
        if let Some(refusal) = &self.refusal {
            ui.label(code::sentence(refusal, Palette::of(ui).bad));
        }
        if button_row(ui, ["Add"]).is_none() && !is_entered {
            return None;
        }
        let name = Some(self.name.trim()).filter(|name| !name.is_empty()).unwrap_or("aNew");
        let mut trial = view.state.document.spec().clone();
        let added = push_assertion(&mut trial, name, kind, &text).entry();
        let findings = Model::new(&trial).findings;
        let error = findings.iter().find(|it| it.place.entry() == added && it.stops_running());
        self.refusal = error.map(|finding| finding.problem.to_string());
        self.refusal.is_none().then(|| add_assertion(name.into(), kind, text))
    }
}
