//! The widgets that every panel is built from. They know the tokens, and nothing of the document.

mod buttons;
mod controls;
mod frames;
mod lists;
mod records;
mod text;

pub use buttons::*;
pub use controls::*;
pub use frames::*;
pub use lists::*;
pub use records::*;
pub use text::*;
