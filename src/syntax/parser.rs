//! Parses tokens by precedence climbing.

use super::{
    Expr, Form, Function, Keyword, Operator, Precedence, Relation, Token, TokenKind, TypeForm,
    tokens,
};
use crate::spec::Span;

/// The limit on nesting, which also bounds every recursion over a tree.
pub const DEEPEST_NESTING: usize = 256;

/// Why a text does not parse.
#[derive(Clone, Debug, PartialEq)]
pub struct SyntaxError {
    pub span: Span,
    pub message: String,
    pub hint: Option<String>,
    /// Whether the text is refused for passing a limit, rather than for being wrong.
    pub over_limit: bool,
}

pub fn parse(text: &str) -> Result<Expr> {
    Parser::new(text).whole(|parser| parser.expression(Precedence::Branch))
}

/// Parses `p LEADS TO q`.
pub fn parse_response(text: &str) -> Result<(Expr, Expr)> {
    let mut parser = Parser::new(text);
    let is = |token: &Token, word: &str| token.span.of(text).eq_ignore_ascii_case(word);
    let words =
        parser.tokens.windows(2).position(|pair| is(&pair[0], "LEADS") && is(&pair[1], "TO"));
    let Some(index) = words else {
        return Err(error(Span::new(0..text.len()), "a response is written `p LEADS TO q`"));
    };
    // The second side is split afresh, as `TO` must not count as an operand before `In` or `Mod`.
    let second_start = parser.tokens[index + 1].span.end as usize;
    let padded = " ".repeat(second_start) + &text[second_start..];
    parser.tokens.truncate(index);
    Ok((parser.whole(|parser| parser.expression(Precedence::Branch))?, parse(&padded)?))
}

pub fn parse_type(text: &str) -> Result<TypeForm> {
    Parser::new(text).whole(|parser| {
        if parser.eat(TokenKind::OpenBrace) {
            let values = parser.list(TokenKind::CloseBrace, "`}`", |parser| {
                parser.expect(TokenKind::Name, "the name of a value")
            });
            return values.map(TypeForm::Enumeration);
        }
        let low = parser.expression(Precedence::Branch)?;
        if low.form == Form::Name && parser.peek().is_none() {
            return Ok(TypeForm::Named(low.span));
        }
        parser.expect(TokenKind::Dots, "`..`").map_err(|error| error.with_hint(TYPE_HINT))?;
        Ok(TypeForm::Range(low, parser.expression(Precedence::Branch)?))
    })
}

pub const TYPE_HINT: &str =
    "a type is `Boolean`, a list such as `{Off, On}` or a range such as `0..100`";

type Result<T> = std::result::Result<T, SyntaxError>;

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    position: usize,
    depth: usize,
    /// The greatest depth within the operand being read. A chain such as `a * b * c` sinks its
    /// first operand one level for each operator, after that operand has been read.
    deepest: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        Parser { text, tokens: tokens(text), position: 0, depth: 0, deepest: 0 }
    }

    fn whole<T>(mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let result = parse(&mut self)?;
        match self.peek() {
            None => Ok(result),
            Some(TokenKind::Close) => Err(error(self.span(), "this `)` has no `(`")),
            Some(_) => Err(self.unexpected("an operator, or nothing more")),
        }
    }

    /// An expression whose operators all have at least precedence `loosest`.
    fn expression(&mut self, loosest: Precedence) -> Result<Expr> {
        let outer_deepest = std::mem::replace(&mut self.deepest, self.depth);
        let first = self.operand()?;
        let expression = self.continued(first, loosest)?;
        self.deepest = self.deepest.max(outer_deepest);
        Ok(expression)
    }

    fn continued(&mut self, mut left: Expr, loosest: Precedence) -> Result<Expr> {
        let mut previous = None;
        while let Some(level) = self.next_precedence().filter(|level| *level >= loosest) {
            if previous.replace(level) == Some(level) {
                if level == Precedence::Comparison {
                    return Err(bad_chain(self.span()));
                }
                self.reach(self.deepest + 1)?;
            }
            left = if self.eat(TokenKind::Keyword(Keyword::In)) {
                self.membership(left)?
            } else {
                self.infix(left, level)?
            };
        }
        Ok(left)
    }

    fn next_precedence(&self) -> Option<Precedence> {
        match self.peek()? {
            TokenKind::Operator(operator) => Some(operator.precedence()),
            TokenKind::Keyword(Keyword::In) => Some(Precedence::Comparison),
            _ => None,
        }
    }

    fn infix(&mut self, left: Expr, level: Precedence) -> Result<Expr> {
        let (start, mut operands, mut operators) = (left.span, vec![left], Vec::new());
        while let Some(TokenKind::Operator(operator)) = self.peek()
            && operator.precedence() == level
        {
            operators.push((operator, self.advance()));
            operands.push(match operator {
                Operator::Implies => self.nested(|parser| parser.expression(level))?,
                _ => self.expression(level.tighter())?,
            });
            use Operator::{And, Compare, Minus, Or, Plus};
            if !matches!(operator, And | Or | Compare(_) | Plus | Minus) {
                break;
            }
        }
        check_chain(&operators, &operands)?;
        Ok(self.node(Form::Infix(operators), operands, start))
    }

    fn membership(&mut self, left: Expr) -> Result<Expr> {
        self.expect(TokenKind::OpenBrace, "`{`")?;
        let members = self.nested(|it| {
            it.list(TokenKind::CloseBrace, "`}`", |it| it.expression(Precedence::Branch))
        })?;
        let start = left.span;
        Ok(self.node(Form::In, [left].into_iter().chain(members).collect(), start))
    }

    fn operand(&mut self) -> Result<Expr> {
        let (start, kind) = (self.span(), self.peek());
        self.position += 1;
        let (form, operands) = match kind {
            Some(TokenKind::Number) => (Form::Number, vec![]),
            Some(TokenKind::Name) if self.peek() == Some(TokenKind::Open) => {
                let message = format!("`{}` is not a function", start.of(self.text));
                let hint = "the functions are abs, min, max, round, DURATION and SINCE";
                return Err(error(start, message).with_hint(hint));
            }
            Some(TokenKind::Name) => (Form::Name, vec![]),
            Some(TokenKind::Keyword(Keyword::True)) => (Form::Truth(true), vec![]),
            Some(TokenKind::Keyword(Keyword::False)) => (Form::Truth(false), vec![]),
            Some(TokenKind::Keyword(Keyword::Never)) => (Form::Never, vec![]),
            Some(TokenKind::Keyword(Keyword::Otherwise)) => (Form::Otherwise, vec![]),
            Some(TokenKind::Keyword(Keyword::Inmode)) => (Form::Inmode, vec![]),
            Some(TokenKind::Keyword(Keyword::Not)) => {
                (Form::Not, vec![self.prefixed(Precedence::Not)?])
            }
            Some(TokenKind::Operator(Operator::Minus)) => {
                (Form::Negate, vec![self.prefixed(Precedence::Negation)?])
            }
            Some(TokenKind::Keyword(Keyword::If)) => (Form::If, self.nested(Self::branches)?),
            Some(TokenKind::Open) => {
                let inner = self.nested(|parser| parser.expression(Precedence::Branch))?;
                self.expect(TokenKind::Close, "`)`")?;
                (Form::Brackets, vec![inner])
            }
            Some(TokenKind::Event(edge)) => (Form::Event(edge), self.arguments(start, 1..=1)?),
            Some(TokenKind::Function(function)) => {
                let counts = match function {
                    Function::Min | Function::Max => 2..=2,
                    Function::Round => 1..=2,
                    Function::Abs | Function::Duration | Function::Since => 1..=1,
                };
                let first = self.position;
                let arguments = self.arguments(start, counts)?;
                if function == Function::Round {
                    self.check_no_decimal_comma(first, &arguments)?;
                }
                (Form::Call(function), arguments)
            }
            _ => {
                self.position -= 1;
                return Err(self.unexpected("a name, a number or `(`"));
            }
        };
        let can_be_primed =
            matches!(form, Form::Name | Form::Call(_) | Form::Brackets | Form::Inmode);
        let mut operand = self.node(form, operands, start);
        if can_be_primed && self.eat(TokenKind::Prime) {
            operand = self.node(Form::Prime, vec![operand], start);
        }
        if self.peek() == Some(TokenKind::Prime) {
            let message = "one prime may follow a name, a call or a bracket, and nothing else";
            return Err(error(self.span(), message));
        }
        Ok(operand)
    }

    /// The operand of `NOT` or `-`. With its own brackets, the two make one level of nesting.
    fn prefixed(&mut self, level: Precedence) -> Result<Expr> {
        if self.peek() == Some(TokenKind::Open) {
            // Read alone first, so that `NOT (a) = NOT (a) = …` cannot recurse uncounted.
            let bracketed = self.operand()?;
            if self.next_precedence().is_none_or(|next| next < level) {
                return Ok(bracketed);
            }
            return self.nested(|parser| parser.continued(bracketed, level));
        }
        self.nested(|parser| parser.expression(level))
    }

    fn branches(&mut self) -> Result<Vec<Expr>> {
        let condition = self.expression(Precedence::Branch)?;
        self.expect(TokenKind::Keyword(Keyword::Then), "`THEN`")?;
        let first = self.expression(Precedence::Branch)?;
        self.expect(TokenKind::Keyword(Keyword::Else), "`ELSE`")?;
        Ok(vec![condition, first, self.expression(Precedence::Branch)?])
    }

    fn arguments(
        &mut self,
        name: Span,
        counts: std::ops::RangeInclusive<usize>,
    ) -> Result<Vec<Expr>> {
        self.expect(TokenKind::Open, "`(`")?;
        let arguments = self.nested(|it| {
            it.list(TokenKind::Close, "`)`", |it| it.expression(Precedence::Branch))
        })?;
        if counts.contains(&arguments.len()) {
            return Ok(arguments);
        }
        let expected = match counts.into_inner() {
            (1, 1) => "one argument",
            (1, _) => "one or two arguments",
            _ => "two arguments",
        };
        Err(error(name.to(self.last_span()), format!("`{}` takes {expected}", name.of(self.text))))
    }

    /// Refuses `round(x * 0,5)`, which would be as good a call with a point for its comma. `first`
    /// is the position of the call's opening bracket.
    fn check_no_decimal_comma(&self, first: usize, arguments: &[Expr]) -> Result<()> {
        let is_whole = |token: &Token| {
            token.kind == TokenKind::Number && !token.span.of(self.text).contains('.')
        };
        for run in self.tokens[first..self.position].windows(3) {
            let [whole, comma, fraction] = run else { continue };
            let is_separator = comma.kind == TokenKind::Comma
                && arguments.iter().any(|argument| argument.span.end == comma.span.start);
            if is_separator
                && is_whole(whole)
                && is_whole(fraction)
                && comma.span.end == fraction.span.start
            {
                let span = whole.span.to(fraction.span);
                let [whole, fraction] = [whole, fraction].map(|token| token.span.of(self.text));
                let message = format!("`{whole},{fraction}` could be one number or two");
                let hint = format!("write `{whole}.{fraction}` or `{whole}, {fraction}`");
                return Err(error(span, message).with_hint(&hint));
            }
        }
        Ok(())
    }

    fn list<T>(
        &mut self,
        close: TokenKind,
        close_text: &str,
        item: impl Fn(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(TokenKind::Comma) {
                return Err(self.unexpected(close_text));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        self.reach(self.depth)?;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    fn reach(&mut self, depth: usize) -> Result<()> {
        self.deepest = self.deepest.max(depth);
        if depth <= DEEPEST_NESTING {
            return Ok(());
        }
        let message =
            format!("over the limit of {DEEPEST_NESTING} levels of nesting in an expression");
        let error = error(self.last_span(), message).with_hint("move a part of it into a term");
        Err(SyntaxError { over_limit: true, ..error })
    }

    fn node(&self, form: Form, operands: Vec<Expr>, start: Span) -> Expr {
        Expr { form, operands, span: start.to(self.last_span()) }
    }

    fn peek(&self) -> Option<TokenKind> {
        self.tokens.get(self.position).map(|token| token.kind)
    }

    fn span(&self) -> Span {
        self.tokens.get(self.position).map_or_else(|| self.last_span(), |token| token.span)
    }

    fn last_span(&self) -> Span {
        let read = &self.tokens[..self.position.min(self.tokens.len())];
        read.last().map_or_else(Span::default, |token| token.span)
    }

    fn advance(&mut self) -> Span {
        self.position += 1;
        self.last_span()
    }

    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.peek() == Some(kind);
        self.position += usize::from(found);
        found
    }

    fn expect(&mut self, kind: TokenKind, description: &str) -> Result<Span> {
        if self.peek() == Some(kind) {
            Ok(self.advance())
        } else {
            Err(self.unexpected(description))
        }
    }

    fn unexpected(&self, expected: &str) -> SyntaxError {
        let found = self.span().of(self.text);
        let message = match self.peek() {
            None if found.is_empty() => "this is empty".into(),
            None => format!("expected {expected} after `{found}`"),
            Some(TokenKind::Unknown) if found.starts_with('@') => {
                format!("`{found}` is not an event; the events are `@T`, `@F` and `@C`")
            }
            Some(TokenKind::Unknown) => format!("`{}` has no meaning here", found.escape_debug()),
            Some(_) => format!("expected {expected}, but found `{found}`"),
        };
        error(self.span(), message)
    }
}

fn check_chain(operators: &[(Operator, Span)], operands: &[Expr]) -> Result<()> {
    let direction = |operator| match operator {
        Operator::Compare(Relation::Less | Relation::AtMost) => Some(true),
        Operator::Compare(Relation::Greater | Relation::AtLeast) => Some(false),
        _ => None,
    };
    for (index, &(operator, span)) in operators.iter().enumerate() {
        if index > 0
            && matches!(operator, Operator::Compare(_))
            && (direction(operator).is_none() || direction(operator) != direction(operators[0].0))
        {
            return Err(bad_chain(span));
        }
        if operator == Operator::Or
            && matches!(operands[index].operator(), Some(Operator::When | Operator::While))
            && !operands[index + 1].is_event()
        {
            let message = "it is not clear whether this `OR` belongs to the condition before it";
            return Err(error(span, message).with_hint("add brackets, as in `@T(a) WHEN (b OR c)`"));
        }
    }
    Ok(())
}

fn bad_chain(span: Span) -> SyntaxError {
    error(span, "comparisons chain only in one direction, as in `a < x <= b`")
        .with_hint("join the two comparisons with `AND`")
}

fn error(span: Span, message: impl Into<String>) -> SyntaxError {
    SyntaxError { span, message: message.into(), hint: None, over_limit: false }
}

impl SyntaxError {
    fn with_hint(self, hint: &str) -> Self {
        SyntaxError { hint: Some(hint.into()), ..self }
    }
}
