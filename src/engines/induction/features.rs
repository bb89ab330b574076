//! Guesses invariants from the states that simulation has seen.
//!
//! A *feature* sorts states into classes: by a mode, by a truth value, by the thresholds that a
//! number lies between. The guess is that each feature takes only the classes seen, and each pair
//! of related features only the combinations seen. Mode invariants and mutual exclusions are such.

use rustc_hash::{FxHashMap, FxHashSet};

use super::linear;
use crate::circuit::{Bit, Blaster, Node};
use crate::engines::job::Job;
use crate::engines::random::Samples;
use crate::model::{Rewrite, Role, Term, Type, VariableId};
use crate::system::System;

/// A set of classes.
pub type Classes = u128;
const MOST_CLASSES: usize = Classes::BITS as usize;

/// Variables that are related only through one with more neighbours than this are not paired.
const BUSIEST_LINK: usize = 40;
/// With no more features than this, every pair is tried.
const FEW_FEATURES: usize = 24;
const FOCUS_DEPTH: usize = 3;
const MOST_PAIRED_FAR: usize = 600;

/// How far apart, in the dependency graph, the variables of one invariant may be.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// As `Near`, and only among the variables that the goals read within a few tables.
    Nearest,
    Near,
    Far,
}

pub struct Feature {
    /// Terms on one state, of which exactly one holds.
    pub classes: Vec<Term>,
    pub allowed: Classes,
    pub origin: Origin,
    /// The goal on one state that class 0 rules out.
    pub goal: Option<usize>,
}

pub enum Origin {
    /// It is paired with the features of these variables and of those near them.
    Values(Vec<VariableId>),
    /// Class 0 is any other claim.
    Claim,
    /// Class 0 is that the sum of these terms, each times its factor, has its starting value.
    Sum(Vec<(Term, i64)>),
}

#[derive(Clone)]
pub struct Pair {
    pub features: [usize; 2],
    /// For each class of the first feature, those of the second that may go with it.
    pub allowed: Vec<Classes>,
}

#[derive(Default)]
pub struct Guess {
    pub features: Vec<Feature>,
    pub pairs: Vec<Pair>,
}

impl Feature {
    /// A feature of two classes, with the guess that `claim` always holds.
    pub fn claim(system: &mut System, claim: Term, origin: Origin) -> Feature {
        Feature { classes: vec![claim, system.terms.not(claim)], allowed: 1, origin, goal: None }
    }
}

impl Guess {
    /// That no open goal on one state is ever met.
    pub fn of_goals(job: &mut Job) -> Guess {
        let mut guess = Guess::default();
        for goal in job.open_goals() {
            if let Some(state) = job.system.goals[goal].state {
                let missed = job.system.terms.not(state);
                let origin =
                    linear::parts(&job.system.terms, missed).map_or(Origin::Claim, Origin::Sum);
                let claim = Feature::claim(&mut job.system, missed, origin);
                guess.features.push(Feature { goal: Some(goal), ..claim });
            }
        }
        guess
    }

    pub fn from_samples(job: &mut Job, samples: &Samples, reach: Reach) -> Guess {
        let links = Links::new(job);
        let mut features = features(job, &links, reach);
        let mut seen = Observations::new(samples);
        let signatures: Vec<Vec<_>> = {
            let bits: Vec<Vec<_>> = features
                .iter()
                .map(|it| it.classes.iter().map(|class| seen.bit(&job.system, *class)).collect())
                .collect();
            let mut columns = seen.columns(&job.system, &bits.concat()).into_iter();
            bits.iter().map(|classes| columns.by_ref().take(classes.len()).collect()).collect()
        };
        let meeting = |first: &[u64], others: &[Vec<u64>]| {
            let meets = |other: &Vec<u64>| first.iter().zip(other).any(|(a, b)| a & b != 0);
            others
                .iter()
                .rfold(0, |classes: Classes, other| classes << 1 | Classes::from(meets(other)))
        };
        let everywhere = vec![u64::MAX; samples.words];
        features
            .iter_mut()
            .zip(&signatures)
            .for_each(|(it, own)| it.allowed = meeting(&everywhere, own));
        let has_memory = |id: VariableId| {
            job.system.registers.contains_key(&id) && job.machine()[id].table.is_some()
        };
        let mut pairs = Vec::new();
        for [a, b] in links.pairs(&features, reach, has_memory) {
            let allowed: Vec<_> =
                signatures[a].iter().map(|class| meeting(class, &signatures[b])).collect();
            let says_more = |(class, row): (usize, &Classes)| {
                features[a].allowed >> class & 1 == 1 && *row != features[b].allowed
            };
            if allowed.iter().enumerate().any(says_more) {
                pairs.push(Pair { features: [a, b], allowed });
            }
        }
        features.extend(linear::guess(job, samples, &links, reach));
        features.extend(Guess::of_goals(job).features);
        Guess { features, pairs }
    }
}

pub fn members<T: Copy>(classes: &[T], set: Classes) -> impl Iterator<Item = T> {
    classes
        .iter()
        .enumerate()
        .filter(move |(index, _)| set >> index & 1 == 1)
        .map(|(_, class)| *class)
}

fn features(job: &mut Job, links: &Links, reach: Reach) -> Vec<Feature> {
    let focus = (reach == Reach::Nearest)
        .then(|| around_goals(job))
        .filter(|it| 2 * it.len() < job.slice.variables.len());
    let (machine, system) = (job.machine(), &mut job.system);
    let (terms, mut rewrite) = (&machine.terms, Rewrite::default());
    let mut cuts = FxHashMap::<VariableId, Vec<i64>>::default();
    let mut relations = indexmap::IndexMap::<Term, Vec<VariableId>>::new();
    for &term in job.slice.terms.iter().filter(|term| terms.op(**term).is_comparison()) {
        if let Some((id, edges)) =
            terms.threshold(term).and_then(|(leaf, edges)| Some((leaf.variable()?, edges)))
        {
            cuts.entry(id).or_default().extend(edges);
        } else {
            relations.insert(system.at_rest(terms, term, &mut rewrite), terms.variables([term]));
        }
    }
    let mut order = job.slice.variables.clone();
    order.sort_by_key(|id| machine.rank(*id));
    let is_quantity =
        |id: &VariableId| machine[*id].value_type.is_number() && machine[*id].clock.is_none();
    for &a in order.iter().filter(|id| is_quantity(id) && machine[**id].table.is_some()) {
        for b in links.near(a).into_iter().filter(is_quantity).take(6) {
            for (a, b) in [(a, b), (b, a)] {
                relations.insert(
                    system.terms.at_most(system.values[&a][0], system.values[&b][0]),
                    if reach == Reach::Far { vec![a, b] } else { Vec::new() },
                );
            }
        }
    }
    let mut features = Vec::new();
    for id in order {
        let value = system.values[&id][0];
        if !system.registers.contains_key(&id) && system.terms.variables([value]).len() < 2 {
            // It says nothing that the register it reads does not.
            continue;
        }
        let bounds = system.terms.bounds(value);
        let few = if matches!(machine[id].value_type, Type::Enumeration(_)) {
            MOST_CLASSES
        } else if reach == Reach::Far {
            12
        } else {
            2
        };
        let classes: Vec<_> = if bounds.count() <= few as u64 {
            bounds.values().map(|each| system.terms.is(value, each)).collect()
        } else {
            let mut cuts = cuts.remove(&id).unwrap_or_default();
            let start = system.registers.get(&id).filter(|_| machine[id].role != Role::Monitored);
            cuts.extend(
                start.into_iter().flat_map(|register| [register.start - 1, register.start]),
            );
            let mut ranges = bounds.cut_after(cuts);
            ranges.truncate(MOST_CLASSES);
            ranges.last_mut().into_iter().for_each(|last| last.high = bounds.high);
            ranges.into_iter().map(|range| system.terms.within(value, range)).collect()
        };
        features.push(Feature {
            classes,
            allowed: 0,
            origin: Origin::Values(vec![id]),
            goal: None,
        });
    }
    features.extend(
        relations
            .into_iter()
            .map(|(term, variables)| Feature::claim(system, term, Origin::Values(variables))),
    );
    let is_wanted = |feature: &Feature| match (&feature.origin, &focus) {
        (Origin::Values(variables), Some(focus)) => variables.iter().all(|id| focus.contains(id)),
        _ => true,
    };
    features.retain(|feature| !feature.classes.contains(&Term::TRUE) && is_wanted(feature));
    features
}

fn around_goals(job: &Job) -> FxHashSet<VariableId> {
    let (machine, mut found) = (job.machine(), FxHashSet::default());
    let mut roots: Vec<_> = job
        .open_goals()
        .iter()
        .map(|goal| job.board.question.goals[job.goals[*goal]].term)
        .collect();
    for _ in 0..=FOCUS_DEPTH {
        let fresh = machine.terms.variables(roots).into_iter().filter(|id| found.insert(*id));
        roots = fresh.flat_map(|id| machine.roots(id)).collect();
    }
    found
}

/// Which variables read, or are read by, which. Those of one assumption count as reading each other.
pub struct Links(FxHashMap<VariableId, Vec<VariableId>>);

impl Links {
    fn new(job: &Job) -> Links {
        let (machine, mut links) = (job.machine(), FxHashMap::<_, Vec<_>>::default());
        let tables = job
            .slice
            .variables
            .iter()
            .map(|id| (Some(*id), machine.terms.variables(machine.roots(*id))));
        let limits =
            job.slice.assumptions.iter().map(|index| machine.assumptions[*index].predicate.term);
        let limits = limits
            .map(|term| machine.terms.variables([term]))
            .map(|all| (all.first().copied(), all));
        for (reader, read) in tables.chain(limits) {
            for (a, b) in read
                .into_iter()
                .filter_map(|other| Some((reader.filter(|it| *it != other)?, other)))
            {
                links.entry(a).or_default().push(b);
                links.entry(b).or_default().push(a);
            }
        }
        for linked in links.values_mut() {
            linked.sort_unstable();
            linked.dedup();
        }
        Links(links)
    }

    /// The variables one link away, and then those two links away.
    pub fn near(&self, id: VariableId) -> Vec<VariableId> {
        let linked = |id: &VariableId| self.0.get(id).map_or(&[][..], Vec::as_slice);
        let further =
            linked(&id).iter().map(linked).filter(|all| all.len() <= BUSIEST_LINK).flatten();
        let mut seen = FxHashSet::from_iter([id]);
        linked(&id).iter().chain(further).copied().filter(|other| seen.insert(*other)).collect()
    }

    fn pairs(
        &self,
        features: &[Feature],
        reach: Reach,
        has_memory: impl Fn(VariableId) -> bool,
    ) -> Vec<[usize; 2]> {
        let is_paired = |it: &usize| matches!(&features[*it].origin, Origin::Values(variables) if !variables.is_empty());
        let paired: Vec<_> = (0..features.len()).filter(is_paired).collect();
        if paired.len() <= if reach == Reach::Far { MOST_PAIRED_FAR } else { FEW_FEATURES } {
            return paired
                .iter()
                .flat_map(|b| paired.iter().take_while(move |a| *a < b).map(move |a| [*a, *b]))
                .collect();
        }
        let mut features_of = FxHashMap::<VariableId, Vec<usize>>::default();
        for (index, feature) in features.iter().enumerate() {
            if let Origin::Values(variables) = &feature.origin {
                variables.iter().for_each(|id| features_of.entry(*id).or_default().push(index));
            }
        }
        let mut pairs = Vec::new();
        for (id, own) in &features_of {
            let is_direct =
                |other: &VariableId| other == id || self.0[id].binary_search(other).is_ok();
            // At a distance, only what the tables remember can be tied together.
            let is_partner = |other: &VariableId| {
                reach == Reach::Far || is_direct(other) || has_memory(*id) && has_memory(*other)
            };
            for other in self.near(*id).into_iter().filter(is_partner).chain([*id]) {
                let theirs = features_of.get(&other).into_iter().flatten();
                let ordered =
                    theirs.flat_map(|b| own.iter().filter(move |a| *a < b).map(move |a| [*a, *b]));
                pairs.extend(ordered);
            }
        }
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    }
}

/// Evaluates terms on one state over all the samples.
pub struct Observations<'a> {
    samples: &'a Samples,
    pub blaster: Blaster,
}

impl<'a> Observations<'a> {
    pub fn new(samples: &'a Samples) -> Self {
        Observations { samples, blaster: Blaster::default() }
    }

    fn bit(&mut self, system: &System, term: Term) -> Bit {
        self.blaster.bit(&system.terms, term)
    }

    /// For each of `bits`, its value in each sample. A register that was not sampled is at its start.
    pub fn columns(&self, system: &System, bits: &[Bit]) -> Vec<Vec<u64>> {
        let nodes = self.blaster.aig.nodes();
        let (mut values, mut sampled) = (vec![0; nodes.len()], Vec::new());
        for &(leaf, _) in &self.blaster.leaves {
            let Some((id, word)) = system.terms.op(leaf).variable().zip(self.blaster.known(leaf))
            else {
                continue;
            };
            for (position, bit) in word.iter().enumerate().filter(|(_, bit)| !bit.is_constant()) {
                values[bit.node()] =
                    0_u64.wrapping_sub((system.registers[&id].start >> position & 1) as u64);
                sampled.extend(
                    self.samples.bits.get(&(id, position)).map(|column| (bit.node(), column)),
                );
            }
        }
        let read = |values: &[u64], bit: Bit| {
            values[bit.node()] ^ 0_u64.wrapping_sub(bit.is_negated().into())
        };
        let mut columns = vec![Vec::with_capacity(self.samples.words); bits.len()];
        for word in 0..self.samples.words {
            sampled.iter().for_each(|(node, column)| values[*node] = column[word]);
            for (index, node) in nodes.iter().enumerate() {
                if let Node::And(a, b) = *node {
                    values[index] = read(&values, a) & read(&values, b);
                }
            }
            columns.iter_mut().zip(bits).for_each(|(column, bit)| column.push(read(&values, *bit)));
        }
        columns
    }
}
