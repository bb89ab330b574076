//! The resolved, typed tree. It has the shape of the syntax tree, but each name is resolved, each
//! node has a type, and what the language reads specially has a form of its own. A tree that
//! exists is well typed, so nothing that works on one can fail.

mod reads;
mod spell;

use std::ops::Deref;
use std::sync::Arc;

use smallvec::SmallVec;

pub use reads::Mention;

use super::{Bounds, Enumeration, VariableId};
use crate::spec::Span;
use crate::syntax::{Edge, Function, Modality, Operator, Relation};

/// A node with all that is below it. Clones share it.
#[derive(Clone, Debug)]
pub struct Tree(Arc<Node>);

/// One operator or leaf of a [`Tree`].
#[derive(Clone, Debug)]
pub struct Node {
    pub form: Form,
    pub operands: SmallVec<[Tree; 2]>,
    pub node_type: NodeType,
    /// Where the author wrote it. Empty for a node that nobody wrote.
    pub span: Span,
    /// Its first prime or event, which makes it speak of a step.
    pub step_mark: Option<Span>,
    /// Whether it reads no variable and no time.
    pub is_constant: bool,
    /// How many nodes it has, with a shared one counted at each use, and how deep they nest.
    pub size: u32,
    pub depth: u16,
}

/// What a node does with its operands.
#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    Truth(bool),
    /// In units of its last place.
    Number(i64),
    /// A value of an enumeration.
    Value(Arc<str>),
    /// A constant's name. Its operand is its value.
    Constant(Arc<str>),
    /// As an event, it occurs in the step. In any other type, it is a value in one state.
    Variable(VariableId),
    Brackets,
    /// An index, a call, a quantifier or a member that varies, with what that stands for.
    Expansion,
    /// Stands for the operands that a constant before them has ruled out. Its value never matters.
    RuledOut,
    Modal(Modality),
    Prime,
    Not,
    Negate,
    If,
    /// The first operand is looked for among the others.
    In,
    /// Operands joined by operators of one precedence, each with its own span.
    Infix(SmallVec<[(Operator, Span); 1]>),
    Call(Function),
    Event(Edge),
    Never,
    /// Its operand says whether the mode is one of the row's.
    Inmode,
    /// In a cell with `@T(Inmode)`: another event, the second operand, which counts only in the
    /// row's modes, the first.
    InRow,
    /// An enumeration variable as a value of another enumeration that holds all of its own.
    Recode,
    Time,
    /// `time' - time`
    Elapsed,
    /// `@C(time)`
    TimePasses,
    /// `@T` of a comparison between a clock and a bound; see [`Node::as_timeout`].
    Timeout,
}

/// What a node's value is.
#[derive(Clone, Debug, PartialEq)]
pub enum NodeType {
    /// True or false, but no event.
    Truth,
    Event,
    Number(Number),
    /// Types share value names, so a value has an enumeration only once it is known which one it
    /// is compared within.
    Choice(Option<Arc<Enumeration>>),
    /// A clock, or the time passed. Neither has an upper bound.
    Time,
}

/// The type of a number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    /// As the language defines them, in units of the last place. A term's own may be tighter, but
    /// which specifications are accepted must not depend on how well terms simplify.
    pub bounds: Bounds,
    pub places: u32,
}

/// The parts of a timeout, which occurs when the clock comes to stand in `relation` to the bound.
pub struct Timeout<'a> {
    pub clock: &'a Tree,
    /// `AtLeast` or `Greater`.
    pub relation: Relation,
    pub bound: &'a Tree,
}

impl Deref for Tree {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}

impl Tree {
    pub fn new(
        form: Form,
        operands: impl IntoIterator<Item = Tree>,
        node_type: NodeType,
        span: Span,
    ) -> Tree {
        let operands: SmallVec<[Tree; 2]> = operands.into_iter().collect();
        let step_mark = match form {
            Form::Prime | Form::Event(_) | Form::Never => Some(span),
            Form::Timeout | Form::TimePasses | Form::Elapsed => Some(span),
            // The event of a `SINCE` or a `LAST` belongs to earlier steps.
            Form::Call(Function::Since | Function::Last) => None,
            Form::Variable(_) if node_type == NodeType::Event => Some(span),
            _ => operands.iter().find_map(|operand| operand.step_mark),
        };
        let is_constant = step_mark.is_none()
            && node_type != NodeType::Time
            && !matches!(form, Form::Variable(_) | Form::Call(Function::Last) | Form::Modal(_))
            && operands.iter().all(|operand| operand.is_constant);
        let size = operands.iter().fold(1, |size, it| it.size.saturating_add(size));
        let depth = operands.iter().map(|it| it.depth.saturating_add(1)).max().unwrap_or(0);
        Tree(Arc::new(Node {
            form,
            operands,
            node_type,
            span,
            step_mark,
            is_constant,
            size,
            depth,
        }))
    }

    pub fn truth(truth: bool) -> Tree {
        Tree::new(Form::Truth(truth), [], NodeType::Truth, Span::default())
    }

    /// `value` counts units of the last place.
    pub fn number(value: i64, places: u32) -> Tree {
        let number = Number { bounds: Bounds::exactly(value), places };
        Tree::new(Form::Number(value), [], NodeType::Number(number), Span::default())
    }

    /// A value of any enumeration that has it.
    pub fn value(name: Arc<str>) -> Tree {
        Tree::new(Form::Value(name), [], NodeType::Choice(None), Span::default())
    }

    pub fn negated(&self) -> Tree {
        Tree::new(Form::Not, [self.clone()], NodeType::Truth, Span::default())
    }

    /// This tree, which reads one state, as read in the new state.
    pub fn primed(&self) -> Tree {
        Tree::new(Form::Prime, [self.clone()], self.node_type.clone(), Span::default())
    }

    pub fn all(parts: impl IntoIterator<Item = Tree>) -> Tree {
        Tree::junction(Operator::And, parts.into_iter().collect())
    }

    pub fn any(parts: impl IntoIterator<Item = Tree>) -> Tree {
        Tree::junction(Operator::Or, parts.into_iter().collect())
    }

    /// Two numbers or times, or two values that have been settled in one enumeration.
    pub fn compared(left: Tree, relation: Relation, right: Tree) -> Tree {
        Tree::infix(Operator::Compare(relation), vec![left, right], NodeType::Truth)
    }

    /// That an enumeration variable has one of `values`, which are among its own.
    pub fn has_value(variable: VariableId, own: &Arc<Enumeration>, values: &[i64]) -> Tree {
        let leaf = |form| Tree::new(form, [], NodeType::Choice(Some(own.clone())), Span::default());
        let subject = leaf(Form::Variable(variable));
        let value = |position: &i64| leaf(Form::Value(own[*position as usize].clone()));
        if let [only] = values {
            return Tree::compared(subject, Relation::Equal, value(only));
        }
        let operands = [subject].into_iter().chain(values.iter().map(value));
        Tree::new(Form::In, operands, NodeType::Truth, Span::default())
    }

    /// Operands joined by one operator that nobody wrote.
    pub fn infix(operator: Operator, operands: Vec<Tree>, node_type: NodeType) -> Tree {
        let operators = (1..operands.len()).map(|_| (operator, Span::default())).collect();
        Tree::new(Form::Infix(operators), operands, node_type, Span::default())
    }

    pub fn without_brackets(&self) -> &Tree {
        let mut inner = self;
        while matches!(inner.form, Form::Brackets | Form::Expansion) {
            inner = &inner.operands[0];
        }
        inner
    }

    /// This node and all below it, in the order of the text.
    pub fn nodes(&self) -> impl Iterator<Item = &Tree> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.operands.iter().rev());
            Some(node)
        })
    }

    /// The same for all clones of one node, if it has any.
    pub(super) fn shared_identity(&self) -> Option<usize> {
        if Arc::strong_count(&self.0) > 1 { Some(Arc::as_ptr(&self.0) as usize) } else { None }
    }

    pub(super) fn node_mut(&mut self) -> &mut Node {
        Arc::make_mut(&mut self.0)
    }

    fn junction(operator: Operator, mut parts: Vec<Tree>) -> Tree {
        match parts.len() {
            0 => Tree::truth(operator == Operator::And),
            1 => parts.remove(0),
            _ => {
                let node_type = NodeType::of_connective(operator, &parts);
                Tree::infix(operator, parts, node_type)
            }
        }
    }
}

impl Node {
    /// The first operator of an infix node.
    pub fn operator(&self) -> Option<Operator> {
        match &self.form {
            Form::Infix(operators) => Some(operators[0].0),
            _ => None,
        }
    }

    pub fn is_event(&self) -> bool {
        self.node_type == NodeType::Event
    }

    /// Whether constants rule it out, so that it never holds and may stand for an event.
    pub fn is_void(&self) -> bool {
        match (&self.form, self.operator()) {
            (Form::RuledOut, _) => true,
            (Form::Brackets | Form::Expansion, _) | (_, Some(Operator::When | Operator::While)) => {
                self.operands[0].is_void()
            }
            (_, Some(Operator::And)) => self.operands.iter().any(|it| it.is_void()),
            (_, Some(Operator::Or)) => self.operands.iter().all(|it| it.is_void()),
            _ => false,
        }
    }

    /// Whether a variable of its own holds its value.
    pub fn is_stored(&self) -> bool {
        matches!(self.form, Form::Variable(_) | Form::Call(Function::Last))
    }

    /// Whether it is an operator of temporal logic.
    pub fn is_temporal(&self) -> bool {
        matches!(self.form, Form::Modal(_))
            || matches!(self.operator(), Some(Operator::Until | Operator::Unless))
    }

    pub fn is_written(&self) -> bool {
        self.span != Span::default()
    }

    /// Whether it joins or negates truth values.
    pub fn is_connective(&self) -> bool {
        self.form == Form::Not || self.operator().is_some_and(Operator::is_connective)
    }

    /// Whether it is `time`, a `DURATION` or a `SINCE`, in brackets or not.
    pub fn is_clock(&self) -> bool {
        match self.form {
            Form::Brackets | Form::Expansion => self.operands[0].is_clock(),
            Form::Time | Form::Call(Function::Duration | Function::Since) => true,
            _ => false,
        }
    }

    /// The decimal places of a number or a time.
    pub fn places(&self) -> Option<u32> {
        match self.node_type {
            NodeType::Number(number) => Some(number.places),
            NodeType::Time => Some(0),
            _ => None,
        }
    }

    /// The links of a comparison: `a < x <= b` has two. Any other node has none.
    pub fn comparisons(&self) -> impl Iterator<Item = (&Tree, Relation, &Tree)> {
        let operators = if let Form::Infix(operators) = &self.form { &operators[..] } else { &[] };
        operators.iter().zip(self.operands.windows(2)).filter_map(|(link, sides)| match link.0 {
            Operator::Compare(relation) => Some((&sides[0], relation, &sides[1])),
            _ => None,
        })
    }

    pub fn as_timeout(&self) -> Option<Timeout<'_>> {
        if self.form != Form::Timeout {
            return None;
        }
        let (left, relation, right) = self.operands[0].without_brackets().comparisons().next()?;
        let (clock, relation, bound) = if left.is_clock() {
            (left, relation, right)
        } else {
            (right, relation.mirrored(), left)
        };
        let relation = if relation == Relation::Equal { Relation::AtLeast } else { relation };
        Some(Timeout { clock, relation, bound })
    }

    /// Whether `@T(Inmode)` is among the events that can make it occur.
    pub fn has_entry(&self) -> bool {
        match self.form {
            Form::Event(edge) => {
                edge == Edge::Rises && self.operands[0].without_brackets().form == Form::Inmode
            }
            _ => self.is_event() && self.operands.iter().any(|operand| operand.has_entry()),
        }
    }
}

impl NodeType {
    pub fn is_truth(&self) -> bool {
        matches!(self, NodeType::Truth | NodeType::Event)
    }

    /// What values of this type are called in a message.
    pub fn noun(&self) -> &'static str {
        match self {
            NodeType::Truth | NodeType::Event => "true or false",
            NodeType::Number(_) => "a number",
            NodeType::Choice(_) => "an enumeration value",
            NodeType::Time => "a time",
        }
    }

    pub(super) fn of_connective(operator: Operator, operands: &[Tree]) -> NodeType {
        let is_event = match operator {
            Operator::And => operands.iter().any(|operand| operand.is_event()),
            Operator::Or => {
                operands.iter().all(|operand| operand.is_event() || operand.is_void())
                    && operands.iter().any(|operand| operand.is_event())
            }
            Operator::When | Operator::While => true,
            _ => false,
        };
        if is_event { NodeType::Event } else { NodeType::Truth }
    }
}
