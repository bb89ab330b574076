//! Events, `WHEN`, `WHILE` and `Inmode`.

use super::logic::check_entry_stands_alone;
use super::{Checker, Context, Result, one_state, type_error};
use crate::model::Fix;
use crate::model::tree::{Form, NodeType, Tree};
use crate::spec::{Span, TableKind};
use crate::syntax::{self, Edge, Expr, Operator, Relation};

impl Checker<'_> {
    /// A cell of a mode or event table.
    pub fn event_cell(&mut self, cell: &Expr) -> Result<Tree> {
        let tree = self.checked_event(cell, "a cell of this table")?;
        match self.context {
            // Only now is it known to have an entry, which changes what its other events mean.
            Context::Table { in_row, .. } if tree.has_entry() => {
                self.event_guard = in_row;
                self.checked_event(cell, "a cell of this table")
            }
            _ => Ok(tree),
        }
    }

    /// An event, which in a cell with `@T(Inmode)` counts only in the row's modes.
    pub(super) fn guarded(&self, event: Tree) -> Tree {
        match self.event_guard {
            Some(in_row) if event.is_event() && !event.has_entry() => {
                let span = event.span;
                Tree::new(Form::InRow, [in_row.clone(), event], NodeType::Event, span)
            }
            _ => event,
        }
    }

    /// `expr`, which must be an event because it is `what`.
    pub fn checked_event(&mut self, expr: &Expr, what: &str) -> Result<Tree> {
        let tree = self.truth(expr)?;
        if tree.is_event() || tree.is_void() {
            return Ok(tree);
        }
        let inner = tree.without_brackets();
        let mut culprit = &tree;
        if inner.operator() == Some(Operator::Or) {
            culprit = inner.operands.iter().find(|it| !it.is_event()).unwrap_or(&tree);
        }
        let text = self.quote(culprit);
        let problem =
            type_error(culprit.span, format!("`{text}` is not an event, but {what} must be"));
        Err(problem.hint(format!("for the moment when it becomes true, write `@T({text})`")).into())
    }

    pub(super) fn event(&mut self, expr: &Expr, edge: Edge) -> Result<Tree> {
        let is_of_modes = expr.operands[0].without_brackets().form == syntax::Form::Inmode;
        if is_of_modes
            && edge == Edge::Rises
            && matches!(self.context, Context::Table { kind: TableKind::Mode, .. })
        {
            let message =
                "`@T(Inmode)` can never fire in a mode table, whose rows start from their modes";
            return Err(type_error(expr.span, message).into());
        }
        let was_inside = self.inside_event;
        self.inside_event |= !is_of_modes;
        let argument = self.any(&expr.operands[0])?;
        self.inside_event = was_inside;
        if argument.is_event() && argument.is_written() {
            let text = self.quote(&argument);
            let problem = type_error(expr.span, format!("`{text}` is an event already"));
            return Err(problem
                .hint(format!("write `{text}`"))
                .fix(Fix::Replace(text.into()))
                .into());
        }
        let event = self.edge(edge, one_state(argument, "the argument of an event")?, expr.span)?;
        Ok(self.guarded(event))
    }

    fn edge(&mut self, edge: Edge, argument: Tree, span: Span) -> Result<Tree> {
        let event = |form, argument| Tree::new(form, [argument], NodeType::Event, span);
        let inner = argument.without_brackets();
        match edge {
            Edge::Changes if inner.form == Form::Time => {
                Ok(Tree::new(Form::TimePasses, [], NodeType::Event, span))
            }
            Edge::Changes if inner.node_type == NodeType::Time => Err(self.mismatch(inner, "")),
            Edge::Changes => {
                let [argument, _] = self.comparison(argument.clone(), Relation::Equal, argument)?;
                Ok(event(Form::Event(edge), argument))
            }
            _ if !inner.node_type.is_truth() => Err(self.mismatch(inner, "a condition")),
            Edge::Rises if is_timeout(inner) => {
                self.checked_timeout(event(Form::Timeout, argument))
            }
            _ => Ok(event(Form::Event(edge), argument)),
        }
    }

    /// The two sides of `e WHEN d` or `e WHILE c`.
    pub(super) fn conditioned(&mut self, expr: &Expr) -> Result<Vec<Tree>> {
        let event = self.checked_event(&expr.operands[0], "what comes before `WHEN` or `WHILE`")?;
        if expr.operator() == Some(Operator::When) {
            let sides = vec![event, self.truth(&expr.operands[1])?];
            check_entry_stands_alone(&sides, expr.span)?;
            return Ok(sides);
        }
        let condition = one_state(self.any(&expr.operands[1])?, "the condition after `WHILE`")?;
        if !condition.node_type.is_truth() {
            return Err(self.mismatch(&condition, "a condition"));
        }
        Ok(vec![event, condition])
    }

    pub(super) fn inmode(&mut self, span: Span) -> Result<Tree> {
        let message = match self.context {
            Context::Table { kind: TableKind::Condition, .. }
            | Context::Constant
            | Context::Expectation
            | Context::Temporal
            | Context::Formula => "`Inmode` belongs in a cell of a mode or event table",
            Context::Table { in_row: None, .. } => "`Inmode` needs a row that lists its modes",
            Context::Table { .. } if self.inside_event => {
                "`Inmode` must be the whole argument of an event, as in `@T(Inmode) WHEN c`"
            }
            Context::Table { in_row: Some(in_row), .. } => {
                return Ok(Tree::new(Form::Inmode, [in_row.clone()], NodeType::Truth, span));
            }
        };
        Err(type_error(span, message).into())
    }
}

/// Whether `@T` of this is a timeout: it is one comparison, which a growing clock comes to meet.
fn is_timeout(argument: &Tree) -> bool {
    let is_met_later =
        |relation| matches!(relation, Relation::AtLeast | Relation::Greater | Relation::Equal);
    argument.operands.len() == 2
        && argument.comparisons().any(|(left, relation, right)| {
            left.is_clock() && is_met_later(relation)
                || right.is_clock() && is_met_later(relation.mirrored())
        })
}
