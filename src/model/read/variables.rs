//! Makes a variable for each mode class, variable and member, with its type and initial value.

use super::Source;
use super::names::Headings;
use super::types::{Draft, Drafts};
use crate::model::family::{Member, Members};
use crate::model::typing::{Context, one_state};
use crate::model::{Kind, Model, Problem, Role, Symbol, Type, Variable, VariableId};
use crate::spec::{Body, Entry, EntryId, Field, Section};
use crate::syntax;

impl Model {
    pub(super) fn read_variables(&mut self, headings: &Headings, drafts: &Drafts) {
        let spec = self.spec.clone();
        for (id, entry) in
            spec.entries(Section::ModeClasses).chain(spec.entries(Section::Variables))
        {
            let (Some(heading), Some(draft)) = (headings.get(&id), drafts.get(&id)) else {
                continue;
            };
            let first = VariableId(self.variables.len() as u32);
            let Some(family) = self.family(id, heading, Members::Variables(first)) else {
                continue;
            };
            let unit = self.unit(draft);
            let initial = Source::new(&spec, id.field(Field::Initial));
            let role = Role::of(entry);
            let is_open = role == Role::Parameter
                || matches!(entry.body, Body::Variable { any_start: true, .. });
            let is_index = |name: &str| family.indices.iter().any(|index| *index.name == *name);
            let reads_index =
                |field| syntax::names(&spec.text(id.field(field))).any(|it| is_index(it.0));
            let are_alike = !reads_index(Field::Type) && !reads_index(Field::Initial);
            let findings = self.findings.len();
            for position in 0..family.count() {
                // After a finding each member is read, so that it lists them all.
                if position > 0 && are_alike && self.findings.len() == findings {
                    let variable =
                        Variable { name: family.member_name(position), ..self[first].clone() };
                    self.variables.push(variable);
                    continue;
                }
                let member = family.member(position);
                let value_type = self.finish(id, draft, &member);
                let variable = Variable {
                    initial: self.initial_value(&initial, &member, &value_type),
                    is_open: is_open && value_type.bounds().count() > 1,
                    unit: unit.clone(),
                    value_type,
                    ..Variable::new(&family.member_name(position), role, Some(id))
                };
                self.variables.push(variable);
            }
            self.check_kind(id, entry, first);
            if family.indices.is_empty() {
                self.scope_mut().symbols.insert(family.name, Symbol::Variable(first));
            } else {
                self.scope_mut().families.insert(id, family);
            }
        }
    }

    fn unit(&self, draft: &Draft) -> String {
        let Draft::Named(name) = draft else { return String::new() };
        let named = self.scope.named_type(name);
        named.map_or_else(String::new, |(entry, _)| self.spec.text(entry.field(Field::Unit)))
    }

    /// Reports the fields that do not go with a variable's kind or type.
    fn check_kind(&mut self, id: EntryId, entry: &Entry, first: VariableId) {
        let Body::Variable { any_start, value, .. } = &entry.body else { return };
        let (role, is_event) = (self[first].role, self[first].is_event());
        let (field, message) = if is_event && role == Role::Parameter {
            (Field::Type, "a parameter never changes, so it cannot be an event".into())
        } else if is_event && *any_start {
            (Field::AnyStart, "an event has no value to start with".into())
        } else if *any_start && role.is_defined() {
            (
                Field::AnyStart,
                format!(
                    "{} cannot start anywhere: only a monitored variable can",
                    role.with_article()
                ),
            )
        } else if !value.trim().is_empty() && !role.is_defined() {
            (Field::Value, format!("{} cannot have a `value`", role.with_article()))
        } else {
            return;
        };
        self.report(id.field(field), Problem::new(Kind::Type, message));
    }

    fn initial_value(
        &mut self,
        source: &Source,
        member: &Member,
        value_type: &Type,
    ) -> Option<i64> {
        let problem = match (source.text.trim(), value_type) {
            ("", Type::Event) => return Some(0),
            ("", _) => return None,
            (_, Type::Event) => {
                Problem::new(Kind::Initial, "an event has no initial value").hint("leave it empty")
            }
            _ => {
                let tree = self.check(source, member, Context::Constant, |checker, expr| {
                    let tree = checker
                        .value_of(expr, value_type)
                        .and_then(|it| one_state(it, "a constant"));
                    tree.map_err(|mut error| {
                        for problem in error.iter_mut().filter(|problem| problem.kind == Kind::Type)
                        {
                            problem.kind = Kind::Initial;
                        }
                        error
                    })
                })?;
                let value = self.evaluate(&tree, value_type);
                if value_type.bounds().contains(value) {
                    return Some(value);
                }
                let message = format!(
                    "the initial value {} is outside {value_type}",
                    value_type.spell(value)
                );
                Problem::new(Kind::Initial, message)
            }
        };
        self.report_for(&member.name, source.place, problem);
        None
    }
}
