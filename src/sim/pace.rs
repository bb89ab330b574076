//! Breaks a move that is too large for one step into steps that are allowed.

use super::{Input, Interpreter, Move, Refusal};
use crate::model::{Model, Op, Predicate, Term, VariableId};

/// Bounds the work of finding an amount of time that an assumption with arithmetic on it allows.
const MOST_AMOUNTS_TRIED: i64 = 1 << 16;

impl Interpreter {
    /// Attempts the largest step of time that is allowed, up to `amount`, and says how large it
    /// is. The choices apply only if it is the whole amount.
    pub fn attempt_waiting(
        &mut self,
        amount: i64,
        choices: &[(VariableId, i64)],
    ) -> Result<i64, Refusal> {
        self.discard();
        let most = self.time_to_deadline().map_or(amount, |deadline| deadline.min(amount));
        let choices = if most == amount { choices } else { &[] };
        let refusal = match self.attempt(Input::Wait(most), choices) {
            Ok(()) => return Ok(most),
            Err(refusal @ Refusal::Assumption(_)) => refusal,
            Err(refusal) => return Err(refusal),
        };
        let mut smaller = self.turning_points(most).into_iter();
        smaller.find(|part| self.attempt(Input::Wait(*part), &[]).is_ok()).ok_or(refusal)
    }

    /// Attempts as much of `wanted` as is allowed in one step, and gives what is left of it.
    /// `stride` remembers how far a number last moved, which is usually how far it can again.
    pub fn attempt_part(
        &mut self,
        wanted: &Move,
        stride: &mut i64,
    ) -> Result<Option<Input>, Refusal> {
        let (id, target) = match wanted.input {
            Input::Wait(amount) => {
                let passed = self.attempt_waiting(amount, &wanted.choices)?;
                return Ok((passed < amount).then(|| Input::Wait(amount - passed)));
            }
            Input::Set(id, target) => (id, target),
        };
        let from = self.values()[id.index()];
        let (distance, sign) = ((target - from).abs(), (target - from).signum());
        let moves_by =
            |it: &mut Self, size: i64| it.attempt(Input::Set(id, from + sign * size), &[]).is_ok();
        if (1..distance).contains(stride) && moves_by(self, *stride) {
            return Ok(Some(wanted.input));
        }
        let refusal = match self.attempt(wanted.input, &wanted.choices) {
            Err(refusal @ Refusal::Assumption(_)) if self.machine()[id].value_type.is_number() => {
                refusal
            }
            result => return result.map(|()| None),
        };
        let (mut allowed, mut refused) = (0, distance);
        while refused - allowed > 1 {
            let size = allowed + (refused - allowed) / 2;
            if moves_by(self, size) {
                allowed = size;
            } else {
                refused = size;
            }
        }
        *stride = allowed;
        if allowed > 0 && moves_by(self, allowed) { Ok(Some(wanted.input)) } else { Err(refusal) }
    }

    /// The amounts below `most`, largest first, next to which an assumption can change its mind.
    /// The largest allowed amount is among them, even if the allowed ones do not form a range.
    fn turning_points(&mut self, most: i64) -> Vec<i64> {
        self.discard();
        let machine = self.machine().clone();
        let (terms, mut points) = (&machine.terms, vec![most - 1, 1]);
        for &test in &machine.runtime.schedule.time_tests {
            let Some((time, bound)) = machine.program.time_test(terms, test) else { continue };
            let start = terms.op(time).variable().map_or(0, |clock| self.values()[clock.index()]);
            let bounds = terms.bounds(bound);
            let edges = [self.value(Predicate::step(bound)), bounds.low, bounds.high];
            let edges = edges.map(|edge| edge - start);
            points.extend(edges.iter().flat_map(|edge| edge - 1..=edge + 1));
            if terms.op(test) == Op::Min {
                // Below its cap a minimum can feed any arithmetic, so every amount matters.
                let top = (bounds.high - start).min(most);
                points.extend((top - MOST_AMOUNTS_TRIED).max(1)..top);
            }
        }
        points.retain(|point| (1..most).contains(point));
        points.sort_unstable_by(|a, b| b.cmp(a));
        points.dedup();
        points
    }
}

/// The terms that look at an amount of time, among those that the assumptions rest on.
pub(super) fn time_tests(model: &Model) -> Vec<Term> {
    let roots = model.constraints().map(|assumption| assumption.predicate.term);
    let mut tests = model.influence(roots).terms;
    tests.retain(|term| model.program.time_test(&model.terms, *term).is_some());
    tests
}
