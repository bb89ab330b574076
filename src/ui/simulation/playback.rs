//! Lets the run go on by the clock on the wall.
//!
//! Time in which nothing happens is only counted. It becomes a step when a timeout, a change or an
//! input comes, so an hour of play is a few lines of scenario.

use super::Simulation;
use crate::model::{Role, VariableId};
use crate::sim::{Input, Interpreter, Refusal, Step, Trace};
use crate::ui::time_unit::TimeUnit;

/// In seconds: how long a replay rests between two inputs that no time lies between.
const DWELL: f64 = 0.5;
/// In seconds: how long an event stays lit.
const FLASH: f64 = 0.2;
/// A run that needs more steps than this in a frame falls behind the clock, so the window does not.
const MOST_STEPS_IN_A_FRAME: usize = 50;

/// Whether the run is going on by itself, and how far it has got.
#[derive(Clone, Copy)]
pub struct Playback {
    pub is_playing: bool,
    /// 1 is real time.
    pub speed: f64,
    /// Whether it makes the run longer. If not, it replays, and stops at the end.
    is_live: bool,
    /// In the specification's unit: the time since the step at the cursor.
    ahead: f64,
    /// Whether an assumption forbids that time to pass.
    is_held: bool,
}

impl Default for Playback {
    fn default() -> Self {
        Playback { is_playing: false, speed: 1.0, is_live: false, ahead: 0.0, is_held: false }
    }
}

impl Playback {
    pub(super) fn stop(&mut self) {
        *self = Playback { speed: self.speed, ..Playback::default() };
    }

    /// Back to the moment of the step at the cursor.
    pub(super) fn rewind(&mut self) {
        self.ahead = 0.0;
        self.is_held = false;
    }
}

impl Simulation {
    /// From the open end of a timed run, time goes on. Otherwise the run is replayed.
    pub fn play(&mut self) {
        let Some(trace) = &self.trace else { return };
        let is_live = trace.machine().is_timed() && self.is_at_open_end();
        if !is_live && self.cursor == trace.last() {
            self.cursor = 0;
        }
        self.playback = Playback { is_playing: true, is_live, ..self.playback };
    }

    pub fn pause(&mut self) {
        if self.playback.is_live {
            self.write_down_time();
        }
        self.playback.stop();
    }

    /// The time that has passed since the step at the cursor, and is in no step yet.
    pub fn time_ahead(&self) -> i64 {
        let Some(trace) = self.trace.as_ref().filter(|_| !self.playback.is_held) else { return 0 };
        let most = trace.steps().get(self.cursor + 1).map_or(i64::MAX, |it| it.elapsed() - 1);
        (self.playback.ahead as i64).min(most).max(0)
    }

    pub fn time(&self, trace: &Trace) -> i64 {
        trace.steps()[self.cursor].time.saturating_add(self.time_ahead())
    }

    /// As it is at the cursor, but while playing an event is over in a moment.
    pub fn value(&self, trace: &Trace, id: VariableId) -> i64 {
        let model = trace.machine();
        let flash = FLASH * self.playback.speed * TimeUnit::of(&model.spec).per_second();
        if model[id].is_event() && self.playback.ahead > flash {
            return 0;
        }
        trace.value(id, self.cursor)
    }

    /// Makes a step of the time that has passed, so that an input comes when it was given.
    pub(super) fn write_down_time(&mut self) {
        let amount = self.time_ahead();
        self.playback.rewind();
        if amount > 0 {
            self.take_step(self.cursor, &Input::Wait(amount).into());
        }
        self.playback.is_live = self.playback.is_playing;
    }

    pub fn let_pass(&mut self, seconds: f64) {
        let Some(trace) = &self.trace else { return };
        let is_timed = trace.machine().is_timed();
        let per_second = TimeUnit::of(&trace.machine().spec).per_second();
        self.playback.ahead += seconds * self.playback.speed * per_second;
        for _ in 0..MOST_STEPS_IN_A_FRAME {
            let has_stepped = if self.cursor < self.last_step() {
                self.replay_step(DWELL * per_second)
            } else if self.playback.is_live && is_timed && self.is_at_open_end() {
                self.live_step(self.playback.speed * per_second)
            } else {
                return self.playback.stop();
            };
            if !has_stepped {
                return;
            }
            let steps = self.trace.as_ref().map_or(&[][..], |trace| trace.steps());
            if steps[self.cursor].fails_afresh(&steps[self.cursor - 1]) {
                self.explain_failure();
                return self.playback.stop();
            }
        }
        self.playback.rewind();
    }

    fn replay_step(&mut self, dwell: f64) -> bool {
        let Some(trace) = &self.trace else { return false };
        let [here, next] = [0, 1].map(|offset| trace.steps()[self.cursor + offset].elapsed());
        let due = if here == 0 && next == 0 { dwell } else { next as f64 };
        if self.playback.ahead < due {
            return false;
        }
        self.playback.ahead -= due;
        self.cursor += 1;
        true
    }

    /// `patience` is how long time may be held up before that is said.
    fn live_step(&mut self, patience: f64) -> bool {
        let Some(trace) = &self.trace else { return false };
        let machine = trace.machine().clone();
        let last = trace.steps()[self.cursor].clone();
        let due = self.playback.ahead as i64;
        if due == 0 {
            return false;
        }
        let attempt = self.with_interpreter(self.cursor, |it| eventful_wait(it, &last, due));
        let was_held = std::mem::replace(&mut self.playback.is_held, false);
        match attempt {
            Some(Ok(Some(amount))) => {
                let from = self.cursor;
                self.playback.ahead -= amount as f64;
                self.take_step(from, &Input::Wait(amount).into());
                return self.cursor > from;
            }
            Some(Err(refusal)) => {
                self.playback.is_held = true;
                if self.playback.ahead > patience {
                    self.warn(format!("Time stands still: {}.", refusal.describe(&machine)));
                }
            }
            _ if was_held => self.message = None,
            _ => {}
        }
        false
    }
}

/// How much of `due` to let pass in a step now; `None` if it would show in nothing but clocks.
fn eventful_wait(
    interpreter: &mut Interpreter,
    last: &Step,
    due: i64,
) -> Result<Option<i64>, Refusal> {
    let passed = interpreter.attempt_waiting(due, &[])?;
    let step = interpreter.last_step();
    let is_quiet =
        step.changes.iter().all(|it| interpreter.machine()[it.variable].role == Role::Clock);
    Ok(if passed == due && is_quiet && !step.fails_afresh(last) { None } else { Some(passed) })
}
