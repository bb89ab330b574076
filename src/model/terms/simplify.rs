//! Making terms. The rules here are what lets a step with one moving input collapse to its cone.

use smallvec::SmallVec;

use super::evaluate::apply;
use super::{Bounds, Op, Operands, Term, Terms};

impl Terms {
    pub fn make(&mut self, op: Op, operands: impl IntoIterator<Item = Term>) -> Term {
        let mut operands: Operands = operands.into_iter().collect();
        let simpler = match op {
            Op::And => self.junction(&mut operands, Term::TRUE, Term::FALSE),
            Op::Or => self.junction(&mut operands, Term::FALSE, Term::TRUE),
            Op::Add => self.sum(&mut operands),
            Op::If => self.branch(operands[0], operands[1], operands[2]),
            Op::Reached(_) => None,
            _ => self.folded(op, &operands).or_else(|| self.shortcut(op, &mut operands)),
        };
        if let Some(term) = simpler {
            return term;
        }
        let ranges: SmallVec<[Bounds; 4]> = operands.iter().map(|it| self.bounds(*it)).collect();
        match Bounds::of(op, &ranges) {
            bounds if bounds.low == bounds.high => self.constant(bounds.low),
            bounds => self.intern(op, operands, bounds),
        }
    }

    fn folded(&mut self, op: Op, operands: &[Term]) -> Option<Term> {
        let first = self.as_constant(operands[0])?;
        let second = operands.get(1).map_or(Some(0), |second| self.as_constant(*second))?;
        Some(self.constant(apply(op, first, second)))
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
            _ => (operands[0] == decisive || operands.iter().any(contradicts)).then_some(decisive),
        }
    }

    fn sum(&mut self, operands: &mut Operands) -> Option<Term> {
        let constants = operands.iter().filter_map(|operand| self.as_constant(*operand));
        let constant = constants.fold(0, i64::wrapping_add);
        operands.retain(|operand| self.as_constant(*operand).is_none());
        if let [a, b] = operands[..]
            && [(a, b), (b, a)]
                .iter()
                .any(|&(x, y)| self.op(x) == Op::Negate && self.operands(x)[0] == y)
        {
            operands.clear();
        }
        if constant != 0 || operands.is_empty() {
            operands.push(self.constant(constant));
        }
        (operands.len() == 1).then(|| operands[0])
    }

    fn branch(&mut self, condition: Term, then: Term, otherwise: Term) -> Option<Term> {
        let is_truth = |term| Bounds::TRUTH.covers(self.bounds(term));
        Some(match (condition, then, otherwise) {
            (Term::TRUE, ..) => then,
            (Term::FALSE, ..) => otherwise,
            _ if then == otherwise => then,
            _ if self.op(condition) == Op::Not => {
                self.choose(self.operands(condition)[0], otherwise, then)
            }
            _ if !is_truth(then) || !is_truth(otherwise) => return None,
            (_, Term::TRUE, _) => self.or([condition, otherwise]),
            (_, Term::FALSE, _) => self.and_not(otherwise, condition),
            (_, _, Term::TRUE) => self.implies(condition, then),
            (_, _, Term::FALSE) => self.and([condition, then]),
            _ => return None,
        })
    }

    fn shortcut(&mut self, op: Op, operands: &mut Operands) -> Option<Term> {
        if op == Op::Equal {
            // A constant goes last, and otherwise the older term first.
            operands.sort_by_key(|operand| (self.as_constant(*operand).is_some(), *operand));
        }
        let (first, second) = (operands[0], operands[operands.len() - 1]);
        let (a, b) = (self.bounds(first), self.bounds(second));
        Some(match op {
            Op::Not | Op::Negate if self.op(first) == op => self.operands(first)[0],
            Op::Equal | Op::AtMost if first == second => Term::TRUE,
            Op::Equal if a.high < b.low || b.high < a.low => Term::FALSE,
            Op::Equal if a == Bounds::TRUTH && second == Term::TRUE => first,
            Op::Equal if a == Bounds::TRUTH && second == Term::FALSE => self.not(first),
            Op::Equal if self.op(first) == Op::Not && self.operands(first)[0] == second => {
                Term::FALSE
            }
            Op::Equal if self.op(second) == Op::Not && self.operands(second)[0] == first => {
                Term::FALSE
            }
            Op::AtMost if a.high <= b.low => Term::TRUE,
            Op::AtMost if a.low > b.high => Term::FALSE,
            // One form for each threshold, so that `x < 5` and `x >= 5` are seen to be opposites.
            Op::AtMost if self.as_constant(first).is_some() => {
                let below = self.constant(a.low - 1);
                self.less(below, second)
            }
            Op::AtMost if self.op(first) == Op::Abs && b.count() == 1 => {
                self.within(self.operands(first)[0], Bounds::new(-b.low, b.low))
            }
            Op::Min | Op::Max if first == second => first,
            Op::Min if a.high <= b.low => first,
            Op::Min if b.high <= a.low => second,
            Op::Max if a.high <= b.low => second,
            Op::Max if b.high <= a.low => first,
            Op::Abs if a.low >= 0 => first,
            Op::Multiply | Op::Divide | Op::Round if second == Term::TRUE => first,
            Op::Multiply if first == Term::TRUE => second,
            Op::Narrow(known) if known.covers(a) => first,
            _ => return None,
        })
    }
}
