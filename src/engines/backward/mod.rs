//! Backward search over sets of states that are given by linear comparisons, with guesses from
//! simulation. This is Cubicle's BRAB, on numbers; on timers its sets are zones.
//!
//! A *lemma* guesses that a cube of states is unreachable. If some step leads from outside all the
//! lemmas to a goal, or into a lemma's cube, the states that can take that step are worked out. If
//! one of them is a *witness*, known to be reachable, it takes the step, which reaches the goal or
//! refutes the lemma. Otherwise a few of their comparisons, which no witness meets, become a new lemma.
//!
//! A goal is unreachable once it, and each lemma that it leans on, has been checked by a fresh
//! solver against lemmas that still stand: they are then inductive together, and hold in every
//! start. A wrong guess costs only time. Clocks have no caps here, so their lengths cost nothing.

mod generalize;
mod lemmas;
mod projection;
mod witnesses;

use rustc_hash::FxHashMap;

use super::Engine;
use super::formula::{Encoding, Formula};
use super::prover::{Prover, solution};
use super::random::Samples;
use super::task::{GaveUp, Search, Task};
use crate::circuit::Bit;
use crate::model::{Caps, Evaluator, Op, Rewrite, Term, VariableId};
use crate::system::{Frame, Split, Transitions};
use generalize::Generalizer;
use lemmas::{Claim, Lemma, Lemmas, Source};
use projection::{Preimage, project};
use witnesses::{Cube, Witness, Witnesses};

/// Bounds the memory, and ends a search that counts backwards one by one.
const MOST_LEMMAS: usize = 50_000;
/// Goals take turns, so that one with many lemmas does not starve the others.
const CHECKS_PER_TURN: usize = 32;
/// With longer timers than this, sums of times could leave the range of the numbers.
const LONGEST_TIMER: i64 = 1 << 40;
/// In the walks, each clock counts to this many times the longest timer.
const TIMERS_SAMPLED: i64 = 16;
/// The walks go on in step with the wrong guesses, up to this many.
const MOST_SAMPLINGS: usize = 32;
const WORDS_PER_REFUTATION: usize = 64;

/// The engine `backward`.
pub(super) struct Backward;

impl Search for Backward {
    fn search(&self, task: &mut Task) -> Result<(), GaveUp> {
        let stuck = || GaveUp("the arithmetic is beyond it".into());
        let mut search = Searcher::new(task).ok_or_else(stuck)?;
        let mut open = task.open_goals();
        while !task.is_done() {
            if search.lemmas.count() > MOST_LEMMAS {
                return Err(GaveUp(format!("no proof among {MOST_LEMMAS} lemmas")));
            }
            let known = task.transitions.facts.len();
            task.assume_lemmas();
            search.prover.add_facts(&task.transitions, known);
            for settled in open.extract_if(.., |goal| !task.is_open(*goal)) {
                search.lemmas.drop_guesses_for(settled);
            }
            for &goal in &open {
                search.advance(task, goal).ok_or_else(stuck)?;
            }
        }
        Ok(())
    }
}

struct Searcher {
    prover: Prover,
    /// Of the registers' next values, and then of the goals.
    split: Split,
    /// For each register, the cases that can change it.
    movers: FxHashMap<VariableId, Vec<usize>>,
    /// For each case, takes a term on one state to the same term on the next.
    advances: Vec<Rewrite>,
    /// Each clock, with whether it runs.
    clocks: Vec<[Term; 2]>,
    witnesses: Witnesses,
    lemmas: Lemmas,
    /// The goal whose turn it is.
    goal: usize,
    distrusted: Vec<Cube>,
    refutations: usize,
    evaluator: Evaluator,
}

/// How a check ended.
enum Check {
    Passed(Vec<usize>),
    /// A new witness has been found, so what is to be checked may have changed.
    Overtaken,
}

impl Searcher {
    fn new(task: &mut Task) -> Option<Searcher> {
        let caps = task.system.caps.clone();
        let mut walks = task.sibling(Engine::Random, task.level);
        if task.system.has_time && caps.elapsed <= LONGEST_TIMER && task.raise_caps(Caps::none()) {
            walks.raise_caps(caps.raised_to(TIMERS_SAMPLED * caps.elapsed));
        }
        let samples = Samples::new(&mut walks, task.options().engine == Engine::Auto, 1);
        let witnesses =
            Witnesses::new(samples, std::mem::take(&mut walks.transitions), &task.transitions);
        drop(walks);

        let thresholds = &task.options().thresholds;
        let transitions = &mut task.transitions;
        let mut roots: Vec<_> = transitions.registers.values().map(|it| it.next).collect();
        roots.extend(transitions.targets.iter().map(|target| target.step));
        let (prover, split) = Prover::new(transitions, &roots, thresholds, &task.control)?;
        let mut movers = FxHashMap::<_, Vec<_>>::default();
        for (position, (&id, register)) in transitions.registers.iter().enumerate() {
            let cases = 0..transitions.cases.len();
            movers.insert(
                id,
                cases.filter(|it| split.under(*it, position) != register.now).collect(),
            );
        }
        let mut clocks = Vec::new();
        let mut rewrite = Rewrite::default();
        for &id in &task.system.variables {
            if let Some(clock) = task.system[id].clock() {
                let running = transitions.at_rest(&task.system.terms, clock.running, &mut rewrite);
                clocks.push([transitions.registers[&id].now, running]);
            }
        }
        Some(Searcher {
            advances: vec![Rewrite::default(); transitions.cases.len()],
            prover,
            split,
            movers,
            clocks,
            witnesses,
            lemmas: Lemmas::default(),
            goal: 0,
            distrusted: Vec::new(),
            refutations: 0,
            evaluator: Evaluator::default(),
        })
    }

    /// Checks each claim that a goal now leans on, or proves the goal if none is left to check.
    fn advance(&mut self, task: &mut Task, goal: usize) -> Option<()> {
        self.goal = goal;
        match self.lemmas.proof(goal) {
            Ok(lemmas) => {
                let terms = &mut task.transitions.terms;
                let clauses =
                    lemmas.into_iter().map(|lemma| terms.not(self.lemmas[lemma].term)).collect();
                task.prove(&[goal], Some(clauses), 1);
            }
            Err(unchecked) => {
                for claim in unchecked.into_iter().take(CHECKS_PER_TURN) {
                    if !task.is_open(goal) || task.control.is_over() {
                        break;
                    } else if !self.lemmas.is_dropped(claim)
                        && let Check::Passed(support) = self.check(task, claim)?
                    {
                        self.lemmas.pass(claim, support);
                    }
                }
            }
        }
        Some(())
    }

    fn check(&mut self, task: &mut Task, claim: Claim) -> Option<Check> {
        if let Claim::Lemma(lemma) = claim
            && let Some(start) = self.start_in(task, lemma)?
        {
            self.witnesses.add(start, None);
            self.drop_refuted(task);
            return Some(Check::Overtaken);
        }
        let mut support = Vec::new();
        for (case, target) in self.breaches(task, claim) {
            match self.rule_out(task, claim, case, target)? {
                Check::Passed(needed) => support.extend(needed),
                Check::Overtaken => return Some(Check::Overtaken),
            }
        }
        support.sort_unstable();
        support.dedup();
        Some(Check::Passed(support))
    }

    /// A start in a lemma's cube.
    fn start_in(&self, task: &mut Task, lemma: usize) -> Option<Option<Vec<i64>>> {
        let Transitions { terms, registers, start, .. } = &mut task.transitions;
        let mut formula = Formula::new(Encoding::Numbers, &task.control);
        for &condition in start.iter().chain([&self.lemmas[lemma].term]) {
            formula.require(terms, condition);
        }
        while let Some(leaf) = formula.next_leaf() {
            let register = registers[&terms.op(leaf).variable()?];
            if !register.is_open {
                let is_at_start = terms.is(leaf, register.start);
                formula.require(terms, is_at_start);
            }
        }
        Some(formula.solve(&[])?.then(|| solution(&task.transitions, None, &formula).0))
    }

    /// The ways to break a claim: for each case, or for none, a term that must not hold.
    fn breaches(&mut self, task: &mut Task, claim: Claim) -> Vec<(Option<usize>, Term)> {
        let transitions = &mut task.transitions;
        let mut breaches = Vec::new();
        match claim {
            Claim::Goal(goal) => match transitions.targets[goal].state {
                Some(state) => breaches.push((None, state)),
                None => {
                    for case in 0..transitions.cases.len() {
                        let position = transitions.registers.len() + goal;
                        breaches.push((Some(case), self.split.under(case, position)));
                    }
                }
            },
            Claim::Lemma(lemma) => {
                let Lemma { term, registers, .. } = &self.lemmas[lemma];
                let mut cases: Vec<_> = registers.iter().flat_map(|id| &self.movers[id]).collect();
                cases.sort_unstable();
                cases.dedup();
                for &case in cases {
                    let next = |_: &mut _, op: Op| {
                        let position = transitions.registers.get_index_of(&op.variable()?)?;
                        Some(self.split.under(case, position))
                    };
                    let after =
                        self.advances[case].apply(None, &mut transitions.terms, *term, next);
                    if after != *term {
                        breaches.push((Some(case), after));
                    }
                }
            }
        }
        breaches.retain(|(_, term)| *term != Term::FALSE);
        breaches
    }

    /// Adds lemmas until they rule out `target`. The solver is given a constraint or a lemma only
    /// once a solution breaks it, so its size does not depend on the system's.
    fn rule_out(
        &mut self,
        task: &mut Task,
        claim: Claim,
        case: Option<usize>,
        target: Term,
    ) -> Option<Check> {
        let mut formula = Formula::new(Encoding::Numbers, &task.control);
        formula.require(&task.transitions.terms, target);
        if let Claim::Lemma(lemma) = claim {
            let is_inside = formula.bit(&task.transitions.terms, self.lemmas[lemma].term);
            formula.require_any([!is_inside]);
        }
        let constraints: Vec<_> = case.iter().flat_map(|it| self.prover.constraints(*it)).collect();
        let mut assumed = Vec::<(usize, Bit)>::new();
        loop {
            let terms = &task.transitions.terms;
            self.prover.load_facts(terms, case, &mut formula);
            let bits: Vec<_> = assumed.iter().map(|(_, bit)| *bit).collect();
            if task.control.is_over() {
                return Some(Check::Overtaken);
            } else if !formula.solve(&bits)? {
                assumed.retain(|(_, bit)| formula.was_needed(*bit));
                return Some(Check::Passed(assumed.into_iter().map(|(lemma, _)| lemma).collect()));
            }
            let (state, frame) = solution(&task.transitions, case, &formula);
            let (broken, mut lemmas) =
                self.objections(task, &formula, &constraints, &state, &frame);
            if broken.is_empty() && lemmas.is_empty() {
                let few_values = task.options().thresholds.wide_number;
                let stopped = self.stopped_clocks(task, &state, &frame);
                let example = (&state[..], &frame);
                let preimage = project(
                    &mut task.transitions,
                    example,
                    target,
                    &constraints,
                    &stopped,
                    few_values,
                )?;
                match self.guess(task, preimage, case.is_some(), claim) {
                    Some(lemma) => lemmas.push(lemma),
                    None => return Some(Check::Overtaken),
                }
            }
            let terms = &task.transitions.terms;
            for constraint in broken {
                formula.require(terms, constraint);
            }
            for lemma in lemmas {
                assumed.push((lemma, !formula.bit(terms, self.lemmas[lemma].term)));
            }
        }
    }

    fn stopped_clocks(&mut self, task: &Task, state: &[i64], frame: &Frame) -> Vec<Term> {
        let read = task.transitions.leaves(state, frame);
        let mut value = |term| self.evaluator.value(&task.transitions.terms, term, &read);
        let stopped = self
            .clocks
            .iter()
            .filter(|[clock, running]| value(*running) == 0 && value(*clock) == 0);
        stopped.map(|[clock, _]| *clock).collect()
    }

    /// The constraints and the lemmas that a solution breaks.
    fn objections(
        &mut self,
        task: &Task,
        formula: &Formula,
        constraints: &[Term],
        state: &[i64],
        frame: &Frame,
    ) -> (Vec<Term>, Vec<usize>) {
        let terms = &task.transitions.terms;
        let read = task.transitions.leaves(state, frame);
        self.evaluator.forget();
        let mut holds = |term| self.evaluator.holds(terms, term, &read);
        let broken = constraints.iter().copied().filter(|term| !holds(*term)).collect();
        // The other registers are as at the start, which breaks no lemma.
        let registers = formula.leaves().filter_map(|leaf| terms.op(leaf).variable());
        let mut lemmas = self.lemmas.usable(self.goal, registers);
        lemmas.retain(|lemma| holds(self.lemmas[*lemma].term));
        (broken, lemmas)
    }

    /// A new lemma that covers the preimage, unless that holds a witness.
    fn guess(
        &mut self,
        task: &mut Task,
        preimage: Preimage,
        takes_step: bool,
        broken: Claim,
    ) -> Option<usize> {
        let Preimage { comparisons, way } = preimage;
        let comparisons: Vec<_> = comparisons
            .into_iter()
            .map(|(it, need)| (self.witnesses.number(it, &mut task.transitions.terms), need))
            .collect();
        let cube = comparisons.iter().map(|(comparison, _)| *comparison).collect();
        let source = Source { cube, way: takes_step.then_some(way), broken };
        if let Some(witness) = self.witnesses.find(&task.transitions, &source.cube) {
            self.follow(task, witness, source);
            return None;
        }
        if let Some(first) = self.lemmas.start_of_count(broken) {
            self.distrusted.push(self.lemmas[first].cube.clone());
            self.lemmas.drop_wrong(self.goal, |number, _| number == first);
            return None;
        }
        let Searcher { witnesses, distrusted, .. } = self;
        let cube = Generalizer { witnesses, transitions: &task.transitions, distrusted }
            .generalize(&comparisons);
        let terms = &mut task.transitions.terms;
        let term = terms.and(cube.iter().map(|comparison| self.witnesses.term(*comparison)));
        let registers = terms.variables([term]);
        Some(self.lemmas.add(Lemma { cube, term, registers, source }, self.goal))
    }

    /// Takes a witness in a source's cube forwards, for as long as it is in one.
    fn follow(&mut self, task: &mut Task, mut witness: Witness, mut source: Source) {
        loop {
            let transitions = &task.transitions;
            let Some(way) = &source.way else { break };
            let state = self.witnesses.state(witness);
            let frame = way.frame(transitions, &state);
            if let Claim::Goal(goal) = source.broken {
                let mut path = self.witnesses.path(witness);
                path.frames.push(frame);
                return task.reach(goal, &path);
            }
            let next = transitions.next_state(&state, &frame);
            witness = self.witnesses.add(next, Some((witness, frame)));
            self.drop_refuted(task);
            let Claim::Lemma(lemma) = source.broken else { break };
            source = self.lemmas[lemma].source.clone();
            if !self.witnesses.holds_latest(&task.transitions, &source.cube) {
                return;
            }
        }
        if let Claim::Goal(goal) = source.broken {
            task.reach(goal, &self.witnesses.path(witness));
        }
    }

    /// Drops the lemmas that the latest witness refutes.
    fn drop_refuted(&mut self, task: &Task) {
        // Many wrong guesses are a sign of too few samples.
        self.refutations += 1;
        let samples_more = self.refutations.is_power_of_two() && self.refutations <= MOST_SAMPLINGS;
        if samples_more {
            self.witnesses.sample_more(WORDS_PER_REFUTATION * self.refutations);
        }
        self.lemmas.drop_wrong(self.goal, |_, lemma| {
            if samples_more {
                self.witnesses.find(&task.transitions, &lemma.cube).is_some()
            } else {
                self.witnesses.holds_latest(&task.transitions, &lemma.cube)
            }
        });
    }
}
