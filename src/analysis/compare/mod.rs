//! Two versions of a specification: what changed, and whether they behave the same.

mod changes;
mod product;

use std::sync::Arc;

pub use changes::{Change, changes};

use super::{Analyst, Fingerprints};
use crate::engines::{Outcome, Question};
use crate::model::{Kind, Role};
use crate::sim::{Machine, Move, scenario};
use crate::system::{counts_ticks, limits_count_ticks, relax};
use product::{Coupling, Product};

#[derive(Clone, Debug, PartialEq)]
pub enum Behaviour {
    /// After every scenario that both allow, their controlled variables agree. Proved.
    Same,
    /// Both have run the scenario, and `difference` says how they end.
    Different {
        scenario: String,
        difference: String,
    },
    /// The question does not apply, for this reason.
    Incomparable(String),
    Undecided(String),
}

impl Behaviour {
    pub fn describe(&self) -> String {
        match self {
            Behaviour::Same => {
                "the two behave the same: proved for every scenario that both allow".into()
            }
            Behaviour::Different { difference, .. } => {
                format!("the two behave differently: {difference}")
            }
            Behaviour::Incomparable(reason) => {
                format!("their behaviour cannot be compared: {reason}")
            }
            Behaviour::Undecided(reason) => {
                format!("whether they behave the same is undecided: {reason}")
            }
        }
    }
}

pub fn behaviour(old: &Arc<Machine>, new: &Arc<Machine>, analyst: &Analyst) -> Behaviour {
    if let Some(obstacle) = product::obstacle(old, new) {
        return Behaviour::Incomparable(obstacle);
    }
    for (version, machine) in [("old", old), ("new", new)] {
        let mut screening = analyst.screen(machine, |_| true);
        screening.suspects.retain(|suspect| suspect.kind == Kind::Overlap);
        let goals = screening.suspects.iter().map(|suspect| suspect.goal).collect();
        let outcomes = analyst.solve(
            &Question { shapes: screening.shapes, ..Question::new(machine, goals) },
            |_| false,
            |_, _| {},
        );
        let mut overlaps =
            screening.suspects.iter().map(|suspect| &machine[suspect.variable].name).zip(&outcomes);
        if let Some((name, _)) = overlaps.clone().find(|(_, outcome)| outcome.moves().is_some()) {
            return Behaviour::Incomparable(format!(
                "the {version} version has a reachable overlap in `{name}`"
            ));
        }
        if let Some((name, Outcome::Unknown { reason, .. })) =
            overlaps.find(|(_, outcome)| outcome.is_reachable().is_none())
        {
            return Behaviour::Undecided(format!(
                "the {version} version may have an overlap in `{name}`: {reason}"
            ));
        }
    }
    without_overlaps(old, new, &Analyst { memory: None, ..analyst.clone() })
}

/// As [`behaviour`], for two versions that are known to be comparable.
pub(super) fn without_overlaps(
    old: &Arc<Machine>,
    new: &Arc<Machine>,
    analyst: &Analyst,
) -> Behaviour {
    let prints = [old, new].map(|machine| Fingerprints::new(machine));
    let mut reason = String::new();
    for coupling in [Coupling::Shadow, Coupling::Full] {
        let Product { spec, mut twins } = product::product(old, new, &prints, coupling);
        twins.retain(|(id, _)| coupling == Coupling::Shadow || old[*id].role == Role::Controlled);
        let both = Machine::new(&spec);
        if let Some(error) = both.findings.iter().find(|finding| finding.stops_running()) {
            reason = format!("they cannot be run side by side: {}", error.problem.message);
            continue;
        }
        let differences = twins.iter().map(|(id, twin)| format!("{} != {twin}", old[*id].name));
        let formula = differences.chain(["false".into()]).collect::<Vec<_>>().join(" OR ");
        let (both, Ok(goal)) = both.extended(|model| model.formula(&formula)) else { continue };
        let analyst = analyst.share(if coupling == Coupling::Shadow { 2 } else { 1 });
        match analyst.solve(&Question::new(&both, vec![goal]), |_| true, |_, _| {}).remove(0) {
            Outcome::Unreachable { .. } if cut_time_alike(old, new, &prints) => {
                return Behaviour::Same;
            }
            Outcome::Unreachable { .. } => {
                return Behaviour::Undecided("they agree step for step, but count steps of time, and may cut a long wait differently".into());
            }
            Outcome::Reached { moves, .. } => match shown(old, new, &both, &moves) {
                Some(different) => return different,
                None => reason = "a scenario that seemed to tell them apart did not".into(),
            },
            Outcome::Unknown { reason: why, .. } => reason = why,
        }
    }
    Behaviour::Undecided(reason)
}

/// Runs the two apart, and compares their outputs.
fn shown(
    old: &Arc<Machine>,
    new: &Arc<Machine>,
    both: &Machine,
    moves: &[Move],
) -> Option<Behaviour> {
    let scenario =
        scenario::write_moves(both, &moves.iter().map(|it| it.input.into()).collect::<Vec<_>>());
    let [before, after] = [old, new].map(|machine| scenario::run(machine, &scenario));
    let differences = old.with_role(Role::Controlled).filter_map(|id| {
        let twin = new.variable(&old[id].name)?;
        let (was, is) = (
            old[id].spell(before.trace.value(id, before.trace.last())),
            new[twin].spell(after.trace.value(twin, after.trace.last())),
        );
        (was != is)
            .then(|| format!("`{}` ends as {was} in the old and as {is} in the new", old[id].name))
    });
    let difference = differences.collect::<Vec<_>>().join("; ");
    (before.error.is_none() && after.error.is_none() && !difference.is_empty())
        .then_some(Behaviour::Different { scenario, difference })
}

/// Side by side, both take the same steps of time. Apart, each cuts a long wait at its own limits,
/// so the proof carries over only if the cuts are the same or cannot be noticed.
fn cut_time_alike(old: &Machine, new: &Machine, prints: &[Fingerprints; 2]) -> bool {
    let notices = |machine: &Machine| {
        limits_count_ticks(machine)
            || counts_ticks(machine, machine.ids().flat_map(|id| machine.roots(id)))
    };
    let tick = |machine: &Machine| {
        machine.constraints().filter_map(|it| relax::longest_tick(machine, it.predicate.term)).min()
    };
    !old.is_timed()
        || !notices(old) && !notices(new)
        || tick(old) == Some(1) && tick(new) == Some(1)
        || prints[0].same_deadlines(&prints[1])
            && (prints[0].same_environment(&prints[1])
                || tick(old) == tick(new) && !limits_count_ticks(old) && !limits_count_ticks(new))
}
