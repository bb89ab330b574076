//! The mutation operators, each a small change to one node of the text that the author wrote.
//! A cell of a family is changed once, for all its members.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::functions;
use crate::model::tree::{self, NodeType, Tree};
use crate::model::{Model, Role, Symbol, Type, VariableId, read_decimal, spell_decimal};
use crate::spec::{EntryId, Field, Part, Place, Span};
use crate::syntax::{self, Edge, Expr, Form, Operator, Quantifier, Relation};

/// One name or value is replaced by at most this many others.
const MOST_REPLACEMENTS: usize = 4;
/// A variable may be replaced by one that is declared within this many lines of it.
const NEARBY: usize = 8;

const ARITHMETIC: [Operator; 5] =
    [Operator::Plus, Operator::Minus, Operator::Times, Operator::Divide, Operator::Modulo];

/// One change to the text of a table, a definition or a function.
#[derive(Clone, Debug, PartialEq)]
pub struct Mutation {
    /// One of AOR, CRP, EVR, IOR, LCR, ROR, SND, SOR, UOD and VRP.
    pub operator: &'static str,
    /// The variable, family or function, without indices.
    pub subject: String,
    pub place: Place,
    pub span: Span,
    pub replacement: String,
}

pub fn mutations(model: &Model) -> Vec<Mutation> {
    let mut declared: Vec<_> = model.declared().collect();
    declared.dedup_by_key(|id| model[*id].entry);
    let tables = model.tables().filter(|(id, _)| model[*id].role != Role::Observer);
    let entries: IndexSet<_> = tables.map(|(_, table)| table.entry).collect();
    let mut found = Vec::new();
    for &entry in &entries {
        let mut parts = indexmap::IndexMap::<Part, Typed>::new();
        for (part, tree) in model.tables_at(entry).flat_map(|(_, table)| &table.written) {
            let typed = parts.entry(*part).or_default();
            for node in tree.nodes().filter(|node| node.is_written()) {
                typed.entry(node.span).or_insert(node);
            }
        }
        let reads = model.tables_at(entry).flat_map(|(id, _)| &model[id].reads);
        let mut read: Vec<_> = reads.map(|read| position(&declared, read.variable)).collect();
        read.sort_unstable();
        read.dedup();
        for (part, typed) in &parts {
            let place = entry.at(*part);
            let text = model.spec.text(place);
            let context = Context { declared: &declared, read: &read, typed };
            Site::new(model, place, &text, context, &mut found).mutate_all();
        }
    }
    for function in functions::called_from(model, entries.into_iter()) {
        let place = function.field(Field::Value);
        let text = model.spec.text(place);
        let context = Context { declared: &declared, read: &[], typed: &Typed::default() };
        Site::new(model, place, &text, context, &mut found).mutate_all();
    }
    found
}

/// The outermost typed node at each stretch of a text. A function has none, and neither has what
/// is worked out from constants, such as an index.
type Typed<'a> = FxHashMap<Span, &'a Tree>;

struct Context<'a> {
    /// The first variable of each entry.
    declared: &'a [VariableId],
    /// Positions among those, of the ones that the table reads.
    read: &'a [usize],
    typed: &'a Typed<'a>,
}

/// One cell, value, new mode or body of a function.
struct Site<'a> {
    model: &'a Model,
    place: Place,
    text: &'a str,
    context: Context<'a>,
    whole: Span,
    found: &'a mut Vec<Mutation>,
}

impl<'a> Site<'a> {
    fn new(
        model: &'a Model,
        place: Place,
        text: &'a str,
        context: Context<'a>,
        found: &'a mut Vec<Mutation>,
    ) -> Self {
        Site { model, place, text, context, whole: Span::default(), found }
    }

    fn mutate_all(mut self) {
        let Ok(whole) = syntax::parse(self.text) else { return };
        self.whole = whole.span;
        let mut pending = vec![&whole];
        while let Some(node) = pending.pop() {
            // These two are read as one word each.
            let form = self.typed(node).map(|typed| &typed.form);
            if !matches!(form, Some(tree::Form::Elapsed | tree::Form::TimePasses)) {
                self.mutate(node);
                pending.extend(node.operands.iter().rev());
            }
        }
    }

    fn typed(&self, node: &Expr) -> Option<&'a Tree> {
        let mut typed = *self.context.typed.get(&node.span)?;
        while matches!(typed.form, tree::Form::InRow | tree::Form::Recode) {
            typed = typed.operands.last()?;
        }
        Some(typed)
    }

    fn mutate(&mut self, node: &Expr) {
        let text = node.span.of(self.text);
        match &node.form {
            Form::Number(digits, _) => self.replace_number(node, digits),
            Form::Name(name) | Form::Member(name) => self.replace_name(node, name),
            Form::Truth(truth) if !matches!(self.place.part(), Part::Cell { .. }) => {
                self.add("EVR", node.span, [(!truth).to_string()]);
            }
            Form::Prime => self.add("SND", node.span, [node.operands[0].span.of(self.text).into()]),
            // The `NOT` of `x NOT IN {A}` stands within its operand.
            Form::Not if node.operands[0].span == Span::default() => {
                let subject = node.operands[0].operands[0].span;
                let rest = &self.text[subject.range().end..node.span.range().end];
                let after_not = &rest[syntax::tokens(rest)[0].span.range().end..];
                self.add(
                    "UOD",
                    node.span,
                    [format!("{} {}", subject.of(self.text), after_not.trim())],
                );
            }
            Form::Not | Form::Negate => {
                self.add("UOD", node.span, [node.operands[0].span.of(self.text).into()]);
            }
            Form::Event(_) => {
                let argument = &text[Edge::Rises.symbol().len()..];
                let others = Edge::ALL.map(|edge| format!("{}{argument}", edge.symbol()));
                self.add("SOR", node.span, others);
            }
            Form::Quantified(quantifier @ (Quantifier::All | Quantifier::Any), _) => {
                let other = if *quantifier == Quantifier::All { "ANY" } else { "ALL" };
                self.add("LCR", node.span, [format!("{other}{}", &text[other.len()..])]);
            }
            Form::Infix(operators) => {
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

    fn replace_number(&mut self, node: &Expr, digits: &str) {
        // A number with a unit of time is moved by one unit of the specification's.
        let typed = self.typed(node).and_then(|typed| match typed.form {
            tree::Form::Number(value) => Some((value, typed.places()?)),
            _ => None,
        });
        let (number, unit) = match typed {
            Some(number) => (Some(number), ""),
            None => (read_decimal(digits), &node.span.of(self.text)[digits.len()..]),
        };
        let Some((value, places)) = number else { return };
        let values = IndexSet::from([value + 1, value - 1, 0]).into_iter();
        self.add("CRP", node.span, values.map(|value| spell_decimal(value, places) + unit));
    }

    fn replace_name(&mut self, node: &Expr, name: &str) {
        let (model, text) = (self.model, node.span.of(self.text));
        let parameters = functions::parameters(model, self.entry());
        if parameters.iter().any(|parameter| parameter == name) {
            return self.add("VRP", node.span, parameters.into_iter().take(MOST_REPLACEMENTS + 1));
        }
        if let Some(&first) = model.variables_named(name).first() {
            let others = self.variables_like(first, &text[name.len()..]);
            return self.add("VRP", node.span, others);
        }
        let typed = self.typed(node).map(|typed| &typed.node_type);
        let values = match (model.scope.symbol(name), typed) {
            (Some(Symbol::Constant(entry) | Symbol::Family(entry)), _) => {
                if let Some(places) = model.places_of_constant(*entry) {
                    let unit = spell_decimal(1, places);
                    self.add(
                        "CRP",
                        node.span,
                        ["+", "-"].map(|sign| format!("({text} {sign} {unit})")),
                    );
                }
                return;
            }
            _ if matches!(self.place.part(), Part::Row(_, Field::To)) => {
                match model.table_at(self.entry()).map(|(id, _)| &model[id].value_type) {
                    Some(Type::Enumeration(modes)) => modes,
                    _ => return,
                }
            }
            (Some(Symbol::Value(..)), Some(NodeType::Choice(Some(values)))) => values,
            (Some(Symbol::Value(holders, _)), None) => &holders[0],
            _ => return,
        };
        let next = values.get_index_of(name).map_or(0, |position| position + 1);
        let others = values.iter().skip(next).chain(values.iter().take(next));
        self.add("EVR", node.span, others.take(MOST_REPLACEMENTS).map(ToString::to_string));
    }

    fn replace_operator(&mut self, node: &Expr, extent: Span, operator: Operator, span: Span) {
        let (name, others) = match operator {
            Operator::And | Operator::Xor => ("LCR", vec![Operator::Or]),
            Operator::Or => ("LCR", vec![Operator::And]),
            Operator::Implies => ("IOR", vec![Operator::Iff]),
            Operator::Iff => ("IOR", vec![Operator::Implies]),
            Operator::When => ("SOR", vec![Operator::While]),
            Operator::While => ("SOR", vec![Operator::When]),
            Operator::Compare(relation) => {
                let is_number = |side: &Expr| match self.typed(side) {
                    Some(typed) => typed.places().is_some(),
                    None => matches!(side.form, Form::Number(..)),
                };
                let is_ordered = relation.is_order() || node.operands.iter().any(is_number);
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

    /// Variables of the same type: those that the table reads, and then those declared nearby. A
    /// family stands in only for one like it, and keeps the `indices` as they are written.
    fn variables_like(&self, id: VariableId, indices: &str) -> Vec<String> {
        let (model, declared) = (self.model, self.context.declared);
        let own = position(declared, id);
        let nearby = (1..=NEARBY).flat_map(|distance| [own.wrapping_sub(distance), own + distance]);
        let candidates: IndexSet<_> = self.context.read.iter().copied().chain(nearby).collect();
        let index_types = |id: VariableId| -> Vec<_> {
            let family = model.scope.family(model[id].family_name());
            family.into_iter().flat_map(|it| &it.indices).map(|index| &index.over).collect()
        };
        let mut alike = Vec::new();
        for &other in candidates.into_iter().filter_map(|position| declared.get(position)) {
            let variable = &model[other];
            if other == id
                || variable.role == Role::Observer
                || variable.value_type != model[id].value_type
            {
                continue;
            } else if index_types(other).is_empty() {
                alike.push(variable.name.clone());
            } else if index_types(other) == index_types(id) {
                alike.push(format!("{}{indices}", variable.family_name()));
            }
        }
        alike.truncate(MOST_REPLACEMENTS);
        alike
    }

    fn entry(&self) -> EntryId {
        self.place.entry().expect("only entries are mutated")
    }

    fn add(
        &mut self,
        operator: &'static str,
        span: Span,
        replacements: impl IntoIterator<Item = String>,
    ) {
        let subject = self.model.spec.entry(self.entry()).map_or("", |entry| entry.bare_name());
        for replacement in replacements {
            if replacement != span.of(self.text) {
                let (subject, place) = (subject.into(), self.place);
                self.found.push(Mutation { operator, subject, place, span, replacement });
            }
        }
    }
}

/// Which of `declared` is the first of the family that `id` belongs to.
fn position(declared: &[VariableId], id: VariableId) -> usize {
    declared.partition_point(|first| *first <= id) - 1
}
