//! Pieces that many panels use, and that know the document.

use eframe::egui::text::LayoutJob;
use eframe::egui::{self, Align, Color32, FontId, TextFormat, Ui};

use super::code;
use super::command::{AnalyseCommand, Command};
use super::contents::Block;
use super::document::Document;
use super::jobs::{Job, Task};
use super::kit::{advice, button, link, primary_button, status};
use super::pages::Page;
use super::state::{State, View};
use super::theme::{self, Palette, icons, space};
use super::verifier::Standing;
use crate::model::panel::suits;
use crate::model::{Model, Role, Type, Variable};
use crate::spec::{Body, Entry, EntryId, Field, Part, Place, Spec, WidgetKind};

pub fn formula(ui: &Ui, text: &str, model: &Model) -> egui::text::LayoutJob {
    code::coloured(text, model, &Palette::of(ui), &[])
}

pub fn place_title(spec: &Spec, place: Place) -> String {
    let Some(id) = place.entry() else { return format!("Specification, {}", place.part()) };
    if place.is_on_panel() {
        return Page::Panel.name().into();
    }
    let name = Some(spec.text(id.name()))
        .filter(|name| !name.trim().is_empty())
        .unwrap_or_else(|| format!("unnamed {}", id.section.noun()));
    if place.part() == Part::Field(Field::Name) {
        name
    } else {
        format!("{name}, {}", place.part())
    }
}

pub fn place_link(ui: &mut Ui, view: &mut View, place: Place) {
    let title = place_title(view.state.document.spec(), place);
    view.send_if(link(ui, &title).clicked(), Command::Reveal(place));
}

/// The role whose colour and icon an entry takes, if it declares a variable or a mode class.
pub fn role_of(entry: &Entry) -> Option<Role> {
    match entry.body {
        Body::ModeClass { .. } => Some(Role::ModeClass),
        Body::Variable { kind, .. } => Some(theme::role_of_kind(kind)),
        _ => None,
    }
}

/// A block's icon and name, with the indices of a family in a quieter colour.
pub fn block_name(ui: &Ui, spec: &Spec, block: Block, font: FontId) -> LayoutJob {
    let palette = Palette::of(ui);
    let mut job = LayoutJob::default();
    let Some(entry) = spec.entry(block.declaration.unwrap_or(block.id())) else { return job };
    let (icon, colour) = role_of(entry)
        .map_or((icons::TABLE, palette.quiet), |role| (theme::role_icon(role), palette.role(role)));
    let name = entry.bare_name();
    let format =
        |colour| TextFormat { valign: Align::Center, ..TextFormat::simple(font.clone(), colour) };
    job.append(icon, 0.0, format(colour));
    job.append(if name.is_empty() { "unnamed" } else { name }, space::S, format(palette.text));
    job.append(&entry.name.trim()[name.len()..], 0.0, format(palette.quiet));
    job
}

/// An assertion's verdict as an icon, a colour and a word; `None` before it has one.
pub fn standing(
    state: &State,
    palette: &Palette,
    id: EntryId,
) -> Option<(&'static str, Color32, &'static str)> {
    let standing = state.results.verifier.standing(id, &state.document);
    if matches!(standing, Standing::Unverified | Standing::Disabled) {
        return None;
    }
    let (icon, colour) = standing_look(standing, palette);
    Some((icon, colour, standing.word()))
}

/// Only a proof that is current and beyond doubt is green.
pub fn standing_look(standing: Standing, palette: &Palette) -> (&'static str, Color32) {
    match standing {
        Standing::Disputed | Standing::Violated => (icons::X, palette.bad),
        Standing::WasViolated => (icons::CLOCK, palette.bad),
        Standing::Vacuous | Standing::Doubtful => (icons::WARNING, palette.caution),
        Standing::Unknown => (icons::QUESTION, palette.caution),
        Standing::Unverified => (icons::CIRCLE_DASHED, palette.quiet),
        Standing::Stale => (icons::CLOCK, palette.quiet),
        Standing::Provisional => (icons::HOURGLASS, palette.quiet),
        Standing::Accepted => (icons::CHECK, palette.quiet),
        Standing::Proved => (icons::CHECK, palette.good),
        Standing::Disabled => (icons::MINUS, palette.quiet),
    }
}

/// A button to start, or one to stop with the progress beside it. Says whether to start.
pub fn run_or_stop<T>(
    ui: &mut Ui,
    view: &mut View,
    job: Option<&Job<T>>,
    tab: Page,
    label: &str,
) -> bool {
    let Some(job) = job else { return primary_button(ui, icons::PLAY, label).clicked() };
    view.send_if(
        button(ui, icons::STOP, if job.is_stopping() { "Stopping" } else { "Stop" }).clicked(),
        AnalyseCommand::Stop(tab),
    );
    match job.progress() {
        (_, 0) => ui.weak("Working…"),
        (done, total) => ui.add(
            egui::ProgressBar::new(done as f32 / total as f32)
                .text(format!("{done} of {total}"))
                .desired_width(theme::size::SHORT_FIELD),
        ),
    };
    false
}

/// A task's result if it has one. Otherwise it shows the error, or `empty` if it has not been run.
pub fn outcome<'a, T>(ui: &mut Ui, view: &View, task: &'a Task<T>, empty: &str) -> Option<&'a T> {
    let palette = Palette::of(ui);
    match &task.result {
        None => advice(ui, empty),
        Some(Err(error)) => {
            ui.label(status(icons::X_CIRCLE, error, palette.bad));
        }
        Some(Ok(_)) if task.revision != view.state.document.history.revision() => {
            ui.label(status(
                icons::CLOCK_COUNTER_CLOCKWISE,
                "Stale: the specification has changed since.",
                palette.caution,
            ));
        }
        Some(Ok(_)) => {}
    }
    task.value()
}

pub fn paint_switch(ui: &mut Ui, view: &mut View, page: Page) {
    let mut is_painted = view.state.results.painted == Some(page);
    view.send_if(
        ui.checkbox(&mut is_painted, "Coverage on the tables").changed(),
        AnalyseCommand::Paint(is_painted.then_some(page)),
    );
}

/// The colours, or the variables, to pick from for a widget.
pub fn panel_picks(document: &Document, place: Place) -> Vec<String> {
    /// Any further variables are found by typing.
    const MOST: usize = 200;
    let widget = place.entry().and_then(|id| document.spec().entry(id)?.widget());
    let model = document.machine();
    match widget {
        Some(widget) if place.part() == Part::Field(Field::Variable) => {
            let offers = |variable: &Variable| match (widget.kind, &variable.value_type) {
                (kind, _) if suits(kind, variable) => vec![variable.name.clone()],
                (WidgetKind::Lamp, Type::Enumeration(_)) => {
                    (0..=variable.bounds().high).map(|value| variable.equation(value)).collect()
                }
                _ => Vec::new(),
            };
            model.declared().flat_map(|id| offers(&model[id])).take(MOST).collect()
        }
        _ => Palette::NAMED.map(String::from).into(),
    }
}

/// A title and a command to ask how far a variable goes or, if it is no number, how long it keeps `value`.
fn bounds_question(
    variable: &Variable,
    value: i64,
    is_timed: bool,
) -> Option<(String, AnalyseCommand)> {
    let (title, expression) = match variable.value_type {
        _ if variable.role == Role::Clock => ("What is the longest?".into(), variable.name.clone()),
        _ if variable.value_type.is_number() => ("What is the most?".into(), variable.name.clone()),
        Type::Boolean | Type::Enumeration(_) if is_timed && variable.role != Role::Parameter => (
            format!("What is the longest that it stays {}?", variable.spell(value)),
            format!("DURATION({})", variable.equation(value)),
        ),
        _ => return None,
    };
    Some((title, AnalyseCommand::Bounds(expression)))
}

pub fn bounds_button(ui: &mut Ui, view: &mut View, variable: &Variable, value: i64) {
    if let Some((title, question)) =
        bounds_question(variable, value, view.state.document.spec().is_timed())
    {
        view.send_if(ui.button(title).clicked(), question);
    }
}
