//! `scr export` and `scr import`.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde_json::json;

use super::arguments::{Export, Import};
use super::output::{Failure, Output, Status, progress};
use super::source::Source;
use super::verify::assertions_named;
use crate::exchange::destination::{self, Content};
use crate::exchange::{self, workbook};
use crate::sim::Machine;
use crate::spec::file;

pub fn export(arguments: &Export) -> Result<Output, Failure> {
    let Export { file: path, to: format, only, out, force, effort } = arguments;
    check_not_input(out, path)?;
    check_replaceable(out, Content::Export(*format), *force)?;
    for (option, values) in [("--set", effort.overrides.set.len()), ("--only", only.len())] {
        if !format.needs_meaning() && values > 0 {
            let name = format.name();
            let message =
                format!("{name} shows the file as it is written, so it takes no `{option}`");
            return Err(Failure::Message(message));
        }
    }
    let analyst = effort.analyst();
    let _progress = progress("exporting", 0);
    let source = if format.needs_meaning() {
        Source::runnable(path, &effort.overrides)?
    } else {
        Source::open(path, &effort.overrides)?
    };
    let machine = with_only(&source.machine, only)?;
    let export =
        exchange::export(&machine, source.bytes(), *format, &analyst).map_err(Failure::Message)?;
    file::write_atomically(out, &export.bytes)?;
    let text = export.left_out.iter().map(|name| {
        format!("warning: {} has no way to state `{name}`, so it is left out\n", format.name())
    });
    let json = json!({ "file": out.to_string_lossy(), "left_out": export.left_out });
    Ok(Output::new(Status::Well, text.collect(), json))
}

/// The machine with just the assertions that have these names, or with all if there are no names.
fn with_only(machine: &Arc<Machine>, names: &[String]) -> Result<Arc<Machine>, Failure> {
    if names.is_empty() {
        return Ok(machine.clone());
    }
    let mut wanted = FxHashSet::default();
    for name in names {
        wanted.extend(assertions_named(machine, name)?.into_iter().map(|it| &it.name));
    }
    let kept = machine.assertions.iter().filter(|it| wanted.contains(&it.name));
    Ok(machine.with_assertions(kept.cloned().collect()))
}

pub fn import(arguments: &Import) -> Result<Output, Failure> {
    let Import { workbook: path, into, out, force } = arguments;
    check_not_input(out, path)?;
    let import = workbook::import(path).map_err(Failure::Message)?;
    let mut spec = match into {
        Some(base) => {
            import.check_mergeable().map_err(Failure::Message)?;
            let mut spec = file::open(base)?.spec;
            import.merge_into(&mut spec);
            spec
        }
        None if !import.is_whole && destination::is_occupied(out) && !force => {
            let out = out.display();
            return Err(Failure::Message(format!(
                "{out} exists, and one dictionary or table would replace all of it; \
                 add `--into {out}` to merge, or `--force` to replace it"
            )));
        }
        None => import.spec,
    };
    let is_in_place = into.as_ref().is_some_and(|base| is_same_file(base, out));
    if !is_in_place && destination::is_occupied(out) {
        check_replaceable(out, Content::Spec(&spec), *force)?;
        if let Ok(old) = file::open(out)
            && destination::is_version_of(&old.spec, &spec)
        {
            workbook::inherit_comments(&mut spec, &old.spec);
        }
    }
    file::save(out, &spec)?;
    let text = import.warnings.iter().map(|warning| format!("warning: {warning}\n"));
    let json = json!({ "file": out.to_string_lossy(), "warnings": import.warnings });
    Ok(Output::new(Status::Well, text.collect(), json))
}

/// Not even `--force` lets a command write over what it reads.
pub fn check_not_input(out: &Path, input: &Path) -> Result<(), Failure> {
    if is_same_file(input, out) && !file::is_stream(out) {
        let message = format!("{} is the file being read; choose another to write", out.display());
        return Err(Failure::Message(message));
    }
    Ok(())
}

pub fn check_replaceable(out: &Path, content: Content, force: bool) -> Result<(), Failure> {
    if force {
        return Ok(());
    }
    destination::check(out, content).map_err(|reason| {
        Failure::Message(format!("{reason}; choose another file, or add `--force` to replace it"))
    })
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    matches!((one.canonicalize(), other.canonicalize()), (Ok(one), Ok(other)) if one == other)
}
