//! Tables as rules, and the conditions under which they are at fault.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::lower::{self, Context, Lowering, Mention};
use super::scope::similar;
use super::{Atom, Fix, Kind, Model, Predicate, Problem, Read, Role, Term, Type, VariableId};
use crate::spec::{self, EntryId, Field, Part, Place, Section, Span, TableKind};
use crate::syntax::{self, Expr};

/// A condition table's terms read one state. Those of the other kinds read a step.
#[derive(Clone, Debug)]
pub struct Table {
    pub entry: EntryId,
    pub kind: TableKind,
    /// Whose modes the rows name.
    pub mode_class: Option<VariableId>,
    /// For each row, whether the mode is one of its own. These read one state.
    pub rows: Vec<Term>,
    /// The cells that are written to hold, by row and then column.
    pub rules: Vec<Rule>,
    /// The rules, gathered by the value that they give.
    pub outcomes: Vec<Outcome>,
    /// Whether every cell could be read.
    pub is_complete: bool,
    /// In the order of [`Kind::FAULTS`].
    faults: [Term; 3],
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub row: usize,
    pub column: usize,
    /// Includes the row's modes.
    pub holds: Term,
    pub outcome: usize,
    pub atoms: Vec<Atom>,
}

#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    pub value: Term,
    /// Whether some rule with this value holds.
    pub holds: Term,
    /// Whether the value lies within the variable's type.
    pub fits: Term,
}

impl Table {
    pub fn predicate(&self, term: Term) -> Predicate {
        Predicate { term, two_state: self.kind != TableKind::Condition }
    }

    /// When the table has a fault of this kind, which is one of [`Kind::FAULTS`].
    pub fn fault(&self, kind: Kind) -> Predicate {
        let index = Kind::FAULTS.iter().position(|fault| *fault == kind);
        self.predicate(index.map_or(Term::FALSE, |index| self.faults[index]))
    }

    pub fn cell(&self, rule: usize) -> Place {
        let Rule { row, column, .. } = self.rules[rule];
        self.entry.at(Part::Cell { row, column })
    }

    pub fn rule_at(&self, row: usize, column: usize) -> Option<usize> {
        self.rules.binary_search_by_key(&(row, column), |rule| (rule.row, rule.column)).ok()
    }

    /// The terms that decide the new value.
    pub fn roots(&self) -> impl Iterator<Item = Term> {
        // The rules are evaluated one by one, so they count even where their union simplifies.
        let rules = self.rules.iter().map(|rule| rule.holds);
        rules.chain(self.outcomes.iter().flat_map(|outcome| [outcome.value, outcome.holds]))
    }
}

impl Model {
    pub(super) fn read_tables(&mut self) {
        let spec = self.spec.clone();
        for (id, entry) in spec.entries(Section::Tables) {
            let Some(source) = entry.table() else { continue };
            let defined = self.defined_by(id, entry.name.trim(), source.kind);
            let reader = TableReader {
                value_type: defined.map_or(Type::Unknown, |id| self[id].value_type.clone()),
                table: Table {
                    entry: id,
                    kind: source.kind,
                    mode_class: None,
                    rows: Vec::new(),
                    rules: Vec::new(),
                    outcomes: Vec::new(),
                    is_complete: true,
                    faults: [Term::FALSE; 3],
                },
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

    /// The variable that a table may define, if it names one.
    fn defined_by(&mut self, table: EntryId, name: &str, kind: TableKind) -> Option<VariableId> {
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

    fn check_definitions(&mut self) {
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

/// A piece of text, lowered.
struct Lowered {
    term: Term,
    atoms: Vec<Atom>,
    mentions: Vec<Mention>,
}

impl TableReader<'_> {
    fn read(mut self, defined: Option<VariableId>) {
        let source = self.source;
        self.table.mode_class =
            if source.kind == TableKind::Mode { defined } else { self.mode_class() };
        let values: Vec<_> = source
            .values
            .iter()
            .enumerate()
            .map(|(column, text)| self.value(column, text))
            .collect();
        for (index, row) in source.rows.iter().enumerate() {
            let in_row = self.modes(index, row);
            self.table.rows.push(in_row.unwrap_or(Term::FALSE));
            let target = (source.kind == TableKind::Mode).then(|| [self.new_mode(index, row)]);
            self.cells(index, row, in_row, target.as_ref().map_or(&values, |target| target));
        }
        self.find_faults();
        self.reads.sort_unstable();
        self.reads.dedup();
        if let Some(id) = defined {
            let variable = &mut self.model.variables[id.index()];
            (variable.reads, variable.reads_time) = (self.reads, self.reads_time);
            variable.table = Some(Arc::new(self.table));
        }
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

    /// Whether the mode is one of a row's, or `None` if the row's modes have an error.
    fn modes(&mut self, index: usize, row: &spec::Row) -> Option<Term> {
        let part = Part::Row(index, Field::Modes);
        if row.modes.is_empty() {
            return Some(Term::TRUE);
        }
        let Some(class) = self.table.mode_class else {
            if self.source.kind != TableKind::Mode && self.source.mode_class.trim().is_empty() {
                let problem = Problem::new(
                    Kind::Type,
                    "this row lists modes, but the table has no mode class",
                );
                self.report(part, problem);
            }
            return None;
        };
        self.reads.push(Read { variable: class, new: self.source.kind == TableKind::Condition });
        let (current, mut matches, mut start) = (self.model.old(class), Vec::new(), 0);
        for mode in &row.modes {
            let position = self.mode(class, part, mode, start);
            matches.push(position.map(|position| self.model.terms.is(current, position)));
            start += mode.len() + ", ".len();
        }
        Some(self.model.terms.or(matches.into_iter().collect::<Option<Vec<_>>>()?))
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

    fn new_mode(&mut self, index: usize, row: &spec::Row) -> Option<Lowered> {
        let position =
            self.mode(self.table.mode_class?, Part::Row(index, Field::To), &row.to, 0)?;
        Some(Lowered {
            term: self.model.terms.constant(position),
            atoms: Vec::new(),
            mentions: Vec::new(),
        })
    }

    fn value(&mut self, column: usize, text: &str) -> Option<Lowered> {
        if text.trim().is_empty() {
            self.report(
                Part::Value(column),
                Problem::new(Kind::Syntax, "this column has no value"),
            );
            return None;
        }
        let (wanted, kind) = (self.value_type.clone(), self.source.kind);
        self.lower(Part::Value(column), text, None, |lowering, tree| match kind {
            TableKind::Condition => {
                lowering.one_state(tree, "a condition table", |it, tree| it.value_of(tree, &wanted))
            }
            _ => lowering.value_of(tree, &wanted),
        })
    }

    fn cells(
        &mut self,
        row: usize,
        source: &spec::Row,
        in_row: Option<Term>,
        values: &[Option<Lowered>],
    ) {
        let is_condition = self.source.kind == TableKind::Condition;
        self.table.is_complete &= in_row.is_some();
        let in_row = in_row.unwrap_or(Term::FALSE);
        let has_modes = !source.modes.is_empty();
        let context = self.table.mode_class.filter(|_| has_modes).map(|class| (class, in_row));
        let (mut cells, mut otherwise, errors_before) =
            (Vec::new(), None, self.model.findings.len());
        for (column, text) in source.cells.iter().enumerate() {
            let part = Part::Cell { row, column };
            if self.model.never_holds(text) {
                continue;
            } else if column >= values.len() {
                self.report(part, Problem::new(Kind::Syntax, "this cell has no value under it"));
            } else if !is_condition || !text.trim().eq_ignore_ascii_case("otherwise") {
                let cell = self.lower(part, text, context, |lowering, tree| match is_condition {
                    true => lowering.one_state(tree, "a condition table", Lowering::truth),
                    false => lowering.event_cell(tree, in_row),
                });
                cells.extend(cell.map(|cell| (column, cell)));
            } else if otherwise.replace(column).is_some() {
                self.report(
                    part,
                    Problem::new(Kind::Syntax, "a row may have only one `OTHERWISE`"),
                );
            }
        }
        if let Some(column) = otherwise.filter(|_| self.model.findings.len() == errors_before) {
            let others = self.model.terms.or(cells.iter().map(|(_, cell)| cell.term));
            let cell = Lowered {
                term: self.model.terms.not(others),
                atoms: Vec::new(),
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
            let holds =
                if is_condition { self.model.terms.and([in_row, cell.term]) } else { cell.term };
            let entry = self.outcomes.entry(value.term);
            self.table.rules.push(Rule {
                row,
                column,
                holds,
                outcome: entry.index(),
                atoms: cell.atoms,
            });
            entry.or_default().push(holds);
        }
    }

    fn lower(
        &mut self,
        part: Part,
        text: &str,
        row: Option<(VariableId, Term)>,
        lower: impl FnOnce(&mut Lowering, &Expr) -> lower::Result<Term>,
    ) -> Option<Lowered> {
        let kind = self.source.kind;
        let mut lowering = Lowering::new(self.model, text, Context::Table { kind, row });
        let result = lowering.parse().and_then(|tree| lower(&mut lowering, &tree));
        if kind == TableKind::Condition {
            lowering.prime_mentions(0, false);
        }
        let Lowering { atoms, mentions, reads_time, .. } = lowering;
        self.reads_time |= reads_time;
        match result {
            Ok(term) => {
                for &Mention { variable, old, new, .. } in &mentions {
                    self.reads.extend(old.then_some(Read { variable, new: false }));
                    self.reads.extend(new.then_some(Read { variable, new: true }));
                }
                Some(Lowered { term, atoms, mentions })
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

    /// `@C(x)` giving `x` stores the value that `x` has just lost, which is seldom what is meant.
    fn note_old_value(&mut self, row: usize, column: usize, cell: &Lowered, value: &Lowered) {
        let in_event = |mention: &Mention| {
            let covers = |atom: &Atom| {
                atom.is_event && atom.span.range().contains(&mention.span.range().start)
            };
            mention.new && cell.atoms.iter().any(covers)
        };
        let triggers = |id| cell.mentions.iter().any(|it| it.variable == id && in_event(it));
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

    fn find_faults(&mut self) {
        let terms = &mut self.model.terms;
        let all_constant = self.outcomes.keys().all(|value| terms.as_constant(*value).is_some());
        let (mut any, mut first_value) = (Term::FALSE, None);
        let (mut overlaps, mut misfits) = (Vec::new(), Vec::new());
        for (&value, rules) in &self.outcomes {
            let (holds, fits) =
                (terms.or(rules.iter().copied()), terms.within(value, self.value_type.bounds()));
            let earlier = *first_value.get_or_insert(value);
            let differs = if all_constant { Term::TRUE } else { terms.unequal(earlier, value) };
            overlaps.push(terms.and([any, holds, differs]));
            misfits.push(terms.and_not(holds, fits));
            first_value =
                Some(if all_constant { value } else { terms.choose(any, earlier, value) });
            any = terms.or([any, holds]);
            self.table.outcomes.push(Outcome { value, holds, fits });
        }
        let can_gap = self.table.kind == TableKind::Condition && self.table.is_complete;
        let gap = if can_gap { terms.not(any) } else { Term::FALSE };
        self.table.faults = [terms.or(overlaps), gap, terms.or(misfits)];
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
