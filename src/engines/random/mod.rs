//! Random walks, 64 at a time in the bits of a word.
//!
//! A state in which some formula takes a value for the first time is kept, and walks restart from
//! kept states. So the search advances table by table instead of having to be lucky all the way.
//! It stops at saturation: when nothing new has been seen for a while. It proves nothing,
//! and what it finds is replayed, so no heuristic here can make an answer wrong.

mod acceleration;
mod history;
mod moves;
mod novelty;
mod samples;

use std::collections::VecDeque;

use indexmap::IndexSet;

use super::Engine;
use super::starts::Starts;
use super::task::{GaveUp, Search, Task};
use crate::circuit::{Circuit, LANES, Simulator};
use acceleration::{Accelerator, LONGEST_LOOP};
use history::{Footprint, History, Trail};
use moves::{Aim, Moves};
use novelty::{Climb, Novelty};

pub(super) use samples::Samples;

/// The steps between restarts.
const EPOCH: usize = 6;
/// For each group of lanes, the epochs between its restarts. Some goals need a few right moves,
/// and others a long climb.
const RESTART_PERIODS: [usize; 8] = [1, 1, 1, 2, 4, 8, 32, 128];
const LANES_PER_GROUP: usize = LANES / RESTART_PERIODS.len();
/// These groups always go back to the newest state, as a number that is nearing its goal needs.
const CLIMBING_GROUPS: [usize; 2] = [5, 6];
/// How many kept states are drawn for a restart.
const RESTART_DRAWS: usize = 3;
/// Bounds the memory for the walks' history, which is about a kilobyte a step.
const MOST_STEPS: usize = 150_000;
/// A goal is left to a more faithful system after this many traces to it have failed to replay.
const MOST_FALSE_ALARMS: u8 = 2;

/// How often the walks start afresh, beside other engines and alone.
const ROUNDS: u64 = 7;
const ROUNDS_ALONE: u64 = 4;
/// The steps without news after which the first round ends. It doubles with each round.
const FIRST_PATIENCE: usize = 200;
/// How long an aimless walk lasts.
const WANDERING_STEPS: usize = 2 * LANES;
const EVERY_OTHER_LANE: u64 = u64::MAX / 3;
/// How many starts are drawn, where there are several.
const MOST_STARTS: usize = 32;
/// Each seed has this many streams of random numbers.
const STREAMS: u64 = 256;

/// The engine `random`.
pub(super) struct Random;

impl Search for Random {
    fn search(&self, task: &mut Task) -> Result<(), GaveUp> {
        // A state may be kept in a setting from which there is no way on, so it pays to start afresh.
        let rounds = if task.options().engine == Engine::Auto { ROUNDS } else { ROUNDS_ALONE };
        let mut steps = 0;
        for round in 0..rounds {
            let mut walks = Walks::new(task, 2 * round + 1);
            while walks.steps < MOST_STEPS && !walks.is_saturated(FIRST_PATIENCE << round) {
                walks.step(task, true);
                if task.is_done() {
                    return Ok(());
                }
            }
            steps += walks.steps * LANES;
        }
        Err(GaveUp(format!("found nothing in {steps} random steps")))
    }
}

struct Kept {
    state: Vec<u64>,
    footprint: Trail,
    restarts: usize,
}

struct Walks {
    circuit: Circuit,
    simulator: Simulator,
    random: fastrand::Rng,
    moves: Moves,
    novelty: Novelty,
    steps: usize,
    last_novelty: usize,
    history: History,
    /// Each lane's last footprint.
    latest: [Trail; LANES],
    kept: Vec<Kept>,
    /// Kept states on which not every input has been tried, and how many moves have on the first.
    unexpanded: VecDeque<usize>,
    moves_tried: usize,
    false_alarms: Vec<u8>,
    /// For each choice.
    highest_picks: Vec<i64>,
    next_state: Vec<u64>,
}

impl Walks {
    fn new(task: &mut Task, stream: u64) -> Walks {
        let mut circuit = Circuit::new(&task.transitions);
        let seed = task.options().seed.wrapping_mul(STREAMS).wrapping_add(stream);
        let mut random = fastrand::Rng::with_seed(seed);
        let starts = some_starts(task, &mut circuit, &mut random);
        let moves = Moves::new(task, &mut circuit);
        let novelty = Novelty::new(task, &mut circuit);
        let mut simulator = Simulator::new(&circuit);
        moves.reset(&mut simulator, &circuit);
        let keep = |(number, start): (u32, &Vec<i64>)| Kept {
            state: circuit.packed(start).collect(),
            footprint: Trail::Start(number),
            restarts: 0,
        };
        Walks {
            kept: (0..).zip(&starts).map(keep).collect(),
            unexpanded: (0..starts.len()).collect(),
            history: History { starts, choices: circuit.picks.len(), ..History::default() },
            random,
            circuit,
            simulator,
            moves,
            novelty,
            steps: 0,
            last_novelty: 0,
            latest: [Trail::Start(0); LANES],
            moves_tried: 0,
            false_alarms: vec![0; task.goals.len()],
            highest_picks: task
                .transitions
                .choices
                .iter()
                .map(|it| task.transitions.terms.bounds(it.pick).high.max(1))
                .collect(),
            next_state: Vec::new(),
        }
    }

    fn step(&mut self, task: &mut Task, reports: bool) {
        if self.steps.is_multiple_of(EPOCH) {
            self.restart();
        }
        let planned = self.plan_expansions();
        let legal = self.attempt(planned);
        if reports {
            self.report(task, legal);
        }
        for (lane, after) in self.novelty.discover(&self.simulator, legal) {
            let footprint = if after { self.footprint(lane) } else { self.latest[lane] };
            self.keep(self.simulator.packed(&self.circuit, lane, after).collect(), footprint);
        }
        for climb in self.novelty.take_climbs() {
            self.accelerate(task, climb);
        }
        self.moves.forget_refused(legal);
        self.commit(legal);
    }

    /// A step in which every move is as likely as any other.
    fn wander(&mut self) {
        let lane = self.steps % WANDERING_STEPS;
        if lane < LANES {
            let index = self.random.usize(..self.kept.len());
            self.resume(index, lane..lane + 1);
        }
        let planned = std::array::from_fn(|_| self.moves.any(&mut self.random));
        let legal = self.attempt(planned);
        self.commit(legal);
    }

    fn keep(&mut self, state: Vec<u64>, footprint: Trail) {
        self.kept.push(Kept { state, footprint, restarts: 0 });
        self.unexpanded.push_back(self.kept.len() - 1);
        self.last_novelty = self.steps;
    }

    /// Keeps the state in which the loop that has brought a number up to now would end.
    fn accelerate(&mut self, task: &Task, Climb { register, sign, lane }: Climb) {
        let state = self.circuit.state(|bit| self.simulator.is_set(bit, lane));
        let recent = self.history.last_steps(self.latest[lane], LONGEST_LOOP).frames;
        if let Some(jump) =
            Accelerator::new(&task.transitions).jump(&state, &recent, register, sign)
        {
            let trail = Trail::Jump(self.history.jumps.len() as u32);
            self.keep(self.circuit.packed(&jump.end).collect(), trail);
            self.novelty.note_jump(register, sign);
            self.history.jumps.push((self.latest[lane], jump));
        }
    }

    /// Works out a step in each lane, and gives the lanes in which it exists.
    fn attempt(&mut self, planned: [Option<(usize, Aim)>; LANES]) -> u64 {
        self.simulator.evaluate_state();
        for (lane, plan) in planned.into_iter().enumerate() {
            let (case, value) =
                self.moves.draw(&mut self.simulator, &self.circuit, lane, plan, &mut self.random);
            let previous = self.latest[lane];
            self.history.footprints.push(Footprint { previous, case: case as u32, value });
        }
        for (&highest, word) in self.highest_picks.iter().zip(&self.circuit.picks) {
            // Every other lane seldom leaves the first option, as a monitor's long guesses need.
            let [often, seldom, rarely] = [(); 3].map(|()| self.random.u64(..));
            let lanes = often & (seldom & rarely | EVERY_OTHER_LANE);
            let pick = self.random.i64(1..=highest);
            self.simulator.set_number(word, !lanes, 0);
            self.simulator.set_number(word, lanes, pick);
            self.history.picks.push((lanes, pick));
        }
        self.simulator.evaluate_step();
        self.simulator.get(self.circuit.legal)
    }

    fn commit(&mut self, legal: u64) {
        for lane in (0..LANES).filter(|lane| legal >> lane & 1 == 1) {
            self.latest[lane] = self.footprint(lane);
        }
        self.next_state.clear();
        self.next_state
            .extend(self.circuit.latches.iter().map(|latch| self.simulator.get(latch.next)));
        for (latch, next) in self.circuit.latches.iter().zip(&self.next_state) {
            self.simulator.set_each(latch.now, legal, *next);
        }
        self.steps += 1;
    }

    fn is_saturated(&self, patience: usize) -> bool {
        self.unexpanded.is_empty() && self.steps > self.last_novelty + patience
    }

    /// Puts lanes on kept states, and gives the move that each is to make. This comes before
    /// wandering, since a state reached by few moves has little in it that blocks the way on.
    fn plan_expansions(&mut self) -> [Option<(usize, Aim)>; LANES] {
        let mut planned = [None; LANES];
        let mut lane = 0;
        while lane < LANES
            && let Some(&index) = self.unexpanded.front()
        {
            let rest = &self.moves.repertoire[self.moves_tried..];
            let count = rest.len().min(LANES - lane);
            for (plan, next) in planned[lane..].iter_mut().zip(rest) {
                *plan = Some(*next);
            }
            self.moves_tried += count;
            if self.moves_tried == self.moves.repertoire.len() {
                self.moves_tried = 0;
                self.unexpanded.pop_front();
            }
            self.resume(index, lane..lane + count);
            lane += count;
        }
        planned
    }

    fn resume(&mut self, index: usize, lanes: std::ops::Range<usize>) {
        let mask = lanes.clone().fold(0, |mask, lane| mask | 1 << lane);
        self.simulator.load(&self.circuit, mask, &self.kept[index].state);
        self.latest[lanes].fill(self.kept[index].footprint);
    }

    fn footprint(&self, lane: usize) -> Trail {
        Trail::Step((self.steps * LANES + lane) as u32)
    }

    fn restart(&mut self) {
        let epoch = self.steps / EPOCH;
        for (group, period) in RESTART_PERIODS.into_iter().enumerate() {
            if !epoch.is_multiple_of(period) || !self.unexpanded.is_empty() && epoch > 0 {
                continue;
            }
            // The least tried of a few, drawn mostly from the newest, which are the furthest along.
            let count = self.kept.len();
            let drawn = (0..RESTART_DRAWS).map(|_| {
                count - 1 - (self.random.f64().powi(1 + group as i32 % 3) * count as f64) as usize
            });
            let least_tried = drawn.min_by_key(|index| self.kept[*index].restarts).unwrap_or(0);
            let index = if CLIMBING_GROUPS.contains(&group) { count - 1 } else { least_tried };
            self.kept[index].restarts += 1;
            let lanes = LANES_PER_GROUP * group..LANES_PER_GROUP * (group + 1);
            self.resume(index, lanes.clone());
            for lane in lanes {
                self.moves.refocus(lane, &mut self.random);
            }
        }
    }

    fn report(&mut self, task: &mut Task, legal: u64) {
        for goal in 0..task.goals.len() {
            let hits = legal & self.simulator.get(self.circuit.goals[goal]);
            if hits != 0 && task.is_open(goal) {
                task.reach(
                    goal,
                    &self.history.path(self.footprint(hits.trailing_zeros() as usize)),
                );
                self.false_alarms[goal] += u8::from(task.is_spurious[goal]);
                task.is_spurious[goal] &= self.false_alarms[goal] >= MOST_FALSE_ALARMS;
            }
        }
    }
}

/// The first start and, if there are others, a few of them.
fn some_starts(
    task: &mut Task,
    circuit: &mut Circuit,
    random: &mut fastrand::Rng,
) -> Vec<Vec<i64>> {
    let transitions = &mut task.transitions;
    let mut found = IndexSet::from([transitions.first_start()]);
    if transitions.has_open_start() {
        let mut starts = Starts::new(circuit, &task.control);
        let open: Vec<_> = transitions
            .registers
            .iter()
            .filter(|(id, _)| task.system.start.open.contains(id))
            .map(|(_, it)| it.now)
            .collect();
        for _ in 0..MOST_STARTS {
            let mut wishes = Vec::new();
            for &input in &open {
                let bounds = transitions.terms.bounds(input);
                let value =
                    [bounds.low, bounds.high, random.i64(bounds.values())][random.usize(..3)];
                let has_value = transitions.terms.is(input, value);
                wishes.push(circuit.bit(transitions, has_value));
            }
            found.extend(starts.find(circuit, &wishes).ok().flatten());
        }
    }
    found.into_iter().collect()
}
