//! Notices what the walks have not seen before.

use crate::circuit::{Bit, Circuit, Simulator, Word};
use crate::engines::job::Job;
use crate::model::{Bounds, Op, Rewrite, Role, Term, Terms, Type};

/// At most this many states are kept from one step.
const MOST_PER_STEP: usize = 4;
const MOST_WAYS: usize = 8;
const MOST_VALUES_WATCHED: u64 = 256;

pub(super) struct Novelty {
    /// Bits that have not been seen set.
    unseen: Vec<Bit>,
    records: Vec<Record>,
}

/// The highest value that a computed number has had or, with its bits inverted, the lowest.
struct Record {
    word: Word,
    best: i64,
}

impl Novelty {
    pub fn new(job: &mut Job, circuit: &mut Circuit) -> Novelty {
        let (machine, system) = (job.machine(), &mut job.system);
        let is_formula = |term: &Term| {
            system.terms.bounds(*term) == Bounds::TRUTH
                && !matches!(system.terms.op(*term), Op::Free(_) | Op::Not)
        };
        let formulas =
            system.terms.all().filter(is_formula).filter_map(|term| circuit.blaster.known(term));
        let mut unseen: Vec<_> = formulas.flat_map(|word| [word[0], !word[0]]).collect();

        // Meeting more and more of what a goal or a cell needs of the state is a slope to climb.
        let tables = job.slice.variables.iter().filter_map(|id| machine[*id].definition());
        let cells = tables.flat_map(|table| table.rules.iter().map(|rule| rule.holds));
        let mut rewrite = Rewrite::default();
        for formula in
            job.goals.iter().map(|goal| job.board.question.goals[*goal].term).chain(cells)
        {
            for mut needs in preconditions(&machine.terms, formula) {
                // Switches are easier to set afterwards than modes and positions are.
                needs.sort_by_key(|(condition, _)| !machine.terms.op(*condition).is_comparison());
                let mut so_far = Bit::TRUE;
                for (condition, wanted) in needs {
                    let condition = system.at_rest(&machine.terms, condition, &mut rewrite);
                    let condition = if wanted { condition } else { system.terms.not(condition) };
                    for part in system.terms.conjuncts(condition) {
                        let part = circuit.bit(system, part);
                        so_far = circuit.blaster.aig.and(so_far, part);
                        unseen.push(so_far);
                    }
                }
            }
        }
        let mut records = Vec::new();
        for (&id, register) in
            system.registers.clone().iter().filter(|(id, _)| machine[**id].clock.is_none())
        {
            let (variable, word) = (&machine[id], circuit.word(system, register.now));
            if matches!(variable.value_type, Type::Enumeration(_))
                && variable.bounds().count() <= MOST_VALUES_WATCHED
            {
                for value in variable.bounds().values() {
                    let has_value = system.terms.is(register.now, value);
                    unseen.push(circuit.bit(system, has_value));
                }
            } else if variable.value_type.is_number() && variable.role != Role::Monitored {
                records.push(Record {
                    word: word.iter().map(|bit| !*bit).collect(),
                    best: !register.start,
                });
                records.push(Record { word, best: register.start });
            }
        }
        unseen.retain(|bit| !bit.is_constant());
        unseen.sort_unstable();
        unseen.dedup();
        Novelty { unseen, records }
    }

    /// Lanes whose state is worth keeping, each with whether that is the state after the step.
    pub fn discover(&mut self, simulator: &Simulator, legal: u64) -> Vec<(usize, bool)> {
        // The lanes kept before the step, and those kept after it.
        let (mut kept, mut count) = ([0_u64; 2], 0);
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
            }
        }
        let lanes = |after: bool| {
            (0..64)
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

/// For each of a few ways to make `formula` true, the conditions that the old state must meet.
fn preconditions(terms: &Terms, formula: Term) -> Vec<Vec<(Term, bool)>> {
    let reads_step =
        |term: &Term| matches!(terms.op(*term), Op::New(_) | Op::Elapsed | Op::Reached(_));
    let (mut ways, mut unfinished) = (Vec::new(), vec![(Vec::new(), vec![(formula, true)])]);
    while let Some((mut needs, mut pending)) = unfinished.pop() {
        while let Some((term, wanted)) = pending.pop() {
            let (op, operands) = (terms.op(term), terms.operands(term).iter().rev());
            match op {
                Op::Not => pending.push((terms.operands(term)[0], !wanted)),
                Op::And | Op::Or if wanted == (op == Op::And) => {
                    pending.extend(operands.map(|it| (*it, wanted)))
                }
                _ if !terms.cone([term]).iter().any(reads_step) => needs.push((term, wanted)),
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
