//! Random walks, 64 at a time in the bits of a word.
//!
//! A state in which some formula takes a value for the first time is kept, and walks restart from
//! kept states. So the search advances table by table instead of having to be lucky all the way.
//! It stops at saturation: when nothing new has been seen for a while. It proves nothing,
//! and what it finds is replayed, so no heuristic here can make an answer wrong.

mod moves;
mod novelty;

use std::collections::VecDeque;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::Engine;
use super::starts::Starts;
use super::task::{GaveUp, Search, Task};
use crate::circuit::{Circuit, LANES, Simulator};
use crate::model::VariableId;
use crate::system::{Frame, Path};
use moves::{Aim, Moves};
use novelty::Novelty;

/// The steps between restarts.
const EPOCH: usize = 6;
/// For each group of lanes, the epochs between its restarts. Some goals need a few right moves,
/// and others a long climb.
const RESTART_PERIODS: [usize; 8] = [1, 1, 1, 2, 4, 8, 32, 128];
const LANES_PER_GROUP: usize = LANES / RESTART_PERIODS.len();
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
/// The same for a short search, which also ends after about `SAMPLING_STEPS`.
const SAMPLING_PATIENCE: usize = 60;
const PATIENCE_PER_INPUT: usize = 8;
const SAMPLING_STEPS: usize = 2000;
/// Every step is a sample until there are this many.
const DENSE_SAMPLES: usize = 200;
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

/// States that walks have been in: for each bit of each register, its value in 64 of them a word.
#[derive(Default)]
pub(super) struct Samples {
    pub words: usize,
    pub bits: FxHashMap<(VariableId, usize), Vec<u64>>,
}

/// A short search, for what is easy to reach and for states from which to guess invariants.
/// It goes on about `effort` times as long without news before it stops.
pub(super) fn sample(task: &mut Task, reports: bool, effort: usize) -> Samples {
    let mut walks = Walks::new(task, 2 * effort as u64);
    let mut columns = vec![Vec::new(); walks.circuit.latches.len()];
    let patience = effort * (SAMPLING_PATIENCE + PATIENCE_PER_INPUT * task.transitions.cases.len());
    let mut words = 0;
    while walks.steps < MOST_STEPS.min(SAMPLING_STEPS + 2 * patience)
        && !walks.is_saturated(patience)
        && !task.is_done()
    {
        // Neighbouring steps are much alike, so the longer it runs the fewer are worth keeping.
        if walks.steps.is_multiple_of(1 + words / DENSE_SAMPLES) {
            for (it, latch) in columns.iter_mut().zip(&walks.circuit.latches) {
                it.push(walks.simulator.get(latch.now));
            }
            words += 1;
        }
        walks.step(task, reports);
    }
    let name = |latch: &crate::circuit::Latch| {
        (
            *task.transitions.registers.get_index(latch.register).expect("a register").0,
            latch.position,
        )
    };
    Samples { words, bits: walks.circuit.latches.iter().map(name).zip(columns).collect() }
}

/// Where a walk has come from: the start or the footprint with this number.
#[derive(Clone, Copy)]
enum Trail {
    Start(u32),
    Step(u32),
}

/// A step of one walk. Its number is 64 times the step's, plus the lane.
#[derive(Clone, Copy)]
struct Footprint {
    previous: Trail,
    case: u32,
    value: i64,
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
    footprints: Vec<Footprint>,
    /// For each step and each choice, the lanes that made a pick other than 0, and that pick.
    picks: Vec<(u64, i64)>,
    /// Each lane's last footprint.
    latest: [Trail; LANES],
    starts: Vec<Vec<i64>>,
    kept: Vec<Kept>,
    /// Kept states on which not every input has been tried, and how many moves have on the first.
    unexpanded: VecDeque<usize>,
    moves_tried: usize,
    false_alarms: Vec<u8>,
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
            starts,
            random,
            circuit,
            simulator,
            moves,
            novelty,
            steps: 0,
            last_novelty: 0,
            footprints: Vec::new(),
            picks: Vec::new(),
            latest: [Trail::Start(0); LANES],
            moves_tried: 0,
            false_alarms: vec![0; task.goals.len()],
            next_state: Vec::new(),
        }
    }

    fn step(&mut self, task: &mut Task, reports: bool) {
        if self.steps.is_multiple_of(EPOCH) {
            self.restart();
        }
        let planned = self.plan_expansions();
        self.simulator.evaluate_state();
        for (lane, plan) in planned.into_iter().enumerate() {
            let (case, value) =
                self.moves.draw(&mut self.simulator, &self.circuit, lane, plan, &mut self.random);
            self.footprints.push(Footprint {
                previous: self.latest[lane],
                case: case as u32,
                value,
            });
        }
        for (choice, word) in task.transitions.choices.iter().zip(&self.circuit.picks) {
            let lanes = self.random.u64(..);
            let pick = self.random.i64(1..=task.transitions.terms.bounds(choice.pick).high.max(1));
            self.simulator.set_number(word, !lanes, 0);
            self.simulator.set_number(word, lanes, pick);
            self.picks.push((lanes, pick));
        }
        self.simulator.evaluate_step();
        let legal = self.simulator.get(self.circuit.legal);
        if reports {
            self.report(task, legal);
        }
        for (lane, after) in self.novelty.discover(&self.simulator, legal) {
            let footprint = if after { self.footprint(lane) } else { self.latest[lane] };
            self.kept.push(Kept {
                state: self.simulator.packed(&self.circuit, lane, after).collect(),
                footprint,
                restarts: 0,
            });
            self.unexpanded.push_back(self.kept.len() - 1);
            self.last_novelty = self.steps;
        }
        self.moves.forget_refused(legal);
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
            let index = drawn.min_by_key(|index| self.kept[*index].restarts).unwrap_or(0);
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
                task.reach(goal, &self.path(hits.trailing_zeros() as usize));
                self.false_alarms[goal] += u8::from(task.is_spurious[goal]);
                task.is_spurious[goal] &= self.false_alarms[goal] >= MOST_FALSE_ALARMS;
            }
        }
    }

    fn path(&self, lane: usize) -> Path {
        let choices = self.circuit.picks.len();
        let mut frames = Vec::new();
        let mut trail = self.footprint(lane);
        loop {
            let number = match trail {
                Trail::Step(number) => number as usize,
                Trail::Start(start) => {
                    frames.reverse();
                    return Path { start: self.starts[start as usize].clone(), frames };
                }
            };
            let Footprint { previous, case, value } = self.footprints[number];
            let picks = self.picks[number / LANES * choices..][..choices].iter();
            let picks = picks
                .map(|(lanes, pick)| if lanes >> (number % LANES) & 1 == 1 { *pick } else { 0 });
            frames.push(Frame { case: case as usize, value, picks: picks.collect() });
            trail = previous;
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
