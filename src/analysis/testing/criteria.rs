//! The coverage criteria, as formulas in the specification language.

use crate::model::{Model, Rule, Table, VariableId, spell_decimal};
use crate::spec::{Place, Span, TableKind};
use crate::syntax::{self, Edge, Expr, Form, Function, Keyword, Operator, Relation, TokenKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Criterion {
    Table,
    SplitMode,
    Disequality,
    Boundary,
    Mcdc,
}

impl Criterion {
    pub const ALL: [Criterion; 5] =
        [Self::Table, Self::SplitMode, Self::Disequality, Self::Boundary, Self::Mcdc];

    /// What its tests show.
    pub fn meaning(self) -> &'static str {
        match self {
            Criterion::Table => "Every cell holds; and in a mode or event table, none does",
            Criterion::SplitMode => "A cell holds in each of its row's modes",
            Criterion::Disequality => "A cell holds with each side of a <=, >= or !=",
            Criterion::Boundary => "A cell holds at the edge of each comparison, and further in",
            Criterion::Mcdc => "Each part decides its cell, both ways, with the others masked",
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Criterion::Table => "table",
            Criterion::SplitMode => "split-mode",
            Criterion::Disequality => "disequality",
            Criterion::Boundary => "boundary",
            Criterion::Mcdc => "mcdc",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Obligation {
    pub criterion: Criterion,
    pub subject: VariableId,
    /// The cell; or the table's name, where no cell is to hold.
    pub place: Place,
    pub formula: String,
}

pub fn obligations(model: &mut Model, criteria: &[Criterion]) -> Vec<Obligation> {
    let tables: Vec<_> =
        model.ids().filter_map(|id| Some((id, model[id].table.clone()?))).collect();
    let mut all = Vec::new();
    for (subject, table) in tables {
        let mut formulas = Vec::new();
        for (index, rule) in table.rules.iter().enumerate() {
            let Some(cell) = Cell::new(model, &table, rule) else { continue };
            formulas.push(format!("({})", cell.holds()));
            for &criterion in criteria {
                let own = match criterion {
                    Criterion::Table => vec![cell.holds()],
                    Criterion::SplitMode => cell.by_mode(),
                    Criterion::Mcdc => cell.masked(),
                    Criterion::Disequality | Criterion::Boundary => {
                        cell.by_comparison(model, criterion)
                    }
                };
                all.extend(own.into_iter().map(|formula| Obligation {
                    criterion,
                    subject,
                    place: table.cell(index),
                    formula,
                }));
            }
        }
        if table.kind != TableKind::Condition && criteria.contains(&Criterion::Table) {
            let formula = format!(
                "NOT ({})",
                if formulas.is_empty() { "NEVER".into() } else { formulas.join(" OR ") }
            );
            all.push(Obligation {
                criterion: Criterion::Table,
                subject,
                place: table.entry.name(),
                formula,
            });
        }
    }
    all
}

/// A cell, rewritten so that it means the same outside its table.
struct Cell {
    text: String,
    tree: Expr,
    mode_class: String,
    modes: Vec<String>,
    /// Whether it fires on entering its row's modes, so that its text has its row built in.
    has_entry: bool,
}

impl Cell {
    fn new(model: &Model, table: &Table, rule: &Rule) -> Option<Cell> {
        let row = &model.spec.table(table.entry)?.rows[rule.row];
        let mut text = row.cells[rule.column].trim().to_string();
        if text.eq_ignore_ascii_case("otherwise") {
            let others = table
                .rules
                .iter()
                .filter(|other| other.row == rule.row && other.column != rule.column);
            let others: Vec<_> =
                others.map(|other| format!("NOT ({})", row.cells[other.column].trim())).collect();
            text = if others.is_empty() { "true".into() } else { others.join(" AND ") };
        }
        let mode_class = table.mode_class.map_or_else(String::new, |id| model[id].name.clone());
        let modes = row.modes.iter().map(|mode| mode.trim().to_string()).collect();
        let tree = syntax::parse(&text).ok()?;
        let mut cell = Cell { has_entry: tree.has_entry(), text, tree, mode_class, modes };
        if let Some(in_row) = cell.in_row() {
            let inmodes = syntax::tokens(&cell.text)
                .into_iter()
                .filter(|it| it.kind == TokenKind::Keyword(Keyword::Inmode));
            let mut edits: Vec<_> =
                inmodes.map(|token| (token.span.range(), format!("({in_row})"))).collect();
            for event in other_events(&cell.tree).into_iter().filter(|_| cell.has_entry) {
                let (start, end) = (event.range().start, event.range().end);
                edits.extend([(start..start, format!("({in_row} AND ")), (end..end, ")".into())]);
            }
            edits.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
            edits
                .into_iter()
                .for_each(|(range, replacement)| cell.text.replace_range(range, &replacement));
            cell.tree = syntax::parse(&cell.text).ok()?;
        }
        Some(cell)
    }

    fn in_row(&self) -> Option<String> {
        match &self.modes[..] {
            [] => None,
            [mode] => Some(format!("{} = {mode}", self.mode_class)),
            modes => Some(format!("{} IN {{{}}}", self.mode_class, modes.join(", "))),
        }
    }

    /// The row's modes and all of `parts`.
    fn all_of(&self, parts: impl IntoIterator<Item = String>) -> String {
        self.in_row()
            .filter(|_| !self.has_entry)
            .into_iter()
            .chain(parts)
            .collect::<Vec<_>>()
            .join(" AND ")
    }

    fn holds(&self) -> String {
        self.all_of([self.operand(&self.tree)])
    }

    fn operand(&self, expr: &Expr) -> String {
        let text = expr.span.of(&self.text);
        let binds_tightly =
            matches!(expr.form, Form::Name | Form::Truth(_) | Form::Brackets | Form::Event(_))
                || matches!(expr.operator(), Some(Operator::Compare(_)))
                    && !expr.nodes().any(|node| node.form == Form::If);
        if binds_tightly { text.into() } else { format!("({text})") }
    }

    fn by_mode(&self) -> Vec<String> {
        let (class, cell) = (&self.mode_class, self.operand(&self.tree));
        let formula = |mode: &String| match self.has_entry {
            true => format!("({class} = {mode} OR {class}' = {mode}) AND {cell}"),
            false => format!("{class} = {mode} AND {cell}"),
        };
        self.modes.iter().filter(|_| self.modes.len() > 1).map(formula).collect()
    }

    fn masked(&self) -> Vec<String> {
        // Each atom, with what its neighbours must be for it to decide the whole.
        let (mut formulas, mut pending) = (Vec::new(), vec![(&self.tree, Vec::new())]);
        let mut add = |atom: String, mask: &[String]| {
            formulas.extend(
                [atom.clone(), format!("NOT {atom}")]
                    .map(|atom| self.all_of([atom].into_iter().chain(mask.iter().cloned()))),
            );
        };
        while let Some((expr, mask)) = pending.pop() {
            let expr = expr.without_brackets();
            let is_throughout =
                |index: usize| index == 1 && expr.operator() == Some(Operator::While);
            let spelt = |index: usize| match self.operand(&expr.operands[index]) {
                text if is_throughout(index) => format!("({text} AND ({text})')"),
                text => text,
            };
            let neighbour = |other: usize| match expr.operator() {
                Some(Operator::Iff) => None,
                Some(Operator::Or) => Some(format!("NOT {}", spelt(other))),
                Some(Operator::Implies) if other == 1 => Some(format!("NOT {}", spelt(other))),
                _ => Some(spelt(other)),
            };
            if !expr.is_connective() {
                if !matches!(expr.form, Form::Truth(_) | Form::Never) {
                    add(self.operand(expr), &mask);
                }
                continue;
            }
            for (index, operand) in expr.operands.iter().enumerate().rev() {
                let others =
                    (0..expr.operands.len()).filter(|other| *other != index).filter_map(neighbour);
                let mask: Vec<_> = mask.iter().cloned().chain(others).collect();
                if is_throughout(index) {
                    add(spelt(index), &mask)
                } else {
                    pending.push((operand, mask))
                }
            }
        }
        formulas
    }

    fn by_comparison(&self, model: &mut Model, criterion: Criterion) -> Vec<String> {
        // Each part, with the truth value that helps the cell hold and whether it is read after the step.
        let (mut formulas, mut pending) = (Vec::new(), vec![(&self.tree, true, false)]);
        while let Some((expr, wanted, is_new)) = pending.pop() {
            let expr = expr.without_brackets();
            let operands = expr.operands.iter().enumerate().rev();
            match (&expr.form, expr.operator()) {
                (Form::Not, _) => pending.push((&expr.operands[0], !wanted, is_new)),
                (Form::Prime, _) => pending.push((&expr.operands[0], wanted, true)),
                (Form::Event(edge), _) => {
                    pending.push((&expr.operands[0], *edge != Edge::Falls, true))
                }
                (_, Some(Operator::Implies)) => {
                    pending.extend(operands.map(|(index, it)| (it, wanted == (index == 1), is_new)))
                }
                _ if expr.is_connective() => {
                    pending.extend(operands.map(|(_, it)| (it, wanted, is_new)))
                }
                (Form::Infix(operators), Some(Operator::Compare(_))) => {
                    for (sides, (operator, _)) in expr.operands.windows(2).zip(operators) {
                        let Operator::Compare(relation) = *operator else { continue };
                        // A timeout always fires at its edge, since time stops there.
                        let is_timeout =
                            is_new && sides.iter().any(|side| is_clock(side, &self.text));
                        let relation = if wanted { relation } else { relation.negated() };
                        let cases = if is_timeout {
                            Vec::new()
                        } else {
                            self.cases(model, criterion, relation, [&sides[0], &sides[1]])
                        };
                        let spelt = cases
                            .into_iter()
                            .map(|case| if is_new { format!("({case})'") } else { case });
                        formulas.extend(
                            spelt.map(|case| self.all_of([self.operand(&self.tree), case])),
                        );
                    }
                }
                _ => {}
            }
        }
        formulas
    }

    fn cases(
        &self,
        model: &mut Model,
        criterion: Criterion,
        relation: Relation,
        mut sides: [&Expr; 2],
    ) -> Vec<String> {
        use Relation::*;
        let is_swapped = is_clock(sides[1], &self.text);
        let relation = if is_swapped { relation.mirrored() } else { relation };
        sides.rotate_left(is_swapped.into());
        let [left, right] =
            sides.map(|side| match side.nodes().any(|node| node.form == Form::If) {
                true => format!("({})", side.span.of(&self.text)),
                false => side.span.of(&self.text).into(),
            });
        let Some((a, b)) = model.places(&left).zip(model.places(&right)) else { return Vec::new() };
        let unit = spell_decimal(1, a.max(b));
        let (relations, offset) = match (criterion, relation) {
            (Criterion::Disequality, Unequal) => ([Less, Greater], String::new()),
            (_, AtMost) => ([Equal, Less], String::new()),
            (_, AtLeast) => ([Equal, Greater], String::new()),
            (Criterion::Boundary, Less) => ([Equal, Less], format!(" - {unit}")),
            (Criterion::Boundary, Greater) => ([Equal, Greater], format!(" + {unit}")),
            _ => return Vec::new(),
        };
        relations
            .iter()
            .map(|relation| format!("{left} {} {right}{offset}", relation.symbol()))
            .collect()
    }
}

fn is_clock(expr: &Expr, text: &str) -> bool {
    let expr = expr.without_brackets();
    let word = expr
        .span
        .of(text)
        .split(|it: char| !it.is_alphanumeric() && it != '_')
        .next()
        .unwrap_or_default();
    matches!(expr.form, Form::Call(Function::Duration | Function::Since))
        || word.eq_ignore_ascii_case("time")
}

/// The events of a cell other than `@T(Inmode)`, leaving out those that a clock counts from.
fn other_events(expr: &Expr) -> Vec<Span> {
    match expr.form {
        Form::Call(Function::Since) => Vec::new(),
        Form::Event(_) => Vec::from_iter((!expr.has_entry()).then_some(expr.span)),
        _ => expr.operands.iter().flat_map(other_events).collect(),
    }
}
