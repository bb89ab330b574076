//! Connectives, and the operands that constants rule out.

use super::{Checker, Context, Result, type_error};
use crate::model::tree::{Form, NodeType, Tree};
use crate::model::{Fix, Kind, Problem};
use crate::spec::Span;
use crate::syntax::{self, Expr, Operator, Relation};

impl Checker<'_> {
    /// A formula of temporal logic.
    pub fn temporal(&mut self, expr: &Expr) -> Result<Tree> {
        let tree = self.truth(expr)?;
        let mut pending = vec![&tree];
        while let Some(part) = pending.pop() {
            let inner = part.without_brackets();
            let is_logic = inner.is_connective() && !inner.is_event();
            if is_logic || inner.is_temporal() {
                pending.extend(&inner.operands);
            } else if inner.nodes().any(|node| node.is_temporal()) {
                let message = "a temporal operator cannot stand within a condition or an event";
                return Err(type_error(part.span, message).into());
            }
        }
        Ok(tree)
    }

    pub(super) fn check_is_temporal(&self, word: &str, span: Span) -> Result<()> {
        if let Context::Temporal = self.context {
            return Ok(());
        }
        let message = format!("`{word}` needs an assertion of the kind Temporal");
        Err(Problem::new(Kind::Syntax, message).at(span).into())
    }

    pub(super) fn connective(
        &mut self,
        expr: &Expr,
        operators: &[(Operator, Span)],
    ) -> Result<Tree> {
        let (operator, span) = operators[0];
        if matches!(operator, Operator::Until | Operator::Unless) {
            self.check_is_temporal(operator.symbol(), span)?;
        }
        let decider = match operator {
            Operator::And | Operator::Implies => Some(false),
            Operator::Or => Some(true),
            _ => None,
        };
        let mut parts = Vec::with_capacity(expr.operands.len());
        for (index, operand) in expr.operands.iter().enumerate() {
            let part = self.operand(operand, parts.last(), operator)?;
            let rest = &expr.operands[index + 1..];
            let decides =
                decider.is_some() && !rest.is_empty() && self.deciding(&part, rest) == decider;
            parts.push(part);
            if decides {
                parts.push(Tree::new(Form::RuledOut, [], NodeType::Truth, Span::default()));
                break;
            }
        }
        match operator {
            Operator::And => check_entry_stands_alone(&parts, expr.span)?,
            Operator::Or => check_reach_of_conditions(&parts, operators)?,
            _ => {}
        }
        let node_type = NodeType::of_connective(operator, &parts);
        Ok(Tree::new(Form::Infix(operators[..parts.len() - 1].into()), parts, node_type, expr.span))
    }

    /// The value of `condition`, if it is a constant that may rule out some of `rest`.
    ///
    /// Where no index takes part, nothing is ruled out, so that a slip there is still reported and
    /// an expression has the type that its text gives it.
    pub(super) fn deciding(&mut self, condition: &Tree, rest: &[Expr]) -> Option<bool> {
        let is_member = |node: &Expr| matches!(node.form, syntax::Form::Member(_));
        if condition.is_constant
            && (!self.bindings.is_empty() || rest.iter().flat_map(Expr::nodes).any(is_member))
        {
            return Some(self.evaluate(condition) != 0);
        }
        None
    }

    /// An operand of `operator`, which follows `before`.
    fn operand(&mut self, expr: &Expr, before: Option<&Tree>, operator: Operator) -> Result<Tree> {
        let tree = self.any(expr)?;
        let meant = match (before, operator, &tree.node_type) {
            (_, _, NodeType::Truth | NodeType::Event) => None,
            (None, Operator::Implies, NodeType::Number(_) | NodeType::Time) => {
                let arrow = self.text[expr.span.range().end..].trim_start();
                let start = self.text.len() - arrow.len();
                arrow.starts_with("=>").then(|| (Span::new(start..start + 2), ">=".into()))
            }
            (Some(before), _, NodeType::Choice(_)) => self.as_list(before, &tree),
            _ => None,
        };
        let Some((span, meant)) = meant.filter(|_| tree.is_written()) else {
            return self.checked_truth(tree);
        };
        let problem = self.mismatch(&tree, "something true or false").ok_or(None)?;
        Err(problem
            .at(span)
            .hint(format!("did you mean `{meant}`?"))
            .fix(Fix::Replace(meant))
            .into())
    }

    /// What is meant by `x = A OR B` or by `x != A OR B`, as they are said aloud.
    fn as_list(&self, comparison: &Tree, value: &Tree) -> Option<(Span, String)> {
        let (subject, relation, first) = comparison.comparisons().next()?;
        let (Form::Value(first), Form::Value(second)) = (&first.form, &value.form) else {
            return None;
        };
        let NodeType::Choice(Some(values)) = &subject.node_type else { return None };
        values.get(second)?;
        let word = if relation == Relation::Equal { "IN" } else { "NOT IN" };
        let meant = format!("{} {word} {{{first}, {second}}}", self.quote(subject));
        Some((comparison.span.to(value.span), meant))
    }
}

/// `parts` must all hold for an event to occur.
pub(super) fn check_entry_stands_alone(parts: &[Tree], span: Span) -> Result<()> {
    if parts.iter().filter(|part| part.is_event()).count() > 1
        && parts.iter().any(|it| it.has_entry())
    {
        let message = "`@T(Inmode)` together with another event can never fire";
        let hint = "when the row's modes are entered, no other event in the cell counts";
        return Err(type_error(span, message).hint(hint).into());
    }
    Ok(())
}

/// Refuses `e WHEN d OR c`, unless `c` is an event.
fn check_reach_of_conditions(parts: &[Tree], operators: &[(Operator, Span)]) -> Result<()> {
    for (pair, (_, span)) in parts.windows(2).zip(operators) {
        if matches!(pair[0].operator(), Some(Operator::When | Operator::While))
            && !pair[1].is_event()
            && !pair[1].is_void()
        {
            let message = "it is not clear whether this `OR` belongs to the condition before it";
            let problem = Problem::new(Kind::Syntax, message).at(*span);
            return Err(problem.hint("add brackets, as in `@T(a) WHEN (b OR c)`").into());
        }
    }
    Ok(())
}
