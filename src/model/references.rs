//! Where names are used, and renaming them. This works on tokens, so it copes with errors.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Model, Symbol};
use crate::spec::{Body, Entry, EntryId, Field, Part, Place, Section, Span, Spec};
use crate::syntax::{self, TokenKind};

/// A name, within one of the language's name spaces.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Name {
    pub text: String,
    pub space: Space,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// Constants, variables, mode classes and enumeration values.
    Values,
    Types,
    /// An assumption or an assertion, which no formula can mention.
    Statement(EntryId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    pub place: Place,
    pub span: Span,
}

/// The names in `text`, were it to stand at `place`.
pub fn names_at(place: Place, text: &str) -> Vec<(Name, Span)> {
    let Place::Entry(id, part) = place else { return Vec::new() };
    if !place.is_code() {
        return Vec::new();
    }
    let space = match (id.section, part) {
        (Section::Types, Part::Field(Field::Name)) => Space::Types,
        (Section::Assumptions | Section::Assertions, Part::Field(Field::Name)) => {
            Space::Statement(id)
        }
        (_, Part::Field(Field::Type | Field::Definition)) if syntax::is_identifier(text.trim()) => {
            Space::Types
        }
        _ => Space::Values,
    };
    let tokens = syntax::tokens(text);
    let kind = |index: usize| tokens.get(index).map(|token| token.kind);
    let mut names = Vec::new();
    for (index, token) in tokens.iter().enumerate().filter(|(_, it)| it.kind == TokenKind::Name) {
        let ends_binder =
            matches!(kind(index + 1), None | Some(TokenKind::Comma | TokenKind::CloseSquare));
        let space = match space {
            _ if index > 0 && kind(index - 1) == Some(TokenKind::Colon) && ends_binder => {
                Space::Types
            }
            // The rest of a statement's name gives its indices.
            Space::Statement(_) if index > 0 => Space::Values,
            space => space,
        };
        names.push((Name { text: token.span.of(text).into(), space }, token.span));
    }
    names
}

/// Every occurrence of a name, its declaration included, in the file's order.
pub fn uses(spec: &Spec, name: &Name) -> Vec<Use> {
    let mut uses = Vec::new();
    for (id, entry) in spec.all_entries() {
        if is_parameter_of(entry, name) && is_declared(spec, name) {
            continue;
        }
        for part in entry.parts() {
            let (place, text) = (id.at(part), entry.text(part));
            if text.contains(&name.text) {
                let mut names = names_at(place, &text);
                if let Body::Accepted { kind, .. } = &entry.body
                    && kind.trim() == "vacuous"
                    && let Some((subject, _)) = names.first_mut()
                    && let Some(assertion) =
                        statement_named(spec, Section::Assertions, &subject.text)
                {
                    subject.space = Space::Statement(assertion);
                }
                let matches = names.into_iter().filter(|(found, _)| found == name);
                uses.extend(matches.map(|(_, span)| Use { place, span }));
            }
        }
    }
    uses
}

fn statement_named(spec: &Spec, section: Section, name: &str) -> Option<EntryId> {
    spec.entries(section).find(|(_, entry)| entry.bare_name() == name).map(|(id, _)| id)
}

fn is_declared(spec: &Spec, name: &Name) -> bool {
    spec.all_entries().any(|(id, _)| declared_by(spec, id).contains(name))
}

/// Within a function, a parameter hides whatever else has its name.
fn is_parameter_of(entry: &Entry, name: &Name) -> bool {
    let parameters = || syntax::parse_heading(&entry.name).ok()?.parameters;
    name.space == Space::Values
        && entry.name.contains('(')
        && parameters().is_some_and(|all| all.iter().any(|parameter| *parameter.text == name.text))
}

impl Model {
    /// Where a name is declared; for a variable with a table, that table.
    pub fn definition_of(&self, name: &Name) -> Option<Place> {
        match name.space {
            Space::Statement(id) => Some(id.name()),
            Space::Types => self.scope.named_type(&name.text).map(|(id, _)| id.name()),
            Space::Values => match self.scope.symbol(&name.text)? {
                Symbol::Constant(id) | Symbol::Function(id) => Some(id.name()),
                Symbol::Family(id) => {
                    let first = self.variables_named(&name.text).into_iter().next();
                    first.and_then(|first| self[first].home()).or(Some(id.name()))
                }
                Symbol::Variable(id) => self[*id].home(),
                Symbol::Value(_, place) => Some(*place),
            },
        }
    }
}

/// Rewrites every use of a name and nothing else, or says why the new name will not do.
pub fn rename(spec: &mut Spec, name: &Name, new_text: &str) -> Result<(), String> {
    let new_text = new_text.trim();
    if new_text == name.text {
        return Ok(());
    }
    if !syntax::is_identifier(new_text) {
        return Err(format!("`{new_text}` is not a name: use letters, digits and `_`"));
    }
    let is_function = spec
        .entries(Section::Constants)
        .any(|(_, entry)| entry.bare_name() == name.text && entry.name.trim().ends_with(')'));
    let as_used = if is_function { format!("{new_text}(") } else { new_text.into() };
    let is_reserved = syntax::tokens(&as_used)[0].kind != TokenKind::Name
        || spec.is_timed() && new_text.eq_ignore_ascii_case("time")
        || name.space == Space::Types && new_text.eq_ignore_ascii_case("Boolean");
    let is_taken = match name.space {
        Space::Statement(id) => statement_named(spec, id.section, new_text).is_some(),
        _ if is_reserved => return Err(format!("`{new_text}` is a reserved word")),
        // A cell that is just `X` counts too: declaring `X` would change its meaning.
        space => {
            let new_name = Name { text: new_text.into(), space };
            !uses(spec, &new_name).is_empty()
                || spec
                    .entries(Section::Constants)
                    .any(|(_, entry)| is_parameter_of(entry, &new_name))
        }
    };
    if is_taken {
        return Err(format!("`{new_text}` is already in use"));
    }
    for Use { place, span } in uses(spec, name).into_iter().rev() {
        let mut text = spec.text(place);
        text.replace_range(span.range(), new_text);
        spec.set_text(place, &text);
    }
    Ok(())
}

/// The names that an entry declares: its own, and the values that it lists.
pub fn declared_by(spec: &Spec, id: EntryId) -> Vec<Name> {
    let list = match spec.entry(id).map(|entry| &entry.body) {
        None | Some(Body::Table(_)) => return Vec::new(),
        Some(Body::ModeClass { .. }) => Some(Field::Modes),
        Some(Body::Type { definition, .. }) if definition.contains('{') => Some(Field::Definition),
        Some(Body::Variable { type_text, .. }) if type_text.contains('{') => Some(Field::Type),
        Some(_) => None,
    };
    let names = |field| names_at(id.field(field), &spec.text(id.field(field)));
    let own = names(Field::Name).into_iter().take(1);
    own.chain(list.into_iter().flat_map(names)).map(|(name, _)| name).collect()
}

/// The names that one version has in place of another's, by the old name.
pub fn renamings(old: &Spec, new: &Spec) -> FxHashMap<String, String> {
    let all = |spec: &Spec| -> FxHashSet<_> {
        spec.all_entries().flat_map(|(id, _)| declared_by(spec, id)).collect()
    };
    let (before, after) = (all(old), all(new));
    let lists = old.all_entries().map(|(id, _)| [old, new].map(|spec| declared_by(spec, id)));
    let renamed = lists
        .filter(|[was, is]| was.len() == is.len())
        .flat_map(|[was, is]| was.into_iter().zip(is))
        .filter(|(was, is)| {
            was.space == Space::Values && !after.contains(was) && !before.contains(is)
        })
        .map(|(was, is)| (was.text, is.text));
    // What was `x2` is `x[2]` once a family `x` has taken its place.
    let families: FxHashSet<_> = new
        .all_entries()
        .filter(|(id, entry)| entry.name.trim().ends_with(']') && old.entry(*id).is_none())
        .map(|(_, entry)| entry.bare_name())
        .collect();
    let gathered = before.difference(&after).filter_map(|was| {
        let (stem, number) = split_number(&was.text)?;
        let is_member = was.space == Space::Values && families.contains(&*stem);
        is_member.then(|| (was.text.clone(), format!("{stem}[{number}]")))
    });
    gathered.chain(renamed).collect()
}

/// A name without its last number, and that number: `mPump2Speed` gives `mPumpSpeed` and 2.
pub fn split_number(name: &str) -> Option<(String, u32)> {
    let end = name.rfind(|it: char| it.is_ascii_digit())? + 1;
    let before = name[..end].trim_end_matches(|it: char| it.is_ascii_digit());
    let stem = format!("{}{}", before.trim_end_matches('_'), &name[end..]);
    let number = name[before.len()..end].parse().ok()?;
    syntax::is_identifier(&stem).then_some((stem, number))
}
