//! The warnings and vacuous proofs that the author has set aside, each with a reason.

use rustc_hash::FxHashMap;

use crate::model::{Finding, Kind, Model, Problem, Severity, without_indices};
use crate::spec::{Body, EntryId, Field, Section, Spec};

/// What an entry gives as its kind to accept a vacuous proof.
pub const VACUOUS: &str = "vacuous";

/// A check may end without having looked for these.
const NOT_ALWAYS_SOUGHT: [Kind; 2] = [Kind::NoFairFuture, Kind::MissedEvent];

/// The entries of `accepted`, by kind and subject.
pub struct Acceptances<'a> {
    spec: &'a Spec,
    entries: FxHashMap<(&'a str, String), EntryId>,
}

/// Findings, divided by whether they are accepted.
#[derive(Default)]
pub struct Sifted {
    pub kept: Vec<Finding>,
    pub accepted: Vec<Finding>,
}

impl<'a> Acceptances<'a> {
    pub fn of(spec: &'a Spec) -> Self {
        let entries = listed(spec).map(|(id, kind, subject)| ((kind, compact(subject)), id));
        Acceptances { spec, entries: entries.collect() }
    }

    /// The reason for which this is accepted. A family's name stands for each of its members.
    pub fn reason(&self, kind: &str, subject: &str) -> Option<String> {
        if self.entries.is_empty() {
            return None;
        }
        let entries: &FxHashMap<(&str, String), EntryId> = &self.entries;
        let mut names = [subject, without_indices(subject)].into_iter();
        let id = names.find_map(|name| entries.get(&(kind, compact(name))))?;
        Some(self.spec.text(id.field(Field::Reason)))
    }

    /// Errors are always kept. A finding of several members may be divided between the two.
    pub fn sift(&self, findings: impl IntoIterator<Item = Finding>) -> Sifted {
        let mut sifted = Sifted::default();
        for finding in findings {
            let is_accepted = |subject: &String| {
                finding.severity != Severity::Error
                    && self.reason(finding.problem.kind.name(), subject).is_some()
            };
            let (accepted, kept): (Vec<_>, Vec<_>) =
                finding.subjects().iter().cloned().partition(is_accepted);
            if accepted.is_empty() {
                sifted.kept.push(finding);
            } else if kept.is_empty() {
                sifted.accepted.push(finding);
            } else {
                sifted.kept.push(narrowed(&finding, kept));
                sifted.accepted.push(narrowed(&finding, accepted));
            }
        }
        sifted
    }
}

/// A warning for each entry that matches nothing that `check` found. If the check is not
/// `complete`, an entry may be for something that it left undecided.
pub(super) fn unused_by_check(model: &Model, found: &Sifted, complete: bool) -> Vec<Finding> {
    let mut unused = Vec::new();
    for (id, kind, subject) in listed(&model.spec) {
        let matches = |finding: &Finding| {
            finding.problem.kind.name() == kind
                && finding.subjects().iter().any(|it| covers(subject, it))
        };
        let message = if found.accepted.iter().any(matches) {
            continue;
        } else if found.kept.iter().any(matches) {
            "an error cannot be accepted".into()
        } else if kind == VACUOUS {
            // Only verification can tell whether it is vacuous.
            if model.assertions.iter().any(|assertion| covers(subject, &assertion.name)) {
                continue;
            }
            format!("there is no enabled assertion `{subject}`")
        } else if !complete || NOT_ALWAYS_SOUGHT.iter().any(|it| it.name() == kind) {
            continue;
        } else {
            format!("there is no `{kind}` warning about `{subject}` to accept")
        };
        unused.push(unused_entry(id, subject, message));
    }
    unused
}

/// A warning for each entry that accepts a vacuous proof of assertions that all have `substance`,
/// which is given for every assertion by name.
pub(super) fn unused_by_verify(spec: &Spec, substance: &[(&str, bool)]) -> Vec<Finding> {
    let mut unused = Vec::new();
    for (id, _, subject) in listed(spec).filter(|(_, kind, _)| *kind == VACUOUS) {
        let mut covered = substance.iter().filter(|(name, _)| covers(subject, name)).peekable();
        if covered.peek().is_some() && covered.all(|(_, has_substance)| *has_substance) {
            unused.push(unused_entry(
                id,
                subject,
                format!("`{subject}` has no vacuous proof to accept"),
            ));
        }
    }
    unused
}

fn unused_entry(id: EntryId, subject: &str, message: String) -> Finding {
    let problem = Problem::new(Kind::UnusedAcceptance, message).hint("remove this entry");
    Finding { members: Vec::new(), ..problem.found(subject, id.field(Field::Subject)) }
}

/// Each entry, with its kind and its subject.
fn listed(spec: &Spec) -> impl Iterator<Item = (EntryId, &str, &str)> {
    spec.entries(Section::Accepted).filter_map(|(id, entry)| match &entry.body {
        Body::Accepted { kind, subject, .. } => Some((id, kind.trim(), subject.trim())),
        _ => None,
    })
}

fn covers(written: &str, name: &str) -> bool {
    written == without_indices(name) || compact(written) == compact(name)
}

fn compact(name: &str) -> String {
    name.replace(char::is_whitespace, "")
}

fn narrowed(finding: &Finding, members: Vec<String>) -> Finding {
    let mut narrowed = finding.clone();
    if members[0] != finding.subject {
        narrowed.problem.message = finding.problem.message.replace(&finding.subject, &members[0]);
        narrowed.subject.clone_from(&members[0]);
        // These were of the first member.
        narrowed.example = None;
        narrowed.scenario = None;
    }
    Finding { members, ..narrowed }
}
