//! The least and the most that a number or a clock reaches.

use eframe::egui::{Key, Modifiers, Ui};

use crate::analysis::bounds::{Extreme, Extremes};
use crate::spec::counted;
use crate::ui::code;
use crate::ui::command::{AnalyseCommand, SimulateCommand};
use crate::ui::dialogs::formula_field::FormulaField;
use crate::ui::kit::{self, named, status};
use crate::ui::pages::Page;
use crate::ui::results::Bounded;
use crate::ui::state::View;
use crate::ui::theme::{Palette, icons, size, space};
use crate::ui::widgets::{formula, outcome, run_or_stop};

const PURPOSE: &str = "Finds the least and the most that a number reaches in any run, or the longest that a clock such as DURATION(Pump) runs, with a run that gets there.";
/// Among formula fields. A dialog's own, which may be open above this one, count from 0.
const FIELD: usize = usize::MAX;

/// The expression being typed.
#[derive(Default)]
pub struct Bounds {
    field: FormulaField,
    /// The opening of a page that the field was last filled for.
    visit: Option<u64>,
}

impl Bounds {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let state = view.state;
        let task = &state.results.bounds;
        let id = FormulaField::id(FIELD);
        // Under the dialog that has led here, the field could not keep the keys.
        let is_covered = ui.memory(|memory| memory.top_modal_layer().is_some());
        if view.has_focus && !is_covered && self.visit.replace(state.visits) != Some(state.visits) {
            self.field.replace(ui, FIELD, &state.results.bounds_of);
        }
        super::sheet(ui, view, Page::Bounds, |ui, view| {
            ui.set_max_width(ui.available_width().min(size::READING));
            let is_entered = ui.memory(|memory| memory.has_focus(id))
                && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter));
            self.field.show(ui, FIELD, "A number or a clock", state.document.machine(), None);
            ui.horizontal(|ui| {
                let is_started =
                    run_or_stop(ui, view, task.job.as_ref(), Page::Bounds, "Find its bounds");
                let text = self.field.text.trim();
                if (is_started || is_entered) && !text.is_empty() {
                    view.send(AnalyseCommand::Bounds(text.into()));
                }
            });
            if let Some(found) = outcome(ui, view, task, PURPOSE) {
                answer(ui, view, found);
            }
        });
    }
}

fn answer(ui: &mut Ui, view: &mut View, found: &Bounded) {
    let Extremes { least, most, undecided, .. } = &found.extremes;
    let palette = Palette::of(ui);
    ui.add_space(space::M);
    ui.label(formula(ui, &found.expression, view.state.document.machine()));
    let names = if found.extremes.is_time { ["shortest", "longest"] } else { ["least", "most"] };
    ui.columns_const(|[left, right]| {
        end(left, view, found, names[0], least);
        end(right, view, found, names[1], most);
    });
    for open in undecided {
        let text = format!("{} is undecided: {}", open.question, open.reason);
        ui.label(code::sentence(&text, palette.caution));
    }
}

fn end(ui: &mut Ui, view: &mut View, found: &Bounded, name: &str, end: &Extreme) {
    let palette = Palette::of(ui);
    let mut value = found.extremes.describe(end);
    if end.reached.is_some() && !found.unit.is_empty() {
        value = match value.strip_suffix(" or more") {
            Some(number) => format!("{number} {} or more", found.unit),
            None => format!("{value} {}", found.unit),
        };
    }
    kit::card(ui).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.with_layout(eframe::egui::Layout::default(), |ui| {
            ui.label(kit::capitals(ui, name));
            named(ui.label(kit::title(&value)), &format!("The {name}: {value}"));
            ui.label(match end.reached {
                None => status(icons::INFINITY, "It can go on for ever.", palette.quiet),
                _ if end.reached == end.limit => {
                    status(icons::CHECK, "Proved: no run passes this.", palette.good)
                }
                _ => status(
                    icons::QUESTION,
                    "A run may go further than the one found.",
                    palette.caution,
                ),
            });
            let label = match end.run.moves.len() {
                0 => "Show the start".into(),
                steps => format!("Replay {}", counted(steps, "step")),
            };
            if named(kit::button(ui, icons::PLAY, &label), &format!("Replay the {name}")).clicked()
            {
                let caption = Some(format!("The {name} of `{}`: {value}.", found.expression));
                view.send(SimulateCommand::Demonstrate { text: end.run.to_string(), caption });
            }
        });
    });
}
