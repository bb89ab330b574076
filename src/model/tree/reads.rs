//! Which variables a tree reads, and in which state.

use super::{Form, Tree};
use crate::model::VariableId;
use crate::spec::Span;
use crate::syntax::{Function, Operator};

/// A variable's name in the text.
#[derive(Clone, Copy, Debug)]
pub struct Mention {
    pub variable: VariableId,
    pub span: Span,
    pub old: bool,
    pub new: bool,
    /// Whether it stands in the argument of an event.
    pub is_trigger: bool,
}

#[derive(Clone, Copy)]
struct Reading {
    old: bool,
    new: bool,
    is_trigger: bool,
    /// Within the old value of a `SINCE` or a `LAST`, whose event belongs to earlier steps.
    is_past: bool,
}

impl Tree {
    /// With `in_new_state`, the tree is a condition that is read after the step.
    pub fn mentions(&self, in_new_state: bool) -> Vec<Mention> {
        let reading =
            Reading { old: !in_new_state, new: in_new_state, is_trigger: false, is_past: false };
        let mut mentions = Vec::new();
        self.add_mentions(reading, &mut mentions);
        mentions
    }

    pub fn reads_time(&self) -> bool {
        matches!(self.form, Form::Elapsed | Form::TimePasses)
            || self.is_clock()
            || self.operands.iter().any(Tree::reads_time)
    }

    fn add_mentions(&self, reading: Reading, mentions: &mut Vec<Mention>) {
        let before = Reading { old: true, new: false, ..reading };
        let throughout = Reading { old: true, new: true, ..reading };
        let inner = match self.form {
            Form::Variable(variable) => {
                let occurring = Reading { is_trigger: true, ..throughout };
                let Reading { old, new, is_trigger, is_past } =
                    if self.is_event() { occurring } else { reading };
                let (old, new) = (old || is_past, new && !is_past);
                mentions.push(Mention { variable, span: self.span, old, new, is_trigger });
                return;
            }
            Form::Prime => Reading { old: false, new: true, ..reading },
            Form::Event(_) => Reading { is_trigger: true, ..throughout },
            Form::Call(Function::Since | Function::Last) => {
                Reading { is_past: reading.is_past || !reading.new, ..before }
            }
            _ => reading,
        };
        if let Some(timeout) = self.as_timeout() {
            timeout.clock.add_mentions(before, mentions);
            timeout.bound.add_mentions(Reading { is_trigger: true, ..throughout }, mentions);
        } else if self.operator() == Some(Operator::While) {
            self.operands[0].add_mentions(reading, mentions);
            self.operands[1].add_mentions(throughout, mentions);
        } else {
            for operand in &self.operands {
                operand.add_mentions(inner, mentions);
            }
        }
    }
}
