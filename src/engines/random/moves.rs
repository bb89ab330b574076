//! Draws inputs, leaning towards the constants in the tables and towards deadlines.

use fastrand::Rng;
use rustc_hash::FxHashMap;

use crate::circuit::{Bit, Circuit, LANES, Simulator, Word};
use crate::engines::task::Task;
use crate::model::{Bounds, Rewrite, VariableId};
use crate::system::Mover;

/// The most moves that a walk may be confined to.
const LARGEST_FOCUS: usize = 64;

/// What the walks know of the inputs, and what each lane has been doing.
pub(super) struct Moves {
    /// The moves to try on a kept state.
    pub repertoire: Vec<(usize, Aim)>,
    /// Each lane's last move, unless it was refused. Doing it again is how ramps come about.
    momentum: [Option<(usize, Aim)>; LANES],
    /// For each case that takes a value.
    dials: Vec<Option<Dial>>,
    /// Every constant in the slice.
    constants: Vec<i64>,
    /// The numbers in the state, which an input may be set near.
    numbers: Vec<Word>,
    clocks: Vec<Timer>,
    longest_tick: Option<i64>,
    /// For each lane, the moves of the repertoire that it draws from; all, if there are none.
    focus: Vec<Vec<usize>>,
}

/// Where a number is sent. A sign gives the direction.
#[derive(Clone, Copy)]
pub(super) enum Aim {
    ByOne(i64),
    /// To the nearest threshold, or for time to the nearest deadline.
    NextEdge(i64),
    Anywhere,
}

struct Dial {
    bounds: Bounds,
    /// The input's present value; `None` for time.
    present: Option<Word>,
    /// The constants that it is compared with.
    thresholds: Vec<i64>,
}

struct Timer {
    running: Bit,
    value: Word,
    deadlines: Vec<Word>,
    thresholds: Vec<i64>,
}

impl Moves {
    pub fn new(task: &mut Task, circuit: &mut Circuit) -> Moves {
        let system = &task.system;
        let transitions = &mut task.transitions;
        let terms = &*system.terms;
        let mut thresholds = FxHashMap::<Option<VariableId>, Vec<i64>>::default();
        for (leaf, [below, edge]) in
            task.system.cone.iter().filter_map(|term| terms.threshold(*term))
        {
            thresholds.entry(leaf.variable()).or_default().extend(below..=edge + 1);
        }
        let longest_tick =
            system.requirements().filter_map(|it| terms.tick_limit(it.on_step)).min();
        let mut thresholds = |id| thresholds.remove(&id).unwrap_or_default();
        let mut clocks = Vec::new();
        let mut numbers = Vec::new();
        let mut rewrite = Rewrite::default();
        for &id in &task.system.variables {
            let mut word = |term| {
                let term = transitions.at_rest(terms, term, &mut rewrite);
                circuit.word(transitions, term)
            };
            if let Some(clock) = system[id].clock() {
                let running = word(clock.running)[0];
                let deadlines = clock.deadlines.iter().map(|it| word(it.at)).collect();
                let value = circuit.word(transitions, transitions.values[&id].now);
                clocks.push(Timer { running, value, deadlines, thresholds: thresholds(Some(id)) });
            } else if system[id].is_quantity() {
                numbers.push(circuit.word(transitions, transitions.values[&id].now));
            }
        }
        let dials = transitions.cases.iter().map(|case| {
            let id = if let Mover::Variable(id) = case.mover { Some(id) } else { None };
            let present = id.map(|id| circuit.word(transitions, transitions.values[&id].now));
            Some(Dial {
                bounds: transitions.terms.bounds(case.value?),
                present,
                thresholds: thresholds(id),
            })
        });
        let constants = task
            .system
            .cone
            .iter()
            .filter_map(|term| terms.as_constant(*term))
            .chain([1])
            .collect();
        let dials: Vec<_> = dials.collect();
        let aims = |dial: &Option<Dial>| match dial {
            None => &[Aim::Anywhere][..],
            Some(Dial { present: None, .. }) => &[Aim::NextEdge(1), Aim::ByOne(1), Aim::Anywhere],
            Some(_) => &[
                Aim::ByOne(1),
                Aim::ByOne(-1),
                Aim::NextEdge(1),
                Aim::NextEdge(-1),
                Aim::Anywhere,
                Aim::Anywhere,
                Aim::Anywhere,
            ],
        };
        let repertoire = dials
            .iter()
            .enumerate()
            .flat_map(|(case, dial)| aims(dial).iter().map(move |aim| (case, *aim)))
            .collect();
        Moves {
            repertoire,
            momentum: [None; LANES],
            dials,
            constants,
            numbers,
            clocks,
            longest_tick,
            focus: vec![Vec::new(); LANES],
        }
    }

    /// Puts every value within its range, which a step requires even of inputs that do not move.
    pub fn reset(&self, simulator: &mut Simulator, circuit: &Circuit) {
        for (dial, word) in self.dials.iter().zip(&circuit.values) {
            simulator.set_number(word, u64::MAX, dial.as_ref().map_or(0, |dial| dial.bounds.low));
        }
    }

    /// A walk that leaves most inputs alone gets further with the rest, as they do not undo it.
    pub fn refocus(&mut self, lane: usize, random: &mut Rng) {
        let count = self.repertoire.len();
        let focus = &mut self.focus[lane];
        focus.clear();
        if let Some(&size) = [0, 0, 2, 4, count / 2].get(random.usize(..7)) {
            focus.extend((0..size.min(count).min(LARGEST_FOCUS)).map(|_| random.usize(..count)));
        } else if count > 0 {
            // Settings mostly stay as they are while the switches are worked.
            let is_setting = |it: &usize| {
                matches!(&self.dials[self.repertoire[*it].0], Some(Dial { present: Some(_), .. }))
            };
            let drawn = (0..LARGEST_FOCUS).map(|_| random.usize(..count));
            focus.extend(drawn.filter(|it| !is_setting(it)));
            focus.push(random.usize(..count));
        }
    }

    /// A move of any input, each as likely as any other.
    pub fn any(&self, random: &mut Rng) -> Option<(usize, Aim)> {
        let case = random.usize(..self.dials.len().max(1));
        let first = self.repertoire.partition_point(|(other, _)| *other < case);
        let count = self.repertoire[first..].partition_point(|(other, _)| *other == case);
        pick(&self.repertoire[first..][..count], random).copied()
    }

    pub fn forget_refused(&mut self, legal: u64) {
        for lane in (0..LANES).filter(|lane| legal >> lane & 1 == 0) {
            self.momentum[lane] = None;
        }
    }

    /// Sets one lane's inputs, as planned or at random, and gives the case and value.
    pub fn draw(
        &mut self,
        simulator: &mut Simulator,
        circuit: &Circuit,
        lane: usize,
        planned: Option<(usize, Aim)>,
        random: &mut Rng,
    ) -> (usize, i64) {
        // Five times in eight, the last move is made again.
        let again = if self.momentum[lane].is_some() && random.u8(..8) < 5 {
            self.momentum[lane]
        } else {
            None
        };
        let focused = || {
            pick(&self.focus[lane], random)
                .map(|index| &self.repertoire[*index])
                .or_else(|| pick(&self.repertoire, random))
                .copied()
        };
        let (case, aim) = planned.or(again).or_else(focused).unwrap_or((0, Aim::Anywhere));
        self.momentum[lane] = if matches!(aim, Aim::Anywhere) { None } else { Some((case, aim)) };
        simulator.set_number(&circuit.selector, 1 << lane, case as i64);
        let Some(Some(dial)) = self.dials.get(case) else { return (case, 0) };
        let value = match &dial.present {
            Some(present) => {
                self.number(dial, aim, simulator.number(present, lane), simulator, lane, random)
            }
            None => self.amount_of_time(dial, aim, simulator, lane, random),
        };
        let value = dial.bounds.clamp(value);
        simulator.set_number(&circuit.values[case], 1 << lane, value);
        (case, value)
    }

    fn number(
        &self,
        dial: &Dial,
        aim: Aim,
        present: i64,
        simulator: &Simulator,
        lane: usize,
        random: &mut Rng,
    ) -> i64 {
        let sign = if random.bool() { 1 } else { -1 };
        let constant = self.constants[random.usize(..self.constants.len())] + random.i64(-1..=1);
        let near = |random: &mut Rng| {
            let other = simulator.number(pick(&self.numbers, random)?, lane);
            Some(other.saturating_add(sign * constant * random.i64(0..=1)))
        };
        let drawn = match (aim, random.u8(..8)) {
            (Aim::ByOne(sign), _) => Some(present + sign),
            (Aim::NextEdge(sign), _) => {
                let ahead =
                    dial.thresholds.iter().copied().filter(|it| (it - present).signum() == sign);
                ahead.min_by_key(|it| it.abs_diff(present)).or(Some(sign * Bounds::LIMIT))
            }
            (_, 0..3) => pick(&dial.thresholds, random).copied().or_else(|| near(random)),
            (_, 3) => Some(constant),
            (_, 4) => Some(present.saturating_add(sign * constant)),
            (_, 5) => near(random),
            _ => None,
        };
        drawn
            .filter(|it| dial.bounds.clamp(*it) != present)
            .unwrap_or_else(|| random.i64(dial.bounds.values()))
    }

    fn amount_of_time(
        &self,
        dial: &Dial,
        aim: Aim,
        simulator: &Simulator,
        lane: usize,
        random: &mut Rng,
    ) -> i64 {
        let mut most = dial.bounds.high;
        let mut target = None;
        let running = self.clocks.iter().filter(|clock| simulator.is_set(clock.running, lane));
        for (earlier, clock) in running.enumerate() {
            let value = simulator.number(&clock.value, lane);
            let waits =
                clock.deadlines.iter().map(|deadline| simulator.number(deadline, lane) - value);
            most = waits.filter(|wait| *wait > 0).fold(most, i64::min);
            if random.usize(..=earlier) == 0 {
                target = pick(&clock.thresholds, random).map(|threshold| threshold - value);
            }
        }
        let drawn = match (aim, random.u8(..3)) {
            (Aim::ByOne(_), _) => Some(1),
            (Aim::NextEdge(_), _) => self.longest_tick,
            (_, 0) => target.filter(|wait| *wait > 0),
            (_, 1) => pick(&dial.thresholds, random).copied(),
            _ => Some(random.i64(1..=most)),
        };
        drawn.unwrap_or(most).min(most)
    }
}

fn pick<'a, T>(items: &'a [T], random: &mut Rng) -> Option<&'a T> {
    if items.is_empty() { None } else { Some(&items[random.usize(..items.len())]) }
}
