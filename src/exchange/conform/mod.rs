//! Tests a running program, by talking to it in lines of JSON. `docs/testing.md` gives the protocol.

mod process;

use std::ffi::OsString;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;
use serde_json::json;
use serde_json::value::RawValue;

use crate::analysis::Analyst;
use crate::analysis::testing::conform::{self, Implementation, Report};
use crate::model::{Role, Type, VariableId};
use crate::sim::{Input, Machine};
use process::{NoReply, Process};

/// How much of a wrong reply is quoted, in characters.
const LONGEST_QUOTATION: usize = 200;

/// Which program to test, and how hard.
#[derive(Clone, Debug)]
pub struct Request {
    /// The program and its arguments. No shell reads them.
    pub command: Vec<OsString>,
    pub random_runs: usize,
    pub reply_time: Duration,
}

/// An error means that the program could not be started.
pub fn conform(
    machine: &Arc<Machine>,
    request: &Request,
    analyst: &Analyst,
    progress: impl FnMut(usize, usize),
) -> Result<Report, String> {
    let mut program = Program {
        machine,
        analyst,
        outputs: machine.with_role(Role::Controlled).collect(),
        reply_time: request.reply_time,
        process: Process::start(&request.command)?,
    };
    Ok(conform::test(machine, &mut program, request.random_runs, analyst, progress))
}

struct Program<'a> {
    machine: &'a Machine,
    analyst: &'a Analyst,
    outputs: Vec<VariableId>,
    reply_time: Duration,
    process: Process,
}

impl Implementation for Program<'_> {
    fn reset(&mut self, settings: &[(VariableId, i64)]) -> Result<Vec<(VariableId, i64)>, String> {
        let machine = self.machine;
        let mut request = json!({ "reset": true });
        let defaults = machine.open_variables().map(|id| (id, machine.initial()[id.index()]));
        for (id, value) in defaults.chain(settings.iter().copied()) {
            request["start"][&machine[id].name] = machine[id].spell(value).into();
        }
        self.ask(&request)
    }

    fn step(&mut self, input: Input) -> Result<Vec<(VariableId, i64)>, String> {
        self.ask(&match input {
            Input::Wait(amount) => json!({ "wait": amount }),
            Input::Set(id, _) if self.machine[id].is_event() => {
                json!({ "event": self.machine[id].name })
            }
            Input::Set(id, value) => {
                json!({ "set": self.machine[id].name, "value": self.machine[id].spell(value) })
            }
        })
    }
}

impl Program<'_> {
    fn ask(&mut self, request: &serde_json::Value) -> Result<Vec<(VariableId, i64)>, String> {
        let patience = self.analyst.control.within(self.reply_time);
        match self.process.ask(format!("{request}\n"), || patience.is_over()) {
            Ok(line) => self.read_reply(&line),
            Err(NoReply::Silent) => Err(format!(
                "the program did not reply to {request} within {:?}; does it flush its output?",
                self.reply_time
            )),
            Err(NoReply::Ended(status)) => {
                Err(format!("the program ended ({status}) instead of replying to {request}"))
            }
            Err(NoReply::Closed) => {
                Err(format!("the program closed its output instead of replying to {request}"))
            }
        }
    }

    fn read_reply(&self, line: &[u8]) -> Result<Vec<(VariableId, i64)>, String> {
        let shown = || -> String {
            String::from_utf8_lossy(line).trim().chars().take(LONGEST_QUOTATION).collect()
        };
        let reply: FxHashMap<String, &RawValue> = serde_json::from_slice(line)
            .map_err(|_| format!("the program's reply is not a JSON object: {}", shown()))?;
        let mut values = Vec::new();
        for &id in &self.outputs {
            let (name, wanted) = (&self.machine[id].name, &self.machine[id].value_type);
            let Some(written) = reply.get(name) else {
                return Err(format!("the program's reply has no `{name}`: {}", shown()));
            };
            let value = read_value(wanted, written.get()).ok_or_else(|| {
                format!("the program gives `{name}` as {written}, which is no value of {wanted}")
            })?;
            values.push((id, value));
        }
        Ok(values)
    }
}

/// A number is read by its digits, since a type may have more than a float holds. Failing that it
/// is taken as a printed float, such as `1e-06` or `0.10000000000000001`.
fn read_value(wanted: &Type, json: &str) -> Option<i64> {
    if let Ok(text) = serde_json::from_str::<String>(json) {
        return wanted.read(&text);
    }
    wanted.read(json).or_else(|| wanted.read(&json.parse::<f64>().ok()?.to_string()))
}
