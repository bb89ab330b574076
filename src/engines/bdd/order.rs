//! The order of a diagram's variables, on which its size depends.
//!
//! What one table reads should lie together, and what many tables read should lie above them all.

use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use crate::circuit::Blaster;
use crate::model::{Bounds, Op, Term, VariableId};
use crate::system::{Mover, System, Transitions};

/// Numbers with no more values than this are better kept whole than interleaved.
const NARROW: u64 = 8;
/// A variable goes to the top if it is a large part of what this many tables read.
const MANY_READERS: f64 = 1.25;
const PULLING_ROUNDS: usize = 20;

/// Numbers each bit of the registers and of what the environment picks, which `blaster` has turned
/// into gates. Only even numbers are used, which leaves room for next values.
pub fn variables(
    system: &System,
    transitions: &Transitions,
    blaster: &Blaster,
) -> FxHashMap<usize, u32> {
    let mut variables = FxHashMap::default();
    for block in blocks(system, transitions) {
        let mut bits = Vec::new();
        for word in block.iter().filter_map(|leaf| blaster.known(*leaf)) {
            bits.extend(word.iter().enumerate().rev().filter(|(_, bit)| !bit.is_constant()));
        }
        if block.iter().any(|leaf| transitions.terms.bounds(*leaf).count() > NARROW) {
            bits.sort_by_key(|(position, _)| std::cmp::Reverse(*position));
        }
        for (_, bit) in bits {
            variables.insert(bit.node(), 2 * variables.len() as u32);
        }
    }
    variables
}

/// Numbers that meet in a sum, a comparison or an assignment share a block.
fn blocks(system: &System, transitions: &Transitions) -> Vec<Vec<Term>> {
    let terms = &transitions.terms;
    let mut related = UnionFind::<usize>::new(terms.count());
    let is_number = |term: &Term| {
        !Bounds::BIT.covers(terms.bounds(*term)) && terms.as_constant(*term).is_none()
    };
    let assignments = transitions.registers.values().map(|it| vec![it.now, it.next]);
    let operations = terms.all().map(|term| [terms.operands(term), &[term]].concat());
    for mut numbers in assignments.chain(operations) {
        numbers.retain(is_number);
        for pair in numbers.windows(2) {
            related.union(pair[0].index(), pair[1].index());
        }
    }
    let mut is_summed = vec![false; terms.count()];
    for term in terms.all().filter(|term| terms.op(*term) == Op::Add) {
        is_summed[related.find(term.index())] = true;
    }
    let mut blocks = IndexMap::<usize, Vec<Term>>::new();
    for leaf in leaves(system, transitions) {
        blocks.entry(related.find(leaf.index())).or_default().push(leaf);
    }
    // Modes decide which arithmetic applies, so they go above it. A lone input that is only
    // compared with constants stays beside what reads it.
    let mut blocks: Vec<_> = blocks.into_iter().collect();
    blocks.sort_by_key(|(key, block)| {
        let wide = block.iter().filter(|leaf| terms.bounds(**leaf).count() > Bounds::WIDE).count();
        wide > 2 || wide > 0 && is_summed[*key]
    });
    blocks.into_iter().map(|(_, block)| block).collect()
}

/// Each variable's register with what the environment picks for it, in the variables' order.
fn leaves(system: &System, transitions: &Transitions) -> Vec<Term> {
    let mut picked = FxHashMap::<Option<VariableId>, Vec<Term>>::default();
    for case in &transitions.cases {
        let id = if let Mover::Variable(id) = case.mover { Some(id) } else { None };
        picked.entry(id).or_default().extend(case.value);
    }
    for choice in &transitions.choices {
        picked.entry(Some(choice.variable)).or_default().push(choice.pick);
    }
    let mut leaves = picked.remove(&None).unwrap_or_default();
    for id in arranged(system) {
        leaves.extend(transitions.registers.get(&id).map(|register| register.now));
        leaves.extend(picked.remove(&Some(id)).unwrap_or_default());
    }
    leaves
}

/// The heuristic FORCE, of Aloul, Markov and Sakallah: each group of variables that are read
/// together pulls them towards its centre, and a small group pulls hardest.
fn arranged(system: &System) -> Vec<VariableId> {
    let variables = &system.variables;
    let positions = |ids: Vec<VariableId>| -> Vec<usize> {
        ids.iter().filter_map(|id| variables.binary_search(id).ok()).collect()
    };
    let mut groups = Vec::new();
    let mut shares = vec![0.0; variables.len()];
    for (own, &id) in variables.iter().enumerate() {
        let mut read = positions(system.terms.variables(system[id].roots.iter().copied()));
        read.retain(|other| *other != own);
        if system[id].clock().is_none() {
            for &other in &read {
                shares[other] += 1.0 / (1 + read.len()) as f64;
            }
        }
        // A mode class with many modes and much to read says which of those things matter.
        if system[id].clock().is_none() && system.bounds(id).count() <= Bounds::WIDE {
            shares[own] +=
                read.len().min(system.bounds(id).count() as usize) as f64 / NARROW as f64;
        }
        read.push(own);
        groups.push(read);
    }
    groups.extend(system.requirements().map(|it| positions(system.terms.variables([it.on_step]))));
    let is_shared = |variable: &usize| shares[*variable] > MANY_READERS;
    for group in &mut groups {
        group.retain(|variable| !is_shared(variable));
    }

    let mut order = depth_first(&groups[..variables.len()]);
    for _ in 0..PULLING_ROUNDS {
        let mut places = vec![0.0; variables.len()];
        for (place, &variable) in order.iter().enumerate() {
            places[variable] = place as f64;
        }
        let mut pulls = vec![(0.0, 0.0); variables.len()];
        for group in groups.iter().filter(|group| group.len() > 1) {
            let size = group.len() as f64;
            let centre = group.iter().map(|variable| places[*variable]).sum::<f64>() / size;
            for &variable in group {
                pulls[variable].0 += centre / size.powi(2);
                pulls[variable].1 += 1.0 / size.powi(2);
            }
        }
        let target = |variable: usize| match pulls[variable] {
            (_, 0.0) => places[variable],
            (moment, weight) => moment / weight,
        };
        order.sort_by(|a, b| target(*a).total_cmp(&target(*b)));
    }
    let (mut shared, others): (Vec<_>, Vec<_>) = order.into_iter().partition(is_shared);
    shared.sort_by(|a, b| shares[*b].total_cmp(&shares[*a]));
    shared.into_iter().chain(others).map(|position| variables[position]).collect()
}

/// Each variable, followed by what it reads that has not come yet. Those that read little come
/// first, since they show which variables belong together.
fn depth_first(reads: &[Vec<usize>]) -> Vec<usize> {
    let mut is_seen = vec![false; reads.len()];
    let mut order = Vec::new();
    let mut pending: Vec<_> = (0..reads.len()).rev().filter(|it| reads[*it].len() > 1).collect();
    pending.splice(0..0, 0..reads.len());
    while let Some(variable) = pending.pop() {
        if !std::mem::replace(&mut is_seen[variable], true) {
            order.push(variable);
            let mut next = reads[variable].clone();
            next.sort_by_key(|other| std::cmp::Reverse((reads[*other].len(), *other)));
            pending.extend(next);
        }
    }
    order
}
