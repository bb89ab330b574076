//! The status line, and the alerts above it.

use eframe::egui::{self, Align, Button, Layout, Sense, Ui};

use crate::model::Severity;
use crate::spec::counted;
use crate::ui::actions::Action;
use crate::ui::command::{Alert, Command, FileCommand};
use crate::ui::kit::{chip, named, status};
use crate::ui::pages::{Drawer, Page};
use crate::ui::state::{State, View};
use crate::ui::theme::{self, Palette, icons};
use crate::ui::verifier::Tally;

pub fn show(ui: &mut Ui, view: &mut View) {
    for alert in &view.state.alerts {
        ui.horizontal_wrapped(|ui| show_alert(ui, view, alert));
        ui.separator();
    }
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = theme::space::L;
        let state = view.state;
        let tally = state.results.verifier.tally(&state.document);
        if is_all_well(state, &tally) {
            let text = match tally.proved {
                0 => "No problems".into(),
                count => format!("No problems, {count} proved"),
            };
            ui.label(status(icons::CHECK, &text, Palette::of(ui).good));
            verdicts(ui, view, &Tally { accepted: tally.accepted, ..Tally::default() });
        } else {
            findings(ui, view);
            verdicts(ui, view, &tally);
            failed_scenarios(ui, view);
        }
        outdated_scenarios(ui, view);
        exports(ui, view);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.weak(file_status(state));
            let is_outdated =
                |notice: &&String| notice.starts_with("Saved") && state.has_unsaved_work();
            if let Some(notice) = state.notice.as_ref().filter(|it| !is_outdated(it)) {
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.add(egui::Label::new(notice.replace('`', "")).truncate())
                });
            }
        });
    });
}

fn file_status(state: &State) -> String {
    let title = state.document.title();
    if state.document.has_unsaved_work() {
        format!("{title} · edited")
    } else if let Some(scenario) = state.simulation.unsaved_scenarios().next() {
        format!("{} · edited", scenario.title())
    } else if state.document.path.is_some() {
        format!("{title} · saved")
    } else {
        title
    }
}

/// The only state that is shown in green: everything is current, and everything is proved.
fn is_all_well(state: &State, tally: &Tally) -> bool {
    let verifier = &state.results.verifier;
    state.document.is_consistent()
        && tally.proved + tally.accepted == tally.total
        && state.results.failed_scenarios() == 0
        && verifier.job.is_none()
        && verifier.trouble(&state.document).is_none()
}

fn findings(ui: &mut Ui, view: &mut View) {
    let document = &view.state.document;
    let palette = Palette::of(ui);
    let findings = &document.checked.findings;
    let mut show =
        |text| view.send_if(chip(ui, text).clicked(), Action::ShowDrawer(Drawer::Problems));
    for severity in [Severity::Error, Severity::Warning, Severity::Note] {
        let count = findings.partition_point(|it| it.severity <= severity)
            - findings.partition_point(|it| it.severity < severity);
        if count > 0 {
            let icon = theme::severity_icon(severity);
            show(status(icon, &counted(count, severity.name()), palette.severity(severity)));
        }
    }
    if document.is_consistent() {
        show(status(icons::CHECK, "Tables are consistent", palette.quiet));
    } else if document.has_changed_draft() {
        show(status(icons::PENCIL_SIMPLE, "Editing", palette.quiet));
    } else if document.check.is_some() {
        show(status(icons::HOURGLASS, "Checking…", palette.quiet));
    } else if document.check_failure.is_some() {
        show(status(icons::X, "The check failed", palette.bad));
    } else if document.checked.undecided > 0 {
        let text = counted(document.checked.undecided, "undecided check");
        show(status(icons::QUESTION, &text, palette.caution));
    }
}

fn verdicts(ui: &mut Ui, view: &mut View, tally: &Tally) {
    let state = view.state;
    let palette = Palette::of(ui);
    let mut show = |text| view.send_if(chip(ui, text).clicked(), Action::Show(Page::Verify));
    if tally.violated > 0 {
        show(status(icons::X, &counted(tally.violated, "violated assertion"), palette.bad));
    }
    let stale = icons::CLOCK_COUNTER_CLOCKWISE;
    for (count, words, icon, colour) in [
        (tally.stale_violated, "violated before the last edits", stale, palette.bad),
        (tally.stale, "stale", stale, palette.caution),
        (tally.unknown, "undecided", icons::QUESTION, palette.caution),
        (tally.doubtful, "with a doubtful proof", icons::WARNING, palette.caution),
        (tally.unverified, "not verified", icons::CIRCLE_DASHED, palette.quiet),
        (tally.accepted, "accepted as vacuous", icons::CHECK, palette.quiet),
        (tally.proved, "proved", icons::CHECK, palette.quiet),
    ] {
        if count > 0 {
            show(status(icon, &format!("{count} {words}"), colour));
        }
    }
    if state.results.verifier.job.is_some() {
        show(status(icons::HOURGLASS, "Verifying…", palette.quiet));
    } else if let Some(trouble) = state.results.verifier.trouble(&state.document) {
        show(status(icons::WARNING, &trouble, palette.caution));
    }
}

fn failed_scenarios(ui: &mut Ui, view: &mut View) {
    let count = view.state.results.failed_scenarios();
    if count > 0 {
        let text = status(icons::X, &counted(count, "failed scenario"), Palette::of(ui).bad);
        view.send_if(chip(ui, text).clicked(), Action::Show(Page::Scenarios));
    }
}

fn outdated_scenarios(ui: &mut Ui, view: &mut View) {
    let count = view.state.results.outdated_scenarios.value().map_or(0, Vec::len);
    if count > 0 {
        let text = format!("Old names in {}", counted(count, "saved scenario"));
        ui.label(status(icons::WARNING, &text, Palette::of(ui).caution));
        view.send_if(ui.button("Save and rewrite…").clicked(), Action::Save);
    }
}

fn exports(ui: &mut Ui, view: &mut View) {
    for export in &view.state.exports {
        let name = export.path.file_name().unwrap_or_default().to_string_lossy();
        ui.weak(format!("Exporting {name}…"));
        let stop = named(ui.button(format!("{} Stop", icons::STOP)), "Stop exporting");
        view.send_if(stop.clicked(), FileCommand::StopExport(export.path.clone()));
    }
}

/// Its buttons take no focus, so that no key that was meant for something else can press one.
fn show_alert(ui: &mut Ui, view: &mut View, alert: &Alert) {
    let palette = Palette::of(ui);
    ui.label(match alert {
        Alert::ChangedOnDisk => status(
            icons::WARNING,
            "The file has changed on disk, and you have edits of your own.",
            palette.caution,
        ),
        Alert::UnreadableOnDisk(cause) => {
            let text = format!("The file has changed on disk, and cannot be opened: {cause}");
            status(icons::X, &text, palette.bad)
        }
        Alert::Failure(text) => status(icons::X, text, palette.bad),
    });
    let mut button = |label: &str| ui.add(Button::new(label).sense(Sense::CLICK));
    let dismiss = if *alert == Alert::ChangedOnDisk {
        let reload = button("Reload").on_hover_text("Undo then brings your edits back");
        view.send_if(reload.clicked(), Action::Reload);
        button("Keep mine")
    } else {
        button("Dismiss")
    };
    view.send_if(dismiss.clicked(), Command::Dismiss(alert.clone()));
}
