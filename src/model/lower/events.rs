//! Events, `WHEN`, `WHILE` and `Inmode`.

use super::{Context, Lowering, Result, Value, type_error};
use crate::model::Term;
use crate::spec::{Span, TableKind};
use crate::syntax::{Edge, Expr, Form, Operator, Relation};

impl Lowering<'_> {
    /// Whether a cell of a mode or event table holds, given whether the old mode is in its row.
    pub fn event_cell(&mut self, cell: &Expr, in_row: Term) -> Result<Term> {
        if cell.has_entry() {
            self.event_guard = in_row;
            return self.checked_event(cell, "a cell of this table");
        }
        let event = self.checked_event(cell, "a cell of this table")?;
        Ok(self.terms().and([in_row, event]))
    }

    /// Lowers `expr`, which must be an event because it is `what`.
    pub(super) fn checked_event(&mut self, expr: &Expr, what: &str) -> Result<Term> {
        let term = self.truth(expr)?;
        if expr.is_event() {
            return Ok(term);
        }
        let is_alternative = expr.without_brackets().operator() == Some(Operator::Or);
        let alternatives = if is_alternative { &expr.without_brackets().operands[..] } else { &[] };
        let culprit = alternatives.iter().find(|it| !it.is_event()).unwrap_or(expr);
        let text = culprit.span.of(self.text);
        let problem =
            type_error(culprit.span, format!("`{text}` is not an event, but {what} must be"));
        Err(problem.hint(format!("for the moment when it becomes true, write `@T({text})`")).into())
    }

    pub(super) fn event(&mut self, expr: &Expr) -> Result<Term> {
        let Form::Event(edge) = expr.form else {
            self.step_mark.get_or_insert(expr.span);
            return Ok(Term::FALSE);
        };
        if expr.has_entry() && matches!(self.context, Context::Table { kind: TableKind::Mode, .. })
        {
            let message =
                "`@T(Inmode)` can never fire in a mode table, whose rows start from their modes";
            return Err(type_error(expr.span, message).into());
        }
        let argument = expr.operands[0].without_brackets();
        let was_inside = self.inside_event;
        self.inside_event |= argument.form != Form::Inmode;
        let term = self.edge(edge, argument)?;
        self.inside_event = was_inside;
        self.step_mark.get_or_insert(expr.span);
        let guard = if expr.has_entry() { Term::TRUE } else { self.event_guard };
        Ok(self.terms().and([guard, term]))
    }

    fn edge(&mut self, edge: Edge, argument: &Expr) -> Result<Term> {
        if let Some(term) = self.timed_event(edge, argument)? {
            return Ok(term);
        }
        match (edge, self.old_and_new(argument, "the argument of an event", true)?) {
            (Edge::Changes, (old @ Value::Time(..), _)) => Err(self.mismatch(argument, &old, "")),
            (Edge::Changes, (old, new)) => {
                self.compare(Relation::Unequal, (argument, &old), (argument, &new))
            }
            (Edge::Rises, (Value::Truth(old), Value::Truth(new))) => {
                Ok(self.terms().and_not(new, old))
            }
            (Edge::Falls, (Value::Truth(old), Value::Truth(new))) => {
                Ok(self.terms().and_not(old, new))
            }
            (_, (found, _)) => Err(self.mismatch(argument, &found, "a condition")),
        }
    }

    /// `e WHEN d` and `e WHILE c`.
    pub(super) fn conditioned(&mut self, expr: &Expr) -> Result<Term> {
        self.check_entry_stands_alone(expr)?;
        let event = self.checked_event(&expr.operands[0], "what comes before `WHEN` or `WHILE`")?;
        let condition = &expr.operands[1];
        if expr.operator() == Some(Operator::When) {
            let condition = self.truth(condition)?;
            return Ok(self.terms().and([event, condition]));
        }
        let throughout = self.atom(condition, |it, condition| {
            match it.old_and_new(condition, "the condition after `WHILE`", true)? {
                (Value::Truth(old), Value::Truth(new)) => {
                    Ok(Value::Truth(it.terms().and([old, new])))
                }
                (found, _) => Err(it.mismatch(condition, &found, "a condition")),
            }
        })?;
        let Value::Truth(throughout) = throughout else { return Err(None) };
        Ok(self.terms().and([event, throughout]))
    }

    pub(super) fn inmode(&mut self, span: Span) -> Result<Term> {
        let message = match self.context {
            Context::Table { kind: TableKind::Condition, .. }
            | Context::Constant
            | Context::Formula => "`Inmode` belongs in a cell of a mode or event table",
            Context::Table { row: None, .. } => "`Inmode` needs a row that lists its modes",
            Context::Table { .. } if self.inside_event => {
                "`Inmode` must be the whole argument of an event, as in `@T(Inmode) WHEN c`"
            }
            Context::Table { row: Some((mode_class, in_row)), .. } => {
                self.mention(mode_class, span);
                return Ok(in_row);
            }
        };
        Err(type_error(span, message).into())
    }

    pub(super) fn check_entry_stands_alone(&self, expr: &Expr) -> Result<()> {
        let is_joint = matches!(expr.operator(), Some(Operator::And | Operator::When));
        if is_joint
            && expr.operands.iter().filter(|operand| operand.is_event()).count() > 1
            && expr.operands.iter().any(Expr::has_entry)
        {
            let message = "`@T(Inmode)` together with another event can never fire";
            let hint = "when the row's modes are entered, no other event in the cell counts";
            return Err(type_error(expr.span, message).hint(hint).into());
        }
        Ok(())
    }
}
