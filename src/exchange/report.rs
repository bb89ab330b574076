//! The review document: one page with everything that a reviewer or certifier needs.

use std::collections::BTreeMap;
use std::sync::Arc;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use rustc_hash::{FxHashMap, FxHashSet};
use sha2::{Digest, Sha256};

use super::pictures::{self, View, role_css};
use crate::analysis::verify::{self, Verification};
use crate::analysis::{Analyst, check};
use crate::model::references::names_at;
use crate::model::{Model, Role};
use crate::sim::Machine;
use crate::sim::scenario::abridged;
use crate::spec::{
    Body, Entry, EntryId, Field, Part, Place, Section, StatementKind, Table, TableKind,
};

const STYLE: &str = include_str!("../../assets/report.css");
/// The middle of a longer scenario is left out.
const MOST_SCENARIO_LINES: usize = 60;
const MOST_LINES_IN_ONE_COLUMN: usize = 12;

pub fn html(machine: &Arc<Machine>, source: &[u8], analyst: &Analyst) -> String {
    let report = check::check(machine, &analyst.share(2), |_| {});
    let verification = machine
        .can_run()
        .then(|| verify::verify(machine, &verify::Request::default(), analyst, |_| {}));
    let page = Page(machine);
    let header = machine.spec.header();
    let title = if header.name.trim().is_empty() { "Specification" } else { &header.name };
    let digest: String = Sha256::digest(source).iter().map(|byte| format!("{byte:02x}")).collect();
    let mut chapters = vec![
        ("verdicts", "Verdicts", page.verdicts(verification.as_ref())),
        ("findings", "Findings", page.findings(&report)),
    ];
    // What was accepted follows the findings, and the requirements come last, with their traces.
    let mut dictionaries: Vec<_> = Section::dictionaries().collect();
    dictionaries.retain(|it| *it != Section::Requirements && machine.spec.count(*it) > 0);
    dictionaries.sort_by_key(|section| *section != Section::Accepted);
    for section in dictionaries {
        chapters.push((section.key(), section.title(), page.dictionary(section)));
    }
    chapters.extend([
        ("tables", "Tables", page.tables()),
        ("graph", "Dependency graph", page.graph()),
        ("requirements", "Requirements", page.requirements()),
    ]);
    let colours: String = Role::DECLARED
        .iter()
        .map(|role| format!(".{role:?}{{color:{}}}", role_css(*role)))
        .collect();
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (title) }
                style { (PreEscaped(STYLE)) (PreEscaped(colours)) }
            }
            body {
                h1 { (title) }
                p.prose { (header.description) }
                @if machine.is_timed() { p { "Time is counted in " (header.time_unit) "." } }
                p.quiet { "Made by SCR Workbench " (env!("CARGO_PKG_VERSION")) " from a file with the SHA-256 digest " code { (digest) } "." }
                nav { h2 { "Contents" } ol { @for (key, title, _) in &chapters { li { a href={ "#" (key) } { (title) } } } } }
                @for (key, title, body) in &chapters { section id=(key) { h2 { (title) } (body) } }
            }
        }
    };
    page.into_string()
}

struct Page<'a>(&'a Model);

impl Page<'_> {
    fn anchor(&self, id: EntryId) -> String {
        format!("{}-{}", id.section.key(), self.0.spec.index_of(id).unwrap_or(0) + 1)
    }

    fn link(&self, place: Place) -> Markup {
        let Some(id) = place.entry() else { return html! { "the specification" } };
        let is_whole = matches!(place.part(), Part::Field(_));
        let name = match self.0.spec.entry(id) {
            Some(entry) if !id.section.has_names() => entry.identity().into(),
            _ => self.0.spec.text(id.name()),
        };
        let text = html! { (id.section.noun()) " " (name) @if !is_whole { ", " (place.part()) } };
        // The document does not show the front panel, so there is nothing to lead to.
        if id.section == Section::Panel {
            return text;
        }
        html! { a href={ "#" (self.anchor(id)) } { (text) } }
    }

    /// The text at a place, with each name linked to its definition.
    fn code(&self, place: Place) -> Markup {
        let text = self.0.spec.text(place);
        let mut end = 0;
        if !place.is_code() {
            return html! { span.prose { (text) } };
        }
        html! { code {
            @for (name, span) in names_at(place, &text) {
                (text[std::mem::replace(&mut end, span.range().end)..span.range().start])
                @let role = self.0.variable(&name.text).map(|id| format!("{:?}", self.0[id].role));
                @match self.0.definition_of(&name).and_then(Place::entry) {
                    Some(target) => a class=[role] href={ "#" (self.anchor(target)) } { (name.text) },
                    None => (name.text),
                }
            }
            (text[end..])
        } }
    }

    fn dictionary(&self, section: Section) -> Markup {
        let fields = self.used_fields(section);
        html! { table {
            thead { tr { @for field in &fields { th { (field.title()) } } } }
            @for (id, _) in self.0.spec.entries(section) { tr id=(self.anchor(id)) { @for field in &fields { td { (self.code(id.field(*field))) } } } }
        } }
    }

    /// A column of nothing but `Invariant` or `true` takes room from the formulas.
    fn used_fields(&self, section: Section) -> Vec<Field> {
        let is_used = |field: &Field| {
            *field == Field::Name
                || self.0.spec.entries(section).any(|(_, it)| it.is_given(Part::Field(*field)))
        };
        section.fields().iter().copied().filter(is_used).collect()
    }

    fn tables(&self) -> Markup {
        let mut declarations = FxHashMap::default();
        for section in [Section::ModeClasses, Section::Variables] {
            for (id, entry) in self.0.spec.entries(section) {
                declarations.entry(entry.bare_name()).or_insert(id);
            }
        }
        let tables = self
            .0
            .spec
            .entries(Section::Tables)
            .filter_map(|(id, entry)| Some((id, entry, entry.table()?)));
        html! { @for (id, entry, table) in tables { (self.table(id, entry, table, declarations.get(entry.bare_name()).copied())) } }
    }

    /// `declaration` is the entry of the variable or mode class that it defines.
    fn table(
        &self,
        id: EntryId,
        entry: &Entry,
        table: &Table,
        declaration: Option<EntryId>,
    ) -> Markup {
        let is_mode = table.kind == TableKind::Mode;
        let variable = self.0.variable(&entry.name);
        let has_modes = is_mode || table.rows.iter().any(|row| !row.modes.is_empty());
        let is_used = |field: &Field| {
            (0..table.rows.len()).any(|row| !entry.text(Part::Row(row, *field)).is_empty())
        };
        let notes: Vec<_> = Field::NOTES.into_iter().filter(is_used).collect();
        let has_each = is_used(&Field::Each);
        let section = declaration.map(|it| self.0.spec.text(it.field(Field::Section)));
        html! { article id=(self.anchor(id)) {
            h3 { (table.kind.title()) " for " a href=[declaration.map(|it| format!("#{}", self.anchor(it)))] { (entry.name) } }
            @if !entry.notes.description.is_empty() { p.prose { (entry.notes.description) } }
            @if !entry.notes.requirements.is_empty() { p.quiet { "Requirements: " (self.code(id.field(Field::Requirements))) } }
            @if let Some(section) = section.filter(|it| !it.is_empty()) { p.quiet { "Section: " (section) } }
            @if table.ordered { p { b { "Ordered: " } "the first cell that holds, by row and then column, gives the value." } }
            table.scr {
                thead { tr {
                    th { "#" }
                    @if has_each { th { "For each" } }
                    th { @if is_mode { "Old mode" } @else if has_modes { (self.code(id.field(Field::ModeClass))) } @else { "Mode" } }
                    th colspan=(table.width().max(1)) { (match table.kind { TableKind::Condition => "Conditions", _ => "Events" }) }
                    @if is_mode { th { "New mode" } }
                    @for field in &notes { th { (field.title()) } }
                } }
                @for row in 0..table.rows.len() { tr {
                    td.quiet { (row + 1) }
                    @if has_each { td { (self.code(id.at(Part::Row(row, Field::Each)))) } }
                    td.modes { @if table.rows[row].modes.is_empty() { span.quiet { "any" } } (self.code(id.at(Part::Row(row, Field::Modes)))) }
                    @for column in 0..table.width() { td { (self.code(id.at(Part::Cell { row, column }))) } }
                    @if is_mode { td.modes { (self.code(id.at(Part::Row(row, Field::To)))) } }
                    @for field in &notes { td { (self.code(id.at(Part::Row(row, *field)))) } }
                } }
                @if !is_mode { tr.values {
                    th colspan=(2 + usize::from(has_each)) { code { (entry.name) @if table.kind == TableKind::Event { "′" } " =" } }
                    @for column in 0..table.width() { td { (self.code(id.at(Part::Value(column)))) } }
                } }
            }
            @if let Some(class) = variable.filter(|it| self.0[*it].role == Role::ModeClass) {
                figure { (pictures::svg(&pictures::mode_diagram(self.0, class))) figcaption { "Each arrow has its event." } }
            }
        } }
    }

    fn graph(&self) -> Markup {
        html! { figure {
            (pictures::svg(&pictures::dependencies(self.0, &View::default(), None)))
            figcaption {
                "Values flow from " span.Monitored { "monitored variables" } " through " span.ModeClass { "mode classes" } " and " span.Term { "terms" }
                " to " span.Controlled { "controlled variables" } ". A dashed line reads only the old value; a thick red one is part of a cycle."
            }
        } }
    }

    fn findings(&self, report: &check::Report) -> Markup {
        html! {
            @if report.findings.is_empty() { p { "The consistency check found nothing." } }
            @if !report.undecided.is_empty() { p.warning { (crate::spec::counted(report.undecided.len(), "question")) " could not be decided in the time allowed." } }
            @for finding in &report.findings { div.item {
                p { b class=(finding.severity.name()) { (finding.severity.name()) ": " (finding.problem.kind.name()) } " in " (self.link(finding.place)) ": " (message(&finding.problem.to_string())) "." }
                @if let Some(members) = finding.member_list() { p { "It is found " (members) "." } }
                @if let Some(example) = &finding.example { p { "For example, when " code { (example) } "." } }
                @if finding.reachable == Some(false) { p { "This happens only in states that cannot be reached." } }
                (scenario(finding.scenario.as_deref()))
            } }
        }
    }

    fn verdicts(&self, verification: Option<&Verification>) -> Markup {
        let Some(verification) = verification else {
            return html! { p.error { "The specification has errors, so nothing could be verified." } };
        };
        html! {
            p { (verification.summary()) ". Assumptions in force: "
                @if self.0.assumptions.is_empty() { "none" }
                @for (index, assumption) in self.0.assumptions.iter().enumerate() { @if index > 0 { ", " } (self.code(assumption.entry.name())) }
                "."
            }
            @if !verification.verdicts.is_empty() { table {
                thead { tr { th { "Verdict" } th { "Assertion" } th { "Formula and evidence" } } }
                @for verdict in &verification.verdicts { tr {
                    td { b class=(verdict.headline()) { (verdict.headline()) } }
                    td { (self.code(verdict.entry.name())) }
                    td {
                        @if verdict.kind != StatementKind::Invariant { i { (verdict.kind.name()) ": " } }
                        (self.code(verdict.entry.field(Field::Formula))) " " span.quiet { "(" (verdict.detail()) ")" }
                        @for remark in verdict.remarks() { p.warning { (message(&remark)) } }
                        (scenario(verdict.scenario().as_deref()))
                    }
                } }
            } }
        }
    }

    fn requirements(&self) -> Markup {
        let mut traced = BTreeMap::<&str, Vec<Place>>::new();
        let mut untraced = Vec::new();
        for (id, entry) in self.0.spec.all_entries() {
            let rows = entry.table().into_iter().flat_map(|table| table.rows.iter().enumerate());
            let notes = rows
                .map(|(row, it)| (id.at(Part::Row(row, Field::Requirements)), &it.notes))
                .chain([(id.name(), &entry.notes)]);
            let ids: Vec<_> = notes
                .flat_map(|(place, notes)| {
                    notes.requirements.iter().map(move |it| (it.trim(), place))
                })
                .collect();
            if ids.is_empty() && id.section == Section::Tables {
                untraced.push(id.name());
            }
            for (requirement, place) in ids {
                traced.entry(requirement).or_default().push(place);
            }
        }
        let links = |places: &[Place]| {
            html! { @for (index, place) in places.iter().enumerate() {
                @if index > 0 { "; " }
                (self.link(place.entry().map_or(*place, EntryId::name))) @if let Some(row) = place.part().row() { ", row " (row + 1) }
            } }
        };
        let has_dictionary = self.0.spec.count(Section::Requirements) > 0;
        let fields = self.used_fields(Section::Requirements);
        let mut unlisted = traced.clone();
        let mut parents = FxHashSet::default();
        for (_, entry) in self.0.spec.entries(Section::Requirements) {
            unlisted.remove(entry.name.trim());
            if let Body::Requirement { parent, .. } = &entry.body {
                parents.insert(parent.trim());
            }
        }
        html! {
            @if has_dictionary { table {
                thead { tr { @for field in &fields { th { (field.title()) } } th { "Stated or checked by" } } }
                @for (id, entry) in self.0.spec.entries(Section::Requirements) { tr id=(self.anchor(id)) {
                    @for field in &fields { td { (self.code(id.field(*field))) } }
                    td { @match traced.get(entry.name.trim()) {
                        Some(places) => (links(places)),
                        None if parents.contains(entry.name.trim()) => span.quiet { "only the requirements under it" },
                        None => span.warning { "nothing" },
                    } }
                } }
            } } @else if traced.is_empty() { p { "No entry names a requirement." } }
            @if !unlisted.is_empty() { @if has_dictionary { h3 { "Ids that are not among the requirements" } } table {
                thead { tr { th { "Requirement" } th { "Stated or checked by" } } }
                @for (requirement, places) in &unlisted { tr { td { (requirement) } td { (links(places)) } } }
            } }
            @if !untraced.is_empty() { h3 { "Tables that name no requirement" } p { (links(&untraced)) } }
        }
    }
}

/// Messages quote names between backticks.
fn message(text: &str) -> Markup {
    html! { @for (index, piece) in text.split('`').enumerate() {
        @if index % 2 == 1 { code { (piece) } } @else { (piece) }
    } }
}

fn scenario(text: Option<&str>) -> Markup {
    let Some(text) = text else { return html! {} };
    let is_long = text.lines().count() > MOST_LINES_IN_ONE_COLUMN;
    html! { pre class=[is_long.then_some("long")] { (abridged(text, MOST_SCENARIO_LINES)) } }
}
