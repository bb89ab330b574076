//! Which small faults the assertions, or the scenarios, would miss.

use eframe::egui::{self, Color32, Ui};

use crate::analysis::mutation::{Mutant, Report, Request, Status};
use crate::ui::code;
use crate::ui::command::{AnalyseCommand, Command, FileCommand, Purpose, SimulateCommand};
use crate::ui::kit::{self, Column, Records, advice, one_line, status};
use crate::ui::pages::Page;
use crate::ui::state::View;
use crate::ui::theme::{Palette, icons, size};
use crate::ui::widgets::{formula, outcome, place_link, place_title, run_or_stop};

const MUTANT_COLUMNS: [Column; 4] = [
    Column::fixed("Result", size::WORD_COLUMN),
    Column::fixed("Where", size::PLACE_COLUMN),
    Column::rest("Fault"),
    Column::fixed("Caught by", size::NAME_COLUMN),
];
const SCORE_COLUMNS: [Column; 3] = [
    Column::rest("Name"),
    Column::fixed("Killed", size::WORD_COLUMN),
    Column::fixed("Out of", size::WORD_COLUMN),
];
const PURPOSE: &str = "Plants small faults in the tables, one at a time. Each that survives shows an assertion to add.";

/// The options for mutation analysis, and how its results are being looked at.
#[derive(Default)]
pub struct Mutation {
    pairs: bool,
    /// Zero for all of them.
    sample: usize,
    shown: Shown,
    mutants: Records,
    score_records: Records,
    /// The name, kills and chances of each table or judge, and the results that they are from.
    scores: Vec<[String; 3]>,
    scored_for: Option<(u64, Shown)>,
}

#[derive(Clone, Copy, Default, PartialEq, Hash)]
enum Shown {
    #[default]
    Missed,
    All,
    ByTable,
    ByJudge,
}

impl Mutation {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let results = &view.state.results;
        let task = &results.mutation;
        let shown = self.shown;
        let lists_mutants = matches!(shown, Shown::Missed | Shown::All);
        if let Some(report) = task.value()
            && lists_mutants
        {
            let listed = || {
                let is_listed = |it: &Mutant| shown == Shown::All || is_missed(it.status);
                let mut rows: Vec<_> = (0..report.mutants.len()).collect();
                rows.retain(|row| is_listed(&report.mutants[*row]));
                rows.sort_by_key(|row| !is_missed(report.mutants[*row].status));
                rows
            };
            let text = |row, column| text(report, row, column);
            self.mutants.arrange((results.generation, shown), &MUTANT_COLUMNS, listed, text);
            if let Some(row) = self.mutants.selected() {
                super::details(ui, |ui| details(ui, view, report, &report.mutants[row]));
            }
        }
        super::sheet(ui, view, Page::Mutation, |ui, view| {
            ui.horizontal_wrapped(|ui| self.tools(ui, view));
            let Some(report) = outcome(ui, view, task, PURPOSE) else { return };
            ui.weak(report.summary());
            ui.horizontal_wrapped(|ui| {
                let choices = [
                    (Shown::Missed, "Missed"),
                    (Shown::All, "All"),
                    (Shown::ByTable, "By table"),
                    (Shown::ByJudge, "By what caught them"),
                ];
                self.shown = kit::segmented(ui, shown, &choices).unwrap_or(shown);
                if lists_mutants { &mut self.mutants } else { &mut self.score_records }
                    .filter_box(ui);
            });
            if lists_mutants {
                self.list_mutants(ui, view, report);
            } else {
                self.list_scores(ui, view, report, shown);
            }
        });
    }

    fn tools(&mut self, ui: &mut Ui, view: &mut View) {
        let request = Request {
            pairs: self.pairs,
            sample: Some(self.sample).filter(|count| *count > 0),
            ..Request::default()
        };
        let job = view.state.results.mutation.job.as_ref();
        let is_started = run_or_stop(ui, view, job, Page::Mutation, "Score the assertions");
        view.send_if(is_started, AnalyseCommand::Mutate(request.clone()));
        let score = FileCommand::AskPath(Purpose::ScoreScenarios(request));
        view.send_if(ui.button("Score scenarios…").clicked(), score);
        kit::settings_menu(ui, "Options", |ui| {
            ui.checkbox(&mut self.pairs, "Two faults at a time");
            let sample = egui::DragValue::new(&mut self.sample).prefix("Mutants: ");
            ui.add(sample.custom_formatter(all_if_zero))
                .on_hover_text("How many to try; 0 for all");
        });
    }

    fn list_mutants(&mut self, ui: &mut Ui, view: &mut View, report: &Report) {
        let palette = Palette::of(ui);
        let has_keys = super::has_keys(ui, view);
        let opened = self.mutants.show(ui, &MUTANT_COLUMNS, has_keys, |ui, row, column| {
            let text = text(report, row, column);
            let (icon, colour) = look(report.mutants[row].status, &palette);
            match column {
                0 => one_line(ui, status(icon, &text, colour)),
                2 => kit::wrapped(ui, formula(ui, &text, &report.machine)),
                _ => one_line(ui, text),
            };
        });
        if let Some(row) = opened {
            view.send(Command::Reveal(report.mutants[row].mutations[0].place));
        }
    }

    fn list_scores(&mut self, ui: &mut Ui, view: &View, report: &Report, shown: Shown) {
        let key = (view.state.results.generation, shown);
        if self.scored_for.replace(key) != Some(key) {
            let by_table = report.scores();
            let chances: usize = by_table.values().map(|(_, chances)| chances).sum();
            let row = |name: &str, kills: usize, of: usize| {
                [name.into(), kills.to_string(), of.to_string()]
            };
            self.scores = if shown == Shown::ByTable {
                by_table.into_iter().map(|(name, (kills, of))| row(name, kills, of)).collect()
            } else {
                report.kills().map(|(name, kills)| row(name, kills, chances)).collect()
            };
        }
        let scores = &self.scores;
        let all = || (0..scores.len()).collect();
        self.score_records.arrange(key, &SCORE_COLUMNS, all, |row, it| scores[row][it].clone());
        self.score_records.show(
            ui,
            &SCORE_COLUMNS,
            super::has_keys(ui, view),
            |ui, row, column| {
                one_line(ui, &scores[row][column]);
            },
        );
    }
}

fn is_missed(status: Status) -> bool {
    matches!(status, Status::Survived | Status::Unknown)
}

fn look(status: Status, palette: &Palette) -> (&'static str, Color32) {
    match status {
        Status::Survived => (icons::WARNING, palette.caution),
        Status::Unknown => (icons::QUESTION, palette.caution),
        Status::Killed | Status::Inconsistent => (icons::CHECK, palette.good),
        Status::Invalid | Status::Equivalent => (icons::MINUS, palette.quiet),
    }
}

fn text(report: &Report, row: usize, column: usize) -> String {
    let mutant = &report.mutants[row];
    let spec = &report.machine.spec;
    match column {
        0 => mutant.status.name().into(),
        1 => place_title(spec, mutant.mutations[0].place),
        2 => {
            let changes = mutant
                .mutations
                .iter()
                .map(|it| format!("{} → {}", it.span.of(&spec.text(it.place)), it.replacement));
            changes.collect::<Vec<_>>().join("; ")
        }
        _ => mutant.killers.join(", "),
    }
}

fn details(ui: &mut Ui, view: &mut View, report: &Report, mutant: &Mutant) {
    let model = &report.machine;
    ui.label(kit::heading(format!("Mutant {}", mutant.number)));
    advice(
        ui,
        match mutant.status {
            Status::Survived => "It behaves differently, and nothing notices.",
            Status::Unknown => "It is not known whether anything would notice.",
            Status::Killed => "It is caught.",
            Status::Inconsistent => "The checks of the tables catch it.",
            Status::Invalid => "It is no specification at all, so it is not scored.",
            Status::Equivalent => "It behaves just as the original does.",
        },
    );
    for mutation in &mutant.mutations {
        let mut text = model.spec.text(mutation.place);
        kit::caption(ui, "As written");
        place_link(ui, view, mutation.place);
        ui.label(formula(ui, &text, model));
        text.replace_range(mutation.span.range(), &mutation.replacement);
        kit::caption(ui, "With the fault");
        ui.label(formula(ui, &text, model));
    }
    if !mutant.killers.is_empty() {
        kit::caption(ui, "Caught by");
        ui.label(mutant.killers.join(", "));
    }
    if let Some(reason) = &mutant.reason {
        kit::caption(ui, "What comes of it");
        ui.label(code::sentence(reason, Palette::of(ui).text));
    }
    if let Some(scenario) = &mutant.scenario
        && kit::button(ui, icons::PLAY, "Show").clicked()
    {
        let reason = mutant.reason.as_ref().map_or_else(String::new, |it| format!(": {it}"));
        let number = mutant.number;
        let caption =
            format!("This is the original, on the scenario that exposes mutant {number}{reason}.");
        view.send(SimulateCommand::Demonstrate { text: scenario.clone(), caption: Some(caption) });
    }
}

fn all_if_zero(count: f64, _: std::ops::RangeInclusive<usize>) -> String {
    if count == 0.0 { "all".into() } else { format!("{count:.0}") }
}
