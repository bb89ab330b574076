//! The bounds and decimal places of exact arithmetic.

use super::{Checker, Error, Result, one_state, type_error};
use crate::model::tree::{Form, NodeType, Number, Tree};
use crate::model::{Bounds, Fix, Op, read_decimal};
use crate::spec::Span;
use crate::syntax::{Expr, Function, Operator};

/// With more places than this, 1 would be past the limit on size.
const MOST_PLACES: u32 = 18;

impl Checker<'_> {
    /// The ends of a range, and the places that it has.
    pub fn range(&mut self, low: &Expr, high: &Expr) -> Result<([Tree; 2], u32)> {
        let ((low, a), (high, b)) = (self.number(low)?, self.number(high)?);
        let places = either(a, b, low.span.to(high.span))?.places;
        Ok(([one_state(low, "a constant")?, one_state(high, "a constant")?], places))
    }

    pub(super) fn literal(&self, span: Span) -> Result<Tree> {
        let (value, places) = read_decimal(span.of(self.text)).ok_or_else(|| too_large(span))?;
        let number = checked(Bounds::exactly(value), places, span)?;
        Ok(Tree::new(Form::Number(value), [], NodeType::Number(number), span))
    }

    pub(super) fn negation(&mut self, expr: &Expr) -> Result<Tree> {
        let (operand, number) = self.number(&expr.operands[0])?;
        Ok(Tree::new(Form::Negate, [operand], NodeType::Number(negated(number)), expr.span))
    }

    pub(super) fn call(&mut self, expr: &Expr, function: Function) -> Result<Tree> {
        let arguments = expr.operands.iter().map(|argument| self.any(argument));
        let (arguments, span) = (arguments.collect::<Result<Vec<_>>>()?, expr.span);
        let number = match function {
            Function::Min => self.minimum(&arguments, span)?,
            Function::Max => aligned(Op::Max, &self.numbers(&arguments)?, span)?,
            Function::Round => self.rounded(&arguments, span)?,
            _ => aligned(Op::Abs, &self.numbers(&arguments)?, span)?,
        };
        Ok(Tree::new(Form::Call(function), arguments, NodeType::Number(number), span))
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
                aligned(Op::Add, &numbers, span)?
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
    pub(super) fn check_fits(&self, number: Number, places: u32, span: Span) -> Result<()> {
        if number.places <= places {
            return scaled(number, places, span).map(drop);
        }
        let text = span.of(self.text);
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

    fn numbers(&self, trees: &[Tree]) -> Result<Vec<Number>> {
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

    fn rounded(&self, arguments: &[Tree], span: Span) -> Result<Number> {
        let numbers = self.numbers(arguments)?;
        let places = match numbers.get(1) {
            None => 0,
            Some(Number { bounds, places: 0 }) if bounds.count() == 1 && bounds.low >= 0 => {
                bounds.low
            }
            Some(_) => {
                let message = "the places of `round` must be a constant whole number, 0 or more";
                return Err(type_error(arguments[1].span, message).into());
            }
        };
        let places = places.min(numbers[0].places.into()) as u32;
        let unit = Bounds::exactly(10_i64.pow(numbers[0].places - places));
        checked(Bounds::of(Op::Round, &[numbers[0].bounds, unit]), places, span)
    }

    fn division(&self, op: Op, sides: &[Tree], numbers: &[Number], span: Span) -> Result<Number> {
        if let Some(decimal) = sides.iter().find(|side| side.places() > Some(0)) {
            return Err(self.not_whole(decimal, self.exact_division(op, sides, numbers)));
        }
        if numbers[1].bounds.contains(0) {
            let text = self.quote(&sides[1]);
            let safe = format!("max({text}, 1)");
            let problem = type_error(sides[1].span, format!("the divisor `{text}` may be 0"));
            return Err(problem.hint(format!("write `{safe}`")).fix(Fix::Replace(safe)).into());
        }
        checked(Bounds::of(op, &[numbers[0].bounds, numbers[1].bounds]), 0, span)
    }

    /// How to divide decimals with whole numbers, and lose no place of either side.
    fn exact_division(&self, op: Op, sides: &[Tree], numbers: &[Number]) -> String {
        let places = numbers[0].places.max(numbers[1].places);
        let unit = crate::model::spell_decimal(1, places);
        let in_units = |side: &Tree, places: u32| {
            format!("round({} * 1{})", self.quote(side), "0".repeat(places as usize))
        };
        let divisor = in_units(&sides[1], places);
        let formula = match (op, numbers[1].places) {
            (Op::Divide, 0) => {
                format!("{} / {}", in_units(&sides[0], places), self.quote(&sides[1]))
            }
            (Op::Divide, _) => format!("{} / {divisor}", in_units(&sides[0], 2 * places)),
            _ => format!("{} MOD {divisor}", in_units(&sides[0], places)),
        };
        format!("to keep the fraction, count in units of {unit}: `({formula}) * {unit}`")
    }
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
