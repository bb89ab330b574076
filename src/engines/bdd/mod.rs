//! Symbolic reachability with binary decision diagrams.
//!
//! Each layer holds the states first reached in one more step. A goal that a step from some layer
//! meets has a shortest trace back through the layers. Once a layer is empty, their union is the
//! set of reachable states, which is an invariant that excludes every other goal.

mod diagrams;
mod graph;
mod order;
mod symbolic;
mod whole_runs;

use oxidd::BooleanFunction;

use super::task::{GaveUp, Search, Task};
use diagrams::{Allowance, Failure, with_growing_room};
use symbolic::Symbolic;

/// The engine `bdd`.
pub(super) struct Diagrammatic;

impl Search for Diagrammatic {
    fn search(&self, task: &mut Task) -> Result<(), GaveUp> {
        with_growing_room(task.options(), &task.control.clone(), |allowance| {
            explore(task, allowance)
        })
    }
}

fn explore(task: &mut Task, allowance: &Allowance) -> Result<(), Failure> {
    let steps: Vec<_> = task.transitions.targets.iter().map(|target| target.step).collect();
    let symbolic = Symbolic::new(&task.system, &mut task.transitions, &steps, allowance)?;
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
                let mut path = symbolic.path(&layers, last.before)?;
                path.frames.push(last.frame);
                task.reach(goal, &path);
            }
        }
        let fresh = seen.imp_strict(&symbolic.image(&frontier)?)?;
        if !fresh.satisfiable() && !task.control.is_over() {
            let reachable = symbolic.as_term(&seen, &mut task.transitions);
            task.prove(&task.open_goals(), reachable.map(|term| vec![term]), 1);
        }
        task.note_depth(layers.len());
        seen = seen.or(&fresh)?;
        layers.push(fresh);
    }
    Ok(())
}
