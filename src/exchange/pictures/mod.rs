//! The dependency graph and mode diagrams, laid out once for the window and for SVG.

mod folding;
mod layers;
mod modes;
mod paths;
mod slots;

use std::fmt::Write;

use maud::{Markup, html};

pub use folding::{Fold, View};
pub use layers::dependencies;
pub use modes::mode_diagram;
pub use paths::Paths;

use crate::model::{Model, Role, VariableId};

pub const NODE_HEIGHT: f32 = 26.0;
pub const FONT_SIZE: f32 = 13.0;
/// The width of a monospaced character, as a share of the font's size.
pub const CHARACTER_ASPECT: f32 = 0.61;
pub const LABEL_FONT_SIZE: f32 = 12.0;
pub const LABEL_LINE_HEIGHT: f32 = 16.0;
const NODE_PADDING: f32 = 36.0;
/// From the CJK radicals on, characters take two columns.
const FIRST_WIDE: char = '\u{2e80}';

/// Across, then down.
pub type Point = [f32; 2];

/// A picture that has been laid out.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub nodes: Vec<SceneNode>,
    pub lines: Vec<Line>,
    pub size: Point,
}

/// A box: a variable, or a mode.
#[derive(Clone, Debug)]
pub struct SceneNode {
    pub name: String,
    /// One, unless it is a fold.
    pub variables: Vec<VariableId>,
    pub fold: Option<Fold>,
    /// In a mode diagram, which of the variable's modes it is; `None` for any mode.
    pub mode: Option<i64>,
    pub role: Role,
    pub centre: Point,
    pub width: f32,
    /// A word that marks it out, such as "orphan".
    pub remark: Option<&'static str>,
}

/// A line from a node, which is given by its position in the scene.
#[derive(Clone, Debug)]
pub struct Line {
    pub from: usize,
    /// `None` for a stretch that several of a node's edges share, which has no arrowhead.
    pub to: Option<usize>,
    pub points: Vec<Point>,
    pub style: LineStyle,
    /// The nodes that its edges end at.
    pub targets: Vec<usize>,
    pub label: Option<Label>,
}

/// The event on an arrow of a mode diagram.
#[derive(Clone, Debug)]
pub struct Label {
    pub lines: Vec<String>,
    pub centre: Point,
    pub size: Point,
    /// Those of the table that make this transition.
    pub rows: Vec<usize>,
}

/// What kind of dependency a line stands for. The later kinds matter more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LineStyle {
    /// Dashed: only the old value is read.
    Old,
    New,
    /// Thick and red.
    Cycle,
}

impl Line {
    /// The three corners of its arrowhead.
    pub fn arrowhead(&self, length: f32) -> Option<[Point; 3]> {
        let (&[[x0, y0], [x, y]], _) = self.points.last_chunk().zip(self.to)?;
        let scale = length / (x - x0).hypot(y - y0).max(0.01);
        let dx = (x - x0) * scale;
        let dy = (y - y0) * scale;
        Some([
            [x, y],
            [x - dx - 0.4 * dy, y - dy + 0.4 * dx],
            [x - dx + 0.4 * dy, y - dy - 0.4 * dx],
        ])
    }
}

/// The ink of a role in exported documents, which are for white paper.
pub fn role_css(role: Role) -> &'static str {
    match role {
        Role::Monitored | Role::Parameter => "#0b62b8",
        Role::ModeClass => "#843ac4",
        Role::Term | Role::Observer | Role::Clock | Role::Latch => "#0b766a",
        Role::Controlled => "#a85200",
    }
}

/// Room for a name in a monospaced font, with an icon beside it.
fn node_width(name: &str) -> f32 {
    text_width(name, FONT_SIZE) + NODE_PADDING
}

fn text_width(text: &str, font_size: f32) -> f32 {
    let columns: f32 = text.chars().map(|it| if it >= FIRST_WIDE { 2.0 } else { 1.0 }).sum();
    columns * font_size * CHARACTER_ASPECT
}

/// Points along a cubic curve, without its first.
fn curve([a, b, c, d]: [Point; 4], pieces: usize) -> impl Iterator<Item = Point> {
    (1..=pieces).map(move |piece| {
        let t = piece as f32 / pieces as f32;
        let u = 1.0 - piece as f32 / pieces as f32;
        [0, 1].map(|axis| {
            u * u * u * a[axis]
                + 3.0 * u * u * t * b[axis]
                + 3.0 * u * t * t * c[axis]
                + t * t * t * d[axis]
        })
    })
}

pub fn svg(scene: &Scene) -> Markup {
    let points = |points: &[Point]| {
        points.iter().map(|[x, y]| format!("{x:.0},{y:.0}")).collect::<Vec<_>>().join(" ")
    };
    let [width, height] = scene.size.map(f32::ceil);
    html! {
        svg xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (width) " " (height) } width=(width) height=(height)
            font-family="DejaVu Sans Mono, Consolas, monospace" font-size=(FONT_SIZE) text-anchor="middle" {
            rect width="100%" height="100%" fill="white" {}
            @for line in &scene.lines {
                @let (colour, thickness) = if line.style == LineStyle::Cycle { ("#d1242f", 3.0) } else { ("#6e7781", 1.0) };
                polyline points=(points(&line.points)) fill="none" stroke=(colour) stroke-width=(thickness)
                    stroke-dasharray=[(line.style == LineStyle::Old).then_some("5 4")] {}
                @if let Some(corners) = line.arrowhead(7.0 + thickness) { polygon points=(points(&corners)) fill=(colour) {} }
            }
            @for label in scene.lines.iter().filter_map(|line| line.label.as_ref()) {
                @let ([x, y], [width, height]) = (label.centre.map(f32::round), label.size.map(f32::round));
                rect x=(x - width / 2.0) y=(y - height / 2.0) width=(width) height=(height) fill="white" {}
                @for (index, text) in label.lines.iter().enumerate() {
                    text x=(x) y=(y - height / 2.0 + LABEL_FONT_SIZE + index as f32 * LABEL_LINE_HEIGHT) font-size=(LABEL_FONT_SIZE) { (text) }
                }
            }
            @for node in &scene.nodes {
                @let ([x, y], colour) = (node.centre.map(f32::round), role_css(node.role));
                @let corner = match node.role { Role::ModeClass => NODE_HEIGHT / 2.0, Role::Term => 6.0, _ => 0.0 };
                rect x=(x - (node.width / 2.0).round()) y=(y - NODE_HEIGHT / 2.0) width=(node.width.round()) height=(NODE_HEIGHT) rx=(corner)
                    fill="white" stroke=(colour) stroke-width=(if node.role == Role::Controlled { 2.5 } else { 1.2 }) {}
                text x=(x) y=(y + 4.5) fill=(colour) { (node.name) }
                @if let Some(remark) = node.remark { text x=(x) y=(y + NODE_HEIGHT - 2.0) fill="#9a6700" font-size="10" stroke="white" stroke-width="4" paint-order="stroke" { (remark) } }
            }
        }
    }
}

/// The dependency graph for Graphviz. Names hold no quotes, so they need only be put in some.
pub fn dot(model: &Model) -> String {
    let mut text = String::from("digraph dependencies {\n  rankdir=LR;\n  node [shape=box];\n");
    for role in Role::DECLARED {
        let rank = match role {
            Role::Monitored | Role::Parameter => "rank=source; ",
            Role::Controlled => "node [penwidth=2]; ",
            Role::ModeClass => "node [shape=ellipse]; ",
            _ => "node [style=rounded]; ",
        };
        let _ = writeln!(text, "  {{ {rank}node [color=\"{}\"];", role_css(role));
        text.extend(model.with_role(role).map(|id| format!("    \"{}\";\n", model[id].name)));
        text += "  }\n";
    }
    for (from, to, style) in layers::edges(model, false) {
        let look = ["[style=dashed]", "", "[color=red, penwidth=3]"][style as usize];
        let _ = writeln!(
            text,
            "  \"{}\" -> \"{}\"{}{look};",
            model[from].name,
            model[to].name,
            if look.is_empty() { "" } else { " " }
        );
    }
    text + "}\n"
}
