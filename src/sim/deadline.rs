//! When, within one long wait, an assertion's time ran out.

use super::{Input, Interpreter, Trace};

impl Trace {
    /// The last time at which an assertion still held, if the step that violates it is a wait.
    pub fn due_time(&self, assertion: usize, step: usize) -> Option<i64> {
        let Some(Input::Wait(whole)) = self.steps()[step].input else { return None };
        let began = self.steps()[step - 1].time;
        let mut interpreter = Interpreter::new(self.machine());
        interpreter.jump_to(&self.state(step - 1), began);
        let (mut in_time, mut late) = (0, whole);
        while late - in_time > 1 {
            let middle = in_time + (late - in_time) / 2;
            interpreter.discard();
            interpreter.attempt(Input::Wait(middle), &[]).ok()?;
            if interpreter.last_step().violations.contains(&assertion) {
                late = middle;
            } else {
                in_time = middle;
            }
        }
        Some(began + in_time)
    }
}
