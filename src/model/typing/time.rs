//! Clocks and timeouts.

use super::numbers::too_large;
use super::{Checker, Context, Result, one_state, type_error};
use crate::model::tree::{Form, NodeType, Tree};
use crate::model::{Bounds, Fix};
use crate::spec::Span;
use crate::syntax::{self, Expr, Function, Operator, Relation};

impl Checker<'_> {
    pub(super) fn is_time(&self, expr: &Expr) -> bool {
        let name = expr.without_brackets();
        name.form == syntax::Form::Name
            && self.model.is_timed()
            && name.span.of(self.text).eq_ignore_ascii_case("time")
    }

    pub(super) fn time(&mut self, span: Span) -> Result<Tree> {
        self.check_has_time(span)?;
        Ok(Tree::new(Form::Time, [], NodeType::Time, span))
    }

    /// `DURATION(c)` or `SINCE(e)`.
    pub(super) fn clock(&mut self, expr: &Expr, function: Function) -> Result<Tree> {
        self.check_has_time(expr.span)?;
        let (was_inside, guard) = (self.inside_event, self.event_guard.take());
        let argument = if function == Function::Since {
            self.checked_event(&expr.operands[0], "the argument of `SINCE`")?
        } else {
            self.inside_event = false;
            one_state(self.truth(&expr.operands[0])?, "the argument of `DURATION`")?
        };
        self.inside_event = was_inside;
        self.event_guard = guard;
        Ok(Tree::new(Form::Call(function), [argument], NodeType::Time, expr.span))
    }

    /// Whether `expr` is `time' - time`.
    pub(super) fn is_time_passed(&self, expr: &Expr) -> bool {
        let (Some(Operator::Minus), [new, old]) = (expr.operator(), &expr.operands[..]) else {
            return false;
        };
        let new = new.without_brackets();
        new.form == syntax::Form::Prime && self.is_time(&new.operands[0]) && self.is_time(old)
    }

    pub(super) fn time_passed(&self, span: Span) -> Result<Tree> {
        self.check_has_time(span)?;
        Ok(Tree::new(Form::Elapsed, [], NodeType::Time, span))
    }

    /// Checks what a time is set beside.
    pub(super) fn check_time_bound(&self, bound: &Tree) -> Result<()> {
        // A clock must be able to count past its deadline, which can be one above the bound.
        if self.whole(bound)?.bounds.high + 2 > Bounds::CLOCK.high {
            return Err(too_large(bound.span));
        }
        Ok(())
    }

    pub(super) fn checked_timeout(&self, event: Tree) -> Result<Tree> {
        let timeout = event.as_timeout().ok_or(None)?;
        let least = i64::from(timeout.relation == Relation::AtLeast);
        if self.whole(timeout.bound)?.bounds.low >= least {
            return Ok(event);
        }
        let text = self.quote(timeout.bound);
        let message =
            format!("`{text}` can be {}, and this timeout would then never fire", least - 1);
        let safe = format!("max({text}, {least})");
        let problem = type_error(timeout.bound.span, message);
        Err(problem.hint(format!("write `{safe}`")).fix(Fix::Replace(safe)).into())
    }

    fn check_has_time(&self, span: Span) -> Result<()> {
        let text = span.of(self.text);
        if let Context::Constant = self.context {
            let message = format!("`{text}` changes, but a constant is needed here");
            return Err(type_error(span, message).into());
        }
        if !self.model.is_timed() {
            let message = format!("`{text}` needs time, and this specification has none");
            let problem = type_error(span, message).hint("give it a time unit, such as `ms`");
            return Err(problem.fix(Fix::SetTimeUnit).into());
        }
        Ok(())
    }
}
