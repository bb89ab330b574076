//! Two versions of a specification: what changed, and whether they behave the same.

mod changes;
mod product;

use std::sync::Arc;

pub use changes::{Change, changes};

use super::{Analyst, Fingerprints};
use crate::engines::{Outcome, Question};
use crate::model::{Kind, Role, VariableId};
use crate::sim::{Machine, Trace, scenario};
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
    for (version, machine) in [("old", old), ("new", new)] {
        if let Some(error) = machine.findings.iter().find(|finding| finding.stops_running()) {
            return Behaviour::Incomparable(format!(
                "the {version} version cannot run: {}",
                error.problem.message
            ));
        }
    }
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
    without_overlaps(old, new, analyst)
}

/// As [`behaviour`], for two versions that are known to be comparable.
pub(super) fn without_overlaps(
    old: &Arc<Machine>,
    new: &Arc<Machine>,
    analyst: &Analyst,
) -> Behaviour {
    let prints = [old, new].map(|machine| Fingerprints::new(machine));
    let (mut reason, mut next) =
        (String::new(), Some(Coupling::Shadow { apart: Default::default() }));
    while let Some(coupling) = next.take() {
        let is_full = coupling == Coupling::Full;
        next = (!is_full).then_some(Coupling::Full);
        let Product { spec, twins } = product::product(old, new, &prints, &coupling);
        let both = Machine::new(&spec);
        if let Some(error) = both.findings.iter().find(|finding| finding.stops_running()) {
            reason = format!("they cannot be run side by side: {}", error.problem.message);
            continue;
        }
        let differences = twins.iter().map(|(id, twin)| format!("{} != {twin}", old[*id].name));
        let formula = differences.chain(["false".into()]).collect::<Vec<_>>().join(" OR ");
        let (both, Ok(goal)) = both.extended(|model| model.formula(&formula)) else { continue };
        let analyst = analyst.share(if is_full { 1 } else { 2 });
        match analyst.solve(&Question::new(&both, vec![goal]), |_| true, |_, _| {}).remove(0) {
            Outcome::Unreachable { .. } if cut_time_alike(old, new, &prints) => {
                return Behaviour::Same;
            }
            Outcome::Unreachable { .. } => {
                return Behaviour::Undecided("they agree step for step, but count steps of time, and may cut a long wait differently".into());
            }
            Outcome::Reached { moves, .. } => {
                let inputs: Vec<_> = moves.iter().map(|it| it.input.into()).collect();
                let Some(ending) = Ending::of(old, new, scenario::write_moves(&both, &inputs))
                else {
                    reason = "a scenario that seemed to tell them apart did not".into();
                    continue;
                };
                if let Some(different) = ending.of_outputs(old, new) {
                    return different;
                }
                if let Coupling::Shadow { mut apart } = coupling {
                    let known = apart.len();
                    apart.extend(ending.differences.iter().map(|(id, _)| *id));
                    if apart.len() > known {
                        next = Some(Coupling::Shadow { apart });
                    }
                }
            }
            Outcome::Unknown { reason: why, .. } => reason = why,
        }
    }
    Behaviour::Undecided(reason)
}

/// How a scenario leaves the two versions when each runs it alone.
struct Ending {
    scenario: String,
    /// Variables of the new version, each with the value that the old and the new give it.
    differences: Vec<(VariableId, [String; 2])>,
}

impl Ending {
    /// `None` if either refuses the scenario.
    fn of(old: &Arc<Machine>, new: &Arc<Machine>, scenario: String) -> Option<Ending> {
        let [before, after] = [old, new].map(|machine| scenario::run(machine, &scenario));
        let last = |trace: &Trace, id| trace.machine()[id].spell(trace.value(id, trace.last()));
        let differences = new.declared().filter_map(|id| {
            let values =
                [last(&before.trace, old.variable(&new[id].name)?), last(&after.trace, id)];
            (values[0] != values[1]).then_some((id, values))
        });
        (before.error.is_none() && after.error.is_none())
            .then(|| Ending { differences: differences.collect(), scenario })
    }

    fn of_outputs(&self, old: &Machine, new: &Machine) -> Option<Behaviour> {
        let outputs = self.differences.iter().filter_map(|(id, [was, is])| {
            let name = &new[*id].name;
            (old[old.variable(name)?].role == Role::Controlled)
                .then(|| format!("`{name}` ends as {was} without the change, and as {is} with it"))
        });
        let difference = outputs.collect::<Vec<_>>().join("; ");
        (!difference.is_empty())
            .then(|| Behaviour::Different { scenario: self.scenario.clone(), difference })
    }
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
                || tick(old) == tick(new)
                    && !prints.iter().any(Fingerprints::environment_counts_ticks))
}
