//! Guesses linear equations, such as "this counter is the number of those routes that are set".

use super::features::{Feature, Links, Origin, Reach, observe};
use crate::circuit::{Blaster, LANES};
use crate::engines::random::Samples;
use crate::engines::task::Task;
use crate::model::{Bounds, Op, Rewrite, Sort, Term, Terms, VariableId};
use crate::system::Transitions;

/// The terms that one equation may relate, and how many of them may be other numbers.
const MOST_COLUMNS: usize = 400;
const MOST_NEIGHBOURS: usize = 12;
/// An equation with a larger factor is an accident of the samples.
const LARGEST_FACTOR: i128 = 1 << 16;
/// Larger values could overflow a sum.
const LARGEST_VALUE: i64 = 1 << 32;

/// Pairs of a column and its factor, in order. The last column is the constant 1.
type Equation = Vec<(usize, i128)>;

pub fn guess(task: &mut Task, samples: &Samples, links: &Links, reach: Reach) -> Vec<Feature> {
    let mut groups = around_counters(task, links);
    if reach == Reach::Far {
        groups.push(all_registers(task));
    }
    let transitions = &mut task.transitions;
    let mut equations = indexmap::IndexSet::new();
    for mut columns in groups {
        let is_usable = |bounds: Bounds| {
            bounds.count() > 1 && Bounds::new(-LARGEST_VALUE, LARGEST_VALUE).covers(bounds)
        };
        columns.retain(|term| is_usable(transitions.terms.bounds(*term)));
        columns.sort_unstable();
        columns.dedup();
        columns.truncate(MOST_COLUMNS);
        let mut basis = NullSpace::new(columns.len() + 1);
        for_each_row(samples, transitions, &columns, |row| {
            basis.admit(row) && !task.control.is_over()
        });
        for equation in basis.equations() {
            let (parts, constant): (Equation, Equation) =
                equation.into_iter().partition(|it| it.0 < columns.len());
            // What two truth values say of each other, a pair of features says already.
            let is_wide = |(column, _): &(usize, i128)| {
                transitions.terms.bounds(columns[*column]).count() > 2
            };
            if parts.len() > 2 || parts.len() == 2 && parts.iter().any(is_wide) {
                let parts: Vec<_> = parts
                    .iter()
                    .map(|(column, factor)| (columns[*column], *factor as i64))
                    .collect();
                equations
                    .insert((parts, constant.first().map_or(0, |(_, factor)| -*factor as i64)));
            }
        }
    }
    let claim = |(parts, total): (Vec<(Term, i64)>, i64)| {
        let sum = transitions.terms.weighted_sum(parts.iter().copied());
        let holds = transitions.terms.is(sum, total);
        Feature::claim(transitions, holds, Origin::Sum(parts))
    };
    equations.into_iter().map(claim).collect()
}

/// If `claim` equates sums of several terms: each of those, with its factor in their difference.
pub fn parts(terms: &Terms, claim: Term) -> Option<Vec<(Term, i64)>> {
    let (Op::Equal, &[left, right]) = (terms.op(claim), terms.operands(claim)) else { return None };
    let mut parts = Vec::new();
    let mut pending = vec![(left, 1_i64), (right, -1)];
    while let Some((term, factor)) = pending.pop() {
        let is_small = i128::from(factor).abs() <= LARGEST_FACTOR && parts.len() < MOST_COLUMNS;
        if !is_small || !Bounds::new(-LARGEST_VALUE, LARGEST_VALUE).covers(terms.bounds(term)) {
            return None;
        }
        let constant = |index: usize| terms.as_constant(*terms.operands(term).get(index)?);
        match (terms.op(term), terms.operands(term), constant(0), constant(1)) {
            (Op::Constant(_), ..) => {}
            (Op::Add, operands, ..) => pending.extend(operands.iter().map(|it| (*it, factor))),
            (Op::Negate, &[only], ..) => pending.push((only, -factor)),
            (Op::Multiply, &[other, _], _, Some(by)) | (Op::Multiply, &[_, other], Some(by), _) => {
                pending.push((other, factor.checked_mul(by)?))
            }
            _ => parts.push((term, factor)),
        }
    }
    if parts.len() > 2 { Some(parts) } else { None }
}

/// For each number whose table reads its own old value: the numbers near it, and the conditions
/// on which its table turns.
fn around_counters(task: &mut Task, links: &Links) -> Vec<Vec<Term>> {
    let system = &task.system;
    let transitions = &mut task.transitions;
    let is_quantity = |id: &VariableId| system[*id].is_quantity();
    let roots = |id: VariableId| system[id].roots.iter().copied();
    let is_counter =
        |id: &&VariableId| is_quantity(id) && system.terms.variables(roots(**id)).contains(id);
    let mut rewrite = Rewrite::default();
    let group = |id: &VariableId| {
        let numbers =
            links.near(*id).into_iter().filter(is_quantity).take(MOST_NEIGHBOURS).chain([*id]);
        let mut columns: Vec<_> = numbers.map(|id| transitions.values[&id].now).collect();
        for term in system.terms.cone(roots(*id)) {
            let op = system.terms.op(term);
            let is_switch = op.variable().is_some() && system.terms.sort(term) == Sort::Truth;
            let is_symbolic = |id: &VariableId| !is_quantity(id) && system[*id].clock().is_none();
            if is_switch
                || op.is_comparison() && system.terms.variables([term]).iter().all(is_symbolic)
            {
                columns.push(transitions.at_rest(&system.terms, term, &mut rewrite));
            }
        }
        columns
    };
    task.system.variables.iter().filter(is_counter).map(group).collect()
}

fn all_registers(task: &mut Task) -> Vec<Term> {
    let system = &task.system;
    let transitions = &mut task.transitions;
    let mut columns = Vec::new();
    for (&id, register) in
        transitions.registers.iter().filter(|(id, _)| system[**id].clock().is_none())
    {
        if system[id].is_enumeration {
            let others = system
                .bounds(id)
                .values()
                .filter(|value| *value != register.start)
                .take(MOST_COLUMNS);
            columns.extend(others.map(|value| transitions.terms.is(register.now, value)));
        } else {
            columns.push(register.now);
        }
    }
    columns
}

/// Gives `visit` the values of `columns`, and then a 1, in each sample, for as long as it says to go on.
fn for_each_row(
    samples: &Samples,
    transitions: &Transitions,
    columns: &[Term],
    mut visit: impl FnMut(&[i64]) -> bool,
) {
    let mut blaster = Blaster::default();
    let (mut bits, mut places) = (Vec::new(), Vec::new());
    for (column, term) in columns.iter().enumerate() {
        let word = blaster.word(&transitions.terms, *term);
        for (position, &bit) in word.iter().enumerate() {
            bits.push(bit);
            // The sign stands for all the bits above it.
            places.push((column, if position + 1 == word.len() { -1 } else { 1 } << position));
        }
    }
    let observed = observe(samples, transitions, &blaster, &bits);
    let mut rows = vec![[vec![0_i64; columns.len()], vec![1]].concat(); LANES];
    for word in 0..samples.words() {
        // Most of a sample repeats the one before it in its lane, and often all of it does.
        let mut fresh = if word == 0 { u64::MAX } else { 0 };
        for (words, &(column, mask)) in observed.iter().zip(&places) {
            let mut changed = words[word] ^ word.checked_sub(1).map_or(0, |before| words[before]);
            fresh |= changed;
            while changed != 0 {
                rows[changed.trailing_zeros() as usize][column] ^= mask;
                changed &= changed - 1;
            }
        }
        if !(0..LANES).filter(|lane| fresh >> lane & 1 == 1).all(|lane| visit(&rows[lane])) {
            return;
        }
    }
}

/// A basis of the equations that every row so far meets.
struct NullSpace {
    columns: usize,
    basis: Vec<Equation>,
    errors: Vec<i128>,
}

impl NullSpace {
    fn new(columns: usize) -> NullSpace {
        let basis = (0..columns).map(|column| vec![(column, 1)]).collect();
        NullSpace { columns, basis, errors: Vec::new() }
    }

    /// Says whether any equation is left.
    fn admit(&mut self, row: &[i64]) -> bool {
        let NullSpace { basis, errors, .. } = self;
        let error = |equation: &Equation| {
            equation.iter().map(|(column, factor)| factor * i128::from(row[*column])).sum::<i128>()
        };
        errors.clear();
        errors.extend(basis.iter().map(error));
        // The shortest broken equation mends the others, which keeps them short too.
        let broken = (0..basis.len()).filter(|index| errors[*index] != 0_i128);
        if let Some(pivot) = broken.min_by_key(|index| (basis[*index].len(), errors[*index].abs()))
        {
            let mender = basis.remove(pivot);
            let scale = errors.remove(pivot);
            for (equation, error) in basis.iter_mut().zip(errors).filter(|(_, error)| **error != 0)
            {
                *equation = combined(equation, scale, &mender, -*error);
            }
            basis.retain(|equation| {
                equation.iter().all(|(_, factor)| factor.abs() <= i128::from(LARGEST_VALUE))
            });
        }
        !basis.is_empty()
    }

    /// Those with small factors.
    fn equations(self) -> impl Iterator<Item = Equation> {
        let is_small = move |(column, factor): &(usize, i128)| {
            *column + 1 == self.columns || factor.abs() <= LARGEST_FACTOR
        };
        self.basis.into_iter().filter(move |equation| equation.iter().all(is_small))
    }
}

/// `a * a_scale + b * b_scale`, in lowest terms, with its first factor positive.
fn combined(a: &Equation, a_scale: i128, b: &Equation, b_scale: i128) -> Equation {
    let mut sum = std::collections::BTreeMap::<usize, i128>::new();
    for (equation, scale) in [(a, a_scale), (b, b_scale)] {
        for (column, factor) in equation.iter() {
            *sum.entry(*column).or_default() += factor * scale;
        }
    }
    sum.retain(|_, factor| *factor != 0);
    let mut divisor = sum.values().fold(0, |all, factor| num_integer::gcd(all, *factor));
    divisor *= sum.values().next().map_or(1, |first| first.signum());
    sum.into_iter().map(|(column, factor)| (column, factor / divisor)).collect()
}
