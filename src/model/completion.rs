//! What could be typed next, given the place and the types.

use super::{Model, Symbol, Type, VariableId};
use crate::spec::{Field, Part, Place, Section, Span, Spec};
use crate::syntax::{self, Heading, Keyword, Operator, Relation, Token, TokenKind};

const MOST_OFFERED: usize = 40;
const KEYWORDS: [&str; 22] = [
    "AND",
    "OR",
    "NOT",
    "WHEN",
    "WHILE",
    "IF",
    "THEN",
    "ELSE",
    "true",
    "false",
    "OTHERWISE",
    "NEVER",
    "Inmode",
    "DURATION",
    "SINCE",
    "LAST",
    "ALL",
    "ANY",
    "COUNT",
    "SUM",
    "XOR",
    "WITHIN",
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Completion {
    /// The part of a word that has been typed, which a choice replaces.
    pub typed: Span,
    pub choices: Vec<String>,
}

/// The heading `x[p: T]` as it is written in a table, `x[p]`. Any other text is left as it is.
pub fn without_types(heading: &str) -> String {
    match syntax::parse_heading(heading) {
        Ok(Heading { name, indices, .. }) if !indices.is_empty() => {
            let indices: Vec<_> = indices.iter().map(|index| &*index.name.text).collect();
            format!("{}[{}]", name.text, indices.join(", "))
        }
        _ => heading.into(),
    }
}

/// The indices and parameters that can be used at a place, after the `tokens` of `text`.
fn locals(spec: &Spec, place: Place, tokens: &[Token], text: &str) -> Vec<String> {
    let Some(id) = place.entry() else { return Vec::new() };
    let mut locals = Vec::new();
    let heading = spec.text(id.name());
    if let Ok(Heading { indices, parameters, .. }) = syntax::parse_heading(&heading) {
        let words =
            indices.into_iter().map(|index| index.name).chain(parameters.into_iter().flatten());
        locals.extend(words.map(|word| word.text.to_string()));
    } else {
        locals.extend(syntax::names(&heading).skip(1).map(|(name, _)| name.into()));
    }
    let rows = spec.table(id).into_iter().flat_map(|table| table.rows.iter().enumerate());
    for (_, row) in rows.filter(|(index, _)| place.part().row().is_none_or(|own| own == *index)) {
        locals.extend(syntax::names(&row.each).next().map(|(name, _)| name.into()));
    }
    // For each bracket that is still open, the index of its quantifier.
    let mut open = Vec::new();
    for (position, token) in tokens.iter().enumerate() {
        match (token.kind, open.last_mut()) {
            (TokenKind::Open, _) => open.push(None),
            (TokenKind::Close, _) => open.truncate(open.len().saturating_sub(1)),
            (TokenKind::Colon, Some(index)) => {
                *index = Some(tokens[position - 1].span.of(text).into())
            }
            _ => {}
        }
    }
    locals.extend(open.into_iter().flatten());
    locals
}

impl Model {
    /// The values to pick from at a place, where it has a short list of them.
    pub fn picks(&self, spec: &Spec, place: Place) -> Vec<String> {
        let Place::Entry(id, part) = place else { return Vec::new() };
        let values_of = |name: String| {
            let first =
                self.variables_named(name.split('[').next().unwrap_or_default()).into_iter().next();
            first.map_or_else(Vec::new, |id| self[id].value_type.choices())
        };
        let names = |section| {
            spec.entries(section)
                .map(|(_, entry)| entry.name.clone())
                .filter(|name| !name.is_empty())
        };
        match part {
            Part::Field(Field::Kind) => id.section.kinds().into_iter().map(String::from).collect(),
            Part::Field(Field::Type) => {
                let mut types: Vec<_> =
                    ["Boolean".into()].into_iter().chain(names(Section::Types)).collect();
                if self.scope.named_type("Event").is_none() {
                    types.push("Event".into());
                }
                types
            }
            Part::Field(Field::ModeClass) => {
                names(Section::ModeClasses).map(|name| without_types(&name)).collect()
            }
            Part::Row(_, Field::Modes)
                if spec.table(id).is_some_and(|it| !it.mode_class.trim().is_empty()) =>
            {
                values_of(spec.text(id.field(Field::ModeClass)))
            }
            Part::Field(Field::Initial)
            | Part::Row(_, Field::Modes | Field::To)
            | Part::Value(_) => values_of(spec.text(id.name())),
            _ => Vec::new(),
        }
    }

    /// For a formula that is not yet in the document.
    pub fn complete_formula(&self, text: &str, cursor: usize) -> Completion {
        self.complete(&self.spec, Place::Header(Field::Formula), text, cursor)
    }

    /// `cursor` is a byte offset into `text`, which is being typed at `place`.
    pub fn complete(&self, spec: &Spec, place: Place, text: &str, cursor: usize) -> Completion {
        let before = &text[..cursor];
        let start = before.trim_end_matches(unicode_ident::is_xid_continue).len();
        let (word, tokens) = (before[start..].to_lowercase(), syntax::tokens(&before[..start]));
        let is_formula = matches!(
            place.part(),
            Part::Cell { .. } | Part::Value(_) | Part::Field(Field::Formula | Field::Value)
        );
        let is_definition = matches!(place.part(), Part::Field(Field::Type)) && !tokens.is_empty();
        let locals = locals(spec, place, &tokens, before);
        let last = tokens.last().map(|token| token.kind);
        let is_unit =
            last == Some(TokenKind::Number) && syntax::TimeUnit::named(&before[start..]).is_some();
        let mut choices = match self
            .compared_variable(&tokens, before)
            .map(|id| &self[id].value_type)
        {
            _ if last == Some(TokenKind::Colon) && place.is_code() => {
                spec.entries(Section::Types).map(|(_, entry)| entry.name.trim().into()).collect()
            }
            _ if last == Some(TokenKind::OpenSquare) && word.is_empty() && is_formula => {
                let name = tokens.iter().nth_back(1).map_or("", |token| token.span.of(before));
                let first = self.scope.family(name).and_then(|family| family.indices.first());
                first.map_or_else(Vec::new, |index| [locals, index.over.choices()].concat())
            }
            _ if is_definition
                || is_unit
                || before[..start].ends_with('@')
                || word.starts_with(|it: char| it.is_ascii_digit()) =>
            {
                Vec::new()
            }
            Some(values @ Type::Enumeration(_)) if is_formula => values.choices(),
            _ if is_formula && !word.is_empty() => {
                // Names often start with a letter for their kind, which need not be typed.
                let has_word_at = |name: &str, at: usize| {
                    name.get(at..at + word.len()).is_some_and(|it| it.eq_ignore_ascii_case(&word))
                };
                let is_near =
                    |name: &&str| has_word_at(name, 0) || word.len() > 2 && has_word_at(name, 1);
                let mut names: Vec<_> = self
                    .scope
                    .symbols()
                    .map(|(name, _)| name)
                    .chain(locals.iter().map(String::as_str))
                    .chain(KEYWORDS)
                    .filter(is_near)
                    .collect();
                names.sort_unstable_by_key(|name| {
                    (!name.starts_with(&before[start..]), name.len(), *name)
                });
                names.dedup();
                let is_indexed = text[cursor..].starts_with('[');
                let written = |name: &str| match self.scope.family(name) {
                    Some(family)
                        if !is_indexed
                            && family
                                .indices
                                .iter()
                                .all(|index| locals.iter().any(|it| **it == *index.name)) =>
                    {
                        let indices: Vec<_> = family.indices.iter().map(|it| &*it.name).collect();
                        format!("{name}[{}]", indices.join(", "))
                    }
                    _ => name.into(),
                };
                names.into_iter().take(MOST_OFFERED).map(written).collect()
            }
            _ if is_formula && !tokens.is_empty() => Vec::new(),
            _ => self.picks(spec, place),
        };
        choices.retain(|choice| choice.to_lowercase().contains(&word));
        choices.sort_by_key(|choice| !choice.to_lowercase().starts_with(&word));
        choices.truncate(MOST_OFFERED);
        Completion { typed: Span::new(start..cursor), choices }
    }

    /// The variable in `x =`, `x' !=` or `x IN {A,`, if that is how the tokens end.
    fn compared_variable(&self, tokens: &[Token], text: &str) -> Option<VariableId> {
        let mut rest = tokens.iter().rev().peekable();
        if !matches!(
            rest.peek()?.kind,
            TokenKind::Operator(Operator::Compare(Relation::Equal | Relation::Unequal))
        ) {
            rest.next_if(|token| token.kind == TokenKind::OpenBrace).or_else(|| {
                rest.next_if(|token| token.kind == TokenKind::Comma)?;
                rest.find(|token| !matches!(token.kind, TokenKind::Name | TokenKind::Comma))
                    .filter(|it| it.kind == TokenKind::OpenBrace)
            })?;
            rest.peek().filter(|token| token.kind == TokenKind::Keyword(Keyword::In))?;
        }
        let mut rest = rest.skip(1).skip_while(|token| token.kind == TokenKind::Prime);
        let mut depth = 0;
        let name = rest.find(|token| {
            match token.kind {
                TokenKind::CloseSquare => depth += 1,
                TokenKind::OpenSquare => depth -= 1,
                _ => return depth <= 0,
            }
            false
        })?;
        self.variables_named(name.span.of(text)).into_iter().next()
    }

    /// What a name is, in one line, and the entry that describes it.
    pub fn summary_of(&self, name: &str) -> Option<(String, Place)> {
        Some(match self.scope.symbol(name)? {
            Symbol::Constant(id) => (
                format!(
                    "constant {name} = {}",
                    self.spell_constant(*id).unwrap_or_else(|| "?".into())
                ),
                id.name(),
            ),
            Symbol::Function(id) => {
                let [heading, body] =
                    [Field::Name, Field::Value].map(|field| self.spec.text(id.field(field)));
                (format!("function {} = {}", heading.trim(), body.trim()), id.name())
            }
            Symbol::Family(id) => {
                let heading = self.spec.text(id.name());
                let summary = match self.variables_named(name).first().map(|first| &self[*first]) {
                    Some(first) => format!(
                        "{} {}: {} {}",
                        first.role.noun(),
                        heading.trim(),
                        first.value_type,
                        first.unit
                    ),
                    None => format!("constant {} = {}", heading.trim(), self.spell_constant(*id)?),
                };
                (summary.trim_end().into(), id.name())
            }
            Symbol::Value(holders, place) => {
                (format!("value of {}", Type::Enumeration(holders.first()?.clone())), *place)
            }
            Symbol::Variable(id) => {
                let variable = &self[*id];
                (
                    format!(
                        "{} {name}: {} {}",
                        variable.role.noun(),
                        variable.value_type,
                        variable.unit
                    )
                    .trim_end()
                    .into(),
                    variable.entry?.name(),
                )
            }
        })
    }
}
