//! The bounds and decimal places of exact arithmetic.

use super::{Checker, Error, Result, one_state, type_error};
use crate::model::lower::quotient_places;
use crate::model::tree::{Form, NodeType, Number, Tree};
use crate::model::{Bounds, Fix, Op, read_decimal, spell_decimal};
use crate::spec::Span;
use crate::syntax::{self, Expr, Function, Operator, TimeUnit};

/// With more places than this, 1 would be past the limit on size.
const MOST_PLACES: u32 = 18;

impl Checker<'_> {
    /// The ends of a range, and the places that it has.
    pub fn range(&mut self, low: &Expr, high: &Expr) -> Result<([Tree; 2], u32)> {
        let ((low, a), (high, b)) = (self.number(low)?, self.number(high)?);
        let places = either(a, b, low.span.to(high.span))?.places;
        Ok(([one_state(low, "a constant")?, one_state(high, "a constant")?], places))
    }

    pub(super) fn literal(&self, digits: &str, unit: Option<TimeUnit>, span: Span) -> Result<Tree> {
        let read = match digits.get(..2) {
            Some("0x" | "0X") => i64::from_str_radix(&digits[2..], 16).ok().map(|value| (value, 0)),
            _ => read_decimal(digits),
        };
        let (mut value, places) = read.ok_or_else(|| too_large(span))?;
        let mut number = checked(Bounds::exactly(value), places, span)?;
        if let Some(unit) = unit {
            value = self.in_time_units(value, places, unit, span)?;
            number = checked(Bounds::exactly(value), 0, span)?;
        }
        Ok(Tree::new(Form::Number(value), [], NodeType::Number(number), span))
    }

    pub(super) fn negation(&mut self, expr: &Expr) -> Result<Tree> {
        let (operand, number) = self.number(&expr.operands[0])?;
        Ok(Tree::new(Form::Negate, [operand], NodeType::Number(negated(number)), expr.span))
    }

    pub(super) fn call(&mut self, expr: &Expr, function: Function) -> Result<Tree> {
        if function == Function::Round {
            return self.rounding(expr);
        }
        let arguments = expr.operands.iter().map(|argument| self.any(argument));
        let (arguments, span) = (arguments.collect::<Result<Vec<_>>>()?, expr.span);
        let number = match function {
            Function::Min | Function::Max => return self.extreme(function, &arguments, span, span),
            _ => aligned(Op::Abs, &self.numbers(&arguments)?, span)?,
        };
        Ok(Tree::new(Form::Call(function), arguments, NodeType::Number(number), span))
    }

    /// The `min` or `max` of the call at `call`, as a balanced tree of pairs that stands at `span`.
    fn extreme(
        &self,
        function: Function,
        arguments: &[Tree],
        call: Span,
        span: Span,
    ) -> Result<Tree> {
        if let [only] = arguments {
            return Ok(only.clone());
        }
        let (first, second) = arguments.split_at(arguments.len() / 2);
        let part = |half| self.extreme(function, half, call, Span::default());
        let pair = [part(first)?, part(second)?];
        let number = match function {
            Function::Min => self.minimum(&pair, call)?,
            _ => aligned(Op::Max, &self.numbers(&pair)?, call)?,
        };
        Ok(Tree::new(Form::Call(function), pair, NodeType::Number(number), span))
    }

    fn rounding(&mut self, call: &Expr) -> Result<Tree> {
        let mut places = 0;
        let mut arguments = Vec::new();
        if let Some(expr) = call.operands.get(1) {
            let (tree, number) = self.number(expr)?;
            if number.places > 0 || number.bounds.count() > 1 || number.bounds.low < 0 {
                let message = "the places of `round` must be a constant whole number, 0 or more";
                return Err(type_error(tree.span, message).into());
            }
            places = number.bounds.low.min(i64::from(MOST_PLACES) + 1) as u32;
            arguments.push(tree);
        }
        let (value, number) = match call.operands[0].without_brackets() {
            quotient if quotient.operator() == Some(Operator::Divide) => {
                self.quotient(quotient, places)?
            }
            _ => self.number(&call.operands[0])?,
        };
        let places = places.min(number.places);
        let unit = Bounds::exactly(10_i64.pow(number.places - places));
        let number = checked(Bounds::of(Op::Round, &[number.bounds, unit]), places, call.span)?;
        arguments.insert(0, value);
        Ok(Tree::new(Form::Call(Function::Round), arguments, NodeType::Number(number), call.span))
    }

    /// `a / b` as the argument of `round`. If either has decimal places, it is the exact quotient
    /// rounded to `places`; whole numbers are divided as they are anywhere else.
    fn quotient(&mut self, expr: &Expr, places: u32) -> Result<(Tree, Number)> {
        let syntax::Form::Infix(operators) = &expr.form else { return Err(None) };
        let ((left, a), (right, b)) =
            (self.number(&expr.operands[0])?, self.number(&expr.operands[1])?);
        let (sides, span) = ([left, right], expr.span);
        let number = if a.places == 0 && b.places == 0 {
            self.division(Op::Divide, &sides, &[a, b], span)?
        } else {
            self.check_divisor(&sides[1], b)?;
            checked(Bounds::BIT, places, span)?;
            let [above, below] = quotient_places(a.places, b.places, places);
            checked(Bounds::BIT, above.max(below), span)?;
            let (a, b) = (scaled(a, above, span)?.bounds, scaled(b, below, span)?.bounds);
            // Working it out takes twice the dividend, and the divisor on top.
            for size in [a, b] {
                checked(Bounds::of(Op::Add, &[size, size, size, size]), 0, span)?;
            }
            checked(rounded_quotient(a, b), places, span)?
        };
        Ok((
            Tree::new(Form::Infix(operators[..].into()), sides, NodeType::Number(number), span),
            number,
        ))
    }

    /// The operands of a sum, product, quotient or remainder, and the type of the result.
    pub(super) fn arithmetic(
        &mut self,
        expr: &Expr,
        operators: &[(Operator, Span)],
    ) -> Result<(Vec<Tree>, Number)> {
        let operands = expr.operands.iter().map(|operand| self.any(operand));
        let (operands, span) = (operands.collect::<Result<Vec<_>>>()?, expr.span);
        let mut numbers = self.numbers(&operands)?;
        let number = match operators[0].0 {
            Operator::Times => {
                let bounds = Bounds::of(Op::Multiply, &[numbers[0].bounds, numbers[1].bounds]);
                checked(bounds, numbers[0].places + numbers[1].places, span)?
            }
            Operator::Divide => self.division(Op::Divide, &operands, &numbers, span)?,
            Operator::Modulo => self.division(Op::Modulo, &operands, &numbers, span)?,
            _ => {
                for (number, (operator, _)) in numbers[1..].iter_mut().zip(operators) {
                    if *operator == Operator::Minus {
                        *number = negated(*number);
                    }
                }
                sum(&numbers, span)?
            }
        };
        Ok((operands, number))
    }

    pub(super) fn whole(&self, tree: &Tree) -> Result<Number> {
        match tree.node_type {
            NodeType::Number(number) if number.places == 0 => Ok(number),
            NodeType::Number(_) => {
                Err(self.not_whole(tree, format!("write `round({})`", self.quote(tree))))
            }
            _ => Err(self.mismatch(tree, "a whole number")),
        }
    }

    /// Checks that `number` can be given exactly `places` places.
    pub(super) fn check_fits(&self, tree: &Tree, number: Number, places: u32) -> Result<()> {
        let span = tree.span;
        if number.places <= places {
            return scaled(number, places, span).map(drop);
        }
        let text = self.quote(tree);
        let rounded =
            if places == 0 { format!("round({text})") } else { format!("round({text}, {places})") };
        let message =
            format!("`{text}` has more decimal places than its variable, which has {places}");
        let problem = type_error(span, message).hint(format!("write `{rounded}`"));
        Err(problem.fix(Fix::Replace(rounded)).into())
    }

    fn number(&mut self, expr: &Expr) -> Result<(Tree, Number)> {
        let tree = self.any(expr)?;
        let number = self.number_of(&tree)?;
        Ok((tree, number))
    }

    fn number_of(&self, tree: &Tree) -> Result<Number> {
        match tree.node_type {
            NodeType::Number(number) => Ok(number),
            _ => Err(self.mismatch(tree, "a number")),
        }
    }

    pub(super) fn numbers(&self, trees: &[Tree]) -> Result<Vec<Number>> {
        trees.iter().map(|tree| self.number_of(tree)).collect()
    }

    fn not_whole(&self, tree: &Tree, hint: String) -> Error {
        let message =
            format!("`{}` has decimal places, but a whole number is needed here", self.quote(tree));
        type_error(tree.span, message).hint(hint).into()
    }

    fn minimum(&self, arguments: &[Tree], span: Span) -> Result<Number> {
        let Some(time) = arguments.iter().position(|it| it.node_type == NodeType::Time) else {
            return aligned(Op::Min, &self.numbers(arguments)?, span);
        };
        let cap = &arguments[1 - time];
        self.check_time_bound(cap)?;
        checked(Bounds::of(Op::Min, &[Bounds::CLOCK, self.whole(cap)?.bounds]), 0, span)
    }

    fn division(&self, op: Op, sides: &[Tree], numbers: &[Number], span: Span) -> Result<Number> {
        if let Some(decimal) = sides.iter().find(|side| side.places() > Some(0)) {
            return Err(self.not_whole(decimal, self.exact_division(op, sides, numbers)));
        }
        self.check_divisor(&sides[1], numbers[1])?;
        checked(Bounds::of(op, &[numbers[0].bounds, numbers[1].bounds]), 0, span)
    }

    fn check_divisor(&self, divisor: &Tree, number: Number) -> Result<()> {
        if !number.bounds.contains(0) {
            return Ok(());
        }
        let text = self.quote(divisor);
        let safe = format!("max({text}, {})", spell_decimal(1, number.places));
        let problem = type_error(divisor.span, format!("the divisor `{text}` may be 0"));
        Err(problem.hint(format!("write `{safe}`")).fix(Fix::Replace(safe)).into())
    }

    /// How to divide decimals, and lose no place of either side.
    fn exact_division(&self, op: Op, sides: &[Tree], numbers: &[Number]) -> String {
        let places = numbers[0].places.max(numbers[1].places);
        let [a, b] = [&sides[0], &sides[1]].map(|side| self.quote(side));
        if op == Op::Divide {
            return format!("say how many places to keep, as in `round({a} / {b}, {places})`");
        }
        let (unit, factor) = (spell_decimal(1, places), 10_i64.pow(places));
        format!(
            "count in units of {unit}: `(round({a} * {factor}) MOD round({b} * {factor})) * {unit}`"
        )
    }
}

/// The bounds of a quotient with halves rounded away from zero. The divisor has one sign.
fn rounded_quotient(dividend: Bounds, divisor: Bounds) -> Bounds {
    if divisor.low > 0 {
        return Bounds::of(Op::Round, &[dividend, divisor]);
    }
    let [dividend, divisor] = [dividend, divisor].map(|side| Bounds::of(Op::Negate, &[side]));
    Bounds::of(Op::Round, &[dividend, divisor])
}

pub(super) fn sum(numbers: &[Number], span: Span) -> Result<Number> {
    aligned(Op::Add, numbers, span)
}

/// The type of a number that is one of these two.
pub(super) fn either(a: Number, b: Number, span: Span) -> Result<Number> {
    let places = a.places.max(b.places);
    let (a, b) = (scaled(a, places, span)?.bounds, scaled(b, places, span)?.bounds);
    Ok(Number { bounds: Bounds::new(a.low.min(b.low), a.high.max(b.high)), places })
}

pub(super) fn too_large(span: Span) -> Error {
    type_error(span, "this can reach 2^62, counted in its last decimal place, which is too large")
        .into()
}

/// The type of `op` on numbers that are brought to the same places.
fn aligned(op: Op, numbers: &[Number], span: Span) -> Result<Number> {
    let places = numbers.iter().map(|number| number.places).max().unwrap_or(0);
    let ranges = numbers.iter().map(|number| Ok(scaled(*number, places, span)?.bounds));
    checked(Bounds::of(op, &ranges.collect::<Result<Vec<_>>>()?), places, span)
}

fn scaled(number: Number, places: u32, span: Span) -> Result<Number> {
    if places == number.places {
        return Ok(number);
    }
    let factor = Bounds::exactly(10_i64.pow(places - number.places));
    checked(Bounds::of(Op::Multiply, &[number.bounds, factor]), places, span)
}

fn negated(number: Number) -> Number {
    Number { bounds: Bounds::of(Op::Negate, &[number.bounds]), ..number }
}

fn checked(bounds: Bounds, places: u32, span: Span) -> Result<Number> {
    if places > MOST_PLACES {
        let message = format!("this has more than {MOST_PLACES} decimal places");
        return Err(type_error(span, message).into());
    }
    if bounds.reaches_limit() { Err(too_large(span)) } else { Ok(Number { bounds, places }) }
}
