//! What the analyses have found, kept while tabs come and go.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::document::Document;
use super::jobs::{Job, Task};
use super::tabs::Tab;
use crate::analysis::compare::{Behaviour, Change};
use crate::analysis::invariants::Invariants;
use crate::analysis::testing::{Suite, conform};
use crate::analysis::verify::{Status, Verdict, Verification};
use crate::analysis::{Fingerprint, mutation};
use crate::spec::{EntryId, Place, Section};

#[derive(Default)]
pub struct Results {
    pub verifier: Verifier,
    pub invariants: Task<Invariants>,
    pub scenarios: Task<Painted<Vec<ScenarioResult>>>,
    pub tests: Task<Painted<Arc<Suite>>>,
    pub mutation: Task<mutation::Report>,
    pub diff: Task<Comparison>,
    pub conform: Task<conform::Report>,
    /// Writes a file, and ends with what to say about it.
    pub export: Task<String>,
    /// The panel whose coverage the tables show.
    pub painted: Option<Tab>,
}

/// A result, with whether each cell that it speaks of is covered.
pub struct Painted<T> {
    pub value: T,
    pub cells: FxHashMap<Place, bool>,
}

pub struct ScenarioResult {
    pub name: String,
    pub text: String,
    pub steps: usize,
    pub problem: Option<String>,
}

pub struct Comparison {
    pub other: String,
    pub changes: Vec<Change>,
    /// `None` until it is decided.
    pub behaviour: Option<Behaviour>,
}

#[derive(Default)]
pub struct Verifier {
    pub job: Option<Job<VerifierNews>>,
    /// Each with the fingerprint of what it rests on.
    pub verdicts: FxHashMap<EntryId, (Verdict, Fingerprint)>,
    pub last: Option<Result<Verification, String>>,
    /// That of the document when it was last verified.
    pub revision: Option<u64>,
}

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
        verdicts.map(|(it, _)| it).find(|it| it.status == Status::Violated && it.scenario.is_some())
    }

    /// Those that are not stale.
    pub fn violations(&self, document: &Document) -> usize {
        let violated = self.verdicts.iter().filter(|(_, (it, _))| it.status == Status::Violated);
        violated.filter(|(id, _)| matches!(self.verdict(**id, document), Some((_, false)))).count()
    }

    /// An assertion's verdict, and whether an edit since may have changed it.
    pub fn verdict(&self, id: EntryId, document: &Document) -> Option<(&Verdict, bool)> {
        let ((verdict, key), checked) = (self.verdicts.get(&id)?, &document.checked);
        Some((
            verdict,
            !checked.can_run
                || checked.revision != document.history.revision()
                || checked.verdict_keys.get(&id) != Some(key),
        ))
    }
}

impl Results {
    /// Gives how an export has ended, if one just has.
    pub fn poll(&mut self) -> Option<Result<String, String>> {
        for news in Job::drain(&mut self.verifier.job) {
            match news {
                Ok(VerifierNews::Verdict(verdict, key)) => {
                    _ = self.verifier.verdicts.insert(verdict.entry, (*verdict, key))
                }
                Ok(VerifierNews::Done(verification)) => self.verifier.last = Some(Ok(verification)),
                Err(error) => self.verifier.last = Some(Err(error)),
            }
        }
        let _ = [
            self.invariants.poll(),
            self.mutation.poll(),
            self.diff.poll(),
            self.conform.poll(),
            self.export.poll(),
        ];
        for (has_arrived, tab) in
            [(self.scenarios.poll(), Tab::Scenarios), (self.tests.poll(), Tab::Tests)]
        {
            self.painted = has_arrived.then_some(tab).or(self.painted);
        }
        self.export.result.take()
    }

    pub fn is_busy(&self) -> bool {
        let jobs = [
            self.invariants.job.is_some(),
            self.scenarios.job.is_some(),
            self.tests.job.is_some(),
            self.mutation.job.is_some(),
        ];
        jobs.contains(&true)
            || self.verifier.job.is_some()
            || self.diff.job.is_some()
            || self.conform.job.is_some()
            || self.export.job.is_some()
    }

    /// Whether a cell is covered, if coverage is being shown and is up to date.
    pub fn coverage(&self, cell: Place, revision: u64) -> Option<bool> {
        let (cells, painted_at) = match self.painted? {
            Tab::Tests => (&self.tests.value()?.cells, self.tests.revision),
            _ => (&self.scenarios.value()?.cells, self.scenarios.revision),
        };
        cells.get(&cell).copied().filter(|_| painted_at == revision)
    }
}
