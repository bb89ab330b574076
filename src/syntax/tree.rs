//! The syntax tree. A node holds no text: its span finds it.

use crate::spec::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub form: Form,
    pub operands: Vec<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    Number,
    Truth(bool),
    Name,
    Never,
    Otherwise,
    Inmode,
    Brackets,
    Prime,
    Not,
    Negate,
    Event(Edge),
    Call(Function),
    If,
    /// The first operand is looked for among the others.
    In,
    /// Operands joined by operators of one precedence, each with its own span. Only `AND`, `OR`,
    /// sums and comparisons have more than two.
    Infix(Vec<(Operator, Span)>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Iff,
    Implies,
    Or,
    When,
    While,
    And,
    Compare(Relation),
    Plus,
    Minus,
    Times,
    Divide,
    Modulo,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Relation {
    pub const ALL: [Relation; 6] =
        [Self::Equal, Self::Unequal, Self::Less, Self::AtMost, Self::Greater, Self::AtLeast];

    /// The same relation with its sides swapped.
    pub fn mirrored(self) -> Relation {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
            Self::Equal | Self::Unequal => self,
        }
    }

    pub fn negated(self) -> Relation {
        match self {
            Self::Equal => Self::Unequal,
            Self::Unequal => Self::Equal,
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Greater => Self::AtMost,
            Self::AtLeast => Self::Less,
        }
    }

    pub fn is_order(self) -> bool {
        !matches!(self, Self::Equal | Self::Unequal)
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "=",
            Self::Unequal => "!=",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    /// `@T`
    Rises,
    /// `@F`
    Falls,
    /// `@C`
    Changes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Abs,
    Min,
    Max,
    Round,
    Duration,
    Since,
}

/// A type as it is written in a definition.
#[derive(Clone, Debug, PartialEq)]
pub enum TypeForm {
    Named(Span),
    Enumeration(Vec<Span>),
    Range(Expr, Expr),
}

impl Expr {
    pub fn without_brackets(&self) -> &Expr {
        let mut inner = self;
        while inner.form == Form::Brackets {
            inner = &inner.operands[0];
        }
        inner
    }

    /// The first operator of an infix node.
    pub fn operator(&self) -> Option<Operator> {
        match &self.form {
            Form::Infix(operators) => Some(operators[0].0),
            _ => None,
        }
    }

    /// Whether it is of the sort *event*, which its shape alone decides.
    pub fn is_event(&self) -> bool {
        let inner = self.without_brackets();
        match (&inner.form, inner.operator()) {
            (Form::Event(_) | Form::Never, _) => true,
            (_, Some(Operator::And)) => inner.operands.iter().any(Expr::is_event),
            (_, Some(Operator::Or)) => inner.operands.iter().all(Expr::is_event),
            (_, Some(Operator::When | Operator::While)) => inner.operands[0].is_event(),
            _ => false,
        }
    }

    /// Whether it joins or negates truth values.
    pub fn is_connective(&self) -> bool {
        use Operator::{And, Iff, Implies, Or, When, While};
        self.form == Form::Not
            || matches!(self.operator(), Some(And | Or | Implies | Iff | When | While))
    }

    /// Whether `@T(Inmode)` is among the events that can make it occur.
    pub fn has_entry(&self) -> bool {
        let inner = self.without_brackets();
        match inner.form {
            Form::Event(edge) => {
                edge == Edge::Rises && inner.operands[0].without_brackets().form == Form::Inmode
            }
            _ => inner.is_event() && inner.operands.iter().any(Expr::has_entry),
        }
    }

    /// This node and all below it, in the order of the text.
    pub fn nodes(&self) -> impl Iterator<Item = &Expr> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.operands.iter().rev());
            Some(node)
        })
    }
}
