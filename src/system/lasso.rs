//! Liveness to safety: a monitor that turns the search for a lasso into the search for one state.
//!
//! While the flag is pending, the monitor may save the state. It then notes each fairness condition
//! that is met, and forgets all if the flag drops. There is a fair, endless run that keeps the flag
//! set exactly if the saved state can come round again with every condition met.

use super::monitor::Monitor;
use super::{Liveness, Plan, System, TableShape};
use crate::model::{Domain, Op, Predicate, Term, VariableId};

/// What is needed to read a monitored system's traces.
#[derive(Clone)]
pub struct LassoMonitor {
    /// Holds in a state that closes a lasso.
    pub closes: Predicate,
    saves: VariableId,
    watched: Liveness,
}

impl Liveness {
    pub fn with_lasso_monitor(self) -> (System, LassoMonitor) {
        let system = &self.system;
        let mut monitor = Monitor::new(system.clone());
        let stays_pending = [self.is_pending.term, monitor.on_step(self.is_pending)];
        let stays_pending = monitor.terms.and(stays_pending);
        // It may save again and again, so that a walk gets many tries.
        let saves = monitor.add_guess(stays_pending);
        let was_saved = monitor.next_variable(Domain::TRUTH).old;
        let stays_saved = monitor.terms.and([was_saved, stays_pending]);
        let keeps = monitor.terms.and_not(stays_saved, saves.new);
        let is_saved = monitor.terms.or([saves.new, keeps]);
        monitor.add_flag(false, is_saved);

        let mut closes = vec![was_saved];
        for &condition in &system.fairness {
            let was_seen = monitor.next_variable(Domain::TRUTH).old;
            let stays_seen = monitor.terms.and([was_seen, keeps]);
            let is_met = monitor.on_step(condition);
            let is_seen_now = monitor.terms.and([is_met, is_saved]);
            let is_seen = monitor.terms.or([stays_seen, is_seen_now]);
            closes.push(monitor.add_flag(false, is_seen).old);
        }
        for &id in &system.variables {
            if system.shape(id) == TableShape::Function || system[id].is_event {
                continue;
            }
            let domain = Domain { bounds: system.bounds(id), ..system[id].domain };
            let copy = monitor.next_variable(domain).old;
            let terms = &mut monitor.terms;
            let original = terms.leaf(Op::Old(id), system[id].domain);
            // While nothing is saved it has one value, so that it adds no states.
            let blank = terms.literal(domain.sort, domain.bounds.low);
            let unsaved = terms.choose(keeps, copy, blank);
            let value = terms.choose(saves.new, original, unsaved);
            closes.push(terms.equal(original, copy));
            monitor.add(domain, domain.bounds.low, &[(Term::TRUE, value)]);
        }
        let closes = Predicate::state(monitor.terms.and(closes));
        (monitor.finish(), LassoMonitor { closes, saves: saves.id, watched: self })
    }
}

impl LassoMonitor {
    /// Takes the monitors' choices out of a plan, and says after how many moves its loop starts.
    pub fn lift(&self, plan: &mut Plan) -> Option<usize> {
        let loop_start = plan.moves.iter().rposition(|it| it.choices.contains(&(self.saves, 1)));
        self.watched.lift(plan);
        loop_start
    }
}
