//! Declares the names of the entries, and reads the indices of those that are families.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::model::family::{Member, Members};
use crate::model::typing::Context;
use crate::model::{Family, Index, Kind, Model, Problem, Role, Scope, Symbol};
use crate::spec::{EntryId, MOST_VARIABLES, Place, Section, Span};
use crate::syntax::{self, Heading, TokenKind, Word};

/// The heading of each constant, mode class, variable and statement, unless it has an error.
pub(super) type Headings = IndexMap<EntryId, Heading, FxBuildHasher>;

impl Model {
    pub(super) fn declare_names(&mut self) -> Headings {
        let spec = self.spec.clone();
        let mut headings = Headings::default();
        for section in [Section::Constants, Section::ModeClasses, Section::Variables] {
            for (id, entry) in spec.entries(section) {
                let heading = self.heading(id);
                let symbol = match &heading {
                    Some(Heading { parameters: Some(_), .. }) => Symbol::Function(id),
                    Some(heading)
                        if heading.indices.is_empty() && section == Section::Constants =>
                    {
                        Symbol::Constant(id)
                    }
                    _ => Symbol::Family(id),
                };
                if self.declare(entry.bare_name(), id.name(), symbol) {
                    headings.extend(heading.map(|heading| (id, heading)));
                }
            }
        }
        for (id, entry) in
            spec.entries(Section::Assumptions).chain(spec.entries(Section::Assertions))
        {
            let first_finding = self.findings.len();
            let heading = self.heading(id);
            headings.extend(heading.map(|heading| (id, heading)));
            if entry.statement().is_some_and(|statement| !statement.enabled) {
                self.soften_findings(first_finding);
            }
        }
        headings
    }

    /// The indices of an entry, with `members` still to be filled in.
    pub(super) fn family(
        &mut self,
        id: EntryId,
        heading: &Heading,
        members: Members,
    ) -> Option<Family> {
        let name = heading.name.text.clone();
        if heading.indices.is_empty() {
            return Some(Family { name, indices: Vec::new(), members });
        }
        let text = self.spec.text(id.name());
        let indices =
            self.check_text(id.name(), &text, &Member::PLAIN, Context::Constant, |checker| {
                let mut indices = Vec::<Index>::new();
                for binder in &heading.indices {
                    let index = checker.index(binder)?;
                    let (kind, message) = if indices.iter().any(|other| other.name == index.name) {
                        (Kind::Duplicate, format!("there is an index `{}` already", index.name))
                    } else if index.count() == 0 {
                        (Kind::Type, format!("`{}` has no value to take", index.name))
                    } else {
                        indices.push(index);
                        continue;
                    };
                    return Err(Problem::new(kind, message).at(binder.name.span).into());
                }
                Ok(indices)
            })?;
        let family = Family { name, indices, members };
        let others = if let Members::Variables(first) = family.members { first.index() } else { 0 };
        if family.count().saturating_add(others) > MOST_VARIABLES {
            let message = "over the limit of 100,000 variables, or members of one family";
            self.report(id.name(), Problem::new(Kind::Limit, message));
            return None;
        }
        Some(family)
    }

    fn heading(&mut self, id: EntryId) -> Option<Heading> {
        let entry = self.spec.entry(id)?;
        if entry.bare_name() == entry.name.trim() {
            let name =
                Word { text: entry.bare_name().into(), span: Span::new(0..entry.name.len()) };
            return Some(Heading { name, indices: Vec::new(), parameters: None });
        }
        // A statement may have a reserved word for its name, so that is not parsed.
        let name = Word { text: entry.bare_name().into(), span: Span::default() };
        let masked = entry.name.replacen(&*name.text, &"_".repeat(name.text.len()), 1);
        match syntax::parse_heading(&masked) {
            Ok(heading) => {
                Some(Heading { name: Word { span: heading.name.span, ..name }, ..heading })
            }
            Err(error) => {
                self.report(id.name(), error.into());
                None
            }
        }
    }

    pub(super) fn scope_mut(&mut self) -> &mut Scope {
        Arc::make_mut(&mut self.scope)
    }

    /// Reports a name that cannot be one. Only names used in expressions can be reserved.
    pub(super) fn is_good_name(&mut self, name: &str, place: Place, in_expressions: bool) -> bool {
        let is_reserved = || {
            syntax::tokens(name)[0].kind != TokenKind::Name
                || self.is_timed() && name.eq_ignore_ascii_case("time")
        };
        let problem = if name.is_empty() {
            Problem::new(Kind::Syntax, "a name is missing")
        } else if !syntax::is_identifier(name) {
            let joined = name.split_whitespace().collect::<Vec<_>>().join("_");
            let is_whole = self.spec.text(place).trim() == name;
            let fix = (is_whole && syntax::is_identifier(&joined))
                .then_some(crate::model::Fix::Replace(joined));
            Problem { fix, ..Problem::new(Kind::Syntax, format!("`{name}` is not a name")) }
                .hint("a name is letters, digits and `_`, and does not start with a digit")
        } else if in_expressions && is_reserved() {
            Problem::new(
                Kind::Syntax,
                format!("`{name}` is a reserved word, so it cannot be a name"),
            )
        } else {
            return true;
        };
        self.report(place, problem);
        false
    }

    pub(super) fn declare(&mut self, name: &str, place: Place, symbol: Symbol) -> bool {
        let name = name.trim();
        if !self.is_good_name(name, place, true) {
            return false;
        }
        let Some(earlier) = self.scope.symbol(name) else {
            self.scope_mut().symbols.insert(name.into(), symbol);
            return true;
        };
        let (noun, earlier_place) = match earlier {
            Symbol::Constant(id) | Symbol::Function(id) => ("constant", Some(id.name())),
            Symbol::Family(id) => match self.spec.entry(*id) {
                Some(entry) if id.section != Section::Constants => {
                    (Role::of(entry).noun(), Some(id.name()))
                }
                _ => ("constant", Some(id.name())),
            },
            Symbol::Variable(id) => (self[*id].role.noun(), self[*id].entry.map(EntryId::name)),
            Symbol::Value(_, place) => ("value", Some(*place)),
        };
        self.report_duplicate(place, name, noun, earlier_place);
        false
    }

    pub(super) fn report_duplicate(
        &mut self,
        place: Place,
        name: &str,
        noun: &str,
        first: Option<Place>,
    ) {
        let message = format!("`{name}` is already the name of another {noun}");
        self.report(place, Problem::new(Kind::Duplicate, message).hint("rename one of them"));
        self.findings.last_mut().expect("just reported").related.extend(first);
    }
}
