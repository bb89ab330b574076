//! Families: one entry that stands for a member for each value of its indices.

use std::sync::Arc;

use super::tree::Tree;
use super::{Type, VariableId};

/// The indices of an entry. A plain entry has none, and so one member.
#[derive(Clone, Debug)]
pub struct Family {
    pub name: Arc<str>,
    pub indices: Vec<Index>,
    pub(super) members: Members,
}

/// A name for each value of an enumeration, or of a range of whole numbers, in turn.
#[derive(Clone, Debug)]
pub struct Index {
    pub name: Arc<str>,
    pub over: Type,
}

/// What the members of a family are, by position.
#[derive(Clone, Debug)]
pub(super) enum Members {
    Constants(Vec<Tree>),
    /// The first of them. The others follow it.
    Variables(VariableId),
    /// Nothing can name them.
    Statements,
}

/// One of the things that an entry stands for, while that entry is read.
#[derive(Clone, Debug)]
pub(super) struct Member {
    /// Empty for a plain entry.
    pub name: String,
    pub bindings: Vec<Binding>,
    /// For the first member, how many there are; for the others, 0.
    pub repeats: usize,
}

/// The value of an index, or the argument for a parameter.
#[derive(Clone, Debug)]
pub(super) struct Binding {
    pub name: Arc<str>,
    pub value: Tree,
}

/// The `x` of `x[1]`. Any other name is given whole.
pub fn without_indices(name: &str) -> &str {
    name.split('[').next().unwrap_or_default().trim()
}

impl Member {
    pub const PLAIN: Member = Member { name: String::new(), bindings: Vec::new(), repeats: 1 };
}

impl Index {
    /// A range may be empty.
    pub fn count(&self) -> usize {
        let bounds = self.over.bounds();
        if bounds.low > bounds.high { 0 } else { bounds.count().try_into().unwrap_or(usize::MAX) }
    }

    pub(super) fn literal(&self, value: i64) -> Tree {
        match &self.over {
            Type::Enumeration(values) => Tree::value(values[value as usize].clone()),
            _ => Tree::number(value, 0),
        }
    }

    pub(super) fn bound_to(&self, value: i64) -> Binding {
        Binding { name: self.name.clone(), value: self.literal(value) }
    }
}

impl Family {
    pub fn count(&self) -> usize {
        self.indices.iter().fold(1, |count, index| count.saturating_mul(index.count()))
    }

    /// The members, if they are variables.
    pub fn variables(&self) -> impl Iterator<Item = VariableId> + use<> {
        let ids = match self.members {
            Members::Variables(first) => first.0..first.0 + self.count() as u32,
            _ => 0..0,
        };
        ids.map(VariableId)
    }

    /// The position of the member with these values of the indices. The last index runs fastest.
    pub fn position(&self, values: &[i64]) -> usize {
        let offsets = self.indices.iter().zip(values);
        offsets.fold(0, |position, (index, value)| {
            position * index.count() + (value - index.over.bounds().low) as usize
        })
    }

    /// The values of the indices of the member at a position.
    pub fn values(&self, mut position: usize) -> Vec<i64> {
        let mut values = Vec::new();
        for index in self.indices.iter().rev() {
            values.push(index.over.bounds().low + (position % index.count()) as i64);
            position /= index.count();
        }
        values.reverse();
        values
    }

    /// As in `x[1, Left]`.
    pub fn member_name(&self, position: usize) -> String {
        if self.indices.is_empty() {
            return self.name.to_string();
        }
        let mut name = String::with_capacity(self.name.len() + "[1000]".len());
        name += &self.name;
        for (number, (index, value)) in self.indices.iter().zip(self.values(position)).enumerate() {
            name += if number == 0 { "[" } else { ", " };
            name += &index.over.spell(value);
        }
        name + "]"
    }

    /// The position of the member whose indices are spelt out like this, as in `1, Left`.
    pub fn find(&self, spelt: &str) -> Option<usize> {
        let words: Vec<_> = spelt.split(',').collect();
        if words.len() != self.indices.len() {
            return None;
        }
        let read = |(index, word): (&Index, &str)| {
            index.over.read(word.trim()).filter(|value| index.over.bounds().contains(*value))
        };
        let values: Option<Vec<_>> = self.indices.iter().zip(words).map(read).collect();
        Some(self.position(&values?))
    }

    pub(super) fn member(&self, position: usize) -> Member {
        if self.indices.is_empty() {
            return Member::PLAIN;
        }
        let values = self.indices.iter().zip(self.values(position));
        Member {
            name: self.member_name(position),
            bindings: values.map(|(index, value)| index.bound_to(value)).collect(),
            repeats: if position == 0 { self.count() } else { 0 },
        }
    }
}
