//! Clocks and timeouts.

use super::numbers::too_large;
use super::{Checker, Context, Result, one_state, type_error};
use crate::model::tree::{Form, NodeType, Tree};
use crate::model::{Bounds, Fix, Role};
use crate::spec::Span;
use crate::syntax::{self, Expr, Function, Operator, Relation, TimeUnit};

impl Checker<'_> {
    pub(super) fn is_time(&self, expr: &Expr) -> bool {
        let syntax::Form::Name(name) = &expr.without_brackets().form else { return false };
        self.model.is_timed() && name.eq_ignore_ascii_case("time")
    }

    pub(super) fn time(&mut self, span: Span) -> Result<Tree> {
        self.check_has_time("time", span)?;
        Ok(Tree::new(Form::Time, [], NodeType::Time, span))
    }

    /// `DURATION(c)` or `SINCE(e)`.
    pub(super) fn clock(&mut self, expr: &Expr, function: Function) -> Result<Tree> {
        self.check_has_time(function.name(), expr.span)?;
        let was_inside = std::mem::replace(&mut self.inside_clock, true);
        let argument = self.of_earlier_steps(|checker| {
            if function == Function::Since {
                return checker.checked_event(&expr.operands[0], "the argument of `SINCE`");
            }
            checker.inside_event = false;
            one_state(checker.truth(&expr.operands[0])?, "the argument of `DURATION`")
        })?;
        self.inside_clock = was_inside;
        Ok(Tree::new(Form::Call(function), [argument], NodeType::Time, expr.span))
    }

    /// Checks an argument that is read on every step, whichever row or line it stands in.
    pub(super) fn of_earlier_steps<T>(
        &mut self,
        check: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let (inside_event, guard, context) =
            (self.inside_event, self.event_guard.take(), self.context);
        if let Context::Expectation = context {
            self.context = Context::Formula;
        }
        let checked = check(self);
        self.inside_event = inside_event;
        self.event_guard = guard;
        self.context = context;
        checked
    }

    /// The `t` of `WITHIN t`.
    pub fn time_limit(&mut self, expr: &Expr) -> Result<Tree> {
        self.check_has_time("WITHIN", expr.span)?;
        let limit = one_state(self.any(expr)?, "the time after `WITHIN`")?;
        self.check_time_bound(&limit)?;
        let varies = |node: &Tree| match node.form {
            Form::Variable(id) => self.model[id].role != Role::Parameter,
            _ => node.is_stored() || node.is_clock(),
        };
        if limit.nodes().any(varies) {
            let message = "the time after `WITHIN` may read only constants and parameters";
            return Err(type_error(expr.span, message).into());
        } else if self.whole(&limit)?.bounds.low < 0 {
            return Err(type_error(expr.span, "the time after `WITHIN` can be below 0").into());
        }
        Ok(limit)
    }

    /// An amount that is followed by `unit`, in the specification's own unit of time.
    pub(super) fn in_time_units(
        &self,
        amount: i64,
        places: u32,
        unit: TimeUnit,
        span: Span,
    ) -> Result<i64> {
        let own_name = self.model.spec.header().time_unit.trim();
        let Some(own) = TimeUnit::named(own_name) else {
            let message =
                "a unit can follow a number only where the specification's time unit is known";
            let problem =
                type_error(span, message).hint(format!("make it one of {}", TimeUnit::NAMES));
            return Err(
                if own_name.is_empty() { problem.fix(Fix::SetTimeUnit) } else { problem }.into()
            );
        };
        let total = i128::from(amount) * i128::from(unit.nanoseconds);
        let divisor = 10_i128.pow(places) * i128::from(own.nanoseconds);
        if total % divisor != 0 {
            let problem = type_error(span, format!("this is not a whole number of {own_name}"));
            return Err(problem
                .hint("round it, or give the specification a finer time unit")
                .into());
        }
        i64::try_from(total / divisor).map_err(|_| too_large(span))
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
        self.check_has_time("time", span)?;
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

    fn check_has_time(&self, text: &str, span: Span) -> Result<()> {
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
