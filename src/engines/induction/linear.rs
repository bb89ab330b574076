//! Guesses linear equations, such as "this counter is the number of those routes that are set".

use super::features::{Feature, Links, Observations, Origin, Reach};
use crate::circuit::LANES;
use crate::engines::random::Samples;
use crate::engines::task::Task;
use crate::model::{Bounds, Op, Rewrite, Sort, Term, Terms, VariableId};
use crate::system::Transitions;

/// The terms that one equation may relate, and how many of them may be other numbers.
const MOST_COLUMNS: usize = 400;
const MOST_NEIGHBOURS: usize = 12;
/// Samples repeat, and a row that has been seen need not be tried on the equations again.
const MOST_ROWS_REMEMBERED: usize = 4096;
const SAMPLES_BETWEEN_POLLS: usize = 16;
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
    let mut seen = Observations::new(samples);
    let mut equations = indexmap::IndexSet::new();
    for mut columns in groups {
        let is_usable = |bounds: Bounds| {
            bounds.count() > 1 && Bounds::new(-LARGEST_VALUE, LARGEST_VALUE).covers(bounds)
        };
        columns.retain(|term| is_usable(transitions.terms.bounds(*term)));
        columns.sort_unstable();
        columns.dedup();
        columns.truncate(MOST_COLUMNS);
        seen.blaster = Default::default();
        let words: Vec<_> =
            columns.iter().map(|term| seen.blaster.word(&transitions.terms, *term)).collect();
        let observed =
            seen.columns(transitions, &words.iter().flatten().copied().collect::<Vec<_>>());
        let mut rest = &observed[..];
        let bits: Vec<_> = words.iter().filter_map(|word| rest.split_off(..word.len())).collect();
        let value = |column: usize, sample: usize| {
            let Some((sign, bits)) = bits.get(column).and_then(|bits| bits.split_last()) else {
                return 1;
            };
            let bit = |words: &Vec<u64>| (words[sample / LANES] >> (sample % LANES) & 1) as i64;
            bits.iter().rfold(-bit(sign), |high, words| high << 1 | bit(words))
        };
        // Most samples repeat the one before them in their lane.
        let changes = |word: usize| {
            observed.iter().fold(0, |any, bits| {
                any | bits[word] ^ word.checked_sub(1).map_or(!bits[0], |it| bits[it])
            })
        };
        let fresh = (0..samples.words).map(|word| (word, changes(word)));
        let fresh = fresh.flat_map(|(word, lanes)| {
            (0..LANES)
                .filter(move |lane| lanes >> lane & 1 == 1)
                .map(move |lane| LANES * word + lane)
        });
        let fresh = fresh
            .take_while(|sample| sample % SAMPLES_BETWEEN_POLLS > 0 || !task.control.is_over());
        for equation in null_space(columns.len() + 1, fresh, value) {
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
        let sum = weighted_sum(transitions, parts.iter().copied());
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

pub fn weighted_sum(
    transitions: &mut Transitions,
    parts: impl Iterator<Item = (Term, i64)>,
) -> Term {
    let terms = &mut transitions.terms;
    let products = parts.map(|(term, factor)| {
        let term = terms.as_number(term);
        let size = terms.constant(factor.abs());
        let product = terms.make(Op::Multiply, [term, size]);
        if factor < 0 { terms.make(Op::Negate, [product]) } else { product }
    });
    let products: Vec<_> = products.collect();
    terms.make(Op::Add, products)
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

/// A basis of the equations that every sample meets, with small whole factors.
fn null_space(
    columns: usize,
    samples: impl Iterator<Item = usize>,
    value: impl Fn(usize, usize) -> i64,
) -> Vec<Equation> {
    let mut basis: Vec<Equation> = (0..columns).map(|column| vec![(column, 1)]).collect();
    let mut errors: Vec<i128> = Vec::new();
    let mut seen = rustc_hash::FxHashSet::<Vec<i64>>::default();
    let mut row = Vec::new();
    for sample in samples {
        row.clear();
        row.extend((0..columns).map(|column| value(column, sample)));
        if seen.contains(&row) {
            continue;
        } else if seen.len() < MOST_ROWS_REMEMBERED {
            seen.insert(row.clone());
        }
        let error = |equation: &Equation| {
            equation.iter().map(|(column, factor)| factor * i128::from(row[*column])).sum::<i128>()
        };
        errors.clear();
        errors.extend(basis.iter().map(error));
        // The shortest broken equation mends the others, which keeps them short too.
        let broken = (0..basis.len()).filter(|index| errors[*index] != 0_i128);
        let Some(pivot) = broken.min_by_key(|index| (basis[*index].len(), errors[*index].abs()))
        else {
            continue;
        };
        let mender = basis.remove(pivot);
        let scale = errors.remove(pivot);
        for (equation, error) in basis.iter_mut().zip(&errors).filter(|(_, error)| **error != 0) {
            *equation = combined(equation, scale, &mender, -error);
        }
        basis.retain(|equation| {
            equation.iter().all(|(_, factor)| factor.abs() <= i128::from(LARGEST_VALUE))
        });
        if basis.is_empty() {
            break;
        }
    }
    basis.retain(|equation| {
        equation
            .iter()
            .all(|(column, factor)| *column + 1 == columns || factor.abs() <= LARGEST_FACTOR)
    });
    basis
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
    let mut divisor = 0;
    for mut other in sum.values().map(|factor| factor.abs()) {
        while other != 0 {
            (divisor, other) = (other, divisor % other);
        }
    }
    divisor *= sum.values().next().map_or(1, |first| first.signum());
    sum.into_iter().map(|(column, factor)| (column, factor / divisor)).collect()
}
