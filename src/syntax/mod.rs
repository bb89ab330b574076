//! Text to tree, with spans. Nothing here knows which names are declared.

mod declarations;
mod habits;
mod lexer;
mod novelty;
mod parser;
mod span;
mod tree;
mod units;

pub use declarations::{Heading, TYPE_HINT, parse_binder, parse_heading, parse_list, parse_type};
pub use lexer::{Keyword, Token, TokenKind, is_identifier, names, tokens};
pub use novelty::needs_format_2;
pub use parser::{DEEPEST_NESTING, Response, SyntaxError, parse, parse_response, parse_temporal};
pub use span::Span;
pub use tree::{
    Binder, Edge, Expr, Form, Function, Modality, Operator, Precedence, Quantifier, Relation,
    TypeForm, Word,
};
pub use units::TimeUnit;
