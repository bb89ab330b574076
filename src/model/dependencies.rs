//! Which variables read which: cycles and orphans.

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::NodeFiltered;
use rustc_hash::FxHashSet;

use super::{Fix, Kind, Model, Problem, Role, VariableId};
use crate::spec::Section;
use crate::syntax;

/// That a table reads a variable, before or after the step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Read {
    pub variable: VariableId,
    pub new: bool,
}

/// Which way to follow dependencies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Towards what a variable depends on.
    Sources,
    /// Towards what depends on it.
    Users,
}

impl Model {
    /// An edge from each declared variable to each that it reads. Nodes are numbered as ids are.
    pub fn dependency_graph(&self, only_new: bool) -> DiGraph<(), ()> {
        let mut graph = DiGraph::new();
        for _ in self.declared() {
            graph.add_node(());
        }
        for id in self.declared() {
            for read in self[id].reads.iter().filter(|read| read.new || !only_new) {
                graph.add_edge(id.0.into(), read.variable.0.into(), ());
            }
        }
        graph
    }

    /// For each declared variable, whether it is among `start` or is reached from them.
    pub fn related(
        &self,
        start: impl IntoIterator<Item = VariableId>,
        direction: Direction,
    ) -> Vec<bool> {
        let mut graph = self.dependency_graph(false);
        if direction == Direction::Users {
            graph.reverse();
        }
        let mut reached = vec![false; graph.node_count()];
        let mut search = petgraph::visit::Dfs::empty(&graph);
        search.stack = start.into_iter().map(|id| id.0.into()).collect();
        while let Some(node) = search.next(&graph) {
            reached[node.index()] = true;
        }
        reached
    }

    pub(super) fn check_dependencies(&mut self) {
        let graph = self.dependency_graph(true);
        for group in petgraph::algo::kosaraju_scc(&graph) {
            if group.len() > 1 || graph.contains_edge(group[0], group[0]) {
                for node in &group {
                    self.variables[node.index()].in_cycle = true;
                }
                self.report_cycle(shortest_cycle(&graph, group));
            }
        }
        if !self.is_partial {
            self.report_orphans();
        }
    }

    fn report_orphans(&mut self) {
        let is_needed = self.related(self.with_role(Role::Controlled), Direction::Sources);
        let is_observed = self.related(self.read_by_statements(), Direction::Sources);
        for id in self.declared().collect::<Vec<_>>() {
            let variable = &self[id];
            let (Some(entry), name, role) = (variable.entry, variable.name.clone(), variable.role)
            else {
                continue;
            };
            let is_cut_off = variable.table.as_ref().is_some_and(|table| table.is_complete)
                && !variable.reads_time
                && variable.reads.iter().all(|read| read.variable == id);
            if is_cut_off {
                let message =
                    format!("`{name}` depends on no other variable, so nothing can affect it");
                self.report_for(&name, entry.name(), Problem::new(Kind::LeftOrphan, message));
            }
            let unneeded = || {
                Problem::new(
                    Kind::RightOrphan,
                    format!("no controlled variable depends on `{name}`"),
                )
            };
            let problem = match (role, is_observed[id.index()]) {
                _ if is_needed[id.index()] => continue,
                (Role::Observer | Role::Parameter, true) => continue,
                (Role::Observer, false) => Problem::new(
                    Kind::RightOrphan,
                    format!("no assertion or assumption depends on `{name}`"),
                )
                .hint("use it in one, or remove it"),
                (Role::Term, true) => unneeded()
                    .hint("if it exists only for assertions and assumptions, make it an observer")
                    .fix(Fix::MakeObserver),
                _ => unneeded().hint("use it in a table, or remove it"),
            };
            self.report_for(&name, entry.name(), problem);
        }
    }

    /// The variables that any assumption or assertion names, be it disabled or wrong.
    fn read_by_statements(&self) -> Vec<VariableId> {
        let entries =
            self.spec.entries(Section::Assumptions).chain(self.spec.entries(Section::Assertions));
        let formulas = entries.filter_map(|(_, entry)| entry.statement());
        let names: FxHashSet<_> =
            formulas.flat_map(|it| syntax::names(&it.formula)).map(|(name, _)| name).collect();
        names.into_iter().flat_map(|name| self.variables_named(name)).collect()
    }

    fn report_cycle(&mut self, cycle: Vec<VariableId>) {
        let names: Vec<_> = cycle.iter().chain(&cycle[..1]).map(|id| &*self[*id].name).collect();
        let message = match cycle.len() {
            1 => format!("the new value of `{}` reads itself", names[0]),
            _ => format!("these new values read each other in a circle: {}", names.join(" → ")),
        };
        let hint = "read an old value at one point of it, with `WHEN` in an event table";
        let mut places = cycle.iter().filter_map(|id| self[*id].home());
        if let Some(first) = places.next() {
            let finding = Problem::new(Kind::Cycle, message).hint(hint).found(names[0], first);
            let mut related: Vec<_> = places.filter(|place| *place != first).collect();
            related.dedup();
            self.findings.push(super::Finding { related, ..finding });
        }
        self.cycles.push(cycle);
    }
}

/// A shortest cycle through the first node of a strongly connected group.
fn shortest_cycle(graph: &DiGraph<(), ()>, mut group: Vec<NodeIndex>) -> Vec<VariableId> {
    group.sort();
    let inside = NodeFiltered::from_fn(graph, |node| group.binary_search(&node).is_ok());
    let closes = |node| graph.contains_edge(node, group[0]);
    let path = petgraph::algo::astar(&inside, group[0], closes, |_| 1, |_| 0)
        .map_or_else(Vec::new, |it| it.1);
    path.into_iter().map(|node| VariableId(node.index() as u32)).collect()
}
