//! A sheet that holds a table.

use super::grid::{Cells, Origin};
use super::headings::{Column, field_among, plain, table_column};
use super::sheet::{Columns, Given, Sheet, first};
use super::write::headings_after_modes;
use super::{LENGTH_HEADING, VALUES_LABEL};
use crate::spec::{Body, Entry, Field, Part, Row, Table, TableKind};

/// Reads the table whose kind and name are in row `start`.
pub fn read(sheet: &mut Sheet, kind: TableKind, start: u32) {
    sheet.skip_titles(start);
    let mut opening = sheet.grid.rows[&start].iter().skip(1);
    let name = opening.next().map_or("", |(_, name)| name);
    for (&column, _) in opening {
        sheet.cannot_place(start, column, "a table defines one name");
    }
    let labels: Vec<_> = kind.fields().filter(|field| *field != Field::Name).collect();
    let Some((heading, _)) = sheet.rows(start..).skip(1).find(|(_, it)| is_heading_row(it)) else {
        return sheet.complain(
            start,
            0,
            "this table has no row of headings, such as Mode and Cell 1",
        );
    };
    let mut entry = Entry::new(name, Body::Table(Table::new(kind)));
    let mut given = Given::default();
    for (field, text) in sheet.labelled(start + 1..heading, &labels) {
        entry.set_text(Part::Field(field), text);
        given.fields.push(field);
    }
    let columns = columns(sheet, kind, heading);
    for column in columns.values() {
        if let Some(Column::Field(field)) = column {
            given.row_fields.push(*field);
        }
    }
    let cell_columns = columns.iter().filter(|(_, it)| **it == Some(Column::Cell));
    let cell_columns = cell_columns.map(|(column, _)| *column).collect();
    let mut reader = TableReader { sheet, entry, kind, heading, columns, cell_columns };
    reader.body();
    let entry = reader.entry;
    sheet.add(entry, given, start);
}

fn is_heading_row(cells: &Cells) -> bool {
    let labels = [Field::Description, Field::Requirements, Field::ModeClass];
    let is_label = cells.len() <= 2 && field_among(&labels, first(cells).1).is_some();
    let is_main = |text: &String| {
        matches!(table_column(text), Some(Column::Cell | Column::Field(Field::Modes)))
    };
    !is_label && cells.values().any(is_main)
}

fn columns(sheet: &mut Sheet, kind: TableKind, heading: u32) -> Columns<Column> {
    let is_mode = kind == TableKind::Mode;
    let meaning =
        |text: &str| table_column(text).filter(|it| is_mode || *it != Column::Field(Field::To));
    let mut columns = sheet.headings(heading, meaning, |it| *it == Column::Cell && !is_mode);
    // The papers put one heading, such as `Events`, over all the cells.
    for (&(_, left), &right) in sheet.grid.merged_across.range((heading, 0)..=(heading, u32::MAX)) {
        if !is_mode && columns.get(&left) == Some(&Some(Column::Cell)) {
            let used = sheet.rows(heading..).flat_map(|(_, cells)| cells.range(left..=right));
            columns.extend(used.map(|(column, _)| (*column, Some(Column::Cell))));
        }
    }
    sheet.refuse_merges_across(heading, &columns);
    columns
}

struct TableReader<'s, 'a> {
    sheet: &'s mut Sheet<'a>,
    entry: Entry,
    kind: TableKind,
    /// The row of the headings.
    heading: u32,
    columns: Columns<Column>,
    /// The columns of conditions or events, in order.
    cell_columns: Vec<u32>,
}

impl TableReader<'_, '_> {
    fn body(&mut self) {
        let mut has_values = false;
        let mut without_modes = Vec::new();
        for (row, cells) in self.sheet.rows(self.heading..).skip(1) {
            match self.values_label(cells) {
                Some(label) if has_values => {
                    self.sheet.cannot_place(row, label, "a table has one row of values");
                }
                Some(label) => {
                    self.values(row, cells, label);
                    has_values = true;
                }
                None => {
                    if self.row(row, cells).modes.is_empty() {
                        without_modes.push(row);
                    }
                }
            }
        }
        if !has_values && self.kind != TableKind::Mode {
            let message = format!("this table has no row of values, labelled `{VALUES_LABEL}`");
            self.sheet.complain(self.heading, 0, &message);
        }
        self.report_blank_modes(&without_modes);
    }

    /// The column of `Value =`, or of the table's own name and `=`, if this is the row of values.
    fn values_label(&self, cells: &Cells) -> Option<u32> {
        let is_label = |column: &u32, text: &str| {
            self.kind != TableKind::Mode
                && self.cell_columns.binary_search(column).is_err()
                && text.trim_end().ends_with('=')
                && [VALUES_LABEL, &self.entry.name].map(plain).contains(&plain(text))
        };
        cells.iter().find(|(column, text)| is_label(column, text)).map(|(column, _)| *column)
    }

    fn values(&mut self, row: u32, cells: &Cells, label: u32) {
        for &column in cells.keys().filter(|column| **column != label) {
            if let Ok(position) = self.cell_columns.binary_search(&column) {
                self.sheet.store(&mut self.entry, Part::Value(position), row, column);
            } else if self.columns.get(&column) != Some(&Some(Column::Length)) {
                self.sheet.cannot_place(row, column, "there is one row of values, under the cells");
            }
        }
        let length = self.stated_length(cells).unwrap_or(0);
        pad(&mut self.table().values, length);
    }

    fn row(&mut self, row: u32, cells: &Cells) -> &Row {
        let index = self.table().rows.len();
        self.table().rows.push(Row::default());
        for &column in cells.keys() {
            let part = match (self.cell_columns.binary_search(&column), self.columns.get(&column)) {
                (Ok(position), _) => Part::Cell { row: index, column: position },
                (_, Some(Some(Column::Field(field)))) => Part::Row(index, *field),
                (_, Some(_)) => continue,
                (_, None) => {
                    self.sheet.cannot_place(row, column, "its column has no heading");
                    continue;
                }
            };
            self.sheet.store(&mut self.entry, part, row, column);
        }
        let length = match self.kind {
            TableKind::Mode => 1,
            _ => self.stated_length(cells).unwrap_or(self.cell_columns.len()),
        };
        let row = &mut self.table().rows[index];
        pad(&mut row.cells, length);
        row
    }

    fn stated_length(&self, cells: &Cells) -> Option<usize> {
        let is_length = |column: &u32| self.columns.get(column) == Some(&Some(Column::Length));
        let (_, text) = cells.iter().find(|(column, _)| is_length(column))?;
        Some(text.trim().parse::<usize>().ok()?.min(self.cell_columns.len()))
    }

    /// In a table that goes by modes, a blank may mean "as above" or "in every mode".
    fn report_blank_modes(&mut self, rows: &[u32]) {
        let table = self.table();
        let goes_by_modes = table.kind == TableKind::Mode
            || !table.mode_class.trim().is_empty()
            || rows.len() < table.rows.len();
        if !goes_by_modes || rows.is_empty() {
            return;
        }
        let modes = self.columns.iter().find(|(_, it)| **it == Some(Column::Field(Field::Modes)));
        let Some((&column, _)) = modes else {
            let message = "there is no column of modes, so each row applies in every mode";
            return self.sheet.warn(self.heading, 0, message);
        };
        let is_known = self.blank_means_any();
        for &row in rows {
            if is_known {
                let message = "this row names no mode, so it applies in every mode";
                self.sheet.warn(row, column, message);
            } else {
                let message = "a blank mode is ambiguous: repeat the mode above, or write `any` \
                               for every mode";
                self.sheet.complain(row, column, message);
            }
        }
    }

    /// Version 0.1.0 exported a blank for every mode. Its tables are known by their exact headings,
    /// of which the first, `Modes`, is no longer written.
    fn blank_means_any(&self) -> bool {
        let mut exported = vec![Field::Modes.title().to_string()];
        exported.extend(headings_after_modes(self.kind, self.cell_columns.len(), 1));
        let headings = self.sheet.grid.rows[&self.heading].values();
        self.sheet.grid.origin == Origin::Workbook
            && headings.filter(|text| *text != LENGTH_HEADING).eq(&exported)
    }

    fn table(&mut self) -> &mut Table {
        self.entry.table_mut().expect("the entry was made as a table")
    }
}

fn pad(texts: &mut Vec<String>, length: usize) {
    texts.resize(texts.len().max(length), String::new());
}
