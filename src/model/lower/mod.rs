//! Lowers typed trees to terms: events, clocks, decimals and enumerations become plain logic and
//! whole numbers.

mod latches;
mod quantity;
mod temporal;
mod time;

use rustc_hash::{FxHashMap, FxHashSet};

pub use quantity::Quantity;

use super::tree::{Form, NodeType, Tree};
use super::{Bounds, Enumeration, Model, Op, Predicate, Term, Terms, Type, VariableId};
use crate::syntax::{Edge, Function, Operator, Relation};

pub(super) struct Lowering<'a> {
    pub model: &'a mut Model,
    /// Only a table's comparisons with clocks stop time.
    sets_deadlines: bool,
    /// In an assertion on a step, an unprimed clock is what it has reached, unless it is one of these.
    reaching_except: Option<FxHashSet<VariableId>>,
    /// The connectives that several trees share, each kept alive so that its identity stays its own.
    shared: FxHashMap<usize, (Tree, Term)>,
}

impl<'a> Lowering<'a> {
    pub fn new(model: &'a mut Model) -> Self {
        Lowering {
            model,
            sets_deadlines: false,
            reaching_except: None,
            shared: FxHashMap::default(),
        }
    }

    pub fn of_table(model: &'a mut Model) -> Self {
        Lowering { sets_deadlines: true, ..Lowering::new(model) }
    }

    pub fn predicate(&mut self, tree: &Tree) -> Predicate {
        Predicate { term: self.term(tree), two_state: tree.step_mark.is_some() }
    }

    /// A value that has been checked against `wanted`, as that type stores it.
    pub fn value_of(&mut self, tree: &Tree, wanted: &Type) -> Term {
        match wanted {
            Type::Number { places, .. } => self.scaled(tree, *places),
            _ => self.term(tree),
        }
    }

    /// A number counts units of its own last place, and a value is its position in the enumeration
    /// that it has been settled in.
    pub fn term(&mut self, tree: &Tree) -> Term {
        if let NodeType::Choice(values) = &tree.node_type {
            return self
                .position(tree, values.as_ref().expect("a value is settled where it is used"));
        }
        let operands = &tree.operands[..];
        match &tree.form {
            Form::Truth(truth) => Term::from(*truth),
            Form::Number(value) => self.terms().constant(*value),
            Form::Variable(id) if tree.is_event() => self.model.changes(*id),
            Form::Variable(id) => self.model.old(*id),
            Form::Call(Function::Last) => self.last(tree),
            Form::Never | Form::RuledOut => Term::FALSE,
            Form::Brackets | Form::Expansion | Form::Constant(_) | Form::Inmode => {
                self.term(&operands[0])
            }
            Form::Prime => self.old_and_new(&operands[0]).1,
            Form::Not => self.applied(Op::Not, operands),
            Form::Negate => self.applied(Op::Negate, operands),
            Form::InRow => self.applied(Op::And, operands),
            Form::If => {
                let (condition, places) = (self.term(&operands[0]), tree.places().unwrap_or(0));
                let then = self.scaled(&operands[1], places);
                let otherwise = self.scaled(&operands[2], places);
                self.terms().choose(condition, then, otherwise)
            }
            Form::In => {
                let matches = operands[1..].iter();
                let matches = matches.map(|it| self.comparison(&operands[0], Relation::Equal, it));
                let matches: Vec<_> = matches.collect();
                self.terms().or(matches)
            }
            Form::Infix(_) if tree.is_connective() => self.shared_connective(tree),
            Form::Infix(operators) if tree.node_type != NodeType::Truth => {
                self.arithmetic(tree, operators.iter().map(|(operator, _)| *operator))
            }
            Form::Infix(_) => {
                let links =
                    tree.comparisons().map(|(a, relation, b)| self.comparison(a, relation, b));
                let links: Vec<_> = links.collect();
                self.terms().and(links)
            }
            Form::Time | Form::Call(Function::Duration | Function::Since) => self.clock_value(tree),
            Form::Call(function) => self.call(tree, *function),
            Form::Event(edge) => {
                let (old, new) = self.old_and_new(&operands[0]);
                match edge {
                    Edge::Rises => self.terms().and_not(new, old),
                    Edge::Falls => self.terms().and_not(old, new),
                    Edge::Changes => self.terms().unequal(old, new),
                }
            }
            Form::Elapsed => self.terms().elapsed(),
            Form::TimePasses => self.terms().time_passes(),
            Form::Timeout => self.timeout(tree),
            Form::Modal(_) => unreachable!("only the atoms of a temporal formula are lowered"),
            Form::Value(_) | Form::Recode => unreachable!("these are enumeration values"),
        }
    }

    fn terms(&mut self) -> &mut Terms {
        &mut self.model.terms
    }

    fn applied(&mut self, op: Op, operands: &[Tree]) -> Term {
        let operands: super::Operands = operands.iter().map(|it| self.term(it)).collect();
        self.terms().make(op, operands)
    }

    /// A tree that reads one state, as read before and after the step.
    fn old_and_new(&mut self, tree: &Tree) -> (Term, Term) {
        let old = self.plainly(|lowering| lowering.term(tree));
        (old, self.model.primed(old))
    }

    fn shared_connective(&mut self, tree: &Tree) -> Term {
        let Some(identity) = tree.shared_identity().filter(|_| self.reaching_except.is_none())
        else {
            return self.connective(tree);
        };
        if let Some((_, term)) = self.shared.get(&identity) {
            return *term;
        }
        let term = self.connective(tree);
        self.shared.insert(identity, (tree.clone(), term));
        term
    }

    fn connective(&mut self, tree: &Tree) -> Term {
        let operands = &tree.operands[..];
        match tree.operator() {
            Some(Operator::Or) => self.applied(Op::Or, operands),
            Some(Operator::Iff) => self.applied(Op::Equal, operands),
            Some(Operator::Xor) => {
                let same = self.applied(Op::Equal, operands);
                self.terms().not(same)
            }
            Some(Operator::Implies) => {
                let (premise, conclusion) = (self.term(&operands[0]), self.term(&operands[1]));
                self.terms().implies(premise, conclusion)
            }
            Some(Operator::While) => {
                let event = self.term(&operands[0]);
                let (old, new) = self.old_and_new(&operands[1]);
                let throughout = self.terms().and([old, new]);
                self.terms().and([event, throughout])
            }
            _ => self.applied(Op::And, operands),
        }
    }

    fn comparison(&mut self, left: &Tree, relation: Relation, right: &Tree) -> Term {
        let places = left.places().max(right.places()).unwrap_or(0);
        let (a, b) = match &right.node_type {
            NodeType::Choice(Some(values)) => (self.position(left, values), self.term(right)),
            _ => (self.scaled(left, places), self.scaled(right, places)),
        };
        if left.node_type == NodeType::Time {
            self.note_deadlines(a, relation, b);
        } else if right.node_type == NodeType::Time {
            self.note_deadlines(b, relation.mirrored(), a);
        }
        relate(self.terms(), relation, a, b)
    }

    fn arithmetic(&mut self, tree: &Tree, operators: impl Iterator<Item = Operator>) -> Term {
        match tree.operator() {
            Some(Operator::Times) => self.applied(Op::Multiply, &tree.operands),
            Some(Operator::Divide) if tree.operands.iter().any(|it| it.places() > Some(0)) => {
                self.rounded_quotient(tree)
            }
            Some(Operator::Divide) => self.applied(Op::Divide, &tree.operands),
            Some(Operator::Modulo) => self.applied(Op::Modulo, &tree.operands),
            _ => {
                let places = tree.places().unwrap_or(0);
                let mut parts = vec![self.scaled(&tree.operands[0], places)];
                for (operator, operand) in operators.zip(&tree.operands[1..]) {
                    let part = self.scaled(operand, places);
                    let is_minus = operator == Operator::Minus;
                    parts.push(if is_minus { self.terms().make(Op::Negate, [part]) } else { part });
                }
                self.terms().make(Op::Add, parts)
            }
        }
    }

    /// A quotient of decimals, in its own places, with halves rounded away from zero.
    fn rounded_quotient(&mut self, tree: &Tree) -> Term {
        let [own, above, below] =
            [tree, &tree.operands[0], &tree.operands[1]].map(|it| it.places().unwrap_or(0));
        let [above, below] = quotient_places(above, below, own);
        let (dividend, divisor) =
            (self.scaled(&tree.operands[0], above), self.scaled(&tree.operands[1], below));
        let terms = self.terms();
        if terms.as_constant(divisor) > Some(0) {
            return terms.make(Op::Round, [dividend, divisor]);
        }
        // Division drops the fraction, so half of the divisor is first added away from zero.
        let size = terms.make(Op::Abs, [divisor]);
        let (is_negative, negated) =
            (terms.less(dividend, Term::ZERO), terms.make(Op::Negate, [size]));
        let away = terms.choose(is_negative, negated, size);
        let two = terms.constant(2);
        let [dividend, divisor] =
            [dividend, divisor].map(|side| terms.make(Op::Multiply, [side, two]));
        let shifted = terms.make(Op::Add, [dividend, away]);
        terms.make(Op::Divide, [shifted, divisor])
    }

    fn call(&mut self, tree: &Tree, function: Function) -> Term {
        let (arguments, places) = (&tree.operands[..], tree.places().unwrap_or(0));
        match function {
            Function::Round => {
                let value = self.term(&arguments[0]);
                let dropped = arguments[0].places().unwrap_or(0) - places;
                let unit = self.terms().constant(10_i64.pow(dropped));
                self.terms().make(Op::Round, [value, unit])
            }
            Function::Min | Function::Max => {
                let op = if function == Function::Min { Op::Min } else { Op::Max };
                let pair = [self.scaled(&arguments[0], places), self.scaled(&arguments[1], places)];
                self.terms().make(op, pair)
            }
            _ => self.applied(Op::Abs, arguments),
        }
    }

    /// A number in units of `places` places, which are no fewer than its own. Any other value is
    /// left as it is.
    pub fn scaled(&mut self, tree: &Tree, places: u32) -> Term {
        let term = self.term(tree);
        match tree.places() {
            Some(own) if own < places => {
                let factor = self.terms().constant(10_i64.pow(places - own));
                self.terms().make(Op::Multiply, [term, factor])
            }
            _ => term,
        }
    }

    /// The position of an enumeration value within `values`, which hold all that it can be.
    fn position(&mut self, tree: &Tree, values: &Enumeration) -> Term {
        let position = |name: &str| values.get_index_of(name).unwrap_or(0) as i64;
        match (&tree.form, &tree.node_type) {
            (Form::Value(name), _) => self.terms().constant(position(name)),
            (Form::Variable(id), NodeType::Choice(Some(own))) => {
                let term = self.model.old(*id);
                recoded(self.terms(), term, own, values)
            }
            (Form::Call(Function::Last), NodeType::Choice(Some(own))) => {
                let term = self.last(tree);
                recoded(self.terms(), term, own, values)
            }
            (Form::If, _) => {
                let condition = self.term(&tree.operands[0]);
                let then = self.position(&tree.operands[1], values);
                let otherwise = self.position(&tree.operands[2], values);
                self.terms().choose(condition, then, otherwise)
            }
            (Form::Prime, _) => {
                let old = self.plainly(|lowering| lowering.position(&tree.operands[0], values));
                self.model.primed(old)
            }
            _ => self.position(&tree.operands[0], values),
        }
    }
}

/// The places to give a dividend and a divisor, for their quotient to count units of `wanted` places.
pub(super) fn quotient_places(dividend: u32, divisor: u32, wanted: u32) -> [u32; 2] {
    let above = dividend.max(divisor + wanted);
    [above, above - wanted]
}

/// A position in the enumeration `from`, as the position of the same name in `to`.
pub fn recoded(terms: &mut Terms, position: Term, from: &Enumeration, to: &Enumeration) -> Term {
    if std::ptr::eq(from, to) {
        return position;
    }
    let positions =
        from.iter().map(|name| terms.constant(to.get_index_of(name).unwrap_or(0) as i64));
    let positions: Vec<_> = positions.collect();
    let moved = terms.look_up(position, 0, &positions);
    terms.make(Op::Narrow(Bounds::new(0, to.len() as i64 - 1)), [moved])
}

fn relate(terms: &mut Terms, relation: Relation, a: Term, b: Term) -> Term {
    match relation {
        Relation::Equal => terms.equal(a, b),
        Relation::Unequal => terms.unequal(a, b),
        Relation::Less => terms.less(a, b),
        Relation::AtMost => terms.at_most(a, b),
        Relation::Greater => terms.less(b, a),
        Relation::AtLeast => terms.at_most(b, a),
    }
}
