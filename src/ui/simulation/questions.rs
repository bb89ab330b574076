//! What the simulator has been asked to explain, with the way back and forward.

use crate::sim::explain::Moment;

/// Older questions are forgotten.
const MOST_REMEMBERED: usize = 100;

/// What the simulator is asked to explain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Explanation {
    Why(Moment),
    WhyNot(Moment),
    Violation { assertion: usize, step: usize },
}

impl Explanation {
    pub fn step(self) -> usize {
        match self {
            Explanation::Why(moment) | Explanation::WhyNot(moment) => moment.step,
            Explanation::Violation { step, .. } => step,
        }
    }
}

/// They name variables and steps by number, so they last only as long as the trace does.
#[derive(Clone, Default)]
pub struct Questions {
    pub current: Option<Explanation>,
    pub behind: Vec<Explanation>,
    pub ahead: Vec<Explanation>,
}

impl Questions {
    /// With `None`, puts the answer away.
    pub fn ask(&mut self, question: Option<Explanation>) {
        if question == self.current {
            return;
        }
        self.behind.extend(std::mem::replace(&mut self.current, question));
        self.behind.drain(..self.behind.len().saturating_sub(MOST_REMEMBERED));
        self.ahead.clear();
    }

    pub fn retrace(&mut self, is_backwards: bool) {
        let Questions { current, behind, ahead } = self;
        let (from, to) = if is_backwards { (behind, ahead) } else { (ahead, behind) };
        if let Some(question) = from.pop() {
            to.extend(current.replace(question));
        }
    }

    pub fn forget_after(&mut self, step: usize) {
        self.current.take_if(|it| it.step() > step);
        self.behind.retain(|it| it.step() <= step);
        self.ahead.retain(|it| it.step() <= step);
    }
}
