//! The entries of the dictionaries, and their fields as text.

use super::{Comments, Field, Part, Section, Table, TableKind};

/// A line of a dictionary, or a table.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// For a table, the name of what it defines.
    pub name: String,
    pub body: Body,
    pub notes: Notes,
}

/// The fields that only the entries of one section have.
#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    Constant { value: String },
    Type { definition: String, unit: String },
    ModeClass { modes: Vec<String>, initial: String },
    Variable { kind: VariableKind, type_text: String, initial: String },
    Assumption(Statement),
    Assertion(Statement),
    Table(Table),
}

/// The body of an assumption or an assertion.
#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub kind: StatementKind,
    pub formula: String,
    pub enabled: bool,
}

/// Whether a variable is an input, an inner value or an output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableKind {
    Monitored,
    Term,
    Controlled,
}

impl VariableKind {
    pub const ALL: [Self; 3] = [Self::Monitored, Self::Term, Self::Controlled];

    pub fn name(self) -> &'static str {
        match self {
            Self::Monitored => "Monitored",
            Self::Term => "Term",
            Self::Controlled => "Controlled",
        }
    }
}

/// What an assumption or an assertion claims about its formula.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum StatementKind {
    /// It always holds.
    #[default]
    Invariant,
    /// Some run meets it.
    Reachable,
    /// It can be reached from every reachable state.
    Recoverable,
    /// `p LEADS TO q`, on every endless run.
    Response,
    /// It holds again and again. Only for assumptions.
    Fairness,
}

impl StatementKind {
    pub fn allowed_in(section: Section) -> &'static [Self] {
        match section {
            Section::Assumptions => &[Self::Invariant, Self::Fairness],
            _ => &[Self::Invariant, Self::Reachable, Self::Recoverable, Self::Response],
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Invariant => "Invariant",
            Self::Reachable => "Reachable",
            Self::Recoverable => "Recoverable",
            Self::Response => "Response",
            Self::Fairness => "Fairness",
        }
    }
}

impl Section {
    /// The names that the `kind` of its entries may take.
    pub fn kinds(self) -> Vec<&'static str> {
        match self {
            Section::Variables => VariableKind::ALL.map(VariableKind::name).into(),
            _ => StatementKind::allowed_in(self).iter().map(|kind| kind.name()).collect(),
        }
    }

    /// Finds a kind by its name or an unambiguous start of it, in any letter case.
    fn kind_index(self, text: &str) -> Option<usize> {
        let text = text.trim().to_lowercase();
        let kinds = self.kinds();
        let mut matches =
            (0..kinds.len()).filter(|&it| kinds[it].to_lowercase().starts_with(&text));
        match (matches.next(), matches.next()) {
            (Some(only), None) => Some(only),
            _ => None,
        }
    }
}

/// What an entry or a row carries for its readers; none of it has meaning.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Notes {
    pub description: String,
    pub requirements: Vec<String>,
    pub comments: Comments,
}

/// How a field is stored.
pub(super) enum Stored<Text, List> {
    Text(Text),
    List(List),
}

/// Borrows a stored field, mutably or not, so that the mapping is written once.
macro_rules! stored_field {
    ($entry:expr, $part:expr, $get:ident, $($borrow:tt)+) => {{
        use Stored::{List, Text};
        let Entry { name, body, notes } = $entry;
        match ($part, body) {
            (Part::Field(Field::Name), _) => Some(Text(name)),
            (Part::Field(Field::Description), _) => Some(Text($($borrow)+ notes.description)),
            (Part::Field(Field::Requirements), _) => Some(List($($borrow)+ notes.requirements)),
            // The file has no place for it, so text stored there would be lost on saving.
            (Part::Field(Field::ModeClass), Body::Table(Table { kind: TableKind::Mode, .. })) => None,
            (Part::Field(Field::Value), Body::Constant { value: text })
            | (Part::Field(Field::Definition), Body::Type { definition: text, .. })
            | (Part::Field(Field::Unit), Body::Type { unit: text, .. })
            | (Part::Field(Field::Type), Body::Variable { type_text: text, .. })
            | (Part::Field(Field::ModeClass), Body::Table(Table { mode_class: text, .. }))
            | (
                Part::Field(Field::Initial),
                Body::Variable { initial: text, .. } | Body::ModeClass { initial: text, .. },
            )
            | (
                Part::Field(Field::Formula),
                Body::Assumption(Statement { formula: text, .. })
                | Body::Assertion(Statement { formula: text, .. }),
            ) => Some(Text(text)),
            (Part::Field(Field::Modes), Body::ModeClass { modes, .. }) => Some(List(modes)),
            (Part::Value(column), Body::Table(table)) => table.values.$get(column).map(Text),
            (Part::Cell { row, column }, Body::Table(table)) => {
                table.rows.$get(row)?.cells.$get(column).map(Text)
            }
            (Part::Row(row, field), Body::Table(table)) => {
                let row = table.rows.$get(row)?;
                match field {
                    Field::Modes => Some(List($($borrow)+ row.modes)),
                    Field::To => Some(Text($($borrow)+ row.to)),
                    Field::Description => Some(Text($($borrow)+ row.notes.description)),
                    Field::Requirements => Some(List($($borrow)+ row.notes.requirements)),
                    _ => None,
                }
            }
            _ => None,
        }
    }};
}

impl Entry {
    pub fn new(name: impl Into<String>, body: Body) -> Entry {
        Entry { name: name.into(), body, notes: Notes::default() }
    }

    /// An entry of `section` with nothing filled in.
    pub fn blank(section: Section) -> Entry {
        let empty = String::new;
        let statement =
            || Statement { kind: StatementKind::Invariant, formula: empty(), enabled: true };
        let body = match section {
            Section::Constants => Body::Constant { value: empty() },
            Section::Types => Body::Type { definition: empty(), unit: empty() },
            Section::ModeClasses => Body::ModeClass { modes: Vec::new(), initial: empty() },
            Section::Variables => Body::Variable {
                kind: VariableKind::Monitored,
                type_text: empty(),
                initial: empty(),
            },
            Section::Assumptions => Body::Assumption(statement()),
            Section::Assertions => Body::Assertion(statement()),
            Section::Tables => Body::Table(Table::new(TableKind::Condition)),
        };
        Entry::new("", body)
    }

    pub fn section(&self) -> Section {
        match self.body {
            Body::Constant { .. } => Section::Constants,
            Body::Type { .. } => Section::Types,
            Body::ModeClass { .. } => Section::ModeClasses,
            Body::Variable { .. } => Section::Variables,
            Body::Assumption(_) => Section::Assumptions,
            Body::Assertion(_) => Section::Assertions,
            Body::Table(_) => Section::Tables,
        }
    }

    pub fn table(&self) -> Option<&Table> {
        match &self.body {
            Body::Table(table) => Some(table),
            _ => None,
        }
    }

    pub fn table_mut(&mut self) -> Option<&mut Table> {
        match &mut self.body {
            Body::Table(table) => Some(table),
            _ => None,
        }
    }

    pub fn statement(&self) -> Option<&Statement> {
        match &self.body {
            Body::Assumption(statement) | Body::Assertion(statement) => Some(statement),
            _ => None,
        }
    }

    /// Every part that can hold text.
    pub fn parts(&self) -> Vec<Part> {
        match self.table() {
            Some(table) => table.kind.fields().map(Part::Field).chain(table.parts()).collect(),
            None => self.section().fields().iter().copied().map(Part::Field).collect(),
        }
    }

    pub fn text(&self, part: Part) -> String {
        match (part, &self.body, self.statement()) {
            (Part::Field(Field::Kind), Body::Variable { kind, .. }, _) => kind.name().into(),
            (Part::Field(Field::Kind), _, Some(statement)) => statement.kind.name().into(),
            (Part::Field(Field::Enabled), _, Some(statement)) => statement.enabled.to_string(),
            _ => match self.stored(part) {
                Some(Stored::Text(text)) => text.clone(),
                Some(Stored::List(items)) => items.join(", "),
                None => String::new(),
            },
        }
    }

    /// As [`Entry::text`], but a list whose items have commas in them goes one item to a line, so
    /// that it always reads back the same.
    pub fn lines(&self, part: Part) -> String {
        match self.stored(part) {
            Some(Stored::List(items)) if split_list(&items.join(", ")) != *items => {
                items.join("\n") + "\n"
            }
            _ => self.text(part),
        }
    }

    /// Why `text` cannot be stored at `part`, which happens only for a kind or a switch.
    pub fn refusal(section: Section, part: Part, text: &str) -> Option<String> {
        let choices = match part {
            Part::Field(Field::Kind) if section.kind_index(text).is_none() => section.kinds(),
            Part::Field(Field::Enabled) if switch_from_text(text).is_none() => {
                vec!["true", "false"]
            }
            _ => return None,
        };
        let text = text.trim();
        (!text.is_empty()).then(|| format!("`{text}` is not one of {}", choices.join(", ")))
    }

    /// Stores `text`. Text with a [`Entry::refusal`] changes nothing.
    pub fn set_text(&mut self, part: Part, text: &str) {
        let section = self.section();
        match (part, &mut self.body) {
            (Part::Field(Field::Kind), Body::Variable { kind, .. }) => {
                *kind = section.kind_index(text).map_or(*kind, |index| VariableKind::ALL[index]);
            }
            (Part::Field(Field::Kind), Body::Assumption(it) | Body::Assertion(it)) => {
                let kinds = StatementKind::allowed_in(section);
                it.kind = section.kind_index(text).map_or(it.kind, |index| kinds[index]);
            }
            (Part::Field(Field::Enabled), Body::Assumption(it) | Body::Assertion(it)) => {
                it.enabled = switch_from_text(text).unwrap_or(it.enabled);
            }
            (Part::Cell { row, column }, Body::Table(table)) => {
                if let Some(row) = table.rows.get_mut(row) {
                    row.cells.resize(row.cells.len().max(column + 1), String::new());
                    row.cells[column] = text.into();
                }
            }
            (Part::Value(column), Body::Table(table)) => {
                table.values.resize(table.values.len().max(column + 1), String::new());
                table.values[column] = text.into();
            }
            _ => match self.stored_mut(part) {
                Some(Stored::Text(stored)) => *stored = text.into(),
                Some(Stored::List(items)) => *items = split_list(text),
                None => {}
            },
        }
    }

    pub(super) fn stored(&self, part: Part) -> Option<Stored<&String, &Vec<String>>> {
        stored_field!(self, part, get, &)
    }

    pub(super) fn stored_mut(
        &mut self,
        part: Part,
    ) -> Option<Stored<&mut String, &mut Vec<String>>> {
        stored_field!(self, part, get_mut, &mut)
    }
}

fn switch_from_text(text: &str) -> Option<bool> {
    match text.trim().to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" | "e" | "enabled" => Some(true),
        "false" | "no" | "off" | "0" | "d" | "disabled" => Some(false),
        _ => None,
    }
}

/// People type lists with commas, semicolons or line ends, and sometimes in braces.
fn split_list(text: &str) -> Vec<String> {
    let items = if text.ends_with('\n') {
        text.split(&['\n'][..])
    } else {
        let bare = text.trim().strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
        bare.unwrap_or(text).split(&[',', ';', '\n'][..])
    };
    items.map(str::trim).filter(|item| !item.is_empty()).map(String::from).collect()
}
