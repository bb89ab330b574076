//! The entries of the dictionaries, and their fields as text.

use std::borrow::Cow;

use super::{Comments, Field, Part, Section, Table, TableKind, Widget, WidgetKind, typed};

/// A line of a dictionary, a table, or a widget.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// For a table, the name of what it defines. Empty for an accepted finding or a widget.
    pub name: String,
    pub body: Body,
    pub notes: Notes,
}

/// The fields that only the entries of one section have.
#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    Constant {
        value: String,
    },
    Type {
        definition: String,
        unit: String,
    },
    ModeClass {
        modes: Vec<String>,
        initial: String,
    },
    Variable {
        kind: VariableKind,
        type_text: String,
        initial: String,
        /// Its definition, in place of a table.
        value: String,
        /// Whether verification lets it start with any value.
        any_start: bool,
    },
    Assumption(Statement),
    Assertion(Statement),
    Table(Table),
    /// The entry's name is its id.
    Requirement {
        text: String,
        parent: String,
    },
    /// A warning or a vacuous proof that has been set aside.
    Accepted {
        kind: String,
        subject: String,
        reason: String,
    },
    Widget(Widget),
}

impl Body {
    /// A variable with nothing but its kind.
    pub fn variable(kind: VariableKind) -> Body {
        let empty = String::new;
        Body::Variable {
            kind,
            type_text: empty(),
            initial: empty(),
            value: empty(),
            any_start: false,
        }
    }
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
    /// A term that only assertions and assumptions read.
    Observer,
    /// It never changes, and verification covers each of its values.
    Parameter,
}

impl VariableKind {
    pub const ALL: [Self; 5] =
        [Self::Monitored, Self::Term, Self::Controlled, Self::Observer, Self::Parameter];

    pub fn name(self) -> &'static str {
        match self {
            Self::Monitored => "Monitored",
            Self::Term => "Term",
            Self::Controlled => "Controlled",
            Self::Observer => "Observer",
            Self::Parameter => "Parameter",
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
    /// A formula of linear temporal logic, on every endless run.
    Temporal,
    /// It holds again and again. Only for assumptions.
    Fairness,
}

impl StatementKind {
    pub fn allowed_in(section: Section) -> &'static [Self] {
        match section {
            Section::Assumptions => &[Self::Invariant, Self::Fairness],
            _ => &[
                Self::Invariant,
                Self::Reachable,
                Self::Recoverable,
                Self::Response,
                Self::Temporal,
            ],
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Invariant => "Invariant",
            Self::Reachable => "Reachable",
            Self::Recoverable => "Recoverable",
            Self::Response => "Response",
            Self::Temporal => "Temporal",
            Self::Fairness => "Fairness",
        }
    }
}

impl Section {
    /// The names that the `kind` of its entries may take. That of an accepted finding is any text.
    pub fn kinds(self) -> Vec<&'static str> {
        match self {
            Section::Variables => VariableKind::ALL.map(VariableKind::name).into(),
            Section::Panel => WidgetKind::ALL.map(WidgetKind::name).into(),
            Section::Assumptions | Section::Assertions => {
                StatementKind::allowed_in(self).iter().map(|kind| kind.name()).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The kinds as a phrase, if no kind goes without saying, so that each entry must give one.
    pub fn kinds_to_choose_from(self) -> Option<String> {
        if !matches!(self, Section::Variables | Section::Panel) {
            return None;
        }
        let kinds = self.kinds();
        let (last, others) = kinds.split_last()?;
        Some(format!("{} or {last}", others.join(", ")))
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
    /// Where a dictionary entry is filed, such as `Pumps/Cooling`. Empty in a table or a row.
    pub section: String,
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
        let section = $entry.section();
        let Entry { name, body, notes } = $entry;
        match ($part, body) {
            // The file has no place for these, so text stored there would be lost on saving.
            (Part::Field(field), _) if !section.fields().contains(&field) => None,
            (Part::Field(Field::ModeClass), Body::Table(Table { kind: TableKind::Mode, .. })) => None,
            (Part::Field(Field::Name), _) => Some(Text(name)),
            (Part::Field(Field::Description), _) => Some(Text($($borrow)+ notes.description)),
            (Part::Field(Field::Requirements), _) => Some(List($($borrow)+ notes.requirements)),
            (Part::Field(Field::Section), _) => Some(Text($($borrow)+ notes.section)),
            (Part::Field(Field::Value), Body::Constant { value: text })
            | (Part::Field(Field::Value), Body::Variable { value: text, .. })
            | (Part::Field(Field::Text), Body::Requirement { text, .. })
            | (Part::Field(Field::Parent), Body::Requirement { parent: text, .. })
            | (Part::Field(Field::Kind), Body::Accepted { kind: text, .. })
            | (Part::Field(Field::Subject), Body::Accepted { subject: text, .. })
            | (Part::Field(Field::Reason), Body::Accepted { reason: text, .. })
            | (Part::Field(Field::Variable), Body::Widget(Widget { variable: text, .. }))
            | (Part::Field(Field::Label), Body::Widget(Widget { label: text, .. }))
            | (Part::Field(Field::Colour), Body::Widget(Widget { colour: text, .. }))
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
                    Field::Each => Some(Text($($borrow)+ row.each)),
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
            Section::Variables => Body::variable(VariableKind::Monitored),
            Section::Assumptions => Body::Assumption(statement()),
            Section::Assertions => Body::Assertion(statement()),
            Section::Tables => Body::Table(Table::new(TableKind::Condition)),
            Section::Requirements => Body::Requirement { text: empty(), parent: empty() },
            Section::Accepted => {
                Body::Accepted { kind: empty(), subject: empty(), reason: empty() }
            }
            Section::Panel => Body::Widget(Widget::default()),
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
            Body::Requirement { .. } => Section::Requirements,
            Body::Accepted { .. } => Section::Accepted,
            Body::Widget(_) => Section::Panel,
        }
    }

    /// What it is known by within its section: its name without indices or parameters or, if it
    /// can have no name, what it is about.
    pub fn identity(&self) -> Cow<'_, str> {
        let about = |kind: &str, subject: &str| {
            Cow::from(format!("{} {}", kind.trim(), subject.trim()).trim().to_string())
        };
        match &self.body {
            Body::Accepted { kind, subject, .. } => about(kind, subject),
            Body::Widget(widget) => about(widget.kind.name(), &widget.variable),
            Body::Table(_) => self.name.trim().into(),
            _ => self.bare_name().into(),
        }
    }

    /// The `x` of a family `x[p: T]`, of its table `x[p]`, or of a function `x(a, b)`. Any other
    /// name is given whole.
    pub fn bare_name(&self) -> &str {
        let name = self.name.trim();
        let opening = match (self.section(), name.chars().last()) {
            (Section::Requirements, _) => None,
            (_, Some(']')) => name.find('['),
            (Section::Constants, Some(')')) => name.find('('),
            _ => None,
        };
        opening.map_or(name, |opening| name[..opening].trim_end())
    }

    pub fn widget(&self) -> Option<&Widget> {
        match &self.body {
            Body::Widget(widget) => Some(widget),
            _ => None,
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

    /// Takes the comments of an entry that it stands in for, row by row.
    pub fn adopt_comments(&mut self, other: &Entry) {
        self.notes.comments.adopt(&other.notes.comments);
        if let (Some(table), Some(other)) = (self.table_mut(), other.table()) {
            for (row, other) in table.rows.iter_mut().zip(&other.rows) {
                row.notes.comments.adopt(&other.notes.comments);
            }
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
            (Part::Field(Field::AnyStart), Body::Variable { any_start, .. }, _) => {
                any_start.to_string()
            }
            (Part::Field(Field::Ordered), Body::Table(table), _) => table.ordered.to_string(),
            (Part::Field(Field::Kind), Body::Widget(widget), _) => widget.kind.name().into(),
            (Part::Field(Field::At), Body::Widget(widget), _) => typed::pair_text(widget.at),
            (Part::Field(Field::Size), Body::Widget(widget), _) => typed::pair_text(widget.size),
            _ => match self.stored(part) {
                Some(Stored::Text(text)) => text.clone(),
                Some(Stored::List(items)) => items.join(", "),
                None => String::new(),
            },
        }
    }

    /// Whether `part` says anything that leaving it out of the file would not.
    pub fn is_given(&self, part: Part) -> bool {
        match (self.stored(part), part, &self.body) {
            (Some(Stored::Text(text)), ..) => !text.is_empty(),
            (Some(Stored::List(items)), ..) => !items.is_empty(),
            (_, Part::Field(Field::Kind), Body::Variable { .. } | Body::Widget(_)) => true,
            (_, Part::Field(Field::Kind), Body::Assumption(it) | Body::Assertion(it)) => {
                it.kind != StatementKind::Invariant
            }
            (_, Part::Field(Field::Enabled), Body::Assumption(it) | Body::Assertion(it)) => {
                !it.enabled
            }
            (_, Part::Field(Field::AnyStart), Body::Variable { any_start, .. }) => *any_start,
            (_, Part::Field(Field::Ordered), Body::Table(table)) => table.ordered,
            (_, Part::Field(Field::At), Body::Widget(widget)) => widget.at != (0, 0),
            (_, Part::Field(Field::Size), Body::Widget(widget)) => widget.size != (0, 0),
            _ => false,
        }
    }

    /// As [`Entry::text`], but a list whose items have commas in them goes one item to a line, so
    /// that it always reads back the same.
    pub fn lines(&self, part: Part) -> String {
        match self.stored(part) {
            Some(Stored::List(items)) if typed::list(&items.join(", ")) != *items => {
                items.join("\n") + "\n"
            }
            _ => self.text(part),
        }
    }

    /// Why `text` cannot be stored at `part`, which happens only for a kind, a switch or a pair
    /// of numbers.
    pub fn refusal(section: Section, part: Part, text: &str) -> Option<String> {
        let Part::Field(field) = part else { return None };
        if field != Field::Kind || section == Section::Accepted {
            return field.refusal(text);
        }
        let text = text.trim();
        if text.is_empty() || section.kind_index(text).is_some() {
            return None;
        }
        Some(format!("`{text}` is not one of {}", section.kinds().join(", ")))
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
                it.enabled = typed::switch(text).unwrap_or(it.enabled);
            }
            (Part::Field(Field::AnyStart), Body::Variable { any_start: switch, .. })
            | (Part::Field(Field::Ordered), Body::Table(Table { ordered: switch, .. })) => {
                *switch = !text.trim().is_empty() && typed::switch(text).unwrap_or(*switch);
            }
            (Part::Field(Field::Kind), Body::Widget(it)) => {
                it.kind = section.kind_index(text).map_or(it.kind, |index| WidgetKind::ALL[index]);
            }
            (Part::Field(Field::At), Body::Widget(it)) => {
                it.at = typed::pair(text).unwrap_or(it.at)
            }
            (Part::Field(Field::Size), Body::Widget(it)) => {
                it.size = typed::pair(text).unwrap_or(it.size);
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
                Some(Stored::List(items)) => *items = typed::list(text),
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
