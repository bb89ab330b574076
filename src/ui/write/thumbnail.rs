//! A small picture of a specification: its largest mode diagram, or else its dependency graph.

use eframe::egui::emath::RectTransform;
use eframe::egui::{Pos2, Rect, Shape, StrokeKind, Ui, vec2};

use crate::exchange::pictures::{self, Scene};
use crate::model::{Model, Role};
use crate::spec;
use crate::ui::theme::{self, Palette, line, radius, space};

/// With fewer modes than this, the dependencies say more.
const FEWEST_MODES: usize = 3;

/// A picture without the labels of its lines.
pub struct Thumbnail(Scene);

impl Thumbnail {
    pub fn of(text: &str) -> Thumbnail {
        let model = Model::new(&spec::read(text).map(|(spec, _)| spec).unwrap_or_default());
        let modes = |id: &_| model[*id].value_type.choices().len();
        let class = model.with_role(Role::ModeClass).max_by_key(modes);
        Thumbnail(match class.filter(|class| modes(class) >= FEWEST_MODES) {
            Some(class) => pictures::mode_diagram(&model, class),
            None => pictures::dependencies(&model, &pictures::View::default(), None),
        })
    }
}

/// The scene is squeezed to fit, but its names keep their size. One that would touch another is a dot.
pub fn paint(ui: &Ui, Thumbnail(scene): &Thumbnail, area: Rect) {
    let palette = Palette::of(ui);
    let painter = ui.painter_at(area);
    let points = scene.lines.iter().flat_map(|line| &line.points);
    let points: Vec<Pos2> =
        points.chain(scene.nodes.iter().map(|it| &it.centre)).map(Pos2::from).collect();
    let inner = area.shrink2(vec2(space::XL, space::S + line::HAIR));
    let squeeze = RectTransform::from_to(Rect::from_points(&points).expand(1.0), inner);
    for wire in &scene.lines {
        let points = wire.points.iter().map(|point| squeeze * Pos2::from(point));
        let colour = palette.rule.lerp_to_gamma(palette.quiet, 0.4);
        painter.add(Shape::line(points.collect(), (line::HAIR, colour)));
    }
    let mut taken = Vec::<Rect>::new();
    for node in &scene.nodes {
        let colour = palette.role(node.role);
        let centre = squeeze * Pos2::from(node.centre);
        let name = node.name.split('[').next().unwrap_or_default();
        let galley = painter.layout_no_wrap(name.into(), theme::small_font(), colour);
        let plate = Rect::from_center_size(centre, galley.size() + vec2(space::M, space::HAIR));
        let inwards =
            (area.left() - plate.left()).max(0.0) + (area.right() - plate.right()).min(0.0);
        let plate = plate.translate(vec2(inwards, 0.0));
        if taken.iter().any(|other| other.intersects(plate)) {
            if taken.iter().all(|other| !other.expand(space::HAIR).contains(centre)) {
                painter.circle_filled(centre, space::HAIR, colour);
            }
            continue;
        }
        taken.push(plate);
        let stroke = (line::HAIR, colour);
        painter.rect(plate, radius::CARD, palette.tint(colour), stroke, StrokeKind::Inside);
        painter.galley(plate.center() - galley.size() / 2.0, galley, colour);
    }
}
