//! The run's values over time, with a second cursor to measure from.

use eframe::egui::{self, Align2, Painter, Rect, Response, Sense, Ui, pos2, vec2};

use super::axis::{Axis, Stretch};
use super::lanes;
use super::why::value_menu;
use crate::model::{Role, VariableId};
use crate::sim::{Input, Step, Trace};
use crate::spec::counted;
use crate::ui::command::SimulateCommand;
use crate::ui::kit::{self, advice, icon_button, named, one_line};
use crate::ui::simulation::Simulation;
use crate::ui::state::View;
use crate::ui::theme::{self, Palette, icons, line, radius, size, space};
use crate::ui::time_unit::TimeUnit;
use crate::ui::widgets::formula;

/// What one click on a button zooms by, and how far the wheel turns to zoom by as much.
const ZOOM_STEP: f64 = 2.0;
const WHEEL_STEP: f64 = 120.0;

/// A failing run with this many inputs in one moment is drawn by step, which parts them.
const CROWD: usize = 3;

/// How much of the run is shown, and against what.
#[derive(Default)]
pub struct Timeline {
    /// `None` chooses time if any has passed.
    is_by_time: Option<bool>,
    /// `None` for the whole run. It is in units of time, or else in steps, as `was_by_time` says.
    shown: Option<Stretch>,
    was_by_time: bool,
    /// The step of the second cursor.
    mark: Option<usize>,
    /// Asked for by a button, and yet to be done.
    zoom: Option<f64>,
    followed: f64,
    lanes: Vec<VariableId>,
    failures: Vec<(usize, String)>,
    /// Whether a crowd of inputs shares one moment.
    is_crowded: bool,
    listed_for: Option<(u64, usize)>,
}

/// The name of a failure, on the ruler.
struct Flag {
    x: f32,
    rect: Rect,
    label: std::sync::Arc<egui::Galley>,
}

impl Timeline {
    /// From right to left.
    pub fn tools(&mut self, ui: &mut Ui, view: &View) {
        let simulation = &view.state.simulation;
        let Some(trace) = &simulation.trace else { return };
        if trace.machine().is_timed() {
            let axes = [(true, "By time"), (false, "By step")];
            let chosen = kit::segmented(ui, self.is_by_time(simulation, trace), &axes);
            self.is_by_time = chosen.or(self.is_by_time);
        }
        for (icon, name, factor) in [
            (icons::ARROWS_OUT_LINE_HORIZONTAL, "Show the whole run", 0.0),
            (icons::MAGNIFYING_GLASS_PLUS, "Zoom in on the run", ZOOM_STEP),
            (icons::MAGNIFYING_GLASS_MINUS, "Zoom out of the run", 1.0 / ZOOM_STEP),
        ] {
            if icon_button(ui, icon, name).clicked() {
                self.zoom = Some(factor);
            }
        }
        self.mark.take_if(|mark| *mark > trace.last());
        let title = if self.mark.is_some() { "Stop measuring" } else { "Measure from here" };
        let hint = "Shift+click puts the second cursor anywhere";
        if ui.button(title).on_hover_text(hint).clicked() {
            self.mark = self.mark.xor(Some(simulation.cursor));
        }
        if let Some(mark) = self.mark {
            ui.colored_label(Palette::of(ui).accent, distance(trace, mark, simulation.cursor));
        }
    }

    fn is_by_time(&self, simulation: &Simulation, trace: &Trace) -> bool {
        let hides_causes = self.is_crowded && !self.failures.is_empty();
        let has_time =
            trace.steps()[trace.last()].time > 0 && !hides_causes || simulation.playback.is_playing;
        trace.machine().is_timed() && self.is_by_time.unwrap_or(has_time)
    }

    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let simulation = &view.state.simulation;
        let Some(trace) = simulation.trace.as_deref() else {
            return advice(ui, "Steps taken in the simulator are drawn here.");
        };
        self.list(simulation, trace);
        if self.lanes.is_empty() {
            return advice(ui, "Nothing has changed yet. Set an input, or let time pass.");
        }
        let area = ui.available_rect_before_wrap();
        let plot = area.with_min_x(area.left() + size::LANE_NAMES.min(area.width() / 2.0));
        let is_by_time = self.is_by_time(simulation, trace);
        let (now, end) = if is_by_time {
            let now = simulation.time(trace);
            (now as f64, now.max(trace.steps()[trace.last()].time) as f64)
        } else {
            (simulation.cursor as f64, trace.last() as f64)
        };
        let whole = Stretch::whole(end);
        if std::mem::replace(&mut self.was_by_time, is_by_time) != is_by_time {
            self.shown = None;
        }
        let shown = self.shown.map_or(whole, |it| it.within(whole));
        let mut axis = Axis { trace, is_by_time, shown, across: plot.x_range() };
        self.steer(ui, &axis, plot, whole, now);
        axis.shown = self.shown.unwrap_or(whole);

        let painter = ui.painter().with_clip_rect(plot.expand2(vec2(line::STRONG, 0.0)));
        let (id, ruler) = ui.allocate_space(vec2(area.width(), space::L));
        let ruler = ui.interact(ruler.with_min_x(plot.left()), id, Sense::CLICK | Sense::DRAG);
        self.follow_pointer(view, &axis, &named(ruler, "Ruler of the run"));
        self.backdrop(ui, &painter, &axis, plot, now);
        ui.spacing_mut().item_spacing.y = 0.0;
        let scroll = egui::ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0);
        scroll.show_rows(ui, size::ROW, self.lanes.len(), |ui, visible| {
            for index in visible {
                self.lane(ui, view, &axis, self.lanes[index]);
            }
        });
        self.overlay(ui, &painter, &axis, plot, now);
    }

    /// The pinned variables, or else all that change; and the steps at which something goes wrong.
    fn list(&mut self, simulation: &Simulation, trace: &Trace) {
        let key = (simulation.revision, simulation.pins.len());
        if self.listed_for.replace(key) == Some(key) {
            return;
        }
        let model = trace.machine();
        self.lanes = simulation.pins.iter().filter_map(|name| model.variable(name)).collect();
        if self.lanes.is_empty() {
            self.lanes.extend(model.declared().filter(|id| !trace.changes(*id).is_empty()));
        }
        // Only a few lanes fit at first, and the inputs are what the user knows already.
        let order = [Role::Controlled, Role::ModeClass, Role::Monitored];
        let rank = |role| order.iter().position(|it| *it == role).unwrap_or(order.len());
        self.lanes.sort_by_key(|id| (rank(model[*id].role), *id));
        let is_input = |step: &Step| matches!(step.input, Some(Input::Set(..)));
        self.is_crowded = trace.steps().windows(CROWD).any(|steps| steps.iter().all(is_input));
        self.failures.clear();
        let mut before = &Default::default();
        for (index, step) in trace.steps().iter().enumerate() {
            if step.fails_afresh(before) {
                let fresh = step.violations.iter().find(|it| !before.violations.contains(it));
                let violation = fresh.map(|it| model.assertions[*it].name.clone());
                let fault = || step.faults.first().map(|it| it.kind.name().into());
                self.failures.push((index, violation.or_else(fault).unwrap_or_default()));
            }
            before = step;
        }
        let failed = trace.expectations.iter().filter(|it| !it.holds);
        self.failures.extend(failed.map(|it| (it.step, format!("expect {}", it.text))));
        self.failures.sort_by_key(|(step, _)| *step);
    }

    /// Zooms at the pointer, moves sideways, and brings a cursor that has left the view back.
    fn steer(&mut self, ui: &Ui, axis: &Axis, plot: Rect, whole: Stretch, now: f64) {
        let mut shown = axis.shown;
        let mut factor = self.zoom.take().unwrap_or(1.0);
        let mut centre = now;
        if std::mem::replace(&mut self.followed, now) != now && !shown.contains(now) {
            shown.start = now - shown.length / 2.0;
        }
        if let Some(pointer) = ui.pointer_hover_pos().filter(|_| ui.rect_contains_pointer(plot)) {
            let (pinch, wheel) = ui.input(|input| (input.zoom_delta(), input.smooth_scroll_delta));
            factor *= f64::from(pinch);
            if pointer.y < plot.top() + space::L {
                factor *= ZOOM_STEP.powf(f64::from(wheel.y) / WHEEL_STEP);
            }
            shown.start -= f64::from(wheel.x / plot.width()) * shown.length;
            centre = axis.position_at(pointer.x);
        }
        self.shown =
            shown.zoomed(factor, centre, whole).filter(|_| self.shown.is_some() || factor > 1.0);
    }

    fn follow_pointer(&mut self, view: &mut View, axis: &Axis, response: &Response) {
        let Some(pointer) = response.interact_pointer_pos() else { return };
        let step = axis.step_near(pointer.x);
        if response.secondary_clicked() || response.ctx.input(|input| input.modifiers.shift) {
            self.mark = Some(step);
            response.ctx.request_repaint();
        } else if response.ctx.input(|it| it.pointer.primary_down()) || response.clicked() {
            view.send_if(step != view.state.simulation.cursor, SimulateCommand::GoTo(step));
        }
    }

    fn lane(&mut self, ui: &mut Ui, view: &mut View, axis: &Axis, id: VariableId) {
        let palette = Palette::of(ui);
        let trace = axis.trace;
        let model = trace.machine();
        let variable = &model[id];
        let simulation = &view.state.simulation;
        let step = simulation.cursor;
        let (place, rect) = ui.allocate_space(vec2(ui.available_width(), size::ROW));
        let names = egui::Rangef::new(rect.left() - space::S, axis.across.min - space::M);
        let cell = &mut kit::cell_ui(ui, place.with("name"), names, rect);
        let name = egui::Label::new(formula(cell, &variable.name, model)).truncate();
        cell.add(name.sense(Sense::CLICK)).context_menu(|ui| value_menu(ui, view, trace, id, step));
        if !variable.is_event() {
            cell.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                one_line(ui, egui::RichText::new(variable.spell(trace.value(id, step))).weak());
            });
        }
        let plot = rect.with_min_x(axis.across.min);
        let response = ui.interact(plot, place, Sense::CLICK | Sense::DRAG);
        self.follow_pointer(
            view,
            axis,
            &named(response, &format!("Timeline of {}", variable.name)),
        );
        let painter = ui.painter().with_clip_rect(plot.expand2(vec2(line::STRONG, 0.0)));
        let colours = [palette.role(variable.role), palette.text];
        lanes::paint(&painter, axis, id, plot.shrink2(vec2(0.0, space::XS + line::HAIR)), colours);
    }

    fn backdrop(&self, ui: &Ui, painter: &Painter, axis: &Axis, plot: Rect, now: f64) {
        let palette = Palette::of(ui);
        let shade = |from: f32, to: f32, colour| {
            let area = Rect::from_x_y_ranges(from.min(to)..=from.max(to), plot.y_range());
            painter.rect_filled(area.with_min_y(plot.top() + space::L), 0, palette.tint(colour));
        };
        if let Some(start) = axis.trace.loop_start {
            shade(axis.x_of(start), axis.x_of(axis.trace.last()), palette.caution);
        }
        if let Some(mark) = self.mark {
            shade(axis.x_of(mark), axis.x(now), palette.accent);
        }
        let flags = self.flags(ui, axis, plot);
        for (x, label) in axis.ticks() {
            painter.vline(x, plot.top() + space::L..=plot.bottom(), (line::HAIR, palette.rule));
            let label = painter.layout_no_wrap(label, theme::small_font(), palette.quiet);
            let rect = Rect::from_min_size(pos2(x + space::XS, plot.top()), label.size());
            if rect.right() <= plot.right() && !flags.iter().any(|it| it.rect.intersects(rect)) {
                painter.galley(rect.min, label, palette.quiet);
            }
        }
    }

    /// Of the failures, as many as fit side by side.
    fn flags(&self, ui: &Ui, axis: &Axis, plot: Rect) -> Vec<Flag> {
        let palette = Palette::of(ui);
        let painter = ui.painter();
        let mut flags = Vec::new();
        let mut left = plot.left();
        let first_from =
            |left| self.failures.get(self.failures.partition_point(|it| axis.x_of(it.0) < left));
        while let Some((step, name)) = first_from(left).filter(|it| axis.x_of(it.0) <= plot.right())
        {
            let x = axis.x_of(*step);
            let label = painter.layout_no_wrap(
                format!("{} {name}", icons::X),
                theme::small_font(),
                palette.bad,
            );
            let side = if x + label.size().x + space::M < plot.right() {
                Align2::LEFT_TOP
            } else {
                Align2::RIGHT_TOP
            };
            let flag =
                side.anchor_size(pos2(x, plot.top()), label.size() + vec2(space::M, space::HAIR));
            flags.push(Flag { x, rect: flag, label });
            left = flag.right().max(x) + space::XS;
        }
        flags
    }

    fn overlay(&self, ui: &Ui, painter: &Painter, axis: &Axis, plot: Rect, now: f64) {
        let palette = Palette::of(ui);
        for Flag { x, rect, label } in self.flags(ui, axis, plot) {
            painter.vline(x, plot.y_range(), (line::HAIR, palette.bad));
            painter.rect_filled(rect, radius::CONTROL / 2, palette.tint(palette.bad));
            painter.galley(rect.center() - label.size() / 2.0, label, palette.bad);
        }
        if let Some(mark) = self.mark {
            painter.vline(axis.x_of(mark), plot.y_range(), (line::HAIR, palette.accent));
        }
        painter.vline(axis.x(now), plot.y_range(), (line::STRONG, palette.accent));
    }
}

fn distance(trace: &Trace, a: usize, b: usize) -> String {
    let steps = counted(a.abs_diff(b), "step");
    if !trace.machine().is_timed() {
        return format!("{steps} apart");
    }
    let time = (trace.steps()[a].time - trace.steps()[b].time).abs();
    format!("{} and {steps} apart", TimeUnit::of(&trace.machine().spec).spell(time))
}
