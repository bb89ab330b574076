//! What a command may write over: an earlier result of its own kind, and nothing else.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use rustc_hash::FxHashSet;

use super::{Format, recording, runs, workbook};
use crate::spec::{Spec, file};

/// Every kind of export shows what it is within this many bytes.
const OPENING_BYTES: u64 = 1 << 16;

/// What is about to be written.
#[derive(Clone, Copy)]
pub enum Content<'a> {
    Export(Format),
    /// A run, as a table.
    Run,
    Spec(&'a Spec),
}

/// An error says why the file at `path` must stay. Files are judged by what is in them, since
/// any of them can have any name.
pub fn check(path: &Path, content: Content) -> Result<(), String> {
    if !is_occupied(path) {
        return Ok(());
    }
    let opening = opening(path);
    let has_start = |start: &str| opening.starts_with(start);
    let is_stamped = opening.contains(" by SCR Workbench");
    let is_replaceable = match content {
        Content::Export(Format::Promela) => has_start("/*") && is_stamped,
        Content::Export(Format::Smv) => has_start("--") && is_stamped,
        Content::Export(Format::Horn) => {
            has_start(";") && opening.contains("(set-logic HORN)") && is_stamped
        }
        Content::Export(Format::Html) => has_start("<!DOCTYPE html>") && is_stamped,
        Content::Export(Format::Aiger) => has_start("aig "),
        Content::Export(Format::Dot) => has_start("digraph "),
        Content::Export(Format::Svg) => has_start("<svg "),
        Content::Export(Format::Xlsx) => workbook::is_export(path),
        Content::Run => has_start(recording::STEP_HEADING),
        Content::Spec(new) => file::open(path).is_ok_and(|old| is_version_of(&old.spec, new)),
    };
    if is_replaceable {
        return Ok(());
    }
    let what = match content {
        Content::Spec(_) if file::open(path).is_ok() => "is another specification".into(),
        _ if file::open(path).is_ok() => "is a specification".into(),
        Content::Spec(_) => "is not a specification that can be read".into(),
        Content::Export(format) => format!("is not an earlier export to {}", format.name()),
        Content::Run => "is not a run that `simulate --csv` wrote".into(),
    };
    Err(format!("{} {what}", path.display()))
}

/// For the window, where the file dialog has already asked about replacing a file. Writing
/// anything else over a specification is still a slip.
pub fn check_destination(path: &Path) -> Result<(), String> {
    if runs::has_extension(path, "ron") && path.exists() {
        return Err(format!("{} is a specification; choose another file to write", path.display()));
    }
    Ok(())
}

/// Whether writing to `path` would destroy something.
pub fn is_occupied(path: &Path) -> bool {
    !file::is_stream(path) && path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0)
}

/// Whether `new` has the name of `old`, and at least half of its entries.
pub fn is_version_of(old: &Spec, new: &Spec) -> bool {
    fn names(spec: &Spec) -> FxHashSet<&str> {
        spec.all_entries().map(|(_, entry)| entry.name.trim()).collect()
    }
    let before = names(old);
    let kept = before.intersection(&names(new)).count();
    old.header().name.trim() == new.header().name.trim() && 2 * kept >= before.len()
}

/// Empty if the file cannot be read, which leaves it of no known kind.
fn opening(path: &Path) -> String {
    let mut bytes = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(OPENING_BYTES).read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into()
}
