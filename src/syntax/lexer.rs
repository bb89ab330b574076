//! Splits text into tokens. It never fails: what it cannot read becomes a token too.

use super::Span;
use super::{Edge, Function, Modality, Operator, Quantifier, Relation, TimeUnit};

/// A word or a symbol, and where it stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

/// What a token is, whichever way it is spelt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenKind {
    Name,
    Number,
    Keyword(Keyword),
    Operator(Operator),
    Event(Edge),
    Function(Function),
    Quantifier(Quantifier),
    Modality(Modality),
    Unit(TimeUnit),
    Prime,
    Open,
    Close,
    OpenBrace,
    CloseBrace,
    OpenSquare,
    CloseSquare,
    Colon,
    Comma,
    Dots,
    Unknown,
}

/// A word of the language that is no operator between two operands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Keyword {
    Not,
    If,
    Then,
    Else,
    True,
    False,
    Never,
    Otherwise,
    Inmode,
    In,
    /// The two words `LEADS TO`.
    LeadsTo,
    Within,
}

pub fn tokens(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::with_capacity((text.len() / 3 + 1).min(64));
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let (kind, length) = next_token(rest, &tokens);
        let start = text.len() - rest.len();
        tokens.push(Token { kind, span: Span::new(start..start + length) });
        rest = rest[length..].trim_start();
    }
    mark_prefixes(&mut tokens, text);
    tokens
}

/// Quantifiers and temporal operators are names, unless what follows could follow no name.
fn mark_prefixes(tokens: &mut [Token], text: &str) {
    for index in (0..tokens.len()).rev() {
        if tokens[index].kind != TokenKind::Name {
            continue;
        }
        let word = tokens[index].span.of(text);
        let following = [1, 2, 3].map(|ahead| tokens.get(index + ahead).map(|token| token.kind));
        let marked = match following {
            [Some(TokenKind::Open), Some(TokenKind::Name), Some(TokenKind::Colon)] => {
                Quantifier::named(word).map(TokenKind::Quantifier)
            }
            [Some(TokenKind::Keyword(Keyword::Not)), Some(TokenKind::Keyword(Keyword::In)), _] => {
                None
            }
            [Some(next), ..] if next.only_starts_operand() => {
                Modality::named(word).map(TokenKind::Modality)
            }
            _ => None,
        };
        tokens[index].kind = marked.unwrap_or(TokenKind::Name);
    }
}

/// The names in `text`, whether or not it parses.
pub fn names(text: &str) -> impl Iterator<Item = (&str, Span)> {
    let names = tokens(text).into_iter().filter(|token| token.kind == TokenKind::Name);
    names.map(|token| (token.span.of(text), token.span))
}

/// Whether `text` has the shape of a name. It may still be a reserved word.
pub fn is_identifier(text: &str) -> bool {
    !text.is_empty() && word_length(text) == text.len()
}

impl TokenKind {
    fn ends_operand(self) -> bool {
        use Keyword::{False, Inmode, Never, True};
        matches!(self, Self::Name | Self::Number | Self::Prime | Self::Close | Self::CloseBrace)
            || matches!(self, Self::CloseSquare | Self::Unit(_))
            || matches!(self, Self::Keyword(True | False | Never | Inmode))
    }

    fn only_starts_operand(self) -> bool {
        use Keyword::{False, If, Never, Not, True};
        matches!(self, Self::Name | Self::Number | Self::Event(_) | Self::Function(_))
            || matches!(self, Self::Quantifier(_) | Self::Modality(_))
            || matches!(self, Self::Keyword(Not | If | True | False | Never))
    }
}

fn word_length(text: &str) -> usize {
    if !text.starts_with(|first| first == '_' || unicode_ident::is_xid_start(first)) {
        return 0;
    }
    text.find(|next| !unicode_ident::is_xid_continue(next)).unwrap_or(text.len())
}

fn next_token(rest: &str, before: &[Token]) -> (TokenKind, usize) {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    if let length @ 1.. = word_length(rest) {
        return word_token(rest, length, before);
    }
    if let Some(after) = rest.strip_prefix("0x").or(rest.strip_prefix("0X"))
        && let length @ 1.. = after.bytes().take_while(u8::is_ascii_hexdigit).count()
    {
        return (TokenKind::Number, "0x".len() + length);
    }
    if let whole @ 1.. = digits(rest) {
        let fraction = rest[whole..].strip_prefix('.').map_or(0, digits);
        return (TokenKind::Number, if fraction > 0 { whole + 1 + fraction } else { whole });
    }
    if let Some(after) = rest.strip_prefix('@') {
        let length = word_length(after);
        let kind = match &after[..length] {
            "T" | "t" => TokenKind::Event(Edge::Rises),
            "F" | "f" => TokenKind::Event(Edge::Falls),
            "C" | "c" => TokenKind::Event(Edge::Changes),
            _ => TokenKind::Unknown,
        };
        return (kind, 1 + length);
    }
    // The longest symbol wins.
    let ends = rest.char_indices().map(|(start, it)| start + it.len_utf8()).take(3);
    let symbols = ends.filter_map(|end| Some((symbol(&rest[..end])?, end)));
    symbols.last().unwrap_or((TokenKind::Unknown, rest.ceil_char_boundary(1)))
}

/// The token that starts with the word of this length at the start of `rest`.
fn word_token(rest: &str, length: usize, before: &[Token]) -> (TokenKind, usize) {
    let (text, after) = (&rest[..length], rest[length..].trim_start());
    let mut earlier = before.iter().rev().map(|token| token.kind);
    let previous = earlier.next();
    let after_operand = previous.is_some_and(TokenKind::ends_operand);
    if previous == Some(TokenKind::Number)
        && let Some(unit) = TimeUnit::named(text)
    {
        return (TokenKind::Unit(unit), length);
    }
    if previous == Some(TokenKind::Keyword(Keyword::Not))
        && text.eq_ignore_ascii_case("IN")
        && earlier.next().is_some_and(TokenKind::ends_operand)
    {
        return (TokenKind::Keyword(Keyword::In), length);
    }
    if after_operand && text.eq_ignore_ascii_case("LEADS") {
        let second = &after[..word_length(after)];
        if second.eq_ignore_ascii_case("TO") {
            return (TokenKind::Keyword(Keyword::LeadsTo), rest.len() - after.len() + second.len());
        }
    }
    (word(text, after_operand, after.starts_with('(')), length)
}

fn word(word: &str, after_operand: bool, before_bracket: bool) -> TokenKind {
    let mut upper = [0; "OTHERWISE".len()];
    let Some(upper) = upper.get_mut(..word.len()) else { return TokenKind::Name };
    upper.copy_from_slice(word.as_bytes());
    upper.make_ascii_uppercase();
    match &*upper {
        b"AND" => TokenKind::Operator(Operator::And),
        b"OR" => TokenKind::Operator(Operator::Or),
        b"WHEN" => TokenKind::Operator(Operator::When),
        b"WHILE" => TokenKind::Operator(Operator::While),
        b"NOT" => TokenKind::Keyword(Keyword::Not),
        b"IF" => TokenKind::Keyword(Keyword::If),
        b"THEN" => TokenKind::Keyword(Keyword::Then),
        b"ELSE" => TokenKind::Keyword(Keyword::Else),
        b"TRUE" => TokenKind::Keyword(Keyword::True),
        b"FALSE" => TokenKind::Keyword(Keyword::False),
        b"NEVER" => TokenKind::Keyword(Keyword::Never),
        b"OTHERWISE" => TokenKind::Keyword(Keyword::Otherwise),
        b"INMODE" => TokenKind::Keyword(Keyword::Inmode),
        b"IN" if after_operand => TokenKind::Keyword(Keyword::In),
        b"WITHIN" if after_operand => TokenKind::Keyword(Keyword::Within),
        b"XOR" if after_operand => TokenKind::Operator(Operator::Xor),
        b"UNTIL" if after_operand => TokenKind::Operator(Operator::Until),
        b"UNLESS" if after_operand => TokenKind::Operator(Operator::Unless),
        b"MOD" if after_operand => TokenKind::Operator(Operator::Modulo),
        b"ABS" if before_bracket => TokenKind::Function(Function::Abs),
        b"MIN" if before_bracket => TokenKind::Function(Function::Min),
        b"MAX" if before_bracket => TokenKind::Function(Function::Max),
        b"ROUND" if before_bracket => TokenKind::Function(Function::Round),
        b"DURATION" | b"DUR" if before_bracket => TokenKind::Function(Function::Duration),
        b"SINCE" if before_bracket => TokenKind::Function(Function::Since),
        _ => TokenKind::Name,
    }
}

fn symbol(text: &str) -> Option<TokenKind> {
    let compare = |relation| TokenKind::Operator(Operator::Compare(relation));
    Some(match text {
        "<=>" | "<->" | "⇔" => TokenKind::Operator(Operator::Iff),
        "=>" | "->" | "⇒" | "→" => TokenKind::Operator(Operator::Implies),
        "|" | "||" | "∨" => TokenKind::Operator(Operator::Or),
        "&" | "&&" | "∧" => TokenKind::Operator(Operator::And),
        "!" | "~" | "¬" => TokenKind::Keyword(Keyword::Not),
        "=" | "==" => compare(Relation::Equal),
        "!=" | "~=" | "/=" | "<>" | "≠" => compare(Relation::Unequal),
        "<" => compare(Relation::Less),
        "<=" | "≤" => compare(Relation::AtMost),
        ">" => compare(Relation::Greater),
        ">=" | "≥" => compare(Relation::AtLeast),
        "+" => TokenKind::Operator(Operator::Plus),
        "-" | "−" | "–" => TokenKind::Operator(Operator::Minus),
        "*" => TokenKind::Operator(Operator::Times),
        "/" => TokenKind::Operator(Operator::Divide),
        "%" => TokenKind::Operator(Operator::Modulo),
        "'" | "′" | "’" | "´" => TokenKind::Prime,
        "(" => TokenKind::Open,
        ")" => TokenKind::Close,
        "{" => TokenKind::OpenBrace,
        "}" => TokenKind::CloseBrace,
        "[" => TokenKind::OpenSquare,
        "]" => TokenKind::CloseSquare,
        ":" => TokenKind::Colon,
        "," => TokenKind::Comma,
        ".." => TokenKind::Dots,
        _ => return None,
    })
}
