//! What always holds in each mode.

use eframe::egui::{Label, Ui};

use crate::spec::{StatementKind, counted};
use crate::ui::command::AnalyseCommand;
use crate::ui::edits::add_assertion;
use crate::ui::kit::{flowing_rows, icon_button};
use crate::ui::pages::Page;
use crate::ui::state::View;
use crate::ui::theme::icons;
use crate::ui::widgets::{formula, outcome, run_or_stop};

pub fn show(ui: &mut Ui, view: &mut View) {
    let task = &view.state.results.invariants;
    let model = view.state.document.machine();
    let is_started = ui
        .horizontal(|ui| {
            run_or_stop(ui, view, task.job.as_ref(), Page::Invariants, "Find invariants")
        })
        .inner;
    view.send_if(is_started, AnalyseCommand::Invariants);
    let Some(found) = outcome(
        ui,
        view,
        task,
        "Finds what always holds in each mode. Each invariant is proved before it is shown.",
    ) else {
        return;
    };
    ui.label(format!(
        "{} proved, {} undecided. Click + to keep one as an assertion.",
        counted(found.proved.len(), "invariant"),
        found.undecided.len()
    ));
    flowing_rows(ui, found.proved.len(), |ui, row| {
        let mode = &found.proved[row].mode;
        let text = found.proved[row].formula();
        ui.horizontal_top(|ui| {
            if icon_button(ui, icons::PLUS, &format!("Assert {text}")).clicked() {
                view.send(add_assertion(
                    format!("aIn{mode}"),
                    StatementKind::Invariant,
                    text.clone(),
                ));
            }
            ui.add(Label::new(formula(ui, &text, model)).wrap());
        });
    });
}
