//! Scenarios: reading and running their text, and writing a run as one.

use std::fmt::Write;
use std::sync::Arc;

use super::{Expectation, Input, Machine, Move, Refusal, Trace};
use crate::model::{
    Bounds, Evaluator, Model, Predicate, Problem, Role, Type, VariableId, references,
};
use crate::spec::Spec;
use crate::syntax;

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
    Start(VariableId, i64),
    /// It names a requirement, which changes nothing.
    Remark,
}

/// A word that starts a line and is no input.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keyword {
    Choose,
    Expect,
    Loop,
    Requirement,
    Start,
}

impl Keyword {
    /// The keyword of a line, and what follows it. None is reserved, so a variable may have one as
    /// its name.
    pub fn split(code: &str) -> Option<(Keyword, &str)> {
        let end = code.find(|it: char| it.is_whitespace() || it == '(').unwrap_or(code.len());
        let rest = code[end..].trim_start();
        let keyword = match code[..end].to_ascii_lowercase().as_str() {
            "loop" if rest.is_empty() => Keyword::Loop,
            _ if rest.is_empty() || rest.starts_with(['=', '[']) => return None,
            "choose" => Keyword::Choose,
            "expect" => Keyword::Expect,
            "requirement" => Keyword::Requirement,
            "start" => Keyword::Start,
            _ => return None,
        };
        Some((keyword, rest))
    }
}

pub fn run(machine: &Arc<Machine>, text: &str) -> Played {
    // Expectations may need clocks of their own, which must run from the start.
    let (machine, (commands, unreadable)) = machine.extended(|model| read(model, text));
    let is_heading =
        |(_, command): &&(usize, Command)| matches!(command, Command::Start(..) | Command::Remark);
    let (heading, commands) = commands.split_at(commands.iter().take_while(is_heading).count());
    let mut trace = match started(&machine, heading) {
        Ok(trace) => trace,
        Err(error) => return Played { trace: Trace::new(&machine), error: Some(error) },
    };
    let error = perform(&mut trace, commands).err().or(unreadable).or_else(|| {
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
        for (name, span) in syntax::names(code).collect::<Vec<_>>().into_iter().rev() {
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

/// The requirements that a scenario says it tests, each with its line, from 1.
pub fn requirements(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines()).filter_map(|(number, line)| match Keyword::split(code_of(line))? {
        (Keyword::Requirement, id) => Some((number, id)),
        _ => None,
    })
}

/// Each line, from 1, that takes steps, with the last of them. `trace` is the run of `text`.
pub fn steps_by_line(text: &str, trace: &Trace) -> Vec<(usize, usize)> {
    let (commands, _) = read(&mut Model::clone(trace.machine()), text);
    let steps = trace.steps();
    let mut lines = Vec::new();
    let mut step = 0;
    for (line, command) in commands {
        let until = match command {
            _ if step == trace.last() => break,
            Command::Input(Input::Set(..)) => 0,
            Command::Input(Input::Wait(amount)) => steps[step].time.saturating_add(amount),
            Command::WaitUntil(time) => time,
            _ => continue,
        };
        step += 1 + steps[step + 1..trace.last()].partition_point(|it| it.time < until);
        lines.push((line, step));
    }
    lines
}

/// The lines that set parameters and open inputs.
pub fn write_start(model: &Model, settings: &[(VariableId, i64)]) -> String {
    settings.iter().map(|(id, value)| format!("start {}\n", model[*id].equation(*value))).collect()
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
    let mut text = write_start(trace.machine(), &trace.settings());
    let mut expectations = trace.expectations.iter().peekable();
    for (index, step) in trace.steps().iter().enumerate() {
        text += &write_moves(trace.machine(), step.as_move().as_slice());
        while let Some(expectation) = expectations.next_if(|it| it.step == index) {
            let _ = writeln!(text, "expect {}", expectation.text);
        }
        if trace.loop_start == Some(index) {
            text += "loop\n";
        }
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

/// A run with no step yet, which starts as the first lines of a scenario say.
fn started(machine: &Arc<Machine>, heading: &[(usize, Command)]) -> Result<Trace, LineError> {
    let mut settings = Vec::new();
    let mut lines = Vec::new();
    for (line, command) in heading {
        if let Command::Start(id, value) = *command {
            if settings.iter().any(|(other, _)| *other == id) {
                let message = format!("`{}` has been given its start already", machine[id].name);
                return Err(LineError { line: *line, message });
            }
            settings.push((id, value));
            lines.push(*line);
        }
    }
    Trace::with_settings(machine, &settings).map_err(|refusal| {
        let is_culprit = |&(id, value): &(VariableId, i64)| {
            refusal == Refusal::OutsideType(id, value) || refusal == Refusal::OneStart(id)
        };
        let culprit = settings.iter().position(is_culprit).unwrap_or(settings.len() - 1);
        LineError { line: lines[culprit], message: refusal.describe(machine) }
    })
}

fn perform(trace: &mut Trace, commands: &[(usize, Command)]) -> Result<(), LineError> {
    let machine = trace.machine().clone();
    let mut evaluator = Evaluator::default();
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
            Command::Remark => continue,
            Command::Start(..) => {
                return stop(*line, "`start` must come before any input or expectation");
            }
            Command::Loop if trace.loop_start.is_some() => {
                return stop(*line, "there is a `loop` line already");
            }
            Command::Loop => {
                trace.loop_start = Some(trace.last());
                continue;
            }
            Command::Expect(predicate, text) => {
                let holds = trace.holds(&mut evaluator, *predicate, trace.last());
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
        let code = code_of(line);
        if code.is_empty() {
            continue;
        }
        match command(model, code) {
            Ok(command) => commands.push((index + 1, command)),
            Err(message) => return (commands, Some(LineError { line: index + 1, message })),
        }
    }
    (commands, None)
}

fn code_of(line: &str) -> &str {
    line.split('#').next().unwrap_or_default().trim()
}

fn command(model: &mut Model, line: &str) -> Result<Command, String> {
    let is_event = model.variable(line).is_some_and(|id| model[id].is_event());
    match Keyword::split(line) {
        Some((Keyword::Expect, text)) => {
            return Ok(Command::Expect(one_state(model.expectation(text))?, text.into()));
        }
        Some((Keyword::Requirement, _)) => return Ok(Command::Remark),
        Some((Keyword::Choose, text)) => {
            return assignment(model, text).map(|(id, value)| Command::Choose(id, value));
        }
        Some((Keyword::Start, text)) => {
            let (id, value) = assignment(model, text)?;
            if model[id].role.is_defined() {
                return Err(Refusal::OneStart(id).describe(model));
            }
            return Ok(Command::Start(id, value));
        }
        Some((Keyword::Loop, _)) if !is_event => return Ok(Command::Loop),
        _ => {}
    }
    let (name, value) =
        line.split_once('=').map_or((line, ""), |(name, value)| (name.trim(), value.trim()));
    let bare = name.strip_suffix('+').map_or(name, str::trim_end);
    if bare.eq_ignore_ascii_case("time") && model.variable(bare).is_none() && line.contains('=') {
        let amount = time(model, value)?;
        return Ok(if bare == name {
            Command::WaitUntil(amount)
        } else {
            Command::Input(Input::Wait(amount))
        });
    }
    let (id, value) = match model.variable(line) {
        Some(id) if is_event => (id, 1),
        _ => assignment(model, line)?,
    };
    match model[id].role {
        Role::Monitored => Ok(Command::Input(Input::Set(id, value))),
        Role::Parameter => Err(format!(
            "`{name}` is a parameter, which never changes; write `start {line}` before the first input"
        )),
        role => Err(format!(
            "`{name}` is {}, and only a monitored variable is an input",
            role.with_article()
        )),
    }
}

/// `name = value`
fn assignment(model: &mut Model, text: &str) -> Result<(VariableId, i64), String> {
    let Some((name, value)) = text.split_once('=') else {
        let is_like_an_event = syntax::is_identifier(text.split('[').next().unwrap_or_default());
        if is_like_an_event && model.declared().any(|id| model[id].is_event()) {
            variable(model, text)?;
        }
        return Err("expected `name = value`, the name of an event, `time += amount`, `choose name = value` or `expect condition`".into());
    };
    let id = variable(model, name.trim())?;
    if model[id].is_event() {
        return Err(format!(
            "`{0}` is an event, which has no value; write just `{0}`",
            model[id].name
        ));
    }
    let value_type = model[id].value_type.clone();
    Ok((id, value_of(model, value.trim(), &value_type)?))
}

fn variable(model: &Model, name: &str) -> Result<VariableId, String> {
    let bare = name.split('[').next().unwrap_or_default().trim_end();
    model.variable(name).filter(|id| model[*id].role.is_declared()).ok_or_else(|| {
        match (model.variables_named(bare).as_slice(), model.scope.symbol(bare)) {
            ([only], _) => {
                format!("`{name}` is not a variable; did you mean `{}`?", model[*only].name)
            }
            ([first, .., last], _) => {
                format!(
                    "`{name}` is not one of the members `{}` to `{}`",
                    model[*first].name, model[*last].name
                )
            }
            (_, Some(_)) => format!("`{name}` is not a variable"),
            (_, None) => model.unknown_name(bare).to_string(),
        }
    })
}

/// A formula that reads one state.
pub fn condition(model: &mut Model, text: &str) -> Result<Predicate, String> {
    one_state(model.formula(text))
}

fn one_state(formula: Result<Predicate, Box<Problem>>) -> Result<Predicate, String> {
    match formula.map_err(|problem| problem.to_string())? {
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
