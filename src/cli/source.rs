//! A specification's file, and its findings as they are printed.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use serde_json::{Value, json};

use super::arguments::Overrides;
use super::output::{Failure, Output, Status, indented};
use crate::analysis::accepted::Acceptances;
use crate::analysis::overrides;
use crate::model::{Finding, Kind, Severity};
use crate::sim::Machine;
use crate::spec::file::{self, Opened};
use crate::spec::{Place, Span, counted};

/// Plain output is for people, and nobody reads past this many.
const MOST_PRINTED: usize = 200;
/// The most places that are shown for one finding.
const MOST_PLACES: usize = 8;
/// How many bytes of a long cell are shown before and after the start of the mark.
const EXCERPT_BEFORE: usize = 200;
const EXCERPT_AFTER: usize = 400;

/// An opened specification, which can say where in its file a place is.
pub struct Source {
    path: PathBuf,
    opened: Opened,
    pub machine: Arc<Machine>,
}

impl Source {
    pub fn open(path: &Path, Overrides { set }: &Overrides) -> Result<Source, Failure> {
        let mut opened = file::open(path)?;
        for (name, value) in set {
            overrides::set(&mut opened.spec, name, value).map_err(|cause| {
                Failure::Message(format!("{}: cannot set {name}={value}: {cause}", path.display()))
            })?;
        }
        Ok(Source { path: path.into(), machine: Machine::new(&opened.spec), opened })
    }

    /// Opens a specification that must be able to run.
    pub fn runnable(path: &Path, overrides: &Overrides) -> Result<Source, Failure> {
        let source = Source::open(path, overrides)?;
        if source.machine.can_run() {
            return Ok(source);
        }
        let machine = &source.machine;
        let mut findings = Acceptances::of(&machine.spec).sift(machine.findings.to_vec()).kept;
        findings.retain(|finding| finding.severity != Severity::Note);
        findings.sort_by_key(|finding| finding.severity);
        Err(Failure::Findings(source.report(&findings).into()))
    }

    /// The file as it was read.
    pub fn bytes(&self) -> &[u8] {
        &self.opened.bytes
    }

    pub fn report(&self, findings: &[Finding]) -> Output {
        let count = |severity| findings.iter().filter(|it| it.severity == severity).count();
        let errors = count(Severity::Error);
        let notes = match count(Severity::Note) {
            0 => String::new(),
            notes => format!(", {}", counted(notes, "note")),
        };
        let limit = findings.iter().find(|it| it.stops_running() && it.problem.kind == Kind::Limit);
        let status =
            Status::Well.or(Status::Wrong, errors > 0).or(Status::CouldNotRun, limit.is_some());
        let mut text: String =
            findings.iter().take(MOST_PRINTED).map(|finding| self.text(finding)).collect();
        if findings.len() > MOST_PRINTED {
            let _ = writeln!(
                text,
                "… and {} more; --json gives them all",
                findings.len() - MOST_PRINTED
            );
        }
        let _ = writeln!(
            text,
            "{}: {}, {}{notes}",
            self.path.display(),
            counted(errors, "error"),
            counted(count(Severity::Warning), "warning")
        );
        let json = json!({ "findings": findings.iter().map(|finding| self.json(finding)).collect::<Vec<_>>() });
        let complaint = limit.map(|finding| {
            format!("{}: {}", self.position(finding.place), finding.problem.message)
        });
        Output { complaint, ..Output::new(status, text, json) }
    }

    /// `file:line:column`.
    pub fn position(&self, place: Place) -> String {
        let (line, column) = self.opened.source_map.position(&self.opened.text, place, 0);
        format!("{}:{line}:{column}", self.path.display())
    }

    pub fn json(&self, finding: &Finding) -> Value {
        let (line, column) = self.locate(finding, finding.place);
        let places = finding.places().map(|place| {
            let (line, column) = self.locate(finding, place);
            json!({ "part": place.part().to_string(), "line": line, "column": column })
        });
        json!({
            "kind": finding.problem.kind.name(),
            "severity": finding.severity.name(),
            "subject": finding.subject,
            "members": finding.members,
            "message": finding.problem.message,
            "hint": finding.problem.hint,
            "line": line,
            "column": column,
            "places": places.collect::<Vec<_>>(),
            "example": finding.example,
            "case": finding.case,
            "reachable": finding.reachable,
            "scenario": finding.scenario,
        })
    }

    pub fn text(&self, finding: &Finding) -> String {
        let level = match finding.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let problem = &finding.problem;
        let mut group =
            Group::with_title(level.primary_title(&problem.message).id(problem.kind.name()));
        let excerpts: Vec<_> = finding
            .places()
            .take(MOST_PLACES)
            .map(|place| (place, self.excerpt(finding, place)))
            .collect();
        for (place, (text, marked)) in &excerpts {
            let (line, column) = self.locate(finding, *place);
            group = group
                .element(Origin::path(self.path.to_string_lossy()).line(line).char_column(column));
            if !text.trim().is_empty() {
                let mark = AnnotationKind::Primary.span(marked.clone());
                group = group.element(Snippet::source(text).line_start(line).annotation(mark));
            }
        }
        let reachability = match finding.reachable {
            Some(false) => Some("this happens only in states that cannot be reached".into()),
            None if problem.kind.is_fault() => {
                Some("whether this can be reached is undecided".into())
            }
            _ => None,
        };
        let example =
            finding.example.as_ref().map(|example| format!("for example, when {example}"));
        let scenario = finding
            .scenario
            .as_ref()
            .map(|it| format!("this scenario shows it:\n{}", indented(it).trim_end()));
        let case = finding.case.as_ref().map(|case| format!("the whole case is {case}"));
        let notes = [finding.member_list(), case, example, reachability, scenario]
            .into_iter()
            .flatten()
            .map(|note| Level::NOTE.message(note));
        group =
            group.elements(notes.chain(problem.hint.iter().map(|hint| Level::HELP.message(hint))));
        // An excerpt is a cell's text and not a line of the file, so its position is given apart.
        // The renderer then leaves an empty line where the excerpt's own would go.
        let rendered = Renderer::plain().render(&[group]);
        let lines = rendered.lines().filter(|line| line.trim() != ":::");
        lines.chain([""]).flat_map(|line| [line, "\n"]).collect()
    }

    fn locate(&self, finding: &Finding, place: Place) -> (usize, usize) {
        let span = marked_span(finding, place);
        self.opened.source_map.position(
            &self.opened.text,
            place,
            span.map_or(0, |span| span.range().start),
        )
    }

    /// The text at a place on one line, cut to the part around the mark, and the mark within it.
    fn excerpt(&self, finding: &Finding, place: Place) -> (String, std::ops::Range<usize>) {
        let text = self.opened.spec.text(place).replace(['\n', '\r'], " ");
        let marked = marked_span(finding, place).map_or(0..text.len(), |span| span.range());
        let [start, end] =
            [marked.start.saturating_sub(EXCERPT_BEFORE), marked.start + EXCERPT_AFTER]
                .map(|it| text.floor_char_boundary(it));
        (text[start..end].into(), marked.start.min(end) - start..marked.end.min(end) - start)
    }
}

/// A finding marks a span only at its main place.
fn marked_span(finding: &Finding, place: Place) -> Option<Span> {
    if place == finding.place { finding.problem.span } else { None }
}
