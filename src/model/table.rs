//! Tables as rules, and the conditions under which they are at fault.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::tree::Tree;
use super::{Bounds, Kind, Predicate, Term, Terms, VariableId};
use crate::spec::{EntryId, Field, Part, Place, Section, TableKind};

/// A condition table's terms read one state. Those of the other kinds read a step.
#[derive(Clone, Debug)]
pub struct Table {
    /// A table of the document, or the variable whose `value` this is.
    pub entry: EntryId,
    pub kind: TableKind,
    /// Whether only the first rule that applies holds.
    pub is_ordered: bool,
    /// Whose modes the rows name.
    pub mode_class: Option<VariableId>,
    /// For each row, whether the mode is one of its own. These read one state.
    pub rows: Vec<Term>,
    /// For each row, the modes that it lists.
    pub modes: Vec<Vec<i64>>,
    /// Each value, cell and new mode that the author wrote, in the order of the file.
    pub written: Vec<(Part, Tree)>,
    /// The cells that are written to hold, by row and then column. A row with `each` is there once
    /// for each value.
    pub rules: Vec<Rule>,
    /// The rules, gathered by the value that they give.
    pub outcomes: Vec<Outcome>,
    /// Whether every cell could be read.
    pub is_complete: bool,
    /// In the order of [`Kind::FAULTS`].
    pub(super) faults: [Term; 3],
}

/// A cell that is written to hold.
#[derive(Clone, Debug)]
pub struct Rule {
    pub row: usize,
    pub column: usize,
    /// Includes the row's modes and, in an ordered table, that no earlier rule applies.
    pub holds: Term,
    pub outcome: usize,
    /// The cell, with `OTHERWISE` spelt out.
    pub tree: Tree,
}

/// One of the values that a table gives.
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    pub value: Term,
    /// Whether some rule with this value holds.
    pub holds: Term,
    /// Whether the value lies within the variable's type.
    pub fits: Term,
}

impl Table {
    /// A table with no rows yet.
    pub fn new(entry: EntryId, kind: TableKind) -> Table {
        Table {
            entry,
            kind,
            is_ordered: false,
            mode_class: None,
            rows: Vec::new(),
            modes: Vec::new(),
            written: Vec::new(),
            rules: Vec::new(),
            outcomes: Vec::new(),
            is_complete: true,
            faults: [Term::FALSE; 3],
        }
    }

    /// The same table with each of its terms replaced.
    pub fn with_terms(&self, mut replace: impl FnMut(Term) -> Term) -> Table {
        let mut table = self.clone();
        let rules = table.rules.iter_mut().map(|rule| &mut rule.holds);
        let outcomes =
            table.outcomes.iter_mut().flat_map(|it| [&mut it.value, &mut it.holds, &mut it.fits]);
        for term in table.rows.iter_mut().chain(rules).chain(outcomes).chain(&mut table.faults) {
            *term = replace(*term);
        }
        table
    }

    pub fn predicate(&self, term: Term) -> Predicate {
        Predicate { term, two_state: self.kind != TableKind::Condition }
    }

    /// When the table has a fault of this kind, which is one of [`Kind::FAULTS`].
    pub fn fault(&self, kind: Kind) -> Predicate {
        let index = Kind::FAULTS.iter().position(|fault| *fault == kind);
        self.predicate(index.map_or(Term::FALSE, |index| self.faults[index]))
    }

    /// Whether it is a variable's `value`, and so has one rule.
    pub fn is_definition(&self) -> bool {
        self.entry.section == Section::Variables
    }

    pub fn cell(&self, rule: usize) -> Place {
        if self.is_definition() {
            return self.entry.field(Field::Value);
        }
        let Rule { row, column, .. } = self.rules[rule];
        self.entry.at(Part::Cell { row, column })
    }

    /// The rules that a cell stands for.
    pub fn rules_at(&self, row: usize, column: usize) -> impl Iterator<Item = usize> {
        let [first, end] =
            [row, row + 1].map(|row| self.rules.partition_point(|rule| rule.row < row));
        (first..end).filter(move |rule| self.rules[*rule].column == column)
    }

    /// Sets its outcomes, each a value with the conditions of the rules that give it, and works
    /// out when it is at fault.
    pub(super) fn set_outcomes(
        &mut self,
        terms: &mut Terms,
        outcomes: &IndexMap<Term, Vec<Term>, FxBuildHasher>,
        bounds: Bounds,
    ) {
        let all_constant = outcomes.keys().all(|value| terms.as_constant(*value).is_some());
        let mut any_earlier = Term::FALSE;
        let mut earlier_value = None;
        let mut overlaps = Vec::new();
        let mut misfits = Vec::new();
        for (&value, rules) in outcomes {
            let holds = terms.or(rules.iter().copied());
            let fits = terms.within(value, bounds);
            let mut differs = Term::TRUE;
            if !all_constant {
                let earlier = earlier_value.unwrap_or(value);
                differs = terms.unequal(earlier, value);
                earlier_value = Some(terms.choose(any_earlier, earlier, value));
            }
            overlaps.push(terms.and([any_earlier, holds, differs]));
            misfits.push(terms.and_not(holds, fits));
            any_earlier = terms.or([any_earlier, holds]);
            self.outcomes.push(Outcome { value, holds, fits });
        }
        let can_gap = self.kind == TableKind::Condition && self.is_complete;
        let gap = if can_gap { terms.not(any_earlier) } else { Term::FALSE };
        let overlap = if self.is_ordered { Term::FALSE } else { terms.or(overlaps) };
        self.faults = [overlap, gap, terms.or(misfits)];
    }
}
