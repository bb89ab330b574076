//! A specification as a workbook, with the sheets and columns of its file format.

use rust_xlsxwriter::{Color, Format, FormatAlign, Workbook, Worksheet, XlsxError};
use rustc_hash::FxHashSet;

use super::{HEADER_SHEET, LENGTH_HEADING, VALUES_LABEL, any_mode};
use crate::spec::{Entry, Field, Part, Place, Section, Spec, Table, TableKind};

/// The width of a column, in characters.
const NARROWEST: usize = 12;
const WIDEST: usize = 48;
const PADDING: usize = 2;
/// A sheet's name has at most 31 UTF-16 units, and these leave room for a number after it.
const LONGEST_ASCII_NAME: usize = 24;
const LONGEST_OTHER_NAME: usize = 14;
/// Excel keeps this name for a sheet of its own.
const RESERVED_NAME: &str = "history";
const HEADING_COLOUR: Color = Color::RGB(0xe8ecf0);

/// A row of a sheet.
struct Line {
    is_heading: bool,
    cells: Vec<String>,
}

impl Line {
    fn plain(cells: Vec<String>) -> Line {
        Line { is_heading: false, cells }
    }

    fn heading(cells: Vec<String>) -> Line {
        Line { is_heading: true, cells }
    }
}

pub fn write(spec: &Spec) -> Result<Vec<u8>, String> {
    let format = spec.format();
    let mut sheets = vec![(HEADER_SHEET.to_string(), header_lines(spec))];
    let panel = spec.has_panel().then_some(Section::Panel);
    for section in Section::dictionaries().chain(panel).filter(|it| it.since_format() <= format) {
        sheets.push((section.title().into(), dictionary_lines(spec, section, format)));
    }
    let mut taken: FxHashSet<_> = sheets.iter().map(|(name, _)| name.to_lowercase()).collect();
    taken.extend([RESERVED_NAME.into(), String::new()]);
    let any_mode = any_mode::spelling(spec);
    for (index, (_, entry)) in spec.entries(Section::Tables).enumerate() {
        let Some(table) = entry.table() else { continue };
        let mut name = sheet_name(entry.bare_name());
        if !taken.insert(name.to_lowercase()) {
            name = format!("{name} {}", index + 1);
        }
        sheets.push((name, table_lines(entry, table, any_mode, format)));
    }
    let mut workbook = Workbook::new();
    for (name, lines) in &sheets {
        let sheet = workbook.add_worksheet();
        sheet.set_name(name).map_err(|cause| format!("sheet {name}: {cause}"))?;
        fill(sheet, lines).map_err(|cause| format!("sheet {name}, {cause}"))?;
    }
    workbook.save_to_buffer().map_err(|cause| cause.to_string())
}

fn sheet_name(table_name: &str) -> String {
    let longest = if table_name.is_ascii() { LONGEST_ASCII_NAME } else { LONGEST_OTHER_NAME };
    table_name.chars().filter(|it| it.is_alphanumeric() || *it == '_').take(longest).collect()
}

fn fill(sheet: &mut Worksheet, lines: &[Line]) -> Result<(), String> {
    // The text format keeps a spreadsheet from making a formula or a date of what is typed later.
    let plain = Format::new().set_num_format("@").set_text_wrap().set_align(FormatAlign::Top);
    let heading = plain.clone().set_bold().set_background_color(HEADING_COLOUR);
    let mut widths = Vec::new();
    for (line, row) in lines.iter().zip(0..) {
        widths.resize(widths.len().max(line.cells.len()), NARROWEST);
        let format = if line.is_heading { &heading } else { &plain };
        for (column, text) in line.cells.iter().enumerate() {
            widths[column] = widths[column].max(text.chars().count() + PADDING).min(WIDEST);
            write_text(sheet, row, column.try_into().unwrap_or(u16::MAX), text, format)
                .map_err(|cause| format!("row {}: {cause}", row + 1))?;
        }
    }
    for (width, column) in widths.into_iter().zip(0..) {
        sheet.set_column_width(column, width as f64).map_err(|cause| cause.to_string())?;
    }
    Ok(())
}

fn write_text<'a>(
    sheet: &'a mut Worksheet,
    row: u32,
    column: u16,
    text: &str,
    format: &Format,
) -> Result<&'a mut Worksheet, XlsxError> {
    // The library takes such a text for its own markup, and would not escape it.
    if text.starts_with("<r>") && text.ends_with("</r>") {
        return sheet.write_rich_string_with_format(row, column, &[(&Format::new(), text)], format);
    }
    sheet.write_string_with_format(row, column, text, format)
}

fn header_lines(spec: &Spec) -> Vec<Line> {
    let line = |label: String, field| Line::plain(vec![label, spec.text(Place::Header(field))]);
    let mut lines = Vec::from(Field::HEADER.map(|field| line(field.title().into(), field)));
    if spec.has_panel() {
        lines.extend(Field::PANEL.map(|field| line(format!("Panel {}", field.key()), field)));
    }
    lines
}

fn dictionary_lines(spec: &Spec, section: Section, format: u32) -> Vec<Line> {
    let mut fields = section.fields().to_vec();
    fields.retain(|field| field.since_format(section) <= format);
    let mut lines = vec![Line::heading(fields.iter().map(|it| it.title().into()).collect())];
    for (_, entry) in spec.entries(section) {
        lines.push(Line::plain(fields.iter().map(|it| entry.lines(Part::Field(*it))).collect()));
    }
    lines
}

fn table_lines(entry: &Entry, table: &Table, any_mode: &str, format: u32) -> Vec<Line> {
    let mut lines = vec![Line::heading(vec![table.kind.title().into(), entry.name.clone()])];
    let is_label = |it: &Field| *it != Field::Name && it.since_format(Section::Tables) <= format;
    for field in table.kind.fields().filter(is_label) {
        lines.push(Line::plain(vec![field.title().into(), entry.lines(Part::Field(field))]));
    }
    lines.push(Line::plain(Vec::new()));

    let width = table.width();
    let mut headings = vec![if table.kind == TableKind::Mode { "Old mode" } else { "Mode" }.into()];
    headings.extend(headings_after_modes(table.kind, width, format));
    let length_column = headings.len();
    let mut body = Vec::new();
    for (index, row) in table.rows.iter().enumerate() {
        let mut cells = vec![entry.lines(Part::Row(index, Field::Modes))];
        if cells[0].trim().is_empty() {
            cells[0] = any_mode.into();
        }
        cells.extend((0..width).map(|column| entry.lines(Part::Cell { row: index, column })));
        cells.extend(
            row_fields(table.kind, format).map(|field| entry.lines(Part::Row(index, field))),
        );
        if row.cells.len() != width {
            cells.push(row.cells.len().to_string());
        }
        body.push(Line::plain(cells));
    }
    if table.kind != TableKind::Mode {
        let mut cells = [&[VALUES_LABEL.into()], &table.values[..]].concat();
        if table.values.last().is_some_and(|value| value.trim().is_empty()) {
            cells.resize(length_column, String::new());
            cells.push(table.values.len().to_string());
        }
        body.push(Line::heading(cells));
    }
    if body.iter().any(|line| line.cells.len() > length_column) {
        headings.push(LENGTH_HEADING.into());
    }
    lines.push(Line::heading(headings));
    lines.extend(body);
    lines
}

/// The headings of a table that is `width` cells wide, from its second column on.
pub(super) fn headings_after_modes(kind: TableKind, width: usize, format: u32) -> Vec<String> {
    let mut headings = match kind {
        TableKind::Mode => vec!["Event".into()],
        _ => (1..=width).map(|column| format!("Cell {column}")).collect::<Vec<_>>(),
    };
    headings.extend(row_fields(kind, format).map(|field| field.title().into()));
    headings
}

/// The fields that follow a row's cells.
fn row_fields(kind: TableKind, format: u32) -> impl Iterator<Item = Field> {
    let new_mode = (kind == TableKind::Mode).then_some(Field::To);
    let fields = new_mode.into_iter().chain([Field::Each]).chain(Field::NOTES);
    fields.filter(move |field| field.since_format(Section::Tables) <= format)
}
