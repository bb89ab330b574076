//! Indices, members and quantifiers, which are all expanded to plain trees.

use std::sync::Arc;

use super::{
    Checker, Context, Error, MOST_EXPANDED, Result, enumerations, numbers, type_error, wrapped,
};
use crate::model::family::Members;
use crate::model::tree::{Form, NodeType, Tree};
use crate::model::{
    Bounds, Enumeration, Family, Index, Kind, Problem, Role, Symbol, Type, VariableId,
};
use crate::spec::{EntryId, Section, Span};
use crate::syntax::{Binder, Expr, Quantifier, Relation, TypeForm, Word};

/// An index as it is written in a member, checked against its type.
enum Subscript {
    Fixed(i64),
    /// It has one of these values, which are in order.
    Varying(Tree, Vec<i64>),
}

impl Checker<'_> {
    /// The index that `binder` declares. Its range may be empty.
    pub fn index(&mut self, binder: &Binder) -> Result<Index> {
        self.check_hides_nothing(&binder.name)?;
        let over = match &binder.over {
            TypeForm::Named(Word { text, span }) => match self.model.scope.named_type(text) {
                Some((_, Type::Unknown)) => return Err(None),
                Some((_, named @ (Type::Enumeration(_) | Type::Number { places: 0, .. }))) => {
                    named.clone()
                }
                None if !text.eq_ignore_ascii_case("Boolean") => {
                    return Err(self.model.unknown_type(text).at(*span).into());
                }
                _ => {
                    let message = "an index runs over an enumeration or a range of whole numbers";
                    return Err(type_error(*span, message).into());
                }
            },
            TypeForm::Enumeration(words) => {
                let mut values = Enumeration::default();
                for Word { text, span } in words {
                    if !matches!(self.model.scope.symbol(text), Some(Symbol::Value(..))) {
                        let message = format!("`{text}` is not a value of any enumeration");
                        return Err(Problem::new(Kind::Name, message).at(*span).into());
                    }
                    values.insert(text.clone());
                }
                Type::Enumeration(Arc::new(values))
            }
            TypeForm::Range(low, high) => {
                let bounds = Bounds::new(self.whole_constant(low)?, self.whole_constant(high)?);
                Type::Number { bounds, places: 0 }
            }
        };
        Ok(Index { name: binder.name.text.clone(), over })
    }

    pub fn check_hides_nothing(&self, Word { text, span }: &Word) -> Result<()> {
        if self.model.scope.symbol(text).is_some()
            || self.bindings.iter().any(|binding| binding.name == *text)
            || self.model.is_timed() && text.eq_ignore_ascii_case("time")
        {
            let message = format!("the index `{text}` would hide another name");
            return Err(Problem::new(Kind::Duplicate, message).at(*span).hint("rename it").into());
        }
        Ok(())
    }

    /// The value of an index that must be a constant.
    pub fn fixed_index(&mut self, expr: &Expr, family: &Family, index: &Index) -> Result<i64> {
        match self.subscript(expr, family, index)? {
            Subscript::Fixed(value) => Ok(value),
            Subscript::Varying(..) => {
                Err(type_error(expr.span, "this index must be a constant").into())
            }
        }
    }

    /// The mode class that a table names.
    pub fn mode_class(&mut self, expr: &Expr) -> Result<VariableId> {
        let tree = self.any(expr)?;
        match tree.form {
            Form::Variable(id) if self.model[id].role == Role::ModeClass => Ok(id),
            Form::Expansion if matches!(expr.form, crate::syntax::Form::Member(_)) => {
                Err(type_error(expr.span, "the index of a table's mode class must be a constant")
                    .into())
            }
            _ => Err(type_error(expr.span, format!("`{}` is not a mode class", self.quote(&tree)))
                .into()),
        }
    }

    /// `x[a, b]`
    pub(super) fn member(&mut self, name: &str, expr: &Expr) -> Result<Tree> {
        let family = self.family(name, expr)?;
        let mut subscripts = Vec::new();
        for (operand, index) in expr.operands.iter().zip(&family.indices) {
            subscripts.push(self.subscript(operand, family, index)?);
        }
        if subscripts.iter().all(|subscript| matches!(subscript, Subscript::Fixed(_))) {
            return self.selected(family, &subscripts, &mut Vec::new(), expr.span);
        }
        if self.inside_clock {
            let message = "within a clock, an index must be a constant";
            return Err(type_error(expr.span, message).into());
        }
        let selected = self.selected(family, &subscripts, &mut Vec::new(), Span::default())?;
        Ok(wrapped(Form::Expansion, selected, expr.span))
    }

    pub(super) fn without_index(&self, name: &str, entry: EntryId, span: Span) -> Error {
        if let Err(error) = self.check_family_may_vary(name, entry, span) {
            return error;
        }
        let first = self.model.scope.families.get(&entry)?.member_name(0);
        let problem = type_error(span, format!("`{name}` is a family, so it needs an index"));
        problem.hint(format!("name one member, as in `{first}`, or use `ALL` or `ANY`")).into()
    }

    pub(super) fn quantified(
        &mut self,
        quantifier: Quantifier,
        binder: &Binder,
        expr: &Expr,
    ) -> Result<Tree> {
        let index = self.index(binder)?;
        let outer_repeats = self.repeats;
        self.repeats = outer_repeats.saturating_mul(index.count());
        let mut parts = Vec::new();
        // Types rest on constants, so those are exact even in a partial model.
        let is_constant = matches!(self.context, Context::Constant);
        for (position, value) in index.over.bounds().values().enumerate() {
            if !is_constant && !self.model.reads_member(position, index.count()) {
                continue;
            }
            self.bindings.push(index.bound_to(value));
            let part = match quantifier {
                Quantifier::Sum => self.any(&expr.operands[0]),
                _ => self.truth(&expr.operands[0]),
            };
            self.bindings.pop();
            self.repeats = 0;
            parts.push(part?);
        }
        self.repeats = outer_repeats;
        let whole = match quantifier {
            Quantifier::All => Tree::all(parts),
            Quantifier::Any if parts.is_empty() => {
                Tree::new(Form::RuledOut, [], NodeType::Truth, Span::default())
            }
            Quantifier::Any => Tree::any(parts),
            Quantifier::Sum => self.sum(parts, expr.span)?,
            Quantifier::Count => {
                let [one, zero] = [1, 0].map(|value| Tree::number(value, 0));
                let counted = |part| self.choice(part, one.clone(), zero.clone(), Span::default());
                self.sum(parts.into_iter().map(counted).collect::<Result<_>>()?, expr.span)?
            }
        };
        Ok(wrapped(Form::Expansion, whole, expr.span))
    }

    pub fn count_expanded(&mut self, operators: usize) -> Result<()> {
        // The first member may be the largest, so a projection counts only when it is far over.
        const MOST_PROJECTED: usize = 2 * MOST_EXPANDED;
        self.expanded = self.expanded.saturating_add(operators).min(MOST_EXPANDED + 1);
        self.projected = self.projected.saturating_add(operators.saturating_mul(self.repeats));
        if self.model.expanded + self.expanded <= MOST_EXPANDED && self.projected <= MOST_PROJECTED
        {
            return Ok(());
        }
        self.expanded = MOST_EXPANDED + 1;
        Err(too_many_operators().into())
    }

    /// The family that `expr` picks a member of.
    fn family<'m>(&self, name: &str, expr: &Expr) -> Result<&'m Family>
    where
        Self: 'm,
    {
        let family = match self.model.scope.symbol(name) {
            Some(Symbol::Family(entry)) => {
                self.check_family_may_vary(name, *entry, expr.span)?;
                self.model.scope.families.get(entry).ok_or(None)?
            }
            Some(_) => {
                let message = format!("`{name}` is not a family, so it takes no index");
                return Err(type_error(expr.span, message).into());
            }
            None => return Err(self.model.unknown_name(name).at(name_span(name, expr)).into()),
        };
        if family.indices.len() != expr.operands.len() {
            let message =
                format!("a member of `{name}` is written like `{}`", family.member_name(0));
            return Err(type_error(expr.span, message).into());
        }
        Ok(family)
    }

    fn check_family_may_vary(&self, name: &str, entry: EntryId, span: Span) -> Result<()> {
        match self.model.spec.entry(entry) {
            Some(source) if entry.section != Section::Constants => {
                self.check_may_vary(name, Role::of(source), span)
            }
            _ => Ok(()),
        }
    }

    fn whole_constant(&mut self, expr: &Expr) -> Result<i64> {
        let outer = std::mem::replace(&mut self.context, Context::Constant);
        let tree = self.any(expr);
        self.context = outer;
        let tree = tree?;
        self.whole(&tree)?;
        if !tree.is_constant {
            return Err(type_error(expr.span, "the ends of a range must be constants").into());
        }
        Ok(self.evaluate(&tree))
    }

    fn subscript(&mut self, expr: &Expr, family: &Family, index: &Index) -> Result<Subscript> {
        let written = self.any(expr)?;
        let tree = if written.is_constant { self.folded(&written) } else { written.clone() };
        let outside = |checker: &Self, value: &str| -> Error {
            let (text, name) = (checker.quote(&written), &family.name);
            let message = match (tree.is_constant, text == value) {
                (_, true) => {
                    format!("`{name}` has no member `{value}`: its index runs over {}", index.over)
                }
                (true, _) => format!(
                    "`{text}` is {value}, but the index of `{name}` runs over {}",
                    index.over
                ),
                _ => format!(
                    "`{text}` can be {value}, but the index of `{name}` runs over {}",
                    index.over
                ),
            };
            let hint = match tree.is_constant {
                true => "rule that case out before it, as in `p > 1 AND x[p - 1]`",
                false => "keep it in range with `min` and `max`",
            };
            let problem = type_error(expr.span, message);
            if index.over.is_number() && text != value {
                problem.hint(hint).into()
            } else {
                problem.into()
            }
        };
        let own = index.over.bounds();
        let Type::Enumeration(values) = &index.over else {
            self.whole(&written)?;
            let bounds = self.whole(&tree)?.bounds;
            if let Some(stray) =
                [bounds.low, bounds.high].into_iter().find(|end| !own.contains(*end))
            {
                return Err(outside(self, &stray.to_string()));
            } else if tree.is_constant {
                return Ok(Subscript::Fixed(bounds.low));
            }
            return Ok(Subscript::Varying(tree, bounds.values().collect()));
        };
        if !matches!(tree.node_type, NodeType::Choice(_)) {
            return Err(self.mismatch(&written, &format!("one of {}", index.over)));
        } else if let Some(stranger) = enumerations::stranger_to(&tree, values) {
            return Err(outside(self, stranger));
        }
        match &tree.form {
            Form::Value(name) => Ok(Subscript::Fixed(index.over.read(name).ok_or(None)?)),
            _ => {
                Ok(Subscript::Varying(enumerations::settled(tree, values), own.values().collect()))
            }
        }
    }

    /// The member that the subscripts pick, given the `values` of the first few.
    fn selected(
        &mut self,
        family: &Family,
        subscripts: &[Subscript],
        values: &mut Vec<i64>,
        span: Span,
    ) -> Result<Tree> {
        let Some(subscript) = subscripts.get(values.len()) else {
            let position = family.position(values);
            return match &family.members {
                Members::Constants(constants) => {
                    let form = Form::Constant(family.member_name(position).into());
                    Ok(wrapped(form, constants[position].clone(), span))
                }
                Members::Variables(first) => {
                    self.variable(VariableId(first.0 + position as u32), span)
                }
                Members::Statements => Err(None),
            };
        };
        let candidates = match subscript {
            Subscript::Fixed(value) => std::slice::from_ref(value),
            Subscript::Varying(_, candidates) => candidates,
        };
        let index = &family.indices[values.len()];
        let mut options = Vec::new();
        for &value in candidates {
            values.push(value);
            options.push((value, self.selected(family, subscripts, values, span)?));
            values.pop();
        }
        match subscript {
            Subscript::Fixed(_) => Ok(options.remove(0).1),
            Subscript::Varying(tree, _) => {
                self.count_expanded(options.len() * (tree.size as usize + 3))?;
                self.among(tree, index, &options)
            }
        }
    }

    /// The option for the value of `subscript`, as a balanced tree.
    fn among(&self, subscript: &Tree, index: &Index, options: &[(i64, Tree)]) -> Result<Tree> {
        let is_among = |options: &[(i64, Tree)]| {
            let mut operands = vec![subscript.clone()];
            for (value, _) in options {
                operands.push(match &index.over {
                    Type::Enumeration(values) => {
                        enumerations::settled(index.literal(*value), values)
                    }
                    _ => index.literal(*value),
                });
            }
            Tree::new(Form::In, operands, NodeType::Truth, Span::default())
        };
        if options[0].1.is_event() {
            let case = |option: &(i64, Tree)| {
                Tree::all([option.1.clone(), is_among(std::slice::from_ref(option))])
            };
            return Ok(Tree::any(options.iter().map(case)));
        } else if let [(_, only)] = options {
            return Ok(only.clone());
        }
        let (lower, upper) = options.split_at(options.len() / 2);
        let is_lower = match index.over {
            Type::Enumeration(_) => is_among(lower),
            _ => Tree::compared(subscript.clone(), Relation::Less, index.literal(upper[0].0)),
        };
        let (lower, upper) =
            (self.among(subscript, index, lower)?, self.among(subscript, index, upper)?);
        self.choice(is_lower, lower, upper, Span::default())
    }

    fn sum(&self, mut parts: Vec<Tree>, span: Span) -> Result<Tree> {
        if parts.is_empty() {
            return Ok(Tree::number(0, 0));
        }
        let number = numbers::sum(&self.numbers(&parts)?, span)?;
        if parts.len() == 1 {
            return Ok(parts.remove(0));
        }
        Ok(Tree::infix(crate::syntax::Operator::Plus, parts, NodeType::Number(number)))
    }
}

pub(in crate::model) fn too_many_operators() -> Problem {
    Problem::new(
        Kind::Limit,
        "over the limit of 10 million operators from expanding families and calls",
    )
    .hint("give a part that is used many times a term of its own")
}

/// Where the name stands in a member or a call.
pub(super) fn name_span(name: &str, expr: &Expr) -> Span {
    Span { end: (expr.span.start + name.len() as u32).min(expr.span.end), ..expr.span }
}
