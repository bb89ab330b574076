//! The whole of every path that runs through some nodes.

use petgraph::graph::DiGraph;
use petgraph::visit::Dfs;

use super::Scene;

/// For each node and each line of a scene, whether it is on one of the paths.
#[derive(Default)]
pub struct Paths {
    pub nodes: Vec<bool>,
    pub lines: Vec<bool>,
}

impl Paths {
    pub fn through(scene: &Scene, chosen: &[usize]) -> Paths {
        let mut graph = DiGraph::<(), ()>::new();
        for _ in &scene.nodes {
            graph.add_node(());
        }
        graph.extend_with_edges(
            scene.lines.iter().filter_map(|line| Some((line.from as u32, line.to? as u32))),
        );
        let after = reached(&graph, chosen);
        graph.reverse();
        let before = reached(&graph, chosen);
        let lines = scene
            .lines
            .iter()
            .map(|line| after[line.from] || line.targets.iter().any(|target| before[*target]));
        Paths {
            lines: lines.collect(),
            nodes: before.iter().zip(&after).map(|(a, b)| a | b).collect(),
        }
    }
}

fn reached(graph: &DiGraph<(), ()>, start: &[usize]) -> Vec<bool> {
    let mut reached = vec![false; graph.node_count()];
    let mut search = Dfs::empty(graph);
    search.stack = start.iter().map(|node| (*node as u32).into()).collect();
    while let Some(node) = search.next(graph) {
        reached[node.index()] = true;
    }
    reached
}
