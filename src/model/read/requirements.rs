//! Checks the requirement ids that entries and rows cite.

use rustc_hash::FxHashSet;

use crate::model::scope::similar;
use crate::model::{Fix, Kind, Model, Problem};
use crate::spec::{Field, Part, Place, Section, Span};

/// Looking for a similar id reads them all, so only the first so many findings get one.
const MOST_SUGGESTIONS: usize = 50;

impl Model {
    /// With no dictionary of requirements, any id will do.
    pub(super) fn check_requirements(&mut self) {
        let spec = self.spec.clone();
        let known: FxHashSet<_> =
            spec.entries(Section::Requirements).map(|(_, entry)| entry.name.trim()).collect();
        if known.is_empty() {
            return;
        }
        let mut cited = Vec::<(Place, usize, String)>::new();
        for (id, entry) in spec.all_entries() {
            let rows = entry.table().into_iter().flat_map(|table| table.rows.iter().enumerate());
            let of_rows =
                rows.map(|(index, row)| (Part::Row(index, Field::Requirements), &row.notes));
            for (part, notes) in
                [(Part::Field(Field::Requirements), &entry.notes)].into_iter().chain(of_rows)
            {
                let mut start = 0;
                for requirement in &notes.requirements {
                    cited.push((id.at(part), start, requirement.clone()));
                    start += requirement.len() + ", ".len();
                }
            }
            cited.push((id.field(Field::Parent), 0, entry.text(Part::Field(Field::Parent))));
        }
        cited.retain(|(.., id)| !id.trim().is_empty() && !known.contains(id.trim()));
        for (count, (place, start, id)) in cited.into_iter().enumerate() {
            let message = format!("`{}` is not among the requirements", id.trim());
            let problem = Problem::new(Kind::UnknownRequirement, message)
                .at(Span::new(start..start + id.len()));
            let similar = if count < MOST_SUGGESTIONS {
                similar(id.trim(), known.iter().copied())
            } else {
                None
            };
            let problem = match similar {
                Some(similar) => {
                    problem.hint(format!("did you mean `{similar}`?")).fix(Fix::Replace(similar))
                }
                None => problem.hint("add it to them, or correct it"),
            };
            self.report(place, problem);
        }
    }
}
