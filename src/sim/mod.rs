//! The interpreter, scenarios and traces. This *is* the meaning of a specification: every other
//! answer is checked against it. Nothing here knows about solvers.

mod agenda;
pub mod cells;
mod deadline;
pub mod exhaustive;
pub mod explain;
mod initial;
mod interpreter;
mod machine;
mod offers;
mod pace;
mod run;
pub mod scenario;
pub mod scenario_text;
mod step;
mod trace;
mod wander;

pub use initial::{at_rest, start_with};
pub use interpreter::{Interpreter, Snapshot};
pub use machine::{Machine, Origin};
pub(crate) use offers::{faults, offers};
pub use run::Run;
pub use step::{Change, Fault, Input, Move, Offer, Refusal, Step};
pub use trace::{Expectation, MOST_STEPS, Timer, Trace};
pub use wander::Repertoire;
