//! Runs a circuit 64 times at once, one run in each bit of a machine word.

use smallvec::SmallVec;

use super::{Aig, Bit, Circuit, Latch, Node, decode};

/// How many runs share a word.
pub const LANES: usize = u64::BITS as usize;

/// The value of every gate, in each lane.
#[derive(Clone)]
pub struct Simulator {
    /// For each node.
    values: Vec<u64>,
    /// The gates that read only latches, and then the rest.
    state_gates: Vec<Gate>,
    step_gates: Vec<Gate>,
    reads_inputs: Vec<bool>,
}

#[derive(Clone, Copy)]
struct Gate {
    output: u32,
    a: Bit,
    b: Bit,
}

impl Simulator {
    /// Starts every lane in the circuit's first start.
    pub fn new(circuit: &Circuit) -> Simulator {
        let nodes = circuit.aig().nodes();
        let mut reads_inputs = vec![false; nodes.len()];
        for input in circuit.inputs() {
            reads_inputs[input.node()] = true;
        }
        let mut state_gates = Vec::new();
        let mut step_gates = Vec::new();
        for (output, node) in nodes.iter().enumerate() {
            if let Node::And(a, b) = *node {
                reads_inputs[output] = reads_inputs[a.node()] || reads_inputs[b.node()];
                let gates = if reads_inputs[output] { &mut step_gates } else { &mut state_gates };
                gates.push(Gate { output: output as u32, a, b });
            }
        }
        let mut values = vec![0; nodes.len()];
        for latch in &circuit.latches {
            values[latch.now.node()] = in_all_lanes(latch.start);
        }
        Simulator { values, state_gates, step_gates, reads_inputs }
    }

    pub fn get(&self, bit: Bit) -> u64 {
        read(&self.values, bit)
    }

    pub fn is_set(&self, bit: Bit, lane: usize) -> bool {
        self.get(bit) >> lane & 1 == 1
    }

    pub fn number(&self, word: &[Bit], lane: usize) -> i64 {
        decode(word, |bit| self.is_set(bit, lane))
    }

    /// Whether `bit` speaks of the step, and not only of the state before it.
    pub fn reads_inputs(&self, bit: Bit) -> bool {
        self.reads_inputs[bit.node()]
    }

    /// Gives an input or a latch the same value in all of `lanes`.
    pub fn set(&mut self, bit: Bit, lanes: u64, value: bool) {
        self.set_each(bit, lanes, in_all_lanes(value));
    }

    /// Gives an input or a latch, in each of `lanes`, that lane's bit of `values`.
    pub fn set_each(&mut self, bit: Bit, lanes: u64, values: u64) {
        let slot = &mut self.values[bit.node()];
        *slot = *slot & !lanes | values & lanes;
    }

    pub fn set_number(&mut self, word: &[Bit], lanes: u64, value: i64) {
        for (position, bit) in word.iter().enumerate().filter(|(_, bit)| !bit.is_constant()) {
            self.set(*bit, lanes, value >> position & 1 == 1);
        }
    }

    /// To be called after latches are set.
    pub fn evaluate_state(&mut self) {
        evaluate(&mut self.values, &self.state_gates);
    }

    /// To be called after inputs are set.
    pub fn evaluate_step(&mut self) {
        evaluate(&mut self.values, &self.step_gates);
    }

    /// The latches of one lane, before or after the step, packed into words.
    pub fn packed(&self, circuit: &Circuit, lane: usize, after: bool) -> impl Iterator<Item = u64> {
        circuit.pack(move |latch| self.is_set(if after { latch.next } else { latch.now }, lane))
    }

    /// The latches of every lane after the step: for each word of a packed state, that word in each lane.
    pub fn all_packed(&self, circuit: &Circuit) -> SmallVec<[[u64; LANES]; 2]> {
        let word = |latches: &[Latch]| {
            let mut rows = [0; LANES];
            for (row, latch) in rows.iter_mut().zip(latches) {
                *row = self.get(latch.next);
            }
            transpose(&mut rows);
            rows
        };
        circuit.latches.chunks(LANES).map(word).collect()
    }

    /// Puts `lanes` in a state that [`Simulator::packed`] gave.
    pub fn load(&mut self, circuit: &Circuit, lanes: u64, state: &[u64]) {
        for (index, latch) in circuit.latches.iter().enumerate() {
            self.set(latch.now, lanes, state[index / LANES] >> (index % LANES) & 1 == 1);
        }
    }
}

pub fn in_all_lanes(value: bool) -> u64 {
    0_u64.wrapping_sub(value.into())
}

/// Mirrors a square of bits, by swapping its two off-diagonal quarters, then those of each quarter, and so on.
fn transpose(rows: &mut [u64; LANES]) {
    let mut low_columns = u64::from(u32::MAX);
    for size in [32, 16, 8, 4, 2, 1] {
        for block in rows.chunks_exact_mut(2 * size) {
            let (upper, lower) = block.split_at_mut(size);
            for (above, below) in upper.iter_mut().zip(lower) {
                let differing = (*above >> size ^ *below) & low_columns;
                *above ^= differing << size;
                *below ^= differing;
            }
        }
        low_columns ^= low_columns << (size / 2);
    }
}

fn read(values: &[u64], bit: Bit) -> u64 {
    values[bit.node()] ^ in_all_lanes(bit.is_negated())
}

fn evaluate(values: &mut [u64], gates: &[Gate]) {
    for gate in gates {
        values[gate.output as usize] = read(values, gate.a) & read(values, gate.b);
    }
}

/// The value of each of `outputs` in many words of lanes, given those of the inputs that they read.
pub fn simulate_columns(
    aig: &Aig,
    inputs: &[(Bit, &[u64])],
    outputs: &[Bit],
    words: usize,
) -> Vec<Vec<u64>> {
    // Few enough to stay in the cache, and enough for the processor's vector instructions.
    const BLOCK: usize = 32;
    let is_read = aig.cone(outputs.iter().copied());
    let mut values = vec![[0; BLOCK]; is_read.len()];
    let mut columns = vec![Vec::with_capacity(words); outputs.len()];
    for first in (0..words).step_by(BLOCK) {
        let count = BLOCK.min(words - first);
        for (bit, column) in inputs {
            values[bit.node()][..count].copy_from_slice(&column[first..][..count]);
        }
        for (output, node) in aig.nodes().iter().enumerate() {
            if let (Node::And(a, b), true) = (*node, is_read[output]) {
                let (operands, rest) = values.split_at_mut(output);
                let (a_sign, b_sign) = (in_all_lanes(a.is_negated()), in_all_lanes(b.is_negated()));
                let (a, b) = (&operands[a.node()], &operands[b.node()]);
                for word in 0..BLOCK {
                    rest[0][word] = (a[word] ^ a_sign) & (b[word] ^ b_sign);
                }
            }
        }
        for (column, bit) in columns.iter_mut().zip(outputs) {
            let sign = in_all_lanes(bit.is_negated());
            column.extend(values[bit.node()][..count].iter().map(|word| word ^ sign));
        }
    }
    columns
}
