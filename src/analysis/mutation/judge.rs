//! Gives one mutant its status.

use std::sync::Arc;

use super::{Mutant, Status};
use crate::analysis::Analyst;
use crate::analysis::compare::{self, Behaviour};
use crate::analysis::verify::{self, Verification, goals_of};
use crate::engines::future::{self, Answer};
use crate::engines::{Outcome, Question, Replayer};
use crate::model::{Finding, Kind};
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
        let fault_name = |fault: &Finding| name_of_fault(fault.problem.kind, &fault.subject);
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
                .map(fault_name)
                .collect(),
            doubts: undecided
                .chain(original.faults.iter().filter(|it| it.reachable.is_none()).map(fault_name))
                .collect(),
            may_overlap: original.faults.iter().any(|it| it.problem.kind == Kind::Overlap),
        })
    }

    pub fn judge(&self, mut mutant: Mutant, analyst: &Analyst) -> Mutant {
        if let Some(reason) = analyst.control.reason() {
            return Mutant { reason: Some(reason.into()), ..mutant };
        }
        let machine = Machine::new(&mutant.spec(&self.machine.spec));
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
            mutant.killers.retain(|_| status == Status::Killed);
            let charges = || mutant.killers.iter().chain(&mutant.reason);
            if let Some(charge) =
                charges().next().filter(|_| charges().all(|it| self.doubts.contains(it)))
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
                scenario: Some(scenario),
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
        let kept = machine
            .assertions
            .iter()
            .filter(|it| self.scenarios.is_none() && self.judges.contains(&it.name));
        let (simple, temporal): (Vec<_>, Vec<_>) =
            kept.partition(|assertion| verify::property_of(assertion).is_none());
        let (extended, goals) = machine.extended(|model| {
            simple.iter().filter_map(|it| goals_of(model, it).0).collect::<Vec<_>>()
        });
        let goals = suspects.iter().map(|suspect| suspect.goal).chain(goals).collect();
        let question =
            Question { shapes: screening.shapes.clone(), ..Question::new(&extended, goals) };

        // It ends as soon as the status is certain, without proving what no longer matters.
        let until_certain = Analyst { control: analyst.control.child(), ..analyst.clone() };
        let kills = |goal: usize, outcome: &Outcome| {
            outcome.is_reachable() == Some(simple[goal].kind != StatementKind::Reachable)
        };
        let (mut faults_open, mut is_caught) = (suspects.len(), !mutant.killers.is_empty());
        let outcomes = until_certain.solve(
            &question,
            |_| false,
            |goal, outcome| {
                match goal.checked_sub(suspects.len()) {
                    Some(assertion) => is_caught |= kills(assertion, outcome),
                    None if outcome.moves().is_some() => (faults_open, is_caught) = (0, true),
                    None => faults_open = faults_open.saturating_sub(1),
                }
                if is_caught && faults_open == 0 {
                    until_certain.control.stop();
                }
            },
        );
        let text = |goal: usize| {
            let moves = outcomes[goal].moves()?.to_vec();
            let mut replayer = Replayer::new(&extended, &question.start);
            let moves = replayer.shrink(moves, question.goals[goal], &analyst.control);
            Some(scenario::write_moves(machine, &moves))
        };
        let (of_faults, of_assertions) = outcomes.split_at(suspects.len());
        if let Some(goal) = of_faults.iter().position(|outcome| outcome.moves().is_some()) {
            let reason = name_of_fault(suspects[goal].kind, &machine[suspects[goal].variable].name);
            (mutant.scenario, mutant.reason) = (text(goal), Some(reason));
            return Some(Status::Inconsistent);
        }
        let is_open =
            |outcomes: &[Outcome]| outcomes.iter().any(|outcome| outcome.is_reachable().is_none());
        let mut future_reason = None;
        for goal in (0..simple.len()).filter(|goal| kills(*goal, &of_assertions[*goal])) {
            mutant.killers.push(simple[goal].name.clone());
            mutant.scenario = mutant.scenario.take().or_else(|| text(suspects.len() + goal));
        }
        for (assertion, property) in
            temporal.iter().filter_map(|it| Some((it, verify::property_of(it)?)))
        {
            match mutant
                .killers
                .is_empty()
                .then(|| future::decide(machine, property, &analyst.options, &analyst.control))
            {
                Some(Answer::Fails { moves, loop_start }) => {
                    mutant.killers.push(assertion.name.clone());
                    mutant.scenario = Some(scenario::write_loop(machine, &moves, loop_start));
                }
                Some(Answer::Unknown(reason)) => future_reason = Some(reason),
                _ => {}
            }
        }
        let is_undecided = is_open(of_assertions) || future_reason.is_some();
        if is_open(of_faults) || is_undecided && mutant.killers.is_empty() {
            let reason = outcomes.iter().find_map(Outcome::reason).map(String::from);
            (mutant.scenario, mutant.reason) = (None, reason.or(future_reason));
            return Some(Status::Unknown);
        }
        (!mutant.killers.is_empty()).then_some(Status::Killed)
    }
}
