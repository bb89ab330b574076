//! Changes a scenario's text in place, keeping its comments and its layout.

use rustc_hash::FxHashMap;

use super::Trace;
use super::scenario::{self, Keyword};
use crate::model::{Model, VariableId};
use crate::syntax;

/// New names, by the old ones.
pub type Renamings = FxHashMap<String, String>;

/// A scenario's text, cut in two. `before` is empty or ends a line.
#[derive(Default)]
pub struct Halves {
    pub before: String,
    pub after: String,
}

impl Halves {
    /// Cut at its very end.
    pub fn at_end(mut text: String) -> Halves {
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        Halves { before: text, after: String::new() }
    }
}

/// The same scenario with new names. Comments are prose, and stay as they are.
pub fn renamed(text: &str, renamings: &Renamings) -> String {
    let mut result = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let code = code_of(line);
        let keyword = keyword_of(line);
        let code = if keyword == Some(Keyword::Requirement) { "" } else { code };
        let mut copied = 0;
        for (name, span) in syntax::names(code).skip(usize::from(keyword.is_some())) {
            let range = span.range();
            // Only a unit of time stands straight after a number.
            let previous = code[..range.start].split([' ', '\t', '=']).rfind(|it| !it.is_empty());
            let is_unit = previous.is_some_and(|word| word.bytes().all(|it| it.is_ascii_digit()));
            if let Some(new) = renamings.get(name)
                && !is_unit
            {
                result += &line[copied..range.start];
                result += new;
                copied = range.end;
            }
        }
        result += &line[copied..];
    }
    result
}

/// The scenario with another start for one variable. The comment on its line stays.
pub fn with_start(text: &str, model: &Model, variable: VariableId, value: i64) -> String {
    let code = format!("start {}", model[variable].equation(value));
    let mut end_of_heading = 0;
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        match Keyword::split(code_of(line).trim()) {
            Some((Keyword::Start, setting))
                if model.variable(setting.split('=').next().unwrap_or_default())
                    == Some(variable) =>
            {
                let rest = offset + code_of(line).trim_end().len();
                return format!("{}{code}{}", &text[..offset], &text[rest..]);
            }
            Some((Keyword::Start | Keyword::Requirement, _)) => {
                end_of_heading = offset + line.len()
            }
            _ if is_code(line) => break,
            _ => {}
        }
        offset += line.len();
    }
    let (heading, rest) = text.split_at(end_of_heading.max(start_of_heading(text, offset)));
    format!("{}{code}\n{rest}", Halves::at_end(heading.into()).before)
}

/// The scenario without its mark of where a loop starts.
pub fn without_loop(text: &str) -> String {
    text.split_inclusive('\n').filter(|line| keyword_of(line) != Some(Keyword::Loop)).collect()
}

/// Cuts `text` after `step` and the expectations about it. `trace` is its run, and `problem_line`
/// the line, from 1, that the run was faulted at. A line on which time passes in several steps is
/// written out step by step if the cut falls within it.
pub fn split_after(text: &str, trace: &Trace, problem_line: Option<usize>, step: usize) -> Halves {
    if step == trace.last() && problem_line.is_none() {
        return Halves::at_end(text.into());
    }
    // Only running a line tells how many steps it takes.
    let steps_before = |end: usize| scenario::run(trace.machine(), &text[..end]).trace.last();
    let cuts = possible_cuts(text, trace, problem_line);
    let next = cuts.partition_point(|cut| steps_before(*cut) <= step);
    let cut = cuts[next.saturating_sub(1)];
    let taken = steps_before(cut).min(step);
    let start = start_of_heading(text, cut);
    let mut halves = Halves::at_end(text[..start].into());
    halves.after = text[start..].into();
    if taken == step {
        return halves;
    }

    let moves = trace.moves();
    halves.before += &text[start..cut];
    halves.before += &scenario::write_moves(trace.machine(), &moves[taken..step]);
    halves.after = text[cut..].into();
    if let Some(&end) = cuts.get(next) {
        let through = steps_before(end).clamp(step, moves.len());
        halves.after = scenario::write_moves(trace.machine(), &moves[step..through]);
        for line in text[cut..end].split_inclusive('\n') {
            halves.after += &line[code_of(line).len()..];
        }
        halves.after += &text[end..];
    }
    halves
}

/// The offsets at which a line can go in without parting an input from its choices, up to where
/// the run stopped. There is always one.
fn possible_cuts(text: &str, trace: &Trace, problem_line: Option<usize>) -> Vec<usize> {
    let mut cuts = Vec::new();
    let mut offset = 0;
    for (index, line) in text.split_inclusive('\n').enumerate() {
        let keyword = keyword_of(line);
        let is_choice = keyword == Some(Keyword::Choose);
        let is_heading = matches!(keyword, Some(Keyword::Start | Keyword::Requirement));
        if is_code(line) && !is_choice && !is_heading {
            cuts.push(offset);
        }
        // A loop that does not close is faulted, but stops nothing.
        if problem_line == Some(index + 1) && keyword != Some(Keyword::Loop) {
            if is_choice {
                // A refused choice undoes its input, and one that cannot be read does not.
                let run = scenario::run(trace.machine(), &text[..offset]);
                if cuts.is_empty() || run.error.is_none() && run.trace.last() == trace.last() {
                    cuts.push(offset);
                }
            }
            if !cuts.is_empty() {
                return cuts;
            }
        }
        offset += line.len();
    }
    cuts.push(text.len());
    cuts
}

/// Comments just above a line belong to it, unless they open the file.
fn start_of_heading(text: &str, line_start: usize) -> usize {
    let above = text[..line_start].split_inclusive('\n').rev();
    let length: usize = above.take_while(|line| !is_code(line)).map(str::len).sum();
    if line_start == text.len() || length == line_start { line_start } else { line_start - length }
}

fn keyword_of(line: &str) -> Option<Keyword> {
    Keyword::split(code_of(line).trim()).map(|(keyword, _)| keyword)
}

fn code_of(line: &str) -> &str {
    line.split_once('#').map_or(line, |(code, _)| code)
}

fn is_code(line: &str) -> bool {
    !code_of(line).trim().is_empty()
}
