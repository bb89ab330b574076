//! A sheet that holds a dictionary, or the widgets of the front panel.

use std::cmp::Reverse;

use super::grid::{Cells, Grid};
use super::headings::{field_among, plain};
use super::sheet::{Given, OPENING_ROWS, Sheet, first};
use crate::spec::{Entry, Field, Part, Section};

/// How well a row serves as the headings of a dictionary. Earlier fields weigh more.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    known_headings: usize,
    /// Whether the sheet's name says that it is this dictionary.
    is_named: bool,
    /// `Name` and `Value` alone are constants, although a variable may have a value too.
    headings_of_format_1: usize,
    row: Reverse<u32>,
}

impl Fit {
    /// `None` if these cells cannot be the headings of `section`.
    fn of(grid: &Grid, section: Section, row: u32, cells: &Cells) -> Option<Fit> {
        let known: Vec<_> =
            cells.values().filter_map(|text| field_among(section.fields(), text)).collect();
        // `Variable` and `Kind` alone are more likely a list of variables than of widgets.
        let (essential, fewest_headings) = match section {
            Section::Accepted => (Field::Subject, 2),
            Section::Panel => (Field::Variable, 3),
            _ => (Field::Name, 2),
        };
        if !known.contains(&essential) {
            return None;
        }
        let names = [section.noun(), section.title(), section.key()];
        let is_named = names.iter().any(|name| plain(&grid.name).contains(&plain(name)));
        if known.len() < fewest_headings && !is_named {
            return None;
        }
        Some(Fit {
            known_headings: known.len(),
            is_named,
            headings_of_format_1: known.iter().filter(|it| it.since_format(section) == 1).count(),
            row: Reverse(row),
        })
    }
}

/// The dictionary that a grid holds, by its sheet's name or else by its headings, and their row.
pub fn find_headings(grid: &Grid) -> Option<(Section, u32)> {
    let mut fits = Vec::new();
    for (&row, cells) in grid.rows.iter().take(OPENING_ROWS) {
        for section in Section::dictionaries().chain([Section::Panel]) {
            if let Some(fit) = Fit::of(grid, section, row, cells) {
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
        if !has_kind && let Some(kinds) = section.kinds_to_choose_from() {
            let message = format!("this {} has no kind: give {kinds}", section.noun());
            sheet.complain(row, first(cells).0, &message);
        }
        let reached = columns.iter().filter(|(column, _)| sheet.grid.reaches(row, **column));
        let fields = reached.filter_map(|(_, field)| *field).collect();
        sheet.add(entry, Given { fields, ..Given::default() }, row);
    }
}
