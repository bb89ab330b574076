//! What the analyses have found, kept while pages come and go.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::jobs::{Job, Task};
use super::pages::Page;
use super::simulation::Simulation;
use super::verifier::Verifier;
use crate::analysis::bounds::Extremes;
use crate::analysis::compare::{Behaviour, Change};
use crate::analysis::invariants::Invariants;
use crate::analysis::mutation;
use crate::analysis::testing::{Suite, conform};
use crate::spec::Place;

/// The latest result of each analysis, and its job while it runs.
#[derive(Default)]
pub struct Results {
    pub verifier: Verifier,
    pub invariants: Task<Invariants>,
    pub bounds: Task<Bounded>,
    /// The expression that was last asked about.
    pub bounds_of: String,
    pub scenarios: Task<Painted<Vec<ScenarioResult>>>,
    pub tests: Task<Painted<Arc<Suite>>>,
    pub mutation: Task<mutation::Report>,
    pub diff: Task<Comparison>,
    pub conform: Task<conform::Report>,
    /// The search for a way to a state. Its revision is the simulation's.
    pub route: Task<Simulation>,
    /// The scenario files that use a name which has been changed.
    pub outdated_scenarios: Task<Vec<PathBuf>>,
    /// The panel whose coverage the tables show.
    pub painted: Option<Page>,
    /// Rises whenever a result other than a verdict arrives.
    pub generation: u64,
    /// Whether the scenarios have been run since one was last written to a file.
    pub are_scenarios_listed: bool,
}

/// A result, with whether each cell that it speaks of is covered.
pub struct Painted<T> {
    pub value: T,
    pub cells: FxHashMap<Place, bool>,
}

/// How one scenario fared.
pub struct ScenarioResult {
    pub name: String,
    /// What opens it: its file, or the text of a sample's own.
    pub source: ScenarioSource,
    pub steps: usize,
    pub problem: Option<String>,
}

/// Where a scenario in the list comes from.
pub enum ScenarioSource {
    File(PathBuf),
    Sample { name: &'static str, text: &'static str },
}

/// How far an expression can go.
pub struct Bounded {
    pub expression: String,
    /// Empty if it has none.
    pub unit: String,
    pub extremes: Extremes,
}

/// How the document differs from another version.
pub struct Comparison {
    pub other: String,
    pub changes: Vec<Change>,
    /// `None` until it is decided.
    pub behaviour: Option<Behaviour>,
}

impl Results {
    /// Takes in what the workers have found.
    pub fn poll(&mut self) {
        self.verifier.poll();
        let has_tests = self.tests.poll();
        if has_tests {
            self.painted = Some(Page::Tests);
        }
        let has_news = self.invariants.poll()
            | self.bounds.poll()
            | self.mutation.poll()
            | self.diff.poll()
            | self.conform.poll()
            | self.scenarios.poll();
        if has_tests || has_news {
            self.generation += 1;
        }
        self.outdated_scenarios.poll();
    }

    pub fn failed_scenarios(&self) -> usize {
        let results = self.scenarios.value().into_iter().flat_map(|it| &it.value);
        results.filter(|result| result.problem.is_some()).count()
    }

    pub fn is_busy(&self) -> bool {
        self.verifier.job.is_some()
            || self.invariants.job.is_some()
            || self.scenarios.job.is_some()
            || self.bounds.job.is_some()
            || self.tests.job.is_some()
            || self.mutation.job.is_some()
            || self.diff.job.is_some()
            || self.conform.job.is_some()
            || self.route.job.is_some()
            || self.outdated_scenarios.job.is_some()
    }

    /// Asks the analysis that a tab shows to end.
    pub fn stop(&self, tab: Page) {
        match tab {
            Page::Verify => Job::stop(&self.verifier.job),
            Page::Invariants => Job::stop(&self.invariants.job),
            Page::Scenarios => Job::stop(&self.scenarios.job),
            Page::Bounds => Job::stop(&self.bounds.job),
            Page::Tests => Job::stop(&self.tests.job),
            Page::Mutation => Job::stop(&self.mutation.job),
            Page::Diff => Job::stop(&self.diff.job),
            Page::Conform => Job::stop(&self.conform.job),
            Page::Simulator => Job::stop(&self.route.job),
            _ => {}
        }
    }

    /// Whether a cell is covered, if coverage is being shown and is up to date.
    pub fn coverage(&self, cell: Place, revision: u64) -> Option<bool> {
        let (cells, painted_at) = match self.painted? {
            Page::Tests => (&self.tests.value()?.cells, self.tests.revision),
            _ => (&self.scenarios.value()?.cells, self.scenarios.revision),
        };
        if painted_at == revision { cells.get(&cell).copied() } else { None }
    }
}
