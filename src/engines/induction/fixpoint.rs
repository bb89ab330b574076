//! Weakens a guess until it is inductive, and then proves what goals it can from it.
//!
//! Each check asks whether one input can take a state that meets the guess to one that does not,
//! and sees only the features near those that the input moves. A state found is added to the
//! guess, and the checks that assumed otherwise are asked again. So every check's last run is a fresh
//! solver confirming the final invariant.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::features::{Classes, Guess, Origin, Pair, Reach, members};
use crate::circuit::{Aig, Bit, Circuit};
use crate::engines::Thresholds;
use crate::engines::prover::{Prover, Query, obligations};
use crate::engines::starts::{Starts, Stopped};
use crate::engines::task::Task;
use crate::model::{Evaluator, Term, VariableId};
use crate::system::{Frame, Split, Transitions};
use crate::work::{Control, parallel_map};

/// What a query on the widest guess may take.
const FAR_CONFLICTS: u64 = 50_000;
/// A batch of parts that is too hard is asked again in this many pieces.
const PIECES: usize = 8;
const FEWEST_WAVES: usize = 32;

pub fn prove(task: &mut Task, mut guess: Guess, reach: Reach) {
    if admit_starts(task, &mut guess).is_err() {
        return;
    }

    let thresholds = &task.options().thresholds;
    let step_goals: Vec<_> = task
        .open_goals()
        .into_iter()
        .filter(|goal| task.transitions.targets[*goal].state.is_none())
        .collect();
    let transitions = &mut task.transitions;
    let mut roots: Vec<_> = step_goals.iter().map(|goal| transitions.targets[*goal].step).collect();
    let mut firsts = Vec::new();
    for feature in &guess.features {
        firsts.push(roots.len());
        let watched = if let Origin::Sum(parts) = &feature.origin {
            parts.iter().map(|it| it.0).collect()
        } else {
            feature.classes.clone()
        };
        roots.extend(watched.into_iter().map(|term| transitions.after(term)));
    }
    firsts.push(roots.len());
    let Some((prover, split)) = Prover::new(transitions, &roots, thresholds, &task.control) else {
        return;
    };
    let mut checks = checks(transitions, &guess, &split, &firsts, thresholds);
    let index = Index::new(transitions, &guess, thresholds);
    let transitions = &task.transitions;
    let control = &task.control;

    let mut queue: VecDeque<_> = (0..checks.len()).collect();
    while !queue.is_empty() {
        // In small waves, so that later checks do not assume what earlier ones have refuted.
        let wave =
            if task.threads == 1 { 1 } else { task.threads * (1 + checks.len() / FEWEST_WAVES) };
        let waiting: Vec<_> = queue.drain(..wave.min(queue.len())).collect();
        let checker = Checker {
            transitions,
            prover: &prover,
            guess: &guess,
            index: &index,
            control,
            reach,
            thresholds,
        };
        let results =
            parallel_map(task.threads, &waiting, |check| checker.weakenings(&checks[*check]));
        let mut changed = Vec::new();

        for (check, result) in waiting.iter().zip(results) {
            checks[*check].assumed = result.assumed;
            for (feature, allowed) in result.features {
                if allowed & !guess.features[feature].allowed != 0 {
                    changed.push([feature; 2]);
                }
                guess.features[feature].allowed |= allowed;
            }
            for (pair, weaker) in result.pairs {
                if weaker.allowed != guess.pairs[pair].allowed {
                    changed.push(weaker.features);
                }
                for (row, more) in guess.pairs[pair].allowed.iter_mut().zip(weaker.allowed) {
                    *row |= more;
                }
            }
        }
        if task.is_done() {
            return;
        }
        if changed.is_empty() {
            continue;
        }
        for (number, check) in checks.iter_mut().enumerate() {
            if changed.iter().any(|pair| pair.iter().all(|it| check.assumed.contains(it))) {
                check.assumed.clear();
                queue.push_back(number);
            }
        }
    }

    let checker = Checker {
        transitions,
        prover: &prover,
        guess: &guess,
        index: &index,
        control,
        reach,
        thresholds,
    };
    let lists = obligations(&split, step_goals.len());
    let chunks: Vec<_> = lists
        .iter()
        .flat_map(|(case, list)| list.chunks(thresholds.features_per_check).map(|it| (*case, it)))
        .collect();
    let is_open = |position: usize| task.is_open(step_goals[position]);
    let unproved =
        parallel_map(task.threads, &chunks, |(case, list)| checker.unproved(*case, list, is_open));
    let unproved: FxHashSet<_> = unproved.into_iter().flatten().collect();
    let mut proved: Vec<_> = (0..step_goals.len())
        .filter(|it| !unproved.contains(it))
        .map(|it| step_goals[it])
        .collect();
    proved.extend(guess.features.iter().filter(|it| it.allowed == 1).filter_map(|it| it.goal));
    let clauses = as_terms(&mut task.transitions, &guess);
    task.prove(&proved, Some(clauses), 1);
    task.share_invariant();
}

/// Weakens the guess until it holds in every start. Samples come from a relaxed system or another
/// slice, so the starts are looked at directly.
fn admit_starts(task: &mut Task, guess: &mut Guess) -> Result<(), Stopped> {
    let transitions = &mut task.transitions;
    admit(transitions, guess, &transitions.first_start());
    if !transitions.has_open_start() {
        return Ok(());
    }
    let mut circuit = Circuit::new(transitions);
    let mut starts = Starts::new(&circuit, &task.control);
    loop {
        let clauses = as_terms(transitions, guess);
        let holds = transitions.terms.and(clauses);
        let fails = !circuit.bit(transitions, holds);
        match starts.find(&circuit, &[fails])? {
            Some(start) => admit(transitions, guess, &start),
            None => return Ok(()),
        }
    }
}

fn admit(transitions: &Transitions, guess: &mut Guess, state: &[i64]) {
    let frame = Frame::default();
    let read = transitions.leaves(state, &frame);
    let mut evaluator = Evaluator::default();
    let mut classes = Vec::new();
    for feature in &mut guess.features {
        let holds = |class: &Term| evaluator.holds(&transitions.terms, *class, &read);
        let class = feature.classes.iter().position(holds);
        let class = class.expect("the classes of a feature cover every state");
        feature.allowed |= 1 << class;
        classes.push(class);
    }
    for pair in &mut guess.pairs {
        pair.allowed[classes[pair.features[0]]] |= 1 << classes[pair.features[1]];
    }
}

/// Some features that one case moves, each with its classes after the step.
struct Check {
    case: usize,
    moved: Vec<(usize, Vec<Term>)>,
    /// All the features that the case moves, which are the partners of these in their pairs.
    all_moved: std::sync::Arc<FxHashMap<usize, Vec<Term>>>,
    /// The features that its last run read.
    assumed: FxHashSet<usize>,
}

/// `firsts` gives where each feature's terms start in `split`, and where the last one's end.
fn checks(
    transitions: &mut Transitions,
    guess: &Guess,
    split: &Split,
    firsts: &[usize],
    thresholds: &Thresholds,
) -> Vec<Check> {
    let owner = |position: usize| {
        firsts
            .partition_point(|first| *first <= position)
            .checked_sub(1)
            .filter(|it| *it < guess.features.len())
    };
    let before = |feature: usize, offset: usize| match &guess.features[feature].origin {
        Origin::Sum(parts) => parts[offset].0,
        _ => guess.features[feature].classes[offset],
    };
    // A table at fault may change even when nothing that it reads does.
    let is_restless = |feature: &usize| {
        (firsts[*feature]..firsts[feature + 1])
            .any(|it| split.at_rest[it] != before(*feature, it - firsts[*feature]))
    };
    let restless: Vec<_> = (0..guess.features.len()).filter(is_restless).collect();
    let mut checks = Vec::new();
    for (case, moved) in split.moved.iter().enumerate() {
        let mut features: Vec<_> = moved
            .iter()
            .filter_map(|(position, _)| owner(*position))
            .chain(restless.iter().copied())
            .collect();
        features.sort_unstable();
        features.dedup();
        let classes_after = |feature: usize| {
            let after =
                (firsts[feature]..firsts[feature + 1]).map(|position| split.under(case, position));
            let Origin::Sum(parts) = &guess.features[feature].origin else {
                return (feature, after.collect());
            };
            // Given that it held before, a sum holds if the changes in its parts cancel.
            let changed = parts.iter().zip(after).filter(|((before, _), after)| before != after);
            let change = transitions.terms.weighted_sum(
                changed.flat_map(|(&(before, factor), after)| [(after, factor), (before, -factor)]),
            );
            let cancels = transitions.terms.is(change, 0);
            (feature, vec![cancels, transitions.terms.not(cancels)])
        };
        let moved: Vec<(usize, Vec<Term>)> = features.into_iter().map(classes_after).collect();
        let all_moved = std::sync::Arc::new(moved.iter().cloned().collect());
        let check = |moved: &[_]| Check {
            case,
            moved: moved.to_vec(),
            all_moved: std::sync::Arc::clone(&all_moved),
            assumed: FxHashSet::default(),
        };
        checks.extend(moved.chunks(thresholds.features_per_check).map(check));
    }
    checks
}

/// Finds what a query should assume, from the registers that it reads.
struct Index {
    /// For each feature.
    registers: Vec<Vec<VariableId>>,
    pairs: Vec<Vec<usize>>,
    /// Each feature of values is filed under its least shared register; each claim under all.
    by_register: FxHashMap<VariableId, Vec<usize>>,
}

impl Index {
    fn new(transitions: &Transitions, guess: &Guess, thresholds: &Thresholds) -> Index {
        let registers: Vec<_> = guess
            .features
            .iter()
            .map(|it| transitions.terms.variables(it.classes.iter().copied()))
            .collect();
        let mut shares = FxHashMap::<VariableId, [usize; 2]>::default();
        let is_claim =
            |feature: usize| !matches!(guess.features[feature].origin, Origin::Values(_));
        for (feature, own) in registers.iter().enumerate() {
            for id in own.iter() {
                shares.entry(*id).or_default()[usize::from(is_claim(feature))] += 1;
            }
        }
        let mut by_register = FxHashMap::<_, Vec<_>>::default();
        for (feature, own) in registers.iter().enumerate() {
            let rarest = own.iter().min_by_key(|id| shares[*id][usize::from(is_claim(feature))]);
            let is_home = |id: &&VariableId| {
                Some(*id) == rarest
                    || is_claim(feature) && shares[*id][1] <= thresholds.claims_per_register
            };
            for id in own.iter().filter(is_home) {
                by_register.entry(*id).or_default().push(feature);
            }
        }
        let mut pairs = vec![Vec::new(); registers.len()];
        for (index, pair) in guess.pairs.iter().enumerate() {
            for feature in pair.features.iter() {
                pairs[*feature].push(index);
            }
        }
        Index { registers, pairs, by_register }
    }
}

#[derive(Default)]
struct Weakenings {
    features: Vec<(usize, Classes)>,
    pairs: Vec<(usize, Pair)>,
    assumed: FxHashSet<usize>,
}

struct Checker<'a> {
    transitions: &'a Transitions,
    prover: &'a Prover,
    guess: &'a Guess,
    index: &'a Index,
    control: &'a Control,
    reach: Reach,
    thresholds: &'a Thresholds,
}

impl Checker<'_> {
    fn weakenings(&self, check: &Check) -> Weakenings {
        let weaken = |query: &mut Query| self.weaken(check, query);
        self.prover.ask(self.transitions, Some(check.case), self.control, weaken)
    }

    fn weaken(&self, check: &Check, query: &mut Query) -> Weakenings {
        let features = &self.guess.features;
        let is_ours = |pair: &usize| {
            // A pair that moves on both sides belongs to the check of its first feature.
            let first = self.guess.pairs[*pair].features[0];
            !check.all_moved.contains_key(&first)
                || check.moved.binary_search_by_key(&first, |it| it.0).is_ok()
        };
        let mut numbers: Vec<_> = check
            .moved
            .iter()
            .flat_map(|(it, _)| &self.index.pairs[*it])
            .copied()
            .filter(is_ours)
            .collect();
        numbers.sort_unstable();
        numbers.dedup();
        let mut pairs: Vec<_> =
            numbers.iter().map(|pair| self.guess.pairs[*pair].clone()).collect();
        let limited = check.moved.iter().map(|it| it.0).filter(|it| {
            features[*it].allowed.count_ones() as usize != features[*it].classes.len()
        });
        let limited: Vec<_> = limited.collect();
        let involved = limited.iter().copied().chain(pairs.iter().flat_map(|pair| pair.features));
        let mut allowed: FxHashMap<usize, Classes> =
            involved.map(|it| (it, features[it].allowed)).collect();
        if allowed.is_empty() || self.control.is_over() {
            return Weakenings::default();
        }

        let mut after = FxHashMap::<usize, Vec<Bit>>::default();
        for &feature in allowed.keys().filter(|feature| check.all_moved.contains_key(feature)) {
            after.insert(
                feature,
                check.all_moved[&feature].iter().map(|class| query.bit(*class)).collect(),
            );
        }
        let before = self.assume_guess(query, allowed.keys().copied());
        for &feature in allowed.keys() {
            let classes = after.entry(feature).or_insert_with(|| before[&feature].clone());
            // Given to the solver now, so that each solution says which one holds.
            for class in classes {
                query.formula.watch(*class);
            }
        }
        let breach = |aig: &mut Aig,
                      allowed: &FxHashMap<usize, Classes>,
                      pairs: &[Pair],
                      part: usize| match limited.get(part) {
            Some(feature) => aig.any(members(&after[feature], !allowed[feature])),
            None => {
                let pair = &pairs[part - limited.len()];
                let [a, b] = pair.features;
                let rows = forbidden(pair, allowed[&a], allowed[&b]).map(|(class, others)| {
                    // A class that the step leaves as it was can only break the pair with one that it moves.
                    let is_moved =
                        |feature, class: usize| after[feature][class] != before[feature][class];
                    let suspects = (0..after[&b].len()).filter(|it| {
                        others >> it & 1 == 1 && (is_moved(&a, class) || is_moved(&b, *it))
                    });
                    let other = aig.any(suspects.map(|it| after[&b][it]));
                    aig.and(after[&a][class], other)
                });
                let rows: Vec<_> = rows.collect();
                aig.any(rows)
            }
        };
        // All parts are asked at once. If that is too hard, each is asked alone or given up.
        let mut batches = vec![(0..limited.len() + pairs.len()).collect::<Vec<_>>()];
        while !self.control.is_over()
            && !query.formula.is_stuck()
            && let Some(parts) = batches.pop()
        {
            let breaches: Vec<_> = parts
                .iter()
                .map(|part| breach(query.formula.aig(), &allowed, &pairs, *part))
                .collect();
            match (self.can_meet_any(query, breaches), &parts[..]) {
                (Some(false), _) => {}
                (Some(true), _) => {
                    let class = |feature: &usize| {
                        after[feature]
                            .iter()
                            .position(|bit| query.formula.is_set(*bit))
                            .expect("one class holds")
                    };
                    for (feature, classes) in allowed.iter_mut() {
                        *classes |= 1 << class(feature);
                    }
                    for pair in pairs.iter_mut() {
                        pair.allowed[class(&pair.features[0])] |= 1 << class(&pair.features[1]);
                    }
                    batches.push(parts);
                }
                (None, &[part]) => match limited.get(part) {
                    Some(feature) => {
                        let unused = Classes::BITS as usize - after[feature].len();
                        allowed.insert(*feature, Classes::MAX >> unused);
                    }
                    None => pairs[part - limited.len()].allowed.fill(Classes::MAX),
                },
                (None, _) => {
                    batches.extend(parts.chunks(parts.len().div_ceil(PIECES)).map(<[_]>::to_vec))
                }
            }
        }
        let pairs = numbers
            .into_iter()
            .zip(pairs)
            .filter(|(number, pair)| pair.allowed != self.guess.pairs[*number].allowed);
        Weakenings {
            features: allowed.into_iter().collect(),
            pairs: pairs.collect(),
            assumed: before.into_keys().collect(),
        }
    }

    /// Those of some goals on steps that the guess does not rule out under one case.
    fn unproved(
        &self,
        case: Option<usize>,
        goals: &[(usize, Term)],
        is_open: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        if self.control.is_over() {
            return goals.iter().map(|(goal, _)| *goal).collect();
        }
        self.prover.ask(self.transitions, case, self.control, |query| {
            let bits: Vec<_> = goals
                .iter()
                .map(|(goal, term)| (*goal, is_open(*goal).then(|| query.bit(*term))))
                .collect();
            self.assume_guess(query, []);
            let mut is_ruled_out = |bit: Bit| self.can_meet_any(query, vec![bit]) == Some(false);
            bits.into_iter()
                .filter(|(_, bit)| !bit.is_some_and(&mut is_ruled_out))
                .map(|(goal, _)| goal)
                .collect()
        })
    }

    fn can_meet_any(&self, query: &mut Query, bits: Vec<Bit>) -> Option<bool> {
        query.formula.limit_conflicts(match self.reach {
            Reach::Far => FAR_CONFLICTS,
            Reach::Near | Reach::Nearest => self.thresholds.near_conflicts,
        });
        if self.control.is_over() { None } else { query.can_meet_any(bits) }
    }

    /// Assumes the guess of the state before the step, for `wanted` and for the features that the
    /// query touches. Gives the classes of each.
    fn assume_guess(
        &self,
        query: &mut Query,
        wanted: impl IntoIterator<Item = usize>,
    ) -> FxHashMap<usize, Vec<Bit>> {
        let features = &self.guess.features;
        let read: FxHashSet<_> = query.registers().into_iter().collect();
        let is_relevant = |feature: &usize| match features[*feature].origin {
            Origin::Values(_) => self.index.registers[*feature].iter().all(|id| read.contains(id)),
            _ => features[*feature].allowed == 1,
        };
        let touched = read
            .iter()
            .filter_map(|id| self.index.by_register.get(id))
            .flatten()
            .copied()
            .filter(is_relevant);
        let mut before = FxHashMap::<usize, Vec<Bit>>::default();
        for feature in touched.chain(wanted) {
            before.entry(feature).or_insert_with(|| {
                features[feature].classes.iter().map(|it| query.bit(*it)).collect()
            });
        }
        for (&feature, classes) in &before {
            for class in members(classes, !features[feature].allowed) {
                query.formula.require_any([!class]);
            }
            let pairs = self.index.pairs[feature].iter().map(|pair| &self.guess.pairs[*pair]);
            for pair in pairs.filter(|pair| pair.features[0] == feature) {
                let Some(others) = before.get(&pair.features[1]) else { continue };
                for (class, excluded) in
                    forbidden(pair, features[feature].allowed, features[pair.features[1]].allowed)
                {
                    for other in members(others, excluded) {
                        query.formula.require_any([!classes[class], !other]);
                    }
                }
            }
        }
        before
    }
}

/// Each class of a pair's first feature, with those of its second that only the pair rules out.
fn forbidden(
    pair: &Pair,
    first: Classes,
    second: Classes,
) -> impl Iterator<Item = (usize, Classes)> {
    let rows = pair.allowed.iter().enumerate().map(move |(class, row)| (class, second & !row));
    rows.filter(move |(class, excluded)| first >> class & 1 == 1 && *excluded != 0)
}

fn as_terms(transitions: &mut Transitions, guess: &Guess) -> Vec<Term> {
    let terms = &mut transitions.terms;
    let features = &guess.features;
    let mut never: Vec<_> =
        features.iter().flat_map(|it| members(&it.classes, !it.allowed)).collect();
    for pair in &guess.pairs {
        let [a, b] = pair.features.map(|feature| &features[feature]);
        for (class, excluded) in forbidden(pair, a.allowed, b.allowed) {
            let other = terms.or(members(&b.classes, excluded));
            never.push(terms.and([a.classes[class], other]));
        }
    }
    never.into_iter().map(|term| terms.not(term)).collect()
}
