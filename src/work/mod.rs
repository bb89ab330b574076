//! Long work: stopping it, limiting its time, and spreading it over cores.
//! Nothing here knows what the work is.

mod control;
mod cores;
mod memory;
mod threads;

pub use control::Control;
pub use cores::{Cores, Waiting};
pub use memory::default_memory;
pub use threads::{both, lock, panic_message, parallel_map, spawn};
