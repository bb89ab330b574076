//! Checks an expression and lowers it to terms, in one pass.

mod choice;
mod events;
mod numbers;
mod time;

use choice::Choice;
use numbers::Number;

use super::scope::similar;
use super::{Fix, Kind, Model, Op, Predicate, Problem, Symbol, Term, Terms, Type, VariableId};
use crate::spec::{Place, Span, TableKind};
use crate::syntax::{self, Expr, Form, Function, Operator, Relation};

/// Each suggestion reads every name, so a file full of errors gets only the first few.
const MOST_SUGGESTIONS: usize = 200;

/// A part of a formula that is true or false and is not itself `AND`, `OR`, `NOT` or the like.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Atom {
    pub span: Span,
    pub term: Term,
    pub is_event: bool,
}

/// `None` means that the cause lies in another entry, where it has been reported.
pub(super) type Error = Option<Box<Problem>>;
pub(super) type Result<T> = std::result::Result<T, Error>;

/// Where an expression stands.
#[derive(Clone, Copy)]
pub(super) enum Context {
    Constant,
    Formula,
    /// `row` gives the table's mode class and whether the mode is one of the row's.
    Table {
        kind: TableKind,
        row: Option<(VariableId, Term)>,
    },
}

#[derive(Clone, Debug)]
pub(super) enum Value {
    Truth(Term),
    Number(Number),
    Choice(Choice),
    /// A clock, or with `None` the time passed. Neither has an upper bound.
    Time(Term, Option<VariableId>),
}

/// A variable's name in the text.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mention {
    pub variable: VariableId,
    pub span: Span,
    pub old: bool,
    pub new: bool,
    /// Whether the new value of the surrounding expression reads this variable's new value.
    pub follows_prime: bool,
}

pub(super) struct Lowering<'a> {
    pub model: &'a mut Model,
    pub text: &'a str,
    context: Context,
    pub mentions: Vec<Mention>,
    pub reads_time: bool,
    pub atoms: Vec<Atom>,
    /// The first prime or event so far, which makes the expression speak of a step.
    step_mark: Option<Span>,
    inside_atom: bool,
    inside_event: bool,
    /// In a cell with `@T(Inmode)`, what every other event must also meet.
    event_guard: Term,
}

impl Model {
    /// Lowers the text at `place`, and reports what is wrong with it.
    pub(super) fn lower_at<T>(
        &mut self,
        place: Place,
        context: Context,
        lower: impl FnOnce(&mut Lowering) -> Result<T>,
    ) -> Option<T> {
        let text = self.spec.text(place);
        let result = lower(&mut Lowering::new(self, &text, context));
        result.map_err(|error| error.map(|problem| self.report(place, *problem))).ok()
    }

    /// Adds a formula that is no part of the document, and any clocks that it needs.
    pub fn formula(&mut self, text: &str) -> std::result::Result<Predicate, Box<Problem>> {
        let mut lowering = Lowering::new(self, text, Context::Formula);
        lowering.parse().and_then(|tree| lowering.predicate(&tree)).map_err(explained)
    }

    /// The decimal places of an expression, if it is a number or a time.
    pub fn places(&mut self, text: &str) -> Option<u32> {
        let mut lowering = Lowering::new(self, text, Context::Formula);
        match lowering.parse().and_then(|tree| lowering.value(&tree)).ok()? {
            Value::Number(number) => Some(number.places),
            Value::Time(..) => Some(0),
            Value::Truth(_) | Value::Choice(_) => None,
        }
    }

    /// The value of a constant expression of the given type, within its bounds or not.
    pub fn constant(
        &mut self,
        text: &str,
        wanted: &Type,
    ) -> std::result::Result<i64, Box<Problem>> {
        Lowering::new(self, text, Context::Constant).constant_of(wanted).map_err(explained)
    }
}

fn explained(error: Error) -> Box<Problem> {
    error.unwrap_or_else(|| Problem::new(Kind::Name, "this uses an entry that has an error").into())
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Error {
        Some(Box::new(problem))
    }
}

fn type_error(span: Span, message: impl Into<String>) -> Problem {
    Problem::new(Kind::Type, message).at(span)
}

impl Value {
    fn noun(&self) -> &'static str {
        match self {
            Value::Truth(_) => "true or false",
            Value::Number(_) => "a number",
            Value::Choice(_) => "an enumeration value",
            Value::Time(..) => "a time",
        }
    }

    pub fn spell(&self, terms: &Terms) -> Option<String> {
        match self {
            Value::Truth(term) => Some(Type::Boolean.spell(terms.as_constant(*term)?)),
            Value::Number(it) => Some(super::spell_decimal(terms.as_constant(it.term)?, it.places)),
            Value::Choice(Choice::Value(name)) => Some(name.to_string()),
            _ => None,
        }
    }
}

impl<'a> Lowering<'a> {
    pub fn new(model: &'a mut Model, text: &'a str, context: Context) -> Self {
        Lowering {
            model,
            text,
            context,
            mentions: Vec::new(),
            reads_time: false,
            atoms: Vec::new(),
            step_mark: None,
            inside_atom: false,
            inside_event: false,
            event_guard: Term::TRUE,
        }
    }

    pub fn parse(&self) -> Result<Expr> {
        syntax::parse(self.text).map_err(|error| Problem::from(error).into())
    }

    pub fn constant(lowering: &mut Lowering) -> Result<Value> {
        let tree = lowering.parse()?;
        lowering.one_state(&tree, "a constant", Lowering::value)
    }

    pub fn constant_of(&mut self, wanted: &Type) -> Result<i64> {
        let tree = self.parse()?;
        let term = self.one_state(&tree, "a constant", |it, tree| it.value_of(tree, wanted))?;
        self.terms().as_constant(term).ok_or(None)
    }

    pub fn predicate(&mut self, expr: &Expr) -> Result<Predicate> {
        self.step_mark = None;
        let term = self.truth(expr)?;
        Ok(Predicate { term, two_state: self.step_mark.is_some() })
    }

    /// Lowers `expr`, which may read only one state because it is `what`.
    pub fn one_state<T>(
        &mut self,
        expr: &Expr,
        what: &str,
        lower: impl FnOnce(&mut Self, &Expr) -> Result<T>,
    ) -> Result<T> {
        let outer = self.step_mark.take();
        let result = lower(self, expr)?;
        match std::mem::replace(&mut self.step_mark, outer) {
            None => Ok(result),
            Some(span) => {
                let message =
                    format!("{what} reads one state, so it cannot hold an event or a prime");
                Err(type_error(span, message).into())
            }
        }
    }

    /// Lowers `expr` as a value for a variable of type `wanted`. It may lie outside the bounds.
    pub fn value_of(&mut self, expr: &Expr, wanted: &Type) -> Result<Term> {
        match (wanted, self.value(expr)?) {
            (Type::Unknown, _) => Err(None),
            (Type::Boolean, Value::Truth(term)) => Ok(term),
            (Type::Enumeration(values), Value::Choice(choice)) => {
                match choice.stranger_to(values) {
                    None => Ok(choice.position_in(values, self.terms())),
                    Some(name) => {
                        Err(type_error(expr.span, format!("`{name}` is not among {wanted}")).into())
                    }
                }
            }
            (Type::Number { places, .. }, Value::Number(number)) => {
                self.fit(number, *places, expr.span)
            }
            (_, found) => Err(self.mismatch(expr, &found, &format!("a value of {wanted}"))),
        }
    }

    pub fn truth(&mut self, expr: &Expr) -> Result<Term> {
        match self.value(expr)? {
            Value::Truth(term) => Ok(term),
            found => {
                let error = self.mismatch(expr, &found, "something true or false");
                Err(match (error, self.as_comparison(expr)) {
                    (Some(problem), Some(meant)) => problem
                        .hint(format!("did you mean `{meant}`?"))
                        .fix(Fix::Replace(meant))
                        .into(),
                    (error, _) => error,
                })
            }
        }
    }

    /// A bare mode or value, compared with the only variable that can have it.
    fn as_comparison(&self, expr: &Expr) -> Option<String> {
        let (model, name) = (&*self.model, expr.span.of(self.text));
        let is_value = matches!(model.scope.symbol(name), Some(Symbol::Value(..)));
        (is_value && model.findings.len() < MOST_SUGGESTIONS).then_some(())?;
        let mut owners = model.variables.iter().filter(|it| it.value_type.read(name).is_some());
        let owner = owners.next().filter(|_| owners.next().is_none())?;
        Some(format!("{} = {name}", owner.name))
    }

    fn terms(&mut self) -> &mut Terms {
        &mut self.model.terms
    }

    fn mismatch(&self, expr: &Expr, found: &Value, wanted: &str) -> Error {
        let text = expr.span.of(self.text);
        if let Value::Time(..) = found {
            return type_error(
                expr.span,
                format!("`{text}` has no upper bound, so it cannot be used here"),
            )
            .hint(format!("compare it with a whole number, or cap it, as in `min({text}, 1000)`"))
            .into();
        }
        type_error(expr.span, format!("`{text}` is {}, but {wanted} is needed here", found.noun()))
            .into()
    }

    fn value(&mut self, expr: &Expr) -> Result<Value> {
        use Operator::{And, Iff, Implies, Or, When, While};
        let operands = &expr.operands;
        let term = match (&expr.form, expr.operator()) {
            (Form::Brackets, _) => return self.value(&operands[0]),
            (Form::Not, _) => {
                let operand = self.truth(&operands[0])?;
                self.terms().not(operand)
            }
            (_, Some(When | While)) => self.conditioned(expr)?,
            (_, Some(operator @ (And | Or | Implies | Iff))) => {
                self.check_entry_stands_alone(expr)?;
                let parts: Vec<_> =
                    operands.iter().map(|it| self.truth(it)).collect::<Result<_>>()?;
                match operator {
                    And => self.terms().and(parts),
                    Or => self.terms().or(parts),
                    Implies => self.terms().implies(parts[0], parts[1]),
                    _ => self.terms().equal(parts[0], parts[1]),
                }
            }
            _ => return self.atom(expr, Self::operation),
        };
        Ok(Value::Truth(term))
    }

    fn atom(
        &mut self,
        expr: &Expr,
        lower: impl FnOnce(&mut Self, &Expr) -> Result<Value>,
    ) -> Result<Value> {
        let was_inside = std::mem::replace(&mut self.inside_atom, true);
        let value = lower(self, expr)?;
        self.inside_atom = was_inside;
        if let (Value::Truth(term), false) = (&value, was_inside) {
            self.atoms.push(Atom { span: expr.span, term: *term, is_event: expr.is_event() });
        }
        Ok(value)
    }

    fn operation(&mut self, expr: &Expr) -> Result<Value> {
        let operands = &expr.operands;
        match (&expr.form, expr.operator()) {
            (Form::Name, _) => self.name(expr),
            (Form::Truth(truth), _) => {
                Ok(Value::Truth(if *truth { Term::TRUE } else { Term::FALSE }))
            }
            (Form::Otherwise, _) => {
                let message = "`OTHERWISE` can only be a whole cell of a condition table";
                Err(Problem::new(Kind::Syntax, message).at(expr.span).into())
            }
            (Form::Never | Form::Event(_), _) => self.event(expr).map(Value::Truth),
            (Form::Inmode, _) => self.inmode(expr.span).map(Value::Truth),
            (Form::Prime, _) => {
                let (_, new) = self.old_and_new(&operands[0], "what a prime follows", false)?;
                self.step_mark.get_or_insert(expr.span);
                Ok(new)
            }
            (Form::Call(function @ (Function::Duration | Function::Since)), _) => {
                self.clock(expr, *function)
            }
            (Form::If, _) => self.branches(expr),
            (Form::In, _) => {
                let (subject, mut matches) = (self.value(&operands[0])?, Vec::new());
                for member in &operands[1..] {
                    let value = self.value(member)?;
                    matches.push(self.compare(
                        Relation::Equal,
                        (&operands[0], &subject),
                        (member, &value),
                    )?);
                }
                Ok(Value::Truth(self.terms().or(matches)))
            }
            (Form::Infix(operators), Some(Operator::Compare(_))) => {
                let values: Vec<_> =
                    operands.iter().map(|it| self.value(it)).collect::<Result<_>>()?;
                let mut links = Vec::new();
                for (index, (operator, _)) in operators.iter().enumerate() {
                    let side = |index: usize| (&operands[index], &values[index]);
                    if let Operator::Compare(relation) = *operator {
                        links.push(self.compare(relation, side(index), side(index + 1))?);
                    }
                }
                Ok(Value::Truth(self.terms().and(links)))
            }
            _ => self.arithmetic(expr),
        }
    }

    fn name(&mut self, expr: &Expr) -> Result<Value> {
        let name = expr.span.of(self.text);
        let id = match self.model.scope.symbol(name) {
            Some(Symbol::Constant(id)) => {
                return self.model.scope.constants.get(id).cloned().ok_or(None);
            }
            Some(Symbol::Value(..)) => return Ok(Value::Choice(Choice::Value(name.into()))),
            Some(Symbol::Variable(id)) => *id,
            None if self.is_time(expr) => return self.time(expr.span),
            None => return Err(self.model.unknown_name(name).at(expr.span).into()),
        };
        if let Context::Constant = self.context {
            let message = format!(
                "`{name}` is a {}, but a constant is needed here",
                self.model[id].role.noun()
            );
            return Err(type_error(expr.span, message).into());
        }
        self.mention(id, expr.span);
        let term = self.model.old(id);
        match self.model[id].value_type.clone() {
            Type::Boolean => Ok(Value::Truth(term)),
            Type::Enumeration(values) => Ok(Value::Choice(Choice::Variable(term, values))),
            Type::Number { bounds, places } => Ok(Value::Number(Number { term, bounds, places })),
            Type::Unknown => Err(None),
        }
    }

    fn mention(&mut self, variable: VariableId, span: Span) {
        self.mentions.push(Mention { variable, span, old: true, new: false, follows_prime: true });
    }

    /// Lowers `expr`, which reads one state, as read before and after the step.
    fn old_and_new(&mut self, expr: &Expr, what: &str, reads_old: bool) -> Result<(Value, Value)> {
        let first_mention = self.mentions.len();
        let old = self.one_state(expr, what, Self::value)?;
        self.prime_mentions(first_mention, reads_old);
        let new = match &old {
            Value::Truth(term) => Value::Truth(self.model.primed(*term)),
            Value::Number(it) => Value::Number(Number { term: self.model.primed(it.term), ..*it }),
            Value::Choice(choice) => Value::Choice(choice.primed(self.model)),
            Value::Time(term, clock) => Value::Time(self.model.primed(*term), *clock),
        };
        Ok((old, new))
    }

    pub fn prime_mentions(&mut self, first: usize, reads_old: bool) {
        for mention in self.mentions[first..].iter_mut().filter(|mention| mention.follows_prime) {
            (mention.old, mention.new) = (reads_old, true);
        }
    }

    fn branches(&mut self, expr: &Expr) -> Result<Value> {
        let condition = self.truth(&expr.operands[0])?;
        match (self.value(&expr.operands[1])?, self.value(&expr.operands[2])?) {
            (Value::Truth(a), Value::Truth(b)) => {
                Ok(Value::Truth(self.terms().choose(condition, a, b)))
            }
            (Value::Choice(a), Value::Choice(b)) => {
                Ok(Value::Choice(Choice::If(condition, [a, b].into())))
            }
            (Value::Number(a), Value::Number(b)) => {
                self.aligned(Op::If, Some(condition), &[a, b], expr.span).map(Value::Number)
            }
            (first @ Value::Time(..), _) => Err(self.mismatch(&expr.operands[1], &first, "")),
            (first, second) => Err(self.mismatch(&expr.operands[2], &second, first.noun())),
        }
    }

    fn compare(
        &mut self,
        relation: Relation,
        left: (&Expr, &Value),
        right: (&Expr, &Value),
    ) -> Result<Term> {
        let span = left.0.span.to(right.0.span);
        let (a, b) = match (left.1, right.1) {
            (Value::Number(a), Value::Number(b)) => {
                let places = a.places.max(b.places);
                (self.fit(*a, places, span)?, self.fit(*b, places, span)?)
            }
            (Value::Time(time, clock), _) => {
                (*time, self.time_bound(*clock, relation, right)?.term)
            }
            (_, Value::Time(..)) => return self.compare(relation.mirrored(), right, left),
            (Value::Truth(_), Value::Truth(_)) | (Value::Choice(_), Value::Choice(_))
                if relation.is_order() =>
            {
                let message = format!(
                    "`{}` is {}, which has no order",
                    left.0.span.of(self.text),
                    left.1.noun()
                );
                return Err(type_error(span, message).hint("use `=`, `!=` or `IN {…}`").into());
            }
            (Value::Truth(a), Value::Truth(b)) => (*a, *b),
            (Value::Choice(a), Value::Choice(b)) => {
                match a.shared_enumeration(b, &self.model.scope) {
                    Some(values) => {
                        (a.position_in(&values, self.terms()), b.position_in(&values, self.terms()))
                    }
                    None => {
                        return Err(a
                            .unrelated(left.0.span.of(self.text), right.0.span.of(self.text))
                            .at(span)
                            .into());
                    }
                }
            }
            (first, second) => return Err(self.mismatch(right.0, second, first.noun())),
        };
        Ok(relate(self.terms(), relation, a, b))
    }
}

fn relate(terms: &mut Terms, relation: Relation, a: Term, b: Term) -> Term {
    match relation {
        Relation::Equal => terms.equal(a, b),
        Relation::Unequal => terms.unequal(a, b),
        Relation::Less => terms.less(a, b),
        Relation::AtMost => terms.at_most(a, b),
        Relation::Greater => terms.less(b, a),
        Relation::AtLeast => terms.at_most(b, a),
    }
}

impl Model {
    pub fn unknown_name(&self, name: &str) -> Problem {
        let problem = Problem::new(Kind::Name, format!("`{name}` is not declared"));
        if name.eq_ignore_ascii_case("time") {
            return problem.hint("give the specification a time unit").fix(Fix::SetTimeUnit);
        }
        let known = self.scope.symbols().map(|(name, _)| name);
        let similar =
            if self.findings.len() < MOST_SUGGESTIONS { similar(name, known) } else { None };
        let hint = similar.as_ref().map(|similar| format!("did you mean `{similar}`?"));
        Problem { hint, ..problem.fix(Fix::Declare { name: name.into(), similar }) }
    }
}
