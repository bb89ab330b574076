//! A mode class as a state diagram: its modes round an ellipse, and arrows numbered by row.

use std::f32::consts::TAU;

use indexmap::IndexMap;

use super::{Line, LineStyle, NODE_HEIGHT, Point, Scene, SceneNode, curve, node_width};
use crate::model::{Model, Role, VariableId};

/// More modes than this make no picture that anyone could read.
const MOST_MODES: usize = 200;

pub fn mode_diagram(model: &Model, variable: VariableId) -> Scene {
    let class = &model[variable];
    let modes = class.value_type.choices();
    if modes.len() > MOST_MODES {
        return Scene::default();
    }
    let widest = modes.iter().map(|mode| node_width(mode)).fold(0.0, f32::max);
    let radii = [
        (modes.len() as f32 * (widest + 30.0) / 4.5).max(150.0),
        (modes.len() as f32 * 24.0).max(if modes.len() > 2 { 100.0 } else { 0.0 }),
    ];
    let middle = [radii[0] + widest / 2.0 + 40.0, radii[1] + 70.0];
    let node = |(index, name): (usize, &String)| {
        let (sine, cosine) = (TAU * index as f32 / modes.len() as f32).sin_cos();
        let centre = [middle[0] - radii[0] * cosine, middle[1] - radii[1] * sine];
        let mode = Some(index as i64);
        let remark = (class.initial == mode).then_some("initial");
        SceneNode {
            name: name.clone(),
            variable,
            mode,
            role: Role::ModeClass,
            centre,
            width: node_width(name),
            remark,
        }
    };
    let nodes: Vec<_> = modes.iter().enumerate().map(node).collect();
    let mut transitions = IndexMap::<(usize, usize), Vec<usize>>::new();
    if let Some((table, source)) =
        class.table.as_ref().and_then(|table| Some((table, model.spec.table(table.entry)?)))
    {
        let position = |mode: &String| modes.iter().position(|other| other == mode.trim());
        for (row, source) in table.rules.iter().map(|rule| (rule.row, &source.rows[rule.row])) {
            let from = if source.modes.is_empty() { &modes } else { &source.modes };
            for ends in from.iter().filter_map(|from| position(from).zip(position(&source.to))) {
                transitions.entry(ends).or_default().push(row);
            }
        }
    }
    let line = |((from, to), rows): ((usize, usize), _)| Line {
        from,
        to: Some(to),
        points: arc(&nodes[from], &nodes[to]),
        style: LineStyle::New,
        rows,
    };
    Scene {
        lines: transitions.into_iter().map(line).collect(),
        nodes,
        size: middle.map(|half| 2.0 * half),
    }
}

/// Bent to one side, so that the way back is another line.
fn arc(from: &SceneNode, to: &SceneNode) -> Vec<Point> {
    let [x0, y0] = from.centre;
    let [x1, y1] = to.centre;
    let length = (x1 - x0).hypot(y1 - y0);
    let dx = x1 - x0;
    let dy = y1 - y0;
    let bent =
        |along: f32| [x0 + along * dx + 26.0 * dy / length, y0 + along * dy - 26.0 * dx / length];
    let handles = if length < 1.0 {
        [[x0 - 50.0, y0 - 65.0], [x0 + 50.0, y0 - 65.0]]
    } else {
        [bent(0.3), bent(0.7)]
    };
    let is_inside = |node: &SceneNode, [x, y]: Point| {
        (x - node.centre[0]).abs() < node.width / 2.0
            && (y - node.centre[1]).abs() < NODE_HEIGHT / 2.0
    };
    let points: Vec<_> = curve([from.centre, handles[0], handles[1], to.centre], 120)
        .filter(|it| !is_inside(from, *it) && !is_inside(to, *it))
        .collect();
    let mut thinned: Vec<_> =
        points.iter().rev().step_by(4).copied().chain(points.first().copied()).collect();
    thinned.reverse();
    if thinned.len() < 2 { vec![from.centre, to.centre] } else { thinned }
}
