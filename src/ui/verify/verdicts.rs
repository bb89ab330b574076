//! The assertions with their verdicts, failures first.

use std::time::Duration;

use eframe::egui::{self, Ui};

use super::verdict::Details;
use crate::analysis::verify::{Request, Verification};
use crate::engines::Engine;
use crate::spec::{Entry, EntryId, Field, Section, counted};
use crate::ui::actions::Action;
use crate::ui::command::{AnalyseCommand, Command};
use crate::ui::kit::{self, Column, Records, advice, named, one_line, status};
use crate::ui::pages::Page;
use crate::ui::state::{State, TIME_LIMITS, View};
use crate::ui::theme::{Palette, icons, size, space};
use crate::ui::verifier::Standing;
use crate::ui::widgets::{formula, run_or_stop, standing_look};
use crate::ui::{code, findings};

const COLUMNS: [Column; 5] = [
    Column::fixed("Verdict", size::WORD_COLUMN),
    Column::fixed("Name", size::NAME_COLUMN + space::L),
    Column::rest("Claim"),
    Column::fixed("For", size::NUMBER_COLUMN),
    Column::fixed("", size::NUMBER_COLUMN),
];
const REQUIREMENTS: usize = 3;
/// More open questions than this end in a count.
const MOST_QUESTIONS: usize = 20;

/// The options for verifying, and how the verdicts are being looked at.
#[derive(Default)]
pub struct Verdicts {
    /// `None` leaves the choice to the verifier.
    engine: Option<Engine>,
    request: Request,
    shown: Shown,
    records: Records,
    details: Details,
}

#[derive(Clone, Copy, Default, PartialEq, Hash)]
enum Shown {
    #[default]
    All,
    Troubled,
    Proved,
}

/// One assertion, or one family of them.
struct Row<'a> {
    id: EntryId,
    entry: &'a Entry,
    standing: Standing,
}

impl Verdicts {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let state = view.state;
        let verifier = &state.results.verifier;
        let entries = state.document.spec().entries(Section::Assertions);
        let rows: Vec<_> = entries
            .map(|(id, entry)| Row { id, entry, standing: verifier.standing(id, &state.document) })
            .collect();
        self.arrange(state, &rows);
        if let Some(row) = self.records.selected() {
            let verify = self.verify(vec![rows[row].id]);
            super::details(ui, |ui| self.details.show(ui, view, rows[row].id, verify));
        }
        super::sheet(ui, view, Page::Verify, |ui, view| {
            if rows.is_empty() {
                advice(ui, "There is nothing to verify yet. An assertion says what must hold.");
                let add = kit::primary_button(ui, icons::PLUS, "Add an assertion…");
                return view.send_if(add.clicked(), Action::NewAssertion);
            }
            ui.horizontal_wrapped(|ui| self.tools(ui, view, &rows));
            self.news(ui, view, &rows);
            let has_keys = super::has_keys(ui, view);
            let mut columns = COLUMNS;
            if rows.iter().all(|row| row.entry.notes.requirements.is_empty()) {
                columns[REQUIREMENTS] = Column::fixed("", 0.0);
            }
            let opened = self.records.show(ui, &columns, has_keys, |ui, row, column| {
                rows[row].cell(ui, view, column);
            });
            if let Some(row) = opened {
                view.send(Command::Reveal(rows[row].id.field(Field::Formula)));
            }
        });
    }

    fn arrange(&mut self, state: &State, rows: &[Row]) {
        let document = &state.document;
        let revisions = (document.history.revision(), document.checked.revision);
        let ids: Vec<_> = rows.iter().map(|row| (row.id, row.standing as u8)).collect();
        let shown = self.shown;
        let listed = || {
            let mut listed: Vec<_> = (0..rows.len()).collect();
            listed.retain(|row| shown.admits(rows[*row].standing));
            listed.sort_by_key(|row| rows[*row].standing);
            listed
        };
        let key = (shown, revisions, ids);
        self.records.arrange(key, &COLUMNS, listed, |row, column| rows[row].text(column));
    }

    fn verify(&self, only: Vec<EntryId>) -> AnalyseCommand {
        let request = Request { only, ..self.request.clone() };
        AnalyseCommand::Verify(request, self.engine.unwrap_or(Engine::Auto))
    }

    fn tools(&mut self, ui: &mut Ui, view: &mut View, rows: &[Row]) {
        let choices =
            [(Shown::All, "All"), (Shown::Troubled, "Need attention"), (Shown::Proved, "Proved")];
        let choices = choices.map(|(shown, name)| {
            let count = rows.iter().filter(|row| shown.admits(row.standing)).count();
            (shown, format!("{name} {count}"))
        });
        let choices = choices.each_ref().map(|(shown, name)| (*shown, name.as_str()));
        self.shown = kit::segmented(ui, self.shown, &choices).unwrap_or(self.shown);
        self.records.filter_box(ui);
        let add = kit::button(ui, icons::PLUS, "From a pattern");
        view.send_if(add.clicked(), Action::NewAssertion);
        kit::settings_menu(ui, "Options", |ui| self.options(ui, view));
    }

    fn options(&mut self, ui: &mut Ui, view: &mut View) {
        let mut is_automatic = view.state.settings.verifies_automatically;
        let mut seconds = view.state.settings.verify_seconds;
        let mut has_changed = ui.checkbox(&mut is_automatic, "Verify after each edit").changed();
        ui.horizontal(|ui| {
            ui.label("for at most");
            let limit = egui::DragValue::new(&mut seconds).range(TIME_LIMITS).suffix(" s");
            has_changed |= ui.add(limit).changed();
        });
        view.send_if(has_changed, AnalyseCommand::Automate { is_automatic, seconds });
        kit::caption(ui, "When started from here");
        ui.checkbox(&mut self.request.shortest, "Shortest counterexamples");
        ui.checkbox(&mut self.request.cross_check, "Cross-check with every engine");
        ui.radio_value(&mut self.engine, None, "Let the verifier choose the engine");
        for engine in Engine::METHODS {
            ui.radio_value(&mut self.engine, Some(engine), engine.name());
        }
    }

    /// How the verification is going, and what it has found that is about no one assertion.
    fn news(&mut self, ui: &mut Ui, view: &mut View, rows: &[Row]) {
        let state = view.state;
        let palette = Palette::of(ui);
        let verifier = &state.results.verifier;
        let outcome = verifier.outcome(&state.document);
        let limit = verifier.attempt.as_ref().and_then(|attempt| attempt.limit_seconds);
        let is_open = outcome
            .is_some_and(|it| it.as_ref().is_ok_and(|it| !it.undecided.is_empty()))
            || outcome.is_some() && rows.iter().any(|row| row.standing == Standing::Unknown);
        ui.horizontal_wrapped(|ui| {
            if verifier.job.is_some() {
                run_or_stop(ui, view, verifier.job.as_ref(), Page::Verify, "");
            } else if ui.button("Run verification").on_hover_text("With no time limit").clicked() {
                view.send(self.verify(Vec::new()));
            }
            if let Some(seconds) = limit
                && (is_open || verifier.job.is_some())
            {
                let lift = kit::link(ui, &format!("Lift the limit of {seconds} s"));
                view.send_if(lift.clicked(), self.verify(Vec::new()));
            }
            match outcome {
                _ if !state.document.checked.can_run => {
                    let text = "Verification waits until the errors are mended.";
                    ui.label(status(icons::X, text, palette.bad));
                }
                Some(Ok(found)) if verifier.job.is_none() => {
                    ui.weak(found.summary());
                }
                Some(Err(error)) => {
                    ui.label(status(icons::X, error, palette.bad));
                }
                _ => {}
            }
        });
        if let Some(Ok(found)) = outcome {
            let trouble: Vec<_> =
                found.findings.iter().chain(&found.faults).chain(&found.warnings).collect();
            if !trouble.is_empty() {
                findings::first_of(ui, view, &trouble, true);
            }
            open_questions(ui, found);
        }
    }
}

fn open_questions(ui: &mut Ui, found: &Verification) {
    if found.undecided.is_empty() {
        return;
    }
    let palette = Palette::of(ui);
    let title = format!("{} left open", counted(found.undecided.len(), "other question"));
    egui::Popup::menu(&kit::chip(ui, status(icons::QUESTION, &title, palette.caution))).show(
        |ui| {
            ui.set_max_width(size::READING);
            for open in found.undecided.iter().take(MOST_QUESTIONS) {
                ui.label(code::sentence(
                    &format!("{}: {}", open.question, open.reason),
                    palette.text,
                ));
            }
            if found.undecided.len() > MOST_QUESTIONS {
                ui.weak(format!("and {} more", found.undecided.len() - MOST_QUESTIONS));
            }
        },
    );
}

impl Shown {
    fn admits(self, standing: Standing) -> bool {
        match self {
            Shown::All => true,
            Shown::Troubled => standing.needs_attention(),
            Shown::Proved => standing == Standing::Proved,
        }
    }
}

impl Row<'_> {
    fn text(&self, column: usize) -> String {
        match column {
            0 => self.standing.word().into(),
            1 => self.entry.name.clone(),
            2 => self.entry.statement().map(|it| it.formula.replace('\n', " ")).unwrap_or_default(),
            REQUIREMENTS => self.entry.notes.requirements.join(", "),
            _ => String::new(),
        }
    }

    fn cell(&self, ui: &mut Ui, view: &mut View, column: usize) {
        let text = self.text(column);
        match column {
            0 => self.verdict(ui, view.state),
            1 => _ = one_line(ui, kit::bold(text)),
            2 => _ = kit::wrapped(ui, formula(ui, &text, view.state.document.machine())),
            REQUIREMENTS => _ = one_line(ui, egui::RichText::new(text).weak()),
            _ => self.replay(ui, view),
        }
    }

    fn verdict(&self, ui: &mut Ui, state: &State) {
        let palette = Palette::of(ui);
        let verifier = &state.results.verifier;
        let (mut icon, colour) = standing_look(self.standing, &palette);
        let mut words = self.standing.word().to_string();
        let mut name = format!("{}: {words}", self.entry.bare_name());
        match verifier.members(self.id) {
            Some(members) if matches!(self.standing, Standing::Stale | Standing::WasViolated) => {
                name += &format!(", was {}", members.standing.word());
            }
            Some(members) if members.total > 1 && members.count(self.standing) > 0 => {
                let share = format!("{} of {}", members.count(self.standing), members.total);
                words = format!("{share} {words}");
                name += &format!(", {share}");
            }
            _ => {}
        }
        if let Some(attempt) = &verifier.attempt
            && verifier.is_working_on(self.id, self.standing)
        {
            icon = icons::HOURGLASS;
            words = format!("running, {} s", attempt.started.elapsed().as_secs());
            ui.ctx().request_repaint_after(Duration::from_secs(1));
        }
        named(one_line(ui, status(icon, &words, colour)), &name);
    }

    fn replay(&self, ui: &mut Ui, view: &mut View) {
        let Some(members) = view.state.results.verifier.members(self.id) else { return };
        let verdict = &members.worst().verdict;
        if verdict.run.is_some()
            && self.standing != Standing::Disabled
            && named(kit::link(ui, "Replay"), &format!("Replay {}", verdict.name)).clicked()
        {
            view.send(Command::replay_verdict(verdict));
        }
    }
}
