//! A system's steps as decision diagrams, one relation for each input that can move.

use oxidd::util::OptBool;
use oxidd::{BooleanFunction, BooleanFunctionQuant, BooleanOperator, FunctionSubst, Subst};
use rustc_hash::FxHashMap;

use super::diagrams::{Bdd, Diagrams, Failure, Result};
use crate::circuit::{Blaster, Word, decode};
use crate::engines::Control;
use crate::model::Term;
use crate::system::{Frame, Split, System};

/// Some of a system's steps: for each case, a condition on the state and the inputs.
pub type Edges = Vec<Bdd>;

pub struct Symbolic {
    pub start: Bdd,
    pub everything: Bdd,
    /// The states in which every register is within its bounds.
    pub in_range: Bdd,
    /// For each term that was asked for, the steps on which it holds.
    pub goals: Vec<Edges>,
    /// For each of those terms that reads one state, the states in which it holds.
    pub conditions: Vec<Bdd>,
    cases: Vec<Relation>,
    /// The variable of each bit of the state. That for its next value is the one below.
    latches: Vec<u32>,
    values: Vec<Word>,
    picks: Vec<Word>,
    diagrams: Diagrams,
}

struct Relation {
    /// Over the state, the inputs, and the next values of the latches that can change.
    holds: Bdd,
    changing: Vec<u32>,
    old_and_inputs: Bdd,
    new_and_inputs: Bdd,
    to_old: Subst<Bdd>,
    to_new: Subst<Bdd>,
}

impl Symbolic {
    pub fn new(system: &mut System, goals: &[Term], control: &Control) -> Result<Symbolic> {
        let (nexts, tied): (Vec<_>, Vec<_>) =
            system.registers.values().map(|it| (it.next, [it.now, it.next])).unzip();
        let roots: Vec<_> = goals
            .iter()
            .copied()
            .chain(nexts)
            .chain(system.constraints.iter().map(|it| it.term))
            .collect();
        let split = Split::new(system, &roots);
        let (system, terms, mut blaster) = (&*system, &system.terms, Blaster::default());
        let frees = system
            .cases
            .iter()
            .filter_map(|case| case.value)
            .chain(system.choices.iter().map(|it| it.pick));
        let leaves: Vec<_> = tied.iter().map(|[now, _]| *now).chain(frees).collect();
        for &leaf in &leaves {
            blaster.word(terms, leaf);
        }
        let diagrams = Diagrams::new(
            super::order::variables(terms, &[roots, leaves].concat(), &tied, &blaster),
            control,
        );
        let everything = diagrams.everything();
        let mut word_of = |term: Term| blaster.word(terms, term);
        let mut symbolic = Symbolic {
            start: everything.clone(),
            in_range: everything.clone(),
            everything,
            goals: vec![Vec::new(); goals.len()],
            conditions: Vec::new(),
            cases: Vec::new(),
            latches: Vec::new(),
            values: system
                .cases
                .iter()
                .map(|case| case.value.map_or_else(Word::new, &mut word_of))
                .collect(),
            picks: system.choices.iter().map(|choice| word_of(choice.pick)).collect(),
            diagrams,
        };
        let mut gates = Gates { blaster, known: FxHashMap::default() };
        symbolic.add_registers(system, &mut gates)?;
        for &term in &split.at_rest[..goals.len()] {
            let bit = gates.blaster.bit(terms, term);
            let states = gates.diagram(&symbolic, bit)?;
            symbolic.conditions.push(states);
        }
        (0..system.cases.len())
            .try_for_each(|case| symbolic.add_case(system, &split, case, &mut gates))?;
        Ok(symbolic)
    }

    /// The states that a step, within `edges` if given, leads to from `states`.
    pub fn image(&self, states: &Bdd, edges: Option<&Edges>) -> Result<Bdd> {
        self.over_cases(edges, |case, holds| {
            Ok(states
                .apply_exists(BooleanOperator::And, holds, &case.old_and_inputs)?
                .substitute(&case.to_old)?)
        })
    }

    /// The states from which a step, within `edges` if given, leads into `states`.
    pub fn preimage(&self, states: &Bdd, edges: Option<&Edges>) -> Result<Bdd> {
        self.over_cases(edges, |case, holds| {
            Ok(states.substitute(&case.to_new)?.apply_exists(
                BooleanOperator::And,
                holds,
                &case.new_and_inputs,
            )?)
        })
    }

    /// One step from `sources` into `targets`, which must exist, with the states before and after.
    pub fn pick_step(
        &self,
        sources: &Bdd,
        edges: Option<&Edges>,
        targets: &Bdd,
    ) -> Result<(Bdd, Frame, Bdd)> {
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
            return Ok((self.state(is_set)?, frame, self.state(after)?));
        }
        unreachable!("a step was found symbolically, so one can be picked")
    }

    /// The frames of a run through `layers` to `state`, which lies in the last of them.
    pub fn path(
        &self,
        layers: &[Bdd],
        mut state: Bdd,
        edges: Option<&Edges>,
    ) -> Result<Vec<Frame>> {
        let mut frames = Vec::new();
        for layer in layers.iter().rev().skip(1) {
            self.diagrams.check()?;
            let (before, frame, _) = self.pick_step(layer, edges, &state)?;
            frames.push(frame);
            state = before;
        }
        frames.reverse();
        Ok(frames)
    }

    /// One of `states`, which must not be empty.
    pub fn pick_state(&self, states: &Bdd) -> Result<Bdd> {
        let cube = states.pick_cube(|_, _, _| false).expect("there is a state to pick");
        self.state(|latch| cube[latch as usize] == OptBool::True)
    }

    fn over_cases(
        &self,
        edges: Option<&Edges>,
        each: impl Fn(&Relation, &Bdd) -> Result<Bdd>,
    ) -> Result<Bdd> {
        let mut union = self.everything.not()?;
        for (index, case) in self.cases.iter().enumerate() {
            self.diagrams.check()?;
            let holds =
                edges.map_or(Ok(case.holds.clone()), |edges| case.holds.and(&edges[index]))?;
            union = union.or(&each(case, &holds)?)?;
        }
        Ok(union)
    }

    fn add_registers(&mut self, system: &System, gates: &mut Gates) -> Result<()> {
        let mut is_set = FxHashMap::default();
        for register in system.registers.values() {
            let word = gates.blaster.word(&system.terms, register.now);
            for (position, bit) in word.iter().enumerate().filter(|(_, bit)| !bit.is_constant()) {
                self.latches.push(self.diagrams.variables[&bit.node()]);
                is_set.insert(
                    self.diagrams.variables[&bit.node()],
                    register.start >> position & 1 == 1,
                );
            }
            let within = gates.blaster.aig.within(&word, system.bounds(register));
            self.in_range = self.in_range.and(&gates.diagram(self, within)?)?;
        }
        self.latches.sort_unstable();
        self.start = self.state(|latch| is_set[&latch])?;
        Ok(())
    }

    fn add_case(
        &mut self,
        system: &System,
        split: &Split,
        case: usize,
        gates: &mut Gates,
    ) -> Result<()> {
        let (terms, goals) = (&system.terms, self.goals.len());
        for goal in 0..goals {
            let bit = gates.blaster.bit(terms, split.under(case, goal));
            let holds = gates.diagram(self, bit)?;
            self.goals[goal].push(holds);
        }
        let constraints =
            (goals + system.registers.len()..split.at_rest.len()).map(|it| split.under(case, it));
        let mut required: Vec<_> = constraints.map(|term| gates.blaster.bit(terms, term)).collect();
        let mut inputs = Vec::new();
        for free in system.cases[case]
            .value
            .into_iter()
            .chain(system.choices.iter().map(|choice| choice.pick))
        {
            let word = gates.blaster.word(terms, free);
            required.push(gates.blaster.aig.within(&word, terms.bounds(free)));
            inputs.extend(word.iter().filter_map(|bit| self.diagrams.variables.get(&bit.node())));
        }
        let mut updates = Vec::new();
        for (index, register) in system.registers.values().enumerate() {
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
        let mut holds = self.everything.clone();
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
        let (old_and_inputs, new_and_inputs) = (cube(&old)?, cube(&new)?);
        let (to_old, to_new) = (renaming(&new, &old)?, renaming(&old, &new)?);
        self.cases.push(Relation {
            holds,
            changing: old,
            old_and_inputs,
            new_and_inputs,
            to_old,
            to_new,
        });
        Ok(())
    }

    fn state(&self, is_set: impl Fn(u32) -> bool) -> Result<Bdd> {
        self.cube(self.latches.iter().map(|latch| (*latch, is_set(*latch))).collect())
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
    fn diagram(&mut self, symbolic: &Symbolic, bit: crate::circuit::Bit) -> Result<Bdd> {
        symbolic.diagrams.of_gate(&self.blaster.aig, bit, &mut self.known)
    }
}
