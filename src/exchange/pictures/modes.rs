//! A mode class as a state diagram that flows down from its initial mode.
//!
//! Layers of modes alternate with layers of events. Each event has a slot of its own, next to its
//! old mode, so that no label lies over another or over a line.

use std::collections::VecDeque;

use indexmap::{IndexMap, IndexSet};

use super::slots::{self, Slot};
use super::{
    LABEL_FONT_SIZE, LABEL_LINE_HEIGHT, Label, Line, LineStyle, NODE_HEIGHT, Point, Scene,
    SceneNode, curve, node_width, text_width,
};
use crate::model::{Model, Role, Variable, VariableId};
use crate::spec::Table;
use crate::syntax::TimeUnit;

/// More modes or arrows than this make no picture that anyone could read.
const MOST_MODES: usize = 200;
const MOST_ARROWS: usize = 600;
/// An event is wrapped at this many characters, and cut short after this many lines.
const LABEL_WIDTH: usize = 34;
const LABEL_LINES: usize = 4;
/// One event that leads from this many modes, and so from all the others, is one arrow.
const FEWEST_FOR_ANY: usize = 3;

const MARGIN: f32 = 28.0;
const LAYER_GAP: f32 = 36.0;
const MODE_GAP: f32 = 60.0;
const LABEL_GAP: f32 = 20.0;
const LINE_PITCH: f32 = 16.0;

/// Between two nodes, of which the one after the last mode is "any other mode".
struct Arrow {
    from: usize,
    to: usize,
    label: Label,
}

pub fn mode_diagram(model: &Model, variable: VariableId) -> Scene {
    let class = &model[variable];
    let mut names = class.value_type.choices();
    let modes = names.len();
    let table = class.table.as_ref().and_then(|table| model.spec.table(table.entry));
    if modes == 0 || modes > MOST_MODES {
        return Scene::default();
    }
    let arrows = table.map_or_else(Vec::new, |table| arrows(table, class, model));
    if arrows.len() > MOST_ARROWS {
        return Scene::default();
    }
    if arrows.iter().any(|arrow| arrow.from == modes) {
        names.push("any other mode".into());
    }
    let initial = class.initial.map_or(0, |mode| mode as usize).min(modes - 1);
    let ranks = ranks(names.len(), modes, initial, &arrows);
    let mut slots: Vec<_> = names
        .iter()
        .zip(&ranks)
        .map(|(name, rank)| Slot::new(2 * rank, 0.0, node_width(name) + MODE_GAP))
        .collect();
    let routes: Vec<_> = arrows.iter().map(|arrow| route(&mut slots, arrow)).collect();
    let mut layers = slots::by_column(&slots);
    slots::arrange(&mut slots, &mut layers);

    let mut heights = vec![NODE_HEIGHT; layers.len()];
    for (arrow, route) in arrows.iter().zip(&routes) {
        let layer = slots[route[1]].column;
        heights[layer] = heights[layer].max(arrow.label.size[1]);
    }
    let mut bands = Vec::new();
    let mut top = MARGIN;
    for height in heights {
        bands.push([top, top + height]);
        top += height + LAYER_GAP;
    }
    let left =
        slots.iter().map(|slot| slot.y - slot.pitch / 2.0).fold(f32::INFINITY, f32::min) - MARGIN;
    let right = slots.iter().map(|slot| slot.y + slot.pitch / 2.0).fold(left, f32::max) + MARGIN;
    let spots: Vec<_> =
        slots.iter().map(|slot| Spot { x: slot.y - left, band: bands[slot.column] }).collect();

    let nodes = names.iter().enumerate().map(|(index, name)| SceneNode {
        name: name.clone(),
        variables: vec![variable],
        fold: None,
        mode: (index < modes).then_some(index as i64),
        role: Role::ModeClass,
        centre: spots[index].centre(),
        width: node_width(name),
        remark: (class.initial == Some(index as i64)).then_some("initial"),
    });
    let nodes: Vec<_> = nodes.collect();
    let ports = ports(&nodes, &spots, &routes);
    let lines = arrows.into_iter().zip(&routes).zip(ports).map(|((arrow, route), ports)| Line {
        from: arrow.from,
        to: Some(arrow.to),
        points: points(&spots, route, ports),
        style: LineStyle::New,
        targets: vec![arrow.to],
        label: Some(Label { centre: spots[route[1]].centre(), ..arrow.label }),
    });
    Scene { lines: lines.collect(), nodes, size: [right - left, top - LAYER_GAP + MARGIN] }
}

fn arrows(table: &Table, class: &Variable, model: &Model) -> Vec<Arrow> {
    let modes = class.value_type.choices();
    let position = |mode: &String| modes.iter().position(|other| other == mode.trim());
    let any = modes.len();
    // For each event and new mode, the old modes and their rows.
    let mut sources = IndexMap::<_, Vec<(usize, usize)>>::new();
    for (index, row) in table.rows.iter().enumerate() {
        let event = row.cells.first().map_or("", |it| it.trim());
        let targets = match position(&row.to) {
            Some(to) => IndexSet::from([to]),
            None => new_modes(class, model, index),
        };
        for to in targets {
            let list = sources.entry((event, to)).or_default();
            if row.modes.is_empty() {
                list.push((any, index));
            }
            list.extend(row.modes.iter().filter_map(position).map(|from| (from, index)));
        }
    }
    let mut arrows = Vec::new();
    for ((event, to), sources) in sources {
        let others: IndexSet<_> = sources
            .iter()
            .map(|(from, _)| *from)
            .filter(|from| *from != to && *from != any)
            .collect();
        if others.len() >= FEWEST_FOR_ANY && others.len() + 1 == modes.len() {
            let rows = sources.iter().map(|(_, row)| *row).collect();
            arrows.push(Arrow { from: any, to, label: label(event, rows) });
        } else {
            arrows.extend(sources.into_iter().map(|(from, row)| Arrow {
                from,
                to,
                label: label(event, vec![row]),
            }));
        }
    }
    arrows
}

/// Those that a row leads to when its new mode is an index, as in a row with `each`.
fn new_modes(class: &Variable, model: &Model, row: usize) -> IndexSet<usize> {
    let Some(table) = &class.table else { return IndexSet::new() };
    let rules = table.rules.iter().filter(|rule| rule.row == row);
    let modes =
        rules.filter_map(|rule| model.terms.as_constant(table.outcomes[rule.outcome].value));
    modes.map(|mode| mode as usize).collect()
}

fn label(event: &str, rows: Vec<usize>) -> Label {
    let is_unit = |word: &str| TimeUnit::named(word.trim_end_matches(')')).is_some();
    let mut lines = Vec::<String>::new();
    for word in event.split_whitespace() {
        match lines.last_mut() {
            Some(line)
                if word != "WHEN" && line.chars().count() + word.chars().count() < LABEL_WIDTH
                    || line.ends_with(|last: char| last.is_ascii_digit()) && is_unit(word) =>
            {
                *line += &format!(" {word}")
            }
            _ => lines.push(word.into()),
        }
    }
    if lines.len() > LABEL_LINES || lines.is_empty() {
        lines.truncate(LABEL_LINES - 1);
        lines.push("…".into());
    }
    let width = lines.iter().map(|line| text_width(line, LABEL_FONT_SIZE)).fold(0.0, f32::max);
    Label { centre: [0.0; 2], size: [width, lines.len() as f32 * LABEL_LINE_HEIGHT], lines, rows }
}

/// Each mode stands below every one that leads to it and is reached sooner. So no arrow joins two
/// modes of one layer.
fn ranks(nodes: usize, any: usize, initial: usize, arrows: &[Arrow]) -> Vec<usize> {
    let mut order = IndexSet::new();
    order.extend((any < nodes).then_some(any));
    for start in [initial].into_iter().chain(0..any) {
        let mut pending = VecDeque::from([start]);
        while let Some(mode) = pending.pop_front() {
            if order.insert(mode) {
                pending
                    .extend(arrows.iter().filter(|arrow| arrow.from == mode).map(|arrow| arrow.to));
            }
        }
    }
    let mut ranks = vec![0; nodes];
    for (position, &node) in order.iter().enumerate() {
        for arrow in arrows.iter().filter(|arrow| arrow.from == node || arrow.to == node) {
            let other = arrow.from + arrow.to - node;
            if order.get_index_of(&other) < Some(position) {
                ranks[node] = ranks[node].max(ranks[other] + 1);
            }
        }
    }
    let nearest =
        arrows.iter().filter(|arrow| arrow.from == any).map(|arrow| ranks[arrow.to]).min();
    if let Some(nearest) = nearest {
        ranks[any] = nearest - 1;
    }
    ranks
}

/// Adds a slot in each layer that the arrow crosses, and gives its slots from end to end. The
/// second holds its label.
fn route(slots: &mut Vec<Slot>, arrow: &Arrow) -> Vec<usize> {
    let [from, to] = [arrow.from, arrow.to].map(|node| slots[node].column);
    let layers: Vec<_> = if from > to {
        (to + 1..from).rev().collect()
    } else {
        (from + 1..to.max(from + 2)).collect()
    };
    let mut route = vec![arrow.from];
    for layer in layers {
        let pitch = if route.len() == 1 { arrow.label.size[0] + LABEL_GAP } else { LINE_PITCH };
        route.push(slots.len());
        slots.push(Slot::new(layer, 0.0, pitch));
    }
    route.push(arrow.to);
    for pair in route.windows(2) {
        slots::join(slots, pair[0], pair[1]);
    }
    route
}

/// Where a slot has come to lie.
struct Spot {
    x: f32,
    /// The top and the bottom of its layer.
    band: [f32; 2],
}

impl Spot {
    fn centre(&self) -> Point {
        [self.x, (self.band[0] + self.band[1]) / 2.0]
    }
}

/// For each route, where across it leaves its old mode and meets its new one. The lines at one
/// side of a node are spread along it, in the order of where they go.
fn ports(nodes: &[SceneNode], spots: &[Spot], routes: &[Vec<usize>]) -> Vec<[f32; 2]> {
    let mut sides = IndexMap::<_, Vec<_>>::new();
    for (index, route) in routes.iter().enumerate() {
        let last = route.len() - 1;
        for (end, [node, next]) in
            [[route[0], route[1]], [route[last], route[last - 1]]].into_iter().enumerate()
        {
            let is_below = spots[next].band[0] > spots[node].band[0];
            sides.entry((node, is_below)).or_default().push((spots[next].x, index, end));
        }
    }
    let mut ports = vec![[0.0; 2]; routes.len()];
    for ((node, _), mut ends) in sides {
        ends.sort_by(|a, b| a.0.total_cmp(&b.0));
        let SceneNode { centre, width, .. } = nodes[node];
        for (position, (_, index, end)) in ends.iter().enumerate() {
            ports[*index][*end] =
                centre[0] + width * ((position + 1) as f32 / (ends.len() + 1) as f32 - 0.5);
        }
    }
    ports
}

/// Straight through each layer, and in a curve from one to the next.
fn points(spots: &[Spot], route: &[usize], [start, end]: [f32; 2]) -> Vec<Point> {
    let mut points = Vec::new();
    for (index, pair) in route.windows(2).enumerate() {
        let [from, to] = [&spots[pair[0]], &spots[pair[1]]];
        let is_down = to.band[0] > from.band[0];
        let a = [if index == 0 { start } else { from.x }, from.band[usize::from(is_down)]];
        let b = [if index + 2 == route.len() { end } else { to.x }, to.band[usize::from(!is_down)]];
        let middle = (a[1] + b[1]) / 2.0;
        // The last stretch is straight, for the arrowhead to sit on.
        let near = [b[0], b[1] + (a[1] - b[1]) / 5.0];
        points.push(a);
        points.extend(curve([a, [a[0], middle], [b[0], middle], near], 12));
        points.push(b);
    }
    points.dedup();
    points
}
