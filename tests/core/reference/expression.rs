//! The value of a syntax tree at a place in a run. A clock is worked out from the whole past.

use scr::syntax::{Edge, Expr, Form, Function, Operator, Relation, parse};

use super::Run;

/// Numbers count millionths, which is more places than a random specification has.
pub const UNIT: i128 = 1_000_000;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    Truth(bool),
    Number(i128),
    Name(String),
}

/// A text, with its tree.
pub struct Formula {
    pub text: String,
    pub root: Expr,
}

/// The modes that `Inmode` stands for.
#[derive(Default)]
pub struct Modes {
    pub class: String,
    pub names: Vec<String>,
}

/// Where an expression is read.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub run: &'a Run<'a>,
    pub text: &'a str,
    pub modes: &'a Modes,
    /// Positions of states in the run. They are equal where one state is read.
    pub old: usize,
    pub new: usize,
    /// In a cell whose row the old mode is not in, only `@T(Inmode)` can occur.
    pub is_outside_row: bool,
    /// In an assertion: the clocks that are read as old, and not as what they reached.
    pub read_as_old: Option<&'a [&'a str]>,
}

impl Formula {
    pub fn new(text: &str) -> Formula {
        Formula { text: text.into(), root: parse(text).unwrap() }
    }
}

pub fn is_clock(expr: &Expr, text: &str) -> bool {
    let expr = expr.without_brackets();
    matches!(expr.form, Form::Call(Function::Duration | Function::Since))
        || expr.span.of(text) == "time"
}

pub fn is_elapsed(expr: &Expr, text: &str) -> bool {
    expr.span.of(text) == "time' - time"
}

pub fn reads_step(expr: &Expr, text: &str) -> bool {
    matches!(expr.form, Form::Prime | Form::Event(_) | Form::Never)
        || !is_clock(expr, text) && expr.operands.iter().any(|it| reads_step(it, text))
}

/// A comparison of a clock with a bound, turned so that the clock comes first.
pub fn clock_test<'a>(expr: &'a Expr, text: &str) -> Option<(&'a Expr, Relation, &'a Expr)> {
    let expr = expr.without_brackets();
    let (Some(Operator::Compare(relation)), [left, right]) = (expr.operator(), &expr.operands[..])
    else {
        return None;
    };
    let unprimed = |side: &'a Expr| if side.form == Form::Prime { &side.operands[0] } else { side };
    [(unprimed(left), relation, right), (unprimed(right), relation.mirrored(), left)]
        .into_iter()
        .find(|(clock, ..)| is_clock(clock, text))
}

/// The same for the argument of a timeout, in which `=` stands for `>=`.
pub fn timeout<'a>(expr: &'a Expr, text: &str) -> Option<(&'a Expr, Relation, &'a Expr)> {
    if expr.form != Form::Event(Edge::Rises) {
        return None;
    }
    match clock_test(&expr.operands[0], text)? {
        (clock, Relation::Equal | Relation::AtLeast, bound) => {
            Some((clock, Relation::AtLeast, bound))
        }
        test @ (_, Relation::Greater, _) => Some(test),
        _ => None,
    }
}

impl<'a> Reading<'a> {
    /// In one state alone.
    pub fn at(self, state: usize) -> Reading<'a> {
        self.over(state, state)
    }

    fn over(self, old: usize, new: usize) -> Reading<'a> {
        Reading { old, new, is_outside_row: false, read_as_old: None, ..self }
    }

    pub fn holds(self, expr: &Expr) -> bool {
        self.value(expr) == Value::Truth(true)
    }

    pub fn number(self, expr: &Expr) -> i128 {
        match self.value(expr) {
            Value::Number(number) => number,
            other => panic!("{other:?} is no number"),
        }
    }

    pub fn value(self, expr: &Expr) -> Value {
        let text = expr.span.of(self.text);
        let operands = &expr.operands[..];
        match &expr.form {
            Form::Brackets => self.value(&operands[0]),
            _ if is_elapsed(expr, self.text) => Value::Number(self.elapsed()),
            _ if is_clock(expr, self.text) => Value::Number(match self.read_as_old {
                Some(exceptions) if !exceptions.contains(&text) => self.reached(expr),
                _ => self.clock(expr, self.old),
            }),
            Form::Number(..) => {
                let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
                Value::Number(format!("{whole}{fraction:0<6}").parse().unwrap())
            }
            Form::Truth(truth) => Value::Truth(*truth),
            Form::Name(_) => self.run.value(text, self.old),
            Form::Never => Value::Truth(false),
            Form::Inmode => Value::Truth(self.is_in_row()),
            Form::Prime => self.at(self.new).value(&operands[0]),
            Form::Not => Value::Truth(!self.holds(&operands[0])),
            Form::Negate => Value::Number(-self.number(&operands[0])),
            Form::Event(edge) => Value::Truth(self.occurs(*edge, expr)),
            Form::Call(function) => Value::Number(self.call(*function, operands)),
            Form::If => self.value(&operands[if self.holds(&operands[0]) { 1 } else { 2 }]),
            Form::In => {
                let subject = self.value(&operands[0]);
                Value::Truth(operands[1..].iter().any(|it| self.value(it) == subject))
            }
            Form::Infix(operators) => self.infix(operators.iter().map(|it| it.0), operands),
            other => panic!("{other:?} has no value of its own"),
        }
    }

    pub fn is_in_row(self) -> bool {
        let is_current = |mode: &String| {
            self.run.value(&self.modes.class, self.old) == Value::Name(mode.clone())
        };
        self.modes.names.is_empty() || self.modes.names.iter().any(is_current)
    }

    pub fn is_running(self, clock: &Expr) -> bool {
        let clock = clock.without_brackets();
        clock.form != Form::Call(Function::Duration) || self.at(self.old).holds(&clock.operands[0])
    }

    /// How far a clock gets in the step, before anything reacts.
    pub fn reached(self, clock: &Expr) -> i128 {
        if self.is_running(clock) { self.clock(clock, self.old) + self.elapsed() } else { 0 }
    }

    fn elapsed(self) -> i128 {
        self.run.time(self.new) - self.run.time(self.old)
    }

    fn clock(self, clock: &Expr, state: usize) -> i128 {
        let clock = clock.without_brackets();
        let restarts_at = |state: &usize| match (&clock.form, &clock.operands[..]) {
            (Form::Call(Function::Since), [event]) => self.over(state - 1, *state).holds(event),
            (_, [condition]) => {
                !(self.at(state - 1).holds(condition) && self.at(*state).holds(condition))
            }
            _ => false,
        };
        self.run.time(state) - self.run.time((1..=state).rfind(restarts_at).unwrap_or(0))
    }

    fn occurs(self, edge: Edge, event: &Expr) -> bool {
        let argument = &event.operands[0];
        if self.is_outside_row && (edge, &argument.form) != (Edge::Rises, &Form::Inmode) {
            return false;
        }
        let before = self.at(self.old);
        let after = self.at(self.new);
        if let Some((clock, relation, bound)) = timeout(event, self.text) {
            return !compare(before.number(clock), relation, before.number(bound))
                && compare(self.reached(clock), relation, after.number(bound));
        }
        match edge {
            Edge::Rises => !before.holds(argument) && after.holds(argument),
            Edge::Falls => before.holds(argument) && !after.holds(argument),
            Edge::Changes => before.value(argument) != after.value(argument),
        }
    }

    fn call(self, function: Function, operands: &[Expr]) -> i128 {
        let first = self.number(&operands[0]);
        let second = operands.get(1).map_or(0, |it| self.number(it));
        match function {
            Function::Abs => first.abs(),
            Function::Min => first.min(second),
            Function::Max => first.max(second),
            Function::Round => {
                let step = UNIT / 10_i128.pow((second / UNIT) as u32);
                first.signum() * ((first.abs() + step / 2) / step * step)
            }
            other => panic!("{other:?} is no function of numbers"),
        }
    }

    fn infix(self, operators: impl Iterator<Item = Operator>, operands: &[Expr]) -> Value {
        let mut so_far = self.value(&operands[0]);
        let mut compared = Value::Truth(true);
        for (operator, pair) in operators.zip(operands.windows(2)) {
            let right = &pair[1];
            so_far = match (operator, so_far) {
                (Operator::Compare(relation), _) => {
                    if !compare(self.value(&pair[0]), relation, self.value(right)) {
                        compared = Value::Truth(false);
                    }
                    compared.clone()
                }
                (_, Value::Truth(left)) => Value::Truth(match operator {
                    Operator::Iff => left == self.holds(right),
                    Operator::Implies => !left || self.holds(right),
                    Operator::Or => left || self.holds(right),
                    Operator::While => left && self.holds(right) && self.at(self.new).holds(right),
                    _ => left && self.holds(right),
                }),
                (_, Value::Number(left)) => Value::Number(match operator {
                    Operator::Plus => left + self.number(right),
                    Operator::Minus => left - self.number(right),
                    Operator::Times => left * self.number(right) / UNIT,
                    Operator::Divide => left / self.number(right) * UNIT,
                    _ => left % self.number(right),
                }),
                (_, Value::Name(name)) => panic!("`{name}` takes no {operator:?}"),
            };
        }
        so_far
    }
}

fn compare<T: Ord>(left: T, relation: Relation, right: T) -> bool {
    match relation {
        Relation::Equal => left == right,
        Relation::Unequal => left != right,
        Relation::Less => left < right,
        Relation::AtMost => left <= right,
        Relation::Greater => left > right,
        Relation::AtLeast => left >= right,
    }
}
