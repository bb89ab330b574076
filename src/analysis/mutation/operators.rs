//! The mutation operators, each a small change to one node of a syntax tree.

use crate::model::{Model, Symbol, Type, VariableId, read_decimal, spell_decimal};
use crate::spec::{Field, Part, Place, Span};
use crate::syntax::{self, Expr, Form, Operator, Relation};

/// One name or value is replaced by at most this many others.
const MOST_REPLACEMENTS: usize = 4;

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
    let mut all = Vec::new();
    for (subject, table) in model.tables() {
        let Some(entry) = model.spec.entry(table.entry) else { continue };
        let is_mutable = |part: &Part| {
            matches!(part, Part::Cell { .. } | Part::Value(_) | Part::Row(_, Field::To))
        };
        for part in entry.parts().into_iter().filter(is_mutable) {
            let text = entry.text(part);
            let is_blank = matches!(part, Part::Cell { .. }) && model.never_holds(&text);
            let Some(tree) = syntax::parse(&text).ok().filter(|_| !is_blank) else { continue };
            let site = Site {
                model,
                subject,
                text: &text,
                tree: &tree,
                is_cell: matches!(part, Part::Cell { .. }),
            };
            for node in tree.nodes() {
                let changes = site
                    .changes(node)
                    .into_iter()
                    .filter(|(_, replacement)| replacement != node.span.of(&text));
                let place = table.entry.at(part);
                all.extend(changes.map(|(operator, replacement)| Mutation {
                    operator,
                    subject,
                    place,
                    span: node.span,
                    replacement,
                }));
            }
        }
    }
    all
}

struct Site<'a> {
    model: &'a Model,
    subject: VariableId,
    text: &'a str,
    tree: &'a Expr,
    is_cell: bool,
}

impl Site<'_> {
    /// Each operator that applies to `node`, with the text that takes the node's place.
    fn changes(&self, node: &Expr) -> Vec<(&'static str, String)> {
        let text = node.span.of(self.text);
        let all = |operator, replacements: Vec<String>| {
            replacements.into_iter().map(|it| (operator, it)).collect()
        };
        let operand = || node.operands[0].span.of(self.text).to_string();
        match &node.form {
            Form::Number => read_decimal(text).map_or_else(Vec::new, |(value, places)| {
                let values: indexmap::IndexSet<_> = [value + 1, value - 1, 0].into_iter().collect();
                all("CRP", values.into_iter().map(|value| spell_decimal(value, places)).collect())
            }),
            Form::Truth(truth) if !self.is_cell => all("EVR", vec![(!truth).to_string()]),
            Form::Name => self.replace_name(text),
            Form::Prime => all("SND", vec![operand()]),
            Form::Not | Form::Negate => all("UOD", vec![operand()]),
            Form::Event(_) => {
                all("SOR", ["@T", "@F", "@C"].map(|edge| format!("{edge}{}", &text[2..])).into())
            }
            Form::Infix(operators) => operators
                .iter()
                .flat_map(|(operator, span)| self.replace_operator(node, *operator, *span))
                .collect(),
            _ => Vec::new(),
        }
    }

    fn replace_operator(
        &self,
        node: &Expr,
        operator: Operator,
        span: Span,
    ) -> Vec<(&'static str, String)> {
        let arithmetic = [
            (Operator::Plus, "+"),
            (Operator::Minus, "-"),
            (Operator::Times, "*"),
            (Operator::Divide, "/"),
            (Operator::Modulo, " MOD "),
        ];
        let (name, symbols): (_, Vec<&str>) = match operator {
            Operator::And => ("LCR", vec![" OR "]),
            Operator::Or => ("LCR", vec![" AND "]),
            Operator::Implies => ("IOR", vec!["<=>"]),
            Operator::Iff => ("IOR", vec!["=>"]),
            Operator::When => ("SOR", vec!["WHILE"]),
            Operator::While => ("SOR", vec!["WHEN"]),
            Operator::Compare(own) => {
                let is_ordered = own.is_order() || self.is_numeric(node);
                let others = Relation::ALL
                    .into_iter()
                    .filter(|other| *other != own && (is_ordered || !other.is_order()));
                ("ROR", others.map(Relation::symbol).collect())
            }
            _ => (
                "AOR",
                arithmetic
                    .iter()
                    .filter(|(other, _)| *other != operator)
                    .map(|(_, symbol)| *symbol)
                    .collect(),
            ),
        };
        let (before, after) = (
            &self.text[node.span.range().start..span.range().start],
            &self.text[span.range().end..node.span.range().end],
        );
        // Brackets keep the new operator from binding to what stands around the node.
        let needs_brackets = matches!(name, "LCR" | "IOR" | "AOR") && node.span != self.tree.span;
        let (open, close) = if needs_brackets { ("(", ")") } else { ("", "") };
        symbols
            .iter()
            .map(|symbol| {
                (
                    name,
                    format!(
                        "{open}{} {} {}{close}",
                        before.trim_end(),
                        symbol.trim(),
                        after.trim_start()
                    ),
                )
            })
            .collect()
    }

    fn is_numeric(&self, comparison: &Expr) -> bool {
        comparison.operands.iter().map(Expr::without_brackets).any(|side| match &side.form {
            Form::Number | Form::Negate | Form::Call(_) => true,
            Form::Infix(_) => {
                !side.is_connective() && !matches!(side.operator(), Some(Operator::Compare(_)))
            }
            Form::Prime => self.is_numeric(side),
            Form::Name => self
                .model
                .variable(side.span.of(self.text))
                .is_some_and(|id| self.model[id].value_type.is_number()),
            _ => false,
        })
    }

    fn replace_name(&self, name: &str) -> Vec<(&'static str, String)> {
        let model = self.model;
        let (operator, others): (_, Vec<String>) = match model.scope.symbol(name) {
            Some(Symbol::Constant(id)) => {
                let places = model
                    .spell_constant(*id)
                    .and_then(|value| read_decimal(&value))
                    .map(|(_, places)| places);
                (
                    "CRP",
                    places
                        .iter()
                        .flat_map(|places| {
                            ["+", "-"].map(|sign| {
                                format!("({name} {sign} {})", spell_decimal(1, *places))
                            })
                        })
                        .collect(),
                )
            }
            Some(Symbol::Value(..)) => {
                // Its type is that of a variable that it is written beside, or else of the table's own.
                let beside =
                    syntax::names(self.text).filter_map(|(other, _)| model.variable(other));
                let mut types = beside.chain([self.subject]).map(|id| &model[id].value_type);
                let values = types
                    .find(|it| matches!(it, Type::Enumeration(_)) && it.read(name).is_some())
                    .map_or_else(Vec::new, Type::choices);
                let own = values.iter().position(|value| value == name).unwrap_or(0);
                (
                    "EVR",
                    values
                        .iter()
                        .cycle()
                        .skip(own + 1)
                        .take(values.len().saturating_sub(1))
                        .cloned()
                        .collect(),
                )
            }
            Some(Symbol::Variable(id)) => {
                let read = model[self.subject].reads.iter().map(|read| read.variable);
                let declared_nearby = (1..=8)
                    .flat_map(|distance| [id.0.wrapping_sub(distance), id.0 + distance])
                    .map(VariableId);
                let candidates: indexmap::IndexSet<_> = read.chain(declared_nearby).collect();
                let is_alike = |other: &VariableId| {
                    other != id
                        && model.variables.get(other.index()).is_some_and(|it| {
                            it.clock.is_none() && it.value_type == model[*id].value_type
                        })
                };
                (
                    "VRP",
                    candidates
                        .into_iter()
                        .filter(is_alike)
                        .map(|other| model[other].name.clone())
                        .collect(),
                )
            }
            None => return Vec::new(),
        };
        others.into_iter().take(MOST_REPLACEMENTS).map(|other| (operator, other)).collect()
    }
}
