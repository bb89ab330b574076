//! RON text as a tree of values, each with its place in the text.
//!
//! `ron` does the parsing, in one pass. It gives no positions, but what it hands over borrows from
//! the text, and between two such pieces lie only punctuation and comments. A cursor follows the
//! parser over those.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use ron::value::RawValue;
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

/// A whole text.
pub struct Document<'a> {
    pub root: Node<'a>,
    /// In the text's order. The attributes at the top, such as `#![schema = "…"]`, count as one.
    pub comments: Vec<Range<usize>>,
}

/// A value and the bytes that spell it.
pub struct Node<'a> {
    pub span: Range<usize>,
    pub value: Value<'a>,
}

/// The shapes of value that a specification uses.
pub enum Value<'a> {
    Text(Cow<'a, str>),
    List(Vec<Node<'a>>),
    Record(Box<Record<'a>>),
    /// `(a, b)`.
    Tuple(Vec<Node<'a>>),
    /// A number, a bare word or anything else.
    Other,
}

/// `Name(key: value, …)`.
pub struct Record<'a> {
    /// Empty if it has none.
    pub name: &'a str,
    /// The byte after its opening bracket.
    pub inside: usize,
    pub members: Vec<Member<'a>>,
}

/// One `key: value` of a record.
pub struct Member<'a> {
    pub key: &'a str,
    pub key_start: usize,
    pub value: Node<'a>,
}

/// Why a text is not RON.
pub struct Malformed<'a> {
    pub offset: usize,
    pub cause: Box<ron::Error>,
    /// What the outermost record had before the fault.
    pub members: Vec<Member<'a>>,
}

pub fn parse(text: &str) -> Result<Document<'_>, Malformed<'_>> {
    let mut parser = ron::Deserializer::from_str(text).map_err(|error| Malformed {
        offset: text.split_inclusive('\n').take(error.span.end.line - 1).map(str::len).sum(),
        cause: error.code.into(),
        members: Vec::new(),
    })?;
    let mut cursor = Cursor { text, position: 0, comments: Vec::new(), unfinished: Vec::new() };
    let root = (&mut cursor).deserialize(&mut parser).and_then(|root| parser.end().map(|()| root));
    match root {
        Ok(root) => {
            cursor.skip_blank();
            Ok(Document { root, comments: cursor.comments })
        }
        Err(cause) => Err(Malformed {
            offset: text.len() - parser.remainder().len(),
            cause: cause.into(),
            members: cursor.unfinished,
        }),
    }
}

/// Stands at the end of the last thing that the parser has accepted.
struct Cursor<'a> {
    text: &'a str,
    position: usize,
    comments: Vec<Range<usize>>,
    /// The members of the last record that an error has passed through.
    unfinished: Vec<Member<'a>>,
}

impl<'a> Cursor<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    /// Moves past `piece`, which is a slice of the text.
    fn pass(&mut self, piece: &str) {
        self.position = piece.as_ptr().addr() - self.text.as_ptr().addr() + piece.len();
    }

    /// Moves past white space and comments, and notes the comments.
    fn skip_blank(&mut self) {
        let end = self.text.len() - after_blank(self.rest()).len();
        while let Some(found) = self.text[self.position..end].find(['/', '#']) {
            let start = self.position + found;
            self.position = start + comment_length(&self.text[start..end]);
            self.comments.push(start..self.position);
        }
        self.position = end;
    }

    /// Moves to the next key, value or closing bracket.
    fn skip_separator(&mut self) {
        self.skip_blank();
        if self.rest().starts_with([',', ':']) {
            self.position += 1;
            self.skip_blank();
        }
    }

    fn skip_closing_bracket(&mut self) {
        self.skip_separator();
        self.position += 1;
    }

    /// The name, which may be empty, of the record that starts here.
    fn record_name(&self) -> Option<&'a str> {
        let after = self.rest().trim_start_matches(|it: char| it.is_ascii_alphabetic());
        let name = &self.rest()[..self.rest().len() - after.len()];
        (name != "Some" && after_blank(after).starts_with('(')).then_some(name)
    }

    /// Whether a string with no escapes starts here, which the parser can lend as it stands.
    fn is_at_plain_string(&self) -> bool {
        let inside = self.rest().strip_prefix('"').unwrap_or_default();
        inside.bytes().find(|byte| matches!(byte, b'"' | b'\\')) == Some(b'"')
    }
}

impl<'a> DeserializeSeed<'a> for &mut Cursor<'a> {
    type Value = Node<'a>;

    fn deserialize<D: Deserializer<'a>>(self, parser: D) -> Result<Node<'a>, D::Error> {
        self.skip_separator();
        let start = self.position;
        let value = if self.is_at_plain_string() {
            let text = <&str>::deserialize(parser)?;
            self.position += text.len() + "\"\"".len();
            Value::Text(text.into())
        } else if self.rest().starts_with('[') {
            self.position += 1;
            let list = parser.deserialize_seq(Contents { cursor: self, name: None })?;
            self.skip_closing_bracket();
            list
        } else if let Some(name) = self.record_name() {
            self.pass(name);
            self.skip_blank();
            self.position += 1;
            let record = parser.deserialize_any(Contents { cursor: self, name: Some(name) })?;
            self.skip_closing_bracket();
            record
        } else {
            let raw = <&RawValue>::deserialize(parser)?.trim();
            self.pass(raw.get_ron());
            raw.into_rust::<String>().map_or(Value::Other, |text| Value::Text(text.into()))
        };
        Ok(Node { span: start..self.position, value })
    }
}

/// Reads what stands between two brackets.
struct Contents<'c, 'a> {
    cursor: &'c mut Cursor<'a>,
    /// `None` between square brackets.
    name: Option<&'a str>,
}

impl<'a> Contents<'_, 'a> {
    fn record(&self, inside: usize, members: Vec<Member<'a>>) -> Value<'a> {
        Value::Record(Record { name: self.name.unwrap_or_default(), inside, members }.into())
    }

    fn next_member<M: MapAccess<'a>>(
        &mut self,
        map: &mut M,
    ) -> Result<Option<Member<'a>>, M::Error> {
        let Some(key) = map.next_key::<&str>()? else { return Ok(None) };
        self.cursor.skip_separator();
        let key_start = self.cursor.position;
        self.cursor.pass(key);
        Ok(Some(Member { key, key_start, value: map.next_value_seed(&mut *self.cursor)? }))
    }
}

impl<'a> Visitor<'a> for Contents<'_, 'a> {
    type Value = Value<'a>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list or a record")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Value<'a>, E> {
        Ok(self.record(self.cursor.position, Vec::new()))
    }

    fn visit_seq<S: SeqAccess<'a>>(self, mut list: S) -> Result<Value<'a>, S::Error> {
        let inside = self.cursor.position;
        let mut items = Vec::new();
        while let Some(item) = list.next_element_seed(&mut *self.cursor)? {
            items.push(item);
        }
        Ok(match self.name {
            None => Value::List(items),
            Some(_) if items.is_empty() => self.record(inside, Vec::new()),
            Some("") => Value::Tuple(items),
            Some(_) => Value::Other,
        })
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> Result<Value<'a>, M::Error> {
        let inside = self.cursor.position;
        let mut members = Vec::new();
        loop {
            match self.next_member(&mut map) {
                Ok(Some(member)) => members.push(member),
                Ok(None) => return Ok(self.record(inside, members)),
                Err(error) => {
                    self.cursor.unfinished = members;
                    return Err(error);
                }
            }
        }
    }
}

/// What follows the white space, comments and attributes at the start of `text`.
fn after_blank(text: &str) -> &str {
    let text = text.trim_ascii_start();
    if text.starts_with(|it: char| it.is_ascii_graphic() && it != '/' && it != '#') {
        return text;
    }
    // A new parser skips just these. What it refuses, the main one refuses too.
    ron::Deserializer::from_str(text).map_or(text, |parser| parser.remainder())
}

/// The length of the first of the comments that `ron` has skipped as `blank`.
fn comment_length(blank: &str) -> usize {
    if blank.starts_with("//") {
        return blank.find('\n').unwrap_or(blank.len());
    }
    if !blank.starts_with("/*") {
        return blank.len();
    }
    // Block comments nest.
    let (mut depth, mut length) = (1, 2);
    while depth > 0 && length < blank.len() {
        match blank.as_bytes()[length..] {
            [b'/', b'*', ..] => (depth, length) = (depth + 1, length + 2),
            [b'*', b'/', ..] => (depth, length) = (depth - 1, length + 2),
            _ => length += 1,
        }
    }
    length
}
