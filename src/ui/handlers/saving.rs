//! Saves the specification, then offers to carry its renamings over to the scenario files beside
//! it, then saves the scenarios. Any of these may ask something, and then hands on to the next.

use std::path::{Path, PathBuf};

use super::waiting::Failure;
use crate::exchange::{self, renaming};
use crate::model::references;
use crate::sim::scenario_text::{self, Renamings};
use crate::spec::{counted, file};
use crate::ui::command::{Choice, FileCommand, Purpose, Then};
use crate::ui::jobs::{Job, Task};
use crate::ui::scenario::{ScenarioFile, ScenarioId};
use crate::ui::watcher::has_changed;
use crate::ui::workbench::Workbench;

/// A question lists this many files at most.
const MOST_LISTED: usize = 10;

impl Workbench {
    pub(super) fn save(&mut self, then: Then) {
        let document = &self.state.document;
        if !document.has_unsaved_work() && self.state.has_unsaved_work() {
            return self.offer_rewriting(then);
        }
        let purpose = Purpose::SaveSpec(then);
        match document.path.clone() {
            None => self.ask_for_path(purpose),
            Some(path) if has_changed(&path, document.disk_text.as_deref()) => {
                self.ask_before_overwriting(purpose, path);
            }
            Some(path) => self.use_path(purpose, path),
        }
    }

    fn ask_before_overwriting(&mut self, purpose: Purpose, path: PathBuf) {
        let text = format!("Saving would overwrite what was changed in {}.", path.display());
        let mut choices = vec![
            Choice::new("Save as…", FileCommand::AskPath(purpose.clone())),
            Choice::new("Overwrite", FileCommand::UsePath(purpose.clone(), path)),
        ];
        if matches!(purpose, Purpose::SaveSpec(_)) {
            choices.push(Choice::new("Reload", FileCommand::Reload));
        }
        self.interrupt("The file has changed on disk", text, choices);
    }

    pub(super) fn write_spec(&mut self, path: &Path, then: Then) -> Result<(), Failure> {
        let path = std::path::absolute(path)?;
        let document = &mut self.state.document;
        let text = file::save(&path, document.spec())?;
        document.mark_saved(document.spec().clone(), Some(text.into()));
        if document.path.is_none() {
            // No scenario in that folder can have been written for its earlier names.
            document.scenario_names = document.spec().clone();
        }
        document.path = Some(path);
        self.note_file();
        self.offer_rewriting(then);
        Ok(())
    }

    /// Work that finds the renamings that the scenario files have not followed, and those files.
    fn search_for_old_names(&self) -> Option<impl FnOnce() -> (Renamings, Vec<PathBuf>) + use<>> {
        let document = &self.state.document;
        if !document.may_have_new_names() {
            return None;
        }
        let folder = document.folder()?.to_path_buf();
        let old = document.scenario_names.clone();
        let new = document.spec().clone();
        Some(move || {
            let renamings = references::renamings(&old, &new);
            let paths = renaming::outdated_scenarios(&folder, &renamings);
            (renamings, paths)
        })
    }

    /// Keeps the status line's count of scenario files with old names up to date.
    pub(in crate::ui) fn follow_renamings(&mut self) {
        let revision = self.state.document.history.revision();
        if self.state.results.outdated_scenarios.revision == revision {
            return;
        }
        let search = self.search_for_old_names();
        let task = &mut self.state.results.outdated_scenarios;
        task.revision = revision;
        match search {
            Some(search) => task.job = Some(Job::start(&self.context, None, |_| Ok(search().1))),
            None => *task = Task { revision, ..Task::default() },
        }
    }

    /// Not before the specification is saved: until then, the files on disk agree with each other.
    fn offer_rewriting(&mut self, then: Then) {
        let Some(search) = self.search_for_old_names() else { return self.save_scenarios(then) };
        let title = "Looking for scenarios with old names";
        self.wait_for(
            title,
            || Ok(search()),
            |workbench, (renamings, paths)| {
                if paths.is_empty() {
                    return workbench.settle_names(then);
                }
                let text = describe_rewriting(&renamings, &paths);
                let rewrite =
                    FileCommand::RewriteScenarios { renamings, paths, then: then.clone() };
                let choices = vec![
                    Choice::new("Rewrite them", rewrite),
                    Choice::new("Leave them as they are", FileCommand::KeepOldNames(then)),
                ];
                workbench.interrupt("Saved scenarios use the old names", text, choices);
            },
        );
    }

    pub(super) fn rewrite_scenarios(
        &mut self,
        renamings: Renamings,
        paths: Vec<PathBuf>,
        then: Then,
    ) {
        let work = move || {
            let mut rewritten = Vec::new();
            let mut failures = Vec::new();
            for path in paths {
                match renaming::rewrite_scenario(&path, &renamings) {
                    Ok(()) => rewritten.push(path),
                    Err(cause) => failures.push(cause.to_string()),
                }
            }
            Ok((renamings, rewritten, failures))
        };
        self.wait_for(
            "Rewriting scenarios",
            work,
            |workbench, (renamings, rewritten, failures)| {
                for scenario in workbench.state.simulation.scenarios_mut() {
                    if let Some(file) = &mut scenario.file
                        && rewritten.contains(&file.path)
                    {
                        file.text = scenario_text::renamed(&file.text, &renamings);
                        scenario.text = scenario_text::renamed(&scenario.text, &renamings);
                    }
                }
                if !failures.is_empty() {
                    return workbench.complain(failures.join("\n"));
                }
                workbench.settle_names(then);
                let count = counted(rewritten.len(), "scenario");
                workbench.state.notice = Some(format!("Saved, and rewrote {count}."));
            },
        );
    }

    /// From now on, the scenario files are taken to use the document's names.
    pub(super) fn settle_names(&mut self, then: Then) {
        let document = &mut self.state.document;
        document.scenario_names = document.spec().clone();
        self.state.results.outdated_scenarios = Task::default();
        self.state.results.are_scenarios_listed = false;
        self.save_scenarios(then);
    }

    pub(super) fn detach_scenario(&mut self, id: ScenarioId, then: Then) {
        if let Some(scenario) = self.state.simulation.scenarios_mut().find(|it| it.id == id) {
            scenario.file = None;
        }
        self.save_scenarios(then);
    }

    fn save_scenarios(&mut self, then: Then) {
        let mut written = Vec::new();
        loop {
            let Some(scenario) = self.state.simulation.unsaved_scenarios().next() else { break };
            let id = scenario.id;
            let purpose = Purpose::SaveScenario(id, Some(then.clone()));
            let Some(file) = &scenario.file else { return self.ask_for_path(purpose) };
            let path = file.path.clone();
            if has_changed(&path, Some(&file.text)) {
                return self.ask_before_overwriting(purpose, path);
            }
            let title = scenario.title();
            if scenario.is_only_stepped() {
                let text =
                    format!("You have taken steps after the end of {title}. Do they belong in it?");
                let choices = vec![
                    Choice::new("Leave the file as it is", FileCommand::Detach(id, then)),
                    Choice::new("Add the steps", FileCommand::UsePath(purpose, path)),
                ];
                return self.interrupt("New steps in a saved scenario", text, choices);
            }
            written.push(title);
            if let Err(cause) = self.write_scenario(id, &path, None) {
                return self.complain(cause);
            }
        }
        self.state.notice = Some(match &written[..] {
            [] => "Saved.".into(),
            titles => format!("Saved, with {}.", titles.join(", ")),
        });
        if let Then::Leave(next) = then {
            self.leave_now(next);
        }
    }

    /// With `then`, goes on to the other unsaved scenarios.
    pub(super) fn write_scenario(
        &mut self,
        id: ScenarioId,
        path: &Path,
        then: Option<Then>,
    ) -> Result<(), Failure> {
        let path = std::path::absolute(path)?;
        exchange::check_destination(&path)?;
        let scenario = self.state.simulation.scenarios_mut().find(|it| it.id == id);
        let scenario = scenario.ok_or("That scenario has been closed.")?;
        file::write_atomically(&path, scenario.text.as_bytes())?;
        self.state.results.are_scenarios_listed = false;
        self.state.notice = Some(format!("Wrote {}.", path.display()));
        // As it will read back, so that it is not taken to have changed on disk.
        scenario.text = scenario.text.replace("\r\n", "\n").replace('\r', "\n");
        scenario.is_written = false;
        scenario.file = Some(ScenarioFile { path, text: scenario.text.clone() });
        if let Some(then) = then {
            self.save_scenarios(then);
        }
        Ok(())
    }
}

fn describe_rewriting(renamings: &Renamings, paths: &[PathBuf]) -> String {
    let mut changes: Vec<_> =
        renamings.iter().map(|(old, new)| format!("{old} is now {new}")).collect();
    changes.sort();
    let mut lines = vec![format!("{}. These no longer run as they did:", changes.join(", "))];
    for path in paths.iter().take(MOST_LISTED) {
        lines.push(path.file_name().unwrap_or_default().to_string_lossy().into());
    }
    if paths.len() > MOST_LISTED {
        lines.push(format!("and {} more", paths.len() - MOST_LISTED));
    }
    lines.join("\n")
}
