//! Linear inequalities over the rationals, by the simplex method as Dutertre and de Moura fitted
//! it to a SAT solver: the equations stay, and only limits on the unknowns come and go.
//!
//! Each row gives a *basic* unknown as a sum of the others, and those are always within their
//! limits. A basic one that is not is exchanged for one that has room to move. If none has, the
//! limits in that row contradict each other.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use super::ratio::Ratio;
use crate::engines::sat::Literal;

/// After this many exchanges in one check, Bland's rule takes over, which cannot cycle.
const PIVOTS_BEFORE_BLAND: usize = 64;

/// Which way a limit holds an unknown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Lower,
    Upper,
}

/// A limit, with the literal that set it unless it always holds.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub value: i64,
    pub reason: Option<Literal>,
}

/// Why the limits cannot be met.
pub enum Failure {
    /// The reasons of some limits that contradict each other.
    Conflict(Vec<Literal>),
    /// A number grew too large. The tableau is of no more use.
    Overflow,
}

/// The unknowns are numbered in the order in which they are added.
#[derive(Default)]
pub struct Simplex {
    columns: Vec<Column>,
    rows: Vec<Row>,
    /// The basic unknowns that may be outside their limits.
    suspects: BTreeSet<usize>,
    /// The limits that have been replaced, the latest last.
    undo: Vec<(usize, Side, Option<Limit>)>,
}

struct Column {
    value: Ratio,
    /// For each side.
    limits: [Option<Limit>; 2],
    /// The row that gives it, if it is basic, and otherwise the rows that read it.
    row: Option<usize>,
    readers: Vec<usize>,
}

struct Row {
    basic: usize,
    /// In the order of the unknowns.
    entries: Vec<(usize, Ratio)>,
}

impl Side {
    fn opposite(self) -> Side {
        if self == Side::Lower { Side::Upper } else { Side::Lower }
    }

    /// How a value that breaks a limit on this side compares with it.
    fn beyond(self) -> Ordering {
        if self == Side::Lower { Ordering::Less } else { Ordering::Greater }
    }
}

impl Row {
    fn factor_of(&self, unknown: usize) -> Ratio {
        let position = self.entries.binary_search_by_key(&unknown, |entry| entry.0);
        position.map_or(Ratio::ZERO, |position| self.entries[position].1)
    }
}

impl Simplex {
    pub fn count(&self) -> usize {
        self.columns.len()
    }

    pub fn value(&self, unknown: usize) -> Ratio {
        self.columns[unknown].value
    }

    /// Adds an unknown that stays within these limits, and starts as near to 0 as they allow.
    pub fn add_free(&mut self, lowest: Option<i64>, highest: Option<i64>) {
        let value = 0.clamp(lowest.unwrap_or(i64::MIN), highest.unwrap_or(i64::MAX)).into();
        let limits = [lowest, highest].map(|end| end.map(|value| Limit { value, reason: None }));
        self.columns.push(Column { value, limits, row: None, readers: Vec::new() });
    }

    /// Adds an unknown that is always this sum of earlier ones. `None` if a number is too large.
    pub fn add_sum(&mut self, parts: &[(usize, i64)]) -> Option<()> {
        let row = self.rows.len();
        self.rows.push(Row { basic: self.columns.len(), entries: Vec::new() });
        let mut value = Ratio::ZERO;
        for &(unknown, factor) in parts {
            value = value.plus_product(self.value(unknown), factor.into())?;
            let entries = match self.columns[unknown].row {
                Some(own) => self.rows[own].entries.clone(),
                None => vec![(unknown, 1.into())],
            };
            self.add_to_row(row, &entries, factor.into())?;
        }
        self.columns.push(Column { value, limits: [None; 2], row: Some(row), readers: Vec::new() });
        Some(())
    }

    /// A mark for [`Simplex::undo_to`].
    pub fn mark(&self) -> usize {
        self.undo.len()
    }

    /// Takes back the limits set since the mark. The values still meet the rows, so they stay.
    pub fn undo_to(&mut self, mark: usize) {
        for (unknown, side, limit) in self.undo.drain(mark..).rev() {
            self.columns[unknown].limits[side as usize] = limit;
        }
    }

    pub fn limit(&mut self, unknown: usize, side: Side, limit: Limit) -> Result<(), Failure> {
        let column = &mut self.columns[unknown];
        let known = column.limits[side as usize];
        if known.is_some_and(|known| known.value.cmp(&limit.value) != side.beyond()) {
            return Ok(());
        }
        if let Some(other) = column.limits[side.opposite() as usize]
            && other.value.cmp(&limit.value) == side.beyond()
        {
            return Err(Failure::Conflict(limit.reason.into_iter().chain(other.reason).collect()));
        }
        self.undo.push((unknown, side, known));
        column.limits[side as usize] = Some(limit);
        if column.value.compared_with(limit.value) != side.beyond() {
            return Ok(());
        }
        if column.row.is_some() {
            self.suspects.insert(unknown);
            return Ok(());
        }
        let change = Ratio::from(limit.value).minus(column.value);
        change.and_then(|change| self.shift(unknown, change)).ok_or(Failure::Overflow)
    }

    /// Brings every unknown within its limits.
    pub fn check(&mut self) -> Result<(), Failure> {
        let mut pivots = 0;
        while let Some(&basic) = self.suspects.first() {
            let (Some(row), Some((side, limit))) = (self.columns[basic].row, self.breach(basic))
            else {
                self.suspects.pop_first();
                continue;
            };
            // To bring it back, each unknown of the row would have to move towards this side.
            let towards = |factor: Ratio| if factor.is_positive() { side.opposite() } else { side };
            let entries = &self.rows[row].entries;
            let movable = entries.iter().filter(|it| self.has_room(it.0, towards(it.1)));
            let cost = |unknown: usize| {
                if pivots < PIVOTS_BEFORE_BLAND { self.columns[unknown].readers.len() } else { 0 }
            };
            let Some(&(entering, _)) = movable.min_by_key(|it| (cost(it.0), it.0)) else {
                let limits =
                    entries.iter().map(|it| self.columns[it.0].limits[towards(it.1) as usize]);
                let reasons = limits.flatten().chain([limit]).filter_map(|limit| limit.reason);
                return Err(Failure::Conflict(reasons.collect()));
            };
            self.pivot(row, entering, limit.value).ok_or(Failure::Overflow)?;
            pivots += 1;
        }
        Ok(())
    }

    fn breach(&self, unknown: usize) -> Option<(Side, Limit)> {
        let column = &self.columns[unknown];
        [Side::Lower, Side::Upper].into_iter().find_map(|side| {
            let limit = column.limits[side as usize]?;
            (column.value.compared_with(limit.value) == side.beyond()).then_some((side, limit))
        })
    }

    fn has_room(&self, unknown: usize, side: Side) -> bool {
        let column = &self.columns[unknown];
        column.limits[side as usize].is_none_or(|it| column.value != it.value.into())
    }

    /// Changes an unknown that is not basic, and with it those that read it.
    fn shift(&mut self, unknown: usize, change: Ratio) -> Option<()> {
        self.columns[unknown].value = self.value(unknown).plus_product(change, 1.into())?;
        for position in 0..self.columns[unknown].readers.len() {
            let row = &self.rows[self.columns[unknown].readers[position]];
            let basic = row.basic;
            let value = self.value(basic).plus_product(change, row.factor_of(unknown))?;
            self.columns[basic].value = value;
            if self.breach(basic).is_some() {
                self.suspects.insert(basic);
            }
        }
        Some(())
    }

    /// Moves `entering` until the row's basic unknown is `target`, and makes it basic instead.
    fn pivot(&mut self, row: usize, entering: usize, target: i64) -> Option<()> {
        let leaving = self.rows[row].basic;
        let inverse = self.rows[row].factor_of(entering).inverse()?;
        self.shift(entering, Ratio::from(target).minus(self.value(leaving))?.times(inverse)?)?;

        // The row as a sum that is always 0, in which `entering` has the factor -1.
        let scale = Ratio::ZERO.minus(inverse)?;
        let mut zero = Vec::with_capacity(self.rows[row].entries.len() + 1);
        for &(unknown, factor) in &self.rows[row].entries {
            zero.push((unknown, factor.times(scale)?));
        }
        zero.insert(zero.partition_point(|entry| entry.0 < leaving), (leaving, inverse));
        for reader in std::mem::take(&mut self.columns[entering].readers) {
            if reader != row {
                self.add_to_row(reader, &zero, self.rows[reader].factor_of(entering))?;
            }
        }
        zero.retain(|entry| entry.0 != entering);
        self.rows[row] = Row { basic: entering, entries: zero };
        self.columns[leaving].row = None;
        self.columns[leaving].readers.push(row);
        self.columns[entering].row = Some(row);
        self.suspects.insert(entering);
        Some(())
    }

    fn add_to_row(&mut self, row: usize, entries: &[(usize, Ratio)], scale: Ratio) -> Option<()> {
        let before = std::mem::take(&mut self.rows[row].entries);
        let mut sum = Vec::with_capacity(before.len() + entries.len());
        let mut own = before.into_iter().peekable();
        for &(unknown, factor) in entries {
            while let Some(earlier) = own.next_if(|entry| entry.0 < unknown) {
                sum.push(earlier);
            }
            let so_far = own.next_if(|entry| entry.0 == unknown).map(|entry| entry.1);
            let total = so_far.unwrap_or(Ratio::ZERO).plus_product(factor, scale)?;
            let readers = &mut self.columns[unknown].readers;
            if total == Ratio::ZERO {
                readers.retain(|reader| *reader != row);
                continue;
            }
            if so_far.is_none() {
                readers.push(row);
            }
            sum.push((unknown, total));
        }
        sum.extend(own);
        self.rows[row].entries = sum;
        Some(())
    }
}
