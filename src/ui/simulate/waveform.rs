//! Values over the steps of the run.

use eframe::egui::{self, Align2, FontId, Painter, Rect, Sense, Ui, pos2};

use crate::model::{Type, VariableId};
use crate::sim::Trace;
use crate::ui::command::SimulateCommand;
use crate::ui::kit::{advice, named};
use crate::ui::state::View;
use crate::ui::theme::{Palette, code_font};

const LANE: f32 = 26.0;
const NAMES: f32 = 250.0;

/// How much of the run the waveform shows.
#[derive(Default)]
pub struct Waveform {
    /// How many steps around the cursor are shown; zero for the whole run.
    span: usize,
}

impl Waveform {
    pub fn tools(&mut self, ui: &mut Ui) {
        for (span, name) in [(0, "Whole run"), (1000, "1,000 steps"), (40, "40 steps")] {
            ui.selectable_value(&mut self.span, span, name);
        }
        ui.weak("Pin variables in the simulator to show only those.");
    }

    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let simulation = &view.state.simulation;
        let palette = Palette::of(ui);
        let Some(trace) = &simulation.trace else {
            return advice(ui, "Steps taken in the simulator are drawn here.");
        };
        let model = trace.machine();
        let cursor = simulation.cursor;
        let total = trace.last() + 1;
        let pinned: Vec<_> =
            simulation.pins.iter().filter_map(|name| model.variable(name)).collect();
        let lanes = if pinned.is_empty() {
            model.declared().filter(|id| trace.last_change(*id, trace.last()).is_some()).collect()
        } else {
            pinned
        };
        if lanes.is_empty() {
            return advice(ui, "Nothing has changed yet. Take a step in the simulator.");
        }
        let count = if self.span == 0 { total } else { self.span.min(total) };
        // A page at a time, so that the steps stay put under a click.
        let first = (cursor / count * count).min(total - count);
        ui.spacing_mut().item_spacing.y = 0.0;
        ruler(ui, trace, first..first + count);
        egui::ScrollArea::vertical().auto_shrink(false).show_rows(
            ui,
            LANE,
            lanes.len(),
            |ui, rows| {
                for id in lanes[rows].iter().copied() {
                    let (response, painter) = ui.allocate_painter(
                        [ui.available_width().max(NAMES + 50.0), LANE].into(),
                        Sense::click_and_drag(),
                    );
                    let text = model[id].equation(trace.value(id, cursor));
                    let plot = response.rect.with_min_x(response.rect.left() + NAMES);
                    let x = |step: usize| {
                        plot.left() + plot.width() * (step as f32 - first as f32) / count as f32
                    };
                    let colour = palette.role(model[id].role);
                    painter.with_clip_rect(response.rect.with_max_x(plot.left() - 4.0)).text(
                        response.rect.left_center(),
                        Align2::LEFT_CENTER,
                        &text,
                        code_font(),
                        colour,
                    );
                    let painter = painter.with_clip_rect(plot);
                    let band = |from, to| {
                        Rect::from_x_y_ranges(x(from)..=x(to).max(x(from) + 2.0), plot.y_range())
                    };
                    if let Some(start) = trace.loop_start {
                        painter.rect_filled(
                            band(start + 1, total),
                            0.0,
                            palette.tint(palette.caution),
                        );
                    }
                    painter.rect_filled(
                        band(cursor, cursor + 1),
                        0.0,
                        palette.accent.gamma_multiply(0.3),
                    );
                    lane(
                        &painter,
                        trace,
                        id,
                        plot.shrink2([0.0, 4.0].into()),
                        first..first + count,
                        colour,
                    );
                    if let Some(pointer) =
                        named(response, &format!("Waveform of {}", model[id].name))
                            .interact_pointer_pos()
                            .filter(|it| it.x > plot.left())
                    {
                        let step = first
                            + ((pointer.x - plot.left()) / plot.width() * count as f32) as usize;
                        view.send_if(step.min(total - 1) != cursor, SimulateCommand::GoTo(step));
                    }
                }
            },
        );
    }
}

/// Every step is as wide as any other, so each that is labelled also gives its time.
fn ruler(ui: &mut Ui, trace: &Trace, steps: std::ops::Range<usize>) {
    let (response, painter) =
        ui.allocate_painter([ui.available_width().max(NAMES + 50.0), 15.0].into(), Sense::hover());
    let model = trace.machine();
    let palette = Palette::of(ui);
    let area = response.rect;
    let write = |x: f32, text: String, colour| {
        painter.text(
            pos2(x, area.top()),
            Align2::LEFT_TOP,
            text,
            FontId::proportional(11.0),
            colour,
        )
    };
    let unit = model.spec.header().time_unit.trim();
    write(
        area.left(),
        if model.is_timed() { "Step · time".into() } else { "Step".into() },
        palette.quiet,
    );
    let width = (area.width() - NAMES) / steps.len() as f32;
    let room = if model.is_timed() { 100.0 } else { 48.0 };
    for step in steps.clone().step_by((room / width).ceil() as usize) {
        let x = area.left() + NAMES + width * (step - steps.start) as f32;
        let time = trace.steps()[step].time;
        painter.vline(x, area.y_range(), (1.0, palette.rule));
        write(
            x + 3.0,
            if model.is_timed() { format!("{step} · {time} {unit}") } else { step.to_string() },
            palette.quiet,
        );
    }
}

/// Takes at most one change for each two pixels, so a long run costs no more than a short one.
fn lane(
    painter: &Painter,
    trace: &Trace,
    id: VariableId,
    plot: Rect,
    steps: std::ops::Range<usize>,
    colour: egui::Color32,
) {
    let variable = &trace.machine()[id];
    let changes = trace.changes(id);
    let width = plot.width() / steps.len() as f32;
    let bounds = variable.bounds();
    let is_named = matches!(variable.value_type, Type::Enumeration(_));
    let x = |step: usize| plot.left() + width * (step - steps.start) as f32;
    let y = |value: i64| {
        plot.bottom()
            - plot.height()
                * ((value as f64 - bounds.low as f64)
                    / (bounds.high as f64 - bounds.low as f64).max(1.0)) as f32
    };
    let mut from = steps.start;
    while from < steps.end {
        let value = trace.value(id, from);
        let next = changes.get(changes.partition_point(|(step, _)| *step as usize <= from));
        let to = next
            .map_or(steps.end, |(step, _)| *step as usize)
            .max(from + (2.0 / width) as usize)
            .min(steps.end);
        if is_named {
            let area = Rect::from_x_y_ranges(x(from)..=x(to) - 1.0, plot.y_range());
            painter.rect_filled(area, 0.0, colour.gamma_multiply(0.18));
            if area.width() > 24.0 {
                painter.with_clip_rect(area).text(
                    area.left_center() + egui::vec2(4.0, 0.0),
                    Align2::LEFT_CENTER,
                    variable.spell(value),
                    code_font(),
                    colour,
                );
            }
        } else {
            painter.hline(x(from)..=x(to), y(value), (1.5, colour));
            let label = variable.spell(value);
            if variable.value_type.is_number() && x(to) - x(from) > 8.0 * (label.len() + 1) as f32 {
                let side =
                    if y(value) > plot.center().y { Align2::LEFT_BOTTOM } else { Align2::LEFT_TOP };
                painter.text(
                    pos2(x(from) + 4.0, y(value)),
                    side,
                    label,
                    FontId::proportional(11.0),
                    colour,
                );
            }
            if to < steps.end
                && let Some((_, after)) = next
            {
                painter
                    .line_segment([pos2(x(to), y(value)), pos2(x(to), y(*after))], (1.0, colour));
            }
        }
        from = to;
    }
}
