//! Enumeration expressions. Types share value names, so a name has no position until it is
//! known which enumeration it is compared within.

use std::sync::Arc;

use crate::model::{
    Bounds, Enumeration, Kind, Model, Op, Problem, Scope, Symbol, Term, Terms, Type,
};

#[derive(Clone, Debug)]
pub enum Choice {
    Value(Arc<str>),
    Variable(Term, Arc<Enumeration>),
    If(Term, Box<[Choice; 2]>),
}

impl Choice {
    pub fn primed(&self, model: &mut Model) -> Choice {
        match self {
            Choice::Value(_) => self.clone(),
            Choice::Variable(term, values) => Choice::Variable(model.primed(*term), values.clone()),
            Choice::If(condition, branches) => {
                let branches = branches.each_ref().map(|branch| branch.primed(model));
                Choice::If(model.primed(*condition), branches.into())
            }
        }
    }

    /// A value that this may have and that `values` lacks.
    pub fn stranger_to(&self, values: &Arc<Enumeration>) -> Option<&str> {
        match self {
            Choice::Value(name) => (!values.contains(name)).then_some(name),
            Choice::Variable(_, own) if Arc::ptr_eq(own, values) => None,
            Choice::Variable(_, own) => {
                own.iter().find(|name| !values.contains(*name)).map(|it| &**it)
            }
            Choice::If(_, branches) => {
                branches.iter().find_map(|branch| branch.stranger_to(values))
            }
        }
    }

    /// A declared enumeration that holds every value of both; a variable's own, if that will do.
    pub fn shared_enumeration(&self, other: &Choice, scope: &Scope) -> Option<Arc<Enumeration>> {
        let own = [self, other].into_iter().filter_map(|choice| match choice {
            Choice::Variable(_, values) => Some(values),
            _ => None,
        });
        let declared = match scope.symbol(self.some_value()) {
            Some(Symbol::Value(holders, _)) => &holders[..],
            _ => &[],
        };
        let holds_both = |values: &&Arc<Enumeration>| {
            self.stranger_to(values).or(other.stranger_to(values)).is_none()
        };
        own.chain(declared).find(holds_both).cloned()
    }

    pub fn unrelated(&self, text: &str, other_text: &str) -> Problem {
        let problem =
            Problem::new(Kind::Type, format!("`{text}` and `{other_text}` are of different types"));
        match self {
            Choice::Variable(_, values) => {
                problem.hint(format!("`{text}` is one of {}", Type::Enumeration(values.clone())))
            }
            _ => problem,
        }
    }

    /// Its position within `values`, which must hold all that it can be.
    pub fn position_in(&self, values: &Arc<Enumeration>, terms: &mut Terms) -> Term {
        let position = |name: &Arc<str>| values.get_index_of(name).unwrap_or(0) as i64;
        match self {
            Choice::Value(name) => terms.constant(position(name)),
            Choice::Variable(term, own) if Arc::ptr_eq(own, values) => *term,
            Choice::Variable(term, own) => {
                let positions: Vec<_> = own.iter().map(position).collect();
                let moved = look_up(terms, *term, 0, &positions);
                terms.make(Op::Narrow(Bounds::new(0, values.len() as i64 - 1)), [moved])
            }
            Choice::If(condition, branches) => {
                let [a, b] = branches.each_ref().map(|branch| branch.position_in(values, terms));
                terms.choose(*condition, a, b)
            }
        }
    }

    fn some_value(&self) -> &str {
        match self {
            Choice::Value(name) => name,
            Choice::Variable(_, values) => &values[0],
            Choice::If(_, branches) => branches[0].some_value(),
        }
    }
}

/// `results[index - first]`, as a balanced tree.
fn look_up(terms: &mut Terms, index: Term, first: i64, results: &[i64]) -> Term {
    if let [only] = results {
        return terms.constant(*only);
    }
    if results.windows(2).all(|pair| pair[1] == pair[0] + 1) {
        return terms.plus(index, results[0] - first);
    }
    let (lower, upper) = results.split_at(results.len() / 2);
    let middle = first + lower.len() as i64;
    let last_lower = terms.constant(middle - 1);
    let is_lower = terms.at_most(index, last_lower);
    let (lower, upper) =
        (look_up(terms, index, first, lower), look_up(terms, index, middle, upper));
    terms.choose(is_lower, lower, upper)
}
