//! Which table defines which variable, and that each variable has what it needs.

use crate::model::{Fix, Kind, Model, Problem, Role, VariableId};
use crate::spec::{EntryId, Field, Section, Span, TableKind};

impl Model {
    /// The variable that a table may define, if it names one.
    pub(super) fn defined_by(
        &mut self,
        table: EntryId,
        name: &str,
        kind: TableKind,
    ) -> Option<VariableId> {
        let problem = match self.variable(name).map(|id| (id, self[id].role)) {
            None if name.is_empty() => {
                Problem::new(Kind::Syntax, "this table does not say what it defines")
            }
            None if self.scope.symbol(name).is_some() => Problem::new(
                Kind::Type,
                format!("`{name}` is a constant or a value, so no table can define it"),
            ),
            None => self.unknown_name(name).at(Span::new(0..self.spec.text(table.name()).len())),
            Some((_, Role::Monitored)) => Problem::new(
                Kind::Type,
                format!("`{name}` is monitored, so no table can define it"),
            )
            .hint("make it a term or a controlled variable"),
            Some((id, _)) if self[id].table.is_some() => {
                self.report(
                    table.name(),
                    Problem::new(Kind::Duplicate, format!("`{name}` already has a table")),
                );
                let first = self[id].home();
                self.findings.last_mut()?.related.extend(first);
                return None;
            }
            Some((id, role)) if (role == Role::ModeClass) == (kind == TableKind::Mode) => {
                return Some(id);
            }
            Some((_, role)) => {
                let needed = if role == Role::ModeClass {
                    "a mode table"
                } else {
                    "an event or condition table"
                };
                Problem::new(
                    Kind::Type,
                    format!("`{name}` is a {}, so it needs {needed}", role.noun()),
                )
            }
        };
        self.report(table.name(), problem);
        None
    }

    pub(super) fn check_definitions(&mut self) {
        let spec = self.spec.clone();
        let named: rustc_hash::FxHashSet<_> =
            spec.entries(Section::Tables).map(|it| it.1.name.trim()).collect();
        for id in self.ids() {
            let variable = &self[id];
            let (Some(entry), name) = (variable.entry, variable.name.clone()) else { continue };
            let needs_initial = match &variable.table {
                Some(table) => table.kind != TableKind::Condition,
                None => matches!(variable.role, Role::Monitored | Role::ModeClass),
            };
            if variable.role != Role::Monitored && !named.contains(&*name) {
                let problem = Problem::new(Kind::Undefined, format!("no table defines `{name}`"));
                self.report(entry.name(), problem.fix(Fix::AddTable));
            }
            let initial = entry.field(Field::Initial);
            if needs_initial && spec.text(initial).trim().is_empty() {
                self.report(
                    initial,
                    Problem::new(Kind::Initial, format!("`{name}` needs an initial value")),
                );
            }
        }
    }
}
