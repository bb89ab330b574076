//! What the analyses have found, kept while tabs come and go.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::document::Document;
use super::jobs::{Job, Task};
use super::pages::Page;
use super::simulation::Simulation;
use crate::analysis::compare::{Behaviour, Change};
use crate::analysis::invariants::Invariants;
use crate::analysis::testing::{Suite, conform};
use crate::analysis::verify::{Status, Verdict, Verification};
use crate::analysis::{Fingerprint, mutation};
use crate::spec::{EntryId, Place, Section};

/// The latest result of each analysis, and its job while it runs.
#[derive(Default)]
pub struct Results {
    pub verifier: Verifier,
    pub invariants: Task<Invariants>,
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
    Text(String),
}

/// How many of the enabled assertions stand where.
#[derive(Default)]
pub struct Tally {
    pub total: usize,
    pub proved: usize,
    /// Proved, but vacuously or with a caveat.
    pub doubtful: usize,
    pub violated: usize,
    pub unknown: usize,
    pub unverified: usize,
    pub stale_violated: usize,
    /// Of those that were not violated.
    pub stale: usize,
}

/// How the document differs from another version.
pub struct Comparison {
    pub other: String,
    pub changes: Vec<Change>,
    /// `None` until it is decided.
    pub behaviour: Option<Behaviour>,
}

/// The verdicts so far. They outlast edits, and go stale one by one.
#[derive(Default)]
pub struct Verifier {
    pub job: Option<Job<VerifierNews>>,
    /// Each with the fingerprint of what it rests on.
    pub verdicts: FxHashMap<EntryId, (Verdict, Fingerprint)>,
    pub last: Option<Result<Verification, String>>,
    /// That of the document when it was last verified.
    pub revision: Option<u64>,
}

/// What a verification reports as it goes.
pub enum VerifierNews {
    Verdict(Box<Verdict>, Fingerprint),
    Done(Verification),
}

impl Verifier {
    pub fn first_violation(&self, document: &Document) -> Option<&Verdict> {
        let verdicts = document
            .spec()
            .entries(Section::Assertions)
            .filter_map(|(id, _)| self.verdicts.get(&id));
        verdicts.map(|(it, _)| it).find(|it| it.status == Status::Violated && it.run.is_some())
    }

    pub fn tally(&self, document: &Document) -> Tally {
        let mut tally = Tally::default();
        for (id, entry) in document.spec().entries(Section::Assertions) {
            if !entry.statement().is_some_and(|statement| statement.enabled) {
                continue;
            }
            tally.total += 1;
            let count = match self.verdict(id, document) {
                None => &mut tally.unverified,
                Some((verdict, is_stale)) => match verdict.status {
                    Status::Violated if is_stale => &mut tally.stale_violated,
                    _ if is_stale => &mut tally.stale,
                    Status::Violated => &mut tally.violated,
                    Status::Unknown => &mut tally.unknown,
                    Status::Proved if verdict.is_disputed() || !verdict.remarks().is_empty() => {
                        &mut tally.doubtful
                    }
                    Status::Proved => &mut tally.proved,
                },
            };
            *count += 1;
        }
        tally
    }

    /// Whether verifying the document as it stands has failed, or found more than verdicts.
    pub fn has_trouble(&self, document: &Document) -> bool {
        match &self.last {
            _ if self.revision != Some(document.history.revision()) => false,
            Some(Ok(found)) => {
                !(found.faults.is_empty()
                    && found.findings.is_empty()
                    && found.undecided.is_empty())
            }
            Some(Err(_)) => true,
            None => false,
        }
    }

    /// An assertion's verdict, and whether an edit since may have changed it.
    pub fn verdict(&self, id: EntryId, document: &Document) -> Option<(&Verdict, bool)> {
        let (verdict, key) = self.verdicts.get(&id)?;
        let checked = &document.checked;
        Some((
            verdict,
            !checked.can_run
                || checked.revision != document.history.revision()
                || checked.verdict_keys.get(&id) != Some(key),
        ))
    }
}

impl Results {
    /// Takes in what the workers have found.
    pub fn poll(&mut self) {
        for news in Job::drain(&mut self.verifier.job) {
            match news {
                Ok(VerifierNews::Verdict(verdict, key)) => {
                    self.verifier.verdicts.insert(verdict.entry, (*verdict, key));
                }
                Ok(VerifierNews::Done(verification)) => self.verifier.last = Some(Ok(verification)),
                Err(error) => self.verifier.last = Some(Err(error)),
            }
        }
        self.invariants.poll();
        self.mutation.poll();
        self.diff.poll();
        self.conform.poll();
        self.outdated_scenarios.poll();
        if self.scenarios.poll() {
            self.painted = Some(Page::Scenarios);
        }
        if self.tests.poll() {
            self.painted = Some(Page::Tests);
        }
    }

    pub fn is_busy(&self) -> bool {
        self.verifier.job.is_some()
            || self.invariants.job.is_some()
            || self.scenarios.job.is_some()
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
