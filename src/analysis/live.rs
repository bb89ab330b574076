//! The check that runs on each keystroke. It looks only at the entry being typed and at what is
//! near it, so its cost does not grow with the specification.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::Analyst;
use super::accepted::Acceptances;
use super::extract::{add_declarations, mentions};
use crate::model::{Finding, Fix, Problem};
use crate::sim::Machine;
use crate::spec::{Entry, EntryId, Field, Part, Place, Section, Spec};

/// At most this many tables are brought in, nearest first. Variables beyond them stand still, so
/// a fault that needs those to move is left to the full check.
const MOST_TABLES: usize = 24;
const MOST_ASSUMPTIONS: usize = 24;
const MOST_NAMES_READ: usize = 500;

/// A checked version of the document, indexed for checking edits to it.
pub struct Surroundings {
    pub machine: Arc<Machine>,
    /// For each variable's entry, the assumptions that mention it.
    assumptions: FxHashMap<EntryId, Vec<EntryId>>,
    /// Those that mention no variable, such as a limit on the tick.
    general_assumptions: Vec<EntryId>,
}

impl Surroundings {
    pub fn new(machine: Arc<Machine>) -> Surroundings {
        let (mut assumptions, mut general_assumptions) =
            (FxHashMap::<_, Vec<_>>::default(), Vec::new());
        for assumption in machine.constraints() {
            let variables = machine.terms.variables([assumption.predicate.term]);
            let entries: Vec<_> = variables.iter().filter_map(|id| machine[*id].entry).collect();
            general_assumptions.extend(entries.is_empty().then_some(assumption.entry));
            for entry in entries {
                let known = assumptions.entry(entry).or_default();
                if known.last() != Some(&assumption.entry) {
                    known.push(assumption.entry);
                }
            }
        }
        general_assumptions.dedup();
        Surroundings { machine, assumptions, general_assumptions }
    }

    /// The findings in one entry of `spec`, were `text` to stand at `place`. `spec` may be a few
    /// edits newer than the checked version.
    pub fn check(&self, spec: &Spec, place: Place, text: &str, analyst: &Analyst) -> Vec<Finding> {
        let Some(id) = place.entry() else { return Vec::new() };
        let mut edited = spec.subset([id]);
        edited.set_text(place, text);
        let mut part = spec.subset(self.near(spec, &edited, id));
        part.set_text(place, text);
        let machine = Machine::of_outer_members(&part);

        let is_here = |finding: &&Finding| finding.places().any(|place| place.entry() == Some(id));
        let mut findings: Vec<_> = machine.findings.iter().filter(is_here).cloned().collect();
        for finding in findings.iter_mut().filter(|finding| finding.place == place) {
            self.suggest_among_all_names(&mut finding.problem);
        }
        // The members at the ends stand for the rest. Their neighbours have been read too.
        let members: Vec<_> = machine.tables_at(id).map(|(variable, _)| variable).collect();
        if let (Some(first), Some(last)) = (members.first(), members.last()) {
            let is_whole =
                machine.variables_named(machine[*first].family_name()).len() == members.len();
            let is_wanted = |it| it == *first || it == *last || is_whole && members.contains(&it);
            let mut screening = analyst.screen(&machine, is_wanted);
            let machine = analyst.itemize(&machine, &mut screening);
            findings
                .extend(screening.suspects.iter().map(|suspect| suspect.finding(&machine, None)));
        }
        super::check::sorted(Acceptances::of(spec).sift(findings).kept)
    }

    fn near(&self, spec: &Spec, edited: &Spec, id: EntryId) -> IndexSet<EntryId> {
        let model = &self.machine;
        let mut entries: IndexSet<_> = [id]
            .into_iter()
            .chain(self.general_assumptions.iter().copied().take(MOST_ASSUMPTIONS))
            .collect();
        entries.extend(edited.entry(id).into_iter().flat_map(|entry| mentions(model, id, entry)));
        let (mut next, mut tables, mut assumptions) = (1, 0, 0);
        let defines = |entry: &Entry| !entry.text(Part::Field(Field::Value)).trim().is_empty();
        let has_rules = id.section == Section::Tables
            || id.section == Section::Variables && edited.entry(id).is_some_and(defines);
        while has_rules && let Some(&entry) = entries.get_index(next) {
            next += 1;
            let Some(source) = spec.entry(entry) else { continue };
            entries.extend(mentions(model, entry, source));
            if matches!(entry.section, Section::Variables | Section::ModeClasses) {
                let members = model.variables_named(source.bare_name());
                for table in members.iter().filter_map(|member| model[*member].table.as_ref()) {
                    if tables < MOST_TABLES && entries.insert(table.entry) {
                        tables += 1;
                    }
                }
                for &assumption in self
                    .assumptions
                    .get(&entry)
                    .into_iter()
                    .flatten()
                    .take(MOST_ASSUMPTIONS - assumptions)
                {
                    assumptions += usize::from(entries.insert(assumption));
                }
            }
        }
        add_declarations(model, spec, &mut entries);
        entries
    }

    /// The part has only some of the names. Reading them all on each keystroke would grow with the
    /// specification, so in a large one the suggestion is left to the full check.
    fn suggest_among_all_names(&self, problem: &mut Problem) {
        if let (Some(Fix::Declare { name, .. }), Some(span)) = (&problem.fix, problem.span)
            && self.machine.spec.count(Section::Variables) <= MOST_NAMES_READ
        {
            *problem = self.machine.unknown_name(name).at(span);
        }
    }
}
