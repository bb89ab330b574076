//! Reads a table's rows and cells into rules.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::model::lower::Lowering;
use crate::model::scope::similar;
use crate::model::tree::{Form, Mention, NodeType, Tree};
use crate::model::typing::{self, Checker, Context, one_state};
use crate::model::{Fix, Kind, Model, Problem, Read, Role, Rule, Table, Term, Type, VariableId};
use crate::spec::{self, Field, Part, Section, Span, TableKind};
use crate::syntax::{self, Expr};

impl Model {
    pub(super) fn read_tables(&mut self) {
        let spec = self.spec.clone();
        for (id, entry) in spec.entries(Section::Tables) {
            let Some(source) = entry.table() else { continue };
            let defined = self.defined_by(id, entry.name.trim(), source.kind);
            let reader = TableReader {
                value_type: defined.map_or(Type::Unknown, |id| self[id].value_type.clone()),
                table: Table::new(id, source.kind),
                model: self,
                source,
                outcomes: IndexMap::default(),
                reads: Vec::new(),
                reads_time: false,
            };
            reader.read(defined);
        }
        self.check_definitions();
    }
}

struct TableReader<'a> {
    model: &'a mut Model,
    source: &'a spec::Table,
    value_type: Type,
    table: Table,
    /// For each value, the conditions of the rules that give it.
    outcomes: IndexMap<Term, Vec<Term>, FxBuildHasher>,
    reads: Vec<Read>,
    reads_time: bool,
}

/// A cell or a value, checked and lowered.
struct Piece {
    tree: Tree,
    term: Term,
    mentions: Vec<Mention>,
}

/// Where a row applies.
struct Modes {
    holds: Term,
    /// `None` for a row that lists no modes.
    tree: Option<Tree>,
}

impl TableReader<'_> {
    fn read(mut self, defined: Option<VariableId>) {
        let source = self.source;
        self.table.mode_class =
            if source.kind == TableKind::Mode { defined } else { self.mode_class() };
        let values = source.values.iter().enumerate();
        let values: Vec<_> = values.map(|(column, text)| self.value(column, text)).collect();
        for (index, row) in source.rows.iter().enumerate() {
            let modes = self.modes(index, row);
            self.table.rows.push(modes.holds);
            if source.kind == TableKind::Mode {
                let target = [self.new_mode(index, row)];
                self.cells(index, row, &modes, &target);
                let target = target.into_iter().flatten();
                self.table.written.extend(target.map(|it| (Part::Row(index, Field::To), it.tree)));
            } else {
                self.cells(index, row, &modes, &values);
            }
        }
        self.table.set_outcomes(&mut self.model.terms, &self.outcomes, self.value_type.bounds());
        self.reads.sort_unstable();
        self.reads.dedup();
        if let Some(id) = defined {
            let variable = &mut self.model.variables[id.index()];
            variable.reads = self.reads;
            variable.reads_time = self.reads_time;
            variable.table = Some(Arc::new(self.table));
        }
    }

    fn is_condition(&self) -> bool {
        self.source.kind == TableKind::Condition
    }

    fn report(&mut self, part: Part, problem: Problem) {
        self.table.is_complete = false;
        self.model.report(self.table.entry.at(part), problem);
    }

    fn mode_class(&mut self) -> Option<VariableId> {
        let name = self.source.mode_class.trim();
        let problem = match self.model.variable(name) {
            Some(id) if self.model[id].role == Role::ModeClass => return Some(id),
            None if name.is_empty() => return None,
            None => self.model.unknown_name(name).at(Span::new(0..self.source.mode_class.len())),
            Some(_) => Problem::new(Kind::Type, format!("`{name}` is not a mode class")),
        };
        self.report(Part::Field(Field::ModeClass), problem);
        None
    }

    fn modes(&mut self, index: usize, row: &spec::Row) -> Modes {
        self.table.modes.push(Vec::new());
        if row.modes.is_empty() {
            return Modes { holds: Term::TRUE, tree: None };
        }
        let tree = self.listed_modes(index, row).unwrap_or_else(|| {
            self.table.is_complete = false;
            Tree::truth(false)
        });
        Modes { holds: Lowering::new(self.model).term(&tree), tree: Some(tree) }
    }

    /// Whether the mode is one of a row's, or `None` if the row's modes have an error.
    fn listed_modes(&mut self, index: usize, row: &spec::Row) -> Option<Tree> {
        let part = Part::Row(index, Field::Modes);
        let Some(class) = self.table.mode_class else {
            if self.source.kind != TableKind::Mode && self.source.mode_class.trim().is_empty() {
                let message = "this row lists modes, but the table has no mode class";
                self.report(part, Problem::new(Kind::Type, message));
            }
            return None;
        };
        self.reads.push(Read { variable: class, new: self.is_condition() });
        let mut positions = Vec::new();
        let mut start = 0;
        for mode in &row.modes {
            positions.push(self.mode(class, part, mode, start));
            start += mode.len() + ", ".len();
        }
        self.table.modes[index] = positions.into_iter().collect::<Option<_>>()?;
        let Type::Enumeration(all) = &self.model[class].value_type else { return None };
        Some(Tree::has_value(class, all, &self.table.modes[index]))
    }

    /// The position of a mode whose name is written at byte `start` of `part`.
    fn mode(&mut self, class: VariableId, part: Part, written: &str, start: usize) -> Option<i64> {
        let Type::Enumeration(modes) = &self.model[class].value_type else { return None };
        let name = written.trim();
        if let Some(position) = modes.get_index_of(name) {
            return Some(position as i64);
        }
        let message = format!("`{name}` is not a mode of `{}`", self.model[class].name);
        let problem = Problem::new(Kind::Name, message).at(Span::new(start..start + written.len()));
        let problem = match similar(name, modes.iter().map(|mode| &**mode)) {
            _ if name.is_empty() => Problem::new(Kind::Syntax, "the name of a mode is missing"),
            Some(similar) => {
                problem.hint(format!("did you mean `{similar}`?")).fix(Fix::Replace(similar))
            }
            None => problem.hint(format!("its modes are {}", self.model[class].value_type)),
        };
        self.report(part, problem);
        None
    }

    fn new_mode(&mut self, index: usize, row: &spec::Row) -> Option<Piece> {
        let position =
            self.mode(self.table.mode_class?, Part::Row(index, Field::To), &row.to, 0)?;
        let Type::Enumeration(modes) = &self.value_type else { return None };
        let form = Form::Value(modes[position as usize].clone());
        let span = Span::new(0..row.to.len());
        let tree = Tree::new(form, [], NodeType::Choice(Some(modes.clone())), span);
        Some(Piece { tree, term: self.model.terms.constant(position), mentions: Vec::new() })
    }

    fn value(&mut self, column: usize, text: &str) -> Option<Piece> {
        let part = Part::Value(column);
        if text.trim().is_empty() {
            self.report(part, Problem::new(Kind::Syntax, "this column has no value"));
            return None;
        }
        let wanted = self.value_type.clone();
        let tree =
            self.checked(part, text, None, |checker, expr| checker.value_of(expr, &wanted))?;
        let term = Lowering::of_table(self.model).value_of(&tree, &wanted);
        Some(self.piece(tree, term))
    }

    fn cell(&mut self, part: Part, text: &str, modes: &Modes) -> Option<Piece> {
        let is_condition = self.is_condition();
        let tree = self.checked(part, text, modes.tree.as_ref(), |checker, expr| {
            if is_condition { checker.truth(expr) } else { checker.event_cell(expr) }
        })?;
        let term = Lowering::of_table(self.model).term(&tree);
        Some(self.piece(tree, term))
    }

    fn cells(&mut self, row: usize, source: &spec::Row, modes: &Modes, values: &[Option<Piece>]) {
        let errors_before = self.model.findings.len();
        let mut cells = Vec::new();
        let mut otherwise = None;
        for (column, text) in source.cells.iter().enumerate() {
            let part = Part::Cell { row, column };
            if self.model.never_holds(text) {
                continue;
            } else if column >= values.len() {
                self.report(part, Problem::new(Kind::Syntax, "this cell has no value under it"));
            } else if !self.is_condition() || !text.trim().eq_ignore_ascii_case("otherwise") {
                cells.extend(self.cell(part, text, modes).map(|cell| (column, cell)));
            } else if otherwise.replace(column).is_some() {
                let message = "a row may have only one `OTHERWISE`";
                self.report(part, Problem::new(Kind::Syntax, message));
            }
        }
        if let Some(column) = otherwise
            && self.model.findings.len() == errors_before
        {
            let others = self.model.terms.or(cells.iter().map(|(_, cell)| cell.term));
            let cell = Piece {
                tree: Tree::all(cells.iter().map(|(_, cell)| cell.tree.negated())),
                term: self.model.terms.not(others),
                mentions: Vec::new(),
            };
            cells.insert(cells.partition_point(|(other, _)| *other < column), (column, cell));
        }
        for (column, cell) in cells {
            let Some(value) = &values[column] else {
                self.table.is_complete = false;
                continue;
            };
            self.note_old_value(row, column, &cell, value);
            // A cell that fires on entering its row's modes has the row built into its events.
            let in_row = if cell.tree.has_entry() { Term::TRUE } else { modes.holds };
            let holds = self.model.terms.and([in_row, cell.term]);
            let outcome = self.outcomes.entry(value.term);
            let rule = Rule { row, column, holds, outcome: outcome.index(), tree: cell.tree };
            outcome.or_default().push(holds);
            self.table.rules.push(rule);
        }
    }

    fn checked(
        &mut self,
        part: Part,
        text: &str,
        in_row: Option<&Tree>,
        check: impl FnOnce(&mut Checker, &Expr) -> typing::Result<Tree>,
    ) -> Option<Tree> {
        let context = Context::Table { kind: self.source.kind, in_row };
        let mut checker = Checker::new(self.model, text, context);
        let mut result = checker.parse().and_then(|expr| check(&mut checker, &expr));
        if self.is_condition() {
            result = result.and_then(|tree| one_state(tree, "a condition table"));
        }
        match result {
            Ok(tree) => {
                self.table.written.push((part, tree.clone()));
                Some(tree)
            }
            Err(problem) => {
                // Its names still count, so that one slip does not make orphans of them.
                let named = syntax::names(text).filter_map(|(name, _)| self.model.variable(name));
                self.reads.extend(named.map(|variable| Read { variable, new: false }));
                self.table.is_complete = false;
                self.report(part, *problem?);
                None
            }
        }
    }

    /// Notes what a tree reads.
    fn piece(&mut self, tree: Tree, term: Term) -> Piece {
        let mentions = tree.mentions(self.is_condition());
        for &Mention { variable, old, new, .. } in &mentions {
            if old {
                self.reads.push(Read { variable, new: false });
            }
            if new {
                self.reads.push(Read { variable, new: true });
            }
        }
        self.reads_time = self.reads_time || tree.reads_time();
        Piece { tree, term, mentions }
    }

    /// `@C(x)` giving `x` stores the value that `x` has just lost, which is seldom what is meant.
    fn note_old_value(&mut self, row: usize, column: usize, cell: &Piece, value: &Piece) {
        let triggers =
            |id| cell.mentions.iter().any(|it| it.variable == id && it.new && it.is_trigger);
        let reads_new = |id| value.mentions.iter().any(|it| it.variable == id && it.new);
        let Some(stale) =
            value.mentions.iter().find(|it| triggers(it.variable) && !reads_new(it.variable))
        else {
            return;
        };
        let place = self.table.entry.at(Part::Value(column));
        if self.model.findings.last().is_some_and(|last| last.place == place) {
            return;
        }
        let name = &self.model[stale.variable].name;
        let message =
            format!("this is the value that `{name}` had before the change in row {}", row + 1);
        let problem = Problem::new(Kind::OldValue, message).at(stale.span);
        let problem = problem
            .hint(format!("for its new value, write `{name}'`"))
            .fix(Fix::Replace(format!("{name}'")));
        self.model.report(place, problem);
    }
}

impl Model {
    /// Whether a cell with this text is written not to hold.
    pub fn never_holds(&self, cell: &str) -> bool {
        let cell = cell.trim();
        matches!(cell, "" | "-" | "–" | "−")
            || cell.eq_ignore_ascii_case("false")
            || cell.eq_ignore_ascii_case("never")
            || cell == "X" && self.scope.symbol(cell).is_none()
    }
}
