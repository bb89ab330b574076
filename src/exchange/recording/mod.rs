//! Recorded runs: a rig's log, followed row by row, and a trace written in the same form.

mod headings;
mod values;

use std::sync::Arc;

use super::delimited::{self, Record};
use super::runs::{NothingShown, Replay};
use crate::model::{Role, VariableId};
use crate::sim::scenario::{LineError, Played};
use crate::sim::{Expectation, Input, Machine, Trace};
use crate::spec::Conflict;
use headings::{Column, Headings};

/// Heads the first column of a written run. It is not a name, so it cannot be a variable's.
pub(super) const STEP_HEADING: &str = "step #";

/// One row for each step and one column for each variable. It reads back as a recorded run.
/// Every cell is a name or a number, so none can be taken for a formula.
pub fn to_csv(trace: &Trace) -> Vec<u8> {
    let model = trace.machine();
    let columns: Vec<_> = Role::DECLARED.iter().flat_map(|role| model.with_role(*role)).collect();
    let row = |step: String, time: String, cell: &dyn Fn(VariableId) -> String| {
        let mut cells = vec![step];
        if model.is_timed() {
            cells.push(time);
        }
        cells.extend(columns.iter().map(|id| cell(*id)));
        cells
    };
    let heading = row(STEP_HEADING.into(), "time".into(), &|id| model[id].name.clone());
    let steps = trace.steps().iter().enumerate().map(|(index, step)| {
        row(index.to_string(), step.time.to_string(), &|id| model[id].spell(trace.value(id, index)))
    });
    delimited::write(std::iter::once(heading).chain(steps), b',')
}

/// In each row: time passes, the monitored columns that changed become inputs from left to right,
/// and the other columns become expectations. An empty cell says nothing. The first row also gives
/// the start of each parameter and open input.
pub fn replay(machine: &Arc<Machine>, text: &str) -> Replay {
    let mut follower =
        Follower { trace: Trace::new(machine), has_outputs: false, comparisons: 0, row_start: 0 };
    let error = follower.follow(text).err();
    let nothing_shown = match follower.comparisons {
        0 if follower.has_outputs => Some(NothingShown::EmptyOutputs),
        0 if follower.trace.last() == 0 => Some(NothingShown::NoStep),
        _ => None,
    };
    Replay { run: Played { trace: follower.trace, error }, nothing_shown }
}

struct Follower {
    trace: Trace,
    /// Whether any column is for something other than an input.
    has_outputs: bool,
    /// How many recorded outputs have been held against the specification.
    comparisons: usize,
    /// The last step before the present row.
    row_start: usize,
}

impl Follower {
    fn follow(&mut self, text: &str) -> Result<(), LineError> {
        if let Some(conflict) = Conflict::find(text) {
            return Err(LineError { line: conflict.line, message: conflict.to_string() });
        }
        let machine = self.trace.machine().clone();
        let headings = Headings::find(&machine, text)?;
        self.has_outputs = headings.columns().any(|(_, it)| matches!(it, Column::Output(_)));
        let is_blank = |record: &Record| record.cells.iter().all(|cell| cell.trim().is_empty());
        let mut rows = delimited::records(text, headings.separator)
            .skip(headings.position + 1)
            .filter(|record| !record.as_ref().is_ok_and(is_blank))
            .peekable();
        // A log that was cut off here would otherwise pass, having shown nothing.
        if rows.peek().is_none() {
            let message = "there are no rows under the headings".into();
            return Err(LineError { line: headings.line, message });
        }
        // Some programs leave out the empty cells at the end of a row.
        let mut is_ragged = false;
        let mut is_first = true;
        while let Some(record) = rows.next().transpose()? {
            let at_line = |message| LineError { line: record.line, message };
            let is_short = record.cells.len() < headings.width();
            if is_short && rows.peek().is_none() && !(is_ragged && record.is_terminated) {
                return Err(at_line(format!(
                    "the last row has {} of its {} cells, so it may be cut short within a value; \
                     remove it or complete it",
                    record.cells.len(),
                    headings.width()
                )));
            }
            is_ragged |= is_short;
            let values = headings.read(&machine, &record).map_err(at_line)?;
            if std::mem::take(&mut is_first) {
                let settings = values.iter().filter_map(|&(_, column, value)| match column {
                    Column::Input(id) if machine[id].is_open => Some((id, value)),
                    _ => None,
                });
                self.trace = Trace::with_settings(&machine, &settings.collect::<Vec<_>>())
                    .map_err(|refusal| at_line(refusal.describe(&machine)))?;
            }
            self.row_start = self.trace.last();
            for (index, column, value) in values {
                self.apply(column, value, record.line)
                    .map_err(|cause| at_line(headings.in_column(index, &cause)))?;
            }
        }
        Ok(())
    }

    fn apply(&mut self, column: Column, recorded: i64, line: usize) -> Result<(), String> {
        let now = self.trace.interpreter().time();
        let machine = self.trace.machine().clone();
        let input = match column {
            Column::Time if recorded < now => {
                return Err(format!("time goes back from {now} to {recorded}"));
            }
            Column::Time if recorded > now => Input::Wait(recorded - now),
            Column::Input(id) if machine[id].is_event() && recorded == 0 => return Ok(()),
            Column::Input(id) if machine[id].is_event() => Input::Set(id, recorded),
            Column::Input(id) if recorded != self.trace.value(id, self.trace.last()) => {
                if machine[id].role == Role::Parameter {
                    return Err("a parameter keeps the value that it has in the first row".into());
                }
                Input::Set(id, recorded)
            }
            Column::Output(id) => {
                self.compare(id, recorded, line);
                return Ok(());
            }
            _ => return Ok(()),
        };
        self.trace.apply(&input.into()).map_err(|refusal| refusal.describe(self.trace.machine()))
    }

    /// Only news is kept: a disagreement, or a change that was rightly foreseen.
    fn compare(&mut self, id: VariableId, recorded: i64, line: usize) {
        self.comparisons += 1;
        let mut step = self.trace.last();
        let variable = &self.trace.machine()[id];
        let changed_at = self.trace.last_change(id, step).map(|(at, _)| at);
        let mut value = self.trace.value(id, step);
        // A row stands for all the steps since the row before it.
        if variable.is_event() {
            let occurred_at = changed_at.filter(|at| *at > self.row_start);
            value = occurred_at.is_some().into();
            step = occurred_at.unwrap_or(step);
        }
        let holds = recorded == value;
        let is_news = changed_at == Some(step) && (value == 1 || !variable.is_event());
        if !holds || is_news && variable.role == Role::Controlled {
            let text = variable.equation(recorded);
            let expectations = &mut self.trace.expectations;
            let position = expectations.partition_point(|earlier| earlier.step <= step);
            expectations.insert(position, Expectation { step, text, holds, line: Some(line) });
        }
    }
}
