//! Other formats: exports, imports and the review document.

mod checkers;
pub mod conform;
pub mod delimited;
pub mod destination;
pub mod generated;
pub mod pictures;
mod recording;
pub mod renaming;
mod report;
pub mod runs;
mod smtlib;
pub mod suite;
pub mod workbook;

use std::sync::Arc;

use crate::analysis::Analyst;
use crate::sim::Machine;
pub use destination::check_destination;
pub use smtlib::certificate;

/// What a specification can be exported as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Promela,
    Smv,
    Aiger,
    Horn,
    Dot,
    Svg,
    Html,
    Xlsx,
}

impl Format {
    pub const ALL: [Format; 8] = [
        Self::Html,
        Self::Xlsx,
        Self::Dot,
        Self::Svg,
        Self::Promela,
        Self::Smv,
        Self::Aiger,
        Self::Horn,
    ];

    pub fn name(self) -> &'static str {
        self.words()[0]
    }

    pub fn extension(self) -> &'static str {
        self.words()[1]
    }

    pub fn title(self) -> &'static str {
        self.words()[2]
    }

    /// Whether it needs a specification that can run. The others take one as it is.
    pub fn needs_meaning(self) -> bool {
        matches!(self, Format::Promela | Format::Smv | Format::Aiger | Format::Horn)
    }

    fn words(self) -> [&'static str; 3] {
        match self {
            Format::Promela => ["promela", "pml", "Promela, for Spin"],
            Format::Smv => ["smv", "smv", "SMV, for NuSMV"],
            Format::Aiger => ["aiger", "aig", "AIGER, for ABC"],
            Format::Horn => ["horn", "smt2", "Horn clauses, for Z3"],
            Format::Dot => ["dot", "dot", "Dependency graph (DOT)"],
            Format::Svg => ["svg", "svg", "Dependency graph (SVG)"],
            Format::Html => ["html", "html", "Review document (HTML)"],
            Format::Xlsx => ["xlsx", "xlsx", "Workbook (XLSX)"],
        }
    }
}

/// The content of an exported file.
pub struct Export {
    pub bytes: Vec<u8>,
    /// The assertions that the format has no way to state.
    pub left_out: Vec<String>,
}

/// `source` is the file's content, whose digest the review document gives. An error says what the
/// format cannot hold.
pub fn export(
    machine: &Arc<Machine>,
    source: &[u8],
    format: Format,
    analyst: &Analyst,
) -> Result<Export, String> {
    if format.needs_meaning()
        && let Some(error) = machine.findings.iter().find(|finding| finding.stops_running())
    {
        return Err(format!("the specification has errors, such as: {}", error.problem.message));
    }
    let bytes = match format {
        Format::Promela => return checkers::promela(machine),
        Format::Smv => return checkers::smv(machine),
        Format::Aiger => return Ok(checkers::aiger(machine, analyst)),
        Format::Horn => return Ok(smtlib::horn(machine)),
        Format::Dot => pictures::dot(machine).into(),
        Format::Svg => {
            pictures::svg(&pictures::dependencies(machine, &pictures::View::default(), None))
                .into_string()
                .into()
        }
        Format::Html => report::html(machine, source, analyst).into(),
        Format::Xlsx => workbook::write(&machine.spec)?,
    };
    Ok(Export { bytes, left_out: Vec::new() })
}
