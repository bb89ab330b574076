//! Which rules of a table hold in a step, and the faults that follow from that.

use super::{Fault, Offer};
use crate::model::{Assignment, Evaluator, Kind, Op, Terms, VariableId};

/// Lists the rules of `table` that hold, by row and then column.
pub(crate) fn offers(
    terms: &Terms,
    table: &Assignment,
    evaluator: &mut Evaluator,
    read: &impl Fn(Op) -> i64,
    offers: &mut Vec<Offer>,
) {
    offers.clear();
    for (rule, &(holds, alternative)) in table.rules.iter().enumerate() {
        if evaluator.holds(terms, holds, read) {
            let alternative = table.alternatives[alternative];
            let value = evaluator.value(terms, alternative.value, read);
            let fits = evaluator.holds(terms, alternative.fits, read);
            let result = evaluator.value(terms, alternative.result, read);
            offers.push(Offer { rule, value, fits, result });
        }
    }
}

/// The faults of a table in which just these rules hold.
pub(crate) fn faults(
    variable: VariableId,
    table: &Assignment,
    offers: &[Offer],
    taken: i64,
) -> Vec<Fault> {
    let mut faults = Vec::new();
    let mut add = |kind, offers| faults.push(Fault { kind, variable, offers, taken });
    if offers.iter().any(|offer| offer.value != offers[0].value) {
        add(Kind::Overlap, offers.to_vec());
    }
    if offers.is_empty() && table.is_condition {
        add(Kind::Gap, Vec::new());
    }
    if offers.iter().any(|offer| !offer.fits) {
        add(Kind::Range, offers.iter().filter(|offer| !offer.fits).copied().collect());
    }
    faults
}
