//! Finds the dictionary or table in a grid, as people leave it, and reports what it cannot place.

use std::collections::BTreeMap;

use super::{HEADER_FIELDS, LENGTH_HEADING, VALUES_LABEL};
use crate::spec::{Body, Entry, Field, Part, Place, Section, Spec, Table, TableKind};

type Cells = BTreeMap<u32, String>;

/// The cells that have something in them, by row and column.
#[derive(Default)]
pub struct Grid {
    pub name: String,
    pub rows: BTreeMap<u32, Cells>,
}

impl Grid {
    pub fn set(&mut self, row: u32, column: u32, text: String) {
        if !text.trim().is_empty() {
            self.rows.entry(row).or_default().insert(column, text);
        }
    }

    pub fn at(&self, row: u32, column: u32) -> String {
        format!(
            "sheet {}, cell {}{}",
            self.name,
            rust_xlsxwriter::column_number_to_name(column.min(16_383) as u16),
            row + 1
        )
    }
}

/// Headings match whatever their letter case, spacing and punctuation.
fn plain(text: &str) -> String {
    text.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn field_among(fields: &[Field], text: &str) -> Option<Field> {
    fields
        .iter()
        .copied()
        .find(|field| [field.title(), field.key()].map(plain).contains(&plain(text)))
}

pub fn is_heading(text: &str) -> bool {
    table_column(text).is_some()
        || Section::ALL.iter().any(|section| field_among(section.fields(), text).is_some())
}

pub fn read(grid: &Grid, spec: &mut Spec, problems: &mut Vec<String>) {
    let mut sheet = Sheet { grid, problems };
    let Some((&first_row, first_cells)) = grid.rows.first_key_value() else { return };
    let labels = || {
        grid.rows
            .iter()
            .take(20)
            .filter_map(|(row, cells)| Some((*row, cells.values().next()?, cells.len())))
    };
    let kind_of =
        |label: &str| TableKind::ALL.into_iter().find(|kind| plain(kind.title()) == plain(label));
    let is_named_as_header = plain(&grid.name) == plain(super::HEADER_SHEET);
    let is_header_sheet = is_named_as_header
        || labels().any(|(_, label, _)| field_among(&[Field::TimeUnit], label).is_some());
    match sheet.dictionary_heading() {
        Some((section, row))
            if labels().all(|(at, label, _)| at > row || kind_of(label).is_none())
                && !is_named_as_header =>
        {
            sheet.dictionary(section, row, spec)
        }
        _ => match labels()
            .filter_map(|(row, label, count)| Some((count < 2, row, kind_of(label)?)))
            .min_by_key(|it| (it.0, it.1))
        {
            Some((_, row, kind)) => sheet.table(kind, row, spec),
            None if is_header_sheet => sheet.header(spec),
            None => {
                let message = "this sheet is neither a dictionary, with headings such as Name, nor a table, which starts with its kind and name";
                sheet.complain(first_row, first_cells.keys().next().copied().unwrap_or(0), message);
            }
        },
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Column {
    Field(Field),
    Cell,
    Length,
}

fn table_column(heading: &str) -> Option<Column> {
    match plain(heading).trim_end_matches(|it: char| it.is_ascii_digit()) {
        "cell" | "event" | "condition" => Some(Column::Cell),
        "mode" | "from" | "oldmode" => Some(Column::Field(Field::Modes)),
        other if other == plain(LENGTH_HEADING) => Some(Column::Length),
        _ => field_among(
            &[Field::Modes, Field::To, Field::Description, Field::Requirements],
            heading,
        )
        .map(Column::Field),
    }
}

struct Sheet<'a> {
    grid: &'a Grid,
    problems: &'a mut Vec<String>,
}

impl Sheet<'_> {
    fn complain(&mut self, row: u32, column: u32, message: &str) {
        self.problems.push(format!("{}: {message}", self.grid.at(row, column)));
    }

    fn cannot_place(&mut self, row: u32, column: u32, text: &str, why: &str) {
        self.complain(
            row,
            column,
            &format!("cannot place `{}`: {why}", text.trim().chars().take(60).collect::<String>()),
        );
    }

    /// A dictionary is known by its sheet's name or else by its headings.
    fn dictionary_heading(&self) -> Option<(Section, u32)> {
        let rows = self
            .grid
            .rows
            .iter()
            .take(20)
            .filter(|(_, cells)| cells.values().any(|text| plain(text) == "name"));
        let fits = rows.flat_map(|(row, cells)| {
            Section::dictionaries().map(move |section| {
                let known = cells
                    .values()
                    .filter(|text| field_among(section.fields(), text).is_some())
                    .count();
                let is_named = plain(&self.grid.name).contains(&plain(section.noun()));
                (known.min(2), is_named, known, std::cmp::Reverse(*row), section)
            })
        });
        let mut fits: Vec<_> =
            fits.filter(|(enough, is_named, ..)| *enough == 2 || *is_named).collect();
        fits.sort_by_key(|&(enough, is_named, known, row, _)| (enough, known, is_named, row));
        let (.., known, row, section) = fits.pop()?;
        // Assumptions and assertions have the same headings, and must never be mixed up.
        let is_tied = fits.last().is_some_and(|it| {
            (it.2, it.3) == (known, row) && !plain(&self.grid.name).contains(&plain(section.noun()))
        });
        (!is_tied).then_some((section, row.0))
    }

    /// Above the headings, a row with one cell is a title. Anything more is data with no place.
    fn titles(&mut self, rows: impl Iterator<Item = (u32, Cells)>) {
        for (row, cells) in rows.filter(|(_, cells)| cells.len() > 1) {
            cells.iter().take(1).for_each(|(column, text)| {
                self.cannot_place(row, *column, text, "this row stands above the headings")
            });
        }
    }

    fn rows(&self, range: impl std::ops::RangeBounds<u32>) -> std::vec::IntoIter<(u32, Cells)> {
        self.grid
            .rows
            .range(range)
            .map(|(row, cells)| (*row, cells.clone()))
            .collect::<Vec<_>>()
            .into_iter()
    }

    fn headings<T: PartialEq>(
        &mut self,
        row: u32,
        meaning: impl Fn(&str) -> Option<T>,
        may_repeat: impl Fn(&T) -> bool,
    ) -> BTreeMap<u32, Option<T>> {
        let mut columns = BTreeMap::new();
        for (&column, text) in &self.grid.rows[&row] {
            let meaning = meaning(text);
            match &meaning {
                None => self.cannot_place(row, column, text, "no column has this heading"),
                Some(it) if !may_repeat(it) && columns.values().any(|other| *other == meaning) => {
                    self.cannot_place(row, column, text, "this heading is there twice")
                }
                Some(_) => {}
            }
            columns.insert(column, meaning);
        }
        columns
    }

    fn dictionary(&mut self, section: Section, heading: u32, spec: &mut Spec) {
        self.titles(self.rows(..heading));
        let columns = self.headings(heading, |text| field_among(section.fields(), text), |_| false);
        for (row, cells) in self.rows(heading + 1..) {
            let (mut entry, mut has_kind) = (Entry::blank(section), section != Section::Variables);
            for (&column, text) in &cells {
                match columns.get(&column) {
                    None => self.cannot_place(row, column, text, "its column has no heading"),
                    Some(None) => {}
                    Some(Some(field)) => {
                        Entry::refusal(section, Part::Field(*field), text)
                            .iter()
                            .for_each(|why| self.complain(row, column, why));
                        entry.set_text(Part::Field(*field), text);
                        has_kind |= *field == Field::Kind;
                    }
                }
            }
            if !has_kind {
                self.complain(
                    row,
                    cells.keys().next().copied().unwrap_or(0),
                    "this variable has no kind: give Monitored, Term or Controlled",
                );
            }
            spec.push(entry);
        }
    }

    /// Rows of a label and its text. A row with one cell that is no label is a title.
    fn labelled(
        &mut self,
        rows: impl Iterator<Item = (u32, Cells)>,
        fields: &[Field],
        mut store: impl FnMut(Field, &str),
    ) {
        for (row, cells) in rows {
            let cells: Vec<_> = cells.iter().collect();
            match (field_among(fields, cells[0].1), &cells[1..]) {
                (_, []) => {}
                (Some(field), [(_, text)]) => store(field, text),
                (Some(_), [_, (column, text), ..]) => {
                    self.cannot_place(row, **column, text, "a label takes one cell")
                }
                (None, _) => {
                    self.cannot_place(row, *cells[0].0, cells[0].1, "no field has this label")
                }
            }
        }
    }

    fn header(&mut self, spec: &mut Spec) {
        self.labelled(self.rows(..), &HEADER_FIELDS, |field, text| {
            spec.set_text(Place::Header(field), text)
        });
    }

    fn table(&mut self, kind: TableKind, first: u32, spec: &mut Spec) {
        self.titles(self.rows(..first));
        let mut opening = self.grid.rows[&first].iter().skip(1);
        let mut entry =
            Entry::new(opening.next().map_or("", |(_, name)| name), Body::Table(Table::new(kind)));
        opening.for_each(|(column, text)| {
            self.cannot_place(first, *column, text, "a table defines one name")
        });
        let fields = [Field::Description, Field::Requirements, Field::ModeClass];
        let is_heading_row = |cells: &Cells| {
            let is_label =
                cells.values().next().is_some_and(|it| field_among(&fields, it).is_some())
                    && cells.len() <= 2;
            !is_label
                && cells.values().any(|text| {
                    matches!(table_column(text), Some(Column::Cell | Column::Field(Field::Modes)))
                })
        };
        let Some((heading, _)) = self.rows(first + 1..).find(|(_, cells)| is_heading_row(cells))
        else {
            return self.complain(
                first,
                0,
                "this table has no row of headings, such as Modes and Cell 1",
            );
        };
        self.labelled(
            self.rows(first + 1..heading),
            &fields[..if kind == TableKind::Mode { 2 } else { 3 }],
            |field, text| entry.set_text(Part::Field(field), text),
        );
        let meaning = |text: &str| {
            table_column(text)
                .filter(|it| kind == TableKind::Mode || *it != Column::Field(Field::To))
        };
        let columns = self.headings(heading, meaning, |column| {
            *column == Column::Cell && kind != TableKind::Mode
        });
        let cell_columns: Vec<_> = columns
            .iter()
            .filter(|(_, it)| **it == Some(Column::Cell))
            .map(|(column, _)| *column)
            .collect();
        let mut has_values = kind == TableKind::Mode;
        for (row, cells) in self.rows(heading + 1..) {
            let is_label = |column: u32, text: &str| {
                !cell_columns.contains(&column)
                    && text.contains('=')
                    && plain(text) == plain(VALUES_LABEL)
            };
            let is_values = kind != TableKind::Mode
                && cells.iter().any(|(column, text)| is_label(*column, text));
            let table = entry.table_mut().expect("made as a table");
            let index = table.rows.len();
            let mut length = if is_values {
                0
            } else {
                cell_columns.len().max((kind == TableKind::Mode).into())
            };
            table.rows.extend((!is_values).then(Default::default));
            for (&column, text) in
                cells.iter().filter(|(column, text)| !(is_values && is_label(**column, text)))
            {
                match (columns.get(&column), cell_columns.binary_search(&column)) {
                    (_, Ok(position)) if is_values && !has_values => {
                        entry.set_text(Part::Value(position), text)
                    }
                    (Some(Some(Column::Length)), _) => {
                        length = text.trim().parse().unwrap_or(length).min(cell_columns.len())
                    }
                    _ if is_values => self.cannot_place(
                        row,
                        column,
                        text,
                        "there is one row of values, under the cells",
                    ),
                    (_, Ok(position)) => {
                        entry.set_text(Part::Cell { row: index, column: position }, text)
                    }
                    (Some(Some(Column::Field(field))), _) => {
                        entry.set_text(Part::Row(index, *field), text)
                    }
                    (Some(_), _) => {}
                    (None, _) => self.cannot_place(row, column, text, "its column has no heading"),
                }
            }
            has_values |= is_values;
            let table = entry.table_mut().expect("made as a table");
            let line = table.rows.get_mut(index).map_or(&mut table.values, |row| &mut row.cells);
            line.resize(line.len().max(length), String::new());
        }
        if !has_values {
            self.complain(
                heading,
                0,
                &format!("this table has no row of values, labelled `{VALUES_LABEL}`"),
            );
        }
        spec.push(entry);
    }
}
