//! Reads the definitions of types, be they named or written in place.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::names::Headings;
use crate::model::family::Member;
use crate::model::lower::Lowering;
use crate::model::scope::similar;
use crate::model::types::MOST_VALUES;
use crate::model::typing::Context;
use crate::model::{Bounds, Enumeration, Fix, Kind, Model, Problem, Symbol, Type};
use crate::spec::{Body, EntryId, Field, Place, Section, Span};
use crate::syntax::{self, Expr, TypeForm};

/// A type as far as it is known before the constants are.
pub(super) enum Draft {
    Done(Type),
    Named(String),
    Range(Expr, Expr),
}

/// For each named type, mode class and variable.
pub(super) type Drafts = FxHashMap<EntryId, Draft>;

/// Enumerations by their values. Equal ones are shared, which makes comparing them cheap.
type Enumerations = FxHashMap<Vec<Arc<str>>, Arc<Enumeration>>;

impl Model {
    /// Declares the names of types, and the values of every enumeration.
    pub(super) fn draft_types(&mut self, headings: &Headings) -> Drafts {
        let spec = self.spec.clone();
        let mut enumerations = Enumerations::default();
        let mut drafts = Drafts::default();
        for (id, entry) in spec.entries(Section::Types) {
            drafts.insert(id, self.draft(id, &mut enumerations));
            let name = entry.name.trim();
            if let Some(&(first, _)) = self.scope.named_type(name) {
                self.report_duplicate(id.name(), name, "type", Some(first.name()));
            } else if name == "Boolean" {
                self.report_duplicate(id.name(), name, "type", None);
            } else if self.is_good_name(name, id.name(), true) {
                self.scope_mut().types.insert(name.into(), (id, Type::Unknown));
            }
        }
        for (&id, heading) in headings {
            if matches!(id.section, Section::ModeClasses | Section::Variables) {
                drafts.insert(id, self.draft(id, &mut enumerations));
            }
            for binder in &heading.indices {
                if let TypeForm::Enumeration(values) = &binder.over {
                    self.enumeration(
                        values.iter().map(|it| &*it.text),
                        id.name(),
                        &mut enumerations,
                    );
                }
            }
        }
        drafts
    }

    pub(super) fn read_named_type(&mut self, id: EntryId, draft: &Draft) {
        let finished = self.finish(id, draft, &Member::PLAIN);
        let name = self.spec.text(id.name());
        if let Some(slot) = self.scope_mut().types.get_mut(name.trim()).filter(|it| it.0 == id) {
            slot.1 = finished;
        }
    }

    /// The type of an entry, once the constants that it reads are known.
    pub(super) fn finish(&mut self, id: EntryId, draft: &Draft, member: &Member) -> Type {
        let place = type_place(id);
        match draft {
            Draft::Done(done) => done.clone(),
            Draft::Range(low, high) => {
                self.range(place, low, high, member).unwrap_or(Type::Unknown)
            }
            Draft::Named(name) => match self.scope.named_type(name) {
                Some((_, named)) => named.clone(),
                None if name.eq_ignore_ascii_case("Boolean") => Type::Boolean,
                None if name == "Event" => Type::Event,
                None => {
                    let whole = Span::new(0..self.spec.text(place).len());
                    self.report_for(&member.name, place, self.unknown_type(name).at(whole));
                    Type::Unknown
                }
            },
        }
    }

    pub(in crate::model) fn unknown_type(&self, name: &str) -> Problem {
        let known = self.scope.types.keys().map(String::as_str).chain(["Boolean", "Event"]);
        let problem = Problem::new(Kind::Name, format!("there is no type `{name}`"));
        match similar(name, known) {
            Some(similar) => {
                problem.hint(format!("did you mean `{similar}`?")).fix(Fix::Replace(similar))
            }
            None => problem.hint(syntax::TYPE_HINT),
        }
    }

    fn draft(&mut self, id: EntryId, enumerations: &mut Enumerations) -> Draft {
        let (spec, place) = (self.spec.clone(), type_place(id));
        if let Some(Body::ModeClass { modes, .. }) = spec.entry(id).map(|entry| &entry.body) {
            return self.enumeration(modes.iter().map(|mode| mode.trim()), place, enumerations);
        }
        let text = spec.text(place);
        match syntax::parse_type(&text) {
            Ok(TypeForm::Named(name)) => Draft::Named(name.text.to_string()),
            Ok(TypeForm::Range(low, high)) => Draft::Range(low, high),
            Ok(TypeForm::Enumeration(values)) => {
                self.enumeration(values.iter().map(|value| &*value.text), place, enumerations)
            }
            Err(_) if text.contains(',') && syntax::parse_type(&format!("{{{text}}}")).is_ok() => {
                let braced = format!("{{{}}}", text.trim());
                let problem = Problem::new(Kind::Syntax, "a list of values needs braces");
                self.report(
                    place,
                    problem.hint(format!("write `{braced}`")).fix(Fix::Replace(braced)),
                );
                Draft::Done(Type::Unknown)
            }
            Err(_) if text.trim().is_empty() => {
                let hint = syntax::TYPE_HINT;
                self.report(place, Problem::new(Kind::Type, "the type is missing").hint(hint));
                Draft::Done(Type::Unknown)
            }
            Err(error) => {
                self.report(place, error.into());
                Draft::Done(Type::Unknown)
            }
        }
    }

    fn enumeration<'a>(
        &mut self,
        names: impl ExactSizeIterator<Item = &'a str>,
        place: Place,
        enumerations: &mut Enumerations,
    ) -> Draft {
        let problem = match names.len() {
            0 => Some(Problem::new(Kind::Type, "there must be at least one value to choose from")),
            1..=MOST_VALUES => None,
            _ => {
                Some(Problem::new(Kind::Limit, "over the limit of 65,536 values in an enumeration"))
            }
        };
        if let Some(problem) = problem {
            self.report(place, problem);
            return Draft::Done(Type::Unknown);
        }
        let mut values = Enumeration::default();
        for name in names {
            if !matches!(self.scope.symbol(name), Some(Symbol::Value(..))) {
                self.declare(name, place, Symbol::Value(Vec::new(), place));
            }
            if !values.insert(name.into()) {
                self.report(
                    place,
                    Problem::new(Kind::Duplicate, format!("`{name}` is listed twice")),
                );
            }
        }
        let shared = enumerations.entry(values.iter().cloned().collect()).or_insert_with(|| {
            let values = Arc::new(values);
            for name in values.iter() {
                if let Some(Symbol::Value(holders, _)) = self.scope_mut().symbols.get_mut(name) {
                    holders.push(values.clone());
                }
            }
            values
        });
        Draft::Done(Type::Enumeration(shared.clone()))
    }

    fn range(&mut self, place: Place, low: &Expr, high: &Expr, member: &Member) -> Option<Type> {
        let text = self.spec.text(place);
        let (ends, places) =
            self.check_text(place, &text, member, Context::Constant, |it| it.range(low, high))?;
        let ends = ends.map(|end| Lowering::new(self).scaled(&end, places));
        let bounds =
            Bounds::new(self.terms.as_constant(ends[0])?, self.terms.as_constant(ends[1])?);
        if bounds.low > bounds.high {
            let problem = Problem::new(Kind::Type, "this range is empty: it starts above its end");
            self.report_for(&member.name, place, problem.at(low.span.to(high.span)));
            return None;
        }
        Some(Type::Number { bounds, places })
    }
}

fn type_place(id: EntryId) -> Place {
    id.field(match id.section {
        Section::Types => Field::Definition,
        Section::ModeClasses => Field::Modes,
        _ => Field::Type,
    })
}
