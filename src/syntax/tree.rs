//! The syntax tree. A node holds no text: its span finds it.

use crate::spec::Span;

/// An expression as it is written.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub form: Form,
    pub operands: Vec<Expr>,
    pub span: Span,
}

/// What an expression does with its operands.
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

/// An operator that stands between its operands.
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

/// How tightly a form binds, from the loosest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    /// `IF`, whose `ELSE` reaches as far as it can.
    Branch,
    Iff,
    Implies,
    Or,
    When,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Negation,
    Operand,
}

impl Precedence {
    pub fn tighter(self) -> Precedence {
        match self {
            Self::Branch => Self::Iff,
            Self::Iff => Self::Implies,
            Self::Implies => Self::Or,
            Self::Or => Self::When,
            Self::When => Self::And,
            Self::And => Self::Not,
            Self::Not => Self::Comparison,
            Self::Comparison => Self::Sum,
            Self::Sum => Self::Product,
            Self::Product => Self::Negation,
            Self::Negation | Self::Operand => Self::Operand,
        }
    }
}

impl Operator {
    pub fn precedence(self) -> Precedence {
        match self {
            Self::Iff => Precedence::Iff,
            Self::Implies => Precedence::Implies,
            Self::Or => Precedence::Or,
            Self::When | Self::While => Precedence::When,
            Self::And => Precedence::And,
            Self::Compare(_) => Precedence::Comparison,
            Self::Plus | Self::Minus => Precedence::Sum,
            Self::Times | Self::Divide | Self::Modulo => Precedence::Product,
        }
    }

    /// Whether it joins truth values.
    pub fn is_connective(self) -> bool {
        self.precedence() <= Precedence::And
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Iff => "<=>",
            Self::Implies => "=>",
            Self::Or => "OR",
            Self::When => "WHEN",
            Self::While => "WHILE",
            Self::And => "AND",
            Self::Compare(relation) => relation.symbol(),
            Self::Plus => "+",
            Self::Minus => "-",
            Self::Times => "*",
            Self::Divide => "/",
            Self::Modulo => "MOD",
        }
    }
}

/// How the two sides of a comparison are to stand to each other.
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

/// The change that an event waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    /// `@T`
    Rises,
    /// `@F`
    Falls,
    /// `@C`
    Changes,
}

impl Edge {
    pub const ALL: [Edge; 3] = [Edge::Rises, Edge::Falls, Edge::Changes];

    pub fn symbol(self) -> &'static str {
        match self {
            Edge::Rises => "@T",
            Edge::Falls => "@F",
            Edge::Changes => "@C",
        }
    }
}

/// A function that the language has built in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Abs,
    Min,
    Max,
    Round,
    Duration,
    Since,
}

impl Function {
    pub fn name(self) -> &'static str {
        match self {
            Function::Abs => "abs",
            Function::Min => "min",
            Function::Max => "max",
            Function::Round => "round",
            Function::Duration => "DURATION",
            Function::Since => "SINCE",
        }
    }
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
}
