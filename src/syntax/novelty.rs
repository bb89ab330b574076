//! The spellings that format 1 did not have.

use super::{
    Expr, Form, Function, Keyword, Operator, TokenKind, TypeForm, parse, parse_list,
    parse_response, parse_type, tokens,
};

/// Whether a formula, a type or a list uses any. A text that does not parse uses none.
/// `is_decimal` says whether a name has decimal places.
pub fn needs_format_2(text: &str, is_decimal: &dyn Fn(&str) -> bool) -> bool {
    let tokens = tokens(text);
    let has_new_token = tokens.iter().enumerate().any(|(index, token)| {
        let spelt = token.span.of(text);
        let next = tokens.get(index + 1).map(|next| next.kind);
        match token.kind {
            TokenKind::OpenSquare | TokenKind::Quantifier(_) | TokenKind::Unit(_) => true,
            TokenKind::Operator(Operator::Xor) | TokenKind::Keyword(Keyword::Within) => true,
            TokenKind::Keyword(Keyword::Not) => next == Some(TokenKind::Keyword(Keyword::In)),
            TokenKind::Keyword(Keyword::In) => next != Some(TokenKind::OpenBrace),
            TokenKind::Name => spelt.eq_ignore_ascii_case("LAST") && next == Some(TokenKind::Open),
            TokenKind::Number => spelt.contains(['x', 'X']),
            _ => matches!(spelt, "%" | "~=" | "´"),
        }
    });
    if !has_new_token && !tokens.iter().any(|token| matches!(token.kind, TokenKind::Function(_))) {
        return false;
    }
    let Some(expressions) = expressions(text) else { return false };
    has_new_token || expressions.iter().flat_map(Expr::nodes).any(|it| is_new_call(it, is_decimal))
}

fn expressions(text: &str) -> Option<Vec<Expr>> {
    if let Ok(expr) = parse(text) {
        Some(vec![expr])
    } else if let Ok(TypeForm::Range(low, high)) = parse_type(text) {
        Some(vec![low, high])
    } else if let Ok(response) = parse_response(text) {
        Some(vec![response.trigger, response.answer])
    } else {
        parse_list(text).ok()
    }
}

fn is_new_call(call: &Expr, is_decimal: &dyn Fn(&str) -> bool) -> bool {
    match call.form {
        Form::Call(Function::Min | Function::Max) => call.operands.len() > 2,
        Form::Call(Function::Round) => {
            let quotient = call.operands[0].without_brackets();
            quotient.operator() == Some(Operator::Divide) && has_places(quotient, is_decimal)
        }
        _ => false,
    }
}

fn has_places(number: &Expr, is_decimal: &dyn Fn(&str) -> bool) -> bool {
    let any = |operands: &[Expr]| operands.iter().any(|operand| has_places(operand, is_decimal));
    match &number.form {
        Form::Number(digits, _) => digits.contains('.'),
        Form::Name(name) => is_decimal(name),
        Form::Call(Function::Round) => number.operands.get(1).is_some_and(
            |places| !matches!(&places.form, Form::Number(digits, _) if **digits == *"0"),
        ),
        Form::Call(Function::Duration | Function::Since) => false,
        Form::If => any(&number.operands[1..]),
        _ => any(&number.operands),
    }
}
