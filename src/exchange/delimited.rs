//! Tables as delimited text: CSV files and the clipboard.

/// A row of a table of text, with its line in the source.
pub struct Record {
    pub line: usize,
    pub cells: Vec<String>,
}

/// Reads rows of any length. Blank lines give no row.
pub fn read(text: &str, separator: u8) -> Vec<Record> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    // Text in memory with rows of any length leaves the reader nothing to fail on.
    let records = reader.records().flatten().map(|record| {
        let position =
            record.position().map_or((1, 0), |it| (it.line() as usize, it.byte() as usize));
        let skipped = text[position.1..]
            .bytes()
            .take_while(|byte| matches!(byte, b'\n' | b'\r'))
            .filter(|it| *it == b'\n')
            .count();
        Record { line: position.0 + skipped, cells: record.iter().map(String::from).collect() }
    });
    records.collect()
}

/// Reads with whichever of comma, semicolon and tab gives the best `score`, such as the number of
/// headings that are recognised.
pub fn read_best(text: &str, score: impl Fn(&[Record]) -> usize) -> (Vec<Record>, u8) {
    let opening = &text[..text.floor_char_boundary(1 << 20)];
    let separator =
        [b'\t', b';', b','].into_iter().max_by_key(|it| score(&read(opening, *it))).unwrap_or(b',');
    (read(text, separator), separator)
}

pub fn write<Row: IntoIterator<Item = String>>(
    rows: impl IntoIterator<Item = Row>,
    separator: u8,
) -> Vec<u8> {
    let mut writer =
        csv::WriterBuilder::new().delimiter(separator).flexible(true).from_writer(Vec::new());
    rows.into_iter().for_each(|row| writer.write_record(row).expect("memory can be written to"));
    writer.into_inner().expect("memory can be written to")
}

/// `text`, marked so that a spreadsheet will not take it for a formula.
pub fn as_text(text: &str) -> String {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) {
        format!("'{text}")
    } else {
        text.into()
    }
}
