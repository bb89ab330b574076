//! The declared names.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::tree::Tree;
use super::{Enumeration, Family, Type, VariableId};
use crate::spec::{EntryId, Place};
use crate::syntax::Expr;

/// The names that a specification declares.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub(super) symbols: FxHashMap<Arc<str>, Symbol>,
    /// The value of each constant that has no error, as a literal.
    pub(super) constants: FxHashMap<EntryId, Tree>,
    /// These two leave out the entries that have an error.
    pub(super) families: FxHashMap<EntryId, Family>,
    pub(super) functions: FxHashMap<EntryId, Function>,
    pub(super) types: FxHashMap<String, (EntryId, Type)>,
}

/// What a name in an expression stands for.
#[derive(Clone, Debug)]
pub enum Symbol {
    Constant(EntryId),
    Variable(VariableId),
    /// Of constants or of variables. Until the variables have their ids, each is one.
    Family(EntryId),
    Function(EntryId),
    /// A value of each of these enumerations, first declared at the place.
    Value(Vec<Arc<Enumeration>>, Place),
}

/// A constant that takes arguments.
#[derive(Clone, Debug)]
pub(super) struct Function {
    pub parameters: Vec<Arc<str>>,
    /// It has no spans, since it stands in the text of each caller.
    pub body: Expr,
    /// The fewest nodes that a call can come to, were none ruled out.
    pub size: usize,
}

impl Scope {
    pub fn family(&self, name: &str) -> Option<&Family> {
        let Symbol::Family(entry) = self.symbol(name)? else { return None };
        self.families.get(entry)
    }

    pub fn symbol(&self, name: &str) -> Option<&Symbol> {
        self.symbols.get(name)
    }

    pub fn symbols(&self) -> impl Iterator<Item = (&str, &Symbol)> {
        self.symbols.iter().map(|(name, symbol)| (&**name, symbol))
    }

    pub fn named_type(&self, name: &str) -> Option<&(EntryId, Type)> {
        self.types.get(name)
    }
}

/// The known name that `name` is most likely a slip for.
pub(super) fn similar<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<String> {
    let lower = name.to_lowercase();
    let allowed = (name.chars().count() / 3).clamp(1, 3);
    let close =
        known.filter(|other| other.len().abs_diff(name.len()) <= allowed && other.len() < 200);
    let scored = close.map(|other| (strsim::osa_distance(&lower, &other.to_lowercase()), other));
    scored.filter(|(distance, _)| *distance <= allowed).min().map(|(_, other)| other.into())
}
