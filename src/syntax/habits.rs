//! Spellings that people bring from other languages, and what to write in their place.

use super::Span;
use super::{Keyword, Token, TokenKind};

/// A stretch of text that is spelt otherwise here.
pub(super) struct Habit {
    pub span: Span,
    pub meant: String,
}

/// The habit that would explain why the token at `position` cannot stand there.
pub(super) fn habit(text: &str, tokens: &[Token], position: usize) -> Option<Habit> {
    let (found, next) = (*tokens.get(position)?, tokens.get(position + 1).copied());
    let touches = |left: Token, right: Token| left.span.end == right.span.start;
    let number_before = position.checked_sub(1).map(|before| tokens[before]);
    let follows_number = number_before.is_some_and(|it| it.kind == TokenKind::Number);
    if found.kind == TokenKind::Name
        && let Some(meant) = abbreviation(found.span.of(text), follows_number)
    {
        return Some(Habit { span: found.span, meant: meant.into() });
    }
    let number_before =
        number_before.filter(|it| it.kind == TokenKind::Number && touches(*it, found));
    match (found.kind, number_before, next) {
        (TokenKind::Comma, Some(whole), Some(fraction))
            if fraction.kind == TokenKind::Number && touches(found, fraction) =>
        {
            let meant = format!("{}.{}", whole.span.of(text), fraction.span.of(text));
            Some(Habit { span: whole.span.to(fraction.span), meant })
        }
        (TokenKind::Name, Some(mantissa), _) => exponent(text, mantissa.span),
        (TokenKind::Unknown | TokenKind::Prime, _, Some(name)) if is_word(name) => {
            let closing = tokens.get(position + 2).filter(|it| is_quote(it.span.of(text)))?;
            let meant = name.span.of(text).into();
            is_quote(found.span.of(text))
                .then(|| Habit { span: found.span.to(closing.span), meant })
        }
        _ => None,
    }
}

/// Of an operator or a unit of time that has been spelt out.
fn abbreviation(word: &str, follows_number: bool) -> Option<&'static str> {
    let word = word.to_lowercase();
    let unit = match word.strip_suffix('s').unwrap_or(&word) {
        "implie" => return Some("=>"),
        "millisecond" | "msec" => "ms",
        "second" | "sec" => "s",
        "minute" => "min",
        "hour" | "hr" => "h",
        _ => return None,
    };
    follows_number.then_some(unit)
}

fn is_word(token: Token) -> bool {
    matches!(token.kind, TokenKind::Name | TokenKind::Keyword(Keyword::True | Keyword::False))
}

fn is_quote(text: &str) -> bool {
    matches!(text, "\"" | "'" | "“" | "”" | "‘" | "’")
}

/// `1e4` or `2.5E-3`, which starts with `mantissa`.
fn exponent(text: &str, mantissa: Span) -> Option<Habit> {
    const LONGEST: usize = 20;
    let after = text[mantissa.range().end..].strip_prefix(['e', 'E'])?;
    let digits = after.strip_prefix(['+', '-']).unwrap_or(after);
    let rest = digits.trim_start_matches(|it: char| it.is_ascii_digit());
    let span = Span::new(mantissa.range().start..text.len() - rest.len());
    let meant = span.of(text).parse::<f64>().ok()?.to_string();
    (meant.len() <= LONGEST).then_some(Habit { span, meant })
}
