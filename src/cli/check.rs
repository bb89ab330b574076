//! `scr check` and `scr fmt`.

use std::path::Path;

use serde_json::json;

use super::arguments::Effort;
use super::output::{Failure, Output, Status, progress};
use super::source::Source;
use crate::analysis;
use crate::spec::{self, file};

pub fn check(path: &Path, with_notes: bool, effort: &Effort) -> Result<Output, Failure> {
    let (analyst, source, _progress) =
        (effort.analyst(), Source::open(path, &effort.overrides)?, progress("checking", 0));
    let report = match with_notes {
        true => analysis::check::check(&source.machine, &analyst, |_| {}),
        false => analysis::check::check_without_notes(&source.machine, &analyst),
    };
    let mut output = source.report(&report.findings);
    output.json["accepted"] = report.accepted.iter().map(|it| source.json(it)).collect();
    if !report.accepted.is_empty() {
        output.text += &format!("{} accepted\n", spec::counted(report.accepted.len(), "finding"));
    }
    output.status = output.status.or(Status::Undecided, !report.undecided.is_empty());
    output.text += &super::verify::undecided_text(&report.undecided, "");
    super::verify::add_undecided(&mut output.json, &report.undecided);
    Ok(output)
}

pub fn format(path: &Path, only_check: bool) -> Result<Output, Failure> {
    let opened = file::open(path)?;
    let differs = opened.bytes != spec::write(&opened.spec).as_bytes();
    if differs && !only_check {
        file::save(path, &opened.spec)?;
    }
    let verb = if only_check { "would be reformatted" } else { "reformatted" };
    let text = if differs { format!("{}: {verb}\n", path.display()) } else { String::new() };
    Ok(Output::new(
        Status::Well.or(Status::Wrong, differs && only_check),
        text,
        json!({ "changed": differs }),
    ))
}
