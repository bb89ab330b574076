//! Tables as delimited text: CSV files and the clipboard.

use crate::sim::scenario::LineError;

/// How many rows at the top of a file are searched for its headings.
pub const OPENING_ROWS: usize = 50;

/// A row of a table of text.
pub struct Record {
    /// Where it starts, from 1.
    pub line: usize,
    pub cells: Vec<String>,
    /// Whether a line end follows it. Only the last row can lack one.
    pub is_terminated: bool,
}

/// Reads rows of any length. Blank lines give no row. A cell that opens with a quote must close
/// with one, since it would otherwise swallow the rows after it.
pub fn records(text: &str, separator: u8) -> impl Iterator<Item = Result<Record, LineError>> {
    let text = text.trim_start_matches('\u{feff}');
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let mut record = csv::StringRecord::new();
    std::iter::from_fn(move || {
        let start = reader.position().clone();
        // Text in memory with rows of any length leaves the reader nothing to fail on.
        if !reader.read_record(&mut record).ok()? {
            return None;
        }
        let consumed = &text[start.byte() as usize..reader.position().byte() as usize];
        let written = consumed.trim_start_matches(['\n', '\r']);
        let line = start.line() as usize + line_ends(&consumed[..consumed.len() - written.len()]);
        if let Some(quote) = stray_quote(written, &record) {
            let message = "a cell opens with a quote and does not end with one; close the quote, \
                           and double each quote within it";
            let line = line + line_ends(&written[..quote]);
            return Some(Err(LineError { line, message: message.into() }));
        }
        let cells = record.iter().map(String::from).collect();
        Some(Ok(Record { line, cells, is_terminated: written.ends_with(['\n', '\r']) }))
    })
}

/// The reader forgives bad quoting, so each quoted cell is compared with how it was `written`.
fn stray_quote(written: &str, record: &csv::StringRecord) -> Option<usize> {
    let mut position = 0;
    for cell in record {
        let rest = written.get(position..)?;
        if rest.starts_with('"') {
            let is_written =
                |text: &str| rest.starts_with(&format!("\"{}\"", text.replace('"', "\"\"")));
            // Spaces after the closing quote are read as part of the cell.
            if !is_written(cell) && !is_written(cell.trim_end_matches(' ')) {
                return Some(position);
            }
            position += cell.matches('"').count() + "\"\"".len();
        }
        position += cell.len() + 1;
    }
    None
}

fn line_ends(text: &str) -> usize {
    text.matches('\n').count()
}

/// Whichever of comma, semicolon and tab gives the opening rows the best `score`, such as the
/// number of headings that are recognised.
pub fn best_separator(text: &str, score: impl Fn(&[Record]) -> usize) -> u8 {
    let score_of = |separator: &u8| {
        let opening: Vec<_> = records(text, *separator).take(OPENING_ROWS).flatten().collect();
        score(&opening)
    };
    [b'\t', b';', b','].into_iter().max_by_key(score_of).unwrap_or(b',')
}

pub fn write<Row: IntoIterator<Item = String>>(
    rows: impl IntoIterator<Item = Row>,
    separator: u8,
) -> Vec<u8> {
    let mut writer =
        csv::WriterBuilder::new().delimiter(separator).flexible(true).from_writer(Vec::new());
    for row in rows {
        writer.write_record(row).expect("memory can be written to");
    }
    writer.into_inner().expect("memory can be written to")
}

/// `text`, marked so that a spreadsheet will not take it for a formula. Some spreadsheets trim a
/// cell first, and some read the full-width signs as the plain ones.
pub fn as_text(text: &str) -> String {
    let is_blank = |it: char| it.is_whitespace() || it.is_control() || it == '\u{feff}';
    let signs = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    if text.starts_with(['\t', '\r']) || text.trim_start_matches(is_blank).starts_with(signs) {
        format!("'{text}")
    } else {
        text.into()
    }
}

/// Whether `cell` is a number whose one `mark` may be a decimal point or may group thousands.
pub fn may_group_thousands(cell: &str, mark: char) -> bool {
    split_number(cell, mark).is_some_and(|(whole, fraction)| {
        fraction.len() == 3 && whole.len() <= 3 && !whole.starts_with('0')
    })
}

/// The digits before and after `mark`, if `cell` is just these and perhaps a sign.
pub fn split_number(cell: &str, mark: char) -> Option<(&str, &str)> {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
    let (whole, fraction) = cell.trim_start_matches(['-', '−', '+']).split_once(mark)?;
    (is_digits(whole) && is_digits(fraction)).then_some((whole, fraction))
}
