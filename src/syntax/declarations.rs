//! Parses what is no expression: types, the headings of families and functions, and lists.

use super::parser::{Parser, Result};
use super::{Binder, Expr, Form, Precedence, TokenKind, TypeForm, Word};

pub const TYPE_HINT: &str =
    "a type is `Boolean`, a list such as `{Off, On}` or a range such as `0..100`";

/// The name of an entry: `x`, the family `x[p: T]` or the function `f(a, b)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Heading {
    pub name: Word,
    pub indices: Vec<Binder>,
    /// `None` unless it is a function.
    pub parameters: Option<Vec<Word>>,
}

pub fn parse_type(text: &str) -> Result<TypeForm> {
    Parser::new(text).whole(Parser::type_form)
}

/// Parses `u: T`.
pub fn parse_binder(text: &str) -> Result<Binder> {
    Parser::new(text).whole(Parser::binder)
}

pub fn parse_heading(text: &str) -> Result<Heading> {
    Parser::new(text).whole(|parser| {
        let mut heading =
            Heading { name: parser.word("a name")?, indices: Vec::new(), parameters: None };
        if parser.eat(TokenKind::OpenSquare) {
            heading.indices.push(parser.binder()?);
            while parser.eat(TokenKind::Comma) {
                heading.indices.push(parser.binder()?);
            }
            parser.expect(TokenKind::CloseSquare, "`]`")?;
        } else if parser.eat(TokenKind::Open) {
            let parameter = |parser: &mut Parser| parser.word("the name of a parameter");
            heading.parameters = Some(parser.list(TokenKind::Close, "`)`", parameter)?);
        }
        Ok(heading)
    })
}

/// Parses `[a, b, c]`.
pub fn parse_list(text: &str) -> Result<Vec<Expr>> {
    Parser::new(text).whole(|parser| {
        parser.expect(TokenKind::OpenSquare, "`[`")?;
        parser.expressions(TokenKind::CloseSquare, "`]`")
    })
}

impl Parser<'_> {
    pub(super) fn binder(&mut self) -> Result<Binder> {
        let hinted = |error: super::SyntaxError| {
            error.with_hint("an index is written `p: Pump` or `i: 1..3`")
        };
        let name = self.word("the name of an index").map_err(hinted)?;
        self.expect(TokenKind::Colon, "`:`").map_err(hinted)?;
        Ok(Binder { name, over: self.type_form()? })
    }

    fn type_form(&mut self) -> Result<TypeForm> {
        if self.eat(TokenKind::OpenBrace) {
            let values =
                self.list(TokenKind::CloseBrace, "`}`", |it| it.word("the name of a value"));
            return values.map(TypeForm::Enumeration);
        }
        let low = self.expression(Precedence::Branch)?;
        if let Form::Name(name) = &low.form
            && self.peek() != Some(TokenKind::Dots)
        {
            return Ok(TypeForm::Named(Word { text: (**name).into(), span: low.span }));
        }
        self.expect(TokenKind::Dots, "`..`").map_err(|error| error.with_hint(TYPE_HINT))?;
        Ok(TypeForm::Range(low, self.expression(Precedence::Branch)?))
    }

    fn word(&mut self, description: &str) -> Result<Word> {
        let span = self.expect(TokenKind::Name, description)?;
        Ok(Word { text: span.of(self.text).into(), span })
    }
}
