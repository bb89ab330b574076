//! A specification as the text of its file: one entry or row to a line, in a fixed order.

use super::comments::Line;
use super::entry::Stored;
use super::schema::{self, PanelSlot, RowSlot, SpecSlot, TableSlot};
use super::{Comments, Entry, Field, Part, Place, Row, Section, Spec, Table, TableKind};

pub fn write(spec: &Spec) -> String {
    let comments = &spec.header().comments;
    let mut writer = Writer::default();
    writer.open(comments, Line::First, "Spec(");
    for (key, slot) in schema::spec_layout() {
        match slot {
            SpecSlot::Format => {
                let format = Value { text: spec.format().to_string(), is_given: true };
                writer.field(comments, key, format);
            }
            SpecSlot::Field(field) => writer.field(comments, key, header_value(spec, field)),
            SpecSlot::Section(section) => writer.section(spec, section),
            SpecSlot::Panel => writer.panel(spec, key),
        }
    }
    writer.close(comments, Line::Last, ")");
    writer.comments_above(comments, Line::BelowLast);
    writer.text
}

/// What stands after a key.
struct Value {
    text: String,
    /// If not, leaving the field out means the same.
    is_given: bool,
}

#[derive(Default)]
struct Writer {
    text: String,
    depth: usize,
}

impl Writer {
    fn section(&mut self, spec: &Spec, section: Section) {
        let comments = &spec.header().comments;
        let entries = spec.entries(section);
        self.list(comments, section.key(), entries, |writer, (_, entry)| writer.entry(entry));
    }

    fn panel(&mut self, spec: &Spec, key: &'static str) {
        if !spec.writes_panel() {
            return;
        }
        let comments = &spec.header().comments;
        self.open(comments, Line::Field(key), &format!("{key}: ("));
        for (key, slot) in schema::panel_layout() {
            match slot {
                PanelSlot::Field(field) => self.field(comments, key, header_value(spec, field)),
                PanelSlot::Widgets => self.section(spec, Section::Panel),
            }
        }
        self.close(comments, Line::EndOfList(key), "),");
    }

    fn entry(&mut self, entry: &Entry) {
        if let Some(table) = entry.table() {
            return self.table(entry, table);
        }
        let layout = schema::entry_layout(entry.section()).into_iter();
        let fields = layout.map(|(key, field)| (key, value(entry, Part::Field(field))));
        self.record(&entry.notes.comments, fields);
    }

    fn table(&mut self, entry: &Entry, table: &Table) {
        let comments = &entry.notes.comments;
        self.open(comments, Line::First, &format!("{}(", table.kind.key()));
        for (key, slot) in schema::table_layout(table.kind) {
            match slot {
                TableSlot::Field(field) => {
                    self.field(comments, key, value(entry, Part::Field(field)))
                }
                TableSlot::Values => self.field(comments, key, list(&table.values)),
                TableSlot::Rows => {
                    self.list(
                        comments,
                        key,
                        table.rows.iter().enumerate(),
                        |writer, (index, row)| {
                            writer.row(entry, table.kind, index, row);
                        },
                    );
                }
            }
        }
        self.close(comments, Line::Last, "),");
    }

    fn row(&mut self, entry: &Entry, kind: TableKind, index: usize, row: &Row) {
        let fields = schema::row_layout(kind, index).into_iter().map(|(key, slot)| match slot {
            RowSlot::Part(part) => (key, value(entry, part)),
            RowSlot::Cells => (key, list(&row.cells)),
        });
        self.record(&row.notes.comments, fields);
    }

    /// A dictionary entry or a row. If nothing is filled in, its first field of format 1 stays.
    fn record<'a>(&mut self, comments: &Comments, fields: impl Iterator<Item = (&'a str, Value)>) {
        let (mut fields, left_out): (Vec<_>, Vec<_>) = fields.partition(|(_, it)| it.is_given);
        if fields.is_empty() {
            fields.extend(left_out.into_iter().find(|(key, _)| *key != Field::Each.key()));
        }
        let fields: Vec<_> = fields.iter().map(|(key, it)| format!("{key}: {}", it.text)).collect();
        self.line(comments, Line::First, &format!("({}),", fields.join(", ")));
    }

    fn field(&mut self, comments: &Comments, key: &'static str, value: Value) {
        if value.is_given || comments.mention(key) {
            self.line(comments, Line::Field(key), &format!("{key}: {},", value.text));
        }
    }

    fn list<T>(
        &mut self,
        comments: &Comments,
        key: &'static str,
        items: impl ExactSizeIterator<Item = T>,
        write_item: impl Fn(&mut Self, T),
    ) {
        if items.len() > 0 || comments.mention(key) {
            self.open(comments, Line::Field(key), &format!("{key}: ["));
            for item in items {
                write_item(self, item);
            }
            self.close(comments, Line::EndOfList(key), "],");
        }
    }

    fn open(&mut self, comments: &Comments, line: Line, text: &str) {
        self.line(comments, line, text);
        self.depth += 1;
    }

    fn close(&mut self, comments: &Comments, line: Line, text: &str) {
        self.comments_above(comments, line);
        self.depth -= 1;
        self.put(text, comments.at(line, true));
    }

    fn line(&mut self, comments: &Comments, line: Line, text: &str) {
        self.comments_above(comments, line);
        self.put(text, comments.at(line, true));
    }

    fn comments_above(&mut self, comments: &Comments, line: Line) {
        for comment in comments.at(line, false) {
            self.put(comment, std::iter::empty());
        }
    }

    fn put<'a>(&mut self, text: &str, trailing: impl Iterator<Item = &'a str>) {
        self.text.extend(std::iter::repeat_n("    ", self.depth));
        self.text.push_str(text);
        self.text.extend(trailing.flat_map(|comment| [" ", comment]));
        self.text.push('\n');
    }
}

fn header_value(spec: &Spec, field: Field) -> Value {
    let text = spec.text(Place::Header(field));
    let text = if field.is_pair() { text } else { quoted(&text) };
    Value { text, is_given: spec.is_given(field) }
}

fn value(entry: &Entry, part: Part) -> Value {
    let text = match entry.stored(part) {
        Some(Stored::Text(text)) => quoted(text),
        Some(Stored::List(items)) => return list(items),
        None if matches!(part, Part::Cell { .. }) => quoted(""),
        None => entry.text(part),
    };
    Value { text, is_given: entry.is_given(part) }
}

fn list(items: &[String]) -> Value {
    let items: Vec<_> = items.iter().map(|item| quoted(item)).collect();
    Value { text: format!("[{}]", items.join(", ")), is_given: !items.is_empty() }
}

/// RON's own writers escape `'`, which would make every prime in a file hard to read.
fn quoted(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    quoted.push('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            _ if character.is_control() => quoted.extend(character.escape_default()),
            _ => quoted.push(character),
        }
    }
    quoted.push('"');
    quoted
}
