//! How each kind of widget looks, and what a click on it does.

use std::f32::consts::PI;

use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{Color32, FontId, Rect, Response, Sense, Shape, StrokeKind, Ui, Vec2, vec2};

use super::binding::Bindings;
use crate::model::panel::Binding;
use crate::model::{Role, Type, Variable, VariableId};
use crate::sim::explain::Moment;
use crate::sim::{Input, Trace};
use crate::spec::{EntryId, Widget, WidgetKind};
use crate::ui::command::SimulateCommand;
use crate::ui::kit::{self, named};
use crate::ui::simulation::Explanation;
use crate::ui::state::View;
use crate::ui::theme::{self, Palette, icons, line, radius, size, space, text_size};

/// A gauge's scale runs clockwise from the lower left, through this angle.
const SWEEP: f32 = 4.0 / 3.0 * PI;
const ARC_POINTS: usize = 48;
/// A switch with more positions than this steps through them.
const MOST_POSITIONS: usize = 8;

/// A text that does not fit is shrunk, to no less than this share, before it is cut short.
const SMALLEST_SHRINK: f32 = 0.7;

/// The button that is being held down.
#[derive(Default)]
pub struct Controls {
    held: Option<EntryId>,
}

/// One widget, at its place on the screen.
pub struct Face<'a> {
    pub widget: &'a Widget,
    pub rect: Rect,
    pub scale: f32,
}

/// The variable that a widget is bound to, as it is at the cursor.
struct Bound<'a> {
    id: VariableId,
    variable: &'a Variable,
    value: i64,
}

impl Bound<'_> {
    fn set(&self, value: i64) -> SimulateCommand {
        match self.variable.role {
            Role::Parameter => SimulateCommand::Start(self.id, value),
            _ if self.variable.value_type.is_number() => SimulateCommand::Slide(self.id, value),
            _ => SimulateCommand::Input(Input::Set(self.id, value)),
        }
    }

    fn spell(&self, value: i64) -> String {
        format!("{} {}", self.variable.spell(value), self.variable.unit).trim_end().into()
    }
}

impl Face<'_> {
    pub fn show(
        &self,
        ui: &mut Ui,
        view: &mut View,
        bindings: &Bindings,
        id: EntryId,
        trace: Option<&Trace>,
        controls: &mut Controls,
    ) {
        let simulation = &view.state.simulation;
        let (variable, setting) = match bindings.of(id) {
            Err(problem) => return self.broken(ui, problem),
            Ok(Binding::Nothing) => return self.heading(ui),
            Ok(Binding::Condition(term)) => {
                return self.lamp(ui, trace.is_some_and(|it| bindings.holds(term, simulation, it)));
            }
            Ok(Binding::Variable(variable)) => (variable, None),
            Ok(Binding::Setting(variable, value)) => (variable, Some(value)),
        };
        let declared = &bindings.model[variable];
        let at_rest = declared.initial.unwrap_or(declared.bounds().low);
        let value = trace.map_or(at_rest, |trace| simulation.value(trace, variable));
        let bound = Bound { id: variable, variable: declared, value };
        let wanted = match self.widget.kind {
            WidgetKind::Switch => self.switch(ui, &bound),
            WidgetKind::Button => self.button(ui, &bound, setting, id, controls),
            WidgetKind::Slider => self.slider(ui, &bound),
            kind => {
                if kind == WidgetKind::Gauge {
                    self.gauge(ui, &bound)
                } else {
                    self.readout(ui, &bound)
                }
                let name = format!("{} shows {}", self.title(), bound.spell(value));
                let why = Explanation::Why(Moment { variable, step: simulation.cursor });
                let is_asked = self
                    .respond(ui, &name)
                    .on_hover_text("Double-click to ask why")
                    .double_clicked();
                return view
                    .send_if(is_asked && trace.is_some(), SimulateCommand::Explain(Some(why)));
            }
        };
        if let Some(wanted) = wanted.filter(|it| *it != value || declared.is_event()) {
            view.send(bound.set(wanted));
        }
    }

    fn title(&self) -> &str {
        if self.widget.label.trim().is_empty() { &self.widget.variable } else { &self.widget.label }
    }

    fn colour(&self, ui: &Ui, usual: Color32) -> Color32 {
        Palette::of(ui).named(self.widget.colour.trim()).unwrap_or(usual)
    }

    fn respond(&self, ui: &Ui, name: &str) -> Response {
        named(ui.interact(self.rect, ui.id().with("face"), Sense::click()), name)
    }

    /// In the middle of `area`, on one line. Sizes are whole, since each takes room in the font atlas.
    fn write(
        &self,
        ui: &Ui,
        area: Rect,
        text: &str,
        font: fn(f32) -> FontId,
        size: f32,
        colour: Color32,
    ) {
        let size = (size * self.scale).min(area.height()).round().max(1.0);
        let needed = ui.painter().layout_no_wrap(text.into(), font(size), colour).size().x;
        let fit = ((area.width() - space::XS) / needed).clamp(SMALLEST_SHRINK, 1.0);
        let size = (size * fit).floor().max(1.0);
        let mut job = LayoutJob::simple_singleline(text.into(), font(size), colour);
        job.wrap = TextWrapping::truncate_at_width(area.width());
        let galley = ui.painter().layout_job(job);
        ui.painter().galley(area.center() - galley.size() / 2.0, galley, colour);
    }

    /// Writes the label along the foot, on a ground that keeps it readable over a picture, and gives
    /// the room above it.
    fn labelled(&self, ui: &Ui, label: &str) -> Rect {
        let palette = Palette::of(ui);
        let height = (size::PANEL_LABEL * self.scale).min(self.rect.height() / 2.0);
        let (body, foot) = self.rect.split_top_bottom_at_y(self.rect.bottom() - height);
        ui.painter().rect_filled(foot, radius::CONTROL, palette.shade);
        self.write(ui, foot, label, FontId::proportional, text_size::BODY, palette.text);
        body
    }

    fn plate(&self, ui: &Ui, area: Rect, fill: Color32, outline: Color32) {
        ui.painter().rect(area, radius::CONTROL, fill, (line::HAIR, outline), StrokeKind::Inside);
    }

    fn broken(&self, ui: &Ui, problem: &str) {
        let palette = Palette::of(ui);
        self.plate(ui, self.rect, palette.tint(palette.caution), palette.caution);
        let title = if self.title().is_empty() { self.widget.kind.name() } else { self.title() };
        let text = format!("{} {title}", icons::WARNING);
        self.write(ui, self.rect, &text, FontId::proportional, text_size::BODY, palette.caution);
        let problem = problem.replace('`', "");
        self.respond(ui, &format!("{title}: {problem}")).on_hover_text(problem);
    }

    fn heading(&self, ui: &Ui) {
        let colour = self.colour(ui, Palette::of(ui).text);
        self.write(ui, self.rect, self.title(), theme::bold_font, text_size::HEADING, colour);
        named(ui.interact(self.rect, ui.id().with("face"), Sense::hover()), self.title());
    }

    fn lamp(&self, ui: &Ui, is_lit: bool) {
        let body = self.labelled(ui, self.title());
        let colour = self.colour(ui, Palette::of(ui).good);
        kit::lamp(ui, body.center(), body.size().min_elem() * 0.36, colour, is_lit);
        self.respond(ui, &format!("{} is {}", self.title(), if is_lit { "lit" } else { "dark" }));
    }

    fn readout(&self, ui: &Ui, bound: &Bound) {
        let palette = Palette::of(ui);
        let body = self.labelled(ui, self.title());
        self.plate(ui, body, palette.paper, palette.rule);
        let colour = self.colour(ui, palette.text);
        self.write(
            ui,
            body,
            &bound.spell(bound.value),
            theme::bold_font,
            text_size::HEADING,
            colour,
        );
    }

    fn gauge(&self, ui: &Ui, bound: &Bound) {
        let palette = Palette::of(ui);
        let body = self.labelled(ui, self.title());
        let bounds = bound.variable.bounds();
        let span = (bounds.high as f64 - bounds.low as f64).max(1.0);
        let fraction = ((bound.value as f64 - bounds.low as f64) / span) as f32;
        let colour = self.colour(ui, palette.accent);
        let text = bound.spell(bound.value);
        if body.height() > 1.25 * body.width() {
            // Taller than wide, it fills like a tank.
            self.plate(ui, body, palette.paper, palette.edge());
            let inside = body.shrink(space::HAIR);
            let filled = inside.with_min_y(inside.bottom() - fraction * inside.height());
            ui.painter().rect_filled(filled, radius::CONTROL - 2, colour.gamma_multiply(0.45));
            return self.write(ui, body, &text, theme::bold_font, text_size::HEADING, palette.text);
        }
        // The arc reaches half its radius below its centre.
        let outer = (body.width() / 2.0).min(body.height() / 1.6);
        let centre = body.center() + vec2(0.0, outer / 5.0);
        let thickness = outer / 6.0;
        let point = |it: f32| {
            centre + (outer - thickness / 2.0) * Vec2::angled(1.5 * PI + SWEEP * (it - 0.5))
        };
        for (end, colour) in [(1.0, palette.rule), (fraction, colour)] {
            if end > 0.0 {
                let points = (0..=ARC_POINTS).map(|it| point(end * it as f32 / ARC_POINTS as f32));
                ui.painter().add(Shape::line(points.collect(), (thickness, colour)));
            }
        }
        let middle = Rect::from_center_size(centre, vec2(1.6 * outer, outer / 2.0));
        self.write(ui, middle, &text, theme::bold_font, text_size::HEADING, palette.text);
    }

    fn switch(&self, ui: &mut Ui, bound: &Bound) -> Option<i64> {
        let palette = Palette::of(ui);
        let body = self.labelled(ui, self.title());
        let Type::Enumeration(values) = &bound.variable.value_type else {
            let usual = Vec2::from(size::SWITCH);
            let rect = Rect::from_center_size(
                body.center(),
                usual * (body.size() / usual).min_elem() * 0.72,
            );
            let is_clicked = kit::switch(ui, rect, bound.value != 0, self.title()).clicked();
            return is_clicked.then_some(1 - bound.value);
        };
        self.plate(ui, body, palette.rule, palette.rule);
        let inside = body.shrink(space::HAIR);
        let count = values.len() as i64;
        // Each position that is drawn, with the value that a click on it gives.
        let positions: Vec<_> = if values.len() > MOST_POSITIONS {
            vec![(bound.value, (bound.value + 1) % count)]
        } else {
            (0..count).map(|value| (value, value)).collect()
        };
        let share = 1.0 / positions.len() as f32;
        let stride = inside.size()
            * if inside.height() > inside.width() { vec2(0.0, share) } else { vec2(share, 0.0) };
        let first =
            Rect::from_min_size(inside.min, inside.size() - stride * (positions.len() - 1) as f32);
        let mut wanted = None;
        for (index, (value, gives)) in positions.into_iter().enumerate() {
            let rect = first.translate(stride * index as f32);
            let name = bound.variable.spell(value);
            let response = ui.interact(rect, ui.id().with(index), Sense::click());
            let mut colour = if response.hovered() || response.has_focus() {
                palette.text
            } else {
                palette.quiet
            };
            if value == bound.value {
                ui.painter().rect_filled(
                    rect,
                    radius::CONTROL - 1,
                    self.colour(ui, palette.accent),
                );
                colour = palette.on_accent;
            }
            self.write(ui, rect, &name, theme::medium_font, text_size::BODY, colour);
            if named(response, &format!("{}: {name}", self.title())).clicked() {
                wanted = Some(gives);
            }
        }
        wanted
    }

    /// A Boolean is true for as long as the button is held down. From the keyboard, it toggles.
    fn button(
        &self,
        ui: &Ui,
        bound: &Bound,
        setting: Option<i64>,
        id: EntryId,
        controls: &mut Controls,
    ) -> Option<i64> {
        let palette = Palette::of(ui);
        let response = ui.interact(self.rect, ui.id().with("face"), Sense::click_and_drag());
        let response = named(response, self.title());
        let is_momentary = setting.is_none() && !bound.variable.is_event();
        let is_pressed = response.is_pointer_button_down_on();
        let is_down =
            is_pressed || !bound.variable.is_event() && bound.value == setting.unwrap_or(1);
        let colour = self.colour(ui, palette.accent);
        let is_pointed_at = response.hovered() || response.has_focus();
        let fill = if is_down { colour } else { palette.tint(colour) };
        self.plate(ui, self.rect, fill, if is_pointed_at { palette.text } else { colour });
        let ink = if is_down { palette.on_accent } else { palette.text };
        self.write(ui, self.rect, self.title(), theme::medium_font, text_size::BODY, ink);
        if !is_momentary {
            return response.clicked().then(|| setting.unwrap_or(1));
        }
        match (controls.held == Some(id), is_pressed) {
            (false, true) => {
                controls.held = Some(id);
                Some(1)
            }
            (true, false) => {
                controls.held = None;
                Some(0)
            }
            _ => response.clicked().then_some(1 - bound.value),
        }
    }

    fn slider(&self, ui: &mut Ui, bound: &Bound) -> Option<i64> {
        let height = (size::PANEL_LABEL * self.scale).min(self.rect.height() / 2.0);
        let body = self.rect.with_max_y(self.rect.bottom() - height);
        let bounds = bound.variable.bounds();
        let slide = kit::slider(ui, body, bound.value, [bounds.low, bounds.high], self.title());
        let shown = slide.map_or(bound.value, |it| it.value);
        self.labelled(ui, &format!("{}: {}", self.title(), bound.spell(shown)));
        slide.filter(|it| it.is_final).map(|it| it.value)
    }
}
