//! What always holds in each mode.

use eframe::egui::Ui;

use crate::analysis::invariants::Invariant;
use crate::spec::{StatementKind, counted};
use crate::ui::command::{AnalyseCommand, Command};
use crate::ui::edits::add_assertion;
use crate::ui::kit::{self, Column, Records, named, one_line};
use crate::ui::pages::Page;
use crate::ui::state::View;
use crate::ui::theme::{icons, size};
use crate::ui::widgets::{formula, outcome, run_or_stop};

const COLUMNS: [Column; 4] = [
    Column::fixed("Mode class", size::NAME_COLUMN),
    Column::fixed("Mode", size::WORD_COLUMN),
    Column::rest("What always holds there"),
    Column::fixed("", size::NUMBER_COLUMN),
];
const PURPOSE: &str = "Finds what always holds in each mode, and proves it. An invariant that surprises you points to a mistake, and one that you rely on is worth asserting.";

/// How the invariants are being looked at.
#[derive(Default)]
pub struct Invariants {
    records: Records,
}

impl Invariants {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let results = &view.state.results;
        let task = &results.invariants;
        let model = view.state.document.machine();
        let proved = task.value().map_or(&[][..], |found| &found.proved);
        let key = (results.generation, proved.len());
        let all = || (0..proved.len()).collect();
        self.records.arrange(key, &COLUMNS, all, |row, column| text(&proved[row], column).into());
        if let Some(row) = self.records.selected() {
            super::details(ui, |ui| {
                ui.label(kit::heading(format!("In {}", proved[row].mode)));
                ui.label(formula(ui, &proved[row].formula(), model));
                let keep = kit::button(ui, icons::PLUS, "Keep as an assertion");
                view.send_if(keep.clicked(), assert(&proved[row]));
            });
        }
        super::sheet(ui, view, Page::Invariants, |ui, view| {
            ui.horizontal_wrapped(|ui| {
                let job = task.job.as_ref();
                let is_started = run_or_stop(ui, view, job, Page::Invariants, "Find invariants");
                view.send_if(is_started, AnalyseCommand::Invariants);
                self.records.filter_box(ui);
            });
            let Some(found) = outcome(ui, view, task, PURPOSE) else { return };
            let open = found.undecided.len();
            ui.weak(format!("{} proved, {open} undecided", counted(proved.len(), "invariant")));
            self.records.show(ui, &COLUMNS, super::has_keys(ui, view), |ui, row, column| {
                let invariant = &proved[row];
                if column == 2 {
                    kit::wrapped(ui, formula(ui, text(invariant, column), model));
                } else if column < 2 {
                    one_line(ui, formula(ui, text(invariant, column), model));
                } else {
                    let name = format!("Assert {}", invariant.formula());
                    view.send_if(
                        named(kit::link(ui, "Assert"), &name).clicked(),
                        assert(invariant),
                    );
                }
            });
        });
    }
}

fn text(invariant: &Invariant, column: usize) -> &str {
    [&*invariant.mode_class, &invariant.mode, &invariant.condition, ""][column]
}

fn assert(invariant: &Invariant) -> Command {
    add_assertion(format!("aIn{}", invariant.mode), StatementKind::Invariant, invariant.formula())
}
