//! Decides goals: each is a run to be found, or proved not to exist.
//! Nothing here knows what a goal is for.

mod backward;
mod bdd;
mod bmc;
mod board;
mod evidence;
mod explicit;
mod formula;
mod grouping;
mod induction;
pub mod local;
mod opening;
mod options;
mod pdr;
mod progress;
mod prover;
mod question;
mod random;
mod replay;
mod sat;
mod schedule;
mod smt;
mod starts;
mod stats;
mod task;
mod whole_runs;

use std::sync::{Arc, mpsc};
use std::time::Duration;

use crate::work::{Control, spawn};
pub use evidence::{Invariant, Proof};
pub use options::{Engine, Options, Reduction, Thresholds};
pub use question::{Goal, Outcome, Question};
pub use replay::{LassoReplayer, Replayer, Shrinking, drop_chunks};
pub use stats::TimeSpent;

use board::Board;

/// How often a thread that only waits looks for a reason to stop.
const POLL: Duration = Duration::from_millis(20);

/// Decides every goal, and tells `report` of each as soon as it is settled. Returns once all are,
/// the engines have given up, or `control` says to stop; it does not wait for them to wind down.
/// Gives the time that each goal has taken.
///
/// Panics if two engines have contradicted each other, since then no answer can be trusted.
pub fn solve(
    question: Question,
    options: &Options,
    control: &Control,
    mut report: impl FnMut(usize, Outcome),
) -> Vec<TimeSpent> {
    let mut is_open = vec![true; question.goals.len()];
    if is_open.is_empty() {
        return Vec::new();
    }
    let (sender, results) = mpsc::channel();
    let engines = control.child();
    let board = Arc::new(Board::new(question, options.clone(), engines.clone(), sender));
    let shared = board.clone();
    spawn(move || {
        shared.catch_panic(|| schedule::run(&shared));
        shared.close();
    });
    let mut open = is_open.len();
    while open > 0 {
        match results.recv_timeout(POLL) {
            Ok(Some((goal, outcome))) => {
                report(goal, outcome);
                is_open[goal] = false;
                open -= 1;
            }
            Err(mpsc::RecvTimeoutError::Timeout) if !control.is_over() => {}
            _ => break,
        }
    }
    engines.stop();
    board.check_agreement();
    for goal in (0..is_open.len()).filter(|goal| is_open[*goal]) {
        report(goal, board.unknown(goal, control));
    }
    board.stats.by_goal(is_open.len())
}

/// [`solve`], for callers that want only the outcomes.
pub fn decide(question: Question, options: &Options, control: &Control) -> Vec<Outcome> {
    let mut outcomes = vec![None; question.goals.len()];
    solve(question, options, control, |goal, outcome| outcomes[goal] = Some(outcome));
    outcomes.into_iter().flatten().collect()
}
