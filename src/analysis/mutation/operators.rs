//! The mutation operators, each a small change to one node of a typed tree.

use indexmap::IndexSet;

use crate::model::tree::{Form, NodeType, Tree};
use crate::model::{Model, VariableId, spell_decimal};
use crate::spec::{Part, Place, Span};
use crate::syntax::{Edge, Operator, Relation};

/// One name or value is replaced by at most this many others.
const MOST_REPLACEMENTS: usize = 4;
/// A variable may be replaced by one that is declared within this many lines of it.
const NEARBY: u32 = 8;

const ARITHMETIC: [Operator; 5] =
    [Operator::Plus, Operator::Minus, Operator::Times, Operator::Divide, Operator::Modulo];

/// One change to the text of a table.
#[derive(Clone, Debug, PartialEq)]
pub struct Mutation {
    /// One of AOR, CRP, EVR, IOR, LCR, ROR, SND, SOR, UOD and VRP.
    pub operator: &'static str,
    pub subject: VariableId,
    pub place: Place,
    pub span: Span,
    pub replacement: String,
}

pub fn mutations(model: &Model) -> Vec<Mutation> {
    let mut found = Vec::new();
    for (subject, table) in model.tables() {
        for (part, tree) in &table.written {
            let place = table.entry.at(*part);
            let text = model.spec.text(place);
            let mut site =
                Site { model, subject, place, text: &text, whole: tree.span, found: &mut found };
            for node in tree.nodes().filter(|node| node.is_written()) {
                site.mutate(node);
            }
        }
    }
    found
}

/// One cell, value or new mode.
struct Site<'a> {
    model: &'a Model,
    subject: VariableId,
    place: Place,
    text: &'a str,
    whole: Span,
    found: &'a mut Vec<Mutation>,
}

impl Site<'_> {
    fn mutate(&mut self, node: &Tree) {
        let text = node.span.of(self.text);
        let operand = |text: &str| node.operands[0].span.of(text).to_string();
        match (&node.form, &node.node_type) {
            (Form::Number(value), NodeType::Number(number)) => {
                let values = IndexSet::from([value + 1, value - 1, 0]).into_iter();
                self.add("CRP", node.span, values.map(|value| spell_decimal(value, number.places)));
            }
            (Form::Constant(name), NodeType::Number(number)) => {
                let unit = spell_decimal(1, number.places);
                self.add(
                    "CRP",
                    node.span,
                    ["+", "-"].map(|sign| format!("({name} {sign} {unit})")),
                );
            }
            (Form::Truth(truth), _) if !matches!(self.place.part(), Part::Cell { .. }) => {
                self.add("EVR", node.span, [(!truth).to_string()]);
            }
            (Form::Value(name), NodeType::Choice(Some(values))) => {
                let later = values.iter().cycle().skip_while(|value| *value != name).skip(1);
                let others = later.take(MOST_REPLACEMENTS.min(values.len() - 1));
                self.add("EVR", node.span, others.map(ToString::to_string));
            }
            (Form::Variable(id), _) => self.add("VRP", node.span, self.variables_like(*id)),
            (Form::Prime, _) => self.add("SND", node.span, [operand(self.text)]),
            (Form::Not | Form::Negate, _) => self.add("UOD", node.span, [operand(self.text)]),
            (Form::Event(_) | Form::Timeout, _) => {
                let argument = &text[Edge::Rises.symbol().len()..];
                self.add(
                    "SOR",
                    node.span,
                    Edge::ALL.map(|edge| format!("{}{argument}", edge.symbol())),
                );
            }
            (Form::Infix(operators), _) => {
                for (index, &(operator, span)) in operators.iter().enumerate() {
                    // Each mutant of a long chain would otherwise hold a copy of all of it.
                    let is_local = operator == Operator::Or
                        || operator == Operator::And && node.span == self.whole;
                    let pair = node.operands[index].span.to(node.operands[index + 1].span);
                    let extent = if is_local { pair } else { node.span };
                    self.replace_operator(node, extent, operator, span);
                }
            }
            _ => {}
        }
    }

    fn replace_operator(&mut self, node: &Tree, extent: Span, operator: Operator, span: Span) {
        let (name, others) = match operator {
            Operator::And => ("LCR", vec![Operator::Or]),
            Operator::Or => ("LCR", vec![Operator::And]),
            Operator::Implies => ("IOR", vec![Operator::Iff]),
            Operator::Iff => ("IOR", vec![Operator::Implies]),
            Operator::When => ("SOR", vec![Operator::While]),
            Operator::While => ("SOR", vec![Operator::When]),
            Operator::Compare(_) => {
                let is_ordered = node.operands[0].places().is_some();
                let relations = Relation::ALL.into_iter().filter(|it| is_ordered || !it.is_order());
                ("ROR", relations.map(Operator::Compare).collect())
            }
            _ => ("AOR", ARITHMETIC.into()),
        };
        let before = self.text[extent.range().start..span.range().start].trim_end();
        let after = self.text[span.range().end..extent.range().end].trim_start();
        // Brackets keep the new operator from binding to what stands around the node.
        let needs_brackets = matches!(name, "LCR" | "IOR" | "AOR") && node.span != self.whole;
        let (open, close) = if needs_brackets { ("(", ")") } else { ("", "") };
        let others = others.into_iter().filter(|other| *other != operator);
        self.add(
            name,
            extent,
            others.map(|it| format!("{open}{before} {} {after}{close}", it.symbol())),
        );
    }

    /// Variables of the same type: those that the table reads, and then those declared nearby.
    fn variables_like(&self, id: VariableId) -> Vec<String> {
        let model = self.model;
        let read = model[self.subject].reads.iter().map(|read| read.variable);
        let nearby =
            (1..=NEARBY).flat_map(|distance| [id.0.wrapping_sub(distance), id.0 + distance]);
        let mut seen = IndexSet::from([id]);
        let candidates = read.chain(nearby.map(VariableId)).filter(|it| seen.insert(*it));
        let candidates = candidates.filter_map(|other| model.variables.get(other.index()));
        let alike =
            candidates.filter(|it| it.clock.is_none() && it.value_type == model[id].value_type);
        alike.take(MOST_REPLACEMENTS).map(|variable| variable.name.clone()).collect()
    }

    fn add(
        &mut self,
        operator: &'static str,
        span: Span,
        replacements: impl IntoIterator<Item = String>,
    ) {
        for replacement in replacements {
            if replacement != span.of(self.text) {
                let Site { subject, place, .. } = *self;
                self.found.push(Mutation { operator, subject, place, span, replacement });
            }
        }
    }
}
