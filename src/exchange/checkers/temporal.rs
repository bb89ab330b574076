//! Temporal formulas, as Promela and SMV spell them.

use super::printer::LONGEST_EXPRESSION;
use crate::model::{Predicate, Temporal, TemporalPart, Term};

/// How one checker spells a formula. Both write `U` for until and `V` for release.
pub struct Spelling {
    /// For false and true, and for AND and OR.
    pub truths: [&'static str; 2],
    pub connectives: [&'static str; 2],
    pub always: &'static str,
    pub eventually: &'static str,
    pub next: fn(&str) -> String,
}

impl Spelling {
    /// `atom` is given what an atom says of a step, and of the start. `name` is the assertion's.
    pub fn formula(
        &self,
        name: &str,
        formula: &Temporal,
        mut atom: impl FnMut(Predicate, Predicate) -> String,
    ) -> Result<String, String> {
        let [falsehood, truth] = self.truths;
        let mut texts = Vec::<String>::new();
        for part in &formula.parts {
            let joined = |operands: &[usize], operator: &str| {
                let operands: Vec<_> = operands.iter().map(|it| &*texts[*it]).collect();
                format!("({})", operands.join(&format!(" {operator} ")))
            };
            let text = match *part {
                TemporalPart::Atom { predicate, .. } if predicate.term == Term::TRUE => {
                    truth.into()
                }
                TemporalPart::Atom { predicate, .. } if predicate.term == Term::FALSE => {
                    falsehood.into()
                }
                TemporalPart::Atom { predicate, at_start } => atom(predicate, at_start),
                TemporalPart::All(ref operands) => joined(operands, self.connectives[0]),
                TemporalPart::Any(ref operands) => joined(operands, self.connectives[1]),
                TemporalPart::Next(operand) => (self.next)(&texts[operand]),
                TemporalPart::Until(a, b) if texts[a] == truth => {
                    format!("({} {})", self.eventually, texts[b])
                }
                TemporalPart::Release(a, b) if texts[a] == falsehood => {
                    format!("({} {})", self.always, texts[b])
                }
                TemporalPart::Until(a, b) => joined(&[a, b], "U"),
                TemporalPart::Release(a, b) => joined(&[a, b], "V"),
            };
            if text.len() as u64 > LONGEST_EXPRESSION {
                return Err(format!("`{name}` is too deeply nested to write out"));
            }
            texts.push(text);
        }
        Ok(texts.pop().expect("the last part is the whole formula"))
    }
}
