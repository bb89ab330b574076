//! A finding as one line with its actions, and its detail on demand.

use eframe::egui::text::LayoutJob;
use eframe::egui::{Align, Color32, Frame, Label, Layout, RichText, Sense, TextFormat, Ui, vec2};

use super::code;
use super::command::Command;
use super::edits::quick_fixes;
use super::kit::{self, chip, link, named};
use super::state::View;
use super::theme::{self, Palette, icons, radius, size, space, text_size};
use super::widgets::{formula, place_title};
use crate::model::{Finding, Kind, Severity};
use crate::spec::Part;

/// More findings than this, of one table, are left to the list of problems.
const MOST_LISTED: usize = 8;

/// The first of the findings, and the others on demand. The room for one is always kept, so that
/// nothing below moves as they come and go.
pub fn first_of(ui: &mut Ui, view: &mut View, findings: &[&Finding], shows_place: bool) {
    let Some((first, others)) = findings.split_first() else {
        ui.allocate_space(vec2(0.0, size::FINDING));
        return;
    };
    if line(ui, view, first, shows_place, others.len()) {
        for (index, other) in others.iter().take(MOST_LISTED).enumerate() {
            ui.push_id(index, |ui| finding(ui, view, other, shows_place));
        }
    }
}

pub fn finding(ui: &mut Ui, view: &mut View, finding: &Finding, shows_place: bool) {
    line(ui, view, finding, shows_place, 0);
}

/// Says whether it has been opened.
fn line(ui: &mut Ui, view: &mut View, finding: &Finding, shows_place: bool, others: usize) -> bool {
    let palette = Palette::of(ui);
    let id = ui.id().with((finding.place, finding.problem.kind));
    let mut is_open = ui.data(|data| data.get_temp(id)).unwrap_or(false);
    let frame = Frame::NONE
        .fill(palette.tint(palette.severity(finding.severity)))
        .corner_radius(radius::CONTROL)
        .inner_margin(kit::margin(space::M, 0.0));
    frame.show(ui, |ui| {
        let row = vec2(ui.available_width(), size::FINDING);
        ui.allocate_ui_with_layout(row, Layout::right_to_left(Align::Center), |ui| {
            ui.set_min_size(row);
            ui.spacing_mut().item_spacing.x = space::M;
            let caret = if is_open { icons::CARET_UP } else { icons::CARET_DOWN };
            let more = if others > 0 { format!("{others} more {caret}") } else { caret.into() };
            is_open ^= named(chip(ui, RichText::new(more).weak()), "Details").clicked();
            actions(ui, view, finding);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                let label = Label::new(summary(ui, view, finding, shows_place)).truncate();
                let response = ui.add(label.sense(Sense::click()));
                view.send_if(response.clicked(), Command::Reveal(finding.place));
            });
        });
        if is_open {
            detail(ui, view, finding);
        }
    });
    ui.data_mut(|data| data.insert_temp(id, is_open));
    is_open
}

fn summary(ui: &Ui, view: &View, finding: &Finding, shows_place: bool) -> LayoutJob {
    let palette = Palette::of(ui);
    let mut job = LayoutJob::default();
    let format =
        |font, colour| TextFormat { valign: Align::Center, ..TextFormat::simple(font, colour) };
    let bold = theme::bold_font(text_size::BODY);
    job.append(&headline(finding), 0.0, format(bold, palette.severity(finding.severity)));
    if shows_place {
        let place = place_title(view.state.document.spec(), finding.place);
        job.append(&place, space::S, format(theme::body_font(), palette.accent));
    }
    // What is wrong with a spelling says little without the right one.
    let problem = &finding.problem;
    let message =
        if problem.kind == Kind::Syntax { problem.to_string() } else { problem.message.clone() };
    let message = code::sentence(&message, palette.text).text;
    job.append(&format!(" {message}"), space::XS, format(theme::body_font(), palette.text));
    job
}

/// In the author's words.
fn headline(finding: &Finding) -> String {
    let mut rows: Vec<_> = finding.places().filter_map(|place| place.part().row()).collect();
    rows.sort_unstable();
    rows.dedup();
    let words = match (finding.problem.kind, &rows[..]) {
        (Kind::Overlap, [a, b]) => return format!("Rows {} and {} overlap", a + 1, b + 1),
        (Kind::Overlap, [row]) => return format!("Overlap in row {}", row + 1),
        (Kind::Gap, [row]) => return format!("Gap in row {}", row + 1),
        (Kind::MissedEvent, [row]) => return format!("Row {} can be missed", row + 1),
        (Kind::Name, _) => "Unknown name",
        (Kind::Type, _) => "Wrong type",
        (Kind::Initial, _) => "Initial value",
        (Kind::Range, _) => "Out of range",
        (Kind::RightOrphan, _) => "Unused",
        (Kind::LeftOrphan, _) => "Reads nothing",
        (Kind::DeadCell, _) if matches!(finding.place.part(), Part::Cell { .. }) => "Never applies",
        (kind, _) => kind.name(),
    };
    let mut words = words.replace('-', " ");
    words[..1].make_ascii_uppercase();
    words
}

/// From right to left. The fixes take no more than a third of the line, and the details have them all.
fn actions(ui: &mut Ui, view: &mut View, finding: &Finding) {
    let mut fixes = quick_fixes(finding, view.state.settings.check_seconds);
    let mut room = ui.available_width() / 3.0;
    let fitting = fixes.iter().take_while(|fix| {
        let label = ui.painter().layout_no_wrap(
            fix.label.clone(),
            theme::body_font(),
            Color32::PLACEHOLDER,
        );
        room -= label.size().x + space::M;
        room >= 0.0
    });
    let fitting = fitting.count();
    if fitting < fixes.len() {
        fixes.truncate(fitting);
        let more = link(ui, if fitting == 0 { "Fix…" } else { "Other fixes…" });
        view.send_if(more.clicked(), Command::QuickFix(finding.clone().into()));
    }
    for fix in fixes.into_iter().rev() {
        view.send_if(link(ui, &fix.label).clicked(), fix.command);
    }
    if let Some(scenario) = &finding.scenario
        && link(ui, "Show me").clicked()
    {
        view.send(Command::Reveal(finding.place));
        view.send(Command::replay(scenario));
    }
}

fn detail(ui: &mut Ui, view: &mut View, finding: &Finding) {
    let palette = Palette::of(ui);
    let document = &view.state.document;
    let problem = &finding.problem;
    ui.add(Label::new(code::sentence(&problem.to_string(), palette.text)).wrap());
    if let Some(members) = finding.member_list() {
        ui.add(Label::new(RichText::new(format!("It is so {members}.")).weak()).wrap());
    }
    for (title, text) in [("Exactly when:", &finding.case), ("For example:", &finding.example)] {
        let Some(text) = text else { continue };
        ui.horizontal_wrapped(|ui| {
            ui.weak(title);
            ui.label(formula(ui, text, document.machine()));
        });
    }
    if finding.reachable == Some(false) {
        ui.weak("Only in states that cannot be reached.");
    } else if problem.kind.is_fault() && !document.checked.can_run {
        ui.weak("Whether it can be reached is checked once the errors are mended.");
    }
    ui.horizontal_wrapped(|ui| {
        for fix in quick_fixes(finding, view.state.settings.check_seconds) {
            view.send_if(ui.button(&fix.label).clicked(), fix.command);
        }
        ui.weak(format!("{}: {}", finding.severity.name(), problem.kind.name()));
        if finding.severity != Severity::Error && link(ui, "Accept, with a reason…").clicked() {
            let (kind, subjects) = (problem.kind.name(), finding.subjects().into());
            view.send(Command::Accept { kind, subjects });
        }
    });
    ui.add_space(space::XS);
}
