//! Writes the members of a series as one entry.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Series, members_by_name};
use crate::model::references::{Space, names_at};
use crate::spec::{Body, Entry, EntryId, Field, Part, Place, Section, Spec};
use crate::syntax::{self, TokenKind};

/// One attempt to make families of some series.
pub(super) struct Gathering<'a> {
    spec: &'a Spec,
    stems: Vec<String>,
    numbers: &'a [u32],
    members: FxHashMap<&'a str, (usize, u32)>,
    /// Every word of the specification, and each name that has been made up.
    taken: FxHashSet<String>,
    index: String,
    index_type: String,
    /// The families of constants that have been made up, by their values.
    lists: IndexMap<Vec<String>, String>,
}

impl<'a> Gathering<'a> {
    pub fn new(spec: &'a Spec, wanted: &[Series], numbers: &'a [u32]) -> Gathering<'a> {
        let mut taken = FxHashSet::default();
        for (id, entry) in spec.all_entries() {
            for part in entry.parts() {
                let names = names_at(id.at(part), &entry.text(part));
                let names =
                    names.into_iter().filter(|(it, _)| !matches!(it.space, Space::Statement(_)));
                taken.extend(names.map(|(name, _)| name.text));
            }
        }
        let mut gathering = Gathering {
            spec,
            stems: wanted.iter().map(|series| series.stem.clone()).collect(),
            numbers,
            members: members_by_name(spec, wanted),
            taken,
            index: String::new(),
            index_type: String::new(),
            lists: IndexMap::new(),
        };
        let first = wanted.iter().find(|it| it.section != Section::Constants).unwrap_or(&wanted[0]);
        // Names often start with a letter or two for their kind.
        let noun = first.stem.trim_start_matches(char::is_lowercase);
        gathering.index_type = gathering.new_name(&format!("{noun}Number"));
        gathering.index = gathering.new_name("n");
        gathering
    }

    fn new_name(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_string();
        while self.stems.contains(&name) || !self.taken.insert(name.clone()) {
            name.push('_');
        }
        name
    }

    /// The family's entry, and its table.
    pub fn merge(&mut self, series: &Series) -> Result<Vec<Entry>, String> {
        let stem = &series.stem;
        let is_taken = if series.is_of_values() {
            self.taken.contains(stem)
        } else {
            self.spec.entries(series.section).any(|(_, entry)| entry.bare_name() == stem)
        };
        if is_taken {
            return Err(format!("the name `{stem}` is already in use"));
        }
        let (entries, tables): (Vec<_>, Vec<_>) = series.members.values().copied().unzip();
        let mut family = self.merge_entries(stem, &entries)?;
        family.name = format!("{stem}[{}: {}]", self.index, self.index_type);
        let tables: Vec<_> = tables.into_iter().flatten().collect();
        match tables.len() {
            0 => Ok(vec![family]),
            count if count == entries.len() => Ok(vec![family, self.merge_entries(stem, &tables)?]),
            _ => Err(format!("only some of the entries for `{stem}` have a table")),
        }
    }

    fn merge_entries(&mut self, stem: &str, ids: &[EntryId]) -> Result<Entry, String> {
        let entries: Vec<_> = ids.iter().filter_map(|id| self.spec.entry(*id)).collect();
        let shape = |entry: &Entry| (entry.parts(), entry.table().map(|table| table.kind));
        let first = entries[0];
        if let Some(other) = entries.iter().find(|other| shape(other) != shape(first)) {
            return Err(format!(
                "the tables of `{}` and `{}` differ in shape",
                first.name, other.name
            ));
        }
        let mut merged = first.clone();
        for part in first.parts() {
            let texts: Vec<_> = entries.iter().map(|entry| entry.text(part)).collect();
            let place = ids[0].at(part);
            let text = match part {
                Part::Field(Field::Name) if first.table().is_none() => continue,
                Part::Field(Field::Description) | Part::Row(_, Field::Description) => {
                    Some(self.merge_prose(&texts))
                }
                Part::Field(Field::Requirements) | Part::Row(_, Field::Requirements) => {
                    let ids = texts.iter().flat_map(|text| text.split(',')).map(str::trim);
                    let ids: IndexSet<_> = ids.filter(|id| !id.is_empty()).collect();
                    Some(Vec::from_iter(ids).join(", "))
                }
                Part::Field(Field::Section) if !are_equal(&texts) => {
                    let own = self.numbers[0].to_string();
                    Some(texts[0].trim_end_matches(&own).trim_end_matches([' ', '/']).into())
                }
                Part::Field(Field::Value) if is_list_of_numbers(first.section(), &texts) => {
                    Some(format!("[{}]", texts.join(", ")))
                }
                _ if place.is_code() => self.merge_code(stem, place, &texts),
                _ => Some(texts[0].clone()).filter(|_| are_equal(&texts)),
            };
            let Some(text) = text else {
                return Err(format!(
                    "the entries for `{stem}` differ in more than numbers ({part})"
                ));
            };
            merged.set_text(part, &text);
        }
        for other in &entries[1..] {
            merged.adopt_comments(other);
        }
        Ok(merged)
    }

    /// With the index for each member's own number or, if that leaves them unlike, a line for each.
    fn merge_prose(&self, texts: &[String]) -> String {
        if are_equal(texts) {
            return texts[0].clone();
        }
        let numbered = || self.numbers.iter().zip(texts);
        let general = |(number, text): (&u32, &String)| {
            let words = text.split_inclusive(|it: char| !it.is_alphanumeric());
            let general = words.map(|word| match word.strip_prefix(&number.to_string()) {
                Some(rest) if !rest.starts_with(char::is_alphanumeric) => self.index.clone() + rest,
                _ => word.into(),
            });
            general.collect::<String>()
        };
        let general: Vec<_> = numbered().map(general).collect();
        if are_equal(&general) {
            return general[0].clone();
        }
        let lines = numbered().filter(|(_, text)| !text.is_empty());
        lines.map(|(number, text)| format!("{number}: {text}")).collect::<Vec<_>>().join("\n")
    }

    fn merge_code(&mut self, stem: &str, place: Place, texts: &[String]) -> Option<String> {
        let split: Vec<_> = texts.iter().map(|text| words(text)).collect();
        if split.iter().any(|words| words.len() != split[0].len()) {
            return None;
        }
        let can_vary =
            !matches!(place.part(), Part::Field(Field::Type) | Part::Row(_, Field::Each));
        let mut merged = String::new();
        let mut end = 0;
        for (position, (_, range)) in split[0].iter().enumerate() {
            let column = texts.iter().zip(&split);
            let column: Vec<_> =
                column.map(|(text, words)| &text[words[position].1.clone()]).collect();
            merged += &texts[0][end..range.start];
            end = range.end;
            if let Some(&(series, _)) = self.members.get(column[0]) {
                let number = |word: &&str| {
                    let (_, number) = self.members.get(word).filter(|it| it.0 == series)?;
                    Some(number.to_string())
                };
                let numbers: Vec<_> = column.iter().map(number).collect::<Option<_>>()?;
                let index = self.merge_numbers(&format!("{stem}Other"), numbers);
                merged += &format!("{}[{index}]", self.stems[series]);
            } else if are_equal(&column) {
                merged += column[0];
            } else if can_vary && split.iter().all(|words| words[position].0 == TokenKind::Number) {
                let numbers = column.into_iter().map(String::from).collect();
                merged += &self.merge_numbers(&format!("{stem}Value"), numbers);
            } else {
                return None;
            }
        }
        Some(merged)
    }

    /// An expression that has, for each member, the number given.
    fn merge_numbers(&mut self, name: &str, numbers: Vec<String>) -> String {
        if are_equal(&numbers) {
            return numbers[0].clone();
        }
        if self.numbers.iter().map(u32::to_string).eq(numbers.iter().cloned()) {
            return self.index.clone();
        }
        if !self.lists.contains_key(&numbers) {
            let name = self.new_name(name);
            self.lists.insert(numbers.clone(), name);
        }
        format!("{}[{}]", self.lists[&numbers], self.index)
    }

    /// The changed specification, and the entry of each family.
    pub fn finish(
        self,
        wanted: &[Series],
        families: impl Iterator<Item = Vec<Entry>>,
    ) -> (Spec, Vec<EntryId>) {
        let mut spec = self.spec.clone();
        let mut ids = Vec::new();
        for (series, entries) in wanted.iter().zip(families) {
            for (position, (first, entry)) in series.entries().zip(entries).enumerate() {
                let id = spec.insert(spec.index_of(first).unwrap_or_default(), entry);
                if position == 0 {
                    ids.push(id);
                }
            }
        }
        let doomed: FxHashSet<_> = wanted.iter().flat_map(Series::entries).collect();
        spec.remove(&Vec::from_iter(doomed.iter().copied()));
        for (id, entry) in self.spec.all_entries().filter(|(id, _)| !doomed.contains(id)) {
            for part in entry.parts() {
                let text = entry.text(part);
                if id.at(part).is_code() || part == Part::Field(Field::Subject) {
                    spec.set_text(id.at(part), &self.with_members(id.at(part), text));
                }
            }
        }
        let definition = format!("{}..{}", self.numbers[0], self.numbers[self.numbers.len() - 1]);
        spec.push(Entry::new(&self.index_type, Body::Type { definition, unit: String::new() }));
        for (values, name) in &self.lists {
            let heading = format!("{name}[{}: {}]", self.index, self.index_type);
            let value = format!("[{}]", values.join(", "));
            spec.push(Entry::new(heading, Body::Constant { value }));
        }
        (spec, ids)
    }

    /// With `x[2]` for `x2`.
    fn with_members(&self, place: Place, mut text: String) -> String {
        let mut names = names_at(place, &text);
        names.retain(|(name, _)| name.space == Space::Values);
        let spans: Vec<_> = if place.is_code() {
            names.into_iter().map(|(_, span)| span).collect()
        } else {
            syntax::names(&text).map(|(_, span)| span).collect()
        };
        for span in spans.into_iter().rev() {
            if let Some((series, number)) = self.members.get(span.of(&text)).copied() {
                text.replace_range(span.range(), &format!("{}[{number}]", self.stems[series]));
            }
        }
        text
    }
}

/// Its tokens, with a number and its unit of time as one.
fn words(text: &str) -> Vec<(TokenKind, std::ops::Range<usize>)> {
    let mut words = Vec::<(_, std::ops::Range<usize>)>::new();
    for token in syntax::tokens(text) {
        match (token.kind, words.last_mut()) {
            (TokenKind::Unit(_), Some((_, number))) => number.end = token.span.range().end,
            _ => words.push((token.kind, token.span.range())),
        }
    }
    words
}

/// Whether these values of constants are best written as they are, one after another.
fn is_list_of_numbers(section: Section, values: &[String]) -> bool {
    let is_number = |value: &String| syntax::names(value).next().is_none();
    section == Section::Constants && !are_equal(values) && values.iter().all(is_number)
}

fn are_equal<T: PartialEq>(items: &[T]) -> bool {
    items.iter().all(|item| *item == items[0])
}
