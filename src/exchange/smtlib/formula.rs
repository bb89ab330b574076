//! Terms as text. A part that is used twice is written once, in a `let`.

use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::{Script, apply, listed, number};
use crate::model::{Op, Operands, Term, VariableId};

/// A longer part gets a name even if it is used once, which keeps the nesting shallow.
const LONGEST_INLINE: usize = 400;

/// The texts of some terms, which are valid inside [`Formula::close`].
pub(super) struct Formula<'a> {
    script: &'a Script<'a>,
    texts: FxHashMap<Term, Text>,
    /// One for each `let`, from the outermost.
    bindings: Vec<Vec<String>>,
}

struct Text {
    text: String,
    /// How many `let`s it must stand in.
    depth: usize,
}

impl<'a> Formula<'a> {
    /// It keeps its own stack, since terms nest to any depth.
    pub fn new(script: &'a Script<'a>, roots: impl IntoIterator<Item = Term>) -> Formula<'a> {
        let mut formula = Formula { script, texts: FxHashMap::default(), bindings: Vec::new() };
        let mut uses = FxHashMap::<Term, usize>::default();
        let mut order = Vec::new();
        let mut pending: Vec<_> = roots.into_iter().map(|root| (root, false)).collect();
        while let Some((term, is_expanded)) = pending.pop() {
            if is_expanded {
                order.push(term);
                continue;
            }
            let count = uses.entry(term).or_default();
            *count += 1;
            if *count == 1 {
                pending.push((term, true));
                pending.extend(formula.parts(term).into_iter().map(|part| (part, false)));
            }
        }
        for term in order {
            formula.add(term, uses[&term] > 1);
        }
        formula
    }

    pub fn text(&self, term: Term) -> String {
        self.texts[&term].text.clone()
    }

    /// As [`Formula::text`], with a constant spelt as a value of a variable.
    pub fn value(&self, term: Term, of: VariableId) -> String {
        match self.script.terms.as_constant(term) {
            Some(value) => self.script.constant(of, value),
            None => self.text(term),
        }
    }

    /// `body`, inside the `let`s that its terms need.
    pub fn close(&self, body: &str) -> String {
        let lets =
            self.bindings.iter().map(|it| format!("(let ({})\n    ", it.join("\n          ")));
        format!("{}{body}{}", lets.collect::<String>(), ")".repeat(self.bindings.len()))
    }

    fn parts(&self, term: Term) -> Operands {
        let terms = self.script.terms;
        if let Op::Reached(clock) = terms.op(term) {
            return smallvec![terms.definition(clock)];
        }
        // A true clock stops at no cap, which leaves its minimum with one operand.
        let operands = terms.operands(term).iter().copied();
        operands.filter(|operand| !matches!(terms.op(*operand), Op::Cap(_))).collect()
    }

    fn add(&mut self, term: Term, is_shared: bool) {
        let parts = self.parts(term);
        let mut text = self.spell(term, &parts);
        let mut depth = parts.iter().map(|part| self.texts[part].depth).max().unwrap_or(0);
        if !parts.is_empty() && (is_shared || text.len() > LONGEST_INLINE) {
            if depth == self.bindings.len() {
                self.bindings.push(Vec::new());
            }
            let name = format!("t{}", self.texts.len());
            self.bindings[depth].push(format!("({name} {text})"));
            text = name;
            depth += 1;
        }
        self.texts.insert(term, Text { text, depth });
    }

    fn spell(&self, term: Term, parts: &[Term]) -> String {
        let script = self.script;
        let terms = script.terms;
        let has_sign = || terms.bounds(parts[0]).low < 0;
        let function = match terms.op(term) {
            Op::Truth(truth) => return truth.to_string(),
            Op::Constant(value) => return number(value),
            Op::Old(id) if script.machine[id].is_event() => return "false".into(),
            Op::Old(id) => return script.symbol(id, 0),
            Op::New(id) => return script.symbol(id, 1),
            Op::Elapsed => return "|elapsed@1|".into(),
            Op::Cap(_) | Op::Free(_) => unreachable!("only a reduced system has these"),
            Op::Reached(_) | Op::Narrow(_) => return self.text(parts[0]),
            Op::Min if parts.len() == 1 => return self.text(parts[0]),
            Op::Equal => match terms.op(parts[0]).variable() {
                Some(id) => return apply("=", &[self.text(parts[0]), self.value(parts[1], id)]),
                None => "=",
            },
            Op::Not => "not",
            Op::And => "and",
            Op::Or => "or",
            Op::If => "ite",
            Op::AtMost => "<=",
            Op::Add => "+",
            Op::Negate => "-",
            Op::Multiply => "*",
            Op::Divide if has_sign() => "quotient",
            Op::Divide => "div",
            Op::Modulo if has_sign() => "remainder",
            Op::Modulo => "mod",
            Op::Min => "least",
            Op::Max => "greatest",
            Op::Abs => "abs",
            Op::Round => "rounded",
        };
        apply(function, &parts.iter().map(|part| self.text(*part)).collect::<Vec<_>>())
    }
}

impl Script<'_> {
    /// That all of `terms` hold.
    pub(super) fn formula(&self, terms: &[Term]) -> String {
        let formula = Formula::new(self, terms.iter().copied());
        let texts: Vec<_> = terms.iter().map(|term| formula.text(*term)).collect();
        formula.close(&listed(&texts))
    }
}
