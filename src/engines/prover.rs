//! Small solvers for one step from *any* state, one input at a time.
//!
//! A query leaves out the constraints and facts that do not touch it. That only adds steps, so what
//! it rules out is impossible; what it finds may not be reachable.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Thresholds;
use super::formula::{Encoding, Formula};
use crate::circuit::Bit;
use crate::model::{Term, Terms, VariableId};
use crate::system::{Frame, Split, Transitions};
use crate::work::Control;

/// A case, or `None` for every case that leaves the terms at rest, with what must be false there.
pub(super) type Obligations = (Option<usize>, Vec<(usize, Term)>);

/// What it takes to show that no step makes any of the first `count` split terms true.
pub(super) fn obligations(split: &Split, count: usize) -> Vec<Obligations> {
    let mut cases_moving = vec![0; count];
    let mut lists: Vec<Obligations> = Vec::new();
    for (case, moved) in split.moved.iter().enumerate() {
        let own = moved.iter().copied().take_while(|(position, _)| *position < count);
        for (position, _) in own.clone() {
            cases_moving[position] += 1;
        }
        lists.push((Some(case), own.filter(|(_, term)| *term != Term::FALSE).collect()));
    }
    let rests = |&(position, term): &(usize, Term)| {
        term != Term::FALSE && cases_moving[position] < split.moved.len()
    };
    lists.push((
        None,
        split.at_rest.iter().copied().enumerate().take(count).filter(rests).collect(),
    ));
    lists
}

/// A system's constraints and facts, filed so that a query takes only those that touch it.
pub(super) struct Prover {
    /// For each case, the constraints that always apply, and those of each clock.
    constraints: Vec<FxHashMap<Option<VariableId>, Vec<Term>>>,
    facts: FxHashMap<VariableId, Vec<Term>>,
    encoding: Encoding,
}

impl Prover {
    /// Also splits `roots`, which come first in the result. `None` if they cannot be split.
    pub fn new(
        transitions: &mut Transitions,
        roots: &[Term],
        thresholds: &Thresholds,
        control: &Control,
    ) -> Option<(Prover, Split)> {
        let all: Vec<_> =
            roots.iter().copied().chain(transitions.constraints.iter().map(|it| it.term)).collect();
        let encoding = Encoding::for_terms(&transitions.terms, transitions.terms.all(), thresholds);
        let split = Split::new(transitions, &all, control)?;
        let fact_terms: FxHashSet<_> = transitions.facts.iter().map(|fact| fact.term).collect();
        let restless = (roots.len()..all.len()).filter(|it| {
            split.at_rest[*it] != Term::TRUE && !fact_terms.contains(&split.at_rest[*it])
        });
        let restless: Vec<_> = restless.collect();
        let constraints = split.moved.iter().enumerate().map(|(case, moved)| {
            let mut by_owner = FxHashMap::<_, Vec<_>>::default();
            let moved = moved.iter().map(|(position, _)| *position).filter(|it| *it >= roots.len());
            for position in moved.chain(restless.iter().copied()) {
                by_owner
                    .entry(transitions.constraints[position - roots.len()].owner)
                    .or_default()
                    .push(split.under(case, position));
            }
            by_owner
        });
        let mut prover =
            Prover { constraints: constraints.collect(), facts: FxHashMap::default(), encoding };
        prover.add_facts(transitions, 0);
        Some((prover, split))
    }

    /// Files the facts from `first` on.
    pub fn add_facts(&mut self, transitions: &Transitions, first: usize) {
        for fact in &transitions.facts[first..] {
            let readers = fact
                .owner
                .map_or_else(|| transitions.terms.variables([fact.term]), |owner| vec![owner]);
            for id in readers {
                self.facts.entry(id).or_default().push(fact.term);
            }
        }
    }

    /// Does some work on a fresh query for a case, and again on bits if arithmetic gets stuck on it.
    pub fn ask<T>(
        &self,
        transitions: &Transitions,
        case: Option<usize>,
        control: &Control,
        mut work: impl FnMut(&mut Query) -> T,
    ) -> T {
        self.encoding.solve(control, |formula| {
            for term in self.constraints_of(case, None) {
                formula.require(&transitions.terms, term);
            }
            work(&mut Query { prover: self, transitions, case, formula })
        })
    }

    /// Every constraint that can fail in a case.
    pub fn constraints(&self, case: usize) -> impl Iterator<Item = Term> {
        self.constraints[case].values().flatten().copied()
    }

    /// Brings in the facts and the deadlines of each register that the formula has come to read.
    pub fn load_facts(&self, terms: &Terms, case: Option<usize>, formula: &mut Formula) {
        while let Some(leaf) = formula.next_leaf() {
            if let Some(id) = terms.op(leaf).variable() {
                let facts = self.facts.get(&id).into_iter().flatten().copied();
                for term in facts.chain(self.constraints_of(case, Some(id))) {
                    formula.require(terms, term);
                }
            }
        }
    }

    fn constraints_of(
        &self,
        case: Option<usize>,
        owner: Option<VariableId>,
    ) -> impl Iterator<Item = Term> {
        case.and_then(|case| self.constraints[case].get(&owner)).into_iter().flatten().copied()
    }
}

/// A formula for one case, which loads only what its questions read.
pub(super) struct Query<'a> {
    prover: &'a Prover,
    transitions: &'a Transitions,
    case: Option<usize>,
    pub formula: &'a mut Formula,
}

impl Query<'_> {
    pub fn bit(&mut self, term: Term) -> Bit {
        self.formula.bit(&self.transitions.terms, term)
    }

    /// The registers that the query reads so far, with what is known of them brought in.
    pub fn registers(&mut self) -> Vec<VariableId> {
        let terms = &self.transitions.terms;
        self.prover.load_facts(terms, self.case, self.formula);
        self.formula.leaves().filter_map(|leaf| terms.op(leaf).variable()).collect()
    }

    /// `None` if the solver gave up.
    pub fn can_meet_any(&mut self, bits: impl IntoIterator<Item = Bit>) -> Option<bool> {
        self.prover.load_facts(&self.transitions.terms, self.case, self.formula);
        self.formula.can_meet_any(bits)
    }

    pub fn solution(&self) -> (Vec<i64>, Frame) {
        solution(self.transitions, self.case, self.formula)
    }
}

/// The state and the frame of a formula's latest solution. What it does not read is as at the start.
pub(super) fn solution(
    transitions: &Transitions,
    case: Option<usize>,
    formula: &Formula,
) -> (Vec<i64>, Frame) {
    let terms = &transitions.terms;
    let value = |leaf| formula.value(terms, leaf);
    let state = transitions.registers.values().map(|it| value(it.now).unwrap_or(it.start));
    let input = case.and_then(|case| transitions.cases[case].value);
    let frame = Frame {
        case: case.unwrap_or(usize::MAX),
        value: input.map_or(0, |leaf| value(leaf).unwrap_or(terms.bounds(leaf).low)),
        picks: transitions.choices.iter().map(|choice| value(choice.pick).unwrap_or(0)).collect(),
    };
    (state.collect(), frame)
}
