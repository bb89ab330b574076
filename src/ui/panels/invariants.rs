//! What always holds in each mode.

use eframe::egui::Ui;

use crate::spec::{StatementKind, counted};
use crate::ui::command::AnalyseCommand;
use crate::ui::dialogs::add_assertion;
use crate::ui::state::View;
use crate::ui::tabs::Tab;
use crate::ui::theme::icons;
use crate::ui::widgets::{formula, icon_button, list, outcome, run_or_stop};

pub fn show(ui: &mut Ui, view: &mut View) {
    let (task, model) = (&view.state.results.invariants, view.state.document.machine());
    let is_started = ui
        .horizontal(|ui| {
            run_or_stop(ui, view, task.job.as_ref(), Tab::Invariants, "Find invariants")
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
        "{} proved, {} undecided",
        counted(found.proved.len(), "invariant"),
        found.undecided
    ));
    list(ui, &[("Keep", 36.0), ("Invariant", 0.0)], found.proved.len(), |ui, row, column| {
        let invariant = &found.proved[row];
        if column == 1 {
            ui.label(formula(ui, &invariant.formula(), model));
        } else if icon_button(ui, icons::PLUS, &format!("Assert {}", invariant.formula())).clicked()
        {
            view.send(add_assertion(
                format!("aIn{}", invariant.mode),
                StatementKind::Invariant,
                invariant.formula(),
            ));
        }
    });
}
