//! Workbooks: a sheet for each dictionary and each table.

mod place;
mod read;

use rust_xlsxwriter::{Color, Format, FormatAlign, Workbook};
use rustc_hash::FxHashSet;

pub use read::{Import, import};

use crate::spec::{Entry, Field, Part, Place, Section, Spec, Table, TableKind};

const HEADER_SHEET: &str = "Specification";
const HEADER_FIELDS: [Field; 3] = [Field::Name, Field::Description, Field::TimeUnit];
/// Labels the row of values. It cannot be taken for a mode.
const VALUES_LABEL: &str = "Value =";
/// Heads a column that says how many cells a row has, where its empty cells leave that open.
const LENGTH_HEADING: &str = "Length";

/// A sheet's rows, each with whether it is a heading.
type Rows = Vec<(bool, Vec<String>)>;

pub fn write(spec: &Spec) -> Result<Vec<u8>, String> {
    let header = HEADER_FIELDS
        .iter()
        .map(|field| (false, vec![field.title().into(), spec.text(Place::Header(*field))]));
    let mut sheets: Vec<(String, Rows)> = vec![(HEADER_SHEET.into(), header.collect())];
    for section in Section::dictionaries() {
        let fields = section.fields().iter();
        let entries = spec.entries(section).map(|(_, entry)| {
            (false, fields.clone().map(|it| entry.lines(Part::Field(*it))).collect())
        });
        sheets.push((
            section.title().into(),
            [(true, fields.clone().map(|it| it.title().into()).collect())]
                .into_iter()
                .chain(entries)
                .collect(),
        ));
    }
    let mut taken: FxHashSet<_> = sheets
        .iter()
        .map(|(name, _)| name.to_lowercase())
        .chain(["history".into(), String::new()])
        .collect();
    for (index, (_, entry)) in spec.entries(Section::Tables).enumerate() {
        let name: String = entry
            .name
            .chars()
            .filter(|it| it.is_alphanumeric() || *it == '_')
            .take(14 + 10 * usize::from(entry.name.is_ascii()))
            .collect();
        let name =
            if taken.insert(name.to_lowercase()) { name } else { format!("{name} {}", index + 1) };
        sheets.extend(entry.table().map(|table| (name, table_rows(entry, table))));
    }

    // The text format keeps a spreadsheet from making a formula or a date of what is typed later.
    let plain = Format::new().set_num_format("@").set_text_wrap().set_align(FormatAlign::Top);
    let heading = plain.clone().set_bold().set_background_color(Color::RGB(0xe8ecf0));
    let mut workbook = Workbook::new();
    for (name, rows) in &sheets {
        let sheet = workbook
            .add_worksheet()
            .set_name(name)
            .map_err(|cause| format!("sheet {name}: {cause}"))?;
        let mut widths = Vec::new();
        for (row, (is_heading, cells)) in rows.iter().enumerate() {
            widths.resize(widths.len().max(cells.len()), 12);
            for (column, text) in cells.iter().enumerate() {
                widths[column] = widths[column].max(text.chars().count() + 2).min(48);
                let written = sheet.write_string_with_format(
                    row as u32,
                    column.try_into().unwrap_or(u16::MAX),
                    text,
                    if *is_heading { &heading } else { &plain },
                );
                written.map_err(|cause| format!("sheet {name}, row {}: {cause}", row + 1))?;
            }
        }
        for (column, width) in widths.into_iter().enumerate() {
            sheet
                .set_column_width(column as u16, width as f64)
                .map_err(|cause| cause.to_string())?;
        }
    }
    workbook.save_to_buffer().map_err(|cause| cause.to_string())
}

fn table_rows(entry: &Entry, table: &Table) -> Rows {
    let is_mode = table.kind == TableKind::Mode;
    let mut rows: Rows = vec![(true, vec![table.kind.title().into(), entry.name.clone()])];
    let fields = [Field::ModeClass, Field::Description, Field::Requirements]
        .into_iter()
        .skip(is_mode.into());
    rows.extend(
        fields.map(|field| (false, vec![field.title().into(), entry.lines(Part::Field(field))])),
    );
    rows.push((false, Vec::new()));

    let (width, heading_row) = (table.width(), rows.len());
    let trailing =
        [Field::To, Field::Description, Field::Requirements].into_iter().skip((!is_mode).into());
    let cells =
        (1..=width).map(|column| if is_mode { "Event".into() } else { format!("Cell {column}") });
    let headings = [Field::Modes.title().into()]
        .into_iter()
        .chain(cells)
        .chain(trailing.clone().map(|field| field.title().into()));
    rows.push((true, headings.collect()));
    let length_column = rows[heading_row].1.len();
    for (row, source) in table.rows.iter().enumerate() {
        let cells = (0..width).map(|column| Part::Cell { row, column });
        let parts = [Part::Row(row, Field::Modes)]
            .into_iter()
            .chain(cells)
            .chain(trailing.clone().map(|field| Part::Row(row, field)));
        let mut texts: Vec<_> = parts.map(|part| entry.lines(part)).collect();
        let needs_length =
            source.cells.len() != width || texts.iter().all(|it| it.trim().is_empty());
        texts.extend(needs_length.then(|| source.cells.len().to_string()));
        rows.push((false, texts));
    }
    if !is_mode {
        let mut texts = [&[VALUES_LABEL.into()], &table.values[..]].concat();
        if table.values.last().is_some_and(|value| value.trim().is_empty()) {
            texts.resize(length_column, String::new());
            texts.push(table.values.len().to_string());
        }
        rows.push((true, texts));
    }
    if rows[heading_row..].iter().any(|(_, texts)| texts.len() > length_column) {
        rows[heading_row].1.push(LENGTH_HEADING.into());
    }
    rows
}
