//! Proofs as SMT-LIB scripts, which a solver checks against the unreduced specification.

use std::fmt::Write;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::claim::{Claim, facts};
use super::{Script, all, any, comment, labelled, listed, shifted};
use crate::analysis::verify::{Status, Verdict, Verification};
use crate::engines::Invariant;
use crate::model::{Statement, Terms};
use crate::sim::Machine;
use crate::spec::{StatementKind, counted};

/// A script of three obligations, to each of which a solver is to answer `unsat`.
pub struct Certificate {
    pub file_name: String,
    pub text: String,
}

/// Why a proof has no certificate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Uncertified {
    WholeRuns,
    ShownByScenario,
    TooLarge,
}

impl std::fmt::Display for Uncertified {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Uncertified::WholeRuns => "it speaks of whole runs, and no invariant shows it",
            Uncertified::ShownByScenario => "its scenario is the proof",
            Uncertified::TooLarge => {
                "its invariant is too large to keep; `--engine pdr` may find a smaller one"
            }
        })
    }
}

/// For each proved assertion, by name, its certificate or why there is none.
pub type Certificates = IndexMap<String, Result<Certificate, Uncertified>>;

/// The proofs must be of this machine, and not remembered from another version of it.
pub fn certificates(machine: &Machine, verification: &Verification) -> Certificates {
    let mut terms = Terms::clone(&verification.terms);
    let facts = facts(machine, &mut terms);
    let script = Script::new(machine, &terms);
    let facts: Vec<_> =
        facts.iter().map(|(of, it)| labelled(of, &script.formula(&[*it]))).collect();
    let shared = SharedText {
        vocabulary: script.vocabulary(),
        facts: listed(&[script.typed(), listed(&facts)]),
        start: script.start(),
        step: script.step(),
    };
    let assertions: IndexMap<_, _> = machine.assertions.iter().map(|it| (&it.name, it)).collect();
    let mut certificates = Certificates::new();
    let mut taken = FxHashSet::default();
    for verdict in verification.verdicts.iter().filter(|it| it.status == Status::Proved) {
        let certificate = invariants(verdict).map(|invariants| {
            let mut terms = Terms::clone(&verification.terms);
            let claim = Claim::new(machine, &mut terms, &invariants);
            let script = Script::new(machine, &terms);
            let writer = Writer::new(script, &shared, claim);
            // Some file systems take names that differ in case for one.
            let mut stem = verdict.name.clone();
            while !taken.insert(stem.to_lowercase()) {
                stem.push('~');
            }
            let text = writer.certificate(assertions[&verdict.name]);
            Certificate { file_name: format!("{stem}.smt2"), text }
        });
        certificates.insert(verdict.name.clone(), certificate);
    }
    certificates
}

/// Those of a verdict's proofs, and all their lemmas.
fn invariants(verdict: &Verdict) -> Result<Vec<&Invariant>, Uncertified> {
    if verdict.kind == StatementKind::Reachable {
        return Err(Uncertified::ShownByScenario);
    } else if !verdict.is_bounded {
        return Err(Uncertified::WholeRuns);
    }
    let mut pending = Vec::new();
    for proof in &verdict.proofs {
        pending.push(proof.invariant.as_ref().ok_or(Uncertified::TooLarge)?);
    }
    let mut seen = FxHashSet::default();
    let mut found = Vec::new();
    while let Some(invariant) = pending.pop() {
        if seen.insert(Arc::as_ptr(invariant)) {
            found.push(&**invariant);
            pending.extend(&invariant.lemmas);
        }
    }
    Ok(found)
}

/// What all the certificates of a machine have.
struct SharedText {
    vocabulary: String,
    facts: String,
    start: String,
    step: String,
}

/// Writes one certificate.
struct Writer<'a> {
    script: Script<'a>,
    shared: &'a SharedText,
    /// The invariant's part on state 0, and its part on step 1.
    of_state: String,
    of_step: String,
    steps: usize,
}

impl<'a> Writer<'a> {
    fn new(script: Script<'a>, shared: &'a SharedText, claim: Claim) -> Writer<'a> {
        let found = script.formula(&Vec::from_iter(claim.of_states));
        let parts = [
            labelled("Types, condition tables, clocks and assumptions", &shared.facts),
            labelled("What the engines found", &found),
        ];
        let of_step = script.formula(&Vec::from_iter(claim.of_steps));
        Writer { script, shared, of_state: listed(&parts), of_step, steps: claim.steps }
    }

    /// cvc5 takes `push` only with an option that Z3 refuses, so each obligation stands alone.
    fn certificate(&self, assertion: &Statement) -> String {
        let states = if self.steps == 1 { "state".into() } else { counted(self.steps, "state") };
        format!(
            "{}; A certificate for {}. It holds if the answer to all three obligations is unsat.\n\
             ; Definitions with the same name are the same in all three. Those that differ in their\n\
             ; last number say the same of different states.\n\
             \n; 1. The invariant holds for the first {states} of every run.\n{}(reset)\n\
             \n; 2. If it holds for the last {states}, a step keeps it.\n{}(reset)\n\
             \n; 3. It implies the assertion.\n{}",
            self.script.heading(),
            comment(&assertion.name),
            self.initiation(),
            self.consecution(),
            self.implication(assertion)
        )
    }

    fn initiation(&self) -> String {
        let last = self.steps - 1;
        // A run may end early, so a step is asked for only where all is well until then.
        let mut fails = format!("(not {})", holds(last));
        for state in (0..last).rev() {
            let fails_later = all(&[holds(state), format!("step-{}", state + 1), fails]);
            fails = any(&[format!("(not {})", holds(state)), fails_later]);
        }
        let definitions = define("start", &self.shared.start) + &self.steps_up_to(last);
        self.problem(last, &definitions, &["start".into(), fails])
    }

    fn consecution(&self) -> String {
        let last = self.steps;
        let mut given = Vec::new();
        for state in 0..last {
            given.extend([holds(state), format!("step-{}", state + 1)]);
        }
        given.push(format!("(not {})", holds(last)));
        self.problem(last, &self.steps_up_to(last), &given)
    }

    fn implication(&self, assertion: &Statement) -> String {
        let mut definitions = String::new();
        let mut failures = Vec::new();
        let mut last = 0;
        for claim in assertion.claims() {
            let formula = self.script.formula(&[claim.term]);
            if claim.two_state {
                last = 1;
                definitions += &define("step-assertion", &formula);
                failures.push(all(&[holds(1), "(not step-assertion)".into()]));
            } else {
                definitions += &define("assertion", &formula);
                failures.push("(not assertion)".into());
            }
        }
        self.problem(last, &definitions, &[holds(0), any(&failures)])
    }

    fn steps_up_to(&self, last: usize) -> String {
        let step =
            |number| define(&format!("step-{number}"), &shifted(&self.shared.step, number - 1));
        (1..=last).map(step).collect()
    }

    /// Asks whether states 0 to `last`, and the steps between them, can meet all of `given`.
    fn problem(&self, last: usize, definitions: &str, given: &[String]) -> String {
        let mut text = format!("(set-logic ALL)\n{}", self.shared.vocabulary);
        for declaration in self.script.symbols(last) {
            let _ = writeln!(text, "(declare-const {} {})", declaration.symbol, declaration.sort);
        }
        text += definitions;
        for state in 0..=last {
            text += &define(&format!("invariant-{state}"), &shifted(&self.of_state, state));
            if state > 0 {
                text +=
                    &define(&format!("step-invariant-{state}"), &shifted(&self.of_step, state - 1));
            }
        }
        text.extend(given.iter().map(|formula| format!("(assert {formula})\n")));
        text + "(check-sat)\n"
    }
}

/// That the invariant holds in a state, and on the step that leads to it.
fn holds(state: usize) -> String {
    match state {
        0 => "invariant-0".into(),
        _ => format!("(and invariant-{state} step-invariant-{state})"),
    }
}

fn define(name: &str, formula: &str) -> String {
    format!("(define-fun {name} () Bool {formula})\n")
}
