//! How each walk got where it is.

use super::acceleration::Jump;
use crate::circuit::LANES;
use crate::system::{Frame, Path};

/// Where a walk has come from: the start, the footprint or the jump with this number.
#[derive(Clone, Copy)]
pub enum Trail {
    Start(u32),
    Step(u32),
    Jump(u32),
}

/// A step of one walk. Its number is 64 times the step's, plus the lane.
#[derive(Clone, Copy)]
pub struct Footprint {
    pub previous: Trail,
    pub case: u32,
    pub value: i64,
}

/// Every step that some walks have tried.
#[derive(Default)]
pub struct History {
    pub starts: Vec<Vec<i64>>,
    pub footprints: Vec<Footprint>,
    /// Each with what came before it.
    pub jumps: Vec<(Trail, Jump)>,
    /// For each step and each choice, the lanes that made a pick other than 0, and that pick.
    pub picks: Vec<(u64, i64)>,
    pub choices: usize,
}

impl History {
    pub fn path(&self, trail: Trail) -> Path {
        self.last_steps(trail, usize::MAX)
    }

    /// The end of a trail. Its start is empty unless that is the whole of it.
    pub fn last_steps(&self, mut trail: Trail, most: usize) -> Path {
        let mut path = Path::default();
        while path.frames.len() < most {
            match trail {
                Trail::Start(number) => {
                    path.start.clone_from(&self.starts[number as usize]);
                    break;
                }
                Trail::Step(number) => {
                    path.frames.push(self.frame(number as usize));
                    trail = self.footprints[number as usize].previous;
                }
                Trail::Jump(number) => {
                    let (previous, Jump { round, rounds, .. }) = &self.jumps[number as usize];
                    let steps = (rounds * round.len()).min(most - path.frames.len());
                    path.frames.extend(round.iter().rev().cycle().take(steps).cloned());
                    trail = *previous;
                }
            }
        }
        path.frames.reverse();
        path
    }

    fn frame(&self, number: usize) -> Frame {
        let Footprint { case, value, .. } = self.footprints[number];
        let picks = self.picks[number / LANES * self.choices..][..self.choices].iter();
        let picks =
            picks.map(|(lanes, pick)| if lanes >> (number % LANES) & 1 == 1 { *pick } else { 0 });
        Frame { case: case as usize, value, picks: picks.collect() }
    }
}
