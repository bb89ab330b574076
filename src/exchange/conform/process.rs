//! A child process that answers a line with a line, and that leaves nothing running behind it.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

const LONGEST_REPLY: u64 = 16 << 20;
/// How often a wait looks at whether it should end.
const POLLING: Duration = Duration::from_millis(10);
/// How long a program has to finish after the end of its input, say to write its coverage data.
const TIME_TO_FINISH: Duration = Duration::from_secs(2);
/// How long it has once it has closed its output, or has been told to stop.
const TIME_TO_EXIT: Duration = Duration::from_millis(300);

/// A running program. Both pipes have threads of their own, so one that hangs cannot hang us.
pub struct Process {
    child: Child,
    /// Dropping it closes the program's input.
    requests: Option<Sender<String>>,
    replies: Receiver<Vec<u8>>,
}

/// What a program did instead of replying.
pub enum NoReply {
    Silent,
    Ended(ExitStatus),
    Closed,
}

impl Process {
    pub fn start(command: &[OsString]) -> Result<Process, String> {
        let (program, arguments) = command.split_first().ok_or("there is no command to run")?;
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = group::spawn(&mut command)
            .map_err(|cause| format!("cannot start `{}`: {cause}", program.display()))?;
        let input = child.stdin.take().expect("it was piped");
        let output = child.stdout.take().expect("it was piped");
        let (requests, to_send) = mpsc::channel();
        let (received, replies) = mpsc::sync_channel(1);
        thread::spawn(move || send_lines(&to_send, input));
        thread::spawn(move || receive_lines(output, &received));
        Ok(Process { child, requests: Some(requests), replies })
    }

    pub fn ask(
        &mut self,
        line: String,
        is_too_late: impl Fn() -> bool,
    ) -> Result<Vec<u8>, NoReply> {
        if let Some(requests) = &self.requests {
            // If it has stopped reading, the missing reply says so.
            let _ = requests.send(line);
        }
        loop {
            match self.replies.recv_timeout(POLLING) {
                Ok(reply) => return Ok(reply),
                Err(RecvTimeoutError::Timeout) if is_too_late() => return Err(NoReply::Silent),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(self.wait(TIME_TO_EXIT).map_or(NoReply::Closed, NoReply::Ended));
                }
            }
        }
    }

    /// Waits until the program has ended and its children have closed its output. What they still
    /// print is discarded, so that a full pipe cannot hold them up.
    fn wait(&mut self, patience: Duration) -> Option<ExitStatus> {
        let deadline = Instant::now() + patience;
        loop {
            let is_closed =
                self.replies.recv_timeout(POLLING) == Err(RecvTimeoutError::Disconnected);
            let status = self.child.try_wait().ok().flatten();
            if is_closed && status.is_some() || Instant::now() >= deadline {
                return status;
            }
            if is_closed {
                thread::sleep(POLLING);
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.requests = None;
        self.wait(TIME_TO_FINISH);
        group::ask_to_stop(&self.child);
        self.wait(TIME_TO_EXIT);
        group::kill(&self.child);
        // It has usually ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn send_lines(lines: &Receiver<String>, mut input: ChildStdin) {
    for line in lines {
        if input.write_all(line.as_bytes()).is_err() {
            return;
        }
    }
}

fn receive_lines(output: ChildStdout, lines: &SyncSender<Vec<u8>>) {
    let mut output = BufReader::new(output);
    loop {
        let mut line = Vec::new();
        let read = output.by_ref().take(LONGEST_REPLY).read_until(b'\n', &mut line);
        if read.is_err() || line.is_empty() || lines.send(line).is_err() {
            return;
        }
    }
}

/// A program leads a process group, so that the children of a wrapper script end with it.
#[cfg(unix)]
mod group {
    use std::io;
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command};
    use std::sync::{Mutex, MutexGuard, Once, PoisonError};

    use rustix::process::{Pid, Signal, kill_process_group};
    use signal_hook::consts::{SIGINT, SIGTERM};
    use signal_hook::iterator::Signals;

    fn running() -> MutexGuard<'static, Vec<Pid>> {
        static RUNNING: Mutex<Vec<Pid>> = Mutex::new(Vec::new());
        RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn spawn(command: &mut Command) -> io::Result<Child> {
        static WATCHING: Once = Once::new();
        WATCHING.call_once(end_groups_on_interrupt);
        let mut running = running();
        let child = command.process_group(0).spawn()?;
        running.push(Pid::from_child(&child));
        Ok(child)
    }

    pub fn ask_to_stop(leader: &Child) {
        // This fails only if the group is empty.
        let _ = kill_process_group(Pid::from_child(leader), Signal::TERM);
    }

    pub fn kill(leader: &Child) {
        let group = Pid::from_child(leader);
        let _ = kill_process_group(group, Signal::KILL);
        running().retain(|other| *other != group);
    }

    /// Ctrl+C reaches only the terminal's own group, which these have left.
    fn end_groups_on_interrupt() {
        let Ok(mut signals) = Signals::new([SIGINT, SIGTERM]) else { return };
        std::thread::spawn(move || {
            for signal in signals.forever() {
                // Held to the end, so that the test cannot report the killing as a failure.
                let running = running();
                for group in running.iter() {
                    let _ = kill_process_group(*group, Signal::KILL);
                }
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        });
    }
}

/// Without process groups, only the program itself is ended.
#[cfg(not(unix))]
mod group {
    use std::process::{Child, Command};

    pub fn spawn(command: &mut Command) -> std::io::Result<Child> {
        command.spawn()
    }

    pub fn ask_to_stop(_: &Child) {}

    pub fn kill(_: &Child) {}
}
