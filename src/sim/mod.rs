//! The interpreter, scenarios and traces. This *is* the meaning of a specification: every other
//! answer is checked against it. Nothing here knows about solvers.

pub mod exhaustive;
pub mod explain;
mod interpreter;
mod machine;
mod pace;
pub mod scenario;
pub mod scenario_text;
mod step;
mod trace;
mod wander;

pub use interpreter::{Interpreter, Snapshot};
pub(crate) use interpreter::{faults, offers};
pub use machine::{Machine, Origin};
pub use step::{Change, Fault, Input, Move, Offer, Refusal, Step};
pub use trace::{Expectation, MOST_STEPS, Trace};
pub use wander::Repertoire;
