//! Guesses invariants from the states that simulation has seen.
//!
//! A *feature* sorts states into classes: by a mode, by a truth value, by the thresholds that a
//! number lies between. The guess is that each feature takes only the classes seen, and each pair
//! of related features only the combinations seen. Mode invariants and mutual exclusions are such.

use rustc_hash::{FxHashMap, FxHashSet};

use super::linear;
use crate::circuit::{Bit, Blaster};
use crate::engines::random::Samples;
use crate::engines::task::Task;
use crate::model::{Rewrite, Term, VariableId};
use crate::system::Transitions;

/// A set of classes.
pub type Classes = u128;
const MOST_CLASSES: usize = Classes::BITS as usize;

/// Variables that are related only through one with more neighbours than this are not paired.
const BUSIEST_LINK: usize = 40;
/// How many tables away from the goals the nearest guess looks.
const FOCUS_DEPTH: usize = 3;
/// With no more features than this, the widest guess tries every pair.
const MOST_PAIRED_FAR: usize = 600;
/// A number is guessed to stay above or below this many of its neighbours.
const MOST_ORDERED_WITH: usize = 6;
/// In the widest guess, a number with no more values than this has a class for each.
const MOST_VALUES_FAR: usize = 12;

/// How far apart, in the dependency graph, the variables of one invariant may be.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// As `Near`, and only among the variables that the goals read within a few tables.
    Nearest,
    Near,
    Far,
}

/// A way of sorting states into classes, with the classes that are guessed to occur.
pub struct Feature {
    /// Terms on one state, of which exactly one holds.
    pub classes: Vec<Term>,
    pub allowed: Classes,
    pub origin: Origin,
    /// The goal on one state that class 0 rules out.
    pub goal: Option<usize>,
}

/// What a feature is about.
pub enum Origin {
    /// It is paired with the features of these variables and of those near them.
    Values(Vec<VariableId>),
    /// Class 0 is any other claim.
    Claim,
    /// Class 0 is that the sum of these terms, each times its factor, has its starting value.
    Sum(Vec<(Term, i64)>),
}

/// Two features, with the combinations of their classes that are guessed to occur.
#[derive(Clone)]
pub struct Pair {
    pub features: [usize; 2],
    /// For each class of the first feature, those of the second that may go with it.
    pub allowed: Vec<Classes>,
}

/// A candidate invariant.
#[derive(Default)]
pub struct Guess {
    pub features: Vec<Feature>,
    pub pairs: Vec<Pair>,
}

impl Feature {
    /// A feature of two classes, with the guess that `claim` always holds.
    pub fn claim(transitions: &mut Transitions, claim: Term, origin: Origin) -> Feature {
        Feature {
            classes: vec![claim, transitions.terms.not(claim)],
            allowed: 1,
            origin,
            goal: None,
        }
    }
}

impl Guess {
    /// That no open goal on one state is ever met.
    pub fn of_goals(task: &mut Task) -> Guess {
        let mut guess = Guess::default();
        for goal in task.open_goals() {
            if let Some(state) = task.transitions.targets[goal].state {
                let missed = task.transitions.terms.not(state);
                let origin = linear::parts(&task.transitions.terms, missed)
                    .map_or(Origin::Claim, Origin::Sum);
                let claim = Feature::claim(&mut task.transitions, missed, origin);
                guess.features.push(Feature { goal: Some(goal), ..claim });
            }
        }
        guess
    }

    pub fn from_samples(task: &mut Task, samples: &Samples, reach: Reach) -> Guess {
        let links = Links::new(task);
        let mut features = features(task, &links, reach);
        let mut blaster = Blaster::default();
        let signatures: Vec<Vec<_>> = {
            let bits: Vec<Vec<_>> = features
                .iter()
                .map(|it| {
                    it.classes
                        .iter()
                        .map(|class| blaster.bit(&task.transitions.terms, *class))
                        .collect()
                })
                .collect();
            let mut columns =
                observe(samples, &task.transitions, &blaster, &bits.concat()).into_iter();
            bits.iter().map(|classes| columns.by_ref().take(classes.len()).collect()).collect()
        };
        let meeting = |first: &[u64], others: &[Vec<u64>]| {
            let meets = |other: &Vec<u64>| first.iter().zip(other).any(|(a, b)| a & b != 0);
            others
                .iter()
                .rfold(0, |classes: Classes, other| classes << 1 | Classes::from(meets(other)))
        };
        let everywhere = vec![u64::MAX; samples.words()];
        for (it, own) in features.iter_mut().zip(&signatures) {
            it.allowed = meeting(&everywhere, own);
        }
        let has_memory = |id: VariableId| {
            task.transitions.registers.contains_key(&id) && task.system[id].table().is_some()
        };
        let mut pairs = Vec::new();
        let few_features = task.options().thresholds.few_features;
        for [a, b] in links.pairs(&features, reach, few_features, has_memory) {
            let allowed: Vec<_> =
                signatures[a].iter().map(|class| meeting(class, &signatures[b])).collect();
            let says_more = |(class, row): (usize, &Classes)| {
                features[a].allowed >> class & 1 == 1 && *row != features[b].allowed
            };
            if allowed.iter().enumerate().any(says_more) {
                pairs.push(Pair { features: [a, b], allowed });
            }
        }
        features.extend(linear::guess(task, samples, &links, reach));
        features.extend(Guess::of_goals(task).features);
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

fn features(task: &mut Task, links: &Links, reach: Reach) -> Vec<Feature> {
    let nearest = if reach == Reach::Nearest { Some(around_goals(task)) } else { None };
    let focus = nearest.filter(|it| 2 * it.len() < task.system.variables.len());
    let system = &task.system;
    let transitions = &mut task.transitions;
    let terms = &*system.terms;
    let mut rewrite = Rewrite::default();
    let mut cuts = FxHashMap::<VariableId, Vec<i64>>::default();
    let mut relations = indexmap::IndexMap::<Term, Vec<VariableId>>::new();
    for &term in task.system.cone.iter().filter(|term| terms.op(**term).is_comparison()) {
        if let Some((id, edges)) =
            terms.threshold(term).and_then(|(leaf, edges)| Some((leaf.variable()?, edges)))
        {
            cuts.entry(id).or_default().extend(edges);
        } else {
            relations
                .insert(transitions.at_rest(terms, term, &mut rewrite), terms.variables([term]));
        }
    }
    let order = system.in_order();
    let is_quantity = |id: &VariableId| system[*id].is_quantity();
    for &a in order.iter().filter(|id| is_quantity(id) && system[**id].table().is_some()) {
        for b in links.near(a).into_iter().filter(is_quantity).take(MOST_ORDERED_WITH) {
            for (a, b) in [(a, b), (b, a)] {
                relations.insert(
                    transitions
                        .terms
                        .at_most(transitions.values[&a].now, transitions.values[&b].now),
                    if reach == Reach::Far { vec![a, b] } else { Vec::new() },
                );
            }
        }
    }
    let mut features = Vec::new();
    for id in order {
        let value = transitions.values[&id].now;
        if !transitions.registers.contains_key(&id)
            && transitions.terms.variables([value]).len() < 2
        {
            // It says nothing that the register it reads does not.
            continue;
        }
        let bounds = transitions.terms.bounds(value);
        let few = if system[id].is_enumeration {
            MOST_CLASSES
        } else if reach == Reach::Far {
            MOST_VALUES_FAR
        } else {
            2
        };
        let classes: Vec<_> = if bounds.count() <= few as u64 {
            bounds.values().map(|each| transitions.terms.is(value, each)).collect()
        } else {
            let mut cuts = cuts.remove(&id).unwrap_or_default();
            if let Some(register) = transitions.registers.get(&id)
                && !system[id].is_input()
            {
                cuts.extend([register.start - 1, register.start]);
            }
            let mut ranges = bounds.cut_after(cuts);
            ranges.truncate(MOST_CLASSES);
            if let Some(last) = ranges.last_mut() {
                last.high = bounds.high;
            }
            ranges.into_iter().map(|range| transitions.terms.within(value, range)).collect()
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
            .map(|(term, variables)| Feature::claim(transitions, term, Origin::Values(variables))),
    );
    let is_wanted = |feature: &Feature| match (&feature.origin, &focus) {
        (Origin::Values(variables), Some(focus)) => variables.iter().all(|id| focus.contains(id)),
        _ => true,
    };
    features.retain(|feature| !feature.classes.contains(&Term::TRUE) && is_wanted(feature));
    features
}

fn around_goals(task: &Task) -> FxHashSet<VariableId> {
    let system = &task.system;
    let mut found = FxHashSet::default();
    let mut roots: Vec<_> =
        task.open_goals().iter().map(|goal| task.predicates[*goal].term).collect();
    for _ in 0..=FOCUS_DEPTH {
        let fresh = system.terms.variables(roots).into_iter().filter(|id| found.insert(*id));
        roots = fresh.flat_map(|id| system[id].roots.iter().copied()).collect();
    }
    found
}

/// Which variables read, or are read by, which. Those of one assumption count as reading each other.
pub struct Links(FxHashMap<VariableId, Vec<VariableId>>);

impl Links {
    fn new(task: &Task) -> Links {
        let (system, mut links) = (&task.system, FxHashMap::<_, Vec<_>>::default());
        let tables = system.variables.iter();
        let tables =
            tables.map(|id| (Some(*id), system.terms.variables(system[*id].roots.iter().copied())));
        let limits = system.requirements().map(|requirement| requirement.on_step);
        let limits = limits
            .map(|term| system.terms.variables([term]))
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
        few_features: usize,
        has_memory: impl Fn(VariableId) -> bool,
    ) -> Vec<[usize; 2]> {
        let is_paired = |it: &usize| matches!(&features[*it].origin, Origin::Values(variables) if !variables.is_empty());
        let paired: Vec<_> = (0..features.len()).filter(is_paired).collect();
        if paired.len() <= if reach == Reach::Far { MOST_PAIRED_FAR } else { few_features } {
            return paired
                .iter()
                .flat_map(|b| paired.iter().take_while(move |a| *a < b).map(move |a| [*a, *b]))
                .collect();
        }
        let mut features_of = FxHashMap::<VariableId, Vec<usize>>::default();
        for (index, feature) in features.iter().enumerate() {
            if let Origin::Values(variables) = &feature.origin {
                for id in variables.iter() {
                    features_of.entry(*id).or_default().push(index);
                }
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

/// For each of `bits`, its value in each sample. A register that was not sampled is at its start.
pub fn observe(
    samples: &Samples,
    transitions: &Transitions,
    blaster: &Blaster,
    bits: &[Bit],
) -> Vec<Vec<u64>> {
    let start = |id| transitions.registers[&id].start;
    samples.observe((blaster, &transitions.terms), bits, 0..samples.words(), start)
}
