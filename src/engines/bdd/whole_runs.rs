//! Goals on whole runs, by fixpoints on decision diagrams.
//!
//! They go backwards, over all the states in which the facts hold. The states that are looked for
//! are mostly few and near to each other, where those that can be reached are many steps deep.

use oxidd::BooleanFunction;

use super::Diagrammatic;
use super::diagrams::{Bdd, Failure, Result, with_growing_room};
use super::symbolic::{Edges, Symbolic};
use crate::engines::Options;
use crate::engines::task::GaveUp;
use crate::engines::whole_runs::{FairCycle, Found, Kind, Trap, WholeRuns};
use crate::system::Path;
use crate::work::Control;

impl WholeRuns for Diagrammatic {
    fn takes_free_variables(&self) -> bool {
        true
    }

    fn fair_cycle(
        &self,
        problem: &mut FairCycle,
        options: &Options,
        control: &Control,
    ) -> std::result::Result<Found, GaveUp> {
        // On a loop, a state that meets a condition is as good as a step into one.
        let targets = problem.transitions.targets.clone();
        let asked: Vec<_> = targets.iter().map(|it| it.state.unwrap_or(it.step)).collect();
        with_growing_room(options, control, |allowance| {
            let symbolic =
                Symbolic::new(&problem.system, &mut problem.transitions, &asked, allowance)?;
            let mut starving = symbolic.possible.and(&symbolic.conditions[0])?;
            // The fixpoint of Emerson and Lei.
            let mut settled = 0;
            for position in (1..asked.len()).cycle() {
                let meeting = match targets[position].state {
                    Some(_) => symbolic.conditions[position].clone(),
                    None => symbolic.preimage(&starving, Some(&symbolic.goals[position]))?,
                };
                let fewer = symbolic.can_reach(&meeting, &starving, None)?;
                settled = if fewer == starving { settled + 1 } else { 0 };
                starving = fewer;
                if settled + 1 == asked.len() {
                    break;
                }
            }
            if problem.is_rough {
                return roughly(&symbolic, &starving);
            }
            let Some((path, state)) = symbolic.way_to(&starving)? else {
                return Ok(Found::Nothing);
            };
            close_loop(&symbolic, &starving, path, state)
        })
    }

    fn trap(
        &self,
        problem: &mut Trap,
        options: &Options,
        control: &Control,
    ) -> std::result::Result<Found, GaveUp> {
        with_growing_room(options, control, |allowance| {
            let symbolic = Symbolic::new(
                &problem.system,
                &mut problem.transitions,
                &problem.kinds,
                allowance,
            )?;
            let steps = |kind: Kind| &symbolic.goals[kind as usize];
            let surely_homing = steps(Kind::Homing).iter().zip(steps(Kind::Sure));
            let surely_homing: Edges =
                surely_homing.map(|(a, b)| Ok(a.and(b)?)).collect::<Result<_>>()?;
            let near = symbolic.preimage(&symbolic.everything, Some(&surely_homing))?;
            let stuck = if problem.is_time_lock {
                near.imp_strict(&symbolic.sources_if_unconstrained(steps(Kind::AssumedHoming))?)?
            } else {
                safe(&symbolic, &near, problem.has_ranges())?.not()?
            };
            let stuck = stuck.and(&symbolic.possible)?;
            if problem.is_rough {
                return roughly(&symbolic, &stuck);
            }
            let found = symbolic.way_to(&stuck)?;
            Ok(found.map_or(Found::Nothing, |(path, _)| Found::Path { path, loop_start: None }))
        })
    }
}

fn roughly(symbolic: &Symbolic, wanted: &Bdd) -> Result<Found> {
    Ok(if symbolic.is_reachable(wanted)? { Found::Something } else { Found::Nothing })
}

/// The states with a sure way to the predicate, given those from which one step surely meets it.
fn safe(symbolic: &Symbolic, near: &Bdd, has_ranges: bool) -> Result<Bdd> {
    let steps = |kind: Kind| &symbolic.goals[kind as usize];
    let forbidden = symbolic.sources_if_unconstrained(steps(Kind::ForbiddenTick))?;
    let mut safe = near.or(&symbolic.conditions[Kind::Home as usize])?;
    loop {
        safe = symbolic.can_reach(&safe, &symbolic.possible, Some(steps(Kind::Sure)))?;
        if !has_ranges || safe == symbolic.possible {
            return Ok(safe);
        }
        let elsewhere = safe.imp_strict(&symbolic.possible)?;
        let strays = symbolic.preimage(&elsewhere, Some(steps(Kind::TellingTick)))?;
        let by_waiting = strays.or(&forbidden)?.imp_strict(&elsewhere)?;
        if !by_waiting.satisfiable() {
            return Ok(safe);
        }
        safe = safe.or(&by_waiting)?;
    }
}

/// Meets each condition and tries to get back. Failing that, the run has sunk nearer to a cycle.
fn close_loop(
    symbolic: &Symbolic,
    starving: &Bdd,
    mut path: Path,
    mut state: Bdd,
) -> Result<Found> {
    loop {
        let anchor = state.clone();
        let loop_start = Some(path.frames.len());
        for condition in &symbolic.goals[1..] {
            let sources = symbolic.preimage(starving, Some(condition))?;
            let (route, source) = symbolic.route(&state, &sources, starving)?.ok_or(Failure)?;
            let step = symbolic.pick_step(&source, Some(condition), starving)?;
            path.frames.extend(route.frames.into_iter().chain([step.frame]));
            state = step.after;
        }
        if let Some((back, _)) = symbolic.route(&state, &anchor, starving)? {
            path.frames.extend(back.frames);
            return Ok(Found::Path { path, loop_start });
        }
    }
}
