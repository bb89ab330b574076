//! Gives one mutant its status.

use std::sync::Arc;

use super::{Mutant, Status};
use crate::analysis::Analyst;
use crate::analysis::compare::{self, Behaviour};
use crate::analysis::verify::{self, Verification, goals_of};
use crate::engines::{Goal, Outcome, Question, Replayer};
use crate::model::{Finding, Kind, Statement};
use crate::sim::{Machine, scenario};
use crate::spec::StatementKind;

/// How a scenario fails as a test, if it does. Its violations of assertions do not count.
fn failure(machine: &Arc<Machine>, text: &str) -> Option<String> {
    let run = scenario::run(machine, text);
    run.trace
        .expectations
        .iter()
        .find(|it| !it.holds)
        .map(|it| it.describe())
        .or(run.error.map(|error| error.to_string()))
}

pub struct Judge<'a> {
    machine: &'a Arc<Machine>,
    scenarios: Option<&'a [(String, String)]>,
    pub judges: Vec<String>,
    pub violated: Vec<String>,
    old_faults: Vec<String>,
    /// The assertions and faults that are undecided for the original, so cannot convict a mutant.
    doubts: Vec<String>,
    may_overlap: bool,
}

fn name_of_fault(kind: Kind, table: &str) -> String {
    format!("{} in `{table}`", kind.name())
}

impl<'a> Judge<'a> {
    /// An error says which scenario the original itself fails.
    pub fn new(
        machine: &'a Arc<Machine>,
        original: &Verification,
        scenarios: Option<&'a [(String, String)]>,
    ) -> Result<Self, String> {
        let kept = original
            .verdicts
            .iter()
            .filter(|verdict| verdict.status != verify::Status::Violated)
            .map(|it| it.name.clone());
        if let Some((name, problem)) = scenarios
            .into_iter()
            .flatten()
            .find_map(|(name, text)| Some((name, failure(machine, text)?)))
        {
            return Err(format!("the specification itself fails {name}: {problem}"));
        }
        let undecided = original
            .verdicts
            .iter()
            .filter(|it| it.status == verify::Status::Unknown && scenarios.is_none());
        let undecided = undecided.map(|verdict| verdict.name.clone());
        let fault_names = |fault: &Finding| -> Vec<_> {
            fault.subjects().iter().map(|name| name_of_fault(fault.problem.kind, name)).collect()
        };
        let violated = original
            .verdicts
            .iter()
            .filter(|it| it.status == verify::Status::Violated && scenarios.is_none());
        let violated = violated.map(|verdict| verdict.name.clone()).collect();
        Ok(Judge {
            violated,
            machine,
            scenarios,
            judges: scenarios.map_or_else(
                || kept.collect(),
                |all| all.iter().map(|(name, _)| name.clone()).collect(),
            ),
            old_faults: original
                .faults
                .iter()
                .filter(|it| it.reachable.is_some())
                .flat_map(fault_names)
                .collect(),
            doubts: undecided
                .chain(
                    original
                        .faults
                        .iter()
                        .filter(|it| it.reachable.is_none())
                        .flat_map(fault_names),
                )
                .collect(),
            may_overlap: original.faults.iter().any(|it| it.problem.kind == Kind::Overlap),
        })
    }

    pub fn judge(&self, mut mutant: Mutant, analyst: &Analyst) -> Mutant {
        if let Some(reason) = analyst.control.reason() {
            return Mutant { reason: Some(reason.into()), ..mutant };
        }
        let machine = Machine::new(&mutant.spec(self.machine));
        if let Some(error) = machine.findings.iter().find(|finding| finding.stops_running()) {
            return Mutant {
                status: Status::Invalid,
                reason: Some(error.problem.message.clone()),
                ..mutant
            };
        }
        for (name, text) in self
            .scenarios
            .into_iter()
            .flatten()
            .filter(|(_, text)| failure(&machine, text).is_some())
        {
            mutant.killers.push(name.clone());
            mutant.scenario.get_or_insert_with(|| text.clone());
        }
        if let Some(status) = self.search(&machine, &mut mutant, analyst) {
            if status != Status::Killed {
                mutant.killers.clear();
            }
            let charges = || mutant.killers.iter().chain(&mutant.reason);
            if let Some(charge) = charges().next()
                && charges().all(|it| self.doubts.contains(it))
            {
                let reason =
                    Some(format!("only what is undecided for the original catches it: {charge}"));
                return Mutant { reason, killers: Vec::new(), scenario: None, ..mutant };
            }
            mutant.killers.retain(|killer| !self.doubts.contains(killer));
            return Mutant { status, ..mutant };
        }
        if self.may_overlap {
            return Mutant {
                reason: Some(
                    "the specification has an overlap, so its behaviour is not fixed".into(),
                ),
                ..mutant
            };
        }
        match compare::without_overlaps(self.machine, &machine, analyst) {
            Behaviour::Same => Mutant { status: Status::Equivalent, ..mutant },
            Behaviour::Different { scenario, difference } => Mutant {
                status: Status::Survived,
                scenario: Some(scenario.to_string()),
                reason: Some(difference),
                ..mutant
            },
            Behaviour::Undecided(reason) | Behaviour::Incomparable(reason) => {
                Mutant { reason: Some(reason), ..mutant }
            }
        }
    }

    /// Looks for a new fault and for violations. `None` if there is proved to be neither.
    fn search(
        &self,
        machine: &Arc<Machine>,
        mutant: &mut Mutant,
        analyst: &Analyst,
    ) -> Option<Status> {
        let mut screening = analyst.screen(machine, |_| true);
        screening.suspects.retain(|it| {
            !self.old_faults.contains(&name_of_fault(it.kind, &machine[it.variable].name))
        });
        let suspects = &screening.suspects;
        let is_judge = |it: &&Statement| self.scenarios.is_none() && self.judges.contains(&it.name);
        let judges: Vec<_> = machine.assertions.iter().filter(is_judge).collect();
        let mut goals: Vec<_> = suspects.iter().map(|suspect| Goal::Reach(suspect.goal)).collect();
        // For each goal after those of the faults, the assertion that it decides.
        let mut owners = Vec::new();
        let (extended, ()) = machine.extended(|model| {
            for &assertion in &judges {
                for goal in goals_of(model, assertion) {
                    goals.push(goal);
                    owners.push(assertion);
                }
            }
        });
        let question =
            Question { shapes: screening.shapes.clone(), ..Question::new(&extended, goals) };

        // It ends as soon as the status is certain, without proving what no longer matters.
        let until_certain = analyst.child();
        let kills = |assertion: &Statement, outcome: &Outcome| {
            outcome.is_reachable() == Some(assertion.kind != StatementKind::Reachable)
        };
        let mut faults_open = suspects.len();
        let mut is_caught = !mutant.killers.is_empty();
        let note = |goal: usize, outcome: &Outcome| {
            match goal.checked_sub(suspects.len()) {
                Some(position) => is_caught |= kills(owners[position], outcome),
                None if outcome.run().is_some() => until_certain.control.stop(),
                None => faults_open -= 1,
            }
            if is_caught && faults_open == 0 {
                until_certain.control.stop();
            }
        };
        let outcomes = until_certain.solve(&question, |_| false, note);
        let text = |goal: usize| {
            let mut run = outcomes[goal].run()?.clone();
            if let Goal::Reach(predicate) = question.goals[goal] {
                run = Replayer::new(&extended, &question.start).shrink(
                    run,
                    predicate,
                    &analyst.control,
                );
            }
            Some(run.to_string())
        };
        let (of_faults, of_assertions) = outcomes.split_at(suspects.len());
        if let Some(goal) = of_faults.iter().position(|outcome| outcome.run().is_some()) {
            let suspect = &suspects[goal];
            mutant.reason = Some(name_of_fault(suspect.kind, &machine[suspect.variable].name));
            mutant.scenario = text(goal);
            return Some(Status::Inconsistent);
        }
        for (position, (assertion, outcome)) in owners.iter().zip(of_assertions).enumerate() {
            if kills(assertion, outcome) {
                mutant.killers.push(assertion.name.clone());
                mutant.scenario =
                    mutant.scenario.take().or_else(|| text(suspects.len() + position));
            }
        }
        mutant.killers.dedup();
        let open = if mutant.killers.is_empty() { &outcomes[..] } else { of_faults };
        if let Some(reason) = open.iter().find_map(Outcome::reason) {
            mutant.reason = Some(reason.into());
            mutant.scenario = None;
            return Some(Status::Unknown);
        }
        if !mutant.killers.is_empty() {
            return Some(Status::Killed);
        }
        None
    }
}
