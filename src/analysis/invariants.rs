//! Mode invariants: what always holds in each mode.

use std::sync::Arc;

use indexmap::IndexSet;

use super::{Analyst, Undecided};
use crate::engines::Question;
use crate::model::{Bounds, Model, Predicate, Role, Type, Variable, VariableId};
use crate::sim::Machine;

/// In a specification with no more variables than this, every one is tried in every mode.
const FEW_VARIABLES: usize = 60;
/// A number with no more values than this has each tried by itself.
const FEW_VALUES: u64 = 8;
/// A variable with more ranges than this would give an invariant too long to read.
const MOST_CLASSES: usize = 64;

/// A condition that holds whenever a mode class is in one mode.
#[derive(Clone, Debug, PartialEq)]
pub struct Invariant {
    pub mode_class: String,
    pub mode: String,
    /// What has been proved to hold there.
    pub condition: String,
}

impl Invariant {
    pub fn formula(&self) -> String {
        format!("{} = {} => {}", self.mode_class, self.mode, self.condition)
    }
}

/// The mode invariants of a specification.
#[derive(Clone, Debug, Default)]
pub struct Invariants {
    pub proved: Vec<Invariant>,
    pub undecided: Vec<Undecided>,
}

/// One variable in one mode, with the ranges of its values that the tables tell apart.
struct Candidate {
    mode_class: VariableId,
    mode: i64,
    variable: VariableId,
    ranges: Vec<Bounds>,
}

pub fn generate(machine: &Arc<Machine>, analyst: &Analyst) -> Invariants {
    let candidates = candidates(machine);
    let (extended, goals) = machine.extended(|model| {
        let mut goals = Vec::new();
        for candidate in &candidates {
            let class = model.old(candidate.mode_class);
            let value = model.old(candidate.variable);
            let in_mode = model.terms.is(class, candidate.mode);
            for range in &candidate.ranges {
                let in_range = model.terms.within(value, *range);
                goals.push(Predicate::state(model.terms.and([in_mode, in_range])));
            }
        }
        goals
    });
    let question = Question { shapes: analyst.shapes(machine), ..Question::new(&extended, goals) };
    let outcomes = analyst.solve(&question, |_| false, |_, _| {});
    let mut rest = &outcomes[..];
    let mut found = Invariants::default();
    for candidate in &candidates {
        let own = rest.split_off(..candidate.ranges.len()).expect("an outcome for each range");
        let class = &machine[candidate.mode_class];
        let variable = &machine[candidate.variable];
        let mode = class.spell(candidate.mode);
        let question =
            || format!("which values `{}` has when `{} = {mode}`", variable.name, class.name);
        found.undecided.extend(own.iter().find_map(|outcome| Undecided::of(outcome, question)));
        let possible: Vec<_> = own.iter().map(|it| it.is_reachable() != Some(false)).collect();
        // A mode that cannot be reached would have every invariant, and a finding says that better.
        if possible.contains(&false) && possible.contains(&true) {
            let condition = condition(variable, &candidate.ranges, &possible);
            found.proved.push(Invariant { mode_class: class.name.clone(), mode, condition });
        }
    }
    found
}

fn candidates(model: &Model) -> Vec<Candidate> {
    let mut cuts = vec![Vec::new(); model.variables.len()];
    for (leaf, edges) in model.terms.all().filter_map(|term| model.terms.threshold(term)) {
        if let Some(id) = leaf.variable() {
            cuts[id.index()].extend(edges);
        }
    }
    let graph = model.dependency_graph(false);
    let mut candidates = Vec::new();
    for mode_class in model.with_role(Role::ModeClass) {
        let mut near = IndexSet::new();
        if graph.node_count() <= FEW_VARIABLES {
            near.extend(model.declared());
        }
        for linked in graph.neighbors_undirected(mode_class.0.into()) {
            near.insert(VariableId(linked.index() as u32));
            if graph.contains_edge(mode_class.0.into(), linked) {
                near.extend(graph.neighbors(linked).map(|node| VariableId(node.index() as u32)));
            }
        }
        near.sort();
        for mode in model[mode_class].bounds().values() {
            let others =
                near.iter().copied().filter(|id| *id != mode_class && !model[*id].is_event());
            let ranges = |id: VariableId| ranges(&model[id], &cuts[id.index()]);
            candidates.extend(others.map(|variable| Candidate {
                mode_class,
                mode,
                variable,
                ranges: ranges(variable),
            }));
        }
    }
    candidates.retain(|candidate| (2..=MOST_CLASSES).contains(&candidate.ranges.len()));
    candidates
}

fn ranges(variable: &Variable, cuts: &[i64]) -> Vec<Bounds> {
    let bounds = variable.bounds();
    if !variable.value_type.is_number() || bounds.count() <= FEW_VALUES {
        return bounds.values().map(Bounds::exactly).collect();
    }
    bounds.cut_after(cuts.to_vec())
}

fn condition(variable: &Variable, ranges: &[Bounds], possible: &[bool]) -> String {
    let name = &variable.name;
    let values = |wanted: bool| -> Vec<_> {
        ranges
            .iter()
            .zip(possible)
            .filter(|it| *it.1 == wanted)
            .map(|(range, _)| variable.spell(range.low))
            .collect()
    };
    match (&variable.value_type, &values(true)[..], &values(false)[..]) {
        (Type::Boolean, ..) => {
            if possible[1] {
                name.clone()
            } else {
                format!("NOT {name}")
            }
        }
        (Type::Enumeration(_), [only], _) => format!("{name} = {only}"),
        (Type::Enumeration(_), _, [only]) => format!("{name} != {only}"),
        (Type::Enumeration(_), all, _) => format!("{name} IN {{{}}}", all.join(", ")),
        _ => {
            let marked: Vec<_> = ranges.iter().zip(possible).collect();
            let runs = marked.chunk_by(|a, b| a.1 == b.1).filter(|run| *run[0].1);
            let spans = runs.map(|run| {
                let low = run[0].0.low;
                let high = run[run.len() - 1].0.high;
                let [from, to] = [low, high].map(|value| variable.spell(value));
                match (low == variable.bounds().low, high == variable.bounds().high) {
                    _ if low == high => format!("{name} = {from}"),
                    (true, _) => format!("{name} <= {to}"),
                    (_, true) => format!("{name} >= {from}"),
                    _ => format!("{from} <= {name} <= {to}"),
                }
            });
            spans.collect::<Vec<_>>().join(" OR ")
        }
    }
}
