//! Reads a table's rows and cells into rules.

use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Source;
use crate::model::family::Member;
use crate::model::lower::Lowering;
use crate::model::scope::similar;
use crate::model::tree::{Form, Mention, NodeType, Tree};
use crate::model::typing::{self, Checker, Context, one_state};
use crate::model::{Fix, Kind, Model, Problem, Read, Role, Rule, Table, Term, Type, VariableId};
use crate::spec::{self, EntryId, Field, Part, Section, Span, TableKind};
use crate::syntax::{self, Expr, Operator};

impl Model {
    pub(super) fn read_tables(&mut self) {
        let spec = self.spec.clone();
        for (id, entry) in spec.entries(Section::Variables) {
            if !entry.text(Part::Field(Field::Value)).trim().is_empty()
                && Role::of(entry).is_defined()
            {
                self.read_definition(id, entry.bare_name());
            }
        }
        let mut failed = FxHashSet::default();
        for (id, entry) in spec.entries(Section::Tables) {
            let Some(source) = entry.table() else { continue };
            let members = self.defined_by(id, entry, source.kind);
            if members.iter().all(|(defined, _)| defined.is_none()) {
                failed.insert(entry.bare_name());
            }
            let mut sources = Sources::default();
            for (defined, member) in members {
                let table = Table { is_ordered: source.ordered, ..Table::new(id, source.kind) };
                TableReader::new(self, table, defined, member, &mut sources).read(source);
            }
        }
        self.check_definitions(&failed);
    }

    /// Reads the `value` of a variable, or of a family of them.
    fn read_definition(&mut self, entry: EntryId, name: &str) {
        let family = self.scope.family(name).cloned();
        let mut sources = Sources::default();
        let members = self.variables_named(name);
        for (position, &id) in members.iter().enumerate() {
            if self[id].entry == Some(entry) && self.reads_member(position, members.len()) {
                let member =
                    family.as_ref().map_or(Member::PLAIN, |family| family.member(position));
                let kind =
                    if self[id].is_event() { TableKind::Event } else { TableKind::Condition };
                TableReader::new(self, Table::new(entry, kind), Some(id), member, &mut sources)
                    .read_value();
            }
        }
    }
}

/// The texts of one table, which all its members share.
#[derive(Default)]
struct Sources {
    parsed: FxHashMap<Part, Rc<Source>>,
    /// Those that have had an error for some member.
    failed: FxHashSet<Part>,
}

/// Reads a table as it stands for one variable.
struct TableReader<'a> {
    model: &'a mut Model,
    defined: Option<VariableId>,
    /// Within a row that has `each`, this includes the row's index.
    member: Member,
    sources: &'a mut Sources,
    value_type: Type,
    table: Table,
    /// For each value, the conditions of the rules that give it.
    outcomes: IndexMap<Term, Vec<Term>, FxBuildHasher>,
    /// In an ordered table, whether any rule so far applies.
    any_earlier: Term,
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

impl<'a> TableReader<'a> {
    fn new(
        model: &'a mut Model,
        table: Table,
        defined: Option<VariableId>,
        member: Member,
        sources: &'a mut Sources,
    ) -> Self {
        TableReader {
            value_type: defined.map_or(Type::Unknown, |id| model[id].value_type.clone()),
            model,
            defined,
            member,
            sources,
            table,
            outcomes: IndexMap::default(),
            any_earlier: Term::FALSE,
            reads: Vec::new(),
            reads_time: false,
        }
    }

    fn read(mut self, source: &spec::Table) {
        let is_mode_table = source.kind == TableKind::Mode;
        self.table.mode_class = if is_mode_table { self.defined } else { self.mode_class(source) };
        let is_per_row: Vec<_> =
            source.values.iter().map(|text| uses_index_of_a_row(source, text)).collect();
        let mut values: Vec<_> = (0..source.values.len())
            .map(|column| if is_per_row[column] { None } else { self.value(Part::Value(column)) })
            .collect();
        for (index, row) in source.rows.iter().enumerate() {
            let modes = self.modes(source, index, row);
            self.table.rows.push(modes.holds);
            self.for_each_instance(index, row, |reader| {
                if is_mode_table {
                    let target = [reader.new_mode(index, row)];
                    reader.cells(index, row, &modes, &target);
                    let target = target.into_iter().flatten();
                    reader
                        .table
                        .written
                        .extend(target.map(|it| (Part::Row(index, Field::To), it.tree)));
                    return;
                }
                for (column, cell) in row.cells.iter().enumerate().take(values.len()) {
                    if is_per_row[column] && !reader.model.never_holds(cell) {
                        values[column] = reader.value(Part::Value(column));
                    }
                }
                reader.cells(index, row, &modes, &values);
            });
        }
        self.finish();
    }

    /// A `value` is a table of one cell: that of an event occurs, and any other always holds.
    fn read_value(mut self) {
        let part = Part::Field(Field::Value);
        let always = || Piece { tree: Tree::truth(true), term: Term::TRUE, mentions: Vec::new() };
        self.table.rows.push(Term::TRUE);
        self.table.modes.push(Vec::new());
        let sides = if self.is_condition() {
            self.value(part).map(|value| (always(), value))
        } else {
            let event = self
                .checked(part, None, |it, expr| it.checked_event(expr, "the value of an event"));
            event.map(|tree| (self.lowered(part, tree), always()))
        };
        if let Some((cell, value)) = sides {
            self.add_rule(0, 0, cell.term, cell.tree, &value);
        }
        self.finish();
    }

    fn finish(mut self) {
        self.table.set_outcomes(&mut self.model.terms, &self.outcomes, self.value_type.bounds());
        self.reads.sort_unstable();
        self.reads.dedup();
        if let Some(id) = self.defined {
            let variable = &mut self.model.variables[id.index()];
            variable.reads = self.reads;
            variable.reads_time = self.reads_time;
            variable.table = Some(Arc::new(self.table));
        }
    }

    /// Reads a row once or, if it has `each`, once for each value of its index.
    fn for_each_instance(
        &mut self,
        index: usize,
        row: &spec::Row,
        mut read: impl FnMut(&mut Self),
    ) {
        if row.each.trim().is_empty() {
            return read(self);
        }
        let place = self.table.entry.at(Part::Row(index, Field::Each));
        let source = Source::parsed_by(&self.model.spec, place, syntax::parse_binder);
        let each = self.model.check(&source, &self.member, Context::Constant, |checker, binder| {
            let each = checker.index(binder)?;
            checker.count_expanded(each.count())?;
            Ok(each)
        });
        let Some(each) = each else {
            self.table.is_complete = false;
            return;
        };
        let repeats = self.member.repeats;
        self.member.repeats = repeats.saturating_mul(each.count());
        for value in each.over.bounds().values() {
            self.member.bindings.push(each.bound_to(value));
            read(self);
            self.member.bindings.pop();
            self.member.repeats = 0;
            if self.model.is_over_limit() {
                break;
            }
        }
        self.member.repeats = repeats;
    }

    fn is_condition(&self) -> bool {
        self.table.kind == TableKind::Condition
    }

    fn report(&mut self, part: Part, problem: Problem) {
        self.table.is_complete = false;
        self.model.report_for(&self.member.name, self.table.entry.at(part), problem);
    }

    fn source(&mut self, part: Part) -> Rc<Source> {
        let read = || Rc::new(Source::new(&self.model.spec, self.table.entry.at(part)));
        self.sources.parsed.entry(part).or_insert_with(read).clone()
    }

    fn mode_class(&mut self, table: &spec::Table) -> Option<VariableId> {
        let (part, name) = (Part::Field(Field::ModeClass), table.mode_class.trim());
        if name.is_empty() {
            return None;
        }
        let source = self.source(part);
        let class = self
            .model
            .check(&source, &self.member, Context::Formula, |it, expr| it.mode_class(expr));
        self.table.is_complete &= class.is_some();
        class
    }

    fn modes(&mut self, source: &spec::Table, index: usize, row: &spec::Row) -> Modes {
        self.table.modes.push(Vec::new());
        if row.modes.is_empty() {
            return Modes { holds: Term::TRUE, tree: None };
        }
        let tree = self.listed_modes(source, index, row).unwrap_or_else(|| {
            self.table.is_complete = false;
            Tree::truth(false)
        });
        Modes { holds: Lowering::new(self.model).term(&tree), tree: Some(tree) }
    }

    /// Whether the mode is one of a row's, or `None` if the row's modes have an error.
    fn listed_modes(
        &mut self,
        source: &spec::Table,
        index: usize,
        row: &spec::Row,
    ) -> Option<Tree> {
        let part = Part::Row(index, Field::Modes);
        let Some(class) = self.table.mode_class else {
            if source.kind != TableKind::Mode && source.mode_class.trim().is_empty() {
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
        let index = self.member.bindings.iter().find(|binding| *binding.name == *name);
        let name = match index.map(|binding| &binding.value.form) {
            Some(Form::Value(mode)) => mode,
            _ => name,
        };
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

    fn value(&mut self, part: Part) -> Option<Piece> {
        if self.source(part).text.trim().is_empty() {
            self.report(part, Problem::new(Kind::Syntax, "this column has no value"));
            return None;
        }
        let wanted = self.value_type.clone();
        let tree = self.checked(part, None, |checker, expr| checker.value_of(expr, &wanted))?;
        let term = Lowering::of_table(self.model).value_of(&tree, &wanted);
        Some(self.piece(part, tree, term))
    }

    fn cell(&mut self, part: Part, modes: &Modes) -> Option<Piece> {
        let is_condition = self.is_condition();
        let tree = self.checked(part, modes.tree.as_ref(), |checker, expr| {
            if is_condition { checker.truth(expr) } else { checker.event_cell(expr) }
        })?;
        // What constants rule out is written not to hold.
        if tree.is_void() { None } else { Some(self.lowered(part, tree)) }
    }

    fn lowered(&mut self, part: Part, tree: Tree) -> Piece {
        let term = Lowering::of_table(self.model).term(&tree);
        self.piece(part, tree, term)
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
                cells.extend(self.cell(part, modes).map(|cell| (column, cell)));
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
            self.note_partial_guard(Part::Cell { row, column }, &cell.tree);
            // A cell that fires on entering its row's modes has the row built into its events.
            let in_row = if cell.tree.has_entry() { Term::TRUE } else { modes.holds };
            let holds = self.model.terms.and([in_row, cell.term]);
            self.add_rule(row, column, holds, cell.tree, value);
        }
    }

    fn add_rule(&mut self, row: usize, column: usize, applies: Term, tree: Tree, value: &Piece) {
        let mut holds = applies;
        if self.table.is_ordered {
            holds = self.model.terms.and_not(applies, self.any_earlier);
            self.any_earlier = self.model.terms.or([self.any_earlier, applies]);
        }
        let outcome = self.outcomes.entry(value.term);
        self.table.rules.push(Rule { row, column, holds, outcome: outcome.index(), tree });
        outcome.or_default().push(holds);
    }

    fn checked(
        &mut self,
        part: Part,
        in_row: Option<&Tree>,
        check: impl FnOnce(&mut Checker, &Expr) -> typing::Result<Tree>,
    ) -> Option<Tree> {
        let (source, kind) = (self.source(part), self.table.kind);
        let what = if self.table.is_definition() { "a `value`" } else { "a condition table" };
        let tree = self.model.check(
            &source,
            &self.member,
            Context::Table { kind, in_row },
            |checker, expr| {
                let tree = check(checker, expr)?;
                if kind == TableKind::Condition { one_state(tree, what) } else { Ok(tree) }
            },
        );
        if let Some(tree) = &tree {
            self.table.written.push((part, tree.clone()));
        } else {
            self.table.is_complete = false;
            // Its names still count, so that one slip does not make orphans of them.
            if self.sources.failed.insert(part) {
                let named = syntax::names(&source.text)
                    .flat_map(|(name, _)| self.model.variables_named(name));
                self.reads.extend(named.map(|variable| Read { variable, new: false }));
            }
        }
        tree
    }

    /// Notes what a tree reads.
    fn piece(&mut self, part: Part, tree: Tree, term: Term) -> Piece {
        let mentions = tree.mentions(self.is_condition());
        let is_observer = |id: VariableId| self.model[id].role == Role::Observer;
        if self.defined.is_some_and(|id| !is_observer(id))
            && let Some(mention) = mentions.iter().find(|it| is_observer(it.variable))
        {
            let name = &self.model[mention.variable].name;
            let message = format!(
                "`{name}` is an observer, which only statements and other observers may read"
            );
            let span = Some(mention.span).filter(|span| *span != Span::default());
            self.report(
                part,
                Problem { span, ..Problem::new(Kind::Type, message).hint("make it a term") },
            );
        }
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

    /// In `a OR b WHEN c`, the guard looks as if it were for both events.
    fn note_partial_guard(&mut self, part: Part, cell: &Tree) {
        let is_guarded =
            |it: &Tree| matches!(it.operator(), Some(Operator::When | Operator::While));
        let Some((last, others)) = cell.operands.split_last() else { return };
        if cell.operator() != Some(Operator::Or)
            || !is_guarded(last)
            || others.iter().any(|it| is_guarded(it.without_brackets()))
        {
            return;
        }
        let source = self.source(part);
        let event = last.operands[0].span;
        let events = Span::new(cell.span.range().start..event.range().end);
        let message = format!("the guard is only for `{}`", event.of(&source.text));
        let problem = Problem::new(Kind::PartlyGuarded, message)
            .at(events)
            .hint("put brackets around all the events, or around this one with its guard")
            .fix(Fix::Replace(format!("({})", events.of(&source.text))));
        self.model.report_for(&self.member.name, self.table.entry.at(part), problem);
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
        let source = self.source(Part::Value(column));
        let name = stale.span.of(&source.text);
        if name.is_empty() {
            return;
        }
        let message =
            format!("this is the value that `{name}` had before the change in row {}", row + 1);
        let problem = Problem::new(Kind::OldValue, message).at(stale.span);
        let problem = problem
            .hint(format!("for its new value, write `{name}'`"))
            .fix(Fix::Replace(format!("{name}'")));
        self.model.report_for(&self.member.name, place, problem);
    }
}

/// Whether the value of a column reads the index of a row that has `each`.
fn uses_index_of_a_row(table: &spec::Table, value: &str) -> bool {
    let mut indices = table.rows.iter().filter_map(|row| Some(row.each.split_once(':')?.0.trim()));
    indices.any(|index| syntax::names(value).any(|(name, _)| name == index))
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
