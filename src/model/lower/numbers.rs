//! Exact arithmetic on whole numbers and decimals.

use super::{Lowering, Result, Value, type_error};
use crate::model::{Bounds, Fix, Op, Term, Type, read_decimal};
use crate::spec::Span;
use crate::syntax::{Expr, Form, Function, Operator};

/// With more places than this, 1 would be past the limit on size.
const MOST_PLACES: u32 = 18;

#[derive(Clone, Copy, Debug)]
pub struct Number {
    /// Counts units of the last place.
    pub term: Term,
    /// As the language defines them. The term's own may be tighter, but which specifications are
    /// accepted must not depend on how well terms simplify.
    pub bounds: Bounds,
    pub places: u32,
}

impl Lowering<'_> {
    pub fn range(&mut self, low: &Expr, high: &Expr) -> Result<Type> {
        let span = low.span.to(high.span);
        let [low, high] = [low, high].map(|end| self.one_state(end, "a constant", Self::number));
        let (low, high) = (low?, high?);
        let places = low.places.max(high.places);
        let (low, high) = (self.fit(low, places, span)?, self.fit(high, places, span)?);
        let bounds = Bounds::new(self.terms().bounds(low).low, self.terms().bounds(high).high);
        if bounds.low > bounds.high {
            return Err(type_error(span, "this range is empty: it starts above its end").into());
        }
        Ok(Type::Number { bounds, places })
    }

    pub(super) fn arithmetic(&mut self, expr: &Expr) -> Result<Value> {
        let (operands, span) = (&expr.operands, expr.span);
        if let Some(elapsed) = self.time_passed(expr)? {
            return Ok(elapsed);
        }
        let number = match (&expr.form, expr.operator()) {
            (Form::Number, _) => match read_decimal(span.of(self.text)) {
                Some((value, places)) => self.literal(value, places, span)?,
                None => return Err(too_large(span)),
            },
            (Form::Negate | Form::Call(Function::Abs), _) => {
                let operand = self.number(&operands[0])?;
                let op = if expr.form == Form::Negate { Op::Negate } else { Op::Abs };
                self.operate(op, &[operand], operand.places, span)?
            }
            (Form::Call(Function::Min), _) => self.minimum(expr)?,
            (Form::Call(Function::Max), _) => {
                let pair = [self.number(&operands[0])?, self.number(&operands[1])?];
                self.aligned(Op::Max, None, &pair, span)?
            }
            (Form::Call(_), _) => self.round(expr)?,
            (Form::Infix(operators), Some(Operator::Plus | Operator::Minus)) => {
                self.sum(operands, operators)?
            }
            (_, Some(Operator::Times)) => {
                let pair = [self.number(&operands[0])?, self.number(&operands[1])?];
                self.operate(Op::Multiply, &pair, pair[0].places + pair[1].places, span)?
            }
            (_, operator) => self.division(expr, operator == Some(Operator::Divide))?,
        };
        Ok(Value::Number(number))
    }

    pub(super) fn number(&mut self, expr: &Expr) -> Result<Number> {
        match self.value(expr)? {
            Value::Number(number) => Ok(number),
            found => Err(self.mismatch(expr, &found, "a number")),
        }
    }

    pub(super) fn whole(&self, expr: &Expr, value: &Value) -> Result<Number> {
        match value {
            Value::Number(number) if number.places == 0 => Ok(*number),
            Value::Number(_) => {
                let text = expr.span.of(self.text);
                let message =
                    format!("`{text}` has decimal places, but a whole number is needed here");
                Err(type_error(expr.span, message).hint(format!("write `round({text})`")).into())
            }
            found => Err(self.mismatch(expr, found, "a whole number")),
        }
    }

    /// The term for `number` with exactly `places` places.
    pub(super) fn fit(&mut self, number: Number, places: u32, span: Span) -> Result<Term> {
        if number.places <= places {
            return Ok(self.scaled(number, places, span)?.term);
        }
        let text = span.of(self.text);
        let rounded =
            if places == 0 { format!("round({text})") } else { format!("round({text}, {places})") };
        let message =
            format!("`{text}` has more decimal places than its variable, which has {places}");
        Err(type_error(span, message)
            .hint(format!("write `{rounded}`"))
            .fix(Fix::Replace(rounded))
            .into())
    }

    /// Applies `op` to numbers brought to the same places, after a condition if there is one.
    pub(super) fn aligned(
        &mut self,
        op: Op,
        condition: Option<Term>,
        numbers: &[Number],
        span: Span,
    ) -> Result<Number> {
        let places = numbers.iter().map(|number| number.places).max().unwrap_or(0);
        let condition = condition.map(|term| Ok(Number { term, bounds: Bounds::TRUTH, places }));
        let scaled = numbers.iter().map(|number| self.scaled(*number, places, span));
        let operands: Vec<_> = condition.into_iter().chain(scaled).collect::<Result<_>>()?;
        self.operate(op, &operands, places, span)
    }

    fn scaled(&mut self, number: Number, places: u32, span: Span) -> Result<Number> {
        if places == number.places {
            return Ok(number);
        }
        let factor = self.literal(10_i64.pow(places - number.places), 0, span)?;
        self.operate(Op::Multiply, &[number, factor], places, span)
    }

    fn literal(&mut self, value: i64, places: u32, span: Span) -> Result<Number> {
        let bounds = checked(Bounds::exactly(value), places, span)?;
        Ok(Number { term: self.terms().constant(value), bounds, places })
    }

    fn operate(&mut self, op: Op, operands: &[Number], places: u32, span: Span) -> Result<Number> {
        let ranges: Vec<_> = operands.iter().map(|operand| operand.bounds).collect();
        let bounds = checked(Bounds::of(op, &ranges), places, span)?;
        Ok(Number {
            term: self.terms().make(op, operands.iter().map(|it| it.term)),
            bounds,
            places,
        })
    }

    fn sum(&mut self, operands: &[Expr], operators: &[(Operator, Span)]) -> Result<Number> {
        let span = operands[0].span.to(operands[operands.len() - 1].span);
        let mut parts = vec![self.number(&operands[0])?];
        for (operand, (operator, _)) in operands[1..].iter().zip(operators) {
            let part = self.number(operand)?;
            let is_minus = *operator == Operator::Minus;
            parts.push(if is_minus {
                self.operate(Op::Negate, &[part], part.places, span)?
            } else {
                part
            });
        }
        self.aligned(Op::Add, None, &parts, span)
    }

    fn minimum(&mut self, expr: &Expr) -> Result<Number> {
        let [first, second] = [&expr.operands[0], &expr.operands[1]];
        let ((time, _), (cap, value)) = match (self.value(first)?, self.value(second)?) {
            (Value::Number(a), Value::Number(b)) => {
                return self.aligned(Op::Min, None, &[a, b], expr.span);
            }
            (Value::Time(time, clock), value) => ((time, clock), (second, value)),
            (value, Value::Time(time, clock)) => ((time, clock), (first, value)),
            (Value::Number(_), found) => return Err(self.mismatch(second, &found, "a number")),
            (found, _) => return Err(self.mismatch(first, &found, "a number")),
        };
        let pair =
            [Number { term: time, bounds: Bounds::CLOCK, places: 0 }, self.whole(cap, &value)?];
        self.operate(Op::Min, &pair, 0, expr.span)
    }

    fn round(&mut self, expr: &Expr) -> Result<Number> {
        let number = self.number(&expr.operands[0])?;
        let places = match expr.operands.get(1) {
            None => 0,
            Some(argument) => match self.number(argument)? {
                Number { bounds, places: 0, .. } if bounds.count() == 1 && bounds.low >= 0 => {
                    bounds.low
                }
                _ => {
                    let message =
                        "the places of `round` must be a constant whole number, 0 or more";
                    return Err(type_error(argument.span, message).into());
                }
            },
        };
        let places = places.min(number.places.into()) as u32;
        let unit = self.literal(10_i64.pow(number.places - places), 0, expr.span)?;
        self.operate(Op::Round, &[number, unit], places, expr.span)
    }

    fn division(&mut self, expr: &Expr, is_quotient: bool) -> Result<Number> {
        let [dividend, divisor] = [&expr.operands[0], &expr.operands[1]]
            .map(|operand| self.value(operand).and_then(|value| self.whole(operand, &value)));
        let pair = [dividend?, divisor?];
        if pair[1].bounds.contains(0) {
            let span = expr.operands[1].span;
            let text = span.of(self.text);
            let safe = format!("max({text}, 1)");
            let problem = type_error(span, format!("the divisor `{text}` may be 0"));
            return Err(problem.hint(format!("write `{safe}`")).fix(Fix::Replace(safe)).into());
        }
        self.operate(if is_quotient { Op::Divide } else { Op::Modulo }, &pair, 0, expr.span)
    }
}

fn checked(bounds: Bounds, places: u32, span: Span) -> Result<Bounds> {
    if places > MOST_PLACES {
        return Err(
            type_error(span, format!("this has more than {MOST_PLACES} decimal places")).into()
        );
    }
    if bounds.reaches_limit() { Err(too_large(span)) } else { Ok(bounds) }
}

fn too_large(span: Span) -> super::Error {
    type_error(span, "this can reach 2^62, counted in its last decimal place, which is too large")
        .into()
}
