//! Holds the language, the engines and the analyses to known outcomes and to exhaustive search.

mod arithmetic;
mod behaviour;
mod bounds;
mod cases;
mod edits;
mod engines;
mod families;
mod findings;
mod format_2;
mod future;
mod gathering;
mod generator;
mod generator_2;
mod goals;
mod help;
mod language;
mod lowering;
mod memory;
mod oracle;
mod patterns;
mod reference;
mod robustness;
mod samples;
mod shrink;
mod temporal;
mod yardstick;
