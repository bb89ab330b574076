//! Parses tokens by precedence climbing.

use super::Span;
use super::habits::{Habit, habit};
use super::{
    Expr, Form, Function, Keyword, Modality, Operator, Precedence, Quantifier, Relation, TimeUnit,
    Token, TokenKind, tokens,
};

/// The limit on nesting, which also bounds every recursion over a tree.
pub const DEEPEST_NESTING: usize = 256;

/// Why a text does not parse.
#[derive(Clone, Debug, PartialEq)]
pub struct SyntaxError {
    pub span: Span,
    pub message: String,
    pub hint: Option<String>,
    /// What was surely meant in place of the span.
    pub meant: Option<String>,
    /// Whether the text is refused for passing a limit, rather than for being wrong.
    pub over_limit: bool,
}

pub fn parse(text: &str) -> Result<Expr> {
    Parser::new(text).whole(|parser| parser.expression(Precedence::Branch))
}

/// Parses a formula of temporal logic.
pub fn parse_temporal(text: &str) -> Result<Expr> {
    let mut parser = Parser::new(text);
    // Elsewhere, a word before a bracket is the name of a function.
    for index in 1..parser.tokens.len() {
        if parser.tokens[index].kind == TokenKind::Open
            && let Some(modality) = Modality::named(parser.tokens[index - 1].span.of(text))
        {
            parser.tokens[index - 1].kind = TokenKind::Modality(modality);
        }
    }
    parser.whole(|parser| parser.expression(Precedence::Branch))
}

/// `trigger LEADS TO answer WITHIN limit`, of which the last part may be left out.
pub struct Response {
    pub trigger: Expr,
    pub answer: Expr,
    pub limit: Option<Expr>,
}

pub fn parse_response(text: &str) -> Result<Response> {
    const LEADS_TO: TokenKind = TokenKind::Keyword(Keyword::LeadsTo);
    let parser = Parser::new(text);
    if parser.tokens.iter().all(|token| token.kind != LEADS_TO) {
        return Err(error(Span::new(0..text.len()), "a response is written `p LEADS TO q`"));
    }
    parser.whole(|parser| {
        let trigger = parser.expression(Precedence::Branch)?;
        parser.expect(LEADS_TO, "an operator or `LEADS TO`")?;
        let answer = parser.expression(Precedence::Branch)?;
        let mut limit = None;
        if parser.eat(TokenKind::Keyword(Keyword::Within)) {
            limit = Some(parser.expression(Precedence::Branch)?);
        }
        Ok(Response { trigger, answer, limit })
    })
}

pub(super) type Result<T> = std::result::Result<T, SyntaxError>;

/// An operand's form, and its own operands.
type Parts = (Form, Vec<Expr>);

pub(super) struct Parser<'a> {
    pub text: &'a str,
    tokens: Vec<Token>,
    position: usize,
    depth: usize,
    /// The greatest depth within the operand being read. A chain such as `a * b * c` sinks its
    /// first operand one level for each operator, after that operand has been read.
    deepest: usize,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        Parser { text, tokens: tokens(text), position: 0, depth: 0, deepest: 0 }
    }

    pub fn whole<T>(mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let result = parse(&mut self)?;
        match self.peek() {
            None => Ok(result),
            Some(TokenKind::Close) => Err(error(self.span(), "this `)` has no `(`")),
            Some(_) => Err(self.unexpected("an operator, or nothing more")),
        }
    }

    /// An expression whose operators all have at least precedence `loosest`.
    pub fn expression(&mut self, loosest: Precedence) -> Result<Expr> {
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
            left = match self.peek() {
                Some(TokenKind::Keyword(_)) => self.membership(left)?,
                _ => self.infix(left, level)?,
            };
        }
        Ok(left)
    }

    fn next_precedence(&self) -> Option<Precedence> {
        match self.peek()? {
            TokenKind::Operator(operator) => Some(operator.precedence()),
            TokenKind::Keyword(Keyword::In) => Some(Precedence::Comparison),
            TokenKind::Keyword(Keyword::Not) => {
                let is_in =
                    self.tokens.get(self.position + 1)?.kind == TokenKind::Keyword(Keyword::In);
                if is_in { Some(Precedence::Comparison) } else { None }
            }
            _ => None,
        }
    }

    fn infix(&mut self, left: Expr, level: Precedence) -> Result<Expr> {
        let (start, mut operands, mut operators) = (left.span, vec![left], Vec::new());
        while let Some(TokenKind::Operator(operator)) = self.peek()
            && operator.precedence() == level
            && (operator != Operator::Xor || operators.is_empty())
        {
            operators.push((operator, self.advance()));
            operands.push(match operator {
                Operator::Implies | Operator::Until | Operator::Unless => {
                    self.nested(|parser| parser.expression(level))?
                }
                _ => self.expression(level.tighter())?,
            });
            use Operator::{And, Compare, Minus, Or, Plus};
            if !matches!(operator, And | Or | Compare(_) | Plus | Minus) {
                break;
            }
        }
        check_chain(&operators)?;
        Ok(self.node(Form::Infix(operators), operands, start))
    }

    /// What follows `left` in `x IN {A, B}`, `x IN 1..5` and the same with `NOT IN`.
    fn membership(&mut self, left: Expr) -> Result<Expr> {
        let is_negated = self.eat(TokenKind::Keyword(Keyword::Not));
        self.advance();
        let start = left.span;
        let mut operands = vec![left];
        let mut form = Form::In;
        if self.eat(TokenKind::OpenBrace) {
            operands.extend(self.expressions(TokenKind::CloseBrace, "`}`")?);
        } else {
            form = Form::Between;
            operands.push(self.nested(|parser| parser.expression(Precedence::Sum))?);
            let hint = "write a list such as `{A, B}`, or a range such as `10..20`";
            self.expect(TokenKind::Dots, "`..`").map_err(|error| error.with_hint(hint))?;
            operands.push(self.nested(|parser| parser.expression(Precedence::Sum))?);
        }
        if !is_negated {
            return Ok(self.node(form, operands, start));
        }
        // No stretch of the text says just this.
        let affirmed = Expr { form, operands, span: Span::default() };
        Ok(self.node(Form::Not, vec![affirmed], start))
    }

    fn operand(&mut self) -> Result<Expr> {
        let start = self.span();
        let parts = self.parts_of_operand(start)?;
        self.primed(parts, start)
    }

    /// Each form that nests has a function of its own, which keeps this frame of the recursion small.
    fn parts_of_operand(&mut self, start: Span) -> Result<Parts> {
        let kind = self.peek();
        self.position += 1;
        let leaf = match kind {
            Some(TokenKind::Name) => return self.named(start),
            Some(TokenKind::Open) => return self.brackets(),
            Some(TokenKind::Keyword(Keyword::If)) => return self.nested(Self::branches),
            Some(TokenKind::Keyword(Keyword::Not)) => {
                return self.prefixed(Form::Not, Precedence::Not);
            }
            Some(TokenKind::Operator(Operator::Minus)) => {
                return self.prefixed(Form::Negate, Precedence::Negation);
            }
            Some(TokenKind::Modality(modality)) => {
                return self.prefixed(Form::Modal(modality), Precedence::Not);
            }
            Some(TokenKind::Event(edge)) => return self.arguments(Form::Event(edge), start, 1..=1),
            Some(TokenKind::Function(function)) => return self.call(function, start),
            Some(TokenKind::Quantifier(quantifier)) => {
                return self.nested(|it| it.quantified(quantifier));
            }
            Some(TokenKind::Number) => Form::Number(start.of(self.text).into(), self.unit()),
            Some(TokenKind::Keyword(Keyword::True)) => Form::Truth(true),
            Some(TokenKind::Keyword(Keyword::False)) => Form::Truth(false),
            Some(TokenKind::Keyword(Keyword::Never)) => Form::Never,
            Some(TokenKind::Keyword(Keyword::Otherwise)) => Form::Otherwise,
            Some(TokenKind::Keyword(Keyword::Inmode)) => Form::Inmode,
            _ => {
                self.position -= 1;
                return Err(self.unexpected("a name, a number or `(`"));
            }
        };
        Ok((leaf, Vec::new()))
    }

    /// The operand, with any prime that follows it.
    fn primed(&mut self, (form, operands): Parts, start: Span) -> Result<Expr> {
        let can_be_primed =
            matches!(form, Form::Name(_) | Form::Member(_) | Form::Brackets | Form::Inmode)
                || matches!(form, Form::Call(_) | Form::Apply(_) | Form::Quantified(..));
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

    fn unit(&mut self) -> Option<TimeUnit> {
        let TokenKind::Unit(unit) = self.peek()? else { return None };
        self.advance();
        Some(unit)
    }

    fn brackets(&mut self) -> Result<Parts> {
        let inner = self.nested(|parser| parser.expression(Precedence::Branch))?;
        self.expect(TokenKind::Close, "`)`")?;
        Ok((Form::Brackets, vec![inner]))
    }

    fn quantified(&mut self, quantifier: Quantifier) -> Result<Parts> {
        self.expect(TokenKind::Open, "`(`")?;
        let binder = Box::new(self.binder()?);
        self.expect(TokenKind::Comma, "`,`")?;
        let body = self.expression(Precedence::Branch)?;
        self.expect(TokenKind::Close, "`)`")?;
        Ok((Form::Quantified(quantifier, binder), vec![body]))
    }

    fn call(&mut self, function: Function, name: Span) -> Result<Parts> {
        let counts = match function {
            Function::Min | Function::Max => 2..=usize::MAX,
            Function::Round => 1..=2,
            _ => 1..=1,
        };
        let (first, fewest) = (self.position, *counts.start());
        let (form, arguments) = self.arguments(Form::Call(function), name, counts)?;
        if arguments.len() > fewest {
            self.check_no_decimal_comma(first, &arguments)?;
        }
        Ok((form, arguments))
    }

    /// A name, with any indices or arguments that follow it.
    fn named(&mut self, name: Span) -> Result<Parts> {
        let name = name.of(self.text).into();
        Ok(if self.eat(TokenKind::Open) {
            (Form::Apply(name), self.expressions(TokenKind::Close, "`)`")?)
        } else if self.eat(TokenKind::OpenSquare) {
            (Form::Member(name), self.expressions(TokenKind::CloseSquare, "`]`")?)
        } else {
            (Form::Name(name), Vec::new())
        })
    }

    pub fn expressions(&mut self, close: TokenKind, close_text: &str) -> Result<Vec<Expr>> {
        self.nested(|it| it.list(close, close_text, |it| it.expression(Precedence::Branch)))
    }

    /// The operand of `NOT`, `-` or a modality. With its own brackets, the two make one level of nesting.
    fn prefixed(&mut self, form: Form, level: Precedence) -> Result<Parts> {
        if self.peek() == Some(TokenKind::Open) {
            // Read alone first, so that `NOT (a) = NOT (a) = …` cannot recurse uncounted.
            let bracketed = self.operand()?;
            if self.next_precedence().is_none_or(|next| next < level) {
                return Ok((form, vec![bracketed]));
            }
            return Ok((form, vec![self.nested(|parser| parser.continued(bracketed, level))?]));
        }
        Ok((form, vec![self.nested(|parser| parser.expression(level))?]))
    }

    fn branches(&mut self) -> Result<Parts> {
        let condition = self.expression(Precedence::Branch)?;
        self.expect(TokenKind::Keyword(Keyword::Then), "`THEN`")?;
        let first = self.expression(Precedence::Branch)?;
        self.expect(TokenKind::Keyword(Keyword::Else), "`ELSE`")?;
        Ok((Form::If, vec![condition, first, self.expression(Precedence::Branch)?]))
    }

    fn arguments(
        &mut self,
        form: Form,
        name: Span,
        counts: std::ops::RangeInclusive<usize>,
    ) -> Result<Parts> {
        self.expect(TokenKind::Open, "`(`")?;
        let arguments = self.expressions(TokenKind::Close, "`)`")?;
        if counts.contains(&arguments.len()) {
            return Ok((form, arguments));
        }
        let expected = match counts.into_inner() {
            (1, 1) => "one argument",
            (1, _) => "one or two arguments",
            _ => "two or more arguments",
        };
        Err(error(name.to(self.last_span()), format!("`{}` takes {expected}", name.of(self.text))))
    }

    /// Refuses `round(x * 0,5)`, which would be as good a call with a point for its comma. `first`
    /// is the position of the call's opening bracket.
    fn check_no_decimal_comma(&self, first: usize, arguments: &[Expr]) -> Result<()> {
        let is_whole =
            |token: &Token| token.span.of(self.text).bytes().all(|byte| byte.is_ascii_digit());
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

    pub fn list<T>(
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

    pub fn peek(&self) -> Option<TokenKind> {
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

    pub fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.peek() == Some(kind);
        self.position += usize::from(found);
        found
    }

    pub fn expect(&mut self, kind: TokenKind, description: &str) -> Result<Span> {
        if self.peek() == Some(kind) {
            Ok(self.advance())
        } else {
            Err(self.unexpected(description))
        }
    }

    fn unexpected(&self, expected: &str) -> SyntaxError {
        if let Some(Habit { span, meant }) = habit(self.text, &self.tokens, self.position) {
            let error = error(span, format!("`{}` is not how that is written", span.of(self.text)));
            return SyntaxError {
                hint: Some(format!("write `{meant}`")),
                meant: Some(meant),
                ..error
            };
        }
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

fn check_chain(operators: &[(Operator, Span)]) -> Result<()> {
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
    }
    Ok(())
}

fn bad_chain(span: Span) -> SyntaxError {
    error(span, "comparisons chain only in one direction, as in `a < x <= b`")
        .with_hint("join the two comparisons with `AND`")
}

fn error(span: Span, message: impl Into<String>) -> SyntaxError {
    SyntaxError { span, message: message.into(), hint: None, meant: None, over_limit: false }
}

impl SyntaxError {
    pub(super) fn with_hint(self, hint: &str) -> Self {
        SyntaxError { hint: Some(hint.into()), ..self }
    }
}
