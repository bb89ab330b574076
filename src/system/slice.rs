//! Slicing: the part of a system that is in a question's cone of influence.
//!
//! Every run of the whole is a run of the slice, with the moves of other inputs as steps of
//! `Mover::Outside`. So an invariant of the slice is one of the whole. A trace of the slice is a
//! plan for the whole, once some other input has been found for each such step.

use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::System;
use crate::model::{Influence, Op, Term, VariableId};

/// How much a slice keeps besides the cone of influence, from the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slicing {
    /// Leaves out the assumptions and deadlines that mention nothing in the slice. That only adds
    /// steps, so a proof carries over, but a trace may not replay.
    Loose,
    /// Keeps every assumption. The only steps that it adds are waits past other tables' deadlines.
    Assumptions,
    /// Keeps every assumption, and other tables' deadlines only if cutting time finer could make a
    /// difference. What can be reached from where stays the same; the number of steps may not.
    Faithful,
    /// Keeps every assumption and, if time is read, every deadline. Traces always replay.
    Exact,
    Off,
}

/// What every slice of one system needs to know of the whole.
#[derive(Debug, Default)]
pub(super) struct Index {
    /// The requirements that mention each variable, and those that mention the time passed.
    of_variable: FxHashMap<VariableId, Vec<usize>>,
    of_time: Vec<usize>,
    inputs: usize,
}

impl System {
    pub fn sliced(&self, roots: impl IntoIterator<Item = Term>, slicing: Slicing) -> System {
        let program = &*self.program;
        let terms = &*self.terms;
        let roots: Vec<_> = roots.into_iter().collect();
        let mut cone = Influence::of(program, terms, roots.iter().copied());
        let mut requirements = self.requirements.clone();
        if slicing == Slicing::Loose {
            requirements = self.add_linked_requirements(&mut cone);
        } else {
            cone.add(program, terms, self.requirements().map(|it| it.on_step));
        }
        let has_time = cone.reads_time || slicing == Slicing::Off && self.has_time;
        let keeps_deadlines = match slicing {
            Slicing::Loose | Slicing::Assumptions => false,
            Slicing::Faithful => has_time && self.counts_ticks(&roots, &cone),
            Slicing::Exact | Slicing::Off => has_time,
        };
        if keeps_deadlines || slicing == Slicing::Off {
            for &id in &self.variables {
                let is_declared = self[id].clock().is_none();
                if !self[id].deadlines().is_empty() || slicing == Slicing::Off && is_declared {
                    cone.add_variable(program, terms, id);
                }
            }
        }
        let Influence { mut variables, terms: cone, .. } = cone;
        variables.sort_unstable();
        let inputs = variables.iter().filter(|id| self[**id].is_input()).count();
        System {
            terms: self.terms.clone(),
            program: self.program.clone(),
            variables,
            requirements,
            fairness: self.fairness.clone(),
            start: self.start.clone(),
            caps: self.caps.clone(),
            shapes: self.shapes.clone(),
            abstraction: self.abstraction.clone(),
            has_time,
            has_outside: self.has_outside
                || inputs < self.index().inputs
                || self.has_time && !has_time,
            cone,
            index: OnceLock::new(),
        }
    }

    /// Lets time pass as a step of its own, in a slice of a timed system that need not read it.
    pub fn with_time(self, whole: &System) -> System {
        let inputs = self.variables.iter().filter(|id| self[**id].is_input()).count();
        let has_outside = whole.has_outside || inputs < whole.index().inputs;
        System { has_time: whole.has_time, has_outside, ..self }
    }

    fn counts_ticks(&self, roots: &[Term], cone: &Influence) -> bool {
        let program = &*self.program;
        let terms = &*self.terms;
        let tables = cone.variables.iter().flat_map(|id| self[*id].roots.iter().copied());
        program.requirements_count_ticks(terms)
            || roots.iter().any(|root| program.reads_time(terms, *root))
            || program.counts_ticks(terms, tables)
    }

    /// Widens `cone` by each requirement that mentions something in it, and gives those.
    fn add_linked_requirements(&self, cone: &mut Influence) -> Vec<usize> {
        let index = self.index();
        let mut linked = FxHashSet::default();
        let mut variables_done = 0;
        let mut is_time_done = false;
        loop {
            let mentioning = if let Some(id) = cone.variables.get(variables_done) {
                variables_done += 1;
                index.of_variable.get(id).map_or(&[][..], Vec::as_slice)
            } else if cone.reads_time && !is_time_done {
                is_time_done = true;
                &index.of_time
            } else {
                break;
            };
            for &position in mentioning {
                if linked.insert(position) {
                    let requirement = self.program.requirements[position];
                    cone.add(&self.program, &self.terms, [requirement.on_step]);
                }
            }
        }
        let mut linked: Vec<_> = linked.into_iter().collect();
        linked.sort_unstable();
        linked
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let inputs = self.variables.iter().filter(|id| self[**id].is_input()).count();
            let mut index = Index { inputs, ..Index::default() };
            for &position in &self.requirements {
                for term in self.terms.cone([self.program.requirements[position].on_step]) {
                    let op = self.terms.op(term);
                    if let Some(id) = op.variable() {
                        index.of_variable.entry(id).or_default().push(position);
                    } else if op == Op::Elapsed {
                        index.of_time.push(position);
                    }
                }
            }
            Arc::new(index)
        })
    }
}
