//! A system's steps as decision diagrams, one relation for each input that can move.

use std::collections::BTreeMap;

use oxidd::util::OptBool;
use oxidd::{
    BooleanFunction, BooleanFunctionQuant, BooleanOperator, Function, FunctionSubst, Subst,
};
use rustc_hash::FxHashMap;

use super::diagrams::{Allowance, Bdd, Diagrams, Failure, Result, top_variable};
use crate::circuit::{Bit, Blaster, Word, decode};
use crate::model::Term;
use crate::system::{Frame, Path, Split, System, Transitions};

/// Some of a system's steps: for each case, a condition on the state and the inputs.
pub type Edges = Vec<Bdd>;

/// A larger set of states is not kept as evidence.
const MOST_NODES_AS_TERM: usize = 5000;

/// One step, with the states before and after it.
pub struct PickedStep {
    pub before: Bdd,
    pub frame: Frame,
    pub after: Bdd,
}

/// The sets and relations of one system.
pub struct Symbolic {
    pub start: Bdd,
    pub everything: Bdd,
    /// The states in which every register is within its bounds, and those in which the facts hold too.
    in_range: Bdd,
    pub possible: Bdd,
    /// For each term that was asked for, the steps on which it holds.
    pub goals: Vec<Edges>,
    /// For each of those terms that reads one state, the states in which it holds.
    pub conditions: Vec<Bdd>,
    cases: Vec<Relation>,
    /// The variable of each bit of the state, with its register and its position there. That for
    /// its next value is the one below.
    latches: BTreeMap<u32, (usize, usize)>,
    registers: Vec<Word>,
    values: Vec<Word>,
    picks: Vec<Word>,
    diagrams: Diagrams,
}

struct Relation {
    /// Over the state, the inputs, and the next values of the latches that can change.
    holds: Bdd,
    inputs_in_range: Bdd,
    changing: Vec<u32>,
    old_and_inputs: Bdd,
    new_and_inputs: Bdd,
    to_old: Subst<Bdd>,
    to_new: Subst<Bdd>,
}

impl Symbolic {
    pub fn new(
        system: &System,
        transitions: &mut Transitions,
        goals: &[Term],
        allowance: &Allowance,
    ) -> Result<Symbolic> {
        let nexts = transitions.registers.values().map(|register| register.next);
        let roots: Vec<_> = goals
            .iter()
            .copied()
            .chain(nexts)
            .chain(transitions.constraints.iter().map(|it| it.term))
            .collect();
        let split = Split::new(transitions, &roots, &allowance.control).ok_or(Failure)?;
        let (transitions, terms, mut blaster) =
            (&*transitions, &transitions.terms, Blaster::default());
        let frees = transitions
            .cases
            .iter()
            .filter_map(|case| case.value)
            .chain(transitions.choices.iter().map(|it| it.pick));
        for leaf in transitions.registers.values().map(|register| register.now).chain(frees) {
            blaster.word(terms, leaf);
        }
        let diagrams =
            Diagrams::new(super::order::variables(system, transitions, &blaster), allowance);
        let everything = diagrams.everything();
        let mut word_of = |term: Term| blaster.word(terms, term);
        let mut symbolic = Symbolic {
            start: everything.clone(),
            in_range: everything.clone(),
            possible: everything.clone(),
            everything,
            goals: vec![Vec::new(); goals.len()],
            conditions: Vec::new(),
            cases: Vec::new(),
            latches: BTreeMap::new(),
            registers: Vec::new(),
            values: transitions
                .cases
                .iter()
                .map(|case| case.value.map_or_else(Word::new, &mut word_of))
                .collect(),
            picks: transitions.choices.iter().map(|choice| word_of(choice.pick)).collect(),
            diagrams,
        };
        let mut gates = Gates { blaster, known: FxHashMap::default() };
        symbolic.add_registers(transitions, &mut gates)?;
        symbolic.possible = symbolic.in_range.clone();
        for fact in &transitions.facts {
            let bit = gates.blaster.bit(terms, fact.term);
            symbolic.possible = symbolic.possible.and(&gates.diagram(&symbolic, bit)?)?;
        }
        for &term in &split.at_rest[..goals.len()] {
            let bit = gates.blaster.bit(terms, term);
            let states = gates.diagram(&symbolic, bit)?;
            symbolic.conditions.push(states);
        }
        for case in 0..transitions.cases.len() {
            symbolic.add_case(transitions, &split, case, &mut gates)?;
        }
        Ok(symbolic)
    }

    pub fn case_count(&self) -> usize {
        self.cases.len()
    }

    /// The states that a step leads to from `states`.
    pub fn image(&self, states: &Bdd) -> Result<Bdd> {
        self.over_cases(|case| self.image_by(case, states, None))
    }

    pub fn image_by(&self, case: usize, states: &Bdd, edges: Option<&Edges>) -> Result<Bdd> {
        self.diagrams.check()?;
        let Relation { holds, old_and_inputs, to_old, .. } = &self.cases[case];
        let holds = edges.map_or(Ok(holds.clone()), |edges| holds.and(&edges[case]))?;
        Ok(states.apply_exists(BooleanOperator::And, &holds, old_and_inputs)?.substitute(to_old)?)
    }

    /// The states from which a step, within `edges` if given, leads into `states`.
    pub fn preimage(&self, states: &Bdd, edges: Option<&Edges>) -> Result<Bdd> {
        self.over_cases(|case| self.preimage_by(case, states, edges))
    }

    pub fn preimage_by(&self, case: usize, states: &Bdd, edges: Option<&Edges>) -> Result<Bdd> {
        self.diagrams.check()?;
        let Relation { holds, new_and_inputs, to_new, .. } = &self.cases[case];
        let holds = edges.map_or(Ok(holds.clone()), |edges| holds.and(&edges[case]))?;
        if !holds.satisfiable() {
            return Ok(holds);
        }
        Ok(states.substitute(to_new)?.apply_exists(BooleanOperator::And, &holds, new_and_inputs)?)
    }

    /// One step from `sources` into `targets`, which must exist.
    pub fn pick_step(
        &self,
        sources: &Bdd,
        edges: Option<&Edges>,
        targets: &Bdd,
    ) -> Result<PickedStep> {
        for (index, case) in self.cases.iter().enumerate() {
            let allowed = edges.map_or(&self.everything, |edges| &edges[index]);
            let ends = targets.substitute(&case.to_new)?.and(sources)?;
            let steps = ends.and(allowed)?.and(&case.holds)?.and(&self.in_range)?;
            let Some(cube) = steps.pick_cube(|_, _, _| false) else { continue };
            let is_set = |variable: u32| cube[variable as usize] == OptBool::True;
            let number =
                |word: &Word| decode(word, |bit| is_set(self.diagrams.variables[&bit.node()]));
            let frame = Frame {
                case: index,
                value: number(&self.values[index]),
                picks: self.picks.iter().map(number).collect(),
            };
            let after = |latch: u32| is_set(latch + u32::from(case.changing.contains(&latch)));
            return Ok(PickedStep {
                before: self.state(is_set)?,
                frame,
                after: self.state(after)?,
            });
        }
        unreachable!("a step was found symbolically, so one can be picked")
    }

    /// A path through `layers` to `state`, which lies in the last of them.
    pub fn path(&self, layers: &[Bdd], mut state: Bdd) -> Result<Path> {
        let mut frames = Vec::new();
        for layer in layers.iter().rev().skip(1) {
            self.diagrams.check()?;
            let step = self.pick_step(layer, None, &state)?;
            frames.push(step.frame);
            state = step.before;
        }
        frames.reverse();
        Ok(Path { start: self.values_of(&state), frames })
    }

    /// The states that have a step among `edges`, were there no constraints.
    pub fn sources_if_unconstrained(&self, edges: &Edges) -> Result<Bdd> {
        let mut union = self.everything.not()?;
        for (case, steps) in self.cases.iter().zip(edges) {
            let inputs = &case.new_and_inputs;
            union = union.or(&steps.apply_exists(
                BooleanOperator::And,
                &case.inputs_in_range,
                inputs,
            )?)?;
        }
        Ok(union)
    }

    /// The value of each register in one state.
    pub fn values_of(&self, state: &Bdd) -> Vec<i64> {
        let cube = state.pick_cube(|_, _, _| false).expect("a state is not empty");
        let is_set =
            |bit: Bit| cube[self.diagrams.variables[&bit.node()] as usize] == OptBool::True;
        self.registers.iter().map(|word| decode(word, is_set)).collect()
    }

    /// A set of states as a term on the registers, unless it is too large.
    pub fn as_term(&self, states: &Bdd, transitions: &mut Transitions) -> Option<Term> {
        if states.node_count() > MOST_NODES_AS_TERM {
            return None;
        }
        Some(self.term(states, transitions, &mut FxHashMap::default()))
    }

    #[allow(clippy::mutable_key_type, reason = "a diagram is hashed by its node, which is fixed")]
    fn term(
        &self,
        states: &Bdd,
        transitions: &mut Transitions,
        known: &mut FxHashMap<Bdd, Term>,
    ) -> Term {
        let Some((then, otherwise)) = states.cofactors() else {
            return states.satisfiable().into();
        };
        if let Some(term) = known.get(states) {
            return *term;
        }
        let (register, position) = self.latches[&top_variable(states)];
        let is_set = transitions.bit_is_set(register, position);
        let then = self.term(&then, transitions, known);
        let otherwise = self.term(&otherwise, transitions, known);
        let term = transitions.terms.choose(is_set, then, otherwise);
        known.insert(states.clone(), term);
        term
    }

    /// One of `states`, which must not be empty.
    pub fn pick_state(&self, states: &Bdd) -> Result<Bdd> {
        let cube = states.pick_cube(|_, _, _| false).expect("there is a state to pick");
        self.state(|latch| cube[latch as usize] == OptBool::True)
    }

    fn over_cases(&self, each: impl Fn(usize) -> Result<Bdd>) -> Result<Bdd> {
        let mut union = self.everything.not()?;
        for case in 0..self.cases.len() {
            union = union.or(&each(case)?)?;
        }
        Ok(union)
    }

    fn add_registers(&mut self, transitions: &Transitions, gates: &mut Gates) -> Result<()> {
        let mut fixed = Vec::new();
        for (index, register) in transitions.registers.values().enumerate() {
            let word = gates.blaster.word(&transitions.terms, register.now);
            for (position, bit) in word.iter().enumerate().filter(|(_, bit)| !bit.is_constant()) {
                let variable = self.diagrams.variables[&bit.node()];
                self.latches.insert(variable, (index, position));
                if !register.is_open {
                    fixed.push((variable, register.start >> position & 1 == 1));
                }
            }
            let within = gates.blaster.aig.within(&word, transitions.bounds(register));
            self.in_range = self.in_range.and(&gates.diagram(self, within)?)?;
            self.registers.push(word);
        }
        self.start = self.cube(fixed)?.and(&self.in_range)?;
        for &condition in &transitions.start {
            let bit = gates.blaster.bit(&transitions.terms, condition);
            self.start = self.start.and(&gates.diagram(self, bit)?)?;
        }
        Ok(())
    }

    fn add_case(
        &mut self,
        transitions: &Transitions,
        split: &Split,
        case: usize,
        gates: &mut Gates,
    ) -> Result<()> {
        let terms = &transitions.terms;
        let goals = self.goals.len();
        for goal in 0..goals {
            let bit = gates.blaster.bit(terms, split.under(case, goal));
            let holds = gates.diagram(self, bit)?;
            self.goals[goal].push(holds);
        }
        let constraints = (goals + transitions.registers.len()..split.at_rest.len())
            .map(|it| split.under(case, it));
        let required: Vec<_> = constraints.map(|term| gates.blaster.bit(terms, term)).collect();
        let mut inputs = Vec::new();
        let mut inputs_in_range = self.everything.clone();
        for free in transitions.cases[case]
            .value
            .into_iter()
            .chain(transitions.choices.iter().map(|choice| choice.pick))
        {
            let word = gates.blaster.word(terms, free);
            let within = gates.blaster.aig.within(&word, terms.bounds(free));
            inputs_in_range = inputs_in_range.and(&gates.diagram(self, within)?)?;
            inputs.extend(word.iter().filter_map(|bit| self.diagrams.variables.get(&bit.node())));
        }
        let mut updates = Vec::new();
        for (index, register) in transitions.registers.values().enumerate() {
            let [now, next] = [register.now, split.under(case, goals + index)]
                .map(|it| gates.blaster.word(terms, it));
            let bits = now
                .iter()
                .enumerate()
                .map(|(position, bit)| (*bit, next[position.min(next.len() - 1)]));
            let changes = bits.filter(|(now, next)| !now.is_constant() && now != next);
            updates.extend(changes.map(|(now, next)| (self.diagrams.variables[&now.node()], next)));
        }
        updates.sort_unstable();
        let mut holds = inputs_in_range.clone();
        for bit in required {
            holds = holds.and(&gates.diagram(self, bit)?)?;
        }
        for &(latch, next) in updates.iter().rev() {
            holds = holds
                .and(&self.diagrams.variable(latch + 1)?.equiv(&gates.diagram(self, next)?)?)?;
        }
        let old: Vec<_> = updates.iter().map(|(latch, _)| *latch).collect();
        let new: Vec<_> = old.iter().map(|latch| latch + 1).collect();
        let cube = |latches: &[u32]| {
            self.cube(latches.iter().chain(&inputs).map(|it| (*it, true)).collect())
        };
        let renaming = |from: &[u32], to: &[u32]| {
            Ok::<_, Failure>(Subst::new(
                from.to_vec(),
                to.iter().map(|it| self.diagrams.variable(*it)).collect::<Result<Vec<_>>>()?,
            ))
        };
        let old_and_inputs = cube(&old)?;
        let new_and_inputs = cube(&new)?;
        let to_old = renaming(&new, &old)?;
        let to_new = renaming(&old, &new)?;
        self.cases.push(Relation {
            holds,
            inputs_in_range,
            changing: old,
            old_and_inputs,
            new_and_inputs,
            to_old,
            to_new,
        });
        Ok(())
    }

    fn state(&self, is_set: impl Fn(u32) -> bool) -> Result<Bdd> {
        self.cube(self.latches.keys().map(|latch| (*latch, is_set(*latch))).collect())
    }

    fn cube(&self, mut literals: Vec<(u32, bool)>) -> Result<Bdd> {
        literals.sort_unstable();
        literals.iter().try_rfold(self.everything.clone(), |rest, &(number, value)| {
            let variable = self.diagrams.variable(number)?;
            Ok(if value { variable.and(&rest)? } else { variable.imp_strict(&rest)? })
        })
    }
}

struct Gates {
    blaster: Blaster,
    known: FxHashMap<usize, Bdd>,
}

impl Gates {
    fn diagram(&mut self, symbolic: &Symbolic, bit: Bit) -> Result<Bdd> {
        symbolic.diagrams.of_gate(&self.blaster.aig, bit, &mut self.known)
    }
}
