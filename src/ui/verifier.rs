//! The verdicts so far. They outlast edits, and go stale one by one.

use std::time::Instant;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::document::Document;
use super::jobs::Job;
use crate::analysis::Fingerprint;
use crate::analysis::accepted::{Acceptances, VACUOUS};
use crate::analysis::verify::{Status, Verdict, Verification};
use crate::spec::{EntryId, Section, Spec, counted};

/// What is known of each assertion, and the verification that is under way.
#[derive(Default)]
pub struct Verifier {
    pub job: Option<Job<VerifierNews>>,
    /// The latest verification that was started.
    pub attempt: Option<Attempt>,
    /// What it found besides verdicts, once it has ended.
    pub last: Option<Result<Verification, String>>,
    /// Rises whenever a verdict arrives.
    pub generation: u64,
    entries: FxHashMap<EntryId, Members>,
}

/// One start of the verifier.
pub struct Attempt {
    /// That of the document.
    pub revision: u64,
    pub started: Instant,
    pub limit_seconds: Option<u64>,
    /// Empty for every assertion.
    pub only: Vec<EntryId>,
}

/// What a verification reports as it goes.
pub enum VerifierNews {
    Verdict {
        member: Box<Member>,
        /// A fingerprint of all that the verdicts of its entry rest on.
        key: Fingerprint,
        /// How many members its entry has.
        members: usize,
    },
    Done(Verification),
}

/// The verdicts on one entry: on an assertion, or on the members of a family.
pub struct Members {
    /// By name. Those that have no verdict yet are missing.
    pub known: IndexMap<String, Member>,
    pub total: usize,
    /// That of the worst member, with a missing one counted as unverified.
    pub standing: Standing,
    worst: usize,
    key: Fingerprint,
}

/// The verdict on an assertion, or on one member of a family.
pub struct Member {
    pub verdict: Verdict,
    /// Vacuity and caveats are settled after the verdict itself.
    pub is_settled: bool,
}

/// Where an assertion stands, with what most needs attention first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// Two engines contradict each other.
    Disputed,
    Violated,
    /// An edit since may have mended it.
    WasViolated,
    Vacuous,
    /// Proved, with a remark that a reader must know of.
    Doubtful,
    Unknown,
    Unverified,
    Stale,
    /// Proved, but what could make it doubtful has yet to be decided.
    Provisional,
    /// Vacuous, and the specification says why that is as it should be.
    Accepted,
    Proved,
    Disabled,
}

/// How many of the enabled assertions stand where. A family counts once, as its worst member.
#[derive(Default)]
pub struct Tally {
    pub total: usize,
    pub proved: usize,
    pub accepted: usize,
    /// Proved, but vacuously or with a caveat.
    pub doubtful: usize,
    pub violated: usize,
    pub unknown: usize,
    pub unverified: usize,
    pub stale_violated: usize,
    /// Of those that were not violated.
    pub stale: usize,
}

impl Standing {
    pub fn word(self) -> &'static str {
        match self {
            Standing::Disputed => "disputed",
            Standing::Violated => "violated",
            Standing::WasViolated | Standing::Stale => "stale",
            Standing::Vacuous => "vacuous",
            Standing::Doubtful => "doubtful",
            Standing::Unknown => "unknown",
            Standing::Unverified => "not verified",
            Standing::Provisional => "provisional",
            Standing::Accepted => "accepted",
            Standing::Proved => "proved",
            Standing::Disabled => "disabled",
        }
    }

    pub fn needs_attention(self) -> bool {
        self < Standing::Accepted
    }
}

impl Member {
    pub fn standing(&self) -> Standing {
        let verdict = &self.verdict;
        match verdict.status {
            _ if verdict.is_disputed() => Standing::Disputed,
            Status::Violated => Standing::Violated,
            Status::Unknown => Standing::Unknown,
            Status::Proved if verdict.vacuous == Some(true) && verdict.accepted.is_none() => {
                Standing::Vacuous
            }
            Status::Proved if !self.is_settled => Standing::Provisional,
            Status::Proved if !verdict.remarks().is_empty() => Standing::Doubtful,
            Status::Proved if verdict.accepted.is_some() => Standing::Accepted,
            Status::Proved => Standing::Proved,
        }
    }

    /// `newer` is about the same tables, so knowing less, as after a time limit, is no news.
    fn is_superseded_by(&self, newer: &Member) -> bool {
        match (self.verdict.status, newer.verdict.status) {
            (Status::Unknown, _) => true,
            (_, Status::Unknown) => false,
            (old, new) => old != new || newer.is_settled || !self.is_settled,
        }
    }
}

impl Members {
    pub fn worst(&self) -> &Member {
        &self.known[self.worst]
    }

    pub fn count(&self, standing: Standing) -> usize {
        self.known.values().filter(|member| member.standing() == standing).count()
    }

    /// No fingerprint covers the reasons for which vacuous proofs are accepted.
    fn has_other_acceptance(&self, spec: &Spec) -> bool {
        let verdicts = self.known.values().filter(|it| it.is_settled).map(|it| &it.verdict);
        let mut vacuous = verdicts.filter(|it| it.headline() == VACUOUS).peekable();
        vacuous.peek().is_some() && {
            let acceptances = Acceptances::of(spec);
            vacuous.any(|it| it.accepted != acceptances.reason(VACUOUS, &it.name))
        }
    }

    fn find_worst(&mut self) {
        // Of equals, the one with the shortest run, whichever was decided first.
        let rank = |(_, (name, member)): &(usize, (&String, &Member))| {
            (
                member.standing(),
                member.verdict.run.as_ref().map(|run| run.moves.len()),
                name.to_string(),
            )
        };
        self.worst = self.known.iter().enumerate().min_by_key(rank).map_or(0, |(index, _)| index);
        self.standing = self.worst().standing();
        if self.known.len() < self.total {
            self.standing = self.standing.min(Standing::Unverified);
        }
    }
}

impl Verifier {
    /// Takes in what the worker has found.
    pub fn poll(&mut self) {
        let mut touched = FxHashSet::default();
        for news in Job::drain(&mut self.job) {
            self.generation += 1;
            match news {
                Ok(VerifierNews::Verdict { member, key, members }) => {
                    touched.insert(member.verdict.entry);
                    self.record(*member, key, members);
                }
                // What was found about the whole specification is worth more than a part of it.
                Ok(VerifierNews::Done(_)) if matches!(self.last, Some(Ok(_))) => {}
                Ok(VerifierNews::Done(verification)) => self.last = Some(Ok(verification)),
                Err(error) => self.last = Some(Err(error)),
            }
        }
        for id in touched {
            self.entries.entry(id).and_modify(Members::find_worst);
        }
    }

    fn record(&mut self, member: Member, key: Fingerprint, total: usize) {
        let fresh = || Members {
            known: IndexMap::new(),
            total,
            standing: Standing::Unverified,
            worst: 0,
            key,
        };
        let members = self.entries.entry(member.verdict.entry).or_insert_with(fresh);
        let name = &member.verdict.name;
        // A fingerprint need not cover names, so a name too many means that they have changed.
        let is_renamed = members.known.len() == total && !members.known.contains_key(name);
        if members.key != key || members.total != total || is_renamed {
            *members = fresh();
        }
        if members.known.get(name).is_none_or(|old| old.is_superseded_by(&member)) {
            members.known.insert(name.clone(), member);
        }
    }

    /// They may be stale.
    pub fn members(&self, id: EntryId) -> Option<&Members> {
        self.entries.get(&id)
    }

    pub fn is_stale(&self, id: EntryId, document: &Document) -> bool {
        let checked = &document.checked;
        self.members(id).is_some_and(|members| {
            !checked.can_run
                || checked.revision != document.history.revision()
                || checked.verdict_keys.get(&id) != Some(&members.key)
                || members.has_other_acceptance(document.spec())
        })
    }

    pub fn standing(&self, id: EntryId, document: &Document) -> Standing {
        let statement = document.spec().entry(id).and_then(|entry| entry.statement());
        match self.members(id) {
            _ if !statement.is_some_and(|it| it.enabled) => Standing::Disabled,
            None => Standing::Unverified,
            Some(members) if !self.is_stale(id, document) => members.standing,
            Some(members) if members.standing <= Standing::Violated => Standing::WasViolated,
            Some(_) => Standing::Stale,
        }
    }

    /// Whether the verification that is under way has yet to decide the assertion.
    pub fn is_working_on(&self, id: EntryId, standing: Standing) -> bool {
        let is_open = matches!(
            standing,
            Standing::WasViolated | Standing::Unknown | Standing::Unverified | Standing::Stale
        );
        let is_asked = |it: &Attempt| it.only.is_empty() || it.only.contains(&id);
        is_open && self.job.is_some() && self.attempt.as_ref().is_some_and(is_asked)
    }

    /// The first that is current, or else the first that is stale.
    pub fn first_violation(&self, document: &Document) -> Option<&Verdict> {
        let violation = |(id, _)| {
            let standing = self.standing(id, document);
            let verdict = &self.members(id)?.worst().verdict;
            let can_replay = standing <= Standing::WasViolated && verdict.run.is_some();
            if can_replay { Some((standing, verdict)) } else { None }
        };
        let violations = document.spec().entries(Section::Assertions).filter_map(violation);
        violations.min_by_key(|(standing, _)| *standing).map(|(_, verdict)| verdict)
    }

    pub fn tally(&self, document: &Document) -> Tally {
        let mut tally = Tally::default();
        for (id, _) in document.spec().entries(Section::Assertions) {
            let count = match self.standing(id, document) {
                Standing::Disabled => continue,
                Standing::Disputed | Standing::Violated => &mut tally.violated,
                Standing::WasViolated => &mut tally.stale_violated,
                Standing::Provisional if self.job.is_some() => &mut tally.unverified,
                Standing::Vacuous | Standing::Doubtful | Standing::Provisional => {
                    &mut tally.doubtful
                }
                Standing::Unknown => &mut tally.unknown,
                Standing::Unverified => &mut tally.unverified,
                Standing::Stale => &mut tally.stale,
                Standing::Accepted => &mut tally.accepted,
                Standing::Proved => &mut tally.proved,
            };
            *count += 1;
            tally.total += 1;
        }
        tally
    }

    /// How the verification of the document as it stands has ended, if it has.
    pub fn outcome(&self, document: &Document) -> Option<&Result<Verification, String>> {
        let is_current = self.attempt.as_ref()?.revision == document.history.revision();
        if is_current { self.last.as_ref() } else { None }
    }

    /// In a few words, if verifying the document as it stands has failed or found more than verdicts.
    pub fn trouble(&self, document: &Document) -> Option<String> {
        let Ok(found) = self.outcome(document)? else { return Some("Verification failed".into()) };
        match found.findings.iter().chain(&found.faults).next() {
            Some(finding) => Some(format!("Verification found: {}", finding.problem.kind.name())),
            None if found.undecided.is_empty() => None,
            None => Some(counted(found.undecided.len(), "open question")),
        }
    }
}
