//! Two versions of a specification: what changed, and whether they behave the same.

mod changes;
mod product;
mod side_by_side;

use std::sync::Arc;

pub use changes::{Change, changes};

use super::{Analyst, Fingerprints};
use crate::engines::{Outcome, Question};
use crate::model::Kind;
use crate::sim::{Machine, Run};
use product::{Coupling, Product};
use side_by_side::{Difference, Script, Stop, Versions};

/// Whether two versions behave the same.
#[derive(Clone, Debug, PartialEq)]
pub enum Behaviour {
    /// They allow the same scenarios, and their controlled variables agree after each. Proved.
    Same,
    /// Both have been given the scenario, and `difference` says how they end. The old version does
    /// not see the inputs that only the new one has.
    Different {
        scenario: Run,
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
                "the two behave the same: they allow the same scenarios, and agree after each"
                    .into()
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
        let goals = screening.suspects.iter().map(|suspect| suspect.goal);
        let question = Question { shapes: screening.shapes, ..Question::new(machine, goals) };
        let outcomes = analyst.solve(&question, |_| false, |_, _| {});
        let names = screening.suspects.iter().map(|suspect| &machine[suspect.variable].name);
        let mut overlaps = names.zip(&outcomes);
        if let Some((name, _)) = overlaps.clone().find(|(_, outcome)| outcome.run().is_some()) {
            let reason = format!("the {version} version has a reachable overlap in `{name}`");
            return Behaviour::Incomparable(reason);
        }
        if let Some((name, reason)) = overlaps.find_map(|(name, it)| Some((name, it.reason()?))) {
            let reason = format!("the {version} version may have an overlap in `{name}`: {reason}");
            return Behaviour::Undecided(reason);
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
    let versions = Versions { old, new };
    let doubt = match search(versions, analyst) {
        Ok(()) => return Behaviour::Same,
        Err(Obstacle::Difference(difference)) => return different(versions, difference, analyst),
        Err(Obstacle::Unknown(reason)) => return Behaviour::Undecided(reason),
        Err(Obstacle::Doubt(doubt)) => doubt,
    };
    match versions.probe(&doubt.hint, analyst) {
        Some(difference) => different(versions, difference, analyst),
        None => Behaviour::Undecided(doubt.reason.into()),
    }
}

fn different(versions: Versions, difference: Difference, analyst: &Analyst) -> Behaviour {
    let Difference { script, description } = versions.with_fewer_settings(difference, analyst);
    Behaviour::Different { scenario: script.as_run(versions.new), difference: description }
}

/// What stands in the way of a proof that two versions behave the same.
enum Obstacle {
    Difference(Difference),
    Doubt(Doubt),
    Unknown(String),
}

/// That going step for step cannot settle the question.
struct Doubt {
    reason: &'static str,
    /// Lines after which a difference is likeliest.
    hint: Script,
}

fn doubt(reason: &'static str, mut hint: Script) -> Obstacle {
    hint.lines.pop();
    Obstacle::Doubt(Doubt { reason, hint })
}

const CUT_DIFFERENTLY: &str =
    "they agree step for step, but count steps of time, and may cut a long wait differently";

const OTHER_DEFAULT: &str = "a parameter has another default in each; they agree while it is left at that, and its other values are not compared";

/// Searches the product of the two, coupled as tightly as it can be.
fn search(versions: Versions, analyst: &Analyst) -> Result<(), Obstacle> {
    let Versions { old, new } = versions;
    let first_moves = versions.differing_starts();
    for &line in &first_moves {
        if let Err(Stop::Differs(difference)) = versions.run(&Script::default().with_lines(&[line]))
        {
            return Err(Obstacle::Difference(difference));
        }
    }
    if !first_moves.is_empty() {
        return Err(doubt("an input starts at another value in each", Script::default()));
    }
    let prints = [old, new].map(|machine| Fingerprints::new(machine));
    let ticks = [old, new].map(|machine| machine.program.longest_tick(&machine.terms));
    // In the product both take the same steps of time. Apart, each cuts a wait at its own limits.
    let cuts_matter =
        old.is_timed() && ticks != [Some(1); 2] && (counts_ticks(old) || counts_ticks(new));
    let pinned = product::with_other_defaults(old, new);
    let mut coupling = Coupling::Shadow { apart: pinned.clone() };
    loop {
        let product = Product::new(old, new, &prints, &coupling, &pinned);
        let is_full = coupling == Coupling::Full;
        let outcomes = solve(&product, cuts_matter, &analyst.share(if is_full { 1 } else { 2 }));
        let script = |run| product.for_new(new, run);
        let (of_differences, of_cuts) = outcomes.split_at(2);
        let obstacle = if let Some(run) = of_differences.iter().find_map(Outcome::run) {
            match (versions.run(&script(run)), &mut coupling) {
                (Err(Stop::Differs(difference)), _) => {
                    return Err(Obstacle::Difference(difference));
                }
                (Ok(both), Coupling::Shadow { apart }) => {
                    let known = apart.len();
                    apart.extend(both.differences().map(|(id, _)| id));
                    if apart.len() > known {
                        continue;
                    }
                }
                _ => {}
            }
            doubt(
                "they differ in single steps, but may still cut every long wait to the same effect",
                script(run),
            )
        } else if let Some(reason) = outcomes.iter().find_map(Outcome::reason) {
            Obstacle::Unknown(reason.into())
        } else if let Some(run) = of_cuts.iter().find_map(Outcome::run) {
            return Err(doubt(CUT_DIFFERENTLY, script(run)));
        } else if cuts_matter && ticks[0] != ticks[1] {
            return Err(doubt(CUT_DIFFERENTLY, Script::default()));
        } else if !pinned.is_empty() {
            return Err(doubt(OTHER_DEFAULT, Script::default()));
        } else {
            return Ok(());
        };
        if is_full {
            return Err(obstacle);
        }
        coupling = Coupling::Full;
    }
}

/// The outcomes of the product's two ways to differ and, if it matters, of its way to cut a wait
/// differently. It ends at the first difference.
fn solve(product: &Product, cuts_matter: bool, analyst: &Analyst) -> Vec<Outcome> {
    let mut goals = product.differences.to_vec();
    let differences = goals.len();
    if cuts_matter {
        goals.push(product.stops_one);
    }
    // Its variables have no names of their own, so nothing is remembered of it.
    let analyst = Analyst { memory: None, ..analyst.child() };
    let stop_at_difference = |goal, outcome: &Outcome| {
        if goal < differences && outcome.run().is_some() {
            analyst.control.stop();
        }
    };
    analyst.solve(&Question::new(&product.machine, goals), |_| true, stop_at_difference)
}

fn counts_ticks(machine: &Machine) -> bool {
    let (program, terms) = (&machine.program, &machine.terms);
    let roots = program.definitions.iter().flat_map(|it| it.roots.iter().copied());
    program.requirements_count_ticks(terms) || program.counts_ticks(terms, roots)
}
