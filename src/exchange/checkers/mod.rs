//! Exports for outside model checkers. Each has the same runs as the specification.

mod aiger;
mod printer;
mod promela;
mod smv;

pub use aiger::aiger;
pub use promela::promela;
pub use smv::smv;

/// Text that is safe within a comment of any of these formats, and on one line.
fn comment(text: &str) -> String {
    let is_plain = |it: char| it.is_alphanumeric() || " .,:;()'=<>!+_@{}[]".contains(it);
    text.chars()
        .take(200)
        .map(|it| if is_plain(it) { it } else { ' ' })
        .collect::<String>()
        .trim()
        .into()
}
