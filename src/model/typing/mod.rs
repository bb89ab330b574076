//! Resolves the names in an expression and checks its types, which gives a [`Tree`].

mod enumerations;
mod events;
mod families;
mod functions;
mod logic;
mod numbers;
mod time;

use std::borrow::Cow;

use super::family::{Binding, Member};
use super::lower::Lowering;
use super::scope::similar;
use super::tree::{Form, NodeType, Number, Tree};
use super::{Fix, Kind, Model, Problem, Role, Symbol, Type, VariableId};
use crate::spec::{Span, TableKind};
use crate::syntax::{self, Expr, Function, Operator, Relation};

/// Each suggestion reads every name, so a file full of errors gets only the first few.
const MOST_SUGGESTIONS: usize = 200;

/// The most operators that may come of expanding families and calls.
pub(super) const MOST_EXPANDED: usize = 10_000_000;

/// `None` means that the cause lies in another entry, where it has been reported.
pub(super) type Error = Option<Box<Problem>>;
pub(super) type Result<T> = std::result::Result<T, Error>;

/// Where an expression stands.
#[derive(Clone, Copy)]
pub(super) enum Context<'a> {
    Constant,
    Formula,
    /// A formula on one state, in which an event is whether it occurred in the step before.
    Expectation,
    Temporal,
    /// `in_row` says whether the mode is one of the row's, if the row lists any.
    Table {
        kind: TableKind,
        in_row: Option<&'a Tree>,
    },
}

pub(super) struct Checker<'a> {
    model: &'a Model,
    pub text: &'a str,
    context: Context<'a>,
    inside_event: bool,
    /// In a cell with `@T(Inmode)`, what every other event must also meet.
    event_guard: Option<&'a Tree>,
    inside_clock: bool,
    /// The indices and parameters that are in scope, the innermost last.
    bindings: Vec<Binding>,
    /// How many calls, and how many expressions in all, enclose the present one.
    calls: usize,
    depth: usize,
    /// The operators that expanding has made.
    pub expanded: usize,
    /// What they will come to if all members, and all values of each quantifier, are like the first.
    projected: usize,
    /// How many times the present expression counts towards that.
    repeats: usize,
    /// Where constants are worked out.
    scratch: Option<Box<Model>>,
}

pub(super) use families::too_many_operators;

impl From<Problem> for Error {
    fn from(problem: Problem) -> Error {
        Some(Box::new(problem))
    }
}

/// The problem to show for a text that is no part of the document.
pub(super) fn explained(error: Error) -> Box<Problem> {
    error.unwrap_or_else(|| Problem::new(Kind::Name, "this uses an entry that has an error").into())
}

fn type_error(span: Span, message: impl Into<String>) -> Problem {
    Problem::new(Kind::Type, message).at(span)
}

/// `tree`, which may read only one state because it is `what`.
pub(super) fn one_state(tree: Tree, what: &str) -> Result<Tree> {
    let Some(span) = tree.step_mark else { return Ok(tree) };
    let message = format!("{what} reads one state, so it cannot hold an event or a prime");
    Err(type_error(span, message).into())
}

impl<'a> Checker<'a> {
    pub fn new(model: &'a Model, text: &'a str, context: Context<'a>) -> Self {
        Checker {
            model,
            text,
            context,
            inside_event: false,
            event_guard: None,
            inside_clock: false,
            bindings: Vec::new(),
            calls: 0,
            depth: 0,
            expanded: 0,
            projected: 0,
            repeats: 1,
            scratch: None,
        }
    }

    pub fn of_member(self, member: &Member) -> Self {
        Checker { bindings: member.bindings.clone(), repeats: member.repeats, ..self }
    }

    pub fn parse(&self) -> Result<Expr> {
        syntax::parse(self.text).map_err(|error| Problem::from(error).into())
    }

    /// The value of a constant of any type, as a tree of one node.
    pub fn constant(&mut self, expr: &Expr) -> Result<Tree> {
        let tree = one_state(self.any(expr)?, "a constant")?;
        Ok(self.folded(&tree))
    }

    /// The value of a tree that reads no variable, as a tree of one node.
    fn folded(&mut self, constant: &Tree) -> Tree {
        match (&constant.node_type, &constant.form) {
            (_, Form::Constant(_) | Form::Expansion) => self.folded(&constant.operands[0]),
            (_, Form::Number(value)) => Tree::number(*value, constant.places().unwrap_or(0)),
            (_, Form::Value(name)) => Tree::value(name.clone()),
            (NodeType::Choice(_), Form::If) => {
                let branch = if self.evaluate(&constant.operands[0]) != 0 { 1 } else { 2 };
                self.folded(&constant.operands[branch])
            }
            (NodeType::Choice(_), _) => self.folded(&constant.operands[0]),
            (NodeType::Number(number), _) => Tree::number(self.evaluate(constant), number.places),
            _ => Tree::truth(self.evaluate(constant) != 0),
        }
    }

    /// The value of a number or a truth value that reads no variable.
    fn evaluate(&mut self, constant: &Tree) -> i64 {
        let scratch = self.scratch.get_or_insert_default();
        let term = Lowering::new(scratch).term(constant);
        scratch.terms.as_constant(term).expect("operators on constants are folded")
    }

    /// The whole text, as a constant of the given type, within its bounds or not.
    pub fn constant_of(&mut self, wanted: &Type) -> Result<Tree> {
        one_state(self.value_of(&self.parse()?, wanted)?, "a constant")
    }

    /// A value for a variable of type `wanted`. It may lie outside the bounds.
    pub fn value_of(&mut self, expr: &Expr, wanted: &Type) -> Result<Tree> {
        let tree = self.any(expr)?;
        match (wanted, &tree.node_type) {
            (Type::Unknown, _) => Err(None),
            (Type::Boolean, NodeType::Truth | NodeType::Event) => Ok(tree),
            (Type::Event, _) if tree.form == Form::Truth(true) => Ok(tree),
            (Type::Event, _) => {
                let message = "an event has no value, so the one value of its table is `true`";
                Err(type_error(expr.span, message).into())
            }
            (Type::Enumeration(values), NodeType::Choice(_)) => {
                if let Some(name) = enumerations::stranger_to(&tree, values) {
                    let message = format!("`{name}` is not among {wanted}");
                    return Err(type_error(expr.span, message).into());
                }
                Ok(enumerations::settled(tree, values))
            }
            (Type::Number { places, .. }, NodeType::Number(number)) => {
                self.check_fits(&tree, *number, *places)?;
                Ok(tree)
            }
            _ => Err(self.mismatch(&tree, &format!("a value of {wanted}"))),
        }
    }

    pub fn truth(&mut self, expr: &Expr) -> Result<Tree> {
        let tree = self.any(expr)?;
        self.checked_truth(tree)
    }

    /// A number, a clock or the time passed.
    pub fn quantity(&mut self, expr: &Expr) -> Result<Tree> {
        let tree = self.any(expr)?;
        match tree.node_type {
            NodeType::Number(_) | NodeType::Time => Ok(tree),
            _ => Err(self.mismatch(&tree, "a number or a clock")),
        }
    }

    fn checked_truth(&self, tree: Tree) -> Result<Tree> {
        if tree.node_type.is_truth() {
            return Ok(tree);
        }
        let error = self.mismatch(&tree, "something true or false");
        Err(match (error, self.as_comparison(&tree)) {
            (Some(problem), Some(meant)) => {
                problem.hint(format!("did you mean `{meant}`?")).fix(Fix::Replace(meant)).into()
            }
            (error, _) => error,
        })
    }

    /// A bare mode or value, compared with the only variable that can have it.
    fn as_comparison(&self, tree: &Tree) -> Option<String> {
        let Form::Value(name) = &tree.form else { return None };
        if self.model.findings.len() >= MOST_SUGGESTIONS {
            return None;
        }
        let mut owners =
            self.model.variables.iter().filter(|it| it.value_type.read(name).is_some());
        match (owners.next(), owners.next()) {
            (Some(owner), None) => Some(format!("{} = {name}", owner.name)),
            _ => None,
        }
    }

    fn mismatch(&self, found: &Tree, wanted: &str) -> Error {
        let text = self.quote(found);
        if found.node_type == NodeType::Time {
            let message = format!("`{text}` has no upper bound, so it cannot be used here");
            let hint =
                format!("compare it with a whole number, or cap it, as in `min({text}, 1000)`");
            return type_error(found.span, message).hint(hint).into();
        }
        let noun = found.node_type.noun();
        type_error(found.span, format!("`{text}` is {noun}, but {wanted} is needed here")).into()
    }

    fn quote(&self, tree: &Tree) -> Cow<'a, str> {
        const LONGEST_SPELT: u32 = 100;
        if tree.is_written() {
            tree.span.of(self.text).into()
        } else if tree.size <= LONGEST_SPELT {
            tree.spell(&self.model.variables).into()
        } else {
            "…".into()
        }
    }

    fn any(&mut self, expr: &Expr) -> Result<Tree> {
        if self.calls > 0 || !self.bindings.is_empty() {
            self.count_expanded(1)?;
        }
        self.depth += 1;
        let tree = self.node(expr);
        self.depth -= 1;
        tree
    }

    fn node(&mut self, expr: &Expr) -> Result<Tree> {
        let (operands, span) = (&expr.operands, expr.span);
        match &expr.form {
            syntax::Form::Name(name) => self.name(name, expr),
            syntax::Form::Number(digits, unit) => self.literal(digits, *unit, span),
            syntax::Form::Member(name) => self.member(name, expr),
            syntax::Form::Apply(name) => self.application(name, expr),
            syntax::Form::Quantified(quantifier, binder) => {
                self.quantified(*quantifier, binder, expr)
            }
            syntax::Form::Modal(modality) => {
                self.check_is_temporal(modality.name(), span)?;
                Ok(Tree::new(
                    Form::Modal(*modality),
                    [self.truth(&operands[0])?],
                    NodeType::Truth,
                    span,
                ))
            }
            syntax::Form::Between => self.between(expr),
            syntax::Form::Truth(truth) => {
                Ok(Tree::new(Form::Truth(*truth), [], NodeType::Truth, span))
            }
            syntax::Form::Otherwise => {
                let message = "`OTHERWISE` can only be a whole cell of a condition table";
                Err(Problem::new(Kind::Syntax, message).at(span).into())
            }
            syntax::Form::Never => Ok(Tree::new(Form::Never, [], NodeType::Event, span)),
            syntax::Form::Event(edge) => self.event(expr, *edge),
            syntax::Form::Inmode => self.inmode(span),
            syntax::Form::Brackets => Ok(wrapped(Form::Brackets, self.any(&operands[0])?, span)),
            syntax::Form::Prime => {
                let operand = one_state(self.any(&operands[0])?, "what a prime follows")?;
                Ok(wrapped(Form::Prime, operand, span))
            }
            syntax::Form::Not => {
                Ok(Tree::new(Form::Not, [self.truth(&operands[0])?], NodeType::Truth, span))
            }
            syntax::Form::Negate => self.negation(expr),
            syntax::Form::Call(function @ (Function::Duration | Function::Since)) => {
                self.clock(expr, *function)
            }
            syntax::Form::Call(function) => self.call(expr, *function),
            syntax::Form::If => self.branches(expr),
            syntax::Form::In => self.membership(expr),
            syntax::Form::Infix(operators) => self.infix(expr, operators),
        }
    }

    fn infix(&mut self, expr: &Expr, operators: &[(Operator, Span)]) -> Result<Tree> {
        let operator = operators[0].0;
        let (operands, node_type) = match operator {
            Operator::When | Operator::While => (self.conditioned(expr)?, NodeType::Event),
            _ if operator.is_connective() => return self.connective(expr, operators),
            Operator::Compare(_) => (self.comparisons(expr, operators)?, NodeType::Truth),
            _ if self.is_time_passed(expr) => return self.time_passed(expr.span),
            _ => {
                let (operands, number) = self.arithmetic(expr, operators)?;
                (operands, NodeType::Number(number))
            }
        };
        Ok(Tree::new(Form::Infix(operators.into()), operands, node_type, expr.span))
    }

    fn name(&mut self, name: &str, expr: &Expr) -> Result<Tree> {
        let (span, scope) = (expr.span, &self.model.scope);
        if let Some(binding) = self.bindings.iter().rfind(|binding| *binding.name == *name) {
            let value = binding.value.clone();
            self.count_expanded(value.size as usize - 1)?;
            return Ok(wrapped(Form::Expansion, value, span));
        }
        match scope.symbols.get_key_value(name) {
            Some((name, Symbol::Constant(id))) => {
                let value = scope.constants.get(id).ok_or(None)?;
                Ok(wrapped(Form::Constant(name.clone()), value.clone(), span))
            }
            Some((name, Symbol::Value(..))) => {
                Ok(Tree::new(Form::Value(name.clone()), [], NodeType::Choice(None), span))
            }
            Some((_, Symbol::Variable(id))) => self.variable(*id, span),
            Some((_, Symbol::Family(entry))) => Err(self.without_index(name, *entry, span)),
            Some((_, Symbol::Function(_))) => {
                let message = format!("`{name}` is a function, so it needs arguments");
                Err(type_error(span, message).into())
            }
            None if self.is_time(expr) => self.time(span),
            None => Err(self.model.unknown_name(name).at(span).into()),
        }
    }

    fn variable(&self, id: VariableId, span: Span) -> Result<Tree> {
        let variable = &self.model[id];
        self.check_may_vary(&variable.name, variable.role, span)?;
        let node_type = match &variable.value_type {
            Type::Boolean => NodeType::Truth,
            Type::Event if matches!(self.context, Context::Expectation) => NodeType::Truth,
            Type::Event => NodeType::Event,
            Type::Enumeration(values) => NodeType::Choice(Some(values.clone())),
            &Type::Number { bounds, places } => NodeType::Number(Number { bounds, places }),
            Type::Unknown => return Err(None),
        };
        Ok(self.guarded(Tree::new(Form::Variable(id), [], node_type, span)))
    }

    fn check_may_vary(&self, name: &str, role: Role, span: Span) -> Result<()> {
        if let Context::Constant = self.context {
            let message =
                format!("`{name}` is {}, but a constant is needed here", role.with_article());
            return Err(type_error(span, message).into());
        }
        Ok(())
    }

    fn branches(&mut self, expr: &Expr) -> Result<Tree> {
        let condition = self.truth(&expr.operands[0])?;
        if let Some(holds) = self.deciding(&condition, &expr.operands[1..]) {
            let taken = self.any(&expr.operands[if holds { 1 } else { 2 }])?;
            return Ok(wrapped(Form::Expansion, taken, expr.span));
        }
        let (first, second) = (self.any(&expr.operands[1])?, self.any(&expr.operands[2])?);
        self.choice(condition, first, second, expr.span)
    }

    fn choice(&self, condition: Tree, first: Tree, second: Tree, span: Span) -> Result<Tree> {
        let node_type = match (&first.node_type, &second.node_type) {
            (a, b) if a.is_truth() && b.is_truth() => NodeType::Truth,
            (NodeType::Choice(_), NodeType::Choice(_)) => NodeType::Choice(None),
            (NodeType::Number(a), NodeType::Number(b)) => {
                NodeType::Number(numbers::either(*a, *b, span)?)
            }
            (NodeType::Time, _) => return Err(self.mismatch(&first, "")),
            (wanted, _) => return Err(self.mismatch(&second, wanted.noun())),
        };
        Ok(Tree::new(Form::If, [condition, first, second], node_type, span))
    }

    fn membership(&mut self, expr: &Expr) -> Result<Tree> {
        let mut operands = vec![self.any(&expr.operands[0])?];
        for member in &expr.operands[1..] {
            let member = self.any(member)?;
            let [_, member] = self.comparison(operands[0].clone(), Relation::Equal, member)?;
            operands.push(member);
        }
        Ok(Tree::new(Form::In, operands, NodeType::Truth, expr.span))
    }

    /// `x IN 1..5`, as `1 <= x <= 5`.
    fn between(&mut self, expr: &Expr) -> Result<Tree> {
        let subject = self.any(&expr.operands[0])?;
        let (low, high) = (self.any(&expr.operands[1])?, self.any(&expr.operands[2])?);
        let [low, subject] = self.comparison(low, Relation::AtMost, subject)?;
        let [subject, high] = self.comparison(subject, Relation::AtMost, high)?;
        let chain = Tree::infix(
            Operator::Compare(Relation::AtMost),
            vec![low, subject, high],
            NodeType::Truth,
        );
        Ok(wrapped(Form::Expansion, chain, expr.span))
    }

    fn comparisons(&mut self, expr: &Expr, operators: &[(Operator, Span)]) -> Result<Vec<Tree>> {
        let mut sides = vec![self.any(&expr.operands[0])?];
        for (operand, (operator, _)) in expr.operands[1..].iter().zip(operators) {
            let (Operator::Compare(relation), Some(left)) = (*operator, sides.pop()) else {
                unreachable!("a chain of comparisons holds nothing else")
            };
            let right = self.any(operand)?;
            sides.extend(self.comparison(left, relation, right)?);
        }
        Ok(sides)
    }

    /// Checks that two sides can be compared, and gives them with their enumeration settled.
    fn comparison(&self, left: Tree, relation: Relation, right: Tree) -> Result<[Tree; 2]> {
        let span = covering(left.span, right.span);
        match (&left.node_type, &right.node_type) {
            (NodeType::Number(a), NodeType::Number(b)) => {
                numbers::either(*a, *b, span)?;
            }
            (NodeType::Time, _) => self.check_time_bound(&right)?,
            (_, NodeType::Time) => self.check_time_bound(&left)?,
            (a, b) if a.noun() != b.noun() => return Err(self.mismatch(&right, a.noun())),
            (unordered, _) if relation.is_order() => {
                let message =
                    format!("`{}` is {}, which has no order", self.quote(&left), unordered.noun());
                return Err(type_error(span, message).hint("use `=`, `!=` or `IN {…}`").into());
            }
            (NodeType::Choice(_), _) => {
                let Some(values) = enumerations::shared(&left, &right, &self.model.scope) else {
                    return Err(self.unrelated(&left, &right).at(span).into());
                };
                return Ok([left, right].map(|side| enumerations::settled(side, &values)));
            }
            _ => {}
        }
        Ok([left, right])
    }

    fn unrelated(&self, left: &Tree, right: &Tree) -> Problem {
        let (text, other) = (self.quote(left), self.quote(right));
        let problem =
            Problem::new(Kind::Type, format!("`{text}` and `{other}` are of different types"));
        match &left.node_type {
            NodeType::Choice(Some(values)) => {
                problem.hint(format!("`{text}` is one of {}", Type::Enumeration(values.clone())))
            }
            _ => problem,
        }
    }
}

/// The stretch of text that holds both, of which either may be empty.
fn covering(a: Span, b: Span) -> Span {
    match (a == Span::default(), b == Span::default()) {
        (true, _) => b,
        (_, true) => a,
        _ => Span { start: a.start.min(b.start), end: a.end.max(b.end) },
    }
}

/// A node of the same type as its one operand.
fn wrapped(form: Form, operand: Tree, span: Span) -> Tree {
    let node_type = operand.node_type.clone();
    Tree::new(form, [operand], node_type, span)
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
