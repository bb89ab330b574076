//! Clocks, timeouts and deadlines.

use super::{Context, Lowering, Number, Result, Value, relate, type_error};
use crate::model::{Bounds, Clock, Fix, Op, Role, Term, Type, Variable, VariableId};
use crate::spec::{Field, Place, Span};
use crate::syntax::{Edge, Expr, Form, Function, Operator, Relation};

impl Lowering<'_> {
    pub(super) fn is_time(&self, expr: &Expr) -> bool {
        let name = expr.without_brackets();
        name.form == Form::Name
            && self.model.is_timed()
            && name.span.of(self.text).eq_ignore_ascii_case("time")
    }

    pub(super) fn time(&mut self, span: Span) -> Result<Value> {
        self.need_time(span)?;
        Ok(self.clock_value("time", false, Term::TRUE))
    }

    /// `DURATION(c)` or `SINCE(e)`.
    pub(super) fn clock(&mut self, expr: &Expr, function: Function) -> Result<Value> {
        self.need_time(expr.span)?;
        let (argument, first_mention) = (&expr.operands[0], self.mentions.len());
        let is_since = function == Function::Since;
        let outer = (self.step_mark, self.inside_event, self.event_guard);
        self.event_guard = Term::TRUE;
        self.inside_event &= is_since;
        let term = if is_since {
            self.checked_event(argument, "the argument of `SINCE`")?
        } else {
            self.one_state(argument, "the argument of `DURATION`", Self::truth)?
        };
        (self.step_mark, self.inside_event, self.event_guard) = outer;
        for mention in self.mentions[first_mention..].iter_mut().filter(|_| is_since) {
            // The event belongs to earlier steps, unless the clock's own new value is read.
            (mention.follows_prime, mention.old, mention.new) = (mention.new, true, false);
        }
        Ok(self.clock_value(expr.span.of(self.text), is_since, term))
    }

    /// `time' - time`, if that is what `expr` is.
    pub(super) fn time_passed(&mut self, expr: &Expr) -> Result<Option<Value>> {
        let (Some(Operator::Minus), [new, old]) = (expr.operator(), &expr.operands[..]) else {
            return Ok(None);
        };
        let new = new.without_brackets();
        if new.form != Form::Prime || !self.is_time(&new.operands[0]) || !self.is_time(old) {
            return Ok(None);
        }
        self.step_mark.get_or_insert(new.span);
        Ok(Some(Value::Time(self.elapsed(expr.span)?, None)))
    }

    /// `@C(time)` or a timeout, if that is what the event is.
    pub(super) fn timed_event(&mut self, edge: Edge, argument: &Expr) -> Result<Option<Term>> {
        match (edge, argument.operator(), &argument.operands[..]) {
            (Edge::Changes, ..) if self.is_time(argument) => {
                let elapsed = self.elapsed(argument.span)?;
                Ok(Some(self.terms().less(Term::ZERO, elapsed)))
            }
            (Edge::Rises, Some(Operator::Compare(relation)), [left, right]) => {
                let (clock, relation, bound) = if self.is_clock(left) {
                    (left, relation, right)
                } else {
                    (right, relation.mirrored(), left)
                };
                match relation {
                    _ if !self.is_clock(clock) => Ok(None),
                    Relation::AtLeast | Relation::Equal => {
                        self.timeout(clock, Relation::AtLeast, bound).map(Some)
                    }
                    Relation::Greater => self.timeout(clock, relation, bound).map(Some),
                    _ => Ok(None),
                }
            }
            _ => Ok(None),
        }
    }

    /// Checks what a time is compared with and, in a table, notes the deadlines that it sets.
    pub(super) fn time_bound(
        &mut self,
        clock: Option<VariableId>,
        relation: Relation,
        (expr, value): (&Expr, &Value),
    ) -> Result<Number> {
        let bound = self.whole(expr, value)?;
        if let (Some(clock), Context::Table { .. }) = (clock, self.context) {
            let offsets: &[i64] = match relation {
                Relation::AtLeast | Relation::Less => &[0],
                Relation::Greater | Relation::AtMost => &[1],
                Relation::Equal | Relation::Unequal => &[0, 1],
            };
            let old_bound = self.model.at_rest(bound.term);
            for offset in offsets {
                let deadline = self.terms().plus(old_bound, *offset);
                let deadlines = &mut self.clock_mut(clock).deadlines;
                if !deadlines.contains(&deadline) {
                    deadlines.push(deadline);
                }
            }
        }
        Ok(bound)
    }

    fn timeout(&mut self, clock: &Expr, relation: Relation, bound: &Expr) -> Result<Term> {
        let Value::Time(before, Some(id)) = self.value(clock)? else { return Err(None) };
        let (old, new) = self.old_and_new(bound, "the argument of an event", true)?;
        let old = self.time_bound(Some(id), relation, (bound, &old))?;
        let new = self.whole(bound, &new)?;
        let least = i64::from(relation == Relation::AtLeast);
        if old.bounds.low < least {
            let text = bound.span.of(self.text);
            let message =
                format!("`{text}` can be {}, and this timeout would then never fire", least - 1);
            let safe = format!("max({text}, {least})");
            return Err(type_error(bound.span, message)
                .hint(format!("write `{safe}`"))
                .fix(Fix::Replace(safe))
                .into());
        }
        let running = self.clock_mut(id).running;
        let terms = self.terms();
        let reached = terms.make(Op::Reached(id), [running]);
        let was_due = relate(terms, relation, before, old.term);
        let is_due = relate(terms, relation, reached, new.term);
        Ok(terms.and_not(is_due, was_due))
    }

    fn is_clock(&self, expr: &Expr) -> bool {
        self.is_time(expr)
            || matches!(
                expr.without_brackets().form,
                Form::Call(Function::Duration | Function::Since)
            )
    }

    fn elapsed(&mut self, span: Span) -> Result<Term> {
        self.need_time(span)?;
        Ok(self.terms().leaf(Op::Elapsed, Bounds::CLOCK))
    }

    fn need_time(&mut self, span: Span) -> Result<()> {
        self.reads_time = true;
        let text = span.of(self.text);
        if let Context::Constant = self.context {
            return Err(type_error(
                span,
                format!("`{text}` changes, but a constant is needed here"),
            )
            .into());
        }
        if !self.model.is_timed() {
            let problem =
                type_error(span, format!("`{text}` needs time, and this specification has none"));
            return Err(problem
                .hint("give it a time unit, such as `ms`")
                .fix(Fix::SetTimeUnit)
                .into());
        }
        Ok(())
    }

    fn clock_value(&mut self, name: &str, is_since: bool, argument: Term) -> Value {
        let model = &mut *self.model;
        let next_id = VariableId(model.variables.len() as u32);
        let id = *model.clocks.entry((is_since, argument)).or_insert(next_id);
        if id == next_id {
            let (running, reset) = if is_since {
                (Term::TRUE, argument)
            } else {
                let afterwards = model.primed(argument);
                (argument, model.terms.and_not(argument, afterwards))
            };
            model.variables.push(Variable {
                value_type: Type::Number { bounds: Bounds::CLOCK, places: 0 },
                unit: model.spec.text(Place::Header(Field::TimeUnit)),
                initial: Some(0),
                clock: Some(Clock { running, reset, deadlines: Vec::new() }),
                ..Variable::new(name, Role::Clock, None)
            });
        }
        Value::Time(model.old(id), Some(id))
    }

    fn clock_mut(&mut self, id: VariableId) -> &mut Clock {
        self.model.variables[id.index()].clock.as_mut().expect("only clocks have no upper bound")
    }
}
