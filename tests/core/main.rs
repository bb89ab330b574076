//! Holds the language, the engines and the analyses to known outcomes and to exhaustive search.

mod arithmetic;
mod behaviour;
mod cases;
mod edits;
mod engines;
mod findings;
mod future;
mod generator;
mod language;
mod memory;
mod robustness;
mod samples;
mod yardstick;
