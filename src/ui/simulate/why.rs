//! Explains a value, a violation or a change that did not happen, as causes that open in turn.

use eframe::egui::{self, Ui, collapsing_header::CollapsingState};

use crate::sim::Trace;
use crate::sim::explain::Moment;
use crate::spec::Field;
use crate::ui::code::{Mark, coloured};
use crate::ui::command::{Command, SimulateCommand};
use crate::ui::kit::{advice, bold, chip, icon_button, named};
use crate::ui::simulation::Explanation;
use crate::ui::state::View;
use crate::ui::theme::{Palette, icons};
use crate::ui::widgets::{formula, place_link};

pub fn show(ui: &mut Ui, view: &mut View, trace: &Trace, explanation: Explanation) {
    let model = trace.machine();
    let title = match explanation {
        Explanation::Why(Moment { variable, step }) => {
            format!("Why this value of {} at step {step}?", model[variable].name)
        }
        Explanation::WhyNot(Moment { variable, step }) => {
            format!("Why did {} not change at step {step}?", model[variable].name)
        }
        Explanation::Violation { assertion, step } => {
            format!("{} is violated at step {step}", model.assertions[assertion].name)
        }
    };
    ui.horizontal_wrapped(|ui| {
        view.send_if(
            icon_button(ui, icons::X, "Close the explanation").clicked(),
            SimulateCommand::Explain(None),
        );
        ui.label(bold(&title));
    });
    ui.push_id(title, |ui| match explanation {
        Explanation::Why(moment) => cause(
            ui,
            view,
            trace,
            moment,
            &model[moment.variable].equation(trace.value(moment.variable, moment.step)),
            true,
        ),
        Explanation::WhyNot(moment) => why_not(ui, view, trace, moment),
        Explanation::Violation { assertion, step } => {
            let statement = &model.assertions[assertion];
            let place = statement.entry.field(Field::Formula);
            view.send_if(
                chip(ui, formula(ui, &model.spec.text(place), model)).clicked(),
                Command::Reveal(place),
            );
            for (moment, text) in trace.causes(statement.predicate, &[], step).iter() {
                cause(ui, view, trace, *moment, text, false);
            }
        }
    });
}

fn cause(ui: &mut Ui, view: &mut View, trace: &Trace, moment: Moment, text: &str, is_open: bool) {
    let model = trace.machine();
    let reason = trace.why(moment);
    let id = ui.id().with((moment.variable, moment.step));
    let mut state = CollapsingState::load_with_default_open(ui.ctx(), id, is_open);
    let is_kept = model[moment.variable].definition().is_some() && reason.step < moment.step;
    let has_more = reason.cell.is_some() || !reason.causes.is_empty();
    ui.horizontal_wrapped(|ui| {
        let icon = if !has_more {
            icons::DOT_OUTLINE
        } else if state.is_open() {
            icons::CARET_DOWN
        } else {
            icons::CARET_RIGHT
        };
        if named(chip(ui, icon), &format!("Explain {text}")).clicked()
            | chip(ui, formula(ui, text, model)).clicked()
        {
            state.toggle(ui);
        }
        let when = match reason.step {
            0 => "from the start".into(),
            step if reason.is_input => format!("input at step {step}"),
            step => format!("since step {step}"),
        };
        view.send_if(
            chip(ui, egui::RichText::new(when).weak()).clicked(),
            SimulateCommand::GoTo(reason.step),
        );
        if is_kept
            && named(
                ui.link("why no change?"),
                &format!("Why did {} not change?", model[moment.variable].name),
            )
            .clicked()
        {
            view.send(SimulateCommand::Explain(Some(Explanation::WhyNot(moment))));
        }
    });
    if state.is_open() && has_more {
        ui.indent(id, |ui| {
            if let Some(cell) = reason.cell {
                let before = view.commands.len();
                place_link(ui, view, cell);
                view.send_if(view.commands.len() > before, SimulateCommand::GoTo(reason.step));
            }
            for (moment, text) in reason.causes.iter() {
                cause(ui, view, trace, *moment, text, false);
            }
        });
    }
    state.store(ui.ctx());
}

fn why_not(ui: &mut Ui, view: &mut View, trace: &Trace, Moment { variable, step }: Moment) {
    let model = trace.machine();
    let palette = Palette::of(ui);
    let cells: Vec<_> =
        trace.cell_verdicts(variable, step).into_iter().filter(|cell| cell.in_mode).collect();
    advice(
        ui,
        if cells.is_empty() {
            "No row of its table is for this mode."
        } else {
            "These values decided the cells below. The parts struck through were false."
        },
    );
    for (moment, text) in trace.why_not(Moment { variable, step }) {
        cause(ui, view, trace, moment, &text, false);
    }
    for cell in cells {
        let text = model.spec.text(cell.cell);
        let marks: Vec<_> =
            cell.parts.iter().map(|(atom, holds)| (atom.span, Mark::Truth(*holds))).collect();
        ui.horizontal_wrapped(|ui| {
            place_link(ui, view, cell.cell);
            ui.weak(if cell.holds { "holds, and gives the same value" } else { "does not hold" });
        });
        ui.add(egui::Label::new(coloured(&text, model, &palette, &marks)).wrap());
    }
}
