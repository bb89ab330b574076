//! Reads the clipboard's text as rows of cells.
//!
//! A spreadsheet quotes a cell that has a line end in it, but a word processor quotes nothing, and
//! its cells may start with a quotation mark. A CSV reader would take all the rows after such a
//! mark for one cell, so here a mark opens a quoted cell only if what follows looks like one.

/// An empty line is a row with one empty cell.
pub fn read(text: &str) -> Vec<Vec<String>> {
    let text = text.replace("\r\n", "\n");
    let mut rest = text.as_str();
    let mut rows = Vec::new();
    let mut row = Vec::new();
    loop {
        let (cell, after) = quoted_cell(rest).unwrap_or_else(|| plain_cell(rest));
        row.push(cell);
        if let Some(next) = after.strip_prefix('\t') {
            rest = next;
            continue;
        }
        rows.push(std::mem::take(&mut row));
        rest = after.strip_prefix('\n').unwrap_or(after);
        if rest.is_empty() {
            return rows;
        }
    }
}

fn plain_cell(text: &str) -> (String, &str) {
    let (cell, rest) = text.split_at(text.find(['\t', '\n']).unwrap_or(text.len()));
    (cell.into(), rest)
}

fn quoted_cell(text: &str) -> Option<(String, &str)> {
    let mut rest = text.strip_prefix('"')?;
    let mut cell = String::new();
    loop {
        let (piece, after) = rest.split_once('"')?;
        cell += piece;
        rest = after;
        let Some(after_doubled) = rest.strip_prefix('"') else { break };
        cell.push('"');
        rest = after_doubled;
    }
    let ends_the_cell = rest.is_empty() || rest.starts_with(['\t', '\n']);
    // The closing mark then belongs to another row, such as an inch sign there.
    let spans_rows =
        cell.contains('\n') && cell.lines().skip(1).any(|line| line.trim().contains('\t'));
    (ends_the_cell && !spans_rows).then_some((cell, rest))
}
