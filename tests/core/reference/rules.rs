//! A random specification, parsed.

use std::collections::BTreeMap;

use scr::spec::{Body, Spec, TableKind, VariableKind};

use super::expression::{Formula, Modes};

#[derive(Default)]
pub struct Rules {
    pub constants: BTreeMap<String, Formula>,
    pub inputs: Vec<String>,
    pub initials: Vec<(String, Formula)>,
    /// The ends of each number's type.
    pub ranges: BTreeMap<String, [Formula; 2]>,
    pub tables: BTreeMap<String, Table>,
    pub assumptions: Vec<Formula>,
    pub assertions: Vec<Formula>,
}

pub struct Table {
    pub kind: TableKind,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub modes: Modes,
    /// Each with the value that it gives.
    pub cells: Vec<(Formula, Formula)>,
}

impl Rules {
    pub fn new(spec: &Spec) -> Rules {
        let mut rules = Rules::default();
        for (_, entry) in spec.all_entries() {
            let name = entry.name.clone();
            match &entry.body {
                Body::Constant { value } => {
                    rules.constants.insert(name, Formula::new(value));
                }
                Body::ModeClass { initial, .. } => {
                    rules.initials.push((name, Formula::new(initial)))
                }
                Body::Variable { kind, type_text, initial, .. } => {
                    if *kind == VariableKind::Monitored {
                        rules.inputs.push(name.clone());
                    }
                    if let Some((low, high)) = type_text.split_once("..") {
                        rules.ranges.insert(name.clone(), [low, high].map(Formula::new));
                    }
                    if !initial.is_empty() {
                        rules.initials.push((name, Formula::new(initial)));
                    }
                }
                Body::Assumption(it) => rules.assumptions.push(Formula::new(&it.formula)),
                Body::Assertion(it) => rules.assertions.push(Formula::new(&it.formula)),
                Body::Table(table) => {
                    rules.tables.insert(name, Table::new(&entry.name, table));
                }
                other => panic!("no random specification has {other:?}"),
            }
        }
        rules
    }
}

impl Table {
    fn new(name: &str, table: &scr::spec::Table) -> Table {
        let is_mode_table = table.kind == TableKind::Mode;
        let class = if is_mode_table { name } else { &table.mode_class };
        let rows = table.rows.iter().map(|row| {
            let values = if is_mode_table { std::slice::from_ref(&row.to) } else { &table.values };
            let cells = row.cells.iter().zip(values);
            Row {
                modes: Modes { class: class.into(), names: row.modes.clone() },
                cells: cells
                    .map(|(cell, value)| (Formula::new(cell), Formula::new(value)))
                    .collect(),
            }
        });
        Table { kind: table.kind, rows: rows.collect() }
    }
}
