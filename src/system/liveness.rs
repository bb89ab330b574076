//! One form for every question about endless runs: can a fair one keep a flag set for ever?

use std::sync::Arc;

use super::monitor::Monitor;
use super::{Plan, System};
use crate::model::{Domain, Predicate, Temporal, TemporalPart, Term, VariableId};

/// A system with a monitor. What is looked for is an endless run on which `is_pending` holds from
/// some point on, and each of the system's fairness conditions is met again and again.
#[derive(Clone)]
pub struct Liveness {
    /// Its fairness includes that time passes.
    pub system: System,
    /// On one state.
    pub is_pending: Predicate,
    /// The variables from this one on are the monitor's.
    pub(super) first_added: VariableId,
}

impl Liveness {
    /// For a run on which `trigger` holds, and `answer` holds neither then nor later.
    pub fn of_response(system: System, trigger: Predicate, answer: Predicate) -> Liveness {
        Liveness::new(system, |monitor, is_first| {
            let at_start = |it: Predicate| if it.two_state { Term::FALSE } else { it.term };
            let asks_at_start = monitor.terms.and_not(at_start(trigger), at_start(answer));
            let asks_at_start = monitor.terms.and([is_first, asks_at_start]);
            let was_asked = monitor.next_variable(Domain::TRUTH).old;
            let [asks, answers] = [trigger, answer].map(|it| monitor.on_step(it));
            let is_asked = monitor.terms.or([was_asked, asks_at_start, asks]);
            let waits = monitor.terms.and_not(is_asked, answers);
            monitor.add_flag(false, waits).old
        })
    }

    /// For a run of which `formula` holds, by the tableau of Clarke, Grumberg and Hamaguchi. For each
    /// temporal operator the monitor guesses a promise about the next position. The flag says that
    /// every promise has been kept, and fairness that no `UNTIL` is put off for ever.
    pub fn of_formula(system: System, formula: &Temporal) -> Liveness {
        Liveness::new(system, |monitor, is_first| {
            // For each part: whether it holds at the start, and whether it holds after the step.
            let mut holds = Vec::<[Term; 2]>::new();
            let mut kept = Vec::new();
            for part in &formula.parts {
                let own = match *part {
                    TemporalPart::Atom { predicate, at_start } => {
                        [at_start.term, monitor.on_step(predicate)]
                    }
                    TemporalPart::All(ref parts) => {
                        [0, 1].map(|at| monitor.terms.and(parts.iter().map(|it| holds[*it][at])))
                    }
                    TemporalPart::Any(ref parts) => {
                        [0, 1].map(|at| monitor.terms.or(parts.iter().map(|it| holds[*it][at])))
                    }
                    TemporalPart::Next(operand) => {
                        let promise = add_promise(monitor);
                        kept.push(monitor.terms.implies(promise[0], holds[operand][1]));
                        promise
                    }
                    TemporalPart::Until(first, second) => {
                        let promise = add_promise(monitor);
                        let terms = &mut monitor.terms;
                        let goes_on = [0, 1].map(|at| terms.and([holds[first][at], promise[at]]));
                        let own = [0, 1].map(|at| terms.or([holds[second][at], goes_on[at]]));
                        kept.push(terms.implies(promise[0], own[1]));
                        let is_not_put_off = terms.implies(promise[1], holds[second][1]);
                        monitor.system.fairness.push(Predicate::step(is_not_put_off));
                        own
                    }
                    TemporalPart::Release(first, second) => {
                        let promise = add_promise(monitor);
                        let terms = &mut monitor.terms;
                        let goes_on = [0, 1].map(|at| terms.or([holds[first][at], promise[at]]));
                        let own = [0, 1].map(|at| terms.and([holds[second][at], goes_on[at]]));
                        kept.push(terms.implies(promise[0], own[1]));
                        own
                    }
                };
                holds.push(own);
            }
            let was_kept = monitor.next_variable(Domain::TRUTH).old;
            kept.push(monitor.terms.choose(is_first, holds[holds.len() - 1][0], was_kept));
            let is_kept = monitor.terms.and(kept);
            monitor.add_flag(false, is_kept).old
        })
    }

    /// Takes the monitors' own choices out of a plan.
    pub fn lift(&self, plan: &mut Plan) {
        plan.settings.retain(|(id, _)| *id < self.first_added);
        for planned in &mut plan.moves {
            planned.choices.retain(|(id, _)| *id < self.first_added);
        }
    }

    /// `add_flag` is given a term that holds only before the first step.
    fn new(mut system: System, add_flag: impl FnOnce(&mut Monitor, Term) -> Term) -> Liveness {
        let progress = system.progress();
        system.fairness.push(progress);
        let mut monitor = Monitor::new(system);
        let is_first = monitor.add_flag(true, Term::FALSE);
        let is_pending = Predicate::state(add_flag(&mut monitor, is_first.old));
        Liveness { system: monitor.finish(), is_pending, first_added: is_first.id }
    }
}

/// Adds a truth value that is free at the start and after each step. Gives it before and after one.
fn add_promise(monitor: &mut Monitor) -> [Term; 2] {
    let promise = monitor.add_guess(Term::TRUE);
    Arc::make_mut(&mut monitor.system.start).open.push(promise.id);
    [promise.old, promise.new]
}
