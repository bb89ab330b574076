//! Runs the scenarios that lie beside the specification.

use std::path::Path;
use std::sync::Arc;

use crate::analysis::testing;
use crate::exchange::runs::{self, RunError};
use crate::model::references;
use crate::samples::{SAMPLES, Sample};
use crate::sim::{Machine, scenario, scenario_text};
use crate::spec::{Spec, file};
use crate::ui::jobs::{Outbox, Task};
use crate::ui::results::{Painted, ScenarioResult, ScenarioSource};
use crate::ui::workbench::Workbench;

type Outcomes = Painted<Vec<ScenarioResult>>;

impl Workbench {
    /// The earlier results stay until the new ones come, so that the outline holds still.
    pub(super) fn run_scenarios(&mut self) {
        let document = &self.state.document;
        let folder = document.folder().map(Path::to_path_buf);
        let sample = self.state.sample.map(|index| &SAMPLES[index]);
        let names = document.scenario_names.clone();
        let Task { job, revision, .. } = self.task(move |machine, _, outbox| {
            let sources = match folder {
                Some(folder) => files_in(&folder)?,
                None => sample.map(built_in).unwrap_or_default(),
            };
            Ok(run_all(machine, &names, sources, outbox))
        });
        let results = &mut self.state.results;
        results.scenarios.job = job;
        results.scenarios.revision = revision;
        results.are_scenarios_listed = true;
    }
}

fn built_in(sample: &Sample) -> Vec<ScenarioSource> {
    let all = [("tour", sample.scenario)].into_iter().chain(sample.others.iter().copied());
    all.map(|(name, text)| ScenarioSource::Sample { name, text }).collect()
}

fn files_in(folder: &Path) -> Result<Vec<ScenarioSource>, String> {
    let folder = std::path::absolute(folder.join(".")).map_err(|cause| cause.to_string())?;
    match runs::files(&[folder]) {
        // Nobody has asked for this, so it must not wait for ever on a pipe. A broken link is
        // still listed, and fails.
        Ok(paths) => {
            let files = paths.into_iter().filter(|path| path.is_file() || !path.exists());
            Ok(files.map(ScenarioSource::File).collect())
        }
        Err(RunError::EmptyFolder(_)) => Ok(Vec::new()),
        Err(cause) => Err(cause.to_string()),
    }
}

/// `names` is the version of the specification whose names the files use.
fn run_all(
    machine: &Arc<Machine>,
    names: &Spec,
    sources: Vec<ScenarioSource>,
    outbox: &Outbox<Outcomes>,
) -> Outcomes {
    let mut painted = Painted { value: Vec::new(), cells: Default::default() };
    if sources.is_empty() {
        return painted;
    }
    for (_, table) in machine.tables() {
        painted.cells.extend((0..table.rules.len()).map(|rule| (table.cell(rule), false)));
    }
    let covered = testing::cells_covered(machine);
    let renamings = references::renamings(names, &machine.spec);
    let total = sources.len();
    for source in sources {
        let (name, text) = match &source {
            ScenarioSource::File(path) => (
                path.file_stem().unwrap_or_default().to_string_lossy().into(),
                file::read_text(path).map_err(|cause| cause.to_string()),
            ),
            ScenarioSource::Sample { name, text } => (name.to_string(), Ok(text.to_string())),
        };
        let mut result = ScenarioResult { name, source, steps: 0, problem: None };
        match text {
            _ if outbox.control.is_over() => result.problem = Some("stopped before it ran".into()),
            Ok(text) => {
                let run = scenario::run(machine, &scenario_text::renamed(&text, &renamings));
                painted.cells.extend(covered(&run.trace).into_iter().map(|cell| (cell, true)));
                let failure = run.trace.first_failure().map(|(_, what)| what);
                result.steps = run.trace.last();
                result.problem = failure.or(run.error.map(|error| error.to_string()));
            }
            Err(cause) => result.problem = Some(cause),
        }
        painted.value.push(result);
        outbox.advance(painted.value.len(), total);
    }
    painted
}
