//! The coverage criteria, which turn each cell's typed tree into predicates.

use std::ops::Range;

use crate::model::tree::{Form, NodeType, Number, Tree};
use crate::model::{Bounds, Model, Role, Rule, Table, Type, VariableId};
use crate::spec::{Field, Place, Span, TableKind};
use crate::syntax::{Edge, Operator, Relation};

/// A rule for what a test suite must show.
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

/// A situation that some test must reach.
#[derive(Clone, Debug)]
pub struct Obligation {
    pub criterion: Criterion,
    pub subject: VariableId,
    /// The cell; or the table's name, where no cell is to hold.
    pub place: Place,
    pub tree: Tree,
}

impl Obligation {
    pub fn formula(&self, model: &Model) -> String {
        self.tree.spell(&model.variables)
    }
}

pub fn obligations(model: &Model, criteria: &[Criterion]) -> Vec<Obligation> {
    let mut all = Vec::new();
    for (subject, table) in model.tables().filter(|(id, _)| model[*id].role != Role::Observer) {
        let cells = cells(model, subject, table);
        for cell in &cells {
            for &criterion in criteria {
                let trees = match criterion {
                    Criterion::Table => vec![cell.holds()],
                    Criterion::SplitMode => cell.by_mode(),
                    Criterion::Mcdc => cell.masked(),
                    Criterion::Disequality | Criterion::Boundary => cell.by_comparison(criterion),
                };
                let place = cell.place;
                all.extend(trees.into_iter().map(|tree| Obligation {
                    criterion,
                    subject,
                    place,
                    tree,
                }));
            }
        }
        if table.kind != TableKind::Condition && criteria.contains(&Criterion::Table) {
            let mut any = Tree::new(Form::Never, [], NodeType::Event, Span::default());
            if !cells.is_empty() {
                any = Tree::any(cells.iter().map(Cell::applies));
            }
            let place = table.entry.name();
            all.push(Obligation {
                criterion: Criterion::Table,
                subject,
                place,
                tree: any.negated(),
            });
        }
    }
    all
}

struct Cell {
    place: Place,
    tree: Tree,
    /// Whether masking would only repeat what it asks of another cell.
    is_masked_elsewhere: bool,
    /// In an ordered table, that no earlier cell applies.
    is_first: Option<Tree>,
    /// That the mode is one of the row's, unless the row lists none or the cell fires on entering them.
    in_row: Option<Tree>,
    /// The same for each mode alone.
    in_modes: Vec<Tree>,
}

/// What the neighbours of a part must be for it to decide the whole, in the order of the text.
#[derive(Clone, Default)]
struct Mask {
    before: Vec<Tree>,
    after: Vec<Tree>,
}

fn cells(model: &Model, subject: VariableId, table: &Table) -> Vec<Cell> {
    if table.is_definition() && table.kind == TableKind::Condition {
        return cells_of_definition(model, subject, table);
    }
    let mut cells = Vec::<Cell>::new();
    for (index, rule) in table.rules.iter().enumerate() {
        let mut cell = Cell::new(table.cell(index), rule.tree.clone());
        let modes = &table.modes[rule.row];
        if let Some(class) = table.mode_class
            && let Type::Enumeration(all) = &model[class].value_type
            && !modes.is_empty()
        {
            cell.in_modes =
                modes.iter().map(|mode| Tree::has_value(class, all, &[*mode])).collect();
            if !rule.tree.has_entry() {
                cell.in_row = Some(Tree::has_value(class, all, modes));
            }
        }
        if table.is_ordered {
            let can_meet = |(earlier, other): &(&Cell, &Rule)| {
                earlier.in_row.is_none()
                    || cell.in_row.is_none()
                    || table.modes[other.row].iter().any(|mode| modes.contains(mode))
            };
            let rivals = cells.iter().zip(&table.rules).filter(can_meet);
            let rivals: Vec<_> = rivals.map(|(earlier, _)| earlier.applies()).collect();
            if !rivals.is_empty() {
                cell.is_first = Some(Tree::any(rivals).negated());
            }
        }
        cells.push(cell);
    }
    cells
}

/// The table that a `value` stands for: a condition holds and does not. Any other value changes,
/// and takes each of its `IF`s both ways.
fn cells_of_definition(model: &Model, subject: VariableId, table: &Table) -> Vec<Cell> {
    let place = table.entry.field(Field::Value);
    let Some((_, value)) = table.written.first() else { return Vec::new() };
    let both_ways = |condition: &Tree, path: &[Tree]| {
        let in_row = if path.is_empty() { None } else { Some(Tree::all(path.iter().cloned())) };
        [
            Cell { in_row: in_row.clone(), ..Cell::new(place, condition.clone()) },
            Cell { in_row, is_masked_elsewhere: true, ..Cell::new(place, condition.negated()) },
        ]
    };
    let node_type = match &model[subject].value_type {
        Type::Enumeration(values) => NodeType::Choice(Some(values.clone())),
        &Type::Number { bounds, places } => NodeType::Number(Number { bounds, places }),
        _ => return both_ways(value, &[]).into(),
    };
    let variable = Tree::new(Form::Variable(subject), [], node_type, Span::default());
    let changes =
        Tree::new(Form::Event(Edge::Changes), [variable], NodeType::Event, Span::default());
    let mut cells = vec![Cell { is_masked_elsewhere: true, ..Cell::new(place, changes) }];
    let mut pending = vec![(value, Vec::new())];
    while let Some((tree, path)) = pending.pop() {
        let tree = tree.without_brackets();
        if let (Form::If, [condition, then, otherwise]) = (&tree.form, &tree.operands[..]) {
            if !condition.is_constant {
                cells.extend(both_ways(condition, &path));
            }
            pending.push((otherwise, [&path[..], &[condition.negated()]].concat()));
            pending.push((then, [&path[..], std::slice::from_ref(condition)].concat()));
        }
    }
    cells
}

impl Cell {
    fn new(place: Place, tree: Tree) -> Cell {
        Cell {
            place,
            tree,
            is_masked_elsewhere: false,
            is_first: None,
            in_row: None,
            in_modes: Vec::new(),
        }
    }

    /// The row's modes and all of `parts`.
    fn all_of(&self, parts: impl IntoIterator<Item = Tree>) -> Tree {
        Tree::all(self.in_row.iter().cloned().chain(parts).chain(self.is_first.clone()))
    }

    /// That it would hold, were no cell before it.
    fn applies(&self) -> Tree {
        Tree::all(self.in_row.iter().chain([&self.tree]).cloned())
    }

    fn holds(&self) -> Tree {
        self.all_of([self.tree.clone()])
    }

    fn by_mode(&self) -> Vec<Tree> {
        if self.in_modes.len() < 2 {
            return Vec::new();
        }
        let in_mode = |mode: &Tree| {
            if self.tree.has_entry() {
                Tree::any([mode.clone(), mode.primed()])
            } else {
                mode.clone()
            }
        };
        let holds_in =
            |mode| [in_mode(mode), self.tree.clone()].into_iter().chain(self.is_first.clone());
        self.in_modes.iter().map(|mode| Tree::all(holds_in(mode))).collect()
    }

    fn masked(&self) -> Vec<Tree> {
        let mut found = Vec::new();
        if !self.is_masked_elsewhere {
            self.add_masked(&self.tree, &Mask::default(), &mut found);
        }
        found
    }

    fn add_masked(&self, tree: &Tree, mask: &Mask, found: &mut Vec<Tree>) {
        let tree = tree.without_brackets();
        if tree.is_connective() {
            self.add_operands(tree, 0..tree.operands.len(), mask, found);
        } else if !tree.is_constant && tree.form != Form::Never {
            self.add_atom(tree, mask, found);
        }
    }

    /// Halves the operands, so that the masks of a long chain share their parts.
    fn add_operands(&self, tree: &Tree, range: Range<usize>, mask: &Mask, found: &mut Vec<Tree>) {
        if range.len() == 1 {
            let index = range.start;
            if tree.operator() == Some(Operator::While) && index == 1 {
                return self.add_atom(&operand(tree, index), mask, found);
            }
            return self.add_masked(&tree.operands[index], mask, found);
        }
        let middle = range.start.midpoint(range.end);
        let (first, second) = (range.start..middle, middle..range.end);
        let mut for_first = mask.clone();
        for_first.after.splice(..0, masking(tree, second.clone()));
        self.add_operands(tree, first.clone(), &for_first, found);
        let mut for_second = mask.clone();
        for_second.before.extend(masking(tree, first));
        self.add_operands(tree, second, &for_second, found);
    }

    fn add_atom(&self, atom: &Tree, mask: &Mask, found: &mut Vec<Tree>) {
        for atom in [atom.clone(), atom.negated()] {
            let neighbours = mask.before.iter().chain(&mask.after).cloned();
            found.push(self.all_of([atom].into_iter().chain(neighbours)));
        }
    }

    fn by_comparison(&self, criterion: Criterion) -> Vec<Tree> {
        // Each part, with the truth value that helps the cell hold and whether it is read after the step.
        let mut pending = vec![(&self.tree, true, false)];
        let mut found = Vec::new();
        while let Some((tree, wanted, is_new)) = pending.pop() {
            let tree = tree.without_brackets();
            let operands = tree.operands.iter().enumerate().rev();
            match (&tree.form, tree.operator()) {
                (Form::Not, _) => pending.push((&tree.operands[0], !wanted, is_new)),
                (Form::Prime, _) => pending.push((&tree.operands[0], wanted, true)),
                (Form::InRow, _) => pending.push((&tree.operands[1], wanted, is_new)),
                (Form::Event(edge), _) => {
                    pending.push((&tree.operands[0], *edge != Edge::Falls, true))
                }
                (_, Some(Operator::Implies)) => {
                    pending
                        .extend(operands.map(|(index, it)| (it, wanted == (index == 1), is_new)));
                }
                _ if tree.is_connective() => {
                    pending.extend(operands.map(|(_, it)| (it, wanted, is_new)))
                }
                _ => {}
            }
            for (left, relation, right) in tree.comparisons() {
                // Time stops at the edge of a comparison, so a clock's new value is always there.
                if tree.is_constant || is_new && (left.is_clock() || right.is_clock()) {
                    continue;
                }
                let relation = if wanted { relation } else { relation.negated() };
                for case in cases(criterion, left, relation, right) {
                    found.push(
                        self.all_of([self.tree.clone(), if is_new { case.primed() } else { case }]),
                    );
                }
            }
        }
        found
    }
}

/// An operand of a connective, as what must hold for it to count as true.
fn operand(tree: &Tree, index: usize) -> Tree {
    let own = &tree.operands[index];
    if tree.operator() == Some(Operator::While) && index == 1 {
        return Tree::all([own.clone(), own.primed()]);
    }
    own.clone()
}

/// What some operands of a connective must be for the others to decide it, if that matters.
fn masking(tree: &Tree, range: Range<usize>) -> Option<Tree> {
    let neutral = |index| match tree.operator() {
        Some(Operator::Or) => operand(tree, index).negated(),
        Some(Operator::Implies) if index == 1 => operand(tree, index).negated(),
        _ => operand(tree, index),
    };
    match tree.operator() {
        Some(Operator::Iff | Operator::Xor) => None,
        _ => Some(Tree::all(range.map(neutral))),
    }
}

/// The cases into which a criterion divides a comparison that holds.
fn cases(criterion: Criterion, left: &Tree, relation: Relation, right: &Tree) -> Vec<Tree> {
    // Nothing can be added to a time, so it goes on the left.
    if right.node_type == NodeType::Time {
        return cases(criterion, right, relation.mirrored(), left);
    }
    let (Some(own), NodeType::Number(number)) = (left.places(), &right.node_type) else {
        return Vec::new();
    };
    let places = own.max(number.places);
    let moved = |operator| {
        // Only the checker reads a number's bounds, so the widest will do here.
        let bounds = Bounds::new(-Bounds::LIMIT, Bounds::LIMIT);
        let operands = vec![right.clone(), Tree::number(1, places)];
        Tree::infix(operator, operands, NodeType::Number(Number { bounds, places }))
    };
    let (relations, edge) = match (criterion, relation) {
        (Criterion::Disequality, Relation::Unequal) => {
            ([Relation::Less, Relation::Greater], right.clone())
        }
        (_, Relation::AtMost) => ([Relation::Equal, Relation::Less], right.clone()),
        (_, Relation::AtLeast) => ([Relation::Equal, Relation::Greater], right.clone()),
        (Criterion::Boundary, Relation::Less) => {
            ([Relation::Equal, Relation::Less], moved(Operator::Minus))
        }
        (Criterion::Boundary, Relation::Greater) => {
            ([Relation::Equal, Relation::Greater], moved(Operator::Plus))
        }
        _ => return Vec::new(),
    };
    relations.map(|relation| Tree::compared(left.clone(), relation, edge.clone())).into()
}
