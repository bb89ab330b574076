//! States from which there is no way on, or no way back.
//!
//! A trap is a reachable state outside those that can reach the predicate. A rough system lacks other
//! tables' deadlines, and has ranges for its clocks. So a search on it counts only ways that are
//! sure to exist in the whole: those on which time passes one unit at a time, which no deadline can
//! forbid, and which work whichever clocks come to leave their ranges first.

use crate::model::{Bounds, Predicate, Term};
use crate::system::{Mover, System, Transitions};

/// Is there a reachable state with no sure way to a predicate? For a time-lock: is there one in
/// which the assumptions let time pass, and it does not surely do so?
pub struct Trap {
    pub system: System,
    pub transitions: Transitions,
    /// A term for each [`Kind`].
    pub kinds: [Term; 6],
    pub is_time_lock: bool,
    pub is_rough: bool,
}

/// The kinds of state and of step that a search tells apart.
#[derive(Clone, Copy)]
pub enum Kind {
    /// The states that meet the predicate, and the steps that do.
    Home,
    Homing,
    /// Those of the latter that the assumptions allow, deadlines or not.
    AssumedHoming,
    /// The steps that are sure to exist in the whole, with the result that they have here.
    Sure,
    /// The steps of one unit of time that the assumptions forbid. With ranges, waiting is a sure
    /// way from a state that has none, if each of its telling ticks leads to a state with one.
    ForbiddenTick,
    /// The steps of one unit of time that miss the predicate, but for those that only bring a
    /// clock nearer to the end of its range.
    TellingTick,
}

impl Trap {
    pub fn new(system: System, predicate: Predicate, is_time_lock: bool, is_rough: bool) -> Trap {
        let mut transitions = Transitions::new(&system, &[predicate]);
        let Transitions { terms, targets, constraints, cases, registers, .. } = &mut transitions;
        let (of_clocks, assumptions): (Vec<_>, Vec<_>) =
            constraints.iter().copied().partition(|constraint| constraint.owner.is_some());
        let assumed = terms.and(assumptions.iter().map(|it| it.term));
        let time = cases.iter().find(|case| case.mover == Mover::Time);
        let waits = time.map_or(Term::FALSE, |case| case.selected);
        let is_unit = terms.is(time.and_then(|case| case.value).unwrap_or(Term::ONE), 1);
        let homing = targets[0].step;

        let mut sure = if is_rough { terms.implies(waits, is_unit) } else { Term::TRUE };
        let [mut forbidden_tick, mut telling_tick] = [Term::FALSE; 2];
        let ranges = &system.abstraction.ranges;
        if !ranges.is_empty() {
            let mut running = Vec::new();
            let mut only_counts = Vec::new();
            for (id, register) in registers.iter() {
                only_counts.push(terms.equal(register.now, register.next));
                if let Some(own) = ranges.get(id) {
                    running.push(terms.within(register.now, Bounds::new(1, own.len() as i64 - 2)));
                }
            }
            only_counts.extend([terms.or(running), waits]);
            let only_counts = terms.and(only_counts);
            let is_dull = terms.or([only_counts, homing]);
            let tick = terms.and(of_clocks.iter().map(|it| it.term).chain([waits, is_unit]));
            sure = terms.not(waits);
            forbidden_tick = terms.and_not(tick, assumed);
            telling_tick = terms.and_not(tick, is_dull);
        }
        let home = targets[0].state.unwrap_or(Term::FALSE);
        let assumed_homing = if is_time_lock { terms.and([assumed, homing]) } else { Term::FALSE };
        let kinds = [home, homing, assumed_homing, sure, forbidden_tick, telling_tick];
        Trap { system, transitions, kinds, is_time_lock, is_rough }
    }

    pub fn has_ranges(&self) -> bool {
        !self.system.abstraction.ranges.is_empty()
    }
}
