//! Explains a value, a violation or a change that did not happen, as causes that open in turn.

use std::rc::Rc;

use eframe::egui::{self, Align, Layout, RichText, Ui};
use rustc_hash::FxHashMap;

use crate::analysis::search::Destination;
use crate::model::{Role, VariableId};
use crate::sim::Trace;
use crate::sim::cells::{CellVerdict, MissedEdge};
use crate::sim::explain::{Moment, Reason};
use crate::spec::{Field, Place, StatementKind};
use crate::ui::code::{self, Mark};
use crate::ui::command::{Command, SimulateCommand};
use crate::ui::kit::{self, advice, chip, icon_button, named};
use crate::ui::simulation::Explanation;
use crate::ui::state::View;
use crate::ui::theme::{Palette, icons, space};
use crate::ui::time_unit::TimeUnit;
use crate::ui::widgets::{bounds_button, formula, place_link, place_title};

/// Longer lists of causes, of cells and of destinations are cut short.
const MOST_LISTED: usize = 12;
const MOST_MISSED: usize = 3;
/// The share of the page that an explanation may take from the table.
const TALLEST: f32 = 0.5;

/// The answer that is shown, worked out once for as long as the run stays as it is.
#[derive(Default)]
pub struct Why {
    answered: Option<(u64, Explanation)>,
    answer: Rc<Answer>,
    reasons: FxHashMap<Moment, Rc<Reason>>,
}

#[derive(Default)]
struct Answer {
    causes: Vec<(Moment, String)>,
    cells: Vec<CellVerdict>,
    missed: Vec<MissedEdge>,
    /// For a response that is late.
    due: Option<i64>,
}

impl Answer {
    fn to(question: Explanation, trace: &Trace) -> Answer {
        let model = trace.machine();
        let mut answer = Answer::default();
        match question {
            Explanation::Why(moment @ Moment { variable, step }) => {
                answer.causes.push((moment, model[variable].equation(trace.value(variable, step))));
            }
            Explanation::WhyNot(moment @ Moment { variable, step }) => {
                answer.causes = trace.why_not(moment);
                answer.cells = trace.cell_verdicts(variable, step);
                answer.cells.retain(|cell| cell.in_mode);
                answer.missed = trace.missed_edges(variable, step);
            }
            Explanation::Violation { assertion, step } => {
                answer.causes = trace.why_violated(assertion, step);
                answer.due = trace.due_time(assertion, step);
                let near = trace.near_causes(assertion, step);
                let variables: indexmap::IndexSet<_> = near.iter().map(|it| it.variable).collect();
                answer.missed.extend(variables.iter().flat_map(|id| trace.missed_edges(*id, step)));
                // An edge that has no bearing on the claim is spent in every healthy run too.
                let bears = |edge: &MissedEdge| edge.reads.iter().any(|id| variables.contains(id));
                answer.missed.retain(|edge| edge.is_before_mode && bears(edge));
            }
        }
        answer.missed.sort_by_key(|edge| std::cmp::Reverse(edge.since));
        answer
    }
}

impl Why {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View, trace: &Trace) {
        let simulation = &view.state.simulation;
        let Some(question) = simulation.questions.current else { return };
        let key = (simulation.revision, question);
        if self.answered.replace(key) != Some(key) {
            self.answer = Rc::new(Answer::to(question, trace));
            self.reasons.clear();
        }
        let height = ui.available_height() * TALLEST;
        kit::card(ui).show(ui, |ui| {
            ui.horizontal(|ui| heading(ui, view, trace, question));
            let area = egui::ScrollArea::vertical().id_salt(question).max_height(height);
            area.auto_shrink([false, true]).show(ui, |ui| {
                ui.spacing_mut().interact_size.y = space::L;
                ui.push_id(question, |ui| self.body(ui, view, trace, question));
            });
        });
        ui.add_space(space::XS);
    }

    fn body(&mut self, ui: &mut Ui, view: &mut View, trace: &Trace, question: Explanation) {
        let model = trace.machine();
        let answer = self.answer.clone();
        match question {
            Explanation::Violation { assertion, .. } => {
                let statement = &model.assertions[assertion];
                let place = statement.entry.field(Field::Formula);
                let claim = chip(ui, formula(ui, &model.spec.text(place), model));
                view.send_if(claim.clicked(), Command::Reveal(place));
                if statement.kind == StatementKind::Response {
                    let due = answer.due.map(|time| TimeUnit::of(&model.spec).spell(time));
                    let due =
                        due.map(|it| format!(": the answer was due at {it}")).unwrap_or_default();
                    advice(ui, &format!("The time is up{due}. These values held it back."));
                }
            }
            Explanation::WhyNot(_) if answer.cells.is_empty() => {
                advice(ui, "No row of its table is for this mode.");
            }
            _ => {}
        }
        self.causes(ui, view, trace, &answer.causes, matches!(question, Explanation::Why(_)));
        for edge in answer.missed.iter().take(MOST_MISSED) {
            missed(ui, view, trace, edge);
        }
        for cell in answer.cells.iter().take(MOST_LISTED) {
            verdict(ui, view, trace, cell);
        }
        more(ui, answer.cells.len());
    }

    fn causes(
        &mut self,
        ui: &mut Ui,
        view: &mut View,
        trace: &Trace,
        causes: &[(Moment, String)],
        are_open: bool,
    ) {
        for (moment, text) in causes.iter().take(MOST_LISTED) {
            let id = ui.id().with(moment);
            let reason =
                self.reasons.entry(*moment).or_insert_with(|| trace.why(*moment).into()).clone();
            let mut is_open = ui.data(|data| data.get_temp(id)).unwrap_or(are_open);
            let icon = if reason.causes.is_empty() {
                icons::DOT_OUTLINE
            } else if is_open {
                icons::CARET_DOWN
            } else {
                icons::CARET_RIGHT
            };
            ui.horizontal_wrapped(|ui| {
                let arrow = named(chip(ui, RichText::new(icon).weak()), &format!("Explain {text}"));
                is_open ^= arrow.clicked() | chip(ui, formula(ui, text, trace.machine())).clicked();
                origin(ui, view, trace, *moment, &reason);
            });
            ui.data_mut(|data| data.insert_temp(id, is_open));
            if is_open && !reason.causes.is_empty() {
                ui.indent(id, |ui| self.causes(ui, view, trace, &reason.causes, false));
            }
        }
        more(ui, causes.len());
    }
}

fn more(ui: &mut Ui, count: usize) {
    if count > MOST_LISTED {
        ui.weak(format!("and {} more", count - MOST_LISTED));
    }
}

fn heading(ui: &mut Ui, view: &mut View, trace: &Trace, question: Explanation) {
    let model = trace.machine();
    let questions = &view.state.simulation.questions;
    ui.spacing_mut().item_spacing.x = 0.0;
    for (icon, name, stack, is_backwards) in [
        (icons::CARET_LEFT, "The question before", &questions.behind, true),
        (icons::CARET_RIGHT, "The question after", &questions.ahead, false),
    ] {
        let button = ui.add_enabled_ui(!stack.is_empty(), |ui| icon_button(ui, icon, name)).inner;
        view.send_if(button.clicked(), SimulateCommand::Retrace { is_backwards });
    }
    let title = match question {
        Explanation::Why(Moment { variable, step }) => {
            kit::heading(format!("Why this value of {} at step {step}?", model[variable].name))
        }
        Explanation::WhyNot(Moment { variable, step }) => {
            kit::heading(format!("Why did {} not change at step {step}?", model[variable].name))
        }
        Explanation::Violation { assertion, step } => {
            let name = &model.assertions[assertion].name;
            kit::heading(format!("{name} is violated at step {step}")).color(Palette::of(ui).bad)
        }
    };
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        let close = icon_button(ui, icons::X, "Close the explanation");
        view.send_if(close.clicked(), SimulateCommand::Explain(None));
        if let Explanation::Why(Moment { variable, step }) = question {
            let name = format!("More for {}", model[variable].name);
            egui::Popup::menu(&icon_button(ui, icons::DOTS_THREE, &name))
                .show(|ui| value_menu(ui, view, trace, variable, step));
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add_space(space::XS);
            kit::one_line(ui, title);
        });
    });
}

/// A step, with its time if any has passed.
fn when(trace: &Trace, step: usize) -> String {
    match trace.steps()[step].time {
        0 => format!("step {step}"),
        time => format!("step {step} ({})", TimeUnit::of(&trace.machine().spec).spell(time)),
    }
}

/// When a value was given, and by which cell.
fn origin(ui: &mut Ui, view: &mut View, trace: &Trace, moment: Moment, reason: &Reason) {
    let variable = &trace.machine()[moment.variable];
    let since = match reason.step {
        _ if variable.clock.is_some() => "a timer".into(),
        0 if variable.is_event() => "not in this step".into(),
        0 if variable.role == Role::Parameter => "a parameter".into(),
        0 => "from the start".into(),
        step if reason.is_input => format!("input at {}", when(trace, step)),
        step if variable.is_event() => {
            format!("at {}", when(trace, step))
        }
        step => format!("since {}", when(trace, step)),
    };
    view.send_if(
        chip(ui, RichText::new(since).weak()).clicked(),
        SimulateCommand::GoTo(reason.step),
    );
    if let Some((cell, step)) = reason.cell {
        let title = place_title(view.state.document.spec(), cell);
        if named(kit::link(ui, &short_title(&variable.name, cell)), &title).clicked() {
            view.send(SimulateCommand::GoTo(step));
            view.send(SimulateCommand::LookAt(variable.name.clone()));
            view.send(Command::Reveal(cell));
        }
    }
    if variable.definition().is_some() && reason.step < moment.step {
        let name = format!("Why did {} not change?", variable.name);
        let link = named(kit::link(ui, "why no change?"), &name);
        view.send_if(link.clicked(), SimulateCommand::Explain(Some(Explanation::WhyNot(moment))));
    }
}

fn short_title(table: &str, cell: Place) -> String {
    cell.part().row().map_or("its definition".into(), |row| format!("{table}, row {}", row + 1))
}

fn missed(ui: &mut Ui, view: &mut View, trace: &Trace, edge: &MissedEdge) {
    let MissedEdge { condition, value, .. } = edge;
    let since = if edge.since == 0 { "the start".into() } else { when(trace, edge.since) };
    let mode = if edge.is_before_mode { ", before this mode began" } else { "" };
    let table = edge.cell.entry().and_then(|id| trace.machine().spec.entry(id));
    let cell = short_title(&format!("`{}`", table.map_or("", |it| it.bare_name())), edge.cell);
    let text = format!("{cell} cannot fire: `{condition}` is already {value} since {since}{mode}");
    let sentence = chip(ui, code::sentence(&text, Palette::of(ui).text));
    view.send_if(sentence.clicked(), Command::Reveal(edge.cell));
}

fn verdict(ui: &mut Ui, view: &mut View, trace: &Trace, cell: &CellVerdict) {
    let model = trace.machine();
    let marks: Vec<_> =
        cell.parts.iter().map(|(span, truth)| (*span, Mark::Truth(*truth))).collect();
    ui.horizontal_wrapped(|ui| {
        place_link(ui, view, cell.cell);
        ui.label(code::coloured(&model.spec.text(cell.cell), model, &Palette::of(ui), &marks));
        ui.weak(if cell.holds {
            "holds, and gives the same value"
        } else if cell.is_outranked {
            "would hold, but an earlier cell comes first"
        } else {
            "does not hold"
        });
    });
}

/// What can be done with a variable's value at a step.
pub fn value_menu(ui: &mut Ui, view: &mut View, trace: &Trace, id: VariableId, step: usize) {
    let variable = &trace.machine()[id];
    let moment = Moment { variable: id, step };
    let mut ask = |ui: &mut Ui, title, question| {
        view.send_if(ui.button(title).clicked(), SimulateCommand::Explain(Some(question)));
    };
    ask(ui, "Why this value?", Explanation::Why(moment));
    if variable.definition().is_some() && step > 0 && trace.steps()[step].change(id).is_none() {
        ask(ui, "Why did it not change?", Explanation::WhyNot(moment));
    }
    let is_pinned = view.state.simulation.pins.contains(&variable.name);
    let pin = ui.button(if is_pinned { "Unpin" } else { "Pin, and show in the timeline" });
    view.send_if(pin.clicked(), SimulateCommand::TogglePin(variable.name.clone()));
    if ui.button("Expect this").clicked() {
        view.send(SimulateCommand::GoTo(step));
        view.send(SimulateCommand::Expect(id));
    }
    if let Some(home) = variable.home() {
        view.send_if(ui.button("Show its definition").clicked(), Command::Reveal(home));
    }
    bounds_button(ui, view, variable, trace.value(id, step));
    if variable.value_type.is_number() || variable.role == Role::Parameter {
        return;
    }
    let others = (0..=variable.bounds().high).filter(|other| *other != trace.value(id, step));
    for other in others.filter(|other| *other > 0 || !variable.is_event()).take(MOST_LISTED) {
        let title =
            if variable.is_event() { "where it occurs".into() } else { variable.spell(other) };
        let goal = Destination::Formula(variable.equation(other));
        view.send_if(
            ui.button(format!("Take me to {title}")).clicked(),
            SimulateCommand::TakeMeThere(goal),
        );
    }
}
