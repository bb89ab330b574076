//! The whole case of a gap or an overlap, as a formula. It is put together from the author's own
//! text where it can be, so that it fits every member of a family.

use crate::model::{Model, Rule, Table, VariableId};
use crate::spec::{self, Field, Part, Row};
use crate::syntax::{self, Expr, Form, Keyword, Operator, Precedence, Relation, TokenKind};

/// When two rules both hold and give different values.
pub fn overlap(model: &Model, table: &Table, rules: [&Rule; 2]) -> Option<String> {
    let source = model.spec.table(table.entry)?;
    let text = |rule: &Rule| source.rows[rule.row].cells[rule.column].as_str();
    let stands_alone = |rule: &&Rule| {
        let is_of_row = |it: &syntax::Token| {
            matches!(it.kind, TokenKind::Keyword(Keyword::Inmode | Keyword::Otherwise))
        };
        source.rows[rule.row].each.trim().is_empty()
            && !syntax::tokens(text(rule)).iter().any(is_of_row)
    };
    let is_as_written = rules.iter().all(stands_alone);
    let mut case = Conjunction::default();
    // A cell that fires on entering its row's modes has them built in.
    let mut limits =
        rules.iter().filter(|rule| !rule.tree.has_entry()).map(|rule| &table.modes[rule.row]);
    if let (Some(class), Some(first)) = (table.mode_class, limits.clone().find(|it| !it.is_empty()))
    {
        let mut modes = first.clone();
        for limit in limits.by_ref().filter(|it| !it.is_empty()) {
            modes.retain(|mode| limit.contains(mode));
        }
        let name = if is_as_written { class_name(model, table) } else { model[class].name.clone() };
        case.add(&is_among(model, class, &name, &modes), true)?;
    }
    for rule in rules {
        let cell =
            if is_as_written { text(rule).into() } else { rule.tree.spell(&model.variables) };
        case.add(&cell, true)?;
    }
    if rules
        .iter()
        .any(|rule| model.terms.as_constant(table.outcomes[rule.outcome].value).is_none())
    {
        let value = |rule: &Rule| {
            let mut trees =
                table.written.iter().filter(|(part, _)| *part == Part::Value(rule.column));
            match (trees.next(), trees.next()) {
                _ if is_as_written => Some(source.values[rule.column].clone()),
                (Some((_, tree)), None) => Some(tree.spell(&model.variables)),
                // The value reads the index of a row, and it is not known which is this rule's.
                _ => None,
            }
        };
        let [one, other] = rules.map(|rule| operand(&value(rule)?, Precedence::Sum));
        case.add(&format!("{} != {}", one?, other?), true)?;
    }
    Some(case.spell())
}

/// A gap in one row, or in the modes that have none.
pub struct Gap {
    pub whole: String,
    /// The same without the row's modes: the cell that is missing from it.
    pub cell: String,
}

pub fn gap(model: &Model, table: &Table, row: Option<usize>) -> Option<Gap> {
    let source = model.spec.table(table.entry)?;
    let name = class_name(model, table);
    let all: Vec<_> =
        table.mode_class.into_iter().flat_map(|class| model[class].bounds().values()).collect();
    let modes_of = |row: usize| if table.modes[row].is_empty() { &all } else { &table.modes[row] };
    let own = match row {
        Some(row) => modes_of(row).clone(),
        None => all
            .iter()
            .copied()
            .filter(|mode| table.modes.iter().all(|it| !it.contains(mode)))
            .collect(),
    };
    let mut cell = Conjunction::default();
    for (index, other) in source.rows.iter().enumerate() {
        let common: Vec<_> =
            own.iter().copied().filter(|mode| modes_of(index).contains(mode)).collect();
        if common.is_empty() && table.mode_class.is_some() {
            continue;
        }
        for condition in conditions(model, other) {
            match table.mode_class.filter(|_| common.len() < own.len()) {
                Some(class) => {
                    let in_row = is_among(model, class, &name, &common);
                    cell.add(
                        &format!("{in_row} AND {}", operand(&condition, Precedence::And)?),
                        false,
                    )?;
                }
                None => cell.add(&condition, false)?,
            }
        }
    }
    let mut whole = Conjunction::default();
    if let Some(class) = table.mode_class.filter(|_| own.len() < all.len()) {
        whole.add(&is_among(model, class, &name, &own), true)?;
    }
    whole.0.extend(cell.0.iter().cloned());
    Some(Gap { whole: whole.spell(), cell: cell.spell() })
}

/// Between them, these hold when some cell of the row does.
fn conditions(model: &Model, row: &Row) -> Vec<String> {
    let condition = |cell: &String| match row.each.trim() {
        _ if cell.trim().eq_ignore_ascii_case("otherwise") => "true".into(),
        "" => cell.clone(),
        each => format!("ANY({each}, {})", cell.trim()),
    };
    row.cells.iter().filter(|cell| !model.never_holds(cell)).map(condition).collect()
}

fn class_name(model: &Model, table: &Table) -> String {
    let field = if table.kind == spec::TableKind::Mode { Field::Name } else { Field::ModeClass };
    crate::model::without_types(model.spec.text(table.entry.field(field)).trim())
}

fn is_among(model: &Model, class: VariableId, name: &str, modes: &[i64]) -> String {
    let spelt: Vec<_> = modes.iter().map(|mode| model[class].spell(*mode)).collect();
    match &spelt[..] {
        [only] => format!("{name} = {only}"),
        _ => format!("{name} IN {{{}}}", spelt.join(", ")),
    }
}

/// `text`, in brackets if it binds more loosely than `loosest`.
fn operand(text: &str, loosest: Precedence) -> Option<String> {
    Some(bracketed(&syntax::parse(text).ok()?, text, loosest))
}

fn bracketed(expr: &Expr, text: &str, loosest: Precedence) -> String {
    let expr = expr.without_brackets();
    // An `IF` that ends an operator's text would take in what follows.
    let is_open_ended = expr.nodes().any(|it| it.form == Form::If && it.span.end == expr.span.end);
    let precedence = match expr.form {
        _ if is_open_ended => Precedence::Branch,
        Form::Not => Precedence::Not,
        Form::In | Form::Between => Precedence::Comparison,
        _ => expr.operator().map_or(Precedence::Operand, Operator::precedence),
    };
    let written = expr.span.of(text);
    if precedence < loosest { format!("({written})") } else { written.into() }
}

/// Conditions that all hold, with negations moved inwards and comparisons of the same two sides joined.
#[derive(Default)]
struct Conjunction(Vec<Conjunct>);

#[derive(Clone, PartialEq)]
enum Conjunct {
    Comparison(String, Relation, String),
    Other(String),
}

impl Conjunction {
    /// Adds that `text` is `wanted`. `None` if it does not parse.
    fn add(&mut self, text: &str, wanted: bool) -> Option<()> {
        self.add_part(&syntax::parse(text).ok()?, text, wanted);
        Some(())
    }

    fn add_part(&mut self, expr: &Expr, text: &str, wanted: bool) {
        let expr = expr.without_brackets();
        match (&expr.form, expr.operator(), &expr.operands[..]) {
            (Form::Truth(truth), ..) if *truth == wanted => {}
            // The operand of `NOT IN` has no text of its own.
            (Form::Not, _, [inner]) if inner.span != syntax::Span::default() => {
                self.add_part(inner, text, !wanted);
            }
            (_, Some(operator), operands)
                if operator == if wanted { Operator::And } else { Operator::Or } =>
            {
                for operand in operands {
                    self.add_part(operand, text, wanted);
                }
            }
            (_, Some(Operator::Compare(relation)), [left, right]) => {
                let [left, right] =
                    [left, right].map(|side| bracketed(side, text, Precedence::Sum));
                self.add_comparison(
                    left,
                    if wanted { relation } else { relation.negated() },
                    right,
                );
            }
            _ if wanted => self.push(Conjunct::Other(bracketed(expr, text, Precedence::Not))),
            _ => self
                .push(Conjunct::Other(format!("NOT {}", bracketed(expr, text, Precedence::Sum)))),
        }
    }

    fn add_comparison(&mut self, left: String, relation: Relation, right: String) {
        for conjunct in &mut self.0 {
            if let Conjunct::Comparison(own_left, own, own_right) = conjunct
                && (&*own_left, &*own_right) == (&left, &right)
                && let Some(both) = Relation::ALL
                    .into_iter()
                    .find(|it| orders(*it) == orders(*own) & orders(relation))
            {
                *own = both;
                return;
            }
        }
        self.push(Conjunct::Comparison(left, relation, right));
    }

    fn push(&mut self, conjunct: Conjunct) {
        if !self.0.contains(&conjunct) {
            self.0.push(conjunct);
        }
    }

    fn spell(&self) -> String {
        let spell = |conjunct: &Conjunct| match conjunct {
            Conjunct::Comparison(left, relation, right) => {
                format!("{left} {} {right}", relation.symbol())
            }
            Conjunct::Other(text) => text.clone(),
        };
        if self.0.is_empty() {
            "true".into()
        } else {
            self.0.iter().map(spell).collect::<Vec<_>>().join(" AND ")
        }
    }
}

/// A bit for each of less, equal and greater that a relation allows.
fn orders(relation: Relation) -> u8 {
    match relation {
        Relation::Less => 0b100,
        Relation::AtMost => 0b110,
        Relation::Equal => 0b010,
        Relation::AtLeast => 0b011,
        Relation::Greater => 0b001,
        Relation::Unequal => 0b101,
    }
}
