//! Where each step of a run stands on the timeline.

use eframe::egui::Rangef;

use crate::sim::Trace;
use crate::ui::theme::size;
use crate::ui::time_unit::TimeUnit;

/// A stretch of the run, in units of time or in steps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stretch {
    pub start: f64,
    pub length: f64,
}

/// A stretch of the run laid across the screen.
pub struct Axis<'a> {
    pub trace: &'a Trace,
    pub is_by_time: bool,
    pub shown: Stretch,
    pub across: Rangef,
}

impl Stretch {
    /// From the start to a little past `end`, in round lengths so that a growing run seldom moves.
    pub fn whole(end: f64) -> Stretch {
        let unit = round_up(end / 8.0);
        Stretch { start: 0.0, length: ((end / unit).floor() + 1.0) * unit }
    }

    /// Keeps `centre` where it is. `None` once that shows all of `whole`.
    pub fn zoomed(self, factor: f64, centre: f64, whole: Stretch) -> Option<Stretch> {
        const SHORTEST: f64 = 2.0;
        let length = (self.length / factor).max(SHORTEST);
        let start = centre - (centre - self.start) * length / self.length;
        if length < whole.length { Some(Stretch { start, length }.within(whole)) } else { None }
    }

    pub fn within(self, whole: Stretch) -> Stretch {
        Stretch { start: self.start.min(whole.length - self.length).max(0.0), ..self }
    }

    pub fn contains(self, position: f64) -> bool {
        (self.start..=self.start + self.length).contains(&position)
    }
}

impl Axis<'_> {
    pub fn position(&self, step: usize) -> f64 {
        if self.is_by_time { self.trace.steps()[step].time as f64 } else { step as f64 }
    }

    /// What is far off the screen is brought to just outside it.
    pub fn x(&self, position: f64) -> f32 {
        let fraction = ((position - self.shown.start) / self.shown.length).clamp(-0.01, 1.01);
        self.across.min + fraction as f32 * self.across.span()
    }

    pub fn x_of(&self, step: usize) -> f32 {
        self.x(self.position(step))
    }

    pub fn position_at(&self, x: f32) -> f64 {
        self.shown.start + f64::from((x - self.across.min) / self.across.span()) * self.shown.length
    }

    /// The step whose state holds at a point: the last one at or before it.
    pub fn step_at(&self, x: f32) -> usize {
        let position = self.position_at(x);
        if self.is_by_time {
            self.trace.steps().partition_point(|it| it.time as f64 <= position).saturating_sub(1)
        } else {
            (position as usize).min(self.trace.last())
        }
    }

    /// The step that a click means: by time, the last of those at the nearest moment.
    pub fn step_near(&self, x: f32) -> usize {
        let before = self.step_at(x);
        if !self.is_by_time || before == self.trace.last() {
            return before;
        }
        let steps = self.trace.steps();
        let after = steps.partition_point(|it| it.time <= steps[before + 1].time) - 1;
        let distance = |step| (self.position(step) - self.position_at(x)).abs();
        if distance(after) < distance(before) { after } else { before }
    }

    /// Round positions, far enough apart for their labels.
    pub fn ticks(&self) -> Vec<(f32, String)> {
        let interval = round_up(self.shown.length * f64::from(size::TICK / self.across.span()));
        let first = (self.shown.start / interval).ceil();
        let unit = TimeUnit::of(&self.trace.machine().spec);
        let positions = (0..=(self.shown.length / interval) as u32)
            .map(|it| (first + f64::from(it)) * interval);
        let tick = |position: f64| {
            let label =
                if self.is_by_time { unit.spell(position as i64) } else { position.to_string() };
            (self.x(position), label)
        };
        positions.filter(|it| self.shown.contains(*it)).map(tick).collect()
    }
}

/// To 1, 2, 5, 10, 20 and so on.
fn round_up(amount: f64) -> f64 {
    let power = 10_f64.powf(amount.max(1.0).log10().floor());
    [1.0, 2.0, 5.0]
        .map(|it| it * power)
        .into_iter()
        .find(|it| *it >= amount)
        .unwrap_or(10.0 * power)
}
