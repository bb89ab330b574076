//! Formulas of linear temporal logic, in negation normal form.

use super::Predicate;

/// A list of parts, each after its operands. The last is the whole formula.
#[derive(Clone, Debug, PartialEq)]
pub struct Temporal {
    pub parts: Vec<TemporalPart>,
}

/// One operator or atom. Its operands are positions among the parts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TemporalPart {
    Atom {
        /// What it says of a step, or of the state after it.
        predicate: Predicate,
        /// What it says of the initial state, where nothing has changed.
        at_start: Predicate,
    },
    All(Vec<usize>),
    Any(Vec<usize>),
    Next(usize),
    /// The second holds some time, and the first until then.
    Until(usize, usize),
    /// The second holds for ever, or up to and including a position at which the first does.
    Release(usize, usize),
}

impl Temporal {
    pub fn atoms(&self) -> impl Iterator<Item = Predicate> {
        self.parts.iter().filter_map(|part| match part {
            TemporalPart::Atom { predicate, .. } => Some(*predicate),
            _ => None,
        })
    }

    /// Whether it holds of the endless run in which position `last` is followed by `again`.
    /// `meets` says whether a predicate holds at a position.
    pub fn holds_on_lasso(
        &self,
        last: usize,
        again: usize,
        mut meets: impl FnMut(Predicate, usize) -> bool,
    ) -> bool {
        let next = |position: usize| if position == last { again } else { position + 1 };
        let mut truths = Vec::<Vec<bool>>::new();
        for part in &self.parts {
            let mut own = vec![matches!(part, TemporalPart::Release(..)); last + 1];
            // The first pass settles the loop's first position, and the second all the others.
            for position in (again..=last).rev().chain((0..=last).rev()) {
                let holds = |operand: &usize| truths[*operand][position];
                own[position] = match part {
                    TemporalPart::Atom { at_start, .. } if position == 0 => meets(*at_start, 0),
                    TemporalPart::Atom { predicate, .. } => meets(*predicate, position),
                    TemporalPart::All(operands) => operands.iter().all(holds),
                    TemporalPart::Any(operands) => operands.iter().any(holds),
                    TemporalPart::Next(operand) => truths[*operand][next(position)],
                    TemporalPart::Until(a, b) => holds(b) || holds(a) && own[next(position)],
                    TemporalPart::Release(a, b) => holds(b) && (holds(a) || own[next(position)]),
                };
            }
            truths.push(own);
        }
        truths.last().is_some_and(|whole| whole[0])
    }
}
