//! What one cell shows: its text, and what the checks, the simulator and coverage say of it.

use std::sync::Arc;

use eframe::egui::text::LayoutJob;
use eframe::egui::{Color32, Galley, Ui};

use super::{Position, Sheet};
use crate::exchange::workbook::any_mode;
use crate::model::references::{Name, names_at};
use crate::model::{Finding, Role, Severity};
use crate::sim::cells::CellVerdict;
use crate::spec::{Field, Part, Place, Section, Span, TableKind, VariableKind};
use crate::ui::code::{self, Mark};
use crate::ui::pages::Workspace;
use crate::ui::state::State;
use crate::ui::theme::{self, Palette, icons};
use crate::ui::widgets;

/// More than this of one cell is shown only while it is being edited.
const LONGEST_SHOWN: usize = 4000;

/// A cell, ready to be laid out.
pub struct Content {
    pub job: LayoutJob,
    pub fill: Option<Color32>,
    pub badge: Option<Badge>,
}

/// An icon in the corner of a cell.
#[derive(Clone, Copy)]
pub struct Badge {
    pub icon: &'static str,
    pub colour: Color32,
    /// For a screen reader.
    pub meaning: &'static str,
}

/// How a table fared in the simulator's selected step. It is shown only beside the run.
#[derive(Default)]
pub struct Activity {
    cells: Vec<CellVerdict>,
    /// For each row, whether the mode is one of its own.
    rows: Vec<bool>,
}

impl Activity {
    pub fn of(state: &State, sheet: &Sheet) -> Option<Activity> {
        if state.layout.workspace != Workspace::Simulate {
            return None;
        }
        let trace = state.simulation.current(&sheet.spec)?;
        let step = state.simulation.cursor;
        if trace.last() == 0 && state.simulation.questions.current.is_none() {
            return None;
        }
        let (variable, table) = state.simulation.table_at(trace.machine(), sheet.table()?)?;
        let is_condition = table.kind == TableKind::Condition;
        let mut cells = trace.cell_verdicts(variable, step);
        cells.retain(|cell| (cell.in_mode || cell.holds) && (step > 0 || is_condition));
        // A row with `each` has several rules for one cell, which shows the one that holds.
        cells.sort_by_key(|cell| !cell.holds);
        let mode_step = if is_condition { step } else { step.saturating_sub(1) };
        Some(Activity { cells, rows: trace.rows_in_mode(table, mode_step) })
    }
}

impl Content {
    pub fn new(
        ui: &Ui,
        state: &State,
        sheet: &Sheet,
        position: Position,
        activity: &Activity,
    ) -> Content {
        let palette = Palette::of(ui);
        let document = &state.document;
        let Some(place) = sheet.place(position) else {
            let caption = sheet.caption(position);
            let job = if caption.ends_with('=') {
                widgets::formula(ui, &caption, document.machine())
            } else {
                code::prose(&caption, palette.quiet)
            };
            return Content {
                job,
                fill: sheet.is_on_values(position).then_some(palette.shade),
                badge: None,
            };
        };
        let draft = document.draft.as_ref().filter(|draft| draft.place == place);
        let mut text = draft.map_or_else(|| sheet.spec.text(place), |draft| draft.text.clone());
        if text.len() > LONGEST_SHOWN && draft.is_none() {
            text.replace_range(text.floor_char_boundary(LONGEST_SHOWN).., " …");
        }
        let verdict = activity.cells.iter().find(|cell| cell.cell == place && draft.is_none());
        let marks = verdict
            .iter()
            .flat_map(|cell| &cell.parts)
            .map(|(span, truth)| (*span, Mark::Truth(*truth)))
            .collect();
        let badge = badge(state, &palette, place, verdict, activity);
        let is_side = sheet.is_on_values(position);
        let fill =
            badge.map(|badge| palette.tint(badge.colour)).or(is_side.then_some(palette.shade));
        let badge = badge.or_else(|| entry_badge(state, &palette, place));
        Content { job: layout(ui, state, place, &text, marks, draft.is_some()), fill, badge }
    }
}

/// The most pressing thing to say about a cell.
fn badge(
    state: &State,
    palette: &Palette,
    place: Place,
    verdict: Option<&CellVerdict>,
    activity: &Activity,
) -> Option<Badge> {
    let holds = verdict.is_some_and(|cell| cell.holds);
    let findings = findings_at(state, place);
    // That a cell holds in the simulator matters more than a note on it.
    let worst = findings.first().filter(|worst| !holds || worst.severity != Severity::Note);
    let (icon, colour, meaning) = if let Some(finding) = worst {
        let severity = finding.severity;
        (theme::severity_icon(severity), palette.severity(severity), finding.problem.kind.name())
    } else if holds {
        (icons::LIGHTNING, palette.good, "holds")
    } else if let Part::Row(row, Field::Modes) = place.part()
        && activity.rows.get(row) == Some(&true)
    {
        (icons::MAP_PIN, palette.role(Role::ModeClass), "current mode")
    } else if state.results.coverage(place, state.document.history.revision())? {
        (icons::CHECK, palette.accent, "covered")
    } else {
        (icons::CIRCLE_DASHED, palette.caution, "not covered")
    };
    Some(Badge { icon, colour, meaning })
}

fn entry_badge(state: &State, palette: &Palette, place: Place) -> Option<Badge> {
    let id = place.entry().filter(|id| id.name() == place)?;
    if id.section == Section::Requirements && state.document.checked.untraced.contains(&id) {
        return Some(Badge {
            icon: icons::CIRCLE_DASHED,
            colour: palette.caution,
            meaning: "untraced",
        });
    }
    let (icon, colour, meaning) = widgets::standing(state, palette, id)?;
    Some(Badge { icon, colour, meaning })
}

/// The values to pick from at a place, where it has a short list of them.
pub fn picks(state: &State, place: Place) -> Vec<String> {
    let document = &state.document;
    let spec = document.spec();
    match place.part() {
        Part::Field(Field::Section) => {
            let names = document.contents.chapters.iter().map(|chapter| chapter.name.clone());
            names.filter(|name| !name.is_empty()).collect()
        }
        Part::Field(Field::Requirements | Field::Parent) | Part::Row(_, Field::Requirements)
            if !spec.text(place).contains(',') =>
        {
            spec.entries(Section::Requirements).map(|(_, entry)| entry.name.clone()).collect()
        }
        Part::Field(Field::Variable | Field::Colour) => widgets::panel_picks(document, place),
        _ => document.machine().picks(spec, place),
    }
}

pub fn galley(ui: &Ui, mut job: LayoutJob, width: f32) -> Arc<Galley> {
    job.wrap.max_width = width;
    ui.painter().layout_job(job)
}

pub fn layout(
    ui: &Ui,
    state: &State,
    place: Place,
    text: &str,
    mut marks: Vec<(Span, Mark)>,
    is_typed: bool,
) -> LayoutJob {
    let palette = Palette::of(ui);
    let role =
        || VariableKind::ALL.into_iter().find(|it| it.name() == text).map(theme::role_of_kind);
    match (place, place.part()) {
        (_, Part::Field(Field::Kind)) if !is_typed && let Some(role) = role() => {
            code::prose(&format!("{}\u{a0}{text}", theme::role_icon(role)), palette.role(role))
        }
        (_, Part::Field(field)) if field.is_switch() && !is_typed => match text {
            "true" => code::prose(icons::CHECK_SQUARE, palette.accent),
            _ => code::prose(icons::SQUARE, palette.quiet),
        },
        (_, Part::Row(_, Field::Modes)) if text.is_empty() && !is_typed => {
            code::prose(any_mode::spelling(state.document.spec()), palette.quiet)
        }
        _ if place.is_code() => {
            let own =
                findings_at(state, place).into_iter().filter(|finding| finding.place == place);
            marks.extend(own.filter_map(|it| {
                Some((it.problem.span?, Mark::Underline(palette.severity(it.severity))))
            }));
            code::coloured(text, state.document.machine(), &palette, &marks)
        }
        _ => code::prose(text, palette.text),
    }
}

/// The worst first.
pub fn findings_at(state: &State, place: Place) -> Vec<&Finding> {
    let mut findings =
        place.entry().map_or_else(Vec::new, |entry| state.document.findings_in(entry));
    findings.retain(|finding| finding.places().any(|other| other == place));
    findings
}

/// The name at a byte of the text at a place.
pub fn name_at(state: &State, place: Place, offset: usize) -> Option<Name> {
    let text = state.document.spec().text(place);

    names_at(place, &text)
        .into_iter()
        .find(|(_, span)| (span.range().start..=span.range().end).contains(&offset))
        .map(|(name, _)| name)
}

pub fn describe_name(ui: &mut Ui, state: &State, name: &str) {
    let document = &state.document;
    let simulation = &state.simulation;
    let Some((summary, place)) = document.machine().summary_of(name) else { return };
    ui.label(widgets::formula(ui, &summary, document.machine()));
    if let Some(description) = place
        .entry()
        .map(|id| document.spec().text(id.field(Field::Description)))
        .filter(|text| !text.is_empty())
    {
        ui.label(description);
    }
    if let Some((trace, id)) = simulation
        .current(document.spec())
        .and_then(|trace| Some((trace, trace.machine().variable(name)?)))
    {
        ui.weak(format!(
            "At step {}: {}",
            simulation.cursor,
            trace.machine()[id].spell(trace.value(id, simulation.cursor))
        ));
    }
}
