//! A sheet that holds a dictionary.

use std::cmp::Reverse;

use super::grid::Grid;
use super::headings::{field_among, plain};
use super::sheet::{Given, OPENING_ROWS, Sheet, first};
use crate::spec::{Entry, Field, Part, Section};

/// How well a row serves as the headings of a dictionary. Earlier fields weigh more.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    known_headings: usize,
    /// Whether the sheet's name says that it is this dictionary.
    is_named: bool,
    row: Reverse<u32>,
}

/// The dictionary that a grid holds, by its sheet's name or else by its headings, and their row.
pub fn find_headings(grid: &Grid) -> Option<(Section, u32)> {
    let mut fits = Vec::new();
    for (&row, cells) in grid.rows.iter().take(OPENING_ROWS) {
        if !cells.values().any(|text| field_among(&[Field::Name], text).is_some()) {
            continue;
        }
        for section in Section::dictionaries() {
            let known = cells.values().filter(|text| field_among(section.fields(), text).is_some());
            let fit = Fit {
                known_headings: known.count(),
                is_named: plain(&grid.name).contains(&plain(section.noun())),
                row: Reverse(row),
            };
            if fit.known_headings > 1 || fit.is_named {
                fits.push((fit, section));
            }
        }
    }
    fits.sort();
    let (best, section) = fits.pop()?;
    // Assumptions and assertions have the same headings, and must never be mixed up.
    let is_tied = fits.last().is_some_and(|(next, _)| *next == best);
    (!is_tied).then_some((section, best.row.0))
}

pub fn read(sheet: &mut Sheet, section: Section, heading: u32) {
    sheet.skip_titles(heading);
    let columns = sheet.headings(heading, |text| field_among(section.fields(), text), |_| false);
    sheet.refuse_merges_across(heading, &columns);
    for (row, cells) in sheet.rows(heading..) {
        // A long list may repeat its headings on each page.
        if *cells == sheet.grid.rows[&heading] {
            continue;
        }
        let mut entry = Entry::blank(section);
        let mut has_kind = false;
        for &column in cells.keys() {
            match columns.get(&column) {
                None => sheet.cannot_place(row, column, "its column has no heading"),
                Some(None) => {}
                Some(Some(field)) => {
                    sheet.store(&mut entry, Part::Field(*field), row, column);
                    has_kind |= *field == Field::Kind;
                }
            }
        }
        if section == Section::Variables && !has_kind {
            let message = "this variable has no kind: give Monitored, Term or Controlled";
            sheet.complain(row, first(cells).0, message);
        }
        let reached = columns.iter().filter(|(column, _)| sheet.grid.reaches(row, **column));
        let fields = reached.filter_map(|(_, field)| *field).collect();
        sheet.add(entry, Given { fields, ..Given::default() }, row);
    }
}
