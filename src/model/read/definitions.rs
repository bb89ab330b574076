//! Which table or `value` defines which variable, and that each variable has what it needs.

use rustc_hash::FxHashSet;

use super::Source;
use crate::model::family::{Binding, Member};
use crate::model::typing::{self, Checker, Context};
use crate::model::{Family, Fix, Kind, Model, Problem, Role, Symbol, VariableId};
use crate::spec::{Entry, EntryId, Field, Section, Span, TableKind};
use crate::syntax::{self, Expr, Form, Word};

/// What an index in the name of a table says.
enum Pattern {
    /// This name stands for each of its values.
    Each(Word),
    Only(i64),
}

impl Model {
    /// The variables that a table may define, each with the values of the indices in its name.
    /// A table that defines nothing is read once, unless its indices are then unknown.
    pub(super) fn defined_by(
        &mut self,
        table: EntryId,
        entry: &Entry,
        kind: TableKind,
    ) -> Vec<(Option<VariableId>, Member)> {
        let name = entry.bare_name();
        let is_plain = name == entry.name.trim();
        let problem = match self.scope.symbol(name) {
            Some(Symbol::Variable(id)) if is_plain => {
                let id = Some(*id).filter(|id| self.may_define(table, kind, *id));
                return vec![(id, Member::PLAIN)];
            }
            Some(Symbol::Family(id)) if id.section != Section::Constants => {
                let Some(family) = self.scope.families.get(id).cloned() else { return Vec::new() };
                let mut members = self.members_named(table, &family).unwrap_or_default();
                members.retain(|(id, _)| self.may_define(table, kind, *id));
                return members.into_iter().map(|(id, member)| (Some(id), member)).collect();
            }
            Some(Symbol::Variable(_)) => {
                Problem::new(Kind::Type, format!("`{name}` is not a family, so it takes no index"))
            }
            Some(_) => Problem::new(
                Kind::Type,
                format!("`{name}` is a constant or a value, so no table can define it"),
            ),
            None if name.is_empty() => {
                Problem::new(Kind::Syntax, "this table does not say what it defines")
            }
            None => {
                let end =
                    if is_plain { entry.name.len() } else { entry.name.find('[').unwrap_or(0) };
                self.unknown_name(name).at(Span::new(0..end))
            }
        };
        self.report(table.name(), problem);
        if is_plain { vec![(None, Member::PLAIN)] } else { Vec::new() }
    }

    /// The members that a table's name stands for: all for `x[p]` or `x[p: T]`, one for `x[3]`.
    fn members_named(
        &mut self,
        table: EntryId,
        family: &Family,
    ) -> Option<Vec<(VariableId, Member)>> {
        let source =
            Source::parsed_by(&self.spec, table.name(), |text| match syntax::parse_heading(text) {
                Ok(heading) => {
                    let name = |Word { text, span }| Expr {
                        form: Form::Name((*text).into()),
                        operands: Vec::new(),
                        span,
                    };
                    Ok(heading.indices.into_iter().map(|binder| name(binder.name)).collect())
                }
                Err(_) => Ok(syntax::parse(text)?.operands),
            });
        let patterns = self.check(&source, &Member::PLAIN, Context::Constant, |it, indices| {
            patterns(it, family, indices)
        })?;
        let is_for_all = patterns.iter().all(|pattern| matches!(pattern, Pattern::Each(_)));
        let mut members = Vec::new();
        'members: for (position, id) in family.variables().enumerate() {
            if is_for_all && !self.reads_member(position, family.count()) {
                continue;
            }
            let mut bindings = Vec::new();
            for ((pattern, index), value) in
                patterns.iter().zip(&family.indices).zip(family.values(position))
            {
                match pattern {
                    Pattern::Each(word) => bindings
                        .push(Binding { name: word.text.clone(), value: index.literal(value) }),
                    Pattern::Only(only) if *only == value => {}
                    Pattern::Only(_) => continue 'members,
                }
            }
            members.push((id, Member { name: self[id].name.clone(), bindings, repeats: 0 }));
        }
        members[0].1.repeats = members.len();
        Some(members)
    }

    fn may_define(&mut self, table: EntryId, kind: TableKind, id: VariableId) -> bool {
        let (name, role) = (self[id].name.clone(), self[id].role);
        let needs = |needed: &str, what: &str| {
            Problem::new(Kind::Type, format!("`{name}` is {what}, so it needs {needed}"))
        };
        let problem = match (&self[id].table, role, kind) {
            (_, Role::Monitored | Role::Parameter, _) => {
                let what = if role == Role::Monitored { "monitored" } else { "a parameter" };
                Problem::new(Kind::Type, format!("`{name}` is {what}, so no table can define it"))
                    .hint("make it a term or a controlled variable")
            }
            (Some(earlier), ..) => {
                let what = if earlier.is_definition() { "a `value`" } else { "a table" };
                let finding = Problem::new(Kind::Duplicate, format!("`{name}` already has {what}"))
                    .found(&name, table.name());
                let related = vec![earlier.entry.name()];
                self.findings.push(crate::model::Finding { related, ..finding });
                return false;
            }
            (_, Role::ModeClass, TableKind::Mode) => return true,
            (_, Role::ModeClass, _) => needs("a mode table", "a mode class"),
            (_, _, TableKind::Event) => return true,
            _ if self[id].is_event() => needs("an event table", "an event"),
            (_, _, TableKind::Mode) => needs("an event or condition table", &role.with_article()),
            _ => return true,
        };
        self.report_for(&name, table.name(), problem);
        false
    }

    /// `failed` are the tables that name a variable and could not be read.
    pub(super) fn check_definitions(&mut self, failed: &FxHashSet<&str>) {
        let spec = self.spec.clone();
        for id in self.ids() {
            let variable = &self[id];
            if self.is_partial && variable.role.is_defined() && variable.table.is_none() {
                continue;
            }
            let Some((entry, source)) = variable.entry.and_then(|it| Some((it, spec.entry(it)?)))
            else {
                continue;
            };
            let needs_initial = match &variable.table {
                Some(table) => table.kind != TableKind::Condition,
                None => {
                    matches!(variable.role, Role::Monitored | Role::Parameter | Role::ModeClass)
                }
            };
            let lacks_initial = needs_initial
                && variable.initial.is_none()
                && spec.text(entry.field(Field::Initial)).trim().is_empty();
            let name = variable.name.clone();
            if variable.role.is_defined()
                && variable.table.is_none()
                && !failed.contains(source.bare_name())
            {
                let problem = Problem::new(Kind::Undefined, format!("no table defines `{name}`"));
                self.report_for(&name, entry.name(), problem.fix(Fix::AddTable));
            }
            if lacks_initial {
                let problem =
                    Problem::new(Kind::Initial, format!("`{name}` needs an initial value"));
                self.report_for(&name, entry.field(Field::Initial), problem);
            }
        }
    }
}

fn patterns(
    checker: &mut Checker,
    family: &Family,
    indices: &[Expr],
) -> typing::Result<Vec<Pattern>> {
    if indices.len() != family.indices.len() {
        let names: Vec<_> = family.indices.iter().map(|index| &*index.name).collect();
        let right = format!("{}[{}]", family.name, names.join(", "));
        let problem = Problem::new(Kind::Type, format!("`{}` is a family", family.name));
        let problem = problem.at(Span::new(0..checker.text.len())).hint(format!("write `{right}`"));
        return Err(problem.fix(Fix::Replace(right)).into());
    }
    let mut patterns = Vec::new();
    for (expr, index) in indices.iter().zip(&family.indices) {
        let word = match &expr.form {
            Form::Name(name) => Some(Word { text: (**name).into(), span: expr.span }),
            _ => None,
        };
        let is_taken = |word: &Word| {
            patterns.iter().any(|it| matches!(it, Pattern::Each(other) if other.text == word.text))
        };
        match word.filter(|word| checker.check_hides_nothing(word).is_ok() && !is_taken(word)) {
            Some(word) => patterns.push(Pattern::Each(word)),
            None => patterns.push(Pattern::Only(checker.fixed_index(expr, family, index)?)),
        }
    }
    Ok(patterns)
}
