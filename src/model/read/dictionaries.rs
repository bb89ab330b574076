//! Declares the names in the dictionaries, and works out constants, types and initial values.

use std::sync::Arc;

use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxHashMap;

use crate::model::lower::Lowering;
use crate::model::scope::similar;
use crate::model::tree::{Form, NodeType, Tree};
use crate::model::types::MOST_VALUES;
use crate::model::typing::Context;
use crate::model::{
    Bounds, Enumeration, Fix, Kind, Model, Problem, Role, Scope, Symbol, Type, Variable, VariableId,
};
use crate::spec::{Body, EntryId, Field, Place, Section, Span, VariableKind};
use crate::syntax::{self, TokenKind, TypeForm};

/// A type as far as it is known before the constants are.
enum Draft {
    Done(Type),
    Named(String),
    Range(syntax::Expr, syntax::Expr),
}

/// Enumerations by their values. Equal ones are shared, which makes comparing them cheap.
type Enumerations = FxHashMap<Vec<Arc<str>>, Arc<Enumeration>>;

impl Model {
    pub(super) fn read_dictionaries(&mut self) {
        let spec = self.spec.clone();
        for (id, entry) in spec.entries(Section::Constants) {
            self.declare(&entry.name, id.name(), Symbol::Constant(id));
        }
        for (id, entry) in
            spec.entries(Section::ModeClasses).chain(spec.entries(Section::Variables))
        {
            let role = match entry.body {
                Body::Variable {
                    kind: VariableKind::Monitored | VariableKind::Parameter, ..
                } => Role::Monitored,
                Body::Variable { kind: VariableKind::Term | VariableKind::Observer, .. } => {
                    Role::Term
                }
                Body::Variable { kind: VariableKind::Controlled, .. } => Role::Controlled,
                _ => Role::ModeClass,
            };
            let symbol = Symbol::Variable(VariableId(self.variables.len() as u32));
            if self.declare(&entry.name, id.name(), symbol) {
                self.variables.push(Variable::new(entry.name.trim(), role, Some(id)));
            }
        }

        // Enumerations come first, since a constant may be one of their values; ranges come last,
        // since their ends may be constants.
        let mut enumerations = Enumerations::default();
        let owners = spec.entries(Section::Types).map(|(id, _)| id);
        let owners: Vec<_> =
            owners.chain(self.variables.iter().filter_map(|it| it.entry)).collect();
        let mut drafts: Vec<_> =
            owners.iter().map(|id| (*id, self.draft(*id, &mut enumerations))).collect();
        self.read_constants();
        let variable_drafts = drafts.split_off(spec.count(Section::Types));
        self.read_types(drafts);
        for (index, (id, draft)) in variable_drafts.into_iter().enumerate() {
            if let Draft::Named(name) = &draft
                && let Some((type_entry, _)) = self.scope.named_type(name)
            {
                self.variables[index].unit = spec.text(type_entry.field(Field::Unit));
            }
            self.variables[index].value_type = self.finish(id, draft);
            self.variables[index].initial = self.initial_value(VariableId(index as u32), id);
        }
    }

    fn scope_mut(&mut self) -> &mut Scope {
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
            Problem::new(Kind::Syntax, format!("`{name}` is not a name"))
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

    fn declare(&mut self, name: &str, place: Place, symbol: Symbol) -> bool {
        let name = name.trim();
        if !self.is_good_name(name, place, true) {
            return false;
        }
        let Some(earlier) = self.scope.symbol(name) else {
            self.scope_mut().symbols.insert(name.into(), symbol);
            return true;
        };
        let (noun, earlier_place) = match earlier {
            Symbol::Constant(id) => ("constant", Some(id.name())),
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

    fn draft(&mut self, id: EntryId, enumerations: &mut Enumerations) -> Draft {
        let (spec, place) = (self.spec.clone(), type_place(id));
        if let Some(Body::ModeClass { modes, .. }) = spec.entry(id).map(|entry| &entry.body) {
            return self.enumeration(modes.iter().map(|mode| mode.trim()), place, enumerations);
        }
        let text = spec.text(place);
        match syntax::parse_type(&text) {
            Ok(TypeForm::Named(name)) => Draft::Named(name.of(&text).into()),
            Ok(TypeForm::Range(low, high)) => Draft::Range(low, high),
            Ok(TypeForm::Enumeration(values)) => {
                self.enumeration(values.iter().map(|value| value.of(&text)), place, enumerations)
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

    fn read_constants(&mut self) {
        let spec = self.spec.clone();
        let mut uses = DiGraphMap::<EntryId, ()>::new();
        for (id, _) in spec.entries(Section::Constants) {
            uses.add_node(id);
            for (name, _) in syntax::names(&spec.text(id.field(Field::Value))) {
                if let Some(Symbol::Constant(used)) = self.scope.symbol(name) {
                    uses.add_edge(id, *used, ());
                }
            }
        }
        for id in self.in_order_of_use(&uses, Field::Value) {
            let place = id.field(Field::Value);
            if let Some(tree) = self.check_at(place, Context::Constant, |it| it.constant()) {
                let value = self.literal(&tree);
                self.scope_mut().constants.insert(id, value);
            }
        }
    }

    /// The value of a tree that reads no variable, as a tree of one node.
    fn literal(&mut self, constant: &Tree) -> Tree {
        match (&constant.node_type, &constant.form) {
            (NodeType::Choice(_), Form::Value(_)) => {
                Tree::new(constant.form.clone(), [], NodeType::Choice(None), Span::default())
            }
            (NodeType::Choice(_), Form::If) => {
                let holds = self.evaluate(&constant.operands[0], &Type::Boolean) != 0;
                self.literal(&constant.operands[if holds { 1 } else { 2 }])
            }
            (NodeType::Choice(_), _) => self.literal(&constant.operands[0]),
            (NodeType::Number(number), _) => {
                let own_type = Type::Number { bounds: number.bounds, places: number.places };
                Tree::number(self.evaluate(constant, &own_type), number.places)
            }
            _ => Tree::truth(self.evaluate(constant, &Type::Boolean) != 0),
        }
    }

    /// The entries, each after those that it uses. Reports and leaves out the circular ones.
    fn in_order_of_use(&mut self, uses: &DiGraphMap<EntryId, ()>, field: Field) -> Vec<EntryId> {
        let mut order = Vec::new();
        for mut group in petgraph::algo::kosaraju_scc(uses) {
            group.sort();
            if group.len() == 1 && !uses.contains_edge(group[0], group[0]) {
                order.push(group[0]);
                continue;
            }
            let names: Vec<_> =
                group.iter().map(|id| format!("`{}`", self.spec.text(id.name()))).collect();
            let verb =
                if group.len() == 1 { "is defined by itself" } else { "are defined by each other" };
            let message = format!("{} {verb}", names.join(", "));
            self.report(group[0].field(field), Problem::new(Kind::Cycle, message));
        }
        order
    }

    fn read_types(&mut self, drafts: Vec<(EntryId, Draft)>) {
        for (id, _) in &drafts {
            let name = self.spec.text(id.name()).trim().to_string();
            if let Some(&(first, _)) = self.scope.named_type(&name) {
                self.report_duplicate(id.name(), &name, "type", Some(first.name()));
            } else if name == "Boolean" {
                self.report_duplicate(id.name(), &name, "type", None);
            } else if self.is_good_name(&name, id.name(), true) {
                self.scope_mut().types.insert(name, (*id, Type::Unknown));
            }
        }
        let mut uses = DiGraphMap::<EntryId, ()>::new();
        for (id, draft) in &drafts {
            uses.add_node(*id);
            if let Draft::Named(name) = draft
                && let Some((used, _)) = self.scope.named_type(name)
            {
                uses.add_edge(*id, *used, ());
            }
        }
        let mut drafts: FxHashMap<_, _> = drafts.into_iter().collect();
        for id in self.in_order_of_use(&uses, Field::Definition) {
            let finished = drafts.remove(&id).map_or(Type::Unknown, |draft| self.finish(id, draft));
            let name = self.spec.text(id.name());
            if let Some(slot) = self.scope_mut().types.get_mut(name.trim()).filter(|it| it.0 == id)
            {
                slot.1 = finished;
            }
        }
    }

    fn finish(&mut self, id: EntryId, draft: Draft) -> Type {
        let place = type_place(id);
        match draft {
            Draft::Done(done) => done,
            Draft::Range(low, high) => self.range(place, &low, &high).unwrap_or(Type::Unknown),
            Draft::Named(name) => match self.scope.named_type(&name) {
                Some((_, named)) => named.clone(),
                None if name.eq_ignore_ascii_case("Boolean") => Type::Boolean,
                None => {
                    let known = self.scope.types.keys().map(String::as_str).chain(["Boolean"]);
                    let mut problem =
                        Problem::new(Kind::Name, format!("there is no type `{name}`"))
                            .hint(syntax::TYPE_HINT);
                    if let Some(similar) = similar(&name, known) {
                        let whole = Span::new(0..self.spec.text(place).len());
                        let hint = format!("did you mean `{similar}`?");
                        problem = problem.at(whole).hint(hint).fix(Fix::Replace(similar));
                    }
                    self.report(place, problem);
                    Type::Unknown
                }
            },
        }
    }

    fn range(&mut self, place: Place, low: &syntax::Expr, high: &syntax::Expr) -> Option<Type> {
        let (ends, places) = self.check_at(place, Context::Constant, |it| it.range(low, high))?;
        let ends = ends.map(|end| Lowering::new(self).scaled(&end, places));
        let bounds =
            Bounds::new(self.terms.as_constant(ends[0])?, self.terms.as_constant(ends[1])?);
        if bounds.low > bounds.high {
            let problem = Problem::new(Kind::Type, "this range is empty: it starts above its end");
            self.report(place, problem.at(low.span.to(high.span)));
            return None;
        }
        Some(Type::Number { bounds, places })
    }

    fn initial_value(&mut self, variable: VariableId, entry: EntryId) -> Option<i64> {
        let place = entry.field(Field::Initial);
        if self.spec.text(place).trim().is_empty() {
            return None;
        }
        let value_type = self[variable].value_type.clone();
        let tree = self.check_at(place, Context::Constant, |checker| {
            checker.constant_of(&value_type).map_err(|mut error| {
                for problem in error.iter_mut().filter(|problem| problem.kind == Kind::Type) {
                    problem.kind = Kind::Initial;
                }
                error
            })
        })?;
        let value = self.evaluate(&tree, &value_type);
        if !value_type.bounds().contains(value) {
            let message =
                format!("the initial value {} is outside {value_type}", value_type.spell(value));
            self.report(place, Problem::new(Kind::Initial, message));
            return None;
        }
        Some(value)
    }

    /// A constant's value as it is spelt, unless it has an error.
    pub fn spell_constant(&self, id: EntryId) -> Option<String> {
        self.scope.constants.get(&id).map(|value| value.spell(&self.variables))
    }
}

fn type_place(id: EntryId) -> Place {
    id.field(match id.section {
        Section::Types => Field::Definition,
        Section::ModeClasses => Field::Modes,
        _ => Field::Type,
    })
}
