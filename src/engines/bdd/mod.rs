//! Symbolic reachability with binary decision diagrams.
//!
//! Each layer holds the states first reached in one more step. A goal that a step from some layer
//! meets has a shortest trace back through the layers. Once a layer is empty, their union is the
//! set of reachable states, which is an invariant that excludes every other goal.

mod diagrams;
mod graph;
mod liveness;
mod order;
mod symbolic;

use oxidd::BooleanFunction;

use super::task::{GaveUp, Search, Task};
use diagrams::Failure;
pub(super) use diagrams::rules_out;
pub(super) use liveness::decide_whole_runs;
use symbolic::Symbolic;

/// The engine `bdd`, on goals that one step can meet.
pub(super) struct Reachability;

impl Search for Reachability {
    fn search(&self, task: &mut Task) -> Result<(), GaveUp> {
        explore(task).map_err(|Failure| GaveUp("ran out of memory".into()))
    }
}

fn explore(task: &mut Task) -> Result<(), Failure> {
    let steps: Vec<_> = task.transitions.targets.iter().map(|target| target.step).collect();
    let symbolic = Symbolic::new(&mut task.transitions, &steps, &task.control)?;
    let sources =
        symbolic.goals.iter().map(|goal| symbolic.preimage(&symbolic.everything, Some(goal)));
    let sources: Vec<_> = sources.collect::<Result<_, _>>()?;
    let mut seen = symbolic.start.clone();
    let mut layers = vec![symbolic.start.clone()];
    while !task.is_done() {
        let frontier = layers[layers.len() - 1].clone();
        for goal in task.open_goals() {
            let hits = frontier.and(&sources[goal])?;
            if hits.satisfiable() {
                let last =
                    symbolic.pick_step(&hits, Some(&symbolic.goals[goal]), &symbolic.everything)?;
                let mut path = symbolic.path(&layers, last.before, None)?;
                path.frames.push(last.frame);
                task.reach(goal, &path);
            }
        }
        let fresh = seen.imp_strict(&symbolic.image(&frontier, None)?)?;
        if !fresh.satisfiable() && !task.control.is_over() {
            let reachable = symbolic.as_term(&seen, &mut task.transitions);
            task.prove(&task.open_goals(), reachable.map(|term| vec![term]), 1);
        }
        seen = seen.or(&fresh)?;
        layers.push(fresh);
    }
    Ok(())
}
