//! Calls of the author's functions, and `LAST`.

use super::families::name_span;
use super::{Checker, Context, Result, enumerations, numbers, one_state, type_error, wrapped};
use crate::model::family::Binding;
use crate::model::scope::similar;
use crate::model::tree::{Form, NodeType, Tree};
use crate::model::{Fix, Kind, Problem, Symbol};
use crate::spec::{Span, counted};
use crate::syntax::{DEEPEST_NESTING, Expr, Function, Modality};

/// Brackets and operators each add a level to a tree, where the limit on a text counts them as one.
const DEEPEST_TREE: usize = 4 * DEEPEST_NESTING;

impl Checker<'_> {
    /// `f(a, b)`
    pub(super) fn application(&mut self, name: &str, expr: &Expr) -> Result<Tree> {
        let function = match self.model.scope.symbol(name) {
            Some(Symbol::Function(entry)) => self.model.scope.functions.get(entry).ok_or(None)?,
            None if name.eq_ignore_ascii_case(Function::Last.name()) => return self.last(expr),
            _ => return Err(self.model.unknown_function(name).at(name_span(name, expr)).into()),
        };
        if function.parameters.len() != expr.operands.len() {
            let message =
                format!("`{name}` takes {}", counted(function.parameters.len(), "argument"));
            return Err(type_error(expr.span, message).into());
        }
        let mut arguments = Vec::new();
        for (name, operand) in function.parameters.iter().zip(&expr.operands) {
            arguments.push(Binding { name: name.clone(), value: self.any(operand)? });
        }
        if self.depth > DEEPEST_TREE {
            return Err(too_deep(expr.span).into());
        }
        let outer = std::mem::replace(&mut self.bindings, arguments);
        self.calls += 1;
        let body = self.any(&function.body);
        self.calls -= 1;
        self.bindings = outer;
        match body {
            Ok(body) if usize::from(body.depth) > DEEPEST_TREE => Err(too_deep(expr.span).into()),
            Ok(body) => Ok(wrapped(Form::Expansion, body, expr.span)),
            Err(Some(problem)) if self.calls == 0 => {
                // A mend would belong in the function, and not at this call.
                let message = format!("in this call of `{name}`: {}", problem.message);
                Err(Problem { message, fix: None, ..problem.at(expr.span) }.into())
            }
            error => error,
        }
    }

    /// `LAST(e, x, first)`
    fn last(&mut self, expr: &Expr) -> Result<Tree> {
        let [event, value, first] = &expr.operands[..] else {
            let message = "`LAST` takes an event, a value, and what it is until that event";
            return Err(Problem::new(Kind::Syntax, message).at(expr.span).into());
        };
        if let Context::Constant = self.context {
            return Err(
                type_error(expr.span, "`LAST` changes, but a constant is needed here").into()
            );
        }
        let (event, value) = self.of_earlier_steps(|checker| {
            Ok((checker.checked_event(event, "the first argument of `LAST`")?, checker.any(value)?))
        })?;
        let first = one_state(self.any(first)?, "a constant")?;
        if !first.is_constant {
            return Err(
                type_error(first.span, "the last argument of `LAST` must be a constant").into()
            );
        }
        let mut sides = [value, first];
        let node_type = match (&sides[0].node_type, &sides[1].node_type) {
            (a, b) if a.is_truth() && b.is_truth() => NodeType::Truth,
            (NodeType::Number(a), NodeType::Number(b)) => {
                NodeType::Number(numbers::either(*a, *b, expr.span)?)
            }
            (NodeType::Choice(_), NodeType::Choice(_)) => {
                let shared = enumerations::shared(&sides[0], &sides[1], &self.model.scope);
                let values =
                    shared.ok_or_else(|| self.unrelated(&sides[0], &sides[1]).at(expr.span))?;
                sides = sides.map(|side| enumerations::settled(side, &values));
                NodeType::Choice(Some(values))
            }
            (NodeType::Time, _) => return Err(self.mismatch(&sides[0], "")),
            (wanted, _) => return Err(self.mismatch(&sides[1], wanted.noun())),
        };
        let [value, first] = sides;
        Ok(Tree::new(Form::Call(Function::Last), [event, value, first], node_type, expr.span))
    }
}

fn too_deep(span: Span) -> Problem {
    Problem::new(Kind::Limit, "over the limit on nesting, once the functions are written out")
        .at(span)
}

impl crate::model::Model {
    pub(in crate::model) fn unknown_function(&self, name: &str) -> Problem {
        if let Some(modality) = Modality::named(name) {
            let message = format!("`{}` needs an assertion of the kind Temporal", modality.name());
            return Problem::new(Kind::Syntax, message);
        }
        let problem = Problem::new(Kind::Syntax, format!("`{name}` is not a function"));
        if let Some(Symbol::Family(_)) = self.scope.symbol(name) {
            return problem.hint(format!("a member of a family is written `{name}[…]`"));
        }
        let own =
            self.scope.functions.keys().filter_map(|id| Some(self.spec.entry(*id)?.bare_name()));
        match similar(name, own) {
            Some(similar) => {
                problem.hint(format!("did you mean `{similar}`?")).fix(Fix::Replace(similar))
            }
            None => problem.hint(
                "the functions are abs, min, max, round, DURATION, SINCE and LAST, \
                 the quantifiers such as `ALL(p: T, c)`, and constants named like `f(x)`",
            ),
        }
    }
}
