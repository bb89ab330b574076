//! Temporal formulas: negations are pushed down to the atoms, and those are lowered as usual.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::Lowering;
use crate::model::tree::{Form, Node, Tree};
use crate::model::{Conclusion, Model, Predicate, Temporal, TemporalPart, Term};
use crate::syntax::{Modality, Operator};

impl Model {
    /// What a run must meet in order to break `formula`.
    pub(in crate::model) fn negation_of(&mut self, formula: &Tree) -> Temporal {
        let mut normalizer =
            Normalizer { model: self, parts: IndexSet::new(), known: FxHashMap::default() };
        let whole = normalizer.part(formula, false);
        let mut parts: Vec<_> = normalizer.parts.into_iter().collect();
        parts.truncate(whole + 1);
        Temporal { parts }
    }

    /// `ALWAYS (p => ...)` says something only if the atom `p` ever holds.
    pub(in crate::model) fn temporal_premise(&mut self, formula: &Tree) -> Option<Conclusion> {
        let always = formula.without_brackets();
        if always.form != Form::Modal(Modality::Always) {
            return None;
        }
        let implication = always.operands[0].without_brackets();
        if implication.operator() != Some(Operator::Implies) || !is_atom(&implication.operands[0]) {
            return None;
        }
        let premise = &implication.operands[0];
        let premises = Lowering::of_assertion(self, premise).predicate(premise);
        Some(Conclusion { span: implication.span, premises })
    }
}

/// An event and a condition are read in different states, so a mixture of them is no atom.
fn is_atom(tree: &Tree) -> bool {
    let tree = tree.without_brackets();
    let is_mixture = tree.is_connective() && !tree.is_event() && tree.step_mark.is_some();
    !is_mixture && !tree.nodes().any(|node| node.is_temporal())
}

struct Normalizer<'a> {
    model: &'a mut Model,
    parts: IndexSet<TemporalPart>,
    /// `<=>` needs each side with both signs, which must not double the work at each level.
    known: FxHashMap<(*const Node, bool), usize>,
}

impl Normalizer<'_> {
    /// The part that holds exactly where `tree` has the truth value `sign`.
    fn part(&mut self, tree: &Tree, sign: bool) -> usize {
        let tree = tree.without_brackets();
        let key = (std::ptr::from_ref::<Node>(tree), sign);
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let part = if is_atom(tree) {
            let predicate = Lowering::of_assertion(self.model, tree).predicate(tree);
            self.atom(predicate, sign)
        } else {
            self.operator(tree, sign)
        };
        self.known.insert(key, part);
        part
    }

    fn operator(&mut self, tree: &Tree, sign: bool) -> usize {
        let operands = &tree.operands;
        let part = match (&tree.form, tree.operator()) {
            (Form::Not, _) => return self.part(&operands[0], !sign),
            (Form::Modal(Modality::Next), _) => TemporalPart::Next(self.part(&operands[0], sign)),
            (Form::Modal(modality), _) => {
                let is_eventually = (*modality == Modality::Eventually) == sign;
                let meanwhile = self.atom(Predicate::state(Term::TRUE), is_eventually);
                until_or_release(is_eventually, meanwhile, self.part(&operands[0], sign))
            }
            (_, Some(Operator::Until)) => {
                until_or_release(sign, self.part(&operands[0], sign), self.part(&operands[1], sign))
            }
            (_, Some(Operator::Unless)) => {
                let sides = vec![self.part(&operands[0], sign), self.part(&operands[1], sign)];
                let end = sides[1];
                until_or_release(!sign, end, self.add(all_or_any(!sign, sides)))
            }
            (_, Some(Operator::Implies)) => all_or_any(
                !sign,
                vec![self.part(&operands[0], !sign), self.part(&operands[1], sign)],
            ),
            (_, Some(operator @ (Operator::Iff | Operator::Xor))) => {
                let agree = (operator == Operator::Iff) == sign;
                let mut options = Vec::new();
                for first in [true, false] {
                    let sides = vec![
                        self.part(&operands[0], first),
                        self.part(&operands[1], first == agree),
                    ];
                    options.push(self.add(TemporalPart::All(sides)));
                }
                TemporalPart::Any(options)
            }
            (_, operator) => {
                let parts = operands.iter().map(|operand| self.part(operand, sign)).collect();
                all_or_any((operator != Some(Operator::Or)) == sign, parts)
            }
        };
        self.add(part)
    }

    fn atom(&mut self, predicate: Predicate, sign: bool) -> usize {
        let terms = &mut self.model.terms;
        let predicate = if sign { predicate } else { predicate.with(terms.not(predicate.term)) };
        let at_start = Predicate::state(terms.at_rest(predicate.term));
        self.add(TemporalPart::Atom { predicate, at_start })
    }

    fn add(&mut self, part: TemporalPart) -> usize {
        self.parts.insert_full(part).0
    }
}

fn until_or_release(is_until: bool, first: usize, second: usize) -> TemporalPart {
    if is_until { TemporalPart::Until(first, second) } else { TemporalPart::Release(first, second) }
}

fn all_or_any(is_all: bool, parts: Vec<usize>) -> TemporalPart {
    if is_all { TemporalPart::All(parts) } else { TemporalPart::Any(parts) }
}
