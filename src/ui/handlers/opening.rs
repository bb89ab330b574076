//! Puts another document in the place of the open one.

use std::path::PathBuf;

use eframe::egui::ViewportCommand;

use super::waiting::Failure;
use crate::exchange::workbook;
use crate::samples::SAMPLES;
use crate::spec::{self, Section, Spec, file};
use crate::ui::command::{Choice, Command, FileCommand, Next, Then};
use crate::ui::contents::Block;
use crate::ui::dialogs::Dialog;
use crate::ui::document::Document;
use crate::ui::pages::Page;
use crate::ui::recovery::RecoveryCopy;
use crate::ui::tour::{self, Stage};
use crate::ui::workbench::Workbench;

impl Workbench {
    /// Asks first if that would lose work.
    pub(super) fn leave(&mut self, next: Next) {
        let mut titles = Vec::new();
        if self.state.document.has_unsaved_work() {
            titles.push(self.state.document.title());
        }
        titles.extend(self.state.simulation.unsaved_scenarios().map(|it| it.title()));
        if titles.is_empty() {
            return self.leave_now(next);
        }
        let text = format!("There are changes that are not saved in {}.", titles.join(", "));
        let choices = vec![
            Choice::new("Save changes", FileCommand::Save(Then::Leave(next.clone()))),
            Choice::new("Discard changes", FileCommand::LeaveNow(next)),
        ];
        self.dialog = Some(Dialog::ask("Unsaved changes", text, choices));
    }

    pub(super) fn leave_now(&mut self, next: Next) {
        match next {
            Next::Quit if !self.state.exports.is_empty() => {
                let choices = vec![Choice::new("Quit anyway", FileCommand::QuitDuringExport)];
                self.interrupt("An export is still running", "Quitting now stops it.", choices);
            }
            Next::Quit => {
                self.may_close = true;
                self.context.send_viewport_cmd(ViewportCommand::Close);
            }
            Next::Empty => self.install(Document::new(Spec::default())),
            Next::Sample(index) => {
                let work = move || Ok(Document::new(read(SAMPLES[index].text)?));
                self.wait_for("Opening the sample", work, move |workbench, document| {
                    workbench.install(document);
                    workbench.state.sample = Some(index);
                });
            }
            Next::Tour => {
                let work = || Ok(Document::new(read(tour::SPEC)?));
                self.wait_for("Opening the tour", work, |workbench, document| {
                    workbench.install(document);
                    workbench.state.tour = Some(Stage::Read);
                });
            }
            Next::File(path) => {
                let title = format!("Opening {}", path.display());
                self.wait_for(title, move || open(path), Workbench::install);
            }
            Next::Imported(spec) => {
                let work = move || {
                    let mut document = Document::new(spec);
                    document.mark_saved(Spec::default(), None);
                    Ok(document)
                };
                self.wait_for("Importing", work, Workbench::install);
            }
            Next::Abandoned(index) => self.recover(index),
        }
    }

    pub(super) fn import(&mut self, path: PathBuf) {
        let title = format!("Importing {}", path.display());
        let mut merged = self.spec().clone();
        let work = move || {
            let import = workbook::import(&path)?;
            if !import.is_whole {
                import.merge_into(&mut merged);
            }
            Ok((import, merged))
        };
        self.wait_for(title, work, |workbench, (import, merged)| {
            let command = if import.is_whole {
                FileCommand::Leave(Next::Imported(import.spec)).into()
            } else {
                Command::replace_spec(merged)
            };
            if import.warnings.is_empty() {
                return workbench.apply(command);
            }
            let choices = vec![Choice::new("Import it so", command)];
            workbench.interrupt("Check how the file was read", import.warnings.join("\n"), choices);
        });
    }

    fn recover(&mut self, index: usize) {
        let copy = self.state.abandoned[index].copy.clone();
        self.wait_for(
            "Recovering",
            move || recovered(copy),
            move |workbench, document| {
                workbench.install(document);
                let mut abandoned = workbench.state.abandoned.remove(index);
                let scenarios = std::mem::take(&mut abandoned.copy.scenarios);
                if !scenarios.is_empty() {
                    workbench.state.simulation.restore(scenarios);
                    workbench.open(Page::Scenarios);
                }
                if let Some(recovery) = &workbench.recovery {
                    recovery.adopt(abandoned);
                }
            },
        );
    }

    fn install(&mut self, document: Document) {
        let state = &mut self.state;
        state.document = document;
        state.document.start_check(&self.context, state.settings.check_seconds);
        state.sample = None;
        state.tour = None;
        state.simulation = Default::default();
        state.results = Default::default();
        state.revealed = None;
        state.uses_of = None;
        state.notice = None;
        self.shell = Default::default();
        self.journey = Default::default();
        self.rerun = Default::default();
        let first = self.state.document.contents.first().map(Block::id);
        let page = first.map_or(Page::Dictionary(Section::Variables), Page::Table);
        self.state.layout.start_with(page);
        self.focus_page();
        self.note_file();
    }
}

fn read(text: &str) -> Result<Spec, Failure> {
    Ok(spec::read(text)?.0)
}

fn open(path: PathBuf) -> Result<Document, Failure> {
    let opened = file::open(&path)?;
    let mut document = Document::new(opened.spec);
    document.path = Some(std::path::absolute(path)?);
    document.disk_text = Some(opened.text.into());
    Ok(document)
}

fn recovered(copy: RecoveryCopy) -> Result<Document, Failure> {
    let saved = copy.disk_text.as_deref().and_then(|text| read(text).ok()).unwrap_or_default();
    let mut spec = saved.clone();
    spec.replace_following_renamings(&read(&copy.text)?);
    let mut document = Document::new(spec);
    document.path = copy.path;
    document.scenario_names = saved.clone();
    document.mark_saved(saved, copy.disk_text);
    Ok(document)
}
