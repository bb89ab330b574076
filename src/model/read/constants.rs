//! Works out constants, functions and named types, each after those that it uses.

use petgraph::graphmap::DiGraphMap;

use super::Source;
use super::names::Headings;
use super::types::{Draft, Drafts};
use crate::model::family::{Member, Members};
use crate::model::scope::Function;
use crate::model::tree::Tree;
use crate::model::typing::{Context, MOST_EXPANDED, too_many_operators};
use crate::model::{Family, Kind, Model, Problem, Symbol};
use crate::spec::{EntryId, Field, Section, counted};
use crate::syntax::{self, Expr, Form, Heading, TokenKind, Word};

impl Model {
    pub(super) fn read_constants_and_types(&mut self, headings: &Headings, drafts: &Drafts) {
        let spec = self.spec.clone();
        let mut uses = DiGraphMap::<EntryId, ()>::new();
        for (id, _) in spec.entries(Section::Constants).chain(spec.entries(Section::Types)) {
            uses.add_node(id);
            for used in self.used_by(id, headings.get(&id), drafts.get(&id)) {
                uses.add_edge(id, used, ());
            }
        }
        for id in self.in_order_of_use(&uses) {
            match (headings.get(&id), drafts.get(&id)) {
                (_, Some(draft)) => self.read_named_type(id, draft),
                (Some(Heading { parameters: Some(parameters), .. }), _) => {
                    self.read_function(id, parameters)
                }
                (Some(heading), _) => self.read_constant(id, heading),
                (None, None) => {}
            }
        }
    }

    /// A constant's value as it is spelt, unless it has an error or is a function.
    pub fn spell_constant(&self, id: EntryId) -> Option<String> {
        const MOST_SPELT: usize = 12;
        let Some(Members::Constants(values)) = self.scope.families.get(&id).map(|it| &it.members)
        else {
            return self.scope.constants.get(&id).map(|value| value.spell(&self.variables));
        };
        let spelt: Vec<_> =
            values.iter().take(MOST_SPELT).map(|it| it.spell(&self.variables)).collect();
        Some(format!(
            "[{}{}]",
            spelt.join(", "),
            if values.len() > MOST_SPELT { ", …" } else { "" }
        ))
    }

    /// The decimal places of a constant, or of the first of a family, if it is a number.
    pub fn places_of_constant(&self, id: EntryId) -> Option<u32> {
        match self.scope.families.get(&id).map(|it| &it.members) {
            Some(Members::Constants(values)) => values.first()?.places(),
            _ => self.scope.constants.get(&id)?.places(),
        }
    }

    /// The constants and types that the texts of an entry name.
    fn used_by(
        &self,
        id: EntryId,
        heading: Option<&Heading>,
        draft: Option<&Draft>,
    ) -> Vec<EntryId> {
        let text = match (draft, heading) {
            (Some(Draft::Named(name)), _) => {
                return self.scope.named_type(name).map(|it| it.0).into_iter().collect();
            }
            (Some(Draft::Range(..)), _) => self.spec.text(id.field(Field::Definition)),
            (None, Some(heading)) => {
                let indices = &self.spec.text(id.name())[heading.name.span.range().end..];
                format!("{indices} {}", self.spec.text(id.field(Field::Value)))
            }
            _ => return Vec::new(),
        };
        let parameters = heading.and_then(|it| it.parameters.as_deref()).unwrap_or_default();
        let mut used = Vec::new();
        let mut follows_colon = false;
        for token in syntax::tokens(&text) {
            let name = token.span.of(&text);
            if follows_colon {
                used.extend(self.scope.named_type(name).map(|(id, _)| *id));
            }
            follows_colon = token.kind == TokenKind::Colon;
            if token.kind == TokenKind::Name
                && let Some(Symbol::Constant(id) | Symbol::Function(id) | Symbol::Family(id)) =
                    self.scope.symbol(name)
                && id.section == Section::Constants
                && parameters.iter().all(|parameter| *parameter.text != *name)
            {
                used.push(*id);
            }
        }
        used
    }

    /// The entries, each after those that it uses. Reports and leaves out the circular ones.
    fn in_order_of_use(&mut self, uses: &DiGraphMap<EntryId, ()>) -> Vec<EntryId> {
        let mut order = Vec::new();
        for mut group in petgraph::algo::kosaraju_scc(uses) {
            group.sort();
            if group.len() == 1 && !uses.contains_edge(group[0], group[0]) {
                order.push(group[0]);
                continue;
            }
            let entries = group.iter().filter_map(|id| self.spec.entry(*id));
            let names: Vec<_> = entries.map(|entry| format!("`{}`", entry.bare_name())).collect();
            let verb =
                if group.len() == 1 { "is defined by itself" } else { "are defined by each other" };
            let message = format!("{} {verb}", names.join(", "));
            let field =
                if group[0].section == Section::Types { Field::Definition } else { Field::Value };
            self.report(group[0].field(field), Problem::new(Kind::Cycle, message));
        }
        order
    }

    fn read_constant(&mut self, id: EntryId, heading: &Heading) {
        let Some(family) = self.family(id, heading, Members::Constants(Vec::new())) else { return };
        let Some(mut values) = self.constant_values(id, &family) else { return };
        if family.indices.is_empty() {
            self.scope_mut().constants.insert(id, values.remove(0));
        } else {
            let family = Family { members: Members::Constants(values), ..family };
            self.scope_mut().families.insert(id, family);
        }
    }

    fn constant_values(&mut self, id: EntryId, family: &Family) -> Option<Vec<Tree>> {
        let place = id.field(Field::Value);
        let is_list = self.spec.text(place).trim_start().starts_with('[');
        let parse = |text: &str| {
            if is_list { syntax::parse_list(text) } else { Ok(vec![syntax::parse(text)?]) }
        };
        let source = Source::parsed_by(&self.spec, place, parse);
        if let (true, Ok(items)) = (is_list, &source.parsed)
            && (family.indices.len() != 1 || items.len() != family.count())
        {
            let problem = match &family.indices[..] {
                [index] => {
                    let found = counted(items.len(), "value");
                    Problem::new(
                        Kind::Type,
                        format!("this list has {found}, but {} has {}", index.over, index.count()),
                    )
                }
                _ => Problem::new(Kind::Type, "a list is the value of a constant with one index")
                    .hint(format!("name it like `{}[i: 1..{}]`", family.name, items.len())),
            };
            self.report(place, problem);
            return None;
        }
        let values = (0..family.count()).map(|position| {
            let item = if is_list { position } else { 0 };
            self.check(&source, &family.member(position), Context::Constant, |it, items| {
                it.constant(&items[item])
            })
        });
        // Every member is read, so that the finding lists all that have it.
        values.collect::<Vec<_>>().into_iter().collect()
    }

    fn read_function(&mut self, id: EntryId, parameters: &[Word]) {
        for (position, parameter) in parameters.iter().enumerate() {
            if parameters[..position].iter().any(|earlier| earlier.text == parameter.text) {
                let message = format!("there is a parameter `{}` already", parameter.text);
                return self
                    .report(id.name(), Problem::new(Kind::Duplicate, message).at(parameter.span));
            }
        }
        let source = Source::new(&self.spec, id.field(Field::Value));
        let Some(mut body) =
            self.check(&source, &Member::PLAIN, Context::Constant, |_, body| Ok(body.clone()))
        else {
            return;
        };
        let mut bound: Vec<_> = parameters.iter().map(|parameter| &*parameter.text).collect();
        match self.size_of_body(&body, &mut bound) {
            Ok(size) if size > MOST_EXPANDED => self.report(source.place, too_many_operators()),
            Ok(size) => {
                body.forget_spans();
                let parameters =
                    parameters.iter().map(|parameter| parameter.text.clone()).collect();
                self.scope_mut().functions.insert(id, Function { parameters, body, size });
            }
            Err(Some(problem)) => self.report(source.place, *problem),
            Err(None) => {}
        }
    }

    /// Checks the names in a function, which is all that can be done before it is called. `bound`
    /// are its parameters, and the indices of the quantifiers around `expr`.
    fn size_of_body<'a>(
        &self,
        expr: &'a Expr,
        bound: &mut Vec<&'a str>,
    ) -> crate::model::typing::Result<usize> {
        let outer = bound.len();
        let mut size = 1_usize;
        let foreign = |name: &str| {
            let message = format!(
                "a function reads only its parameters, constants and functions, and not `{name}`"
            );
            Err(Problem::new(Kind::Type, message)
                .at(expr.span)
                .hint("pass it as an argument")
                .into())
        };
        match &expr.form {
            Form::Quantified(_, binder) => {
                if let syntax::TypeForm::Range(low, high) = &binder.over {
                    size += self.size_of_body(low, bound)? + self.size_of_body(high, bound)?;
                }
                bound.push(&binder.name.text);
            }
            Form::Inmode => return foreign("Inmode"),
            Form::Name(name) if bound.contains(&&**name) => {}
            Form::Name(name) | Form::Member(name) => match self.scope.symbol(name) {
                Some(Symbol::Family(id)) if id.section != Section::Constants => {
                    return foreign(name);
                }
                None if self.is_timed() && name.eq_ignore_ascii_case("time") => {
                    return foreign(name);
                }
                None => return Err(self.unknown_name(name).at(expr.span).into()),
                Some(_) => {}
            },
            Form::Apply(name) => match self.scope.symbol(name) {
                Some(Symbol::Function(id)) => {
                    size += self.scope.functions.get(id).ok_or(None)?.size
                }
                None if name.eq_ignore_ascii_case(syntax::Function::Last.name()) => {}
                _ => return Err(self.unknown_function(name).at(expr.span).into()),
            },
            _ => {}
        }
        for operand in &expr.operands {
            size = size.saturating_add(self.size_of_body(operand, bound)?);
        }
        bound.truncate(outer);
        Ok(size)
    }
}
