//! Facts about products, which linear arithmetic takes for unknowns like any other.
//!
//! Each is added only when a solution breaks it, and each is true of all whole numbers.

use smallvec::smallvec;

use crate::circuit::{Bit, Constraints, Meaning, Sum};

/// Adds facts that rule out `values`, if any product has the wrong value there. Gives conditions
/// under which those products are linear, and so come out right. `None` if a number is too large.
pub fn refine(constraints: &mut Constraints, values: &[i64]) -> Option<Vec<Bit>> {
    let mut products = Vec::new();
    for (product, unknown) in constraints.unknowns.iter().enumerate() {
        if let Meaning::Product(factors) = unknown.meaning {
            products.push((product, factors));
        }
    }
    let mut pins = Vec::new();
    for &(product, [a, b]) in &products {
        if values[a].checked_mul(values[b])? == values[product] {
            continue;
        }
        for &(other, others) in &products {
            for (shared, own) in [(a, b), (b, a)] {
                if let Some(position) = others.iter().position(|it| *it == shared)
                    && other != product
                {
                    let theirs = others[1 - position];
                    let factors = Sum::variable(own).minus(&Sum::variable(theirs))?;
                    let products = Sum::variable(product).minus(&Sum::variable(other))?;
                    add_signs(constraints, [Sum::variable(shared), factors], products)?;
                }
            }
        }
        // The planes that touch the product at the solution, and at 0.
        for [at_a, at_b] in [[values[a], values[b]], [0, 0]] {
            let offsets = [Sum::variable(a).plus(-at_a)?, Sum::variable(b).plus(-at_b)?];
            let product = constraints.product(&offsets[0], &offsets[1])?;
            add_signs(constraints, offsets, product)?;
        }
        let narrower =
            [a, b].into_iter().min_by_key(|it| constraints.unknowns[*it].bounds.count())?;
        pins.push(
            constraints.is_equal(&Sum::variable(narrower), &Sum::constant(values[narrower]))?,
        );
    }
    Some(pins)
}

/// For whole numbers with `a * b = product`: if `a >= 0` and `b >= 0` then `product >= 0`, and if
/// besides `b >= 1` then `product >= a`; and so for each sign and order.
fn add_signs(constraints: &mut Constraints, factors: [Sum; 2], product: Sum) -> Option<()> {
    let zero = Sum::constant(0);
    for [a_sign, b_sign] in [[1, 1], [1, -1], [-1, 1], [-1, -1]] {
        let [a, b] = [factors[0].times(a_sign)?, factors[1].times(b_sign)?];
        let product = product.times(a_sign * b_sign)?;
        let [has_a, has_b] =
            [constraints.is_at_most(&zero, &a)?, constraints.is_at_most(&zero, &b)?];
        if has_a == Bit::FALSE || has_b == Bit::FALSE {
            continue;
        }
        let has_sign = constraints.is_at_most(&zero, &product)?;
        constraints.clauses.push(smallvec![!has_a, !has_b, has_sign]);
        for (factor, has_factor, other) in [(&a, has_a, &b), (&b, has_b, &a)] {
            let is_small = constraints.is_at_most(other, &zero)?;
            let has_grown = constraints.is_at_most(factor, &product)?;
            constraints.clauses.push(smallvec![!has_factor, is_small, has_grown]);
        }
    }
    Some(())
}
