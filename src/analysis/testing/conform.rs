//! Tests a running program against the specification. `docs/testing.md` gives the protocol.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use serde_json::{Value, json};

use super::{Criterion, generate};
use crate::analysis::Analyst;
use crate::model::{Role, VariableId};
use crate::sim::{Input, Interpreter, Machine, Move, Repertoire, Snapshot, scenario};
use crate::spec::counted;

const LONGEST_REPLY: u64 = 16 << 20;
const STEPS_PER_RANDOM_RUN: usize = 200;
/// The steps that shrinking may send.
const SHRINKING_BUDGET: usize = 200_000;
/// Overlaps that no output shows yet leave several states possible. Past this many, a run ends.
const MOST_POSSIBLE_STATES: usize = 1024;

#[derive(Clone, Debug)]
pub struct Request {
    /// The program and its arguments. No shell reads them.
    pub command: Vec<OsString>,
    pub random_runs: usize,
    pub reply_time: Duration,
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    pub runs: usize,
    pub steps: usize,
    /// Whether every run that was asked for was made.
    pub is_complete: bool,
    pub failure: Option<Failure>,
}

impl Report {
    pub fn summary(&self) -> String {
        let effort =
            format!("{} of {} in all", counted(self.runs, "run"), counted(self.steps, "step"));
        match &self.failure {
            Some(failure) => format!("failed in run {}: {}", self.runs, failure.message),
            None if self.is_complete => {
                format!("the program agreed with the specification on {effort}")
            }
            None => format!("stopped early, with no disagreement in {effort}"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Failure {
    /// Whether the program gave a proper reply with a wrong value.
    pub is_mismatch: bool,
    pub message: String,
    /// Ends at the step that failed, with what the specification expects there.
    pub scenario: String,
}

/// An error means that the program could not be started.
pub fn conform(
    machine: &Arc<Machine>,
    request: &Request,
    analyst: &Analyst,
    mut progress: impl FnMut(usize, usize),
) -> Result<Report, String> {
    let mut session = Session::start(machine, request, analyst)?;
    let suite = generate(machine, &Criterion::ALL, &analyst.share(2), |_, _| {});
    let (repertoire, mut random) =
        (Repertoire::new(machine), fastrand::Rng::with_seed(analyst.options.seed));
    let mut random_run = || {
        let mut interpreter = Interpreter::new(machine);
        let steps = (0..STEPS_PER_RANDOM_RUN).map_while(|_| {
            repertoire
                .attempt_random(&mut interpreter, &mut random)
                .then(|| interpreter.commit())?;
            interpreter.last_step().input
        });
        steps.collect::<Vec<_>>()
    };
    let (total, mut report) = (suite.tests.len() + request.random_runs, Report::default());
    while report.runs < total && report.failure.is_none() && !analyst.control.is_over() {
        let inputs = suite
            .tests
            .get(report.runs)
            .map_or_else(&mut random_run, |test| test.moves.iter().map(|it| it.input).collect());
        let result = session.run(&inputs);
        (report.runs, report.steps) = (report.runs + 1, session.steps);
        report.failure = result
            .err()
            .filter(|_| !analyst.control.is_over())
            .map(|(inputs, failure)| session.shrink(inputs, failure));
        progress(report.runs, total);
    }
    Ok(Report { is_complete: report.runs == total && !analyst.control.is_over(), ..report })
}

struct Session<'a> {
    machine: &'a Arc<Machine>,
    analyst: &'a Analyst,
    outputs: Vec<VariableId>,
    interpreter: Interpreter,
    start: Snapshot,
    child: Child,
    /// Both pipes have threads of their own, so that a program that hangs cannot hang us.
    requests: mpsc::Sender<String>,
    replies: mpsc::Receiver<Vec<u8>>,
    reply_time: Duration,
    steps: usize,
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = (self.child.kill(), self.child.wait());
    }
}

impl<'a> Session<'a> {
    fn start(
        machine: &'a Arc<Machine>,
        request: &Request,
        analyst: &'a Analyst,
    ) -> Result<Session<'a>, String> {
        let (program, arguments) =
            request.command.split_first().ok_or("there is no command to run")?;
        let started = Command::new(program)
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn();
        let mut child =
            started.map_err(|cause| format!("cannot start `{}`: {cause}", program.display()))?;
        let (mut input, output) =
            child.stdin.take().zip(child.stdout.take()).expect("both were piped");
        let ((requests, to_send), (received, replies)) =
            (mpsc::channel::<String>(), mpsc::sync_channel(1));
        std::thread::spawn(move || {
            to_send.iter().try_for_each(|line| input.write_all(line.as_bytes()))
        });
        std::thread::spawn(move || {
            let (mut output, mut line) = (BufReader::new(output), Vec::new());
            while output
                .by_ref()
                .take(LONGEST_REPLY)
                .read_until(b'\n', &mut line)
                .is_ok_and(|length| length > 0)
                && received.send(std::mem::take(&mut line)).is_ok()
            {}
        });
        let (interpreter, outputs) =
            (Interpreter::new(machine), machine.with_role(Role::Controlled).collect());
        Ok(Session {
            machine,
            analyst,
            outputs,
            start: interpreter.snapshot(),
            interpreter,
            child,
            requests,
            replies,
            reply_time: request.reply_time,
            steps: 0,
        })
    }

    /// An input that the specification refuses is passed over. On failure, gives the inputs sent.
    fn run(&mut self, inputs: &[Input]) -> Result<(), (Vec<Input>, Failure)> {
        let (machine, mut sent) = (self.machine, Vec::new());
        // Each state that the specification may be in, with the moves that lead there.
        let mut possible = vec![(self.start.clone(), None::<Arc<Trail>>)];
        for input in [None].into_iter().chain(inputs.iter().copied().map(Some)) {
            let next =
                input.map_or_else(|| possible.clone(), |input| self.successors(&possible, input));
            if next.is_empty() {
                continue;
            } else if next.len() > MOST_POSSIBLE_STATES {
                break;
            }
            sent.extend(input);
            let failure = |is_mismatch, message, expected: &[VariableId]| {
                let (state, trail) = &next[0];
                let expectations = expected.iter().map(|id| {
                    format!("expect {}\n", machine[*id].equation(state.values()[id.index()]))
                });
                let scenario = scenario::write_moves(machine, &Trail::moves(trail))
                    + &expectations.collect::<String>();
                (sent.clone(), Failure { is_mismatch, message, scenario })
            };
            let values = self.exchange(input).map_err(|message| failure(false, message, &[]))?;
            let wrong = |state: &Snapshot| -> Vec<_> {
                values
                    .iter()
                    .filter(|(id, value)| state.values()[id.index()] != *value)
                    .copied()
                    .collect()
            };
            possible = next.iter().filter(|(state, _)| wrong(state).is_empty()).cloned().collect();
            if possible.is_empty() {
                let (wrong, expected) = (wrong(&next[0].0), next[0].0.values());
                let says = |&(id, value): &(VariableId, i64)| {
                    format!(
                        "the program gives {}, but the specification gives {}",
                        machine[id].equation(value),
                        machine[id].spell(expected[id.index()])
                    )
                };
                let ids: Vec<_> = wrong.iter().map(|(id, _)| *id).collect();
                return Err(failure(
                    true,
                    wrong.iter().map(says).collect::<Vec<_>>().join("; "),
                    &ids,
                ));
            }
        }
        Ok(())
    }

    fn successors(
        &mut self,
        states: &[(Snapshot, Option<Arc<Trail>>)],
        input: Input,
    ) -> Vec<(Snapshot, Option<Arc<Trail>>)> {
        let mut next = indexmap::IndexMap::new();
        for (state, trail) in states {
            let mut moves = Vec::new();
            self.interpreter.restore(state);
            self.interpreter.each_outcome(input, |step| moves.extend(step.last_step().as_move()));
            for step in moves {
                self.interpreter.restore(state);
                self.interpreter.attempt_exactly(&step).expect("an outcome that exists");
                self.interpreter.commit();
                let trail = Some(Arc::new(Trail { last: step, earlier: trail.clone() }));
                next.entry(self.interpreter.values().to_vec())
                    .or_insert((self.interpreter.snapshot(), trail));
            }
        }
        next.into_values().collect()
    }

    /// Sends an input, or with `None` a reset, and reads the controlled variables.
    fn exchange(&mut self, input: Option<Input>) -> Result<Vec<(VariableId, i64)>, String> {
        let machine = self.machine;
        let request = match input {
            None => json!({ "reset": true }),
            Some(Input::Wait(amount)) => json!({ "wait": amount }),
            Some(Input::Set(id, value)) => {
                json!({ "set": machine[id].name, "value": machine[id].spell(value) })
            }
        };
        self.steps += usize::from(input.is_some());
        // If it has stopped reading, the missing reply says so.
        let _ = self.requests.send(format!("{request}\n"));
        let patience = self.analyst.control.within(self.reply_time);
        let line = loop {
            match self.replies.recv_timeout(Duration::from_millis(20)) {
                Ok(line) => break line,
                Err(mpsc::RecvTimeoutError::Timeout) if !patience.is_over() => {}
                Err(mpsc::RecvTimeoutError::Timeout) => {
                    return Err(format!(
                        "the program did not reply to {request} within {:?}; does it flush its output?",
                        self.reply_time
                    ));
                }
                Err(mpsc::RecvTimeoutError::Disconnected) => {
                    std::thread::sleep(Duration::from_millis(50));
                    let status = self
                        .child
                        .try_wait()
                        .ok()
                        .flatten()
                        .map_or("closed its output".into(), |it| format!("ended ({it})"));
                    return Err(format!("the program {status} instead of replying to {request}"));
                }
            }
        };
        let shown: String = String::from_utf8_lossy(&line).trim().chars().take(200).collect();
        let reply: serde_json::Map<String, Value> = serde_json::from_slice(&line)
            .map_err(|_| format!("the program's reply is not a JSON object: {shown}"))?;
        let read = |id: &VariableId| {
            let (variable, name) = (&machine[*id], &machine[*id].name);
            let value = reply
                .get(name)
                .ok_or_else(|| format!("the program's reply has no `{name}`: {shown}"))?;
            let text = value.as_str().map_or_else(|| value.to_string(), String::from);
            let read = variable.value_type.read(&text);
            read.map(|value| (*id, value)).ok_or_else(|| {
                format!(
                    "the program gives `{name}` as {value}, which is no value of {}",
                    variable.value_type
                )
            })
        };
        self.outputs.iter().map(read).collect()
    }

    /// Drops ever smaller stretches of the inputs, for as long as the program still disagrees.
    fn shrink(&mut self, mut inputs: Vec<Input>, mut failure: Failure) -> Failure {
        let (last_step, mut size) = (self.steps + SHRINKING_BUDGET, inputs.len().div_ceil(2));
        while failure.is_mismatch && size > 0 {
            let (mut end, length) = (inputs.len(), inputs.len());
            while end > 0 && self.steps < last_step && !self.analyst.control.is_over() {
                let start = end.saturating_sub(size);
                match self.run(&[&inputs[..start], &inputs[end..]].concat()) {
                    Err(smaller) if smaller.1.is_mismatch => (inputs, failure) = smaller,
                    Err(_) => return failure,
                    Ok(()) => {}
                }
                end = start.min(inputs.len());
            }
            size = if size == 1 && inputs.len() < length { 1 } else { size / 2 };
        }
        failure
    }
}

/// The moves so far. States that share a past share it in memory.
struct Trail {
    last: Move,
    earlier: Option<Arc<Trail>>,
}

impl Trail {
    fn moves(trail: &Option<Arc<Trail>>) -> Vec<Move> {
        let mut moves: Vec<_> = std::iter::successors(trail.as_deref(), |it| it.earlier.as_deref())
            .map(|it| it.last.clone())
            .collect();
        moves.reverse();
        moves
    }
}

impl Drop for Trail {
    /// One link at a time, since a long run would overflow the stack.
    fn drop(&mut self) {
        while let Some(mut earlier) = self.earlier.take().and_then(Arc::into_inner) {
            self.earlier = earlier.earlier.take();
        }
    }
}
