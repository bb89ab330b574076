//! The text of a file as a specification, with its comments and the position of every place.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::OnceLock;

use ron2::ast::{self, Expr, StructBody, StructField};

use super::comments::{Comment, Line};
use super::entry::Stored;
use super::{
    Body, Comments, Entry, EntryId, FORMAT, Field, MOST_VARIABLES, Part, Place, Row, Section, Spec,
    Table, TableKind,
};

const NOT_A_SPECIFICATION: &str = "this is not a specification: one starts with `Spec(`";

/// Why a text is not a specification file.
#[derive(Debug, thiserror::Error)]
#[error("{line}:{column}: {message}")]
pub struct ReadError {
    pub line: usize,
    pub column: usize,
    pub message: String,
}

/// Where each place was written in a file.
#[derive(Default)]
pub struct SourceMap {
    places: Vec<(Place, Range<usize>)>,
    line_starts: OnceLock<Vec<usize>>,
}

impl SourceMap {
    /// The line and column, from 1, of byte `offset` within the text at `place`.
    /// A place that the file leaves out is located at its row or entry.
    pub fn position(&self, file: &str, place: Place, offset: usize) -> (usize, usize) {
        let in_row = |row| {
            let first = self.places.partition_point(|(other, _)| row_of(*other) < row);
            self.places[first..].iter().take_while(move |(other, _)| row_of(*other) == row)
        };
        let closest = in_row(row_of(place))
            .min_by_key(|(other, _)| *other != place)
            .or_else(|| in_row((place.entry(), None)).next());
        let start = match closest {
            Some((found, range)) if *found == place => {
                range.start + offset_in_literal(&file[range.clone()], offset)
            }
            Some((_, range)) => range.start,
            None => 0,
        };
        line_and_column(file, self.line_starts.get_or_init(|| line_starts(file)), start)
    }
}

fn row_of(place: Place) -> (Option<EntryId>, Option<usize>) {
    (place.entry(), place.part().row())
}

pub fn read(text: &str) -> Result<(Spec, SourceMap)> {
    if has_too_many_variables(text) {
        return Err(error(text, 0, TOO_MANY_VARIABLES));
    }
    let document = ast::parse_document(text).map_err(|error| malformed(text, &error))?;
    let comments = comments(text, document.value.as_ref());
    let mut reader = Reader { text, spec: Spec::default(), places: Vec::new(), comments };
    reader.document(&document)?;
    reader.places.sort_by_key(|(place, _)| row_of(*place));
    Ok((reader.spec, SourceMap { places: reader.places, line_starts: OnceLock::new() }))
}

const TOO_MANY_VARIABLES: &str = "over the limit of 100,000 variables";

/// A syntax tree takes fifty times the room of its text, so a huge file is counted without one.
fn has_too_many_variables(text: &str) -> bool {
    #[derive(serde::Deserialize)]
    struct Spec {
        variables: Vec<serde::de::IgnoredAny>,
    }
    text.matches("kind").count() > MOST_VARIABLES
        && ron::from_str::<Spec>(text).is_ok_and(|spec| spec.variables.len() > MOST_VARIABLES)
}

type Result<T> = std::result::Result<T, ReadError>;

struct Reader<'a> {
    text: &'a str,
    spec: Spec,
    places: Vec<(Place, Range<usize>)>,
    /// Those not yet given to an owner, in the file's order.
    comments: VecDeque<Range<usize>>,
}

impl Reader<'_> {
    fn document(&mut self, document: &ast::Document) -> Result<()> {
        let not_ours = |at| error(self.text, at, NOT_A_SPECIFICATION);
        let root = document.value.as_ref().ok_or_else(|| not_ours(0))?;
        let Some((None | Some("Spec"), fields)) = record(root) else {
            return Err(not_ours(start(root)));
        };
        match fields.iter().find(|field| field.name.name == "format") {
            Some(field) => check_format(self.text, &field.value)?,
            None => return Err(error(self.text, start(root), "`format: 1` is missing")),
        }
        let mut comments = Comments::default();
        self.claim(&mut comments, Line::First, self.after_opening(root));
        let texts = [Field::Name, Field::Description, Field::TimeUnit];
        let keys = texts.map(Field::key).into_iter().chain(Section::ALL.map(Section::key));
        let keys: Vec<_> = keys.chain(["format"]).collect();
        for (index, value) in self.known_fields(fields, &keys)? {
            let key = keys[index];
            if let Some(&section) = Section::ALL.iter().find(|section| section.key() == key) {
                self.lines(&mut comments, key, value, |reader, item| reader.entry(section, item))?;
                continue;
            }
            if let Some(&field) = texts.get(index) {
                let text = self.string(value, Some(Place::Header(field)))?;
                self.spec.set_text(Place::Header(field), &text);
            }
            self.claim(&mut comments, Line::Field(key), end(value));
        }
        self.claim(&mut comments, Line::Last, end(root));
        self.claim(&mut comments, Line::BelowLast, self.text.len());
        self.spec.header_mut().comments = comments;
        Ok(())
    }

    fn entry(&mut self, section: Section, item: &Expr) -> Result<()> {
        let id = self.spec.next_id(section);
        self.places.push((id.field(Field::Description), start(item)..start(item)));
        let entry = match section {
            Section::Tables => self.table(id, item)?,
            _ => self.dictionary_entry(id, item)?,
        };
        self.spec.push(entry);
        if self.spec.count(Section::Variables) + self.spec.count(Section::ModeClasses)
            > MOST_VARIABLES
        {
            return Err(self.error(item, TOO_MANY_VARIABLES));
        }
        Ok(())
    }

    fn dictionary_entry(&mut self, id: EntryId, item: &Expr) -> Result<Entry> {
        let fields = id.section.fields();
        let keys: Vec<_> = fields.iter().map(|field| field.key()).collect();
        let found = self.known_fields(self.plain_record(item, id.section.noun())?, &keys)?;
        if id.section == Section::Variables && found.iter().all(|it| fields[it.0] != Field::Kind) {
            let message = "this variable has no `kind`: add Monitored, Term or Controlled";
            return Err(self.error(item, message));
        }
        let mut entry = Entry::blank(id.section);
        for (index, value) in found {
            self.store(&mut entry, id, Part::Field(fields[index]), value)?;
        }
        self.claim(&mut entry.notes.comments, Line::First, end(item));
        Ok(entry)
    }

    fn table(&mut self, id: EntryId, item: &Expr) -> Result<Entry> {
        let (name, fields) = record(item).unwrap_or((None, &[]));
        let Some(kind) = TableKind::ALL.into_iter().find(|kind| Some(kind.key()) == name) else {
            let message = "expected `ModeTable(…)`, `EventTable(…)` or `ConditionTable(…)`";
            return Err(self.error(item, message));
        };
        let mut entry = Entry::new("", Body::Table(Table::new(kind)));
        let (mut comments, mut values) = (Comments::default(), Vec::new());
        self.claim(&mut comments, Line::First, self.after_opening(item));
        for (index, value) in self.known_fields(fields, Table::keys(kind))? {
            let key = Table::keys(kind)[index];
            match Table::field(key) {
                Some(field) => self.store(&mut entry, id, Part::Field(field), value)?,
                None if key == "values" => {
                    values = self.strings(value, |column| Some(id.at(Part::Value(column))))?;
                }
                None => {
                    self.lines(&mut comments, key, value, |it, row| it.row(&mut entry, id, row))?;
                    continue;
                }
            }
            self.claim(&mut comments, Line::Field(key), end(value));
        }
        self.claim(&mut comments, Line::Last, end(item));
        entry.notes.comments = comments;
        table_of(&mut entry).values = values;
        Ok(entry)
    }

    fn row(&mut self, entry: &mut Entry, id: EntryId, item: &Expr) -> Result<()> {
        let table = table_of(entry);
        let (row, kind) = (table.rows.len(), table.kind);
        let cells = vec![String::new(); usize::from(kind == TableKind::Mode)];
        table.rows.push(Row { cells, ..Row::default() });
        self.places.push((id.at(Part::Row(row, Field::Description)), start(item)..start(item)));
        let (keys, parts): (Vec<_>, Vec<_>) = Table::row_fields(kind, row).into_iter().unzip();
        for (index, value) in self.known_fields(self.plain_record(item, "row")?, &keys)? {
            match parts[index] {
                Some(part) => self.store(entry, id, part, value)?,
                None => {
                    let place = |column| Some(id.at(Part::Cell { row, column }));
                    table_of(entry).rows[row].cells = self.strings(value, place)?;
                }
            }
        }
        self.claim(&mut table_of(entry).rows[row].notes.comments, Line::First, end(item));
        Ok(())
    }

    fn store(&mut self, entry: &mut Entry, id: EntryId, part: Part, value: &Expr) -> Result<()> {
        match entry.stored_mut(part) {
            Some(Stored::Text(text)) => *text = self.string(value, Some(id.at(part)))?,
            Some(Stored::List(items)) => {
                self.places.push((id.at(part), start(value)..start(value)));
                *items = self.strings(value, |_| None)?;
            }
            None => {
                let word = &self.text[start(value)..end(value)];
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

    /// Reads a list whose items are written one to a line.
    fn lines(
        &mut self,
        comments: &mut Comments,
        key: &'static str,
        list: &Expr,
        mut read_item: impl FnMut(&mut Self, &Expr) -> Result<()>,
    ) -> Result<()> {
        self.claim(comments, Line::Field(key), start(list) + 1);
        self.items(list)?.iter().try_for_each(|item| read_item(self, &item.expr))?;
        self.claim(comments, Line::EndOfList(key), end(list));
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

    fn after_opening(&self, record: &Expr) -> usize {
        start(record) + self.text[start(record)..].find('(').map_or(0, |index| index + 1)
    }

    /// Pairs each field's value with the index of its name in `keys`.
    fn known_fields<'e>(
        &self,
        fields: &'e [StructField<'e>],
        keys: &[&str],
    ) -> Result<Vec<(usize, &'e Expr<'e>)>> {
        let mut found: Vec<(usize, &Expr)> = Vec::with_capacity(fields.len());
        for field in fields {
            let (name, at) = (&*field.name.name, field.name.span.start_offset);
            let Some(index) = keys.iter().position(|key| *key == name) else {
                let message =
                    format!("unknown field `{name}`; expected one of {}", keys.join(", "));
                return Err(error(self.text, at, message));
            };
            if found.iter().any(|(other, _)| *other == index) {
                return Err(error(self.text, at, format!("the field `{name}` is given twice")));
            }
            found.push((index, &field.value));
        }
        Ok(found)
    }

    fn plain_record<'e>(&self, item: &'e Expr<'e>, noun: &str) -> Result<&'e [StructField<'e>]> {
        match record(item) {
            Some((None, fields)) => Ok(fields),
            _ => Err(self.error(item, format!("each {noun} is written `(field: value, …)`"))),
        }
    }

    fn items<'e>(&self, list: &'e Expr<'e>) -> Result<&'e [ast::SeqItem<'e>]> {
        match list {
            Expr::Seq(list) => Ok(&list.items),
            _ => Err(self.error(list, "expected a list in square brackets")),
        }
    }

    fn strings(
        &mut self,
        list: &Expr,
        place: impl Fn(usize) -> Option<Place>,
    ) -> Result<Vec<String>> {
        let items = self.items(list)?.iter().enumerate();
        items.map(|(index, item)| self.string(&item.expr, place(index))).collect()
    }

    fn string(&mut self, value: &Expr, place: Option<Place>) -> Result<String> {
        let Expr::String(string) = value else {
            return Err(self.error(value, "expected text in double quotes"));
        };
        self.places.extend(place.map(|place| (place, start(value)..end(value))));
        Ok(string.value.clone())
    }

    fn error(&self, at: &Expr, message: impl Into<String>) -> ReadError {
        error(self.text, start(at), message)
    }
}

fn table_of(entry: &mut Entry) -> &mut Table {
    entry.table_mut().expect("the entry was made as a table")
}

fn check_format(text: &str, value: &Expr) -> Result<()> {
    let written = &text[start(value)..end(value)];
    let message = match written.parse::<u128>() {
        Ok(format) if format == FORMAT.into() => return Ok(()),
        Ok(2..) => format!(
            "this file has format {written}, and this program reads only format {FORMAT}; \
             open it with a newer SCR Workbench"
        ),
        _ => format!("expected `format: {FORMAT}`"),
    };
    Err(error(text, start(value), message))
}

fn malformed(text: &str, cause: &ron2::Error) -> ReadError {
    // A newer format may not even parse, and is then the more useful thing to say.
    let (opening, _) = ast::parse_document_lossy(&text[..text.floor_char_boundary(4096)]);
    let fields = opening.value.as_ref().and_then(record).map_or(&[][..], |(_, fields)| fields);
    let is_format =
        |it: &&StructField| it.name.name == "format" && matches!(it.value, Expr::Number(_));
    if let Some(Err(newer)) = fields.iter().find(is_format).map(|it| check_format(text, &it.value))
    {
        return newer;
    }
    let at = if cause.span().is_synthetic() { text.len() } else { cause.span().start_offset };
    if !text.contains("Spec") {
        return error(text, 0, NOT_A_SPECIFICATION);
    }
    // A cut within a name or a string is reported at its start, not at the end of the file.
    let is_on_last_line = !text[text.floor_char_boundary(at)..].trim_end().contains('\n');
    let is_too_deep = matches!(cause.kind(), ron2::ErrorKind::ExceededRecursionLimit);
    let is_unclosed = text.matches('(').count() > text.matches(')').count();
    if at >= text.trim_end().len() || is_on_last_line && is_unclosed && !is_too_deep {
        return error(text, text.trim_end().len(), "the file ends too early; was it cut short?");
    }
    if is_too_deep {
        return error(text, at, "the brackets here are nested too deeply");
    }
    let cause: String = cause.kind().to_string().chars().take(200).collect();
    error(text, at, format!("this is not valid RON: {cause}"))
}

fn record<'e>(value: &'e Expr<'e>) -> Option<(Option<&'e str>, &'e [StructField<'e>])> {
    match value {
        Expr::Unit(_) => Some((None, &[])),
        Expr::AnonStruct(record) => Some((None, &record.fields)),
        Expr::Struct(ast::StructExpr { name, body: Some(body), .. }) => match body {
            StructBody::Fields(body) => Some((Some(&name.name), &body.fields)),
            StructBody::Tuple(body) if body.elements.is_empty() => Some((Some(&name.name), &[])),
            StructBody::Tuple(_) => None,
        },
        _ => None,
    }
}

/// Every comment, in the file's order: whatever starts with `/` between two string literals.
fn comments(text: &str, root: Option<&Expr>) -> VecDeque<Range<usize>> {
    let mut literals = Vec::new();
    let mut pending: Vec<&Expr> = root.into_iter().filter(|_| text.contains('/')).collect();
    while let Some(value) = pending.pop() {
        match (value, record(value)) {
            (Expr::Seq(list), _) => pending.extend(list.items.iter().rev().map(|item| &item.expr)),
            (_, Some((_, fields))) => pending.extend(fields.iter().rev().map(|field| &field.value)),
            _ => literals.push(start(value)..end(value)),
        }
    }
    let (mut comments, mut position) = (VecDeque::new(), 0);
    for literal in literals.into_iter().chain(std::iter::once(text.len()..text.len())) {
        while let Some(found) = text.get(position..literal.start).and_then(|gap| gap.find('/')) {
            let start = position + found;
            position = start + comment_length(&text[start..]);
            comments.push_back(start..position);
        }
        position = literal.end;
    }
    comments
}

/// Block comments nest.
fn comment_length(text: &str) -> usize {
    if !text.starts_with("/*") {
        return text.find('\n').unwrap_or(text.len());
    }
    let (mut depth, mut length) = (1, 2);
    while depth > 0 && length < text.len() {
        let pair = text.as_bytes().get(length..length + 2);
        let change = i32::from(pair == Some(b"/*")) - i32::from(pair == Some(b"*/"));
        depth += change;
        length += if change == 0 { 1 } else { 2 };
    }
    length
}

/// Where byte `offset` of a string's value stands within its literal, given the escapes in it.
fn offset_in_literal(literal: &str, offset: usize) -> usize {
    let Some(quote) = literal.find('"') else { return 0 };
    let (mut position, mut decoded) = (quote + 1, 0);
    while let Some(next) = literal[position..].chars().next().filter(|_| decoded < offset) {
        let rest = &literal[position..];
        let (written, length) = match rest.strip_prefix("\\u{").and_then(|it| it.split_once('}')) {
            Some((digits, _)) if quote == 0 => {
                let character = u32::from_str_radix(digits, 16).ok().and_then(char::from_u32);
                (digits.len() + 4, character.map_or(1, char::len_utf8))
            }
            _ if quote == 0 && next == '\\' => (if rest.starts_with("\\x") { 4 } else { 2 }, 1),
            _ => (next.len_utf8(), next.len_utf8()),
        };
        position = literal.floor_char_boundary(position + written);
        decoded += length;
    }
    position
}

fn error(text: &str, offset: usize, message: impl Into<String>) -> ReadError {
    let (line, column) = line_and_column(text, &line_starts(text), offset);
    ReadError { line, column, message: message.into() }
}

fn line_starts(text: &str) -> Vec<usize> {
    [0].into_iter().chain(text.match_indices('\n').map(|(index, _)| index + 1)).collect()
}

fn line_and_column(text: &str, line_starts: &[usize], offset: usize) -> (usize, usize) {
    let offset = text.floor_char_boundary(offset);
    let line = line_starts.partition_point(|start| *start <= offset);
    (line, text[line_starts[line - 1]..offset].chars().count() + 1)
}

fn start(value: &Expr) -> usize {
    value.span().start_offset
}

fn end(value: &Expr) -> usize {
    value.span().end_offset
}
