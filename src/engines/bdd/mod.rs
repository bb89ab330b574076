//! Symbolic reachability with binary decision diagrams.

mod diagrams;
mod order;
mod symbolic;

use oxidd::BooleanFunction;

use super::job::{GaveUp, Job, Search};
pub(super) use diagrams::{Bdd, Failure, rules_out};
pub(super) use symbolic::{Edges, Symbolic};

pub(super) struct Reachability;

impl Search for Reachability {
    fn search(&self, job: &mut Job) -> Result<(), GaveUp> {
        explore(job).map_err(|_| GaveUp("ran out of memory".into()))
    }
}

/// Breadth first, so that a trace is a shortest one.
fn explore(job: &mut Job) -> Result<(), Failure> {
    let steps: Vec<_> = job.system.goals.iter().map(|goal| goal.step).collect();
    let symbolic = Symbolic::new(&mut job.system, &steps, &job.control)?;
    let sources =
        symbolic.goals.iter().map(|goal| symbolic.preimage(&symbolic.everything, Some(goal)));
    let sources: Vec<_> = sources.collect::<Result<_, _>>()?;
    let (mut seen, mut layers) = (symbolic.start.clone(), vec![symbolic.start.clone()]);
    while !job.is_done() {
        let frontier = layers[layers.len() - 1].clone();
        for goal in job.open_goals() {
            let hits = frontier.and(&sources[goal])?;
            if hits.satisfiable() {
                let (source, last, _) =
                    symbolic.pick_step(&hits, Some(&symbolic.goals[goal]), &symbolic.everything)?;
                let mut frames = symbolic.path(&layers, source, None)?;
                frames.push(last);
                job.reach(goal, &frames);
            }
        }
        let fresh = seen.imp_strict(&symbolic.image(&frontier, None)?)?;
        if !fresh.satisfiable() && !job.control.is_over() {
            job.open_goals().into_iter().for_each(|goal| job.prove(goal));
        }
        seen = seen.or(&fresh)?;
        layers.push(fresh);
    }
    Ok(())
}
