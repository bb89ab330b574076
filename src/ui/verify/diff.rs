//! What differs from another version, in the text and in behaviour.

use eframe::egui::Ui;

use crate::analysis::compare::{Behaviour, Change};
use crate::spec::counted;
use crate::ui::code;
use crate::ui::command::{AnalyseCommand, Command, FileCommand, Purpose};
use crate::ui::kit::{self, Column, Records, one_line, status};
use crate::ui::pages::Page;
use crate::ui::state::View;
use crate::ui::theme::{Palette, icons, size};
use crate::ui::widgets::{outcome, place_link, run_or_stop};

const COLUMNS: [Column; 2] = [Column::fixed("In", size::WORD_COLUMN), Column::rest("Change")];
const PURPOSE: &str = "Lists what has changed, and either proves that the outputs behave the same or finds a scenario on which they differ.";

/// How the changes are being looked at.
#[derive(Default)]
pub struct Diff {
    records: Records,
}

impl Diff {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let results = &view.state.results;
        let task = &results.diff;
        let palette = Palette::of(ui);
        let changes = task.value().map_or(&[][..], |it| &it.changes);
        let key = (results.generation, changes.len());
        let all = || (0..changes.len()).collect();
        self.records.arrange(key, &COLUMNS, all, |row, column| text(&changes[row], column).into());
        if let Some(row) = self.records.selected() {
            super::details(ui, |ui| {
                ui.label(kit::heading(format!("Change {} of {}", row + 1, changes.len())));
                if let Some(place) = changes[row].place {
                    place_link(ui, view, place);
                }
                ui.label(code::sentence(&changes[row].text, palette.text));
            });
        }
        super::sheet(ui, view, Page::Diff, |ui, view| {
            ui.horizontal_wrapped(|ui| self.tools(ui, view));
            let Some(comparison) = outcome(ui, view, task, PURPOSE) else { return };
            ui.weak(format!("{} from {}", counted(changes.len(), "change"), comparison.other));
            if let Some(behaviour) = &comparison.behaviour {
                ui.horizontal_wrapped(|ui| show_behaviour(ui, view, behaviour));
            }
            let has_keys = super::has_keys(ui, view);
            let opened = self.records.show(ui, &COLUMNS, has_keys, |ui, row, column| {
                let text = text(&changes[row], column);
                if column == 0 {
                    one_line(ui, text);
                } else {
                    kit::wrapped(ui, code::sentence(text, palette.text));
                }
            });
            if let Some(place) = opened.and_then(|row| changes[row].place) {
                view.send(Command::Reveal(place));
            }
        });
    }

    fn tools(&mut self, ui: &mut Ui, view: &mut View) {
        let job = view.state.results.diff.job.as_ref();
        if run_or_stop(ui, view, job, Page::Diff, "Compare with the saved file") {
            let saved = view.state.document.saved.clone();
            view.send(AnalyseCommand::Compare("the saved version".into(), saved));
        }
        let other = FileCommand::AskPath(Purpose::CompareWith);
        view.send_if(ui.button("With another file…").clicked(), other);
        self.records.filter_box(ui);
    }
}

fn text(change: &Change, column: usize) -> &str {
    match change.place {
        _ if column > 0 => &change.text,
        Some(place) => place.entry().map_or("Overview", |id| id.section.title()),
        None => "Removed",
    }
}

fn show_behaviour(ui: &mut Ui, view: &mut View, behaviour: &Behaviour) {
    let palette = Palette::of(ui);
    let is_same = matches!(behaviour, Behaviour::Same);
    let (icon, colour) =
        if is_same { (icons::CHECK, palette.good) } else { (icons::WARNING, palette.caution) };
    ui.label(status(icon, &behaviour.describe(), colour));
    if let Behaviour::Different { scenario, .. } = behaviour
        && kit::button(ui, icons::PLAY, "Show the difference").clicked()
    {
        view.send(Command::replay(&scenario.to_string()));
    }
}
