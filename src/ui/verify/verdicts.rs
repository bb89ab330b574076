//! Each assertion's verdict, with its trace to replay.

use eframe::egui::{self, Ui};

use crate::analysis::verify::{Request, Status};
use crate::engines::Engine;
use crate::spec::{EntryId, Field, Section};
use crate::ui::actions::Action;
use crate::ui::command::{AnalyseCommand, Command};
use crate::ui::findings::finding;
use crate::ui::kit::{advice, bold, chip, flowing_rows, icon_button, named, status};
use crate::ui::pages::Page;
use crate::ui::state::View;
use crate::ui::theme::{Palette, icons};
use crate::ui::widgets::{formula, run_or_stop};

/// More faults than this are left to the list of problems.
const MOST_FAULTS: usize = 2;
const ENGINES: [Engine; 7] = [
    Engine::Auto,
    Engine::Explicit,
    Engine::Random,
    Engine::Bdd,
    Engine::Bmc,
    Engine::Induction,
    Engine::Pdr,
];

/// The options for verifying.
#[derive(Default)]
pub struct Verify {
    /// A position among the engines.
    engine: usize,
    request: Request,
}

impl Verify {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let state = view.state;
        let palette = Palette::of(ui);
        let verifier = &state.results.verifier;
        let spec = state.document.spec();
        ui.horizontal_wrapped(|ui| {
            if run_or_stop(ui, view, verifier.job.as_ref(), Page::Verify, "Run verification") {
                view.send(AnalyseCommand::Verify(self.request.clone(), ENGINES[self.engine]));
            }
            let mut on_edit = state.settings.verify_on_edit;
            view.send_if(
                ui.checkbox(&mut on_edit, "On every edit").changed(),
                AnalyseCommand::VerifyOnEdit(on_edit),
            );
            ui.menu_button("Options", |ui| {
                ui.checkbox(&mut self.request.shortest, "Shortest traces");
                ui.checkbox(&mut self.request.cross_check, "Cross-check with every engine");
                ui.separator();
                for (index, engine) in ENGINES.iter().enumerate() {
                    ui.radio_value(&mut self.engine, index, engine.name());
                }
            });
        });
        match &verifier.last {
            Some(Err(error)) => {
                ui.label(status(icons::X_CIRCLE, error, palette.bad));
            }
            Some(Ok(last)) if verifier.revision == Some(state.document.history.revision()) => {
                ui.label(last.summary());
                if !last.assumptions.is_empty() {
                    ui.add(
                        egui::Label::new(
                            egui::RichText::new(format!(
                                "Assuming {}",
                                last.assumptions.join(", ")
                            ))
                            .weak(),
                        )
                        .truncate(),
                    );
                }
                for fault in last.findings.iter().chain(&last.faults).take(MOST_FAULTS) {
                    finding(ui, view, fault, true);
                }
            }
            _ => {}
        }
        if spec.count(Section::Assertions) == 0 {
            advice(ui, "There is nothing to verify yet. An assertion says what must always hold.");
            view.send_if(ui.button("Add an assertion…").clicked(), Action::NewAssertion);
        }
        let one = |id| {
            AnalyseCommand::Verify(
                Request { only: vec![id], ..self.request.clone() },
                ENGINES[self.engine],
            )
        };
        flowing_rows(ui, spec.count(Section::Assertions), |ui, index| {
            let Some(id) = spec.id_at(Section::Assertions, index) else { return };
            ui.separator();
            assertion(ui, view, id, one(id));
        });
    }
}

fn assertion(ui: &mut Ui, view: &mut View, id: EntryId, verify: AnalyseCommand) {
    let document = &view.state.document;
    let verifier = &view.state.results.verifier;
    let palette = Palette::of(ui);
    let Some((name, statement)) =
        document.spec().entry(id).and_then(|entry| Some((&entry.name, entry.statement()?)))
    else {
        return;
    };
    let verdict = verifier.verdict(id, document);
    let (icon, colour, word) = match verdict {
        _ if !statement.enabled => (icons::MINUS_CIRCLE, palette.quiet, "disabled".into()),
        None => (
            icons::CIRCLE_DASHED,
            palette.quiet,
            if verifier.job.is_some() { "working…" } else { "not verified" }.into(),
        ),
        Some((verdict, true)) => (
            icons::CLOCK_COUNTER_CLOCKWISE,
            palette.quiet,
            format!("stale, was {}", verdict.headline()),
        ),
        Some((verdict, false)) => match verdict.status {
            Status::Proved if verdict.vacuous != Some(true) => {
                (icons::CHECK_CIRCLE, palette.good, verdict.headline().to_string())
            }
            Status::Violated => (icons::X_CIRCLE, palette.bad, verdict.headline().into()),
            _ => (icons::QUESTION, palette.caution, verdict.headline().into()),
        },
    };
    ui.horizontal_wrapped(|ui| {
        view.send_if(chip(ui, bold(name)).clicked(), Command::Reveal(id.field(Field::Formula)));
        let label = named(ui.label(status(icon, &word, colour)), &format!("{name}: {word}"));
        if let Some((verdict, _)) = verdict {
            label.on_hover_text(verdict.detail());
        }
        view.send_if(
            icon_button(ui, icons::ARROW_CLOCKWISE, &format!("Verify {name}")).clicked(),
            verify,
        );
        if let Some((verdict, _)) = verdict
            && let Some(run) = &verdict.run
        {
            if named(ui.button(format!("{} Replay", icons::PLAY)), &format!("Replay {name}"))
                .clicked()
            {
                view.send(Command::replay_verdict(verdict));
            }
            if icon_button(ui, icons::FLOPPY_DISK, "Save as scenario").clicked() {
                view.send(Command::save_as("scenario", run.to_string()));
            }
        }
    });
    ui.add(egui::Label::new(formula(ui, &statement.formula, document.machine())).wrap());
    if let Some((verdict, false)) = verdict {
        if verdict.status != Status::Proved {
            advice(ui, &verdict.detail().replace('`', ""));
        }
        for remark in verdict.remarks().into_iter().chain(verdict.notes()) {
            advice(ui, &remark.replace('`', ""));
        }
    }
}
