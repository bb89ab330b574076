//! Making terms. The rules here are what lets a step with one moving input collapse to its cone.

use smallvec::SmallVec;

use super::evaluate::apply;
use super::{Bounds, Domain, Op, Operands, Sort, Term, Terms};

impl Terms {
    pub fn make(&mut self, op: Op, operands: impl IntoIterator<Item = Term>) -> Term {
        let mut operands: Operands = operands.into_iter().collect();
        debug_assert!(self.is_well_sorted(op, &operands), "{op:?} is given the wrong sort");
        let sort = match op {
            Op::Not | Op::And | Op::Or | Op::Equal | Op::AtMost => Sort::Truth,
            Op::If => self.sort(operands[1]),
            Op::Narrow(_) => self.sort(operands[0]),
            _ => Sort::Number,
        };
        let simpler = match op {
            Op::And => self.junction(&mut operands, Term::TRUE, Term::FALSE),
            Op::Or => self.junction(&mut operands, Term::FALSE, Term::TRUE),
            Op::Add => self.sum(&mut operands),
            Op::If => self.branch(operands[0], operands[1], operands[2]),
            _ => match self.folded(op, &operands) {
                Some(value) => Some(self.literal(sort, value)),
                None if op == Op::Equal => self.equation(&mut operands),
                None if op == Op::AtMost => self.ordering(operands[0], operands[1]),
                None => self.shortcut(op, &operands),
            },
        };
        if let Some(term) = simpler {
            return term;
        }
        let ranges: SmallVec<[Bounds; 4]> = operands.iter().map(|it| self.bounds(*it)).collect();
        match Bounds::of(op, &ranges) {
            bounds if bounds.low == bounds.high => self.literal(sort, bounds.low),
            bounds => self.intern(op, operands, Domain { sort, bounds }),
        }
    }

    fn is_well_sorted(&self, op: Op, operands: &[Term]) -> bool {
        let all = |sort, operands: &[Term]| operands.iter().all(|it| self.sort(*it) == sort);
        match op {
            Op::Not | Op::And | Op::Or => all(Sort::Truth, operands),
            Op::If => {
                all(Sort::Truth, &operands[..1]) && all(self.sort(operands[1]), &operands[2..])
            }
            Op::Equal | Op::Narrow(_) => all(self.sort(operands[0]), operands),
            _ => all(Sort::Number, operands),
        }
    }

    fn folded(&self, op: Op, operands: &[Term]) -> Option<i64> {
        let first = self.as_constant(operands[0])?;
        let second = operands.get(1).map_or(Some(0), |second| self.as_constant(*second))?;
        Some(apply(op, first, second))
    }

    fn junction(&self, operands: &mut Operands, neutral: Term, decisive: Term) -> Option<Term> {
        operands.retain(|operand| *operand != neutral);
        operands.sort_unstable();
        operands.dedup();
        let contradicts = |operand: &Term| {
            self.op(*operand) == Op::Not
                && operands.binary_search(&self.operands(*operand)[0]).is_ok()
        };
        match operands[..] {
            [] => Some(neutral),
            [only] => Some(only),
            _ if operands[0] == decisive || operands.iter().any(contradicts) => Some(decisive),
            _ => None,
        }
    }

    fn sum(&mut self, operands: &mut Operands) -> Option<Term> {
        let constants = operands.iter().filter_map(|operand| self.as_constant(*operand));
        let constant: i128 = constants.map(i128::from).sum();
        // Only the whole sum is known to be within the limit. Its constants alone need not be.
        if constant.abs() >= i128::from(Bounds::LIMIT) {
            return None;
        }
        operands.retain(|operand| self.as_constant(*operand).is_none());
        if let [a, b] = operands[..]
            && (self.is_applied(Op::Negate, a, b) || self.is_applied(Op::Negate, b, a))
        {
            operands.clear();
        }
        if constant != 0 || operands.is_empty() {
            operands.push(self.constant(constant as i64));
        }
        if let [only] = operands[..] { Some(only) } else { None }
    }

    fn branch(&mut self, condition: Term, then: Term, otherwise: Term) -> Option<Term> {
        Some(match (condition, then, otherwise) {
            (Term::TRUE, ..) => then,
            (Term::FALSE, ..) => otherwise,
            _ if then == otherwise => then,
            _ if self.op(condition) == Op::Not => {
                self.choose(self.operands(condition)[0], otherwise, then)
            }
            (_, Term::TRUE, _) => self.or([condition, otherwise]),
            (_, Term::FALSE, _) => self.and_not(otherwise, condition),
            (_, _, Term::TRUE) => self.implies(condition, then),
            (_, _, Term::FALSE) => self.and([condition, then]),
            _ => return None,
        })
    }

    fn equation(&mut self, operands: &mut Operands) -> Option<Term> {
        // A constant goes last, and otherwise the older term first.
        operands.sort_by_key(|operand| (self.as_constant(*operand).is_some(), *operand));
        let (first, second) = (operands[0], operands[1]);
        let (a, b) = (self.bounds(first), self.bounds(second));
        Some(match second {
            _ if first == second => Term::TRUE,
            _ if a.high < b.low || b.high < a.low => Term::FALSE,
            Term::TRUE => first,
            Term::FALSE => self.not(first),
            _ if self.is_applied(Op::Not, first, second) => Term::FALSE,
            _ if self.is_applied(Op::Not, second, first) => Term::FALSE,
            _ if self.domain(first) == Domain::number(Bounds::BIT) => {
                return self.equation_of_bits(first, second);
            }
            _ => return None,
        })
    }

    /// A number with two values, such as a switch, is only ever asked whether it is 1. The rules
    /// for truth values then work for it too.
    fn equation_of_bits(&mut self, bit: Term, other: Term) -> Option<Term> {
        match (other, self.op(bit), self.operands(bit)) {
            (Term::ZERO, ..) => Some(self.unequal(bit, Term::ONE)),
            (Term::ONE, Op::If, &[condition, a, b])
                if self.as_constant(a).or(self.as_constant(b)).is_some() =>
            {
                let (a, b) = (self.is(a, 1), self.is(b, 1));
                Some(self.choose(condition, a, b))
            }
            _ if self.bounds(other) == Bounds::BIT => {
                let (a, b) = (self.is(bit, 1), self.is(other, 1));
                Some(self.equal(a, b))
            }
            _ => None,
        }
    }

    fn ordering(&mut self, first: Term, second: Term) -> Option<Term> {
        let (a, b) = (self.bounds(first), self.bounds(second));
        let decided = |a: Bounds| match a {
            _ if a.high <= b.low => Some(Term::TRUE),
            _ if a.low > b.high => Some(Term::FALSE),
            _ => None,
        };
        match (self.op(first), self.operands(first)) {
            _ if first == second => Some(Term::TRUE),
            _ if decided(a).is_some() => decided(a),
            // One form for each threshold, so that `x < 5` and `x >= 5` are seen to be opposites.
            (Op::Constant(least), _) => {
                let below = self.constant(least - 1);
                Some(self.less(below, second))
            }
            (Op::Abs, &[signed]) if b.count() == 1 => {
                Some(self.within(signed, Bounds::new(-b.low, b.low)))
            }
            (Op::If, &[condition, then, otherwise]) => {
                let (then, otherwise) =
                    (decided(self.bounds(then))?, decided(self.bounds(otherwise))?);
                Some(self.choose(condition, then, otherwise))
            }
            _ => None,
        }
    }

    fn shortcut(&self, op: Op, operands: &[Term]) -> Option<Term> {
        let (first, second) = (operands[0], operands[operands.len() - 1]);
        let (a, b) = (self.bounds(first), self.bounds(second));
        Some(match op {
            Op::Not | Op::Negate if self.op(first) == op => self.operands(first)[0],
            Op::Min | Op::Max if first == second => first,
            Op::Min if a.high <= b.low => first,
            Op::Min if b.high <= a.low => second,
            Op::Max if a.high <= b.low => second,
            Op::Max if b.high <= a.low => first,
            Op::Abs if a.low >= 0 => first,
            Op::Multiply | Op::Divide | Op::Round if second == Term::ONE => first,
            Op::Multiply if first == Term::ONE => second,
            Op::Narrow(known) if known.covers(a) => first,
            _ => return None,
        })
    }

    /// Whether `term` is `op` applied to `operand`.
    fn is_applied(&self, op: Op, term: Term, operand: Term) -> bool {
        self.op(term) == op && self.operands(term)[0] == operand
    }
}
