//! `scr bounds`.

use std::path::Path;

use serde_json::json;

use super::arguments::Effort;
use super::output::{Failure, Output, Status, indented, progress};
use super::source::Source;
use super::verify::{add_undecided, undecided_text};
use crate::analysis::bounds::{self, Extreme};

pub fn bounds(path: &Path, expression: &str, effort: &Effort) -> Result<Output, Failure> {
    let analyst = effort.analyst();
    let source = Source::runnable(path, &effort.overrides)?;
    let _progress = progress("searching", 0);
    let extremes = bounds::extremes(&source.machine, expression, &analyst)
        .map_err(|refusal| Failure::Message(format!("cannot bound `{expression}`: {refusal}")))?;
    let mut text = String::new();
    for (name, end) in [("least", &extremes.least), ("most", &extremes.most)] {
        text +=
            &format!("{name:<5}  {}\n{}", extremes.describe(end), indented(&end.run.to_string()));
    }
    text += &undecided_text(&extremes.undecided, "");
    let value = |end: &Extreme| end.reached.map(|value| extremes.spell(value));
    let mut json = json!({
        "least": value(&extremes.least),
        "most": value(&extremes.most),
        "scenario": extremes.most.run.to_string(),
        "least_scenario": extremes.least.run.to_string(),
    });
    add_undecided(&mut json, &extremes.undecided);
    Ok(Output::new(Status::Well.or(Status::Undecided, !extremes.undecided.is_empty()), text, json))
}
