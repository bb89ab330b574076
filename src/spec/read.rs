//! The text of a file as a specification, with its comments and the position of every place.

use std::collections::VecDeque;
use std::ops::Range;

use super::comments::{Comment, Line};
use super::entry::Stored;
use super::ron_tree::{self, Malformed, Member, Node, Record, Value};
use super::schema::{self, FORMAT_KEY, Layout, PanelSlot, RowSlot, SpecSlot, TableSlot};
use super::source_map::{line_and_column, line_starts};
use super::{
    Body, Comments, Conflict, Entry, EntryId, FORMAT, Field, MOST_VARIABLES, Part, Place, Row,
    Section, SourceMap, Spec, Table, TableKind,
};

const NOT_A_SPECIFICATION: &str = "this is not a specification: one starts with `Spec(`";
const TOO_MANY_VARIABLES: &str = "over the limit of 100,000 variables";
/// A parser's message may quote the file, at any length.
const LONGEST_CAUSE: usize = 200;

/// Why a text is not a specification file.
#[derive(Debug, thiserror::Error)]
#[error("{line}:{column}: {message}")]
pub struct ReadError {
    pub line: usize,
    pub column: usize,
    pub message: String,
}

type Result<T> = std::result::Result<T, ReadError>;

pub fn read(text: &str) -> Result<(Spec, SourceMap)> {
    if has_too_many_variables(text) {
        return Err(error(text, 0, TOO_MANY_VARIABLES));
    }
    let document = ron_tree::parse(text).map_err(|fault| malformed(text, &fault))?;
    let comments = document.comments.into();
    let mut reader = Reader { text, spec: Spec::default(), places: Vec::new(), comments };
    reader.document(&document.root)?;
    Ok((reader.spec, SourceMap::new(reader.places)))
}

/// A syntax tree takes many times the room of its text, so a huge file is counted without one.
fn has_too_many_variables(text: &str) -> bool {
    #[derive(serde::Deserialize)]
    struct Spec {
        variables: Vec<serde::de::IgnoredAny>,
    }
    text.matches("kind").count() > MOST_VARIABLES
        && ron::from_str::<Spec>(text).is_ok_and(|spec| spec.variables.len() > MOST_VARIABLES)
}

struct Reader<'a> {
    text: &'a str,
    spec: Spec,
    places: Vec<(Place, Range<usize>)>,
    /// Those not yet given to an owner, in the file's order.
    comments: VecDeque<Range<usize>>,
}

impl Reader<'_> {
    fn document(&mut self, root: &Node) -> Result<()> {
        let record = match &root.value {
            Value::Record(record) if matches!(record.name, "" | "Spec") => record,
            _ => return Err(self.error(root, NOT_A_SPECIFICATION)),
        };
        match format_of(&record.members) {
            Some(format) => check_format(self.text, format)?,
            None => {
                return Err(self.error(
                    root,
                    format!("`format: 1` is missing; add it, or `format: {FORMAT}`"),
                ));
            }
        }
        let mut comments = Comments::default();
        self.claim(&mut comments, Line::First, record.inside);
        for (key, slot, value) in self.members(record, &schema::spec_layout())? {
            match slot {
                SpecSlot::Format => {}
                SpecSlot::Field(field) => {
                    let text = self.string(value, Some(Place::Header(field)))?;
                    self.spec.set_text(Place::Header(field), &text);
                }
                SpecSlot::Section(section) => {
                    self.lines(&mut comments, key, value, |it, item| it.entry(section, item))?;
                    continue;
                }
                SpecSlot::Panel => {
                    self.panel(&mut comments, key, value)?;
                    continue;
                }
            }
            self.claim(&mut comments, Line::Field(key), value.span.end);
        }
        self.claim(&mut comments, Line::Last, root.span.end);
        self.claim(&mut comments, Line::BelowLast, self.text.len());
        self.spec.header_mut().comments = comments;
        Ok(())
    }

    /// Its comments are kept with those of the header, whose keys are all different.
    fn panel(&mut self, comments: &mut Comments, key: &'static str, item: &Node) -> Result<()> {
        let record = match &item.value {
            Value::Record(record) if matches!(record.name, "" | "Panel") => record,
            _ => return Err(self.error(item, "the panel is written `(widgets: […], …)`")),
        };
        self.claim(comments, Line::Field(key), record.inside);
        for (key, slot, value) in self.members(record, &schema::panel_layout())? {
            let PanelSlot::Field(field) = slot else {
                self.lines(comments, key, value, |it, item| it.entry(Section::Panel, item))?;
                continue;
            };
            let place = Place::Header(field);
            let text = if field.is_pair() {
                self.pair(value, place)?
            } else {
                self.string(value, Some(place))?
            };
            self.spec.set_text(place, &text);
            self.claim(comments, Line::Field(key), value.span.end);
        }
        self.claim(comments, Line::EndOfList(key), item.span.end);
        Ok(())
    }

    fn entry(&mut self, section: Section, item: &Node) -> Result<()> {
        let id = self.spec.next_id(section);
        self.mark_start(id.field(Field::Description), item);
        let entry = match section {
            Section::Tables => self.table(id, item)?,
            _ => self.dictionary_entry(id, item)?,
        };
        self.spec.push(entry);
        let variables = self.spec.count(Section::Variables) + self.spec.count(Section::ModeClasses);
        if variables > MOST_VARIABLES {
            return Err(self.error(item, TOO_MANY_VARIABLES));
        }
        Ok(())
    }

    fn dictionary_entry(&mut self, id: EntryId, item: &Node) -> Result<Entry> {
        let record = self.unnamed_record(item, id.section.noun())?;
        let members = self.members(record, &schema::entry_layout(id.section))?;
        let has_kind = members.iter().any(|(_, field, _)| *field == Field::Kind);
        if !has_kind && let Some(kinds) = id.section.kinds_to_choose_from() {
            let message = format!("this {} has no `kind`: add {kinds}", id.section.noun());
            return Err(self.error(item, message));
        }
        let mut entry = Entry::blank(id.section);
        for (_, field, value) in members {
            self.store(&mut entry, id, Part::Field(field), value)?;
        }
        self.claim(&mut entry.notes.comments, Line::First, item.span.end);
        Ok(entry)
    }

    fn table(&mut self, id: EntryId, item: &Node) -> Result<Entry> {
        let expected =
            || self.error(item, "expected `ModeTable(…)`, `EventTable(…)` or `ConditionTable(…)`");
        let Value::Record(record) = &item.value else { return Err(expected()) };
        let kind = TableKind::ALL.into_iter().find(|kind| kind.key() == record.name);
        let kind = kind.ok_or_else(expected)?;
        let mut entry = Entry::new("", Body::Table(Table::new(kind)));
        let mut comments = Comments::default();
        self.claim(&mut comments, Line::First, record.inside);
        for (key, slot, value) in self.members(record, &schema::table_layout(kind))? {
            match slot {
                TableSlot::Field(field) => self.store(&mut entry, id, Part::Field(field), value)?,
                TableSlot::Values => {
                    let place = |column| Some(id.at(Part::Value(column)));
                    table_of(&mut entry).values = self.strings(value, place)?;
                }
                TableSlot::Rows => {
                    self.lines(&mut comments, key, value, |it, row| it.row(&mut entry, id, row))?;
                    continue;
                }
            }
            self.claim(&mut comments, Line::Field(key), value.span.end);
        }
        self.claim(&mut comments, Line::Last, item.span.end);
        entry.notes.comments = comments;
        Ok(entry)
    }

    fn row(&mut self, entry: &mut Entry, id: EntryId, item: &Node) -> Result<()> {
        let table = table_of(entry);
        let (row, kind) = (table.rows.len(), table.kind);
        let cells = if kind == TableKind::Mode { vec![String::new()] } else { Vec::new() };
        table.rows.push(Row { cells, ..Row::default() });
        self.mark_start(id.at(Part::Row(row, Field::Description)), item);
        let record = self.unnamed_record(item, "row")?;
        for (_, slot, value) in self.members(record, &schema::row_layout(kind, row))? {
            match slot {
                RowSlot::Part(part) => self.store(entry, id, part, value)?,
                RowSlot::Cells => {
                    let place = |column| Some(id.at(Part::Cell { row, column }));
                    table_of(entry).rows[row].cells = self.strings(value, place)?;
                }
            }
        }
        self.claim(&mut table_of(entry).rows[row].notes.comments, Line::First, item.span.end);
        Ok(())
    }

    fn store(&mut self, entry: &mut Entry, id: EntryId, part: Part, value: &Node) -> Result<()> {
        match entry.stored_mut(part) {
            Some(Stored::Text(text)) => *text = self.string(value, Some(id.at(part)))?,
            Some(Stored::List(items)) => {
                self.mark_start(id.at(part), value);
                *items = self.strings(value, |_| None)?;
            }
            None if matches!(part, Part::Field(field) if field.is_pair()) => {
                entry.set_text(part, &self.pair(value, id.at(part))?);
            }
            None => {
                self.mark_start(id.at(part), value);
                let word = &self.text[value.span.clone()];
                let is_kind = part == Part::Field(Field::Kind);
                let words = if is_kind { id.section.kinds() } else { vec!["true", "false"] };
                if !words.iter().any(|known| known.eq_ignore_ascii_case(word)) {
                    let message = format!("expected one of {}, without quotes", words.join(", "));
                    return Err(self.error(value, message));
                }
                entry.set_text(part, word);
            }
        }
        Ok(())
    }

    /// Reads a position or a size, and gives it as text.
    fn pair(&mut self, node: &Node, place: Place) -> Result<String> {
        let Value::Tuple(numbers) = &node.value else {
            return Err(self.error(node, "expected two whole numbers, such as `(10, 20)`"));
        };
        let numbers: Vec<_> = numbers.iter().map(|it| &self.text[it.span.clone()]).collect();
        let text = format!("({})", numbers.join(", "));
        if let Some(why) = Entry::refusal(Section::Panel, place.part(), &text) {
            return Err(self.error(node, why.chars().take(LONGEST_CAUSE).collect::<String>()));
        }
        self.mark_start(place, node);
        Ok(text)
    }

    /// Reads a list whose items are written one to a line.
    fn lines(
        &mut self,
        comments: &mut Comments,
        key: &'static str,
        list: &Node,
        mut read_item: impl FnMut(&mut Self, &Node) -> Result<()>,
    ) -> Result<()> {
        self.claim(comments, Line::Field(key), list.span.start + 1);
        for item in self.items(list)? {
            read_item(self, item)?;
        }
        self.claim(comments, Line::EndOfList(key), list.span.end);
        Ok(())
    }

    /// Gives `owner` the comments before byte `end`, and those that follow it on the same line.
    fn claim(&mut self, owner: &mut Comments, line: Line, mut end: usize) {
        while let Some(range) = self.comments.front().cloned() {
            let trailing = range.start >= end;
            if trailing {
                if !self.text[end..range.start].chars().all(|it| matches!(it, ' ' | '\t' | ',')) {
                    return;
                }
                end = range.start + self.text[range.clone()].trim_end().len();
            }
            owner.push(Comment { line, trailing, text: self.text[range].trim_end().into() });
            self.comments.pop_front();
        }
    }

    /// Locates a place that has no text of its own in the file.
    fn mark_start(&mut self, place: Place, node: &Node) {
        self.places.push((place, node.span.start..node.span.start));
    }

    /// A record's members in the file's order, each with its key and slot in `layout`.
    fn members<'n, Slot: Copy>(
        &self,
        record: &'n Record,
        layout: &Layout<Slot>,
    ) -> Result<Vec<(&'static str, Slot, &'n Node<'n>)>> {
        let mut found: Vec<(&str, Slot, &Node)> = Vec::with_capacity(layout.len());
        for Member { key, key_start, value } in &record.members {
            let Some(&(key, slot)) = layout.iter().find(|(known, _)| known == key) else {
                let keys: Vec<_> = layout.iter().map(|(key, _)| *key).collect();
                let message = format!("unknown field `{key}`; expected one of {}", keys.join(", "));
                return Err(error(self.text, *key_start, message));
            };
            if found.iter().any(|(other, ..)| *other == key) {
                let message = format!("the field `{key}` is given twice");
                return Err(error(self.text, *key_start, message));
            }
            found.push((key, slot, value));
        }
        Ok(found)
    }

    fn unnamed_record<'n>(&self, item: &'n Node, noun: &str) -> Result<&'n Record<'n>> {
        match &item.value {
            Value::Record(record) if record.name.is_empty() => Ok(record),
            _ => Err(self.error(item, format!("each {noun} is written `(field: value, …)`"))),
        }
    }

    fn items<'n>(&self, list: &'n Node) -> Result<&'n [Node<'n>]> {
        match &list.value {
            Value::List(items) => Ok(items),
            _ => Err(self.error(list, "expected a list in square brackets")),
        }
    }

    fn strings(
        &mut self,
        list: &Node,
        place: impl Fn(usize) -> Option<Place>,
    ) -> Result<Vec<String>> {
        let items = self.items(list)?.iter().enumerate();
        items.map(|(index, item)| self.string(item, place(index))).collect()
    }

    fn string(&mut self, node: &Node, place: Option<Place>) -> Result<String> {
        let Value::Text(text) = &node.value else {
            return Err(self.error(node, "expected text in double quotes"));
        };
        if let Some(place) = place {
            self.places.push((place, node.span.clone()));
        }
        Ok(text.to_string())
    }

    fn error(&self, at: &Node, message: impl Into<String>) -> ReadError {
        error(self.text, at.span.start, message)
    }
}

fn table_of(entry: &mut Entry) -> &mut Table {
    entry.table_mut().expect("the entry was made as a table")
}

fn format_of<'n>(members: &'n [Member]) -> Option<&'n Node<'n>> {
    members.iter().find(|member| member.key == FORMAT_KEY).map(|member| &member.value)
}

fn check_format(text: &str, value: &Node) -> Result<()> {
    let written = &text[value.span.clone()];
    let message = match written.parse::<u128>() {
        Ok(format) if (1..=FORMAT.into()).contains(&format) => return Ok(()),
        Ok(1..) => format!(
            "this file has format {written}, and this program reads only up to format {FORMAT}; \
             open it with a newer SCR Workbench"
        ),
        _ => format!("expected `format: 1` or `format: {FORMAT}`"),
    };
    Err(error(text, value.span.start, message))
}

fn malformed(text: &str, fault: &Malformed) -> ReadError {
    if let Some(conflict) = Conflict::find(text) {
        return ReadError { line: conflict.line, column: 1, message: conflict.to_string() };
    }
    // A newer format may not even parse, and is then the more useful thing to say.
    if let Some(format) = format_of(&fault.members)
        && let Err(wrong_format) = check_format(text, format)
    {
        return wrong_format;
    }
    if !text.contains("Spec") {
        return error(text, 0, NOT_A_SPECIFICATION);
    }
    if *fault.cause == ron::Error::ExceededRecursionLimit {
        return error(text, fault.offset, "the brackets here are nested too deeply");
    }
    // A cut within a name or a string is reported at its start, not at the end of the file.
    let rest = text[text.floor_char_boundary(fault.offset)..].trim_end();
    let is_unclosed = text.matches('(').count() > text.matches(')').count();
    if rest.is_empty() || is_unclosed && !rest.contains('\n') {
        return error(text, text.trim_end().len(), "the file ends too early; was it cut short?");
    }
    let cause: String = match &*fault.cause {
        ron::Error::ExpectedComma => "Expected a comma or a closing bracket".into(),
        other => other.to_string().chars().take(LONGEST_CAUSE).collect(),
    };
    error(text, fault.offset, format!("this is not valid RON: {cause}"))
}

fn error(text: &str, offset: usize, message: impl Into<String>) -> ReadError {
    let (line, column) = line_and_column(text, &line_starts(text), offset);
    ReadError { line, column, message: message.into() }
}
