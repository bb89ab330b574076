//! Text to tree, with spans. Nothing here knows which names are declared.

mod lexer;
mod parser;
mod tree;

pub use lexer::{Keyword, Token, TokenKind, is_identifier, names, tokens};
pub use parser::{DEEPEST_NESTING, SyntaxError, TYPE_HINT, parse, parse_response, parse_type};
pub use tree::{Edge, Expr, Form, Function, Operator, Precedence, Relation, TypeForm};
