//! Notices what the walks have not seen before.

use crate::circuit::{Bit, Circuit, LANES, Simulator, Word};
use crate::engines::task::Task;
use crate::model::{Op, Rewrite, Sort, Term, Terms};

/// At most this many states are kept from one step.
const MOST_PER_STEP: usize = 4;
/// The ways of meeting one formula that each get a slope.
const MOST_WAYS: usize = 8;
/// A formula with more parts gets none, or the many goals of one wide cell would each pay for all of it.
const MOST_PARTS: usize = 256;
/// Each value of a larger enumeration is not watched for by itself.
const MOST_VALUES_WATCHED: u64 = 256;
/// A number is worth accelerating once it has set this many records, and again at each doubling.
const RECORDS_BEFORE_JUMP: usize = 4;

/// What the walks have still to see: truth values of formulas, and new extremes of numbers.
pub(super) struct Novelty {
    /// Bits that have not been seen set.
    unseen: Vec<Bit>,
    records: Vec<Record>,
    climbs: Vec<Climb>,
}

/// A register that keeps setting records in one direction, and the lane that holds the latest.
pub(super) struct Climb {
    pub register: usize,
    pub sign: i64,
    pub lane: usize,
}

/// The highest value that a computed number has had or, with its bits inverted, the lowest.
struct Record {
    word: Word,
    best: i64,
    register: usize,
    sign: i64,
    /// How often it has been broken, since it was last accelerated.
    times_broken: usize,
}

impl Novelty {
    pub fn new(task: &mut Task, circuit: &mut Circuit) -> Novelty {
        let system = &task.system;
        let transitions = &mut task.transitions;
        let is_formula = |term: &Term| {
            transitions.terms.sort(*term) == Sort::Truth
                && !matches!(transitions.terms.op(*term), Op::Free(_) | Op::Not)
        };
        let formulas = transitions
            .terms
            .all()
            .filter(is_formula)
            .filter_map(|term| circuit.blaster.known(term));
        let mut unseen: Vec<_> = formulas.flat_map(|word| [word[0], !word[0]]).collect();

        // Meeting more and more of what a goal or a cell needs of the state is a slope to climb.
        let mut rewrite = Rewrite::default();
        let mut formulas: Vec<_> = task.predicates.iter().map(|goal| (goal.term, false)).collect();
        for table in system.variables.iter().filter_map(|id| system[*id].table()) {
            formulas.extend(table.rules.iter().map(|(holds, _)| (*holds, table.is_condition)));
        }
        for (formula, is_condition) in formulas {
            for mut needs in preconditions(&system.terms, formula, is_condition) {
                // Switches are easier to set afterwards than modes and positions are.
                needs.sort_by_key(|(condition, _)| !system.terms.op(*condition).is_comparison());
                let mut so_far = Bit::TRUE;
                for (condition, wanted) in needs {
                    let condition = transitions.at_rest(&system.terms, condition, &mut rewrite);
                    let condition =
                        if wanted { condition } else { transitions.terms.not(condition) };
                    for part in transitions.terms.conjuncts(condition) {
                        let part = circuit.bit(transitions, part);
                        so_far = circuit.blaster.aig.and(so_far, part);
                        unseen.push(so_far);
                    }
                }
            }
        }
        let mut records = Vec::new();
        for (position, (&id, register)) in transitions.registers.clone().iter().enumerate() {
            let word = circuit.word(transitions, register.now);
            if system[id].is_enumeration && system.bounds(id).count() <= MOST_VALUES_WATCHED {
                for value in system.bounds(id).values() {
                    let has_value = transitions.terms.is(register.now, value);
                    unseen.push(circuit.bit(transitions, has_value));
                }
            } else if system[id].is_quantity() && !system[id].is_input() {
                let record = |word, best, sign| Record {
                    word,
                    best,
                    register: position,
                    sign,
                    times_broken: 0,
                };
                records.push(record(word.iter().map(|bit| !*bit).collect(), !register.start, -1));
                records.push(record(word, register.start, 1));
            }
        }
        unseen.retain(|bit| !bit.is_constant());
        unseen.sort_unstable();
        unseen.dedup();
        Novelty { unseen, records, climbs: Vec::new() }
    }

    /// Those that the latest discovery has noticed.
    pub fn take_climbs(&mut self) -> Vec<Climb> {
        std::mem::take(&mut self.climbs)
    }

    /// After a jump, the next loop that counts is looked for as soon as the first was.
    pub fn note_jump(&mut self, register: usize, sign: i64) {
        for record in
            self.records.iter_mut().filter(|it| it.register == register && it.sign == sign)
        {
            record.times_broken = 0;
        }
    }

    /// Lanes whose state is worth keeping, each with whether that is the state after the step.
    pub fn discover(&mut self, simulator: &Simulator, legal: u64) -> Vec<(usize, bool)> {
        // The lanes kept before the step, and those kept after it.
        let mut kept = [0_u64; 2];
        let mut count = 0;
        let mut keep = |lanes: u64, after: bool| {
            let kept = &mut kept[usize::from(after)];
            if lanes & *kept == 0 && count < MOST_PER_STEP {
                *kept |= 1 << lanes.trailing_zeros();
                count += 1;
            }
            lanes & *kept
        };
        // What is seen only in lanes that are not kept stays unseen, or the way on would be lost.
        self.unseen.retain(|bit| {
            let lanes = simulator.get(*bit);
            let after = lanes != 0 && simulator.reads_inputs(*bit);
            let lanes = if after { lanes & legal } else { lanes };
            lanes == 0 || keep(lanes, after) == 0
        });
        for record in &mut self.records {
            let highest = record.highest_lanes(simulator);
            let value = simulator.number(&record.word, highest.trailing_zeros() as usize);
            if value > record.best && keep(highest, false) != 0 {
                record.best = value;
                record.times_broken += 1;
                if record.times_broken >= RECORDS_BEFORE_JUMP
                    && record.times_broken.is_power_of_two()
                {
                    let lane = highest.trailing_zeros() as usize;
                    self.climbs.push(Climb { register: record.register, sign: record.sign, lane });
                }
            }
        }
        let lanes = |after: bool| {
            (0..LANES)
                .filter(move |lane| kept[usize::from(after)] >> lane & 1 == 1)
                .map(move |it| (it, after))
        };
        if count == 0 { Vec::new() } else { lanes(false).chain(lanes(true)).collect() }
    }
}

impl Record {
    fn highest_lanes(&self, simulator: &Simulator) -> u64 {
        let sign = self.word.len() - 1;
        self.word.iter().enumerate().rfold(u64::MAX, |lanes, (position, bit)| {
            let higher = lanes & simulator.get(bit.negated_if(position == sign));
            if higher == 0 { lanes } else { higher }
        })
    }
}

/// For each of a few ways to make `formula` true, the conditions that the old state must meet. The
/// cell of a condition table reads one state, so all of it counts.
fn preconditions(terms: &Terms, formula: Term, is_condition: bool) -> Vec<Vec<(Term, bool)>> {
    let mut ways = Vec::new();
    let mut unfinished = vec![(Vec::new(), vec![(formula, true)])];
    let mut parts = 0;
    while let Some((mut needs, mut pending)) = unfinished.pop() {
        while let Some((term, wanted)) = pending.pop() {
            let op = terms.op(term);
            let operands = terms.operands(term).iter().rev();
            if matches!(op, Op::And | Op::Or) {
                parts += operands.len();
            }
            match op {
                _ if parts > MOST_PARTS => return ways,
                Op::Not => pending.push((terms.operands(term)[0], !wanted)),
                Op::And | Op::Or if wanted == (op == Op::And) => {
                    pending.extend(operands.map(|it| (*it, wanted)))
                }
                _ if is_condition || !terms.reads_step(term) => needs.push((term, wanted)),
                Op::And | Op::Or if ways.len() + unfinished.len() + operands.len() <= MOST_WAYS => {
                    let mut options = operands.map(|option| (*option, wanted));
                    let first = options.next();
                    unfinished.extend(
                        options.map(|option| (needs.clone(), [&pending[..], &[option]].concat())),
                    );
                    pending.extend(first);
                }
                _ => {}
            }
        }
        ways.push(needs);
    }
    ways
}
