//! The syntax tree.

use std::sync::Arc;

use super::Span;
use super::TimeUnit;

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
    /// As it is written, with the unit of time that follows it.
    Number(Box<str>, Option<TimeUnit>),
    Truth(bool),
    Name(Box<str>),
    /// A member of the family with this name. The operands are its indices.
    Member(Box<str>),
    /// A call of the author's function with this name, or of `LAST`.
    Apply(Box<str>),
    Quantified(Quantifier, Box<Binder>),
    Modal(Modality),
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
    /// The first operand lies between the other two.
    Between,
    /// Operands joined by operators of one precedence, each with its own span. Only `AND`, `OR`,
    /// sums and comparisons have more than two.
    Infix(Vec<(Operator, Span)>),
}

/// An operator that stands between its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Iff,
    Implies,
    Until,
    Unless,
    Or,
    Xor,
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
    Until,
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
            Self::Implies => Self::Until,
            Self::Until => Self::Or,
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
            Self::Until | Self::Unless => Precedence::Until,
            Self::Or | Self::Xor => Precedence::Or,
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
            Self::Until => "UNTIL",
            Self::Unless => "UNLESS",
            Self::Or => "OR",
            Self::Xor => "XOR",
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
    Last,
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
            Function::Last => "LAST",
        }
    }
}

/// What is made of the values that an expression has for each value of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    All,
    Any,
    Count,
    Sum,
}

impl Quantifier {
    pub(super) fn named(word: &str) -> Option<Quantifier> {
        let all =
            [("ALL", Self::All), ("ANY", Self::Any), ("COUNT", Self::Count), ("SUM", Self::Sum)];
        all.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|(_, found)| found)
    }
}

/// A temporal operator that stands before its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modality {
    Always,
    Eventually,
    Next,
}

impl Modality {
    pub fn named(word: &str) -> Option<Modality> {
        let all = [Self::Always, Self::Eventually, Self::Next];
        all.into_iter().find(|modality| modality.name().eq_ignore_ascii_case(word))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Always => "ALWAYS",
            Self::Eventually => "EVENTUALLY",
            Self::Next => "NEXT",
        }
    }
}

/// A name, and where it stands.
#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    pub text: Arc<str>,
    pub span: Span,
}

/// `p: T`, which gives a name to each value of a type in turn.
#[derive(Clone, Debug, PartialEq)]
pub struct Binder {
    pub name: Word,
    pub over: TypeForm,
}

/// A type as it is written in a definition.
#[derive(Clone, Debug, PartialEq)]
pub enum TypeForm {
    Named(Word),
    Enumeration(Vec<Word>),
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

    /// This node and all below it, the ends of a quantifier's range included.
    pub fn nodes(&self) -> impl Iterator<Item = &Expr> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.operands.iter().rev());
            if let Form::Quantified(_, binder) = &node.form
                && let TypeForm::Range(low, high) = &binder.over
            {
                pending.extend([high, low]);
            }
            Some(node)
        })
    }

    /// Empties every span, for an expression that is to stand in other texts than its own.
    pub fn forget_spans(&mut self) {
        self.span = Span::default();
        match &mut self.form {
            Form::Infix(operators) => {
                for (_, span) in operators {
                    *span = Span::default();
                }
            }
            Form::Quantified(_, binder) => binder.forget_spans(),
            _ => {}
        }
        for operand in &mut self.operands {
            operand.forget_spans();
        }
    }
}

impl Binder {
    fn forget_spans(&mut self) {
        self.name.span = Span::default();
        match &mut self.over {
            TypeForm::Named(name) => name.span = Span::default(),
            TypeForm::Enumeration(values) => {
                for value in values {
                    value.span = Span::default();
                }
            }
            TypeForm::Range(low, high) => {
                low.forget_spans();
                high.forget_spans();
            }
        }
    }
}
