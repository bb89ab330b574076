//! Takes from a run the `start` lines that it does not need.

use super::{Replayer, Shrinking, drop_chunks, planned};
use crate::engines::Goal;
use crate::model::{Predicate, Role};
use crate::sim::{Run, start_with};
use crate::system::Plan;
use crate::work::Control;

impl Replayer {
    /// A run that shows `goal` as this one does, with no more steps.
    pub fn with_fewer_settings(&mut self, run: Run, goal: Goal, control: &Control) -> Run {
        if run.start.is_none() || self.default_start.open.is_empty() {
            return run;
        }
        match goal.predicate() {
            Some(predicate) => self.still_reaching(run, predicate, control),
            None => without_unrelated(&run, goal).unwrap_or(run),
        }
    }

    fn still_reaching(&mut self, mut run: Run, goal: Predicate, control: &Control) -> Run {
        let start = run.start_state();
        let own = self.default_start.open.iter().map(|id| (*id, start[id.index()]));
        let settings = own.filter(|(id, value)| self.default_start.values[id.index()] != *value);
        drop_chunks(settings.collect(), |settings| {
            if control.is_over() {
                return Shrinking::Stop;
            }
            let plan = Plan { settings: settings.to_vec(), moves: planned(&run.moves) };
            match self.follow(&plan, &[], goal, control) {
                Some(plainer) if plainer.moves.len() <= run.moves.len() => {
                    run = plainer;
                    Shrinking::Better(plan.settings)
                }
                _ => Shrinking::NoBetter,
            }
        });
        run
    }
}

/// Taking a run again does not show that it ends in a trap, so only those settings go that can
/// affect neither the goal nor which steps exist.
fn without_unrelated(run: &Run, goal: Goal) -> Option<Run> {
    let machine = &run.machine;
    let assumed: Vec<_> = machine.assumptions.iter().map(|it| it.predicate).collect();
    let mut influence =
        machine.influence(goal.roots(machine).into_iter().chain(assumed.iter().map(|it| it.term)));
    for clock in machine.with_role(Role::Clock) {
        influence.add_variable(&machine.program, &machine.terms, clock);
    }
    let mut settings = run.settings();
    settings.retain(|(id, _)| influence.contains(*id));
    let start = start_with(machine, machine.initial(), &settings).ok()?;
    let plainer = Run { start: Some(start.into()), ..run.clone() };
    let trace = plainer.trace().ok()?;
    if run.loop_start.is_none() || trace.loop_closes() { Some(plainer) } else { None }
}
