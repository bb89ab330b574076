//! The goals of one verification, and what is known of them so far.

use std::sync::Arc;

use super::{Status, Verdict};
use crate::analysis::Undecided;
use crate::analysis::check::{Expectation, doubtful_inputs};
use crate::analysis::faults::Suspect;
use crate::analysis::progress::Stoppage;
use crate::engines::{Goal, Outcome};
use crate::model::{Finding, Model, Predicate, Role, Statement, Term};
use crate::sim::Machine;
use crate::spec::{Field, Span, StatementKind};
use crate::system::System;

/// What a goal is asked for.
pub(super) enum Purpose<'a> {
    /// These two give a position among the claims.
    Verdict(usize),
    Premises(usize),
    Fault(&'a Suspect),
    InputMoves(Expectation),
    Stoppage(Stoppage<'a>),
}

/// An assertion, with the numbers of its goals.
pub(super) struct Claim<'a> {
    pub assertion: &'a Statement,
    pub deciding: Vec<usize>,
    /// Each part that says something only if its goal is reached.
    pub premises: Vec<(Span, usize)>,
}

pub(super) struct Inquiry<'a> {
    /// The machine with the terms of the goals.
    pub machine: Arc<Machine>,
    pub claims: Vec<Claim<'a>>,
    /// These three have an entry for each goal.
    pub goals: Vec<Goal>,
    pub purposes: Vec<Purpose<'a>>,
    pub outcomes: Vec<Option<Outcome>>,
}

/// The goals that decide an assertion. It fails if any is reached; a `Reachable` one holds then.
pub fn goals_of(model: &mut Model, assertion: &Statement) -> Vec<Goal> {
    let predicate = assertion.predicate;
    if let Some(negation) = &assertion.negation {
        model.temporals.push(negation.clone());
        return vec![Goal::Temporal(model.temporals.len() - 1)];
    }
    match (assertion.kind, assertion.trigger) {
        (_, Some(trigger)) => vec![Goal::Lasso { trigger, answer: predicate }],
        (StatementKind::Recoverable, _) => vec![Goal::Trap(predicate)],
        (StatementKind::Reachable, _) => vec![Goal::Reach(predicate)],
        _ => assertion.claims().map(|it| Goal::Reach(it.with(model.terms.not(it.term)))).collect(),
    }
}

impl<'a> Inquiry<'a> {
    /// `basis` is the part of the machine that the assertions rest on.
    pub fn new(
        machine: &'a Arc<Machine>,
        assertions: &[&'a Statement],
        suspects: &'a [Suspect],
        basis: &System,
    ) -> Inquiry<'a> {
        let mut inquiry = Inquiry {
            machine: machine.clone(),
            claims: Vec::new(),
            goals: Vec::new(),
            purposes: Vec::new(),
            outcomes: Vec::new(),
        };
        for suspect in suspects {
            inquiry.ask(suspect.goal.into(), Purpose::Fault(suspect));
        }
        let inputs =
            basis.variables.iter().copied().filter(|id| machine[*id].role == Role::Monitored);
        let (extended, ()) = machine.extended(|model| {
            for id in doubtful_inputs(machine, inputs) {
                let expectation = Expectation::input_moves(model, id);
                inquiry.ask(expectation.goal.into(), Purpose::InputMoves(expectation));
            }
            for assertion in assertions {
                inquiry.add_claim(model, assertion);
            }
        });
        inquiry.machine = extended;
        let mut stoppages = Stoppage::of_any_run(machine);
        if assertions.iter().any(|assertion| assertion.is_liveness()) {
            stoppages.extend(Stoppage::of_fair_runs(machine));
        }
        for stoppage in stoppages {
            inquiry.ask(stoppage.goal(), Purpose::Stoppage(stoppage));
        }
        inquiry
    }

    /// The claim that a goal is about, if it is about one.
    pub fn claim_of(&self, goal: usize) -> Option<usize> {
        match self.purposes[goal] {
            Purpose::Verdict(claim) | Purpose::Premises(claim) => Some(claim),
            _ => None,
        }
    }

    /// Whether a goal is open, and its outcome could still change what is reported.
    pub fn is_wanted(&self, goal: usize) -> bool {
        self.outcomes[goal].is_none() && self.matters(goal)
    }

    /// The verdict, as far as the outcomes so far give it, without its caveats.
    pub fn verdict(&self, claim: usize) -> Verdict {
        let Claim { assertion, deciding, premises } = &self.claims[claim];
        let mut verdict =
            Verdict::of(assertion, deciding.iter().map(|it| self.outcomes[*it].as_ref()));
        if verdict.run.is_some() {
            return verdict;
        }
        let idle = premises.iter().filter(|(_, goal)| self.is_reached(*goal) == Some(false));
        let mut idle: Vec<_> = idle.map(|(span, _)| *span).collect();
        if premises.is_empty() || premises.iter().any(|it| self.is_reached(it.1) == Some(true)) {
            verdict.vacuous = Some(false);
        } else if idle.len() == premises.len() {
            verdict.vacuous = Some(true);
        }
        if verdict.status == Status::Proved && verdict.vacuous == Some(false) && !idle.is_empty() {
            let formula = self.machine.spec.text(assertion.entry.field(Field::Formula));
            // A part under a quantifier stands for many, and says something if any of them does.
            let is_idle = |span: &&Span| {
                premises
                    .iter()
                    .all(|(other, goal)| other != *span || self.is_reached(*goal) == Some(false))
            };
            idle.dedup();
            verdict.idle_parts = idle
                .iter()
                .filter(|span| **span != Span::default())
                .filter(is_idle)
                .map(|span| span.of(&formula).into())
                .collect();
            verdict.idle_parts.dedup();
        }
        verdict
    }

    /// A trigger that can be reached is met by a fair run if one goes on from every state. Where
    /// that has not been shown, asks for such a run itself, and gives the new goals.
    pub fn ask_for_fair_triggers(&mut self) -> Vec<usize> {
        let may_stop = |goal: usize| {
            matches!(
                self.purposes[goal],
                Purpose::Stoppage(Stoppage::Deadlock | Stoppage::Unfair(_))
            ) && self.is_reached(goal) != Some(false)
        };
        if !(0..self.goals.len()).any(may_stop) {
            return Vec::new();
        }
        let mut asked = Vec::new();
        for claim in 0..self.claims.len() {
            if let Some(trigger) = self.claims[claim].assertion.trigger
                && !self.is_refuted(claim)
                && self.is_reached(self.claims[claim].premises[0].1) != Some(false)
            {
                let goal = Goal::Lasso { trigger, answer: Predicate::state(Term::FALSE) };
                let number = self.ask(goal, Purpose::Premises(claim));
                self.claims[claim].premises[0].1 = number;
                asked.push(number);
            }
        }
        asked
    }

    /// The ways for runs to stop that have been reached, and that matter.
    pub fn stoppages(&self) -> Vec<(Stoppage<'a>, Finding)> {
        let mut found = Vec::new();
        for (goal, purpose) in self.purposes.iter().enumerate() {
            if let (Purpose::Stoppage(stoppage), Some(outcome)) = (purpose, &self.outcomes[goal])
                && self.matters(goal)
                && let Some(finding) = outcome.run().and_then(|run| stoppage.finding(run))
            {
                found.push((*stoppage, finding));
            }
        }
        found
    }

    /// The questions, other than the assertions themselves, that matter and were left open.
    pub fn undecided(&self) -> Vec<Undecided> {
        let mut undecided = Vec::new();
        for (goal, outcome) in self.outcomes.iter().enumerate() {
            let is_told_otherwise = match self.purposes[goal] {
                Purpose::Verdict(_) => true,
                Purpose::Premises(claim) => {
                    let verdict = self.verdict(claim);
                    verdict.status != Status::Proved || verdict.vacuous.is_some()
                }
                _ => false,
            };
            if let Some(outcome) = outcome
                && !is_told_otherwise
                && self.matters(goal)
            {
                undecided.extend(Undecided::of(outcome, || self.question(goal)));
            }
        }
        undecided.dedup();
        undecided
    }

    /// What a goal asks, in the author's names.
    pub fn question(&self, goal: usize) -> String {
        let name = |claim: usize| &self.claims[claim].assertion.name;
        match &self.purposes[goal] {
            Purpose::Verdict(claim) => format!("whether `{}` holds", name(*claim)),
            Purpose::Premises(claim) => format!("whether `{}` is vacuous", name(*claim)),
            Purpose::Fault(suspect) => suspect.question(&self.machine),
            Purpose::InputMoves(expectation) => expectation.question(&self.machine),
            Purpose::Stoppage(stoppage) => stoppage.question(),
        }
    }

    fn matters(&self, goal: usize) -> bool {
        match self.purposes[goal] {
            Purpose::Verdict(claim) | Purpose::Premises(claim) => !self.is_refuted(claim),
            Purpose::Fault(_) | Purpose::InputMoves(_) | Purpose::Stoppage(Stoppage::TimeLock) => {
                true
            }
            Purpose::Stoppage(stoppage) => (0..self.claims.len()).any(|claim| {
                rests_on(self.claims[claim].assertion, stoppage) && !self.is_refuted(claim)
            }),
        }
    }

    /// Whether a run has been found that decides a claim.
    fn is_refuted(&self, claim: usize) -> bool {
        self.claims[claim].deciding.iter().any(|goal| self.is_reached(*goal) == Some(true))
    }

    fn is_reached(&self, goal: usize) -> Option<bool> {
        self.outcomes[goal].as_ref()?.is_reachable()
    }

    fn add_claim(&mut self, model: &mut Model, assertion: &'a Statement) {
        let claim = self.claims.len();
        let deciding = goals_of(model, assertion).into_iter();
        let deciding = deciding.map(|goal| self.ask(goal, Purpose::Verdict(claim))).collect();
        let mut parts: Vec<_> =
            assertion.conclusions.iter().map(|it| (it.span, it.premises)).collect();
        parts.extend(assertion.trigger.map(|trigger| (Span::default(), trigger)));
        let premises = parts
            .into_iter()
            .map(|(span, it)| (span, self.ask(it.into(), Purpose::Premises(claim))));
        let premises = premises.collect();
        self.claims.push(Claim { assertion, deciding, premises });
    }

    fn ask(&mut self, goal: Goal, purpose: Purpose<'a>) -> usize {
        self.goals.push(goal);
        self.purposes.push(purpose);
        self.outcomes.push(None);
        self.goals.len() - 1
    }
}

/// Whether a proof of an assertion says less than it seems to, if runs can stop in this way.
pub(super) fn rests_on(assertion: &Statement, stoppage: Stoppage) -> bool {
    match stoppage {
        Stoppage::Unfair(_) => assertion.is_liveness(),
        _ => assertion.kind != StatementKind::Reachable,
    }
}
