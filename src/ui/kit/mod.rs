//! The widgets that every panel is built from. They know the tokens, and nothing of the document.

mod buttons;
mod frames;
mod lists;
mod text;

pub use buttons::*;
pub use frames::*;
pub use lists::*;
pub use text::*;
