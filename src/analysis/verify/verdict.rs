//! What verification says, and how that is put in words.

use std::sync::Arc;

use crate::analysis::Undecided;
use crate::engines::{Engine, Outcome, Proof, TimeSpent};
use crate::model::{Finding, Kind, Severity, Statement, Terms};
use crate::sim::Run;
use crate::spec::{EntryId, StatementKind, counted};

/// Whether an assertion holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Proved,
    Violated,
    Unknown,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Status::Proved => "proved",
            Status::Violated => "violated",
            Status::Unknown => "unknown",
        }
    }
}

/// All that is known of one assertion.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub entry: EntryId,
    pub name: String,
    pub kind: StatementKind,
    /// Whether one state or one step can break it.
    pub is_bounded: bool,
    pub status: Status,
    /// `None` while undecided.
    pub vacuous: Option<bool>,
    /// For a vacuous proof that the specification accepts, the reason that it gives.
    pub accepted: Option<String>,
    /// In a proof that is not vacuous, the text of each part whose premises never arise.
    pub idle_parts: Vec<String>,
    pub engine: Option<Engine>,
    /// Why it is unknown.
    pub reason: Option<String>,
    /// A step that breaks its induction, from a state that may be unreachable.
    pub example: Option<String>,
    /// A counterexample, or the run that proves a `Reachable` assertion.
    pub run: Option<Run>,
    pub is_shortest: bool,
    /// If no run decides it, a proof for each of its goals.
    pub proofs: Vec<Proof>,
    /// The reachable faults in the tables that it rests on, its inputs that can never change and,
    /// for a proof, the ways in which runs can stop.
    pub caveats: Vec<Finding>,
    /// With a cross-check, what each engine said.
    pub opinions: Vec<(Engine, Status)>,
}

/// The verdicts on a specification, with all else that bears on them.
#[derive(Clone, Debug, Default)]
pub struct Verification {
    pub verdicts: Vec<Verdict>,
    /// Those that are reachable or undecided.
    pub faults: Vec<Finding>,
    /// A time-lock, and any other way for runs to stop on which a proof rests.
    pub findings: Vec<Finding>,
    /// The entries that accept a vacuous proof where there is none.
    pub warnings: Vec<Finding>,
    /// The questions besides the assertions themselves that were left open.
    pub undecided: Vec<Undecided>,
    /// The names of the assumptions in force, and of the assertions that were not looked at.
    pub assumptions: Vec<String>,
    pub disabled: Vec<String>,
    /// Each question that took an engine's time.
    pub time: Vec<(String, TimeSpent)>,
    /// The machine's terms, and those of the goals that the proofs speak of.
    pub terms: Arc<Terms>,
}

impl Verification {
    pub fn has_failure(&self) -> bool {
        self.verdicts.iter().any(|verdict| verdict.status == Status::Violated)
            || self.faults.iter().chain(&self.findings).any(|it| it.severity == Severity::Error)
    }

    /// Whether every question is decided, and every proof says what it seems to.
    pub fn is_conclusive(&self) -> bool {
        let is_meant = |it: &Verdict| it.vacuous == Some(false) || it.accepted.is_some();
        self.verdicts.iter().all(|it| it.status != Status::Unknown && is_meant(it))
            && self.findings.is_empty()
            && self.undecided.is_empty()
    }

    pub fn summary(&self) -> String {
        let mut parts = Vec::new();
        for headline in ["proved", "vacuous", "violated", "unknown"] {
            let count = self.verdicts.iter().filter(|it| it.headline() == headline).count();
            if count > 0 {
                parts.push(format!("{count} {headline}"));
            }
        }
        if !self.disabled.is_empty() {
            parts.push(format!("{} disabled", self.disabled.len()));
        }
        let reachable = self.faults.iter().filter(|fault| fault.reachable.is_some()).count();
        parts.push(counted(reachable, "reachable fault"));
        parts.extend(self.findings.iter().map(|finding| finding.problem.kind.name().into()));
        parts.dedup();
        if !self.undecided.is_empty() {
            parts.push(counted(self.undecided.len(), "undecided question"));
        }
        parts.join(", ")
    }
}

impl Verdict {
    /// One word. A vacuous proof is never shown as a plain pass.
    pub fn headline(&self) -> &'static str {
        if self.status == Status::Proved && self.vacuous == Some(true) {
            "vacuous"
        } else {
            self.status.name()
        }
    }

    /// The text of its run.
    pub fn scenario(&self) -> Option<String> {
        self.run.as_ref().map(Run::to_string)
    }

    /// How it was found, or why it was not.
    pub fn detail(&self) -> String {
        let engine = self.engine.map(|engine| format!("by {}", engine.name()));
        let length = self.run.as_ref().map(|run| match run.moves.len() {
            0 => "in the initial state".into(),
            steps => format!("in {}", counted(steps, "step")),
        });
        [length, engine, self.reason.clone()].into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    /// What its scenario shows, where no single step violates it.
    pub fn caption(&self) -> Option<String> {
        let claim = match self.kind {
            StatementKind::Reachable => "is met by the last step",
            StatementKind::Recoverable => "is violated: from the last state, no run leads back",
            StatementKind::Response if self.run.as_ref()?.loop_start.is_some() => {
                "is violated: the steps from the start of the loop repeat for ever, and the answer never comes"
            }
            StatementKind::Temporal => {
                "is violated: the steps from the start of the loop repeat for ever"
            }
            _ => return None,
        };
        Some(format!("`{}` {claim}.", self.name))
    }

    /// What a reader should know before trusting it.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        match (self.status, self.vacuous, self.kind) {
            _ if self.accepted.is_some() => {}
            (Status::Proved, Some(true), StatementKind::Response) if !self.is_bounded => remarks
                .push(
                    "proved, but vacuous: no endless, fair run meets what comes before `LEADS TO`"
                        .into(),
                ),
            (Status::Proved, Some(true), _) => {
                remarks.push("proved, but vacuous: the case that it speaks of never arises".into());
            }
            (Status::Proved, None, _) => {
                remarks.push("whether the case that it speaks of ever arises is undecided".into());
            }
            _ => {}
        }
        if let Some(step) = &self.example {
            remarks.push(format!("induction fails on this step, which may be unreachable: {step}"));
        }
        remarks.extend(self.caveats.iter().map(caveat));
        remarks
    }

    /// What may be a slip, though the verdict stands, and what may help where there is none.
    pub fn notes(&self) -> Vec<String> {
        let note = |part| format!("the part `{part}` says nothing: its premises never arise");
        let accepted = self.accepted.iter().map(|reason| format!("accepted as vacuous: {reason}"));
        let mut notes: Vec<_> = self.idle_parts.iter().map(note).chain(accepted).collect();
        if self.status == Status::Unknown && self.reason.is_some() {
            notes.push(if self.example.is_some() {
                "more time may decide it; so may an assertion that rules out that step, since each proof helps the others".into()
            } else {
                "more time may decide it; so may narrower ranges, or fewer members of a family".into()
            });
        }
        notes
    }

    /// Whether two engines contradict each other, which means that one of them has a bug.
    pub fn is_disputed(&self) -> bool {
        let said = |status| {
            self.status == status || self.opinions.iter().any(|opinion| opinion.1 == status)
        };
        said(Status::Proved) && said(Status::Violated)
    }

    /// The verdict that follows from the outcomes of the goals that decide an assertion.
    pub(super) fn of<'a>(
        assertion: &Statement,
        outcomes: impl IntoIterator<Item = Option<&'a Outcome>>,
    ) -> Verdict {
        let mut verdict = Verdict {
            entry: assertion.entry,
            name: assertion.name.clone(),
            kind: assertion.kind,
            is_bounded: assertion.is_invariant(),
            status: Status::Unknown,
            vacuous: None,
            accepted: None,
            idle_parts: Vec::new(),
            engine: None,
            reason: None,
            example: None,
            run: None,
            is_shortest: false,
            proofs: Vec::new(),
            caveats: Vec::new(),
            opinions: Vec::new(),
        };
        let outcomes: Vec<_> = outcomes.into_iter().collect();
        let (if_reached, if_not) = match assertion.kind {
            StatementKind::Reachable => (Status::Proved, Status::Violated),
            _ => (Status::Violated, Status::Proved),
        };
        let known = || outcomes.iter().copied().flatten();
        let reached = known().filter_map(|outcome| match outcome {
            Outcome::Reached { run, engine } => Some((run, *engine)),
            _ => None,
        });
        if let Some((run, engine)) = reached.min_by_key(|(run, _)| run.moves.len()) {
            verdict.status = if_reached;
            verdict.engine = Some(engine);
            verdict.run = Some(run.clone());
            verdict.vacuous = Some(false);
            return verdict;
        }
        let mut proofs = Vec::new();
        for outcome in known() {
            match outcome {
                Outcome::Unknown { reason, example } if verdict.reason.is_none() => {
                    verdict.reason = Some(reason.clone());
                    verdict.example.clone_from(example);
                }
                Outcome::Unreachable(proof) => proofs.push(proof.clone()),
                _ => {}
            }
        }
        if proofs.len() == outcomes.len() {
            verdict.status = if_not;
            verdict.engine = proofs.first().map(|proof| proof.engine);
            verdict.proofs = proofs;
        }
        verdict
    }
}

fn caveat(finding: &Finding) -> String {
    let kind = finding.problem.kind;
    match kind {
        Kind::TimeLock | Kind::Deadlock | Kind::NoFairFuture => {
            format!("it rests on runs that cannot go on: {}", finding.problem.message)
        }
        _ if kind.is_fault() => {
            format!(
                "it rests on `{}`, which has a reachable {} fault",
                finding.subject,
                kind.name()
            )
        }
        _ => format!("{}: {}", kind.name(), finding.problem),
    }
}
