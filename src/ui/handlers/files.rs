//! Asks for paths, and hands each to whatever it was wanted for.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use super::waiting::Failure;
use crate::exchange::{self, runs, suite};
use crate::samples::SAMPLES;
use crate::spec::{counted, file};
use crate::ui::command::{AnalyseCommand, Command, FileCommand, Next, Purpose, SimulateCommand};
use crate::ui::dialogs::Dialog;
use crate::ui::file_dialog::{PathAnswer, PathRequest, Wanted};
use crate::ui::workbench::Workbench;

impl Workbench {
    pub(super) fn file(&mut self, command: FileCommand) {
        match command {
            FileCommand::Leave(next) => self.leave(next),
            FileCommand::LeaveNow(next) => self.leave_now(next),
            FileCommand::Save(then) => self.save(then),
            FileCommand::RewriteScenarios { renamings, paths, then } => {
                self.rewrite_scenarios(renamings, paths, then);
            }
            FileCommand::KeepOldNames(then) => self.settle_names(then),
            FileCommand::Detach(id, then) => self.detach_scenario(id, then),
            FileCommand::AskPath(purpose) => self.ask_for_path(purpose),
            FileCommand::UsePath(purpose, path) => self.use_path(purpose, path),
            FileCommand::Reload => self.reload(),
            FileCommand::Discard(index) => self.state.abandoned.remove(index).discard(),
            FileCommand::StopExport(path) => self.stop_export(&path),
            FileCommand::QuitDuringExport => {
                self.state.exports.clear();
                self.leave_now(Next::Quit);
            }
            FileCommand::LimitExports(seconds) => self.state.settings.export_seconds = seconds,
        }
    }

    pub(super) fn use_path(&mut self, purpose: Purpose, path: PathBuf) {
        if let Err(cause) = self.try_path(purpose, path) {
            self.complain(cause);
        }
    }

    fn try_path(&mut self, purpose: Purpose, path: PathBuf) -> Result<(), Failure> {
        let reading = format!("Reading {}", path.display());
        match purpose {
            Purpose::Open => self.leave(Next::File(path)),
            Purpose::SaveSpec(then) => self.write_spec(&path, then)?,
            Purpose::SaveScenario(id, then) => self.write_scenario(id, &path, then)?,
            Purpose::Import => self.import(path),
            Purpose::Export(format) => self.export(format, path)?,
            Purpose::OpenScenario => self.simulate(SimulateCommand::OpenFile(path)),
            Purpose::ExportTrace => {
                exchange::check_destination(&path)?;
                let trace = self.state.simulation.trace.clone().ok_or("There is no trace.")?;
                self.write_file(path, move || runs::to_csv(&trace));
            }
            Purpose::Write { extension, bytes, .. } => {
                if extension != "ron" {
                    exchange::check_destination(&path)?;
                }
                self.write_file(path, move || bytes.to_vec());
            }
            Purpose::PanelPicture => {
                let path = std::path::absolute(path)?;
                let folder = self.state.document.folder().map(std::path::absolute).transpose()?;
                let near = folder.and_then(|folder| path.strip_prefix(folder).ok());
                // Written the same on every system, since the file may be opened on another.
                let text = near.unwrap_or(&path).to_string_lossy().replace(MAIN_SEPARATOR, "/");
                self.apply(Command::edit(move |spec| {
                    spec.header_mut().panel.picture.clone_from(&text);
                    None
                }));
            }
            Purpose::CompareWith => {
                let name = path.display().to_string();
                self.wait_for(
                    reading,
                    move || Ok(file::open(&path)?.spec),
                    |workbench, spec| {
                        workbench.analyse(AnalyseCommand::Compare(name, spec));
                    },
                );
            }
            Purpose::WriteTests => {
                let tests =
                    self.state.results.tests.value().ok_or("There are no tests to write.")?;
                let tests = tests.value.clone();
                let work = move || {
                    suite::write_tests(&tests, &path)?;
                    Ok(format!(
                        "Wrote {} to {}.",
                        counted(tests.tests.len(), "test"),
                        path.display()
                    ))
                };
                self.wait_for("Writing the tests", work, Workbench::notify);
            }
            Purpose::ScoreScenarios(mut request) => {
                self.wait_for(
                    reading,
                    move || Ok(runs::read_all(&path)?),
                    |workbench, texts| {
                        request.scenarios = Some(texts);
                        workbench.analyse(AnalyseCommand::Mutate(request));
                    },
                );
            }
        }
        Ok(())
    }

    fn write_file(&mut self, path: PathBuf, bytes: impl FnOnce() -> Vec<u8> + Send + 'static) {
        let title = format!("Writing {}", path.display());
        let work = move || {
            file::write_atomically(&path, &bytes())?;
            Ok(format!("Wrote {}.", path.display()))
        };
        self.wait_for(title, work, |workbench, notice| {
            workbench.state.results.are_scenarios_listed = false;
            workbench.notify(notice);
        });
    }

    fn path_request(&self, purpose: &Purpose) -> PathRequest {
        let mut model = self.state.document.path.as_ref();
        if let Purpose::SaveScenario(id, _) = purpose {
            let scenario = self.state.simulation.scenarios().find(|it| it.id == *id);
            model = scenario.and_then(|it| it.path()).or(model);
        }
        let folder = match model.and_then(|path| path.parent()) {
            Some(folder) => folder.to_path_buf(),
            None => std::env::current_dir().unwrap_or_default(),
        };
        let stem = match (purpose, model.and_then(|path| path.file_stem()), self.state.sample) {
            (Purpose::Write { stem: Some(stem), .. }, ..) => file_stem(stem),
            (_, Some(stem), _) => stem.to_string_lossy().into(),
            (_, None, Some(index)) => SAMPLES[index].key.into(),
            (_, None, None) => file_stem(&self.spec().header().name.to_lowercase()),
        };
        let wanted = match purpose.extension() {
            Some(extension) => Wanted::FileToWrite(format!("{stem}.{extension}")),
            None if purpose.wants_folder() => Wanted::Folder,
            None => Wanted::FileToOpen,
        };
        PathRequest { wanted, folder }
    }

    pub(super) fn ask_by_typing(&mut self, purpose: Purpose) {
        self.dialog = Some(Dialog::path(self.path_request(&purpose), purpose));
    }

    /// The desktop's dialog is another program's, so it is the wait that makes it modal.
    pub(super) fn ask_for_path(&mut self, purpose: Purpose) {
        let Some(dialog) = self.file_dialog.clone() else { return self.ask_by_typing(purpose) };
        let request = self.path_request(&purpose);
        let title = "Waiting for the file dialog";
        self.wait_for(
            title,
            move || Ok(dialog(request)),
            |workbench, answer| match answer {
                PathAnswer::Chosen(path) => {
                    let path = with_usual_extension(&path, &purpose);
                    workbench.use_path(purpose, path);
                }
                PathAnswer::Unavailable => workbench.ask_by_typing(purpose),
                PathAnswer::Cancelled => {}
            },
        );
    }
}

/// The words of a name, joined so that any system takes them for a file's.
fn file_stem(name: &str) -> String {
    let words: Vec<_> =
        name.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
    if words.is_empty() { "specification".into() } else { words.join("_") }
}

/// Unless that names another file, which the dialog has not asked about replacing.
fn with_usual_extension(path: &Path, purpose: &Purpose) -> PathBuf {
    let completed = purpose.complete(path);
    if completed.exists() || path.exists() { path.into() } else { completed }
}
