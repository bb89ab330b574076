//! Opening, saving, importing and exporting.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use eframe::egui::ViewportCommand;

use crate::exchange::{self, runs, suite, workbook};
use crate::samples::SAMPLES;
use crate::spec::{self, Section, Spec, counted, file};
use crate::ui::Workbench;
use crate::ui::command::{AnalyseCommand, Command, FileCommand, Next, Purpose, SimulateCommand};
use crate::ui::dialogs::Dialog;
use crate::ui::document::Document;
use crate::ui::edits::Choice;
use crate::ui::jobs::Job;
use crate::ui::tabs::{self, Tab};

const MOST_RECENT: usize = 8;
/// A file dialog that gives nothing sooner than this was never shown.
const QUICKEST_ANSWER: Duration = Duration::from_millis(500);

/// What to do with a file that is dropped on the window.
pub fn command_for_file(path: PathBuf) -> Command {
    let purpose = match () {
        () if runs::has_extension(&path, "scenario") || runs::is_recording(&path) => {
            Purpose::OpenScenario
        }
        () if runs::has_extension(&path, "xlsx") => Purpose::Import,
        () => Purpose::Open,
    };
    FileCommand::UsePath(purpose, path).into()
}

impl Purpose {
    /// That of the file to be written, if one is.
    pub fn extension(&self) -> Option<&'static str> {
        match self {
            Purpose::SaveAs(_) => Some("ron"),
            Purpose::Export(format) => Some(format.extension()),
            Purpose::Write { extension, .. } => Some(extension),
            _ => None,
        }
    }

    pub fn wants_folder(&self) -> bool {
        matches!(self, Purpose::WriteTests | Purpose::ScoreScenarios(_))
    }
}

impl Workbench {
    pub(super) fn file(&mut self, command: FileCommand) {
        let result = match command {
            FileCommand::Leave(next) if self.state.document.has_unsaved_work() => {
                let save = Choice::new(
                    "Save changes",
                    FileCommand::Save { overwrite: false, then: Some(next.clone()) },
                );
                let choices =
                    vec![save, Choice::new("Discard changes", FileCommand::LeaveNow(next))];
                return self.dialog = Some(Dialog::ask(
                    "Unsaved changes",
                    format!("{} has changes that are not saved.", self.state.document.title()),
                    choices,
                ));
            }
            FileCommand::Leave(next) | FileCommand::LeaveNow(next) => self.leave(next),
            FileCommand::Save { overwrite: false, then } if self.has_changed_on_disk() => {
                let elsewhere =
                    Choice::new("Save as…", FileCommand::AskPath(Purpose::SaveAs(then.clone())));
                let choices = vec![
                    elsewhere,
                    Choice::new("Overwrite", FileCommand::Save { overwrite: true, then }),
                    Choice::new("Reload", FileCommand::Reload),
                ];
                return self.dialog = Some(Dialog::ask(
                    "The file has changed on disk",
                    "Saving would overwrite what was changed there.",
                    choices,
                ));
            }
            FileCommand::Save { then, .. } => match self.state.document.path.clone() {
                Some(path) => self.use_path(Purpose::SaveAs(then), path),
                None => return self.ask_for_path(Purpose::SaveAs(then)),
            },
            FileCommand::AskPath(purpose) => return self.ask_for_path(purpose),
            FileCommand::UsePath(purpose, path) => self.use_path(purpose, path),
            FileCommand::Reload => self.reload(),
            FileCommand::Discard(index) => return self.state.abandoned.remove(index).discard(),
        };
        if let Err(cause) = result {
            self.complain("That did not work", cause);
        }
    }

    fn leave(&mut self, next: Next) -> Result<(), Box<dyn std::error::Error>> {
        let read = |text: &str| spec::read(text).map(|(spec, _)| spec);
        let sample = if let Next::Sample(index) = next { Some(index) } else { None };
        let document = match next {
            Next::Quit => {
                self.may_close = true;
                self.context.send_viewport_cmd(ViewportCommand::Close);
                return Ok(());
            }
            Next::Empty => Document::new(Spec::default(), None, None),
            Next::Sample(index) => Document::new(read(SAMPLES[index].text)?, None, None),
            Next::File(path) => {
                let opened = file::open(&path)?;
                Document::new(
                    opened.spec,
                    Some(std::path::absolute(path)?),
                    Some(opened.text.into()),
                )
            }
            Next::Imported(spec) => {
                let mut document = Document::new(spec, None, None);
                document.mark_saved(Spec::default(), None);
                document
            }
            Next::Abandoned(index) => {
                let work = self.state.abandoned[index].work.clone();
                let mut document = Document::new(read(&work.text)?, work.path, None);
                document.mark_saved(
                    work.disk_text.as_deref().and_then(|text| read(text).ok()).unwrap_or_default(),
                    work.disk_text,
                );
                let abandoned = self.state.abandoned.remove(index);
                if let Some(recovery) = &self.disk.recovery {
                    recovery.adopt(abandoned);
                }
                document
            }
        };
        let state = &mut self.state;
        (state.document, state.sample, state.simulation, state.results) =
            (document, sample, Default::default(), Default::default());
        (state.revealed, state.uses_of, state.notice) = (None, None, None);
        (self.panels, self.journey) = Default::default();
        self.disk.kept = Some((u64::MAX, None));
        state.document.start_check(&self.context, state.settings.check_seconds);
        let first = state
            .document
            .spec()
            .id_at(Section::Tables, 0)
            .map_or(Tab::Dictionary(Section::Variables), Tab::Table);
        tabs::close(&mut self.dock, |tab| tab.entry().is_some() || *tab == Tab::Start);
        self.open(first);
        self.note_path();
        Ok(())
    }

    fn note_path(&mut self) {
        let (path, recent) = (self.state.document.path.clone(), &mut self.state.settings.recent);
        recent.retain(|other| Some(other) != path.as_ref());
        recent.splice(0..0, path.clone().filter(|path| path.to_str().is_some()));
        recent.truncate(MOST_RECENT);
        let _ = self.disk.watched.send(path);
    }

    fn reload(&mut self) -> Result<(), Box<dyn std::error::Error>> {
        let document = &mut self.state.document;
        let Some(path) = &document.path else { return Ok(()) };
        let opened = file::open(path)?;
        document.history.edit(None, |spec| *spec = opened.spec.clone());
        document.mark_saved(opened.spec, Some(opened.text.into()));
        self.state.notice = Some("Reloaded from disk.".into());
        Ok(())
    }

    fn use_path(
        &mut self,
        purpose: Purpose,
        path: PathBuf,
    ) -> Result<(), Box<dyn std::error::Error>> {
        let written = format!("Wrote {}.", path.display());
        let command = match purpose {
            Purpose::Open => FileCommand::Leave(Next::File(path)).into(),
            Purpose::SaveAs(then) => {
                let (document, path) = (&mut self.state.document, std::path::absolute(path)?);
                let text = file::save(&path, document.spec())?;
                document.mark_saved(document.spec().clone(), Some(text.into()));
                document.path = Some(path);
                self.note_path();
                then.map_or(Command::Notify("Saved.".into()), |next| {
                    FileCommand::LeaveNow(next).into()
                })
            }
            Purpose::Import => match workbook::import(&path)? {
                import if import.is_whole => FileCommand::Leave(Next::Imported(import.spec)).into(),
                import => Command::edit(move |spec| {
                    import.merge_into(spec);
                    None
                }),
            },
            Purpose::Export(format) => {
                exchange::check_destination(&path)?;
                let (version, analyst) = (self.state.document.version(), self.analyst());
                // What is on disk is what a reader can check the report's digest against.
                let source = self
                    .state
                    .document
                    .disk_text
                    .clone()
                    .filter(|_| !self.state.document.has_unsaved_work());
                let source = source.and(
                    self.state.document.path.as_deref().and_then(|it| file::read_bytes(it).ok()),
                );
                self.state.results.export.job = Some(Job::start(
                    &self.context,
                    Some(Duration::from_secs(300)),
                    move |outbox| {
                        let machine = if format.needs_meaning() {
                            version.runnable()?
                        } else {
                            version.machine()
                        };
                        let source =
                            source.unwrap_or_else(|| spec::write(&version.spec).into_bytes());
                        let export =
                            exchange::export(machine, &source, format, &analyst(&outbox.control))?;
                        file::write_atomically(&path, &export.bytes)
                            .map_err(|cause| cause.to_string())?;
                        Ok(if export.left_out.is_empty() {
                            written
                        } else {
                            format!("{written} Left out: {}", export.left_out.join("; "))
                        })
                    },
                ));
                Command::Notify("Exporting…".into())
            }
            Purpose::OpenScenario => SimulateCommand::OpenFile(path).into(),
            Purpose::Write { bytes, .. } => {
                file::write_atomically(&path, &bytes)?;
                Command::Notify(written)
            }
            Purpose::CompareWith => {
                AnalyseCommand::Compare(path.display().to_string(), file::open(&path)?.spec).into()
            }
            Purpose::WriteTests => {
                let tests =
                    &self.state.results.tests.value().ok_or("There are no tests to write.")?.value;
                suite::write_tests(tests, &path)?;
                Command::Notify(format!(
                    "Wrote {} to {}.",
                    counted(tests.tests.len(), "test"),
                    path.display()
                ))
            }
            Purpose::ScoreScenarios(mut request) => {
                request.scenarios = Some(runs::read_all(&path)?);
                AnalyseCommand::Mutate(request).into()
            }
        };
        self.apply(command);
        Ok(())
    }

    fn suggested_path(&self, purpose: &Purpose) -> (PathBuf, String) {
        let path = self.state.document.path.as_deref();
        let folder = path
            .and_then(Path::parent)
            .map(Path::to_path_buf)
            .or_else(|| std::env::current_dir().ok())
            .unwrap_or_default();
        let unnamed = self.state.sample.map_or("specification", |index| SAMPLES[index].key);
        let stem =
            path.and_then(Path::file_stem).map_or(unnamed.into(), |stem| stem.to_string_lossy());
        (
            folder,
            purpose.extension().map_or_else(String::new, |extension| format!("{stem}.{extension}")),
        )
    }

    pub(super) fn ask_by_typing(&mut self, purpose: Purpose) {
        let (folder, name) = self.suggested_path(&purpose);
        self.dialog = Some(Dialog::path(purpose, folder, name));
    }

    fn ask_for_path(&mut self, purpose: Purpose) {
        if !self.disk.has_file_dialogs {
            return self.ask_by_typing(purpose);
        }
        let ((folder, name), wants_folder) =
            (self.suggested_path(&purpose), purpose.wants_folder());
        let job = Job::start(&self.context, None, move |_| {
            let (started, dialog) = (Instant::now(), rfd::FileDialog::new().set_directory(folder));
            let path = match () {
                () if wants_folder => dialog.pick_folder(),
                () if name.is_empty() => dialog.pick_file(),
                () => dialog.set_file_name(name).save_file(),
            };
            if path.is_none() && started.elapsed() < QUICKEST_ANSWER {
                Err("no file dialog".into())
            } else {
                Ok(path)
            }
        });
        self.disk.picking = Some((purpose, Some(job)));
    }

    pub(super) fn follow_file_dialog(&mut self) {
        let Some(answer) = self.disk.picking.as_mut().and_then(|(_, job)| Job::drain(job).pop())
        else {
            return;
        };
        match (self.disk.picking.take(), answer) {
            (Some((purpose, _)), Ok(Some(path))) => {
                self.apply(FileCommand::UsePath(purpose, path).into())
            }
            (Some((purpose, _)), Err(_)) => self.ask_by_typing(purpose),
            _ => {}
        }
    }
}
