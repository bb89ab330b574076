//! `scr export` and `scr import`.

use std::path::Path;

use serde_json::json;

use super::arguments::Effort;
use super::output::{Failure, Output, Status, progress};
use super::source::Source;
use crate::exchange::{self, Format, workbook};
use crate::spec::file;

pub fn export(path: &Path, format: Format, out: &Path, effort: &Effort) -> Result<Output, Failure> {
    refuse_overwriting(path, out)?;
    exchange::check_destination(out).map_err(Failure::Message)?;
    let (analyst, _progress) = (effort.analyst(), progress("exporting", 0));
    let source = if format.needs_meaning() { Source::runnable(path)? } else { Source::open(path)? };
    let export = exchange::export(&source.machine, &file::read_bytes(path)?, format, &analyst)
        .map_err(Failure::Message)?;
    file::write_atomically(out, &export.bytes)?;
    let text = export.left_out.iter().map(|name| {
        format!("warning: {} has no way to state `{name}`, so it is left out\n", format.name())
    });
    Ok(Output::new(
        Status::Well,
        text.collect(),
        json!({ "file": out.to_string_lossy(), "left_out": export.left_out }),
    ))
}

pub fn import(path: &Path, into: Option<&Path>, out: &Path) -> Result<Output, Failure> {
    refuse_overwriting(path, out)?;
    let import = workbook::import(path).map_err(Failure::Message)?;
    let spec = match into {
        Some(base) => {
            let mut spec = file::open(base)?.spec;
            import.merge_into(&mut spec);
            spec
        }
        None if !import.is_whole && out.exists() => {
            let out = out.display();
            return Err(Failure::Message(format!(
                "{out} exists, and one dictionary or table would replace all of it; add `--into {out}` to merge"
            )));
        }
        None => import.spec,
    };
    file::save(out, &spec)?;
    Ok(Output::new(Status::Well, String::new(), json!({ "file": out.to_string_lossy() })))
}

pub fn refuse_overwriting(input: &Path, out: &Path) -> Result<(), Failure> {
    match input.canonicalize().is_ok_and(|input| out.canonicalize().is_ok_and(|out| out == input)) {
        true => Err(Failure::Message(format!(
            "{} is the file being read; choose another to write",
            out.display()
        ))),
        false => Ok(()),
    }
}
