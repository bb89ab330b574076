//! Scenarios: reading and running their text, and writing a run as one.

use std::fmt::Write;
use std::sync::Arc;

use super::{Expectation, Input, Machine, Move, Refusal, Trace};
use crate::model::{Bounds, Model, Predicate, Role, Type, VariableId, references};
use crate::spec::Spec;

/// What a scenario did, up to any line that stopped it.
pub struct Played {
    pub trace: Trace,
    pub error: Option<LineError>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct LineError {
    /// From 1.
    pub line: usize,
    pub message: String,
}

enum Command {
    Input(Input),
    /// `time = t`
    WaitUntil(i64),
    Choose(VariableId, i64),
    Expect(Predicate, String),
    Loop,
}

pub fn run(machine: &Arc<Machine>, text: &str) -> Played {
    // Expectations may need clocks of their own, which must run from the start.
    let (machine, (commands, unreadable)) = machine.extended(|model| read(model, text));
    let mut trace = Trace::new(&machine);
    let error = perform(&mut trace, &commands).err().or(unreadable).or_else(|| {
        let (line, _) = commands.iter().find(|(_, command)| matches!(command, Command::Loop))?;
        let message = "the loop does not close: the run must end in the state that it had here";
        (!trace.loop_closes()).then(|| LineError { line: *line, message: message.into() })
    });
    Played { trace, error }
}

/// Runs a scenario that was made for an earlier version, and gives it as it now reads: with names
/// that have been changed, and without choices in overlaps that have been mended.
pub fn carry_over(earlier: &Spec, machine: &Arc<Machine>, text: String) -> (Played, String) {
    let first = run(machine, &text);
    if first.error.is_none() {
        return (first, text);
    }
    let renamings = references::renamings(earlier, &machine.spec);
    let renamed = |line: &str| {
        let (mut result, code) = (line.to_string(), line.split('#').next().unwrap_or_default());
        for (name, span) in crate::syntax::names(code).collect::<Vec<_>>().into_iter().rev() {
            renamings.get(name).into_iter().for_each(|new| result.replace_range(span.range(), new));
        }
        result + "\n"
    };
    let mut lines: Vec<_> = text.lines().map(renamed).collect();
    loop {
        let (text, is_choice) = (lines.concat(), |line: &&String| line.starts_with("choose "));
        let run = run(machine, &text);
        let refused = run.error.as_ref().and_then(|error| lines.get(error.line - 1));
        let Some(choice) = refused.filter(is_choice).cloned() else { return (run, text) };
        let later = lines.split_off(run.error.map_or(0, |error| error.line - 1));
        lines.extend(later.into_iter().filter(|line| *line != choice));
    }
}

/// The text of a scenario that makes these moves.
pub fn write_moves(model: &Model, moves: &[Move]) -> String {
    let mut text = String::new();
    for Move { input, choices } in moves {
        let _ = writeln!(text, "{}", input.spell(model));
        for (variable, value) in choices {
            let _ = writeln!(text, "choose {}", model[*variable].equation(*value));
        }
    }
    text
}

/// The text of a scenario that repeats a run, with its expectations and its loop.
pub fn write(trace: &Trace) -> String {
    let (mut text, mut expectations) = (String::new(), trace.expectations.iter().peekable());
    for (index, step) in trace.steps().iter().enumerate() {
        text += &write_moves(trace.machine(), step.as_move().as_slice());
        while let Some(expectation) = expectations.next_if(|it| it.step == index) {
            let _ = writeln!(text, "expect {}", expectation.text);
        }
        text.extend((trace.loop_start == Some(index)).then_some("loop\n"));
    }
    text
}

/// For reading only: at most about `most` lines, from both ends.
pub fn abridged(text: &str, most: usize) -> String {
    let lines: Vec<_> = text.lines().collect();
    match lines.len() {
        0 => "# the initial state".into(),
        count if count <= most + 1 => lines.join("\n"),
        count => format!(
            "{}\n# … {} more lines …\n{}",
            lines[..most / 2].join("\n"),
            count - most,
            lines[count - most / 2..].join("\n")
        ),
    }
}

fn perform(trace: &mut Trace, commands: &[(usize, Command)]) -> Result<(), LineError> {
    let machine = trace.machine().clone();
    let mut commands = commands.iter().peekable();
    while let Some((line, command)) = commands.next() {
        let stop = |line: usize, message: &str| Err(LineError { line, message: message.into() });
        let input = match command {
            Command::Input(input) => *input,
            Command::WaitUntil(time) => {
                Input::Wait(time.saturating_sub(trace.interpreter().time()))
            }
            Command::Choose(..) => {
                return stop(*line, "`choose` must come straight after an input");
            }
            Command::Loop if trace.loop_start.is_some() => {
                return stop(*line, "there is a `loop` line already");
            }
            Command::Loop => {
                trace.loop_start = Some(trace.last());
                continue;
            }
            Command::Expect(predicate, text) => {
                let holds = trace.interpreter().holds(*predicate);
                trace.expectations.push(Expectation {
                    step: trace.last(),
                    text: text.clone(),
                    holds,
                    line: Some(*line),
                });
                continue;
            }
        };
        let (mut choices, mut choice_lines) = (Vec::new(), Vec::new());
        while let Some((line, Command::Choose(id, value))) =
            commands.next_if(|it| matches!(it.1, Command::Choose(..)))
        {
            choices.push((*id, *value));
            choice_lines.push((Refusal::NotOnOffer(*id, *value), *line));
        }
        if let Err(refusal) = trace.apply(&Move { input, choices }) {
            let culprit = choice_lines.iter().find(|(cause, _)| *cause == refusal);
            return stop(culprit.map_or(*line, |it| it.1), &refusal.describe(&machine));
        }
    }
    Ok(())
}

fn read(model: &mut Model, text: &str) -> (Vec<(usize, Command)>, Option<LineError>) {
    let mut commands = Vec::new();
    for (index, line) in text.lines().enumerate() {
        let code = line.split('#').next().unwrap_or_default().trim();
        match command(model, code) {
            _ if code.is_empty() => {}
            Ok(command) => commands.push((index + 1, command)),
            Err(message) => return (commands, Some(LineError { line: index + 1, message })),
        }
    }
    (commands, None)
}

fn command(model: &mut Model, line: &str) -> Result<Command, String> {
    let (word, rest) =
        line.split_at(line.find(|it: char| it.is_whitespace() || it == '(').unwrap_or(line.len()));
    // These words are not reserved, so a variable may have one as its name.
    let is = |keyword| word.eq_ignore_ascii_case(keyword) && !rest.trim_start().starts_with('=');
    if is("expect") {
        return condition(model, rest)
            .map(|predicate| Command::Expect(predicate, rest.trim().into()));
    }
    if is("loop") && rest.is_empty() {
        return Ok(Command::Loop);
    }
    let Some((name, value)) = (if is("choose") { rest } else { line }).split_once('=') else {
        return Err("expected `name = value`, `time += amount`, `choose name = value` or `expect condition`".into());
    };
    let (name, value) = (name.trim(), value.trim());
    let bare = name.strip_suffix('+').map_or(name, str::trim_end);
    if bare.eq_ignore_ascii_case("time") && model.variable(bare).is_none() {
        let amount = time(model, value)?;
        return Ok(if bare == name {
            Command::WaitUntil(amount)
        } else {
            Command::Input(Input::Wait(amount))
        });
    }
    let Some(id) = model.variable(name) else {
        return Err(match model.scope.symbol(name) {
            Some(_) => format!("`{name}` is not a variable"),
            None => model.unknown_name(name).to_string(),
        });
    };
    let value_type = model[id].value_type.clone();
    let value = value_of(model, value, &value_type)?;
    match model[id].role {
        _ if is("choose") => Ok(Command::Choose(id, value)),
        Role::Monitored => Ok(Command::Input(Input::Set(id, value))),
        role => {
            Err(format!("`{name}` is a {}, and only a monitored variable is an input", role.noun()))
        }
    }
}

/// A formula that reads one state.
pub fn condition(model: &mut Model, text: &str) -> Result<Predicate, String> {
    match model.formula(text).map_err(|problem| problem.to_string())? {
        Predicate { two_state: true, .. } => {
            Err("this must be a condition on one state, with no event or prime".into())
        }
        predicate => Ok(predicate),
    }
}

fn time(model: &mut Model, text: &str) -> Result<i64, String> {
    if !model.is_timed() {
        return Err("time cannot pass, because the specification has no time unit".into());
    }
    let whole = Type::Number { bounds: Bounds::CLOCK, places: 0 };
    let without_unit = text.strip_suffix(model.spec.header().time_unit.trim());
    without_unit
        .and_then(|amount| whole.read(amount.trim()))
        .map_or_else(|| value_of(model, text, &whole), Ok)
}

fn value_of(model: &mut Model, text: &str, wanted: &Type) -> Result<i64, String> {
    if text.is_empty() {
        return Err("a value is missing after `=`".into());
    }
    wanted
        .read(text)
        .map_or_else(|| model.constant(text, wanted).map_err(|problem| problem.to_string()), Ok)
}
