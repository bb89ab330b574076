//! Tries every move from up to 64 states at once.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::circuit::{Bit, Circuit, LANES, Simulator};
use crate::engines::starts::Starts;
use crate::model::{Bounds, Term, VariableId};
use crate::system::{Frame, Split, Transitions};
use crate::work::Control;

/// The latches, packed into words.
pub type State = SmallVec<[u64; 2]>;

/// A circuit, with all that the environment can pick in it.
pub struct Stepper {
    pub circuit: Circuit,
    /// One for each of the terms that are watched.
    pub watched: Vec<Bit>,
    /// For each case, the values that it can take.
    values: Vec<Bounds>,
    /// For each choice: whether it can matter in the step, and its highest pick.
    choices: Vec<(Bit, i64)>,
    /// The registers that nothing reads but themselves, such as an input that only ever flips.
    /// They stay as they start, since all their values lead to the same things.
    pub unread: Vec<VariableId>,
    simulator: Simulator,
}

/// One move, as tried in some lanes.
pub struct Step<'a> {
    circuit: &'a Circuit,
    simulator: &'a Simulator,
    lanes: u64,
}

impl Step<'_> {
    /// The lanes in which `bit` is set, whether or not the step exists.
    pub fn tried(&self, bit: Bit) -> impl Iterator<Item = usize> + use<> {
        members(self.lanes & self.simulator.get(bit))
    }

    /// The lanes in which the step exists and `bit` is set.
    pub fn taken(&self, bit: Bit) -> impl Iterator<Item = usize> + use<> {
        members(self.lanes & self.simulator.get(self.circuit.legal) & self.simulator.get(bit))
    }

    pub fn is_set(&self, bit: Bit, lane: usize) -> bool {
        self.simulator.is_set(bit, lane)
    }

    pub fn frame(&self, lane: usize) -> Frame {
        self.circuit.frame(|bit| self.is_set(bit, lane))
    }

    /// Each lane in which the step exists, with the state after it.
    pub fn successors(&self) -> impl Iterator<Item = (usize, State)> {
        let exists = self.taken(Bit::TRUE).next().is_some();
        let words = if exists { self.simulator.all_packed(self.circuit) } else { SmallVec::new() };
        self.taken(Bit::TRUE).map(move |lane| (lane, words.iter().map(|word| word[lane]).collect()))
    }
}

impl Stepper {
    pub fn new(transitions: &mut Transitions, watched: &[Term], control: &Control) -> Stepper {
        let unread = unread_registers(transitions, watched, control).unwrap_or_default();
        let mut circuit = Circuit::new(transitions);
        for latch in &mut circuit.latches {
            if transitions
                .registers
                .get_index(latch.register)
                .is_some_and(|it| unread.contains(it.0))
            {
                latch.next = latch.now;
            }
        }
        let terms = &transitions.terms;
        let choices = transitions.choices.iter();
        let choices =
            choices.map(|it| (circuit.bit(transitions, it.overlaps), terms.bounds(it.pick).high));
        let values = transitions.cases.iter().map(|case| case.value);
        Stepper {
            choices: choices.collect(),
            watched: watched.iter().map(|term| circuit.bit(transitions, *term)).collect(),
            values: values
                .map(|value| value.map_or(Bounds::exactly(0), |it| terms.bounds(it)))
                .collect(),
            unread,
            simulator: Simulator::new(&circuit),
            circuit,
        }
    }

    /// `None` if it is stopped, or there are too many.
    pub fn starts(&self, most: usize, control: &Control) -> Option<IndexSet<State, FxBuildHasher>> {
        let mut states = IndexSet::default();
        let mut starts = Starts::new(&self.circuit, control);
        while let Some(start) = starts.next(&self.circuit).ok()? {
            states.insert(self.circuit.packed(&start).collect());
            if states.len() > most || control.is_over() {
                return None;
            }
        }
        Some(states)
    }

    /// The value of each register in a state.
    pub fn values(&self, state: &State) -> Vec<i64> {
        let mut simulator = self.simulator.clone();
        simulator.load(&self.circuit, 1, state);
        self.circuit.state(|bit| simulator.is_set(bit, 0))
    }

    /// Puts each state in a lane of its own, and shows `visit` each move for as long as it says to
    /// go on. Says whether it has seen them all.
    pub fn try_every_move<'a>(
        &self,
        states: impl Iterator<Item = &'a State>,
        mut visit: impl FnMut(Step) -> bool,
    ) -> bool {
        let mut simulator = self.simulator.clone();
        let mut lanes = 0;
        for (lane, state) in (0..LANES).zip(states) {
            simulator.load(&self.circuit, 1 << lane, state);
            lanes |= 1 << lane;
        }
        simulator.evaluate_state();
        for (word, values) in self.circuit.values.iter().zip(&self.values) {
            simulator.set_number(word, u64::MAX, values.low);
        }
        for (case, values) in self.values.iter().enumerate() {
            simulator.set_number(&self.circuit.selector, u64::MAX, case as i64);
            for value in values.values() {
                simulator.set_number(&self.circuit.values[case], u64::MAX, value);
                if !self.try_each_pick(&mut simulator, lanes, 0, &mut visit) {
                    return false;
                }
            }
        }
        true
    }

    /// Takes the step with the picks as they are, and then with each other pick for each choice
    /// from `first_choice` on. Earlier picks can make later ones matter, but not the other way.
    fn try_each_pick(
        &self,
        simulator: &mut Simulator,
        lanes: u64,
        first_choice: usize,
        visit: &mut impl FnMut(Step) -> bool,
    ) -> bool {
        simulator.evaluate_step();
        if !visit(Step { circuit: &self.circuit, simulator, lanes }) {
            return false;
        }
        let mattering = (first_choice..self.choices.len())
            .map(|choice| (choice, lanes & simulator.get(self.choices[choice].0)));
        for (choice, lanes) in mattering.filter(|(_, lanes)| *lanes != 0).collect::<Vec<_>>() {
            for pick in 1..=self.choices[choice].1 {
                simulator.set_number(&self.circuit.picks[choice], u64::MAX, pick);
                if !self.try_each_pick(simulator, lanes, choice + 1, visit) {
                    return false;
                }
            }
            simulator.set_number(&self.circuit.picks[choice], u64::MAX, 0);
        }
        true
    }
}

fn unread_registers(
    transitions: &mut Transitions,
    watched: &[Term],
    control: &Control,
) -> Option<Vec<VariableId>> {
    let mut roots: Vec<_> = transitions.registers.values().map(|register| register.next).collect();
    roots.extend(transitions.constraints.iter().map(|constraint| constraint.term));
    roots.extend(transitions.choices.iter().map(|choice| choice.overlaps));
    roots.extend(watched);
    let split = Split::new(transitions, &roots, control)?;
    let Transitions { terms, registers, .. } = &*transitions;
    let is_own_update = |position: usize, term: Term| {
        registers.get_index(position).is_some_and(|(id, _)| terms.variables([term]) == [*id])
    };
    let others = split.terms().filter(|(position, term)| !is_own_update(*position, *term));
    let read = terms.variables(others.map(|(_, term)| term));
    Some(registers.keys().copied().filter(|id| read.binary_search(id).is_err()).collect())
}

fn members(mut lanes: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = lanes.trailing_zeros() as usize;
        lanes &= lanes.wrapping_sub(1);
        if lane < LANES { Some(lane) } else { None }
    })
}
